"""INDEX.md and GLOSSARY.md."""

from collections import defaultdict
from pathlib import PurePosixPath

from loccit._pack.folder.cross_index import hot_files, inbound_counts
from loccit._pack.model.notes import CLAIM_TYPES, NOTHING_ABSENT, Confidence, Note
from loccit._pack.model.status import Status
from loccit._pack.render.audit_reports import isolation_of, why_not_current
from loccit._pack.render.note_text import bullets
from loccit._pack.render.page import Block, View, page
from loccit._pack.stages.audits.scores import current, described
from loccit._store.markdown import escape, link, shorten, table
from loccit._work.order import Isolation, weakest

_MOST_BINARIES = 50
_LONGEST_PURPOSE = 200
_MOST_FILES_LINKED = 3


def glossary_report(view: View) -> str:
    lines = [
        f"**{escape(entry['term'])}** ({entry['files']} files): {escape(entry['line'])} — "
        + view.cite(entry["source"], entry["loc"])
        for entry in view.record.glossary
    ]
    return page(
        "Glossary", "Terms that three or more files use, each with one line of a source.", bullets(lines)
    )


def index_report(view: View, status: Status) -> str:
    notes, inbound = view.record.notes, inbound_counts(view.record.notes)
    about = {note.path: escape(shorten(note.about, _LONGEST_PURPOSE)) for note in notes}
    questions = [(note, line) for note in notes for line in (*note.open_questions, *note.disputes)]
    overall, reason = _confidence(view, status)
    not_covered = _not_covered(view)
    return page(
        f"Context Pack: {escape(view.name)}",
        bullets([*status.staleness_lines(), *_header(view, status)]),
        "## Summary",
        escape(view.record.digest["summary"]),
        "## Map",
        bullets(
            [link(name, f"parts/{name}/INDEX.md") + f": {state}" for name, state in status.parts.items()], ""
        ),
        *_map(view, about),
        *_not_read(status.binaries),
        "## Hot files",
        bullets(
            [f"{view.link(path)} — {inbound[path]} inbound — {about[path]}" for path in hot_files(inbound)]
        ),
        "## Orphans",
        bullets([view.link(path) for path, count in inbound.items() if not count]),
        "## Open questions",
        bullets([f"{view.link(note.path)}: {escape(line)}" for note, line in questions]),
        "## Corpus does NOT cover",
        "Each topic is missing from the files beside it. Another file may cover it." if not_covered else "",
        bullets(not_covered),
        "## Dangling references",
        bullets(
            [f"{escape(target)} — mentioned in {', '.join(by)}" for target, by in _dangling(view).items()]
        ),
        "## Gaps",
        bullets(list(map(escape, status.gaps)), "none"),
        "## Verification",
        "Coverage certifies these checks, not that the notes are free of error.",
        *_verification(status),
        "## Confidence",
        bullets([f"Overall: {overall}", f"Reason: {reason}"]),
    )


def pack_isolation(view: View) -> Isolation | None:
    """The weakest level that any worker behind the pack ran at; None if there was none."""
    levels = [note.isolation for note in view.record.notes if note.isolation]
    levels += [isolation_of(audit) for audit in view.record.audits.values() if audit.rounds]
    return weakest(levels) if levels else None


