"""The knowledge base of one project: finding it, its gates, and changing its files as one step."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from loccit._errors import InputError, RefusalError
from loccit._kb.files.prose import find_section, prose_lines
from loccit._kb.files.shapes import Shape
from loccit._kb.files.tables import EntryFile
from loccit._sources.folder.git import GitError, run_git
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import decode_text, looks_like_text
from loccit._store.clock import now
from loccit._store.files import Json, cache_folder, dump_json, parse_json, require_version, to_bytes
from loccit._store.journal import Journal
from loccit._store.lock import locked
from loccit._store.markdown import escape, one_line

LANDING = "kb/index.md"
SCOPE_PLACEHOLDER = "TODO: declare what this kb covers"
ASSETS = Path(__file__).with_name("assets")
_NO_SCOPE = (
    "kb scope is undeclared.\n"
    "Replace the TODO in .context/kb/index.md with a paragraph on what is in and out of scope; "
    "ingest refuses until then."
)
_HEADING_OR_TODO = re.compile(r"(?im)^\s*#.*|^\W*(?:TODO|TBD)\b.*")
_TWO_LETTERS = re.compile(r"[^\W\d_]{2}")


def today() -> str:
    return now().date().isoformat()


def cell(text: str) -> str:
    """Someone's words as one line of Markdown that stays text and holds no secret."""
    return escape(mask_secrets(text))


def require_text(text: str | None, what: str) -> str:
    if not text or not text.strip():
        raise RefusalError(f"{what} is empty. Give it in a few words.")
    return one_line(mask_secrets(text))


def find_root(start: Path) -> Path:
    """The nearest folder with a knowledge base; else the top of the repository; else `start`."""
    for folder in (start, *start.parents):
        if (folder / ".context" / "kb").is_dir() or (folder / ".git").exists():
            return folder
    return start


