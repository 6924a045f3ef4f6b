"""What sort of text a file holds."""

import re
from pathlib import PurePosixPath
from typing import Literal

Genre = Literal["code", "config", "docs", "data"]

_CODE = re.compile(
    r"\.(?:sh|bash|zsh|ps1|bat|rb|php|pl|lua|r|swift|kt|kts|scala|cs|cc|cpp|cxx|hpp|m|sql|css|scss|vue|svelte"
    r"|dart|ex|exs|erl|hs|ml|clj|tf|proto|graphql|pyx)$|^(?:Makefile|Dockerfile)$",
    re.IGNORECASE,
)
_CONFIG = re.compile(r"\.(?:json|ya?ml|toml|ini|cfg|conf|lock|properties|mod|sum|plist)$|^\.[^.]+$", re.I)
_DATA = re.compile(r"\.(?:csv|tsv|jsonl|ndjson|xml|log|svg)$", re.IGNORECASE)


def genre_by_name(path: str) -> Genre:
    """What a plain text file of this name holds."""
    # Imported here because whoever opens a stored note needs `Genre`, and no parser.
    from loccit._sources.code.symbols import language_of

    name = PurePosixPath(path).name
    if language_of(name) or _CODE.search(name):
        return "code"
    if _CONFIG.search(name):
        return "config"
    return "data" if _DATA.search(name) else "docs"
