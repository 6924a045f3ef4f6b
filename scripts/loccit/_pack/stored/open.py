"""Opening a published pack: ours, split or not, or one that deep-context wrote. Nothing here writes."""

from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from loccit._errors import InputError, RefusalError
from loccit._pack.model import layout
from loccit._pack.model.dialects import as_hashed, in_one_dialect
from loccit._pack.model.layout import CONTEXT, MANIFEST
from loccit._pack.model.settings import Settings
from loccit._pack.model.staleness import Staleness
from loccit._pack.privacy.names import OPAQUE_NAMES, survey_for
from loccit._sources.folder.survey import BINARY, Survey
from loccit._sources.read import UnreadableError
from loccit._sources.reading.versions import may_read_otherwise
from loccit._store.files import Json, is_relative_inside, parse_json, require_version, sha256_of

if TYPE_CHECKING:
    from loccit._pack.model.record import Record
    from loccit._pack.model.redactor import PackRedactor

_LISTS_IN_SETTINGS = ("include", "exclude", "acknowledged", "anchors", "redaction")
_LISTS_OF_PATHS = ("reports", "excluded", "skipped_symlinks", "hardlinked_files")


class NoPackError(RefusalError):
    pass


class DamagedManifestError(InputError):
    def __init__(self, cause: str) -> None:
        super().__init__(
            f"{cause} Restore it, or start anew with `loccit build --rebuild`, giving any --domain, "
            "--include and --exclude again. If another tool keeps its own file there, move that."
        )


def find_pack(root: Path) -> "Pack | None":
    data = layout.journal_of(root).read(MANIFEST)
    return None if data is None else Pack(root, "", data)


def open_pack(folder: Path) -> "Pack":
    root = layout.source_folder(folder)
    if pack := find_pack(root):
        return pack
    raise NoPackError(f"{root} has no context pack. Build one with: loccit build {layout.quoted(root)}")


