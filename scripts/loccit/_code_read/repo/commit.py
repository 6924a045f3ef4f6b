"""The files of one commit, read from git's objects. No working tree is opened."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, TypedDict

from loccit._errors import RefusalError
from loccit._sources.folder.git import run_git
from loccit._sources.folder.recognise import is_key_file, is_secret_name, opening_text
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import decode_text, looks_like_text

PRIVATE_FOLDER = ".deep-code-read"
LARGEST_FILE = 2_000_000
LONGEST_LINE = 30_000
_BYTES_PER_CALL = 16_000_000
_NOT_FILES = {"160000": "submodule; read its own repository", "120000": "symbolic link"}
_VENDORED = re.compile(r"(?:^|/)(?:node_modules|bower_components|site-packages|__pycache__)/")
_GENERATED = re.compile(
    r"(?:\.lock|-lock\.(?:json|yaml)|(?:^|/)go\.sum|\.min\.(?:js|css)|\.(?:js|css)\.map)$"
)
_GENERATED_SKILL = re.compile(r"(?:.*/)?[a-z0-9-]+-dr(?:-[a-z0-9-]+)?/(?=SKILL\.md$)")
# How much of a file tells whether it is text.
HEAD_BYTES = 8192
_GIT_SECONDS = 300
_SHORT_SHA = 12


def short_sha(sha: str) -> str:
    return sha[:_SHORT_SHA]


class TreeEntry(NamedTuple):
    mode: str
    blob: str
    size: int


class UnreadFile(TypedDict):
    path: str
    reason: str


class Commit:
    def __init__(self, folder: Path, sha: str) -> None:
        self.folder = folder
        self.sha = sha
        # The text of a file, or why it has none.
        self._texts: dict[str, list[str] | str] = {}

    def require_present(self) -> None:
        found = run_git(
            self.folder, "rev-parse", "--verify", "-q", "--end-of-options", f"{self.sha}^{{tree}}"
        )
        if not found.ok:
            raise RefusalError(
                f"Stopped: commit {short_sha(self.sha)} is not in {self.folder} any more, and skills and "
                "exams must come from one commit. Restore the repository, or run `code read` again with "
                "--ref."
            )

    @cached_property
    def files(self) -> dict[str, TreeEntry]:
        """Every path, except committed skills and exam records: an examiner must never be shown those."""
        self.require_present()
        options = ("-r", "-z", "--long", "--full-tree", "--end-of-options")
        listing = run_git(self.folder, "ls-tree", *options, self.sha, check=True, timeout=_GIT_SECONDS)
        entries = {}
        for row in listing.names:
            details, path = row.split("\t", 1)
            mode, _, blob, size = details.split()
            # A name that is not UTF-8 is spelled with escapes, so that it survives JSON and a prompt.
            name = os.fsencode(path).decode("utf-8", "backslashreplace")
            entries[name] = TreeEntry(mode, blob, int(size) if size.isdecimal() else 0)
        skills = tuple(match[0] for path in entries if (match := _GENERATED_SKILL.match(path)))
        return {
            path: entry
            for path, entry in entries.items()
            if not path.startswith(skills) and f"/{PRIVATE_FOLDER}/" not in f"/{path}"
        }

    def lines(self, path: str) -> list[str]:
        """The lines of a file with its secrets masked; none if it is unread."""
        self.load([path])
        text = self._texts[path]
        return text if isinstance(text, list) else []

    def why_unread(self, path: str) -> str | None:
        self.load([path])
        text = self._texts[path]
        return text if isinstance(text, str) else None

    def load(self, paths: Iterable[str]) -> None:
        """Read many files with few calls to git."""
        wanted = []
        for path in dict.fromkeys(path for path in paths if path not in self._texts):
            if reason := self.why_skipped(path):
                self._texts[path] = reason
            else:
                wanted.append(path)
        for path, data in self.contents(wanted):
            self._texts[path] = _as_lines(path, data)

    def why_skipped(self, path: str) -> str | None:
        """What can be said against a file without opening it."""
        if path not in self.files:
            return "not a file of this commit"
        if self.files[path].size > LARGEST_FILE:
            return f"over {LARGEST_FILE:,} bytes"
        if is_secret_name(path):
            return "file of secrets"
        if _VENDORED.search(path):
            return "installed dependency or cache"
        if _GENERATED.search(path):
            return "lock file or generated bundle"
        return _NOT_FILES.get(self.files[path].mode)

    def unreadable(self, paths: Iterable[str]) -> list[UnreadFile]:
        """Those of `paths` that turn out to hold no text that an order can show. Nothing is kept."""
        opened = self.contents(path for path in paths if not self.why_skipped(path))
        return [{"path": path, "reason": why} for path, data in opened if (why := _why_no_text(path, data))]

    def contents(self, paths: Iterable[str]) -> Iterator[tuple[str, bytes | None]]:
        """Raw bytes, which are not kept. None stands for an object that a partial clone lacks."""
        batch: list[str] = []
        size = 0
        for path in paths:
            batch.append(path)
            size += self.files[path].size
            if size > _BYTES_PER_CALL:
                yield from self._read(batch)
                batch, size = [], 0
        if batch:
            yield from self._read(batch)

    def _read(self, paths: list[str]) -> Iterator[tuple[str, bytes | None]]:
        request = "".join(f"{self.files[path].blob}\n" for path in paths)
        reply = run_git(self.folder, "cat-file", "--batch", stdin=request, check=True, timeout=_GIT_SECONDS)
        output, position = reply.data, 0
        for path in paths:
            end = output.index(b"\n", position)
            size, position = output[position:end].split()[-1], end + 1
            if size.isdigit():
                yield path, output[position : position + int(size)]
                position += int(size) + 1
            else:
                yield path, None


def _why_no_text(path: str, data: bytes | None) -> str | None:
    if data is None:
        return "missing from this partial clone; fetch it"
    if data.startswith(b"version https://git-lfs."):
        return "stored in Git LFS"
    if is_key_file(path, opening_text(data[:HEAD_BYTES])):
        return "file of secrets"
    if path.lower().endswith(".pdf") or not looks_like_text(data[:HEAD_BYTES]):
        return "binary"
    # No line has more characters than bytes, so few files need decoding for this.
    may_be_long = max(map(len, data.split(b"\n"))) > LONGEST_LINE or b"\0" in data
    if may_be_long and max(map(len, decode_text(data).text.split("\n"))) > LONGEST_LINE:
        return f"a line of over {LONGEST_LINE:,} characters"
    return None


def _as_lines(path: str, data: bytes | None) -> list[str] | str:
    if reason := _why_no_text(path, data):
        return reason
    return mask_secrets(decode_text(data or b"").text).removesuffix("\n").split("\n")
