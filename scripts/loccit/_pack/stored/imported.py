"""The notes of a pack that deep-context wrote. They have citations but no quotes, so nothing is checked."""

from typing import TYPE_CHECKING

from loccit._errors import InputError
from loccit._pack.model.notes import CONFIDENCES, Claim, Note, Place, Role
from loccit._pack.model.record import Record
from loccit._pack.render.note_lines import read_note, split_front
from loccit._pack.render.note_text import Bullet, parse_body, parse_note
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.clock import parse_timestamp, timestamp
from loccit._store.files import fingerprint
from loccit._store.markdown import one_line, unescape

if TYPE_CHECKING:
    from loccit._pack.stored.open import Pack


def imported_record(pack: "Pack") -> Record:
    files = {path: file for path, file in sorted(pack.note_files.items()) if pack.is_intact(file)}
    return Record([_note(pack, path, file) for path, file in files.items()])


def _note(pack: "Pack", path: str, file: str) -> Note:
    # The other tool may have copied a secret into a note, and an upgrade would carry it on.
    text = mask_secrets(pack.text(file))
    lines_of_note = read_note(text)
    try:
        parsed = parse_note(text, pack.folder / file)
    except InputError:
        # A model wrote this frontmatter, and the manifest has the same facts.
        parsed = parse_body({}, split_front(text)[1])
    facts = {**parsed.fields, **{k: v for k, v in pack.sources.get(path, {}).items() if v is not None}}
    counts = {key: value for key, value in facts.items() if isinstance(value, int)}
    lines = counts.get("lines_total", counts.get("lines"))
    confidence = next(level for level in CONFIDENCES if level == lines_of_note.confidence)
    scanned_at = str(pack.sources.get(path, {}).get("scanned_at") or pack.built_at)
    note = Note(
        id=fingerprint([path, text], 10),
        path=path,
        sha256=str(facts.get("sha256", "")),
        size=counts.get("size", 0),
        scanned_at=timestamp(parse_timestamp(scanned_at)),
        origin="imported",
        does_not_cover=list(map(unescape, parsed.entries("Does NOT cover"))),
        open_questions=list(map(unescape, parsed.entries("Open questions"))),
        written_confidence=confidence,
        confidence=confidence,
        reason=parsed.prose("Confidence").partition("Reason:")[2].strip(" *") or "As its producer reported.",
        lines_total=lines,
        lines_read=counts.get("lines_read", lines),
        pages_total=counts.get("pages_total"),
        pages_read=counts.get("pages_read"),
    )
    bullets: list[tuple[Role, Bullet]] = [("purpose", lines_of_note.purpose)]
    bullets += [("key", bullet) for bullet in lines_of_note.key_content]
    bullets += [("reference", bullet) for bullet in lines_of_note.references]
    note.add(_claim(note, role, bullet) for role, bullet in bullets if bullet.text)
    return note


def _claim(note: Note, role: Role, bullet: Bullet) -> Claim:
    line = one_line(bullet.text)
    name, _, text = line.partition(": ") if role == "key" and ": " in line else ("", "", line)
    name, text = (line, "") if role == "reference" else (name, text)
    kind = (bullet.type or "claim") if role == "key" else ""
    claim_id = "c" + fingerprint([note.id, role, bullet], 10)
    return Claim(claim_id, role, kind, name, text, Place(bullet.loc, 0, 0, ""), None, "imported")
