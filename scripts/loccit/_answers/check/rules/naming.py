"""Which documents a text names: by file, title, party or author. Where that is unclear, none."""

import re
from collections import defaultdict
from functools import cached_property
from itertools import islice
from pathlib import PurePosixPath
from typing import NamedTuple

from loccit._answers.check.sources import Sources
from loccit._evidence.values.dates import MONTHS
from loccit._sources.folder.volume import Volume

_FILE_NAME = re.compile(r"(?<![\w/.:@-])[\w][\w./-]*\.(?:md|txt|pdf|docx?|xlsx?|pptx|csv|eml|odt|rtf|epub)\b")
# Before a figure it is a currency or a month.
_CAPITALISED = re.compile(r"(?<![\w'’])[A-Z][\w&]{2,}\b(?! \d)")
_INSIDE_A_SENTENCE = re.compile(r"(?<=[A-Za-z,] )[A-Z][\w&]{2,}")
_WORD = re.compile(r"[^\W_]+")
_BYLINE = re.compile(r",? by .*|\s[-–—|:]\s.*")
# A document gives its title and its parties at the start.
_OPENING = 1_500
_LONGEST_TITLE = 120
# A shorter name could be part of a file's name by chance.
_SHORTEST_PREFIX = 5
# In a longer opening, a name that comes once is a street or a signatory rather than a party.
_FEWEST_MENTIONS = 3


class Named(NamedTuple):
    """`by_file` says that the text gives the files' own names, which leaves no room for doubt."""

    paths: tuple[str, ...] = ()
    by_file: bool = False


class Names:
    def __init__(self, sources: Sources) -> None:
        self._volumes = sources.volumes
        self._paths = [*sources.volumes, *sources.unreadable]
        self._owners: dict[str, str | None] = {}

    def named_in(self, text: str) -> Named:
        if files := {path for _, paths in self.files_in(text) for path in paths}:
            return Named(tuple(sorted(files)), by_file=True)
        words = f" {' '.join(_WORD.findall(text))} "
        titled = {
            paths[0]
            for title, paths in self._titles.items()
            if len(paths) == 1 and f" {title} " in words.lower() and f" {title} " not in words
        }
        owners = {self._owner(word) for word in _CAPITALISED.findall(text)}
        # A title such as "Supply Agreement" also describes other files, so a party's name counts for more.
        return Named(tuple(sorted({path for path in owners if path} or titled)))

    def files_in(self, text: str) -> list[tuple[str, list[str]]]:
        """Each file name in `text` as it is written, with the sources that have it."""
        found, lowered = [], text.lower()
        for name, paths in self._by_file_name.items():
            if name in lowered and (match := re.search(rf"(?i)(?<![\w.-]){re.escape(name)}(?![\w-])", text)):
                exact = [path for path in paths if path.lower() in lowered and "/" in path]
                found.append((match[0], exact or paths))
        return found

    def unknown_files_in(self, text: str) -> list[str]:
        """File names that no source has, or mentions."""
        for written, _ in self.files_in(text):
            text = text.replace(written, " ")
        names = _FILE_NAME.findall(text)
        return [name for name in names if not any(name.lower() in text for text in self._lowered.values())]

    @cached_property
    def _by_file_name(self) -> dict[str, list[str]]:
        names = defaultdict(list)
        for path in self._paths:
            file = PurePosixPath(path.lower())
            # A stem such as "lease" is an everyday word, and "lease-2024" is not.
            for name in (file.name, file.stem):
                if any(sign in name for sign in "._") or name.count("-") > 1:
                    names[name].append(path)
        return names

    @cached_property
    def _lowered(self) -> dict[str, str]:
        return {path: volume.document.text.lower() for path, volume in self._volumes.items()}

    @cached_property
    def _titles(self) -> dict[str, list[str]]:
        titles = defaultdict(list)
        for path, volume in self._volumes.items():
            title = " ".join(_WORD.findall(_BYLINE.sub("", _title_line(volume)).lower()))
            if " " in title:
                titles[title].append(path)
        return titles

    def _owner(self, word: str) -> str | None:
        if word not in self._owners:
            self._owners[word] = self._find_owner(word)
        return self._owners[word]

    def _find_owner(self, word: str) -> str | None:
        """The one document that has `word` as a name."""
        lowered = word.lower()
        # A second claimant already settles it.
        claimants = list(islice((path for path, v in self._volumes.items() if self._goes_by(v, word)), 2))
        if len(claimants) != 1 or lowered in MONTHS:
            return None
        whole_word = re.compile(rf"{re.escape(lowered)}\b")
        others = (text for path, text in self._lowered.items() if path != claimants[0])
        if any(whole_word.search(text) for text in others):
            return None
        # A word that its own document also writes in lower case is an everyday word.
        as_a_word = re.search(rf" {re.escape(lowered)}[ ,]", self._volumes[claimants[0]].document.text)
        return None if as_a_word else claimants[0]

    def _goes_by(self, volume: Volume, word: str) -> bool:
        lowered, text = word.lower(), self._lowered[volume.path]
        if volume.genre != "docs":
            return False
        parts = _WORD.findall(PurePosixPath(volume.path).stem.lower())
        if lowered in parts or (len(word) >= _SHORTEST_PREFIX and any(p.startswith(lowered) for p in parts)):
            return lowered in text
        if lowered not in text[:_OPENING]:
            return False
        if lowered in _WORD.findall(_title_line(volume).lower()):
            return True
        names = {name.lower() for name in _INSIDE_A_SENTENCE.findall(volume.document.text, 0, _OPENING)}
        return lowered in names and (len(text) < _OPENING or text.count(lowered) >= _FEWEST_MENTIONS)


def _title_line(volume: Volume) -> str:
    first = next((unit for unit in volume.document.units if unit.text.strip()), None)
    if not first or len(first.text) > _LONGEST_TITLE or first.text.rstrip().endswith("."):
        return ""
    return first.text.strip("# ")
