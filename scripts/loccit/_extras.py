"""Libraries that few users need. The launcher installs each on its first use."""

import re
import sys
from functools import cache

from loccit._errors import InputError

# As in pyproject.toml: the lowest version, and the major version that it must stay below.
VERSIONS = {"anthropic": ((2, 25), 3), "mcp": ((2, 3), 3), "openai": ((3, 76), 4)}
_GRAMMARS = ("c_sharp", "cpp", "kotlin", "php", "ruby")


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


def require_grammars() -> None:
    """Make the `grammars` extra importable, or raise `InputError`. The code reader can do without it."""
    from importlib.util import find_spec

    if all(find_spec(f"tree_sitter_{name}") for name in _GRAMMARS):
        return
    fix = f'In your copy of Loccit, run: "{sys.executable}" -m pip install ".[grammars]"'
    if launcher := sys.modules.get("_environment"):
        try:
            launcher.activate_extra("grammars")
        except SystemExit as stop:  # The launcher has said why it failed.
            if stop.code != InputError.exit_code:
                raise
            fix = "Their set-up failed, and the next run tries it again."
        else:
            return
    raise InputError(f"C#, Ruby, Kotlin, PHP and C++ are not traced without their grammars. {fix}")


def _is_installed(extra: str) -> bool:
    from importlib.metadata import PackageNotFoundError, version

    try:
        found = tuple(int(number) for number in re.findall(r"\d+", version(extra)))
    except PackageNotFoundError:
        return False
    lowest, below = VERSIONS[extra]
    return lowest <= found < (below,)
