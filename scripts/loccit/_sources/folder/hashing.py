"""Content hashes of source files."""

import errno
import hashlib
import os
import stat

_BLOCK = 1 << 20
# Opening a named pipe would otherwise wait for a writer.
_READ_FLAGS = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)


def hash_file(path: str | os.PathLike[str]) -> str:
    """The SHA-256 of a regular file, in constant memory. Anything else raises OSError."""
    digest = hashlib.sha256()
    descriptor = os.open(path, _READ_FLAGS)
    try:
        if not stat.S_ISREG(os.fstat(descriptor).st_mode):
            raise OSError(errno.EINVAL, "Not a regular file", os.fspath(path))
        while block := os.read(descriptor, _BLOCK):
            digest.update(block)
    finally:
        os.close(descriptor)
    return digest.hexdigest()
