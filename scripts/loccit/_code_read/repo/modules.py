"""The modules of a commit, and how they depend on each other according to their imports."""

import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import Path, PurePosixPath
from posixpath import basename, dirname, splitext
from typing import TypedDict

from loccit._code_read.repo.commit import Commit
from loccit._code_read.repo.names import kebab
from loccit._errors import InputError
from loccit._sources.code.imports import ImportResolver
from loccit._sources.code.many_outlines import outlines
from loccit._sources.code.outline import Outline
from loccit._sources.code.symbols import language_of
from loccit._sources.secrets.masking import mask_secrets
from loccit._sources.text import decode_text
from loccit._store.files import fingerprint, is_relative_inside, write_atomic
from loccit._store.markdown import shorten

_CONTAINERS = ("", "src", "lib", "pkg", "packages")
_ENTRY_POINTS = ("__init__", "doc", "index", "lib", "mod", "main", "package-info")
_MOST_RELATED = 200
_FILES_PARSED_TOGETHER = 500
_CODE = re.compile(
    r"\.(?:pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|cs|fs|vb|[ch](?:c|h|pp|xx)?|cu|mm?"
    r"|swift|rb|php|p[lm]|lua|r|jl|dart|exs?|erl|hs|mli?|clj[cs]?|el|lisp|scm|zig|nim|sol|sql|tf|proto"
    r"|(?:ba|z)?sh|ps1|f(?:90)?|s?vh?|vhdl?|asm)$",
    re.IGNORECASE,
)
_BUILD_SCRIPT = re.compile(
    r"setup\.py|conftest\.py|noxfile\.py|build\.rs|.*\.gradle\.kts|.*\.config\.\w+|\..*"
)
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?"
    r"|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift|.*\.(?:[cf]sproj|gemspec)"
)
_RESOLVER_INPUT = re.compile(r"go\.mod|Cargo\.toml|package\.json|[jt]sconfig.*\.json")
_MODULE_DOCUMENT = re.compile(r"(?:docs?/)?(?:architecture|modules)\.(?:md|rst|txt)", re.IGNORECASE)
_JVM_ROOT = re.compile(r"src/main/(?:java|kotlin|scala)/")
_TEST = re.compile(
    r"(?:^|/)(?:tests?/|__tests__/|testdata/|spec/|test_[^/]*$)|[._](?:test|spec)\.\w+$", re.IGNORECASE
)
# These words mean "not the product" at the top of a repository, and can be real packages further down.
_SIDE_FOLDER = re.compile(
    r"(?:docs?|examples?|samples?|bench(?:es|marks?)?|spec|e2e|fixtures|dist)/"
    r"|(?:.*?/)??(?:tests?|__tests__|testdata|_?vendor|third[_-]party|node_modules|\.[^/]+)/",
    re.IGNORECASE,
)
# A path in a code span or a link's target.
_MENTIONED_PATH = re.compile(r"[`(](?:\.{1,2}/)*([\w./-]+)[`)]")
_LONGEST_SUMMARY = 100
_LONGEST_NAME_LIST = 1500
# A shorter folder name is part of too many paths to show that they are related.
_SHORTEST_TELLING_NAME = 3


class ModuleView(TypedDict):
    """A module as `code scan --json` prints it."""

    name: str
    path: str
    depends_on: list[str]
    files: int
    bytes: int
    summary: str


@dataclass
class Module:
    name: str
    # "." for the files at the top of the repository.
    path: str
    files: list[str]
    size: int
    summary: str = ""
    depends_on: list[str] = field(default_factory=list)
    # Files outside the module that bear on it, the most useful first.
    related: list[str] = field(default_factory=list)

    def as_json(self) -> ModuleView:
        return {
            "name": self.name,
            "path": self.path,
            "depends_on": self.depends_on,
            "files": len(self.files),
            "bytes": self.size,
            "summary": self.summary,
        }


