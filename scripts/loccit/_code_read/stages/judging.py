"""The coordinator's two judging jobs. A model reports what it finds; code turns that into a grade."""

import re
from collections.abc import Iterator, Sequence
from typing import cast

from loccit._code_read.records.questions import check_question, with_key, without_line_numbers
from loccit._code_read.records.skill import SECTIONS, words_of
from loccit._code_read.records.stored import AnsweredQuestion, Question
from loccit._code_read.stages.context import SourceStage, require_ids
from loccit._code_read.stages.material import json_section, skill_sections
from loccit._store.files import Json
from loccit._store.markdown import shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

CANNOT_ANSWER = "CANNOT_ANSWER"
_SHORTEST_QUOTE = 10
# Every skill has these, so they show nothing about one.
_SECTION_TITLES = " ".join(map(words_of, SECTIONS))
_LONGEST_QUOTE_SHOWN, _LONGEST_PATH_SHOWN = 80, 60
_ELLIPSIS = re.compile(r"…|\.\.\.")


def _paired(payload: Json, entries: list[Json]) -> list[tuple[AnsweredQuestion, Json]]:
    """Each question with the reply's entry for it, which must judge every one of its facts."""
    require_ids(entries, [question["id"] for question in payload["questions"]])
    by_id = {entry["id"]: entry for entry in entries}
    pairs = [(question, by_id[question["id"]]) for question in payload["questions"]]
    if uneven := [q for q, entry in pairs if len(entry["facts"]) != len(q["required_facts"])]:
        template = "{}: `facts` needs {} entries, one for each required fact, in order."
        raise ReplyRefusedError(*(template.format(q["id"], len(q["required_facts"])) for q in uneven))
    return pairs


