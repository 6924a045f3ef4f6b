"""The two stages whose isolation decides a status, and the control that answers without a skill.

Each has one attempt. A retry is a new order, so it starts in a fresh context and is shown no refusal,
which could quote the reply before it.
"""

from collections.abc import Sequence

from loccit._code_read.records.questions import as_asked, check_question
from loccit._code_read.records.stored import Suggestion
from loccit._code_read.stages.context import CodeStage, SourceStage, require_ids
from loccit._code_read.stages.material import json_section, skill_sections
from loccit._store.files import Json
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_PERSPECTIVES = ("usage", "limitations", "understanding")


def _blocked_in(reply: Json) -> Accepted | None:
    if reply.get("status") != "blocked":
        return None
    if "reason" not in reply:
        raise ReplyRefusedError("A blocked reply needs its `reason`.")
    return Accepted({"blocked": reply["reason"], "detail": reply.get("detail", "")})


class Examiner(SourceStage):
    name = "examiner"
    prompt = "deep-code-read/stages/examiner.md"
    schema = "replies/code-examiner"
    attempts = 1

    def material(self, payload: Json) -> Sequence[Section]:
        counts = {
            key: {"at_least": payload[key][0], "at_most": payload[key][1]}
            for key in ("verification", "recommended")
        }
        return [
            self.job(payload, mode=payload["mode"], **counts),
            *self.source(payload, self.reading(payload)),
            json_section("previous_questions", list(map(as_asked, payload["previous_questions"]))),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        if other := _blocked_in(reply) or self.request_in(payload, reply):
            return other
        if "verification" not in reply:
            raise ReplyRefusedError("The reply needs `verification`.")
        # Too few questions are kept, since the one replacement request can make up the number.
        least, most = payload["verification"]
        if (count := len(reply["verification"])) > most:
            raise ReplyRefusedError(f"`verification` has {count} questions, not {least} to {most}.")
        checked = [check_question(self.context.commit, item)._asdict() for item in reply["verification"]]
        return Accepted({"checked": checked, "recommended": _suggestions(reply)[: payload["recommended"][1]]})


def _suggestions(reply: Json) -> list[Suggestion]:
    """They are never scored, so no fault in their number or their labels costs the exam."""
    return [
        {
            "question": each["question"],
            "perspective": each["perspective"]
            if each.get("perspective") in _PERSPECTIVES
            else _PERSPECTIVES[-1],
        }
        for each in reply.get("recommended", [])
        if each.get("question", "").strip()
    ]


class Candidate(CodeStage):
    name = "candidate"
    prompt = "deep-code-read/stages/candidate.md"
    schema = "replies/code-candidate"
    attempts = 1

    def material(self, payload: Json) -> Sequence[Section]:
        return [
            *skill_sections(self.context.texts(payload["skill"]), with_numbers=True),
            json_section("questions", list(map(as_asked, payload["questions"]))),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        if blocked := _blocked_in(reply):
            return blocked
        require_ids(reply.get("answers", []), [question["id"] for question in payload["questions"]])
        return Accepted({"answers": reply["answers"]})


class Control(CodeStage):
    name = "control"
    prompt = "deep-code-read/stages/control.md"
    schema = "replies/code-control"
    attempts = 2

    def material(self, payload: Json) -> Sequence[Section]:
        subject = {"project": self.context.project.name, "module": payload["module"]}
        return [
            json_section("Subject", {**subject, "ref": self.context.settings["ref"]}),
            json_section("questions", list(map(as_asked, payload["questions"]))),
        ]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        require_ids(reply["answers"], [question["id"] for question in payload["questions"]])
        return Accepted(reply)
