"""`loccit redact`."""

from pathlib import Path

import click

from loccit._cli.file.read import warn_of_gaps
from loccit._cli.inputs import read_bytes
from loccit._cli.output import json_option, print_json, print_text, warn
from loccit._errors import InputError
from loccit._evidence.redaction.redact import WARNING, KnownIdentifiers
from loccit._evidence.redaction.redact import redact as redact_identifiers
from loccit._sources.document import Document
from loccit._sources.read import document_from_bytes
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import decode_text, looks_like_text
from loccit._store.files import to_bytes

_LONGEST_TEXT = 10_000_000


@click.command()
@click.argument("file")
@click.option("--also", multiple=True, metavar="NAME", help="Mask this name too, and its parts. Repeatable.")
@click.option(
    "--output", type=click.Path(path_type=Path), help="Write the whole masked text to this new file."
)
@json_option
def redact(file: str, also: tuple[str, ...], output: Path | None, as_json: bool) -> None:
    """Print FILE (- for standard input) with personal identifiers masked.

    This is best-effort, and is not certified de-identification.
    """
    if output and output.exists():
        raise InputError(f"{output} exists, and is never overwritten. Give --output a new name.")
    name = "standard input" if file == "-" else file
    data = read_bytes(file)
    document = document_from_bytes(data, name)
    text = _input_text(data, document)
    if len(text) > _LONGEST_TEXT:
        raise InputError(f"{name}: more than {_LONGEST_TEXT:,} characters. Split the file.")
    known = KnownIdentifiers()
    for identifier in also:
        known.add(identifier)
    redaction = redact_identifiers(text, known)
    masked = mask_secrets(redaction.text)
    warn_of_gaps(document, name)
    if output:
        with output.open("xb") as stream:
            stream.write(to_bytes(masked))
    if as_json:
        spans = [{"start": span.start, "end": span.end, "type": span.type} for span in redaction.spans]
        unread = [gap._asdict() for gap in document.unread]
        print_json({"text": masked, "spans": spans, "unread": unread, "warning": WARNING})
        return
    if not output:
        print_text(masked.replace("\r\n", "\n").replace("\r", "\n"), more="--output FILE gives everything")
    warn(f"Identifiers masked: {len(redaction.spans):,}. {WARNING}")


def _input_text(data: bytes, document: Document) -> str:
    """A text or CSV file as it stands, line ends included, so that offsets fit it. Otherwise its units."""
    if document.kind not in ("text", "sheet") or not looks_like_text(data[:65_536]):
        return document.text
    decoded = decode_text(data)
    if decoded.newline == "\n" and b"\r" not in data:
        return decoded.text
    return data[len(decoded.bom) :].decode(decoded.encoding, "replace")
