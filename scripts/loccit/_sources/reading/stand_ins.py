"""Files and folders that look like a document, whose text is somewhere else or cannot be reached."""

import os
import re

from loccit._sources.reading.signatures import CONVERT_TO, names_a_document, suffix_of

_ONLINE_DOCUMENTS = {
    **dict.fromkeys([".gdoc", ".paper", ".papert"], "docx or PDF"),
    **dict.fromkeys([".gsheet", ".gtable"], "xlsx"),
    ".gslides": "pptx or PDF",
    **dict.fromkeys([".gdraw", ".gform", ".gjam", ".gmap", ".gnote", ".gsite"], "PDF"),
}
_SHORTCUTS = (".lnk", ".url", ".webloc", ".web")
_UNFINISHED = (".crdownload", ".part", ".partial", ".download")
_ICLOUD_PLACEHOLDER = re.compile(r"\.(.+)\.icloud")
_IWORK_SUFFIXES = (".pages", ".numbers", ".key")
_IWORK_CONTENT = frozenset(["Index.zip", "Index", "index.xml", "index.xml.gz", "index.apxl", "index.apxl.gz"])


def missing_document(path: str) -> str | None:
    """The cause and the remedy, if the file at `path` only stands for a document."""
    name = os.path.basename(path)  # noqa: PTH119 (called for every file, and strings are faster)
    stem, dot, ending = name.rpartition(".")
    suffix = dot + ending.lower()
    if suffix in _ONLINE_DOCUMENTS:
        return f"a link to an online document; open it and download a copy as {_ONLINE_DOCUMENTS[suffix]}"
    if _ICLOUD_PLACEHOLDER.fullmatch(name):
        return "the file is in iCloud and not on this disk; choose Download Now for it in Finder"
    if suffix in _SHORTCUTS and names_a_document(stem, b""):
        return "a shortcut to a document; copy the document itself into the folder"
    if suffix in _UNFINISHED and names_a_document(stem, b""):
        return "an unfinished download; download it again"
    return None


def bundled_document(folder: str, names: list[str]) -> str | None:
    """The cause and the remedy, if a folder that holds `names` is what Finder shows as one document."""
    suffix = suffix_of(folder)
    if suffix in _IWORK_SUFFIXES and not _IWORK_CONTENT.isdisjoint(names):
        return f"Apple's {suffix} documents are not read; export a copy as {CONVERT_TO[suffix]}"
    return None
