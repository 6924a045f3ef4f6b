"""Scopes: how far a source or a lens may travel."""

import re
from collections.abc import Iterable

SCOPES = ("open", "open-nc", "copyrighted", "confidential", "personal")
DEFAULT_CEILING = "open-nc"
# A scope may be followed by a remark, but "open or confidential" and "open-ish" are no scopes.
_STATED = re.compile(r"[*_`\"' ]*([a-z-]+)[*_`\"']*\s*(?:$|[.;,(—–]|- )(.*)", re.DOTALL)


def parse_scope(value: object) -> str | None:
    match = _STATED.match(str(value).strip().lower())
    if not match or match[1] not in SCOPES:
        return None
    stricter = "|".join(SCOPES[SCOPES.index(match[1]) + 1 :])
    # A remark that names a stricter scope leaves it open which was meant.
    if stricter and re.search(rf"\b(?:{stricter})\b", match[2]):
        return None
    return match[1]


def above(scope: str | None, ceiling: str) -> bool:
    """An unknown scope is above every ceiling."""
    return scope not in SCOPES or SCOPES.index(str(scope)) > SCOPES.index(ceiling)


def quotable(scope: str | None) -> bool:
    return not above(scope, "open-nc")


def private(scope: str | None) -> bool:
    """Whether even the existence of the source is to be kept back."""
    return above(scope, "copyrighted")


def strictest(scopes: Iterable[str]) -> str:
    return max(scopes, key=SCOPES.index, default=SCOPES[0])
