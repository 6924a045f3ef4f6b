"""The red team: an auditor reads each note against its source, and what fails is repaired and read again."""

import math
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from loccit._audit.jobs import Done, Job, JobStage, numbered, picked
from loccit._audit.record import CONTROL, FEWEST_DECOYS, Audit, DecoyLabel, Item, Spot
from loccit._audit.rounds import TRIES, next_round_id, record_round
from loccit._evidence.passages import cut_to, overlap
from loccit._evidence.pins import Follower, place_at
from loccit._evidence.place import Place
from loccit._evidence.quotes.finder import find_live_quote
from loccit._pack.model.notes import NOTHING_ABSENT, Claim, Note, basis_of
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.audits.decoy_lines import DecoyLine, DecoyMaker, Host, shown_line
from loccit._pack.stages.audits.earlier_rounds import TODAYS_FORM, answered_earlier, earlier_label
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.bearing import joined
from loccit._pack.stages.notes.claims import Refused, cited_span
from loccit._pack.stages.notes.parts import part_title, parts_of
from loccit._pack.stages.notes.revise import Issue, around, issue_about, repair
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_MOST_REPAIRS = 2
# One plant for so many lines, or for so many characters of source if that gives more.
_LINES_PER_PLANT, _CHARACTERS_PER_PLANT = 50, 30_000
_PLANTS_PER_CONTROL = 2
_LUCK_STEPS = 1000
_ROLE_LABELS = {"purpose": "Purpose of the file: ", "key": "", "reference": "Refers to: "}
# The characters of a line's number and address.
_LINE_OVERHEAD = 20
_OPENING_CHARACTERS = 80


