"""Jupyter notebooks: one unit for each cell, with its output."""

import json
import re
from typing import Any

from loccit._sources.document import Unit, UnreadableError
from loccit._sources.formats.flow import Flow, visible
from loccit._sources.formats.html import from_base64, read_markup
from loccit._sources.formats.markdown import markdown_marks
from loccit._sources.marks import carrying, unmarked

_COLOURS = re.compile(r"\x1b\[[\d;]*[A-Za-z]")
_PICTURE_TYPES = ("image/png", "image/jpeg", "image/gif")
# What a rich output gives as plain text when it has none: `<IPython.core.display.HTML object>`.
_PLACEHOLDER = re.compile(r"<[^<>\n]*>|")


def read(data: bytes, flow: Flow) -> None:
    try:
        notebook = json.loads(flow.decode(data))
    except json.JSONDecodeError as error:
        raise UnreadableError(
            f"the notebook is not valid JSON (line {error.lineno}: {error.msg}). Restore it or save it again."
        ) from None
    sheets = notebook.get("worksheets", [notebook])  # Format 3 kept its cells one level down.
    for number, cell in enumerate((cell for sheet in sheets for cell in sheet["cells"]), 1):
        source = _text(cell.get("source", cell.get("input")))
        is_markdown = cell.get("cell_type") == "markdown"
        is_heading = is_markdown and source.strip().startswith("#")
        source = carrying(source, markdown_marks(source)) if is_markdown else source
        output = flow.child()
        for item in cell.get("outputs") or ():
            _read_output(item, output)
        for bundle in (cell.get("attachments") or {}).values():
            _read_bundle(bundle, output)
        flow.take_gaps(output, f"cell {number}")
        shown = [carrying(unit.text, unit.marks) for unit in output.document.units]
        text = "\n".join([source, "[Output]", *shown] if shown else [source]).strip()
        if text:
            is_heading = is_heading and "\n" not in text
            ocr = any(unit.ocr for unit in output.document.units)
            flow.add_unit(Unit(f"cell {number}", text, heading=is_heading, ocr=ocr))


def _text(value: Any) -> str:
    text = "".join(value) if isinstance(value, list) else value or ""
    # JSON can spell the characters that carry marks.
    return visible(_COLOURS.sub("", unmarked(text)).replace("\r\n", "\n").replace("\r", "\n"))


def _read_output(item: dict[str, Any], flow: Flow) -> None:
    if "ename" in item:
        flow.add(_text("\n".join(item.get("traceback") or [f"{item['ename']}: {item.get('evalue')}"])))
    flow.add(_text(item.get("text")))
    _read_bundle(item.get("data") or {"image/png": item.get("png")}, flow)


def _read_bundle(bundle: dict[str, Any], flow: Flow) -> None:
    plain = _text(bundle.get("text/plain"))
    picture = next(filter(None, map(bundle.get, _PICTURE_TYPES)), None)
    markup = bundle.get("text/html") or bundle.get("image/svg+xml")
    if picture:
        flow.picture(from_base64(_text(picture)))
    if not _PLACEHOLDER.fullmatch(plain):
        flow.add(plain)
    elif written := bundle.get("text/markdown") or bundle.get("text/latex"):
        flow.add(_text(written))
    elif markup:
        read_markup(_text(markup), flow)
    elif "application/json" in bundle:
        flow.add(json.dumps(bundle["application/json"], ensure_ascii=False))
    elif not picture:
        flow.add(plain)
        if any(kind.startswith("application/") for kind in bundle):
            flow.leave_out("interactive outputs")
