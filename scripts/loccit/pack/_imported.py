"""The notes of a pack that deep-context wrote. They have citations but no quotes, so nothing is checked."""

import re
from typing import TYPE_CHECKING

from loccit._errors import InputError
from loccit.pack._model import CONFIDENCES, Claim, Confidence, Note, Place, Role
from loccit.pack._record import Record
from loccit.pack._reports._note_text import Bullet, ParsedNote, parse_note
from loccit.store._files import fingerprint
from loccit.store._markdown import one_line, unescape

if TYPE_CHECKING:
    from loccit.pack._stored import Pack


def imported_record(pack: "Pack") -> Record:
    files = {path: file for path, file in sorted(pack.note_files.items()) if pack.is_intact(file)}
    return Record([_note(pack, path, file) for path, file in files.items()])


def _note(pack: "Pack", path: str, file: str) -> Note:
    text = pack.text(file)
    try:
        parsed = parse_note(text, pack.folder / file)
    except InputError:
        # A model wrote this frontmatter, and the manifest has the same facts.
        parsed = parse_note(text.partition("\n---")[2], pack.folder / file)
    facts = {**parsed.fields, **{k: v for k, v in pack.sources.get(path, {}).items() if v is not None}}
    counts = {key: value for key, value in facts.items() if isinstance(value, int)}
    lines = counts.get("lines_total", counts.get("lines"))
    note = Note(
        id=fingerprint([path, text], 10),
        path=path,
        sha256=str(facts.get("sha256", "")),
        size=counts.get("size", 0),
        scanned_at=str(pack.sources.get(path, {}).get("scanned_at") or pack.built_at),
        origin="imported",
        does_not_cover=list(map(unescape, parsed.entries("Does NOT cover"))),
        open_questions=list(map(unescape, parsed.entries("Open questions"))),
        written_confidence=_confidence(parsed),
        confidence=_confidence(parsed),
        reason=parsed.prose("Confidence").partition("Reason:")[2].strip(" *") or "As its producer reported.",
        lines_total=lines,
        lines_read=counts.get("lines_read", lines),
        pages_total=counts.get("pages_total"),
        pages_read=counts.get("pages_read"),
    )
    bullets: list[tuple[Role, Bullet]] = [
        ("purpose", Bullet("", parsed.purpose_loc, parsed.prose("Purpose")))
    ]
    bullets += [("key", bullet) for bullet in parsed.cited("Key content")]
    bullets += [("reference", bullet) for bullet in parsed.cited("References out")]
    note.add(_claim(note, role, bullet) for role, bullet in bullets if bullet.text)
    return note


def _confidence(parsed: ParsedNote) -> Confidence:
    stated = re.search(
        "HIGH|MEDIUM|LOW", f"{parsed.fields.get('confidence', '')} {parsed.prose('Confidence')}".upper()
    )
    return next((level for level in CONFIDENCES if stated and level == stated[0]), "LOW")


def _claim(note: Note, role: Role, bullet: Bullet) -> Claim:
    line = one_line(bullet.text)
    name, _, text = line.partition(": ") if role == "key" and ": " in line else ("", "", line)
    name, text = (line, "") if role == "reference" else (name, text)
    kind = (bullet.type or "claim") if role == "key" else ""
    claim_id = "c" + fingerprint([note.id, role, bullet], 10)
    return Claim(claim_id, role, kind, name, text, Place(bullet.loc, 0, 0, ""), None, "imported")
