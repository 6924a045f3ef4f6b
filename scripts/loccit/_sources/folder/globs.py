"""The patterns of `--include` and `--exclude`, which are written as in a .gitignore file."""

import os
import re
from fnmatch import fnmatchcase
from pathlib import Path

from loccit._errors import InputError
from loccit._store.names import composed

_CHOICES = re.compile(r"\{([^{}]*,[^{}]*)\}")
_MAX_CHOICES = 1000


class Glob:
    def __init__(self, written: str, root: Path) -> None:
        from pathspec import GitIgnoreSpec

        self.written = written
        self.used = False
        pattern = composed(written.replace(os.sep, "/"))
        pattern = re.sub(rf"^(?:\.|{re.escape(composed(root.as_posix()))})/", "/", pattern)
        self._literal = pattern.strip("/")
        self._choices = _expand(pattern)
        try:
            escaped = [re.sub(r"^(?=[#!])", r"\\", choice) for choice in self._choices]
            self._patterns = GitIgnoreSpec.from_lines(escaped)
        except (ValueError, re.error):
            raise InputError(
                f"{written!r} is not a valid pattern. Write it like 'docs/**' or '*.md'."
            ) from None

    def matches(self, path: str) -> bool:
        """A folder's path ends in `/`. A path such as `pages/[id].tsx` also matches itself."""
        path = composed(path)
        matched = path.rstrip("/") == self._literal or self._patterns.match_file(path)
        self.used |= matched
        return matched

    def names(self, folder_name: str) -> bool:
        return any(folder_name in choice.split("/") for choice in self._choices)

    def may_match_below(self, folder: str) -> bool:
        folder = composed(folder)
        return self._literal.startswith(folder) or any(
            _leads_into(choice, folder) for choice in self._choices
        )


def _leads_into(pattern: str, folder: str) -> bool:
    if "/" not in pattern.rstrip("/"):
        return True
    for part, name in zip(pattern.strip("/").split("/"), folder.rstrip("/").split("/"), strict=False):
        if part == "**" or "\\" in part:
            return True
        if not fnmatchcase(name, part):
            return False
    return True


def _expand(pattern: str) -> list[str]:
    """`*.{md,txt}` as `*.md` and `*.txt`."""
    pending, expanded = [pattern], []
    while pending:
        current = pending.pop()
        if match := _CHOICES.search(current):
            pending += [
                current[: match.start()] + one + current[match.end() :] for one in match[1].split(",")
            ]
        else:
            expanded.append(current)
        if len(expanded) > _MAX_CHOICES:
            raise InputError(f"{pattern!r} stands for over {_MAX_CHOICES} patterns. Use fewer braces.")
    return expanded
