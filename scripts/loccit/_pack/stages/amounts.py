"""A model says what the amounts of each invoice and table mean. It adds nothing up."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from loccit._audit.jobs import Job, JobStage, numbered
from loccit._evidence.language import fold
from loccit._pack.cues.facts import facts_of
from loccit._pack.cues.mentions import Mention, key_id
from loccit._pack.cues.registers import Table
from loccit._pack.cues.statements import Spot
from loccit._pack.stages.context import BuildContext
from loccit._sources.document import Document, Span
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

BILLS = ("invoice", "credit note")
_MOST_ROWS = 40
_ROWS_OF_A_LONG_TABLE = 8
_MOST_VALUES = 30
_MOST_REMARKS = 20
_MOST_LINES_BESIDE = 10
_LONGEST_LINE = 300
_LONGEST_INVOICE = 8_000
_LABEL_REACH = 30
# An invoice or a table, by its file and the offset where it starts.
Place = tuple[str, int]


class _Subject(NamedTuple):
    place: Place
    payload: Json
    # Identifies its words wherever they stand, so that a reading outlasts a move or a rename.
    name: str
    size: int


class AmountStage(JobStage):
    name = "amounts"
    prompt = "deep-context/stages/amounts.md"
    schema = "replies/pack-amounts"

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["source"])
        if "table" in job:
            sections = _table_sections(volume.document, facts_of(volume).tables[job["table"]][0])
        else:
            sections = _invoice_sections(volume.document, facts_of(volume).mentions[job["invoice"]])
        remarks = [
            f"{ref[0]}: {one_line(self.shelf.get(ref).document.shown(Span(start, end)))}"
            for ref, start, end in job["remarks"]
        ]
        others = [Section("said elsewhere", "\n".join(remarks))] if remarks else []
        return [Section("file", volume.path), *sections, *others]

    def check(self, job: Json, answer: Json) -> Accepted:
        facts, kind = facts_of(self.shelf.get(job["source"])), "table" if "table" in job else "invoice"
        if kind not in answer:
            if "why_not" not in answer:
                raise ReplyRefusedError(f"give `{kind}`, or `why_not`.")
            return Accepted({"why_not": one_line(answer["why_not"])})
        if kind == "table":
            _check_table(facts.tables[job["table"]][0], answer["table"])
        elif answer["invoice"]["figure"] > len(facts.mentions[job["invoice"]].figures):
            raise ReplyRefusedError(f"There is no figure {answer['invoice']['figure']}.")
        return Accepted({key: answer[key] for key in (kind, "currency", "scale") if key in answer})


def _check_table(table: Table, reading: Json) -> None:
    statuses = reading.get("statuses", [])
    columns = [column for key, column in reading.items() if key != "statuses"]
    if (last := max([*columns, *(entry["column"] for entry in statuses)])) > len(table.header.cells):
        raise ReplyRefusedError(f"There is no column {last}.")
    if not any(row.figure(reading["amount"] - 1) for row in table.rows):
        raise ReplyRefusedError(
            f"Column {reading['amount']} holds no plain figure. Give another, or why_not."
        )
    for entry in statuses:
        if not any(has_status(row.texts, entry) for row in table.rows):
            raise ReplyRefusedError(f'No cell of column {entry["column"]} is "{entry["value"]}".')


def has_status(cells: list[str], entry: Json) -> bool:
    return one_line(fold(cells[entry["column"] - 1])) == one_line(fold(entry["value"]))


def columns_seen_in_part(table: Table) -> list[int]:
    """The columns of words that have too many different cells to show."""
    return [column for column, values in _words(table).items() if len(values) > _MOST_VALUES]


def _words(table: Table) -> dict[int, list[str]]:
    """For a table too long to show whole: the different cells of each column that are no figure or date."""
    found: defaultdict[int, dict[str, None]] = defaultdict(dict)
    for row in table.rows if len(table.rows) > _MOST_ROWS else ():
        for column, text in enumerate(row.texts):
            if text and not (column in row.dates or row.figure(column) or row.has_number(column)):
                found[column][text] = None
    return {column: list(values) for column, values in sorted(found.items())}


def _table_sections(document: Document, table: Table) -> list[Section]:
    rows = table.rows if len(table.rows) <= _MOST_ROWS else table.rows[:_ROWS_OF_A_LONG_TABLE]
    sections = [
        Section("columns", numbered([document.shown(cell) for cell in table.header.cells])),
        Section(f"rows ({len(rows)} of {len(table.rows)})", "\n".join(document.shown(r.span) for r in rows)),
    ]
    if words := _words(table):
        lines = [f"{column + 1}: {' | '.join(values[:_MOST_VALUES])}" for column, values in words.items()]
        sections.append(Section("the words in each column", "\n".join(lines)))
    nearest = sorted(table.beside, key=lambda span: abs(span.start - table.header.span.start))
    if lines := [
        shorten(document.shown(span), _LONGEST_LINE) for span in sorted(nearest[:_MOST_LINES_BESIDE])
    ]:
        sections.append(Section("other lines of the file", "\n".join(lines)))
    return sections


def _invoice_sections(document: Document, invoice: Mention) -> list[Section]:
    text, figures = document.live_text, []
    for start, end in (figure.span for figure in invoice.figures):
        label = text[max(0, start - _LABEL_REACH) : start].rpartition("\n")[2]
        figures.append(f"{one_line(text[start:end])} (after: {one_line(label)})")
    words = document.shown(invoice.extent)
    if len(words) > _LONGEST_INVOICE:
        words = f"{words[: _LONGEST_INVOICE // 2]}\n…\n{words[-_LONGEST_INVOICE // 2 :]}"
    return [Section("document", words), Section("figures", numbered(figures))]


def read_amounts(build: BuildContext) -> tuple[dict[Place, Json], dict[str, Json]]:
    """A model's readings, by place and by name. A redacted pack has none, since they hold cells."""
    subjects = [] if build.redactor.redacts else list(_subjects(build))
    known = dict(build.previous.findings.get("digest", {}).get("readings", {}))
    due = [subject for subject in subjects if subject.name not in known]
    is_worth_adding = len(subjects) > 1 or any("table" in subject.payload for subject in subjects)
    if build.desk and is_worth_adding:
        answers = build.ask(AmountStage, [Job(subject.payload, subject.size) for subject in due])
        known |= {subject.name: done.result for subject, done in zip(due, answers, strict=True) if done}
    read = [subject for subject in subjects if subject.name in known]
    return {s.place: known[s.name] for s in read}, {s.name: known[s.name] for s in read}


