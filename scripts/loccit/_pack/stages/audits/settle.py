"""What audits mean for notes: the confidence that they leave, and the repairs that a later build owes."""

from collections import defaultdict

from loccit._audit.record import Audit, Spot
from loccit._pack.model.notes import Note
from loccit._pack.stages.audits.red_team import issues_from
from loccit._pack.stages.audits.scores import has_failed
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.revise import repair


def repair_what_failed(build: BuildContext, notes: list[Note]) -> None:
    """Give writers the findings of the last build's failed audits."""
    findings: defaultdict[str, list[Spot]] = defaultdict(list)
    for name, audit in build.previous.audits.items():
        if not has_failed(name, audit):
            continue
        for item in (item for item in audit.items if not item.passed):
            for spot in item.spots:
                asked = f"what answers the question: {item.detail.get('question')}"
                findings[spot.note].append(
                    Spot(spot.note, spot.place, spot.kind, spot.text or asked, spot.line)
                )
        if name == "spot_check":
            # The next sample is drawn afresh, from the claims that are left.
            for note in notes:
                note.removed = []
    work = [(note, issues_from(build.volumes[note.path], note, findings[note.id])) for note in notes]
    repair(build, work, "after a failed audit")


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
