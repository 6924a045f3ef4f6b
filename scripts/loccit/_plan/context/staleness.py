"""Recording the sources of a context, and checking it against them later."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.context.conventions import built_conventions, conventions_hash
from loccit._plan.context.kept import select
from loccit._plan.inputs.docs import Library
from loccit._plan.inputs.findings import by_hand
from loccit._plan.inputs.project import Folder, Source
from loccit._plan.inputs.stored import Artifact
from loccit._store.files import Json, is_relative_inside, require_version
from loccit._store.markdown import yaml_scalar

SCHEMA_VERSION = 1

_SECOND = 10**9
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_TIME = re.compile(
    r"(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d)(?::(\d\d)(?:[.,](\d{1,9}))?)?\s*(?:(Z)|([+-]\d\d):?(\d\d)?)?)?"
)


class Stale(NamedTuple):
    artifact: str
    source: str
    recorded: str
    current: str

    def __str__(self) -> str:
        return (
            f"{self.artifact} is stale relative to {self.source} "
            f"(recorded: {self.recorded}, current: {self.current})."
        )


class Verdict(NamedTuple):
    path: str
    kind: str
    status: str  # fresh, stale, partial or missing
    stale: list[Stale]
    remedy: str

    @property
    def ok(self) -> bool:
        return self.status == "fresh"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.stale), self.remedy or f"{self.path} is up to date."])

    def as_json(self) -> Json:
        return {**self._asdict(), "stale": [entry._asdict() for entry in self.stale]}


def modified(source: Source) -> str:
    """In UTC, so that the time zone of whoever runs the command does not change the bytes."""
    return (_EPOCH + timedelta(seconds=source.mtime_ns // _SECOND)).isoformat()


def record_sources(sources: Iterable[Source], conventions: dict[str, str]) -> list[str]:
    """The frontmatter lines that `check_context` reads."""
    unique = {source.path: source for source in sources}
    times = {path: f'"{modified(source)}"' for path, source in unique.items()}
    # `at` ties a hash to its timestamp: a later stage that patches the time knows nothing of the hash.
    hashes = {path: f'{{sha256: "{s.sha256}", at: {s.mtime_ns // _SECOND}}}' for path, s in unique.items()}
    lines = _mapping("sources_mtime", times)
    if hashes:
        lines += _mapping("sources_hash", hashes)
    if conventions:
        lines += _mapping("conventions_hash", {path: f'"{digest}"' for path, digest in conventions.items()})
    return lines


def _mapping(key: str, entries: dict[str, str]) -> list[str]:
    lines = [f"  {yaml_scalar(path)}: {value}" for path, value in entries.items()]
    return [f"{key}:", *lines] if lines else [f"{key}: {{}}"]


def check_context(library: Library, folder: Folder, argument: str) -> Verdict:
    project, path = library.project, folder.context
    rerun = f"Run /plan-context {argument} to regenerate it."
    context = Artifact.at(project, path)
    if context is None:
        return Verdict(
            path, folder.kind, "missing", [], f"{path} does not exist. Run /plan-context {argument}."
        )
    require_version(context.header.fields, SCHEMA_VERSION, path)
    if context.is_partial:
        remedy = (
            f"{path} is partial, awaiting an inventory. Run /screen-inventory {argument}, then rerun "
            f"/plan-context {argument}.\n{by_hand(folder.inventory, 'inventory')}"
        )
        return Verdict(path, folder.kind, "partial", [], remedy)
    if "sources_mtime" not in context.header.fields:
        return Verdict(path, folder.kind, "stale", [], f"{path} records no sources_mtime. {rerun}")
    stale = changed_sources(context) + _changed_conventions(context)
    recorded = _entries(context, "sources_mtime")
    stale += [
        Stale(path, doc.path, "none", modified(doc.source))
        for doc in select(library, folder).docs
        if doc.path not in recorded
    ]
    return Verdict(path, folder.kind, "stale" if stale else "fresh", stale, rerun if stale else "")


def changed_sources(artifact: Artifact, below: str = "") -> list[Stale]:
    """The recorded sources (those whose path starts with `below`) that are missing or have changed."""
    hashes = _entries(artifact, "sources_hash")
    stale = []
    for path, recorded in _entries(artifact, "sources_mtime").items():
        if not path.startswith(below):
            continue
        moment = _parse_time(recorded) if isinstance(recorded, str) else None
        if moment is None:
            raise _damaged(artifact, "sources_mtime", f"the time of {path} is not ISO 8601")
        source = artifact.project.read(path)
        if source is None or _has_changed(source, moment, hashes.get(path)):
            current = modified(source) if source else "missing"
            if source and not moment.is_before(source):
                current += " with other content"
            stale.append(Stale(artifact.path, path, recorded, current))
    return stale


def _changed_conventions(context: Artifact) -> list[Stale]:
    project = context.project
    return [
        Stale(context.path, path, "its conventions", "other conventions" if project.read(path) else "missing")
        for path, digest in _entries(context, "conventions_hash").items()
        if conventions_hash(built_conventions(project, path)) != digest
    ]


def _entries(artifact: Artifact, key: str) -> Json:
    entries = artifact.header.fields.get(key) or {}
    if not isinstance(entries, dict) or not all(map(is_relative_inside, entries)):
        raise _damaged(artifact, key, "its keys must be paths inside the project")
    return entries


def _damaged(artifact: Artifact, key: str, cause: str) -> InputError:
    return InputError(
        f"ERROR: {artifact.path}:{artifact.header.line(key)}: {key} cannot be read: {cause}. "
        "Correct it, or regenerate the file with /plan-context."
    )


class _Moment(NamedTuple):
    ns: int
    precision_ns: int

    def is_before(self, source: Source) -> bool:
        return source.mtime_ns >= self.ns + self.precision_ns


def _parse_time(text: str) -> _Moment | None:
    match = _TIME.fullmatch(text.strip())
    if not match:
        return None
    date, minute, second, fraction, utc, offset_hours, offset_minutes = match.groups()
    offset = "+00:00" if utc else f"{offset_hours}:{offset_minutes or '00'}" if offset_hours else ""
    try:
        seconds = int(
            datetime.fromisoformat(f"{date}T{minute or '00:00'}:{second or '00'}{offset}").timestamp()
        )
    except (ValueError, OverflowError, OSError):
        return None
    if fraction:
        return _Moment(seconds * _SECOND + int(fraction.ljust(9, "0")), 10 ** (9 - len(fraction)))
    return _Moment(seconds * _SECOND, _SECOND * (1 if second else 60 if minute else 86_400))


def _has_changed(source: Source, moment: _Moment, hashed: object) -> bool:
    if isinstance(hashed, dict):
        if hashed.get("sha256") == source.sha256:
            return False
        if hashed.get("at") == str(moment.ns // _SECOND):
            return True
    return moment.is_before(source)
