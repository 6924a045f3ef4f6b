"""Answering one question about a folder: from its notes, its sources or a table, and through the checker."""

import shutil
import time
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

from loccit._answers.families.kin import Kin
from loccit._answers.families.register import MOST_UNASKED, Register
from loccit._answers.table.plan import is_medical
from loccit._answers.table.reading.estimate import Estimate, estimate
from loccit._answers.table.workflow import table_stages
from loccit._audit.jobs import Desk
from loccit._errors import InputError
from loccit._pack.model import layout
from loccit._pack.privacy.staging import discarded_on_abort
from loccit._pack.stored.open import find_pack, open_pack
from loccit._pack.use.asking.answer import Shown, concluded, passages_only, shown_answer
from loccit._pack.use.asking.evidence import ORDER_TEXT, EvidenceFinder
from loccit._pack.use.asking.judging import Judge, objections_to
from loccit._pack.use.asking.log import AskFiles
from loccit._pack.use.asking.question import without_secrets
from loccit._pack.use.asking.records import Question
from loccit._pack.use.asking.rounds import Rounds, answer_in
from loccit._pack.use.asking.stage import AskStage
from loccit._pack.use.asking.table_answer import fill_and_check, shown_table
from loccit._pack.use.asking.tabling import plan_for
from loccit._pack.use.library import Library
from loccit._pack.use.rules import is_redacted, require_full, showable
from loccit._store.clock import timestamp
from loccit._store.files import confined, fingerprint
from loccit._store.markdown import one_line
from loccit._work.order import Order
from loccit._work.run import RUN_FILE, Run, wait_for
from loccit._work.workflow import Finished, Stage, Workflow

LONGEST_QUESTION = 2_000
# Runs lie one level down, so that a question left open is never taken for the folder's build.
_RUNS = ".tmp-ask"
_ABANDONED_SECONDS = 86_400
# More files than this are searched for amendments only once there is an answer, since a table needs none.
_MOST_STUDIED_FIRST = 12


def ask(folder: Path, given: Question, *, reset_context: bool, with_model: bool) -> "Finished | AskWorkflow":
    """Without a model, the best passages. With one, the run that will answer."""
    if not given.text.strip() or len(given.text) > LONGEST_QUESTION:
        raise InputError(
            f"The question has {len(given.text.strip()):,} characters. Give one of 1 to {LONGEST_QUESTION:,}."
        )
    root = layout.source_folder(folder)
    finder = _finder_for(root, given, writes=with_model)
    pack, files = finder.pack, AskFiles(root, finder.pack)
    with finder.library as library:
        if not pack and not library.sources:
            raise InputError(f"{root} holds no documents. `loccit scan` shows what is left out, and why.")
        if reset_context and layout.context_of(root).exists():
            files.reset_history()
        question = given._replace(
            text=one_line(showable(pack, without_secrets(given.text, library.survey))),
            history=files.history(),
            masked_only=given.masked_only and is_redacted(pack),
        )
        if not with_model:
            return passages_only(finder, question, _register(finder).kin(question.as_of or timestamp()[:10]))
    layout.require_writable(root)
    runs = confined(layout.context_of(root), _RUNS)
    _remove_abandoned(runs)
    # Accepting the estimate takes up the run that gave it, and so does a command begun by an earlier release.
    naming = question._replace(accepts_estimate=False)._asdict()
    naming = {key: value for key, value in naming.items() if value or key not in Question._field_defaults}
    name = fingerprint([pack.run_id if pack else "", naming], 10)
    return AskWorkflow(Run.start(runs / name, "pack-ask", question._asdict()))


def _finder_for(root: Path, question: Question, *, writes: bool) -> EvidenceFinder:
    # Only its pack knows what a medical folder must hide.
    pack = open_pack(root) if is_medical(root) else find_pack(root)
    if pack and not question.from_sources:
        require_full(pack, "ask", partial_ok=question.partial_ok)
    library = Library(root, pack, rehash=True, cached=writes or bool(pack))
    return EvidenceFinder(library, from_sources=question.from_sources)


def _register(finder: EvidenceFinder) -> Register:
    library = finder.library
    files = {
        path: source.sha256
        for path, source in library.sources.items()
        if source.sha256 and not source.skipped
    }
    return Register(library.root, library.shelf, files)


def _remove_abandoned(runs: Path) -> None:
    for run_file in runs.glob(f"*/{RUN_FILE}"):
        with suppress(OSError):
            if time.time() - run_file.stat().st_mtime > _ABANDONED_SECONDS:
                shutil.rmtree(run_file.parent)


