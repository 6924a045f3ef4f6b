"""Weighing two evidence rows against each other: reinforcement raises a band, contradiction lowers one."""

from typing import TypedDict

from loccit._errors import RefusalError
from loccit._kb.evidence.entries import existing_rows, raise_question
from loccit._kb.evidence.rows import tags_of
from loccit._kb.files.bands import band_of, disputes, exceeds, step
from loccit._kb.files.dates import iso_date
from loccit._kb.files.project import Project, cell, require_text
from loccit._kb.files.provenance import known_sources, stamps
from loccit._kb.files.shapes import CONTRADICTIONS, EVIDENCE, ids_in, number_of
from loccit._kb.files.tables import Entry
from loccit._kb.ledger.pass_record import continuing

# "from" is a keyword, so these two cannot be written as classes.
Reinforcement = TypedDict("Reinforcement", {"id": str, "from": str, "to": str, "message": str})
Contradiction = TypedDict(
    "Contradiction", {"id": str, "question": str, "demoted": str, "from": str, "to": str, "message": str}
)


def _pair(project: Project, first: str, second: str) -> dict[str, Entry]:
    rows = existing_rows(project, [first, second])
    if len(rows) != 2:
        raise RefusalError("Name two different evidence rows.")
    return {row: project.table(EVIDENCE).by_key[row] for row in rows}


def reinforce(project: Project, claim: str, support: str, *, conclusion_only: bool) -> Reinforcement:
    with continuing(project) as record:
        record.require_may_write("promotions")
        if record.life_stage == "bootstrap":
            raise RefusalError(
                f"With {record.topic_count} topics the kb is in bootstrap, which skips reinforcement until "
                "there are five. Cite both rows instead."
            )
        (claim, row), (support, other) = _pair(project, claim, support).items()
        if f"reinforced-by:{support}" in tags_of(row):
            raise RefusalError(f"{support} already reinforces {claim}.")
        ceiling, why = _ceiling(project, claim, support, conclusion_only=conclusion_only)
        old = band_of(row)
        new = step(old, 1) if exceeds(ceiling, old) else old
        table = project.table(EVIDENCE)
        for entry, tag in ((row, f"reinforced-by:{support}"), (other, f"reinforces:{claim}")):
            table.set(entry, "Tags", ", ".join(filter(None, [entry.raw("Tags"), tag])))
        if new != old:
            table.set(row, "Confidence", new)
        outcome = f"{old} → {new}" if new != old else f"stays {old} ({why})"
        record.drift.append(f"{claim} {outcome}: reinforced by {support}.")
    return {"id": claim, "from": old, "to": new, "message": record.drift[-1]}


def _ceiling(project: Project, claim: str, support: str, *, conclusion_only: bool) -> tuple[str, str]:
    """The highest band that this support allows, and what limits it."""
    table, sources = project.table(EVIDENCE), known_sources(project)

    def identity(row: str) -> str:
        name = table.by_key[row].word("Source")
        return str(stamps(project).get(name, {}).get("sha256") or name.casefold())

    def is_spoken(row: str) -> bool:
        source = sources.get(table.by_key[row].word("Source").casefold())
        return bool(source and source.kind == "transcript")

    earlier = [tag for tag in tags_of(table.by_key[claim]) if tag.startswith("reinforced-by:")]
    backing = [claim, *(row for row in ids_in(" ".join(earlier)) if row in table.by_key)]
    if identity(support) in map(identity, backing):
        return "speculative", "the source is not independent"
    if band_of(table.by_key[support]) == "speculative":
        return "speculative", f"{support} is speculative"
    if {claim, support} & set(disputes(project)):
        return "low", "it is disputed"
    if all(map(is_spoken, [*backing, support])):
        return "low", "its sources are all spoken"
    if conclusion_only:
        return "medium", "the sources agree only on the conclusion"
    return "high", "there is no higher band"


def contradict(project: Project, first: str, second: str, summary: str, resolved_by: str) -> Contradiction:
    summary = require_text(summary, "The summary")
    with continuing(project) as record:
        record.require_may_write("contradictions")
        rows = _pair(project, first, second)
        table = project.table(CONTRADICTIONS)
        for identifier, entry in table.by_key.items():
            if set(rows) <= set(ids_in(entry.raw("Evidence"))):
                raise RefusalError(f"{identifier} already records this contradiction.")
        older, newer = sorted(rows, key=lambda row: (_age(row, rows[row]), number_of(row)))
        old = band_of(rows[older])
        new = step(old, -1)
        project.table(EVIDENCE).set(rows[older], "Confidence", new)
        identifier, demotion = table.next_id(), f"{older} {old} → {new}"
        cells = {"ID": identifier, "Evidence": f"{older}, {newer}", "Summary": cell(summary)}
        table.append({**cells, "Demotion applied": demotion, "Status": "open"})
        asked = f"Which holds, {older} or {newer}? {summary}"
        why = f"{identifier} is open, and lowered {older} to {new}."
        question, _ = raise_question(project, record, asked, why, resolved_by, [older, newer])
        record.note_added(CONTRADICTIONS.name, identifier)
        record.drift.append(f"{demotion}: contradicted by {newer} ({identifier}, {question}).")
    return {
        "id": identifier,
        "question": question,
        "demoted": older,
        "from": old,
        "to": new,
        "message": record.drift[-1],
    }


def _age(identifier: str, row: Entry) -> str:
    written = row.word("Occurred") or row.word("Extracted")
    if written and not iso_date(written):
        raise RefusalError(
            f"{EVIDENCE.path}:{row.line}: the age of {identifier}, {written!r}, is not a date "
            "that reads only one way. Write it as YYYY-MM-DD."
        )
    return iso_date(written)
