"""The names by which a repository's code imports its own parts, from go.mod, Cargo.toml and the like."""

import json
import posixpath
import re
from collections.abc import Collection, Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from loccit._sources.text import decode_text

_MAX_BYTES = 1 << 20
_MAX_EXTENDS = 8
_GO_MODULE = re.compile(r'^[ \t]*module[ \t]+"?([^\s"]+)', re.MULTILINE)
_CRATE_NAME = re.compile(r"""^\[(?:package|lib)\](?:\n(?!\[).*)*?\nname *= *["']([\w-]+)""", re.MULTILINE)
# A tsconfig.json may hold comments and trailing commas.
_STRING_OR_COMMENT = re.compile(r'("(?:\\.|[^"\\\n])*")|//[^\n]*|/\*.*?(?:\*/|\Z)', re.DOTALL)
_STRING_OR_LAST_COMMA = re.compile(r'("(?:\\.|[^"\\\n])*")|,(?=\s*[}\]])')


def inside(*parts: str) -> str:
    """The parts as one normal path, in which the root is the empty string."""
    path = posixpath.normpath(posixpath.join(*parts))
    return "" if path == "." else path


class Manifests:
    """A manifest that is missing or malformed names nothing."""

    def __init__(self, paths: Collection[str], root: Path | None) -> None:
        self._paths, self._root = paths, root

    @cached_property
    def go_modules(self) -> dict[str, str]:
        """Each module path, with its folder."""
        return {name: folder for folder, text in self._each("go.mod") for name in _GO_MODULE.findall(text)}

    @cached_property
    def crates(self) -> dict[str, str]:
        named = (
            (name, folder) for folder, text in self._each("Cargo.toml") for name in _CRATE_NAME.findall(text)
        )
        return {name.replace("-", "_"): folder for name, folder in named}

    @cached_property
    def packages(self) -> dict[str, tuple[str, str]]:
        """Each npm package, with its folder and its main file."""
        parsed = ((folder, _loose_json(text)) for folder, text in self._each("package.json"))
        return {
            str(fields["name"]): (folder, str(fields.get("source") or fields.get("main") or "index"))
            for folder, fields in parsed
            if "name" in fields
        }

    @cached_property
    def aliases(self) -> dict[str, list[tuple[str, str]]]:
        """For each folder with a tsconfig.json, its patterns such as `@/*` and the paths they stand for."""
        return {
            folder: self._read_aliases(inside(folder, name))
            for name in ("jsconfig.json", "tsconfig.json")
            for folder, _ in self._each(name)
        }

    def _read_aliases(self, path: str) -> list[tuple[str, str]]:
        aliases: list[tuple[str, str]] = []
        for _ in range(_MAX_EXTENDS):
            settings, folder = _loose_json(self._read(path)), posixpath.dirname(path)
            options = _mapping(settings.get("compilerOptions"))
            base = inside(folder, str(options.get("baseUrl", "")))
            for pattern, targets in _mapping(options.get("paths")).items():
                if isinstance(targets, list):
                    aliases += [(pattern, inside(base, str(target))) for target in targets]
            if "baseUrl" in options:
                aliases.append(("*", inside(base, "*")))
            if not isinstance(settings.get("extends"), str):
                break
            path = inside(folder, settings["extends"].removesuffix(".json") + ".json")
        return aliases

    def _each(self, name: str) -> Iterator[tuple[str, str]]:
        for path in sorted(path for path in self._paths if posixpath.basename(path) == name):
            yield posixpath.dirname(path), self._read(path)

    def _read(self, path: str) -> str:
        if self._root is None or path not in self._paths:
            return ""
        file = self._root / path
        try:
            is_small_file = file.is_file() and file.stat().st_size <= _MAX_BYTES
            return decode_text(file.read_bytes()).text if is_small_file else ""
        except OSError:
            return ""


def _loose_json(text: str) -> dict[str, Any]:
    try:
        return _mapping(json.loads(_STRING_OR_LAST_COMMA.sub(r"\1", _STRING_OR_COMMENT.sub(r"\1", text))))
    except (ValueError, RecursionError):
        return {}


def _mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}
