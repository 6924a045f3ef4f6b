"""Handing issues back to a writer, beside the source text: Pass B, and repairs after an audit."""

from collections.abc import Iterator
from typing import NamedTuple

from loccit._audit.jobs import ORDER_CHARACTERS, Job, JobStage, picked
from loccit._evidence.contents import contents_of
from loccit._evidence.passages import Passage, overlap
from loccit._pack.model.notes import CLAIM_TYPES, NOTHING_ABSENT, Claim, Note, lowest
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.bearing import joined
from loccit._pack.stages.notes.claims import cited_span
from loccit._pack.stages.notes.extract import Draft, RefusedDraft, check_drafts, lines_of, writer_sections
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json
from loccit._work.workflow import Accepted, Section

_CONTEXT = 300
_LONGEST_EXCERPT = 6_000


class Issue(NamedTuple):
    """Something to mend in a note. `line` is the claim's ID or the note's line that it is about, if any."""

    text: str
    span: Span | None
    line: str = ""


class CheckStage(JobStage):
    name = "check"
    prompt = "deep-context/stages/check.md"
    schema = "replies/pack-revise"
    writes = True

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["file"])
        issues = [Issue(text, span and Span(*span), line) for text, span, line in job["issues"]]
        places = [f" [{volume.document.cite(issue.span)}]" if issue.span else "" for issue in issues]
        listing = [
            f"{n}.{at} {issue.text}" for n, (at, issue) in enumerate(zip(places, issues, strict=True), 1)
        ]
        spans = joined(volume, [issue.span for issue in issues if issue.span])
        return [
            Section(f"{volume.path}; types {' '.join(CLAIM_TYPES[volume.genre])}; purpose", job["about"]),
            Section("issues", "\n".join(listing)),
            Section("source text at those places", "\n".join(map(volume.excerpt, spans))),
        ]

    def check(self, job: Json, answer: Json) -> Accepted:
        lines = [line for _, _, line in job["issues"]]
        removed = picked(answer.get("remove", []), lines, "issue")
        accepted = check_drafts(self.shelf.get(job["file"]), job["note"], answer)
        accepted.result["remove"] = [line for line in removed if line]
        return accepted


class RepairStage(CheckStage):
    name = "repair"
    prompt = "deep-context/stages/repair.md"


def pass_b(build: BuildContext, drafts: list[Draft]) -> None:
    """Hand back what code refused or doubts, and the Tier 1 passages that no claim covers yet."""
    drafted = [draft for draft in drafts if draft.note.passes == ["A"]]
    work = [(draft.note, list(_pass_b_issues(build.volumes[draft.note.path], draft))) for draft in drafted]
    unsettled = revise(build, CheckStage, work)
    for note, _ in work:
        if note.id in unsettled or not note.purpose:
            note.written_confidence = "LOW"
            note.reason = (
                "The writer did not mend claims whose quotes are not in the source; a new reading would."
            )
        else:
            note.passes = ["A", "B"]


def repair(build: BuildContext, work: list[tuple[Note, list[Issue]]], turn: str) -> None:
    """Have auditors' findings mended. A note that changes records which passages its writer was shown."""
    before = [note.basis for note, _ in work]
    revise(build, RepairStage, work, turn)
    for (note, issues), basis in zip(work, before, strict=True):
        if note.basis != basis:
            volume, shown = build.volumes[note.path], [issue.span for issue in issues if issue.span]
            seen = [p.span for p in contents_of(volume).passages if any(overlap(p.span, s) for s in shown)]
            note.repaired = sorted({*note.repaired, *(note.passage_key(volume.words(s)) for s in seen)})


def revise(
    build: BuildContext, stage: type[CheckStage], work: list[tuple[Note, list[Issue]]], turn: str = ""
) -> set[str]:
    """Apply the writer's answers. Returns the IDs of notes with no answer, or with quotes refused twice."""
    unsettled: set[str] = set()
    for last_chance in (False, True):
        jobs = [
            (note, _job(build.volumes[note.path], note, share, [turn, last_chance]))
            for note, issues in work
            for share in _shares(issues, min(build.room(stage) or ORDER_CHARACTERS, ORDER_CHARACTERS))
        ]
        answers = build.ask(stage, [job for _, job in jobs], writer_sections(build))
        work = []
        for (note, _), done in zip(jobs, answers, strict=True):
            if done:
                _apply(note, done.result)
                work.append((note, [_refusal(build.volumes[note.path], r) for r in done.result["refused"]]))
            if not done or (last_chance and done.result["refused"]):
                unsettled.add(note.id)
    return unsettled


