"""Finding the statements, in one file or several, that date the same event."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from itertools import combinations, product

from loccit._pack.cues.durations import Period, misfit
from loccit._pack.cues.events import Event, shared_words, stems
from loccit._pack.cues.facts import Facts
from loccit._pack.cues.statements import Candidate
from loccit._store.markdown import shorten

# A word that names more events than this singles out none of them.
_MOST_EVENTS_A_WORD = 120
# Every agreement and invoice has these of its own.
_COMMON_KINDS = {"start", "end", "sign", "due", "pay", "issue", "promise"}
_RECURRING = stems(
    "board committee council team staff weekly monthly quarterly minutes met "
    "updated revised sent accessed retrieved"
)


class EventMatcher:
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
            name = (
                frozenset([one.value, other.value]),
                one.kinds,
                one.key.id if one.key else one.words & other.words,
            )
            if (len(days) == 2 or (one.key and other.key and one.kinds != {"pay"})) and name not in seen:
                seen.add(name)
                explanation = f"It is dated both {one.value} and {other.value}."
                yield Candidate("event_date", _subject(one, other), explanation, [one.spot, other.spot])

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
        issuers = {paper.issuer for paper in (first, second) if paper.kind == "invoice"} - {""}
        if count is None or len(issuers) > 1:
            return False
        if is_keyed:
            return count > 0
        shared = one.words & other.words
        if shared & _RECURRING or (one.in_table and other.in_table and not one.kinds):
            return False
        if first.is_instrument and second.is_instrument:
            is_version = first.kind == "agreement" and (first.title, first.parties) == (
                second.title,
                second.parties,
            )
            amends = any(word in first.title + second.title for word in ("amendment", "addendum"))
            is_named = bool(shared or one.kinds - _COMMON_KINDS)
            is_same_deal = first.is_related_to(second) or not (first.parties and second.parties)
            return is_version or (amends and is_named and is_same_deal) or (len(shared) >= 2 and not known)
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


def _subject(one: Event, other: Event) -> str:
    """The shorter of the two names, with the key that they share. A bare verb needs that key."""
    key, labels = one.key or other.key, filter(None, (one.label, other.label))
    label = shorten(
        min(labels, key=lambda name: (not key and " " not in name, len(name)), default="Date"), 70
    )
    return label[0].upper() + label[1:] + (f" ({key.text})" if key and key.text not in label else "")
