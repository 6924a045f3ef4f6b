"""What the steps of an ingest hand to one another.

The typed dicts are stored in a run's settings, orders and result, so their keys are part of that format.
"""

from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypedDict

from loccit._corpus.library.judgements import Judgement
from loccit._corpus.library.tasks import Routes, TaskDefinition


class PackClaim(TypedDict):
    """A claim of the pack of a file's folder."""

    text: str
    quote: str
    loc: str
    standing: Literal["supported", "unjudged"]


class _WithPack(TypedDict, total=False):
    pack_claims: list[PackClaim]


class IngestFile(_WithPack):
    """A converted file, with what the operator said about it."""

    name: str
    sha256: str
    format: str
    extractor: str
    # The key of its text in `RunTexts`.
    text: str
    unread: list[str]
    slug: str | None
    scope: str | None
    earlier_scope: str | None
    licence: str | None
    url: str | None
    allow_partial: bool
    replace: bool


class Derivation(TypedDict):
    """A source with a deep reference, and what is to be derived from that."""

    name: str
    slug: str
    author: str
    title: str
    scope: str | None
    # The keys of its converted text and its deep reference in `RunTexts`.
    text: str
    deep: str
    concepts: list[str]
    light: bool
    tasks: list[str]


class Neighbour(TypedDict):
    """Another source, to which a distillation may refer."""

    slug: str
    label: str
    about: str


class Outcome(TypedDict, total=False):
    """What became of one file or source."""

    name: str
    slug: str
    status: Literal["ingested", "derived", "skipped", "held"]
    # Why it was skipped or held.
    reason: str
    scope: str | None
    light: bool
    distillations: list[str]
    not_applicable: dict[str, str]
    problems: list[str]
    # What the checker made of each file that was derived, by path.
    judged: dict[str, Judgement]
    # The rest is known only of a source that this run ingested.
    scope_from: Literal["operator", "model"]
    claims: int
    dropped: int
    corrected: int
    removed: int
    from_pack: int
    supported_in_pack: int
    isolation: str
    coverage: Literal["complete", "partial"]
    gaps: list[str]


class IngestSettings(TypedDict, total=False):
    """A run's work, and what the corpus held when the run started."""

    files: list[IngestFile]
    existing: list[Derivation]
    file_topics: bool
    tasks: list[TaskDefinition]
    outcomes: list[Outcome]
    # Slugs in use.
    taken: list[str]
    neighbours: list[Neighbour]
    # The IDs of the sources whose existence is kept back.
    private: list[str | None]
    # The key of the concept index in `RunTexts`.
    index: str


class IngestResult(TypedDict):
    schema_version: int
    corpus: str
    sources: list[Outcome]
    concepts: int
    topics: int
    problems: list[str]


class Description(TypedDict, total=False):
    """As in schemas/replies/corpus-describe."""

    title: str
    author: str
    year: int | None
    slug: str
    scope: str
    structure: str
    primary_topic: str
    concept_tags: list[str]
    publisher: str
    url: str
    licence: str
    licence_quote: str


class Claim(TypedDict):
    """A reader's claim, with the place at which code found its quotation."""

    id: str
    text: str
    marker: str
    role: str
    quote: str
    part: str
    # Its number in `Reading.groups`, counted from 1.
    group: int
    start: int
    end: int
    line: int
    section: str
    locator: str


class NotedConcept(TypedDict, total=False):
    name: str
    kind: str
    synonyms: list[str]
    context: str


class SkippedStretch(NamedTuple):
    """A stretch that was read and held nothing to note."""

    characters: int
    locator: str
    reason: str


class OutlinePart(TypedDict):
    title: str
    groups: list[int]


class Outline(TypedDict, total=False):
    # IDs of claims.
    thesis: list[str]
    parts: list[OutlinePart]


class Verdict(TypedDict, total=False):
    verdict: Literal["supported", "corrected", "unsupported"]
    reason: str
    # A corrected claim, as it should read.
    text: str
    marker: str


class AuditorTests(TypedDict):
    plants: int
    caught: int
    controls: int
    passed: int


class AuditRound(NamedTuple):
    place: str
    number: int
    tests: AuditorTests
    # Whether the auditor passed its tests, so that its verdicts count.
    counts: bool


class Point(TypedDict):
    text: str
    locator: str


class LightSection(TypedDict):
    heading: str
    points: list[Point]


class KeyConcept(Point, total=False):
    name: str
    use: str
    marker: str
    quote: str
    quote_locator: str


class Question(TypedDict):
    phase: str
    question: str


class Link(TypedDict):
    # A neighbour's slug.
    source: str
    text: str


class Distillation(Routes, total=False):
    """As in schemas/replies/corpus-distil."""

    relevance: list[str]
    key_concepts: list[KeyConcept]
    questions: list[Question]
    look_for: list[str]
    when_to_use: list[str]
    worked_example: list[str]
    anti_patterns: list[Point]
    integration: list[Link]
    notes: list[str]


@dataclass
class Reading:
    """What passes A to E and I found in one file."""

    file: IngestFile
    about: Description
    slug: str
    scope: str
    day: str
    claims: list[Claim] = field(default_factory=list)
    concepts: list[NotedConcept] = field(default_factory=list)
    skipped: list[SkippedStretch] = field(default_factory=list)
    # Places that were never read or audited.
    gaps: list[str] = field(default_factory=list)
    # Claims whose quotation was still not found after a refusal.
    dropped: int = 0
    # Claims taken over from a pack, and those of them that its audit had supported.
    from_pack: int = 0
    supported_in_pack: int = 0
    outline: Outline = field(default_factory=Outline)
    audits: list[AuditRound] = field(default_factory=list)
    # Each claim that the audit corrected or removed, with its verdict.
    changes: list[tuple[Claim, Verdict]] = field(default_factory=list)
    # Titles of the groups of claims, as the outline numbers them.
    groups: list[str] = field(default_factory=list)
    isolation: str = "prompt_only"
    models: list[str] = field(default_factory=list)

    @property
    def label(self) -> str:
        return f"{self.about['author']}, {self.about['title']}"

    @property
    def licence(self) -> str:
        return self.file.get("licence") or self.about.get("licence") or "unknown"


def label_of(source: Derivation) -> str:
    return ", ".join(filter(None, [source["author"], source["title"]]))
