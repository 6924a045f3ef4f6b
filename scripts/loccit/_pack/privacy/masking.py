"""The one redacting writer. Whatever a medical pack stores or shows passes through a `Privacy`.

There are three strengths. `retell` is for text that may repeat a source, `mask` for any other text from a
person or a model, and `guard` for what code composes from such texts and its own words.
"""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath
from typing import Any
from weakref import WeakKeyDictionary

from loccit._evidence.redaction.redact import MARKER, Identifier, KnownIdentifiers, marker_for, redact
from loccit._pack.folder.shelf import Volume
from loccit._pack.model.audit import Audit
from loccit._pack.model.notes import Claim, Note
from loccit._pack.model.record import Record
from loccit._pack.model.settings import Settings
from loccit._pack.privacy.names import OPAQUE, is_generic
from loccit._pack.privacy.scrub import GENERATED, KEPT_HEADING, Scrubber, ScrubError, each_text
from loccit._pack.privacy.wording import Run, runs_in, terse, unquoted
from loccit._sources.document import Span
from loccit._store.files import Json, dump_json, parse_json
from loccit._store.markdown import escape, one_line

# These leave a year or a few digits behind, and their values recur innocently.
_NEVER_REMEMBERED = ("date", "age", "zip")
_FEWEST_DIGITS = 4
_CUT_WORD = re.compile(r"[\w@.'-]+(?=…)")
_OPAQUE = re.compile(rf"\b(?=\w+-[0-9a-f]{{10}}\b){OPAQUE}")
_NOTE_FILE = re.compile(r"(?:parts/[^/]+/)?files/")
_CLAIM_ID = re.compile(r"c[0-9a-f]{10}")


@dataclass
class _Reading:
    """What is known of one source's text, for as long as that is in memory."""

    text: str

    @cached_property
    def runs(self) -> set[Run]:
        return runs_in(self.text)

    @cached_property
    def identifiers(self) -> list[Identifier]:
        return redact(self.text).spans


class Privacy:
    def __init__(self, settings: Settings, memory: bytes | None = None, place: object = "") -> None:
        """`memory` is what `remembered` gave earlier, as read from `place`."""
        self.settings = settings
        stored = parse_json(memory, place) if memory else None
        self._known = KnownIdentifiers.from_json(stored, place) if stored else KnownIdentifiers()
        self._studied: set[str] = set(stored.get("sources", [])) if stored else set()
        self._readings: WeakKeyDictionary[Volume, _Reading] = WeakKeyDictionary()
        self._scrubber = Scrubber(self._known)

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
            is_short_number = not re.search(r"[^\W\d]", words) and len(words) < _FEWEST_DIGITS
            if kind not in _NEVER_REMEMBERED and not is_short_number:
                self._known.add(words, kind)
            # A street and a town are named on their own too.
            for part in re.findall(r"[^\W\d][^,\d\n]{4,}", words) if kind == "address" else ():
                self._known.add(part, kind)
        if len(self._known) > before:
            self._scrubber = Scrubber(self._known)

    def _of(self, volume: Volume) -> _Reading:
        return self._readings.setdefault(volume, _Reading(volume.document.text))

    # Texts

    def mask(self, text: str) -> str:
        return self.guard(redact(text, self._known, exempt=_OPAQUE).text)

    def guard(self, text: str) -> str:
        return self._scrubber.scrubbed(text).text

    def mask_at(self, text: str, volume: Volume, span: Span) -> str:
        """Mask a text about `span`, with what only its surroundings show, such as the heading of a column."""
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
        """`copied` says that code took the text from the source, and may have cut it inside a name."""
        masked = self.mask_at(_CUT_WORD.sub("", text) if copied else text, volume, span)
        return self._unquoted(terse(masked) if copied else masked, [volume])

    @staticmethod
    def without_markers(text: str) -> str:
        return MARKER.sub(" ", text)

    def _unquoted(self, text: str, volumes: Sequence[Volume]) -> str:
        return self.guard(unquoted(text, lambda run: any(run in self._of(v).runs for v in volumes)))

    def has_birth_date(self, volume: Volume, span: Span) -> bool:
        return any(found.type == "dob" for found in self._identifiers_at(volume, span))

    def is_mostly_identifiers(self, volume: Volume, span: Span) -> bool:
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

    def retell_claim(self, claim: Claim, volume: Volume, cited: Span) -> None:
        copied = claim.origin == "extractive"
        claim.name, claim.text = (
            self.retell_at(t, volume, cited, copied=copied) for t in (claim.name, claim.text)
        )
        claim.quote = None
        self._guard_line(claim)

    def _guard_line(self, claim: Claim) -> None:
        """A claim's name can be the label that makes an identifier of its text."""
        line = self.guard(claim.line)
        if line != claim.line:
            text = line.removeprefix(f"{claim.name}: ")
            claim.name, claim.text = (claim.name, text) if text != line else ("", line)

    def refresh(self, notes: Iterable[Note]) -> None:
        """Mask in older notes what has been learned since they were written."""

        def refreshed(text: str) -> str:
            return self.mask(text) if next(self._known.find(MARKER.sub("\0", text)), None) else text

        for note in notes:
            for claim in note.claims:
                claim.name, claim.text = refreshed(claim.name), refreshed(claim.text)
                self._guard_line(claim)
            note.does_not_cover = list(map(self.guard, note.does_not_cover))
            note.open_questions = list(dict.fromkeys(map(refreshed, note.open_questions)))

    def guard_record(self, record: Record) -> None:
        """The last pass, over everything that a pack knows."""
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
        """A file of the pack that a person has written in."""
        return self.guard_lines(redact(text, self._known, exempt=GENERATED).text)

    def guard_lines(self, markdown: str) -> str:
        return "\n".join(map(self.guard, markdown.split("\n")))

    def kept_section(self, note: Note, volume: Volume, path_on_disk: str) -> str:
        """What the overrides add to a note's file. It comes from the source, and goes nowhere else."""
        identifiers = "keep-identifiers" in self.settings.redaction
        excerpts = "keep-excerpts" in self.settings.redaction
        lines = [f"File: {path_on_disk}"] * (identifiers and path_on_disk != note.path)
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
        """For each file in which the scrub finds something, the masked surroundings."""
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
