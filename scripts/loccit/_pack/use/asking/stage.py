"""The order that answers a question, and the checks that a reply passes before anyone sees it."""

import re
from pathlib import PurePosixPath

from loccit._audit.jobs import numbered
from loccit._evidence.quotes.finder import QuoteMatch, find_live_quote, find_quote
from loccit._evidence.values.unstated import missing_values
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.records import Answer, Piece, Statement, Support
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


class AskStage(Stage):
    name = "ask"
    prompt = "deep-context-ask/stages/ask.md"
    schema = "replies/pack-ask"

    def __init__(self, finder: EvidenceFinder) -> None:
        self._finder = finder

    def material(self, payload: Json) -> list[Section]:
        lines = [
            f"{'note on' if piece['note'] else 'source'} {piece['path']} ({piece['loc']}): "
            + one_line(self._finder.shown_text(piece))
            for piece in payload["evidence"]
        ]
        sections = {
            "earlier exchanges": "\n".join(f"Q: {q}\nA: {a}" for q, a in payload["history"]),
            "question": payload["question"],
            "background": "\n".join(payload["background"]),
            f"evidence, {'last' if payload['final'] else 'first'} round": numbered(lines),
        }
        return [Section(title, text) for title, text in sections.items() if text]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        statements, reasons = [], []
        for number, statement in enumerate(reply["statements"], 1):
            try:
                statements.append(self._checked(statement, payload["evidence"]))
            except ReplyRefusedError as refusal:
                reasons += [f"Statement {number}: {reason}" for reason in refusal.reasons]
        is_whole = bool(reply["statements"]) and reply["confidence"] == "HIGH"
        missing = self._plain(reply.get("missing", ""))
        if not is_whole and not missing:
            reasons.append("Below HIGH, or with no statement, say in `missing` what the evidence lacks.")
        seen = "\n".join(section.text for section in self.material(payload))
        if invented := missing_values(missing, seen):
            reasons.append(f"`missing` states {', '.join(invented)}, which the material does not.")
        if reasons:
            raise ReplyRefusedError(*reasons)
        answer: Answer = {
            "statements": statements,
            "confidence": reply["confidence"] if statements else "LOW",
            "missing": missing,
            "search": [self._plain(words) for words in reply.get("search", [])],
            "suffices": is_whole and not any(statement["note_only"] for statement in statements),
        }
        return Accepted(dict(answer))

    def _checked(self, statement: Json, evidence: list[Piece]) -> Statement:
        finder, text = self._finder, one_line(statement["text"])
        places, shown, cited = [], [], []
        for support in statement["support"]:
            if not 1 <= support["evidence"] <= len(evidence):
                raise ReplyRefusedError(f"the evidence runs from 1 to {len(evidence)}.")
            piece = evidence[int(support["evidence"]) - 1]
            shown.append(finder.shown_text(piece))
            cited.append(finder.cited_text(piece))
            match = _find(shown[-1], support["quote"])
            if not match.found:
                nearest = ""
                if match.nearest:
                    nearest = f" The nearest words are: {shorten(match.nearest, _LONGEST_NEAREST)}"
                raise ReplyRefusedError(f"its quote is not in evidence {support['evidence']}.{nearest}")
            places.append(self._place(piece, support["quote"]))
        if _OWN_CITATION.search(text):
            raise ReplyRefusedError("its text holds a citation or a link. Code adds those, from `support`.")
        for marked in _QUOTATION.finditer(text):
            self._check_quotation(marked[marked.lastindex or 0], cited)
        stated = _without_file_names(text, [place["path"] for place in places])
        absent = missing_values(stated, "\n".join(cited))
        computed = missing_values(stated, "\n".join([*cited, *shown]))
        if computed and not statement.get("working", "").strip():
            raise ReplyRefusedError(
                f"it states {', '.join(computed)}, which its evidence does not. Correct that, add the "
                "evidence that states it, or say in `working` how you arrived at it."
            )
        return {
            "text": self._retold(text, places),
            "places": places,
            "computed": list(map(self._plain, computed)),
            "working": self._plain(statement["working"]) if computed else "",
            "note_only": [self._plain(value) for value in absent if value not in computed],
        }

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

    def _place(self, piece: Piece, quote: str) -> Support:
        """`quote` is kept only if it is the source's own words."""
        document = self._finder.document(piece)
        match = find_live_quote(document, quote, document.cite(Span(piece["start"], piece["end"])))
        span = None if match.moved else match.span
        words = one_line(document.live_text[span.start : span.end]) if span else None
        return {
            "path": piece["path"],
            "sha256": piece["sha256"],
            "loc": piece["loc"],
            "start": piece["start"],
            "end": piece["end"],
            "quote": None if is_redacted(self._finder.pack) else words,
            "from": "note" if piece["note"] else "source",
        }

    def _retold(self, text: str, places: list[Support]) -> str:
        redactor, library = self._finder.pack.redactor, self._finder.library
        if redactor.redacts:
            text = redactor.retell(text, [v for place in places if (v := library.volume(place["path"]))])
        return self._plain(text)

    def _plain(self, text: str) -> str:
        return one_line(showable(self._finder.pack, text))


def _without_file_names(text: str, paths: list[str]) -> str:
    """The digits in the name of a cited file, such as HK-1077, are no figure that needs support."""
    for path in map(PurePosixPath, paths):
        for name in (str(path), path.name, path.stem):
            if any(map(str.isalpha, name)):
                text = re.sub(rf"(?<!\w){re.escape(name)}(?![.,]?\w)", " ", text)
    return text


def _find(text: str, quote: str) -> QuoteMatch:
    return find_quote(Document("text", [Unit("L1", one_line(text))], "evidence"), quote)
