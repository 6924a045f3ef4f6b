"""Choosing which lines of the commit go into an order, and saying what was left out."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import groupby
from typing import NamedTuple

from loccit._code_read.records.questions import evidence_of
from loccit._code_read.records.stored import KeyedQuestion
from loccit._code_read.repo.commit import Commit
from loccit._store.files import fingerprint
from loccit._work.workflow import Section

# The characters that a line's number and its end add.
_LINE_OVERHEAD = 7
_CONTEXT_LINES = 30
_LONGEST_LISTING = 8_000
# A path, perhaps with a range of lines.
_REQUEST = re.compile(r"(.+?)(?::L?(\d{1,9})-L?(\d{1,9}))?", re.DOTALL)
# A module that does not fit is cut into runs of this fraction of its allowance, to be spread over it.
_RUNS_PER_ALLOWANCE = 6


class Budget(NamedTuple):
    """Characters of source for one order. What a worker asks for comes on top."""

    total: int

    @property
    def module(self) -> int:
        return self.total * 3 // 4

    @property
    def related(self) -> int:
        return self.total // 4

    @property
    def requested(self) -> int:
        return self.total // 3


class Piece(NamedTuple):
    path: str
    first: int
    last: int


def pieces_of(commit: Commit, paths: Sequence[str], limit: int) -> Iterator[tuple[Piece, int]]:
    """Every line of the readable `paths`, in runs of about `limit` characters, each with its size."""
    commit.load(paths)
    for path in paths:
        first, size = 1, 0
        for number, line in enumerate(commit.lines(path), 1):
            if size and size + len(line) + _LINE_OVERHEAD > limit:
                yield Piece(path, first, number - 1), size
                first, size = number, 0
            size += len(line) + _LINE_OVERHEAD
        if size:
            yield Piece(path, first, len(commit.lines(path))), size


def split_into_parts(commit: Commit, paths: Sequence[str], limit: int) -> list[list[Piece]]:
    parts: list[list[Piece]] = []
    room = 0
    for piece, size in pieces_of(commit, paths, limit):
        if size > room:
            parts.append([])
            room = limit
        parts[-1].append(piece)
        room -= size
    return parts


class Reading:
    """The source for one order. Each `add…` has its own allowance, and no line is paid for twice."""

    def __init__(self, commit: Commit, module_files: Sequence[str]) -> None:
        self._commit = commit
        self._module_files = module_files
        self._shown: dict[str, set[int]] = {}
        self._refused: list[str] = []
        self.size = 0

    def add(self, pieces: Iterable[Piece], allowance: int | None = None) -> None:
        """Take each piece that still fits."""
        limit = None if allowance is None else self.size + allowance
        for path, first, last in pieces:
            lines = self._commit.lines(path)
            new = set(range(max(first, 1), min(last, len(lines)) + 1)) - self._shown.get(path, set())
            size = sum(len(lines[number - 1]) + _LINE_OVERHEAD for number in new)
            if new and (limit is None or self.size + size <= limit):
                self._shown.setdefault(path, set()).update(new)
                self.size += size

    def add_whole(self, paths: Sequence[str], allowance: int | None = None) -> None:
        self._commit.load(paths)
        self.add((Piece(path, 1, len(self._commit.lines(path))) for path in paths), allowance)

    def add_files(self, paths: Iterable[str], allowance: int) -> None:
        files = self._commit.files
        self.add_whole([path for path in paths if path in files and files[path].size <= allowance], allowance)

    def add_module(self, budget: Budget, seed: object) -> None:
        """The whole module if it fits; otherwise a spread of it that differs with `seed`."""
        pieces = [
            piece
            for piece, _ in pieces_of(self._commit, self._module_files, budget.module // _RUNS_PER_ALLOWANCE)
        ]
        self.add(sorted(pieces, key=lambda piece: fingerprint([seed, piece])), budget.module - self.size)

    def add_evidence(self, questions: Iterable[KeyedQuestion], budget: Budget) -> None:
        """The cited lines, their surroundings, and then their whole files."""
        cited = [Piece(e["path"], e["start_line"], e["end_line"]) for q in questions for e in evidence_of(q)]
        self._commit.load(piece.path for piece in cited)
        around = [Piece(path, first - _CONTEXT_LINES, last + _CONTEXT_LINES) for path, first, last in cited]
        self.add([*cited, *around], budget.module - self.size)
        self.add_files(dict.fromkeys(piece.path for piece in cited), budget.module - self.size)

    def add_requested(self, requests: Iterable[str], budget: Budget) -> None:
        """Files that the worker asked for. A folder gets its listing, and a long file its beginning."""
        limit = self.size + budget.requested
        for request in requests:
            match = _REQUEST.fullmatch(request.strip().removeprefix("./"))
            path = match[1] if match else ""
            inside = [name for name in self._commit.files if name.startswith(path.rstrip("/") + "/")]
            if not match or inside or self._commit.why_unread(path):
                answer = f"a folder with\n{_clipped(inside)}" if inside else self._commit.why_unread(path)
                self._refused.append(f"{request}: {answer}")
                continue
            lines = self._commit.lines(path)
            first, last = int(match[2] or 1), int(match[3] or len(lines))
            for number in range(max(first, 1), min(last, len(lines)) + 1):
                self.add([Piece(path, number, number)], limit - self.size)
                if number not in self._shown.get(path, ()):
                    self._refused.append(f"{request}: no room in this order from line {number} on")
                    break

    def sections(self, listed: Sequence[str] | None = None) -> Iterator[Section]:
        """The source. With `listed`, also the names of what is not shown, those paths first."""
        own = set(self._module_files)
        for path in sorted(self._shown, key=lambda path: (path not in own, path)):
            lines = self._commit.lines(path)
            kind = "Module file" if path in own else "File outside the module"
            # Consecutive lines share the difference between their number and their index.
            for _, run in groupby(enumerate(sorted(self._shown[path])), lambda pair: pair[1] - pair[0]):
                numbers = [number for _, number in run]
                title = f"{kind}: {path} (lines {numbers[0]}-{numbers[-1]} of {len(lines)})"
                yield Section(title, numbered(lines[numbers[0] - 1 : numbers[-1]], numbers[0]))
        if self._refused:
            yield Section("Asked for and not shown", "\n".join(self._refused))
        if listed is not None:
            paths = dict.fromkeys([*self._module_files, *listed, *self._commit.files])
            if rest := [row for path in paths if (row := self._listing_row(path, path in own))]:
                yield Section("Files of the commit that are not shown in full", _clipped(rest))

    def _listing_row(self, path: str, is_own: bool) -> str | None:
        if path in self._shown and len(self._shown[path]) == len(self._commit.lines(path)):
            return None
        reason = self._commit.why_unread(path) if is_own else self._commit.why_skipped(path)
        detail = f"cannot be shown: {reason}" if reason else f"{self._commit.files[path].size:,} bytes"
        return f"{path} ({'in the module; ' if is_own else ''}{detail})"


def numbered(lines: Iterable[str], first: int = 1) -> str:
    return "\n".join(f"{number}| {line}" for number, line in enumerate(lines, first))


def json_section(title: str, value: object) -> Section:
    """A list gets one item a line."""
    if isinstance(value, list) and value:
        items = ",\n".join(json.dumps(item, ensure_ascii=False) for item in value)
        return Section(title, f"[\n{items}\n]")
    return Section(title, json.dumps(value, ensure_ascii=False))


def skill_sections(files: Mapping[str, str], *, with_numbers: bool) -> Iterator[Section]:
    for name, text in files.items():
        body = text.removesuffix("\n")
        yield Section(f"Skill file: {name}", numbered(body.split("\n")) if with_numbers else body)


def _clipped(rows: Sequence[str]) -> str:
    size = 0
    for count, row in enumerate(rows):
        size += len(row) + 1
        if size > _LONGEST_LISTING:
            return "\n".join(
                [*rows[:count], f"… and {len(rows) - count:,} more. Ask for a folder to list it."]
            )
    return "\n".join(rows)
