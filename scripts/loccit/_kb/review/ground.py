"""The ground pass: checking the listed sources for drift, and noting it in the ledger."""

import os
import posixpath
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import TypedDict

from loccit._errors import LoccitError, RefusalError
from loccit._kb.files.pages import load_pages
from loccit._kb.files.project import Project, cell, today
from loccit._kb.files.prose import without_comments
from loccit._kb.files.provenance import NamedSource, has_scheme, known_sources, load_quotes, stamps
from loccit._kb.files.shapes import EVIDENCE, LEDGER, SOURCE_MAP, id_ranges
from loccit._kb.ledger import moves
from loccit._kb.ledger.closeout import MOST_IN_SUMMARY, bullets, capped, close_sibling
from loccit._kb.sources.candidates import expand, identify, locator_of
from loccit._kb.sources.drift import (
    DRIFTED,
    GONE,
    NEW,
    OPAQUE,
    UNCHANGED,
    Baseline,
    Drift,
    check_file,
    check_url,
    compare_text,
    compare_version,
)
from loccit._kb.sources.material import from_bytes, quotes_of
from loccit._store.markdown import code_span

GROUNDING = "ingest/grounding-sources.md"
_OPENING = (
    "# Grounding sources: one path, URL, MCP resource or short name a line. NONE turns grounding off.\n"
)
_PARALLEL_FETCHES = 8
_MOST_ACTIONS, _MOST_NAMES = 5, 10
# A list marker, a comment or a code fence.
_NOT_A_SOURCE = re.compile(r"^(?:[-*+]|\d+[.)])\s+|(?:^|\s)#(?:\s.*|$)|^#.*|^(?:```|~~~).*")
# A source written as a code span, in angle brackets, as a link or in quotation marks.
_WRAPPED = re.compile(r"`(.+)`|<(.+)>|\[.*\]\((.+)\)|\"(.+)\"")


@dataclass
class GroundRequest:
    sources: Sequence[str]
    everything: bool
    save: bool
    texts: Mapping[str, tuple[bytes, str]]
    """By source: the text that the agent fetched, and a file name that tells its format."""
    versions: Mapping[str, str]
    timeout: float


class SourceOutcome(TypedDict):
    source: str
    locator: str
    outcome: str
    detail: str
    broken: list[str]
    moved: dict[str, str]
    pages: list[str]


class _Checked(TypedDict):
    skipped: bool
    ok: bool
    outcomes: list[SourceOutcome]


class GroundResult(_Checked, total=False):
    """A skipped pass has none of these keys."""

    flags: list[str]
    closeout: str
    next_recommended_action: str


def listed_sources(project: Project) -> list[str]:
    lines = []
    for line in without_comments(project.read(GROUNDING) or "").split("\n"):
        text = _NOT_A_SOURCE.sub("", line.strip()).strip()
        wrapped = _WRAPPED.fullmatch(text)
        lines.append(next(filter(None, wrapped.groups())) if wrapped else text)
    return [line for line in lines if line]


def ground_sources(project: Project, request: GroundRequest, base: Path) -> tuple[GroundResult, list[str]]:
    project.require_scope()
    named = [*request.sources, *request.texts, *request.versions]
    lines = list(request.sources)
    flags: list[str] = []
    if request.everything:
        lines += _in_use(project, flags)
    elif not lines:
        lines = listed_sources(project)
    if [line.upper() for line in lines] == ["NONE"]:
        if request.save:
            _save_none(project)
        return {"skipped": True, "ok": True, "outcomes": []}, [
            "Grounding is turned off (NONE); nothing was checked."
        ]
    if not (lines or named or flags):
        if request.everything:
            raise RefusalError("No source is in use yet, so none can drift. Start with /ctx-kb-ingest.")
        raise RefusalError(
            f"No sources are listed in .context/{GROUNDING}. Which should be checked? Name them "
            "(--save keeps them there), use --all for every source in use, or answer NONE."
        )
    start = base if request.sources else project.root
    sources = _resolve(project, [line for line in lines if line.upper() != "NONE"], start, flags)
    sources |= _resolve(project, named[len(request.sources) :], base, flags)
    drifts = _check_all(project, list(sources.values()), request, base)
    with project.change():
        checked = identify(project, [source.locator for source in sources.values()])
        if request.save:
            _save(project, checked)
        return _record(project, list(zip(checked, drifts, strict=True)), flags)


def _in_use(project: Project, flags: list[str]) -> list[str]:
    known = known_sources(project)
    rows = (row for row in project.table(LEDGER).entries if moves.state_of(row) in moves.PROGRESS)
    names = dict.fromkeys(row.word("Source") for row in rows)
    for name in (name for name in names if name.casefold() not in known):
        flags.append(f"{code_span(name)} was not checked: the source map does not say where it is.")
    return [name for name in names if name.casefold() in known]


