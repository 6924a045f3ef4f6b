"""A document's own clause numbers, and the signs that it ends where it should."""

import re
from collections.abc import Sequence

from loccit._sources.document import Unit

_DOTTED = r"\d{1,3}(?:\.\d{1,3}){1,5}"
_NAMED = re.compile(
    rf"(?:(?:Section|Article|Clause|Artikel|Artículo|SECTION|ARTICLE|CLAUSE)\s|§\s?)({_DOTTED}|\d{{1,4}}[a-z]?|[IVXL]{{1,7}})"
    r"(?:[.:]?$|[.:]?\s+(?:[-–—:]\s*)?([^\W\d]|[\"“(]))"
)
_NUMBERED = re.compile(rf"(?:({_DOTTED})\.?|(\d{{1,3}}|[IVX]{{1,6}})\.)\s+([^\W\d]|[\"“(])")
_BARE = re.compile(r"(\d{1,2})\s+([^\W\d])")
_LETTERED = re.compile(r"\(?([a-zA-Z])[.)]\s")
_ANNEX = re.compile(r"(?:exhibit|schedule|annex|appendix|attachment)\s+\w{1,4}\b.{0,60}", re.IGNORECASE)
_CLOSING = re.compile(
    r"\bin witness whereof\b|^(?:by: ?)?/s/ ?\w|^(?:signed|signature|unterschrift)\b.{0,20}[:_]"
    r"|^(?:yours (?:sincerely|faithfully|truly)|sincerely|(?:kind|best) regards|respectfully submitted"
    r"|mit freundlichen grüßen|met vriendelijke groet|cordialement|atentamente)\b"
    r"|^\W*end of (?:the )?(?:document|agreement|report|contract)\W*$",
    re.IGNORECASE,
)


class Clauses:
    """Follows the numbers that open paragraphs: `4.2`, then `(b)`, gives the section `4.2.b`."""

    def __init__(self) -> None:
        self._number: str | None = None
        self._letter = ""
        self._after_heading = False

    def section_of(self, text: str, heading: bool) -> str | None:
        """The section that the next paragraph, `text`, belongs to."""
        match = _NAMED.match(text) or _NUMBERED.match(text) or (heading and _BARE.match(text))
        *numbers, initial = match.groups() if match else (None,)
        lettered = _LETTERED.match(text)
        if lettered and self._number and self._is_next(lettered[1]):
            self._letter = lettered[1]
        elif match and not (initial or "").islower() and text.count("\t") < 2:
            self._number, self._letter = next(filter(None, numbers)), ""
        elif _ANNEX.fullmatch(text) or (heading and not self._after_heading):
            self._number, self._letter = None, ""
        self._after_heading = heading
        return f"{self._number}.{self._letter}" if self._letter else self._number

    def _is_next(self, letter: str) -> bool:
        return ord(letter) == ord(self._letter) + 1 if self._letter else letter in "aA"


def closing_formula(units: Sequence[Unit]) -> str | None:
    """The signature block or closing formula among the last units, with its address."""
    for unit in reversed(units[-40:]):
        if _CLOSING.search(unit.text[:300]):
            return f"{' '.join(unit.text.split())[:60]} ({unit.loc})"
    return None
