"""The notes of a pack that deep-context wrote. They have citations but no quotes, so nothing is checked."""

from pathlib import Path

from loccit._errors import InputError
from loccit._evidence.place import Place
from loccit._pack.model.notes import CONFIDENCES, Claim, Note, Role
from loccit._pack.render.note_lines import read_note
from loccit._pack.render.note_text import Bullet, parse_body, parse_note
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.clock import parse_timestamp, timestamp
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line, unescape
from loccit._store.markdown.frontmatter_scanner import cut_frontmatter


def imported_note(path: str, written: str, file: Path, entry: Json, built_at: str) -> Note:
    """The note on the source at `path`, from what is `written` in `file` and its manifest's `entry`."""
    # The other tool may have copied a secret into a note, and an upgrade would carry it on.
    text = mask_secrets(written)
    lines_of_note = read_note(text)
    try:
        parsed = parse_note(text, file)
    except InputError:
        # A model wrote this frontmatter, and the manifest has the same facts.
        parsed = parse_body({}, cut_frontmatter(text)[1])
    facts = {**parsed.fields, **{k: v for k, v in entry.items() if v is not None}}
    counts = {key: value for key, value in facts.items() if isinstance(value, int)}
    lines = counts.get("lines_total", counts.get("lines"))
    confidence = next(level for level in CONFIDENCES if level == lines_of_note.confidence)
    scanned_at = str(entry.get("scanned_at") or built_at)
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
