"""The order that answers a question, and the checks that a reply passes before it goes to the judge."""

import re
from pathlib import PurePosixPath

from loccit._audit.jobs import numbered
from loccit._evidence.quotes.finder import QuoteMatch, find_live_quote, find_quote
from loccit._evidence.values.figures import figures_in, states
from loccit._pack.use.asking.evidence import LONGEST_PASSAGE, EvidenceFinder, span_of
from loccit._pack.use.asking.records import Answer, Piece, Reading, Statement, Support
from loccit._pack.use.asking.tabling import checked_wish
from loccit._pack.use.rules import is_redacted, showable
from loccit._sources.document import Document, Span, Unit
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section, Stage

_QUOTATION = re.compile(
    r"""(?<![\w"])"([^"]+)"|„([^“”]+)[“”]|“([^”]+)”|«([^»]+)»|「([^」]+)」"""
    r"""|(?<!\w)['‘]((?:[^'’]|(?<=\w)['’](?=\w))+)['’](?!\w)"""
)
_OWN_CITATION = re.compile(r"→ src|\]\(|\((?:L\d+(?:-L?\d+)?|p\d+ [¶§][^)]*)\)")
_LONGEST_NEAREST = 300
_LONGEST_REFUSED_QUOTATION = 120
# The lists of a payload, by their titles. An order that an earlier release placed has only the first.
_LISTS = {
    "background": "background",
    "files": "the folder's files",
    "changes": "files that change one another",
    "columns": "stored columns",
    "objections": "objections to your last answer",
}


def unstated(text: str, source: str) -> list[str]:
    """The figures and dates of `text` that `source` lacks. A name such as "Amendment 2" is none."""
    return list(dict.fromkeys(figure.text for figure in figures_in(text) if not states(source, figure)))


def dates_asked_about(payload: Json, day: str) -> str:
    """A statement may say which day it speaks of, though no source has that day."""
    dates = [figure.text for figure in figures_in(payload["question"]) if figure.kind == "date"]
    return "\n".join([day, *dates])


