"""The user's corrections: checked like any claim, logged, and applied again after every rebuild."""

from loccit._errors import InputError, RefusalError
from loccit._evidence.passages import overlap
from loccit._evidence.pins import Follower
from loccit._evidence.place import Place
from loccit._pack.model.correction import Change, Correction
from loccit._pack.model.history import made_by
from loccit._pack.model.notes import Claim, Note
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.claims import Refused, check_claim, claim_from
from loccit._sources.folder.volume import Volume
from loccit._store.files import fingerprint


def new_correction(volume: Volume, note: Note, claim: Claim, change: Change, at: str) -> Correction:
    """The log entry that strikes `claim`, or replaces it if `change` has a `text`, `name` or `quote`."""
    entry: Correction = {
        "at": at,
        "source": note.path,
        "note": note.id,
        "claim": claim.id,
        "role": claim.role,
        "was": claim.line,
        "place": claim.place._asdict(),
        "reason": volume.redactor.retell(change.reason or "", [volume]),
        "now": None,
        "before": claim.to_json(),
    }
    if claim.origin == "imported":
        raise RefusalError(
            f"{claim.id} was imported and has no quote. Build with a model first, then correct it."
        )
    if change.strike:
        if claim.role == "purpose":
            raise InputError(
                f"{claim.id} is the note's purpose, which cannot be struck. Give --text instead."
            )
        return entry
    draft = {
        "type": claim.type,
        "name": change.name or claim.name,
        "text": change.text or claim.text,
        "quote": change.quote or volume.words(claim.place.span),
        "at": change.at or (None if change.quote else claim.place.loc),
        "decisive": claim.decisive,
        "external": claim.external,
    }
    checked = check_claim(volume, note.id, claim.role, draft, "user")
    if isinstance(checked, Refused):
        raise RefusalError(f"{note.path}: {checked}. Copy the source's words into --quote.")
    entry["now"] = checked.to_json()
    return entry


def apply_corrections(
    build: BuildContext, notes: list[Note], corrections: list[Correction], renamed: dict[str, str]
) -> None:
    """Apply the log in order. An entry follows its text into a rewritten note, and lapses without it."""
    by_path, before = {note.path: note for note in notes}, dict[str, str]()
    for entry in corrections:
        entry["source"] = renamed.get(entry["source"], entry["source"])
        note, in_force = by_path.get(entry["source"]), False
        if note:
            before.setdefault(note.path, note.corrected_from or note.basis)
            if not entry.get("undone"):
                in_force = _apply(build.volumes[note.path], note, entry)
            elif entry.get("in_force"):
                _take_back(build.volumes[note.path], note, entry)
        entry["in_force"] = in_force
    for path, basis in before.items():
        note = by_path[path]
        note.corrected_from = "" if build.desk or basis == note.basis else basis


def _take_back(volume: Volume, note: Note, entry: Correction) -> None:
    """Done once: a writer who later takes the claim out must not find it put back."""
    if made := made_by(entry, note):
        note.drop([made.id])
    claim = Claim.from_json(entry["before"])
    place = _find(volume, Follower(volume), claim.place, claim.quote)
    if not place:
        return
    if entry["note"] == note.id:
        claim.place = place
    else:
        cited = volume.document.locate(place.loc)
        claim = claim_from(volume, note.id, claim.role, vars(claim), place.span, cited, claim.origin)
    note.add([claim])


def _apply(volume: Volume, note: Note, entry: Correction) -> bool:
    follower = Follower(volume)
    struck = _find(volume, follower, Place(**entry["place"]), None)
    if entry["note"] == note.id:
        note.drop([entry["claim"]])
    elif struck:
        # A new writer words the same mistake differently, but rests it on the same words.
        note.drop(c.id for c in note.claims if c.role == entry["role"] and overlap(c.place.span, struck.span))
    if not entry["now"]:
        return bool(struck)
    wanted = Claim.from_json(entry["now"])
    place = _find(volume, follower, wanted.place, wanted.quote)
    if not place:
        note.open_questions = [*dict.fromkeys([*note.open_questions, _lapsed(entry)])]
        return False
    claim = claim_from(
        volume, note.id, wanted.role, vars(wanted), place.span, volume.document.locate(place.loc), "user"
    )
    if entry["note"] == note.id and "before" in entry:
        claim.id = wanted.id  # Masking may have changed the words that it was made from.
    claim.missing_values = wanted.missing_values
    if claim.role == "purpose":
        note.drop(old.id for old in note.with_role("purpose"))
    note.add([claim])
    return True


def _find(volume: Volume, follower: Follower, place: Place, quote: str | None) -> Place | None:
    if found := follower.follow(place):
        return found
    checked = (
        check_claim(volume, fingerprint(place), "reference", {"quote": quote, "at": place.loc})
        if quote
        else None
    )
    return checked.place if isinstance(checked, Claim) else None


def _lapsed(entry: Correction) -> str:
    return (
        f"The correction of {entry['at']} no longer applies, because the words that it quotes have changed."
    )