def issue_about(volume: Volume, claim: Claim, problem: str) -> Issue:
    kind = {"purpose": "The purpose", "key": "The claim", "reference": "The reference to"}[claim.role]
    return Issue(f'{kind} "{claim.line}": {problem}', cited_span(volume, claim), claim.id)


def around(volume: Volume, span: Span) -> Span:
    """`span` with some of the text on either side, in whole units unless they are very long."""
    document = volume.document
    wide = Span(max(0, span.start - _CONTEXT), min(len(document.text), span.end + _CONTEXT))
    units = document.units_in(wide)
    whole = document.span_of(units[0], units[-1])
    if whole.end - whole.start <= wide.end - wide.start + 4 * _CONTEXT:
        return whole
    return Span(wide.start, min(wide.end, wide.start + _LONGEST_EXCERPT))


def _pass_b_issues(volume: Volume, draft: Draft) -> Iterator[Issue]:
    note = draft.note
    yield from (_refusal(volume, entry) for entry in draft.refused)
    for claim in note.key_claims:
        if claim.missing_values:
            yield issue_about(volume, claim, f"the cited text lacks {', '.join(claim.missing_values)}.")
    cited = [(cited_span(volume, claim), claim.place.span) for claim in note.key_claims]
    for passage in contents_of(volume).passages:
        if passage.tier == 1 and not _is_covered(volume, passage, cited):
            yield Issue("No claim covers this passage yet.", passage.span)


def _is_covered(volume: Volume, passage: Passage, cited: list[tuple[Span, Span]]) -> bool:
    # One very long line can hold many passages, and citing it does not cover them all.
    units = volume.document.units_in(passage.span)
    whole = volume.document.span_of(units[0], units[-1])
    is_a_share = whole.end - whole.start > 2 * (passage.span.end - passage.span.start)
    return any(overlap(passage.span, words if is_a_share else span) for span, words in cited)


def _refusal(volume: Volume, entry: RefusedDraft) -> Issue:
    said = "; ".join(f'{key} "{value}"' for key, value in entry["said"].items() if value)
    role = "claim" if entry["role"] == "key" else entry["role"]
    near = Span(*entry["near"]) if entry["near"] else Span(0, min(_CONTEXT, len(volume.document.text)))
    return Issue(f"Refused {role} ({said}): {entry['reason']}.", around(volume, near))


def _size(issue: Issue) -> int:
    return len(issue.text) + (issue.span.end - issue.span.start if issue.span else 0)


def _shares(issues: list[Issue], most: int) -> Iterator[list[Issue]]:
    share: list[Issue] = []
    size = 0
    for issue in sorted(issues, key=lambda issue: issue.span or Span(0, 0)):
        if share and size + _size(issue) > most:
            yield share
            share, size = [], 0
        share.append(issue)
        size += _size(issue)
    if share:
        yield share


def _job(volume: Volume, note: Note, issues: list[Issue], turn: list[object]) -> Job:
    payload = {"file": volume.ref, "note": note.id, "about": note.about, "issues": issues, "turn": turn}
    return Job(payload, sum(map(_size, issues)))


def _apply(note: Note, result: Json) -> None:
    claims = [Claim.from_json(record) for record in result["claims"]]
    has_new_purpose = any(claim.role == "purpose" for claim in claims)
    note.drop(
        claim.id
        for claim in note.claims
        if claim.origin != "user"
        and (has_new_purpose if claim.role == "purpose" else claim.id in result["remove"])
    )
    note.add(claims)
    kept = [topic for topic in note.does_not_cover if topic not in result["remove"]]
    note.does_not_cover = kept or [NOTHING_ABSENT]
    note.open_questions = lines_of([*note.open_questions, *result["open_questions"]])
    # A writer who sees only excerpts may lower the confidence, but has no ground to raise it.
    if lowest(result["confidence"], note.written_confidence) != note.written_confidence:
        note.written_confidence, note.reason = result["confidence"], result["reason"]
