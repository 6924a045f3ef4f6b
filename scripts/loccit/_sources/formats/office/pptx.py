"""PowerPoint presentations: slides in order, with their notes and comments."""

from loccit._sources.formats.flow import Flow
from loccit._sources.formats.office.drawing import TITLES, Part, placeholder_of
from loccit._sources.formats.package import Package
from loccit._sources.marks import carrying

_FURNITURE = ("sldNum", "sldImg", "dt")


def read(data: bytes, flow: Flow) -> None:
    package = Package(data, flow.job)
    main = Part(package, package.main_part("ppt/presentation.xml"))
    templates_read: set[str] = set()
    for number, entry in enumerate(package.xml(main.name).iterfind("sldIdLst/sldId"), 1):
        flow.start_part(f"slide {number}")
        if name := main.target(entry.get("r:id")):
            _read_slide(Part(package, name), flow)
            _read_templates(package, name, templates_read, flow)
        else:
            flow.gap("the slide is missing from the file. Save or download it again.")


def _read_slide(part: Part, flow: Flow) -> None:
    package = part.package
    slide = package.xml(part.name)
    if slide.get("show") in ("0", "false"):
        flow.add("[Hidden slide]")
    for shapes in slide.iterfind("cSld/spTree"):
        shapes[:] = sorted(shapes, key=lambda shape: placeholder_of(shape) not in TITLES)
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
