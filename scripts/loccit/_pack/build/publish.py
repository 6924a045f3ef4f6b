"""Putting an edition in place of the earlier pack, without losing anything that is not ours to lose."""

import re
from collections.abc import Iterable
from pathlib import Path

from loccit._errors import RefusalError
from loccit._pack.model import layout
from loccit._pack.model.redactor import PackRedactor
from loccit._pack.privacy.policy import REDACTION_REPORT
from loccit._pack.privacy.staging import own_files, unredacted_files
from loccit._pack.stored.open import Pack
from loccit._sources.folder.recognise import is_earlier_output, opening_text
from loccit._store.clock import timestamp
from loccit._store.files import confined, to_bytes

ASK_LOG = "ASK_LOG.md"
ASK_CONTEXT = "ASK_CONTEXT.md"
# How each entry of those two files begins. deep-context writes them without frontmatter.
DATED_LINE = r"^\[\d{4}-\d\d-\d\d[^\]\n]*\].* (?:MISS:|Q:|PACK UPDATED|\[partial-ok override\])"
_FIXED_FILES = (layout.MANIFEST, layout.INDEX_JSON, *layout.REPORTS, *layout.EVIDENCE)
_MISS = re.compile(r"^\[([^\]]+)\] MISS:", re.MULTILINE)
_LOGS = ("ASK_LOG.md", "ASK_CONTEXT.md", "LINKS.md")


def require_ours(root: Path, earlier: Pack | None, files: Iterable[str] = _FIXED_FILES) -> None:
    """`.context/` is shared ground. Stop before writing over a file that no pack put there."""
    context = layout.context_of(root)
    listed = {layout.MANIFEST, *earlier.hashes, *earlier.note_files.values()} if earlier else set()
    # The manifests of deep-context list no reports.
    listed |= (
        {layout.INDEX_JSON, REDACTION_REPORT, *layout.REPORTS} if earlier and earlier.imported else set()
    )
    for file in files:
        path = confined(context, file)
        if file not in listed and path.exists() and not _says_it_is_ours(path):
            raise RefusalError(
                f"{path} was not written by a context pack, and would be overwritten. Move "
                "it, then build again."
            )


def _says_it_is_ours(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        opening = opening_text(stream.read(8192))
    return is_earlier_output(str(path), path.name, opening)


def ask_misses_since(pack: Pack) -> int:
    return sum(time >= pack.built_at for time in _MISS.findall(pack.text(ASK_LOG)))


def publish(
    root: Path,
    files: dict[str, bytes],
    earlier: Pack | None,
    run_id: str,
    staging: str,
    redactor: PackRedactor,
) -> list[str]:
    """Returns notices for the user. `files` ends with the manifest."""
    require_ours(root, earlier, files)
    writes, deletes, notices = dict(files), [], []
    redactor.require_clean(files)
    if redactor.redacts and not (earlier and earlier.settings.medical):
        deletes = unredacted_files(root)
        if any(file.startswith("tables/") for file in deletes):
            notices.append(
                "The folder's tables quoted it unredacted, and were deleted. Their exports were not."
            )
        if earlier:
            deletes += [*earlier.hashes, *earlier.note_files.values()]
            notices.append(
                "The earlier pack was deleted, with its logs, links and pages. Copies elsewhere, such as "
                "in git or in another pack's LINKS.md, are not redacted."
            )
    elif earlier:
        deletes = [file for file in {*earlier.hashes, *earlier.note_files.values()} if file not in files]
        writes = {
            file: data
            for file, data in files.items()
            if file == layout.MANIFEST or earlier.read(file) != data
        }
        shelf = f"{'imported' if earlier.imported else 'edited'}/{timestamp().replace(':', '')}"
        saved = {
            f"{shelf}/{file}": data for file in _worth_saving(earlier, files) if (data := earlier.read(file))
        }
        if saved:
            what = (
                "the pack that another tool wrote" if earlier.imported else "files that were edited by hand"
            )
            notices.append(f"Kept a copy of {what} in {earlier.folder / shelf}.")
        history = earlier.read(ASK_CONTEXT)
        if history and re.search(DATED_LINE, history.decode(errors="replace"), re.MULTILINE):
            saved[ASK_CONTEXT] = history + f"\n[{timestamp()}] PACK UPDATED (run_id: {run_id})\n".encode()
        if redactor.redacts:
            saved = _guarded_copies(saved, earlier, redactor)
            # The page may show someone who was not yet known, and `loccit review` writes it again.
            deletes += own_files(root, ["review.html"]) if layout.IDENTIFIERS in writes else []
        writes = saved | writes
    layout.journal_of(root).publish(writes, deletes, staging=staging)
    return notices


def _worth_saving(earlier: Pack, replacements: dict[str, bytes]) -> list[str]:
    if earlier.imported:
        return sorted({layout.MANIFEST, *earlier.note_files.values(), *replacements})
    altered = earlier.altered()
    # Without their evidence the notes cannot be reused, and a model's work would be lost with them.
    lost_evidence = any(file.rpartition("/")[2] in layout.EVIDENCE for file in altered)
    return [*altered, *(earlier.note_files.values() if lost_evidence else [])]


def _guarded_copies(copies: dict[str, bytes], earlier: Pack, redactor: PackRedactor) -> dict[str, bytes]:
    """Files that were edited by hand, and the logs and links, masked with all that is known now."""
    logs = {name: earlier.read(name) or b"" for name in own_files(earlier.root, _LOGS)}
    guarded = {}
    for file, data in (logs | copies).items():
        masked = redactor.guard_lines if file in _LOGS else redactor.mask_page
        guarded[file] = to_bytes(masked(data.decode(errors="replace")))
    return guarded
