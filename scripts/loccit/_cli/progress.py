"""Progress on stderr: a bar on a terminal, a line now and then elsewhere, and nothing for quick work."""

import sys
import time
from typing import TYPE_CHECKING

from loccit._cli.output import warn
from loccit._work.progress import Progress

if TYPE_CHECKING:
    import rich.progress

_QUIET_SECONDS = 2
_SECONDS_BETWEEN_LINES = 15


def stderr_progress() -> Progress:
    return _Bar() if sys.stderr.isatty() else _Lines()


class _Lines(Progress):
    def __init__(self) -> None:
        super().__init__()
        self._due = time.monotonic() + _QUIET_SECONDS
        self._last_line = ""

    def show(self) -> None:
        line = f"{self.stages}: {self.done} of {self.total} orders answered"
        if time.monotonic() >= self._due and line != self._last_line:
            warn(line)
            self._due, self._last_line = time.monotonic() + _SECONDS_BETWEEN_LINES, line

    def warn(self, message: str) -> None:
        warn(message)


class _Bar(Progress):
    def __init__(self) -> None:
        super().__init__()
        self._due = time.monotonic() + _QUIET_SECONDS
        self._bar: rich.progress.Progress | None = None

    def show(self) -> None:
        if time.monotonic() < self._due:
            return
        self._bar = self._bar or self._started_bar()
        self._bar.update(self._bar.task_ids[0], completed=self.done, refresh=True)
        self._due = time.monotonic() + 0.1

    def warn(self, message: str) -> None:
        self.end()
        warn(message)

    def end(self) -> None:
        if self._bar:
            self._bar.stop()
        self._bar = None

    def _started_bar(self) -> "rich.progress.Progress":
        from rich import console, progress

        bar = progress.Progress(
            progress.SpinnerColumn(),
            "{task.description}",
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            progress.TimeElapsedColumn(),
            console=console.Console(stderr=True),
            auto_refresh=False,
            transient=True,
        )
        bar.add_task(self.stages, total=self.total)
        bar.start()
        return bar
