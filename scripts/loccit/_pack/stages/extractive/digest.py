"""The digest that code writes when no model takes part. It only quotes and adds up."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from itertools import chain, islice, zip_longest
from typing import TypeVar

from loccit._evidence.passages import VALUE, overlap
from loccit._evidence.pins import Follower
from loccit._evidence.place import Place
from loccit._pack.cues.facts import StatedDate
from loccit._pack.cues.sides import claim_at
from loccit._pack.cues.statements import Spot, written
from loccit._pack.model.findings import Conflicts
from loccit._pack.model.history import dated
from loccit._pack.model.notes import Claim, Note
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.totals import Totals
from loccit._sources.document import Span
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten, without_bold

_MOST = {"key_numbers": 5, "timeline": 8, "actions": 4, "risks": 0, "next_steps": 3}
_LINE = 170
_LEAD = 105
_MONEY = re.compile(r"[$€£¥₹] ?\d|\d ?[€£]|\b[A-Z]{3} ?\d[\d.,]{2}|\d (?:EUR|USD|GBP|CHF|dollars|euros?)\b")
_PRICE = re.compile(r"\b(?:price|rent|fees?|total|deposit|budget|salary|royalt|revenue|value)", re.IGNORECASE)
_SHARE_OR_PERIOD = re.compile(r"%|percent|days|months")
_TASK = re.compile(r"TODO|FIXME|(?:HACK|XXX):")
_WHY_FEW = {
    "key_numbers": "code quotes only sentences with an amount, percentage or period, and adds only invoices.",
    "timeline": "code found no further full, unambiguous date. It computes none.",
    "actions": "code looked only for dates still to come and TODO lines.",
    "risks": "code looked only for one invoice or order with two amounts, and totals against their items.",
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


def _from_claim(claim: Claim) -> Json:
    text = claim.text if len(claim.text.split()) > 4 else claim.line
    text = (claim.shown if claim.origin == "user" else text).replace(claim.caveat, "")
    match = _MONEY.search(text)
    return {"text": _around(text, match.start() if match else 0) + claim.caveat, "claims": [claim.id]}


def _things_to_do(note: Note) -> dict[str, str]:
    """Each line once, with its place. In prose, XXX is a numeral or a blanked figure."""
    return {line: loc for loc, line in note.todos if note.genre != "docs" or _TASK.search(line)}


class PlainDigest:
    def __init__(self, build: BuildContext, notes: list[Note], conflicts: Conflicts, totals: Totals) -> None:
        self._build = build
        self._notes = {note.path: note for note in notes}
        self._prose = [note for note in notes if note.path in build.facts]
        self._conflicts = conflicts["items"]
        self._not_compared = conflicts["not_compared"]
        self._totals = totals
        self._struck = list(self._struck_places())
        self._dates = [
            [self._as_corrected(date) for date in file.dates if self._may_show(date.sentence)]
            for file in build.facts.values()
        ]

    def _struck_places(self) -> Iterator[tuple[str, Span]]:
        for entry in self._build.previous.corrections:
            if not entry["now"] and entry.get("in_force") and entry["source"] in self._notes:
                place = Follower(self._build.volumes[entry["source"]]).follow(Place(**entry["place"]))
                yield from [(entry["source"], place.span)] if place else []

    def _may_show(self, spot: Spot) -> bool:
        """What the user struck from a note does not come back by way of its source."""
        span = Span(spot.start, spot.end)
        is_struck = any(path == spot.source and overlap(span, struck) for path, struck in self._struck)
        return not is_struck and not self._dates_a_birth(spot)

    def _corrected_claim(self, spot: Spot) -> Claim | None:
        note, span = self._notes.get(spot.source), Span(spot.start, spot.end)
        claims = (claim for claim in (note.claims if note else []) if claim.origin == "user")
        return next((claim for claim in claims if overlap(claim.place.span, span)), None)

    def _as_corrected(self, date: StatedDate) -> StatedDate:
        claim = self._corrected_claim(date.sentence)
        return date._replace(iso=dated(claim.text, date.iso)) if claim else date

    def _dates_a_birth(self, spot: Spot) -> bool:
        """Even the year of a patient's birth must stay out of the timeline."""
        redactor, span = self._build.redactor, Span(spot.start, spot.end)
        return redactor.redacts and redactor.hides_birth_date(self._build.volumes[spot.source], span)

    def written(self) -> Json:
        lists = {
            "key_numbers": self._key_numbers(),
            "timeline": self._timeline(),
            "actions": self._actions(),
            "risks": iter(()),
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
        but = ", and not in every file (see Risks)" if self._not_compared else ""
        return (
            f"Code found {found}, but it compares only the amounts of numbered invoices and orders, and "
            f"totals with their items{but}. Dates, terms and statements take a model, and none wrote this."
        )

    def _contents(self) -> str:
        names = {"docs": "other document", "data": "data file", "code": "code file", "config": "config file"}
        papers = {
            path: file.paper.kind for path, file in self._build.facts.items() if file.paper.is_instrument
        }
        kinds = Counter(papers.get(path, names[note.genre]) for path, note in self._notes.items())
        ordered = sorted(kinds.most_common(), key=lambda pair: pair[0] == names["docs"])
        listed = ", ".join(f"{count} {kind}{'' if count == 1 else 's'}" for kind, count in ordered)
        return f"The folder holds {listed if papers else listed.replace('other ', '')}."

    def _quoting(self, spot: Spot, text: str) -> Json:
        claim = claim_at(self._notes.get(spot.source), spot.start, spot.end)
        places = [] if claim else [{"source": spot.source, "loc": spot.loc}]
        text = re.sub(r"^[\s#>*-]+", "", without_bold(text))
        if self._build.redactor.redacts:
            text = self._build.volumes[spot.source].retold(text, Span(spot.start, spot.end))
        text = shorten(text, _LINE)
        return {"text": text or "Undescribed", "claims": [claim.id] if claim else [], "places": places}

    def _key_numbers(self) -> Iterator[Json]:
        def weight(claim: Claim) -> tuple[bool, ...]:
            return not _MONEY.search(claim.text), not _PRICE.search(claim.text), not claim.decisive

        def has_figure(claim: Claim) -> bool:
            shown = claim.text[:_LINE]
            return bool(_MONEY.search(claim.text) or (VALUE.search(shown) and _SHARE_OR_PERIOD.search(shown)))

        summed = {item["source"] for total in self._totals.found for item in total["items"]}
        hands = []
        for note in self._prose:
            file = self._build.facts[note.path]
            own = next((m for m in file.mentions if m.origin == "own" and m.amount is not None), None)
            if not own:
                claims = sorted(filter(has_figure, note.key_claims), key=weight)
                hands.append([(weight(claim), _from_claim(claim)) for claim in claims[:3]])
            elif note.path not in summed and own.amount is not None:
                text = f"{(own.key.type or '').capitalize()} {own.key.text}: {written(own.amount, own.unit)}"
                hands.append([((False, False, False), self._quoting(own.spot, text))])
        return (bullet for _, bullet in sorted(in_turn(hands), key=lambda pair: pair[0][:2]))

    def _sentence_of(self, date: StatedDate) -> Json:
        spot = date.sentence
        if claim := self._corrected_claim(spot):
            return {"text": claim.shown, "claims": [claim.id]}
        at = len(one_line(spot.quote[: date.span.start - spot.start]))
        return self._quoting(spot, _around(one_line(spot.quote), at))

    def _timeline(self) -> Iterator[Json]:
        """Each file's latest date, then its first, then the rest."""
        hands = [[max(dates), *dates] for dates in self._dates if dates]
        seen = set()
        for date in in_turn(hands):
            if date.iso not in seen:
                seen.add(date.iso)
                yield {"date": date.iso, **self._sentence_of(date)}

    def _actions(self) -> Iterator[Json]:
        """The dates that are still to come, soonest first, and the TODO lines."""
        coming = sorted(d for dates in self._dates for d in dates if d.iso >= self._build.today)
        once = {one_line(date.sentence.quote): date for date in coming}.values()
        todos = (
            self._quoting(Spot(note.path, loc, 0, 0, line), line)
            for note in sorted(self._notes.values(), key=lambda note: note.genre == "code")
            for line, loc in islice(_things_to_do(note).items(), 2)
        )
        return in_turn([map(self._sentence_of, once), todos])

    def _next_steps(self) -> Iterator[Json]:
        for item in self._conflicts[:2]:
            places = [{"source": side["source"], "loc": side["loc"]} for side in item["sides"][:1]]
            yield {"text": f"Find out which is right: {item['subject']}", "claims": [], "places": places}
        absent = self._totals.absent[:1]
        mentions = (m for file in self._build.facts.values() for m in file.mentions if m.key.text in absent)
        for mention in islice(mentions, 1):
            yield self._quoting(
                mention.spot, f"Find invoice {mention.key.text}, which is mentioned but absent"
            )
        yield {"text": "Have a model weigh and audit the notes: build with --worker claude", "claims": []}
