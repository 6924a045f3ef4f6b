"""Setting the self-test: code draws the passages, and a worker who sees no note writes the questions."""

import math
from collections.abc import Iterator
from itertools import chain, islice, zip_longest

from loccit._audit.jobs import Job, JobStage
from loccit._audit.record import Audit, Item
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import Passage
from loccit._evidence.quotes.finder import find_quote
from loccit._pack.model.notes import Note
from loccit._pack.stages.audits.slices import Slice, ranked_slices, slice_of, unrepaired, without
from loccit._pack.stages.context import BuildContext
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_FEWEST_FACTUAL, _FEWEST_CROSS_FILE = 20, 10
# The first draw, and those that replace passages called trivial.
_MOST_DRAWS = 5
_PAIRING_TRIES = 80
_MOST_RELATED_FILES = 3
_HITS_SEARCHED, _HITS_CONSIDERED = 30, 5
# Of a heading or a refused quote.
_LONGEST_SHOWN = 80

Slot = tuple[Slice, ...]


class QuestionStage(JobStage):
    name = "questions"
    prompt = "deep-context/stages/questions.md"
    schema = "replies/pack-questions"
    most_jobs = 40

    def show(self, job: Json) -> list[Section]:
        sections = []
        for ref, span in job["passages"]:
            volume = self.shelf.get(ref)
            heading = contents_of(volume).heading_above(volume.document.units_in(Span(*span))[0])
            under = f', under "{shorten(heading, _LONGEST_SHOWN)}"' if heading else ""
            sections.append(Section(f"passage of {volume.path}{under}", volume.excerpt(Span(*span))))
        return sections

    def check(self, job: Json, answer: Json) -> Accepted:
        if trivial := answer.get("trivial"):
            if not all(1 <= number <= len(job["passages"]) for number in trivial):
                raise ReplyRefusedError(
                    f"`trivial` counts this item's passages, 1 to {len(job['passages'])}."
                )
            return Accepted({"trivial": sorted({int(number) for number in trivial})})
        if not answer.keys() >= {"question", "answer", "quotes"}:
            raise ReplyRefusedError("give a `question`, its `answer` and `quotes`, or else `trivial`.")
        if len(answer["quotes"]) != len(job["passages"]):
            raise ReplyRefusedError(f"give {len(job['passages'])} quotes: one from each passage, in order.")
        for quote, (ref, span) in zip(answer["quotes"], job["passages"], strict=True):
            document = self.shelf.get(ref).document
            if not find_quote(document, quote, document.cite(Span(*span))).found:
                raise ReplyRefusedError(
                    f'"{shorten(quote, _LONGEST_SHOWN)}" is not in the passage of {ref[0]}. Copy its words.'
                )
        return Accepted({"question": one_line(answer["question"]), "expected": one_line(answer["answer"])})


def set_questions(build: BuildContext, audit: Audit, notes: list[Note], kept: list[Item]) -> list[Item]:
    """New questions, not yet answered, that bring `kept` and the anchors up to a full test."""
    # A letterhead offers nothing to ask that a redacted note could answer.
    ranked = {
        path: [s for s in slices if not build.redactor.hides_most_of(s.volume, s.passage.span)] or slices[:1]
        for path, slices in ranked_slices(build, audit, notes).items()
    }
    ranked = unrepaired(ranked)
    audit.trivial = [
        piece.key for slices in ranked.values() for piece in slices if piece.key in audit.trivial
    ]
    new: list[Item] = []
    for draw in range(_MOST_DRAWS):
        pool = without(ranked, lambda piece: piece.key in audit.trivial)
        slots, spare = _draw(build, audit, pool, [*kept, *new], is_diff=bool(kept) and not draw)
        # A folder that gave trivial passages will give more, so spare ones are asked about at once.
        asked = [*slots, *spare] if draw else slots
        jobs = [
            Job({"passages": [[s.volume.ref, s.passage.span] for s in slot]}, sum(len(s.words) for s in slot))
            for slot in asked
        ]
        results = [done.result if done else {} for done in build.ask(QuestionStage, jobs)]
        answered = list(zip(asked, results, strict=True))
        trivial = {slot[number - 1].key for slot, result in answered for number in result.get("trivial", [])}
        audit.trivial = sorted({*audit.trivial, *trivial})
        for kind in "AB":
            usable = [
                (slot, result) for slot, result in answered if _type_of(slot) == kind and "question" in result
            ]
            new += [_item(*pair) for pair in usable[: sum(_type_of(slot) == kind for slot in slots)]]
        if not trivial:
            break
    return new


def _item(slot: Slot, result: Json) -> Item:
    detail = {"type": _type_of(slot), **result}
    if any(piece.was_repaired for piece in slot):
        detail["repaired"] = True
    return Item(_key(slot), False, [], "", [piece.spot() for piece in slot], detail)


