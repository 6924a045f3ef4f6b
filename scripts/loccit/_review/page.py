"""Putting the page together. Nothing that it shows enters it as markup: all of it is data for the script."""

import base64
import gzip
import hashlib
from collections.abc import Sequence
from importlib.resources import files
from pathlib import Path
from string import Template

from loccit._errors import RefusalError
from loccit._review.command import launcher
from loccit._review.records import (
    CellDetail,
    CitedBody,
    DraftSummary,
    FileBody,
    Frame,
    PackSummary,
    PageImage,
    SignOff,
    TableSummary,
)
from loccit._store.clock import timestamp
from loccit._store.files import compact_json, fingerprint, to_bytes

# The scripts share one scope: these, then those of the page's kind, then main.js.
_SCRIPTS = (
    "dom",
    "data",
    "view",
    "spreadsheet",
    "source",
    "pages",
    "pane",
    "signing",
    "sign-off",
    "search",
    "print",
)
_SCRIPTS_OF = {
    "pack": ("strips", "overview", "findings", "note", "pack"),
    "table": ("inspector", "cells", "grid", "table"),
    "draft": ("inspector", "draft"),
}
_STYLES = ("base", "frame", "overview", "file", "signing", "table", "draft", "print")
_SIGNATURE = b'<meta name="generator" content="loccit review">'
_SIGNATURE_REACH = 1024
_COMPRESSION_LEVEL = 6
# As in table.js.
_ROWS_TO_A_BLOCK = 50


def require_replaceable(path: Path) -> None:
    """Refuse a place for the page where anything but an earlier page stands."""
    if path.is_symlink() or (path.exists() and not is_review_page(path)):
        raise RefusalError(f"{path} is not a review page, and would be overwritten. Move it, then run again.")


def is_review_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return _SIGNATURE in stream.read(_SIGNATURE_REACH)


def frame_of(name: str, root: Path, folder: str | None, sign_offs: list[SignOff], *, medical: bool) -> Frame:
    """`folder` leads from the page to `root`. A medical folder's name stays off the page, even as a hash."""
    is_nameless = set((folder or "").split("/")) <= {".", ".."}
    return {
        "name": name,
        "writtenAt": timestamp(),
        "medical": medical,
        "identity": None if medical else fingerprint([str(root), name]),
        "launcher": launcher(),
        "folder": folder if is_nameless or not medical else None,
        "signOffs": sign_offs,
    }


def render_page(
    summary: PackSummary | TableSummary | DraftSummary,
    bodies: list[FileBody] | list[CitedBody],
    images: list[dict[int, PageImage]],
    details: Sequence[list[CellDetail]] = (),
) -> bytes:
    """`bodies` and `images` are in the order of the summary's files, and `details` in that of its rows."""
    # Medical data is left unpacked, so that a scrub or a person can search the file.
    block = _json_block if summary["medical"] else _packed_block
    blocks = [
        *(
            block(f"details-{number}", details[start : start + _ROWS_TO_A_BLOCK])
            for number, start in enumerate(range(0, len(details), _ROWS_TO_A_BLOCK))
        ),
        *(block(f"file-{number}", body) for number, body in enumerate(bodies)),
        *(
            _json_block(f"image-{number}-{page}", image)
            for number, pages in enumerate(images)
            for page, image in sorted(pages.items())
        ),
    ]
    script = "\n".join(
        _asset(f"scripts/{name}.js") for name in (*_SCRIPTS, *_SCRIPTS_OF[summary["kind"]], "main")
    )
    style = "\n".join(_asset(f"styles/{name}.css") for name in _STYLES)
    page = Template(_asset("page.html")).substitute(
        kind=summary["kind"],
        notice="It holds no source text." if summary["medical"] else "It contains the text of the sources.",
        summary=_json_block("summary", summary),
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        data="\n".join(blocks),
    )
    return to_bytes(page)


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets").joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _json_block(name: str, value: object) -> str:
    # Without "<", nothing can end the element or open a comment in it.
    text = compact_json(value).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _packed_block(name: str, value: object) -> str:
    packed = base64.b64encode(
        gzip.compress(to_bytes(compact_json(value)), _COMPRESSION_LEVEL, mtime=0)
    ).decode()
    return f'<script type="application/gzip" id="{name}">{packed}</script>'
