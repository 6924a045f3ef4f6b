"""Replacing and deleting files on Windows, where that fails while another program has them open."""

import time
from collections.abc import Callable
from pathlib import Path

from loccit._errors import RefusalError

# Access denied, a sharing violation, a locked region, and a file that is mapped into memory.
_HELD = {5, 32, 33, 1224}
# A virus scanner, an indexer or one of our own hooks lets go within moments.
_PAUSES = (0.02, 0.05, 0.1, 0.3, 0.5, 1.0)


class HeldOpenError(RefusalError):
    """Another program keeps a file from being changed."""


def replace_file(source: Path, target: Path) -> None:
    """Move `source` over `target` in one step."""
    try:
        _patiently(target, lambda: source.replace(target))
    except HeldOpenError:
        if not _are_equal(source, target):
            raise
        source.unlink()


def replace_or_rewrite(source: Path, target: Path) -> None:
    """The same, or else write in place, which many viewers allow. A kill leaves `source` to try again."""
    try:
        replace_file(source, target)
    except HeldOpenError as held:
        try:
            target.write_bytes(source.read_bytes())
        except PermissionError:
            raise held from None
        source.unlink()


def delete_file(path: Path) -> None:
    _patiently(path, path.unlink)


def _patiently(path: Path, change: Callable[[], object]) -> None:
    for pause in (*_PAUSES, 0):
        try:
            change()
            return
        except OSError as error:
            if getattr(error, "winerror", None) not in _HELD:
                raise
        time.sleep(pause)
    raise HeldOpenError(
        f"{path} is open in another program, or is read-only. Close it, then run the same command again."
    )


def _are_equal(first: Path, second: Path) -> bool:
    try:
        return first.read_bytes() == second.read_bytes()
    except OSError:
        return False