def _draw(
    build: BuildContext, audit: Audit, ranked: dict[str, list[Slice]], have: list[Item], *, is_diff: bool
) -> tuple[list[Slot], list[Slot]]:
    """The passages that would fill the test, and as many again. It records how large the test must be."""
    taken = {item.key for item in have}
    counts = {kind: sum(item.detail["type"] == kind for item in have) for kind in "AB"}
    earlier = {note.id for note in build.previous.notes}
    changed = [p for p in build.cross.hot if is_diff and p in ranked and ranked[p][0].note.id not in earlier]
    order = list(_in_turn(build, audit, ranked))

    each = ((piece,) for piece in order)
    singles = _pick(each, [(ranked[p][0],) for p in changed], taken, _FEWEST_FACTUAL - counts["A"])
    factual = counts["A"] + len(singles) + len(build.settings.anchors)
    # At least 30% of the test joins files, and at least 60% does not.
    wanted = max(min(_FEWEST_CROSS_FILE, 2 * factual // 3), math.ceil(3 * factual / 7))
    joined = [pair for path in changed for pair in islice(_pairs(build, audit, ranked, ranked[path]), 1)]
    # Where there are enough slices, pairs begin at those that no factual question is about.
    seeds = order[::-1] if len(order) < 2 * _FEWEST_FACTUAL else order[_FEWEST_FACTUAL:]
    twos = _pairs(build, audit, ranked, seeds)
    pairs = _pick(twos, joined, taken, wanted - counts["B"])
    audit.population = {"Type A": len(order), "Type B": counts["B"] + len(pairs)}
    audit.required = {"Type A": factual, "Type B": counts["B"] + len(pairs)}
    taken |= set(map(_key, (*singles, *pairs)))
    return [*singles, *pairs], [*_pick(each, [], taken, len(singles)), *_pick(twos, [], taken, len(pairs))]


def _type_of(slot: Slot) -> str:
    """Type A asks about one passage, and Type B joins two."""
    return "B" if len(slot) > 1 else "A"


def _key(slot: Slot) -> str:
    return fingerprint(sorted(piece.key for piece in slot))


def _pick(stream: Iterator[Slot], first: list[Slot], taken: set[str], count: int) -> list[Slot]:
    """All of `first`, then enough of `stream` to make `count`, none of them twice or in `taken`."""
    slots = {_key(slot): slot for slot in first if _key(slot) not in taken}
    while len(slots) < count and (slot := next(stream, None)):
        if _key(slot) not in taken:
            slots[_key(slot)] = slot
    return list(slots.values())


def _in_turn(build: BuildContext, audit: Audit, ranked: dict[str, list[Slice]]) -> Iterator[Slice]:
    """A slice of each file in turn. Hot files, and those that an anchor is about, go first and twice."""
    favoured = [path for path in ranked if path in build.cross.hot or build.anchors_about(path)]
    others = sorted(ranked.keys() - favoured, key=lambda path: audit.rank(ranked[path][0].note.id))
    hands = [
        *(ranked[path][0::2] for path in favoured),
        *(ranked[path] for path in others[:_FEWEST_CROSS_FILE]),
        *(ranked[path][1::2] for path in favoured),
        *(ranked[path] for path in others[_FEWEST_CROSS_FILE:]),
    ]
    return iter(
        sorted(filter(None, chain.from_iterable(zip_longest(*hands))), key=lambda s: s.passage.tier == 3)
    )


def _pairs(
    build: BuildContext, audit: Audit, ranked: dict[str, list[Slice]], seeds: list[Slice]
) -> Iterator[Slot]:
    """Each seed with the passage most like it in another file, a file that it refers to if there is one."""

    def partners(seed: Slice, hits: list[tuple[Volume, Passage]]) -> list[Slice]:
        others = [(v, passage) for v, passage in hits if v is not seed.volume and v.path in ranked]
        found = [slice_of(ranked[volume.path][0].note, volume, passage) for volume, passage in others]
        return [s for s in found if s.key not in audit.trivial and (seed.was_repaired or not s.was_repaired)]

    for seed in seeds[:_PAIRING_TRIES] if len(ranked) > 1 else []:
        related = [path for path in build.cross.refers_to[seed.note.path] if path in ranked]
        hits = [
            hit for path in related[:_MOST_RELATED_FILES] for hit in build.finder.find(seed.words, 1, path)
        ]
        found = partners(seed, hits) or partners(seed, build.finder.find(seed.words, _HITS_SEARCHED))
        if found:
            yield seed, min(found[:_HITS_CONSIDERED], key=lambda s: s.passage.tier > seed.passage.tier)
