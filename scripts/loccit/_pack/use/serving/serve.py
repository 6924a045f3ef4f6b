"""Writing a pack's MCP server. It is the same file for every pack, so no text of a folder becomes code."""

import re
import shlex
import subprocess
import sys
import unicodedata
from pathlib import Path

from loccit._errors import RefusalError
from loccit._extras import require_extra
from loccit._pack.model.layout import context_of, quoted
from loccit._pack.stored.open import Pack
from loccit._pack.use.library import Library
from loccit._pack.use.memo import quick_survey
from loccit._pack.use.misread import named_claims
from loccit._pack.use.rules import named, own_file_in, partial_warning, require_full
from loccit._pack.use.serving.embed import embedded
from loccit._program import program
from loccit._store.files import Json, sha256_of, write_atomic
from loccit._work.workflow import Finished

_SERVER = "server.py"
_WRITTEN_BY_DEEP_CONTEXT = r"(?s)\A(?=.*deep[-_]context)(?=.*search_notes)(?=.*get_digest)"
# Claude Code puts the name into each tool's, and a tool's name holds 64 characters.
_LONGEST_FOLDER_NAME = 31
_HASH_LENGTH = 6
_UNFIT_IN_NAME = re.compile(r"[^A-Za-z0-9_]+")
_OPENING = '''\
# generated_by: deep-context
# /// script
# requires-python = ">=3.10"
# dependencies = ["mcp>=2.3,<3"]
# ///
"""A read-only MCP server, over stdio, for the context pack and the tables in this file's folder.

It reads the pack once, at start-up. It opens no source, writes nothing and calls no model.
The tools are at the end of the file. `loccit serve` writes it afresh, so an edit will be lost.
"""

'''


def write_server(pack: Pack, *, partial_ok: bool) -> Finished:
    require_full(pack, "serve", partial_ok=partial_ok)
    with Library(pack.root, pack, cached=False) as library:
        # The server opens no source, so it could not tell these from sound claims.
        if library.lost:
            raise RefusalError(
                f"These claims rest on a misreading: {named_claims(library.lost)}. "
                f"Build again, which withdraws them: {program()} build {quoted(pack.root)}"
            )
    warnings = []
    if pack.coverage != "100":
        warnings.append(partial_warning(pack))
    if pack.imported:
        warnings.append("Coverage is producer-reported.")
    if altered := pack.altered():
        warnings.append(f"Altered since the build, and so not served: {named(altered)}.")
    if drifted := pack.staleness(quick_survey(pack.root, pack.settings, None, rehash=True)).drifted:
        warnings.append(
            f"Changed since the build: {named(drifted)}. The server gives the notes as they were, and cannot "
            f"tell. To bring them up to date: {program()} build {quoted(pack.root)}"
        )
    return _written(pack.root, warnings, {"coverage": pack.coverage, "gaps": pack.gaps})


def write_table_server(root: Path) -> Finished:
    """For a folder that has tables and no pack."""
    return _written(root, ["This folder has no pack, so the server gives only its tables."], {})


def _written(root: Path, warnings: list[str], fields: Json) -> Finished:
    path = own_file_in(context_of(root), _SERVER, _WRITTEN_BY_DEEP_CONTEXT)
    python_with_sdk = require_extra("mcp", "The server")
    write_atomic(path, _OPENING + embedded("loccit._pack.use.serving.server"))
    name = f"deep-context-{_server_name(root.name)}"
    # The flags keep it from importing anything through PYTHONPATH, or from `.context/`, where other tools
    # keep files too.
    python = [python_with_sdk, "-E"]
    if sys.version_info >= (3, 11):
        python.append("-P")
    words = ["claude", "mcp", "add", "--scope", "user", name, "--", *python, str(path)]
    command = subprocess.list2cmdline(words) if sys.platform == "win32" else shlex.join(words)
    lines = [
        *warnings,
        f"Server: {path}",
        "Review that file before you register it, since it runs with your permissions. Then run:",
        command,
        "It reads the pack at start-up, so restart it after a build or a diff.",
    ]
    summary = {"server": str(path), "name": name, "command": command, "arguments": words}
    return Finished(summary | fields | {"warnings": warnings}, "\n".join(lines))


def _server_name(folder: str) -> str:
    """Claude Code takes only letters, digits, `-` and `_`. A hash stands for whatever had to be cut."""
    plain = "".join(c for c in unicodedata.normalize("NFKD", folder) if not unicodedata.combining(c))
    name = _UNFIT_IN_NAME.sub("-", plain).strip("-")
    if name and plain.isascii() and len(name) <= _LONGEST_FOLDER_NAME:
        return name
    suffix = f"-{sha256_of(folder)[:_HASH_LENGTH]}"
    return (name[: _LONGEST_FOLDER_NAME - len(suffix)] + suffix).lstrip("-")
