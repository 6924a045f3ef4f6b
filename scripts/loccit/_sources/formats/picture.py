"""Photos and scans. Pillow opens them and turns them upright; Tesseract reads them."""

from io import BytesIO

from PIL import Image, ImageOps, ImageSequence

from loccit._sources import limits
from loccit._sources.formats.flow import Flow
from loccit._sources.reading.signatures import PICTURE_FORMATS

_MOST_PIXELS = 25_000_000  # A larger picture is scaled down: Tesseract would only be slower.
_FAINTEST_INK = 12  # In shades of grey, of 256.
_SHADES_OF_16_BITS = 256  # So many of them make one of 8 bits.
_WHITE = 255


def read(data: bytes, flow: Flow) -> None:
    try:
        image = Image.open(BytesIO(data), formats=PICTURE_FORMATS)
    except Image.DecompressionBombError:
        raise limits.too_large("its area", 2 * (Image.MAX_IMAGE_PIXELS or 0), "pixels") from None
    frames = getattr(image, "n_frames", 1)
    if image.format == "TIFF" and frames > 1:
        _read_pages(image, frames, flow)
        return
    _read_frame(image, flow)
    if frames > 1 and image.format != "MPO":  # A camera's second frame is a preview of the first.
        flow.gap("only the first frame of the animation is read. Save any other as a picture of its own.")


def _read_pages(image: Image.Image, count: int, flow: Flow) -> None:
    if count > limits.PAGES:
        raise limits.too_large(f"its length, {count:,} pages,", limits.PAGES, "pages")
    flow.document.pages_total = count
    for number, frame in enumerate(ImageSequence.Iterator(image), 1):
        flow.start_part(f"p{number}", number)
        try:
            lines = _read_frame(frame, flow)
        except OSError:
            lines = 0
            flow.gap("the page is damaged. Scan it again.")
        flow.document.page_lines.append(lines)


def _read_frame(frame: Image.Image, flow: Flow) -> int:
    """Gives the number of lines transcribed."""
    grey = _as_seen(frame)
    shades = [shade for shade, count in enumerate(grey.histogram()) if count]
    if shades[-1] - shades[0] < _FAINTEST_INK:
        flow.leave_out("blank pages")
        return 0
    picture = BytesIO()
    grey.save(picture, "PPM")
    return flow.transcribe(picture.getvalue(), "the picture may hold text", expect_text=True)


def _as_seen(frame: Image.Image) -> Image.Image:
    """The frame in grey, upright, and in the shape that a viewer shows."""
    across, down = frame.info.get("dpi", (0, 0))
    stretch = float(across / down) if across > down > 0 else 1.0  # A fax has half as many rows as it shows.
    frame = ImageOps.exif_transpose(frame)
    if frame.mode.startswith("I;16"):
        frame = frame.convert("I").point(lambda shade: shade / _SHADES_OF_16_BITS)
    grey = _on_paper(frame.convert("RGBA")) if frame.has_transparency_data else frame.convert("L")
    scale = min((_MOST_PIXELS / (grey.width * grey.height * stretch)) ** 0.5, 1)
    return grey.resize((max(round(grey.width * scale), 1), max(round(grey.height * stretch * scale), 1)))


def _on_paper(frame: Image.Image) -> Image.Image:
    """A transparent picture on white, or on black if all of its ink is white."""
    ink, opacity = frame.convert("L"), frame.getchannel("A")
    has_dark_ink = any(ink.histogram(opacity)[: _WHITE - _FAINTEST_INK])
    paper = Image.new("L", frame.size, _WHITE if has_dark_ink else 0)
    paper.paste(ink, mask=opacity)
    return paper
