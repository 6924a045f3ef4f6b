"""CHANGES.md: what the latest diff found and did."""

from dataclasses import dataclass, field

from loccit._pack.folder.cross_index import hot_files, inbound_counts
from loccit._pack.model.status import Status
from loccit._pack.render.finding_reports import lapsed_conflicts
from loccit._pack.render.note_text import bullets
from loccit._pack.render.page import View, page
from loccit._pack.stages.notes.reuse import Changes
from loccit._store.files import Json
from loccit._store.markdown import escape

_CROSS_INDEX_ROWS = (7, 8)


@dataclass
class Before:
    """What the report needs to know of the earlier pack."""

    built_at: str
    index: Json
    findings: Json = field(default_factory=dict)
    ask_misses: int = 0


def changes_report(view: View, status: Status, changes: Changes, before: Before) -> str:
    notes = {note.path: note for note in view.record.notes}

    def purpose(path: str) -> str:
        claim = notes[path].purpose
        return escape(notes[path].about) + (f" ({claim.place.loc})" if claim else "")

    modified = [
        *(
            f"{view.link(old.path)} — was: {escape(old.about)} — now: {purpose(old.path)}"
            for old in changes.modified
        ),
        *(f"{view.link(path)} — its text only moved, and the citations followed" for path in changes.moved),
        *(f"{view.link(new)} — renamed from {escape(old)}" for old, new in changes.renamed),
    ]
    touched = [
        *changes.added,
        *(note.path for note in changes.modified),
        *changes.moved,
        *changes.invalidated,
    ]
    touched += [new for _, new in changes.renamed]
    faulty = {problem.path for row in status.rows for problem in row.problems}
    is_indexed = all(row.passed for row in status.rows if row.number in _CROSS_INDEX_ROWS)
    checks = [f"{'✗' if path in faulty else '✓'} {view.link(path)}" for path in sorted(touched)]
    return page(
        f"Changes since {before.built_at}",
        f"## Added ({len(changes.added)})",
        bullets([f"{view.link(path)} — {purpose(path)}" for path in changes.added]),
        f"## Modified ({len(modified)})",
        bullets(modified),
        f"## Deleted ({len(changes.deleted)})",
        bullets([f"{escape(note.path)} — {escape(note.about)}" for note in changes.deleted]),
        "## Impact",
        bullets(_impact(view, changes, before, set(touched))),
        "## Re-verification",
        bullets(
            [
                *checks,
                f"{'✓' if is_indexed else '✗'} Cross-index",
                f"Coverage: {escape(status.coverage_text)}",
            ]
        ),
    )


def _impact(view: View, changes: Changes, before: Before, touched: set[str]) -> list[str]:
    inbound, conflicts = inbound_counts(view.record.notes), view.record.conflicts
    were_orphans = set(before.index.get("orphans", []))
    were_dangling = {entry["target"] for entry in before.findings.get("dangling", [])}
    waiting = [note.path for note in view.record.notes if note.stale]
    lists = {
        "Hot files changed": [view.link(path) for path in hot_files(inbound) if path in touched],
        "New orphans": [
            view.link(path) for path, count in inbound.items() if not count and path not in were_orphans
        ],
        "New dangling references": sorted(
            {escape(e["target"]) for e in view.record.dangling if e["target"] not in were_dangling}
        ),
        "Invalidated notes": [
            *(f"{view.link(path)} ({reason})" for path, reason in changes.invalidated.items()),
            *(f"{view.link(path)} (awaits a model)" for path in waiting),
        ],
    }
    return [
        *(f"{label}: {', '.join(entries) or 'none'}" for label, entries in lists.items()),
        f"Conflicts: {len(conflicts['items'])}, were {before.index.get('conflicts_count', 0)}",
        *map(escape, lapsed_conflicts(conflicts)),
        f"Ask-mode gaps discovered since last build: {before.ask_misses}",
    ]
