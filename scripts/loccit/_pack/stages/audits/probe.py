"""The omission probe: is what a slice of the source says in the note?"""

import re
from itertools import cycle, islice

from loccit._audit.decoys import decoy_count, decoy_line
from loccit._audit.jobs import Job, JobStage, numbered, picked
from loccit._audit.record import CONTROL, Audit, DecoyLabel, Item
from loccit._audit.rounds import Decoy, judge
from loccit._evidence.passages import overlap
from loccit._pack.folder.lookup import ClaimFinder
from loccit._pack.model.notes import Claim, Note, basis_of
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.audits.scores import MINIMUM
from loccit._pack.stages.audits.slices import Slice, ranked_slices
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.claims import cited_span
from loccit._sources.document import Span
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_SLICES_PER_HOT_FILE = 3
_MOST_CITING = 12
_MOST_SIMILAR = 3
_SLICES_TRIED_PER_PLANT = 6
_LOWEST_TIER = 3
_STEM_LETTERS = 5
_WORD_OR_IDEOGRAPH = re.compile(r"\w{4,}|\d+|[^\x00-\u2e7f]")


class ProbeStage(JobStage):
    name = "probe"
    prompt = "deep-context/stages/probe.md"
    schema = "replies/pack-probe"
    most_jobs = 40

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["file"])
        lines = [
            f"[{at}] {line if isinstance(line, str) else decoy_line(volume, line)}"
            for at, line in job["lines"]
        ]
        return [
            Section(f"slice of {volume.path}", volume.excerpt(Span(*job["span"]))),
            Section("lines of its note", numbered(lines)),
            Section("what the note says the file does not cover", "; ".join(job["absent"])),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        verdict = answer["verdict"]
        places = [at for at, _ in job["lines"]]
        if verdict == "covered" and not picked(answer.get("lines", []), places, "line"):
            raise ReplyRefusedError('"covered" needs the numbers of the lines that cover the slice.')
        passed = verdict in ("covered", "named_absent") or (
            verdict == "trivial" and job["tier"] == _LOWEST_TIER
        )
        return Accepted({"passed": passed, "verdict": verdict, "issue": one_line(answer.get("missing", ""))})


def omission_probe(build: BuildContext, notes: list[Note]) -> Audit:
    audit, earlier = resume(build, "omission_probe", basis_of(notes))
    ranked = ranked_slices(build, audit, notes)
    sample = _draw(build, audit, ranked)
    standing = {s.key for s in sample if s.key in earlier and earlier[s.key].detail["basis"] == s.note.basis}
    due = [piece for piece in sample if piece.key not in standing]
    finder = ClaimFinder({piece.note.path: piece.note for piece in due}.values())
    shown = [_bearing_on(piece, finder) for piece in due]
    jobs = [_job(piece, claims) for piece, claims in zip(due, shown, strict=True)]
    in_view = {claim.id for claims in shown for claim in claims}
    judged = judge(build.ask, audit, ProbeStage, jobs, lambda salt: _decoys(ranked, in_view, len(jobs), salt))
    for piece, verdict in zip(due, judged.verdicts, strict=True):
        detail = {"basis": piece.note.basis, "verdict": verdict.get("verdict")}
        spot = piece.spot(verdict["issue"])
        earlier[piece.key] = Item(
            piece.key, verdict["passed"], [judged.round], verdict["issue"], [spot], detail
        )
    audit.items = [earlier[piece.key] for piece in sample]
    audit.population, audit.required = {"all": sum(map(len, ranked.values()))}, {"all": len(sample)}
    return conclude(build, "omission_probe", audit)


def _draw(build: BuildContext, audit: Audit, ranked: dict[str, list[Slice]]) -> list[Slice]:
    drawn = {slices[0].key: slices[0] for slices in ranked.values()}
    for path in filter(ranked.__contains__, build.cross.hot):
        slices = ranked[path]
        weighty, rest = slices[: _SLICES_PER_HOT_FILE - 1], slices[_SLICES_PER_HOT_FILE - 1 :]
        any_tier = sorted(rest, key=lambda piece: audit.rank(piece.key))[:1]
        document = slices[0].volume.document
        by_page = {document.units[document.units_in(s.passage.span)[0]].page: s for s in reversed(slices)}
        pages = [piece for page, piece in by_page.items() if page and document.kind == "pdf"]
        drawn.update({piece.key: piece for piece in (*weighty, *any_tier, *pages)})
    others = [piece for slices in ranked.values() for piece in slices if piece.key not in drawn]
    others.sort(key=lambda piece: (piece.passage.tier, audit.rank(piece.key)))
    return [*drawn.values(), *others[: max(0, MINIMUM["omission_probe"] - len(drawn))]]


def _citing(piece: Slice) -> list[Claim]:
    span = piece.passage.span
    claims = [
        c for c in piece.note.claims if c.role != "reference" and overlap(cited_span(piece.volume, c), span)
    ]
    return sorted(claims, key=lambda c: max(span.start - c.place.end, c.place.start - span.end, 0))


def _bearing_on(piece: Slice, finder: ClaimFinder) -> list[Claim]:
    similar = [claim for _, claim in finder.find(piece.words, _MOST_SIMILAR, piece.note.path)]
    return list({claim.id: claim for claim in (*_citing(piece)[:_MOST_CITING], *similar)}.values())


def _job(piece: Slice, claims: list[Claim], *, verbatim: bool = False, tier: int | None = None) -> Job:
    span = piece.passage.span
    lines: list[tuple[int, str, object]] = [(c.place.start, c.place.loc, c.line) for c in claims]
    if verbatim:
        lines.append((span.start, piece.volume.document.cite(span), {"span": span, "edit": None}))
    payload = {
        "file": piece.volume.ref,
        "span": span,
        "tier": tier or piece.passage.tier,
        "lines": [line[1:] for line in sorted(lines, key=lambda line: line[0])],
        "absent": piece.note.does_not_cover,
    }
    copies = 2 if verbatim else 1
    return Job(payload, copies * (span.end - span.start) + sum(len(claim.line) for claim in claims))


def _decoys(ranked: dict[str, list[Slice]], in_view: set[str], items: int, salt: str) -> list[Decoy]:
    """A plant is a slice whose claims are all withheld. A control has its own words among the lines."""
    count = decoy_count(items)
    pool = [piece for slices in ranked.values() for piece in slices]
    pool = sorted(pool, key=lambda piece: (piece.passage.tier, fingerprint([salt, piece.key])))[
        : _SLICES_TRIED_PER_PLANT * count
    ]
    pool.sort(key=lambda piece: any(claim.id in in_view for claim in _citing(piece)))
    decoys = []
    for turn, piece in enumerate(islice(cycle(pool), 2 * count)):
        is_control = turn >= count
        label: DecoyLabel = {
            "kind": CONTROL if is_control else "removed fact",
            "source": piece.note.path,
            "loc": piece.volume.document.cite(piece.passage.span),
        }
        decoys.append(Decoy(_job(piece, _unrelated_neighbours(piece), verbatim=is_control, tier=1), label))
    return decoys


def _unrelated_neighbours(piece: Slice) -> list[Claim]:
    def words(text: str) -> set[str]:
        return {word[:_STEM_LETTERS] for word in _WORD_OR_IDEOGRAPH.findall(text.casefold())}

    own, citing = words(piece.words), {claim.id for claim in _citing(piece)}
    others = [
        c
        for c in piece.note.key_claims
        if c.id not in citing and 2 * len(words(c.line) & own) < len(words(c.line))
    ]
    return sorted(others, key=lambda claim: abs(claim.place.start - piece.passage.span.start))[:_MOST_SIMILAR]