def _subjects(build: BuildContext) -> Iterator[_Subject]:
    remarks: defaultdict[str, list[Spot]] = defaultdict(list)
    for mention in (m for file in build.facts.values() for m in file.mentions if m.origin == "prose"):
        remarks[mention.key.id].append(mention.spot)

    def subject(path: str, start: int, span: Span, which: Json, keys: list[str]) -> _Subject:
        volume = build.volumes[path]
        spots = list(dict.fromkeys(spot for key in keys for spot in remarks.get(key, [])))[:_MOST_REMARKS]
        said = [[[s.source, build.volumes[s.source].sha256], s.start, s.end] for s in spots]
        words = volume.document.shown(span)
        name = fingerprint([words.split(), which.get("table"), sorted(spot.quote for spot in spots)])
        payload = {"source": [path, volume.sha256], **which, "remarks": said}
        return _Subject((path, start), payload, name, min(len(words), _LONGEST_INVOICE))

    for path, file in build.facts.items():
        for number, (table, _) in enumerate(file.tables):
            has_money = any(figure.unit for row in table.rows for figure in row.figures.values())
            if table.names_invoices or has_money:
                keys = [key_id(text) for row in table.rows for text in row.texts] if remarks else []
                whole = Span(0, len(build.volumes[path].document.text))
                yield subject(path, table.header.span.start, whole, {"table": number}, keys)
        for number, own in enumerate(file.mentions):
            if own.origin == "own" and own.key.type in BILLS and own.figures:
                yield subject(path, own.key.span.start, own.extent, {"invoice": number}, [own.key.id])
