"""The closing report of a build, from the pack as it is published."""

from loccit._pack.model.layout import quoted
from loccit._pack.model.row import coverage_text
from loccit._pack.model.staleness import Staleness
from loccit._pack.stored.open import Pack
from loccit._program import program
from loccit._store.markdown import one_line
from loccit._work.workflow import Finished

_HOT_FILES_NAMED = 3


def closing(pack: Pack, staleness: Staleness | None, *, changed: bool, notices: list[str]) -> Finished:
    total = len(pack.note_files)
    cached = pack.run["files_skipped_cached"] if changed else total
    hot = [entry["path"] for entry in pack.index["hot_files"]]
    lines = staleness.lines() if staleness else []
    if not changed:
        lines.append(f"no changes since {pack.built_at}")
    if changed or pack.gaps:
        lines += [
            f"Scanned: {total} files ({total - cached} new/changed, {cached} from cache)",
            f"Coverage: {coverage_text(pack.coverage, pack.run['coverage_reason'])}",
            f"Index: {pack.folder / 'INDEX.md'}",
            f"Hot files: {', '.join(hot[:_HOT_FILES_NAMED]) or 'none'}",
            f"Open questions: {pack.index['open_questions_count']}",
            f"Gaps: {len(pack.gaps) or 'none'}",
        ]
        if pack.coverage == "100":
            lines.append("Every check passed, but the audits take samples: INDEX.md gives their rates.")
    summary = {
        "run_id": pack.run_id,
        "changed": changed,
        "coverage": pack.coverage,
        "gaps": pack.gaps,
        "files_scanned": total,
        "files_skipped_cached": cached,
        "index": str(pack.folder / "INDEX.md"),
        "hot_files": hot,
        "open_questions": pack.index["open_questions_count"],
        "staleness": staleness.to_json() if staleness else pack.index["staleness"],
        "metrics": pack.index["metrics"],
        "isolation": pack.run["isolation"],
        "usage": pack.run["usage"] if changed else {},
    }
    notices = list(notices)
    if staleness and staleness.warning:
        notices.append(staleness.warning)
    if changed:
        notices += _left_out(pack)
        notices.append(f"To see each claim beside its source: {program()} review {quoted(pack.root)} --open")
    return Finished(summary, "\n".join(map(one_line, lines)), 0, notices)


def _left_out(pack: Pack) -> list[str]:
    counts = {
        "excluded paths": len(pack.excluded),
        "binary files": len(pack.binaries),
        "files of earlier output": len(pack.manifest["prior_run_artifacts"]),
    }
    listed = ", ".join(f"{label}: {count}" for label, count in counts.items() if count)
    return [f"Left out ({listed}). `{program()} scan` names each, with the reason."] if listed else []
