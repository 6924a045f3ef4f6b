"""Which files of a commit import which."""

import re
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path
from posixpath import basename

from loccit._code_read.repo.commit import Commit
from loccit._errors import InputError
from loccit._extras import require_grammars
from loccit._sources.code.imports import ImportResolver
from loccit._sources.code.many_outlines import outlines
from loccit._sources.code.outline import Outline
from loccit._sources.code.symbols import language_of
from loccit._sources.code.usage import grammar_of, usage_of
from loccit._sources.code.usage_resolver import UsageResolver
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import decode_text
from loccit._store.files import is_relative_inside, write_atomic
from loccit._store.markdown import shorten

_FILES_PARSED_TOGETHER = 500
_LONGEST_SUMMARY = 100
_RESOLVER_INPUT = re.compile(r"go\.mod|Cargo\.toml|package\.json|[jt]sconfig.*\.json")


@dataclass
class Trace:
    # Every file that was traced is a key.
    imports: dict[str, set[str]] = field(default_factory=dict)
    # By file: how it describes itself.
    descriptions: dict[str, str] = field(default_factory=dict)
    # Why the extra grammars could not be had, if they were needed.
    without_grammars: str | None = None


def trace(commit: Commit, repository_name: str, code: list[str]) -> Trace:
    """The extra grammars are installed only if some of `code`, the modules' own, needs them."""
    readable = [path for path in commit.files if not commit.why_skipped(path)]
    found, usages = Trace(), {}
    if any(map(grammar_of, code)):
        try:
            require_grammars()
        except InputError as error:
            found.without_grammars = str(error)
        else:
            for path, data in commit.contents(filter(grammar_of, readable)):
                if data is not None and (grammar := grammar_of(path)):
                    usages[path] = usage_of(grammar, decode_text(data).text)
    with tempfile.TemporaryDirectory(prefix="loccit-") as scratch:
        # The resolver reads manifests from a folder, and the working tree may not hold this commit's.
        root = Path(scratch, repository_name)
        manifests = [p for p in readable if _RESOLVER_INPUT.fullmatch(basename(p)) and is_relative_inside(p)]
        for path, data in commit.contents(manifests):
            write_atomic(root / path, data or b"", durable=False)
        files = ImportResolver(readable, root)
        names = UsageResolver(usages, files)
        found.imports = {path: names.resolve(path) for path in usages}
        for path, outline in _outlines_of(commit, [path for path in readable if language_of(path)]):
            found.imports[path] = {target for item in outline.imports for target in files.resolve(path, item)}
            for item in outline.imports if outline.language == "java" else ():
                found.imports[path].update(names.declaring(path, "kotlin", tuple(item.module.split("."))))
            if outline.doc:
                opening = mask_secrets(outline.doc.strip().split("\n\n")[0])
                found.descriptions[path] = shorten(opening, _LONGEST_SUMMARY)
    return found


def _outlines_of(commit: Commit, paths: list[str]) -> Iterator[tuple[str, Outline]]:
    for start in range(0, len(paths), _FILES_PARSED_TOGETHER):
        batch = commit.contents(paths[start : start + _FILES_PARSED_TOGETHER])
        files = [(path, decode_text(data).text) for path, data in batch if data is not None]
        yield from ((path, found) for (path, _), found in zip(files, outlines(files), strict=True) if found)
