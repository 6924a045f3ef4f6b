"""What code found in a page or in a source's claims, kept until anything that it depends on changes."""

import json
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import cache

from loccit._bundle import PACKAGE
from loccit._kb.checking.results import Result, Sentence
from loccit._kb.files.project import Project
from loccit._store.files import confined, sha256_of, write_atomic

_CODE = ("_answers/check", "_evidence", "_kb/checking", "_kb/files", "_sources")
_NAME_LENGTH = 24


class Memo:
    def __init__(self, project: Project) -> None:
        self._folder = None
        with suppress(OSError):  # A full or read-only cache costs time, not results.
            self._folder = confined(project.cache.parent, "kb/checks")

    def results(self, name: str, inputs: Iterable[str], work: Callable[[], list[Result]]) -> list[Result]:
        if not self._folder:
            return work()
        path = self._folder / f"{sha256_of(name)[:_NAME_LENGTH]}.json"
        basis = sha256_of("\0".join([_code_version(), name, *inputs]))
        with suppress(OSError, ValueError, TypeError):
            kept_basis, kept = json.loads(path.read_bytes())
            if kept_basis == basis:
                return [
                    Result(
                        Sentence(file, line, text, form, tuple(rows), context, heading),
                        "no_claim" if is_empty else "unjudged",
                        objections,
                        key,
                    )
                    for file, line, text, form, rows, context, heading, is_empty, objections, key in kept
                ]
        results = work()
        kept = [[*each.sentence, each.verdict == "no_claim", each.objections, each.key] for each in results]
        with suppress(OSError):
            write_atomic(path, json.dumps([basis, kept]), durable=False)
        return results


@cache
def _code_version() -> str:
    """So that a mended check meets no stale result."""
    files = sorted(path for folder in _CODE for path in (PACKAGE / folder).rglob("*.py"))
    return sha256_of(b"".join(path.read_bytes() for path in files))
