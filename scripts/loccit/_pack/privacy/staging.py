"""What a medical build must not leave behind: its own staging, and the files of an unredacted pack."""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from loccit._errors import RefusalError
from loccit._pack.model import layout
from loccit._store.files import confined, write_atomic
from loccit._store.lock import locked
from loccit._work.run import RUN_FILE, Run

# There while a process answers the run's orders. A `host` run has none, since it lives between commands.
_DRIVEN = ".driven"
_QUESTIONS = ".tmp-ask"
_LATER_OUTPUT = (
    "ASK_LOG.md",
    "ASK_CONTEXT.md",
    "LINKS.md",
    "CHANGES.md",
    "ANCHORS.md",
    "server.py",
    "review.html",
    "sign-offs.json",
)
# Ours say who wrote them. Those of deep-context are known by their entries and titles.
_OURS = re.compile(
    rb"generat(?:ed.by|or\W+content)\W+(?:deep-context|loccit)|^\[\d{4}-\d\d-\d\d|def search_notes"
    rb"|^# (?:Changes since|Cross-pack links|Anchor)",
    re.M | re.I,
)
_SAVED_COPY = re.compile(r"\d{4}-\d\d-\d\dT\d{6}Z")


def discard(root: Path, run_folder: Path | None) -> None:
    """Delete a build's staging. A publication that was committed has passed the scrub, and is finished."""
    with layout.pack_lock(root):
        layout.journal_of(root).recover()
        shutil.rmtree(layout.context_of(root) / layout.STAGING, ignore_errors=True)
        if run_folder:
            (run_folder / RUN_FILE).unlink(missing_ok=True)
            shutil.rmtree(run_folder, ignore_errors=True)
        with suppress(OSError):
            (layout.context_of(root) / _QUESTIONS).rmdir()


@contextmanager
def discarded_on_abort(root: Path, run_folder: Path | None) -> Iterator[None]:
    """A stop at a budget or a rate limit is no abort: that run stays, redacted, to be resumed."""
    from loccit._pack.privacy.scrub import ScrubError

    try:
        yield
    except (KeyboardInterrupt, ScrubError):
        discard(root, run_folder)
        raise


@contextmanager
def marked_as_driven(run: Run) -> Iterator[None]:
    marker = run.folder / _DRIVEN
    write_atomic(marker, "")
    try:
        yield
    finally:
        marker.unlink(missing_ok=True)


def discard_leftovers(root: Path) -> None:
    """Delete a medical run whose driver was killed. The system has released that driver's lock."""
    for marker in layout.context_of(root).glob(f".tmp-*/{_DRIVEN}"):
        with suppress(RefusalError), locked(marker.with_name(".drive.lock"), wait=0):
            if marker.exists() and not marker.parent.is_symlink():
                discard(root, marker.parent)


def own_files(root: Path, names: Iterable[str]) -> list[str]:
    """Those of `names` that a pack, or a command that used it, wrote."""
    paths = {name: confined(layout.context_of(root), name) for name in names}
    return [
        name for name, path in paths.items() if path.is_file() and _OURS.search(path.read_bytes()[:65_536])
    ]


def unredacted_files(root: Path) -> list[str]:
    """What a pack that was not medical, and the commands that used it, left beside its manifest's files."""
    context = layout.context_of(root)
    found = [context / name for name in own_files(root, _LATER_OUTPUT)]
    for folder in (*context.glob("edited/*"), *context.glob("imported/*")):
        if _SAVED_COPY.fullmatch(folder.name) and not folder.is_symlink():
            found += folder.rglob("*")
    found += context.glob(f"{_QUESTIONS}/**/*")
    found += context.glob(".tmp-table-*/**/*")
    found.append(context / "families.json")
    for table in context.glob("tables/*/table.json"):
        found += [table, table.with_name(f"{table.parent.name}.xlsx"), table.with_name("sign-offs.json")]
    found += [
        path for path in context.glob(".cache/**/*") if path.suffix != ".lock" and path.name != ".gitignore"
    ]
    return [
        path.relative_to(context).as_posix() for path in found if path.is_file() and not path.is_symlink()
    ]