class RedTeamStage(JobStage):
    name = "red-team"
    prompt = "deep-context/stages/red-team.md"
    schema = "replies/pack-red-team"
    most_jobs = 40
    most_characters = 80_000

    def show(self, job: Json) -> list[Section]:
        volume, span = self.shelf.get(job["file"]), Span(*job["span"])
        lines = [
            (f"[{line['at']}] " if line["at"] else "") + shown_line(volume, line.get("text") or line["decoy"])
            for line in job["lines"]
        ]
        about = f" ({job['about']})" if "about" in job else ""
        return [
            Section(f"source, {part_title(volume, span)}{about}", volume.excerpt(span)),
            Section(f"note, at depth {job['depth']}", numbered(lines)),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        volume, ids = self.shelf.get(job["file"]), [line["id"] for line in job["lines"]]
        faults = {picked([f["line"]], ids, "line")[0]: one_line(f["issue"]) for f in answer["faults"]}
        omissions = []
        for omission in answer["omissions"]:
            match = find_live_quote(volume.document, omission["quote"], omission["at"])
            if not match.span or not match.found:
                problem = Refused(match.reason or "quote not found", None, match.nearest)
                raise ReplyRefusedError(f"the omission quoted at {omission['at']}: {problem}")
            omissions.append({"span": match.span, "topic": one_line(omission["topic"])})
        return Accepted({"faults": faults, "omissions": omissions})


@dataclass(eq=False)
class _Part:
    """A part of a file, and the last reading of the note's lines about it."""

    note: Note
    volume: Volume
    span: Span
    # In a second reading: the places that changed or were disputed. The text around them was read before.
    focus: Sequence[Span] = ()
    round: str = ""
    findings: list[Spot] = field(default_factory=list)

    @property
    def is_excerpt(self) -> bool:
        return bool(self.focus)

    def claims(self) -> list[Claim]:
        inside = [claim for claim in self.note.claims if self.span.start <= claim.place.start < self.span.end]
        return [claim for claim in inside if claim.role == "key" or not self.is_excerpt]

    def absent(self) -> list[str]:
        return [] if self.is_excerpt else [t for t in self.note.does_not_cover if t != NOTHING_ABSENT]

    def lines(self) -> list[Json]:
        claims = [
            {"id": c.id, "at": c.place.loc, "start": c.place.start, "text": _ROLE_LABELS[c.role] + c.line}
            for c in self.claims()
        ]
        end = self.span.end
        return claims + [
            {"id": t, "at": "", "start": end, "text": f"The file does not cover: {t}"} for t in self.absent()
        ]

    def hosts(self, salt: str) -> list[Host]:
        claims = sorted(self.claims(), key=lambda claim: fingerprint([salt, claim.id]))
        hosts = []
        for claim in claims:
            cited = cited_span(self.volume, claim)
            shown = Span(max(cited.start, self.span.start), min(cited.end, self.span.end))
            hosts.append(Host(self.note, self.volume, (shown,), claim))
        return hosts or [Host(self.note, self.volume, (self.span,))]


@dataclass
class _Reading:
    """Where the red team stands on one note: the claims that it has read, and what it found."""

    note: Note
    seen: set[str] | None = None
    rounds: set[str] = field(default_factory=set)
    findings: list[Spot] = field(default_factory=list)
    repairs: int = 0

    def parts_due(self, build: BuildContext) -> list[_Part]:
        """All of a new note. Of one that was read before, the text around each change and each finding."""
        note, volume, room = self.note, build.volumes[self.note.path], build.room(RedTeamStage)
        # The note is shown beside each part, and may be as long.
        whole = [_Part(note, volume, span) for span in parts_of(volume, room and room // 2)]
        new = [claim for claim in note.claims if claim.id not in (self.seen or ())]
        standing = {claim.id: claim for claim in note.claims}
        disputed = [standing[spot.line] for spot in self.findings if spot.line in standing]
        needs_whole = any(claim.role != "key" for claim in (*new, *disputed)) or any(
            spot.line in note.does_not_cover or not spot.place.pin for spot in self.findings
        )
        if self.seen is None or needs_whole:
            return whole
        places = [cited_span(volume, claim) for claim in (*new, *disputed)]
        places += [spot.place.span for spot in self.findings if spot.kind != "absent"]
        spans = joined(volume, [around(volume, place) for place in places])
        # Every line that is shown needs all the text that it cites.
        while True:
            shown = [c for span in spans for c in _Part(note, volume, span, places).claims()]
            wider = joined(volume, [*spans, *(cited_span(volume, claim) for claim in shown)])
            if wider == spans:
                break
            spans = wider
        longest = max(part.span.end - part.span.start for part in whole)
        if any(span.end - span.start >= longest for span in spans):
            return whole
        return [_Part(note, volume, span, places) for span in spans]


def red_team(build: BuildContext, notes: list[Note]) -> Audit:
    audit, earlier = resume(build, "red_team", basis_of(notes))
    readable = [note for note in notes if note.claims]
    items = {
        n.id: earlier[n.id] for n in readable if n.id in earlier and earlier[n.id].detail["basis"] == n.basis
    }
    readings = [_taken_up(build, note, earlier.get(note.id)) for note in readable if note.id not in items]
    trusted = _read(build, audit, readings)
    failed_at_first = {reading.note.id for reading in readings if reading.findings}
    for turn in range(1, _MOST_REPAIRS + 1):
        failing = [reading for reading in readings if trusted and reading.findings]
        work = [(r.note, issues_from(build.volumes[r.note.path], r.note, r.findings)) for r in failing]
        repair(build, work, f"repair {turn}")
        for reading in failing:
            reading.repairs = turn
        trusted = trusted and _read(build, audit, failing)
    for reading in readings:
        note, findings = reading.note, reading.findings
        if trusted:
            faulty = {spot.line for spot in findings}
            note.drop(
                c.id for c in note.claims if c.id in faulty and c.role != "purpose" and c.origin != "user"
            )
        passed_before = note.id not in earlier or earlier[note.id].detail["first_passed"]
        detail = {
            "basis": note.basis,
            "first_passed": passed_before and note.id not in failed_at_first,
            "repairs": reading.repairs,
        }
        items[note.id] = Item(note.id, not findings, sorted(reading.rounds), "", findings, detail)
    audit.items = [items[note.id] for note in readable]
    audit.basis = basis_of(notes)
    audit.population, audit.required = {"all": len(readable)}, {"all": len(readable)}
    return conclude(build, "red_team", audit)


def _taken_up(build: BuildContext, note: Note, earlier: Item | None) -> _Reading:
    """What an earlier build's red team read of this note stands."""
    seen = build.claims_before.get(earlier.detail["basis"]) if earlier else None
    if not earlier or seen is None:
        return _Reading(note)
    volume, kept = build.volumes[note.path], {claim.id for claim in note.claims}
    gone = [Follower(volume).follow(place) for claim_id, place in seen.items() if claim_id not in kept]
    if not all(gone):
        return _Reading(note)
    # What a claim covered may now be an omission.
    gaps = [Spot(note.id, place, "omission") for place in gone if place]
    return _Reading(note, set(seen), set(earlier.rounds), [*earlier.spots, *gaps])


def issues_from(volume: Volume, note: Note, findings: list[Spot]) -> list[Issue]:
    """Auditors' findings as work for a writer."""
    claims = {claim.id: claim for claim in note.claims}
    issues = []
    for spot in findings:
        if spot.line in claims:
            issue = issue_about(volume, claims[spot.line], spot.text)
            issues.append(issue._replace(span=issue.span and around(volume, issue.span)))
        elif spot.kind == "absent":
            issues.append(
                Issue(
                    f'The note says that the file does not cover "{spot.line}": {spot.text}', None, spot.line
                )
            )
        elif spot.place.pin:
            lead = "The note lacks this" if spot.kind != "fault" else "A claim on this was taken out"
            issues.append(Issue(f"{lead}: {spot.text}", around(volume, spot.place.span)))
    return issues


def _read(build: BuildContext, audit: Audit, readings: list[_Reading]) -> bool:
    """Have fresh auditors read what is due of each note. Returns whether their verdicts count."""
    parts = [part for reading in readings for part in reading.parts_due(build)]
    counts = not parts
    for _ in range(TRIES):
        counts = counts or _round(build, audit, parts)
    for reading in readings:
        own = [part for part in parts if part.note is reading.note]
        if any(not part.is_excerpt for part in own):
            reading.rounds.clear()
        reading.rounds.update(part.round for part in own)
        reading.findings = [spot for part in own for spot in part.findings]
        reading.seen = {claim.id for claim in reading.note.claims}
    return counts


class _Sheet(NamedTuple):
    """A part's job, the label of each decoy by its line, and the sentences that its plants misstate."""

    job: Job
    labels: dict[str, DecoyLabel]
    planted: list[Span]


def _round(build: BuildContext, audit: Audit, parts: list[_Part]) -> bool:
    salt = audit.rank(next_round_id(audit))
    earlier = _read_by_the_first_release(build, parts, salt)
    decoys = _decoys([part for part in parts if part not in earlier], salt)
    sheets = {part: _sheet(part, lines, salt) for part, lines in decoys.items()}
    answers = build.ask(RedTeamStage, [sheet.job for sheet in sheets.values()])
    read: dict[_Part, tuple[_Sheet, Done | None]] = {**earlier}
    read.update(zip(sheets, zip(sheets.values(), answers, strict=True), strict=True))
    outcomes = [
        (label, line not in done.result["faults"] if done else None)
        for sheet, done in read.values()
        for line, label in sheet.labels.items()
    ]
    round_ = record_round(audit, outcomes, [done for _, done in read.values()])
    for part, (sheet, done) in read.items():
        part.round, part.findings = round_.id, _real_findings(part, sheet.planted, done)
    return round_.counts


def _read_by_the_first_release(
    build: BuildContext, parts: list[_Part], salt: str
) -> dict[_Part, tuple[_Sheet, Done]]:
    answered = {
        (*job["file"], *job["span"]): (job, done) for job, done in answered_earlier(build, RedTeamStage, salt)
    }
    read = {}
    for part in parts:
        job, done = answered.get((*part.volume.ref, *part.span), ({"lines": []}, None))
        if done and {line["id"] for line in job["lines"]} >= {line["id"] for line in part.lines()}:
            decoys = {line["id"]: line["decoy"] for line in job["lines"] if "decoy" in line}
            labels = {name: earlier_label(job, d["span"], d["edit"], build) for name, d in decoys.items()}
            planted = [Span(*decoy["span"]) for decoy in decoys.values() if decoy["edit"]]
            read[part] = _Sheet(Job(job, 0), labels, planted), done
    return read


def _decoys(parts: list[_Part], salt: str) -> dict[_Part, list[DecoyLine]]:
    """Decoys fall at even steps along all the parts: every order gets some, and many a short note none."""
    weights = [
        max(len(part.lines()) / _LINES_PER_PLANT, (part.span.end - part.span.start) / _CHARACTERS_PER_PLANT)
        for part in parts
    ]
    ends = list(accumulate(weights))

    def spread(count: int, kind: str) -> Iterator[_Part]:
        offset = int(fingerprint([salt, kind]), 16) % _LUCK_STEPS / _LUCK_STEPS
        for step in range(count if parts else 0):
            yield parts[min(bisect_right(ends, (step + offset) * ends[-1] / count), len(parts) - 1)]

    plants, maker = max(FEWEST_DECOYS, math.ceil(sum(weights))), DecoyMaker(salt)
    hosts = cache(lambda part: part.hosts(salt))
    made = [(part, maker.plant(hosts(part))) for part in spread(plants, "plant")]
    controls = max(FEWEST_DECOYS, plants // _PLANTS_PER_CONTROL)
    made += [(part, maker.control(hosts(part))) for part in spread(controls, CONTROL)]
    return {part: [line for owner, line in made if owner is part and line] for part in parts}


def _sheet(part: _Part, decoys: list[DecoyLine], salt: str) -> _Sheet:
    named = {f"decoy {number}": decoy for number, decoy in enumerate(decoys)}
    lines = part.lines()
    size = part.span.end - part.span.start + sum(len(line["text"]) + _LINE_OVERHEAD for line in lines)
    lines += [
        {"id": name, "at": decoy.label["loc"], "start": decoy.words.start, "text": decoy.line}
        for name, decoy in named.items()
    ]
    lines.sort(key=lambda line: (line["start"], fingerprint([salt, line["id"]])))
    payload = {"file": part.volume.ref, "span": part.span, "depth": part.note.depth, "lines": lines}
    if part.is_excerpt:
        payload["about"] = part.note.about
    planted = [d.words for d in decoys if not isinstance(d.line, str) and d.label["kind"] != CONTROL]
    labels = {name: decoy.label for name, decoy in named.items()}
    return _Sheet(Job({**payload, "salt": salt, **TODAYS_FORM}, size), labels, planted)


def _real_findings(part: _Part, planted: list[Span], done: Done | None) -> list[Spot]:
    if not done:
        return []
    note, volume, faults = part.note, part.volume, done.result["faults"]
    opening = place_at(volume, cut_to(volume.document.text, part.span, _OPENING_CHARACTERS))
    return [
        *(
            Spot(note.id, c.place, "fault", f'"{c.line}": {faults[c.id]}', c.id)
            for c in part.claims()
            if c.id in faults
        ),
        *(
            Spot(note.id, opening, "absent", faults[topic], topic)
            for topic in note.does_not_cover
            if topic in faults
        ),
        *(
            Spot(note.id, _place(volume, omission), "omission", omission["topic"])
            for omission in done.result["omissions"]
            # An auditor who catches a plant may also report that the true sentence is missing.
            if not any(overlap(Span(*omission["span"]), span) for span in planted)
            if not part.focus or any(overlap(Span(*omission["span"]), span) for span in part.focus)
        ),
    ]


def _place(volume: Volume, omission: Json) -> Place:
    return place_at(volume, Span(*omission["span"]))
