"""A checked draft in words: for the terminal, and as Markdown."""

from collections.abc import Iterator

from loccit._answers.check.drafts.inputs import SIGNATURE, Draft
from loccit._answers.check.records import Checked, Report
from loccit._store.markdown import escape, shorten, table
from loccit._store.wording import counted

_SHOWN = 300
_QUOTES_SHOWN = 2
_UNJUDGED_SHOWN = 10


def summary(draft: Draft, report: Report) -> list[str]:
    """What was found and how far that can be relied on, with what was skipped beside it."""
    sound = [checked.verdict for checked in report.statements if not checked.is_faulty]
    lines = [
        f"{counted(len(report.statements), 'statement')}: {report.counts['faulty']} faulty, "
        f"{sound.count('supported')} supported, {sound.count('unjudged')} unjudged with no finding, "
        f"{sound.count('no_claim')} with no claim."
    ]
    read = report.read
    if report.audit is None:
        lines.append(
            f"{SIGNATURE} {counted(read.files, 'file')}, by code alone. Meaning was not judged, so no "
            "statement has passed. To have it judged, add --worker claude."
        )
    else:
        lines.append(
            f"{SIGNATURE} {counted(read.files, 'file')}. The judge read {len(read.whole)} whole and "
            f"{len(read.in_part)} in part."
        )
        lines += _audit_lines(report)
    lines += [f"Could not read all of {path}: {reason}" for path, reason in read.unreadable.items()]
    lines += [f"Not checked, because it could not be read: {draft.name}, {gap}" for gap in draft.unread]
    return lines


def _audit_lines(report: Report) -> Iterator[str]:
    caught, cleared = report.rates
    if caught and cleared:
        yield f"It caught {caught} of the plants (false items), and passed {cleared} of the controls."
    if report.audit and not report.audit.counts:
        yield "An audit is void: its judge twice failed its plants or controls. Its verdicts were discarded."
    if report.judge_failed:
        yield "Some statements got no verdict. Run the check again, perhaps with a stronger --model."


def remarks(checked: Checked) -> list[str]:
    """What is wrong with a statement, and the source's words that the judge went by."""
    lines = checked.objections()
    if checked.verdict == "contradicted":
        for found in checked.evidence[:_QUOTES_SHOWN]:
            lines.append(f'{found.path} ({found.citation}): "{shorten(found.quote, 2 * _SHOWN)}"')
    elif checked.verdict == "unsupported":
        lines[-1] += f" ({checked.read})" if checked.read else ""
    return lines


def left_unjudged(report: Report) -> list[Checked]:
    """Those that a worker was asked about in vain."""
    open_ = [c for c in report.statements if c.verdict == "unjudged" and not c.is_faulty]
    return open_ if report.audit else []


def plain(draft: Draft, report: Report) -> str:
    """The summary comes first too, since a host cuts long output at its end."""
    faulty = [checked for checked in report.statements if checked.is_faulty]
    first, *rest = summary(draft, report)
    lines = [f"{draft.name}: {first}", ""]
    for checked in faulty:
        lines.append(f"{checked.statement.loc}: {shorten(checked.statement.text, _SHOWN)}")
        lines += [*(f"  {remark}" for remark in remarks(checked)), ""]
    unjudged = left_unjudged(report)
    for checked in unjudged[:_UNJUDGED_SHOWN]:
        lines.append(f"{checked.statement.loc}: {shorten(checked.statement.text, _SHOWN)}")
        lines += [f"  unjudged: {checked.reason}", ""]
    if len(unjudged) > _UNJUDGED_SHOWN:
        lines += [f"… and {len(unjudged) - _UNJUDGED_SHOWN} more unjudged; --json gives all.", ""]
    return "\n".join([*lines, *rest])


def markdown(draft: Draft, report: Report) -> str:
    blocks = [f"# Check of {escape(draft.name)}", *map(escape, summary(draft, report))]
    if faulty := [checked for checked in report.statements if checked.is_faulty]:
        blocks.append("## Faults")
    for checked in faulty:
        blocks += [f"### {escape(checked.statement.loc)}", f"> {escape(checked.statement.text)}"]
        blocks.append("\n".join(f"- {escape(remark)}" for remark in remarks(checked)))
    rows = [
        [c.statement.loc, c.statement.text, _standing(c), _grounds(c, is_judged=bool(report.audit))]
        for c in report.statements
    ]
    headings = ["Place", "Statement", "Result", "Evidence"]
    blocks += ["## Every statement", "\n".join(table(headings, [map(escape, row) for row in rows]))]
    return "\n\n".join(blocks) + "\n"


def _standing(checked: Checked) -> str:
    if not checked.findings:
        return checked.verdict
    return f"faulty: {', '.join(dict.fromkeys(finding.check for finding in checked.findings))}"


def _grounds(checked: Checked, *, is_judged: bool) -> str:
    quotes = [f'"{shorten(e.quote, _SHOWN)}" ({e.path}, {e.citation})' for e in checked.evidence]
    return checked.reason if is_judged and checked.verdict == "unjudged" else "; ".join(quotes)
