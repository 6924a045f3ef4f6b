"""The audit files that a pass leaves: its closeout, the inbox and the log."""

import re
from collections.abc import Iterable, Mapping, Sequence
from datetime import timedelta

from loccit._kb.files.pages import topic_slugs
from loccit._kb.files.project import Project
from loccit._kb.ledger.pass_record import Pass, life_stage
from loccit._store.clock import now, timestamp
from loccit._store.markdown import scan_lines, shorten, yaml_scalar

CLOSEOUT_FOLDERS = ("ingest/closeouts", "archive/closeouts")
FRONTMATTER = ("sha", "branch", "mode", "pass-mode", "life-stage", "generated-at")
SIBLING_MODES = {"ask": "read-only", "ground": "refresh", "site-review": "mechanical"}
LOG = "ingest/SESSION_LOG.md"
INBOX = "ingest/INBOX.md"
PHASES = ("resolve", "synthesise", "reconcile", "closeout")
LOG_STATUSES = ("done", "partial", "blocked", "skipped-bootstrap")
# How many findings a summary shows. The closeout holds them all.
MOST_IN_SUMMARY = 30
_LONGEST_NOTE, _LONGEST_TOPIC_NOTE = 120, 78
# A commit hash that YAML cannot take for a number, and that so needs no quotes.
_PLAIN_COMMIT = re.compile(r"(?!0b)(?=.*[a-df])[0-9a-f]+")
_CLOSING_FENCE = re.compile(r"\s*(`{3,}|~{3,})\s*")


def bullets(items: Iterable[str], otherwise: str = "None.") -> list[str]:
    lines = [f"- {item}" for item in items]
    if not lines and otherwise:
        return [otherwise]
    return lines


def capped(findings: list[str]) -> list[str]:
    """As many findings as a summary shows, and where the rest are."""
    if len(findings) <= MOST_IN_SUMMARY:
        return findings
    return [*findings[:MOST_IN_SUMMARY], f"… and {len(findings) - MOST_IN_SUMMARY} more, in the closeout"]


def write_closeout(project: Project, header: Mapping[str, str], sections: Mapping[str, Sequence[str]]) -> str:
    """Write a new closeout, never over an old one, and return its file name."""
    paths = (path for folder in CLOSEOUT_FOLDERS for path in project.files(folder))
    # No two closeouts share a second, even across modes, so their names sort in the order they were written.
    taken = {path.rpartition("/")[2].partition("-")[0] for path in paths}
    moment = now()
    while (second := f"{moment:%Y%m%dT%H%M%SZ}") in taken:
        moment += timedelta(seconds=1)
    name = f"{second}-{header['mode']}-closeout.md"
    lines = ["---", *(f"{key}: {_scalar(value)}" for key, value in header.items())]
    lines += [f"generated-at: {timestamp(moment)}", "---", "", f"# {header['mode'].capitalize()} closeout"]
    for title, body in sections.items():
        lines += ["", f"## {title}"]
        if body:
            lines += ["", *body]
    project.write(f"{CLOSEOUT_FOLDERS[0]}/{name}", "\n".join(lines) + "\n")
    return name


def _scalar(value: str) -> str:
    return value if _PLAIN_COMMIT.fullmatch(value) else yaml_scalar(value)


def write_inbox(project: Project, summary: Iterable[str]) -> None:
    opening = [
        "# Inbox",
        "",
        "The summary of the last run. Each run replaces this file, so do not edit it.",
        "",
    ]
    project.write(INBOX, "\n".join([*opening, "````", *summary, "````"]) + "\n")


def close_sibling(
    project: Project, mode: str, sections: Mapping[str, Sequence[str]], findings: list[str], next_action: str
) -> tuple[str, list[str]]:
    """Close an ask, ground or site-review pass. Returns the closeout's name and the summary."""
    sha, branch = project.revision()
    header = {"sha": sha, "branch": branch, "mode": mode, "pass-mode": SIBLING_MODES[mode]}
    header["life-stage"] = life_stage(len(topic_slugs(project)))
    name = write_closeout(project, header, {**sections, "Next pass hint": [next_action]})
    summary = [*findings, "Closeout:", name, f"Next-recommended-action: {next_action}"]
    write_inbox(project, summary)
    return name, summary


def log(project: Project, record: Pass, phase: str, status: str, note: str) -> None:
    """Append one line, inside the closing code fence if the log has one."""
    if phase in ("synthesise", "closeout"):
        note = f"{','.join(record.topics) or record.mode}: {shorten(note, _LONGEST_TOPIC_NOTE)}"
    else:
        note = shorten(note, _LONGEST_NOTE)
    line = f"[{now():%Y-%m-%d %H:%M:%S} sha={record.sha} branch={record.branch}] "
    line += f"phase={phase} status={status} note={note}"
    record.logged.append(phase)
    text = project.read(LOG) or ""
    filled = [found for found in scan_lines(text) if found.text.strip()]
    if len(filled) > 1 and filled[-2].fenced and _CLOSING_FENCE.fullmatch(filled[-1].text):
        lines = text.split("\n")
        lines.insert(filled[-1].number - 1, line)
        project.write(LOG, "\n".join(lines))
    else:
        project.append(LOG, line + "\n", "# Session Log\n\n")


def log_resolution(project: Project, record: Pass, *, closing: bool = False) -> None:
    """Log the resolve phase once, when every source is decided or the pass ends."""
    waiting = record.decided("undecided")
    if "resolve" in record.logged or (waiting and not closing):
        return
    admitted = len(record.decided("admitted"))
    counts = {
        "skipped": len(record.decided("skipped", "unusable")),
        "pending": len(record.decided("overflow")),
    }
    note = ", ".join(
        [f"{admitted} admitted", *(f"{count} {what}" for what, count in counts.items() if count)]
    )
    log(project, record, "resolve", "partial" if waiting else "done", note)
