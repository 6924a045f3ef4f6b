"""Showing, logging and remembering the outcome of a question."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from loccit._answers.families.kin import Kin
from loccit._answers.table.reading.estimate import Estimate
from loccit._pack.model.layout import CONTEXT, ReadOnlyError
from loccit._pack.model.notes import Confidence, lowest
from loccit._pack.render.finding_reports import AMENDMENTS
from loccit._pack.render.note_lines import without_links
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.extent import Extent, extent_of
from loccit._pack.use.asking.log import AskFiles
from loccit._pack.use.asking.records import Answer, Citation, Located, Question, Statement, Support
from loccit._pack.use.rules import partial_warning, showable, unread_files
from loccit._store.files import Json
from loccit._store.markdown import escape, link, shorten
from loccit._work.order import Order
from loccit._work.workflow import Finished

_NOTE_PASSAGES, _SOURCE_PASSAGES = 4, 3
_PASSAGES_ALONE = 6
_MOST_CHANGES = 12
_MASKED_ONLY = (
    "A judge and a table's readers see unmasked text, which this conversation would store, so neither was "
    "used. For both, use --worker claude."
)
_NO_MATCH = "Nothing in the notes or the sources matches the question."
_LONGEST_REMARK = 600


class Shown(NamedTuple):
    """An answer, before what every answer ends with. `paths` are the files that it speaks of."""

    fields: Json
    lines: list[str]
    confidence: Confidence
    missing: list[str]
    extent: Extent
    paths: list[str]
    closing: list[str]
    remembered: str
    # The places that had to be read in the sources; None if they too had no answer.
    fallbacks: Sequence[tuple[str, str]] | None = ()


def shown_answer(finder: EvidenceFinder, kin: Kin, order: Order, statements: list[Statement]) -> Shown:
    result = cast(Answer, order.result)
    places = [place for statement in statements for place in statement["places"]]
    limits = _limits(finder, kin, statements)
    if "table" in result:
        limits["A reading of every file for this question."] = "MEDIUM"
    conflicts, closing = _conflicts(finder, places)
    lines = [f"- {_statement(finder, kin, statement, f'{CONTEXT}/')}" for statement in statements]
    if statements:
        passed = sum(s["verdict"] == "supported" and not s["objections"] for s in statements)
        judged = f"A second model read the sources: {passed} of {len(statements)} statements hold."
        if all(statement["verdict"] == "unjudged" for statement in statements):
            judged = "No second model judged the meaning."
        closing.append(f"Code checked the citations, quotations and numbers. {judged}")
    fields = {
        "kind": "answer" if statements else "unanswerable",
        "answer": " ".join(map(_marked_text, statements)) or None,
        "citations": [_citation(finder, place) for place in places],
        "statements": [
            {key: value for key, value in statement.items() if key != "places"}
            | {"citations": [_citation(finder, place) for place in statement["places"]]}
            for statement in statements
        ],
        "conflicts": conflicts,
        "isolation": order.isolation,
    }
    fallbacks = [(place["path"], place["loc"]) for place in places if place["from"] == "source"]
    return Shown(
        fields,
        lines or ["There is no answer yet." if "table" in result else "No answer was found."],
        lowest(result["confidence"], *limits.values()),
        [*filter(None, [result["missing"]]), *limits],
        extent_of(finder, order.payload["evidence"]),
        [place["path"] for place in places],
        closing,
        " ".join(_statement(finder, kin, s, "") for s in statements) or "No answer was found.",
        fallbacks if statements else None,
    )


def concluded(
    finder: EvidenceFinder, question: Question, kin: Kin, shown: Shown, cost: Estimate | None = None
) -> Finished:
    """`cost` is that of the table that would answer in full. Until it is accepted, nothing is remembered."""
    basis = f"Rests on: {shown.extent.text}."
    if not shown.extent.complete:
        basis += " That cannot show that the folder lacks something, or that a list is complete."
    changes, change_lines = _changes(kin, shown.paths)
    lines = [*shown.lines, "", basis, f"Confidence: {shown.confidence}"]
    lines += [*(f"Missing: {escape(reason)}" for reason in shown.missing), *change_lines, *shown.closing]
    if question.masked_only:
        lines.append(_MASKED_ONLY)
    elif kin.unstudied:
        lines.append(kin.caveat)
    summary = {"conflicts": [], **shown.fields, "confidence": shown.confidence, "missing": shown.missing}
    summary |= {"rests_on": shown.extent._asdict(), "as_of": kin.day, "changes": changes}
    if cost:
        summary["estimate"] = cost._asdict()
        lines += ["", f"A complete answer needs every file read. {cost}", "To accept, ask again with --yes."]
    notices = [] if cost else _record(finder, question, shown.remembered, shown.fallbacks)
    return Finished(*_with_warnings(finder, question, summary, lines), notices=notices)


def _changes(kin: Kin, paths: Sequence[str]) -> tuple[list[Json], list[str]]:
    lines = [f"Change: {escape(line)}" for line in kin.lines_about(paths)]
    if len(lines) > _MOST_CHANGES:
        lines[_MOST_CHANGES:] = [f"… and {len(lines) - _MOST_CHANGES:,} more changes, which --json lists."]
    return [link.to_json(kin.day) for link in kin.links_about(paths)], lines


def passages_only(
    finder: EvidenceFinder, question: Question, kin: Kin, refused_for: list[str] | None = None
) -> Finished:
    """With no model, or none of its replies accepted, the best passages stand in for an answer."""
    library = finder.library
    noted = library.search(question.text, "notes", _NOTE_PASSAGES) if finder.notes else []
    taken = {(hit["path"], hit["citation"]) for hit in noted}
    read = library.search(question.text, "sources", _SOURCE_PASSAGES if finder.notes else _PASSAGES_ALONE)
    hits: list[Json] = [
        *({**hit, "from": "note"} for hit in noted),
        *({**hit, "from": "source"} for hit in read if (hit["path"], hit["citation"]) not in taken),
    ]
    cause = "no reply of the model passed the checks" if refused_for else "no model took part"
    lines = [f"These are passages, not an answer: {cause}.", ""] if hits else [_NO_MATCH]
    lines += [
        f"- {cite(finder, hit['path'], hit['citation'], f'{CONTEXT}/')}, in the {hit['from']}'s words: "
        + escape(hit["excerpt"])
        for hit in hits
    ]
    places = finder.located((hit["path"], hit["citation"], hit["excerpt"]) for hit in hits)
    conflicts, conflict_lines = _conflicts(finder, places)
    changes, change_lines = _changes(kin, [hit["path"] for hit in hits])
    extent = Extent(f"searched {finder.file_count:,} files, and read none", finder.file_count, 0, False)
    lines += ["", f"Rests on: {extent.text}.", "Confidence: LOW", *change_lines, *conflict_lines]
    if not refused_for:
        lines.append("For an answer, add --worker claude.")
    summary: Json = {"kind": "passages", "answer": None, "confidence": "LOW"}
    summary |= {"passages": hits, "conflicts": conflicts, "changes": changes, "rests_on": extent._asdict()}
    best = [f"Passages only; the best was {cite(finder, h['path'], h['citation'], '')}." for h in hits[:1]]
    fallbacks = [(hit["path"], hit["citation"]) for hit in read[:1] if not noted]
    notices = []
    # With neither a pack nor a worker, the folder is left as it was.
    if finder.pack:
        notices = _record(
            finder, question, "".join(best) or _NO_MATCH, fallbacks if hits or refused_for else None
        )
    if refused_for:
        notices.append(f"The last reply was refused: {shorten(' '.join(refused_for), _LONGEST_REMARK)}")
    return Finished(*_with_warnings(finder, question, summary, lines), int(bool(refused_for)), notices)


def _conflicts(finder: EvidenceFinder, places: Sequence[Located]) -> tuple[list[str], list[str]]:
    """The recorded conflicts at these places, and the lines that show them and any amendment."""
    texts, lines = [], []
    for entry in finder.conflicts_about(places):
        text, kind = showable(finder.pack, without_links(entry.markdown)), "change"
        if entry.heading != AMENDMENTS:
            texts.append(text)
            kind = "conflict"
        lines.append(f"Recorded {kind}: {escape(shorten(text, _LONGEST_REMARK))}")
    return texts, lines


def _limits(finder: EvidenceFinder, kin: Kin, statements: list[Statement]) -> dict[str, Confidence]:
    """What keeps an answer from HIGH, whatever its writer thinks."""
    limits: dict[str, Confidence] = {}
    if finder.notes and finder.notes.coverage != "100":
        limits["A pack with full coverage."] = "LOW"
    if finder.notes and (finder.library.withheld or finder.notes.staleness(finder.library.survey).drifted):
        limits["Current notes on the files named above."] = "MEDIUM"
    paths = [place["path"] for statement in statements for place in statement["places"]]
    if paths and not any(kin.counts(path) for path in paths):
        limits[f"A source that is in force on {kin.day}."] = "LOW"
    elif paths and all(kin.is_superseded(path) for path in paths):
        limits["A source that has not been replaced or ended."] = "MEDIUM"
    for statement in statements:
        if statement["objections"]:
            limits["Support for the statements that failed the check."] = "LOW"
        elif statement["verdict"] != "supported":
            limits["A second model's verdict on every statement."] = "MEDIUM"
        if values := [*statement["computed"], *statement["note_only"]]:
            limits[f"A source that states {', '.join(values)}."] = "MEDIUM"
        for place in statement["places"]:
            if place["from"] == "note" and finder.library.note(place["path"]).confidence == "LOW":
                limits[f"A sound note on {place['path']}: its confidence is LOW."] = "LOW"
    return limits


def cite(finder: EvidenceFinder, path: str, loc: str, prefix: str) -> str:
    file = _note_file(finder, path)
    label = link(path, prefix + file) if file else escape(path)
    return f"{label} → src ({escape(loc)})" if loc else f"{label}, uncited"


def _note_file(finder: EvidenceFinder, path: str) -> str | None:
    return finder.notes.note_files.get(path) if finder.notes and path not in finder.library.withheld else None


def _citation(finder: EvidenceFinder, place: Support) -> Citation:
    file = _note_file(finder, place["path"])
    return {
        "path": place["path"],
        "citation": place["loc"],
        "note_path": file and f"{CONTEXT}/{file}",
        "quote": place["quote"],
        "from": place["from"],
    }


def _marked_text(statement: Statement) -> str:
    return f"FAILED THE CHECK: {statement['text']}" if statement["objections"] else statement["text"]


def _statement(finder: EvidenceFinder, kin: Kin, statement: Statement, prefix: str) -> str:
    cites = dict.fromkeys(cite(finder, place["path"], place["loc"], prefix) for place in statement["places"])
    remarks = list(statement["objections"])
    for path in dict.fromkeys(place["path"] for place in statement["places"]):
        if not kin.counts(path) or kin.is_superseded(path):
            remarks.append(f"{path} is not in force on {kin.day}")
    if statement["computed"]:
        remarks.append(
            f"Unchecked, from the model: {', '.join(statement['computed'])}; {statement['working']}"
        )
    if statement["note_only"]:
        remarks.append(f"In the note, but not at the place cited: {', '.join(statement['note_only'])}")
    return " ".join(
        [escape(_marked_text(statement)), "—", "; ".join(cites), *(f"({escape(r)})" for r in remarks)]
    )


def _record(
    finder: EvidenceFinder, question: Question, answer: str, fallbacks: Sequence[tuple[str, str]] | None
) -> list[str]:
    """Only a question that the notes were tried for can be a miss of theirs."""
    pack, root = finder.notes, finder.library.root
    files, asked = AskFiles(root, finder.pack), f'"{escape(question.text)}"'
    lines = [f"[partial-ok override] {asked}"] if pack and pack.coverage != "100" else []
    if fallbacks is None:
        lines.append(f"MISS: {asked} → unanswerable — not in source")
    elif fallbacks:
        where = ", ".join(dict.fromkeys(escape(f"{path} ({loc})") for path, loc in fallbacks))
        lines.append(f"MISS: {asked} → source fallback at {where} — notes incomplete")
    try:
        files.log(lines if pack else [])
        if question.remember:
            files.remember(question.text, answer)
    except (OSError, ReadOnlyError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is read-only"
        return [f"This exchange was not logged or remembered in {root / CONTEXT}: {cause}."]
    return []


def _with_warnings(
    finder: EvidenceFinder, question: Question, summary: Json, lines: list[str]
) -> tuple[Json, str]:
    pack, library = finder.notes, finder.library
    warnings = []
    if pack and pack.coverage != "100":
        warnings.append(partial_warning(pack))
    if pack and pack.imported:
        warnings.append("Coverage is as the pack's producer reported it (producer-reported).")
    warnings += [*finder.notices(), *library.unread_notices()]
    fields: Json = {"question": question.text, "passages": [], "citations": [], "estimate": None, **summary}
    fields |= {"coverage": None, "coverage_source": None, "gaps": [], "unread_files": [], "withheld": []}
    fields |= {"staleness": None, "warnings": warnings}
    if pack:
        fields |= {
            "coverage": pack.coverage,
            "coverage_source": "producer-reported" if pack.imported else "derived",
            "gaps": pack.gaps,
            "unread_files": unread_files(pack),
            "withheld": [{"path": path, "reason": why} for path, why in library.withheld.items()],
            "staleness": pack.staleness(library.survey).to_json(),
        }
    return fields, "\n".join([*warnings, "", *lines] if warnings else lines)
