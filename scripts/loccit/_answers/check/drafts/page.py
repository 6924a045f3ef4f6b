"""A checked draft as a review page: each statement marked by its verdict, beside its evidence."""

from collections import Counter

from loccit._answers.check.drafts import wording
from loccit._answers.check.drafts.inputs import Draft, Gathered
from loccit._answers.check.records import Checked, Report
from loccit._review.evidence import CitedSources
from loccit._review.page import frame_of, render_page
from loccit._review.records import DraftSummary, ShownStatement
from loccit._review.source import IMPORTANT, USEFUL, ShownSource
from loccit._store.files import fingerprint

_KEY_LENGTH = 10


def page_of(draft: Draft, report: Report, gathered: Gathered, notices: list[str], *, medical: bool) -> bytes:
    """It carries the sources that a statement's evidence or findings name; of a medical folder, none."""
    volumes, sources = gathered.sources.volumes, CitedSources()
    named = {entry.path for c in report.statements for entry in c.evidence}
    named |= {finding.path for c in report.statements for finding in c.findings if finding.path}
    for path in [] if medical else sorted(named & volumes.keys()):
        sources.add(path, ShownSource.of(volumes[path], gathered.files[path]))
    # A statement keeps its key when the draft changes around it, and its tick until any source changes.
    read = fingerprint(sorted(volume.sha256 for volume in volumes.values()))
    seen: Counter[str] = Counter()
    statements = []
    for checked in report.statements:
        text = checked.statement.text
        seen[text] += 1
        key = fingerprint([text, seen[text]], _KEY_LENGTH)
        statements.append(_statement(checked, key, read, sources, medical=medical))
    if medical and gathered.notices:
        # The first notices give the folders' paths, which may name a patient.
        notices = ["Some files were not used. The command named them.", *notices[len(gathered.notices) :]]
    place = min(gathered.files.values()).parent
    summary: DraftSummary = {
        **frame_of(draft.name, place, None, [], medical=medical),
        "kind": "draft",
        "files": sources.entries(),
        "statements": statements,
        "account": [*wording.summary(draft, report), *notices],
    }
    return render_page(summary, *sources.bodies_and_images())


def _statement(
    checked: Checked, key: str, read: str, sources: CitedSources, *, medical: bool
) -> ShownStatement:
    statement, weight = checked.statement, IMPORTANT if checked.is_faulty else USEFUL
    return {
        "id": key,
        "basis": fingerprint([key, read, checked.verdict, checked.is_faulty], _KEY_LENGTH),
        "text": statement.text,
        "loc": statement.loc,
        "block": statement.block,
        "form": statement.form,
        "verdict": checked.verdict,
        "reason": checked.reason,
        "read": checked.read,
        "findings": [(f.check, f.message, "" if medical else f.path or "") for f in checked.findings],
        "passages": [
            sources.passage(key, e.path, e.span, e.citation, None if medical else e.quote, weight)
            for e in checked.evidence
        ],
    }
