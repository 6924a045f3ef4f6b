"""Linking two packs: find what they have in common, and write it into both."""

from contextlib import ExitStack

from loccit._errors import InputError
from loccit._pack.model import layout
from loccit._pack.stored.open import Pack
from loccit._pack.use.linking.links_file import LINKS, TITLE, conflict_lines, merged, part_for
from loccit._pack.use.linking.pair import Pair
from loccit._pack.use.linking.records import (
    Links,
)
from loccit._pack.use.linking.side import Side
from loccit._pack.use.rules import own_file, require_full
from loccit._store.files import write_atomic
from loccit._work.workflow import Finished

_CONFLICTS_PRINTED = 10


def link_packs(first: Pack, second: Pack, *, partial_ok: bool) -> Finished:
    if first.root == second.root:
        raise InputError(f"Both folders are {first.root}. Name two different folders.")
    packs = (first, second)
    for pack in packs:
        require_full(pack, "link", partial_ok=partial_ok)
    paths = [own_file(pack, LINKS, f"^{TITLE}") for pack in packs]
    pair = Pair((Side(first), Side(second)))
    found: Links = {
        "shared_entities": pair.shared_entities(),
        "cross_references": pair.cross_references(),
        "conflicts": pair.conflicts(),
    }
    warnings = pair.warnings()
    with ExitStack() as held:
        # Always in the same order, so that `link A B` and `link B A` cannot wait for each other.
        for root in sorted(pack.root for pack in packs):
            held.enter_context(layout.pack_lock(root))
        for at, path in enumerate(paths):
            write_atomic(path, merged(packs[at], part_for(pair, at, found, warnings)))
    lines = [
        *warnings,
        f"Shared entities: {len(found['shared_entities'])}",
        f"Cross-references: {len(found['cross_references'])}",
        f"Conflicts across packs: {len(found['conflicts'])}",
    ]
    for conflict in found["conflicts"][:_CONFLICTS_PRINTED]:
        lines += conflict_lines(pair, conflict)
    if len(found["conflicts"]) > _CONFLICTS_PRINTED:
        lines.append("… the files have the rest.")
    lines += [f"Links: {path}" for path in paths]
    summary = {"packs": pair.names, "files": list(map(str, paths)), **found, "redacted": bool(pair.strict)}
    return Finished(summary | {"warnings": warnings}, "\n".join(lines))