class Pack:
    """`prefix` is "" or, for a part of a split pack, `parts/<name>/`. Files are named relative to it."""

    def __init__(self, root: Path, prefix: str, manifest: bytes) -> None:
        self.root = root
        self.prefix = prefix
        self.folder = root / CONTEXT / prefix
        self._journal = layout.journal_of(root)
        place = self.folder / MANIFEST
        # The hash of every file that the manifest vouches for, and each source's note.
        self.hashes: dict[str, str] = {}
        self.note_files: dict[str, str] = {}
        damaged = DamagedManifestError(f"{place} is not the manifest of a context pack, or is damaged.")
        try:
            record = parse_json(manifest, place)
        except InputError:
            raise damaged from None
        if not isinstance(record, dict):
            raise damaged
        self.manifest = require_version(record, 1, place)
        try:
            self._read_manifest()
        except (KeyError, TypeError, AttributeError):
            raise damaged from None
        if not self.imported and not self._is_whole():
            raise damaged

    def _is_whole(self) -> bool:
        """Whether our own manifest has what commands rely on. The schema is too slow to load for each."""
        manifest = self.manifest
        texts = [getattr(self.settings, key) for key in _LISTS_IN_SETTINGS]
        texts += [manifest.get("prior_run_artifacts"), manifest.get("parts", [])]
        entries = [manifest.get(key) for key in _LISTS_OF_PATHS]
        return (
            {"isolation", "coverage_reason"} <= self.run.keys()
            and all(self.hashes.values())
            and all(isinstance(value, list) for value in (*texts, *entries))
            and all(isinstance(text, str) for value in texts for text in value)
            and all(isinstance(e, dict) and "path" in e for value in entries for e in value or [])
        )

    def _read_manifest(self) -> None:
        manifest = in_one_dialect(self.manifest, self.read)
        self.run: Json = {**manifest, **manifest.get("run", {})}
        self.imported = self.run.get("producer") != "loccit"
        self.coverage = "100" if self.run.get("coverage") == "100" else "partial"
        self.run_id = str(self.run.get("run_id", ""))
        times = (self.run.get(key) for key in ("finished_at", "generated_at", "started_at"))
        self.built_at = str(next(filter(None, times), "an unknown time"))
        self.gaps = [str(gap) for gap in self.run.get("gaps") or []]
        self.settings = Settings.from_json({} if self.imported else manifest["settings"])
        self.sources: dict[str, Json] = {self._inside(s["path"]): s for s in manifest["source_files"]}
        for entry in (*manifest["notes"], *manifest.get("reports", [])):
            file = self._inside(entry["path"]).removeprefix(f"{CONTEXT}/").removeprefix(self.prefix)
            self.hashes[file] = entry.get("sha256") or ""
            if "source_path" in entry:
                self.note_files[self._inside(entry["source_path"])] = file

    def _inside(self, path: Any) -> str:
        if not is_relative_inside(path):
            raise DamagedManifestError(
                f"{self.folder / MANIFEST} names {path!r}, which is outside the folder."
            )
        return str(path).removeprefix("./")

    @property
    def name(self) -> str:
        own = OPAQUE_NAMES.folder(self.root.name) if self.is_medical else self.root.name
        return self.prefix.removeprefix("parts/").rstrip("/") or own

    @cached_property
    def is_medical(self) -> bool:
        """An imported pack has no settings, so the marks that its producer leaves must tell."""
        if not self.imported:
            return self.settings.medical
        return self.run.get("domain") == "medical" or self.read("REDACTION.md") is not None

    @cached_property
    def redactor(self) -> "PackRedactor":
        """For all that is stored or shown of this pack."""
        from loccit._pack.model.redactor import PLAIN

        if not self.is_medical:
            return PLAIN
        from loccit._pack.privacy.masking import Privacy

        memory = None if self.imported else self._journal.read(layout.IDENTIFIERS)
        return Privacy(self.settings, memory, self.root / CONTEXT / layout.IDENTIFIERS)

    @property
    def source_hashes(self) -> dict[str, str | None]:
        return {
            path: entry.get("sha256")
            for path, entry in self.sources.items()
            if entry.get("skipped") != BINARY
        }

    @property
    def binaries(self) -> list[str]:
        return [path for path, entry in self.sources.items() if entry.get("skipped") == BINARY]

    @property
    def excluded(self) -> list[str]:
        """The paths left out of scope, apart from the pack's own folder."""
        entries = [] if self.imported else self.manifest["excluded"]
        return [entry["path"] for entry in entries if entry["path"].rstrip("/") != CONTEXT]

    def take_survey(self) -> Survey:
        """The folder as it is now, in this pack's scope and under its names."""
        return survey_for(self.root, self.settings)

    @property
    def extractors(self) -> dict[str, str]:
        """The reader that each note's source was read with."""
        return {path: source.get("extractor", "") for path, source in self.sources.items()}

    def is_read_otherwise(self, survey: Survey) -> bool:
        """Whether a reader has been mended since a note was written, so that its claims must follow."""
        extractors = self.extractors
        for source in survey.sources:
            extractor = extractors.get(source.path, "")
            if may_read_otherwise(source.path, extractor):
                if extractor != "text/1":
                    return True
                from loccit._sources.read import read_document

                with suppress(UnreadableError):
                    if read_document(self.root / source.entry.path).extractor != extractor:
                        return True
        return False

    def staleness(self, survey: Survey) -> Staleness:
        return Staleness.between(self.built_at, self.source_hashes, survey.hashes)

    def read(self, file: str) -> bytes | None:
        data = self._journal.read(self.prefix + file)
        return data and as_hashed(data, self.hashes.get(file))

    def text(self, file: str) -> str:
        return (self.read(file) or b"").decode("utf-8", "replace")

    def is_intact(self, file: str) -> bool:
        """Whether a file is there and, if the manifest has its hash, unaltered."""
        data = self.read(file)
        return data is not None and self.hashes.get(file) in (None, "", sha256_of(data))

    def altered(self) -> list[str]:
        return [
            file
            for file in {**dict.fromkeys(self.note_files.values()), **self.hashes}
            if not self.is_intact(file)
        ]

    @cached_property
    def index(self) -> Json:
        data, place = self.read(layout.INDEX_JSON), self.folder / layout.INDEX_JSON
        return require_version(parse_json(data, place), 1, place) if data else {}

    @cached_property
    def parts(self) -> list["Pack"]:
        parts = []
        for name in [] if self.imported else self.manifest.get("parts", []):
            prefix = f"parts/{self._inside(name)}/"
            if data := self._journal.read(prefix + MANIFEST):
                parts.append(Pack(self.root, prefix, data))
        return parts

    @property
    def is_split(self) -> bool:
        return not self.imported and bool(self.manifest.get("parts"))

    def load_record(self) -> "Record":
        """The pack's notes, audits and findings; for a split pack, those of all its parts together."""
        from loccit._pack.model.record import Record, parent_record
        from loccit._pack.stored.imported import imported_note

        if self.imported:
            notes = [
                imported_note(
                    path, self.text(file), self.folder / file, self.sources.get(path, {}), self.built_at
                )
                for path, file in sorted(self.note_files.items())
                if self.is_intact(file)
            ]
            return Record(notes)
        if self.is_split:
            return parent_record([part.load_record() for part in self.parts], self.load_own_record())
        return self.load_own_record()

    def load_own_record(self) -> "Record":
        from loccit._pack.model.record import Record

        files = {}
        for name in (*layout.EVIDENCE, layout.CORRECTIONS):
            if name in self.hashes and not self.is_intact(name):
                raise RefusalError(
                    f"{self.folder / name} is missing or was edited. Restore it, or build again."
                )
            if name in self.hashes:
                files[name] = self.read(name) or b""
        return Record.from_files(files, self.folder)
