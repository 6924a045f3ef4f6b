"""Masking a folder's own secrets in a question, where nothing labels them as secrets."""

import re
from contextlib import suppress

from loccit._errors import LoccitError
from loccit._sources.folder.survey import Survey
from loccit._sources.limits import read_limited
from loccit._sources.reading.sniff import format_of
from loccit._sources.secrets.masking import MASK, mask_secrets
from loccit._sources.text import decode_text

_SHORTEST_SECRET = 6
_WORD = re.compile(r"[^\s\"'`“”‘’]+")
_PIECE = re.compile(r"[\w-]+")


def without_secrets(question: str, survey: Survey) -> str:
    """Mask each word that a text file holds only where it is masked, and that no file shows openly."""
    question = mask_secrets(question)
    words = {word.strip(".,;:!?()[]") for word in _WORD.findall(question)} | set(_PIECE.findall(question))
    undecided = {word for word in words if len(word) >= _SHORTEST_SECRET and word not in MASK}
    hidden: set[str] = set()
    for source in survey.sources:
        if undecided and not source.skipped:
            with suppress(LoccitError, OSError):
                data = read_limited(survey.root / source.entry.path)
                text = decode_text(data).text if format_of(source.entry.path, data) == "text" else ""
                held = {word for word in undecided if word in text and _whole(word).search(text)}
                masked = mask_secrets(text) if held else ""
                hidden |= held
                undecided -= {word for word in held if word in masked}
    for word in sorted(hidden & undecided, key=len, reverse=True):
        question = _whole(word).sub(MASK, question)
    return question


def _whole(word: str) -> re.Pattern[str]:
    return re.compile(rf"(?<![A-Za-z0-9]){re.escape(word)}(?![A-Za-z0-9])")
