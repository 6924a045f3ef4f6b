"""The omission probe: is what a slice of the source says in the note?"""

from dataclasses import replace

from loccit._audit.decoys import decoy_count
from loccit._audit.jobs import Job, JobStage, numbered, picked
from loccit._audit.record import CONTROL, Audit, DecoyLabel, Item
from loccit._audit.rounds import Decoy
from loccit._evidence.passages import overlap
from loccit._pack.folder.lookup import ClaimFinder
from loccit._pack.model.notes import Claim, Note, basis_of
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.audits.decoy_lines import DecoyLine, DecoyMaker, Host, shown_line
from loccit._pack.stages.audits.earlier_rounds import judge_items
from loccit._pack.stages.audits.scores import MINIMUM
from loccit._pack.stages.audits.slices import Slice, ranked_slices, unrepaired, without
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.bearing import stems_of
from loccit._pack.stages.notes.claims import cited_span
from loccit._sources.document import Span
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_SLICES_PER_HOT_FILE = 3
_MOST_CITING = 12
_MOST_SIMILAR = 3
_SLICES_TRIED_PER_PLANT = 6
_PLANTS_PER_WITHHELD_FACT = 5
_LOWEST_TIER = 3
# The first draw, and two more for slices that are called trivial.
_MOST_DRAWS = 3


