"""Everything that a pack knows. Its reports are rendered from this, and its gate is derived from it."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, cast

from loccit._audit.record import Audit, pooled
from loccit._errors import InputError
from loccit._pack.model import layout
from loccit._pack.model.correction import Correction
from loccit._pack.model.notes import Claim, Note, basis_of, uncorrected_basis
from loccit._store.files import Json, dump_json, parse_json, require_version

if TYPE_CHECKING:
    from loccit._pack.model.findings import Conflicts, DanglingEntry, Digest, GlossaryEntry

VERSION = {"schema_version": 1}


@dataclass
class Record:
    notes: list[Note] = field(default_factory=list)
    audits: dict[str, Audit] = field(default_factory=dict)
    # Conflicts, digest, glossary, dangling references and the anchors that they were made for.
    findings: Json = field(default_factory=dict)
    corrections: list[Correction] = field(default_factory=list)

    @property
    def basis(self) -> str:
        return basis_of(self.notes)

    def corrected_since(self, basis: str | None) -> list[str]:
        """The files whose claims the user has changed, if nothing else has happened since `basis`."""
        paths = [note.path for note in self.notes if note.corrected_from]
        return paths if paths and basis == uncorrected_basis(self.notes) else []

    @property
    def conflicts(self) -> "Conflicts":
        conflicts: Conflicts = self.findings.get("conflicts", {})
        return conflicts

    @property
    def digest(self) -> "Digest":
        digest: Digest = self.findings.get("digest", {})
        return digest

    @property
    def glossary(self) -> "list[GlossaryEntry]":
        return list(self.findings.get("glossary", []))

    @property
    def dangling(self) -> "list[DanglingEntry]":
        return list(self.findings.get("dangling", []))

    def claims_by_id(self) -> dict[str, tuple[Note, Claim]]:
        return {claim.id: (note, claim) for note in self.notes for claim in note.claims}

    def audited_claims(self) -> dict[str, bool]:
        """Whether the spot-check found each claim supported, for the claims that it judged."""
        audit = self.audits.get("spot_check")
        return {item.key: item.passed for item in audit.trusted_items()} if audit else {}

    def to_files(self) -> dict[str, str]:
        audited = self.audited_claims()
        claims = [
            {
                "source": note.path,
                **claim.to_json(),
                "quote_found": claim.origin != "imported",
                "supported": audited.get(claim.id),
            }
            for note in self.notes
            for claim in note.claims
        ]
        files = {
            layout.CLAIMS: _json_lines(claims),
            layout.NOTES: _json_lines([note.to_json() for note in self.notes]),
            layout.AUDITS: dump_json(
                {**VERSION, **{name: audit.to_json() for name, audit in self.audits.items()}}
            ),
            layout.FINDINGS: dump_json({**VERSION, **self.findings}),
        }
        return files | ({layout.CORRECTIONS: _json_lines(self.corrections)} if self.corrections else {})

    @classmethod
    def from_files(cls, files: dict[str, bytes], place: object) -> "Record":
        def whole(name: str) -> Json:
            record = require_version(
                parse_json(files.get(name, b"{}"), f"{place}/{name}"), 1, f"{place}/{name}"
            )
            return {key: value for key, value in record.items() if key not in VERSION}

        def lines(name: str) -> list[Json]:
            return parse_json_lines(files.get(name, b""), f"{place}/{name}")

        try:
            notes = {record["path"]: Note.from_json(record) for record in lines(layout.NOTES)}
            for record in lines(layout.CLAIMS):
                notes[record["source"]].claims.append(Claim.from_json(record))
            audits = {name: Audit.from_json(record) for name, record in whole(layout.AUDITS).items()}
            corrections = cast("list[Correction]", lines(layout.CORRECTIONS))
            return cls(list(notes.values()), audits, whole(layout.FINDINGS), corrections)
        except (KeyError, TypeError, AttributeError, ValueError) as error:
            raise InputError(
                f"{place}: the pack's evidence is damaged ({type(error).__name__}: {error}). "
                "Restore it, or build again."
            ) from None


def parent_record(parts: list[Record], own: Record) -> Record:
    """A split pack seen as one: every part's notes, their audits pooled, and the parent's own findings."""
    notes = sorted((note for part in parts for note in part.notes), key=lambda note: note.path)
    audits = {}
    for name in parts[0].audits if parts else []:
        if all(name in p.audits and p.audits[name].basis == uncorrected_basis(p.notes) for p in parts):
            audits[name] = pooled([part.audits[name] for part in parts], uncorrected_basis(notes))
    return Record(notes, audits, own.findings, own.corrections)


def parse_json_lines(data: bytes, place: str) -> list[Json]:
    rows = ((f"{place}:{number}", line) for number, line in enumerate(data.split(b"\n"), 1) if line.strip())
    return [require_version(parse_json(line, where), 1, where) for where, line in rows]


def _json_lines(records: Iterable[Mapping[str, object]]) -> str:
    encode = json.JSONEncoder(ensure_ascii=False).encode
    return "".join([encode({**VERSION, **record}) + "\n" for record in records])