def _resolve(project: Project, lines: Sequence[str], base: Path, flags: list[str]) -> dict[str, NamedSource]:
    locators = []
    for line in lines:
        try:
            found = expand(project, [line], base, [])
            folder = locator_of(project, line, base)
            is_folder = not has_scheme(folder) and os.path.isdir(project.root / folder)  # noqa: PTH112
            locators += _in_folder(project, folder, found) if is_folder else found
        except LoccitError as error:
            flags.append(f"A listed source was not checked: {cell(str(error))}")
    return {source.locator: source for source in identify(project, locators)}


def _in_folder(project: Project, folder: str, present: list[str]) -> list[str]:
    """A folder's files and those that have left it, without the ones that a pass has set aside."""
    states: dict[str, set[str]] = {}
    for row in project.table(LEDGER).entries:
        states.setdefault(row.word("Source").casefold(), set()).add(moves.state_of(row))
    locators = dict.fromkeys(present)
    for key, source in known_sources(project).items():
        if states.get(key) and states[key] <= {"skipped", "superseded"}:
            locators.pop(source.locator, None)
        elif key in states and source.is_file and _is_below(source.locator, folder):
            locators[source.locator] = None
    return list(locators)


def _is_below(path: str, folder: str) -> bool:
    return not posixpath.relpath(path or "..", folder).startswith("..")


def _save_none(project: Project) -> None:
    with project.change():
        listed = [line.upper() for line in listed_sources(project)]
        if set(listed) - {"NONE"}:
            raise RefusalError(f".context/{GROUNDING} lists sources. Remove them to turn grounding off.")
        project.append(GROUNDING, "" if listed else "NONE\n", _OPENING)


def _save(project: Project, sources: list[NamedSource]) -> None:
    listed = set(listed_sources(project))
    new = [source.locator for source in sources if not {source.locator, source.name} & listed]
    project.append(GROUNDING, "".join(f"{locator}\n" for locator in new), _OPENING)


def _check_all(
    project: Project, sources: list[NamedSource], request: GroundRequest, base: Path
) -> list[Drift]:
    """Nothing is locked here, since a slow server must not hold up other commands."""
    quotes, rows = load_quotes(project), project.table(EVIDENCE).by_key
    evidence = moves.evidence_by_source(project)
    texts = {expand(project, [name], base, [])[0]: text for name, text in request.texts.items()}
    versions = {expand(project, [name], base, [])[0]: version for name, version in request.versions.items()}
    baselines = {}
    for source in sources:
        stamp = stamps(project).get(source.name, {})
        mapped = project.table(SOURCE_MAP).get(source.name)
        if stamp.get("sha256") or (mapped and mapped.word("Admission status").lower() == "admitted"):
            commits = {rows[row].word("sha") for row in evidence.get(source.name.casefold(), [])} - {"", "-"}
            baselines[source] = Baseline(source, stamp, quotes_of(source.name, quotes), sorted(commits))

    def check(source: NamedSource) -> Drift:
        baseline = baselines.get(source)
        if not baseline:
            is_missing = source.is_file and not (project.root / source.locator).exists()
            return Drift(GONE, "not found") if is_missing else Drift(NEW, "never ingested")
        if source.is_file:
            return check_file(project, baseline)
        if source.locator in texts:
            return compare_text(baseline, from_bytes(*texts[source.locator], "handed-over"))
        if source.locator in versions:
            return compare_version(baseline, versions[source.locator])
        if source.is_url:
            return check_url(baseline, request.timeout)
        return Drift(OPAQUE, "only the agent can reach it; hand over its text or its version")

    with ThreadPoolExecutor(_PARALLEL_FETCHES) as pool:
        remote = {source: pool.submit(check, source) for source in sources if source.is_url}
        return [remote[source].result() if source in remote else check(source) for source in sources]


