"""Minting evidence rows, each on a quote that code has found in its source."""

import json
import re
from dataclasses import dataclass, field, replace
from typing import Literal, TypedDict

from loccit._errors import InputError, LoccitError, RefusalError
from loccit._evidence.quotes.finder import find_live_quote
from loccit._evidence.values.unstated import missing_values
from loccit._kb.evidence.rows import CHECK_VALUES, EVIDENCE_ONLY, FROM_OCR, claim_hash, comparable, tags_of
from loccit._kb.files.bands import BANDS, band_of, disputes, exceeds
from loccit._kb.files.dates import iso_date, parse_date
from loccit._kb.files.project import Project, cell, require_text, today
from loccit._kb.files.provenance import QuoteRecord, known_sources, load_quotes, stamps
from loccit._kb.files.shapes import EVIDENCE, make_id, number_of, parse_id
from loccit._kb.files.tables import Entry
from loccit._kb.ledger.pass_record import Pass, PassSource
from loccit._kb.sources.material import Material, obtain
from loccit._sources.document import Document, Span
from loccit._store.markdown import one_line, shorten

_SHORTEST_QUOTE, _LONGEST_QUOTE, _LONGEST_CLAIM = 12, 1_500, 1_000
# How far from its quote, in characters, a claim's numbers and dates may stand.
_NEARBY = 200
_RESERVED_TAG = re.compile(rf"{EVIDENCE_ONLY}$|{CHECK_VALUES}$|reinforce[sd](?:-by)?:")
_LONGEST_SHOWN = 400

Status = Literal["minted", "reused", "replaced"]


@dataclass
class Claim:
    source: str
    claim: str
    quote: str
    at: str | None = None
    confidence: str | None = None
    tags: list[str] = field(default_factory=list)
    occurred: str | None = None
    replace: str | None = None


class Minted(QuoteRecord):
    """The result for a claim that now has a row."""

    status: Status
    claim: str
    confidence: str
    # Whether the quote supports the claim: `supported`, `failed` or `unjudged`.
    verdict: str
    notes: list[str]


class Refused(TypedDict):
    id: None
    status: Literal["refused"]
    claim: str
    notes: list[str]


def parse_batch(text: str, source: str | None) -> list[Claim]:
    """One JSON object a line, or one JSON list of them."""
    from loccit._store.schema import schema_errors

    values, position, decoder = [], 0, json.JSONDecoder(strict=False)
    while (position := len(text) - len(text[position:].lstrip(", \t\n"))) < len(text):
        try:
            value, position = decoder.raw_decode(text, position)
        except (ValueError, RecursionError) as error:
            raise InputError(
                f"The batch is not valid JSON ({error}). Write one object a line. Nothing was minted."
            ) from None
        values += value if isinstance(value, list) else [value]
    if not values:
        raise InputError("The batch is empty. Write one JSON object a line.")
    for number, value in enumerate(values, 1):
        if source and isinstance(value, dict):
            value.setdefault("source", source)
        if errors := schema_errors("replies/kb-evidence", value):
            raise InputError(f"Claim {number} of the batch: {'; '.join(errors)}. Nothing was minted.")
    return [Claim(**value) for value in values]


