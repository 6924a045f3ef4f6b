"""Libraries that few users need. The launcher installs each on its first use."""

import re
import sys
from functools import cache

from loccit._errors import InputError

# As in pyproject.toml: the lowest version, and the major version that it must stay below.
VERSIONS = {"anthropic": ((2, 25), 3), "mcp": ((2, 3), 3), "openai": ((3, 76), 4)}


@cache
def require_extra(extra: str, needed_by: str) -> str:
    """Make the library importable, and return a Python that has it."""
    if _is_installed(extra):
        return sys.executable
    # Only scripts/run.py loads this module. An environment that pip made is the user's to change.
    if launcher := sys.modules.get("_environment"):
        return str(launcher.activate_extra(extra))
    lowest, below = VERSIONS[extra]
    raise InputError(
        f"{needed_by} needs the `{extra}` library (from {lowest[0]}.{lowest[1]}, below {below}), which "
        f'{sys.executable} lacks. In your copy of Loccit, run: "{sys.executable}" -m pip install ".[{extra}]"'
    )


def _is_installed(extra: str) -> bool:
    from importlib.metadata import PackageNotFoundError, version

    try:
        found = tuple(int(number) for number in re.findall(r"\d+", version(extra)))
    except PackageNotFoundError:
        return False
    lowest, below = VERSIONS[extra]
    return lowest <= found < (below,)
