"""Reading pictures of text with Tesseract, when it is installed."""

import os
import shutil
import subprocess
from functools import cache
from typing import NamedTuple

from loccit._errors import InputError
from loccit._sources.reading.watchdog import made_progress

LANGUAGES_VARIABLE = "LOCCIT_OCR_LANGUAGES"
ILLUSTRATIONS_VARIABLE = "LOCCIT_OCR_ILLUSTRATIONS"
INSTALL_REMEDY = "Install Tesseract (the package tesseract-ocr) and put it on PATH"
#: Below this mean confidence, out of 100, Tesseract's words are more guess than reading.
SURE = 70

_SECONDS = 90
_MOST_LANGUAGES = 4
_MOST_ILLUSTRATIONS = 8
# Tesseract takes any other input for a list of files to open, so only these may reach it.
_PICTURE_STARTS = (
    b"\x89PNG\r\n\x1a\n",
    b"\xff\xd8\xff",
    b"GIF87a",
    b"GIF89a",
    b"II*\0",
    b"MM\0*",
    b"P5\n",
    b"BM",
)


class Tesseract(NamedTuple):
    program: str
    version: str
    languages: str
    #: On how many pages of one PDF the pictures beside a text layer are transcribed.
    illustrations: int = _MOST_ILLUSTRATIONS


class OcrError(Exception):
    """Tesseract failed on one picture."""


class Paragraph(NamedTuple):
    lines: list[str]
    confidence: float
    words: int


def find_tesseract() -> Tesseract | None:
    program = shutil.which("tesseract")
    if not program or not os.path.isabs(program):  # noqa: PTH117
        return None  # A relative hit is a file of the folder being read, not an installed program.
    tesseract = _describe(program, os.environ.get(LANGUAGES_VARIABLE, ""))
    wanted = os.environ.get(ILLUSTRATIONS_VARIABLE, "").strip()
    if not wanted:
        return tesseract
    if not wanted.isdecimal():
        raise InputError(f"{ILLUSTRATIONS_VARIABLE} is {wanted!r}. Set it to a number of pages, such as 100.")
    return tesseract._replace(illustrations=int(wanted))


@cache
def _describe(program: str, wanted: str) -> Tesseract:
    try:
        version = _run([program, "--version"]).partition("\n")[0]
        installed = [name for name in _run([program, "--list-langs"]).splitlines()[1:] if name != "osd"]
    except OcrError:
        version, installed = "unknown", []
    # Each language slows every page, so a full set of language packs is not taken as a choice.
    chosen = sorted(installed, key="eng".__ne__) if 0 < len(installed) <= _MOST_LANGUAGES else ["eng"]
    return Tesseract(program, version, wanted or "+".join(chosen))


def can_transcribe(picture: bytes) -> bool:
    is_webp = picture.startswith(b"RIFF") and picture[8:12] == b"WEBP"
    return len(picture) > 16 and (picture.startswith(_PICTURE_STARTS) or is_webp)


def transcribe(tesseract: Tesseract, picture: bytes) -> list[Paragraph]:
    """The paragraphs of an image file. A picture that reads badly is tried again, in case it is turned."""
    upright = _recognise(tesseract, picture, "3")
    if not upright or confidence(upright) >= SURE:
        return upright
    try:
        return max(upright, _recognise(tesseract, picture, "1"), key=confidence)
    except OcrError:
        return upright


def confidence(paragraphs: list[Paragraph]) -> float:
    words = sum(paragraph.words for paragraph in paragraphs)
    return sum(paragraph.confidence * paragraph.words for paragraph in paragraphs) / max(words, 1)


def _recognise(tesseract: Tesseract, picture: bytes, mode: str) -> list[Paragraph]:
    made_progress()
    options = ["-l", tesseract.languages, "--psm", mode, "-c", "tessedit_create_tsv=1"]
    table = _run([tesseract.program, "stdin", "stdout", *options], picture)
    made_progress()
    found: dict[tuple[str, ...], dict[str, list[tuple[str, float]]]] = {}
    for row in table.splitlines()[1:]:
        cells = row.split("\t")
        if len(cells) == 12 and cells[11].strip():
            found.setdefault(tuple(cells[1:4]), {}).setdefault(cells[4], []).append(
                (cells[11], float(cells[10]))
            )
    paragraphs = []
    for lines in found.values():
        scores = [score for line in lines.values() for _, score in line]
        texts = [" ".join(word for word, _ in line) for line in lines.values()]
        paragraphs.append(Paragraph(texts, sum(scores) / len(scores), len(scores)))
    return paragraphs


def _run(command: list[str], stdin: bytes = b"") -> str:
    # Files are already spread over processes; Tesseract's own threads would only compete with them.
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    try:
        done = subprocess.run(
            command, input=stdin, capture_output=True, timeout=_SECONDS, env=environment, check=False
        )
    except subprocess.TimeoutExpired:
        raise OcrError(f"no answer in {_SECONDS} seconds") from None
    except OSError as error:
        raise OcrError(error.strerror) from None
    if done.returncode:
        complaints = done.stderr.decode("utf-8", "replace").strip().splitlines()
        raise OcrError(complaints[0][:200] if complaints else f"exit status {done.returncode}")
    return done.stdout.decode("utf-8", "replace")
