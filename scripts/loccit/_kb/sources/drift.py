"""Whether one source is still what was read."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from loccit._kb.files.dates import iso_date
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import NamedSource, QuoteRecord, Stamp
from loccit._kb.sources.fetch import FetchError, Response, fetch
from loccit._kb.sources.git_history import matches_commit
from loccit._kb.sources.material import Material, QuoteChanges, current_hash, from_bytes, read_file, recheck
from loccit._sources.document import UnreadableError

UNCHANGED, DRIFTED, GONE, OPAQUE, NEW = "unchanged", "drifted", "gone", "freshness opaque", "new to kb"


@dataclass
class Baseline:
    """What the knowledge base holds about a source."""

    source: NamedSource
    stamp: Stamp
    quotes: list[QuoteRecord]
    commits: list[str]


@dataclass
class Drift:
    outcome: str
    detail: str
    broken: list[str] = field(default_factory=list)
    moved: Mapping[str, str] = field(default_factory=dict)
    was_compared: bool = False
    """Whether the quotes were looked for, so that `broken` is the whole truth."""


def _with_quotes(outcome: str, detail: str, changes: QuoteChanges) -> Drift:
    return Drift(outcome, detail, *changes, was_compared=True)


def _gone(baseline: Baseline, detail: str) -> Drift:
    return _with_quotes(GONE, detail, QuoteChanges([quote["id"] for quote in baseline.quotes], {}))


def check_file(project: Project, baseline: Baseline) -> Drift:
    locator, known = baseline.source.locator, baseline.stamp.get("sha256")
    try:
        sha256 = current_hash(project, locator)
        if known:
            is_same = sha256 == known
            detail = "same hash as when it was read" if is_same else "its hash has changed"
        else:
            verdicts = [matches_commit(project, locator, commit) for commit in baseline.commits]
            is_same = False not in verdicts
            if is_same and (not verdicts or None in verdicts):
                return Drift(OPAQUE, "no hash was kept, and git has no cited commit to compare with")
            detail = f"{'same as in' if is_same else 'differs from'} commit {', '.join(baseline.commits)}"
        # Even in an unchanged file every quote is looked for: grounding takes no record on trust.
        quotes: list[QuoteRecord] = [{**quote, "sha256": ""} for quote in baseline.quotes]
        changes = recheck(read_file(project, locator), quotes) if quotes else QuoteChanges([], {})
    except UnreadableError as error:
        return _gone(baseline, error.reason) if error.reason == "not found" else Drift(OPAQUE, error.reason)
    return _with_quotes(UNCHANGED if is_same else DRIFTED, detail, changes)


def check_url(baseline: Baseline, timeout: float) -> Drift:
    try:
        reply = fetch(baseline.source.locator, timeout=timeout, validators=baseline.stamp)
        drift = _compare_reply(baseline, reply)
    except FetchError as error:
        return _gone(baseline, error.reason) if error.gone else Drift(OPAQUE, error.reason)
    except UnreadableError as error:
        return Drift(OPAQUE, error.reason)
    asked_for = baseline.source.locator.partition("#")[0]
    if reply.body is not None and reply.url.rstrip("/") != asked_for.rstrip("/"):
        drift.detail += f"; redirected to {reply.url}"
    return drift


def _compare_reply(baseline: Baseline, reply: Response) -> Drift:
    if reply.body is None:
        known = QuoteChanges(baseline.stamp.get("broken_when_read", []), {})
        return _with_quotes(UNCHANGED, "the server confirms the recorded validator", known)
    if baseline.stamp.get("origin") == "fetched":
        return compare_text(baseline, from_bytes(reply.body, reply.file_name, "fetched"))
    # The text was handed over or never kept, so this download cannot be compared with it word for word.
    dated, modified = iso_date(baseline.source.dated), reply.modified_on
    if reply.etag and reply.etag.removeprefix("W/").strip('"') == baseline.source.dated.strip('"'):
        return Drift(UNCHANGED, "its ETag equals Dated")
    if not (dated and modified):
        return Drift(OPAQUE, "there is no validator to compare with Dated")
    if modified[: len(dated)] <= dated:
        return Drift(UNCHANGED, f"last modified {modified}, not after {dated}")
    changes = recheck(from_bytes(reply.body, reply.file_name, "fetched"), baseline.quotes)
    return _with_quotes(DRIFTED, f"last modified {modified}, after {dated}", changes)


def compare_text(baseline: Baseline, material: Material) -> Drift:
    changes = recheck(material, baseline.quotes)
    known = baseline.stamp.get("sha256")
    if not known:
        return Drift(OPAQUE, "its earlier text was not kept")
    if material.sha256 == known:
        return _with_quotes(UNCHANGED, "same text as when it was read", changes)
    return _with_quotes(DRIFTED, "its text has changed", changes)


def compare_version(baseline: Baseline, version: str) -> Drift:
    known = baseline.stamp.get("version") or baseline.source.dated
    if version == known:
        return Drift(UNCHANGED, f"still version {version}")
    if iso_date(version) and iso_date(known):
        is_newer = iso_date(version)[: len(iso_date(known))] > iso_date(known)
        return Drift(DRIFTED if is_newer else UNCHANGED, f"stamped {version}, against {known}")
    if not known or iso_date(known):
        return Drift(OPAQUE, f"stamped {version}, but no earlier version is recorded")
    return Drift(DRIFTED, f"version {version}, was {known}")
