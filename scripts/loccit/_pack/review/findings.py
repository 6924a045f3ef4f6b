"""The digest, conflicts and totals, each with the places that it rests on."""

from decimal import Decimal
from typing import NamedTuple

from loccit._pack.model.findings import CitedWords, Conflict, DigestBullet, Total
from loccit._pack.model.history import History
from loccit._pack.render.finding_reports import digest_caveat, lapsed_conflicts
from loccit._pack.render.page import View, corrections_since
from loccit._pack.review.sources import NotedSource
from loccit._pack.stages.digest import LISTS
from loccit._pack.stored.open import Pack
from loccit._review.records import (
    Citation,
    ShownBullet,
    ShownConflict,
    ShownConflicts,
    ShownDigest,
    ShownFindings,
    ShownList,
    ShownTotal,
)
from loccit._review.source import ESSENTIAL, excerpt_at
from loccit._sources.document import Span
from loccit._store.markdown import heading, scan_lines, unescape, without_bold

_BY_CODE_ALONE = (
    "No model has compared these notes, and code compares only the amounts of numbered invoices and "
    "orders, and totals with their items."
)


class _Reference(NamedTuple):
    """What a finding recorded of a place. A bullet that code wrote recorded only the first two."""

    source: str
    loc: str
    span: Span | None = None
    claim: str | None = None
    quote: str | None = None


def _reference_to(words: CitedWords, quote: str | None = None) -> _Reference:
    return _Reference(
        words["source"], words["loc"], Span(words["start"], words["end"]), words["claim"], quote
    )


