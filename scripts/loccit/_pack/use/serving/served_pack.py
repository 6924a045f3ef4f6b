"""A pack as a generated server holds it. That server embeds this: standard library only."""

import json
import re
import sqlite3
import sys
from collections import Counter
from pathlib import Path
from typing import Any

from loccit._evidence.search.ranking import add_passages, create_tables, search_passages
from loccit._pack.model.dialects import as_hashed, in_one_dialect
from loccit._pack.render.note_lines import read_note
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.clock import now, parse_timestamp
from loccit._store.files import Json, is_relative_inside, sha256_of

_STALE_DAYS = 90
_GAPS_IN_WARNING = 8
_LONGEST_GAP = 200
_NOTES_RECORD = re.compile(r"(?:parts/[^/]+/)?notes\.jsonl")
_PATH_LIKE = re.compile(r"[\w./-]*\w")


class ServedPack:
    """Read once, from the pack's own folder. No source is opened, and nothing is written."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        if (folder / ".journal-pack.json").exists():
            raise ValueError("a build is being published, or was stopped while it was")
        manifest = json.loads(self._read("manifest.json") or b"null")
        if str(manifest.get("schema_version", 1)).split(".")[0] != "1":
            raise ValueError("its format is newer than this server")
        manifest = in_one_dialect(manifest, self._read)
        self.run: Json = manifest["run"]
        self.imported = self.run.get("producer") != "loccit"
        self.partial = self.run["coverage"] != "100"
        self._hashes = {
            entry["path"].removeprefix(".context/"): entry.get("sha256")
            for entry in (*manifest["notes"], *manifest.get("reports", []))
        }
        self.note_files = {n["source_path"]: n["path"].removeprefix(".context/") for n in manifest["notes"]}
        wanted = [*self.note_files.values(), "DIGEST.md", "CONFLICTS.md", "GLOSSARY.md", "index.json"]
        self.texts = {file: text for file in wanted if (text := self._intact(file)) is not None}
        self.altered = [file for file in wanted if file not in self.texts]
        for file in self.altered:
            print(f"Integrity error: .context/{file} is missing or altered, and withheld.", file=sys.stderr)
        self.index: Json = json.loads(self.texts.get("index.json", "{}"))
        sound = {path: file for path, file in self.note_files.items() if file in self.texts}
        self.notes = {path: read_note(self.texts[file]) for path, file in sound.items()}
        self.inbound = self._inbound()
        self._database = sqlite3.connect(":memory:")
        create_tables(self._database)
        for path, note in self.notes.items():
            add_passages(self._database, path, note.passages(path))

    def _read(self, file: str) -> bytes | None:
        path = (self._folder / file).resolve() if is_relative_inside(file) else None
        if not path or not path.is_relative_to(self._folder):
            return None
        return path.read_bytes() if path.is_file() else None

    def _intact(self, file: str) -> str | None:
        data = self._read(file)
        data = data and as_hashed(data, self._hashes.get(file))
        if data is None or self._hashes.get(file) not in (None, "", sha256_of(data)):
            return None
        text = data.decode("utf-8-sig", "replace")
        # Loccit masks secrets before it writes a note; another tool may have copied one.
        return mask_secrets(text) if self.imported and file.endswith(".md") else text

    def _inbound(self) -> dict[str, int]:
        counts: Counter[str] = Counter()
        for file in self._hashes:
            if _NOTES_RECORD.fullmatch(file):
                for line in filter(None, (self._intact(file) or "").split("\n")):
                    counts.update(json.loads(line)["refers_to"])
        if self.imported:
            for path, note in self.notes.items():
                words = {w.rpartition("/")[2] for r in note.references for w in _PATH_LIKE.findall(r.text)}
                counts.update(other for other in self.notes if other != path and Path(other).name in words)
        hot = [entry for entry in self.index.get("hot_files", []) if isinstance(entry, dict)]
        return {**counts, **{e["path"]: e.get("inbound_refs") or e.get("inbound") or 0 for e in hot}}

    def confidence(self, path: str) -> str:
        return "LOW" if self.partial or path not in self.notes else self.notes[path].confidence

    def search(self, query: str, top_k: int) -> list[Json]:
        return [
            {
                "note_path": f".context/{self.note_files[hit.path]}",
                "path": hit.path,
                "excerpt": hit.excerpt,
                "citation": hit.citation,
                "note_confidence": self.confidence(hit.path),
            }
            for hit in search_passages(self._database, query, top_k)
        ]

    def staleness(self) -> dict[str, Any]:
        times = (self.run.get(key) for key in ("finished_at", "generated_at", "started_at"))
        built = parse_timestamp(str(next(filter(None, times), "")))
        age, recorded = max((now() - built).days, 0) if built else None, self.index.get("staleness", {})
        return {
            "pack_age_days": age,
            "files_drifted": recorded.get("files_drifted", 0),
            "stale_warning": bool(recorded.get("stale_warning")) or (age or 0) >= _STALE_DAYS,
            "run_id": self.run.get("run_id"),
        }

    def warnings(self) -> list[str]:
        """What every reply must say."""
        gaps, warnings = self.run["gaps"], []
        if self.partial:
            listed = "; ".join(gap[:_LONGEST_GAP] for gap in gaps[:_GAPS_IN_WARNING]) or "none were named"
            if len(gaps) > _GAPS_IN_WARNING:
                listed += "; get_metrics lists the rest"
            warnings.append(
                f"⚠️ PARTIAL COVERAGE: this pack is incomplete, so its confidence is LOW. Gaps: {listed}."
            )
        if self.altered:
            files = ", ".join(f".context/{file}" for file in self.altered[:_GAPS_IN_WARNING])
            warnings.append(
                f"Integrity error: {len(self.altered)} missing or altered, and withheld: {files}."
            )
        return warnings