def find_modules(commit: Commit, also: Iterable[str] = ()) -> list[Module]:
    """Each file belongs to the deepest module around it. `also` names folders that the user asked for."""
    code = [p for p in commit.files if _is_code(p) and commit.files[p].size and not commit.why_skipped(p)]
    own_code = [path for path in code if not _SIDE_FOLDER.match(path)]
    asked = {"" if folder == "." else folder for folder in also}
    candidates = _candidate_folders(commit, own_code) | asked
    # A folder with no code of its own, such as a bare `src/`, is no module.
    folders = {_owner(path, candidates) for path in own_code} | asked
    files = defaultdict(list)
    for path in commit.files:
        if (owner := _owner(path, folders)) is not None:
            files[owner].append(path)
    names = _names(sorted(files))
    return [
        Module(names[folder], folder or ".", paths, sum(commit.files[path].size for path in paths))
        for folder, paths in sorted(files.items())
    ]


def side_folders(commit: Commit, modules: Sequence[Module]) -> list[str]:
    """The outermost folders that no module covers: tests, documents, code in an unknown language.

    Files that lie beside the modules' folders are named by their own folder, which is "." at the top.
    """
    owned = {path for module in modules for path in module.files}
    around_modules = {str(folder) for module in modules for folder in PurePosixPath(module.path).parents}

    def outermost(folder: str) -> str:
        parent = dirname(folder)
        return folder if not parent or parent in around_modules else outermost(parent)

    loose = {dirname(path) for path in commit.files if path not in owned}
    return sorted({outermost(folder) or "." for folder in loose})


def choose(modules: Sequence[Module], wanted: Sequence[str]) -> list[Module]:
    """The modules that `wanted` gives by name or by path, or all of them."""
    by_key = {module.path: module for module in modules} | {module.name: module for module in modules}
    if unknown := [key for key in wanted if key not in by_key and key != "all"]:
        known = shorten(", ".join(module.name for module in modules), _LONGEST_NAME_LIST) or "none"
        raise InputError(f"No module or folder is called {', '.join(unknown)}. The modules are: {known}.")
    chosen = {by_key[key].name for key in wanted if key != "all"}
    return [module for module in modules if "all" in wanted or module.name in chosen]


def trace_imports(commit: Commit, modules: Sequence[Module], repository_name: str) -> list[str]:
    """Fill in each module's summary, dependencies and related files. Returns the code left untraced."""
    imports, descriptions = _read_imports(commit, repository_name)
    owner = {path: module.name for module in modules for path in module.files}
    importers, imported = defaultdict(set), defaultdict(set)
    for path, targets in imports.items():
        for target in targets:
            if owner.get(path) != owner.get(target):
                importers[owner.get(target)].add(path)
                if not _TEST.search(path):
                    imported[owner.get(path)].add(target)
    for module in modules:
        module.depends_on = sorted({owner[path] for path in imported[module.name] if path in owner})
        module.related = _related(commit, module, importers[module.name], imported[module.name])
        module.summary = _summary(module, descriptions)
    return [path for path in owner if _is_code(path) and not language_of(path)]


def _is_code(path: str) -> bool:
    return bool(_CODE.search(path)) and not _BUILD_SCRIPT.fullmatch(basename(path))


def _owner(path: str, folders: set[str] | set[str | None]) -> str | None:
    folder = dirname(path)
    if not folder:
        return "" if "" in folders else None
    while folder and folder not in folders:
        folder = dirname(folder)
    return folder or None


def _candidate_folders(commit: Commit, code: list[str]) -> set[str]:
    with_code = {dirname(path) for path in code}
    jvm = {dirname(path) for path in code if _JVM_ROOT.match(path)}
    found = {*_CONTAINERS, *(dirname(path) for path in code if path.endswith(".go"))}
    containers = list(_CONTAINERS)
    if jvm:
        containers.append(_common_folder(jvm))
    for container in containers:
        prefix = f"{container}/".lstrip("/")
        found.add(container)
        found |= {prefix + f[len(prefix) :].split("/")[0] for f in with_code if f.startswith(prefix)}
    for path in commit.files:
        name, folder = basename(path), dirname(path)
        has_readme = splitext(name)[0].lower() == "readme" and folder in with_code
        if name == "__init__.py" or _MANIFEST.fullmatch(name) or has_readme:
            found.add(folder)
        elif _MODULE_DOCUMENT.fullmatch(path):
            mentions = _MENTIONED_PATH.findall("\n".join(commit.lines(path)))
            found |= {mention.rstrip("/") for mention in mentions}
    return found


