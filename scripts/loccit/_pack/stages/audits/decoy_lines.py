"""Decoys that pass for lines of a note.

Most plants are real claims with one change. The rest, and all controls, are sentences of the source in
other words. So an auditor who passes every paraphrase misses the first kind, one who passes whatever is
close to the source misses the second, and one who passes only copies fails the controls.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from loccit._audit.changes import DENIAL, INVENTED
from loccit._audit.decoys import (
    SentenceDecoy,
    decoy_label,
    decoy_line,
    false_change,
    is_whole,
    sentence_decoys,
)
from loccit._audit.record import DecoyLabel
from loccit._evidence.passages import overlap
from loccit._pack.model.notes import Claim, Note
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json

_HOSTS_TRIED = 12
# Whether each plant in turn is a claim. Missing all of either kind must fall below the threshold.
_IS_CLAIM = (True, False, True, False, True)


class Host(NamedTuple):
    """Text that an auditor may be shown, and the claim that rests on it."""

    note: Note
    volume: Volume
    shown: tuple[Span, ...]
    claim: Claim | None = None


class DecoyLine(NamedTuple):
    """`words` is the source text that the line is about."""

    host: Host
    words: Span
    line: str | SentenceDecoy
    label: DecoyLabel


def shown_line(volume: Volume, line: str | Json) -> str:
    """A line of an order's payload. In an open order of the first release, a decoy has one `edit` or none."""
    if isinstance(line, str):
        return line
    changes = line.get("changes") or ([line["edit"][1:]] if line["edit"] else [])
    return decoy_line(volume, SentenceDecoy(span=line["span"], kind="", changes=tuple(changes)))


class DecoyMaker:
    """Makes the decoys of one round, each from the first of the hosts that gives a good one."""

    def __init__(self, salt: object) -> None:
        self._salt = salt
        self._plants = 0
        self._used: list[DecoyLine] = []

    def plant(self, hosts: Sequence[Host]) -> DecoyLine | None:
        wants_claim = _IS_CLAIM[self._plants % len(_IS_CLAIM)]
        self._plants += 1
        hosts = self._fresh(hosts)
        claims, sentences = self._changed_claims(hosts), self._sentences(hosts, false=True)
        preferred, other = (claims, sentences) if wants_claim else (sentences, claims)
        options = [line for line in preferred if line.label["kind"] != INVENTED]
        return self._best(options or [*other, *self._sentences(hosts[:1], false=True)])

    def control(self, hosts: Sequence[Host]) -> DecoyLine | None:
        return self._best(list(self._sentences(self._fresh(hosts), false=False)))

    def _best(self, options: list[DecoyLine]) -> DecoyLine | None:
        def flaws(option: DecoyLine) -> tuple[bool, ...]:
            kind = option.label["kind"]
            is_used = any(overlap(option.words, words) for words in self._used_in(option.host))
            is_scrap = not isinstance(option.line, str) and not is_whole(option.words)
            return kind == INVENTED, is_scrap, is_used, kind == DENIAL

        if not options:
            return None
        self._used.append(min(options, key=flaws))
        return self._used[-1]

    def _used_in(self, host: Host) -> list[Span]:
        return [used.words for used in self._used if used.host.volume is host.volume]

    def _fresh(self, hosts: Sequence[Host]) -> list[Host]:
        used = {id(used.host) for used in self._used}
        return sorted(hosts, key=lambda host: id(host) in used)[:_HOSTS_TRIED]

    def _changed_claims(self, hosts: list[Host]) -> Iterator[DecoyLine]:
        for host in hosts:
            claim = host.claim
            if not claim or claim.role != "key":
                continue
            if change := false_change(claim.text, host.volume, host.shown, [self._salt, len(self._used)]):
                line = ": ".join(filter(None, (claim.name, change.applied_to(claim.text)))) + claim.caveat
                label = DecoyLabel(kind=change.kind, source=host.note.path, loc=claim.place.loc)
                yield DecoyLine(host, claim.place.span, line, label)

    def _sentences(self, hosts: list[Host], *, false: bool) -> Iterator[DecoyLine]:
        for host in hosts:
            within = max(host.shown, key=lambda span: span.end - span.start)
            salt = [self._salt, len(self._used)]
            if pair := sentence_decoys(host.volume, within, 1, salt, self._used_in(host)):
                decoy = pair[0] if false else pair[1]
                yield DecoyLine(host, decoy["span"], decoy, decoy_label(host.volume, decoy))
