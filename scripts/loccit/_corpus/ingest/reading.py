"""Passes A to E: describing a source, reading all of it into cited claims, and arranging them."""

import re
from collections.abc import Sequence

from loccit._corpus.ingest.conversion import Converted
from loccit._corpus.ingest.placing import Citation, Sections, settle
from loccit._corpus.ingest.reply_checks import find_exact, not_found, places_of, prose_faults, refuse
from loccit._corpus.ingest.text_store import RunTexts
from loccit._corpus.library.corpus import slugify
from loccit._corpus.library.scopes import quotable, strictest
from loccit._corpus.quotes.quotations import word_count
from loccit._evidence.quotes.markdown_texts import QuotableText
from loccit._evidence.sentences import sentence_around
from loccit._sources.document import Span
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section, Stage

# A longer stretch with neither a claim nor a reason for having none was probably not read.
LONGEST_SILENCE = 8_000
_MOST_DROPPED = 0.1
_FEWEST_QUOTE_WORDS = 3
# How many characters of a long source are shown for describing it.
_OPENING, _ENDING, _EXTRACTS = 14_000, 4_000, 6_000
_LONGEST_EXTRACT = 400
# What a reader is shown of the text before its passage.
_CONTEXT_CHARACTERS = 1_000
_CONTEXT_HEADINGS = 3
# Parentheses would end a citation early, and the others are Markdown.
_NOT_IN_SECTION_NAMES = re.compile(r"[()#*]")
_RIGHTS = re.compile(
    r"^.*(?:©|copyright|licen[cs]ed? |creative commons|public domain|rights reserved|confidential).*$",
    re.IGNORECASE | re.MULTILINE,
)
_GRANT = re.compile(
    r"public[\s-]+domain|creative\s*commons|\bCC[ -]?(?:0|BY)\b|open\s+government|free\s+documentation|"
    r"\b(?:MIT|Apache|BSD)\b|permission\s+is\s+(?:hereby\s+)?granted|gemeinfrei|domaine\s+public|dominio\s+p",
    re.IGNORECASE,
)
_DENIAL = re.compile(r"(?:\b(?:not|never|no longer|nicht|pas)|n['’]t)\b[^,;]{0,40}\Z", re.IGNORECASE)
_SINGLE_LINE_BREAK = re.compile(r"(?<!\n)\n(?![ \t]*\n)")
_SENTENCE_REACH = 200
_NON_COMMERCIAL = re.compile(r"non[\s-]*commercial|\bNC\b", re.IGNORECASE)
_HEADING = re.compile(r"^(?:#{1,3} |(?i:chapter|part|appendix) \w).{0,100}$", re.MULTILINE)


class IngestStage(Stage):
    def __init__(self, texts: RunTexts) -> None:
        self.texts = texts


class DescribeStage(IngestStage):
    name = "describe"
    prompt = "corpus-ingest/stages/describe.md"
    schema = "replies/corpus-describe"

    def material(self, payload: Json) -> Sequence[Section]:
        text = self.texts.text(payload["text"])
        sections = [Section("File name", payload["name"])]
        if len(text) <= _OPENING + _ENDING + _EXTRACTS:
            return [*sections, Section("Source, complete", text)]
        middle = text[_OPENING:-_ENDING]
        extracts = {"Headings": _HEADING, "Lines about rights": _RIGHTS}
        sections.append(Section(f"Source, the opening of {len(text):,} characters", text[:_OPENING]))
        for title, pattern in extracts.items():
            if lines := "\n".join(dict.fromkeys(line[:_LONGEST_EXTRACT] for line in pattern.findall(middle))):
                sections.append(Section(f"{title} from the middle", lines[:_EXTRACTS]))
        return [*sections, Section("Source, the ending", text[-_ENDING:])]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        faults = [] if slugify(reply["slug"]) else ["slug: use lowercase words joined by hyphens."]
        source, evidence = self.texts.quotable(payload["text"]), reply.get("licence_quote", "")
        if quotable(reply["scope"]) and not evidence:
            faults.append(
                "scope: open and open-nc need a licence_quote. With none, the scope is copyrighted."
            )
        elif quotable(reply["scope"]):
            if found := find_exact(source, evidence):
                reply["scope"] = strictest([reply["scope"], _granted(source.text, found.span)])
            else:
                faults.append(not_found(source, "licence_quote", evidence))
        refuse(faults)
        return Accepted(reply)


def _granted(text: str, span: Span) -> str:
    """What the words at `span` allow, read with the rest of their sentence, which a quotation may cut off."""
    # A list's items are read with their lead-in, which may deny them all.
    sentence = sentence_around(_SINGLE_LINE_BREAK.sub(" ", text), span, _SENTENCE_REACH)
    grant = _GRANT.search(text, span.start, span.end)
    if not grant or _DENIAL.search(text[sentence.start : grant.start()]):
        return "copyrighted"
    return "open-nc" if _NON_COMMERCIAL.search(text[sentence.start : sentence.end]) else "open"


def _evidence(source: QuotableText, place: str, claim: Json) -> str:
    refuse(prose_faults(source, place, claim["text"]))
    if word_count(claim["quote"]) < _FEWEST_QUOTE_WORDS:
        raise ReplyRefusedError(f"{place}: the quote is too short to support a claim. Quote a whole clause.")
    if found := find_exact(source, claim["quote"]):
        return found.wording
    raise ReplyRefusedError(not_found(source, place, claim["quote"]))


