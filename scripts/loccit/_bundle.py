"""Where the prompts and schemas are, in a checkout and in a wheel alike."""

from collections.abc import Iterable
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_WHEEL_DATA = PACKAGE / "_data"

BUNDLE_ROOT = _WHEEL_DATA if _WHEEL_DATA.is_dir() else PACKAGE.parents[1]
SKILLS = BUNDLE_ROOT / "skills"
SCHEMAS = BUNDLE_ROOT / "schemas"


def package_files() -> dict[str, Path]:
    """Loccit's own code, by its path in a checkout, for a copy or an app to carry."""
    found = list(PACKAGE.glob("[!.]*"))
    # Every subpackage starts with an underscore. Any other folder is what an older copy left under this one.
    for folder in PACKAGE.glob("_*"):
        if folder != _WHEEL_DATA:
            found += folder.rglob("[!.]*")
    files = [path for path in sorted(found) if path.is_file() and path.parent.name != "__pycache__"]
    return {f"scripts/loccit/{path.relative_to(PACKAGE).as_posix()}": path for path in files}


def with_bytecode(root: Path, names: Iterable[str]) -> list[str]:
    """Files below `root`, and what Python compiled beside them, which would keep their folders from going."""
    files = [Path(name) for name in names]
    caches = {file.parent / "__pycache__" for file in files if file.suffix == ".py"}
    compiled = [cache / path.name for cache in caches for path in (root / cache).glob("*.pyc")]
    return [path.as_posix() for path in (*files, *compiled)]
