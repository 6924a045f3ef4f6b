"""A document's own clause numbers, and the signs that it ends where it should."""

import re
from collections.abc import Sequence

from loccit._sources.document import Unit

_DOTTED = r"\d{1,3}(?:\.\d{1,3}){1,5}"
_NAMED = re.compile(
    rf"(?:(?:Section|Article|Clause|Artikel|Artículo|SECTION|ARTICLE|CLAUSE|Sec\.|SEC\.|Art\.)\s+|§\s?)"
    rf"({_DOTTED}|\d{{1,4}}[a-z]?|[IVXL]{{1,7}})"
    r"(?:[.:]?$|[.:]?\s+(?:[-–—:]\s*)?([^\W\d]|[\"“(]))"
)
_NUMBERED = re.compile(rf"(?:({_DOTTED})\.?|(\d{{1,3}}|[IVX]{{1,6}})\.)\s+([^\W\d]|[\"“(])")
_BARE = re.compile(r"(\d{1,2})\s+([^\W\d])")
_LETTERED = re.compile(r"\(?([a-zA-Z])[.)]\s")
_LEADS_IN = re.compile(r"[:—–]\s*$")
_CLOSES_QUOTE = re.compile(r"[”\"][\s.,;)]*(?:and|or)?$")
_LONGEST_QUOTATION = 40  # In paragraphs.
_ANNEX = re.compile(r"(?:exhibit|schedule|annex|appendix|attachment)\s+\w{1,4}\b.{0,60}", re.IGNORECASE)
_CLOSING = re.compile(
    r"\bin witness whereof\b|^(?:by: ?)?/s/ ?\w|^(?:signed|signature|unterschrift)\b.{0,20}[:_]"
    r"|^(?:yours (?:sincerely|faithfully|truly)|sincerely|(?:kind|best) regards|respectfully submitted"
    r"|mit freundlichen grüßen|met vriendelijke groet|cordialement|atentamente)\b"
    r"|^\W*end of (?:the )?(?:document|agreement|report|contract)\W*$",
    re.IGNORECASE,
)


class Clauses:
    """Follows the numbers that open paragraphs: `4.2`, then `(b)`, gives the section `4.2.b`.

    A list or a quoted passage inside a clause has numbers of its own, which name no section. Where the
    numbering cannot be followed there is no section, and paragraphs are cited by their place.
    """

    def __init__(self) -> None:
        self._number: str | None = None
        self._letter = ""
        self._is_named = self._is_heading = False
        self._after_heading = self._after_colon = False
        self._inner_count = 0
        self._quoted_left = 0

    def section_of(self, text: str, heading: bool) -> str | None:
        """The section that the next paragraph, `text`, belongs to."""
        if not self._is_quoted(text, heading):
            self._follow(text, heading)
        self._after_heading, self._after_colon = heading, bool(_LEADS_IN.search(text[-3:]))
        return f"{self._number}.{self._letter}" if self._letter else self._number

    def _is_quoted(self, text: str, heading: bool) -> bool:
        """Whether it goes on with a quotation that an earlier paragraph opened, as amendments do."""
        is_inside = self._quoted_left > 0 and not heading and not self._is_successor(text)
        is_balanced = text.count("“") == text.count("”") and text.count('"') % 2 == 0
        if is_inside:
            self._quoted_left = 0 if not is_balanced and _CLOSES_QUOTE.search(text) else self._quoted_left - 1
        else:
            is_open = text.startswith(("“", '"')) and not is_balanced and self._after_colon
            self._quoted_left = _LONGEST_QUOTATION if is_open else 0
        return is_inside

    def _is_successor(self, text: str) -> bool:
        """A quotation's closing mark can be lost, and then the next named clause ends it."""
        match = _NAMED.match(text)
        return bool(match and self._is_named and self._is_next_number(match[1]))

    def _follow(self, text: str, heading: bool) -> None:
        named = _NAMED.match(text)
        match = named or _NUMBERED.match(text) or (_BARE.match(text) if heading else None)
        *numbers, initial = match.groups() if match else (None,)
        lettered = _LETTERED.match(text)
        if lettered and self._number and self._is_next_letter(lettered[1]):
            self._letter, self._inner_count = lettered[1], 0
        elif match and not (initial or "").islower() and text.count("\t") < 2:
            number = next(filter(None, numbers))
            if not named and not heading and self._is_inner(number):
                self._inner_count += 1
            else:
                self._number, self._letter, self._inner_count = number, "", 0
                self._is_named, self._is_heading = bool(named), heading
        elif _ANNEX.fullmatch(text) or (heading and not self._after_heading) or self._restarts(lettered):
            self._number, self._letter, self._inner_count = None, "", 0

    def _is_inner(self, number: str) -> bool:
        """Whether `number` counts an item of a list inside the present clause."""
        if not self._number or number != str(self._inner_count + 1):
            return False
        if self._inner_count:
            return self._is_named or self._is_heading or not self._is_next_number(number)
        return self._after_colon or bool(self._letter)

    def _restarts(self, lettered: re.Match[str] | None) -> bool:
        """A second (a) belongs to an inner list, or to a clause whose number was not seen."""
        return bool(lettered and self._letter and lettered[1] == ("a" if self._letter.islower() else "A"))

    def _is_next_number(self, number: str) -> bool:
        present = (self._number or "").partition(".")[0]
        return present.isdecimal() and number == str(int(present) + 1)

    def _is_next_letter(self, letter: str) -> bool:
        return ord(letter) == ord(self._letter) + 1 if self._letter else letter in "aA"


def closing_formula(units: Sequence[Unit]) -> str | None:
    """The signature block or closing formula among the last units, with its address."""
    for unit in reversed(units[-40:]):
        if _CLOSING.search(unit.text[:300]):
            return f"{' '.join(unit.text.split())[:60]} ({unit.loc})"
    return None
