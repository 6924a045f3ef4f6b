"""Word's binary format, read through LibreOffice: no Python library tells its deleted text from the rest."""

import struct
from io import BytesIO

import olefile

from loccit._sources.document import Unit, UnreadableError
from loccit._sources.formats.flow import Flow
from loccit._sources.formats.office import docx
from loccit._sources.formats.office.libreoffice import as_docx
from loccit._sources.formats.package import needs_password

_FILE_HEADER = struct.Struct("<2xH6xH")  # The version and the flags (MS-DOC 2.5.2).
_LAST_WORD_95_VERSION = 105
_CELL_END = "\x07"  # A second one ends the row.
_ENCRYPTED = 0x0100


def read(data: bytes, flow: Flow) -> None:
    with olefile.OleFileIO(BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as compound:
        stream = compound.openstream("WordDocument").read()
    version, flags = _FILE_HEADER.unpack_from(stream)
    if flags & _ENCRYPTED:
        raise needs_password()
    docx.read(as_docx(data, "MS Word 97" if version > _LAST_WORD_95_VERSION else "MS Word 95", flow), flow)
    if not flow.document.units:  # LibreOffice opens some damaged files as a blank page.
        raise UnreadableError("it is blank or damaged. Open it and save a copy as docx, or exclude it.")
    for loc in _rows_run_together(stream, flow.document.units):
        flow.gap("LibreOffice ran a table's cells together. Open the file and save a copy as docx.", loc)


def _rows_run_together(stream: bytes, units: list[Unit]) -> list[str]:
    """LibreOffice drops the cell marks of a table that it cannot lay out, so that 3 and 0 read as 30."""
    rows: set[str] = set()
    for encoding in ("utf-16-le", "cp1252"):
        for paragraph in stream.decode(encoding, "replace").split("\r"):
            ended = [row for row in paragraph.split(_CELL_END * 2)[:-1] if _CELL_END in row.strip(_CELL_END)]
            rows.update(row.replace(_CELL_END, "").strip() for row in ended)
    return [unit.loc for unit in units if unit.text in rows]
