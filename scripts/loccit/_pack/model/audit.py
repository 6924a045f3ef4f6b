"""The record of one audit: its seed, its sample with verdicts, and how each round's auditors did."""

from dataclasses import dataclass, field, replace

from loccit._pack.model.notes import Place, known_fields
from loccit._store.files import Json, fingerprint
from loccit._work.order import Isolation

DECOY_THRESHOLD = 80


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


@dataclass
class Round:
    """Decoys as `{kind, source, loc, right}`: a plant is judged right if caught, a control if passed."""

    id: str
    plants: list[Json]
    controls: list[Json]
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
        return self.complete and all(
            total and 100 * right >= DECOY_THRESHOLD * total for right, total in tallies
        )


@dataclass
class Audit:
    seed: str
    # The notes that it was drawn from.
    basis: str
    # For each stratum: how many items there were to draw from, and how many had to be drawn.
    population: dict[str, int] = field(default_factory=dict)
    required: dict[str, int] = field(default_factory=dict)
    items: list[Item] = field(default_factory=list)
    # Judged, but outside the rate: doubtful claims, and questions that a change superseded.
    aside: list[Item] = field(default_factory=list)
    rounds: list[Round] = field(default_factory=list)
    # `{at, n, passed, counted}` for every build that judged anything, oldest first.
    attempts: list[Json] = field(default_factory=list)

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
            **vars(self),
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
    """The audits of a split pack's parts as one, for its reports. The gate judges each part by itself."""
    whole = Audit("", basis)
    for number, audit in enumerate(audits, 1):
        for mine, theirs in ((whole.items, audit.items), (whole.aside, audit.aside)):
            mine += [replace(item, rounds=[f"{number}.{name}" for name in item.rounds]) for item in theirs]
        whole.rounds += [replace(round_, id=f"{number}.{round_.id}") for round_ in audit.rounds]
        whole.attempts += audit.attempts
        for stratum, count in audit.population.items():
            whole.population[stratum] = whole.population.get(stratum, 0) + count
    return whole
