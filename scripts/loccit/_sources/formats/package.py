"""Zip packages of XML (Office, OpenDocument, epub), read within the limits."""

import posixpath
import zipfile
from collections.abc import Iterator
from io import BytesIO
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from loccit._sources import limits
from loccit._sources.document import UnreadableError
from loccit._sources.formats.flow import Job
from loccit._sources.reading.signatures import suffix_of
from loccit._sources.reading.sniff import no_reader
from loccit._sources.reading.watchdog import made_progress

_CHUNK = 2**16
_MAIN_PARTS = {"word/": "docx", "ppt/": "pptx", "xl/": "xlsx"}


class Relationship(NamedTuple):
    kind: str
    target: str
    external: bool


def format_of_package(data: bytes, name: str) -> str:
    with zipfile.ZipFile(BytesIO(data)) as archive:
        names = [entry.lower().replace("\\", "/").lstrip("/") for entry in archive.namelist()]
    if "meta-inf/container.xml" in names:
        return "epub"
    if "content.xml" in names and ("mimetype" in names or "meta-inf/manifest.xml" in names):
        return "odf"
    if "xl/workbook.bin" in names:
        raise no_reader(".xlsb")
    if "encrypted-package" in names:
        raise needs_password()
    for start, kind in _MAIN_PARTS.items():
        if "[content_types].xml" in names and any(entry.startswith(start) for entry in names):
            return kind
    if suffix_of(name) == ".zip":
        return "archive"
    raise no_reader(suffix_of(name))


def needs_password() -> UnreadableError:
    return UnreadableError("the file needs a password. Open it and save a copy without one.")


class Package:
    """Element and attribute names lose their namespaces, so strict and ordinary OOXML read alike."""

    def __init__(self, data: bytes, job: Job) -> None:
        self._archive = zipfile.ZipFile(BytesIO(data))
        self._job = job
        entries = self._archive.infolist()
        if len(entries) > limits.ARCHIVE_ENTRIES:
            raise limits.too_large("its number of parts", limits.ARCHIVE_ENTRIES, "parts")
        # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
        self._entries = {entry.filename.lower().replace("\\", "/").lstrip("/"): entry for entry in entries}
        job.unpack(sum(entry.file_size for entry in entries))

    def __contains__(self, name: str) -> bool:
        return name.lower() in self._entries

    def _entry(self, name: str) -> zipfile.ZipInfo:
        entry = self._entries.get(name.lower())
        if not entry:
            raise UnreadableError(
                f"the file is damaged: its part {name} is missing. Save or download it again."
            )
        if entry.flag_bits & 1:
            raise needs_password()
        return entry

    def read(self, name: str) -> bytes:
        return self._archive.read(self._entry(name))

    def xml(self, name: str) -> Element:
        *_, root = self.stream(name, "")
        return root

    def optional_xml(self, name: str | None) -> Element:
        return self.xml(name) if name and name in self else Element("")

    def stream(self, name: str, tag: str) -> Iterator[Element]:
        """Each `tag` element, emptied after use so that memory stays flat, and last of all the root."""
        builder, short, depth = TreeBuilder(), _ShortNames(), 0
        ready: list[Element] = []

        def start(element: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            depth += 1
            if depth > limits.MARKUP_DEPTH:
                raise limits.too_large("the nesting of its XML", limits.MARKUP_DEPTH, "levels")
            builder.start(
                short[element], attributes and {short[key]: value for key, value in attributes.items()}
            )

        def end(element: str) -> None:
            nonlocal depth
            depth -= 1
            if (closed := builder.end(short[element])).tag == tag:
                ready.append(closed)

        parser = expat.ParserCreate(namespace_separator=" ")
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler, parser.EntityDeclHandler = builder.data, _refuse_entity
        with self._archive.open(self._entry(name)) as stream:
            while chunk := stream.read(_CHUNK):
                parser.Parse(chunk, False)
                made_progress()
                for element in ready:
                    yield element
                    element.clear()
                ready.clear()
        parser.Parse(b"", True)
        yield from ready
        yield builder.close()

    def relationships(self, part: str) -> dict[str, Relationship]:
        folder, name = posixpath.split(part)
        found = {}
        for link in self.optional_xml(posixpath.join(folder, "_rels", f"{name}.rels")):
            target, external = link.get("Target", ""), link.get("TargetMode") == "External"
            kind = link.get("Type", "").rpartition("/")[2]
            found[link.get("Id", "")] = Relationship(
                kind, target if external else self.resolve(part, target), external
            )
        return found

    def related(self, part: str, kind: str) -> list[str]:
        """The parts of one kind, such as `comments`, that `part` links to."""
        return [
            link.target
            for link in self.relationships(part).values()
            if link.kind == kind and not link.external
        ]

    def main_part(self, usual: str) -> str:
        return next(iter(self.related("", "officeDocument")), usual)

    def resolve(self, part: str, target: str) -> str:
        path = posixpath.normpath(posixpath.join(posixpath.dirname(part), target)).lstrip("/")
        return path if path in self else unquote(path)


class _ShortNames(dict[str, str]):
    def __missing__(self, name: str) -> str:
        namespace, _, local = name.rpartition(" ")
        # A slide has both an `id` and a relationship `r:id`.
        is_link = namespace.endswith("/relationships") and "/package/" not in namespace
        self[name] = f"r:{local}" if is_link else local
        return self[name]


def _refuse_entity(*_: object) -> None:
    raise UnreadableError("its XML declares entities, which are never expanded. Open it and save it again.")


def attribute(element: Element | None, path: str, name: str = "val") -> str | None:
    """An attribute of the first element at `path`."""
    found = None if element is None else element.find(path)
    return None if found is None else found.get(name)


def is_on(element: Element | None, path: str) -> bool:
    """Whether a switch such as `<w:strike/>` is present and not turned off."""
    found = None if element is None else element.find(path)
    return found is not None and found.get("val") not in ("0", "false", "off")
