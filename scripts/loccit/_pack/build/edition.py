"""Turning a record into the files of a pack, with the gate derived from those very files."""

from collections.abc import Callable
from dataclasses import dataclass, field

from loccit._pack.gate.derive import disclosures, gaps_of
from loccit._pack.model import layout
from loccit._pack.model.row import Row
from loccit._pack.model.staleness import Staleness
from loccit._pack.model.status import Status
from loccit._pack.privacy.policy import REDACTION_REPORT, redaction_report_blocks
from loccit._pack.render.audit_reports import (
    anchors_report,
    omissions_report,
    red_team_report,
    self_test_report,
)
from loccit._pack.render.changes import Before, changes_report
from loccit._pack.render.finding_reports import conflicts_report, digest_report
from loccit._pack.render.index import glossary_report, index_report
from loccit._pack.render.manifest import index_json, manifest
from loccit._pack.render.page import View, page
from loccit._pack.stages.notes.reuse import Changes
from loccit._sources.folder.survey import Survey
from loccit._store.clock import timestamp
from loccit._store.files import Json, dump_json, sha256_of, to_bytes


@dataclass
class Occasion:
    """Facts about the build itself."""

    started_at: str
    usage: Json = field(default_factory=dict)
    # Extraction orders: all of them, and those that succeeded only on a retry.
    batches: tuple[int, int] = (0, 0)
    staleness: Staleness | None = None
    before: Before | None = None


class Edition:
    """The files of one pack, by their paths relative to its manifest, in the order in which to publish."""

    def __init__(self, view: View, survey: Survey, changes: Changes) -> None:
        self.view = view
        self.survey = survey
        self.changes = changes
        self.files: dict[str, bytes] = {}
        self.hashes: dict[str, str] = {}
        reports: dict[str, Callable[[View], str]] = {
            "DIGEST.md": digest_report,
            "CONFLICTS.md": conflicts_report,
            "GLOSSARY.md": glossary_report,
            "RED_TEAM.md": red_team_report,
            "SELF_TEST.md": self_test_report,
            "OMISSIONS.md": omissions_report,
            **({"ANCHORS.md": anchors_report} if view.settings.anchors else {}),
        }
        for name, report in reports.items():
            self._add_report(name, report(view))
        self.disclosed = disclosures(view, survey)

    def add(self, name: str, content: str | bytes) -> None:
        self.files[name] = to_bytes(content)
        self.hashes[name] = sha256_of(self.files[name])

    def _add_report(self, name: str, markdown: str) -> None:
        self.add(name, self.view.redactor.guard_lines(markdown))

    def close(
        self, rows: list[Row], occasion: Occasion, prefix: str = "", parts: dict[str, str] | None = None
    ) -> Status:
        """Add the files that state the gate's result, the manifest last."""
        view, survey = self.view, self.survey
        status = Status(
            run_id=f"{occasion.started_at}+{survey.digest}",
            started_at=occasion.started_at,
            finished_at=timestamp(),
            rows=rows,
            gaps=gaps_of(rows, self.disclosed),
            files_scanned=len(view.record.notes),
            files_cached=len(self.changes.kept),
            staleness=occasion.staleness,
            parts=parts or {},
            binaries=survey.binaries,
            once_audited=any(audit.basis != view.basis for audit in view.record.audits.values()),
        )
        self._add_report("INDEX.md", index_report(view, status))
        self.add(layout.INDEX_JSON, dump_json(index_json(view, status, survey, occasion.batches)))
        if occasion.before:
            self._add_report("CHANGES.md", changes_report(view, status, self.changes, occasion.before))
        if view.redactor.redacts and not prefix:
            self.add(
                REDACTION_REPORT,
                page("Redaction", *redaction_report_blocks(view.settings, status.finished_at)),
            )
            self.add(layout.IDENTIFIERS, view.redactor.remembered())
        self.add(
            layout.MANIFEST, dump_json(manifest(view, status, survey, self.hashes, prefix, occasion.usage))
        )
        return status
