"""Electronic books: each chapter of the spine, in order."""

from functools import partial

from loccit._sources.document import UnreadableError
from loccit._sources.formats.flow import Flow
from loccit._sources.formats.html import read_markup
from loccit._sources.formats.package import Package, attribute


def read(data: bytes, flow: Flow) -> None:
    package = Package(data, flow.job)
    index = attribute(package.xml("META-INF/container.xml"), ".//rootfile", "full-path") or ""
    book = package.xml(index)
    items = {item.get("id"): item for item in book.iterfind("manifest/item")}
    encryption = package.optional_xml("META-INF/encryption.xml")
    locked = {package.resolve("", item.get("URI", "")) for item in encryption.iter("CipherReference")}
    spine = [items.get(entry.get("idref")) for entry in book.iterfind("spine/itemref")]
    # Notes and appendices may be reachable only by links.
    others = [
        i
        for i in items.values()
        if "html" in i.get("media-type", "") and "nav" not in i.get("properties", "")
    ]
    for tag in ("title", "creator"):
        for entry in book.iterfind(f"metadata//{tag}"):
            flow.add(" ".join((entry.text or "").split()), heading=tag == "title")
    for item in dict.fromkeys([*spine, *others]):
        name = "" if item is None else package.resolve(index, item.get("href", ""))
        if name in locked:
            raise UnreadableError("the book is locked by DRM. Ask for an unprotected copy.")
        if name not in package:
            flow.gap(
                f"the chapter {name or 'that follows'} is missing from the file. Download the book again."
            )
        elif item is not None and item.get("media-type", "").startswith("image/"):
            flow.picture(package.read(name))
        else:
            read_markup(flow.decode(package.read(name)), flow, partial(_picture, package, name))


def _picture(package: Package, chapter: str, source: str) -> bytes | None:
    name = package.resolve(chapter, source)
    return package.read(name) if name in package else None
