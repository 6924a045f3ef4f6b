"""Claims that an earlier release rested on a misreading, found before the pack is built again."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from loccit import __version__
from loccit._errors import LoccitError
from loccit._pack.stored.open import Pack
from loccit._pack.use.memo import Memo
from loccit._pack.use.rules import named
from loccit._sources.reading.versions import may_read_otherwise

if TYPE_CHECKING:
    from loccit._sources.folder.volume import Volume


class LostClaim(NamedTuple):
    id: str
    loc: str
    line: str


def lost_claims(
    pack: Pack,
    note_hashes: Mapping[str, str],
    volumes: Callable[[list[str]], Iterator["Volume | None"]],
    cache: Path | None,
) -> dict[str, list[LostClaim]]:
    """By source, among the unchanged ones in `note_hashes`. Each is read once for each note on it."""
    extractors = pack.extractors
    keys = {
        path: f"{__version__} {sha256}"
        for path, sha256 in note_hashes.items()
        if not pack.imported and may_read_otherwise(path, extractors.get(path, ""))
    }
    memo = Memo(cache, "misread")
    known = {key: memo.entries[key] for key in keys.values() if key in memo.entries}
    if due := [path for path, key in keys.items() if key not in known]:
        with suppress(LoccitError):  # An altered record is for `verify` to report.
            known |= {keys[path]: lost for path, lost in _check(pack, due, volumes)}
    memo.keep(known)
    return {path: [LostClaim(*claim) for claim in known[key]] for path, key in keys.items() if known.get(key)}


def named_claims(lost: Mapping[str, list[LostClaim]]) -> str:
    return named([f"{claim.id} in {path} ({claim.loc})" for path, claims in lost.items() for claim in claims])


def _check(
    pack: Pack, paths: list[str], volumes: Callable[[list[str]], Iterator["Volume | None"]]
) -> Iterator[tuple[str, list[list[str]]]]:
    from loccit._pack.model.standing import stands

    notes = {note.path: note for note in pack.load_record().notes if note.origin != "imported"}
    for path, volume in zip(paths, volumes(paths), strict=True):
        claims = notes[path].claims if path in notes else []
        if volume:
            yield path, [[c.id, c.place.loc, c.shown] for c in claims if not stands(volume, c)]