class AskWorkflow(Workflow):
    """Its run folder is `.context/.tmp-ask/<hash of the question>/`."""

    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._root = run.folder.resolve().parents[2]
        self._question = Question(
            **{key: run.settings[key] for key in Question._fields if key in run.settings}
        )
        self._day = self._question.as_of or run.started_at[:10]

    @cached_property
    def _finder(self) -> EvidenceFinder:
        finder = _finder_for(self._root, self._question, writes=True)
        if finder.pack and finder.pack.is_medical:
            from loccit._pack.build.medical import RunMemory
            from loccit._pack.privacy.masking import Privacy

            # It hooks into the run, so that a name which one reply reports is hidden in all later ones.
            assert isinstance(finder.pack.redactor, Privacy)
            RunMemory(self._root, self.run, finder.pack.redactor)
        return finder

    def stages(self) -> list[Stage]:
        return [AskStage(self._finder, self._day), *table_stages(self._finder.library.shelf)]

    def driving(self) -> AbstractContextManager[None]:
        if is_redacted(self._finder.pack):
            return discarded_on_abort(self._root, self.run.folder)
        return super().driving()

    def storable(self, refusal: str) -> str:
        shelf = self._finder.library.shelf
        return showable(self._finder.pack, shelf.redactor.retell(refusal, shelf.in_memory()))

    def replay(self) -> Finished:
        # The folder may have changed while a worker was answering.
        vars(self).pop("_finder", None)
        with self._finder.library:
            finished = self._answer(self._finder, self._question)
        if not finished.summary["estimate"]:
            self.run.remove(empty_parents=1)
        return finished

    def _answer(self, finder: EvidenceFinder, question: Question) -> Finished:
        desk = None if question.masked_only else Desk(self.run, finder.library.shelf.redactor)
        inherited = self._answer_of_earlier_release()
        kin = self._kin(finder, desk, _MOST_STUDIED_FIRST)
        rounds = Rounds(self.run, finder, question, kin)
        order = inherited or rounds.last_order()
        if kin.unstudied and order.result.get("statements") and "table" not in order.result:
            # If nothing in the evidence turns out to be amended, these are the same orders again.
            kin = self._kin(finder, desk, MOST_UNASKED)
            rounds = Rounds(self.run, finder, question, kin)
            order = inherited or rounds.last_order()
        if not order.accepted:
            return passages_only(finder, question, kin, refused_for=order.refusal)
        judge = Judge(finder, kin, desk, self.run.seed)
        cost: Estimate | None = None
        if (wish := answer_in(order).get("table")) and desk:
            plan = plan_for(finder, wish, kin.day)
            _, open_rows = plan.draft()
            # One more order's worth of reading is within what any question may spend.
            if question.accepts_estimate or sum(row.subject.size for row in open_rows) <= ORDER_TEXT:
                shown = shown_table(finder, fill_and_check(plan, self.run, judge, wish))
                shown.fields["isolation"] = order.isolation
                # Its readers saw every file whole, so they would have come across any change.
                return concluded(finder, question, Kin(plan.kin.links, kin.day), shown)
            cost = estimate(open_rows)
        return concluded(finder, question, kin, self._checked(finder, rounds, judge, order, kin), cost)

    def _checked(self, finder: EvidenceFinder, rounds: Rounds, judge: Judge, order: Order, kin: Kin) -> Shown:
        """An answer with a fault goes back once. What fails again is shown as failed."""
        statements = judge.judged(order)
        if objections := objections_to(statements):
            second = rounds.mended(order, objections)
            if second.accepted:
                order, statements = second, judge.judged(second, statements)
        return shown_answer(finder, kin, order, statements)

    def _kin(self, finder: EvidenceFinder, desk: Desk | None, most_studied: int) -> Kin:
        register = _register(finder)
        if desk and len(register.unstudied) <= most_studied:
            # A file that cannot be read is known as such only after a try.
            finder.library.shelf.read([finder.library.sources[path] for path in register.unstudied])
            register = _register(finder)
            register.study(desk)
        return register.kin(self._day)

    def _answer_of_earlier_release(self) -> Order | None:
        """Its orders have no `extent`. One that settles the question is not paid for again."""
        orders = [o for o in self.run.orders() if o.stage == AskStage.name and "extent" not in o.payload]
        orders = [order for order in orders if "objections" not in order.payload]
        wait_for(orders)
        return next((o for o in orders if o.accepted and (o.payload["final"] or o.result["suffices"])), None)
