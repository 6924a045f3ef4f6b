"""Who answers a run's orders, and within which limits."""

from dataclasses import dataclass
from typing import Literal

from loccit._errors import RefusalError
from loccit._work.render import CHARACTERS_PER_TOKEN
from loccit._work.run import Run

WorkerName = Literal["host", "claude", "api", "batch", "local", "command", "extractive"]

MOST_JOBS = 10
DEFAULT_MAX_WAIT = 180.0
# Of `api` and `batch`.
DEFAULT_MODEL = "claude-sonnet-5-6"
_BASE_SECONDS = 120
_LOCAL_SLOWNESS = 10
# A reply grows with its order, and a slow model writes some 100 characters a second.
_CHARACTERS_PER_EXTRA_SECOND = 100


class RunStoppedError(RefusalError):
    """The run cannot go on now, through no fault of any order."""

    def __init__(self, reason: str) -> None:
        super().__init__(f"{reason}\nAccepted work is kept, and the same command resumes the run.")


@dataclass(frozen=True)
class WorkerChoice:
    name: WorkerName = "extractive"
    command: str | None = None
    jobs: int = 4
    model: str | None = None
    timeout: float | None = None
    max_tokens: int | None = None
    max_wait: float = DEFAULT_MAX_WAIT
    base_url: str | None = None
    context_tokens: int | None = None

    def seconds_for(self, characters: int) -> float:
        seconds = _BASE_SECONDS + characters / _CHARACTERS_PER_EXTRA_SECOND
        return self.timeout or (seconds * _LOCAL_SLOWNESS if self.name == "local" else seconds)


class Budget:
    """The tokens that a whole run may read and write, reckoned from characters."""

    def __init__(self, run: Run, max_tokens: int | None) -> None:
        self._max_tokens = max_tokens
        stages = run.usage().values() if max_tokens else ()
        self._characters = sum(stage["sent"] + stage["received"] for stage in stages)

    def allows(self, characters: int) -> bool:
        limit = self._max_tokens
        return limit is None or self._characters + characters <= limit * CHARACTERS_PER_TOKEN

    def spend(self, characters: int) -> None:
        self._characters += characters

    def stop(self, characters: int) -> RunStoppedError:
        used, needed = (count // CHARACTERS_PER_TOKEN for count in (self._characters, characters))
        return RunStoppedError(
            f"Stopped at the budget of {self._max_tokens:,} tokens: this run has used about {used:,}, and "
            f"its next order holds about {needed:,}. Raise --max-tokens, or leave it out."
        )
