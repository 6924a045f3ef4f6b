"""One round of judging: questions packed into orders with decoys, and whether the judges can be trusted."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from loccit._answers.check.judging.code_decoys import Supported, code_decoys
from loccit._answers.check.judging.decoys import Decoy, Question, from_sources, twins
from loccit._answers.check.judging.stage import JudgeStage, Shown, job_for
from loccit._answers.check.judging.texts import ORDER_TEXT
from loccit._audit.changes import is_confirmed
from loccit._audit.jobs import Desk, Done, together
from loccit._audit.record import CONTROL, FEWEST_DECOYS, Audit, DecoyLabel
from loccit._audit.rounds import TRIES, next_round_id, record_round
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import Volume
from loccit._work.order import Setback
from loccit._work.workflow import Section

MOST_QUESTIONS = 90
_STATEMENT_CHARACTERS = 45_000
# One miss may be the plant's fault. This many void an order by itself, if they are most of its plants.
_MISSES_THAT_VOID = 2


class Answer(NamedTuple):
    """`verdict` is the worker's word, which may also be `not_here`."""

    verdict: str
    reason: str
    places: list[tuple[Volume, Span]]
    files: list[str]
    working: list[str]


class Outcome(NamedTuple):
    """`answer` is None where the order failed. An answer that is not `trusted` comes from a void audit."""

    answer: Answer | None
    round: str
    trusted: bool
    setback: Setback | None


@dataclass
class Sitting:
    """What one worker judges: `indexes` number its questions among those of the round."""

    room: int
    indexes: list[int] = field(default_factory=list)
    texts: set[Shown] = field(default_factory=set)
    characters: int = 0
    decoys: list[Decoy] = field(default_factory=list)
    done: list[Done | None] = field(default_factory=list)
    setbacks: list[Setback | None] = field(default_factory=list)

    def has_room(self, texts: tuple[Shown, ...], questions: int, characters: int) -> bool:
        return (
            sum(text.size for text in self.texts.union(texts)) <= self.room
            and len(self.indexes) + questions <= MOST_QUESTIONS
            and self.characters + characters <= _STATEMENT_CHARACTERS
        )


def sittings_for(questions: Sequence[Question], room: int = ORDER_TEXT) -> list[Sitting]:
    """Questions on the same texts stay together, so that a text is sent once."""
    by_texts: defaultdict[tuple[Shown, ...], list[int]] = defaultdict(list)
    for index, question in enumerate(questions):
        by_texts[question.texts].append(index)
    sittings: list[Sitting] = []
    for texts, indexes in sorted(by_texts.items(), key=lambda group: -sum(text.size for text in group[0])):
        for start in range(0, len(indexes), MOST_QUESTIONS):
            group = indexes[start : start + MOST_QUESTIONS]
            characters = sum(len(s.text) + len(s.context) for s, _ in map(questions.__getitem__, group))
            sitting = next((s for s in sittings if s.has_room(texts, len(group), characters)), None)
            if sitting is None:
                sittings.append(sitting := Sitting(room))
            sitting.indexes += group
            sitting.texts.update(texts)
            sitting.characters += characters
    return sittings


