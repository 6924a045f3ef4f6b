"""A lock between processes that the system releases when its holder dies."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loccit._errors import RefusalError


@contextmanager
def locked(path: Path, *, wait: float = 60) -> Iterator[None]:
    """Hold the lock file `path`. The same thread may take it again."""
    from filelock import FileLock, Timeout

    path.parent.mkdir(parents=True, exist_ok=True)
    lock = FileLock(path.resolve().parent / path.name, is_singleton=True)
    try:
        lock.acquire(timeout=wait)
    except Timeout:
        raise RefusalError(
            f"Another Loccit command is working here (it holds {path}). Run again when it has finished."
        ) from None
    try:
        yield
    finally:
        lock.release()
