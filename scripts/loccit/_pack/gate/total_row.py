"""Row 19: every total is worked out again, from its items and their sources."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Mapping
from decimal import Decimal

from loccit._pack.cues.figures import Figure, figures_in, stated_currency
from loccit._pack.cues.mentions import key_id
from loccit._pack.cues.statements import Reading
from loccit._pack.model.findings import Total, TotalItem
from loccit._pack.model.row import Problem, Row
from loccit._pack.render.finding_reports import total_line
from loccit._pack.render.page import View
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume


def total_row(view: View, digest_text: str, volumes: Mapping[str, Volume]) -> Row:
    """`volumes` are the cited sources that are unchanged; row 2 answers for the others."""
    totals = view.record.digest.get("totals", [])
    sources = {item["source"] for total in totals for item in total["items"]} & volumes.keys()
    stated = {path: _StatedAmounts(volumes[path]) for path in sources}
    problems = [
        Problem("DIGEST.md", f"its total {total['label']} ({total['value']}) {fault}. Build again.")
        for total in totals
        for fault in _faults(view, total, digest_text, stated)
    ]
    return Row(19, f"{len(totals)} recomputed" if totals else "no totals", problems)


def _faults(
    view: View, total: Total, digest_text: str, stated: Mapping[str, "_StatedAmounts"]
) -> Iterator[str]:
    items = total["items"]
    added = sum((Decimal(item["amount"]) for item in items), Decimal(0))
    if not items or total["value"] != f"{added:f} {total['unit']}":
        yield f"is not the sum of its items, {added:f} {total['unit']}"
        return
    states = "complete: " if total["complete"] else "possibly incomplete: "
    if not (total["dedup_key"] and total["contributing_notes"] and total["completeness"].startswith(states)):
        yield "lacks its key, its notes or its statement of completeness"
    if f"- {total_line(view, total)}\n" not in digest_text:
        yield "is not shown as it is recorded"
    disputed = {
        (side["source"], side["start"])
        for conflict in view.record.conflicts["items"]
        if conflict.get("rule") == "keyed_amount"
        for side in conflict["sides"]
    }
    seen = set()
    for item in items:
        source = stated.get(item["source"])
        # A credit note may bear its invoice's number. Earlier releases recorded no issuer.
        name = key_id(item["key"]), item.get("issuer", item["source"]), item["amount"].startswith("-")
        if name in seen:
            yield f"counts {item['key']} twice"
        seen.add(name)
        if (item["source"], item["start"]) in disputed:
            yield f"counts {item['key']}, which has two amounts"
        if item["source"] not in view.note_files or (source and not source.holds(item, total, view)):
            yield f"counts {item['amount']} for {item['key']}, which {item['source']} does not state there"


class _StatedAmounts:
    """It has no rule about what a figure means, so it can check the totals of earlier releases too."""

    def __init__(self, volume: Volume) -> None:
        self._volume = volume
        reading = Reading(volume.path, volume.document)
        figures = {Figure.of(value) for s in reading.statements for value in s.of_kind("money")}
        figures.update(figure for s in reading.statements for figure in figures_in(reading, s).values())
        self._figures = sorted(figures, key=lambda figure: figure.span)
        self._starts = [figure.span.start for figure in self._figures]

    def holds(self, item: TotalItem, total: Total, view: View) -> bool:
        span = Span(item["start"], item["end"])
        key = key_id(self._volume.words(Span(*item["key_span"])))
        # A key made of a counterparty, a date and an amount has only the first at `key_span`.
        named = item["key"].rsplit(", ", 2)[0]
        has_key = key and (view.settings.medical or key_id(named) == key)
        if not has_key or self._volume.document.cite(span) != item["loc"]:
            return False
        return any(
            figure.amount is not None
            and figure.amount * item.get("factor", 1) == Decimal(item["amount"])
            and stated_currency(self._volume.words(figure.span)) in (None, total["unit"])
            for figure in self._figures[
                bisect_left(self._starts, span.start) : bisect_right(self._starts, span.end)
            ]
        )
