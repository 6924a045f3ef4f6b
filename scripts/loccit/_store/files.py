"""Atomic writes that stay inside an output folder, and versioned JSON files."""

import hashlib
import json
import os
from pathlib import Path, PurePosixPath
from typing import Any

from loccit._errors import InputError, RefusalError
from loccit._store.held_files import replace_file

Json = dict[str, Any]

# Where Loccit keeps what it knows about a folder, inside that folder.
CONTEXT = ".context"
_PERMISSION_BITS = 0o777


def sha256_of(data: bytes | str) -> str:
    return hashlib.sha256(to_bytes(data)).hexdigest()


def to_bytes(data: bytes | str) -> bytes:
    # A lone surrogate (an undecodable file name, a broken model reply) is written as its escape.
    return data.encode("utf-8", "backslashreplace") if isinstance(data, str) else data


def fingerprint(value: object, length: int = 16) -> str:
    """A short, stable hash of any JSON value."""
    return sha256_of(json.dumps(value, sort_keys=True))[:length]


def is_relative_inside(relative: str) -> bool:
    """Whether a stored path, judged by its text alone, stays below its folder."""
    if os.name == "nt":
        if ":" in relative:  # a drive, or a file's alternate stream
            return False
        relative = relative.replace("\\", "/")
    path = PurePosixPath(relative)
    if not path.parts or "\0" in relative:
        return False
    return not path.is_absolute() and ".." not in path.parts


def confined(root: Path, relative: str) -> Path:
    """`root/relative`, refused if the path or a symlink on it leads out of `root`."""
    if not is_relative_inside(relative):
        raise RefusalError(f"{relative!r} is not a path inside {root}. Use a relative path without '..'.")
    path = root / relative
    if not Path(os.path.realpath(path)).is_relative_to(os.path.realpath(root)):
        raise RefusalError(f"{path} leads out of {root} through a symlink. Remove the link, then run again.")
    return path


def write_atomic(path: Path, data: bytes | str, *, durable: bool = True) -> None:
    """Replace `path` in one step, keeping its mode. Disposable files may skip the flush to disk."""
    path.parent.mkdir(parents=True, exist_ok=True)
    # Beside the target, because a rename is atomic only within one file system.
    temporary = path.with_name(f".write-{os.urandom(6).hex()}.tmp")
    try:
        with temporary.open("xb") as stream:
            stream.write(to_bytes(data))
            if durable:
                stream.flush()
                os.fsync(stream.fileno())
        if path.is_file():
            temporary.chmod(path.stat().st_mode & _PERMISSION_BITS)
        replace_file(temporary, path)
    except BaseException:
        temporary.unlink(missing_ok=True)
        raise


def cache_folder(context: Path) -> Path:
    """The disposable `.cache/` of an output folder, created so that git ignores it."""
    folder = confined(context, ".cache")
    if not (folder / ".gitignore").exists():
        write_atomic(folder / ".gitignore", "*\n", durable=False)
    return folder


def dump_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, indent=2) + "\n"


def compact_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def write_json(path: Path, value: object, *, durable: bool = True) -> None:
    write_atomic(path, dump_json(value), durable=durable)


def parse_json(data: bytes | str, place: object) -> Any:
    try:
        return json.loads(data)
    except json.JSONDecodeError as error:
        raise InputError(
            f"{place}:{error.lineno}: not valid JSON ({error.msg}). Correct or restore the file."
        ) from None
    except (ValueError, RecursionError):
        raise InputError(f"{place}: not readable as JSON. Save it as UTF-8, or restore it.") from None


def read_json(path: Path) -> Any:
    try:
        return parse_json(path.read_bytes(), path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path and its permissions.") from None


def require_version(value: object, supported: int, place: object, key: str = "schema_version") -> Json:
    """`value` as a JSON object whose major format version this release can read."""
    if not isinstance(value, dict):
        raise InputError(f"{place}: expected a JSON object. Restore the file.")
    version = str(value.get(key, supported))
    readable = [str(major) for major in range(1, supported + 1)]
    if version.partition(".")[0] not in readable:
        raise InputError(
            f"{place}: format version {version} is unknown; this Loccit reads version {supported}. "
            "Upgrade Loccit."
        )
    return value


def read_versioned(path: Path, supported: int = 1) -> Json:
    return require_version(read_json(path), supported, path)


def known_fields(cls: Any, record: Json) -> Json:
    """The entries of a stored record that the dataclass `cls` has; a later release may add others."""
    return {key: value for key, value in record.items() if key in cls.__dataclass_fields__}