def _header(view: View, status: Status) -> list[str]:
    notes, audit = view.record.notes, current("self_test", view.record.audits, view.basis)
    writers = {
        "model": "a model",
        "extractive": "code, from the sources' own words",
        "imported": "another tool",
    }
    counts = {label: sum(note.origin == origin for note in notes) for origin, label in writers.items()}
    types = dict.fromkeys(
        kind for genre in sorted({note.genre for note in notes}) for kind in CLAIM_TYPES[genre]
    )
    if audit:
        accuracy = f"{described('self_test', audit)}; it is the self-test's rate"
    else:
        accuracy = why_not_current(view, "self_test")
    has_caught_up = status.staleness and status.staleness.drifted
    return [
        *(["This build took those changes in"] if has_caught_up else []),
        f"Generated: {status.finished_at}",
        f"Files: {len(notes)}",
        f"Coverage: {escape(status.coverage_text)}",
        *([] if status.staleness else ["Pack age: 0 days", f"Source drift: 0/{len(notes)} files"]),
        f"Measured accuracy: {accuracy}",
        "Notes written by: " + "; ".join(f"{label} ({count})" for label, count in counts.items() if count),
        f"Isolation of workers: {pack_isolation(view) or 'no worker took part'}",
        f"Domain: {view.settings.domain or 'none'}",
        f"Types: {' '.join(types)}",
    ]


def _map(view: View, about: dict[str, str]) -> list[Block]:
    folders: defaultdict[str, list[Note]] = defaultdict(list)
    for note in view.record.notes:
        folders[str(PurePosixPath(note.path).parent)].append(note)
    blocks: list[Block] = []
    for folder, notes in sorted(folders.items()):
        if len(folders) > 1:
            blocks.append(f"### {escape(folder)}/")
        blocks.append(bullets([f"{view.link(note.path)} — {about[note.path]}" for note in notes]))
    return blocks


def _not_read(binaries: list[str]) -> list[Block]:
    if not binaries:
        return []
    lines = list(map(escape, binaries[:_MOST_BINARIES]))
    if (rest := len(binaries) - _MOST_BINARIES) > 0:
        lines.append(f"{rest} more, in manifest.json")
    advice = "These are not read and do not count. To have a picture read, save it as PDF; unpack an archive."
    return ["### Binary files", advice, bullets(lines)]


def _dangling(view: View) -> dict[str, list[str]]:
    mentions = defaultdict(list)
    for entry in view.record.dangling:
        mentions[entry["target"]].append(f"{view.link(entry['source'])} ({entry['loc']})")
    return mentions


def _not_covered(view: View) -> list[str]:
    probe = current("omission_probe", view.record.audits, view.basis)
    soft = [item for item in (probe.items if probe else []) if item.detail["verdict"] == "named_absent"]
    entries = [(topic, note.path) for note in view.record.notes for topic in note.does_not_cover]
    entries += [(item.issue, view.notes[item.spots[0].note].path) for item in soft if item.issue]
    entries += [(f"{e['target']}, which is mentioned but absent", e["source"]) for e in view.record.dangling]
    topics: dict[str, tuple[str, list[str]]] = {}
    for topic, path in entries:
        if topic != NOTHING_ABSENT:
            topics.setdefault(topic.casefold().rstrip("."), (topic, []))[1].append(path)
    return [f"{escape(topic)} — {_links_or_count(view, paths)}" for topic, paths in topics.values()]


def _links_or_count(view: View, paths: list[str]) -> str:
    if len(paths) > _MOST_FILES_LINKED:
        return f"{len(paths)} files"
    return ", ".join(map(view.link, dict.fromkeys(paths)))


def _verification(status: Status) -> list[Block]:
    blocks: list[Block] = []
    for title, judged in (("### Checked by code", False), ("### Judged by a model", True)):
        rows = [
            [str(row.number), "✓" if row.passed else "✗", row.title, escape(row.summary)]
            for row in status.rows
            if row.judged == judged
        ]
        blocks += [title, table(["Row", "Result", "Check", "Evidence"], rows)]
    return blocks


def _confidence(view: View, status: Status) -> tuple[Confidence, str]:
    low = sum(note.confidence == "LOW" for note in view.record.notes)
    if status.coverage != "100":
        return "LOW", "Coverage is partial. Closing the gaps above would raise it."
    if low:
        return "MEDIUM", f"Every check passed, but {low} of the notes are LOW; they are named under Gaps."
    return (
        "HIGH",
        "Every check passed. The measured accuracy above outranks this and any note's own confidence.",
    )
