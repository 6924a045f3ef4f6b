"""The reading order of a line that holds right-to-left text."""

import re
import unicodedata

from loccit._sources.marks import unmarked

RIGHT_TO_LEFT = re.compile("[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")

_LEFT_TO_RIGHT_RUN = re.compile(r"L(?:[^R]*L)?(?:[^R]*N)?|[$]*N(?:[.]?N)*[$]*")
# From Unicode's bidirectional classes: Right, Left, Number, a number's sign ($), a separator (.).
_DIRECTIONS = {"R": "R", "AL": "R", "L": "L", "EN": "N", "AN": "N", "ET": "$", "CS": ".", "ES": "."}
# Files differ on whether a mirrored bracket is stored by its shape or its meaning; its spaces tell.
_BACKWARD_BRACKET = re.compile(r"(?<!\S)[)\]](?=\w)|(?<=\S)[(\[](?=[\s.,:;،]|$)")
_MIRROR = str.maketrans("()[]", ")(][")
_ARABIC_LETTER = re.compile("[\u0621-\u064a]")
_RIGHT_TO_LEFT_RUN = re.compile("R(?:[^L]*R)?")


def reading_order(visual: list[str], rtl_page: bool) -> str:
    """The text of glyphs that are given from left to right."""
    # One letter for each glyph, as in `_DIRECTIONS`, so that patterns can find the runs.
    kinds = "".join(
        " " if glyph.isspace() else _DIRECTIONS.get(unicodedata.bidirectional(unmarked(glyph)[0]), " ")
        for glyph in visual
    )
    if _ARABIC_LETTER.search("".join(visual)):
        kinds = kinds.replace("$", " ")  # Among Arabic letters, a percent sign does not cling to its number.
    glyphs = list(visual)
    if rtl_page or kinds.count("R") > kinds.count("L"):
        for run in _LEFT_TO_RIGHT_RUN.finditer(kinds):
            glyphs[run.start() : run.end()] = visual[run.start() : run.end()][::-1]
        return _BACKWARD_BRACKET.sub(lambda match: match[0].translate(_MIRROR), "".join(reversed(glyphs)))
    for run in _RIGHT_TO_LEFT_RUN.finditer(kinds):
        text = reading_order(visual[run.start() : run.end()], rtl_page=True)
        # Padded, so that the indexes of later runs still hold.
        glyphs[run.start() : run.end()] = [text] + [""] * (len(run[0]) - 1)
    return "".join(glyphs)
