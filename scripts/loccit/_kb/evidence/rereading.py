"""Showing evidence rows with the source's text around their quotes."""

from collections.abc import Sequence

from loccit._errors import RefusalError
from loccit._evidence.quotes.finder import find_live_quote
from loccit._kb.evidence.rows import RowView, describe_row
from loccit._kb.files.bands import disputes
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import QuoteRecord, known_sources, load_quotes
from loccit._kb.files.shapes import EVIDENCE, parse_id
from loccit._kb.ledger.pass_record import continuing, load_pass
from loccit._kb.sources.material import obtain
from loccit._sources.document import Span, UnreadableError
from loccit._store.markdown import one_line

_CONTEXT_CHARACTERS = 400


def show(project: Project, names: Sequence[str]) -> list[RowView]:
    """Rows with the source's text around each quote. In an open pass, that counts as re-reading it."""
    project.require_setup()
    table, quotes, disputed = project.table(EVIDENCE), load_quotes(project), disputes(project)
    rows = []
    for identifier in map(parse_id, names):
        row = table.get(identifier)
        if not row:
            raise RefusalError(
                f"{identifier} is not in {EVIDENCE.path}. `kb search` finds rows by their words."
            )
        rows.append(describe_row(identifier, row, quotes, disputed))
        if identifier in quotes:
            _add_context(project, rows[-1], quotes[identifier])
    if load_pass(project):
        with continuing(project) as record:
            record.reread = list(dict.fromkeys([*record.reread, *(r["id"] for r in rows if "context" in r)]))
    return rows


def _add_context(project: Project, row: RowView, quote: QuoteRecord) -> None:
    source = known_sources(project).get(quote["source"].casefold())
    record = load_pass(project)
    held = [each.sha256 for each in record.sources if each.name == quote["source"]] if record else []
    if not source or not (source.is_file or any(held)):
        row["problem"] = "the source is not a file; add it to a pass to read it again"
        return
    try:
        document = obtain(project, source.locator, *held).document
    except UnreadableError as error:
        row["problem"] = f"the source cannot be read: {error.reason}"
        return
    span = find_live_quote(document, quote["quote"], quote["locator"]).span
    if not span:
        row["problem"] = "the quote is no longer in the source"
        return
    start = max(0, span.start - _CONTEXT_CHARACTERS)
    row["context"] = one_line(document.shown(Span(start, span.end + _CONTEXT_CHARACTERS)))
