"""Checks of form: a pack's files against their schemas, and its links against the disk."""

import posixpath
import re
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote

from loccit._errors import InputError, LoccitError
from loccit._evidence.finding import Finding
from loccit._pack.gate.note_rows import shape_errors
from loccit._pack.model import layout
from loccit._pack.model.record import parse_json_lines
from loccit._pack.render.note_text import parse_note
from loccit._pack.stored.open import NoPackError, Pack, open_pack
from loccit._sources.folder.shelf import Shelf
from loccit._store.files import is_relative_inside, parse_json, require_version
from loccit._store.markdown import scan_lines
from loccit._store.markdown.frontmatter_scanner import find_frontmatter
from loccit._store.schema import schema_errors

_SCHEMAS = {
    layout.MANIFEST: "manifest",
    layout.INDEX_JSON: "index",
    layout.AUDITS: "audits",
    layout.FINDINGS: "findings",
    layout.CLAIMS: "claim",
    layout.NOTES: "note",
    layout.CORRECTIONS: "correction",
}
_CODE_SPAN = re.compile(r"(?<!\\)`[^`]+`")
_LINK = re.compile(r"(?<!\\)\]\(<?([^()\s<>]+)>?\)(?: → src \(((?:[^()]|\([^()]*\))+)\))?")
_URL_OR_FRAGMENT = re.compile(r"[a-z]+:|#")


def validate(path: Path) -> list[Finding]:
    """`path` is a folder with a pack, or one stored file."""
    if path.is_file():
        if path.name not in _SCHEMAS and path.suffix != ".md":
            raise InputError(
                f"{path} is not a file of a pack. Give the folder, a note, or one of: {', '.join(_SCHEMAS)}."
            )
        if path.name in (*layout.REPORTS, "CHANGES.md", "ANCHORS.md"):
            raise InputError(
                f"{path} is a report, which has no schema. Give its folder to check the whole pack."
            )
        return list(_file_findings(str(path), path.read_bytes()))
    try:
        pack = open_pack(path)
    except NoPackError as error:
        raise InputError(str(error)) from None
    except InputError as error:
        if not path.is_dir():
            raise
        return [Finding.error("schema", f"{layout.CONTEXT}/{layout.MANIFEST}", str(error))]
    notes, findings = set(pack.note_files.values()), []
    for file in sorted({layout.MANIFEST, layout.INDEX_JSON, *layout.REPORTS, *pack.hashes, *notes}):
        place, data = f"{layout.CONTEXT}/{file}", pack.read(file)
        if data is None:
            findings.append(Finding.error("layout", place, "missing. Build again."))
        elif not pack.imported and (file in notes or posixpath.basename(file) in _SCHEMAS):
            findings += _file_findings(place, data)
    return findings


def _file_findings(place: str, data: bytes) -> Iterator[Finding]:
    name = Path(place).name
    try:
        if name.endswith(".md"):
            errors = shape_errors(parse_note(data.decode("utf-8", "replace"), place))
        elif name.endswith(".jsonl"):
            records = enumerate(parse_json_lines(data, place), 1)
            errors = [
                f"line {n}: {e}"
                for n, record in records
                for e in schema_errors(f"stored/pack-{_SCHEMAS[name]}", record)
            ]
        else:
            errors = schema_errors(
                f"stored/pack-{_SCHEMAS[name]}", require_version(parse_json(data, place), 1, place)
            )
    except LoccitError as error:
        errors = [str(error)]
    return (Finding.error("schema", place, error) for error in errors)


def audit_links(pack: Pack) -> tuple[int, list[Finding]]:
    """How many links and citations the pack's Markdown holds, and those that lead nowhere."""
    survey = pack.take_survey()
    volumes = Shelf(pack.root, None).read(survey.sources)
    sources = {file: path for path, file in pack.note_files.items()}
    count, findings = 0, []

    def check_citation(place: str, source: str, loc: str) -> None:
        volume = volumes.get(source)
        is_comparable = not (pack.imported and volume and volume.document.kind != "text")
        if is_comparable and not (volume and all(volume.document.locate(one) for one in loc.split(", "))):
            findings.append(Finding.error("citation", place, f"{source} has no place ({loc}). Build again."))

    for file in sorted(name for name in {*layout.REPORTS, *pack.hashes, *sources} if name.endswith(".md")):
        text = pack.text(file)
        # A note's frontmatter gives its source's path unescaped, and a path may look like a link.
        frontmatter = find_frontmatter(text)
        frontmatter_lines = frontmatter.closing_line if frontmatter else 0
        for line in (
            line for line in scan_lines(text) if not line.fenced and line.number > frontmatter_lines
        ):
            place = f"{layout.CONTEXT}/{file}:{line.number}"
            for target, loc in _LINK.findall(_CODE_SPAN.sub("", line.text)):
                count += 1
                found = _resolve(pack, file, target)
                if found is None:
                    findings.append(Finding.error("link", place, f"{target} leads nowhere. Build again."))
                elif loc and found in sources:
                    check_citation(place, sources[found], loc)
    for note in pack.load_record().notes:
        for claim in note.claims:
            count += 1
            check_citation(f"{layout.CONTEXT}/{pack.note_files[note.path]}", note.path, claim.place.loc)
    return count, findings


def _resolve(pack: Pack, file: str, target: str) -> str | None:
    """The file of the pack that a link leads to; "" for anything else that exists."""
    if _URL_OR_FRAGMENT.match(target):
        return ""
    path = unquote(target.partition("#")[0])
    beside = posixpath.normpath(posixpath.join(posixpath.dirname(file), path))
    for candidate in (beside, path.removeprefix(f"{layout.CONTEXT}/")):
        if is_relative_inside(candidate) and pack.read(candidate) is not None:
            return candidate
    return "" if (pack.folder / beside).exists() else None
