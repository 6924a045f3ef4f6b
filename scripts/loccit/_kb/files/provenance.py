"""What the tables have no column for: each row's quote, and which version of a source was read."""

import json
import re
from functools import lru_cache
from typing import NamedTuple, TypedDict, cast

from loccit._errors import InputError
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import SOURCE_MAP
from loccit._store.files import Json, require_version, sha256_of
from loccit._store.markdown import one_line

QUOTES = "kb/evidence-quotes.jsonl"
PROVENANCE = "ingest/provenance.json"
_QUOTE_FIELDS = ("id", "source", "quote", "locator", "sha256", "origin")
_SCHEME = re.compile(r"(?i)[a-z][a-z0-9+.-]+://|mcp:|mcp__")
# A locator written as a code span, as a link or in angle brackets.
_WRAPPED_LOCATOR = re.compile(r"(`+) ?(.+?) ?\1(?!`)|\[[^\]]*\]\(([^)]+)\)|<([^>]+)>")
_SEAL_LENGTH = 12


class Stamp(TypedDict, total=False):
    """What `provenance.json` keeps of a source. It gains keys as that is enrolled, read and grounded."""

    locator: str
    kind: str
    authoritative: bool
    # The version that was last admitted.
    sha256: str
    origin: str
    commit: str
    version: str
    etag: str
    last_modified: str
    retrieved: str
    parts_read: list[int]
    # How it has changed since, and the rows whose quotes are gone: now, and in the admitted version.
    change: str
    broken: list[str]
    broken_when_read: list[str]


class _FoundQuote(TypedDict):
    id: str
    source: str
    quote: str
    locator: str
    sha256: str
    origin: str


class QuoteRecord(_FoundQuote, total=False):
    """One line of `evidence-quotes.jsonl`."""

    # The highest band that its one source backs.
    band: str
    # Of the claim as it was worded when the quote was checked.
    claim_hash: str


class NamedSource(NamedTuple):
    """A file, URL or MCP resource under its permanent short name."""

    name: str
    locator: str
    kind: str = "doc"
    dated: str = ""

    @property
    def is_url(self) -> bool:
        return is_url(self.locator)

    @property
    def is_file(self) -> bool:
        return not has_scheme(self.locator)


def is_url(locator: str) -> bool:
    return locator.lower().startswith(("http://", "https://"))


def has_scheme(locator: str) -> bool:
    return bool(_SCHEME.match(locator))


def _provenance(project: Project, part: str) -> Json:
    found = project.document(PROVENANCE, {"sources": {}, "pages": {}})[part]
    if not isinstance(found, dict):
        raise _damaged(part)
    return found


def _damaged(part: str) -> InputError:
    return InputError(f".context/{PROVENANCE}: '{part}' is damaged. Restore the file.")


def stamps(project: Project) -> dict[str, Stamp]:
    """By short name: where a source is, and its hash and HTTP validators when it was last read."""
    return _provenance(project, "sources")


def page_stamps(project: Project) -> dict[str, str]:
    """By path: each page's fingerprint when a pass last left it. A person has edited one that differs."""
    return _provenance(project, "pages")


def known_sources(project: Project) -> dict[str, NamedSource]:
    """By short name in lower case. The source map wins, since a person may correct it."""
    found = {}
    for name, stamp in stamps(project).items():
        if not (isinstance(stamp, dict) and isinstance(stamp.get("locator", ""), str)):
            raise _damaged(name)
        found[name.casefold()] = NamedSource(name, stamp.get("locator", ""), stamp.get("kind", "doc"))
    for key, row in project.table(SOURCE_MAP).by_key.items():
        written = row.text("Locator")
        wrapped = _WRAPPED_LOCATOR.match(written)
        locator = (wrapped[2] or wrapped[3] or wrapped[4]) if wrapped else written
        # A cell cannot hold every kind of space that a file name can.
        if key in found and one_line(found[key].locator) == one_line(locator):
            locator = found[key].locator
        found[key] = NamedSource(row.word("Short name"), locator, row.word("Kind").lower(), row.word("Dated"))
    return found


def _seal(record: QuoteRecord) -> str:
    sealed = (record["id"], record["source"], record["quote"], record["sha256"])
    return sha256_of("\n".join(sealed))[:_SEAL_LENGTH]


def load_quotes(project: Project) -> dict[str, QuoteRecord]:
    """The latest quote of each evidence row. The file only grows.

    A record that was written or edited by hand loses its hash, so that its quote is looked for again.
    """
    return dict(_parse_quotes(project.read(QUOTES) or ""))


@lru_cache(maxsize=1)
def _parse_quotes(text: str) -> dict[str, QuoteRecord]:
    found = {}
    for number, line in enumerate(text.split("\n"), 1):
        if not line.strip():
            continue
        place = f".context/{QUOTES}:{number}"
        try:
            record = require_version(json.loads(line), 1, place)
        except (ValueError, RecursionError):
            record = {}
        if not all(isinstance(record.get(name), str) for name in _QUOTE_FIELDS):
            raise InputError(f"{place}: not a quote record. Restore the line, or remove it.")
        quote = cast(QuoteRecord, record)
        if record.get("seal") != _seal(quote):
            quote["sha256"] = ""
        found[quote["id"]] = quote
    return found


def save_quotes(project: Project, records: list[QuoteRecord]) -> None:
    sealed = ({"schema_version": 1, **record, "seal": _seal(record)} for record in records)
    if lines := [json.dumps(record, ensure_ascii=False) + "\n" for record in sealed]:
        project.append(QUOTES, "".join(lines))
