"""Putting the light references and distillations of a run through the checker, and leaving out what fails."""

import re
from collections.abc import Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from loccit._answers.check.checker import Checked, Cited, Sources, Statement, check_by_code, check_with_judge
from loccit._answers.check.judging.inquiry import judge_failed
from loccit._audit.jobs import Desk
from loccit._corpus.ingest.deriving import cites
from loccit._corpus.ingest.records import Derivation, label_of
from loccit._corpus.ingest.reply_checks import places_of
from loccit._corpus.ingest.text_store import RunTexts
from loccit._corpus.library.judgements import Judgement, as_advice, audit_of
from loccit._corpus.quotes.marked import marked_in
from loccit._corpus.quotes.source_document import name_of, source_document
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json
from loccit._store.markdown import unescape
from loccit._work.order import Order

# A claim may rest on the text around its quotation, and so may a point made from that claim.
_AROUND_QUOTE = 600
_LINES = re.compile(r"\bL(\d+)\b")
_ADVICE = ("relevance", "look_for", "when_to_use", "notes")


class RunShelf(Shelf):
    """Opens a converted source when an order names it. Its key in `texts` stands for its hash."""

    def __init__(self, texts: RunTexts) -> None:
        super().__init__(Path(), None)
        self._texts = texts

    def get(self, ref: list[str]) -> Volume:
        path, key = ref
        if (path, key) not in self._volumes:
            self.hold(path, source_document(self._texts.text(key)), key)
        return super().get(ref)


class _Entry(NamedTuple):
    """A statement, and the slot of a reply that is emptied if it is faulty."""

    statement: Statement
    holder: Any
    key: int | str
    is_advice: bool = False


@dataclass
class Judged:
    """A reply without its faulty statements."""

    reply: Json
    judgement: Judgement = field(
        default_factory=lambda: Judgement(
            supported=0, unjudged=0, faulty=0, removed=[], judge_failed=False, audit=None
        )
    )

    @property
    def has_points(self) -> bool:
        if "sections" in self.reply:
            return any(section["points"] for section in self.reply["sections"])
        return bool(self.reply["distillation"]["key_concepts"])

    def drop_clipped_quotations(self, sources: Sources, name: str) -> None:
        """An app repeats a blockquote by itself, and cannot see the "not" or the exception beside it."""
        concepts = self.reply.get("distillation", {}).get("key_concepts", [])
        quoting = [concept for concept in concepts if concept.get("quote")]
        statements = [Statement(f"“{concept['quote']}”", rests_on=(Cited(name),)) for concept in quoting]
        for concept, checked in zip(quoting, check_by_code(statements, sources).statements, strict=True):
            if any(finding.check == "clipped" for finding in checked.findings):
                self.take(_Entry(checked.statement, concept, "quote"), checked)

    def take(self, entry: _Entry, checked: Checked) -> None:
        checked = as_advice(checked) if entry.is_advice else checked
        if checked.is_faulty:
            entry.holder[entry.key] = None
            self.judgement["removed"].append(
                {"text": entry.statement.text, "objections": checked.objections()}
            )
        elif checked.passed:
            self.judgement["supported"] += 1
        else:
            self.judgement["unjudged"] += 1


def judge_derived(
    texts: RunTexts, shelf: RunShelf, derived: Sequence[tuple[Derivation, list[Order]]]
) -> dict[tuple[str, str], Judged]:
    """By slug and order ID, for each order that gave a text. Raises `Waiting`."""
    results: dict[tuple[str, str], Judged] = {}
    entries: list[tuple[Judged, _Entry]] = []
    volumes: dict[str, Volume] = {}
    for source, orders in derived:
        grounds = _Grounds(texts, source)
        for order in (order for order in orders if order.accepted and order.result.get("applicable", True)):
            volumes[grounds.name] = shelf.get([grounds.name, source["text"]])
            judged = results[source["slug"], order.id] = Judged(deepcopy(order.result))
            judged.drop_clipped_quotations(Sources(shelf, volumes), grounds.name)
            found = grounds.of_light if order.stage == "light" else grounds.of_distillation
            entries += [(judged, entry) for entry in found(judged.reply)]
    if not entries:
        return results
    statements = [entry.statement for _, entry in entries]
    report = check_with_judge(statements, Sources(shelf, volumes), Desk(texts.run), texts.run.seed)
    for (judged, entry), checked in zip(entries, report.statements, strict=True):
        judged.take(entry, checked)
        judged.judgement["judge_failed"] |= judge_failed(checked.reason or "")
    for judged in results.values():
        judged.reply = _without_emptied(judged.reply)
        judged.judgement["audit"] = audit_of(report)
    return results


def _without_emptied(value: Any) -> Any:
    if isinstance(value, list):
        return [_without_emptied(item) for item in value if item is not None]
    if isinstance(value, dict):
        return {key: _without_emptied(item) for key, item in value.items() if item is not None}
    return value


class _Grounds:
    """Leads from a point's locator, through the deep reference's claims, to the source's own lines."""

    def __init__(self, texts: RunTexts, source: Derivation) -> None:
        self._texts, self._source = texts, source
        self.name = name_of(source["slug"])
        self._label = label_of(source)

    def of_light(self, reply: Json) -> Iterator[_Entry]:
        for section in reply["sections"]:
            for index, point in enumerate(section["points"]):
                yield _Entry(self._point(point, section["heading"]), section["points"], index)

    def of_distillation(self, reply: Json) -> Iterator[_Entry]:
        content = reply["distillation"]
        concepts, warnings = content["key_concepts"], content["anti_patterns"]
        for index, concept in enumerate(concepts):
            yield _Entry(self._point(concept, concept["name"]), concepts, index)
        for index, point in enumerate(warnings):
            yield _Entry(self._point(point, "A mistake that the source warns of"), warnings, index)
        # One text for all the advice, so that it is sent once.
        cited = self._places(";".join(point["locator"] for point in (*concepts, *warnings)), 0)
        slots: list[tuple[Any, int | str]] = [(concept, "use") for concept in concepts if concept.get("use")]
        slots += [(content[name], index) for name in _ADVICE for index in range(len(content.get(name, [])))]
        for holder, key in slots:
            statement = Statement(holder[key], f"Advice to a reader of {self._label}", cited)
            yield _Entry(statement, holder, key, is_advice=True)

    def _point(self, point: Json, title: str) -> Statement:
        places = self._places(point["locator"], _AROUND_QUOTE)
        return Statement(point["text"], f"{self._label}\n{title}", places)

    @cached_property
    def _quotations(self) -> list[tuple[str, str]]:
        """Each marked passage of the deep reference, with the line that holds it and its citation."""
        deep = self._texts.text(self._source["deep"])
        lines = deep.split("\n")
        return [(unescape(marked.text), unescape(lines[marked.line - 1])) for marked in marked_in(deep)]

    def _places(self, locators: str, around: int) -> tuple[Cited, ...]:
        """The whole source, if the cited claims quote nothing that it has."""
        source = self._texts.quotable(self._source["text"])
        spans: list[Span] = []
        for quote, line in self._quotations:
            if any(cites(line, locator) for locator in locators.split(";")):
                places, numbers = list(places_of(source, quote)), set(map(int, _LINES.findall(line)))
                spans += [place for place in places if source.line_of(place.start) in numbers] or places
        last = len(source.text.rstrip()) - 1
        ranges = {
            (source.line_of(max(0, start - around)), source.line_of(min(last, end - 1 + around)))
            for start, end in spans
        }
        cited = tuple(Cited(self.name, f"L{first}-L{final}") for first, final in sorted(ranges))
        return cited or (Cited(self.name),)