class Minter:
    """Mints the claims of one batch. The caller saves `new_quotes` when the batch is done."""

    def __init__(self, project: Project, record: Pass) -> None:
        self._project, self._record = project, record
        self._table = project.table(EVIDENCE)
        self._quotes = load_quotes(project)
        self._sources = known_sources(project)
        self._materials: dict[str, Material] = {}
        # A quote outlives a row that someone deleted, so that ID is not used again either.
        self._highest = max([self._table.highest_number(), *map(number_of, self._quotes)])
        self._claims: dict[str, list[str]] = {}
        for identifier, row in self._table.by_key.items():
            self._claims.setdefault(comparable(row.text("Claim")), []).append(identifier)
        self.new_quotes: list[QuoteRecord] = []

    def result_for(self, claim: Claim) -> Minted | Refused:
        try:
            return self._mint(claim)
        except LoccitError as error:
            return {"id": None, "status": "refused", "claim": claim.claim, "notes": [str(error)]}

    def _mint(self, claim: Claim) -> Minted:
        source = self._record.source(claim.source)
        text = require_text(claim.claim, "The claim")
        if len(text) > _LONGEST_CLAIM:
            raise RefusalError(f"The claim is over {_LONGEST_CLAIM} characters. Split it into single facts.")
        material = self._material(source)
        span, notes = _locate(material, source, claim)
        document = material.document
        lacking = missing_values(text, _around(document, span))
        locator = document.cite(span)
        if any(document.units[index].ocr for index in document.units_in(span)):
            claim = replace(claim, tags=[*claim.tags, FROM_OCR])
        cells = self._cells(claim, source, text, locator, doubted=bool(lacking))
        identifier, status = self._write(claim, source, text, cells)
        row = self._table.by_key[identifier]
        quote: QuoteRecord = {
            "id": identifier,
            "source": source.name,
            "quote": document.live_words(span),
            "locator": locator,
            "sha256": material.sha256,
            "origin": material.origin,
        }
        if status != "reused":
            quote["band"] = self._ceiling(source)
        elif identifier in self._quotes and (band := self._quotes[identifier].get("band")):
            quote["band"] = band  # A row that gained its quote later keeps the band that it came with.
        self._rest_on(row, {**quote, "claim_hash": claim_hash(row)}, doubted=bool(lacking))
        if lacking:
            remedy = "replace" if identifier in self._record.minted else "contradict"
            notes.append(
                f"the cited text lacks {', '.join(lacking)}; check the claim, and {remedy} it if wrong"
            )
        if twins := [other for other in self._claims[comparable(text)] if other != identifier]:
            notes.append(f"{twins[0]} makes the same claim from another source")
        return {
            **quote,
            "status": status,
            "claim": text,
            "confidence": band_of(row),
            "verdict": "unjudged",
            "notes": notes,
        }

    def _rest_on(self, row: Entry, quote: QuoteRecord, *, doubted: bool) -> None:
        """Make `quote` the row's backing. A reused row sheds what was held against its earlier quote."""
        identifier = quote["id"]
        earlier = self._quotes.get(identifier)
        if not earlier or any(earlier.get(name) != value for name, value in quote.items()):
            self._quotes[identifier] = quote
            self.new_quotes.append(quote)
        if doubted != (CHECK_VALUES in tags_of(row)):
            tags = [tag for tag in tags_of(row) if tag != CHECK_VALUES]
            if doubted:
                tags.append(CHECK_VALUES)
            self._table.set(row, "Tags", cell(", ".join(tags)))
        stamp = stamps(self._project)[quote["source"]]
        stamp["broken"] = [other for other in stamp.get("broken", []) if other != identifier]
        stamp["broken_when_read"] = [
            other for other in stamp.get("broken_when_read", []) if other != identifier
        ]
        self._record.reread = list(dict.fromkeys([*self._record.reread, identifier]))

    def _material(self, source: PassSource) -> Material:
        if source.decision != "admitted":
            raise RefusalError(f"{source.name} is {source.decision}. Admit it first: `kb source admit`.")
        if source.name not in self._materials:
            self._materials[source.name] = obtain(self._project, source.locator, source.sha256)
        if self._materials[source.name].sha256 != source.sha256:
            raise RefusalError(f"{source.name} changed during the pass. Admit it and read it again.")
        return self._materials[source.name]

    def _ceiling(self, source: PassSource) -> str:
        is_authority = stamps(self._project).get(source.name, {}).get("authoritative")
        return "medium" if is_authority and source.kind != "transcript" else "low"

    def _cells(
        self, claim: Claim, source: PassSource, text: str, locator: str, *, doubted: bool
    ) -> dict[str, str]:
        stamp = stamps(self._project).get(source.name, {})
        ceiling = self._ceiling(source)
        band = (claim.confidence or ceiling).lower()
        if band not in BANDS or exceeds(band, ceiling):
            standing = "authoritative" if ceiling == "medium" else "ordinary"
            raise RefusalError(
                f"One {standing} source backs at most {ceiling}, "
                f"not {band}. Leave the confidence out; only reinforcement raises it."
            )
        tags = [tag.strip().lower() for entry in claim.tags for tag in one_line(entry).split(",")]
        tags = [tag for tag in tags if tag and not _RESERVED_TAG.match(tag)]
        if self._record.mode == EVIDENCE_ONLY:
            tags.append(EVIDENCE_ONLY)
        if doubted:
            tags.append(CHECK_VALUES)
        occurred = iso_date(self._sources[source.name.casefold()].dated)
        if claim.occurred:
            occurred = parse_date(claim.occurred)
        elif occurred == stamp.get("retrieved"):
            occurred = ""  # A page's date of retrieval says nothing about when its facts arose.
        return {
            "Claim": cell(text),
            "Source": source.name,
            "Locator": cell(locator),
            "sha": stamp.get("commit", ""),
            "Confidence": band,
            "Tags": cell(", ".join(dict.fromkeys(tags))),
            "Occurred": occurred,
            "Extracted": today(),
        }

    def _write(
        self, claim: Claim, source: PassSource, text: str, cells: dict[str, str]
    ) -> tuple[str, Status]:
        twins = self._claims.setdefault(comparable(text), [])
        if claim.replace:
            identifier = self._replace(parse_id(claim.replace), cells)
            twins.append(identifier)
            return identifier, "replaced"
        for identifier in twins:
            row = self._table.by_key[identifier]
            if row.word("Source").casefold() == source.name.casefold():
                # An older row without a quote keeps its own wording of the place.
                if identifier in self._quotes:
                    self._table.set(row, "Locator", cells["Locator"])
                return identifier, "reused"
        identifier = make_id("EV", self._highest + 1)
        self._table.append({"ID": identifier, **cells})
        self._highest += 1
        self._record.minted.append(identifier)
        twins.append(identifier)
        return identifier, "minted"

    def _replace(self, identifier: str, cells: dict[str, str]) -> str:
        row = self._table.get(identifier)
        if not row or identifier not in self._record.minted:
            raise RefusalError(f"{identifier} was not minted in this pass. Mint a row that contradicts it.")
        if identifier in disputes(self._project) or "reinforce" in row.text("Tags"):
            raise RefusalError(f"{identifier} has been weighed against another row, so it stays as it is.")
        self._claims[comparable(row.text("Claim"))].remove(identifier)
        for column, value in cells.items():
            self._table.set(row, column, value)
        return identifier


