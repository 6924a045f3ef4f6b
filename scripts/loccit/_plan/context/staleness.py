"""Recording the sources of a context, and checking it against them later."""

import re
from collections.abc import Iterable
from datetime import datetime, timedelta, timezone
from typing import Literal, NamedTuple

from loccit._errors import InputError
from loccit._plan.context.conventions import built_conventions, conventions_hash
from loccit._plan.context.history import is_as_committed_with
from loccit._plan.context.kept import select
from loccit._plan.inputs.artifacts import Artifact
from loccit._plan.inputs.decisions_docs import DecisionsLibrary
from loccit._plan.inputs.project import PlanningFile, WorkFolder
from loccit._plan.stops import by_hand
from loccit._store.files import Json, is_relative_inside, require_version
from loccit._store.markdown import yaml_scalar

SCHEMA_VERSION = 1

# Times are counted in nanoseconds, as the file system gives them.
_FRACTION_DIGITS = 9
_SECOND = 1_000_000_000
_MINUTE = 60 * _SECOND
_DAY = 24 * 60 * _MINUTE
_EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
_ISO_TIME = re.compile(
    r"""(?P<date>\d{4}-\d\d-\d\d)
    (?:[T ](?P<minute>\d\d:\d\d)
       (?::(?P<second>\d\d)(?:[.,](?P<fraction>\d{1,9}))?)?
       \s*(?:(?P<utc>Z)|(?P<offset_hours>[+-]\d\d):?(?P<offset_minutes>\d\d)?)?
    )?""",
    re.VERBOSE,
)


class StaleSource(NamedTuple):
    artifact: str
    source: str
    recorded: str
    current: str

    def __str__(self) -> str:
        return (
            f"{self.artifact} is stale relative to {self.source} "
            f"(recorded: {self.recorded}, current: {self.current})."
        )


class Freshness(NamedTuple):
    path: str
    kind: str
    status: Literal["fresh", "stale", "partial", "missing"]
    stale: list[StaleSource]
    remedy: str

    @property
    def ok(self) -> bool:
        return self.status == "fresh"

    def __str__(self) -> str:
        return "\n".join([*map(str, self.stale), self.remedy or f"{self.path} is current."])

    def as_json(self) -> Json:
        return {**self._asdict(), "stale": [entry._asdict() for entry in self.stale]}


def modified(source: PlanningFile) -> str:
    """In UTC, so that the time zone of whoever runs the command does not change the bytes."""
    return (_EPOCH + timedelta(seconds=source.mtime_ns // _SECOND)).isoformat()


def record_sources(sources: Iterable[PlanningFile], conventions: dict[str, str]) -> list[str]:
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


def check_context(library: DecisionsLibrary, folder: WorkFolder, argument: str) -> Freshness:
    project, path = library.project, folder.context
    rerun = f"Run /plan-context {argument} to regenerate it."
    context = Artifact.at(project, path)
    if context is None:
        return Freshness(
            path, folder.kind, "missing", [], f"{path} does not exist. Run /plan-context {argument}."
        )
    require_version(context.header.fields, SCHEMA_VERSION, path)
    if context.is_partial:
        remedy = (
            f"{path} is partial, awaiting an inventory. Run /screen-inventory {argument}, then rerun "
            f"/plan-context {argument}.\n{by_hand(folder.inventory, 'inventory')}"
        )
        return Freshness(path, folder.kind, "partial", [], remedy)
    if "sources_mtime" not in context.header.fields:
        return Freshness(path, folder.kind, "stale", [], f"{path} records no sources_mtime. {rerun}")
    stale = changed_sources(context) + _changed_conventions(context)
    recorded = _entries(context, "sources_mtime")
    stale += [
        StaleSource(path, doc.path, "none", modified(doc.source))
        for doc in select(library, folder).docs
        if doc.path not in recorded
    ]
    if stale:
        return Freshness(path, folder.kind, "stale", stale, rerun)
    return Freshness(path, folder.kind, "fresh", [], "")


def changed_sources(artifact: Artifact, below: str = "") -> list[StaleSource]:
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
        if source is None or _has_changed(artifact, source, moment, hashes.get(path)):
            current = modified(source) if source else "missing"
            if source and not moment.is_before(source):
                current += " with other content"
            stale.append(StaleSource(artifact.path, path, recorded, current))
    return stale


def _changed_conventions(context: Artifact) -> list[StaleSource]:
    project = context.project
    return [
        StaleSource(
            context.path, path, "its conventions", "other conventions" if project.read(path) else "missing"
        )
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
    """A recorded time. One written to the minute stands for all of that minute."""

    ns: int
    precision_ns: int

    def is_before(self, source: PlanningFile) -> bool:
        return source.mtime_ns >= self.ns + self.precision_ns


def _parse_time(text: str) -> _Moment | None:
    match = _ISO_TIME.fullmatch(text.strip())
    if not match:
        return None
    clock = f"{match['minute'] or '00:00'}:{match['second'] or '00'}"
    try:
        ns = int(datetime.fromisoformat(f"{match['date']}T{clock}{_offset(match)}").timestamp()) * _SECOND
    except (ValueError, OverflowError, OSError):
        return None
    if fraction := match["fraction"]:
        precision = 10 ** (_FRACTION_DIGITS - len(fraction))
        return _Moment(ns + int(fraction) * precision, precision)
    if match["second"]:
        return _Moment(ns, _SECOND)
    return _Moment(ns, _MINUTE if match["minute"] else _DAY)


def _offset(time: re.Match[str]) -> str:
    """The offset from UTC as Python 3.10 reads it. Empty for a local time."""
    if time["utc"]:
        return "+00:00"
    if time["offset_hours"]:
        return f"{time['offset_hours']}:{time['offset_minutes'] or '00'}"
    return ""


def _has_changed(artifact: Artifact, source: PlanningFile, moment: _Moment, hashed: object) -> bool:
    """The hash decides, unless a later stage has patched the time since the hash was taken."""
    if isinstance(hashed, dict):
        if hashed.get("sha256") == source.sha256:
            return False
        if hashed.get("at") == str(moment.ns // _SECOND):
            return True
    if not moment.is_before(source):
        return False
    if not is_as_committed_with(artifact, source):
        return True
    message = f"{source.path} has a newer time, and counts as unchanged because git has the same text for it "
    artifact.project.warn(artifact.path, 1, f"{message}in this file's last commit.", "cosmetic")
    return False
