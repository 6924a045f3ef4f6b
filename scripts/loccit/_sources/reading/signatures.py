"""The names and first bytes by which a document is told from other binary files."""

import re
from pathlib import PurePath

OLE_MAGIC = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
RTF_START = b"{\\rtf"

_PACKAGE_SUFFIXES = (
    ".docx .docm .dotx .dotm .xlsx .xlsm .xltx .xltm .xlsb .pptx .pptm .ppsx .potx "
    ".odt .ott .ods .ots .odp .otp .odg .epub"
)
#: Files with these names are documents, so one that cannot be read is a gap and never "binary".
DOCUMENT_SUFFIXES = frozenset([".pdf", ".tif", ".tiff", ".xls", ".xlt", *_PACKAGE_SUFFIXES.split()])
#: Documents too, but plain text and web pages are also saved under these names.
LOOSE_SUFFIXES = (".doc", ".dot", ".rtf", ".msg")
#: Documents that no reader handles, and the format to convert each to.
CONVERT_TO = {
    **dict.fromkeys([".wpd", ".wps", ".pages", ".hwp", ".hwpx", ".sxw"], "docx or PDF"),
    **dict.fromkeys([".ppt", ".pps", ".key"], "pptx or PDF"),
    **dict.fromkeys([".xlsb", ".numbers", ".sxc", ".mdb", ".accdb"], "xlsx or CSV"),
    **dict.fromkeys([".pst", ".ost", ".olm"], "eml"),
    **dict.fromkeys([".mobi", ".azw", ".azw3", ".chm"], "epub or PDF"),
    **dict.fromkeys([".xps", ".oxps", ".djvu", ".one", ".pub", ".vsd", ".vsdx"], "PDF"),
    **dict.fromkeys([".heic", ".heif"], "JPEG or PDF"),
}
CLOSED_ARCHIVES = (".7z", ".rar", ".zipx", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")
# Compound files that hold no document.
_OTHER_OLE_SUFFIXES = (".db", ".msi", ".msp", ".mst", ".suo")
_PACKAGE_ENTRY = re.compile(
    rb"mimetypeapplication/(?:epub\+zip|vnd\.oasis\.opendocument)|word/document|xl/work|ppt/(?:pres|slides)"
)
_PDF_HEADER = re.compile(rb"%PDF-\d\.\d[ \t]*[\r\n%]")
#: Pillow's names for the formats that `_PICTURE_START` finds.
PICTURE_FORMATS = ("PNG", "JPEG", "GIF", "TIFF", "WEBP", "AVIF", "BMP")
_PICTURE_START = re.compile(
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II[*+]\0|MM\0[*+]|RIFF.{4}WEBP|.{4}ftypavi[fs]|BM.{4}\0{4}", re.DOTALL
)


def is_picture(head: bytes) -> bool:
    return bool(_PICTURE_START.match(head))


def is_archive(name: str) -> bool:
    """By name, since jars, wheels and many programs' own files are zip archives too."""
    return name.lower().endswith((".zip", *CLOSED_ARCHIVES))


def suffix_of(name: str) -> str:
    return PurePath(name).suffix.lower()


def is_pdf(name: str, head: bytes) -> bool:
    """Viewers accept some junk before the header, but a text file may merely mention one."""
    if _PDF_HEADER.match(head.removeprefix(b"\xef\xbb\xbf").lstrip()):
        return True
    return suffix_of(name) == ".pdf" and b"%PDF-" in head[:1024]


def names_a_document(name: str, head: bytes) -> bool:
    suffix = suffix_of(name)
    if PurePath(name).name.startswith(("~$", "._")):
        return False  # Office's lock files and macOS's resource forks borrow a document's name.
    if suffix in (".key", ".pub"):
        return head.startswith((b"PK", OLE_MAGIC))
    return (
        suffix in DOCUMENT_SUFFIXES
        or suffix in CONVERT_TO
        or suffix in LOOSE_SUFFIXES
        or head.startswith(RTF_START)
        or is_pdf(name, head)
        or (head.startswith(OLE_MAGIC) and suffix not in _OTHER_OLE_SUFFIXES)
        or (head.startswith(b"PK\x03\x04") and suffix != ".zip" and bool(_PACKAGE_ENTRY.search(head[:2048])))
    )
