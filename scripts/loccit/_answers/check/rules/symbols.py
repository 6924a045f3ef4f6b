"""Paths and identifiers between backticks that the code does not have."""

import re

from loccit._answers.check.sources import Sources
from loccit._evidence.finding import Finding

BACKTICKED = re.compile(r"`([^`\n]+)`")
_IDENTIFIER = re.compile(r"([A-Za-z_]\w*(?:(?:\.|::)[A-Za-z_]\w*)*)(?:\(.*\))?")
_PATH = re.compile(r"(?:\./)?([\w.@-]+(?:/[\w.@-]+)+/?|[\w.@-]+/)(?::\d+(?:-\d+)?)?")
_WORD = re.compile(r"\w+")


class Symbols:
    def __init__(self, sources: Sources) -> None:
        self._volumes = sources.volumes.values()
        self._has_code = any(volume.genre == "code" for volume in self._volumes)
        self._paths = [f"/{path}/" for path in (*sources.volumes, *sources.unreadable)]
        self._words: set[str] | None = None

    def findings(self, statement: str) -> list[Finding]:
        names = BACKTICKED.findall(statement) if self._has_code else []
        return [
            Finding.error("symbol", "", f"the code has no `{name}`. Use the name that it has, or cut it.")
            for name in dict.fromkeys(names)
            if not self._has(name)
        ]

    def _has(self, name: str) -> bool:
        if path := _PATH.fullmatch(name):
            return self._has_path(path[1]) or any(path[1] in v.document.text for v in self._volumes)
        identifier = _IDENTIFIER.fullmatch(name)
        # Anything else is a command or an expression, which the judge reads.
        if not identifier or self._has_path(name):
            return True
        if self._words is None:
            texts = [*self._paths, *(v.document.text for v in self._volumes if v.genre != "docs")]
            self._words = {word for text in texts for word in _WORD.findall(text)}
        return self._words.issuperset(_WORD.findall(identifier[1]))

    def _has_path(self, path: str) -> bool:
        return any(f"/{path.strip('/')}/" in known for known in self._paths)
