"""What the tables have no column for: each row's quote, and which version of a source was read."""

import json
import re
from typing import NamedTuple

from loccit._errors import InputError
from loccit._kb.files.project import Project
from loccit._kb.files.shapes import SOURCE_MAP
from loccit._store.files import Json, require_version, sha256_of
from loccit._store.markdown import one_line

QUOTES = "kb/evidence-quotes.jsonl"
PROVENANCE = "ingest/provenance.json"
_QUOTE_FIELDS = ("id", "source", "quote", "locator", "sha256", "origin")


class NamedSource(NamedTuple):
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
    return bool(re.match(r"(?i)[a-z][a-z0-9+.-]+://|mcp:|mcp__", locator))


def _provenance(project: Project, part: str) -> Json:
    found = project.document(PROVENANCE, {"sources": {}, "pages": {}})[part]
    if not isinstance(found, dict):
        raise _damaged(part)
    return found


def _damaged(part: str) -> InputError:
    return InputError(f".context/{PROVENANCE}: '{part}' is damaged. Restore the file.")


def stamps(project: Project) -> dict[str, Json]:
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
        wrapped = re.match(r"(`+) ?(.+?) ?\1(?!`)|\[[^\]]*\]\(([^)]+)\)|<([^>]+)>", written)
        locator = (wrapped[2] or wrapped[3] or wrapped[4]) if wrapped else written
        # A cell cannot hold every kind of space that a file name can.
        if key in found and one_line(found[key].locator) == one_line(locator):
            locator = found[key].locator
        found[key] = NamedSource(row.word("Short name"), locator, row.word("Kind").lower(), row.word("Dated"))
    return found


def _seal(record: Json) -> str:
    return sha256_of("\n".join(record[name] for name in ("id", "source", "quote", "sha256")))[:12]


def load_quotes(project: Project) -> dict[str, Json]:
    """The latest quote of each evidence row. The file only grows.

    A record that was written or edited by hand loses its hash, so that its quote is looked for again.
    """
    found = {}
    for number, line in enumerate((project.read(QUOTES) or "").split("\n"), 1):
        if not line.strip():
            continue
        place = f".context/{QUOTES}:{number}"
        try:
            record = require_version(json.loads(line), 1, place)
        except (ValueError, RecursionError):
            record = {}
        if not all(isinstance(record.get(name), str) for name in _QUOTE_FIELDS):
            raise InputError(f"{place}: not a quote record. Restore the line, or remove it.")
        found[record["id"]] = record if record.get("seal") == _seal(record) else {**record, "sha256": ""}
    return found


def save_quotes(project: Project, records: list[Json]) -> None:
    sealed = ({"schema_version": 1, **record, "seal": _seal(record)} for record in records)
    if lines := [json.dumps(record, ensure_ascii=False) + "\n" for record in sealed]:
        project.append(QUOTES, "".join(lines))
