"""The columns of each knowledge-base table, and its numbered IDs."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from loccit._errors import InputError


class Shape(NamedTuple):
    name: str
    purpose: str
    columns: tuple[str, ...]
    prefix: str = ""
    titled_by: str | None = None
    """The column that a section's heading or free text gives. None if the file is always a table."""

    @property
    def path(self) -> str:
        return f"kb/{self.name}.md"

    @property
    def title(self) -> str:
        return self.name.replace("-", " ").title()


EVIDENCE = Shape(
    "evidence-index",
    "One row per claim. Rows are never renumbered or deleted.",
    ("ID", "Claim", "Source", "Locator", "sha", "Confidence", "Tags", "Occurred", "Extracted"),
    "EV",
)
SOURCE_MAP = Shape(
    "source-map",
    "What each source is, and why it was admitted or rejected.",
    ("Short name", "Kind", "Locator", "Admission status", "Admission rationale", "Dated"),
)
LEDGER = Shape(
    "source-coverage",
    "How far each source has been absorbed. A row never claims more than was done.",
    ("Source", "Topic", "State", "EV coverage", "Residue", "Next action", "Updated"),
)
GLOSSARY = Shape(
    "glossary",
    "Terms as the sources use them.",
    ("Term", "Definition", "Confidence", "Evidence", "Related terms"),
    titled_by="Definition",
)
CONTRADICTIONS = Shape(
    "contradictions",
    "Evidence rows that disagree. Resolved entries stay.",
    ("ID", "Evidence", "Summary", "Demotion applied", "Status"),
    "C",
    "Summary",
)
QUESTIONS = Shape(
    "outstanding-questions",
    "What the evidence does not settle. Resolved entries stay.",
    ("ID", "Question", "Why it matters", "What evidence would resolve", "Opened at", "Related EV"),
    "Q",
    "Question",
)
TIMELINE = Shape(
    "timeline",
    "Events by the date they happened, oldest first.",
    ("Date", "Event", "Source EV", "Related topics"),
    titled_by="Event",
)
DECISIONS = Shape(
    "domain-decisions",
    "Positions taken on the subject matter, with their evidence.",
    ("ID", "Date", "Context", "Decision", "Rationale", "Consequence", "Supporting EV"),
    "DD",
    "Decision",
)
RELATIONSHIPS = Shape(
    "relationship-map",
    "How topics, rows and decisions bear on each other.",
    ("From", "To", "Kind", "Summary"),
)
SHAPES = (
    EVIDENCE,
    SOURCE_MAP,
    LEDGER,
    GLOSSARY,
    CONTRADICTIONS,
    QUESTIONS,
    TIMELINE,
    DECISIONS,
    RELATIONSHIPS,
)

SOURCE_KINDS = ("transcript", "code", "doc", "url", "mcp", "kb")
ADMISSIONS = ("admitted", "rejected", "pending")
RELATIONSHIP_KINDS = ("depends-on", "refines", "contradicts", "supersedes")

# One ID, or a range such as EV-018..EV-034.
# Each prefix looks behind after its first letter, which lets the search skip ahead to those letters.
_PREFIXES = "|".join(rf"{prefix[0]}(?<![\w-].){prefix[1:]}" for prefix in ("EV", "C", "Q", "DD"))
MENTION = re.compile(rf"({_PREFIXES})-([0-9]{{1,9}})(?:(?:\.\.|–)\1-([0-9]{{1,9}}))?(?![^\W_])")
_LONGEST_RANGE = 10_000


def make_id(prefix: str, number: int) -> str:
    return f"{prefix}-{number:03d}"


def number_of(identifier: str) -> int:
    return int(identifier.rpartition("-")[2])


def ids_of(mention: re.Match[str]) -> list[str]:
    if not mention[3]:
        return [make_id(mention[1], int(mention[2]))]
    first, last = int(mention[2]), int(mention[3])
    numbers = range(first, last + 1) if 0 <= last - first <= _LONGEST_RANGE else (first, last)
    return [make_id(mention[1], number) for number in numbers]


def ids_in(text: str, prefix: str = "EV") -> list[str]:
    """The IDs that `text` names, padded, with ranges spelled out and without repeats."""
    if f"{prefix}-" not in text:
        return []
    found = [each for mention in MENTION.finditer(text) if mention[1] == prefix for each in ids_of(mention)]
    return list(dict.fromkeys(found)) if len(found) > 1 else found


def parse_id(text: str, prefix: str = "EV") -> str:
    found = ids_in(text.upper(), prefix)
    if len(found) != 1:
        raise InputError(f"{text!r} is not one ID. Write it like {prefix}-012.")
    return found[0]


def id_ranges(identifiers: Iterable[str]) -> str:
    """`EV-001..EV-003, EV-007`, or `none`."""
    runs: list[list[str]] = []
    for identifier in sorted(set(identifiers), key=number_of):
        if runs and number_of(runs[-1][-1]) + 1 == number_of(identifier):
            runs[-1].append(identifier)
        else:
            runs.append([identifier])
    return ", ".join(run[0] if len(run) == 1 else f"{run[0]}..{run[-1]}" for run in runs) or "none"
