"""Drawing PDF pages. This runs in a process of its own."""

import base64
import json
import struct
import sys
import zlib
from contextlib import closing
from pathlib import Path
from typing import Any

import pypdfium2

from loccit._review.pdf_boxes import boxes_on
from loccit._review.records import PageImage
from loccit._store.files import Json, sha256_of

_LONG_SIDE_PIXELS = 1400
# Eight greys keep type smooth and stamps visible, at a third of the size of full grey.
_GREYS = 8
_BITS_A_PIXEL = 4
_LOW_HALF = bytes(round(value * (_GREYS - 1) / 255) for value in range(256))
_HIGH_HALF = bytes(value << _BITS_A_PIXEL for value in _LOW_HALF)
_PALETTE = b"".join(bytes([round(255 * grey / (_GREYS - 1))]) * 3 for grey in range(_GREYS))
_TWO_WHITE_PIXELS = bytes([_HIGH_HALF[255] | _LOW_HALF[255]])
_PNG_SIGNATURE = b"\x89PNG\r\n\x1a\n"
_PALETTE_COLOUR_TYPE = 3


def main() -> None:
    """Answer the request on stdin with a line for each page, until the allowance is spent."""
    request = json.load(sys.stdin.buffer)
    data = Path(request["file"]).read_bytes()
    if sha256_of(data) != request["sha256"]:
        return
    allowance = request["allowance"]
    with closing(pypdfium2.PdfDocument(data)) as pdf:
        pdf.init_forms()
        for wanted in request["pages"]:
            try:
                with closing(pdf[wanted["page"] - 1]) as page:
                    image = _image(page)
                    if len(image["png"]) > allowance:
                        print(json.dumps({"needs": len(image["png"])}))
                        return
                    allowance -= len(image["png"])
                    units = {int(index): text for index, text in wanted["units"].items()}
                    reply: Json = {"image": image, "boxes": list(boxes_on(page, units, wanted["pieces"]))}
            except pypdfium2.PdfiumError:
                reply = {"image": None}
            print(json.dumps({"page": wanted["page"], **reply}), flush=True)


def _image(page: Any) -> PageImage:
    bitmap = page.render(scale=_LONG_SIDE_PIXELS / max(page.get_size()), grayscale=True)
    width, height, pixels = bitmap.width, bitmap.height, bytes(bitmap.buffer)
    # A byte holds two pixels. `ink` gains a set bit wherever some row is not white, which gives the margins.
    row_bytes = (width + 1) // 2
    white = int.from_bytes(_TWO_WHITE_PIXELS * row_bytes, "big")
    lines, ink = [], 0
    for start in range(0, bitmap.stride * height, bitmap.stride):
        row = pixels[start : start + width] + b"\xff" * (width % 2)
        high, low = row[::2].translate(_HIGH_HALF), row[1::2].translate(_LOW_HALF)
        pairs = int.from_bytes(high, "big") | int.from_bytes(low, "big")
        ink |= pairs ^ white
        lines.append(pairs.to_bytes(len(high) + 1, "big"))  # The leading zero says "no filter".
    chunks = {
        b"IHDR": struct.pack(">IIBBBBB", width, height, _BITS_A_PIXEL, _PALETTE_COLOUR_TYPE, 0, 0, 0),
        b"PLTE": _PALETTE,
        b"IDAT": zlib.compress(b"".join(lines)),
        b"IEND": b"",
    }
    png = _PNG_SIGNATURE + b"".join(
        struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))
        for name, body in chunks.items()
    )
    columns = ink.to_bytes(row_bytes, "big")
    margins = [
        round(100 * (1 - len(rest) / len(columns))) for rest in (columns.lstrip(b"\0"), columns.rstrip(b"\0"))
    ]
    return {"width": width, "height": height, "margins": margins, "png": base64.b64encode(png).decode()}
