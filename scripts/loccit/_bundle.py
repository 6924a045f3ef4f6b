"""Where the prompts and schemas are, in a checkout and in a wheel alike."""

from pathlib import Path

_PACKAGE = Path(__file__).resolve().parent
_WHEEL_DATA = _PACKAGE / "_data"

BUNDLE_ROOT = _WHEEL_DATA if _WHEEL_DATA.is_dir() else _PACKAGE.parents[1]
SKILLS = BUNDLE_ROOT / "skills"
SCHEMAS = BUNDLE_ROOT / "schemas"
