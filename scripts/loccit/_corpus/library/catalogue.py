"""The sources of a corpus: their IDs, catalogue fields, files and scopes."""

import re
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple, TypedDict, cast

from loccit._corpus.library import paths
from loccit._corpus.library.corpus import SLUG, Corpus
from loccit._corpus.library.documents import bold_field, fields_of, loose_fields
from loccit._corpus.library.scopes import parse_scope, strictest
from loccit._errors import InputError, RefusalError
from loccit._store.files import Json
from loccit._store.markdown import unescape

CATALOGUE = "reference-index.json"
APP_SOURCES = "distillation-sources.json"
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_ID_LENGTH = 3
_ID = re.compile("[0-9a-z]{3}")
_LONGEST_AUTHOR = 200
_FIRST_SECTION = re.compile(r"^## ", re.MULTILINE)
_YAML_COMMENT = re.compile(r"\s#.*")
_SCOPE_LINE = re.compile(r"\*\*Scope(?::\*\*|\*\*:)[ \t]*(.*)", re.IGNORECASE)
# "Author (2020). *Title*.": the author runs up to the year, or else up to the title.
_SOURCE_LINE = re.compile(
    r"(?P<author>[^*]*?)(?:[\s,]|(?<!\b[A-Z])\.)*(?:\((?P<year>\d{4}|n\.d\.)[^)]*\)|(?=[*\"“])|$)"
)
_SOURCE_TITLE = re.compile(r"(?<![*\\])\*((?:[^*\\]|\\.)+)\*(?!\*)|[\"“]([^\"”]+)[\"”]|\b_([^_]+)_\b")


class CatalogueEntry(TypedDict, total=False):
    """A source's row in the catalogue. An operator's own fields are carried along."""

    slug: str
    author: str | list[str]
    year: int | None
    title: str
    primary_topic: str
    concept_tags: list[str]
    lines_light: int
    lines_deep: int
    scope: str | None


class _SourceFile(NamedTuple):
    slug: str
    layer: str
    path: str


