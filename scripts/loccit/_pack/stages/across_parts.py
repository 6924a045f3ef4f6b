"""Which claims of a split pack are worth comparing again, across its parts."""

import re
from collections import defaultdict
from collections.abc import Mapping

from loccit._pack.model.notes import Claim, Note

_NAME_OR_KEY = re.compile(r"\b[A-Z][\w&'-]+(?: [A-Z][\w&'-]+)+|\b(?=[A-Z\d/-]*\d{3})[A-Z][A-Z\d/-]{3,}\b")
_ALWAYS_RARE = 10


def with_counterparts(
    pairs: list[tuple[Note, Claim]], part_of: Mapping[str, int]
) -> list[tuple[Note, Claim]]:
    """The claims tied to another part by a reference, or by a topic, name or number that few files have."""
    hooks = [_hooks(note, claim) for note, claim in pairs]
    files: defaultdict[str, set[str]] = defaultdict(set)
    for (note, _), own in zip(pairs, hooks, strict=True):
        for hook in own:
            files[hook].add(note.path)
    most = max(_ALWAYS_RARE, len(part_of) // 10)
    bridges = {
        hook for hook, paths in files.items() if len(paths) <= most and len({part_of[p] for p in paths}) > 1
    }
    return [pair for pair, own in zip(pairs, hooks, strict=True) if not bridges.isdisjoint(own)]


def _hooks(note: Note, claim: Claim) -> set[str]:
    names = {name.removeprefix("The ") for name in _NAME_OR_KEY.findall(f"{note.about}. {claim.text}")}
    files = [] if note.genre == "code" else [note.path, *note.refers_to]
    return {claim.name.casefold(), *(name.casefold() for name in names), *files}
