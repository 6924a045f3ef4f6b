"""PowerPoint presentations: slides in order, with their notes and comments."""

from xml.etree.ElementTree import Element

from loccit._sources.formats.flow import Flow
from loccit._sources.formats.office.drawing import TITLES, Part, children, placeholder_of
from loccit._sources.formats.office.slide_order import Box, in_reading_order
from loccit._sources.formats.package import Package, attribute
from loccit._sources.marks import carrying

_FURNITURE = ("sldNum", "sldImg", "dt")


def read(data: bytes, flow: Flow) -> None:
    package = Package(data, flow.job)
    main = Part(package, package.main_part("ppt/presentation.xml"))
    templates_read: set[str] = set()
    presentation = package.xml(main.name)
    canvas = _Canvas(package, presentation)
    for number, entry in enumerate(presentation.iterfind("sldIdLst/sldId"), 1):
        flow.start_part(f"slide {number}")
        if name := main.target(entry.get("r:id")):
            slide = package.xml(name)
            is_hidden = slide.get("show") in ("0", "false")
            flow.add("[Hidden slide]" if is_hidden else "")
            with flow.marking("hidden" if is_hidden else None):
                _read_slide(Part(package, name), slide, canvas, flow)
            _read_templates(package, name, templates_read, flow)
        else:
            flow.gap("the slide is missing from the file. Save or download it again.")


class _Canvas:
    """Where shapes stand. A placeholder without a place of its own has that of its layout or master."""

    def __init__(self, package: Package, presentation: Element) -> None:
        self._package = package
        self._width, self._height = (_length(presentation.find("sldSz"), name) for name in ("cx", "cy"))
        self._placeholders: dict[str, list[Element]] = {}

    def arranged(self, holder: Element, slide: str) -> list[Element]:
        """The shapes in `holder` as they are seen, the title first. Groups are put in order too."""
        shapes = list(children(holder))
        for group in (shape for shape in shapes if shape.tag == "grpSp"):
            group[:] = self.arranged(group, slide)
        order = in_reading_order([self._box(shape, slide) for shape in shapes])
        return sorted((shapes[index] for index in order), key=lambda s: placeholder_of(s) not in TITLES)

    def is_outside(self, shape: Element, slide: str) -> bool:
        box = self._box(shape, slide)
        if not box or not self._width or not self._height:
            return False
        is_before = box.left + box.width < 0 or box.top + box.height < 0
        return is_before or box.left >= self._width or box.top >= self._height

    def _box(self, shape: Element, slide: str) -> Box | None:
        own = shape.find("*/nvPr/ph")
        inherited = [] if own is None else self._templates_for(own, slide)
        frames = (holder.find(path) for holder in (shape, *inherited) for path in ("xfrm", "*/xfrm"))
        frame = next((frame for frame in frames if frame is not None), None)
        if frame is None:
            return None
        corner, size = frame.find("off"), frame.find("ext")
        is_body = len(shape.findall("txBody/p")) > 1
        return Box(
            _length(corner, "x"), _length(corner, "y"), _length(size, "cx"), _length(size, "cy"), is_body
        )

    def _templates_for(self, own: Element, slide: str) -> list[Element]:
        if slide not in self._placeholders:
            layouts = self._package.related(slide, "slideLayout")
            masters = [name for layout in layouts for name in self._package.related(layout, "slideMaster")]
            self._placeholders[slide] = [shape for name in layouts + masters for shape in self._of(name)]
        shapes = self._placeholders[slide]
        same_index = [s for s in shapes if attribute(s, "*/nvPr/ph", "idx") == own.get("idx")]
        same_type = [s for s in shapes if (placeholder_of(s) or "body") == own.get("type", "body")]
        return same_index[:1] + same_type

    def _of(self, template: str) -> list[Element]:
        if template not in self._placeholders:
            shapes = self._package.optional_xml(template).iter("sp")
            self._placeholders[template] = [s for s in shapes if s.find("*/nvPr/ph") is not None]
        return self._placeholders[template]


def _length(element: Element | None, name: str) -> int:
    text = "" if element is None else element.get(name, "")
    return int(text) if text.removeprefix("-").isdecimal() else 0


def _read_slide(part: Part, slide: Element, canvas: _Canvas, flow: Flow) -> None:
    package = part.package
    for shapes in slide.iterfind("cSld/spTree"):
        for shape in canvas.arranged(shapes, part.name):
            shapes[:] = [shape]
            with flow.marking("hidden" if canvas.is_outside(shape, part.name) else None):
                part.read_shapes(shapes, flow)
    for background in slide.iterfind("cSld/bg"):
        part.read_shapes(background, flow)
    for name in package.related(part.name, "notesSlide"):
        notes, inner = package.xml(name), flow.child()
        for shapes in notes.iterfind("cSld/spTree"):
            shapes[:] = [shape for shape in shapes if placeholder_of(shape) not in _FURNITURE]
            Part(package, name).read_shapes(shapes, inner)
        flow.take_gaps(inner)
        for unit in inner.document.units:
            flow.add(f"[Notes] {carrying(unit.text, unit.marks)}", ocr=unit.ocr)
    for name in package.related(part.name, "comments"):
        for item in package.xml(name).iter():
            if item.tag in ("text", "txBody"):
                lines = ["".join(line.itertext()) for line in item.findall("p") or [item]]
                flow.add(f"[Comment] {' '.join(' '.join(lines).split())}")


def _read_templates(package: Package, slide: str, done: set[str], flow: Flow) -> None:
    """Add the fixed words of a layout and its master, such as "Confidential", where they first show."""
    layouts = [name for name in package.related(slide, "slideLayout") if name not in done]
    for name in [
        *layouts,
        *(master for layout in layouts for master in package.related(layout, "slideMaster")),
    ]:
        if name not in done:
            done.add(name)
            inner = flow.child()
            for shape in package.optional_xml(name).iter("sp"):
                if shape.find("nvSpPr/nvPr/ph") is None and shape.find(".//t") is not None:
                    Part(package, name).read_shapes(shape, inner)
            if text := flow.take_text(inner):
                flow.add(f"[Slide template] {text}")
