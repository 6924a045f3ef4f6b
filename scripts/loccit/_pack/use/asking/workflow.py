"""Answering one question from a pack: from its notes first, and then from the sources."""

import shutil
import time
from contextlib import AbstractContextManager, suppress
from functools import cached_property
from pathlib import Path

from loccit._errors import InputError
from loccit._pack.model import layout
from loccit._pack.privacy.staging import discarded_on_abort
from loccit._pack.stored.open import Pack, open_pack
from loccit._pack.use.asking.answer import Question, answered, passages_only
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.log import AskFiles
from loccit._pack.use.asking.question import without_secrets
from loccit._pack.use.asking.records import Piece
from loccit._pack.use.asking.stage import AskStage
from loccit._pack.use.library import Library
from loccit._pack.use.rules import require_full, showable
from loccit._store.files import confined, fingerprint
from loccit._store.markdown import one_line
from loccit._work.order import Order
from loccit._work.run import RUN_FILE, Run, wait_for
from loccit._work.workflow import Finished, Stage, Workflow

LONGEST_QUESTION = 2_000
# Runs lie one level down, so that a question left open is never taken for the folder's build.
_RUNS = ".tmp-ask"
_ABANDONED_SECONDS = 86_400


def ask(
    folder: Path, text: str, *, partial_ok: bool, reset_context: bool, remember: bool, with_model: bool
) -> "Finished | AskWorkflow":
    """Without a model, the best passages. With one, the run that will answer."""
    if not text.strip() or len(text) > LONGEST_QUESTION:
        raise InputError(
            f"The question has {len(text.strip()):,} characters. Give one of 1 to {LONGEST_QUESTION:,}."
        )
    pack = open_pack(folder)
    require_full(pack, "ask", partial_ok=partial_ok)
    files = AskFiles(pack)
    if reset_context:
        files.reset_history()
    with Library(pack.root, pack, rehash=True) as library:
        asked = one_line(showable(pack, without_secrets(text, library.survey)))
        question = Question(asked, files.history(), partial_ok, remember)
        if not with_model:
            return passages_only(EvidenceFinder(library, pack), question)
    runs = confined(layout.context_of(pack.root), _RUNS)
    _remove_abandoned(runs)
    settings = question._asdict()
    return AskWorkflow(Run.start(runs / fingerprint([pack.run_id, settings], 10), "pack-ask", settings))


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
        self._question = Question(*(run.settings[name] for name in Question._fields))

    @cached_property
    def _finder(self) -> EvidenceFinder:
        pack: Pack = open_pack(self._root)
        return EvidenceFinder(Library(self._root, pack, rehash=True), pack)

    def stages(self) -> list[Stage]:
        return [AskStage(self._finder)]

    def driving(self) -> AbstractContextManager[None]:
        is_medical = self._finder.pack.is_medical
        return discarded_on_abort(self._root, self.run.folder) if is_medical else super().driving()

    def storable(self, refusal: str) -> str:
        return showable(self._finder.pack, refusal)

    def replay(self) -> Finished:
        # The folder may have changed while a worker was answering.
        vars(self).pop("_finder", None)
        finder, question = self._finder, self._question
        require_full(finder.pack, "ask", partial_ok=question.partial_ok)
        with finder.library:
            noted = finder.in_notes(question.queries)
            orders = [self._answer(noted, final=False)] if noted else []
            first = orders[0].result if orders else {}
            if not orders or (orders[0].accepted and not first["suffices"]):
                queries = [*question.queries, *first.get("search", [])]
                noted = finder.in_notes(queries) if first.get("search") else noted
                if evidence := [*noted, *finder.in_sources(queries, noted, first.get("statements", []))]:
                    orders.append(self._answer(evidence, final=True))
            if orders and not orders[-1].accepted:
                finished = passages_only(finder, question, refused_for=orders[-1].refusal)
            else:
                finished = answered(finder, question, orders[-1] if orders else None)
        (self.run.folder / RUN_FILE).unlink()
        shutil.rmtree(self.run.folder, ignore_errors=True)
        with suppress(OSError):
            self.run.folder.parent.rmdir()
        return finished

    def _answer(self, evidence: list[Piece], *, final: bool) -> Order:
        payload = {
            "question": self._question.text,
            "history": self._question.history,
            "background": self._finder.background(self._question.queries),
            "evidence": evidence,
            "final": final,
        }
        order = self.run.order(AskStage.name, payload)
        wait_for([order])
        return order
