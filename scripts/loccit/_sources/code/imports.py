"""From an import to the files of a repository that it names."""

import re
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path
from posixpath import basename, dirname, splitext

from loccit._sources.code.manifests import Manifests, inside
from loccit._sources.code.outline import Import
from loccit._sources.code.symbols import language_of

_SCRIPT_SUFFIXES = (".ts", ".tsx", ".js", ".jsx", ".mjs", ".cjs", ".mts", ".cts", ".d.ts", ".json", ".vue")
_COMPILED_FROM = {".js": (".ts", ".tsx", ".d.ts"), ".jsx": (".tsx",), ".mjs": (".mts",), ".cjs": (".cts",)}
_RUST_TARGET_FOLDERS = ("bin", "tests", "examples", "benches")


class ImportResolver:
    """An import from outside the repository, or one that could mean several files equally, gives nothing."""

    def __init__(self, paths: Iterable[str], root: Path | None = None) -> None:
        """With `root`, its name and its go.mod, Cargo.toml, package.json and tsconfig.json files count."""
        self._paths = set(paths)
        self._python_modules: dict[str, list[str]] = {}
        self._root_name = root.resolve().name if root else None
        self._manifests = Manifests(self._paths, root)
        self._in_folder: dict[str, list[str]] = defaultdict(list)
        self._by_name: dict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            self._in_folder[dirname(path)].append(path)
            self._by_name[basename(path)].append(path)

    def resolve(self, importer: str, imp: Import, language: str | None = None) -> list[str]:
        """`language` says whose rules apply, where the importer's suffix does not."""
        resolvers = {
            "javascript": self._script,
            "typescript": self._script,
            "go": self._go,
            "rust": self._rust,
            "java": self._java,
            "c": self._c,
            "ruby": self._ruby,
        }
        found = resolvers.get(language or language_of(importer) or "", self._python)(importer, imp)
        return sorted(set(found) - {importer})

    def _first(self, candidates: Iterable[str]) -> list[str]:
        return next(([path] for path in candidates if path in self._paths), [])

    def _ending_in(self, tail: str, importer: str) -> list[str]:
        matches = [path for path in self._by_name.get(basename(tail), ()) if f"/{path}".endswith(f"/{tail}")]
        return _nearest(matches, importer)

    def _python(self, importer: str, imp: Import) -> list[str]:
        name = imp.module.lstrip(".")
        parts = name.split(".") if name else []
        if dots := len(imp.module) - len(name):
            return self._python_files(inside(dirname(importer), *[".."] * (dots - 1), *parts), imp.names)
        if not parts:
            return []
        # The folders from which the importer could be run: not packages, whose modules have longer names.
        for folder in _upwards(dirname(importer)):
            if inside(folder, "__init__.py") not in self._paths:
                for base in (folder, inside(folder, "src")):
                    if found := self._python_files(inside(base, *parts), imp.names):
                        return found
        return self._python_elsewhere(importer, parts, imp.names)

    def _python_elsewhere(self, importer: str, parts: list[str], names: tuple[str, ...]) -> list[str]:
        is_standard = parts[0] in sys.stdlib_module_names
        may_be_root = parts[0] == self._root_name or (self._root_name is None and not is_standard)
        if "__init__.py" in self._paths and may_be_root:  # The root is itself the package.
            found = self._python_files(inside("", *parts[1:]), names)
            if found and (self._root_name or found != ["__init__.py"]):
                return found
        if is_standard:
            return []
        for package in _nearest(self._top_packages.get(parts[0], []), importer):
            return self._python_files(inside(package, *parts[1:]), names)
        return self._python_files(inside(*parts), names)

    @cached_property
    def _top_packages(self) -> dict[str, list[str]]:
        packages = defaultdict(list)
        for folder in map(dirname, self._by_name.get("__init__.py", ())):
            if inside(dirname(folder), "__init__.py") not in self._paths:
                packages[basename(folder)].append(folder)
        return packages

    def _python_files(self, module: str, names: tuple[str, ...]) -> list[str]:
        """Each name that is a submodule, and the module itself for the others."""

        def file_of(stem: str) -> list[str]:
            if stem not in self._python_modules:
                files = (inside(stem, "__init__.py"), f"{stem}.py", f"{stem}.pyi")
                self._python_modules[stem] = self._first(files)
            return self._python_modules[stem]

        return [path for name in names or ("*",) for path in file_of(inside(module, name)) or file_of(module)]

    def _script(self, importer: str, imp: Import) -> list[str]:
        module = imp.module.partition("?")[0]
        if module.startswith("."):
            return self._script_file(inside(dirname(importer), module))
        return next(filter(None, map(self._script_file, self._script_places(importer, module))), [])

    def _script_places(self, importer: str, module: str) -> Iterator[str]:
        for folder in _upwards(dirname(importer)):
            for pattern, target in self._manifests.aliases.get(folder, ()):
                if match := re.fullmatch(re.escape(pattern).replace(r"\*", "(.*)", 1), module):
                    yield target.replace("*", match[1]) if match.groups() else target
            if module.startswith(("@/", "~/")):  # Bundlers set these up without a tsconfig.json.
                yield inside(folder, "src", module[2:])
        name = "/".join(module.split("/")[: 2 if module.startswith("@") else 1])
        if name in self._manifests.packages:
            folder, main = self._manifests.packages[name]
            rest = module[len(name) + 1 :]
            yield from (inside(folder, place) for place in (rest or main, f"src/{rest}", rest))

    def _script_file(self, path: str) -> list[str]:
        stem, suffix = splitext(path)
        sources = [stem + source for source in _COMPILED_FROM.get(suffix, ())]
        completed = [start + end for start in (path, inside(path, "index")) for end in _SCRIPT_SUFFIXES]
        return self._first([path, *sources, *completed])

    def _go(self, importer: str, imp: Import) -> list[str]:
        modules = self._manifests.go_modules
        owners = [name for name in modules if f"{imp.module}/".startswith(f"{name}/")]
        parts = imp.module.split("/")
        if owners:
            owner = max(owners, key=len)
            folders = [inside(modules[owner], imp.module[len(owner) + 1 :])]
        elif imp.module.startswith("."):
            folders = [inside(dirname(importer), imp.module)]
        elif (
            not modules and "." in parts[0]
        ):  # Without a go.mod, the end of the path is all there is to go by.
            folders = ["/".join(parts[start:]) for start in range(1, len(parts))]
        else:
            folders = []
        packages = ([path for path in self._in_folder.get(one, ()) if _is_go_source(path)] for one in folders)
        return next(filter(None, packages), [])

    def _rust(self, importer: str, imp: Import) -> list[str]:
        first, *rest = imp.module.split("::")
        if first == "crate":
            start = self._crate_root(importer)
        elif first in ("self", "super") or self._rust_child(importer, first):
            start, rest = [importer], [first, *rest]
        else:
            crate = self._manifests.crates.get(first)
            start = [] if crate is None else self._first([inside(crate, "src/lib.rs")])
        return [
            found
            for file in start
            for name in imp.names or ("self",)
            for found in self._follow(file, [*rest, name])
        ]

    def _follow(self, file: str, path: list[str]) -> list[str]:
        """The last file along a Rust path. What lies beyond it is an item of that file."""
        for segment in path:
            if segment == "self":
                continue
            found = self._rust_parent(file) if segment == "super" else self._rust_child(file, segment)
            if not found:
                return [] if segment == "super" else [file]
            file = found[0]
        return [file]

    def _rust_child(self, file: str, name: str) -> list[str]:
        folder = _rust_folder(file)
        return self._first([inside(folder, f"{name}.rs"), inside(folder, name, "mod.rs")])

    def _rust_parent(self, file: str) -> list[str]:
        folder = dirname(_rust_folder(file))
        return self._first(
            [f"{folder}.rs", *(inside(folder, name) for name in ("mod.rs", "lib.rs", "main.rs"))]
        )

    def _crate_root(self, file: str) -> list[str]:
        if basename(file) in ("lib.rs", "main.rs") or _is_rust_target(file):
            return [file]
        return self._first(
            inside(folder, name) for folder in _upwards(dirname(file)) for name in ("lib.rs", "main.rs")
        )

    def _java(self, importer: str, imp: Import) -> list[str]:
        parts = imp.module.split(".")
        if imp.names:
            folders = [folder for folder in self._in_folder if f"/{folder}".endswith("/" + "/".join(parts))]
            if found := [
                path for folder in folders for path in self._in_folder[folder] if path.endswith(".java")
            ]:
                return found
        # A static member or a nested class lives in the file of the outer class.
        tails = ("/".join(parts[:length]) + ".java" for length in range(len(parts), 1, -1))
        return next(filter(None, (self._ending_in(tail, importer) for tail in tails)), [])

    def _ruby(self, importer: str, imp: Import) -> list[str]:
        file = imp.module.removesuffix(".rb") + ".rb"
        if file.startswith("."):
            return self._first([inside(dirname(importer), file)])
        in_lib = self._first(inside(folder, "lib", file) for folder in _upwards(dirname(importer)))
        # A bare name outside a `lib` folder is as likely to be a gem's, as `json` is.
        tail = file if "/" in file else f"lib/{file}"
        return in_lib or self._first([file]) or self._ending_in(tail, importer)

    def _c(self, importer: str, imp: Import) -> list[str]:
        header = imp.module.strip("<>")
        included = [inside(folder, "include", header) for folder in _upwards(dirname(importer))]
        if imp.module.startswith("<"):  # A system header, unless the repository plainly offers it.
            return self._first(included) or (self._ending_in(header, importer) if "/" in header else [])
        return self._first([inside(dirname(importer), header), *included]) or self._ending_in(
            header, importer
        )


def _upwards(folder: str) -> Iterator[str]:
    while folder.strip("/"):
        yield folder
        folder = dirname(folder)
    yield ""


def _nearest(paths: list[str], importer: str) -> list[str]:
    """The one path that shares the most folders with `importer`."""
    for folder in _upwards(dirname(importer)):
        if near := [path for path in paths if not folder or path.startswith(f"{folder}/")]:
            return near if len(near) == 1 else []
    return []


def _is_go_source(path: str) -> bool:
    return path.endswith(".go") and not path.endswith("_test.go")


def _is_rust_target(file: str) -> bool:
    """Whether Cargo builds `file` as a crate of its own."""
    folder = dirname(file)
    in_sources = basename(folder) != "bin" and "src" in folder.split("/")
    return basename(folder) in _RUST_TARGET_FOLDERS and not in_sources


def _rust_folder(file: str) -> str:
    """The folder that holds the submodules of `file`."""
    owns_folder = basename(file) in ("mod.rs", "lib.rs", "main.rs") or _is_rust_target(file)
    return dirname(file) if owns_folder else splitext(file)[0]
