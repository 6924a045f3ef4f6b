"""What a build will cost, from the amount of text."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path

from loccit._sources.folder.inventory import SourceFile
from loccit._store.files import Json
from loccit._work.estimate import HOST_REPEATS, text_size
from loccit._work.render import CHARACTERS_PER_TOKEN

# Characters that all stages read and write. docs/benchmarks.md has the builds behind these.
_PER_SOURCE_CHARACTER = 4.6
_PER_FILE = 3_000
_FOR_SAMPLES = 370_000
_LEAST_SHARE_OF_SAMPLES = 0.4
_SAMPLES_FULL_FROM = 50_000
_TOKENS_PER_MINUTE = 25_000
_PACE = {"batch": "up to 24 hours for each of some ten rounds", "local": "as many as your server needs"}


@dataclass
class Estimate:
    files: int
    megabytes: float
    pdfs: int
    pages: int
    tokens: int
    minutes: int

    def to_json(self) -> Json:
        return {**asdict(self), "tokens_with_host": self.tokens * HOST_REPEATS}

    def lines(self, worker: str | None = None) -> list[str]:
        """Without a `worker`, for any."""
        with_model = worker != "extractive"
        tokens, with_host = f"{self.tokens:,}", f"{self.tokens * HOST_REPEATS:,}"
        if worker is None:
            tokens += f"; {with_host} inside a conversation, where each order is sent twice"
        elif worker == "host":
            tokens = f"{with_host}, half of them repeats that the prompt cache makes cheaper"
        elif not with_model:
            tokens += " with a model; none for this extractive build"
        minutes = f"about {self.minutes}"
        if worker in _PACE:
            minutes = _PACE[worker]
        elif not with_model:
            minutes += " with a model; seconds without"
        return [
            "Pre-build estimate",
            f"  Files: {self.files} ({self.megabytes:g} MB)",
            f"  PDFs: {self.pdfs} ({self.pages} pages)",
            f"  Tokens, read and written: about {tokens}",
            f"  Minutes: {minutes}",
        ]


def estimate(root: Path, files: Iterable[SourceFile]) -> Estimate:
    readable = [file for file in files if not file.skipped]
    characters, pdfs, pages = text_size(root / file.path for file in readable)
    growth = (1 - _LEAST_SHARE_OF_SAMPLES) * min(1, characters / _SAMPLES_FULL_FROM)
    samples = _FOR_SAMPLES * (_LEAST_SHARE_OF_SAMPLES + growth) if readable else 0
    tokens = (characters * _PER_SOURCE_CHARACTER + len(readable) * _PER_FILE + samples) / CHARACTERS_PER_TOKEN
    return Estimate(
        files=len(readable),
        megabytes=round(sum(file.size for file in readable) / 1e6, 3),
        pdfs=pdfs,
        pages=pages,
        tokens=int(round(tokens, -3)),
        minutes=math.ceil(tokens / _TOKENS_PER_MINUTE),
    )
