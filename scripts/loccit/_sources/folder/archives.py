"""Telling an archive of someone's papers, which is read, from a program's archive, which is only listed."""

import re
import zipfile

from loccit._sources import limits
from loccit._sources.folder.pictures import is_code_repository
from loccit._sources.folder.scope import reason_by_name
from loccit._sources.reading.signatures import names_a_document, suffix_of

_TEST_FOLDER = re.compile(r"(?:^|/)_*(?:tests?|test[-_]?data|testing|fixtures?|specs?)_*/", re.IGNORECASE)
_COMPILED = (".class", ".pyc", ".so", ".dll", ".exe", ".dylib", ".wasm", ".o", ".ttf", ".otf", ".woff2")


def holds_papers(root: str, path: str, *, among_code: bool) -> bool:
    """Whether to answer for an archive. One that cannot be looked into counts, unless it is among code."""
    if among_code and _TEST_FOLDER.search(path):
        return False
    try:
        with zipfile.ZipFile(root + path) as archive:
            names = archive.namelist()[: limits.ARCHIVE_ENTRIES]
    except (zipfile.BadZipFile, OSError, ValueError, NotImplementedError):
        return not among_code
    members = [name for name in names if not name.endswith("/") and not reason_by_name(name)]
    if any(names_a_document(name, b"") or suffix_of(name) == ".eml" for name in members):
        return True
    is_program = is_code_repository(members) or any(suffix_of(name) in _COMPILED for name in members)
    return bool(members) and not among_code and not is_program
