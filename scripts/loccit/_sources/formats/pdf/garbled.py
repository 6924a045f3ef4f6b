"""Fonts that name the wrong letters, so that "The franchise" is stored as "7KH IUDQFKLVH"."""

import re
from collections import defaultdict
from collections.abc import Callable

_NO_LETTER = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
_WORD = re.compile("[A-Za-z]{4,}")
_VOWELLESS_WORD = re.compile(r"\b[b-df-hj-np-tv-xzB-DF-HJ-NP-TV-XZ]{4,}\b")
_TOKEN = re.compile(r"[^ \r\n]+")
_VOWELS = "aeiouyAEIOUY"
# In languages with Latin letters, 30 to 50% of them are vowels; in letters drawn at random, 23%.
_FEWEST_VOWELS = 0.17
_FEWEST_VOWELS_BESIDE_UNNAMED = 0.25
_FEWEST_LETTERS = 60
_FEWEST_LETTERS_BESIDE_UNNAMED = 20
_FEW_VOWELLESS = 3  # A page with fewer such words is not worth asking the font of each.


def garbled_glyphs(text: str, font_at: Callable[[int], int]) -> set[int]:
    """The indexes of the characters in each font whose words cannot be those of any language."""
    vowelless = len(set(_VOWELLESS_WORD.findall(text)))
    if not vowelless or (vowelless < _FEW_VOWELLESS and not _NO_LETTER.search(text)):
        return set()
    tokens = defaultdict(list)
    for token in _TOKEN.finditer(text):
        tokens[font_at(token.start())].append(token)
    return {
        index
        for found in tokens.values()
        if _is_garbled(" ".join(token[0] for token in found))
        for token in found
        for index in range(*token.span())
    }


def _is_garbled(text: str) -> bool:
    words = _WORD.findall(text)
    letters = "".join(set(words))  # A code that fills a table's column counts once.
    share = sum(map(letters.count, _VOWELS)) / max(len(letters), 1)
    if _NO_LETTER.search(text):
        return len(letters) >= _FEWEST_LETTERS_BESIDE_UNNAMED and share < _FEWEST_VOWELS_BESIDE_UNNAMED
    return len(letters) >= _FEWEST_LETTERS and share < _FEWEST_VOWELS
