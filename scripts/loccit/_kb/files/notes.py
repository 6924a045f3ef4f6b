"""Quick findings, parked for the next ingest pass."""

import re
from typing import TypedDict

from loccit._kb.files.project import Project, require_text
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.clock import timestamp
from loccit._store.markdown import escape, one_line, unescape

FINDINGS = "ingest/findings.md"
# A note's first line: "- [time] text", or "- time sha=…" with its text on the lines below.
_OPENING = re.compile(r"[-*] +(?:\[([^\]]+)\] *(.*)|(\d{4}-\S+(?: \d[\d:]+)?) +sha=.*)")


class Note(TypedDict):
    time: str
    text: str


def add_finding(project: Project, text: str) -> str:
    require_text(text, "The note")
    project.require_setup()
    sha, branch = project.revision()
    moment = timestamp()
    body = [f"  | {escape(line)}" for line in mask_secrets(text).splitlines() if line.strip()]
    with project.change():
        project.append(
            FINDINGS, "\n".join([f"- {moment} sha={sha} branch={branch}", *body, ""]), "# Findings\n\n"
        )
    return moment


def read_findings(project: Project) -> list[Note]:
    findings: list[Note] = []
    for line in (project.read(FINDINGS) or "").split("\n"):
        if opening := _OPENING.fullmatch(line):
            findings.append({"time": opening[1] or opening[3], "text": opening[2] or ""})
        elif findings and line[:1].isspace() and line.strip():
            words = unescape(line.strip().removeprefix("|"))
            findings[-1]["text"] = one_line(f"{findings[-1]['text']} {words}")
    return findings
