"""Answering from the knowledge base alone."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypedDict

from loccit._errors import RefusalError
from loccit._evidence.search.index import Passage, SearchIndex
from loccit._kb.checking.checks import Checks
from loccit._kb.checking.results import Result, Tally, cap, meaning_line, tally
from loccit._kb.checking.row_views import SOURCE_CHANGED, add_standing
from loccit._kb.evidence.entries import existing_rows, open_question
from loccit._kb.evidence.rows import RowView, describe_row, doubts_about, row_lines
from loccit._kb.files.bands import disputes, floor_of
from loccit._kb.files.pages import Page, load_pages
from loccit._kb.files.project import Project, cell, require_text
from loccit._kb.files.provenance import load_quotes
from loccit._kb.files.shapes import (
    CONTRADICTIONS,
    EVIDENCE,
    LEDGER,
    MENTION,
    SHAPES,
    SOURCE_MAP,
    id_ranges,
    ids_in,
)
from loccit._kb.ledger.closeout import bullets, close_sibling
from loccit._kb.ledger.moves import ingest_again
from loccit._sources.secrets.masking import mask_secrets
from loccit._store.markdown import one_line, scan_lines, shorten
from loccit._store.markdown.table_scanner import is_empty_row, scan_tables

_LONGEST_PASSAGE = 700
_LONGEST_SHOWN = 120
_FEWEST_PASSAGES = 3


class FoundPassage(TypedDict):
    path: str
    line: int
    text: str


class Dispute(TypedDict):
    id: str
    evidence: list[str]
    summary: str


class SearchResult(TypedDict):
    evidence: list[RowView]
    passages: list[FoundPassage]
    contradictions: list[Dispute]
    rows_searched: int


class AskResult(SearchResult):
    question: str
    scope: str


class OpenedGap(TypedDict):
    id: str
    new: bool
    question: str


class _CheckedAnswer(TypedDict):
    question: str
    answer: str
    citations: list[str]
    confidence: str
    contradictions: list[Dispute]
    warnings: list[str]
    meaning: Tally
    gap: OpenedGap | None


class AnswerResult(_CheckedAnswer):
    closeout: str
    next_recommended_action: str


def _best(passages: dict[str, list[Passage]], query: str, count: int) -> list[tuple[str, str]]:
    with SearchIndex() as index:
        index.sync(dict.fromkeys(passages, ""), lambda paths: [passages[path] for path in paths])
        return [(hit.path, hit.citation) for hit in index.search(query, top_k=count)]


def search(project: Project, query: str, count: int) -> SearchResult:
    """The evidence rows, paragraphs and entries that best match, and every contradiction of those rows."""
    project.require_setup()
    rows, quotes, disputed = project.table(EVIDENCE).by_key, load_quotes(project), disputes(project)
    quoted = {key: record["quote"] for key, record in quotes.items()}
    words = {key: f"{row.text('Claim')} {quoted.get(key, '')}" for key, row in rows.items()}
    claims = [
        Passage(key, words[key], f"{row.word('Source')} {row.text('Tags')}") for key, row in rows.items()
    ]
    texts = _other_passages(project)
    passages = {
        path: [Passage(line, MENTION.sub("", text), "") for line, text in lines.items()]
        for path, lines in texts.items()
    }
    found: list[FoundPassage] = [
        {"path": f".context/{path}", "line": int(line), "text": texts[path][line]}
        for path, line in _best(passages, query, max(_FEWEST_PASSAGES, count // 2))
    ]
    matched = [key for _, key in _best({EVIDENCE.path: claims}, query, count)]
    contradictions = _contradictions(project, matched)
    others = (row for each in contradictions for row in each["evidence"] if row in rows)
    matched = list(dict.fromkeys([*matched, *others]))
    evidence = [describe_row(key, rows[key], quotes, disputed) for key in matched]
    add_standing(project, evidence)
    return {
        "evidence": evidence,
        "passages": found,
        "contradictions": contradictions,
        "rows_searched": len(rows),
    }


def _other_passages(project: Project) -> dict[str, dict[str, str]]:
    texts = {page.path: {str(p.number): p.text for p in page.paragraphs()} for page in load_pages(project)}
    for shape in (shape for shape in SHAPES if shape not in (EVIDENCE, SOURCE_MAP, LEDGER)):
        entries = project.table(shape).entries
        texts[shape.path] = {
            str(entry.line): " | ".join(filter(None, entry.cells.values())) for entry in entries
        }
    return texts


def _contradictions(project: Project, rows: Iterable[str]) -> list[Dispute]:
    disputed, table = disputes(project), project.table(CONTRADICTIONS)
    entries = {name: table.by_key[name] for row in rows for name in disputed.get(row, [])}
    return [
        {"id": name, "evidence": ids_in(entry.raw("Evidence")), "summary": entry.text("Summary")}
        for name, entry in entries.items()
    ]


def _dispute_line(found: Dispute) -> str:
    return f"{found['id']} ({', '.join(found['evidence'])}): {found['summary']}"


def search_lines(result: SearchResult) -> list[str]:
    lines = [f"Evidence ({len(result['evidence'])} of {result['rows_searched']} rows):"]
    lines += [line for row in result["evidence"] for line in row_lines(row)]
    if result["passages"]:
        lines += ["", "Pages and entries:"]
        lines += [
            f"{p['path']}:{p['line']}: {shorten(p['text'], _LONGEST_PASSAGE)}" for p in result["passages"]
        ]
    if result["contradictions"]:
        lines += ["", "Open contradictions:", *map(_dispute_line, result["contradictions"])]
    return lines


def ask(project: Project, question: str, count: int) -> AskResult:
    question = require_text(question, "The question")
    scope = project.require_scope()
    return {"question": question, "scope": one_line(scope), **search(project, question, count)}


class Gap(NamedTuple):
    question: str
    why: str
    resolved_by: str

    def masked(self) -> list[str]:
        return list(map(mask_secrets, self))


def _without_table_heads(text: str) -> str:
    """Headers, rules and blank rows claim nothing, so they need no citation."""
    lines = list(scan_lines(text))
    headers = {found.header for found in scan_tables(lines, split_at_rules=True)}
    return "\n".join("" if line in headers or is_empty_row(line.text) else line.text for line in lines)


def answer_page(text: str) -> Page:
    page = Page("answer.md", text)
    # An answer has no Status block, so nothing in it may be passed over as one.
    return Page("answer.md", f"Answer:\n\n{text}") if page.status else page


def answer(
    project: Project,
    question: str,
    text: str,
    gap: Gap | None,
    judged: Sequence[Result] | None = None,
    *,
    rehearse: bool = False,
) -> tuple[AnswerResult, list[str]]:
    """Check an answer, add what is known about its rows, and write the closeout.

    `judged` are its sentences as a worker judged them. Without them it gets code's checks alone.
    """
    question, text = require_text(question, "The question"), mask_secrets(text).strip()
    project.require_scope()
    if not text and not gap:
        raise RefusalError("There is neither an answer nor a gap. Give a cited answer, or --gap.")
    paragraphs = [line.text for line in Page("answer.md", _without_table_heads(text)).paragraphs()]
    uncited = [each for each in paragraphs if not ids_in(each) and not each.endswith(":")]
    if uncited or (text and not ids_in(text)):
        raise RefusalError(
            f"This cites no evidence: “{shorten([*uncited, text][0], _LONGEST_SHOWN)}”. "
            "Cite a row in each paragraph and list item, and put what the kb does not know in --gap."
        )
    cited = existing_rows(project, ids_in(text))
    with project.change(rehearse=rehearse):
        checks, page = Checks(project, cited), answer_page(text)
        sentences = checks.of_text(page) if judged is None else judged
        failed_rows = [each for each in checks.of_rows(cited) if each.is_faulty]
        results = [*sentences, *failed_rows]
        floor = "speculative" if cap(results) or page.has_unbacked_claims else floor_of(project, cited)
        result: _CheckedAnswer = {
            "question": question,
            "answer": text,
            "citations": cited,
            "confidence": floor if cited else "none",
            "contradictions": _contradictions(project, cited),
            "warnings": _warnings(project, cited, checks, results),
            "meaning": tally(results),
            "gap": None,
        }
        if gap:
            identifier, is_new = open_question(project, gap.question, gap.why, gap.resolved_by, cited)
            result["gap"] = {
                "id": identifier,
                "new": is_new,
                "question": require_text(gap.question, "The gap"),
            }
        return _close(project, result, sorted(checks.freshness.broken | checks.freshness.changed))


def _warnings(project: Project, cited: list[str], checks: Checks, results: list[Result]) -> list[str]:
    rows, quotes = project.table(EVIDENCE).by_key, load_quotes(project)
    warnings = [f"{row}: its quote is no longer in the source" for row in sorted(checks.freshness.broken)]
    if changed := checks.freshness.changed:
        warnings.append(f"{id_ranges(changed)}: {SOURCE_CHANGED}")
    warnings += [f"{row}: {doubt}" for row in cited for doubt in doubts_about(rows[row], quotes.get(row))]
    if unquoted := [row for row in cited if row not in quotes]:
        warnings.append(
            f"{id_ranges(unquoted)}: no quote is recorded, so nothing was held against the source"
        )
    return warnings + [result.problem for result in results if result.is_flagged]


def _close(project: Project, result: _CheckedAnswer, stale: list[str]) -> tuple[AnswerResult, list[str]]:
    rows, gap = project.table(EVIDENCE).by_key, result["gap"]
    gap_line = "none"
    if gap:
        state = "opened" if gap["new"] else "already open"
        gap_line = f"{gap['id']} ({state}): {gap['question']}"
    standing = [
        f"Confidence floor: {result['confidence']}",
        meaning_line(result["meaning"]),
        f"Contradictions: {'; '.join(map(_dispute_line, result['contradictions'])) or 'none known'}",
        *(f"Warning: {warning}" for warning in result["warnings"]),
    ]
    text = result["answer"] or "The knowledge base does not answer this."
    sections = {
        "Question": [cell(result["question"])],
        # Quoted, so that a heading in the answer cannot pass for a section of the closeout.
        "Answer": [*(f"> {line}".rstrip() for line in text.splitlines()), "", *bullets(map(cell, standing))],
        "Citations": bullets(f"{row}: {rows[row].raw('Claim')}" for row in result["citations"]),
        "Gaps": [cell(gap_line) if gap else "None."],
    }
    actions = ingest_again(project, (rows[row].word("Source") for row in stale))
    if gap:
        actions.append(f"`/ctx-kb-ingest SOURCE`, with a source that resolves {gap['id']}")
    action = "; then ".join(actions) or "none needed"
    closeout, summary = close_sibling(
        project, "ask", sections, [text, "", *standing, f"Gap: {gap_line}"], action
    )
    return {**result, "closeout": closeout, "next_recommended_action": action}, summary
