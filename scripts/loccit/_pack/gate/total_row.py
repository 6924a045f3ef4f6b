"""Row 19: every total is worked out again, from its items and their sources."""

from collections.abc import Iterator, Mapping
from decimal import Decimal

from loccit._evidence.values.finder import find_values
from loccit._pack.cues.facts import facts_of
from loccit._pack.cues.mentions import Mention, key_id
from loccit._pack.model.findings import Total, TotalItem
from loccit._pack.model.row import Problem, Row
from loccit._pack.render.finding_reports import total_line
from loccit._pack.render.page import View
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume


def total_row(view: View, digest_text: str, volumes: Mapping[str, Volume]) -> Row:
    """`volumes` are the cited sources that are unchanged; row 2 answers for the others."""
    totals = view.record.digest.get("totals", [])
    problems = [
        Problem("DIGEST.md", f"its total {total['label']} ({total['value']}) {fault}. Build again.")
        for total in totals
        for fault in _faults(view, total, digest_text, volumes)
    ]
    return Row(19, f"{len(totals)} recomputed" if totals else "no totals", problems)


def _faults(view: View, total: Total, digest_text: str, volumes: Mapping[str, Volume]) -> Iterator[str]:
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
    stated = {
        path: _StatedAmounts(volumes[path]) for path in {item["source"] for item in items} & volumes.keys()
    }
    seen = set()
    for item in items:
        source = stated.get(item["source"])
        name = key_id(item["key"]), source.issuer(item) if source else ""
        if name in seen:
            yield f"counts {item['key']} twice"
        seen.add(name)
        if (item["source"], item["start"]) in disputed:
            yield f"counts {item['key']}, which has two amounts"
        if item["source"] not in view.note_files or (source and not source.holds(item, total, view)):
            yield f"counts {item['amount']} for {item['key']}, which {item['source']} does not state there"


class _StatedAmounts:
    def __init__(self, volume: Volume) -> None:
        self._volume = volume
        self._mentions: dict[tuple[int, ...], Mention] = {
            (m.spot.start, m.spot.end, *m.key.span): m for m in facts_of(volume).mentions
        }

    def issuer(self, item: TotalItem) -> str:
        mention = self._mentions.get((item["start"], item["end"], *item["key_span"]))
        return mention.issuer if mention else ""

    def holds(self, item: TotalItem, total: Total, view: View) -> bool:
        span, wanted = Span(item["start"], item["end"]), (Decimal(item["amount"]), total["unit"])
        key = key_id(self._volume.words(Span(*item["key_span"])))
        # A key made of a counterparty, a date and an amount has only the first at `key_span`.
        named = item["key"].rsplit(", ", 2)[0]
        has_key = key and (view.settings.medical or key_id(named) == key)
        if not has_key or self._volume.document.cite(span) != item["loc"]:
            return False
        if total["origin"] == "computed":
            mention = self._mentions.get((*span, *item["key_span"]))
            return mention is not None and (mention.amount, mention.unit) == wanted
        values = [v for v in find_values(self._volume.document) if v.span == span and v.kind == "money"]
        return any(value.value and (Decimal(value.value), value.unit) == wanted for value in values)
