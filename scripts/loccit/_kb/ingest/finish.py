"""Finishing or aborting an ingest pass."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from loccit._errors import RefusalError
from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import tally
from loccit._kb.evidence.rows import CHECK_VALUES, FROM_PACK, tags_of
from loccit._kb.files.bands import overruled
from loccit._kb.files.checks import finding_line
from loccit._kb.files.pages import LONGEST_SUBJECT, Page, index_path, load_page, load_pages
from loccit._kb.files.project import Project, cell, require_text
from loccit._kb.files.provenance import page_stamps
from loccit._kb.files.shapes import CONTRADICTIONS, EVIDENCE, id_ranges
from loccit._kb.ingest import coverage, page_status
from loccit._kb.ingest.breaker import (
    RUBRIC_FAILED,
    Answer,
    Verdict,
    hand_written_rows,
    judge_pages,
    overrule_rubric,
    rubric_cause,
)
from loccit._kb.ingest.report import Closed, Outcome, close
from loccit._kb.ledger.adjacency import adjacent_topics
from loccit._kb.ledger.moves import evidence_by_source
from loccit._kb.ledger.pass_record import Pass, continuing
from loccit._kb.ledger.topics import reindex
from loccit._store.markdown import shorten

_MOST_FAULTS_SHOWN = 20
_LONGEST_NAME_LIST = 600
_LONGEST_SCOPE = 160


@dataclass
class Judgment:
    """What only the author of the pass can say."""

    rubric: dict[str, Answer]
    subject: str | None
    residue: Mapping[str, str]
    complete: Sequence[str]
    hints: Sequence[str]
    human_revised: bool


def finish_pass(project: Project, judgment: Judgment, *, rehearse: bool = False) -> Closed:
    judgment.subject = judgment.subject and require_text(judgment.subject, "The subject")
    if len(judgment.subject or "") > LONGEST_SUBJECT:
        raise RefusalError(f"The subject is over {LONGEST_SUBJECT} characters. Shorten it.")
    with continuing(project, rehearse=rehearse) as record:
        _require_decisions(record)
        outcome = Outcome(record)
        _check_statements(project, outcome)
        if record.mode == "topic-page" and not outcome.is_empty:
            _finish_pages(project, outcome, judgment)
        _settle(project, outcome, judgment)
        outcome.hints += map(cell, judgment.hints)
        return close(project, outcome)


def abort_pass(project: Project, reason: str, recommended_mode: str | None) -> Closed:
    reason = require_text(reason, "The reason")
    with continuing(project) as record:
        return abort_within(project, record, reason, recommended_mode)


def abort_within(project: Project, record: Pass, reason: str, recommended_mode: str | None) -> Closed:
    """Close the pass with a partial closeout. Whatever it already wrote stays."""
    outcome = Outcome(record, aborted=reason, recommended_mode=recommended_mode or record.mode)
    outcome.hints.append(
        f"Aborted: {cell(reason).rstrip('.')}. Recommended mode: {outcome.recommended_mode}."
    )
    if record.mode == "topic-page":
        outcome.verdicts = [judge_pages(project, record, slug) for slug in record.topics]
        for verdict in outcome.verdicts:
            verdict.causes = ["aborted"]
    _settle(
        project,
        outcome,
        Judgment(rubric={}, subject=None, residue={}, complete=[], hints=[], human_revised=False),
    )
    return close(project, outcome)


def _require_decisions(record: Pass) -> None:
    waiting = record.decided("undecided")
    if waiting and not record.is_full:
        names = shorten(", ".join(source.name for source in waiting), _LONGEST_NAME_LIST)
        raise RefusalError(f"Not yet judged against the scope: {names}. Admit or skip each, then finish.")
    for source in waiting:
        source.decision = "overflow"


def _finish_pages(project: Project, outcome: Outcome, judgment: Judgment) -> None:
    record = outcome.record
    outcome.verdicts = [judge_pages(project, record, slug) for slug in record.topics]
    outcome.rubric = overrule_rubric(project, record, judgment.rubric)
    neighbours = adjacent_topics(project, record)
    written = [each for each in outcome.verdicts if project.read_bytes(index_path(each.slug)) is not None]
    for verdict in written:
        _note_links(project, record, verdict)
        page_status.add_pointers(project, record, verdict.slug, neighbours)
        page_status.list_questions(project, record, verdict.slug)
        revised = judgment.human_revised
        for standing in page_status.set_status(
            project, record, verdict.slug, judgment.subject, revised=revised
        ):
            old = "new" if verdict.is_new else standing.old_band or "new"
            if old != standing.band:
                record.drift.append(f"`{standing.path}` {old} → {standing.band}: {standing.why}.")
            outcome.hints += page_status.stale_hints(standing)
    _lower_others(project, outcome)
    causes = _validate(project, outcome) if written else []
    for verdict in outcome.verdicts:
        verdict.causes += causes
        verdict.has_uncited = bool(outcome.meaning and outcome.meaning["uncited"])
        outcome.hints[:0] = [f"`{verdict.slug}` is deferred: {cause}" for cause in verdict.causes]


def work_of(project: Project, record: Pass) -> tuple[list[Page], list[str]]:
    """The pages and rows that a pass answers for. In a page's pass, a pack's row counts once it is cited."""
    rows, settled = project.table(EVIDENCE).by_key, overruled(project)
    minted = [row for row in record.minted if row in rows and row not in settled]
    if record.mode != "topic-page":
        return [], minted
    pages = [page for slug in record.topics for page in load_pages(project, slug)]
    return pages, [row for row in minted if FROM_PACK not in tags_of(rows[row])]


def _check_statements(project: Project, outcome: Outcome) -> None:
    record = outcome.record
    if record.mode == "triage" or outcome.is_empty:
        return
    pages, minted = work_of(project, record)
    checks = Checks(project, [*minted, *(row for page in pages for row in page.citations)])
    results = checks.of_all(pages, minted)
    outcome.meaning = tally(results)
    flags = [result.finding() for result in results if result.is_flagged]
    outcome.hints += [cell(finding_line(flag)) for flag in flags[:_MOST_FAULTS_SHOWN]]
    if len(flags) > _MOST_FAULTS_SHOWN:
        outcome.hints.append(f"`loccit kb judge` lists all {len(flags)} flagged statements.")
    if record.mode == "evidence-only" and outcome.meaning["failed"]:
        outcome.unmet.append(f"{outcome.meaning['failed']} claim(s) failed their check.")


def _note_links(project: Project, record: Pass, verdict: Verdict) -> None:
    for page in (load_page(project, path) for path in verdict.changed):
        for target in sorted(page.links - set(record.linked_before)):
            if ":/" not in target:
                record.note_added("links", f"{page.path} → {target}")


def _lower_others(project: Project, outcome: Outcome) -> None:
    record = outcome.record
    for standing in page_status.lower_other_pages(project, record):
        change = f"`{standing.path}` {standing.old_band} → {standing.band}: {standing.why}."
        if record.may_write("pages"):
            record.drift.append(change)
        else:
            outcome.hints.append(f"Still to lower: {change}")


def _validate(project: Project, outcome: Outcome) -> list[str]:
    """Reindex, build the site and weigh the rubric. Returns the causes that defer every topic."""
    from loccit._kb.site.build import stage_site

    try:
        reindex(project)
        site = stage_site(project)
        faults = [finding_line(finding) for finding in site.faults]
        for page in (page for slug in outcome.record.topics for page in load_pages(project, slug)):
            if page.path in site.withheld:
                outcome.hints.append(f"The site omits `{page.path}`: {site.withheld[page.path]}.")
    except RefusalError as error:
        faults = [str(error)]
    outcome.hints += [f"Site build: {cell(fault)}" for fault in faults[:_MOST_FAULTS_SHOWN]]
    causes = [f"site build failed with {len(faults)} fault(s)"] if faults else []
    if cause := rubric_cause(outcome.rubric):
        causes.append(cause)
    failed, uncited = (outcome.meaning["failed"], outcome.meaning["uncited"]) if outcome.meaning else (0, 0)
    if failed:
        causes.append(f"{failed} statement(s) failed their check")
    if any(cause.startswith(RUBRIC_FAILED) for cause in causes):
        outcome.validation = f"deferred ({RUBRIC_FAILED})"
    elif causes:
        outcome.validation = f"deferred ({causes[0]})"
    elif uncited:
        # Like a TBD-cite, this caps the page and does not defer it.
        outcome.validation = f"deferred ({uncited} sentence(s) cite no evidence)"
    else:
        outcome.validation = "passed"
    return causes


def _settle(project: Project, outcome: Outcome, judgment: Judgment) -> None:
    """Bring the ledger up to date, and note what the next pass should know."""
    record = outcome.record
    residue = {record.source(name).name: text for name, text in judgment.residue.items()}
    complete = {record.source(name).name for name in judgment.complete}
    verdicts = {verdict.slug: verdict for verdict in outcome.verdicts}
    for source in record.decided("admitted"):
        verdict = verdicts.get(record.topic_of(source) or "")
        left = residue.get(source.name, "")
        coverage.update_row(project, record, source, verdict, left, complete=source.name in complete)
        if source.unread_parts and record.mode != "triage":
            outcome.hints.append(f"`{source.name}` has {len(source.unread_parts)} unread part(s).")
    coverage.leave_for_later(project, record)
    if record.mode == "topic-page":
        outcome.neighbours = adjacent_topics(project, record)
        for page in (page for slug in record.topics for page in load_pages(project, slug)):
            # An abort sets no Status, so a person's earlier edit must still show at the next pass.
            if not (outcome.aborted or outcome.is_empty) or not page_status.was_revised(
                project, record, page
            ):
                page_stamps(project)[page.path] = page.fingerprint
    else:
        _check_pageless(project, outcome)
    outcome.hints += _loose_ends(project, outcome)


def _check_pageless(project: Project, outcome: Outcome) -> None:
    record = outcome.record
    edited = [
        page.path for page in load_pages(project) if record.pages_before.get(page.path) != page.fingerprint
    ]
    if edited:
        outcome.unmet.append(f"A {record.mode} pass writes no pages, but these changed: {', '.join(edited)}.")
    if record.mode != "evidence-only":
        return
    rows = evidence_by_source(project)
    if bare := [source.name for source in record.decided("admitted") if source.name.casefold() not in rows]:
        outcome.unmet.append(f"No claims were recorded from {', '.join(bare)}.")
    _lower_others(project, outcome)
    if disputed := record.added.get(CONTRADICTIONS.name):
        outcome.hints.append(f"{', '.join(disputed)} needs a topic-page pass, to bring the pages into line.")


def _loose_ends(project: Project, outcome: Outcome) -> list[str]:
    record, rows = outcome.record, project.table(EVIDENCE).by_key
    hints = [
        f"`{s.name}` could not be used: {cell(s.reason).rstrip('.')}." for s in record.decided("unusable")
    ]
    if outcome.is_empty:
        scope = cell(shorten(project.require_scope(), _LONGEST_SCOPE))
        skipped = record.decided("skipped", "unusable")
        hints += [f"`{s.name}` was skipped ({cell(s.reason)}). The scope: “{scope}”" for s in skipped]
    if doubted := [row for row in record.reread if row in rows and CHECK_VALUES in tags_of(rows[row])]:
        hints.append(f"{id_ranges(doubted)}: the claim has a number or date that its cited text lacks.")
    if by_hand := hand_written_rows(project, record):
        hints.append(f"{id_ranges(by_hand)} appeared during the pass without a checked quote.")
    return hints
