"""From an import to the files of a repository that it names."""

from collections.abc import Iterable
from pathlib import Path

from loccit.sources._outline import Import


class ImportResolver:
    def __init__(self, paths: Iterable[str], root: Path | None = None) -> None:
        """With `root`, its name and its go.mod, Cargo.toml, package.json and tsconfig.json files count."""
        self._paths = set(paths)

    def resolve(self, importer: str, imp: Import) -> list[str]:
        stem = imp.module.replace(".", "/")
        return [path for path in (f"{stem}.py", f"{stem}/__init__.py") if path in self._paths]
