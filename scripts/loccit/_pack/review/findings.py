"""The digest, conflicts and totals, each with the places that it rests on."""

from decimal import Decimal

from loccit._pack.model.record import Record
from loccit._pack.render.finding_reports import lapsed_conflicts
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
from loccit._store.files import Json
from loccit._store.markdown import heading, scan_lines, unescape


class FindingsPresenter:
    def __init__(self, pack: Pack, record: Record, sources: dict[str, NotedSource]) -> None:
        self._pack = pack
        self._record = record
        self._sources = sources
        self._medical = pack.is_medical
        self._claims = record.claims_by_id()
        self._digest: Json = record.findings.get("digest", {})

    def to_json(self) -> ShownFindings:
        return {
            "digest": self._imported_digest() if self._pack.imported else self._own_digest(),
            "conflicts": self._conflicts(),
            "totals": [self._total(total) for total in self._digest.get("totals", [])],
            "withheldTotals": self._digest.get("withheld_totals", []),
        }

    def _own_digest(self) -> ShownDigest:
        digest = self._digest
        lists: list[ShownList] = [
            {
                "key": key,
                "title": title,
                "bullets": [
                    self._bullet(b) for b in digest.get(key, []) if self._claims.keys() >= {*b["claims"]}
                ],
                "why": digest.get("why_few", {}).get(key, ""),
            }
            for key, title in LISTS.items()
        ]
        return {"tldr": digest.get("tldr", ""), "lists": lists}

    def _bullet(self, bullet: Json) -> ShownBullet:
        places: dict[tuple[str, str], Json] = {}
        for side in (*map(self._side_of, bullet["claims"]), *bullet.get("places", [])):
            places.setdefault((side["source"], side["loc"]), side)
        cites = list(map(self._place, places.values()))
        return {"text": bullet["text"], "date": bullet.get("date", ""), "cites": cites}

    def _imported_digest(self) -> ShownDigest:
        """Another tool's reports are shown as the plain text that they are."""
        sections = self._sections("DIGEST.md")
        tldr = next((title for title in sections if title.casefold().startswith("tl;dr")), "")
        lead = " ".join(sections.pop(tldr, []))
        lists: list[ShownList] = [
            {
                "key": "timeline" if title.casefold().startswith("timeline") else "",
                "title": title,
                "bullets": [{"text": line, "date": "", "cites": []} for line in lines],
                "why": "",
            }
            for title, lines in sections.items()
        ]
        return {"tldr": lead, "lists": lists}

    def _sections(self, file: str) -> dict[str, list[str]]:
        sections: dict[str, list[str]] = {}
        lines = None
        for line in scan_lines(self._pack.text(file)):
            if found := heading(line):
                lines = sections.setdefault(unescape(found[1]), [])
            elif lines is not None and (text := line.text.strip().removeprefix("- ").replace("**", "")):
                lines.append(unescape(text))
        return sections

    def _conflicts(self) -> ShownConflicts:
        if self._pack.imported:
            reported = [line for lines in self._sections("CONFLICTS.md").values() for line in lines]
            remark = "As the pack's producer reported them, unchecked." if reported else "None are shown."
            return {"items": [], "compared": False, "remark": remark, "reported": reported}
        conflicts = self._record.findings.get("conflicts", {})
        compared = conflicts.get("basis") == self._record.basis and bool(conflicts.get("ran"))
        items = [self._conflict(item) for item in conflicts.get("items", [])]
        remarks = [
            "Places where the sources disagree." if items else "None were found.",
            "" if compared else "No model has compared these notes, so there may be others.",
            *lapsed_conflicts(conflicts),
        ]
        if rejected := conflicts.get("rejected"):
            remarks.append(f"Candidates that a model rejected, listed in CONFLICTS.md: {len(rejected)}.")
        if too_large := conflicts.get("not_compared"):
            remarks.append(f"Too large for their values to be compared: {', '.join(too_large)}.")
        return {"items": items, "compared": compared, "remark": " ".join(remarks), "reported": []}

    def _conflict(self, item: Json) -> ShownConflict:
        sides = item.get("sides") or [self._side_of(c) for c in item["claims"] if c in self._claims]
        return {
            "kind": item["kind"],
            "confirmed": item.get("status", "confirmed") == "confirmed",
            "subject": item["subject"],
            "explanation": item["explanation"],
            "sides": [self._passage(side) for side in sides],
        }

    def _total(self, total: Json) -> ShownTotal:
        def money(amount: str) -> str:
            return f"{total['unit']} {Decimal(amount):,}"

        return {
            "label": total["label"],
            "amount": money(total["value"].split()[0]),
            "complete": total["complete"],
            "remark": total["completeness"],
            "items": [
                {"label": item["key"], "amount": money(item["amount"]), "cite": self._place(item)}
                for item in total["items"]
            ],
        }

    def _side_of(self, claim_id: str) -> Json:
        note, claim = self._claims[claim_id]
        return {"source": note.path, **claim.place._asdict(), "quote": claim.quote, "claim": claim.id}

    def _span_of(self, side: Json) -> Span | None:
        """In a changed file only a claim's quote is followed: a bare number may stand anywhere."""
        source = self._sources.get(side["source"])
        if not source or not source.volume:
            return None
        if source.state == "current" and "start" not in side:
            return source.volume.document.locate(side["loc"])
        span = Span(side.get("start", 0), side.get("end", 0))
        words = source.volume.words(span)
        if source.state == "current" and words and side.get("quote") in (None, words):
            return span
        return next(iter(source.spans.get(side.get("claim") or "", [])), None)

    def _place(self, side: Json) -> Citation:
        span, claim = self._span_of(side), side.get("claim")
        place: Citation = {"file": side["source"], "loc": side["loc"], "found": bool(span)}
        source = self._sources.get(side["source"])
        if source and source.volume and span and not source.shown.private:
            place["mark"] = source.shown.mark(span, ESSENTIAL)
            if source.state == "changed":
                place["loc"] = source.volume.document.cite(span)
        return {**place, "claim": claim if claim in self._claims else None}

    def _passage(self, side: Json) -> Citation:
        place, span, source = self._place(side), self._span_of(side), self._sources.get(side["source"])
        if self._medical:
            return {**place, "says": self._claims[place["claim"]][1].line if place["claim"] else None}
        if not source or not source.volume or not span:
            return {**place, "quote": side.get("quote")}
        return {**place, **excerpt_at(source.volume.document, span)}
