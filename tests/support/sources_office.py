"""Tiny Office, OpenDocument and epub files, built from the XML that a test cares about."""

import struct
import zipfile
import zlib
from io import BytesIO
from xml.sax.saxutils import quoteattr

from loccit._sources.read import document_from_bytes

_MAIN = "http://schemas.openxmlformats.org/wordprocessingml/2006/main"
_LINKS = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
_STRICT = {
    _MAIN: "http://purl.oclc.org/ooxml/wordprocessingml/main",
    _LINKS: "http://purl.oclc.org/ooxml/officeDocument/relationships",
}


def zipped(parts):
    buffer = BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in parts.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def png(picture):
    """A PNG file from (width, height, grey bytes)."""
    width, height, pixels = picture
    rows = b"".join(b"\0" + pixels[start : start + width] for start in range(0, len(pixels), width))
    chunks = [
        b"IHDR" + struct.pack(">IIBBBBB", width, height, 8, 0, 0, 0, 0),
        b"IDAT" + zlib.compress(rows),
        b"IEND",
    ]
    framed = (
        struct.pack(">I", len(chunk) - 4) + chunk + struct.pack(">I", zlib.crc32(chunk)) for chunk in chunks
    )
    return b"\x89PNG\r\n\x1a\n" + b"".join(framed)


def xml(root, inner):
    return f'<{root} xmlns="{_MAIN}" xmlns:w="{_MAIN}" xmlns:r="{_LINKS}">{inner}</{root}>'


def linked(part, content, **links):
    """A part, the parts that it links to, and its relationships. A link is `id=(kind, path, content)`."""
    folder, _, name = part.rpartition("/")
    entries = "".join(
        f'<Relationship Id="{key}" Type="{_LINKS}/{kind}" Target="/{path}"/>'
        for key, (kind, path, _) in links.items()
    )
    parts = {part: content, f"{folder}/_rels/{name}.rels": f"<Relationships>{entries}</Relationships>"}
    for _, path, inner in links.values():
        parts |= inner if isinstance(inner, dict) else {path: inner}
    return parts


def _office(parts):
    return zipped({"[Content_Types].xml": "<Types/>", **parts})


def run(text, properties=""):
    return f"<r><rPr>{properties}</rPr><t>{text}</t></r>"


def paragraph(text, properties=""):
    return f"<p><pPr>{properties}</pPr>{text if text.startswith('<') else run(text)}</p>"


def docx(body, *, strict=False, **links):
    """A link may be plain XML: `footnotes="<footnote>…"`."""
    links = {
        key: link if isinstance(link, tuple) else (key, f"word/{key}.xml", xml(key, link))
        for key, link in links.items()
    }
    parts = linked("word/document.xml", xml("document", f"<body>{body}</body>"), **links)
    for usual, other in _STRICT.items() if strict else ():
        parts = {name: content.replace(usual, other) for name, content in parts.items()}
    return _office(parts)


def xlsx(sheets, formats=(), hidden=(), book="", sheet_links=None):
    """`sheets` maps names to rows. A cell is text, a number, (number, index into `formats`) or XML."""
    links, entries = {}, ""
    for number, (name, rows) in enumerate(sheets.items()):
        data = "".join(f"<row>{''.join(map(_cell, row))}</row>" for row in rows)
        path = f"xl/worksheets/s{number}.xml"
        parts = linked(path, xml("worksheet", f"<sheetData>{data}</sheetData>"), **(sheet_links or {}))
        links[f"s{number}"] = ("worksheet", path, parts)
        state = "hidden" if name in hidden else "visible"
        entries += f'<sheet name={quoteattr(name)} r:id="s{number}" state="{state}"/>'
    codes = "".join(
        f'<numFmt numFmtId="{200 + n}" formatCode={quoteattr(code)}/>' for n, code in enumerate(formats)
    )
    styles = "".join(f'<xf numFmtId="{200 + n}"/>' for n in range(len(formats)))
    sheet = xml("styleSheet", f"<numFmts>{codes}</numFmts><cellXfs><xf/>{styles}</cellXfs>")
    links["styles"] = ("styles", "xl/styles.xml", sheet)
    return _office(linked("xl/workbook.xml", xml("workbook", f"{book}<sheets>{entries}</sheets>"), **links))


def _cell(value):
    if isinstance(value, tuple):
        return f'<c s="{value[1] + 1}"><v>{value[0]}</v></c>'
    if not isinstance(value, str):
        return f"<c><v>{value}</v></c>"
    return value if value.startswith("<c") else f'<c t="inlineStr"><is><t>{value}</t></is></c>'


