"""Passes F and G: the light reference and the distillations, derived from the audited deep reference."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache

from loccit._corpus.ingest.reading import IngestStage
from loccit._corpus.ingest.records import (
    KeyConcept,
    Point,
)
from loccit._corpus.ingest.reply_checks import (
    find_exact,
    not_found,
    places_of,
    prose_faults,
    refuse,
    value_faults,
)
from loccit._corpus.library.concepts import name_key
from loccit._corpus.library.scopes import quotable
from loccit._corpus.quotes.verbatim import RUN_WORDS, WordRuns, quoted_passages
from loccit._evidence.quotes.markdown_texts import QuotableText, Quotation
from loccit._store.files import Json
from loccit._store.markdown import shorten, unescape
from loccit._work.workflow import Accepted, Section

DEEP_CHARACTERS = 240_000
_LONGEST_LIGHT = 12_000
_LONGEST_DISTILLATION = 24_000
# Every line of a long deep reference is searched for each of many citations.
_TEXTS_REMEMBERED = 4_096
_HEADING_START = re.compile(r"\n(?=#)")
_WORD = re.compile(r"[^\W_]+")
_PARENTHESIS = re.compile(r"[()]")
_ADDRESS = re.compile(r"(?:\b[Lp]|¶)\d+\b")
_CITATION_OF_QUOTE = re.compile(r"[^\n]*?\[V\] *\(((?:[^()\n]|\([^()\n]*\))+)\)")


def thinned(deep: str) -> str:
    """A deep reference that fits an order: every heading, and the first lines under each."""
    if len(deep) <= DEEP_CHARACTERS:
        return deep
    sections = [section.split("\n") for section in _HEADING_START.split(deep)]
    for kept in range(max(map(len, sections)), 1, -1):
        if sum(len(line) + 1 for lines in sections for line in lines[:kept]) <= DEEP_CHARACTERS:
            return "\n".join(line for lines in sections for line in lines[:kept])
    return deep[:DEEP_CHARACTERS]


def _strings(value: object, place: str) -> Iterator[tuple[str, str]]:
    if isinstance(value, str):
        yield place, value
    elif isinstance(value, dict):
        for key, item in value.items():
            # These two are copied on purpose, and have checks of their own.
            if key not in ("quote", "locator"):
                yield from _strings(item, f"{place}.{key}")
    elif isinstance(value, list):
        for number, item in enumerate(value):
            yield from _strings(item, f"{place}[{number}]")


def _citation(deep: QuotableText, quote: str, locators: str) -> str:
    """A quotation keeps its own citation. Where it has several, its concept's `locators` choose."""
    matches = (_CITATION_OF_QUOTE.match(deep.text, span.end) for span in places_of(deep, quote))
    citations = [unescape(match[1]) for match in matches if match]
    chosen = [cited for cited in citations if any(cites(cited, locator) for locator in locators.split(";"))]
    return next(iter(chosen or citations), "")


@lru_cache(maxsize=_TEXTS_REMEMBERED)
def _words(text: str) -> str:
    return "-".join(_WORD.findall(text.casefold()))


def cites(text: str, locator: str) -> bool:
    """Whether `text` has this citation, whatever its punctuation."""
    return bool(words := _words(locator)) and f"-{words}-" in f"-{_words(text)}-"


class _DerivingStage(IngestStage):
    def deep_section(self, payload: Json) -> Section:
        deep = self.texts.text(payload["deep"])
        title = "Deep reference"
        if len(deep) > DEEP_CHARACTERS:
            title += ", shortened under every heading to fit"
        return Section(title, thinned(deep))

    def figure_faults(self, payload: Json, statements: dict[str, str]) -> list[str]:
        # Line and page numbers would back almost any figure.
        claims = _ADDRESS.sub(" ", unescape(self.texts.text(payload["deep"])))
        return value_faults(
            {p: _ADDRESS.sub(" ", t) for p, t in statements.items()}, claims, "the deep reference"
        )

    def locator_faults(self, payload: Json, place: str, points: list[Point]) -> list[str]:
        deep = unescape(self.texts.text(payload["deep"]))
        faults = []
        for number, point in enumerate(points):
            point["locator"] = _PARENTHESIS.sub("", point["locator"]).strip()
            for locator in point["locator"].split(";"):
                if not cites(deep, locator):
                    faults.append(
                        f"{place}[{number}].locator: {locator.strip()!r} is not a citation of the deep "
                        "reference. Copy one from its parentheses; join several with a semicolon."
                    )
        return faults


