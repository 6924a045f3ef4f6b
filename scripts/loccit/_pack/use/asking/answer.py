"""Showing, logging and remembering the outcome of a question."""

from collections.abc import Sequence
from typing import NamedTuple, cast

from loccit._pack.model.layout import CONTEXT, ReadOnlyError
from loccit._pack.model.notes import Confidence, lowest
from loccit._pack.render.note_lines import without_links
from loccit._pack.stored.open import Pack
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.log import AskFiles
from loccit._pack.use.asking.records import Answer, Citation, Located, Statement, Support
from loccit._pack.use.rules import partial_warning, showable, unread_files
from loccit._store.files import Json
from loccit._store.markdown import escape, link, shorten
from loccit._work.order import Order
from loccit._work.workflow import Finished

_NOTE_PASSAGES, _SOURCE_PASSAGES = 4, 3
_NO_MATCH = "Nothing in the notes or the sources matches the question."
_LONGEST_REMARK = 600


class Question(NamedTuple):
    text: str
    history: list[list[str]]
    partial_ok: bool
    remember: bool

    @property
    def queries(self) -> list[str]:
        """A follow-up may name its subject only in the question before it."""
        return [self.text, *(f"{self.text} {asked}" for asked, _ in self.history[-1:])]


def answered(finder: EvidenceFinder, question: Question, order: Order | None) -> Finished:
    """`order` is None where there was no evidence to answer from."""
    pack = finder.pack
    result = Answer(statements=[], confidence="LOW", missing=_NO_MATCH, search=[], suffices=False)
    if order:
        result = cast(Answer, order.result)
    statements = result["statements"]
    places = [place for statement in statements for place in statement["places"]]
    limits = _limits(finder, statements)
    confidence = lowest(result["confidence"], *limits.values())
    missing = [*filter(None, [result["missing"]]), *limits]
    conflicts, conflict_lines = _conflicts(finder, places)
    lines = [f"- {_statement(finder, statement, f'{CONTEXT}/')}" for statement in statements]
    lines = lines or ["No answer was found in the notes or the sources."]
    lines += ["", f"Confidence: {confidence}", *(f"Missing: {escape(reason)}" for reason in missing)]
    lines += conflict_lines
    if statements:
        lines.append("Code checked the citations, quotations and numbers; a model judged what they mean.")
    summary = {
        "kind": "answer" if statements else "unanswerable",
        "answer": " ".join(statement["text"] for statement in statements) or None,
        "confidence": confidence,
        "missing": missing,
        "citations": [_citation(finder, place) for place in places],
        "statements": [
            {key: value for key, value in statement.items() if key != "places"}
            | {"citations": [_citation(finder, place) for place in statement["places"]]}
            for statement in statements
        ],
        "conflicts": conflicts,
        "isolation": order.isolation if order else None,
    }
    fallbacks = [(place["path"], place["loc"]) for place in places if place["from"] == "source"]
    paragraph = " ".join(_statement(finder, statement, "") for statement in statements)
    notices = _record(pack, question, paragraph or "No answer was found.", fallbacks if statements else None)
    return Finished(*_with_warnings(finder, question, summary, lines), notices=notices)


def passages_only(
    finder: EvidenceFinder, question: Question, refused_for: list[str] | None = None
) -> Finished:
    """With no model, or none of its replies accepted, the best passages stand in for an answer."""
    library = finder.library
    noted = library.search(question.text, "notes", _NOTE_PASSAGES)
    taken = {(hit["path"], hit["citation"]) for hit in noted}
    read = library.search(question.text, "sources", _SOURCE_PASSAGES)
    hits: list[Json] = [
        *({**hit, "from": "note"} for hit in noted),
        *({**hit, "from": "source"} for hit in read if (hit["path"], hit["citation"]) not in taken),
    ]
    cause = "no reply of the model passed the checks" if refused_for else "no model took part"
    lines = [f"These are passages, not an answer: {cause}.", ""] if hits else [_NO_MATCH]
    lines += [
        f"- {_cite(finder, hit['path'], hit['citation'], f'{CONTEXT}/')}, in the {hit['from']}'s words: "
        + escape(hit["excerpt"])
        for hit in hits
    ]
    places = finder.located((hit["path"], hit["citation"], hit["excerpt"]) for hit in hits)
    conflicts, conflict_lines = _conflicts(finder, places)
    lines += ["", "Confidence: LOW", *conflict_lines]
    if not refused_for:
        lines.append("For an answer, add --worker claude.")
    summary: Json = {"kind": "passages", "answer": None, "confidence": "LOW"}
    summary |= {"passages": hits, "conflicts": conflicts}
    best = [f"Passages only; the best was {_cite(finder, h['path'], h['citation'], '')}." for h in hits[:1]]
    fallbacks = [(hit["path"], hit["citation"]) for hit in read[:1] if not noted]
    notices = _record(
        finder.pack, question, "".join(best) or _NO_MATCH, fallbacks if hits or refused_for else None
    )
    if refused_for:
        notices.append(f"The last reply was refused: {shorten(' '.join(refused_for), _LONGEST_REMARK)}")
    return Finished(*_with_warnings(finder, question, summary, lines), int(bool(refused_for)), notices)


