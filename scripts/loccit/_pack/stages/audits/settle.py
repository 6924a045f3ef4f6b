"""What audits mean for notes: the confidence that they leave, and the repairs that a later build owes."""

from collections import defaultdict

from loccit._audit.record import Audit, Item, Spot
from loccit._evidence.passages import overlap
from loccit._pack.model.notes import Note
from loccit._pack.stages.audits.red_team import issues_from
from loccit._pack.stages.audits.scores import has_failed
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.revise import Issue, around, repair
from loccit._sources.folder.volume import Volume


def repair_what_failed(build: BuildContext, notes: list[Note]) -> None:
    """Give writers the findings of the last build's failed audits."""
    findings: defaultdict[str, list[Spot]] = defaultdict(list)
    failed: defaultdict[str, list[Issue]] = defaultdict(list)
    by_id = {note.id: note for note in notes}
    for name, audit in build.previous.audits.items():
        if not has_failed(name, audit):
            continue
        for item in (item for item in audit.items if not item.passed):
            for spot in item.spots:
                if name != "self_test":
                    findings[spot.note].append(spot)
                elif spot.note in by_id and spot.place.pin:
                    note = by_id[spot.note]
                    failed[note.id].append(_failed_question(build.volumes[note.path], note, item, spot))
        if name == "spot_check":
            # The next sample is drawn afresh, from the claims that are left.
            for note in notes:
                note.removed = []
    work = [(n, [*issues_from(build.volumes[n.path], n, findings[n.id]), *failed[n.id]]) for n in notes]
    repair(build, work, "after a failed audit")


def _failed_question(volume: Volume, note: Note, item: Item, spot: Spot) -> Issue:
    """Without the grader's reason and the lines that stand, a writer would only say the same again."""
    span = around(volume, spot.place.span)
    lines = "; ".join(f'"{claim.line}"' for claim in note.key_claims if overlap(claim.place.span, span))
    return Issue(
        f"A reader of the notes failed this question: {item.detail['question']} "
        f"Expected: {item.detail['expected']} The grader's reason: {item.issue} "
        f"The note's lines on this text: {lines or 'none'}.",
        span,
    )


def settle_confidence(notes: list[Note], audits: dict[str, Audit]) -> None:
    trusted = {name: audit.trusted_items() for name, audit in audits.items()}
    readings = {item.key: item for item in trusted.get("red_team", [])}
    probed = {(i.spots[0].note, i.detail["basis"]) for i in trusted.get("omission_probe", [])}
    doubted = {item.key: item.spots[0] for item in trusted.get("spot_check", []) if not item.passed}
    for note in notes:
        reading = readings.get(note.id)
        failed = reading if reading and not reading.passed and reading.detail["basis"] == note.basis else None
        spots = [*(failed.spots if failed else []), *(doubted[c.id] for c in note.claims if c.id in doubted)]
        note.disputes = [f"An auditor objects ({spot.place.loc}): {spot.text}" for spot in spots]
        note.confidence, note.demotion = note.written_confidence, ""
        if failed:
            note.confidence, note.demotion = "LOW", "The red team's objections outlasted two repairs."
        elif note.stale:
            note.confidence = "LOW"
            note.demotion = "A file that it refers to has changed since it was written."
        elif note.confidence == "HIGH" and not note.empty and (note.id, note.basis) not in probed:
            note.confidence, note.demotion = "MEDIUM", "No omission probe has tested it."
