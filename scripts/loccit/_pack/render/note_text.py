"""A note as Markdown, and back. The parser also takes the dialects of deep-context."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._pack.model.layout import GENERATED_BY
from loccit._pack.model.notes import Claim, Note
from loccit._store.files import Json
from loccit._store.markdown import escape, frontmatter, heading, scan_lines, unescape
from loccit._store.markdown.frontmatter_scanner import split_frontmatter

SECTIONS = (
    "Purpose",
    "Key content",
    "References out",
    "Does NOT cover",
    "Open questions",
    "TODO/FIXME/HACK",
    "Confidence",
)
NONE = "(none)"

_INSIDE = r"(?:[^()]|\([^()]*\))+"
_LEADING = re.compile(rf"\((?:([a-z]+):)? ?({_INSIDE})\) *(.*)")
_ANYWHERE = re.compile(r"\(((?:L\d|p\d|¶\d|slide \d|cell \d|[^()!]+![A-Z]+\d)[^()]*)\)")
_TYPE_FIRST = re.compile(r"([a-z]+):(?=\S)(.*)")
_BULLET = re.compile(r"\s*(?:[-*+]|\d+\.) +(.*)")
_PURPOSE_CITATION = re.compile(rf"\(({_INSIDE})\)")


def bullets(lines: list[str], empty: str = NONE) -> list[str]:
    return [f"- {line}" for line in lines] or [empty]


def render_note(note: Note, marks: Mapping[str, str]) -> str:
    """`marks` follow the claims with these IDs."""
    fields: Json = {
        "path": note.path,
        "sha256": note.sha256,
        "size": note.size,
        "scanned_at": note.scanned_at,
        **GENERATED_BY,
        "confidence": note.confidence,
        "lines": note.lines_total,
        "lines_total": note.lines_total,
        "lines_read": note.lines_read,
        "pages_total": note.pages_total,
        "pages_read": note.pages_read,
        "depth": note.depth,
        "written_by": note.origin,
    }
    questions = [
        *note.open_questions,
        *note.disputes,
        *(f"Unread ({loc}): {why}" for loc, why in note.unread),
    ]
    bodies = [
        [escape(note.purpose.shown if note.purpose else note.about)],
        bullets(
            [
                _claim_line(claim, f"({claim.type}:{claim.place.loc})") + marks.get(claim.id, "")
                for claim in note.key_claims
            ]
        ),
        bullets([_claim_line(claim, f"({claim.place.loc}) →") for claim in note.with_role("reference")]),
        bullets(list(map(escape, note.does_not_cover))),
        bullets(list(map(escape, questions))),
        bullets([escape(f"{loc}: {line}") for loc, line in note.todos]),
        [note.confidence, "", escape(" ".join(["Reason:", note.demotion, note.reason, *note.remarks]))],
    ]
    cited = f" ({note.purpose.place.loc})" if note.purpose and note.purpose.place.loc else ""
    lines = [
        frontmatter({key: value for key, value in fields.items() if value is not None}),
        f"# {escape(note.path)}",
    ]
    for title, body in zip(SECTIONS, bodies, strict=True):
        lines += ["", f"## {title}{cited}" if title == "Purpose" else f"## {title}", "", *body]
    return "\n".join(lines) + "\n"


def _claim_line(claim: Claim, citation: str) -> str:
    # Only an imported claim can lack a citation.
    return f"{citation} {escape(claim.shown)}" if claim.place.loc else escape(claim.shown)


class Bullet(NamedTuple):
    type: str
    loc: str
    text: str


@dataclass
class ParsedNote:
    fields: Json
    # The non-blank lines under each known heading, in the order in which the headings stand.
    sections: dict[str, list[str]] = field(default_factory=dict)
    purpose_loc: str = ""

    def prose(self, title: str) -> str:
        return unescape(" ".join(self.sections.get(title, [])))

    def entries(self, title: str) -> list[str]:
        """A section's bullets with their wrapped lines joined; a line of prose counts as one."""
        entries: list[str] = []
        for line in self.sections.get(title, []):
            bullet = _BULLET.match(line)
            if bullet or not entries:
                entries.append(bullet[1] if bullet else line.strip())
            else:
                entries[-1] += f" {line.strip()}"
        return [entry for entry in entries if entry.casefold().strip("_*.") not in (NONE, "none")]

    def cited(self, title: str) -> list[Bullet]:
        return [_cited(entry) for entry in self.entries(title)]


def parse_note(text: str, place: object) -> ParsedNote:
    return parse_body(*split_frontmatter(text, place))


def parse_body(fields: Json, body: str) -> ParsedNote:
    """Generated servers embed this function, so all that it uses keeps to the standard library."""
    note, lines = ParsedNote(fields), list[str]()
    for line in scan_lines(body):
        level, title = (line.text.startswith("#") and heading(line)) or (0, "")
        if level == 2:
            known = next((name for name in SECTIONS if title.casefold().startswith(name.casefold())), None)
            lines = note.sections.setdefault(known, []) if known else []
            if known == "Purpose" and (cited := _PURPOSE_CITATION.search(title)):
                note.purpose_loc = cited[1]
        elif line.text.strip() and not level:
            lines.append(line.text)
    return note


def _cited(entry: str) -> Bullet:
    leading = _LEADING.match(entry)
    if not leading:
        elsewhere = _ANYWHERE.search(entry)
        return Bullet("", elsewhere[1] if elsewhere else "", unescape(entry))
    kind, loc, text = leading.groups("")
    if not kind and (typed := _TYPE_FIRST.match(text)):
        kind, text = typed.groups()
    return Bullet(kind, loc, unescape(text.removeprefix("→").strip()))
