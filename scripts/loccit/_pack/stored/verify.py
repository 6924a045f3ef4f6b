"""Deriving a pack's coverage again, from the sources and the recorded evidence. It trusts no cache."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from loccit._errors import LoccitError
from loccit._evidence.finding import Finding
from loccit._pack.folder.cross_index import CrossIndex, Directory
from loccit._pack.gate.case import Case
from loccit._pack.gate.derive import derive_gate, derive_parent_gate
from loccit._pack.model import layout
from loccit._pack.model.record import Record, parent_record
from loccit._pack.model.row import Row, coverage_of
from loccit._pack.model.staleness import Staleness
from loccit._pack.render.manifest import aggregates, audit_metrics
from loccit._pack.render.page import View
from loccit._pack.stored.open import Pack
from loccit._sources.folder.activity import counted
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey

# These rows repeat what the comparison of hashes has already said.
_HASH_ROWS = (2, 16)


@dataclass
class Verification:
    coverage: str
    staleness: Staleness
    findings: list[Finding]
    rows: list[Row] = field(default_factory=list)


def finding_line(finding: Finding) -> str:
    place = f"{finding.path}: " if finding.path else ""
    return f"{place}{finding.message} [{finding.check}]"


def verify(pack: Pack, *, require_full: bool = False) -> Verification:
    survey = pack.take_survey()
    staleness = pack.staleness(survey)
    findings = [*_drift(staleness), *_alterations(pack)]
    rows: list[Row] = []
    if pack.imported:
        findings += _unresolved_citations(pack, survey)
    else:
        try:
            view, rows = _derive(pack, survey)
            findings += list(_untruths(pack, view, rows, is_altered=bool(findings)))
        except LoccitError as error:
            findings.append(Finding.error("evidence", layout.CONTEXT, str(error)))
        except (KeyError, TypeError, IndexError, ValueError, AttributeError) as error:
            problem = f"the evidence does not hold together ({type(error).__name__}: {error}). Build again."
            findings.append(Finding.error("evidence", layout.CONTEXT, problem))
    is_full = pack.coverage == "100" and not findings and (pack.imported or coverage_of(rows) == "100")
    if require_full and (pack.imported or not is_full):
        cause = "is only as its producer reported it" if is_full else "is partial"
        fix = "Close the gaps in INDEX.md, and build with a model (--worker claude)."
        findings.append(
            Finding.error(
                "coverage", layout.CONTEXT, f"full coverage is required, and this pack's {cause}. {fix}"
            )
        )
    return Verification("100" if is_full else "partial", staleness, findings, rows)


def _drift(staleness: Staleness) -> Iterator[Finding]:
    for paths, what in (
        (staleness.modified, "changed"),
        (staleness.added, "added"),
        (staleness.deleted, "gone or left out"),
    ):
        yield from (
            Finding.error("source", path, f"{what} since the pack was built. Build again.") for path in paths
        )


def _alterations(pack: Pack) -> Iterator[Finding]:
    notes = set(pack.note_files.values())
    for file in pack.altered():
        what = "missing" if pack.read(file) is None else "edited since the pack was built"
        yield Finding.error(
            "note" if file in notes else "report",
            f"{layout.CONTEXT}/{file}",
            f"{what}. Build again to restore it.",
        )
    required = [] if pack.imported else [layout.INDEX_JSON, layout.FINDINGS, *layout.REPORTS]
    for file in required:
        if file not in pack.hashes:
            yield Finding.error(
                "report", f"{layout.CONTEXT}/{file}", "the manifest has no hash for it. Build again."
            )


def _derive(pack: Pack, survey: Survey) -> tuple[View, list[Row]]:
    shelf = Shelf(pack.root, None)
    directory = Directory.of(survey)
    directory.once_left_out = [entry["path"].rstrip("/") for entry in pack.manifest["excluded"]]

    def gate_of(part: Pack, its_survey: Survey) -> tuple[View, list[Row]]:
        view = View(part.name, part.load_own_record(), part.settings, part.note_files, pack.redactor)
        volumes = shelf.read(its_survey.sources)
        shelf.clear()
        cross = CrossIndex(directory, volumes)
        return view, derive_gate(Case(view, its_survey, volumes, cross, part.read, part.hashes, part.gaps))

    if not pack.is_split:
        return gate_of(pack, survey)
    records: list[Record] = []
    gates = []
    claimed = {path for part in pack.parts[1:] for path in part.sources}
    for position, part in enumerate(counted("Verifying parts", pack.parts, len(pack.parts))):
        # The first part answers for any file that no other has, so that none escapes the gate.
        sources = [
            s for s in survey.sources if (s.path in part.sources if position else s.path not in claimed)
        ]
        view, rows = gate_of(part, survey.part(sources))
        records.append(view.record)
        gates.append(rows)
    view = View(
        pack.name,
        parent_record(records, pack.load_own_record()),
        pack.settings,
        pack.note_files,
        pack.redactor,
    )
    return view, derive_parent_gate(gates, view, survey, pack.read, pack.hashes)


def _untruths(pack: Pack, view: View, rows: list[Row], *, is_altered: bool) -> Iterator[Finding]:
    """Where the pack says more for itself than the evidence does."""
    admitted = pack.run.get("failed_rows", []) if pack.coverage != "100" else []
    for row in rows:
        if is_altered and row.number in (1, *_HASH_ROWS):
            continue
        for problem in row.problems:
            is_disclosed = row.number in admitted and (
                row.judged or row.needs_model or str(problem) in pack.gaps
            )
            if not is_disclosed:
                yield Finding.error(f"row {row.number}", problem.path, problem.message)
    manifest, index = (f"{layout.CONTEXT}/{file}" for file in (layout.MANIFEST, layout.INDEX_JSON))
    if pack.coverage == "100" and coverage_of(rows) != "100":
        yield Finding.error(
            "coverage", manifest, "it states a coverage of 100, which the evidence does not earn."
        )
    if pack.is_intact(layout.INDEX_JSON):
        stated = {
            **pack.index.get("metrics", {}),
            "coverage": pack.index.get("coverage"),
            "gaps": pack.index.get("gaps"),
        }
        for key, value in {**audit_metrics(view), "coverage": pack.coverage, "gaps": pack.gaps}.items():
            if stated.get(key, value) != value:
                yield Finding.error(
                    "metrics", index, f"its {key} disagrees with the manifest or the evidence."
                )
        if pack.index.get("aggregates") != aggregates(view):
            yield Finding.error("row 19", index, "its aggregates are not the totals that the evidence gives.")
    says_full = "\n- Coverage: 100%\n" in pack.text("INDEX.md")
    if says_full and pack.coverage != "100":
        yield Finding.error(
            "coverage",
            f"{layout.CONTEXT}/INDEX.md",
            "it states a coverage of 100%, and the manifest does not.",
        )


def _unresolved_citations(pack: Pack, survey: Survey) -> Iterator[Finding]:
    """Only citations of lines can be checked: another tool numbers the paragraphs of a page its own way."""
    volumes = Shelf(pack.root, None).read(survey.sources)
    for note in pack.load_record().notes:
        volume = volumes.get(note.path)
        if volume and volume.sha256 == note.sha256 and volume.document.kind == "text":
            for claim in note.claims:
                for loc in claim.place.loc.split(","):
                    if loc.strip().startswith("L") and not volume.document.locate(loc.strip()):
                        yield Finding.error(
                            "citation", note.path, f"its note cites ({loc.strip()}), which is not there."
                        )
