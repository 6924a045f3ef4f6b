"""Terms, questions, events, decisions and relationships: the entries that rest on evidence rows."""

import re
from collections.abc import Iterable, Sequence

from loccit._errors import RefusalError
from loccit._kb.files.bands import exceeds, floor_of, is_open, open_questions
from loccit._kb.files.dates import parse_date
from loccit._kb.files.pages import topic_slugs
from loccit._kb.files.project import Project, cell, require_text, today
from loccit._kb.files.shapes import (
    CONTRADICTIONS,
    DECISIONS,
    EVIDENCE,
    GLOSSARY,
    QUESTIONS,
    RELATIONSHIPS,
    SHAPES,
    TIMELINE,
    Shape,
    ids_in,
    parse_id,
)
from loccit._kb.ledger.pass_record import Pass, continuing
from loccit._kb.ledger.topics import slugify

_FILLER = frozenset("a an the is are was were do does did of any there".split())  # noqa: SIM905
_WORD = re.compile(r"\w+")


def existing_rows(project: Project, texts: Iterable[str], *, needed_by: str | None = None) -> list[str]:
    """The evidence rows that `texts` name, all of which must exist."""
    rows = list(dict.fromkeys(row for text in texts for row in ids_in(text.upper()) or [parse_id(text)]))
    if missing := [row for row in rows if not project.table(EVIDENCE).get(row)]:
        raise RefusalError(f"{', '.join(missing)}: not in {EVIDENCE.path}. Cite rows that exist.")
    if needed_by and not rows:
        raise RefusalError(f"{needed_by} needs at least one evidence row. Add --evidence EV-….")
    return rows


def _words(text: str) -> list[str]:
    return [word for word in _WORD.findall(text.casefold()) if word not in _FILLER]


def _require_unseen(project: Project, shape: Shape, values: dict[str, str]) -> None:
    for entry in project.table(shape).entries:
        if all(_words(entry.raw(column)) == _words(value) for column, value in values.items()):
            raise RefusalError(f"{shape.path}:{entry.line} already has this entry. Use that one.")


def _text(value: str, what: str) -> str:
    return cell(require_text(value, what))


def open_question(
    project: Project, question: str, why: str, resolved_by: str, rows: Sequence[str]
) -> tuple[str, bool]:
    """The ID of the open question with these words, and whether it is new."""
    cells = {
        "Question": _text(question, "The question"),
        "Why it matters": _text(why, "Why it matters"),
        "What evidence would resolve": _text(resolved_by, "The evidence that would resolve it"),
    }
    for identifier, entry in open_questions(project).items():
        if _words(entry.raw("Question")) == _words(cells["Question"]):
            return identifier, False
    table = project.table(QUESTIONS)
    identifier = table.next_id()
    table.append({"ID": identifier, **cells, "Opened at": today(), "Related EV": ", ".join(rows)})
    return identifier, True


def raise_question(
    project: Project, record: Pass, question: str, why: str, resolved_by: str, rows: Sequence[str]
) -> tuple[str, bool]:
    identifier, is_new = open_question(project, question, why, resolved_by, rows)
    if is_new:
        record.note_added(QUESTIONS.name, identifier)
    return identifier, is_new


def add_question(project: Project, question: str, why: str, resolved_by: str, evidence: Sequence[str]) -> str:
    with continuing(project) as record:
        record.require_may_write("questions")
        rows = existing_rows(project, evidence)
        identifier, is_new = raise_question(project, record, question, why, resolved_by, rows)
        if not is_new:
            raise RefusalError(f"{identifier} already asks this. Use that one.")
    return identifier


