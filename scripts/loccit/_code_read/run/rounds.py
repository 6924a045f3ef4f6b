"""One module's way through its rounds, replayed from its orders and written down as its record."""

from functools import partial
from typing import cast

from loccit._audit.jobs import together
from loccit._code_read.records import record
from loccit._code_read.records.questions import as_asked
from loccit._code_read.records.record import MOST_ROUNDS
from loccit._code_read.records.skill import MAIN_FILE, leaked_keys, skill_problems
from loccit._code_read.records.stored import (
    AuditLog,
    ControlLog,
    Dispatch,
    Draft,
    ExamMode,
    Hashes,
    Objection,
    Proceedings,
    Question,
    Record,
    Round,
)
from loccit._code_read.repo.commit import short_sha
from loccit._code_read.repo.names import skill_name
from loccit._code_read.run.audit import audit_skill
from loccit._code_read.run.drafting import Drafting
from loccit._code_read.run.exam import Bank, Exam, Sitting, is_contaminated, with_answer
from loccit._code_read.stages.context import BlockedError, RunContext
from loccit._errors import RefusalError
from loccit._store.files import Json, dump_json, to_bytes, write_atomic
from loccit._work.order import Order
from loccit._work.run import Waiting


class ModuleRun:
    def __init__(self, context: RunContext, module: str) -> None:
        self._context, self._module = context, module
        self._plan = context.plan(module)
        self._earlier = self._plan["earlier"]
        self._bank = Bank(self._earlier["next_question"], list(self._earlier["bank"]))
        self._drafting = Drafting(context, module, self._log)
        self._rounds: list[Round] = []
        self._drafts: list[Draft] = []
        self._dispatches: dict[str, Dispatch] = {}
        self._blocked: str | None = None
        self._open: list[Order] = []
        # What the skill in the folder was written from. That changes when the first draft is in place.
        self._sources = self._earlier["sources"]

    def advance(self) -> list[Order]:
        """Go as far as the replies allow, save the record, and return the orders that are open."""
        if self._plan["commit"] != self._context.commit.sha:
            raise RefusalError(
                f"Stopped: {self._module} was begun at commit {short_sha(self._plan['commit'])}, "
                f"and the run now names {short_sha(self._context.commit.sha)}. "
                "Run `code read` with --redo to use one commit."
            )
        try:
            self._play()
        except Waiting as waiting:
            self._open = [*waiting.orders, *self._open]
        except BlockedError as reason:
            self._blocked = str(reason)
        path = self._context.path(self._module, record.RECORD_FILE)
        text = to_bytes(dump_json(self._as_record()))
        if not path.exists() or path.read_bytes() != text:
            write_atomic(path, text)
        return self._open

    def _play(self) -> None:
        skill, failures, changed = self._earlier["skill"], self._earlier["failures"], self._earlier["changed"]
        objections = to_mend = self._plan.get("objections", [])
        for number in range(1, MOST_ROUNDS + 1):
            if failures or to_mend or changed or (number == 1 and MAIN_FILE not in skill):
                self._drafts.append(self._drafting.draft(number, skill, failures, to_mend, changed))
            self._sources = self._plan["sources"]
            round_, passed = self._sit_round(number, objections)
            if passed:
                return
            skill, failures, changed = round_["files"], record.feedback_from(round_), []
            objections = record.objections_in(round_)
            # An edited skill is examined as it stands.
            to_mend = [] if round_["edited"] else objections

    def _sit_round(self, number: int, objections: list[Objection]) -> tuple[Round, bool]:
        context, module = self._context, self._module
        frozen = context.observe(module, f"freeze-{number}", self._freeze)
        files: Hashes = frozen["files"]
        round_: Round = {
            "round": number,
            "files": files,
            "files_after": None,
            "edited": False,
            "regression": None,
            "holdout": None,
            "control": None,
            "scores": {},
        }
        self._rounds.append(round_)
        if frozen["problems"]:
            raise BlockedError(f"the skill is not valid: {' '.join(frozen['problems'])}")
        sitting = Sitting(context, module, number, files, self._bank, self._log)
        exams: dict[ExamMode, Exam] = {"regression": Exam(sitting, "regression")}
        try:
            together(partial(self._audit, round_, objections), exams["regression"].sit)
            # Taken now, because the final exam's questions join the bank as they are admitted.
            round_["regression"] = exams["regression"].as_json()
            _require_verdicts(round_)
            passed = record.has_passed(round_["regression"]) and record.passed_audit(round_)
            if passed:
                exams["holdout"] = Exam(sitting, "holdout")
                passed = exams["holdout"].sit(partial(self._control, round_))
        finally:
            for mode, exam in exams.items():
                round_[mode] = round_[mode] or exam.as_json()
        rechecked = context.observe(module, f"recheck-{number}", lambda: {"files": context.freeze(module)})
        after: Hashes = rechecked["files"]
        round_["files_after"], round_["edited"] = after, after != files
        if after != files:  # The grades are those of a skill that is no longer there.
            for exam_log in record.exams_of(round_):
                for grade in exam_log["grades"]:
                    exam_log["voided"].append({"id": grade["id"], "why": "edit", "grade": grade})
                exam_log["grades"] = []
        return round_, passed and after == files

    def _audit(self, round_: Round, earlier: list[Objection]) -> None:
        if "objections" not in self._plan:
            return
        context, module, number = self._context, self._module, round_["round"]
        round_["audit"] = None
        # Kept once it is done, so that a replay need not search the source again.
        done = context.observe(
            module,
            f"audit-{number}",
            lambda: {"audit": audit_skill(context, module, number, round_["files"], earlier)},
        )
        round_["audit"] = cast(AuditLog, done["audit"])

    def _freeze(self) -> Json:
        project = self._context.project
        files = self._context.freeze(self._module)
        texts = self._context.texts(files)
        problems = skill_problems(texts, skill_name(project.name, self._module))
        # A model's files were checked when it sent them; what someone has changed since was not.
        edited = {
            path: texts[path] for path in files if project.written(self._module).get(path) != files[path]
        }
        return {"files": files, "problems": problems + leaked_keys(edited, self._bank.questions)}

    def _control(self, round_: Round, questions: list[Question]) -> None:
        """Have the final questions answered without the skill. Nothing in the round waits for this."""
        if not self._context.settings["control"]:
            return
        place = {"module": self._module, "round": round_["round"], "mode": "control"}
        control: ControlLog = {"questions": list(map(as_asked, questions)), "answers": [], "grades": []}
        round_["control"] = control
        order = self._context.run.order("control", {**place, "questions": control["questions"]})
        if self._is_answered(order):
            control["answers"] = order.result["answers"]
            answers = {answer["id"]: answer for answer in control["answers"]}
            shown = [with_answer(question, answers[question["id"]]) for question in questions]
            order = self._context.run.order("control-grader", {**place, "questions": shown})
            if self._is_answered(order):
                control["grades"] = order.result["grades"]

    def _is_answered(self, order: Order) -> bool:
        if order.state != "open":
            self._log(order)
        elif order not in self._open:
            self._open.append(order)
        return order.accepted

    def _log(self, order: Order) -> None:
        replies = []
        for number in range(1, len(order.attempts) + 1):
            name = f"replies/{order.id}.{number}.txt"
            received, kept = self._context.run.folder / name, self._context.path(self._module, name)
            if received.exists():
                kept.parent.mkdir(exist_ok=True)
                received.replace(kept)
            if kept.exists():
                replies.append(name)
        self._dispatches[order.id] = {
            "order": order.id,
            "stage": order.stage,
            "round": order.payload.get("round"),
            "mode": order.payload.get("mode"),
            "worker": order.attempts[-1].worker,
            "model": order.attempts[-1].model,
            "isolation": order.isolation,
            "outcome": _outcome(order),
            "detail": order.result.get("detail") or order.result.get("need"),
            "refused": [reason for attempt in order.attempts for reason in attempt.refused],
            "replies": replies,
        }

    def _as_record(self) -> Record:
        settings = self._context.settings
        for round_ in self._rounds:
            round_["scores"] = record.scores_of(round_)
        proceedings: Proceedings = {
            "blocked": self._blocked,
            "rounds": self._rounds,
            "dispatches": [*self._dispatches.values()],
        }
        return {
            "schema_version": 1,
            "project": self._context.project.name,
            "module": self._plan["module"],
            "path": self._plan["path"],
            "commit": self._plan["commit"],
            "ref": settings["ref"],
            "run_id": self._context.run_id,
            "earlier_run": self._earlier["run_id"],
            "status": record.status_of(proceedings),
            "isolation": record.isolation_of(proceedings),
            "topics": list(dict.fromkeys(question["topic"] for question in self._bank.valid.values())),
            "sources": self._sources,
            "unread": self._plan["unread"],
            "drafts": self._drafts,
            **proceedings,
            "bank": self._bank.questions,
            "dropped": self._earlier["dropped"],
            "next_question": self._bank.next_number,
            "recommended": self._bank.recommended,
        }


def _require_verdicts(round_: Round) -> None:
    """An audit that neither passes the skill nor objects to it leaves nothing to repair."""
    audit = round_.get("audit")
    if audit and not record.passed_audit(round_) and not record.objections_in(round_):
        reasons = (each["reason"] for each in audit["statements"] if each["verdict"] == "unjudged")
        raise BlockedError(
            f"its statements are unjudged: {next(reasons, 'the judge found no claim in them')}"
        )


def _outcome(order: Order) -> str:
    if order.stage in record.ISOLATED_STAGES and is_contaminated(order):
        return "context_contamination"
    if not order.accepted:
        return "refused"
    if order.result.get("blocked"):
        return str(order.result["blocked"])
    return "asked_for_files" if "need" in order.result else "accepted"
