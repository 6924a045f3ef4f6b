"""The order in which a worker says what each document is, and which others it changes."""

from datetime import date

from loccit._answers.families.records import Card, Change, Identity
from loccit._audit.jobs import Job, JobStage
from loccit._evidence.passages import cut_to
from loccit._evidence.quotes.finder import find_quote
from loccit._evidence.values.unstated import missing_values
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._store.files import Json
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

OPENING = 2_000
# Most amendments are this short, so they need no second order.
_SHORT_FILE = 8_000
_LONGEST_READING = 80_000
_LONGEST_REFUSED = 80


def job_for(volume: Volume, *, read_on: bool) -> Job:
    text = volume.document.text
    is_far = read_on or len(text) <= _SHORT_FILE
    end = cut_to(text, Span(0, len(text)), _LONGEST_READING if is_far else OPENING).end
    return Job({"file": volume.ref, "end": end, "read_on": is_far}, end)


class FamilyStage(JobStage):
    name = "families"
    prompt = "deep-context-table/stages/families.md"
    schema = "replies/families"
    most_jobs = 50
    most_characters = 100_000

    def show(self, job: Json) -> list[Section]:
        volume = self.shelf.get(job["file"])
        is_whole = job["end"] >= len(volume.document.text)
        title = volume.path if is_whole else f"the opening of {volume.path}"
        return [Section(title, volume.excerpt(Span(0, job["end"])))]

    def check(self, job: Json, answer: Json) -> Accepted:
        volume = self.shelf.get(job["file"])
        identity = _identity(answer)
        changes = [_change(volume, given) for given in answer.get("changes", [])]
        return Accepted(Card(identity, changes, job["read_on"]).to_json())


def _identity(given: Json) -> Identity:
    parties = [one_line(party) for party in given.get("parties", [])]
    return Identity(one_line(given.get("title", "")), parties, _day(given.get("date")))


def _day(given: str | None) -> str | None:
    try:
        return date.fromisoformat(given).isoformat() if given else None
    except ValueError:
        raise ReplyRefusedError(f"{given} is no date. Write one as 2025-03-01, or leave it out.") from None


def _change(volume: Volume, given: Json) -> Change:
    document = volume.document
    span = find_quote(document, given["quote"]).span
    if not span or not document.is_live(span):
        words = shorten(one_line(given["quote"]), _LONGEST_REFUSED)
        raise ReplyRefusedError(f'"{words}" is not live text of this file. Copy its exact words.')
    start, end = _day(given.get("from")), _day(given.get("until"))
    if start and end and end < start:
        raise ReplyRefusedError(f"A change cannot hold from {start} until {end}.")
    doubts = [] if start else ["It gives no day on which it begins."]
    if unstated := [day for day in (start, end) if day and missing_values(day, document.live_text)]:
        doubts.append(f"The file does not state {' or '.join(unstated)}: the reader worked it out.")
    quote: str | None = one_line(volume.words(span))
    if volume.redactor.redacts:
        quote = start = end = None
        doubts = ["A medical folder keeps no dates, so it is taken to be in force."]
    other, doubt = _identity(given["other"]), " ".join(doubts) or None
    return Change(given["kind"], other, document.cite(span), quote, start, end, doubt)
