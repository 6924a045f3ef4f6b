"""Build profiles, from builds.yaml."""

from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path

from loccit._corpus.library.corpus import SLUG, Corpus, find_corpus, open_corpus
from loccit._corpus.library.plain_yaml import load_yaml
from loccit._corpus.library.scopes import DEFAULT_CEILING, SCOPES
from loccit._errors import InputError
from loccit._sources.text import read_text
from loccit._store.files import Json

BUILDS_FILE = "builds.yaml"
_CEILINGS = ("max_scope", "max_visibility")
_MISSPELLING_LIKENESS = 0.8
# In place of a list. Inside one, these are names like any other.
_ALL_OR_NONE = {"true": ["*"], "false": [], "null": [], "~": []}


@dataclass
class Profile:
    name: str
    corpus: Corpus
    output: Path
    # Each list holds names or patterns such as `*`.
    tasks: list[str]
    lenses: list[str] = field(default_factory=list)
    skills: list[str] = field(default_factory=list)
    max_scope: str = DEFAULT_CEILING
    max_visibility: str = DEFAULT_CEILING
    template: Path | None = None
    # The folder of builds.yaml, which nothing that is read or written may leave.
    workspace: Path | None = None


def require_profile_name(name: str) -> str:
    if not SLUG.fullmatch(name):
        raise InputError(f"{name!r} cannot name an app: use letters, digits and hyphens.")
    return name


def find_builds_file(choice: str | None) -> Path:
    starts = [find_corpus(choice).root] if choice else []
    folders = [folder for start in (*starts, Path.cwd()) for folder in (start, *start.parents)]
    for folder in folders:
        if (folder / BUILDS_FILE).is_file():
            return folder / BUILDS_FILE
    try:
        if (inside := find_corpus(choice).root / BUILDS_FILE).is_file():
            return inside
    except InputError:
        pass
    raise InputError(f"No {BUILDS_FILE} here. Write one, or name the tasks: corpus build PROFILE --task TASK")


def read_profiles(path: Path, names: list[str], choice: str | None) -> list[Profile]:
    """The named profiles; all of them if none is named."""
    settings = _mapping(load_yaml(read_text(path), path), path, "the file")
    defaults = _mapping(settings.get("defaults"), path, "defaults")
    builds = _mapping(settings.get("builds"), path, "builds")
    if not builds or (set(names) - builds.keys()):
        wanted = ", ".join(sorted(set(names) - builds.keys())) or "at all"
        raise InputError(f"{path} has no profile {wanted} (it has: {', '.join(builds) or 'none'}).")
    return [
        _profile(path, name, {**defaults, **_mapping(builds[name], path, f"builds.{name}")}, choice)
        for name in names or builds
    ]


def _mapping(value: object, path: Path, key: str) -> Json:
    if value and not isinstance(value, dict):
        raise InputError(f"{path}: {key} must hold `key: value` lines. Correct its indentation.")
    return value if isinstance(value, dict) else {}


def _profile(path: Path, name: str, settings: Json, choice: str | None) -> Profile:
    workspace = path.resolve().parent

    def inside(key: str, value: object, base: Path = workspace) -> Path:
        place = (base / value.replace("\\", "/")).resolve() if isinstance(value, str) else None
        if not place or not place.is_relative_to(workspace):
            raise InputError(f"{path}: {key} of {name} must be a path inside {workspace}.")
        return place

    def included(key: str) -> list[str]:
        value = settings.get(key)
        if isinstance(value, dict):
            value = value.get("include")
        if isinstance(value, str) and value.lower() in _ALL_OR_NONE:
            return [*_ALL_OR_NONE[value.lower()]]
        if not value:
            return []
        items = [value] if isinstance(value, str) else value
        if not isinstance(items, list) or not all(isinstance(item, str) for item in items):
            raise InputError(f"{path}: {key}.include of {name} must be a list of names, true or false.")
        return [item.removeprefix(f"{key}/").removesuffix(".md").split("/")[0] for item in items]

    max_scope, max_visibility = _ceilings(path, name, settings)
    source = settings.get("source_dir")
    corpus = open_corpus(inside("source_dir", source)) if source else find_corpus(choice)
    if choice and find_corpus(choice) != corpus:
        raise InputError(f"{path}: {name} builds from {corpus.root}, not from {choice}. Drop --corpus.")
    base = corpus.root / "apps"
    if settings.get("output_base"):
        base = inside("output_base", settings["output_base"])
    folder = settings.get("output_dir") or require_profile_name(name)
    # A bare name lies under output_base; a longer path starts beside builds.yaml.
    output = inside("output_dir", folder, workspace if "/" in str(folder).rstrip("/") else base)
    template = _mapping(settings.get("claude_md"), path, "claude_md").get("template")
    if template:
        homes = [home for home in (workspace, corpus.root) if home.is_relative_to(workspace)]
        spellings = (template, f"build-profiles/{template}.md")
        places = [inside("claude_md.template", spelling, home) for spelling in spellings for home in homes]
        if not (template := next(filter(Path.is_file, places), None)):
            raise InputError(
                f"{path}: claude_md.template of {name} is neither {' nor '.join(spellings)}, beside this "
                "file or in the corpus. Add the template, or correct its name."
            )
    return Profile(
        name,
        corpus,
        output,
        tasks=included("distillations"),
        lenses=included("lenses"),
        skills=included("skills"),
        max_scope=max_scope,
        max_visibility=max_visibility,
        template=template or None,
        workspace=workspace,
    )


def _ceilings(path: Path, name: str, settings: Json) -> list[str]:
    for key in settings:
        # A misspelt ceiling would silently fall back to a default that may be looser.
        meant = get_close_matches(key.lower(), _CEILINGS, n=1, cutoff=_MISSPELLING_LIKENESS)
        if meant and key not in _CEILINGS:
            raise InputError(f"{path}: {name} has the key {key!r}. Write {meant[0]}.")
    ceilings = [str(settings.get(key, DEFAULT_CEILING)).strip().lower() for key in _CEILINGS]
    for key, ceiling in zip(_CEILINGS, ceilings, strict=True):
        if ceiling not in SCOPES:
            raise InputError(f"{path}: {key} of {name} is {ceiling!r}. Use one of: {', '.join(SCOPES)}.")
    return ceilings