class ReadStage(IngestStage):
    name = "read"
    prompt = "corpus-ingest/stages/read.md"
    schema = "replies/corpus-read"

    def material(self, payload: Json) -> Sequence[Section]:
        text, start = self.texts.text(payload["text"]), payload["start"]
        earlier = []
        if start:
            earlier.append(Section("Context only: the start of the work", text[:_CONTEXT_CHARACTERS]))
        if headings := _HEADING.findall(text, 0, start)[-_CONTEXT_HEADINGS:]:
            earlier.append(
                Section("Context only: the last headings before this passage", "\n".join(headings))
            )
        title = f"Passage {payload['number']} of {payload['of']} of {payload['name']}"
        return [*earlier, Section(title, self.texts.chunk(payload))]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        source = QuotableText.of(self.texts.chunk_words(payload))
        claims, citations, unfounded = [], [], []
        for part_number, part in enumerate(reply["parts"], 1):
            for number, claim in enumerate(part["claims"], 1):
                try:
                    quote = _evidence(source, f"part {part_number}, claim {number}", claim)
                except ReplyRefusedError as refusal:
                    unfounded.append(" ".join(refusal.reasons))
                    continue
                section = claim.get("section") or part.get("section", "")
                places = [Span(*(payload["start"] + at for at in span)) for span in places_of(source, quote)]
                citations.append(Citation(part_number, section, places))
                claims.append({**claim, "quote": quote, "part": part["title"]})
        settle(citations, Sections(self.texts.quotable(payload["text"]).text))
        converted = self.texts.converted(payload["text"])
        for claim, citation in zip(claims, citations, strict=True):
            claim.update(address_of(converted, citation.places[0], citation.section))
        # A reader who was told once and still slips on a few loses those claims, not the whole passage.
        retried = bool(self.texts.run.order(self.name, payload).attempts)
        forgiven = retried and len(unfounded) <= _MOST_DROPPED * (len(claims) + len(unfounded))
        skipped, faults = self._skipped(payload, source, reply.get("skipped", []))
        refuse(faults if forgiven else unfounded + faults)
        refuse(silences_in(payload, source, [*claims, *skipped]))
        claims = [{**claim, "id": f"{payload['number']}.{n}"} for n, claim in enumerate(claims, 1)]
        result = {"claims": claims, "concepts": reply["concepts"], "skipped": skipped}
        return Accepted({**result, "dropped": len(unfounded)}, [f"Dropped {fault}" for fault in unfounded])

    def _skipped(
        self, payload: Json, source: QuotableText, entries: list[Json]
    ) -> tuple[list[Json], list[str]]:
        skipped, faults = [], []
        for number, entry in enumerate(entries, 1):
            first = find_exact(source, entry["from"])
            rest = QuotableText.of(source.text[first.span.start :]) if first else source
            if first and (last := find_exact(rest, entry["to"])):
                # Of repeated opening words the nearest count, so that a stretch hides no more than it must.
                starts = [
                    span.start for span in places_of(rest, first.wording) if span.start <= last.span.start
                ]
                nearest = max(starts, default=0)
                origin = payload["start"] + first.span.start
                skipped.append(
                    {"start": origin + nearest, "end": origin + last.span.end, "reason": entry["reason"]}
                )
            else:
                faults.append(not_found(rest, f"skipped {number}", entry["to" if first else "from"]))
        return skipped, faults


def address_of(converted: Converted, place: Span, heading: str) -> Json:
    section = one_line(_NOT_IN_SECTION_NAMES.sub(" ", heading))
    return {
        "start": place.start,
        "end": place.end,
        "line": converted.text.count("\n", 0, place.start) + 1,
        "section": section,
        "locator": ", ".join(filter(None, [section, converted.cite(*place)])),
    }


def silences_in(payload: Json, source: QuotableText, covered: list[Json]) -> list[str]:
    spans = sorted((item["start"] - payload["start"], item["end"] - payload["start"]) for item in covered)
    faults, reached = [], 0
    for start, end in [*spans, (len(source.text), 0)]:
        if len(stretch := one_line(source.text[reached:start])) > LONGEST_SILENCE:
            faults.append(
                f"No claim comes from the {len(stretch):,} characters between {stretch[:80]!r} and "
                f"{stretch[-80:]!r}. Add its claims, or list it under `skipped` with the reason."
            )
        reached = max(reached, end)
    return faults


class OutlineStage(IngestStage):
    """Only for a source of several passages. It arranges claims and writes none, so all stay audited."""

    name = "outline"
    prompt = "corpus-ingest/stages/outline.md"
    schema = "replies/corpus-outline"

    def material(self, payload: Json) -> Sequence[Section]:
        groups = [
            f"{number}. {title}: {shorten(sample, 200)}"
            for number, (title, sample) in enumerate(payload["groups"], 1)
        ]
        candidates = [f"{id_}: {text}" for id_, text in payload["thesis"].items()]
        return [
            Section("Work", payload["label"]),
            Section("Groups of claims, in the source's order, each with its first claim", "\n".join(groups)),
            Section("Candidates for the thesis", "\n".join(candidates)),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        faults = [
            f"thesis: {id_!r} is no candidate." for id_ in reply["thesis"] if id_ not in payload["thesis"]
        ]
        placed = sorted(number for part in reply["parts"] for number in part["groups"])
        for number in range(1, max([len(payload["groups"]), *placed[-1:]]) + 1):
            expected = 1 if number <= len(payload["groups"]) else 0
            if placed.count(number) != expected:
                faults.append(
                    f"parts: group {number} appears {placed.count(number)} times. Place each group once."
                )
        refuse(faults)
        return Accepted(reply)
