"""Whether the rules can vouch for a text. Their cues are English, and a doubt counts against the text."""

import re
import unicodedata

from loccit._evidence.language import fold, language_of
from loccit._evidence.redaction.words import CLINICAL_WORDS, DEPARTMENTS, ORDINARY_WORDS

_KNOWN = ORDINARY_WORDS | CLINICAL_WORDS | DEPARTMENTS
# English words that are common in other languages too.
_SHARED = {
    "also",
    "per",
    "was",
    "patient",
    "patients",
    "date",
    "tel",
    "email",
    "name",
    "type",
    "total",
    "are",
}
_TELLING = {word for word in _KNOWN - _SHARED if len(word) > 2} | {"of", "by", "result", "value", "test"}
_WORD = re.compile(r"[^\W\d_]{2,}")
_NOT_LATIN = re.compile(r"[^\W\d_\x00-\u024f\u1e00-\u1eff]{2,}")
_UNBROKEN_WORDS = re.compile(r"[^\W\d_]+(?:[ '’][^\W\d_]+)+")
# At least one word in so many must be plainly English.
_WORDS_PER_TELLING_WORD = 8
_FEWEST_WORDS_OF_A_LINE = 4
_LONGEST_UNKNOWN_RUN = 7


def is_english(text: str, *, is_table: bool = False) -> bool:
    """A table shows its language in its first row, but any cell may hold a sentence in another."""
    text = unicodedata.normalize("NFKC", text)
    lines = [line for line in text.split("\n") if line.strip()]
    if _NOT_LATIN.search(text) or any(map(_is_foreign, lines)):
        return False
    return _has_english_words(text) or (is_table and any(map(_has_english_words, lines[:1])))


def _has_english_words(text: str) -> bool:
    words = _WORD.findall(text.lower())
    return _WORDS_PER_TELLING_WORD * sum(word in _TELLING for word in words) >= len(words)


def _is_foreign(line: str) -> bool:
    # A capital may be a symbol or a name: "Na" is no Portuguese.
    small = [word for word in _WORD.findall(line) if word.islower()]
    if len(small) >= _FEWEST_WORDS_OF_A_LINE and language_of(fold(" ".join(small))) not in (None, "en"):
        return not _has_english_words(line)
    runs = [run.split() for run in _UNBROKEN_WORDS.findall(line)]
    return any(len(run) > _LONGEST_UNKNOWN_RUN and _KNOWN.isdisjoint(map(str.lower, run)) for run in runs)
