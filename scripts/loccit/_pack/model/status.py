"""The outcome of a build: its gate and its gaps."""

from dataclasses import dataclass, field

from loccit._pack.model.row import Row, coverage_of, coverage_text
from loccit._pack.model.staleness import Staleness

_REASONS_NAMED = 2


@dataclass
class Status:
    run_id: str
    started_at: str
    finished_at: str
    rows: list[Row]
    gaps: list[str]
    files_scanned: int
    files_cached: int
    # How far the pack that this one replaces had fallen behind; None for a first build.
    staleness: Staleness | None = None
    # For a split pack: a line on each part.
    parts: dict[str, str] = field(default_factory=dict)
    binaries: list[str] = field(default_factory=list)
    # Whether an audit ran on an earlier state of these notes.
    once_audited: bool = False

    @property
    def coverage(self) -> str:
        return coverage_of(self.rows)

    @property
    def reason(self) -> str:
        """Why coverage is partial, in a few words."""
        failed = [row for row in self.rows if not row.passed]
        reasons = []
        if any(row.needs_model for row in failed):
            since = " since they changed" if self.once_audited else ""
            reasons.append(f"no model has audited these notes{since}")
        reasons += [row.summary for row in failed if not row.needs_model]
        more = f"; and {len(reasons) - _REASONS_NAMED} more" if len(reasons) > _REASONS_NAMED else ""
        return "; ".join(reasons[:_REASONS_NAMED]) + more

    @property
    def coverage_text(self) -> str:
        return coverage_text(self.coverage, self.reason)

    def staleness_lines(self) -> list[str]:
        return self.staleness.lines() if self.staleness else []
