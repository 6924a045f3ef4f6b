"""The modules of a commit, and how they depend on each other according to their imports."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain, zip_longest
from pathlib import PurePosixPath
from posixpath import basename, dirname, splitext
from typing import TypedDict

from loccit._code_read.repo.commit import Commit
from loccit._code_read.repo.names import kebab
from loccit._code_read.repo.tracing import Trace
from loccit._errors import InputError
from loccit._store.files import fingerprint
from loccit._store.markdown import shorten

_CONTAINERS = ("", "src", "lib", "pkg", "packages")
_ENTRY_POINTS = ("__init__", "doc", "index", "lib", "mod", "main", "package-info")
_MOST_RELATED = 200
_FILES_IN_SUMMARY = 4
_CODE = re.compile(
    r"\.(?:pyi?|pyx|[cm]?[jt]sx?|vue|svelte|go|rs|java|kts?|scala|groovy|cs|fs|vb|[ch](?:c|h|pp|xx)?|cu|mm?"
    r"|swift|rb|php|p[lm]|lua|r|jl|dart|exs?|erl|hs|mli?|clj[cs]?|el|lisp|scm|zig|nim|sol|sql|tf|proto"
    r"|(?:ba|z)?sh|ps1|ipp|inl|tpp|rake|f(?:90)?|s?vh?|vhdl?|asm)$",
    re.IGNORECASE,
)
_BUILD_SCRIPT = re.compile(
    r"setup\.py|conftest\.py|noxfile\.py|build\.rs|.*\.gradle\.kts|.*\.config\.\w+|\..*"
)
_MANIFEST = re.compile(
    r"package\.json|pyproject\.toml|setup\.(?:py|cfg)|Cargo\.toml|go\.mod|pom\.xml|build\.gradle(?:\.kts)?"
    r"|composer\.json|mix\.exs|pubspec\.yaml|Package\.swift|.*\.(?:[cf]sproj|gemspec)"
)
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
# In Go, `doc` is as good a name for a package as any.
_GO_IN_DOCS = re.compile(r"^docs?/(?=.*(?<!_test)\.go$)")
# A path in a code span or a link's target.
_MENTIONED_PATH = re.compile(r"[`(](?:\.{1,2}/)*([\w./-]+)[`)]")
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
    # The large module that it was split from.
    part_of: str | None
    # False if `depends_on` may lack something.
    fully_traced: bool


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
    part_of: str | None = None
    # Its code whose imports are not known.
    untraced: list[str] = field(default_factory=list)

    def as_json(self) -> ModuleView:
        return {
            "name": self.name,
            "path": self.path,
            "depends_on": self.depends_on,
            "files": len(self.files),
            "bytes": self.size,
            "summary": self.summary,
            "part_of": self.part_of,
            "fully_traced": not self.untraced,
        }


def find_modules(commit: Commit, also: Iterable[str] = ()) -> list[Module]:
    """Each file belongs to the deepest module around it. `also` names folders that the user asked for."""
    code = [p for p in commit.files if _is_code(p) and commit.files[p].size and not commit.why_skipped(p)]
    own_code = [path for path in code if not _SIDE_FOLDER.match(_GO_IN_DOCS.sub("", path))]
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
    """The modules that `wanted` gives by name or by path, or all of them. A split one gives its parts."""
    by_key = {module.path: [m.name for m in modules if m.path == module.path] for module in modules}
    by_key |= {module.part_of: by_key[module.path] for module in modules if module.part_of}
    by_key |= {module.name: [module.name] for module in modules}
    if unknown := [key for key in wanted if key not in by_key and key != "all"]:
        known = shorten(", ".join(module.name for module in modules), _LONGEST_NAME_LIST) or "none"
        raise InputError(f"No module or folder is called {', '.join(unknown)}. The modules are: {known}.")
    chosen = {name for key in wanted if key != "all" for name in by_key[key]}
    return [module for module in modules if "all" in wanted or module.name in chosen]


def describe(commit: Commit, modules: Sequence[Module], trace: Trace) -> None:
    """Fill in each module's summary, dependencies, related files and untraced code."""
    imports = trace.imports
    descriptions = {path: text for path, text in trace.descriptions.items() if not _TEST.search(path)}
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
        module.summary = _summary(commit, module, descriptions)
        # A folder that the user named may be in a language that we do not know as code.
        code = list(filter(_is_code, module.files)) or module.files
        module.untraced = [path for path in code if path not in imports and not commit.why_skipped(path)]


def is_product_code(path: str) -> bool:
    return _is_code(path) and not _TEST.search(path)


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


def _summary(commit: Commit, module: Module, descriptions: dict[str, str]) -> str:
    """How its entry point describes the module. Any other file would describe only itself."""
    code = [path for path in module.files if _is_code(path)]
    if module.part_of:
        largest = sorted(filter(is_product_code, code), key=lambda path: (-commit.files[path].size, path))
        more = ", …" if len(largest) > _FILES_IN_SUMMARY else ""
        return f"Part of {module.part_of}: {', '.join(map(basename, largest[:_FILES_IN_SUMMARY]))}{more}"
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
