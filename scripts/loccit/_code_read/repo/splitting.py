"""Dividing a large module's files into parts, so that most imports stay inside a part."""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from itertools import pairwise
from posixpath import commonpath, dirname

Imports = Mapping[str, Collection[str]]
# By file: the strength of its tie to each other file.
Ties = dict[str, Counter[str]]

# A module is split above either of these. They are well above a part's, so that no split is marginal.
MOST_FILES, MOST_BYTES = 40, 360_000
_PART_FILES, _PART_BYTES = 25, 240_000
# A group below both of these is not worth its own exams.
_SMALL_FILES, _SMALL_BYTES = 5, 40_000
# The tie of an import that only one file has, and that of neighbours in one folder.
_IMPORT, _NEIGHBOUR = 1000, 10


def is_large(sizes: Mapping[str, int]) -> bool:
    return len(sizes) > MOST_FILES or sum(sizes.values()) > MOST_BYTES


def split(sizes: Mapping[str, int], imports: Imports) -> list[list[str]]:
    """The most closely tied groups are joined for as long as they fit a part."""
    groups = _Groups(sizes, _ties(sizes, imports))
    groups.join_closest()
    groups.place_small_ones()
    return sorted(sorted(files) for files in groups.members.values())


def centre_of(files: Collection[str], sizes: Mapping[str, int], imports: Imports) -> list[str]:
    """The files, those first that have the most to do with the others."""
    links = Counter(
        end for path in files for to in imports.get(path, ()) if to in files for end in (path, to)
    )
    return sorted(files, key=lambda path: (-(1 + links[path]) * sizes[path], path))


def home_of(path: str, part_of: Mapping[str, str], imports: Imports) -> str:
    """The part for one more file: the one that it has most imports with, or else the nearest by path."""
    linked = Counter(part for other, part in part_of.items() if other in imports.get(path, ()))
    linked.update(part for other, part in part_of.items() if path in imports.get(other, ()))
    if linked:
        return min(linked, key=lambda part: (-linked[part], part))
    stem = path.partition(".")[0]
    nearest = min(part_of, key=lambda p: (p.partition(".")[0] != stem, -len(commonpath([p, path])), p))
    return part_of[nearest]


def _ties(files: Collection[str], imports: Imports) -> Ties:
    edges = [(path, to) for path in files for to in imports.get(path, ()) if to in files and to != path]
    importers, imported = Counter(to for _, to in edges), Counter(path for path, _ in edges)
    # What every file imports, and a file that imports everything, say little about what belongs together.
    weighted = [(a, b, 1 + int(_IMPORT / math.sqrt(imported[a] * importers[b]))) for a, b in edges]
    in_order = sorted(files, key=lambda path: (dirname(path), path))
    weighted += [(a, b, _NEIGHBOUR) for a, b in pairwise(in_order) if dirname(a) == dirname(b)]
    ties: Ties = defaultdict(Counter)
    for one, other, weight in weighted:
        ties[one][other] += weight
        ties[other][one] += weight
    return ties


class _Groups:
    """Each is known by one of its files."""

    def __init__(self, sizes: Mapping[str, int], ties: Ties) -> None:
        self.members = {path: [path] for path in sorted(sizes)}
        self._sizes, self._ties = dict(sizes), ties

    def join_closest(self) -> None:
        queue = [self._pair(one, other) for one in self.members for other in self._ties[one] if one < other]
        heapq.heapify(queue)
        while queue:
            _, one, other = pair = heapq.heappop(queue)
            is_current = one in self.members and other in self.members and pair == self._pair(one, other)
            if is_current and self._fit(one, other, _PART_FILES, _PART_BYTES):
                self._join(one, other)
                for neighbour in self._ties[one]:
                    heapq.heappush(queue, self._pair(one, neighbour))

    def place_small_ones(self) -> None:
        """Each joins the group that it is most tied to, or else the nearest, up to the size of a module."""
        for one in sorted(self.members):
            if len(self.members[one]) < _SMALL_FILES and self._sizes[one] < _SMALL_BYTES:
                roomy = [g for g in self.members if g != one and self._fit(one, g, MOST_FILES, MOST_BYTES)]
                ranked = [(-self._ties[one][g], -len(commonpath([one, g])), self._sizes[g], g) for g in roomy]
                if ranked:
                    self._join(min(ranked)[-1], one)

    def _pair(self, one: str, other: str) -> tuple[float, str, str]:
        # Per pair of files, or a large group would draw in everything.
        return -self._ties[one][other] / (len(self.members[one]) * len(self.members[other])), one, other

    def _fit(self, one: str, other: str, files: int, size: int) -> bool:
        count = len(self.members[one]) + len(self.members[other])
        return count <= files and self._sizes[one] + self._sizes[other] <= size

    def _join(self, kept: str, gone: str) -> None:
        self.members[kept] += self.members.pop(gone)
        self._sizes[kept] += self._sizes.pop(gone)
        for neighbour, weight in self._ties.pop(gone, Counter()).items():
            del self._ties[neighbour][gone]
            if neighbour != kept:
                self._ties[kept][neighbour] += weight
                self._ties[neighbour][kept] += weight
