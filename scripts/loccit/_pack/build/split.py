"""Dividing a folder above the cap into parts along its directories."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Iterator

from loccit._evidence.search.index import Passage, SearchIndex, passages_of
from loccit._pack.model.settings import MAX_FILES
from loccit._pack.stored.open import Pack
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey, SurveyedFile

_NOT_IN_A_NAME = re.compile(r"[^a-z0-9]+")
_LONGEST_NAME = 60

Parts = dict[str, list[SurveyedFile]]


def assign_parts(survey: Survey, earlier: Pack | None) -> Parts:
    """A file stays in its part for good, so that a change in one part costs the others nothing."""
    sources = survey.counted.values()
    homes = {path: part.name for part in (earlier.parts if earlier else []) for path in part.sources}
    then = earlier.source_hashes if earlier else {}
    by_hash = {then.get(path): name for path, name in homes.items() if path not in survey.hashes}
    by_folder = {posixpath.dirname(path): name for path, name in homes.items()}
    parts: defaultdict[str, list[SurveyedFile]] = defaultdict(list)
    homeless = []
    for source in sorted(sources, key=lambda source: source.path not in homes):
        name = (
            homes.get(source.path)
            or by_hash.get(source.sha256)
            or by_folder.get(posixpath.dirname(source.path))
        )
        if name and len(parts[name]) < MAX_FILES:
            parts[name].append(source)
        else:
            homeless.append(source)
    for group in _packed(_groups(homeless, 0)):
        parts[_free_name(group, {*parts, *homes.values()})] = group
    return {name: sorted(parts[name], key=lambda source: source.path) for name in sorted(parts)}


def anchors_by_part(
    parts: Parts, anchors: list[str], shelf: Shelf, earlier: Pack | None
) -> dict[str, list[str]]:
    """Each anchor goes to the part whose text fits it best, and stays there."""
    homes = {
        a: part.name
        for part in (earlier.parts if earlier else [])
        if part.name in parts
        for a in part.settings.anchors
    }
    if new := [anchor for anchor in anchors if anchor not in homes]:

        def passages(names: list[str]) -> Iterator[list[Passage]]:
            for name in names:
                yield [
                    passage
                    for volume in shelf.read(parts[name]).values()
                    for passage in passages_of(volume.document)
                ]
                shelf.clear()

        with SearchIndex() as index:
            index.sync(dict.fromkeys(parts, ""), passages)
            for anchor in new:
                homes[anchor] = next((hit.path for hit in index.search(anchor, top_k=1)), next(iter(parts)))
    return {name: [anchor for anchor in anchors if homes[anchor] == name] for name in parts}


def _groups(sources: list[SurveyedFile], depth: int) -> Iterator[list[SurveyedFile]]:
    """Whole directories where they fit, and otherwise their subdirectories and runs of their files."""
    if len(sources) <= MAX_FILES:
        yield from [sources] if sources else []
        return
    folders: defaultdict[str, list[SurveyedFile]] = defaultdict(list)
    for source in sources:
        *parents, _ = source.path.split("/")
        folders[parents[depth] if len(parents) > depth else ""].append(source)
    loose = folders.pop("", [])
    yield from (loose[start : start + MAX_FILES] for start in range(0, len(loose), MAX_FILES))
    for inside in folders.values():
        yield from _groups(inside, depth + 1)


def _packed(groups: Iterator[list[SurveyedFile]]) -> list[list[SurveyedFile]]:
    """Small neighbours share a part, because every part pays for its own audits."""
    packed: list[list[SurveyedFile]] = []
    for group in groups:
        if packed and len(packed[-1]) + len(group) <= MAX_FILES:
            packed[-1] += group
        else:
            packed.append(list(group))
    return packed


def _free_name(group: list[SurveyedFile], taken: set[str]) -> str:
    first, shared = (
        posixpath.dirname(group[0].path),
        posixpath.commonpath([posixpath.dirname(s.path) for s in group]),
    )
    stem = _NOT_IN_A_NAME.sub("-", (shared or first).lower()).strip("-")[:_LONGEST_NAME] or "top"
    names = (stem if number == 1 else f"{stem}-{number}" for number in range(1, len(taken) + 2))
    return next(name for name in names if name not in taken)
