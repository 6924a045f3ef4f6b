"""Large modules as several smaller ones. A split is kept, so that a new import does not make skills stale."""

from collections.abc import Callable, Collection, Iterator, Mapping
from posixpath import basename, commonpath, dirname

from loccit._code_read.repo.commit import Commit
from loccit._code_read.repo.modules import Module, is_product_code
from loccit._code_read.repo.names import kebab
from loccit._code_read.repo.project import Ledger
from loccit._code_read.repo.splitting import Imports, centre_of, home_of, is_large, split
from loccit._store.files import fingerprint

# By a part's name: its files.
Parts = dict[str, list[str]]
_HASH_LENGTH = 4


def divided(
    commit: Commit, modules: list[Module], ledger: Ledger | None, imports: Callable[[], Imports]
) -> list[Module]:
    """A module that was once read whole stays whole. `imports` is called only if a file needs placing."""
    kept = ledger["parts"] if ledger else {}
    read_whole = ledger["records"] if ledger else {}
    part_names = {name for parts in kept.values() for name in parts}
    taken = part_names | {module.name for module in modules}
    found: list[Module] = []
    for module in modules:
        if module.name in part_names:  # A new folder is called what a part already is.
            module.name = _unique(module.name, module.path, taken)
        parts = _still_there(kept.get(module.path, {}), set(module.files))
        sizes = {
            p: commit.files[p].size for p in module.files if is_product_code(p) and not commit.why_skipped(p)
        }
        if not parts and module.name not in read_whole and is_large(sizes):
            parts = _new_parts(module, sizes, imports(), taken)
        found += _as_modules(commit, module, parts, imports) if parts else [module]
    return found


def _still_there(parts: Parts, files: set[str]) -> Parts:
    return {name: left for name, paths in parts.items() if (left := [p for p in paths if p in files])}


def _new_parts(module: Module, sizes: Mapping[str, int], imports: Imports, taken: set[str]) -> Parts:
    groups = split(sizes, imports)
    parts: Parts = {}
    for files in groups if len(groups) > 1 else ():
        words = [kebab(word, split_camel_case=True) for word in _words_for(files, sizes, imports)]
        names = [f"{module.name}-{'core' if word == module.name else word}" for word in words]
        name = next((name for name in names if name not in taken), None) or _unique(names[0], files, taken)
        taken.add(name)
        parts[name] = files
    return parts


def _words_for(files: list[str], sizes: Mapping[str, int], imports: Imports) -> Iterator[str]:
    """What to call a part: the folder that it has to itself, or else the file at its centre."""
    folder = commonpath(list(map(dirname, files)))
    if folder and sum(path.startswith(f"{folder}/") for path in sizes) == len(files):
        yield basename(folder)
    for path in centre_of(files, sizes, imports):
        yield basename(path).partition(".")[0]


def _unique(name: str, salt: object, taken: Collection[str]) -> str:
    return f"{name}-{fingerprint(salt, _HASH_LENGTH)}" if name in taken else name


def _as_modules(commit: Commit, whole: Module, parts: Parts, imports: Callable[[], Imports]) -> list[Module]:
    placed = {path: name for name, paths in parts.items() for path in paths}
    files: Parts = {name: [] for name in sorted(parts)}
    for path in whole.files:
        files[placed.get(path) or home_of(path, placed, imports())].append(path)
    return [
        Module(name, whole.path, paths, sum(commit.files[path].size for path in paths), part_of=whole.name)
        for name, paths in files.items()
    ]
