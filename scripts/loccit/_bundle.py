"""Where the prompts and schemas are, in a checkout and in a wheel alike."""

from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
_WHEEL_DATA = PACKAGE / "_data"

BUNDLE_ROOT = _WHEEL_DATA if _WHEEL_DATA.is_dir() else PACKAGE.parents[1]
SKILLS = BUNDLE_ROOT / "skills"
SCHEMAS = BUNDLE_ROOT / "schemas"
