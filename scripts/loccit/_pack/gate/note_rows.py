"""Rows about notes and their claims."""

import re
from collections.abc import Iterator

from loccit._pack.folder.todos import todo_lines
from loccit._pack.gate.case import Case
from loccit._pack.model.notes import Note
from loccit._pack.model.row import Problem, Row
from loccit._pack.model.standing import stands, why_lost
from loccit._pack.render.note_text import SECTIONS, ParsedNote
from loccit._pack.render.replacements import replacement_marks
from loccit._store.files import sha256_of
from loccit._store.markdown import shorten, unescape
from loccit._store.schema import schema_errors

_ESCAPES = re.compile(r"[\\\s]")
_LONGEST_EXCERPT = 60


def note_rows(case: Case) -> list[Row]:
    notes = case.notes
    claims = sum(len(note.claims) for note in notes)
    present = sum(case.read(file) is not None for file in case.view.note_files.values())
    counts = f"{present} notes for {len(case.volumes)} files"
    unchecked = [
        Problem(note.path, "its note did not complete Passes A and B. Build again with a model.")
        for note in notes
        if note.passes != ["A", "B"]
    ]
    miscounted = [] if present == len(notes) == len(case.volumes) else [Problem("", counts)]
    misshapen = [Problem(path, error) for path, note in case.written.items() for error in shape_errors(note)]
    stale = ", ".join(note.path for note in notes if note.stale)
    waiting = [Problem("", f"dependent notes pending re-extraction: {stale}")] if stale else []
    undisclosed = [
        Problem(n.path, "its note is LOW, and Gaps does not say so") for n in notes if _is_hidden(case, n)
    ]
    return [
        Row(1, counts, miscounted),
        Row(2, f"{len(case.unchanged)} hashes match", list(_drift(case))),
        Row(3, f"{len(notes)} notes", unchecked),
        Row(4, f"{claims} citations", list(_bad_citations(case))),
        Row(6, f"{sum(len(note.todos) for note in notes)} found", list(_missed_todos(case))),
        Row(13, f"{len(notes)} notes", list(_unfilled(case))),
        Row(15, f"{len(notes)} notes", misshapen),
        Row(16, f"{present} hashes match", list(_altered(case))),
        Row(22, f"{sum(note.confidence == 'LOW' for note in notes)} LOW notes", undisclosed),
        Row(26, "none waiting", waiting),
        Row(28, f"{claims} quotes found", list(_lost_quotes(case))),
    ]


def low_note_gap(note: Note) -> str:
    return f"{note.path}: its note is LOW. {note.demotion or note.reason}"


def shape_errors(note: ParsedNote) -> list[str]:
    errors = schema_errors("stored/pack-note-frontmatter", note.fields)
    if tuple(note.sections) != SECTIONS:
        errors.append(f"its note must have these sections, in order: {', '.join(SECTIONS)}")
    return errors


def _is_hidden(case: Case, note: Note) -> bool:
    return note.confidence == "LOW" and not any(
        gap.startswith(f"{note.path}: its note is LOW") for gap in case.gaps
    )


def _drift(case: Case) -> Iterator[Problem]:
    recorded = {note.path: note.sha256 for note in case.notes}
    for path in sorted(recorded.keys() | case.volumes.keys()):
        if path not in recorded:
            yield Problem(path, "it has no note. Build again.")
        elif path not in case.volumes:
            yield Problem(path, "it has a note, but is gone, left out or unreadable now. Build again.")
        elif case.volumes[path].sha256 != recorded[path]:
            yield Problem(path, "it has changed since its note was written. Build again.")


def _altered(case: Case) -> Iterator[Problem]:
    for path, file in case.view.note_files.items():
        data = case.read(file)
        if data is None or sha256_of(data) != case.hashes.get(file):
            what = "is missing" if data is None else "was edited, so it counts as LOW"
            yield Problem(
                path, f"its note {file} {what}. Build again to restore it; `loccit correct` changes a claim."
            )


def _bad_citations(case: Case) -> Iterator[Problem]:
    marks = replacement_marks(case.view)
    for note, volume in case.unchanged:
        for claim in note.claims:
            if not volume.document.locate(claim.place.loc):
                excerpt = shorten(claim.line, _LONGEST_EXCERPT)
                yield Problem(note.path, f'"{excerpt}" cites ({claim.place.loc}), which is not there')
        if note.origin != "imported":
            yield from _differences_from_record(note, case.written[note.path], marks)


def _differences_from_record(note: Note, written: ParsedNote, marks: dict[str, str]) -> Iterator[Problem]:
    """Readers see the note's file, so it must say just what was checked."""
    shown = [(b.loc, b.text) for title in ("Key content", "References out") for b in written.cited(title)]
    if note.purpose:
        shown.append((written.purpose_loc, written.prose("Purpose")))
    recorded = {
        (claim.place.loc, _ESCAPES.sub("", claim.shown + unescape(marks.get(claim.id, ""))))
        for claim in note.claims
    }
    for loc, text in shown:
        if (loc, _ESCAPES.sub("", text)) not in recorded:
            excerpt = shorten(text, _LONGEST_EXCERPT)
            yield Problem(note.path, f'its note says "{excerpt}", which is no recorded claim')
    if len(shown) < len(note.claims):
        yield Problem(note.path, "its note lacks some of the recorded claims")


def _missed_todos(case: Case) -> Iterator[Problem]:
    for note, volume in case.unchanged:
        listed = {
            entry.partition(": ")[0].replace("\\", "")
            for entry in case.written[note.path].entries("TODO/FIXME/HACK")
        }
        for loc, _ in todo_lines(volume.document):
            if loc.replace("\\", "").partition(": ")[0] not in listed:
                yield Problem(note.path, f"the marker at {loc} is not in its note")


def _unfilled(case: Case) -> Iterator[Problem]:
    for note in case.notes:
        written = case.written[note.path]
        filled = {
            "Purpose": written.prose("Purpose") and (written.purpose_loc or note.empty),
            "Does NOT cover": written.entries("Does NOT cover"),
            "Confidence": re.match(rf"{note.confidence} Reason: \S", written.prose("Confidence")),
        }
        yield from (
            Problem(note.path, f"its note's {title} is not filled") for title in filled if not filled[title]
        )


def _lost_quotes(case: Case) -> Iterator[Problem]:
    for note, volume in case.unchanged:
        if note.origin == "imported":
            yield Problem(note.path, "its note was imported, and has no quotes to check. Build with a model.")
            continue
        for claim in note.claims:
            if not stands(volume, claim):
                reason = why_lost(volume, claim)
                yield Problem(note.path, f"the quote of {claim.id} is not at ({claim.place.loc}): {reason}")
        yield from (Problem(note.path, f"{why}. Build with a model.") for why in note.withdrawn.values())
