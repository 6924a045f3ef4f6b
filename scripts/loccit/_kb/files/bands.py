"""Confidence bands, and the band that evidence and open questions allow."""

import re
from collections.abc import Iterable

from loccit._kb.files.project import Project
from loccit._kb.files.shapes import CONTRADICTIONS, EVIDENCE, QUESTIONS, ids_in
from loccit._kb.files.tables import Entry

BANDS = ("speculative", "low", "medium", "high")
_WORD = re.compile(r"[^\W_]+(?:-[^\W_]+)*")
_RESOLUTION = re.compile(r"(?i)\W*resolved (?:on |by EV-)?\d")


def first_word(text: str) -> str:
    found = _WORD.search(text)
    return found[0] if found else ""


def band_in(text: str) -> str | None:
    word = first_word(text).lower()
    return word if word in BANDS else None


def band_of(entry: Entry | None) -> str:
    """A missing row or an unknown band backs nothing."""
    if not entry:
        return "speculative"
    return band_in(entry.raw("Confidence")) or "speculative"


def lowest(bands: Iterable[str]) -> str:
    return min(bands, key=BANDS.index, default="speculative")


def exceeds(band: str, limit: str) -> bool:
    return BANDS.index(band) > BANDS.index(limit)


def step(band: str, by: int) -> str:
    return BANDS[max(0, min(len(BANDS) - 1, BANDS.index(band) + by))]


def floor_of(project: Project, cited: Iterable[str]) -> str:
    rows = project.table(EVIDENCE).by_key
    return lowest(band_of(rows.get(identifier)) for identifier in cited)


def is_open(entry: Entry) -> bool:
    """A table of questions has no status column, so it records the answer where the need was stated."""
    if status := first_word(entry.raw("Status")).lower():
        return status not in ("resolved", "answered", "closed")
    return not _RESOLUTION.match(entry.raw("What evidence would resolve"))


def open_questions(project: Project) -> dict[str, Entry]:
    return {key: entry for key, entry in project.table(QUESTIONS).by_key.items() if is_open(entry)}


def disputes(project: Project) -> dict[str, list[str]]:
    """The open contradictions of each evidence row."""
    found: dict[str, list[str]] = {}
    for key, entry in project.table(CONTRADICTIONS).by_key.items():
        if is_open(entry):
            for identifier in ids_in(entry.raw("Evidence")):
                found.setdefault(identifier, []).append(key)
    return found


def overruled(project: Project) -> set[str]:
    """The rows that a contradiction has already lowered."""
    entries = project.table(CONTRADICTIONS).entries
    return {identifier for entry in entries for identifier in ids_in(entry.raw("Demotion applied"))}