class LightStage(_DerivingStage):
    name = "light"
    prompt = "corpus-ingest/stages/light.md"
    schema = "replies/corpus-light"

    def material(self, payload: Json) -> Sequence[Section]:
        return [self.deep_section(payload)]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        source = self.texts.quotable(payload["text"])
        faults = [
            fault for place, text in _strings(reply, "$") for fault in prose_faults(source, place, text)
        ]
        for number, section in enumerate(reply["sections"]):
            faults += self.locator_faults(payload, f"$.sections[{number}].points", section["points"])
        points = {place: text for place, text in _strings(reply, "$") if place.endswith(".text")}
        if (size := sum(map(len, points.values()))) > _LONGEST_LIGHT:
            faults.append(f"The points' text has {size:,} characters. Keep to 8,000.")
        refuse(faults + self.figure_faults(payload, points))
        return Accepted(reply)


class DistilStage(_DerivingStage):
    name = "distil"
    prompt = "corpus-ingest/stages/distil.md"
    schema = "replies/corpus-distil"

    def material(self, payload: Json) -> Sequence[Section]:
        task = payload["task"]
        rule = "quotation is allowed" if quotable(payload["scope"]) else "paraphrase only"
        others = "\n".join(
            f"{other['slug']}: {other['label']}. {other['about']}" for other in payload["neighbours"]
        )
        return [
            Section("Task", f"{task['title']}: {task['description']}".rstrip(": ")),
            Section("Phases of the task", "\n".join(task["phases"])),
            Section("Scope of the source", f"{payload['scope'] or 'unknown'}: {rule}"),
            Section("Other sources in the corpus", others or "(none)"),
            self.deep_section(payload),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        if not reply["applicable"]:
            return Accepted({"applicable": False, "reason": reply["reason"]})
        if "distillation" not in reply:
            refuse(["An applicable source needs `distillation`."])
        content = reply["distillation"]
        strings = dict(_strings(content, "$.distillation"))
        faults = self._reference_faults(payload, content) + self._quote_faults(
            payload, content["key_concepts"]
        )
        faults += self.locator_faults(payload, "$.distillation.key_concepts", content["key_concepts"])
        faults += self.locator_faults(payload, "$.distillation.anti_patterns", content["anti_patterns"])
        # These are given as the author's; the rest is the distiller's advice, with figures of its own.
        cited = (".key_concepts[", ".anti_patterns[")
        points = {p: t for p, t in strings.items() if any(map(p.count, cited)) and not p.endswith(".use")}
        faults += self.figure_faults(payload, points)
        if not quotable(payload["scope"]):
            faults += self._copy_faults(payload, strings)
        if (size := sum(map(len, strings.values()))) > _LONGEST_DISTILLATION:
            faults.append(f"The distillation has {size:,} characters. Keep to about 12,000.")
        refuse(faults)
        return Accepted(reply)

    def _reference_faults(self, payload: Json, content: Json) -> list[str]:
        phases = {name_key(phase): phase for phase in payload["task"]["phases"]}
        faults = []
        for row in (*content["questions"], *content["needs"], *content["listeners"]):
            if name_key(row["phase"]) not in phases:
                faults.append(f"{row['phase']!r} is not a phase of the task. Copy one of the listed phases.")
            row["phase"] = phases.get(name_key(row["phase"]), "")
        others = {other["slug"] for other in payload["neighbours"]}
        for entry in content["integration"]:
            if entry["source"] not in others:
                faults.append(f"integration: {entry['source']!r} is not among the other sources. Drop it.")
        return list(dict.fromkeys(faults))

    def _quote_faults(self, payload: Json, concepts: list[KeyConcept]) -> list[str]:
        source, deep = self.texts.quotable(payload["text"]), self.texts.quotable(payload["deep"])
        faults = []
        for number, concept in enumerate(concepts):
            place, quote = f"$.distillation.key_concepts[{number}].quote", concept.get("quote")
            if not quote:
                continue
            if not quotable(payload["scope"]):
                faults.append(f"{place}: this source is only paraphrased. Leave `quote` out.")
            elif not (found := find_exact(source, quote)):
                faults.append(not_found(deep, place, quote))
            else:
                concept["quote"] = found.wording
                concept["quote_locator"] = _citation(deep, found.wording, concept["locator"])
        return faults

    def _copy_faults(self, payload: Json, strings: dict[str, str]) -> list[str]:
        source = self.texts.quotable(payload["text"])
        wording = WordRuns(strings, payload["citable"])
        copies = list(wording.passages(wording.shared_with(self.texts.text(payload["text"]))))
        for place, text in strings.items():
            copies += [
                (place, passage) for passage in quoted_passages(text) if source.find(Quotation(passage))
            ]
        return [
            f"{place}: {shorten(words, 160)!r} is the source's own wording. This source is only paraphrased: "
            f"quote nothing, and repeat fewer than {RUN_WORDS} words in a row."
            for place, words in copies
        ]
