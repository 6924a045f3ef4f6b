"""The rounds of a question: the notes, then the sources, and further searching and reading on request."""

from collections.abc import Sequence
from typing import cast

from loccit._answers.families.kin import Kin
from loccit._pack.use.asking.evidence import LONGEST_PASSAGE, ORDER_TEXT, EvidenceFinder, once, span_of
from loccit._pack.use.asking.extent import extent_of
from loccit._pack.use.asking.records import Answer, Piece, Question
from loccit._pack.use.asking.stage import AskStage
from loccit._pack.use.asking.tabling import stored_columns
from loccit._pack.use.rules import showable
from loccit._store.files import Json
from loccit._work.order import Order
from loccit._work.run import Run, wait_for

MOST_ROUNDS = 4
_MOST_FILES_LISTED = 200
# Beside the rest of the evidence, for the documents that change it.
_ROOM_FOR_CHANGES = 40_000


def answer_in(order: Order) -> Answer:
    return cast(Answer, order.result)


class Rounds:
    def __init__(self, run: Run, finder: EvidenceFinder, question: Question, kin: Kin) -> None:
        self._run, self._finder, self._question, self._kin = run, finder, question, kin

    def last_order(self) -> Order:
        """Raises `Waiting`."""
        finder, queries = self._finder, self._question.queries
        noted = finder.with_other_sides(finder.all_notes) if finder.notes else []
        evidence = noted or finder.in_notes(queries) or self._from_sources(None, [])
        for number in range(1, MOST_ROUNDS + 1):
            has_all = len(finder.whole_files(evidence)) == len(finder.library.sources)
            order = self._ask(evidence, final=has_all or number == MOST_ROUNDS)
            answer = answer_in(order)
            if not order.accepted or order.payload["final"] or answer["suffices"] or "table" in answer:
                break
            has_seen_sources = not any(piece["note"] for piece in evidence)
            if (number > 1 or has_seen_sources) and not answer["search"] and not answer["read"]:
                break
            more = self._from_sources(answer, evidence)
            if all(piece in evidence for piece in more):
                break
            evidence = more
        return order

    def mended(self, order: Order, objections: list[str]) -> Order:
        """The same evidence once more, with the sources' own words for any note that was cited."""
        cited = [place for statement in answer_in(order)["statements"] for place in statement["places"]]
        passages = [self._finder.passage_at(place) for place in cited if place["from"] == "note"]
        evidence = once([*order.payload["evidence"], *passages])
        return self._placed({**order.payload, "evidence": evidence, "final": True, "objections": objections})

    def _from_sources(self, answer: Answer | None, before: Sequence[Piece]) -> list[Piece]:
        """What the worker asked to read comes first, then what it cited, then what a search finds."""
        finder = self._finder
        if everything := finder.all_sources():
            return everything
        queries = [*(answer["search"] if answer else []), *self._question.queries]
        statements = answer["statements"] if answer else []
        cited = [finder.passage_at(place) for statement in statements for place in statement["places"]]
        wishes = answer["read"] if answer else []
        pieces, room = [], ORDER_TEXT - _size(cited)
        for wish in wishes:
            if (volume := finder.library.volume(wish["file"])) and room >= LONGEST_PASSAGE:
                pieces.append(finder.stretch(volume, wish["at"], room))
                room -= _size(pieces[-1:])
        noted = finder.in_notes(queries)
        pieces += [piece for piece in cited if not _is_within(piece, pieces)]
        for piece in (*finder.in_sources(queries, noted), *noted, *(p for p in before if not p["note"])):
            if _size([piece]) <= room and not _is_within(piece, pieces):
                pieces.append(piece)
                room -= _size([piece])
        return once(pieces)

    def _with_later_files(self, evidence: list[Piece]) -> list[Piece]:
        finder, whole = self._finder, self._finder.whole_files(evidence)
        later = dict.fromkeys(path for piece in evidence for path in self._kin.later_than(piece["path"]))
        volumes = [volume for path in later if path not in whole and (volume := finder.library.volume(path))]
        pieces, room = list(evidence), _ROOM_FOR_CHANGES
        # The short ones first, so that the long ones share what they leave.
        for done, volume in enumerate(sorted(volumes, key=lambda volume: len(volume.document.text))):
            pieces.append(finder.stretch(volume, "", room // (len(volumes) - done)))
            room -= _size(pieces[-1:])
        return once(pieces)

    def _ask(self, found: list[Piece], *, final: bool) -> Order:
        finder, question = self._finder, self._question
        evidence, files = self._with_later_files(found), list(finder.library.sources)
        if len(files) > _MOST_FILES_LISTED:
            files = [f"{len(files):,} files, too many to list."]
        changes = self._kin.lines_about([piece["path"] for piece in evidence])
        payload = {
            "question": question.text,
            "history": question.history,
            "files": files,
            "changes": [showable(finder.pack, line) for line in changes],
            "columns": stored_columns(finder.library.root),
            "background": finder.background(question.queries),
            "extent": extent_of(finder, evidence).text,
            "evidence": evidence,
            "final": final,
        }
        return self._placed(payload)

    def _placed(self, payload: Json) -> Order:
        order = self._run.order(AskStage.name, payload)
        wait_for([order])
        return order


def _size(pieces: Sequence[Piece]) -> int:
    return sum(len(piece["note"]) if piece["note"] else piece["end"] - piece["start"] for piece in pieces)


def _is_within(piece: Piece, others: Sequence[Piece]) -> bool:
    start, end = span_of(piece)
    return any(
        not other["note"]
        and other["path"] == piece["path"]
        and other["start"] <= start
        and end <= other["end"]
        for other in others
    )
