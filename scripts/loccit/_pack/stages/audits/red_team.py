"""The red team: an auditor reads each note against its source, and what fails is repaired and read again."""

import math
from dataclasses import dataclass, field

from loccit._audit.decoys import decoy_label, decoy_line, sentence_decoys
from loccit._audit.jobs import Done, Job, JobStage, numbered, picked
from loccit._audit.record import FEWEST_DECOYS, Audit, Item, Spot
from loccit._audit.rounds import TRIES, next_round_id, record_round
from loccit._evidence.passages import cut_to, overlap
from loccit._evidence.pins import place_at
from loccit._evidence.place import Place
from loccit._evidence.quotes.finder import find_live_quote
from loccit._pack.model.notes import NOTHING_ABSENT, Claim, Note, basis_of
from loccit._pack.stages.audits.carry_over import conclude, resume
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.claims import Refused
from loccit._pack.stages.notes.parts import part_title, parts_of
from loccit._pack.stages.notes.revise import Issue, RepairStage, around, issue_about, revise
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json
from loccit._store.markdown import one_line
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_MOST_REPAIRS = 2
_LINES_PER_PLANT = 50
_ROLE_LABELS = {"purpose": "Purpose of the file: ", "key": "", "reference": "Refers to: "}
# The characters of a line's number and address.
_LINE_OVERHEAD = 20
_OPENING_CHARACTERS = 80


class RedTeamStage(JobStage):
    name = "red-team"
    prompt = "deep-context/stages/red-team.md"
    schema = "replies/pack-red-team"
    most_characters = 64_000

    def show(self, job: Json) -> list[Section]:
        volume, span = self.shelf.get(job["file"]), Span(*job["span"])
        lines = [
            (f"[{line['at']}] " if line["at"] else "")
            + (line.get("text") or decoy_line(volume, line["decoy"]))
            for line in job["lines"]
        ]
        return [
            Section(f"source, {part_title(volume, span)}", volume.excerpt(span)),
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


@dataclass
class _Part:
    """A part of a file, and the last reading of the note's lines about it."""

    note: Note
    volume: Volume
    span: Span
    seen: list[Json] | None = None
    round: str = ""
    findings: list[Spot] = field(default_factory=list)

    def claims(self) -> list[Claim]:
        return [claim for claim in self.note.claims if self.span.start <= claim.place.start < self.span.end]

    def lines(self) -> list[Json]:
        claims = [
            {"id": c.id, "at": c.place.loc, "start": c.place.start, "text": _ROLE_LABELS[c.role] + c.line}
            for c in self.claims()
        ]
        absent = [topic for topic in self.note.does_not_cover if topic != NOTHING_ABSENT]
        end = self.span.end
        return claims + [
            {"id": t, "at": "", "start": end, "text": f"The file does not cover: {t}"} for t in absent
        ]


def red_team(build: BuildContext, notes: list[Note]) -> Audit:
    audit, earlier = resume(build, "red_team", basis_of(notes))
    readable = [note for note in notes if note.claims]
    standing = {
        n.id: earlier[n.id] for n in readable if n.id in earlier and earlier[n.id].detail["basis"] == n.basis
    }
    room = build.room(RedTeamStage)
    # The note is shown beside each part, and may be as long.
    room = room and room // 2
    parts = [
        _Part(note, build.volumes[note.path], span)
        for note in readable
        if note.id not in standing
        for span in parts_of(build.volumes[note.path], room)
    ]
    trusted = _read(build, audit, parts)
    failed_at_first = {part.note.id for part in parts if part.findings}
    repairs = dict.fromkeys((note.id for note in readable), 0)
    for repair in range(1, _MOST_REPAIRS + 1):
        failing = [note for note in readable if trusted and _findings(parts, note)]
        work = [
            (note, issues_from(build.volumes[note.path], note, _findings(parts, note))) for note in failing
        ]
        revise(build, RepairStage, work, f"repair {repair}")
        repairs.update({note.id: repair for note in failing})
        due = [part for part in parts if failing and (part.findings or part.seen != part.lines())]
        trusted = trusted and _read(build, audit, due)
    for note in readable:
        findings = _findings(parts, note)
        if trusted:
            faulty = {spot.line for spot in findings}
            note.drop(
                c.id for c in note.claims if c.id in faulty and c.role != "purpose" and c.origin != "user"
            )
        detail = {
            "basis": note.basis,
            "first_passed": note.id not in failed_at_first,
            "repairs": repairs[note.id],
        }
        rounds = sorted({part.round for part in parts if part.note is note})
        audit.items.append(standing.get(note.id) or Item(note.id, not findings, rounds, "", findings, detail))
    audit.basis = basis_of(notes)
    audit.population, audit.required = {"all": len(readable)}, {"all": len(readable)}
    return conclude(build, "red_team", audit)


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


def _findings(parts: list[_Part], note: Note) -> list[Spot]:
    return [spot for part in parts if part.note is note for spot in part.findings]


def _read(build: BuildContext, audit: Audit, parts: list[_Part]) -> bool:
    """Have fresh auditors read `parts`. Returns whether their verdicts count."""
    for _ in range(TRIES if parts else 0):
        salt = audit.rank(next_round_id(audit))
        jobs = [_job(part, salt, math.ceil(FEWEST_DECOYS / len(parts))) for part in parts]
        answers = build.ask(RedTeamStage, jobs)
        outcomes = [
            (
                decoy_label(part.volume, line["decoy"]),
                line["id"] not in done.result["faults"] if done else None,
            )
            for part, job, done in zip(parts, jobs, answers, strict=True)
            for line in job.payload["lines"]
            if "decoy" in line
        ]
        round_ = record_round(audit, outcomes, answers)
        for part, job, done in zip(parts, jobs, answers, strict=True):
            part.seen, part.round, part.findings = part.lines(), round_.id, _real_findings(part, job, done)
        if round_.counts:
            return True
    return not parts


def _job(part: _Part, salt: str, fewest: int) -> Job:
    volume, lines = part.volume, part.lines()
    count = max(fewest, len(lines) // _LINES_PER_PLANT)
    decoys = sentence_decoys(volume, part.span, count, salt, (claim.place.span for claim in part.claims()))
    for number, decoy in enumerate(decoys):
        at = volume.document.cite(decoy["span"])
        lines.append({"id": f"decoy {number}", "at": at, "start": decoy["span"].start, "decoy": decoy})
    lines.sort(key=lambda line: line["start"])
    payload = {"file": volume.ref, "span": part.span, "depth": part.note.depth, "lines": lines, "salt": salt}
    return Job(
        payload,
        part.span.end - part.span.start + sum(len(line.get("text", "")) + _LINE_OVERHEAD for line in lines),
    )


def _real_findings(part: _Part, job: Job, done: Done | None) -> list[Spot]:
    if not done:
        return []
    note, volume, faults = part.note, part.volume, done.result["faults"]
    planted = [line["decoy"]["span"] for line in job.payload["lines"] if line.get("decoy", {}).get("edit")]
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
        ),
    ]


def _place(volume: Volume, omission: Json) -> Place:
    return place_at(volume, Span(*omission["span"]))
