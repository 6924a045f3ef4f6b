"""Conflicts that code can compute from the sources' own values."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product

from loccit.pack._findings._accounts import accounts_in
from loccit.pack._findings._durations import Period, misfit
from loccit.pack._findings._events import Event, shared_words, stems
from loccit.pack._findings._facts import Facts, facts_in
from loccit.pack._findings._named_amounts import named_conflicts
from loccit.pack._findings._statements import Candidate
from loccit.pack._shelf import Volume
from loccit.sources._document import Document
from loccit.store._files import Json, fingerprint
from loccit.store._markdown import shorten

# A word that names more events than this singles out none of them.
_MOST_EVENTS_A_WORD = 120
# Every agreement and invoice has these of its own.
_COMMON_KINDS = {"start", "end", "sign", "due", "pay", "issue", "promise"}
_RECURRING = stems(
    "board committee council team staff weekly monthly quarterly minutes met "
    "updated revised sent accessed retrieved"
)


def find_candidates(facts: Mapping[str, Facts]) -> list[Candidate]:
    """One key with two amounts, one event with two dates, periods against dates, and totals against items."""
    keyed = [conflict for account in accounts_in(facts.values()) if (conflict := account.conflict())]
    keyed += named_conflicts((file.paper, file.named) for file in facts.values())
    matcher = _Matcher(facts)
    within = [candidate for file in facts.values() for candidate in file.candidates]
    reported = {(spot.source, spot.loc) for c in within if c.rule == "duration" for spot in c.spots}
    terms = [c for c in matcher.term_conflicts() if (c.spots[0].source, c.spots[0].loc) not in reported]
    distinct = {(c.rule, *c.spots): c for c in (*keyed, *matcher.date_conflicts(), *within, *terms)}
    return [candidate for candidate in distinct.values() if len(candidate.spots) > 1]


def conflicts_between(first: Mapping[str, Document], second: Mapping[str, Document]) -> list[Json]:
    """The computed conflicts that have a side in each of two folders, given as documents by path.

    They have the shape of the items in findings.json, and each side has `pack`: 0 or 1. Nothing is redacted.
    """
    volumes = {
        f"{pack}/{path}": Volume(f"{pack}/{path}", "", document)
        for pack, documents in enumerate((first, second))
        for path, document in documents.items()
    }
    items = [as_item(candidate) for candidate in find_candidates(facts_in(volumes))]
    for side in (side for item in items for side in item["sides"]):
        side.update(pack=int(side["source"][0]), source=side["source"][2:])
    return [item for item in items if len({side["pack"] for side in item["sides"]}) == 2]


def as_item(candidate: Candidate) -> Json:
    # Neither paths nor offsets go into the ID, so that a verdict outlasts a rename or a move.
    quotes = sorted("".join(spot.quote.split()) for spot in candidate.spots)
    said = sorted(f"{candidate.subject} {candidate.explanation}".replace(".", " ").split())
    return {
        "id": "x" + fingerprint([candidate.rule, quotes, said * (candidate.rule != "event_date")], 10),
        "kind": "explicit" if candidate.rule == "named_amount" else "implicit",
        "status": "unconfirmed",
        "rule": candidate.rule,
        "subject": candidate.subject,
        "explanation": candidate.explanation,
        "claims": [],
        "sides": [{**spot._asdict(), "claim": None} for spot in candidate.spots],
    }


class _Matcher:
    def __init__(self, facts: Mapping[str, Facts]) -> None:
        self._facts = facts
        self._contexts = {path: file.context for path, file in facts.items()}
        self._events = [
            event for file in facts.values() for event in file.events if event.kinds or event.words
        ]
        self._events.sort(key=lambda event: (event.value, event.spot.quote))
        self._instruments = sum(file.paper.is_instrument for file in facts.values())

    def date_conflicts(self) -> Iterator[Candidate]:
        rivals: defaultdict[Event, list[Event]] = defaultdict(list)
        for one, other in self._pairs():
            is_late_not_wrong = {one.mood, other.mood} == {"deadline", "past"} and one.kinds != {"due"}
            is_one_sentence = (one.spot.source, one.spot.start) == (other.spot.source, other.spot.start)
            if (
                one.value != other.value
                and not (is_late_not_wrong or is_one_sentence)
                and self._same(one, other)
            ):
                rivals[one].append(other)
                rivals[other].append(one)
        seen = set()
        for one, others in rivals.items():
            other = others[0]
            # An event with three dates recurs.
            days = {event.value for event in (one, *others, *rivals[other])}
            name = frozenset([one.value, other.value]), one.kinds, one.key and one.key.id
            if (len(days) == 2 or (one.key and other.key and one.kinds != {"pay"})) and name not in seen:
                seen.add(name)
                key = one.key or other.key
                label = (
                    shorten(min(one.label, other.label, key=lambda text: (not text, len(text), text)), 70)
                    or "Date"
                )
                subject = label if not key or key.text in label else f"{label} ({key.text})"
                explanation = f"It is dated both {one.value} and {other.value}."
                yield Candidate("event_date", subject, explanation, [one.spot, other.spot])

    def _pairs(self) -> Iterator[tuple[Event, Event]]:
        groups: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
        reports: defaultdict[frozenset[str], list[int]] = defaultdict(list)
        for number, event in enumerate(self._events):
            hooks = [("key", event.key.id)] if event.key else [("file", event.spot.source), ("any",)]
            for hook in (*hooks, *event.words):
                groups[event.kinds, hook].append(number)
            if event.kinds and not event.key and not event.in_table:
                reports[event.kinds].append(number)
        pairs = {
            pair
            for (kinds, hook), numbers in groups.items()
            if len(numbers) <= _MOST_EVENTS_A_WORD and (kinds or hook != ("any",))
            for pair in combinations(numbers, 2)
        }
        # In a large folder, "the Acme lease ends" still meets the bare "ends" of the lease that it names.
        titled: defaultdict[tuple[object, ...], list[int]] = defaultdict(list)
        for kinds, numbers in reports.items():
            for number in numbers:
                for word in self._contexts[self._events[number].spot.source]:
                    titled[kinds, word].append(number)
        for hook, numbers in titled.items():
            if len(numbers) * len(groups.get(hook, ())) <= _MOST_EVENTS_A_WORD:
                pairs |= {(min(pair), max(pair)) for pair in product(numbers, groups.get(hook, ()))}
        return ((self._events[one], self._events[other]) for one, other in sorted(pairs))

    def _same(self, one: Event, other: Event) -> bool:
        paths = one.spot.source, other.spot.source
        first, second = (self._facts[path].paper for path in paths)
        is_keyed = bool(one.key and other.key)
        if paths[0] == paths[1]:
            count = shared_words(one, other, self._contexts[paths[0]] if first.is_instrument else frozenset())
            # The rows of one table are different things, unless they have one key.
            is_listed = one.in_table and other.in_table and not (is_keyed and one.kinds == {"issue"})
            return (
                count is not None
                and not is_listed
                and bool(count or one.kinds - {"pay", "sign", "issue"} or is_keyed or first.is_instrument)
            )
        known = (one.words & self._contexts[paths[1]]) | (other.words & self._contexts[paths[0]])
        count = shared_words(one, other, known)
        if count is None or (first.issuer != second.issuer and first.kind == second.kind == "invoice"):
            return False
        if is_keyed:
            return count > 0
        shared = one.words & other.words
        if shared & _RECURRING or (one.in_table and other.in_table and not one.kinds):
            return False
        if first.is_instrument and second.is_instrument:
            return len(shared) >= 2 and not known
        if count >= 2 or (count and not one.kinds & _COMMON_KINDS) or one.kinds - _COMMON_KINDS:
            return True
        has_one_instrument = first.is_instrument != second.is_instrument and self._instruments == 1
        return (
            (bool(count) and (bool(shared) or first.is_related_to(second)))
            or has_one_instrument
            or first.name in second.files_named
            or second.name in first.files_named
        )

    def term_conflicts(self) -> Iterator[Candidate]:
        """The length of a term, against a start and an end that are stated elsewhere."""
        bounds: defaultdict[str, list[Event]] = defaultdict(list)
        for event in self._events:
            if event.kinds in ({"start"}, {"end"}) and not event.in_table:
                bounds[event.spot.source].append(event)
        bounded = [path for path, events in bounds.items() if len({event.kinds for event in events}) == 2]
        for length in (length for file in self._facts.values() for length in file.lengths):
            source = length.spot.source
            is_own = self._facts[source].paper.is_instrument
            for path in [source] if is_own else bounded[:_MOST_EVENTS_A_WORD]:
                events = [
                    event
                    for event in bounds[path]
                    if self._same(length, event) or (path == source and length.words == event.words)
                ]
                starts, ends = (
                    {e.value: e for e in events if e.kinds == {kind}} for kind in ("start", "end")
                )
                count, unit = length.value.split()
                period = Period(int(count), unit)
                if len(starts) == len(ends) == 1 and not period.fits(*starts, *ends):
                    (start,), (end,) = starts.values(), ends.values()
                    yield misfit(
                        f"Term of {period} against its dates",
                        period,
                        start.value,
                        end.value,
                        [length.spot, start.spot, end.spot],
                    )
