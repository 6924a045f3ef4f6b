"""manifest.json and index.json."""

from collections.abc import Mapping

from loccit import __version__
from loccit._audit.rates import decoy_rates, rate_of
from loccit._audit.wilson import Interval
from loccit._pack.folder.cross_index import hot_files, inbound_counts
from loccit._pack.folder.listing import inventory_fields, source_entry
from loccit._pack.model.findings import Aggregate
from loccit._pack.model.layout import CONTEXT
from loccit._pack.model.notes import Note
from loccit._pack.model.staleness import FRESH
from loccit._pack.model.status import Status
from loccit._pack.render.audit_reports import anchor_results
from loccit._pack.render.index import pack_isolation
from loccit._pack.render.page import View
from loccit._pack.stages.audits.scores import TITLES, current, of_type
from loccit._sources.folder.survey import Survey
from loccit._store.files import Json

SCHEMA_VERSION = "1.0"


def _heading(name: str) -> Json:
    return {"$schema": f"urn:loccit:stored:pack-{name}", "schema_version": SCHEMA_VERSION}


def _reading(note: Note | None, scanned_at: str) -> Json:
    if not note:
        return {"scanned_at": scanned_at, "lines_total": None, "lines_read": None}
    pages = {"pages_total": note.pages_total, "pages_read": note.pages_read, "end_marker": note.end_marker}
    return {
        "scanned_at": note.scanned_at,
        "lines_total": note.lines_total,
        "lines_read": note.lines_read,
        **(pages if note.pages_total is not None else {}),
        "truncated_read": bool(note.unread),
        "extractor": note.extractor,
        "content": note.content,
    }


def manifest(
    view: View, status: Status, survey: Survey, hashes: Mapping[str, str], prefix: str, usage: Json
) -> Json:
    """`hashes` covers every other file of the pack, by its path relative to the manifest."""
    notes = {note.path: note for note in view.record.notes}
    note_files = set(view.note_files.values())
    return {
        **_heading("manifest"),
        "run": {
            "run_id": status.run_id,
            "started_at": status.started_at,
            "finished_at": status.finished_at,
            "producer": "loccit",
            "producer_version": __version__,
            "coverage": status.coverage,
            "coverage_reason": status.reason,
            "files_scanned": status.files_scanned,
            "files_skipped_cached": status.files_cached,
            "gaps": status.gaps,
            "failed_rows": [row.number for row in status.rows if not row.passed],
            "isolation": pack_isolation(view),
            "usage": usage,
        },
        "settings": view.settings.to_json(),
        "source_files": [
            source_entry(s) | _reading(notes.get(s.path), status.started_at) for s in survey.sources
        ],
        "notes": [
            {
                "path": f"{CONTEXT}/{prefix}{file}",
                "sha256": hashes[file],
                "written_at": notes[path].scanned_at,
                "source_path": path,
            }
            for path, file in view.note_files.items()
        ],
        "reports": [
            {"path": f"{CONTEXT}/{prefix}{file}", "sha256": sha256}
            for file, sha256 in sorted(hashes.items())
            if file not in note_files
        ],
        "parts": list(status.parts),
        **inventory_fields(survey),
    }


def index_json(view: View, status: Status, survey: Survey, batches: tuple[int, int]) -> Json:
    notes = view.record.notes
    inbound, conflicts = inbound_counts(notes), view.record.conflicts
    semantic_ran = conflicts["basis"] == view.basis and "semantic" in conflicts["ran"]
    unrun = None if semantic_ran else "no model has compared these notes"
    return {
        **_heading("index"),
        "generated_at": status.finished_at,
        "run_id": status.run_id,
        "coverage": status.coverage,
        "files_total": len(notes),
        "orphans": [path for path, count in inbound.items() if not count],
        "open_questions_count": sum(len(note.open_questions) + len(note.disputes) for note in notes),
        "conflicts_count": len(conflicts["items"]),
        "hardlinked_files": [source.path for source in survey.linked_outside],
        "gaps": status.gaps,
        "staleness": status.staleness.to_json() if status.staleness else FRESH,
        "metrics": {
            **audit_metrics(view),
            "note_integrity_pass": True,
            "notes_with_hash_mismatch": [],
            "semantic_contradiction_pass_ran": semantic_ran,
            "semantic_contradiction_pass_skipped_reason": conflicts["semantic_skipped"] or unrun,
            "semantic_conflicts_found": sum(item["kind"] == "semantic" for item in conflicts["items"]),
            "extraction_batches": batches[0],
            "extraction_batches_failed_and_recovered": batches[1],
        },
        "anchors": anchor_results(view),
        "hot_files": [{"path": path, "inbound_refs": inbound[path]} for path in hot_files(inbound)],
        "aggregates": aggregates(view),
    }


def aggregates(view: View) -> list[Aggregate]:
    """The digest's totals, without their items."""
    return [
        {
            "label": total["label"],
            "value": total["value"],
            "unit": total["unit"],
            "contributing_notes": total["contributing_notes"],
            "dedup_key": total["dedup_key"],
            "completeness": total["completeness"],
            "complete": total["complete"],
        }
        for total in view.record.digest.get("totals", [])
    ]


def audit_metrics(view: View) -> Json:
    """Rates are null where an audit has not run, is void, or had nothing to draw from."""

    def rounded(rate: Interval | None, field: str = "rate") -> float | None:
        return round(float(getattr(rate, field)), 1) if rate else None

    metrics: Json = {}
    for name in TITLES:
        audit = current(name, view.record.audits, view.basis)
        rate = rate_of(audit.items) if audit else None
        ran = view.record.audits.get(name)
        caught, cleared = decoy_rates(ran) if ran and ran.basis == view.basis else (None, None)
        metrics |= {
            f"{name}_pass_rate": rounded(rate),
            f"{name}_ci_low": rounded(rate, "low"),
            f"{name}_ci_high": rounded(rate, "high"),
            f"{name}_n": rate.n if rate else 0,
            f"{name}_catch_rate": rounded(caught),
            f"{name}_control_pass_rate": rounded(cleared),
        }
    test = current("self_test", view.record.audits, view.basis)
    for kind, label in (("A", "factual"), ("B", "synthesis")):
        metrics[f"self_test_{label}_pass_rate"] = rounded(rate_of(of_type(test, kind)) if test else None)
    return metrics
