"""The digest that code writes when no model takes part, in the sources' own words."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import TypeVar

from loccit._evidence.passages import OBLIGATION, VALUE
from loccit._pack.cues.events import Event
from loccit._pack.cues.mentions import key_id
from loccit._pack.cues.read_folder import ReadFolder
from loccit._pack.cues.sides import claim_at
from loccit._pack.cues.statements import Spot, written
from loccit._pack.cues.totals import Totals
from loccit._pack.model.findings import Conflicts
from loccit._pack.model.notes import Claim, Note
from loccit._sources.document import Span
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten

_MOST = {"key_numbers": 5, "timeline": 8, "actions": 4, "risks": 2, "next_steps": 3}
_LINE = 170
_LEAD = 105
_MONEY = re.compile(r"[$€£¥₹] ?\d|\d ?[€£]|\b[A-Z]{3} ?\d[\d.,]{2}|\d (?:EUR|USD|GBP|CHF|dollars|euros?)\b")
_PRICE = re.compile(r"\b(?:price|rent|fees?|total|deposit|budget|salary|royalt|revenue|value)", re.IGNORECASE)
_RISK = re.compile(
    r"\b(?:overdue|(?:is|are|was|were|fell|fallen) in arrears|failed|breached|in default"
    r"|disputes? (?:the|both|this|it)"
    r"|lawsuit|at risk"
    r"|liquidated damages|automatically renews?|renews? automatically|unlimited liability)\b",
    re.IGNORECASE,
)
_TASK = re.compile(r"TODO|FIXME|(?:HACK|XXX):")
_WHY_FEW = {
    "key_numbers": "code found no further amount, percentage or period in the prose.",
    "timeline": "code found no further event with a full, unambiguous date.",
    "actions": "code looked for dated deadlines, unpaid invoices and TODO lines.",
    "risks": "code looked for conflicting values and a few warning words; a model would weigh the rest.",
    "next_steps": "code derives these only from conflicts and absent invoices.",
}
_Thing = TypeVar("_Thing")


def in_turn(hands: Iterable[Iterable[_Thing]]) -> Iterator[_Thing]:
    """The first of each hand, then the second of each, so that no file crowds out the others."""
    return (thing for thing in chain.from_iterable(zip_longest(*hands)) if thing is not None)


def _around(text: str, at: int) -> str:
    """One line of `text` that holds the offset `at`, and enough before it to say what stands there."""
    start = text.find(" ", at - _LEAD, at) + 1 if len(text) > _LINE and at > _LEAD else 0
    return shorten(f"… {text[start:]}" if start else text, _LINE)


def _from_claim(claim: Claim, cue: re.Pattern[str]) -> Json:
    match = cue.search(claim.text)
    text = claim.text if len(claim.text.split()) > 4 else claim.line
    text = claim.shown if claim.origin == "user" else text
    return {"text": _around(text, match.start() if match else 0), "claims": [claim.id]}


def _things_to_do(note: Note) -> dict[str, str]:
    """Each line once, with its place. In prose, XXX is a numeral or a blanked figure."""
    return {line: loc for loc, line in note.todos if note.genre != "docs" or _TASK.search(line)}


def _weight(event: Event) -> int:
    """Ends and deadlines matter most to someone who must act, then beginnings."""
    if "end" in event.kinds or event.mood == "deadline":
        return 0
    if event.kinds & {"start", "sign"}:
        return 1
    return 2 if event.kinds else 3


class PlainDigest:
    def __init__(self, build: ReadFolder, notes: list[Note], conflicts: Conflicts, totals: Totals) -> None:
        self._build = build
        self._notes = {note.path: note for note in notes}
        self._prose = [note for note in notes if note.path in build.facts]
        self._conflicts = conflicts["items"]
        self._totals = totals
        events = (event for file in build.facts.values() for event in file.events)
        self._events = [e for e in events if (e.kinds or e.words) and not self._dates_a_birth(e.spot)]

    def _dates_a_birth(self, spot: Spot) -> bool:
        """Even the year of a patient's birth must stay out of the timeline."""
        redactor, span = self._build.redactor, Span(spot.start, spot.end)
        return redactor.redacts and redactor.hides_birth_date(self._build.volumes[spot.source], span)

    def written(self) -> Json:
        lists = {
            "key_numbers": self._key_numbers(),
            "timeline": self._timeline(),
            "actions": self._actions(),
            "risks": self._risks(),
            "next_steps": self._next_steps(),
        }
        digest: Json = {key: list(islice(bullets, _MOST[key])) for key, bullets in lists.items()}
        digest["timeline"].sort(key=lambda bullet: bullet["date"])
        for bullet in digest["timeline"] if self._build.redactor.redacts else ():
            bullet["date"] = bullet["date"][:4]
        holds = self._contents()
        return {
            **digest,
            "tldr": f"{holds} {self._on_conflicts()}",
            "summary": f"{holds} Code wrote this summary. The map below gives each file's purpose.",
            "why_few": _WHY_FEW,
        }

    def _on_conflicts(self) -> str:
        count = len(self._conflicts)
        found = f"{count or 'no'} possible conflict{'' if count == 1 else 's'}"
        if confirmed := sum(item["status"] == "confirmed" for item in self._conflicts):
            return (
                f"The pack lists {found}, and a model has confirmed {confirmed}. "
                "Code wrote this digest, so it only repeats and adds up."
            )
        return (
            f"Code found {found} in the values that they state. "
            "No model has weighed them, so this digest only quotes and adds up."
        )

    def _contents(self) -> str:
        facts = self._build.facts
        names = {"docs": "other document", "data": "data file", "code": "code file", "config": "config file"}
        kinds = Counter(
            facts[path].paper.kind if path in facts and facts[path].paper.is_instrument else names[note.genre]
            for path, note in self._notes.items()
        )
        ordered = sorted(kinds.most_common(), key=lambda pair: pair[0] == names["docs"])
        listed = ", ".join(f"{count} {kind}{'' if count == 1 else 's'}" for kind, count in ordered)
        has_papers = any(file.paper.is_instrument for file in facts.values())
        return f"The folder holds {listed if has_papers else listed.replace('other ', '')}."

    def _quoting(self, spot: Spot, text: str) -> Json:
        claim = claim_at(self._notes.get(spot.source), spot.start, spot.end)
        places = [] if claim else [{"source": spot.source, "loc": spot.loc}]
        text = re.sub(r"^[\s#>*-]+|\*\*", "", text)
        if self._build.redactor.redacts:
            text = self._build.volumes[spot.source].retold(text, Span(spot.start, spot.end))
        text = shorten(text, _LINE)
        return {"text": text or "Undescribed", "claims": [claim.id] if claim else [], "places": places}

    def _key_numbers(self) -> Iterator[Json]:
        def weight(claim: Claim) -> tuple[bool, ...]:
            return not _MONEY.search(claim.text), not _PRICE.search(claim.text), not claim.decisive

        def has_figure(claim: Claim) -> bool:
            shown = claim.text[:_LINE]
            return bool(
                _MONEY.search(claim.text)
                or (VALUE.search(shown) and re.search(r"%|percent|days|months", shown))
            )

        summed = {item["source"] for total in self._totals.found for item in total["items"]}
        hands = []
        for note in self._prose:
            file = self._build.facts[note.path]
            own = next((m for m in file.mentions if m.origin == "own" and m.amount is not None), None)
            if not own:
                claims = sorted(filter(has_figure, note.key_claims), key=weight)
                hands.append([(weight(c), _from_claim(c, _MONEY)) for c in claims[:3]])
            elif note.path not in summed and own.amount is not None:
                text = f"{file.paper.kind.capitalize()} {own.key.text}: {written(own.amount, own.unit)}"
                hands.append([((False, False, False), self._quoting(own.spot, text))])
        return (bullet for _, bullet in sorted(in_turn(hands), key=lambda pair: pair[0][:2]))

    def _described(self, event: Event, *, dated: bool = False) -> Json:
        quote = one_line(event.spot.quote)
        is_field = event.in_table or len(quote.split()) < 7
        text = event.label or quote if is_field else _around(quote, quote.find(one_line(event.text)))
        if dated and one_line(event.text) not in text:
            text = f"{text}: {one_line(event.text)}"
        if event.key and event.key.text not in text:
            text = f"{text} ({event.key.type or 'reference'} {event.key.text})"
        return self._quoting(event.spot, text)

    def _timeline(self) -> Iterator[Json]:
        hands: defaultdict[str, list[Event]] = defaultdict(list)
        for event in sorted(self._events, key=_weight):
            hands[event.spot.source].append(event)
        disputed = {
            (side["source"], side["start"])
            for item in self._conflicts
            if item["rule"] == "event_date"
            for side in item["sides"]
        }
        seen = set()
        for event in in_turn(hands.values()):
            if (name := (event.value, event.key and event.key.id)) not in seen:
                seen.add(name)
                bullet = self._described(event)
                if (event.spot.source, event.spot.start) in disputed:
                    bullet["text"] += " (the date is disputed)"
                yield {"date": event.value, **bullet}

    def _actions(self) -> Iterator[Json]:
        """Deadlines, latest first: the older ones are the likeliest to have been met."""
        paid = {key_id(account.key) for account in self._totals.invoices if account.status == "paid"}
        deadlines = [
            event
            for event in sorted(self._events, key=lambda event: event.value, reverse=True)
            if event.mood == "deadline"
            and not (event.key and event.key.id in paid)
            and (
                event.kinds == {"due"}
                or OBLIGATION.search(event.spot.quote)
                or "please" in event.spot.quote.lower()
            )
            and not event.kinds & {"start", "sign", "issue"}
        ]
        unpaid = (
            self._quoting(mention.spot, mention.spot.quote)
            for account in self._totals.invoices
            if account.status == "unpaid"
            for mention in [mention for mention in account.mentions if mention.status][:1]
        )
        todos = (
            self._quoting(Spot(note.path, loc, 0, 0, line), line)
            for note in sorted(self._notes.values(), key=lambda note: note.genre == "code")
            for line, loc in islice(_things_to_do(note).items(), 2)
        )
        once = {(e.key.id, e.value) if e.key else e.spot: e for e in deadlines}.values()
        return in_turn([(self._described(event, dated=True) for event in once), unpaid, todos])

    def _risks(self) -> Iterator[Json]:
        hands = [[c for c in note.key_claims if _RISK.search(c.text)] for note in self._prose]
        return (_from_claim(claim, _RISK) for claim in in_turn(hands))

    def _next_steps(self) -> Iterator[Json]:
        for item in self._conflicts[:2]:
            places = [{"source": side["source"], "loc": side["loc"]} for side in item["sides"][:1]]
            yield {"text": f"Find out which is right: {item['subject']}", "claims": [], "places": places}
        for account in [
            account for account in self._totals.invoices if account.mentions[0].origin == "prose"
        ][:1]:
            yield self._quoting(
                account.mentions[0].spot, f"Find invoice {account.key}, which is mentioned but absent"
            )
        yield {"text": "Have a model weigh and audit the notes: build with --worker claude", "claims": []}