def _common_folder(folders: set[str]) -> str:
    common = min(folders)
    while not all(f"{folder}/".startswith(f"{common}/") for folder in folders):
        common = dirname(common)
    return common


def _names(folders: list[str]) -> dict[str, str]:
    """The folder's name, with as many parent folders in front as it takes to tell two apart."""
    parts = {f: [kebab(part, split_camel_case=True) for part in (f or "root").split("/")] for f in folders}
    depth = dict.fromkeys(folders, 1)
    while True:
        names = {folder: "-".join(parts[folder][-depth[folder] :]) for folder in folders}
        uses = Counter([*names.values(), "all"])
        clashing = [folder for folder in folders if uses[names[folder]] > 1]
        extensible = [folder for folder in clashing if depth[folder] < len(parts[folder])]
        if not extensible:
            return names | {folder: f"{names[folder]}-{fingerprint(folder, 4)}" for folder in clashing}
        for folder in extensible:
            depth[folder] += 1


def _read_imports(commit: Commit, repository_name: str) -> tuple[dict[str, set[str]], dict[str, str]]:
    readable = [path for path in commit.files if not commit.why_skipped(path)]
    imports, descriptions = {}, {}
    with tempfile.TemporaryDirectory(prefix="loccit-") as scratch:
        # The resolver reads manifests from a folder, and the working tree may not hold this commit's.
        root = Path(scratch, repository_name)
        manifests = [p for p in readable if _RESOLVER_INPUT.fullmatch(basename(p)) and is_relative_inside(p)]
        for path, data in commit.contents(manifests):
            write_atomic(root / path, data or b"", durable=False)
        resolver = ImportResolver(readable, root)
        for path, found in _outlines_of(commit, [path for path in readable if language_of(path)]):
            imports[path] = {target for item in found.imports for target in resolver.resolve(path, item)}
            if found.doc and not _TEST.search(path):
                descriptions[path] = shorten(
                    mask_secrets(found.doc.strip().split("\n\n")[0]), _LONGEST_SUMMARY
                )
    return imports, descriptions


def _outlines_of(commit: Commit, paths: list[str]) -> Iterator[tuple[str, Outline]]:
    for start in range(0, len(paths), _FILES_PARSED_TOGETHER):
        batch = commit.contents(paths[start : start + _FILES_PARSED_TOGETHER])
        files = [(path, decode_text(data or b"").text) for path, data in batch]
        yield from ((path, found) for (path, _), found in zip(files, outlines(files), strict=True) if found)


def _summary(module: Module, descriptions: dict[str, str]) -> str:
    """How its entry point describes the module. Any other file would describe only itself."""
    code = [path for path in module.files if _is_code(path)]
    stems = (*_ENTRY_POINTS, basename(module.path))
    entries = [path for path in code if len(code) == 1 or splitext(basename(path))[0] in stems]
    described = [path for path in entries if path in descriptions]
    return descriptions[min(described, key=lambda path: (path.count("/"), path))] if described else ""


def _related(commit: Commit, module: Module, importers: set[str], imported: set[str]) -> list[str]:
    word = basename(module.path).casefold().strip("._")
    own = set(module.files)
    named = [
        p
        for p in commit.files
        if len(word) >= _SHORTEST_TELLING_NAME and word in p.casefold() and p not in own
    ]
    top = [path for path in commit.files if "/" not in path and path not in own]
    groups = [
        [path for path in top if _MANIFEST.fullmatch(path)],
        sorted(path for path in importers if not _TEST.search(path)),
        sorted(imported),
        sorted(path for path in {*importers, *named} if _TEST.search(path) and _is_code(path)),
        [path for path in named if path.endswith((".md", ".rst"))]
        + [path for path in top if path.lower().startswith("readme")],
    ]
    # One from each group in turn, so that a short list still has some of every kind.
    in_turn = (path for path in chain.from_iterable(zip_longest(*groups)) if path)
    return [path for path in dict.fromkeys(in_turn) if not commit.why_skipped(path)][:_MOST_RELATED]
