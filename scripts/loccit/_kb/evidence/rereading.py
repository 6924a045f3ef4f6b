"""Showing evidence rows with the source's text around their quotes."""

from collections.abc import Sequence

from loccit._errors import RefusalError
from loccit._evidence.quotes.finder import find_quote
from loccit._kb.evidence.rows import describe_row
from loccit._kb.files.bands import disputes
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import known_sources, load_quotes
from loccit._kb.files.shapes import EVIDENCE, parse_id
from loccit._kb.ledger.pass_record import continuing, load_pass
from loccit._kb.sources.material import obtain
from loccit._sources.document import UnreadableError
from loccit._store.files import Json
from loccit._store.markdown import one_line


def show(project: Project, names: Sequence[str]) -> list[Json]:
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
            rows[-1] |= _context(project, quotes[identifier])
    if load_pass(project):
        with continuing(project) as record:
            record.reread = list(dict.fromkeys([*record.reread, *(r["id"] for r in rows if "context" in r)]))
    return rows


def _context(project: Project, quote: Json) -> Json:
    source = known_sources(project).get(quote["source"].casefold())
    record = load_pass(project)
    held = [each.sha256 for each in record.sources if each.name == quote["source"]] if record else []
    if not source or not (source.is_file or any(held)):
        return {"problem": "the source is not a file; add it to a pass to read it again"}
    try:
        document = obtain(project, source.locator, *held).document
    except UnreadableError as error:
        return {"problem": f"the source cannot be read: {error.reason}"}
    span = find_quote(document, quote["quote"], quote["locator"]).span
    if not span:
        return {"problem": "the quote is no longer in the source"}
    return {"context": one_line(document.text[max(0, span.start - 400) : span.end + 400])}
