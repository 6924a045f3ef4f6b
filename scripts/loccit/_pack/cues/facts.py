"""What one document contributes to conflicts, totals and the timeline. It holds little of the text."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from weakref import WeakKeyDictionary

from loccit._evidence.language import fold
from loccit._pack.cues.durations import duration_candidates, payment_term_candidates, term_lengths
from loccit._pack.cues.events import Event, events_in, stems
from loccit._pack.cues.figures import TOTAL
from loccit._pack.cues.mentions import Mention, mentions_in, own_keys, unnumbered_rows
from loccit._pack.cues.named_amounts import NamedAmount, named_amounts
from loccit._pack.cues.papers import Paper, paper_of
from loccit._pack.cues.statements import Candidate, Reading
from loccit._pack.cues.sums import sum_candidates
from loccit._sources.document import Document
from loccit._sources.folder.activity import counted
from loccit._sources.folder.volume import Volume

MOST_CHARACTERS = 2_000_000
_SMALL_TABLE = 50_000
_KEY_HEADING = re.compile(r"invoice|order|\binv\b|\bpo\b|rechnung|bestell|fac?tu+r|commande|pedido")


@dataclass
class Facts:
    path: str
    paper: Paper = field(default=Paper("", "", "", (), "", frozenset()))
    mentions: list[Mention] = field(default_factory=list)
    events: list[Event] = field(default_factory=list)
    lengths: list[Event] = field(default_factory=list)
    # The conflicts that need no other document.
    candidates: list[Candidate] = field(default_factory=list)
    named: list[NamedAmount] = field(default_factory=list)
    # Invoices that no total can count, because their number cannot be read.
    unnumbered: int = 0
    is_too_large: bool = False

    @property
    def context(self) -> frozenset[str]:
        """Words that go without saying here: in a lease, "the term" is that of the lease."""
        paper = self.paper
        return stems(" ".join([paper.title, PurePosixPath(paper.name).stem, *paper.parties]))


_KNOWN: WeakKeyDictionary[Document, Facts] = WeakKeyDictionary()


def facts_in(volumes: Mapping[str, Volume]) -> dict[str, Facts]:
    """The facts of prose and tables. The numbers in code, configuration and logs are not statements."""
    stating = [(path, volume) for path, volume in sorted(volumes.items()) if _states_facts(volume)]
    new = [volume for _, volume in stating if volume.document not in _KNOWN]
    for volume in counted("Reading dates and amounts", new, len(new)):
        facts_of(volume)
    return {path: facts_of(volume) for path, volume in stating}


def _states_facts(volume: Volume) -> bool:
    is_table = volume.document.kind == "sheet" or volume.path.lower().endswith((".csv", ".tsv"))
    if is_table and len(text := volume.document.text) > _SMALL_TABLE:
        # Reading every value of a long table is slow, and only its keys and totals could be compared.
        return bool(_KEY_HEADING.search(fold(text[:_SMALL_TABLE])) or TOTAL.search(text.lower()))
    return volume.genre == "docs" or is_table


def facts_of(volume: Volume) -> Facts:
    known = _KNOWN.get(volume.document)
    if not known or known.path != volume.path:
        known = _KNOWN[volume.document] = _read(volume.path, volume.document)
    return known


def _read(path: str, document: Document) -> Facts:
    if len(document.text) > MOST_CHARACTERS:
        return Facts(path, is_too_large=True)
    reading = Reading(path, document)
    paper = paper_of(reading)
    own = own_keys(reading, paper)
    events = list(events_in(reading, own))
    candidates = [*sum_candidates(reading), *duration_candidates(reading)]
    if paper.kind == "invoice" and len(own) < 2:
        candidates += payment_term_candidates(reading, events)
    mentions, lengths = mentions_in(reading, paper, own), list(term_lengths(reading))
    lacks_number = paper.kind == "invoice" and not any(mention.key.type == "invoice" for mention in mentions)
    unnumbered = unnumbered_rows(reading) or int(lacks_number)
    return Facts(path, paper, mentions, events, lengths, candidates, list(named_amounts(reading)), unnumbered)
