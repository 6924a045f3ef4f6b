"""Turning what the user supplied into named sources."""

import os
import posixpath
import re
import unicodedata
from collections.abc import Container, Iterable, Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit

from loccit._errors import InputError, RefusalError
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import NamedSource, has_scheme, is_url, known_sources
from loccit._kb.files.shapes import LEDGER
from loccit._sources.document import UnreadableError
from loccit._sources.limits import read_limited
from loccit._sources.reading.signatures import is_archive, is_picture
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import is_binary

MOST_CANDIDATES = 2_000
_HEAD_BYTES = 8192
_NOT_PAPERS = "it looks like artwork, or an archive of no documents; name it to have it read"
_LONGEST_NAME = 32
_OWN_OUTPUT = re.compile(r"\.context(?:$|/(?:kb|site|files|\.cache|(?:ingest|archive)/closeouts)(?:$|/))")
_SPOKEN = re.compile(r"(?i)\.(?:vtt|srt)$|transcript")
_ADDRESS_WITH_USER = re.compile(r"[^/]*//[^/]*@")
_EMPTY_OR_AN_ID = re.compile(r"$|(?:EV|C|Q|DD)-\d")
_SLASHES = re.compile("/+")
_NAME_WORD = re.compile("[A-Z0-9]+")


def locator_of(project: Project, argument: str, base: Path) -> str:
    """A URL or resource as given; a path, relative to the project."""
    if argument.lower().startswith("file://"):
        from urllib.request import url2pathname

        argument = url2pathname(urlsplit(argument).path)
    if has_scheme(argument):
        if _ADDRESS_WITH_USER.match(argument) or mask_secrets(argument) != argument:
            raise InputError(
                "An address holds a password or token, which the source map would keep. "
                "Name it without that, and hand over its text with `kb source text`."
            )
        return argument
    path = base / os.path.expanduser(argument)  # noqa: PTH111 - Path.expanduser fails on an unknown user
    path = Path(os.path.realpath(path.parent)) / path.name
    try:
        return Path(os.path.relpath(path, project.root)).as_posix()
    except ValueError:  # Another drive.
        return path.as_posix()


def expand(project: Project, arguments: Iterable[str], base: Path, left_out: list[str]) -> list[str]:
    """The locators that `arguments` name: short names, addresses, files, and the files of folders."""
    known = known_sources(project)
    locators: dict[str, None] = {}
    for argument in filter(None, map(str.strip, arguments)):
        source = known.get(argument.casefold())
        is_name = source and not os.path.lexists(base / argument)
        locator = source.locator if source and is_name else locator_of(project, argument, base)
        if _OWN_OUTPUT.match(locator):
            raise RefusalError(f"{argument} is this project's own output, not a source. Name the original.")
        is_folder = not has_scheme(locator) and os.path.isdir(project.root / locator)  # noqa: PTH112
        locators |= dict.fromkeys(_files_in(project, locator, left_out) if is_folder else [locator])
        if len(locators) > MOST_CANDIDATES:
            raise RefusalError(f"{argument} brings over {MOST_CANDIDATES:,} sources. Name a smaller folder.")
    return list(locators)


def _files_in(project: Project, folder: str, left_out: list[str]) -> Iterator[str]:
    from loccit._sources.folder.inventory import take_inventory

    def located(path: str) -> str:
        return posixpath.normpath(posixpath.join(folder, path))

    inventory = take_inventory(project.root / folder)
    for path, reason, *_ in (*inventory.excluded, *inventory.skipped_symlinks):
        left_out.append(f"{located(path)}: {reason}")
    left_out += [f"{located(path)}: earlier output" for path in inventory.prior_run_artifacts]
    if not inventory.files:
        left_out.append(f"{folder}: the folder holds no files to read")
    for file in inventory.files:
        # A name that is not UTF-8 is listed under a spelling that cannot be opened.
        if file.skipped and not os.path.lexists(project.root / located(file.path)):
            left_out.append(f"{located(file.path)}: {file.skipped}")
        elif file.skipped == "binary" and not obvious_fault(project, located(file.path)):
            left_out.append(f"{located(file.path)}: {_NOT_PAPERS}")
        elif not _OWN_OUTPUT.match(located(file.path)):
            yield located(file.path)


def obvious_fault(project: Project, locator: str) -> str | None:
    """Why a file cannot be a source, as far as its first bytes show."""
    if has_scheme(locator) or locator.startswith(".context/ingest/inline/"):
        return None
    try:
        head = read_limited(project.root / locator, _HEAD_BYTES)
    except UnreadableError as error:
        return "not found" if error.reason.startswith("No such file") else error.reason
    return "binary" if is_binary(locator, head) and not (is_picture(head) or is_archive(locator)) else None


def identify(project: Project, locators: Iterable[str]) -> list[NamedSource]:
    """Each locator under its permanent short name, which is made up if it has none yet."""
    known = known_sources(project)
    by_locator = {source.locator.rstrip("/"): source for source in known.values()}
    taken = {*known, *project.table(LEDGER).by_key}
    sources = []
    for locator in locators:
        source = by_locator.get(locator.rstrip("/"))
        if not source:
            source = NamedSource(unused_name(_words_of(locator), taken), locator, _kind_of(locator))
            taken.add(source.name.casefold())
            by_locator[locator.rstrip("/")] = source
        sources.append(source)
    return sources


def _words_of(locator: str) -> str:
    """A file's stem; for an address, the name of its site and the stem of its last part."""
    if not has_scheme(locator):
        return posixpath.splitext(posixpath.basename(locator))[0]
    address = locator.partition("?")[0].partition("#")[0]
    *_, host, path = _SLASHES.split(address + "/", maxsplit=2)
    labels = [label for label in host.split(":")[0].split(".")[-2:-1] if not label.isdigit()]
    last = posixpath.splitext(posixpath.basename(unquote(path).rstrip("/")))[0]
    return " ".join([*labels, last]).strip() or host


def short_name(words: str) -> str:
    plain = "".join(c for c in unicodedata.normalize("NFKD", words) if not unicodedata.combining(c))
    name = "-".join(_NAME_WORD.findall(plain.upper()))
    if len(name) > _LONGEST_NAME:
        name = name[: _LONGEST_NAME + 1].rsplit("-", 1)[0][:_LONGEST_NAME]
    # A name such as C-12 would read as the ID of a contradiction.
    return f"SOURCE-{name}".rstrip("-") if _EMPTY_OR_AN_ID.match(name) else name


def unused_name(words: str, taken: Container[str]) -> str:
    name = stem = short_name(words)
    number = 1
    while name.casefold() in taken:
        number += 1
        name = f"{stem}-{number}"
    return name


def _kind_of(locator: str) -> str:
    from loccit._sources.code.symbols import language_of

    if has_scheme(locator):
        return "url" if is_url(locator) else "mcp"
    if ".context/kb/" in locator:
        return "kb"
    if language_of(locator) not in (None, "markdown"):
        return "code"
    return "transcript" if _SPOKEN.search(posixpath.basename(locator)) else "doc"
