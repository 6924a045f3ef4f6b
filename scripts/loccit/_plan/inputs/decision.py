"""One technical decision (TD): a `## TD-NN: Topic` section."""

import re
from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._plan.inputs.blocks import UNKNOWN_LABEL, Block, labels, read_blocks, sections
from loccit._plan.inputs.findings import Findings
from loccit._plan.inputs.frontmatter import split_body
from loccit._plan.inputs.words import fold, unemphasised
from loccit._store.markdown import one_line

MISSING_RECOMMENDATION = "_[missing — decisions doc malformed]_"

_LABELS = labels(
    scope="Scope | Escopo",
    capability="Capability | Capabilities | Trigger | Capacidade | Capacidades | Funcionalidade | Gatilho",
    context="Context | Contexto",
    options="Options | Opções",
    recommendation="Recommendation | Recomendação",
    decision="Decision | Decisão",
    renders_in="Renders in | Renderiza em",
    libraries="Libraries | Library | Bibliotecas | Biblioteca",
    revisions="Revisions | Revision | Revisões | Revisão",
)
_SCOPES = {fold(scope): scope for scope in ("Backend", "Frontend", "Cross-layer", "Repo-wide")}
_SCOPES |= {"back end": "Backend", "front end": "Frontend"}
_RENDER_TARGETS = ("ui contracts", "frontend runtime")
_NEVER_COPIED = ("context", "options")
_USUAL_TD_LEVEL = 2

_TITLE = re.compile(r"[\W\d_]*TD[-‐‑–_ ]?([0-9]{1,6})([a-z]|\.[0-9]+)?\b[\s:.—–-]*(.*)", re.IGNORECASE)
_OPTION = re.compile(r"[*_]*(?i:option|op[cç][aã]o)\s+[A-Z0-9]\d?['′]?(?![^\W_])")
# A decision names its option as `B`, `B (Name)`, `B — why` or `Option B …`, but "A queue" names none.
_NAMED_OPTION = re.compile(
    r"[*_]*(?:(?i:option|op[cç][aã]o)\s+([A-Z0-9]\d?['′]?)(?![^\W_])"
    r"|([A-Z]\d?['′]?)[*_]*(?=\s*(?:[(—–:]|[-.]\s|\.?$)))"
)
_OPTION_PREFIX = re.compile(
    rf"""(?:(\*\*|__){_OPTION.pattern}:[^*]*\1\s*[—–-]+      # **Option A: Name** —
        |(?:\*\*|__)?{_OPTION.pattern}[*_]*\s*
         (?:\((?:[^()]|\([^()]*\))*\))?[*_]*\s*                # (Name), which may hold brackets itself
         (?:[—–]|[-:.]+(?=[\s*_]))(?:(?:\*\*|__)(?=\s))?
    )\s*(?=\S)""",
    re.VERBOSE,
)
_SUPERSEDED = re.compile(r"<!--\s*(?:status\s*:\s*)?superseded(?:[-_ ]by)?\s*:?\s*(.*?)\s*-->", re.IGNORECASE)
_PENDING = re.compile(r"[\W_]*?(?:\[\s*pend(?:ing|ente)\b|pend(?:ing|ente)[\W_]*$)", re.IGNORECASE)
# Matched against folded text. These only earn a warning: `_[pending]_` alone marks a decision as open.
_SOUNDS_OPEN = re.compile(
    r"(?:tb[dc]|todo|to be (?:decided|defined|confirmed)|undecided|not (?:yet|decided)|pending|pendente"
    r"|a (?:definir|decidir)|em aberto)(?: .*)?|open|n a|"
)
_REVISION = re.compile(
    r"[*_`]*(?P<year>\d{4})[-/.](?P<month>\d\d?)[-/.](?P<day>\d\d?)\b[*_`]*"
    r"[\s:—–-]*(?:\*\*\s)?(?P<summary>.*)"
)
_RATIONALE = re.compile(r"[\s*_]*\b(?:Rationale|Justificativa|Motivo)[*_]*:")


class Revision(NamedTuple):
    bullet: str
    date: str  # empty when the bullet has none that can be read
    summary: str


