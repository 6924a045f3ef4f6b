"""The record of one audit: its seed, its sample with verdicts, and how each round's auditors did."""

from dataclasses import dataclass, field, replace
from typing import TypedDict

from loccit._evidence.place import Place
from loccit._store.files import Json, fingerprint, known_fields
from loccit._work.order import Isolation

# The percentage of plants, and of controls, that auditors must judge right for their round to count.
DECOY_THRESHOLD = 80
FEWEST_DECOYS = 5
CONTROL = "control"


def enough_right(right: int, total: int) -> bool:
    return 100 * right >= DECOY_THRESHOLD * total


@dataclass
class Spot:
    """A place in a source that a verdict is about. `line` is a claim's ID, or a line of its note."""

    note: str
    place: Place
    kind: str
    text: str = ""
    line: str = ""


@dataclass
class Item:
    """One sampled claim, note, slice or question. `rounds` names those whose verdicts it rests on."""

    key: str
    passed: bool
    rounds: list[str]
    issue: str = ""
    spots: list[Spot] = field(default_factory=list)
    detail: Json = field(default_factory=dict)

    def to_json(self) -> Json:
        return {**vars(self), "spots": [{**vars(spot), "place": spot.place._asdict()} for spot in self.spots]}

    @classmethod
    def from_json(cls, record: Json) -> "Item":
        spots = [Spot(**known_fields(Spot, {**s, "place": Place(**s["place"])})) for s in record["spots"]]
        return cls(**known_fields(cls, {**record, "spots": spots}))


class DecoyLabel(TypedDict):
    """What is kept of a decoy: never its text. `kind` is `CONTROL`, or says how a plant was falsified."""

    kind: str
    source: str
    loc: str


class JudgedDecoy(DecoyLabel):
    # A plant is judged right if it is caught, and a control if it is passed.
    right: bool


class AuditAttempt(TypedDict):
    at: str
    n: int
    passed: int
    counted: bool


@dataclass
class Round:
    """One pass of auditors over items with decoys mixed in."""

    id: str
    plants: list[JudgedDecoy]
    controls: list[JudgedDecoy]
    # Whether every real item got a verdict.
    complete: bool
    isolation: Isolation

    @property
    def caught(self) -> int:
        return sum(plant["right"] for plant in self.plants)

    @property
    def cleared(self) -> int:
        return sum(control["right"] for control in self.controls)

    @property
    def counts(self) -> bool:
        tallies = ((self.caught, len(self.plants)), (self.cleared, len(self.controls)))
        return self.complete and all(total and enough_right(right, total) for right, total in tallies)


@dataclass
class Audit:
    seed: str
    # Identifies the work that it was drawn from.
    basis: str
    # For each stratum: how many items there were to draw from, and how many had to be drawn.
    population: dict[str, int] = field(default_factory=dict)
    required: dict[str, int] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    # Judged, but outside the rate: doubtful claims, and questions that a change superseded.
    aside: list[Item] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    # One for every run that judged anything, oldest first.
    attempts: list[AuditAttempt] = field(default_factory=list)
    # The keys of passages that were drawn, found to hold nothing that matters, and replaced.
    trivial: list[str] = field(default_factory=list)

    def rank(self, key: object) -> str:
        """Sorting by rank draws a random sample in which an item's luck does not depend on the others."""
        return fingerprint([self.seed, key])

    def trusted_items(self) -> list[Item]:
        counted = {round_.id for round_ in self.rounds if round_.counts}
        return [
            item for item in (*self.items, *self.aside) if item.rounds and counted.issuperset(item.rounds)
        ]

    @property
    def counts(self) -> bool:
        return len(self.trusted_items()) == len(self.items) + len(self.aside)

    def to_json(self) -> Json:
        return {
            **{name: value for name, value in vars(self).items() if name != "trivial" or value},
            "items": [item.to_json() for item in self.items],
            "aside": [item.to_json() for item in self.aside],
            "rounds": [vars(round_) for round_ in self.rounds],
        }

    @classmethod
    def from_json(cls, record: Json) -> "Audit":
        nested = {
            "items": [Item.from_json(item) for item in record["items"]],
            "aside": [Item.from_json(item) for item in record["aside"]],
            "rounds": [Round(**known_fields(Round, round_)) for round_ in record["rounds"]],
        }
        return cls(**known_fields(cls, {**record, **nested}))


def pooled(audits: list[Audit], basis: str) -> Audit:
    """The audits of several parts as one, to report on. Whether each part passed is judged by itself."""
    whole = Audit("", basis)
    for number, audit in enumerate(audits, 1):
        for mine, theirs in ((whole.items, audit.items), (whole.aside, audit.aside)):
            mine += [replace(item, rounds=[f"{number}.{name}" for name in item.rounds]) for item in theirs]
        whole.rounds += [replace(round_, id=f"{number}.{round_.id}") for round_ in audit.rounds]
        whole.attempts += audit.attempts
        whole.trivial += audit.trivial
        for stratum, count in audit.population.items():
            whole.population[stratum] = whole.population.get(stratum, 0) + count
    return whole
