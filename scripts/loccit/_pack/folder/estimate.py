"""What a build will cost, from sizes and page counts alone."""

import math
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path, PurePosixPath

from loccit._sources.folder.inventory import SourceFile
from loccit._sources.read import count_pages
from loccit._store.files import Json
from loccit._work.render import CHARACTERS_PER_TOKEN

_UNCOUNTED_PAGES = 10
_CHARACTERS_PER_PAGE = 3_000
# Characters of text for each byte of a format that holds markup or is compressed.
_TEXT_PER_BYTE = {
    ".docx": 1.0,
    ".odt": 1.0,
    ".xlsx": 1.5,
    ".ods": 1.5,
    ".pptx": 0.1,
    ".html": 0.3,
    ".htm": 0.3,
}
# Characters that all stages read and write. docs/benchmarks.md has the builds behind these.
_PER_SOURCE_CHARACTER = 4.6
_PER_FILE = 3_000
_FOR_SAMPLES = 370_000
_LEAST_SHARE_OF_SAMPLES = 0.4
_SAMPLES_FULL_FROM = 50_000
_TOKENS_PER_MINUTE = 25_000


@dataclass
class Estimate:
    files: int
    megabytes: float
    pdfs: int
    pages: int
    tokens: int
    minutes: int

    def to_json(self) -> Json:
        return asdict(self)

    def lines(self, *, with_model: bool = True) -> list[str]:
        without = "" if with_model else " with a model; none for this extractive build"
        return [
            "Pre-build estimate",
            f"  Files: {self.files} ({self.megabytes:g} MB)",
            f"  PDFs: {self.pdfs} ({self.pages} pages)",
            f"  Tokens, read and written: about {self.tokens:,}{without}",
            f"  Minutes: about {self.minutes}{'' if with_model else ' with a model; seconds without'}",
        ]


def estimate(root: Path, files: Iterable[SourceFile]) -> Estimate:
    readable = [file for file in files if not file.skipped]
    suffixes = [PurePosixPath(file.path).suffix.lower() for file in readable]
    pdfs = [file for file, suffix in zip(readable, suffixes, strict=True) if suffix == ".pdf"]
    pages = sum(count_pages(root / file.path) or _UNCOUNTED_PAGES for file in pdfs)
    characters = pages * _CHARACTERS_PER_PAGE + sum(
        file.size * _TEXT_PER_BYTE.get(suffix, 1)
        for file, suffix in zip(readable, suffixes, strict=True)
        if suffix != ".pdf"
    )
    growth = (1 - _LEAST_SHARE_OF_SAMPLES) * min(1, characters / _SAMPLES_FULL_FROM)
    samples = _FOR_SAMPLES * (_LEAST_SHARE_OF_SAMPLES + growth) if readable else 0
    tokens = (characters * _PER_SOURCE_CHARACTER + len(readable) * _PER_FILE + samples) / CHARACTERS_PER_TOKEN
    return Estimate(
        files=len(readable),
        megabytes=round(sum(file.size for file in readable) / 1e6, 3),
        pdfs=len(pdfs),
        pages=pages,
        tokens=int(round(tokens, -3)),
        minutes=math.ceil(tokens / _TOKENS_PER_MINUTE),
    )