def id_for(number: int) -> str:
    """IDs count upwards in base 36."""
    base = len(_DIGITS)
    if number >= base**_ID_LENGTH:
        raise RefusalError("The corpus has used all 46,656 source IDs. Start another corpus.")
    return "".join(_DIGITS[number // base**place % base] for place in reversed(range(_ID_LENGTH)))


def number_of(id_: str) -> int:
    return int(id_, len(_DIGITS))


def parse_source_line(text: str) -> CatalogueEntry:
    """Author, year and title, as far as a document's `**Source:**` line gives them."""
    line = bold_field(text, "Source")
    opening, title = _SOURCE_LINE.match(line), _SOURCE_TITLE.search(line)
    year = opening["year"] if opening else None
    return {
        "author": unescape(opening["author"])[:_LONGEST_AUTHOR] if opening else "",
        "year": int(year) if year and year.isdigit() else None,
        "title": unescape(title[title.lastindex or 0]) if title else "",
    }


@dataclass
class CorpusSource:
    slug: str
    id: str | None = None
    entry: CatalogueEntry = field(default_factory=CatalogueEntry)
    # What this mode may read: light, deep and converted in a project; one per task in an app.
    files: dict[str, str] = field(default_factory=dict)

    @property
    def author(self) -> str:
        author = self.entry.get("author") or ""
        return ", ".join(map(str, author)) if isinstance(author, list) else str(author)

    @property
    def title(self) -> str:
        return str(self.entry.get("title") or "")

    @property
    def label(self) -> str:
        year = f" ({self.entry['year']})" if self.entry.get("year") else ""
        return ", ".join(filter(None, [f"{self.author}{year}".strip(), self.title])) or self.slug

    def to_json(self) -> Json:
        return {
            **self.entry,
            "id": self.id,
            "slug": self.slug,
            "present": bool(self.files),
            "files": self.files,
        }


class Catalogue:
    """Every source that an index names or a file shows. One without files is absent."""

    def __init__(self, corpus: Corpus) -> None:
        self.corpus = corpus
        self.slugs: dict[str, str] = {}
        self._entries: dict[str, CatalogueEntry] = {}
        with corpus.reading(CATALOGUE):
            for id_, entry in corpus.index(CATALOGUE).get("refs", {}).items():
                self._entries[id_] = cast(CatalogueEntry, dict(entry))
                if entry.get("slug"):
                    self.slugs[id_] = entry["slug"]
        table = paths.slug_table_path(corpus)
        with corpus.reading(table):
            # Where an ID and a slug disagree, the ID wins.
            self.slugs.update(corpus.index(table).get("slugs", {}))
            for id_, slug in self.slugs.items():
                if not (SLUG.fullmatch(slug) and _ID.fullmatch(id_)):
                    raise ValueError(f"{id_!r}: {slug!r} is not an ID with a slug")

    @cached_property
    def sources(self) -> dict[str, CorpusSource]:
        sources = {
            slug: CorpusSource(slug, id_, self._entries.get(id_, {}))
            for id_, slug in self.slugs.items()
            if not _is_readme(slug)
        }
        files = self._project_files() if self.corpus.mode == "project" else self._app_files()
        for slug, layer, path in (file for file in files if not _is_readme(file.slug)):
            sources.setdefault(slug, CorpusSource(slug)).files[layer] = path
        for source in sources.values():
            described = [path for layer, path in source.files.items() if layer != "converted"]
            if described and not (source.author and source.title):
                stated = parse_source_line(self.corpus.text(described[0]))
                known = {key: value for key, value in source.entry.items() if value}
                source.entry = stated | cast(CatalogueEntry, known)
        return sources

    def by_id(self, id_: str) -> CorpusSource:
        return self.sources.get(self.slugs.get(id_, "")) or CorpusSource(f"unknown-{id_}", id_)

    def named(self, name: str) -> CorpusSource:
        """The source with this ID or slug."""
        if source := self.sources.get(self.slugs.get(name, name)):
            return source
        raise InputError(f"{self.corpus.name} has no source {name!r}. `corpus sources` lists them.")

    def owner(self, path: str) -> CorpusSource | None:
        return next((source for source in self.sources.values() if path in source.files.values()), None)

    def absent(self) -> list[str]:
        return [source.slug for source in self.sources.values() if not source.files]

    def _project_files(self) -> list[_SourceFile]:
        files = []
        known = set(self.slugs.values())
        for name in self.corpus.names("references"):
            if name.endswith("-deep") and name not in known:
                files.append(_SourceFile(name.removesuffix("-deep"), "deep", paths.light_path(name)))
            elif name in known or not (name.isupper() or name[0] == "_"):
                files.append(_SourceFile(name, "light", paths.light_path(name)))
        converted = self.corpus.names("sources/converted")
        files.sort(key=lambda file: file.layer == "deep")
        return files + [_SourceFile(name, "converted", paths.converted_path(name)) for name in converted]

    def _app_files(self) -> list[_SourceFile]:
        return [
            _SourceFile(slug, task, paths.distillation_path(slug, task))
            for task in self.corpus.tasks()
            for slug in distilled(self.corpus, task)
        ]


def _is_readme(name: str) -> bool:
    """It describes its folder, even where another tool has given it an ID."""
    return name.partition(".")[0].upper() == "README"


def distilled(corpus: Corpus, task: str) -> list[str]:
    """The slugs that have a distillation for `task`."""
    return corpus.names(f"distillations/{task}", f"-{task}.md")


def stated_scopes(text: str) -> list[str]:
    """What a document's frontmatter and header say about its scope, valid or not."""
    header = _FIRST_SECTION.split(text, maxsplit=1)[0]
    stated = [_YAML_COMMENT.sub("", value) for key, value in loose_fields(text) if key.lower() == "scope"]
    return stated + _SCOPE_LINE.findall(header)


def scope_from_files(corpus: Corpus, slug: str) -> tuple[str | None, str]:
    """The strictest scope that a source's record and deep reference state, or None and the reason."""
    scopes = []
    for path in filter(corpus.has, (paths.sidecar_path(slug), paths.deep_path(slug))):
        for stated in stated_scopes(corpus.text(path)):
            if not (scope := parse_scope(stated)):
                return None, f"{path} gives the invalid scope {stated[:60]!r}"
            scopes.append(scope)
    if not scopes:
        return None, f"neither {paths.sidecar_path(slug)} nor {paths.deep_path(slug)} gives a scope"
    return strictest(scopes), ""


def record_of(corpus: Corpus, slug: str) -> Json:
    """The frontmatter of a source's record under sources/original/."""
    return fields_of(corpus.text(paths.sidecar_path(slug))) if corpus.has(paths.sidecar_path(slug)) else {}
