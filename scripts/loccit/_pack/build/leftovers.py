"""What earlier builds can leave behind: an unfinished run, or a pack that has lost its manifest."""

from pathlib import Path

from loccit._errors import InputError
from loccit._pack.model import layout
from loccit._pack.privacy.policy import REDACTION_REPORT
from loccit._pack.privacy.staging import own_files
from loccit._pack.stored.open import DamagedManifestError, Pack, find_pack
from loccit._store.clock import timestamp
from loccit._work.run import Run

_DATA_FILES = (
    layout.MANIFEST,
    layout.INDEX_JSON,
    layout.CORRECTIONS,
    layout.IDENTIFIERS,
    *layout.EVIDENCE,
)
_PAGES = (*layout.REPORTS, "ANCHORS.md", "CHANGES.md", REDACTION_REPORT)


def unfinished_run(root: Path, *, with_model: bool) -> Run | None:
    """A damaged run stops only a build that would resume it."""
    folder = layout.open_run(root)
    try:
        return Run(folder) if folder else None
    except InputError:
        if not with_model:
            return None
        raise InputError(
            f"The unfinished build in {folder} is damaged and cannot be resumed. Delete that folder, then "
            "build again."
        ) from None


def pack_or_remains(root: Path, *, rebuild: bool) -> tuple[Pack | None, list[str]]:
    """The folder's pack, or else the files of one whose manifest is gone or damaged.

    The manifest held the user's exclusions, so such a pack is replaced only when they ask for it.
    """
    try:
        pack = find_pack(root)
    except DamagedManifestError:
        if rebuild and (remains := _remains(root)):
            return None, remains
        raise
    remains = [] if pack else _remains(root)
    if remains and not rebuild:
        raise DamagedManifestError(f"{layout.context_of(root) / layout.MANIFEST} is missing.")
    return pack, remains


def _remains(root: Path) -> list[str]:
    context = layout.context_of(root)
    if not (context / layout.FINDINGS).is_file() or not own_files(root, layout.REPORTS):
        return []
    data, pages = list[Path](), list[Path]()
    for folder in (context, *context.glob("parts/*")):
        data += [folder / name for name in _DATA_FILES]
        pages += [*(folder / name for name in _PAGES), *folder.glob("files/**/*.md")]

    def names(paths: list[Path]) -> list[str]:
        return [path.relative_to(context).as_posix() for path in paths if path.is_file()]

    return [*names(data), *own_files(root, names(pages))]


def set_aside(root: Path, files: list[str]) -> Path:
    """Move the files of a pack out of a new one's way, and say where to."""
    shelf, journal = f"edited/{timestamp().replace(':', '')}", layout.journal_of(root)
    with layout.pack_lock(root):
        copies = {f"{shelf}/{file}": data for file in files if (data := journal.read(file)) is not None}
        journal.publish(copies, files, staging=layout.STAGING)
    return layout.context_of(root) / shelf
