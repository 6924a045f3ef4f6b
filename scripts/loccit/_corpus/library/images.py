"""Searching the image index."""

from collections.abc import Iterator

from loccit._corpus.library.catalogue import CorpusSource
from loccit._corpus.library.corpus import Corpus, slugify
from loccit._corpus.library.plain_yaml import load_yaml
from loccit._store.files import Json, is_relative_inside

IMAGE_INDEX = "sources/converted/IMAGE-INDEX.yaml"
_LONGEST_ENTRY = 100_000
_FIELDS = ("file", "source_ref", "page", "description", "tags", "style", "suggested_use")


def find_images(corpus: Corpus, source: CorpusSource | None, words: list[str]) -> list[Json]:
    """A source's entries, by `source_ref` or else by its author or title, narrowed by `words`."""
    entries = list(_entries(load_yaml(corpus.text(IMAGE_INDEX), corpus.root / IMAGE_INDEX), set()))
    if source:
        refs = (source.slug, f"{source.slug}-deep", source.id)
        own = [e for e in entries if str(e["source_ref"]).rpartition("/")[2].removesuffix(".md") in refs]
        names = [slugify(name) for name in (source.title, source.author, *source.author.split()[-1:])]
        entries = own or [e for e in entries if any(name and f"-{name}-" in _words(e) for name in names)]
    if words:
        entries = [entry for entry in entries if any(slugify(word) in _words(entry) for word in words)]
    return [{**entry, "path": _located(corpus, str(entry["file"]))} for entry in entries]


def _entries(node: object, seen: set[int]) -> Iterator[Json]:
    # Indexes are plain lists, or lists under a key. `seen` keeps YAML aliases from looping.
    if isinstance(node, dict | list) and id(node) not in seen:
        seen.add(id(node))
        if isinstance(node, dict) and "file" in node:
            yield {key: _flat(node.get(key, "")) for key in _FIELDS}
        else:
            children = node.values() if isinstance(node, dict) else node
            for child in children:
                yield from _entries(child, seen)


def _flat(value: object) -> object:
    if isinstance(value, list):
        return [item for item in value if isinstance(item, str)]
    text = value if isinstance(value, str) else ""
    return int(text) if text.isdecimal() else text


def _words(entry: Json) -> str:
    return f"-{slugify(' '.join(map(str, entry.values())), _LONGEST_ENTRY)}-"


def _located(corpus: Corpus, name: str) -> str | None:
    if not is_relative_inside(name):
        return None
    for relative in (f"sources/converted/{name}", name):
        if corpus.has(relative):
            return str(corpus.path(relative))
    return None
