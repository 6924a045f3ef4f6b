"""Pass A: a model drafts the note on each part of each file, and code checks every quote."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TypedDict

from loccit._audit.jobs import Done, Job, JobStage, why_unanswered
from loccit._pack.model.domains import domain_sections
from loccit._pack.model.notes import CLAIM_TYPES, NOTHING_ABSENT, Claim, Note, Role, lowest
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.blank import blank_note, mark_unread
from loccit._pack.stages.notes.claims import Refused, check_claim
from loccit._pack.stages.notes.parts import part_title, parts_of
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.order import weakest
from loccit._work.workflow import Accepted, Section

_LONG_WORD = re.compile(r"\w{5,}")
_STEM_LETTERS = 6
_LONGEST_QUOTE_SHOWN = 120


class RefusedDraft(TypedDict):
    """A claim that code refused, as an order's result keeps it. `near` is where its quote may be."""

    role: Role
    said: dict[str, str]
    reason: str
    near: Span | None


@dataclass
class Draft:
    """A note after Pass A, with the claims that code refused."""

    note: Note
    refused: list[RefusedDraft] = field(default_factory=list)
    # The parts that no worker answered for, each with the reason.
    unread: dict[Span, str] = field(default_factory=dict)


class ExtractStage(JobStage):
    name = "extract"
    prompt = "deep-context/stages/extract.md"
    schema = "replies/pack-extract"
    writes = True

    def show(self, job: Json) -> list[Section]:
        volume, span = self.shelf.get(job["file"]), Span(*job["span"])
        title = (
            f"{part_title(volume, span)}; depth {job['depth']}; types {' '.join(CLAIM_TYPES[volume.genre])}"
        )
        return [Section(title, volume.excerpt(span))]

    def check(self, job: Json, answer: Json) -> Accepted:
        accepted = check_drafts(self.shelf.get(job["file"]), job["note"], answer)
        accepted.result["does_not_cover"] = lines_of(answer["does_not_cover"])
        return accepted


def check_drafts(volume: Volume, note_id: str, answer: Json) -> Accepted:
    """Sort a writer's claims into those whose quote is found and those to hand back."""
    claims, refused, remarks = [], [], []
    for role, draft in _drafts_in(answer):
        outcome = check_claim(volume, note_id, role, draft)
        if isinstance(outcome, Refused):
            said = {key: value for key, value in draft.items() if key in ("name", "text", "target", "quote")}
            refused.append(RefusedDraft(role=role, said=said, reason=outcome.reason, near=outcome.near))
            remarks.append(
                f'refused "{shorten(draft["quote"], _LONGEST_QUOTE_SHOWN)}" at {draft["at"]}: {outcome}'
            )
        else:
            claims.append(outcome.to_json())
    result = {
        "claims": claims,
        "refused": refused,
        "open_questions": lines_of(answer.get("open_questions", [])),
        "confidence": answer["confidence"],
        "reason": one_line(answer["reason"]),
    }
    return Accepted(result, remarks)


def _drafts_in(answer: Json) -> Iterator[tuple[Role, Json]]:
    if answer.get("purpose"):
        yield "purpose", answer["purpose"]
    yield from (("key", draft) for draft in answer.get("claims", []))
    yield from (("reference", draft) for draft in answer.get("references", []))


def lines_of(texts: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(one_line, texts))))


def writer_sections(build: BuildContext) -> list[Section]:
    """What every writer is told about the pack as a whole."""
    anchors = build.settings.anchors
    asked = [Section("Questions that the user wants answered", "\n".join(anchors))] if anchors else []
    return [*asked, *domain_sections(build.settings)]


def draft_notes(build: BuildContext, volumes: list[Volume]) -> list[Draft]:
    drafts = {volume.path: Draft(blank_note(build, volume, "model")) for volume in volumes}
    room, shared = build.room(ExtractStage), writer_sections(build)
    parts = [(volume, span) for volume in volumes if not volume.empty for span in parts_of(volume, room)]
    jobs = []
    for volume, span in parts:
        note = drafts[volume.path].note
        payload = {"file": volume.ref, "span": span, "note": note.id, "depth": note.depth}
        jobs.append(Job(payload, span.end - span.start))
    answers: dict[str, list[tuple[Span, Done]]] = {volume.path: [] for volume in volumes}
    for (volume, span), job, done in zip(parts, jobs, build.ask(ExtractStage, jobs, shared), strict=True):
        if done:
            answers[volume.path].append((span, done))
        else:
            setback = build.desk.setback(ExtractStage, job, shared) if build.desk else None
            drafts[volume.path].unread[span] = why_unanswered(setback)
    for volume in volumes:
        if not volume.empty:
            _merge(drafts[volume.path], volume, answers[volume.path])
    return list(drafts.values())


def _merge(draft: Draft, volume: Volume, answers: list[tuple[Span, Done]]) -> None:
    note, results = draft.note, [done.result for _, done in answers]
    for position, result in enumerate(results):
        # A file's opening says what it is.
        claims = map(Claim.from_json, result["claims"])
        note.add(claim for claim in claims if not position or claim.role != "purpose")
        draft.refused += [entry for entry in result["refused"] if not position or entry["role"] != "purpose"]
    note.does_not_cover = _absent_topics(volume, answers)
    note.open_questions = lines_of(line for result in results for line in result["open_questions"])
    note.isolation = weakest(done.isolation for _, done in answers)
    if draft.unread:
        mark_unread(note, volume, draft.unread)
        note.reason = (
            "No worker gave a usable reply for all of the file; a build that reads it would change that."
        )
        return
    note.passes = ["A"]
    note.written_confidence = lowest(*(result["confidence"] for result in results))
    note.reason = next(r["reason"] for r in results if r["confidence"] == note.written_confidence)


def _absent_topics(volume: Volume, answers: list[tuple[Span, Done]]) -> list[str]:
    """The topics that writers missed in their part, unless the rest of the file may hold them."""
    text, topics = volume.document.text, []
    for span, done in answers:
        rest = (text[: span.start] + text[span.end :]).casefold()
        for topic in done.result["does_not_cover"]:
            stems = [word[:_STEM_LETTERS] for word in _LONG_WORD.findall(topic.casefold())]
            if not rest or 2 * sum(stem not in rest for stem in stems) >= max(len(stems), 1):
                topics.append(topic)
    return lines_of(topics) or [NOTHING_ABSENT if answers else "Not assessed: the file is unread."]
