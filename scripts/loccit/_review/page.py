"""Putting the page together. Nothing that it shows enters it as markup: all of it is data for the script."""

import base64
import gzip
import hashlib
import json
from importlib.resources import files
from pathlib import Path
from string import Template

from loccit._errors import RefusalError
from loccit._review.records import FileBody, PageImage, Summary
from loccit._store.files import to_bytes

# They share one scope, in this order.
_SCRIPTS = ("dom", "pack", "overview", "findings", "source", "pages", "note", "search", "main")
_STYLES = ("base", "overview", "file")
_SIGNATURE = b'<meta name="generator" content="loccit review">'
_SIGNATURE_REACH = 1024
_COMPRESSION_LEVEL = 6


def require_replaceable(path: Path) -> None:
    """Refuse a place for the page where anything but an earlier page stands."""
    if path.is_symlink() or (path.exists() and not _is_review_page(path)):
        raise RefusalError(f"{path} is not a review page, and would be overwritten. Move it, then run again.")


def _is_review_page(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as stream:
        return _SIGNATURE in stream.read(_SIGNATURE_REACH)


def render_page(summary: Summary, bodies: list[FileBody], images: list[dict[int, PageImage]]) -> str:
    """`bodies` and `images` are in the order of the summary's files."""
    # Medical data is left unpacked, so that a scrub or a person can search the file.
    block = _json_block if summary["medical"] else _packed_block
    blocks = [
        _json_block("summary", summary),
        *(block(f"file-{number}", body) for number, body in enumerate(bodies)),
        *(
            _json_block(f"image-{number}-{page}", image)
            for number, pages in enumerate(images)
            for page, image in sorted(pages.items())
        ),
    ]
    script = "\n".join(_asset(f"{name}.js") for name in _SCRIPTS)
    style = "\n".join(_asset(f"{name}.css") for name in _STYLES)
    return Template(_asset("page.html")).substitute(
        notice="It holds no source text." if summary["medical"] else "It contains the text of the sources.",
        script=script,
        script_hash=_hash(script),
        style=style,
        style_hash=_hash(style),
        data="\n".join(blocks),
    )


def _asset(name: str) -> str:
    return files(__package__).joinpath("assets").joinpath(name).read_text(encoding="utf-8")


def _hash(text: str) -> str:
    return base64.b64encode(hashlib.sha256(text.encode()).digest()).decode()


def _compact(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"))


def _json_block(name: str, value: object) -> str:
    # Without "<", nothing can end the element or open a comment in it.
    text = _compact(value).replace("<", "\\u003c")
    return f'<script type="application/json" id="{name}">{text}</script>'


def _packed_block(name: str, value: object) -> str:
    packed = base64.b64encode(gzip.compress(to_bytes(_compact(value)), _COMPRESSION_LEVEL, mtime=0)).decode()
    return f'<script type="application/gzip" id="{name}">{packed}</script>'
