"""Word's binary format, read through LibreOffice: no Python library tells its deleted text from the rest."""

import struct
from io import BytesIO

import olefile

from loccit._sources.document import UnreadableError
from loccit._sources.formats.flow import Flow
from loccit._sources.formats.office import docx
from loccit._sources.formats.office.libreoffice import as_docx
from loccit._sources.formats.package import needs_password

_FILE_HEADER = struct.Struct("<2xH6xH")  # The version and the flags (MS-DOC 2.5.2).
_LAST_WORD_95_VERSION = 105
_ENCRYPTED = 0x0100


def read(data: bytes, flow: Flow) -> None:
    with olefile.OleFileIO(BytesIO(data), raise_defects=olefile.DEFECT_INCORRECT) as compound:
        version, flags = _FILE_HEADER.unpack(compound.openstream("WordDocument").read(_FILE_HEADER.size))
    if flags & _ENCRYPTED:
        raise needs_password()
    docx.read(as_docx(data, "MS Word 97" if version > _LAST_WORD_95_VERSION else "MS Word 95", flow), flow)
    if not flow.document.units:  # LibreOffice opens some damaged files as a blank page.
        raise UnreadableError("it is blank or damaged. Open it and save a copy as docx, or exclude it.")
