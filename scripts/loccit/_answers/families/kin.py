"""A folder's documents as families, on one day."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence

from loccit._answers.families.records import Link


class Kin:
    """`unstudied` are the files that no worker has looked at for changes."""

    def __init__(self, links: Iterable[Link] = (), day: str = "", unstudied: Sequence[str] = ()) -> None:
        self.links, self.day, self.unstudied = list(links), day, unstudied
        self._own: defaultdict[str, list[Link]] = defaultdict(list)
        self._families: dict[str, list[str]] = {}
        for link in self.links:
            self._own[link.path].append(link)
            if link.target:
                joined = sorted({*self.family(link.path), *self.family(link.target)})
                self._families |= dict.fromkeys(joined, joined)
        for path, members in self._families.items():
            self._families[path] = sorted(members, key=self._seniority)

    @property
    def caveat(self) -> str:
        return (
            f"Amendments were not looked for in {len(self.unstudied):,} files. `table --families` does that."
        )

    def _seniority(self, path: str) -> tuple[bool, str]:
        changes = [link.change for link in self._own[path] if link.target]
        return bool(changes), min((change.start or "" for change in changes), default="")

    def family(self, path: str) -> list[str]:
        """The files that belong with `path`, itself included: the original, then its changes by date."""
        return self._families.get(path, [path])

    def later_than(self, path: str) -> list[str]:
        """The files that may have changed what `path` says."""
        members = self.family(path)
        direct = [link.path for member in members for link in self._own[member] if link.target == path]
        return list(dict.fromkeys([*members[members.index(path) + 1 :], *direct]))

    def links_about(self, paths: Collection[str]) -> list[Link]:
        members = dict.fromkeys(member for path in paths for member in self.family(path))
        return [link for member in members for link in self._own[member]]

    def lines_about(self, paths: Collection[str]) -> list[str]:
        return list(dict.fromkeys(link.describe(self.day) for link in self.links_about(paths)))

    def counts(self, path: str) -> bool:
        """False for a file whose every change has lapsed, or is yet to begin."""
        standings = [link.change.standing(self.day) for link in self._own[path]]
        return not standings or "in force" in standings

    def is_superseded(self, path: str) -> bool:
        return any(
            link.target == path
            and link.change.kind != "amends"
            and link.change.standing(self.day) == "in force"
            for link in self.links_about([path])
        )