def _conflicts(finder: EvidenceFinder, places: Sequence[Located]) -> tuple[list[str], list[str]]:
    """The recorded conflicts at these places, and the lines that show them."""
    texts = [showable(finder.pack, without_links(entry.markdown)) for entry in finder.conflicts_about(places)]
    return texts, [f"Recorded conflict: {escape(shorten(text, _LONGEST_REMARK))}" for text in texts]


def _limits(finder: EvidenceFinder, statements: list[Statement]) -> dict[str, Confidence]:
    """What keeps an answer from HIGH, whatever its writer thinks."""
    limits: dict[str, Confidence] = {}
    if finder.pack.coverage != "100":
        limits["A pack with full coverage."] = "LOW"
    if finder.library.withheld or finder.pack.staleness(finder.library.survey).drifted:
        limits["Current notes on the files named above."] = "MEDIUM"
    for statement in statements:
        if values := [*statement["computed"], *statement["note_only"]]:
            limits[f"A source that states {', '.join(values)}."] = "MEDIUM"
        for place in statement["places"]:
            if place["from"] == "note" and finder.library.note(place["path"]).confidence == "LOW":
                limits[f"A sound note on {place['path']}: its confidence is LOW."] = "LOW"
    return limits


def _cite(finder: EvidenceFinder, path: str, loc: str, prefix: str) -> str:
    has_note = path in finder.pack.note_files and path not in finder.library.withheld
    label = link(path, prefix + finder.pack.note_files[path]) if has_note else escape(path)
    return f"{label} → src ({escape(loc)})" if loc else f"{label}, uncited"


def _citation(finder: EvidenceFinder, place: Support) -> Citation:
    file = None if place["path"] in finder.library.withheld else finder.pack.note_files.get(place["path"])
    return {
        "path": place["path"],
        "citation": place["loc"],
        "note_path": file and f"{CONTEXT}/{file}",
        "quote": place["quote"],
        "from": place["from"],
    }


def _statement(finder: EvidenceFinder, statement: Statement, prefix: str) -> str:
    cites = dict.fromkeys(_cite(finder, place["path"], place["loc"], prefix) for place in statement["places"])
    remarks = []
    if statement["computed"]:
        remarks.append(
            f"Unchecked, from the model: {', '.join(statement['computed'])}; {statement['working']}"
        )
    if statement["note_only"]:
        remarks.append(f"In the note, but not at the place cited: {', '.join(statement['note_only'])}")
    return " ".join([escape(statement["text"]), "—", "; ".join(cites), *(f"({escape(r)})" for r in remarks)])


def _record(
    pack: Pack, question: Question, answer: str, fallbacks: list[tuple[str, str]] | None
) -> list[str]:
    """`fallbacks` are the places that had to be read in the sources; None if they too had no answer."""
    files, asked = AskFiles(pack), f'"{escape(question.text)}"'
    lines = [f"[partial-ok override] {asked}"] if pack.coverage != "100" else []
    if fallbacks is None:
        lines.append(f"MISS: {asked} → unanswerable — not in source")
    elif fallbacks:
        where = ", ".join(dict.fromkeys(escape(f"{path} ({loc})") for path, loc in fallbacks))
        lines.append(f"MISS: {asked} → source fallback at {where} — notes incomplete")
    try:
        files.log(lines)
        if question.remember:
            files.remember(question.text, answer)
    except (OSError, ReadOnlyError) as error:
        cause = error.strerror if isinstance(error, OSError) else "it is read-only"
        return [f"This exchange was not logged or remembered in {pack.folder}: {cause}."]
    return []


def _with_warnings(
    finder: EvidenceFinder, question: Question, summary: Json, lines: list[str]
) -> tuple[Json, str]:
    pack, library = finder.pack, finder.library
    warnings = []
    if pack.coverage != "100":
        warnings.append(partial_warning(pack))
    if pack.imported:
        warnings.append("Coverage is as the pack's producer reported it (producer-reported).")
    warnings += [*finder.notices(), *library.unread_notices()]
    fields = {
        "question": question.text,
        "passages": [],
        "citations": [],
        **summary,
        "coverage": pack.coverage,
        "coverage_source": "producer-reported" if pack.imported else "derived",
        "gaps": pack.gaps,
        "unread_files": unread_files(pack),
        "withheld": [{"path": path, "reason": why} for path, why in library.withheld.items()],
        "staleness": pack.staleness(library.survey).to_json(),
        "warnings": warnings,
    }
    return fields, "\n".join([*warnings, "", *lines] if warnings else lines)