class Project:
    """Paths are relative to `.context/`. Writes are held back until `change` ends without an error."""

    def __init__(self, start: Path | None = None) -> None:
        self.root = find_root((start or Path.cwd()).resolve())
        self.context = self.root / ".context"
        self._journal = Journal(self.context, "kb")
        self._forget()

    def require_setup(self) -> None:
        if not self.context.is_dir():
            raise RefusalError(f"{self.root} has no .context/ folder. Run `loccit kb init` first.")
        for name in ("ingest", "kb"):
            if not (self.context / name).is_dir():
                raise RefusalError(f".context/{name}/ is missing. Run `loccit kb init --upgrade` first.")

    def require_scope(self) -> str:
        """The gates that every pass shares. Returns the scope."""
        self.require_setup()
        landing = self.read(LANDING) or ""
        section = find_section(prose_lines(landing), "Scope")
        if not section:
            raise RefusalError(_NO_SCOPE)
        # As written, since the placeholder may stand in a comment, which the section's text leaves out.
        written = landing.split("\n")[section.heading_line :][: len(section.lines)]
        scope = section.text
        prose = _HEADING_OR_TODO.sub("", scope)
        has_placeholder = SCOPE_PLACEHOLDER.casefold() in one_line(" ".join(written)).casefold()
        if has_placeholder or not _TWO_LETTERS.search(prose):
            raise RefusalError(_NO_SCOPE)
        return scope

    @contextmanager
    def change(self, *, rehearse: bool = False) -> Iterator[None]:
        """Take the lock, read everything afresh, and publish all writes together or none."""
        with locked(self.cache / "lock"):
            self._journal.recover()
            self._forget()
            try:
                yield
                if not rehearse:
                    self._publish()
            finally:
                self._forget()

    @property
    def cache(self) -> Path:
        return cache_folder(self.context) / "kb"

    def read_bytes(self, path: str) -> bytes | None:
        if path in self._writes:
            return self._writes[path]
        if path not in self._originals:
            self._originals[path] = self._journal.read(path)
        return self._originals[path]

    def read(self, path: str) -> str | None:
        data = self.read_bytes(path)
        if data is not None and not looks_like_text(data):
            raise InputError(f".context/{path}: not a text file. Restore it, or save it as plain text.")
        return None if data is None else decode_text(data).text

    def write(self, path: str, text: str) -> None:
        """Replace a file's text, keeping its encoding and line ends."""
        original = self.read_bytes(path)
        self._writes[path] = _in_form_of(original, text) if original else to_bytes(text)

    def append(self, path: str, text: str, opening: str = "") -> None:
        existing = self.read(path) or opening
        if existing and not existing.endswith("\n"):
            existing += "\n"
        self.write(path, existing + text)

    def delete(self, path: str) -> None:
        self._writes[path] = None
        self._documents.pop(path, None)

    def table(self, shape: Shape) -> EntryFile:
        if shape not in self._tables:
            self._tables[shape] = EntryFile(shape, self.read(shape.path))
        return self._tables[shape]

    def document(self, path: str, empty: Json) -> Json:
        """A versioned JSON file, or `empty`. Changes to it are saved with everything else."""
        if path not in self._documents:
            text, place = self.read(path), f".context/{path}"
            stored = {} if text is None else require_version(parse_json(text, place), 1, place)
            value = {"schema_version": 1, **empty, **stored}
            self._documents[path] = (value, dump_json(value))
        return self._documents[path][0]

    def files(self, folder: str) -> list[str]:
        """The Markdown files below `folder`, including those about to be written."""
        found = set()
        for parent, folders, names in os.walk(self.context / folder):
            folders[:] = [name for name in folders if not name.startswith((".", "_"))]
            prefix = Path(parent).relative_to(self.context).as_posix()
            found |= {f"{prefix}/{name}" for name in names if not name.startswith(".")}
        found |= {path for path, data in self._writes.items() if data and path.startswith(f"{folder}/")}
        return sorted(path for path in found if path.endswith(".md"))

    def revision(self) -> tuple[str, str]:
        """The short commit and the branch, as logs and closeouts record them."""
        try:
            commit = run_git(self.root, "rev-parse", "--short", "HEAD")
            branch = run_git(self.root, "symbolic-ref", "--short", "-q", "HEAD")
        except GitError:
            return "none", "none"
        if not commit.ok:
            return "none", branch.stdout.strip() or "none"
        return commit.stdout.strip(), branch.stdout.strip() or "detached"

    def _publish(self) -> None:
        for table in self._tables.values():
            if table.changed:
                self.write(table.shape.path, table.text)
        for path, (value, before) in self._documents.items():
            if (after := dump_json(value)) != before:
                self.write(path, after)
        changed = {path: data for path, data in self._writes.items() if data != self._journal.read(path)}
        if changed:
            writes = {path: data for path, data in changed.items() if data is not None}
            self._journal.publish(writes, set(changed) - set(writes))

    def _forget(self) -> None:
        self._originals: dict[str, bytes | None] = {}
        self._writes: dict[str, bytes | None] = {}
        self._tables: dict[Shape, EntryFile] = {}
        self._documents: dict[str, tuple[Json, str]] = {}


def _in_form_of(original: bytes, text: str) -> bytes:
    form = decode_text(original)
    if form.encoding != "utf-8" or original.count(b"\r\n") in (0, original.count(b"\n")):
        return form.encode(text)
    # The file mixes line ends. A line that stays keeps its own; another takes that of the line it displaces.
    old_lines = original[len(form.bom) :].split(b"\n")[:-1]
    unclaimed: dict[bytes, list[bytes]] = {}
    for line in reversed(old_lines):
        unclaimed.setdefault(line.removesuffix(b"\r"), []).append(line)
    *lines, last = to_bytes(text).split(b"\n")
    for index, line in enumerate(lines):
        displaced = old_lines[min(index, len(old_lines) - 1)]
        if unclaimed.get(line):
            lines[index] = unclaimed[line].pop()
        elif displaced.endswith(b"\r"):
            lines[index] = line + b"\r"
    return form.bom + b"\n".join([*lines, last])


def asset(name: str) -> str:
    return (ASSETS / name).read_text(encoding="utf-8")
