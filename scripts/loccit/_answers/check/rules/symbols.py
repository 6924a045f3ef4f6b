"""Paths and identifiers between backticks that the code does not have."""

import re
from collections.abc import Callable, Iterable

from loccit._answers.check.sources import Sources
from loccit._evidence.finding import Finding
from loccit._sources.folder.genre import genre_by_name

BACKTICKED = re.compile(r"`([^`\n]+)`")
_IDENTIFIER = re.compile(r"([A-Za-z_]\w*(?:(?:\.|::|#|->|\\)[A-Za-z_]\w*)*)(?:\(.*\))?")
_PATH = re.compile(r"(?:\./)?([\w.@-]+(?:/[\w.@-]+)+/?|[\w.@-]+/)(?::\d+(?:-\d+)?)?")
_FILE_NAME = re.compile(r"([\w-][\w.-]*\.\w{2,})(?::\d+(?:-\d+)?)?")
_WORD = re.compile(r"\w+")


class CodeNames:
    """`texts` gives each file's text and whether it is code. They are read only as far as a name needs."""

    def __init__(self, paths: Iterable[str], texts: Iterable[tuple[str, bool]]) -> None:
        self._paths = [f"/{path}/" for path in paths]
        self._unread = iter(texts)
        self._texts: list[str] = []
        self._words = {word for path in self._paths for word in _WORD.findall(path)}

    def has(self, name: str) -> bool:
        if path := _path_in(name):
            return self._has_path(path) or self._is_in_a_text(path)
        identifier = _IDENTIFIER.fullmatch(name)
        # Anything else is a command or an expression, which the judge reads.
        if not identifier or self._has_path(name):
            return True
        words = _WORD.findall(identifier[1])
        return self._read_until(lambda: self._words.issuperset(words))

    def _has_path(self, path: str) -> bool:
        return any(f"/{path.strip('/')}/" in known for known in self._paths)

    def _is_in_a_text(self, path: str) -> bool:
        is_known = any(path in text for text in self._texts)
        return is_known or self._read_until(lambda: any(path in text for text in self._texts[-1:]))

    def _read_until(self, is_found: Callable[[], bool]) -> bool:
        while not is_found():
            if not (found := next(self._unread, None)):
                return False
            text, is_code = found
            self._texts.append(text)
            if is_code:
                self._words.update(_WORD.findall(text))
        return True


def _path_in(name: str) -> str | None:
    if path := _PATH.fullmatch(name):
        return path[1]
    file = _FILE_NAME.fullmatch(name)
    return file[1] if file and genre_by_name(file[1]) == "code" else None


class Symbols:
    def __init__(self, sources: Sources) -> None:
        volumes = sources.volumes.values()
        self._has_code = any(volume.genre == "code" for volume in volumes)
        texts = ((volume.document.text, volume.genre != "docs") for volume in volumes)
        self._names = CodeNames([*sources.volumes, *sources.unreadable], texts)

    def findings(self, statement: str) -> list[Finding]:
        names = BACKTICKED.findall(statement) if self._has_code else []
        return [
            Finding.error("symbol", "", f"the code has no `{name}`. Use the name that it has, or cut it.")
            for name in dict.fromkeys(names)
            if not self._names.has(name)
        ]
