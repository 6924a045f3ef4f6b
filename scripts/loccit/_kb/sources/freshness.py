"""Which evidence rows no longer stand in their source, as far as this machine can tell without a network."""

from collections.abc import Container, Mapping, Sequence
from typing import NamedTuple

from loccit._kb.files.project import Project
from loccit._kb.files.provenance import QuoteRecord, Stamp, known_sources, stamps
from loccit._kb.files.shapes import EVIDENCE
from loccit._kb.sources.material import QuoteChanges, current_hash, read_file, recheck
from loccit._sources.document import UnreadableError
from loccit._sources.formats import markdown


class Freshness(NamedTuple):
    name: str
    change: str
    """How the source differs from what was read, or empty."""
    broken: list[str]
    moved: dict[str, str]
    is_readable: bool = True


def check_sources(
    project: Project, quotes: Mapping[str, QuoteRecord], only: Container[str] | None = None
) -> list[Freshness]:
    """Plain files are read only if their hash changed. Other sources stand as they were last grounded."""
    by_source: dict[str, list[QuoteRecord]] = {}
    for record in quotes.values():
        by_source.setdefault(record["source"].casefold(), []).append(record)
    results = []
    for key, source in known_sources(project).items():
        stamp, records = stamps(project).get(source.name, {}), by_source.get(key, [])
        if not (stamp.get("sha256") or records) or (only is not None and key not in only):
            continue
        if source.is_file:
            results.append(_check_file(project, source.name, source.locator, stamp, records))
        else:
            broken = {*stamp.get("broken", []), *(record["id"] for record in records if not record["sha256"])}
            results.append(Freshness(source.name, stamp.get("change", ""), sorted(broken), {}))
    return results


def _check_file(
    project: Project, name: str, locator: str, stamp: Stamp, records: list[QuoteRecord]
) -> Freshness:
    try:
        sha256 = current_hash(project, locator)
        change = "" if sha256 == stamp.get("sha256", sha256) else "has changed since it was read"
        if all(record["sha256"] == sha256 for record in records):
            return Freshness(name, change, *_read_anew(project, locator, records))
        return Freshness(name, change, *recheck(read_file(project, locator, cached=False), records))
    except UnreadableError as error:
        broken = [record["id"] for record in records]
        return Freshness(name, f"cannot be read ({error.reason})", broken, {}, is_readable=False)


def _read_anew(project: Project, locator: str, records: list[QuoteRecord]) -> QuoteChanges:
    """The same bytes give other text once their reader is mended. Only plain lines cannot."""
    is_plain = all(record["locator"].startswith("L") for record in records)
    if not records or (is_plain and not locator.lower().endswith(markdown.SUFFIXES)):
        return QuoteChanges([], {})
    unsure: list[QuoteRecord] = [{**record, "sha256": ""} for record in records]
    return recheck(read_file(project, locator, cached=not is_plain), unsure)


class RowFreshness(NamedTuple):
    broken: set[str]
    # Rows whose quote survives, or was never recorded, in a source that has changed since it was read.
    changed: set[str]
    moved: dict[str, str]


def row_freshness(
    project: Project, quotes: Mapping[str, QuoteRecord], among: Sequence[str] | None = None
) -> RowFreshness:
    rows = project.table(EVIDENCE).by_key
    names = {
        row: (quotes[row]["source"] if row in quotes else rows[row].word("Source")).casefold()
        for row in (rows if among is None else among)
        if row in rows
    }
    results = check_sources(project, quotes, set(names.values()))
    broken = {row for result in results for row in result.broken if row in names}
    changed = {result.name.casefold() for result in results if result.change}
    moved = {row: loc for result in results for row, loc in result.moved.items()}
    return RowFreshness(broken, {row for row, name in names.items() if name in changed} - broken, moved)
