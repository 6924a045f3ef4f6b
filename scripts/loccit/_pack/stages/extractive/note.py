"""Notes without a model: the source's own key sentences, headings and symbols."""

from loccit._pack.model.notes import Note
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.extractive.code import pick_from_code, pick_from_data
from loccit._pack.stages.extractive.fields import with_fields
from loccit._pack.stages.extractive.statements import pick_from_prose
from loccit._pack.stages.notes.blank import blank_note, mark_unread
from loccit._pack.stages.notes.claims import claim_from
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume


def extractive_note(build: BuildContext, volume: Volume) -> Note:
    note = blank_note(build, volume, "extractive")
    if volume.empty:
        return note
    if reason := volume.redactor.withholds(volume):
        mark_unread(note, volume, {Span(0, len(volume.document.text)): reason})
        note.does_not_cover = ["Not assessed: no model has read the file."]
        note.reason = f"{reason[0].upper()}{reason[1:]}"
        return note
    live = volume.live
    if volume.genre == "docs":
        picks = pick_from_prose(live)
    elif volume.outline:
        picks = pick_from_code(live, volume.outline)
    else:
        picks = pick_from_data(live)
    picks = with_fields(live, build.settings.domain, picks)
    note.add(claim_from(volume, note.id, *pick) for pick in picks)
    note.passes = ["A", "B"]
    note.does_not_cover = ["Not assessed: no model has read the file."]
    note.written_confidence = "MEDIUM"
    note.reason = (
        "Code picked the source's own words and nothing was audited; a build with a model would raise it."
    )
    return note