class FindingsPresenter:
    def __init__(self, pack: Pack, view: View, history: History, sources: dict[str, NotedSource]) -> None:
        self._pack = pack
        self._view = view
        self._record = record = view.record
        self._history = history
        self._sources = sources
        self._medical = pack.is_medical
        self._claims = record.claims_by_id()
        self._digest = record.digest

    def to_json(self) -> ShownFindings:
        return {
            "digest": self._imported_digest() if self._pack.imported else self._own_digest(),
            "conflicts": self._conflicts(),
            "totals": [self._total(total) for total in self._digest.get("totals", [])],
            "withheldTotals": self._digest.get("withheld_totals", []),
        }

    def _own_digest(self) -> ShownDigest:
        digest, caveats = self._digest, self._digest.get("caveats", [])
        lists: list[ShownList] = [
            {
                "key": key,
                "title": title,
                "bullets": [
                    self._bullet(b)
                    for b in (*self._history.bullets(key), *(caveats if key == "risks" else ()))
                    if self._claims.keys() >= {*b["claims"]}
                ],
                "why": digest.get("why_few", {}).get(key, ""),
            }
            for key, title in LISTS.items()
        ]
        return {
            "tldr": digest.get("tldr", ""),
            "unjudged": "check" in digest and not digest["check"]["tldr_judged"],
            "caveat": digest_caveat(self._view),
            "lists": lists,
        }

    def _bullet(self, bullet: DigestBullet) -> ShownBullet:
        sides = list(map(self._side_of, bullet["claims"]))
        sides += [_Reference(place["source"], place["loc"]) for place in bullet.get("places", [])]
        places: dict[tuple[str, str], _Reference] = {}
        for side in sides:
            places.setdefault((side.source, side.loc), side)
        cites = list(map(self._place, places.values()))
        return {
            "text": bullet["text"],
            "date": bullet.get("date", ""),
            "stale": bullet.get("stale", False),
            "unjudged": not bullet.get("judged", True),
            "cites": cites,
        }

    def _imported_digest(self) -> ShownDigest:
        """Another tool's reports are shown as the plain text that they are."""
        sections = self._sections("DIGEST.md")
        tldr = next((title for title in sections if title.casefold().startswith("tl;dr")), "")
        lead = " ".join(sections.pop(tldr, []))
        lists: list[ShownList] = [
            {
                "key": "timeline" if title.casefold().startswith("timeline") else "",
                "title": title,
                "bullets": [
                    {"text": line, "date": "", "stale": False, "unjudged": False, "cites": []}
                    for line in lines
                ],
                "why": "",
            }
            for title, lines in sections.items()
        ]
        return {"tldr": lead, "unjudged": False, "caveat": "", "lists": lists}

    def _sections(self, file: str) -> dict[str, list[str]]:
        sections: dict[str, list[str]] = {}
        lines = None
        for line in scan_lines(self._pack.text(file)):
            if found := heading(line):
                lines = sections.setdefault(unescape(found[1]), [])
            elif lines is not None and (text := without_bold(line.text.strip().removeprefix("- "))):
                lines.append(unescape(text))
        return sections

    def _conflicts(self) -> ShownConflicts:
        if self._pack.imported:
            reported = [line for lines in self._sections("CONFLICTS.md").values() for line in lines]
            remark = "As the pack's producer reported them, unchecked." if reported else "None are shown."
            return {"items": [], "compared": False, "remark": remark, "reported": reported}
        conflicts = self._record.conflicts
        change = corrections_since(self._view, conflicts.get("basis"))
        compared = bool(conflicts.get("ran") and (change or conflicts.get("basis") == self._record.basis))
        items = [self._conflict(item) for item in conflicts.get("items", [])]
        remarks = [
            "Places where the sources disagree." if items else "None were found.",
            "" if compared else _BY_CODE_ALONE,
            f"A model compared the notes before {change}." if compared and change else "",
            *lapsed_conflicts(conflicts),
        ]
        if amendments := conflicts.get("amendments"):
            subjects = "; ".join(item["subject"].rstrip(".") for item in amendments)
            remarks.append(f"Changed by a later document, and listed in CONFLICTS.md: {subjects}.")
        if rejected := conflicts.get("rejected"):
            remarks.append(f"Candidates that a model rejected, listed in CONFLICTS.md: {len(rejected)}.")
        if uncompared := conflicts.get("not_compared"):
            remarks.append(f"Not compared: {'; '.join(uncompared)}.")
        return {
            "items": items,
            "compared": compared,
            "remark": " ".join(filter(None, remarks)),
            "reported": [],
        }

    def _conflict(self, item: Conflict) -> ShownConflict:
        sides = [_reference_to(side, side["quote"]) for side in item.get("sides", [])]
        sides = sides or [self._side_of(c) for c in item["claims"] if c in self._claims]
        return {
            "kind": item["kind"],
            "confirmed": item.get("status", "confirmed") == "confirmed",
            "subject": item["subject"],
            "explanation": item["explanation"],
            "sides": [self._passage(side) for side in sides],
        }

    def _total(self, total: Total) -> ShownTotal:
        def money(amount: str) -> str:
            return f"{total['unit']} {Decimal(amount):,}"

        return {
            "label": total["label"],
            "amount": money(total["value"].split()[0]),
            "complete": total["complete"],
            "remark": total["completeness"],
            "items": [
                {
                    "label": item["key"],
                    "amount": money(item["amount"]),
                    "cite": self._place(_reference_to(item)),
                }
                for item in total["items"]
            ],
        }

    def _side_of(self, claim_id: str) -> _Reference:
        note, claim = self._claims[claim_id]
        return _Reference(note.path, claim.place.loc, claim.place.span, claim.id, claim.quote)

    def _span_of(self, side: _Reference) -> Span | None:
        """In a changed file only a claim's quote is followed: a bare number may stand anywhere."""
        source = self._sources.get(side.source)
        if not source or not source.volume:
            return None
        if source.state == "current":
            if side.span is None:
                return source.volume.document.locate(side.loc)
            words = source.volume.words(side.span)
            if words and side.quote in (None, words):
                return side.span
        return next(iter(source.spans.get(side.claim or "", [])), None)

    def _place(self, side: _Reference) -> Citation:
        span, claim = self._span_of(side), side.claim
        place: Citation = {"file": side.source, "loc": side.loc, "found": bool(span)}
        source = self._sources.get(side.source)
        if source and source.volume and span and not source.shown.private:
            place["mark"] = source.shown.mark(span, ESSENTIAL)
            if source.state == "changed":
                place["loc"] = source.volume.document.cite(span)
        return {**place, "claim": claim if claim in self._claims else None}

    def _passage(self, side: _Reference) -> Citation:
        place, span, source = self._place(side), self._span_of(side), self._sources.get(side.source)
        if self._medical:
            return {**place, "says": self._claims[place["claim"]][1].line if place["claim"] else None}
        if not source or not source.volume or not span:
            return {**place, "quote": side.quote}
        return {**place, **excerpt_at(source.volume.document, span)}
