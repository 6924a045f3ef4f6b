"""Choosing the PDF pages that get an image, within a budget."""

import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from loccit._bundle import PACKAGE
from loccit._review.source import IMPORTANT, ShownSource
from loccit._sources.document import Document, Span
from loccit._sources.secrets.masking import MASK
from loccit._store.files import Json

DEFAULT_BUDGET = 20_000_000
OVER_BUDGET = "It did not fit the page's budget for images."
_HOLDS_SECRET = "It holds a secret that the text masks."
_NOT_DRAWN = "It could not be drawn."
_MOST_PROCESSES = 8
# What one PDF leaves of its share goes to the others in the next round.
_ROUNDS = 3
_SECONDS_A_PAGE = 10
_SECONDS_TO_START = 30
_PAGES_WORTH_A_NOTICE = 20
# The search path is replaced before any import, since Python puts the user's folder first on it.
_START = "import sys; sys.path[:] = sys.argv[1:]; from loccit._review.pdf_pages import main; main()"


class _Piece(NamedTuple):
    """The part of a marked span that lies in one unit. `start` and `end` count from the unit's start."""

    span: Span
    unit: int
    start: int
    end: int


@dataclass
class _Wish:
    """The pages of one PDF that still lack an image, the most wanted first."""

    source: ShownSource
    document: Document
    pages: list[int]
    pieces: dict[int, list[_Piece]]
    # What the next page was found to need.
    needs: int = 0


def add_page_images(
    sources: list[ShownSource], budget: int, say: Callable[[str], None] | None = None
) -> None:
    """Each PDF gets a share of `budget` by its number of cited pages. What one leaves goes to the others."""
    wishes = [
        _wish(source, source.document)
        for source in sources
        if source.document and source.document.kind == "pdf" and not source.private
    ]
    count = sum(len(wish.pages) for wish in wishes)
    if say and budget and count > _PAGES_WORTH_A_NOTICE:
        say(f"Drawing up to {count:,} PDF pages…")
    rounds = _ROUNDS if budget else 0
    with ThreadPoolExecutor(min(os.cpu_count() or 1, _MOST_PROCESSES)) as pool:
        for _ in range(rounds):
            shares = _shares([wish for wish in wishes if wish.pages], budget)
            budget -= sum(pool.map(lambda share: _draw(*share), shares))
    for wish in wishes:
        wish.source.no_image.update(dict.fromkeys(wish.pages, OVER_BUDGET))


def _shares(wishes: list[_Wish], budget: int) -> list[tuple[_Wish, int]]:
    """Where no share would hold a page, fewer files share, so that a small budget still buys something."""
    wishes = [wish for wish in wishes if wish.needs <= budget]
    while wishes:
        pages = sum(len(wish.pages) for wish in wishes)
        shares = [(wish, budget * len(wish.pages) // pages) for wish in wishes]
        if all(share >= wish.needs for wish, share in shares):
            return shares
        wishes.remove(min(shares, key=lambda share: share[1] - share[0].needs)[0])
    return []


def _wish(source: ShownSource, document: Document) -> _Wish:
    weights: Counter[int] = Counter()
    pieces = defaultdict(list)
    for span, weight in source.marked.items():
        for index in document.units_in(span):
            if page := document.units[index].page:
                start, end = document.span_of(index, index)
                pieces[page].append(
                    _Piece(span, index, max(span.start - start, 0), min(span.end, end) - start)
                )
                weights[page] = max(weights[page], weight)
    # The reader could not take these in, so a person should see them.
    weights.update({gap.page: IMPORTANT for gap in document.unread if gap.page})
    secret = {unit.page for unit in document.units if unit.page and MASK in unit.text}
    source.no_image.update(dict.fromkeys(secret & weights.keys(), _HOLDS_SECRET))
    pages = sorted(weights.keys() - secret, key=lambda page: (-weights[page], -len(pieces[page]), page))
    return _Wish(source, document, pages, pieces)


def _draw(wish: _Wish, allowance: int) -> int:
    """Give `wish.source` the images that fit `allowance`, and return their size."""
    source, spent = wish.source, 0
    replies = _ask(wish, allowance)
    for reply in replies:
        if "needs" in reply:
            wish.needs = reply["needs"]
            return spent
        page = reply["page"]
        wish.pages.remove(page)
        if not reply["image"]:
            source.no_image[page] = _NOT_DRAWN
            continue
        source.images[page] = reply["image"]
        spent += len(reply["image"]["png"])
        for piece, boxes in zip(wish.pieces[page], reply["boxes"], strict=True):
            source.boxes.setdefault(piece.span, []).extend([page, *box] for box in boxes)
    # The process ended early.
    source.no_image.update(dict.fromkeys(wish.pages, _NOT_DRAWN))
    wish.pages = []
    return spent


def _ask(wish: _Wish, allowance: int) -> list[Json]:
    """PDFium runs in a process of its own, so that a file that crashes or hangs it costs only its images."""
    units: defaultdict[int | None, dict[int, str]] = defaultdict(dict)
    for index, unit in enumerate(wish.document.units):
        units[unit.page][index] = unit.text
    request = {
        "file": str(wish.source.file),
        "sha256": wish.source.sha256,
        "allowance": allowance,
        "pages": [
            {"page": page, "units": units[page], "pieces": [piece[1:] for piece in wish.pieces[page]]}
            for page in wish.pages
        ],
    }
    paths = [
        *(path for path in sys.path if Path(path).is_absolute()),
        str(PACKAGE.parent),
    ]
    flags = ["-B"] if sys.dont_write_bytecode else []
    try:
        output = subprocess.run(
            [sys.executable, *flags, "-c", _START, *paths],
            input=json.dumps(request).encode(),
            capture_output=True,
            timeout=_SECONDS_TO_START + _SECONDS_A_PAGE * len(wish.pages),
            check=False,
        ).stdout
    except subprocess.TimeoutExpired as error:
        output = error.stdout or b""
    return [json.loads(line) for line in output.split(b"\n")[:-1] if line.startswith(b"{")]