def shape(text, placeholder="body"):
    return (
        f'<sp><nvSpPr><nvPr><ph type="{placeholder}"/></nvPr></nvSpPr><txBody>{paragraph(text)}</txBody></sp>'
    )


def slide(shapes):
    return xml("sld", f"<cSld><spTree>{shapes}</spTree></cSld>")


def pptx(*slides):
    """Each slide is (shapes, links). Files are numbered against the order of the slides."""
    links = {}
    for number, (shapes, inner) in enumerate(slides):
        path = f"ppt/slides/slide{len(slides) - number}.xml"
        links[f"s{number}"] = ("slide", path, linked(path, slide(shapes), **inner))
    order = "".join(f'<sldId id="{256 + number}" r:id="{key}"/>' for number, key in enumerate(links))
    return _office(
        linked("ppt/presentation.xml", xml("presentation", f"<sldIdLst>{order}</sldIdLst>"), **links)
    )


def odf(body, styles="", shared="", **parts):
    content = f"<content><automatic-styles>{styles}</automatic-styles><body>{body}</body></content>"
    kind = "application/vnd.oasis.opendocument.text"
    return zipped(
        {"mimetype": kind, "content.xml": content, "styles.xml": f"<styles>{shared}</styles>", **parts}
    )


def epub(chapters, **parts):
    items = "".join(
        f'<item id="{name}" href="{name}" media-type="application/xhtml+xml"/>' for name in sorted(chapters)
    )
    spine = "".join(f'<itemref idref="{name}"/>' for name in chapters)
    return zipped(
        {
            "mimetype": "application/epub+zip",
            "META-INF/container.xml": '<container><rootfile full-path="text/book.opf"/></container>',
            "text/book.opf": f"<package><manifest>{items}</manifest><spine>{spine}</spine></package>",
            **{f"text/{name}": content for name, content in chapters.items() if content},
            **parts,
        }
    )


def xls(number, code, text_box):
    """An Excel 97 workbook with one number in a format, and one text box."""

    def record(kind, body=b""):
        return struct.pack("<HH", kind, len(body)) + body

    def start(kind):
        return record(0x809, struct.pack("<HHHHII", 0x600, kind, 0xDBB, 0x7CC, 0, 6))

    head = start(5) + record(0x41E, struct.pack("<HHB", 200, len(code), 0) + code.encode("latin-1"))
    head += record(0x31, struct.pack("<HHHHHBBBBBB", 200, 0, 0x7FFF, 400, 0, 0, 0, 0, 0, 1, 0) + b"A")
    head += record(0xE0, struct.pack("<HHH", 0, 0, 0xFFF5) + bytes(14))
    head += record(0xE0, struct.pack("<HHH", 0, 200, 1) + bytes(14))
    head += record(0x85, struct.pack("<IBBBB", len(head) + 20, 0, 0, 4, 0) + b"Fees") + record(0xA)
    box = record(0x5D, struct.pack("<5H", 0x15, 18, 6, 1, 0) + bytes(16))
    box += record(0x1B6, bytes(10) + struct.pack("<HH", len(text_box), 16) + bytes(4))
    box += record(0x3C, b"\0" + text_box.encode("latin-1")) + record(0x3C, bytes(16))
    return compound(
        "Workbook",
        head + start(0x10) + record(0x203, struct.pack("<HHHd", 1, 1, 1, number)) + box + record(0xA),
    )


def compound(name, stream):
    """A compound file with one stream of at most 4,096 bytes."""

    def entry(label, kind, child, sector, size):
        title = f"{label}\0".encode("utf-16-le")
        fields = struct.pack("<HBBiii", len(title), kind, 1, -1, -1, child)
        return title.ljust(64, b"\0") + fields + bytes(36) + struct.pack("<iII", sector, size, 0)

    header = (
        b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
        + bytes(16)
        + struct.pack("<HHHHH", 0x3E, 3, 0xFFFE, 9, 6)
        + bytes(10)
    )
    header += struct.pack("<9i", 1, 1, 0, 4096, -2, 0, -2, 0, 0)
    table = struct.pack("<10i", -3, -2, *range(3, 10), -2)
    folder = entry("Root Entry", 5, 1, -2, 0) + entry(name, 2, -1, 2, 4096)
    return (
        header.ljust(512, b"\xff")
        + table.ljust(512, b"\xff")
        + folder.ljust(512, b"\0")
        + stream.ljust(4096, b"\0")
    )


def texts(data, name):
    return [unit.text for unit in document_from_bytes(data, name).units]
