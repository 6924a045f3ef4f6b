"""The paths and symbols that a skill names, held against the commit."""

import builtins
import re
from collections.abc import Iterable, Iterator, Mapping

from loccit._answers.check.rules.symbols import CodeNames
from loccit._code_read.records.stored import Objection
from loccit._code_read.repo.commit import Commit
from loccit._sources.folder.genre import genre_by_name
from loccit._sources.text import decode_text
from loccit._store.markdown import scan_lines

_CODE_SPAN = re.compile(r"(?<!`)(`+)(?!`)(.+?)(?<!`)\1(?!`)")
# Inside an expression or a sample, a plain word may be a variable or the language's own function.
_COMPOUND_CALL = re.compile(r"(?<![\w\\])(?=\w*(?:[A-Za-z\d]_[A-Za-z]|[a-z][A-Z]))[A-Za-z_]\w*(?=\()")
# `load(path) -> dict`, `def load(path)`, `class Loader:` and the like.
_SIGNATURE = re.compile(
    r"(?:async )?(?:def|class|func|fn|fun|function) (\w+)(?=[(:<\[]|$)|([\w.]+)\(.*\) *(?:->|:)"
)
_PLACE_IN_FILE = re.compile(r"([\w./-]+\.\w+)(?:::?|#)([A-Za-z_][\w.]*)(?:\(.*\))?")
_STRING = re.compile(r"\"[^\"]*\"|'[^']*'")
# Python code can raise `KeyError` or return `None` without spelling either.
_IMPLICIT_IN_PYTHON = frozenset(name for name in dir(builtins) if name[0].isupper())


def missing_names(commit: Commit, files: Mapping[str, str], first: Iterable[str]) -> list[Objection]:
    """Each name in the skill's `files` that the commit lacks. The paths `first` are the likeliest places."""
    first = list(first)
    code = CodeNames(commit.files, _texts(commit, first))
    implicit = _IMPLICIT_IN_PYTHON if any(path.endswith(".py") for path in first) else frozenset()
    places: dict[str, str] = {}
    for path, text in files.items():
        for line in scan_lines(text) if path.endswith(".md") else ():
            for name in _names_in(line.text, is_sample=line.fenced):
                places.setdefault(name, path)
    return [
        {"kind": "name", "file": path, "text": name, "reason": "the commit has no such name or path"}
        for name, path in places.items()
        if name not in implicit and not code.has(name)
    ]


def _names_in(line: str, *, is_sample: bool) -> Iterator[str]:
    yield from _COMPOUND_CALL.findall(_STRING.sub("", line) if is_sample else line)
    for _, span in () if is_sample else _CODE_SPAN.findall(line):
        if signature := _SIGNATURE.match(span):
            yield signature[1] or signature[2]
        elif place := _PLACE_IN_FILE.fullmatch(span):
            yield from place.groups()
        else:
            yield span.strip().removesuffix("()")


def _texts(commit: Commit, first: list[str]) -> Iterator[tuple[str, bool]]:
    for paths in (first, commit.files.keys() - first):
        for path, data in commit.contents(sorted(path for path in paths if not commit.why_skipped(path))):
            # A module's own files count whatever they are, since it may be in a language that we do not know.
            yield decode_text(data or b"").text, paths is first or genre_by_name(path) != "docs"