def _around(document: Document, span: Span) -> str:
    """The text near a quote. One line can hold a whole article, and any number would be somewhere in that."""
    units = document.units_in(span)
    start, end = document.span_of(units[0], units[-1])
    return document.live_text[max(start, span.start - _NEARBY) : min(end, span.end + _NEARBY)]


def _locate(material: Material, source: PassSource, claim: Claim) -> tuple[Span, list[str]]:
    # The minimum counts bytes, since a few characters of Chinese say as much as several English words.
    size = len(one_line(claim.quote).encode("utf-8", "replace"))
    if size < _SHORTEST_QUOTE or len(one_line(claim.quote)) > _LONGEST_QUOTE:
        raise RefusalError(
            f"A quote has {_SHORTEST_QUOTE} to {_LONGEST_QUOTE:,} characters. Copy the key words."
        )
    match = find_live_quote(material.document, claim.quote, claim.at)
    if match.found and match.span:
        notes = [f"the quote is at {match.citation}, not {claim.at}"] if match.moved else []
        return match.span, notes
    lines = [f"{source.name}: {match.reason}", f"quoted: {shorten(claim.quote, _LONGEST_SHOWN)}"]
    if match.nearest:
        lines.append(f"source ({match.nearest_citation}): {shorten(match.nearest, _LONGEST_SHOWN)}")
    raise RefusalError("\n    ".join([*lines, "Nothing was minted for this claim."]))