def _record(
    project: Project, results: list[tuple[NamedSource, Drift]], flags: list[str]
) -> tuple[GroundResult, list[str]]:
    pages = load_pages(project) if any(drift.broken for _, drift in results) else []
    outcomes: list[SourceOutcome] = []
    updates, lines = [], []
    for source, drift in results:
        updates += _update_ledger(project, source, drift)
        _stamp_remote(project, source, drift)
        citing = [page.path for page in pages if page.citations.keys() & set(drift.broken)]
        lines.append(f"`{source.name}`: {_account(drift)}")
        if citing:
            flags.append(
                f"`{source.name}` has broken rows that are cited in {', '.join(map(code_span, citing))}."
            )
        outcomes.append(
            {
                "source": source.name,
                "locator": source.locator,
                "outcome": drift.outcome,
                "detail": drift.detail,
                "broken": drift.broken,
                "moved": dict(drift.moved),
                "pages": [f".context/{path}" for path in citing],
            }
        )
    sections = {
        "Inputs": bullets(f"`{source.name}`: {code_span(source.locator)}" for source, _ in results),
        "Refresh outcomes": bullets(lines),
        "Ledger updates": bullets(updates),
        "Flags": bullets(flags),
    }
    counts = Counter(drift.outcome for _, drift in results)
    notable = [
        line
        for line, (_, drift) in zip(lines, results, strict=True)
        if drift.outcome != UNCHANGED or drift.broken
    ]
    tally = ", ".join([f"Checked {len(results)}", *(f"{count} {what}" for what, count in counts.items())])
    shown = [*capped(notable), *flags[:MOST_IN_SUMMARY]]
    action = _next_action(project, results, flags)
    name, summary = close_sibling(project, "ground", sections, [tally, *bullets(shown, "")], action)
    result: GroundResult = {
        "skipped": False,
        "ok": not (notable or flags),
        "outcomes": outcomes,
        "flags": flags,
        "closeout": name,
        "next_recommended_action": action,
    }
    return result, summary


def _stamp_remote(project: Project, source: NamedSource, drift: Drift) -> None:
    """Keep what was found of a source that is no file, since the doctor and the site never fetch it."""
    if (
        source.is_file
        or drift.outcome not in (UNCHANGED, DRIFTED, GONE)
        or source.name not in stamps(project)
    ):
        return
    stamp = stamps(project)[source.name]
    stamp["change"] = "" if drift.outcome == UNCHANGED else f"was found {drift.outcome} on {today()}"
    if drift.was_compared:
        stamp["broken"] = drift.broken


def _account(drift: Drift) -> str:
    account = f"{drift.outcome} ({cell(drift.detail).rstrip('.')})"
    if drift.broken:
        account += f"; broken quotes: {id_ranges(drift.broken)}"
    if drift.moved:
        account += f"; moved quotes: {id_ranges(drift.moved)}"
    return account


def _update_ledger(project: Project, source: NamedSource, drift: Drift) -> list[str]:
    ledger, rows = project.table(LEDGER), moves.rows_of(project, source.name)
    note = f"Grounded {today()}: {_account(drift)}."
    if not rows and drift.outcome == NEW:
        stamps(project).setdefault(source.name, {"locator": source.locator, "kind": source.kind})
        action = moves.ingest_invocation([source.name], None)
        moves.write_row(
            project, None, source.name, {"State": "discovered", "Residue": note, "Next action": action}
        )
        return [f"`{source.name}`: absent → discovered"]
    updates = []
    for row in (row for row in rows if moves.state_of(row) != "superseded"):
        state, earlier = moves.state_of(row), moves.GROUNDING_NOTE.sub("", row.raw("Residue"))
        if drift.outcome == UNCHANGED:
            action = row.raw("Next action").removesuffix(" (superseded-pending)")
            moves.write_row(project, row, source.name, {"Residue": earlier or "none", "Next action": action})
            updates.append(f"`{source.name}` stays {state}; Updated renewed.")
            continue
        action = moves.ingest_invocation([source.name], next(iter(moves.topics_of(row)), None))
        if drift.outcome == OPAQUE and state == "comprehensive":
            action = row.raw("Next action") or action
        pending = " (superseded-pending)" if drift.outcome == DRIFTED and state == "comprehensive" else ""
        ledger.set(row, "Residue", f"{'' if earlier == 'none' else earlier} {note}")
        ledger.set(row, "Next action", action + pending)
        updates.append(f"`{source.name}` stays {state}{pending}; Residue and Next action set.")
    return updates


def _next_action(project: Project, results: list[tuple[NamedSource, Drift]], flags: list[str]) -> str:
    due = (
        source.name
        for source, drift in results
        if drift.outcome in (DRIFTED, NEW) or (drift.outcome == UNCHANGED and drift.broken)
    )
    actions = moves.ingest_again(project, due)
    if gone := [source.name for source, drift in results if drift.outcome == GONE]:
        actions.append(f"`/ctx-kb-ingest SOURCE`, with a successor to {', '.join(gone[:_MOST_NAMES])}")
    if opaque := [source.name for source, drift in results if drift.outcome == OPAQUE]:
        actions.append(f"`/ctx-kb-ground {' '.join(opaque[:_MOST_NAMES])}`, once it can be compared")
    if actions:
        return "; then ".join(actions[:_MOST_ACTIONS])
    return "mend the flags, then ground again" if flags else "none needed"
