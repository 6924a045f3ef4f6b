"""From the names and paths that a file uses to the files of a repository that declare them."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from posixpath import basename, commonpath, dirname

from loccit._sources.code.imports import ImportResolver
from loccit._sources.code.outline import Import
from loccit._sources.code.usage import Name, Usage

# A class may be spread over a few files. A name that more declare is a namespace, and leads to none.
_MOST_DECLARERS = 3


class UsageResolver:
    def __init__(self, usages: Mapping[str, Usage], files: ImportResolver) -> None:
        self._usages, self._files = usages, files
        # Each by language and name.
        self._declarers: defaultdict[tuple[str, Name], list[str]] = defaultdict(list)
        self._members: defaultdict[tuple[str, Name], set[str]] = defaultdict(set)
        self._opened_below = [
            (dirname(path), name) for path, u in usages.items() for name in u.opened_for_all
        ]
        for path, usage in usages.items():
            for name in usage.declared:
                self._declarers[usage.grammar.language, name].append(path)
                self._members[usage.grammar.language, name[:-1]].add(path)

    def resolve(self, path: str) -> set[str]:
        usage = self._usages[path]
        language = usage.grammar.language
        found = {file for written in usage.files for file in self._file(path, language, written)}
        for name in usage.imported.values():
            found.update(self.declaring(path, language, name) or self._java(path, language, name))
        for_all = [name for folder, name in self._opened_below if not folder or path.startswith(f"{folder}/")]
        opened = [*usage.opened, *for_all]
        for scope, name in usage.used:
            places = (
                self.declaring(path, language, name, prefix)
                for prefix in _in_view(usage, scope, name, opened)
            )
            found.update(next(filter(None, places), ()))
        for name in usage.opened:
            found.update(self._opened_by(path, language, name, found))
        return found - {path}

    def declaring(self, user: str, language: str, name: Name, within: Name = ()) -> list[str]:
        """The files nearest to `user` that declare `name`, or else the class of which it is a member."""
        for length in range(len(name), 0, -1):
            if paths := self._declarers.get((language, within + name[:length])):
                named = [path for path in paths if _stem(path) == name[length - 1].lower().replace("_", "")]
                shared = {path: len(commonpath([path, user])) for path in named or paths}
                most = max(shared.values())
                paths = [path for path in shared if shared[path] == most]
                return paths if len(paths) <= _MOST_DECLARERS else []
        return []

    def _opened_by(self, path: str, language: str, name: Name, found: set[str]) -> set[str]:
        """A namespace none of whose names is used may still give extension methods."""
        if (language, name) in self._declarers:
            return set(self.declaring(path, language, name))
        members = self._members.get((language, name), set())
        return members if members.isdisjoint(found) and len(set(map(dirname, members))) == 1 else set()

    def _java(self, path: str, language: str, name: Name) -> list[str]:
        return (
            self._files.resolve(path, Import(".".join(name), (), 0), "java") if language == "kotlin" else []
        )

    def _file(self, path: str, language: str, written: str) -> list[str]:
        return self._files.resolve(path, Import(written, (), 0), "ruby" if language == "ruby" else "c")


def _in_view(usage: Usage, scope: Name, name: Name, opened: list[Name]) -> Iterator[Name]:
    """The namespaces in which `name` is looked up, in order."""
    if imported := usage.imported.get(name[0]):
        if imported[-1] == name[0]:
            yield imported[:-1]
        return
    if usage.grammar.nests:
        yield from (scope[:length] for length in range(len(scope), 0, -1))
    else:
        yield scope
    yield from opened
    yield ()


def _stem(path: str) -> str:
    return basename(path).partition(".")[0].lower().replace("_", "")