@dataclass
class Decision:
    ref: str
    topic: str
    line: int
    scope: str = ""
    capability: str = ""
    recommendation: str = MISSING_RECOMMENDATION
    recommended_option: str = ""  # such as "A"; empty if the recommendation names none
    decision: str = ""  # empty while pending
    renders_in: str = ""
    libraries: str = "—"
    superseded_by: str = ""
    revisions: list[Revision] = field(default_factory=list)

    @property
    def status(self) -> str:
        if self.superseded_by:
            return f"superseded-by {self.superseded_by}"
        return "decided" if self.decision else "pending"

    @property
    def last_revision(self) -> Revision | None:
        return max(reversed(self.revisions), key=lambda revision: revision.date, default=None)

    @property
    def is_overruled(self) -> bool:
        """Whether the decision and the recommendation each name an option, and not the same."""
        chosen = _option_named_by(self.decision)
        return bool(chosen and self.recommended_option) and chosen != self.recommended_option

    def detail(self) -> str:
        not_taken = "_(not taken)_ " if self.is_overruled else ""
        lines = [f"### {self.ref}", "", f"**Recommendation:** {not_taken}{self.recommendation}"]
        # Where the options have no letters, only a reader can tell whether the two agree.
        if not self.recommended_option or _option_named_by(self.decision) != self.recommended_option:
            lines.append(f"**Decision:** {self.decision}")
        if self.renders_in:
            lines.append(f"**Renders in:** {self.renders_in}")
        lines.append(f"**Libraries:** {self.libraries}")
        if self.revisions:
            lines += ["**Revisions:**", *(f"- {revision.bullet}" for revision in self.revisions)]
        return "\n".join(lines)


def _option_named_by(text: str) -> str:
    named = _NAMED_OPTION.match(text)
    return (named[1] or named[2]) if named else ""


def parse_decisions(slug: str, text: str, findings: Findings) -> list[Decision]:
    body, first_line = split_body(text)
    blocks = read_blocks(body, _LABELS, findings, first_line)
    decisions: list[Decision] = []
    first_lines: dict[str, int] = {}
    inside: set[int] = set()
    for match, heading, content in sections(blocks, _TITLE, _is_part_of_td):
        ref = f"{slug}/TD-{int(match[1]):02}{match[2] or ''}"
        decision = Decision(ref, one_line(match[3]), heading.line)
        if first_lines.setdefault(ref, heading.line) != heading.line:
            findings.add(heading.line, f"{ref} is already defined on line {first_lines[ref]}. Renumber one.")
        inside.update(block.line for block in content)
        _take_superseded(decision, [heading, *content], findings)
        _fill(decision, _fields(content, findings), findings)
        decisions.append(decision)
    for block in blocks:
        if block.label == "decision" and block.kind != "heading" and block.line not in inside:
            findings.add(block.line, "this Decision is outside any TD. Head its section `## TD-NN: Topic`.")
    return decisions


def _is_part_of_td(heading: Block) -> bool:
    """Under a `### TD-NN` heading, options and fields often stay at the same level."""
    return heading.depth > _USUAL_TD_LEVEL and bool(heading.label or _OPTION.match(heading.text))


def _take_superseded(decision: Decision, blocks: list[Block], findings: Findings) -> None:
    for block in blocks:
        marker = None if block.kind == "code" else _SUPERSEDED.search(block.text)
        if marker and not block.text[: marker.start()].endswith("`"):
            decision.superseded_by = marker[1].strip("`") or "?"
            if not marker[1]:
                findings.add(block.line, "name the successor: `<!-- status: superseded-by: slug/TD-NN -->`.")
            block.text = block.text.replace(marker[0], "").strip()
            block.value = block.value.replace(marker[0], "").strip()
            decision.topic = decision.topic.replace(marker[0], "").strip()


def _field_opened_by(block: Block, bold_labels: set[str]) -> str:
    if block.kind == "heading" and _OPTION.match(block.text):
        return "options"
    # Where a field has a bold label, the same word without bold is only prose.
    is_prose = not block.bold and block.label in bold_labels
    if is_prose or block.label == UNKNOWN_LABEL:
        return ""
    return block.label


def _fields(blocks: list[Block], findings: Findings) -> dict[str, list[Block]]:
    """Each field's labelled block, followed by the blocks below it."""
    bold = {block.label for block in blocks if block.bold}
    verdicts = [block.line for block in blocks if block.label in ("recommendation", "decision")]
    fields: dict[str, list[Block]] = {}
    name, current = "", list[Block]()
    preamble = current
    for block in blocks:
        label = _field_opened_by(block, bold)
        # An option may list its own libraries or scope; those are not the decision's.
        is_before_verdict = bool(verdicts) and block.line < verdicts[-1] and block.line not in verdicts
        if (
            name == "options"
            and is_before_verdict
            and (label in ("libraries", "renders_in") or label in fields)
        ):
            label = ""
        if label:
            name, current = label, [block]
            first = fields.setdefault(name, current)
            if first is not current and name == "revisions":
                first.append(block)
                current = first
            elif first is not current and name not in _NEVER_COPIED:
                findings.add(
                    block.line, f"this field repeats line {first[0].line}, which counts. Remove one."
                )
        elif block.text:
            current.append(block)
    if preamble:
        findings.add(preamble[0].line, "stray text before the TD's first field is not copied.", "cosmetic")
    return fields