class AskStage(Stage):
    name = "ask"
    prompt = "deep-context-ask/stages/ask.md"
    schema = "replies/pack-ask"

    def __init__(self, finder: EvidenceFinder, day: str) -> None:
        self._finder, self._day = finder, day

    def material(self, payload: Json) -> list[Section]:
        finder, lines, texts = self._finder, [], []
        for number, piece in enumerate(payload["evidence"], 1):
            if self._is_long(piece):
                name = f"source {piece['path']}, {'whole' if finder.is_whole(piece) else 'in part'}"
                lines.append(f"{name}: see its text below")
                texts.append(Section(f"text of evidence {number}: {name}", self._addressed(piece)))
            else:
                name = f"{'note on' if piece['note'] else 'source'} {piece['path']} ({piece['loc']})"
                lines.append(f"{name}: {one_line(finder.shown_text(piece))}")
        sections = {
            "earlier exchanges": "\n".join(f"Q: {q}\nA: {a}" for q, a in payload["history"]),
            "question": payload["question"],
            "today's date": self._day,
            **{title: "\n".join(payload.get(key, [])) for key, title in _LISTS.items()},
            "what you are shown": payload.get("extent"),
            f"evidence, {'last round' if payload['final'] else 'with a round to spare'}": numbered(lines),
        }
        return [*(Section(title, text) for title, text in sections.items() if text), *texts]

    def _is_long(self, piece: Piece) -> bool:
        is_passage = piece["end"] - piece["start"] <= LONGEST_PASSAGE and not self._finder.is_whole(piece)
        return not piece["note"] and not is_passage

    def _addressed(self, piece: Piece) -> str:
        if is_redacted(self._finder.pack):
            return "\n".join(f"[{unit.loc}] {unit.text}" for unit in self._finder.shown_lines(piece))
        return self._finder.volume(piece).excerpt(span_of(piece))

    def accept(self, payload: Json, reply: Json) -> Accepted:
        statements, reasons = [], []
        for number, statement in enumerate(reply["statements"], 1):
            try:
                statements.append(self._checked(statement, payload))
            except ReplyRefusedError as refusal:
                reasons += [f"Statement {number}: {reason}" for reason in refusal.reasons]
        is_whole = bool(reply["statements"]) and reply["confidence"] == "HIGH"
        missing = self._plain(reply.get("missing", ""))
        if not is_whole and not missing and "table" not in reply:
            reasons.append("Below HIGH, or with no statement, say in `missing` what the evidence lacks.")
        if invented := unstated(missing, "\n".join(section.text for section in self.material(payload))):
            reasons.append(f"`missing` states {', '.join(invented)}, which the material does not.")
        read = [Reading(file=wish["file"], at=wish.get("at", "")) for wish in reply.get("read", [])]
        if unknown := [wish["file"] for wish in read if wish["file"] not in self._finder.library.sources]:
            reasons.append(f"`read` names {unknown[0]}, which is no file here. Give its whole path.")
        if reasons:
            raise ReplyRefusedError(*reasons)
        answer: Answer = {
            "statements": statements,
            "confidence": reply["confidence"] if statements else "LOW",
            "missing": missing,
            "search": [self._plain(words) for words in reply.get("search", [])],
            "read": [{**wish, "at": self._plain(wish["at"])} for wish in read],
            "suffices": is_whole and not any(statement["note_only"] for statement in statements),
        }
        if "table" in reply:
            answer["table"] = checked_wish(self._finder, reply["table"])
        return Accepted(dict(answer))

    def _checked(self, statement: Json, payload: Json) -> Statement:
        text, evidence = one_line(statement["text"]), payload["evidence"]
        places, notes = [], []
        for support in statement["support"]:
            if not 1 <= support["evidence"] <= len(evidence):
                raise ReplyRefusedError(f"the evidence runs from 1 to {len(evidence)}.")
            piece = evidence[int(support["evidence"]) - 1]
            places.append(self._place(piece, support))
            notes.append(piece["note"] or "")
        if _OWN_CITATION.search(text):
            raise ReplyRefusedError("its text holds a citation or a link. Code adds those, from `support`.")
        paths = [place["path"] for place in places]
        if extent := statement.get("needs_whole"):
            self._require_whole(paths, evidence, everything=extent == "all files")
        cited = list(map(self._finder.cited_text, places))
        for marked in _QUOTATION.finditer(text):
            self._check_quotation(marked[marked.lastindex or 0], cited)
        stated = _without_file_names(text, paths)
        absent = unstated(stated, "\n".join([*cited, dates_asked_about(payload, self._day)]))
        computed = [value for value in unstated(stated, "\n".join([*cited, *notes])) if value in absent]
        if computed and not statement.get("working", "").strip():
            raise ReplyRefusedError(
                f"it states {', '.join(computed)}, which the places that it quotes do not. Correct that, "
                "quote the place that states it too, or say in `working` how you arrived at it."
            )
        checked: Statement = {
            "text": self._retold(text, places),
            "places": places,
            "computed": list(map(self._plain, computed)),
            "working": self._plain(statement["working"]) if computed else "",
            "note_only": [self._plain(value) for value in absent if value not in computed],
        }
        if extent:
            checked["needs_whole"] = extent
        return checked

    def _require_whole(self, paths: list[str], evidence: list[Piece], *, everything: bool) -> None:
        whole = self._finder.read_whole(evidence)
        if not set(paths) <= set(whole) or (everything and len(whole) < self._finder.file_count):
            raise ReplyRefusedError(
                f"you have {len(whole)} of {self._finder.file_count} files whole, which cannot show this. "
                "Ask to `read` the file or for a `table`, or say only what you found."
            )

    def _check_quotation(self, words: str, cited: list[str]) -> None:
        if not any(map(str.isalnum, words)):
            return
        if is_redacted(self._finder.pack):
            raise ReplyRefusedError("this pack quotes nothing. Use your own words, without quotation marks.")
        if not any(_find(text, words.rstrip(".,;")).found for text in cited):
            shown = shorten(words, _LONGEST_REFUSED_QUOTATION)
            raise ReplyRefusedError(
                f"it puts {shown!r} in quotation marks, and the source does not have those "
                "words at the place cited. A note's wording is no quotation: leave the marks out."
            )

    def _place(self, piece: Piece, support: Json) -> Support:
        """`quote` is kept only if it is the source's own words."""
        document, span, loc = self._finder.document(piece), span_of(piece), piece["loc"]
        if self._is_long(piece):
            span = self._units_quoted(piece, support)
            loc = document.cite(span)
        else:
            _require(_find(self._finder.shown_text(piece), support["quote"]), support)
        match = find_live_quote(document, support["quote"], document.cite(span))
        if not piece["note"] and not match.found and find_quote(document, support["quote"]).found:
            raise ReplyRefusedError("it rests on words that are struck out, deleted or hidden.")
        quoted = None if match.moved or is_redacted(self._finder.pack) else match.span
        return {
            "path": piece["path"],
            "sha256": piece["sha256"],
            "loc": loc,
            "start": span.start,
            "end": span.end,
            "quote": one_line(document.live_text[quoted.start : quoted.end]) if quoted else None,
            "from": "note" if piece["note"] else "source",
        }

    def _units_quoted(self, piece: Piece, support: Json) -> Span:
        document = shown = self._finder.document(piece)
        if is_redacted(self._finder.pack):
            shown = Document(document.kind, self._finder.shown_lines(piece), "evidence")
        match = find_live_quote(shown, support["quote"], support.get("at") or None)
        units = shown.units_in(
            _require(match if match.found else find_live_quote(shown, support["quote"]), support)
        )
        if shown is document:
            return document.span_of(units[0], units[-1])
        first, last = (document.locate(shown.units[at].loc) or span_of(piece) for at in (units[0], units[-1]))
        return Span(first.start, last.end)

    def _retold(self, text: str, places: list[Support]) -> str:
        redactor = self._finder.library.shelf.redactor
        return self._plain(redactor.retell(text, list(map(self._finder.volume, places))))

    def _plain(self, text: str) -> str:
        return one_line(showable(self._finder.pack, text))


def _require(match: QuoteMatch, support: Json) -> Span:
    if match.found and match.span:
        return match.span
    nearest = f" The nearest words are: {shorten(match.nearest, _LONGEST_NEAREST)}" if match.nearest else ""
    raise ReplyRefusedError(f"its quote is not in evidence {support['evidence']}.{nearest}")


def _without_file_names(text: str, paths: list[str]) -> str:
    """The digits in the name of a cited file, such as HK-1077, are no figure that needs support."""
    for path in map(PurePosixPath, paths):
        for name in (str(path), path.name, path.stem):
            if any(map(str.isalpha, name)):
                text = re.sub(rf"(?<!\w){re.escape(name)}(?![.,]?\w)", " ", text)
    return text


def _find(text: str, quote: str) -> QuoteMatch:
    return find_quote(Document("text", [Unit("L1", one_line(text))], "evidence"), quote)
