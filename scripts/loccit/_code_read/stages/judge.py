"""The checker's judge, reading the files of a commit."""

from pathlib import Path

from loccit._answers.check.checker import JudgeStage
from loccit._bundle import SKILLS
from loccit._code_read.stages.context import RunContext
from loccit._sources.document import Document, Unit
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import Volume


class CommitShelf(Shelf):
    """A file is known by its path alone, as a run has one commit."""

    def __init__(self, context: RunContext) -> None:
        super().__init__(Path(), None)
        self._context = context
        self._by_path: dict[str, Volume] = {}

    def volume(self, path: str) -> Volume:
        if path not in self._by_path:
            units = [Unit(f"L{n}", line) for n, line in enumerate(self._context.commit.lines(path), 1)]
            self._by_path[path] = self.hold(path, Document("text", units, "text/1"))
        return self._by_path[path]

    def get(self, ref: list[str]) -> Volume:
        return self.volume(ref[0])


class Judge(JudgeStage):
    def __init__(self, context: RunContext) -> None:
        super().__init__(CommitShelf(context))

    def instructions(self) -> str:
        about_code = (SKILLS / "deep-code-read/stages/judge.md").read_text(encoding="utf-8").strip()
        return f"{super().instructions()}\n\n{about_code}"
