"""The redactor of a medical pack. Whatever such a pack stores or shows passes through it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import Any
from weakref import WeakKeyDictionary

from loccit._audit.record import Audit
from loccit._bundle import SKILLS
from loccit._evidence.redaction.names import lone_names
from loccit._evidence.redaction.reach import is_english
from loccit._evidence.redaction.redact import MARKER, Identifier, KnownIdentifiers, marker_for, redact
from loccit._pack.model.notes import Note
from loccit._pack.model.record import Record
from loccit._pack.model.redactor import PackRedactor
from loccit._pack.model.settings import Settings
from loccit._pack.privacy.names import OPAQUE, OPAQUE_NAMES, is_generic, survey_for
from loccit._pack.privacy.scrub import GENERATED, KEPT_HEADING, Scrubber, ScrubError, each_text
from loccit._pack.privacy.wording import Run, runs_in, terse, unquoted
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, dump_json, parse_json
from loccit._store.markdown import escape, one_line

# These leave a year or a few digits behind, and their values recur innocently.
_NEVER_REMEMBERED = ("date", "age", "zip")
_FEWEST_DIGITS = 4
_CUT_WORD = re.compile(r"[\w@.'-]+(?=…)")
_OPAQUE = re.compile(rf"\b(?=\w+-[0-9a-f]{{10}}\b){OPAQUE}")
_NOTE_FILE = re.compile(r"(?:parts/[^/]+/)?files/")
_CLAIM_ID = re.compile(r"c[0-9a-f]{10}")
_STREET_OR_TOWN = re.compile(r"[^\W\d][^,\d\n]{4,}")
_WORD = re.compile(r"[^\W\d_]+")
_WITHHELD = "[REDACTED]"
NOT_ENGLISH = (
    "the rules that find identifiers know only English, so no word is stored of a text that is not "
    "plainly English. Build with a model."
)
_LETTER = re.compile(r"[^\W\d]")


@dataclass
class _Reading:
    """What is known of one source's text, for as long as that is in memory."""

    text: str
    is_table: bool

    @cached_property
    def is_english(self) -> bool:
        return is_english(self.text, is_table=self.is_table)

    @cached_property
    def lone_names(self) -> set[str]:
        return lone_names(self.text)

    @cached_property
    def runs(self) -> set[Run]:
        return runs_in(self.text)

    @cached_property
    def identifiers(self) -> list[Identifier]:
        return redact(self.text).spans


