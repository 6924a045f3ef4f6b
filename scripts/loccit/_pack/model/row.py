"""The rows of the gate."""

from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._store.files import Json
from loccit._store.markdown import shorten

TITLES = {
    1: "One note for each admitted file",
    2: "Every file has its note and an unchanged hash",
    3: "Passes A and B are recorded",
    4: "Every claim has a citation that resolves",
    5: "The spot-check passes",
    6: "Every TODO, FIXME, HACK and XXX is recorded",
    7: "References resolve or are listed as dangling",
    8: "Files named in documentation exist or are flagged",
    9: "The conflict, glossary and audit reports exist",
    10: "The red team passes",
    11: "The self-test passes",
    12: "Every anchor is answered at HIGH",
    13: "Purpose, Does NOT cover and Confidence are filled",
    14: "The omission probe passes, and probed each HIGH note",
    15: "Every note matches the schema",
    16: "Note hashes match",
    17: "The user has reviewed refused symlinks",
    18: "The digest has six completed sections",
    19: "Every total meets the aggregation rules",
    20: "No file is hardlinked from outside the folder",
    21: "The contradiction passes ran",
    22: "LOW notes are disclosed under Gaps",
    23: "Every page of every PDF was read",
    24: "Every line was read, and nothing is unreadable",
    25: "No earlier output is admitted",
    26: "No invalidated note awaits re-extraction",
    27: "The medical scrub passed, unless disabled",
    28: "Every claim's quote is at its location",
    29: "Auditors caught 80% of planted faults and passed 80% of controls",
}
_JUDGED = (5, 10, 11, 12, 14, 29)
_LONGEST_SUMMARY = 200


class Problem(NamedTuple):
    # A source's path, a file of the pack, or "" for the pack as a whole.
    path: str
    message: str

    def __str__(self) -> str:
        return f"{self.path}: {self.message}" if self.path else self.message


@dataclass
class Row:
    number: int
    evidence: str
    problems: list[Problem] = field(default_factory=list)
    # Whether it fails only because no model has judged the notes as they are now.
    needs_model: bool = False

    @property
    def title(self) -> str:
        return TITLES[self.number]

    @property
    def judged(self) -> bool:
        return self.number in _JUDGED

    @property
    def passed(self) -> bool:
        return not self.problems

    @property
    def summary(self) -> str:
        more = f" (and {len(self.problems) - 1} more)" if len(self.problems) > 1 else ""
        return shorten(str(self.problems[0]), _LONGEST_SUMMARY) + more if self.problems else self.evidence

    def to_json(self) -> Json:
        fields = {"check": self.title, "judged": self.judged, "passed": self.passed, "evidence": self.summary}
        return {"row": self.number, **fields}


def coverage_of(rows: list[Row]) -> str:
    return "100" if {row.number for row in rows if row.passed} == set(TITLES) else "partial"


def merged(groups: list[list[Row]]) -> list[Row]:
    """The rows of several parts as one gate, which is no better than the weakest of them."""
    rows = []
    for number in TITLES:
        same = [row for group in groups for row in group if row.number == number]
        failed = [row for row in same if not row.passed]
        problems = list(dict.fromkeys(problem for row in failed for problem in row.problems))
        evidence = same[0].evidence if len({row.evidence for row in same}) == 1 else "passed in every part"
        rows.append(Row(number, evidence, problems, bool(failed) and all(row.needs_model for row in failed)))
    return rows


def coverage_text(coverage: str, reason: str) -> str:
    return "100%" if coverage == "100" else f"partial ({reason})"
