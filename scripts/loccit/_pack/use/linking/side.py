"""What one pack names, for finding the same things in another."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from loccit._pack.folder.cross_index import Directory
from loccit._pack.model.layout import FINDINGS
from loccit._pack.render.note_lines import glossary_term, linked_notes, report_entries
from loccit._pack.stored.open import Pack
from loccit._pack.use.library import Library
from loccit._sources.document import Document
from loccit._store.files import parse_json

_LONGEST_NAME_WORDS = 8
_WORD = re.compile(r"[^\W_]+")
_NAME = re.compile(
    r"\b(?!(?:The|This|That|Each|An?|If|In|On|At|By|For|To|From|Under|Dear)\b)"
    r"[A-Z][a-zß-ÿ]+(?: [A-Z][a-zß-ÿ]+){1,4}\b|\b[A-Z]{2,5}[-/]\d[\d/-]{2,}\b"
)
_PATH_LIKE = re.compile(r"[\w./%-]*\w")


class Mention(NamedTuple):
    """`path` is empty for a glossary entry that links no note."""

    path: str
    loc: str


def folded(name: str) -> str:
    return " ".join(_WORD.findall(name.casefold()))


class Side:
    """Only the notes that still hold take part."""

    def __init__(self, pack: Pack) -> None:
        self.pack = pack
        self.library = Library(pack.root, pack, rehash=True)
        self.lines = [
            (Mention(path, line.loc), line)
            for path in self.library.noted
            for note in [self.library.note(path)]
            for line in (*note.key_content, note.purpose)
        ]

    @cached_property
    def symbols(self) -> dict[str, Mention]:
        names = ((line.text.partition(": ")[0], at) for at, line in self.lines[::-1] if line.type == "symbol")
        return {name.partition("(")[0].strip("` "): at for name, at in names}

    @cached_property
    def glossary(self) -> dict[str, tuple[str, Mention]]:
        """By folded term. A symbol is no term: its case matters."""
        sources, terms = {file: path for path, file in self.pack.note_files.items()}, {}
        text = self.pack.text("GLOSSARY.md") if self.pack.is_intact("GLOSSARY.md") else ""
        for _, entry in report_entries(text):
            term = glossary_term(entry)
            places = [Mention(sources[file], loc) for file, loc in linked_notes(entry) if file in sources]
            at = next(iter(places), Mention("", ""))
            if folded(term) not in ("", "term") and term not in self.symbols:
                terms[folded(term)] = (term, Mention("", "") if at.path in self.library.withheld else at)
        return terms

    @cached_property
    def names(self) -> dict[str, str]:
        """The glossary's terms, and the names in the notes: a small pack has hardly any glossary."""
        names: dict[str, str] = {}
        for _, line in self.lines:
            label, colon, rest = line.text.partition(": ")
            # Our own labels are often headings, such as "Governing Law", which name no entity.
            found = _NAME.findall(rest if colon and not self.pack.imported else line.text)
            if colon and line.type == "entity":
                found.append(label)
            names |= {folded(name): name for name in found if " " in folded(name)}
        return names | {key: term for key, (term, _) in self.glossary.items()}

    def mentions(self, names: dict[str, str]) -> dict[str, Mention]:
        """Where this pack first has each of `names`. A single word needs its case, or the glossary."""
        found: dict[str, Mention] = {}
        openers = {key.partition(" ")[0] for key in names}
        for at, line in self.lines:
            words = folded(line.text).split()
            for start in (start for start, word in enumerate(words) if word in openers):
                for count in range(1, _LONGEST_NAME_WORDS + 1):
                    key = " ".join(words[start : start + count])
                    if key in names and (" " in key or key in self.glossary or names[key] in line.text):
                        found.setdefault(key, at)
        return {key: at for key, (_, at) in self.glossary.items() if key in names} | found

    @cached_property
    def directory(self) -> Directory:
        return Directory(self.pack.root, self.library.noted)

    def files_named(self, target: str) -> list[str]:
        """The files of this pack that a reference names, with or without the way to its folder."""
        directory = self.directory
        words = [word.rpartition(f"{self.pack.root.name}/")[2] for word in _PATH_LIKE.findall(target)]
        exact = [path for word in words if "." in word for path in directory.files_ending("", word, word)]
        spaced = directory.files_ending("", target, target)
        return sorted({*exact, *spaced} or directory.files_named_in(target))

    @staticmethod
    def entities_named(target: str, entities: dict[str, Mention]) -> list[Mention]:
        text = f" {folded(target)} "
        return [
            at for key, at in entities.items() if f" {key} " == text or (" " in key and f" {key} " in text)
        ]

    def documents(self) -> dict[str, Document]:
        """The prose and the tables. Code is let go as soon as it is read: it states no facts to compare."""
        volumes = filter(None, self.library.volumes(self.library.noted))
        return {volume.path: volume.document for volume in volumes if volume.genre in ("docs", "data")}

    def references(self) -> Iterator[tuple[Mention, str]]:
        """The References out of the notes, and the files that the sources name and the folder lacks."""
        for path in self.library.noted:
            yield from ((Mention(path, line.loc), line.text) for line in self.library.note(path).references)
        if FINDINGS in self.pack.hashes and self.pack.is_intact(FINDINGS):
            for entry in parse_json(self.pack.text(FINDINGS), FINDINGS)["dangling"]:
                if entry["source"] not in self.library.withheld:
                    yield Mention(entry["source"], entry["loc"]), entry["target"]