def add_term(
    project: Project,
    term: str,
    definition: str,
    evidence: Sequence[str],
    band: str | None,
    related: Sequence[str],
) -> str:
    with continuing(project) as record:
        record.require_may_write("the glossary")
        rows = existing_rows(project, evidence, needed_by="A term")
        term = require_text(term, "The term")
        for entry in project.table(GLOSSARY).entries:
            names = [entry.word("Term"), *entry.word("Aliases").split(",")]
            if term.casefold() in (name.strip("`*. ").casefold() for name in names):
                raise RefusalError(f"{GLOSSARY.path}:{entry.line} already defines {term}. Use that entry.")
        # A term's band is independent of any page's, but its own evidence must back it.
        backing = [floor_of(project, [row]) for row in rows]
        if band and all(exceeds(band, other) for other in backing):
            raise RefusalError(f"None of {', '.join(rows)} is {band}. Choose a band that they back.")
        cells = {"Term": cell(term), "Definition": _text(definition, "The definition")}
        cells |= {"Confidence": band or floor_of(project, rows), "Evidence": ", ".join(rows)}
        project.table(GLOSSARY).append({**cells, "Related terms": cell(", ".join(related))})
        record.note_added(GLOSSARY.name, term)
    return term


def add_event(project: Project, date: str, event: str, evidence: Sequence[str], topics: Sequence[str]) -> str:
    cells = {"Date": parse_date(date), "Event": _text(event, "The event")}
    with continuing(project) as record:
        record.require_may_write("the timeline")
        rows = existing_rows(project, evidence, needed_by="An event")
        _require_unseen(project, TIMELINE, cells)
        related = ", ".join(map(slugify, topics) if topics else record.topics)
        project.table(TIMELINE).append({**cells, "Source EV": ", ".join(rows), "Related topics": related})
        record.note_added(TIMELINE.name, f"{cells['Date']} {cells['Event']}")
    return cells["Date"]


def add_decision(project: Project, texts: dict[str, str], evidence: Sequence[str]) -> str:
    cells = {column: _text(value, f"The {column.lower()}") for column, value in texts.items()}
    with continuing(project) as record:
        record.require_may_write("decisions")
        rows = existing_rows(project, evidence, needed_by="A decision")
        _require_unseen(project, DECISIONS, {"Decision": cells["Decision"]})
        identifier = project.table(DECISIONS).next_id()
        project.table(DECISIONS).append(
            {"ID": identifier, "Date": today(), **cells, "Supporting EV": ", ".join(rows)}
        )
        record.note_added(DECISIONS.name, identifier)
    return identifier


def add_relationship(project: Project, start: str, kind: str, end: str, summary: str) -> str:
    with continuing(project) as record:
        record.require_may_write("relationships")
        cells = {"From": _endpoint(project, start), "To": _endpoint(project, end), "Kind": kind}
        _require_unseen(project, RELATIONSHIPS, cells)
        project.table(RELATIONSHIPS).append({**cells, "Summary": _text(summary, "The summary")})
        description = f"{cells['From']} {kind} {cells['To']}"
        record.note_added(RELATIONSHIPS.name, description)
    return description


def _endpoint(project: Project, name: str) -> str:
    if name in topic_slugs(project):
        return name
    for shape in SHAPES:
        if shape not in (RELATIONSHIPS, TIMELINE) and (entry := project.table(shape).get(name)):
            return cell(entry.word(shape.columns[0]))
    raise RefusalError(f"{name} is no topic, ID, source or term of this kb. Check its spelling.")


def resolve(project: Project, name: str, how: str, evidence: Sequence[str]) -> str:
    """Mark a question or a contradiction as resolved. The entry stays, and no band goes back up."""
    shape = CONTRADICTIONS if name.upper().startswith("C-") else QUESTIONS
    identifier = parse_id(name, shape.prefix)
    with continuing(project) as record:
        record.require_may_write("contradictions" if shape is CONTRADICTIONS else "questions")
        table = project.table(shape)
        entry = table.get(identifier)
        if not entry or not is_open(entry):
            raise RefusalError(f"{identifier} is not an open entry of {shape.path}. Check the ID.")
        rows = existing_rows(project, evidence, needed_by="A resolution")
        outcome = f"Resolved on {today()} by {', '.join(rows)}: {_text(how, 'The resolution')}"
        if shape is QUESTIONS:
            column = "What evidence would resolve"
            table.set(entry, column, f"{outcome} (Needed: {entry.raw(column)})")
        else:
            table.set(entry, "Summary", f"{entry.raw('Summary')} {outcome}")
        entry = table.get(identifier) or entry
        if shape is CONTRADICTIONS or entry.raw("Status"):
            table.set(entry, "Status", "resolved")
        record.changes.append(f"Resolved {identifier}.")
    return identifier