class ProbeStage(JobStage):
    name = "probe"
    prompt = "deep-context/stages/probe.md"
    schema = "replies/pack-probe"
    most_jobs = 80

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["file"])
        lines = numbered([f"[{at}] {shown_line(volume, line)}" for at, line in job["lines"]])
        return [
            Section(f"slice of {volume.path}", volume.excerpt(Span(*job["span"]))),
            Section("lines of its note", f"{lines}\nNot covered: {'; '.join(job['absent'])}"),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        verdict = answer["verdict"]
        places = [at for at, _ in job["lines"]]
        if verdict == "covered" and not picked(answer.get("lines", []), places, "line"):
            raise ReplyRefusedError('"covered" needs the numbers of the lines that cover the slice.')
        # To call a plant trivial is to miss it, or that verdict would be a way out of every failure.
        is_excused = job["tier"] == _LOWEST_TIER or job.get("is_plant", False)
        passed = verdict in ("covered", "named_absent") or (verdict == "trivial" and is_excused)
        return Accepted({"passed": passed, "verdict": verdict, "issue": one_line(answer.get("missing", ""))})


def omission_probe(build: BuildContext, notes: list[Note]) -> Audit:
    audit, judged = resume(build, "omission_probe", basis_of(notes))
    # Each file is probed, so one that a repair has seen all of is probed on what it has.
    ranked = {p: unrepaired({p: slices})[p] for p, slices in ranked_slices(build, audit, notes).items()}
    audit.trivial = [
        piece.key for slices in ranked.values() for piece in slices if piece.key in audit.trivial
    ]
    for draws_left in reversed(range(_MOST_DRAWS)):
        pool = without(ranked, lambda piece: piece.key in audit.trivial)
        sample = _draw(build, audit, pool)
        new = _judge(build, audit, sample, judged, ranked)
        judged |= {item.key: item for item in new}
        trivial = [item.key for item in new if item.detail["verdict"] == "trivial"]
        if not trivial or not draws_left or not audit.rounds[-1].counts:
            break
        audit.trivial += trivial
    audit.items = [judged[piece.key] for piece in sample]
    audit.trivial.sort()
    audit.population, audit.required = {"all": sum(map(len, pool.values()))}, {"all": len(sample)}
    return conclude(build, "omission_probe", audit)


def _judge(
    build: BuildContext,
    audit: Audit,
    sample: list[Slice],
    judged: dict[str, Item],
    ranked: dict[str, list[Slice]],
) -> list[Item]:
    """Verdicts on the slices that have none yet, or whose lines have changed. The others are kept current."""
    changed = [s for s in sample if s.key not in judged or judged[s.key].detail["basis"] != s.note.basis]
    finder = ClaimFinder({piece.note.path: piece.note for piece in changed}.values())
    due: list[tuple[Slice, list[Claim]]] = []
    for piece in changed:
        claims, item = _bearing_on(piece, finder), judged.get(piece.key)
        if item and item.detail.get("content") == _content(piece, claims):
            judged[piece.key] = replace(item, detail={**item.detail, "basis": piece.note.basis})
        else:
            due.append((piece, claims))
    jobs = [_job(piece, piece.passage.span, claims) for piece, claims in due]
    in_view = {claim.id for _, claims in due for claim in claims}
    result = judge_items(build, audit, ProbeStage, jobs, lambda s: _decoys(ranked, in_view, len(jobs), s))
    items = []
    for (piece, claims), verdict in zip(due, result.verdicts, strict=True):
        detail: Json = {"basis": piece.note.basis, "content": _content(piece, claims)}
        detail |= {"verdict": verdict.get("verdict"), **({"repaired": True} if piece.was_repaired else {})}
        spots = [piece.spot(verdict["issue"])]
        items.append(Item(piece.key, verdict["passed"], [result.round], verdict["issue"], spots, detail))
    return items


def _content(piece: Slice, claims: list[Claim]) -> str:
    """Identifies what an auditor saw of the note."""
    return fingerprint([sorted(claim.id for claim in claims), piece.note.does_not_cover])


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


def _job(piece: Slice, span: Span, claims: list[Claim], decoy: DecoyLine | None = None) -> Job:
    lines: list[tuple[int, str, object]] = [(c.place.start, c.place.loc, c.line) for c in claims]
    if decoy:
        lines.append((decoy.words.start, decoy.label["loc"], decoy.line))
    payload = {
        "file": piece.volume.ref,
        "span": span,
        "tier": piece.passage.tier,
        "lines": [line[1:] for line in sorted(lines, key=lambda line: line[0])],
        "absent": piece.note.does_not_cover,
    }
    return Job(payload, span.end - span.start + sum(len(claim.line) for claim in claims))


def _decoys(ranked: dict[str, list[Slice]], in_view: set[str], items: int, salt: str) -> list[Decoy]:
    """A plant's only line on the slice misstates it, or is withheld. A control's has it in other words."""
    count, maker = decoy_count(items), DecoyMaker(salt)
    pool = [piece for slices in ranked.values() for piece in slices]
    pool = sorted(pool, key=lambda piece: (piece.passage.tier, fingerprint([salt, piece.key])))[
        : _SLICES_TRIED_PER_PLANT * count
    ]
    pool.sort(key=lambda piece: (not _quoting(piece), any(claim.id in in_view for claim in _citing(piece))))
    hosts = [Host(s.note, s.volume, (s.passage.span,), next(iter(_quoting(s)), None)) for s in pool]
    pieces = {id(host): piece for host, piece in zip(hosts, pool, strict=True)}
    withheld = [piece for piece in reversed(pool) if _quoting(piece)][: count // _PLANTS_PER_WITHHELD_FACT]
    plants = [maker.plant(hosts) for _ in range(count - len(withheld))]
    decoys = []
    for line in filter(None, (*plants, *(maker.control(hosts) for _ in range(count)))):
        piece = pieces[id(line.host)]
        span = piece.passage.span if isinstance(line.line, str) else line.words
        decoys.append(Decoy(_job(piece, span, _unrelated_neighbours(piece), line), line.label))
    for piece in withheld:
        loc = piece.volume.document.cite(piece.passage.span)
        label = DecoyLabel(kind="removed fact", source=piece.note.path, loc=loc)
        decoys.append(Decoy(_job(piece, piece.passage.span, _unrelated_neighbours(piece)), label))
    for job, label in decoys:
        job.payload |= {"tier": 1, "is_plant": label["kind"] != CONTROL}
    return decoys


def _quoting(piece: Slice) -> list[Claim]:
    return [claim for claim in piece.note.key_claims if overlap(claim.place.span, piece.passage.span)]


def _unrelated_neighbours(piece: Slice) -> list[Claim]:
    own, citing = stems_of(piece.words), {claim.id for claim in _citing(piece)}
    others = [
        c
        for c in piece.note.key_claims
        if c.id not in citing and 2 * len(stems_of(c.line) & own) < len(stems_of(c.line))
    ]
    return sorted(others, key=lambda claim: abs(claim.place.start - piece.passage.span.start))[:_MOST_SIMILAR]
