"""What the user's corrections have made of a pack's claims, and of the digest's bullets that rest on them."""

from loccit._evidence.values.finder import find_values
from loccit._pack.model.correction import Correction
from loccit._pack.model.findings import DigestBullet, DigestList
from loccit._pack.model.notes import Claim, Note
from loccit._pack.model.record import Record
from loccit._sources.document import Document, Unit


def made_by(entry: Correction, note: Note) -> Claim | None:
    """The claim that `entry` put into `note`. In a note that was written anew, it has another ID."""
    now = entry["now"]
    if not now:
        return None
    own = [claim for claim in note.claims if claim.origin == "user" and claim.role == now["role"]]
    same = [claim for claim in own if claim.id == now["id"]]
    if entry["note"] != note.id or "before" not in entry:
        same += [claim for claim in own if (claim.name, claim.text) == (now["name"], now["text"])]
    return next(iter(same), None)


def dated(text: str, day: str) -> str:
    """The day of an event that `text` now describes: `day`, unless the text states only other days."""
    values = find_values(Document("text", [Unit("L1", text)], "claim"))
    days = [value.value for value in values if value.kind == "date" and value.value]
    days = [other for other in days if other[0].isdigit()]
    return day if not days or any(other.startswith(day) for other in days) else days[0]


class History:
    def __init__(self, record: Record) -> None:
        self._record = record
        self._claims = record.claims_by_id() if record.corrections else {}
        self._next: dict[str, str] = {}
        # By the ID of a corrected or struck claim, the entry that would be taken back first.
        self.latest: dict[str, Correction] = {}
        notes = {note.path: note for note in record.notes}
        for entry in record.corrections:
            now, note = entry["now"], notes.get(entry["source"])
            if not now:
                self.latest |= {} if entry.get("undone") else {entry["claim"]: entry}
            elif entry.get("undone"):
                self._next[now["id"]] = entry["claim"]
            else:
                made = made_by(entry, note) if note else None
                self._next[entry["claim"]] = self._next[now["id"]] = made.id if made else now["id"]
                self.latest[made.id if made else now["id"]] = entry

    def id_now(self, claim_id: str) -> str:
        """The ID that a claim has today, or had when it was struck."""
        seen = set()
        while claim_id not in self._claims and claim_id in self._next and claim_id not in seen:
            seen.add(claim_id)
            claim_id = self._next[claim_id]
        return claim_id

    def moved(self) -> dict[str, str]:
        return {old: new for old in self._next if (new := self.id_now(old)) != old}

    def struck(self) -> dict[str, Correction]:
        entries = self.latest.items()
        return {key: entry for key, entry in entries if not entry["now"] and entry.get("in_force")}

    def bullets(self, key: DigestList) -> list[DigestBullet]:
        """The digest's list, in which a bullet on a changed claim gives way to its claims as they are now."""
        stored = self._record.digest.get(key, [])
        if not self._record.corrections:
            return stored
        bullets: list[DigestBullet] = []
        for bullet in filter(None, map(self._followed, stored)):
            bullets += [] if bullet in bullets else [bullet]
        return sorted(bullets, key=lambda bullet: bullet.get("date", ""))

    def _followed(self, bullet: DigestBullet) -> DigestBullet | None:
        if self._claims.keys() >= set(bullet["claims"]):
            return bullet
        ids = [new for new in map(self.id_now, bullet["claims"]) if new in self._claims]
        if not ids:
            return None
        claims = [self._claims[claim_id][1] for claim_id in ids]
        text = "; ".join(claim.shown.rstrip(".") for claim in claims)
        now: DigestBullet = {"text": text, "claims": ids, "stale": True}
        if "date" in bullet:
            # The user's words decide, though an older claim beside them may still give the old day.
            corrected = [claim for claim in claims if claim.origin == "user"]
            now["date"] = dated("; ".join(claim.text for claim in corrected or claims), bullet["date"])
        return now
