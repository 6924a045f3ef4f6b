"""The plant maker: one small change to a true text, which code can show to be false."""

import re
from typing import NamedTuple

from loccit._store.files import fingerprint
from loccit._store.markdown import one_line

# A clause number is a label. Changing one makes no false statement that a reader could act on.
_FIGURE = re.compile(
    r"(?<![\w.#/-])(?<![A-Z]:)(?<!ection )(?<!ections )(?<!rticle )(?<!lause )\d{1,9}(?![\w/]|\.\d)"
)
# A figure this near the start numbers the line.
_LIST_NUMBER_REACH = 3
_DIGITS = re.compile(r"\d+")
_NEGATION = re.compile(r"\b(?:no|not|none|nothing|neither|nor|never)\b", re.IGNORECASE)


class Verbs(NamedTuple):
    """Where a text can be turned round. Group 1 is the " not" to drop, or the place to add one."""

    denial: re.Pattern[str]
    assertion: re.Pattern[str]


# The IDs of a pack's orders depend on the edits that these give, so they must not change.
DUTIES = Verbs(
    denial=re.compile(r"\b(?:shall|will|must|may|does|do|is|are)( not)\b"),
    assertion=re.compile(r"\b(?:shall|will|must)()(?= [a-z])"),
)


class Edit(NamedTuple):
    kind: str
    start: int
    end: int
    text: str

    def applied_to(self, original: str) -> str:
        return original[: self.start] + self.text + original[self.end :]


def falsification(text: str, source: str, salt: object, verbs: Verbs | None = DUTIES) -> Edit | None:
    """An edit that puts a number into `text` that `source` lacks, or turns one of `verbs` round."""
    luck = int(fingerprint([salt, text]), 16)
    edits = []
    if figures := [match for match in _FIGURE.finditer(text) if match.start() > _LIST_NUMBER_REACH]:
        figure = figures[luck % len(figures)]
        edits.append(Edit("number", *figure.span(), _absent_number(source, luck, figure[0])))
    if verbs and (negation := _turned_round(text, verbs)):
        edits.append(negation)
    edits = [edit for edit in edits if one_line(edit.applied_to(text)) not in source]
    # The division keeps this choice apart from the choice of figure.
    return edits[luck // 7 % len(edits)] if edits else None


def invented_limit(text: str, source: str, salt: object) -> Edit:
    """The last resort, for a text with nothing in it to change."""
    end = len(text.rstrip(".;: "))
    number = _absent_number(source, int(fingerprint(salt), 16))
    return Edit("number", end, end, f", up to {number} times")


def _turned_round(text: str, verbs: Verbs) -> Edit | None:
    """Only where one negation decides the sense: beside another, the result might still be true."""
    negations = len(_NEGATION.findall(text))
    if negations == 0 and (match := verbs.assertion.search(text)):
        return Edit("negation", *match.span(1), " not")
    if negations == 1 and (match := verbs.denial.search(text)):
        return Edit("negation", *match.span(1), "")
    return None


def _absent_number(source: str, luck: int, like: str = "40") -> str:
    """A number of about the size of `like` that stands nowhere in `source`."""
    present, number, step = set(_DIGITS.findall(source)), int(like), 2 + luck % 9
    while str(number) in present or number == int(like):
        number += step
    return str(number)