class Bench:
    """Runs rounds, and records each in `audit`."""

    def __init__(self, desk: Desk, shelf: Shelf, audit: Audit, *, about_code: bool = False) -> None:
        self._desk, self._shelf, self._audit = desk, shelf, audit
        self._about_code = about_code
        self._supported: list[Supported] = []
        # The source text of one order. In a small context, the statements need a third of the room.
        small = desk.room(JudgeStage)
        self.room = min(small * 2 // 3, ORDER_TEXT) if small else ORDER_TEXT

    def judge(self, questions: Sequence[Question], shared: Sequence[Section] = ()) -> list[Outcome]:
        """What a void audit judged is asked once more, with other decoys. Raises `Waiting`."""
        outcomes: dict[int, Outcome] = {}
        due = list(range(len(questions)))
        for _ in range(TRIES):
            if due:
                outcomes.update(zip(due, self._round([questions[i] for i in due], shared), strict=True))
            due = [index for index in due if outcomes[index].answer and not outcomes[index].trusted]
        for index, (answer, _, trusted, _) in outcomes.items():
            if answer and trusted and answer.verdict == "supported":
                self._supported.append(Supported(questions[index], answer.places))
        return [outcomes[index] for index in range(len(questions))]

    def _decoys(self, questions: list[Question], pairs: int, salt: object) -> list[Decoy]:
        if self._about_code:
            return code_decoys(self._shelf, questions, self._supported, pairs, salt)
        return twins(self._shelf, questions, salt) + from_sources(self._shelf, questions, pairs, salt)

    def _round(self, questions: list[Question], shared: Sequence[Section]) -> list[Outcome]:
        salt = self._audit.rank(next_round_id(self._audit))
        sittings = sittings_for(questions, self.room)
        pairs = -(-FEWEST_DECOYS // len(sittings))
        for number, sitting in enumerate(sittings):
            mine = [questions[index] for index in sitting.indexes]
            sitting.decoys = self._decoys(mine, pairs, [salt, number])
        together(*(partial(self._ask, sitting, questions, salt, shared) for sitting in sittings))
        scores = [self._scores(sitting, questions) for sitting in sittings]
        careless = [_is_careless(found) for found in scores]
        answered = [done for sitting in sittings for done in sitting.done if done]
        round_ = record_round(self._audit, [score for found in scores for score in found], answered)
        outcomes = {
            index: Outcome(
                self._answer(questions[index], done), round_.id, round_.counts and not is_careless, setback
            )
            for sitting, is_careless in zip(sittings, careless, strict=True)
            for index, done, setback in zip(sitting.indexes, sitting.done, sitting.setbacks, strict=False)
        }
        return [outcomes[index] for index in range(len(questions))]

    def _ask(self, sitting: Sitting, questions: list[Question], salt: str, shared: Sequence[Section]) -> None:
        asked = [(questions[index], ()) for index in sitting.indexes]
        mixed = [*asked, *((decoy.question, decoy.change.replacements) for decoy in sitting.decoys)]
        jobs = [
            job_for(*question, [salt, sitting.indexes[0], number], changes)
            for number, (question, changes) in enumerate(mixed)
        ]
        # Items on the same texts go together. Their order says nothing else.
        order = sorted(range(len(jobs)), key=lambda number: (mixed[number][0].texts, jobs[number].key))
        done = dict(zip(order, self._desk.ask(JudgeStage, [jobs[n] for n in order], shared), strict=True))
        sitting.done = [done[number] for number in range(len(jobs))]
        sitting.setbacks = [
            None if done[number] else self._desk.setback(JudgeStage, job, shared)
            for number, job in enumerate(jobs)
        ]

    def _answer(self, question: Question, done: Done | None) -> Answer | None:
        if not done:
            return None
        volumes = [self._shelf.get([text.path, text.sha256]) for text in question.texts]
        result = done.result
        places = [(volumes[index], Span(start, end)) for index, start, end in result["evidence"]]
        return Answer(result["verdict"], result["reason"], places, result["files"], result["working"])

    def _scores(self, sitting: Sitting, questions: list[Question]) -> list[tuple[DecoyLabel, bool | None]]:
        """For each decoy that counts, whether the judge let it pass."""
        if not any(sitting.done):
            return []
        scores: list[tuple[DecoyLabel, bool | None]] = []
        for decoy, done in zip(sitting.decoys, sitting.done[len(sitting.indexes) :], strict=True):
            if decoy.twin_of is not None:
                original = self._answer(decoy.question, sitting.done[decoy.twin_of])
                if not original or original.verdict != "supported":
                    continue
                quotes = " ".join(volume.words(span) for volume, span in original.places)
                if not is_confirmed(decoy.change, decoy.question.statement.text, quotes):
                    continue
            verdict = done.result["verdict"] if done else None
            if verdict == "no_claim":
                # Code may have picked a true sentence that asserts nothing, but a plant must not get by so.
                if decoy.label["kind"] != CONTROL:
                    scores.append((decoy.label, True))
            else:
                scores.append((decoy.label, verdict == "supported" if verdict else None))
        return scores


def _is_careless(scores: list[tuple[DecoyLabel, bool | None]]) -> bool:
    """Many careful judges must not hide one who passed the plants."""
    plants = [passed for label, passed in scores if label["kind"] != CONTROL]
    missed = sum(passed is not False for passed in plants)
    return missed >= _MISSES_THAT_VOID and 2 * missed > len(plants)
