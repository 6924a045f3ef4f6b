"""The run in which a worker judges the statements of a `CorpusCheck`."""

import os
from pathlib import Path

from loccit._answers.check.checker import JudgeStage, check_with_judge
from loccit._answers.check.drafts.inputs import medical_folder
from loccit._audit.jobs import Desk
from loccit._corpus.answering.checking import CorpusCheck
from loccit._corpus.answering.record import Answer
from loccit._corpus.library.corpus import open_corpus
from loccit._errors import InputError
from loccit._store.files import CONTEXT, confined, fingerprint
from loccit._work.run import Run
from loccit._work.workflow import Finished, Stage, Workflow

# Runs lie one level down, so that an open one is never taken for the folder's build.
_RUNS = ".tmp-corpus-check"


class CorpusCheckWorkflow(Workflow):
    def __init__(self, run: Run, check: CorpusCheck | None = None) -> None:
        super().__init__(run)
        self.check = check or self._stored_check()

    @classmethod
    def start(cls, check: CorpusCheck) -> "CorpusCheckWorkflow":
        """In the working directory: the corpus may be read-only, and a conversation may use no other."""
        home = Path.cwd().resolve()
        if medical := medical_folder([home / "draft", *check.inputs]):
            raise InputError(
                f"The pack of {medical} is medical, and this check would store the draft unredacted. Use "
                "`loccit check DRAFT --against FOLDER --worker claude`, which stores nothing."
            )
        if not os.access(home / CONTEXT if (home / CONTEXT).is_dir() else home, os.W_OK):
            raise InputError(
                f"A judged check keeps its orders in {home / CONTEXT}, which cannot be written. "
                "Run it from another folder, with --corpus."
            )
        settings = {
            "root": os.path.relpath(check.corpus.root, home),
            "name": check.name,
            "text": check.text,
            "inputs": [os.path.relpath(path.resolve(), home) for path in check.inputs],
            "answer": check.answer and check.answer.id,
            "path": check.path,
        }
        folder = confined(home, f"{CONTEXT}/{_RUNS}/{fingerprint(settings, 10)}")
        return cls(Run.start(folder, "corpus-check", settings), check)

    def _stored_check(self) -> CorpusCheck:
        settings, home = self.run.settings, self.run.folder.resolve().parents[2]
        return CorpusCheck(
            open_corpus(home / settings["root"]),
            settings["name"],
            settings["text"],
            [home / path for path in settings["inputs"]],
            Answer(settings["answer"]) if settings["answer"] else None,
            settings["path"],
        )

    def stages(self) -> list[Stage]:
        return [JudgeStage(self.check.grounds.sources.shelf)]

    def replay(self) -> Finished:
        check = self.check
        finished = check.finished(
            check_with_judge(check.statements, check.grounds.sources, Desk(self.run), self.run.seed)
        )
        if self.run.folder.parent.name == _RUNS:
            self.run.remove(empty_parents=2)
        else:
            self.run.end()
        return finished