class Privacy(PackRedactor):
    redacts = True
    naming = OPAQUE_NAMES

    def __init__(self, settings: Settings, memory: bytes | None = None, place: object = "") -> None:
        """`memory` is what `remembered` gave earlier, as read from `place`."""
        self.settings = settings
        stored = parse_json(memory, place) if memory else None
        self._known = KnownIdentifiers.from_json(stored, place) if stored else KnownIdentifiers()
        self._studied: set[str] = set(stored.get("sources", [])) if stored else set()
        self._readings: WeakKeyDictionary[Volume, _Reading] = WeakKeyDictionary()
        self._scrubber = Scrubber(self._known)

    def paths_by_hash(self, root: Path) -> dict[str | None, str]:
        return {source.sha256: source.entry.path for source in survey_for(root, self.settings).sources}

    def instructions(self, *, for_writing: bool) -> list[str]:
        prompt = "medical-writing.md" if for_writing else "medical-reading.md"
        return [(SKILLS / "deep-context/stages" / prompt).read_text(encoding="utf-8").strip()]

    # Learning

    def remembered(self) -> str:
        return dump_json({**self._known.to_json(), "sources": sorted(self._studied)})

    def recall(self, memory: bytes, place: object) -> None:
        """Add what another process of the same run has learned."""
        other, before = Privacy(self.settings, memory, place), len(self._known)
        self._known.merge(other._known)
        self._studied |= other._studied
        if len(self._known) > before:
            self._scrubber = Scrubber(self._known)

    def has_studied(self, sha256: str | None) -> bool:
        return not sha256 or sha256[:16] in self._studied

    def study(self, volume: Volume) -> None:
        """Remember what the rules find in a source, whose labels and columns a note's line will lack."""
        if not self.has_studied(volume.sha256):
            text = volume.document.text
            self._learn((text[found.start : found.end], found.type) for found in self._of(volume).identifiers)
            self._studied.add(volume.sha256[:16])

    def study_names(self, paths: Iterable[str]) -> None:
        """A source may mention another by its name on disk."""
        names = (PurePosixPath(path) for path in paths)
        self._learn((name.name, "id") for name in names if name.suffix and not is_generic(name.name))

    def take_report(self, identifiers: Iterable[Json], volumes: Sequence[Volume]) -> None:
        """Remember what a writer reports, if its sources do hold it."""
        texts = [one_line(volume.document.text).casefold() for volume in volumes]
        self._learn(
            (entry["text"], entry["type"])
            for entry in identifiers
            if any(one_line(entry["text"]).casefold() in text for text in texts)
        )

    def _learn(self, identifiers: Iterable[tuple[str, str]]) -> None:
        before = len(self._known)
        for words, kind in dict.fromkeys(identifiers):
            is_short_number = not _LETTER.search(words) and len(words) < _FEWEST_DIGITS
            if kind not in _NEVER_REMEMBERED and not is_short_number:
                self._known.add(words, kind)
            # A street and a town are named on their own too.
            for part in _STREET_OR_TOWN.findall(words) if kind == "address" else ():
                self._known.add(part, kind)
        if len(self._known) > before:
            self._scrubber = Scrubber(self._known)

    def _of(self, volume: Volume) -> _Reading:
        return self._readings.setdefault(volume, _Reading(volume.document.text, volume.genre == "data"))

    # Texts

    def withholds(self, volume: Volume) -> str:
        return "" if self._of(volume).is_english else NOT_ENGLISH

    def mask(self, text: str) -> str:
        return self.guard(redact(text, self._known, exempt=_OPAQUE).text)

    def guard(self, text: str) -> str:
        return self._scrubber.scrubbed(text).text

    def mask_at(self, text: str, volume: Volume, span: Span) -> str:
        source, markers = volume.document.text, dict[str, str]()
        for found in self._identifiers_at(volume, span):
            words = source[found.start : found.end].split()
            # The text may begin or end in the middle of an identifier.
            pieces = [words, source[max(found.start, span.start) : min(found.end, span.end)].split()]
            pieces += [[*words[:count], "…"] for count in range(1, len(words))]
            pieces += [["…", *words[count:]] for count in range(1, len(words))]
            markers |= {" ".join(piece): marker_for(found) for piece in pieces if piece}
        if markers:
            literals = "|".join(map(re.escape, sorted(markers, key=len, reverse=True)))
            pattern = rf"{MARKER.pattern}|(?<![^\W_])(?<!\d[.,])(?:{literals})(?![^\W_]|[.,]\d)"
            text = re.sub(pattern, lambda match: markers.get(match[0], match[0]), one_line(text))
        return self.mask(text)

    def retell(self, text: str, volumes: Sequence[Volume]) -> str:
        return self._unquoted(self.mask(text), volumes)

    def retell_at(self, text: str, volume: Volume, span: Span, *, copied: bool = True) -> str:
        if not copied:
            return self._unquoted(self.mask_at(text, volume, span), [volume])
        if self.withholds(volume):
            return _WITHHELD
        # No reader has vouched for these words, so any that may be a name goes.
        names = self._of(volume).lone_names
        masked = self.mask_at(_CUT_WORD.sub("", text), volume, span)
        masked = _WORD.sub(lambda word: "[REDACTED:name]" if word[0] in names else word[0], masked)
        return self._unquoted(terse(masked), [volume])

    def without_markers(self, text: str) -> str:
        return MARKER.sub(" ", text)

    def _unquoted(self, text: str, volumes: Sequence[Volume]) -> str:
        return self.guard(unquoted(text, lambda run: any(run in self._of(v).runs for v in volumes)))

    def hides_birth_date(self, volume: Volume, span: Span) -> bool:
        return any(found.type == "dob" for found in self._identifiers_at(volume, span))

    def hides_most_of(self, volume: Volume, span: Span) -> bool:
        masked = sum(found.end - found.start for found in self._identifiers_at(volume, span))
        return 2 * masked > span.end - span.start

    def _identifiers_at(self, volume: Volume, span: Span) -> list[Identifier]:
        return [f for f in self._of(volume).identifiers if f.start < span.end and span.start < f.end]

    # Records

    def retell_data(self, value: Any, volumes: Sequence[Volume] = ()) -> Any:
        """What is kept of a model's reply: no quote, and every text retold."""
        return each_text(
            _without_quotes(value), lambda t: t if _CLAIM_ID.fullmatch(t) else self.retell(t, volumes)
        )

    def guard_data(self, value: Any) -> Any:
        return each_text(_without_quotes(value), self.guard)

    def retell_pair(
        self, name: str, text: str, volume: Volume, span: Span, *, copied: bool
    ) -> tuple[str, str]:
        name, text = (self.retell_at(half, volume, span, copied=copied) for half in (name, text))
        return self._guard_pair(name, text)

    def _guard_pair(self, name: str, text: str) -> tuple[str, str]:
        """A claim's name can be the label that makes an identifier of its text."""
        line = ": ".join(filter(None, (name, text)))
        guarded = self.guard(line)
        if guarded == line:
            return name, text
        if guarded.startswith(f"{name}: "):
            return name, guarded.removeprefix(f"{name}: ")
        return "", guarded

    def refresh(self, notes: Iterable[Note]) -> None:
        def refreshed(text: str) -> str:
            return self.mask(text) if next(self._known.find(MARKER.sub("\0", text)), None) else text

        for note in notes:
            for claim in note.claims:
                claim.name, claim.text = self._guard_pair(refreshed(claim.name), refreshed(claim.text))
            note.does_not_cover = list(map(self.guard, note.does_not_cover))
            note.open_questions = list(dict.fromkeys(map(refreshed, note.open_questions)))

    def guard_record(self, record: Record) -> None:
        self.refresh(record.notes)
        for note in record.notes:
            vars(note).update(self.guard_data(note.to_json()))
        for audit in record.audits.values():
            vars(audit).update(vars(Audit.from_json(self.guard_data(audit.to_json()))))
        record.findings = self.guard_data(record.findings)
        for entry in record.corrections:
            entry.update(self.guard_data(entry))

    # Files

    def mask_page(self, text: str) -> str:
        return self.guard_lines(redact(text, self._known, exempt=GENERATED).text)

    def guard_lines(self, markdown: str) -> str:
        return "\n".join(map(self.guard, markdown.split("\n")))

    def kept_section(self, note: Note, volume: Volume, path_on_disk: str) -> str:
        identifiers = "keep-identifiers" in self.settings.redaction
        excerpts = "keep-excerpts" in self.settings.redaction
        lines = [f"File: {path_on_disk}"] if identifiers and path_on_disk != note.path else []
        for claim in note.claims if identifiers or excerpts else []:
            quote, loc = volume.words(claim.place.span), claim.place.loc
            if excerpts:
                lines.append(
                    f"({loc}) “{quote if identifiers else self.mask_at(quote, volume, claim.place.span)}”"
                )
            if identifiers and (named := self._named_at(volume, volume.document.locate(loc))):
                lines.append(f"({loc}) {'; '.join(named)}")
        bullets = [f"- {escape(line)}" for line in dict.fromkeys(lines)]
        bullets = bullets if identifiers else list(map(self.guard, bullets))
        return "\n".join(["", KEPT_HEADING, "", *bullets, ""]) if bullets else ""

    def _named_at(self, volume: Volume, span: Span | None) -> list[str]:
        if not span:
            return []
        source, cited = volume.document.text, volume.words(span)
        named = {source[f.start : f.end]: f.type for f in self._identifiers_at(volume, span)}
        others = {cited[f.start : f.end]: f.type for f in redact(cited, self._known).spans}
        named |= {words: kind for words, kind in others.items() if not any(words in n for n in named)}
        return [f"{kind}: {words}" for words, kind in named.items()]

    def hits(self, files: Mapping[str, bytes]) -> dict[str, str]:
        if "no-scrub" in self.settings.redaction:
            return {}
        hits = {}
        for file, data in files.items():
            is_relaxed = "keep-identifiers" in self.settings.redaction and _NOTE_FILE.match(file)
            checked = data.partition(f"\n{KEPT_HEADING}\n".encode())[0] if is_relaxed else data
            if hit := self._scrubber.hit_in(file, checked):
                hits[self.guard(file)] = hit
        return hits

    def require_clean(self, files: Mapping[str, bytes]) -> None:
        for file, snippet in self.hits(files).items():
            raise ScrubError(file, snippet)


def _without_quotes(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: None if key == "quote" else _without_quotes(item) for key, item in value.items()}
    return [_without_quotes(item) for item in value] if isinstance(value, list | tuple) else value
