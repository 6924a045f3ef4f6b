"""The manifests of deep-context in one shape. Generated servers embed this: standard library only.

A model wrote them, by one of two descriptions of the format, so they vary more than either says.
"""

import re
from collections.abc import Callable
from typing import Any

from loccit._store.files import sha256_of

# No file has this hash, so a note that the manifest left out is withheld, and saved before an upgrade.
_UNVOUCHED = "unlisted"
_PATH_FIELD = re.compile(r"""^path:[ \t]*["']?(.+?)["']?[ \t]*\r?$""", re.MULTILINE)


def in_one_dialect(manifest: dict[str, Any], read: Callable[[str], bytes | None]) -> dict[str, Any]:
    """`manifest` with `run`, `source_files` and `notes` as in schema 1.0. `read` gives a file of the pack."""
    run = {**manifest, **manifest.get("run", {})}
    if run.get("producer") == "loccit":
        return manifest
    gaps = run.get("gaps") or manifest.get("gaps") or []
    run["gaps"] = [
        ": ".join(map(str, gap.values())) if isinstance(gap, dict) else str(gap)
        for gap in (gaps if isinstance(gaps, list) else [gaps])
        if gap != "none"
    ]
    run["coverage"] = "100" if str(run.get("coverage")).rstrip("%") in ("100", "100.0") else "partial"
    sources = _listed(manifest["source_files"] if "source_files" in manifest else manifest["files"])
    paths, notes = {source["path"] for source in sources}, {}
    for note in _listed(manifest.get("notes", [])):
        file = note["path"].removeprefix(".context/")
        source = note.get("source_path") or file.removeprefix("files/").removesuffix(".md")
        if source not in paths and (
            stated := _PATH_FIELD.search((read(file) or b"").decode(errors="replace"))
        ):
            source = stated[1]
        notes[source.removeprefix("./")] = {**note, "source_path": source.removeprefix("./")}
    for source in sources:
        path, file = source["path"], f"files/{source['path']}.md"
        if path not in notes and not source.get("skipped") and read(file) is not None:
            sha256 = _UNVOUCHED if "notes" in manifest else ""
            notes[path] = {"path": file, "sha256": sha256, "source_path": path}
    return {**manifest, "run": run, "source_files": sources, "notes": list(notes.values())}


def as_hashed(data: bytes, sha256: str | None) -> bytes:
    """A file of a pack as it was written, if all that happened to it is git's conversion of line ends."""
    if sha256 and b"\r\n" in data and sha256_of(written := data.replace(b"\r\n", b"\n")) == sha256:
        return written
    return data


def _listed(entries: Any) -> list[dict[str, Any]]:
    """Entries as a list, although some manifests key them by path, and with plain paths and hashes."""
    if isinstance(entries, dict):
        entries = [
            {"path": path, **(entry if isinstance(entry, dict) else {"sha256": entry})}
            for path, entry in entries.items()
        ]
    return [
        {
            **entry,
            "path": entry["path"].removeprefix("./"),
            "sha256": (entry.get("sha256") or "").lower().removeprefix("sha256:") or None,
        }
        for entry in entries
    ]
