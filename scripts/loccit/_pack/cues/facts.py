"""What one document contributes to conflicts, totals and the timeline."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple
from weakref import WeakKeyDictionary

from loccit._evidence.language import fold
from loccit._pack.cues.figures import TOTAL
from loccit._pack.cues.mentions import Mention, mentions_in, row_mention
from loccit._pack.cues.papers import Paper, paper_of
from loccit._pack.cues.registers import Layout, Table, plain_layout, tables_in
from loccit._pack.cues.statements import Candidate, Reading, Spot
from loccit._pack.cues.sums import sum_candidates
from loccit._sources.document import Document, Span
from loccit._sources.folder.activity import counted
from loccit._sources.folder.volume import Volume

MOST_CHARACTERS = 2_000_000
_SMALL_TABLE = 50_000
_KEY_HEADING = re.compile(r"invoice|\binv\b|rechnung|fac?tu+r")
# As in "[***]" or "[REDACTED]".
_BLANKED = re.compile(r"\[(?:\s?\*){1,9}\s?\]|\[redacted\]|█+")


class StatedDate(NamedTuple):
    iso: str
    span: Span
    sentence: Spot


@dataclass
class Facts:
    path: str
    paper: Paper = field(default=Paper("", ""))
    mentions: list[Mention] = field(default_factory=list)
    # Each with its layout, or with what code does not understand in it.
    tables: list[tuple[Table, Layout | str]] = field(default_factory=list)
    dates: list[StatedDate] = field(default_factory=list)
    # The conflicts that need no other document.
    candidates: list[Candidate] = field(default_factory=list)
    # The address of each passage that was blanked out.
    blanks: list[str] = field(default_factory=list)
    # Why its values were not read, if they were not.
    skipped: str = ""


_KNOWN: WeakKeyDictionary[Document, Facts] = WeakKeyDictionary()


def facts_in(volumes: Mapping[str, Volume]) -> dict[str, Facts]:
    """The facts of prose and tables. The numbers in code, configuration and logs are not statements."""
    stating = [(path, v) for path, v in sorted(volumes.items()) if v.genre == "docs" or _is_table(v)]
    new = [volume for _, volume in stating if volume.document not in _KNOWN]
    for volume in counted("Reading dates and amounts", new, len(new)):
        facts_of(volume)
    return {path: facts_of(volume) for path, volume in stating}


def _is_table(volume: Volume) -> bool:
    return volume.document.kind == "sheet" or volume.path.lower().endswith((".csv", ".tsv"))


def facts_of(volume: Volume) -> Facts:
    known = _KNOWN.get(volume.document)
    if not known or known.path != volume.path:
        known = _KNOWN[volume.document] = _read(volume)
    return known


def _read(volume: Volume) -> Facts:
    path, document, text = volume.path, volume.document, volume.document.text
    if volume.redactor.withholds(volume):
        return Facts(path, skipped="code reads no values in a medical file that is not plainly English")
    if len(text) > MOST_CHARACTERS:
        return Facts(path, skipped=f"it has over {MOST_CHARACTERS:,} characters")
    is_long_table = _is_table(volume) and len(text) > _SMALL_TABLE
    if is_long_table and not (_KEY_HEADING.search(fold(text[:_SMALL_TABLE])) or TOTAL.search(text.lower())):
        # Reading every value of a long table is slow, and only its invoices and totals could be compared.
        return Facts(path, skipped="it is a long table with no invoice column and no total")
    reading = Reading(path, document)
    paper, tables = paper_of(reading), tables_in(reading)
    facts = Facts(path, paper, mentions_in(reading, paper, [t for t in tables if t.names_invoices]))
    for table in tables:
        layout = plain_layout(table, reading.text)
        facts.tables.append((table, layout))
        if isinstance(layout, Layout):
            rows = (row for row in table.rows if row.has_number(layout.key))
            facts.mentions += [row_mention(path, document, table, row, layout) for row in rows]
    facts.dates = [
        StatedDate(value.value, value.span, reading.spot(statement.span, value.span))
        for statement in reading.statements
        for value in statement.of_kind("date")
        if value.value and len(value.value) == len("YYYY-MM-DD")
    ]
    facts.candidates = list(sum_candidates(reading))
    facts.blanks = [document.cite(Span(*match.span())) for match in _BLANKED.finditer(reading.folded)]
    return facts