def _short_value(blocks: list[Block], findings: Findings, separator: str = " ") -> str:
    """A field that fits a table cell: its own line, or the paragraph or bullets just below."""
    if not blocks:
        return ""
    head, rest = blocks[0], blocks[1:]
    parts = [head.value] if head.value else []
    takes_list = not head.value or head.value.endswith(":")
    while rest and rest[0].kind == "bullet" and takes_list:
        parts.append(rest.pop(0).text)
    if not parts and rest and rest[0].kind == "text" and not rest[0].label:
        parts.append(rest.pop(0).text)
    if rest:
        findings.add(
            rest[0].line,
            f"{rest[0].excerpt!r} belongs to no field, and is not copied. "
            "Move it into Context or Recommendation.",
        )
    return unemphasised(one_line(separator.join(parts)))


def _fill(decision: Decision, fields: dict[str, list[Block]], findings: Findings) -> None:
    def value(name: str, separator: str = " ") -> str:
        return _short_value(fields.get(name, []), findings, separator)

    def line(name: str) -> int:
        return fields[name][0].line if name in fields else decision.line

    scope = value("scope")
    decision.scope = _SCOPES.get(fold(scope), scope)
    if fold(scope) not in _SCOPES:
        findings.add(
            line("scope"), f"{decision.ref} needs a Scope of Backend, Frontend, Cross-layer or Repo-wide."
        )
    decision.capability = value("capability", "; ")
    verdict = value("decision")
    decision.decision = "" if _PENDING.match(verdict) else verdict
    if decision.decision and _SOUNDS_OPEN.fullmatch(fold(decision.decision)):
        findings.add(line("decision"), f"{verdict!r} counts as decided. If it is open, write `_[pending]_`.")
    renders_in = value("renders_in", ", ").replace("`", "")
    decision.renders_in = renders_in if fold(renders_in) else ""
    if decision.renders_in and fold(renders_in) not in _RENDER_TARGETS:
        findings.add(line("renders_in"), "Renders in should be ui-contracts or frontend-runtime.")
    libraries = value("libraries", ", ")
    decision.libraries = libraries if fold(libraries) else "—"
    decision.revisions = _revisions(fields.get("revisions", []), findings)
    _take_recommendation(decision, fields.get("recommendation", []), findings)


def _take_recommendation(decision: Decision, blocks: list[Block], findings: Findings) -> None:
    parts = [block.value for block in blocks[:1]]
    for block in blocks[1:]:
        if block.kind == "bullet":
            parts.append(f"- {block.text}")
        else:
            parts += block.texts
    written = one_line(" ".join(parts))
    decision.recommended_option = _option_named_by(written)
    text = without_option_prefix(written)
    if not text:
        findings.add(decision.line, f"{decision.ref} has no Recommendation. Add one.")
        return
    decision.recommendation = text
    if _OPTION.match(text):
        findings.add(blocks[0].line, f"{decision.ref} keeps a leftover `Option X` prefix.", "cosmetic")


def without_option_prefix(text: str) -> str:
    prefix = _OPTION_PREFIX.match(text)
    if not prefix:
        return text
    rest = text[prefix.end() :]
    # In `**Option A — Name** text` the bold opens inside the prefix and closes after it.
    if _has_unpaired_bold(prefix[0]) and _has_unpaired_bold(rest):
        return f"**{rest}"
    return rest


def _has_unpaired_bold(text: str) -> bool:
    return text.count("**") % 2 == 1


def _revisions(blocks: list[Block], findings: Findings) -> list[Revision]:
    entries: list[tuple[int, str]] = []
    indent = next((block.depth for block in blocks[1:] if block.kind == "bullet"), 0)
    for block in blocks:
        text = one_line(block.value if block.label == "revisions" else block.text)
        is_new = _REVISION.match(text) or (block.kind == "bullet" and block.depth <= indent)
        if entries and not is_new:
            entries[-1] = (entries[-1][0], f"{entries[-1][1]} {text}".rstrip())
        elif fold(text) not in ("", "none", "nenhuma"):
            entries.append((block.line, text))
    return [_revision(line, text, findings) for line, text in entries]


def _revision(line: int, text: str, findings: Findings) -> Revision:
    if dated := _REVISION.match(text):
        date, summary = f"{dated['year']}-{dated['month']:0>2}-{dated['day']:0>2}", dated["summary"]
    else:
        findings.add(line, "this revision has no date that can be read. Start it with `YYYY-MM-DD — `.")
        date, summary = "", text
    return Revision(text, date, _RATIONALE.split(summary)[0])
