"""Having LibreOffice rewrite a document as .docx, which keeps its tracked changes and hidden text."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from loccit._sources import limits
from loccit._sources.document import UnreadableError
from loccit._sources.formats.flow import Flow
from loccit._sources.reading.watchdog import made_progress

INSTALL_REMEDY = "Install LibreOffice and put soffice on PATH, or save a copy as docx"
# Less than the reader's own limit, so that the reader is still there to end LibreOffice and clear up.
_SECONDS = limits.STALL_SECONDS - 20
_ON_REQUEST = 1  # Nobody is there to be asked, so links stay as they were saved.
_SETTINGS = (
    ("Common/Security/Scripting", "DisableMacrosExecution", "true"),
    ("Common/Security/Scripting", "MacroSecurityLevel", 3),
    ("Common/Security/Scripting", "BlockUntrustedRefererLinks", "true"),
    ("Writer/Content/Update", "Link", _ON_REQUEST),
    ("Writer/Content/Update", "Field", "false"),
)
_PROFILE = '<oor:items xmlns:oor="http://openoffice.org/2001/registry">{}</oor:items>'
_SETTING = '<item oor:path="/org.openoffice.Office.{}"><prop oor:name="{}"><value>{}</value></prop></item>'
# The settings above do not keep a .doc file's linked pictures from being fetched. So the list of the kinds
# of address that LibreOffice can open is replaced by one that has no network in it.
_LOCAL_PROVIDERS = {
    "file": "File",
    "vnd.sun.star.pkg": "Package",
    "vnd.sun.star.zip": "Package",
    "vnd.sun.star.expand": "Expand",
    "vnd.sun.star.tdoc": "TransientDocuments",
}
_PROVIDERS = (
    '<item oor:path="/org.openoffice.ucb.Configuration/ContentProviders/Local/SecondaryKeys">'
    '<node oor:name="Office" oor:op="replace"><node oor:name="ProviderData">{}</node></node></item>'
)
_PROVIDER = (
    '<node oor:name="{0}" oor:op="replace"><prop oor:name="URLTemplate"><value>{0}</value></prop>'
    '<prop oor:name="ServiceName"><value>com.sun.star.ucb.{1}ContentProvider</value></prop>'
    '<prop oor:name="Arguments"><value/></prop></node>'
)


def find_libreoffice() -> str | None:
    program = shutil.which("soffice")
    # A relative hit is a file of the folder being read, not an installed program.
    return program if program and Path(program).is_absolute() else None


def as_docx(data: bytes, import_filter: str, flow: Flow) -> bytes:
    """The filter is named because LibreOffice would otherwise read a damaged file as plain text."""
    was_repeatable, flow.job.repeatable = flow.job.repeatable, False
    if not (program := find_libreoffice()):
        raise UnreadableError(f"it is read through LibreOffice, which was not found. {INSTALL_REMEDY}.")
    with TemporaryDirectory(prefix="loccit-", ignore_cleanup_errors=True) as name:
        folder = Path(name)
        settings = folder / "profile" / "user" / "registrymodifications.xcu"
        settings.parent.mkdir(parents=True)
        settings.write_text(_profile(), "utf-8")
        (folder / "source").write_bytes(data)
        profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
        conversion = [f"--infilter={import_filter}", "--convert-to", "docx:MS Word 2007 XML", "source"]
        _run([program, profile, "--headless", "--norestore", *conversion], folder)
        if not (folder / "source.docx").is_file():
            raise UnreadableError(
                "LibreOffice could not open it: it is damaged, or Writer is not installed. "
                "Open it and save a copy as docx."
            )
        flow.job.repeatable = was_repeatable
        flow.document.extractor += " LibreOffice"
        return (folder / "source.docx").read_bytes()


def _profile() -> str:
    providers = "".join(_PROVIDER.format(*row) for row in _LOCAL_PROVIDERS.items())
    return _PROFILE.format("".join(_SETTING.format(*row) for row in _SETTINGS) + _PROVIDERS.format(providers))


def _run(command: list[str], folder: Path) -> None:
    made_progress()
    process = subprocess.Popen(
        command,
        cwd=folder,
        env=os.environ | dict.fromkeys(("TMPDIR", "TMP", "TEMP"), str(folder)),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
    )
    try:
        process.wait(_SECONDS)
    except subprocess.TimeoutExpired:
        raise UnreadableError(
            f"LibreOffice passed the time limit of {_SECONDS:g} seconds. Open it and save a copy as docx."
        ) from None
    finally:
        if process.poll() is None:
            _end(process)
        made_progress()


def _end(process: "subprocess.Popen[bytes]") -> None:
    """`soffice` only starts the program that does the work. Outside Windows, it passes the signal on."""
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/F", "/T", "/PID", str(process.pid)], capture_output=True, check=False)
    process.terminate()
    process.wait()