class Admission(SourceStage):
    name = "admission"
    prompt = "deep-code-read/stages/admission.md"
    schema = "replies/code-admission"

    def material(self, payload: Json) -> Sequence[Section]:
        reading = self.reading(payload)
        reading.add_evidence(payload["questions"], self.context.budget)
        return [
            self.job(payload, mode=payload["mode"]),
            *self.source(payload, reading),
            json_section("Already tested", payload["tested"]),
            json_section("Questions to check", payload["questions"]),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        if request := self.request_in(payload, reply):
            return request
        problems, verdicts = [], {}
        for question, verdict in _paired(payload, reply.get("verdicts", [])):
            name = question["id"]
            verdicts[name] = {key: verdict[key] for key in ("verdict", "reason", "facts")}
            if verdict["verdict"] == "admit" and not all(fact["supported"] for fact in verdict["facts"]):
                problems.append(f"{name}: a fact is not supported, so correct the question or reject it.")
            elif verdict["verdict"] == "correct" and not verdict.get("corrected"):
                problems.append(f"{name}: the verdict `correct` needs `corrected`.")
            elif verdict["verdict"] == "correct":
                corrected = cast(Question, {**question, **verdict["corrected"]})
                checked = check_question(self.context.commit, corrected)
                problems += [f"{name}, as corrected: {problem}." for problem in checked.problems]
                verdicts[name]["corrected"] = {
                    key: value for key, value in with_key(checked.question).items() if key != "id"
                }
        if problems:
            raise ReplyRefusedError(*problems)
        return Accepted({"verdicts": verdicts})


class ControlGrader(SourceStage):
    """Holds answers against the keys and the source."""

    name = "control-grader"
    prompt = "deep-code-read/stages/control-grader.md"
    schema = "replies/code-control-grader"

    def material(self, payload: Json) -> Sequence[Section]:
        reading = self.reading(payload)
        reading.add_evidence(payload["questions"], self.context.budget)
        reading.add_module(self.context.budget, "grading")
        return [
            *reading.sections(),
            *skill_sections(self.context.texts(payload.get("skill", {})), with_numbers=True),
            json_section("Questions to grade", payload["questions"]),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        pairs = _paired(payload, reply["grades"])
        return Accepted({"grades": [_grade(entry, list(_answer_faults(q, entry))) for q, entry in pairs]})


class Grader(ControlGrader):
    """Also holds them against the skill, which must be quoted for every fact."""

    name = "grader"
    prompt = "deep-code-read/stages/grader.md"
    schema = "replies/code-grader"

    def accept(self, payload: Json, reply: Json) -> Accepted:
        skill = self.context.texts(payload["skill"])
        pairs = _paired(payload, reply["grades"])
        words = " | ".join(map(words_of, skill.values()))
        invented = [
            _not_said(entry["id"], fact["skill_quote"])
            for _, entry in pairs
            for fact in entry["facts"]
            if fact["status"] == "covered" and fact["skill_quote"] and not _quotes(fact["skill_quote"], words)
        ]
        if invented:
            raise ReplyRefusedError(*invented)
        grades = [_grade(e, [*_answer_faults(q, e), *_backing_faults(q, e, skill)]) for q, e in pairs]
        return Accepted({"grades": grades})


def _not_said(name: str, quote: str) -> str:
    return (
        f"{name}: the skill does not say {shorten(quote, _LONGEST_QUOTE_SHOWN)!r}. Copy three or more "
        "words that state the fact, or give an empty `skill_quote` if the skill has none."
    )


def _quotes(quote: str, skill_words: str) -> bool:
    """Whether the skill holds these words, whole and in this order, and they are more than its layout."""
    from loccit._evidence.quotes.boundaries import cuts_name  # Slow to load, and few commands need it.

    parts = [words_of(part) for part in _ELLIPSIS.split(without_line_numbers(quote))]
    position = 0
    for part in filter(None, parts):
        start = skill_words.find(part, position)
        while start >= 0 and (cuts_name(skill_words, start) or cuts_name(skill_words, start + len(part))):
            start = skill_words.find(part, start + 1)
        if start < 0:
            return False
        position = start + len(part)
    return any(len(part) >= _SHORTEST_QUOTE and part not in _SECTION_TITLES for part in parts)


def _grade(entry: Json, faults: list[str]) -> Json:
    if entry.get("dispute", "").strip():
        grade = "DISPUTED"
    elif faults:
        grade = "FAIL"
    else:
        grade = "PASS"
    return {**entry, "grade": grade, "faults": faults}


def _declined(question: AnsweredQuestion) -> bool:
    return question["candidate"]["answer"].strip().rstrip(".") in (CANNOT_ANSWER, "")


def _answer_faults(question: AnsweredQuestion, entry: Json) -> Iterator[str]:
    """Faults name no fact and no key, because the report shows them."""
    if _declined(question):
        yield CANNOT_ANSWER
        return
    for number, fact in enumerate(entry["facts"], 1):
        if fact["status"] != "covered":
            yield f"fact {number} is {fact['status']}"
    if entry["false_claims"]:
        yield "the answer conflicts with the code"


def _backing_faults(question: AnsweredQuestion, entry: Json, skill: dict[str, str]) -> Iterator[str]:
    if _declined(question):
        return
    for number, fact in enumerate(entry["facts"], 1):
        if fact["status"] == "covered" and not fact["skill_quote"]:
            yield f"fact {number} is not in the skill"
    if entry["unbacked_claims"]:
        yield "the answer claims what the skill does not back"
    if not question["candidate"]["sources"]:
        yield "the answer cites nothing"
    lengths = {path: text.removesuffix("\n").count("\n") + 1 for path, text in skill.items()}
    for source in question["candidate"]["sources"]:
        length = lengths.get(source["path"].removeprefix("./"), 0)
        if not source["start_line"] <= source["end_line"] <= length:
            place = (
                f"{shorten(source['path'], _LONGEST_PATH_SHOWN)}:{source['start_line']}-{source['end_line']}"
            )
            yield f"the answer cites {place}, which is not in the skill"
