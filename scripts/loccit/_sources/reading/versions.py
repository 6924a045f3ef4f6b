"""The readers, and which of them has changed since a note was written."""

from loccit._sources.formats.markdown import SUFFIXES

#: Each format's module under `formats/`, and the version of its text. Raise the version when a change moves
#: addresses or reads words differently: notes record it, and their claims are then looked for again.
READERS = {
    "pdf": ("pdf.reader", 2),
    "picture": ("picture", 1),
    "docx": ("office.docx", 2),
    "pptx": ("office.pptx", 2),
    "xlsx": ("office.xlsx", 2),
    "xls": ("office.xls", 2),
    "odf": ("office.odf", 2),
    "epub": ("epub", 2),
    "html": ("html", 2),
    "eml": ("eml", 2),
    "msg": ("msg", 1),
    "doc": ("office.doc", 1),
    "rtf": ("rtf.reader", 1),
    "archive": ("archive", 1),
    "ipynb": ("ipynb", 2),
}


def may_read_otherwise(path: str, extractor: str) -> bool:
    """Whether today's reader may give other text, or other marks, than `extractor` gave."""
    kind, _, version = extractor.partition(",")[0].partition("/")
    if kind in READERS:
        return version != str(READERS[kind][1])
    return kind == "text" and path.lower().endswith(SUFFIXES)  # With marks, it would be `markdown`.
