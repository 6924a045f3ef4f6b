"""Decoys for statements about code. A line of code reads nothing like one, so all are made from real ones."""

from collections.abc import Sequence
from typing import NamedTuple

from loccit._answers.check.judging.decoys import Decoy, Question, evidence_in, label_of
from loccit._audit.changes import REWORDED, Change, Replacement
from loccit._audit.code_changes import is_last_resort, misdescribed, rephrased
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.volume import Volume
from loccit._store.files import fingerprint

# A twin counts only if the judge supports its original, so a few more are made than must count.
_SPARE = 2


class Supported(NamedTuple):
    """A question of an earlier round, with the places that bore it out."""

    question: Question
    places: list[tuple[Volume, Span]]


def code_decoys(
    shelf: Shelf, questions: Sequence[Question], supported: Sequence[Supported], pairs: int, salt: object
) -> list[Decoy]:
    """Twins of `questions`, or changes of those that an earlier round `supported`, which always count.

    A later round may hold nothing but false statements, and no twin of those would count.
    """
    known = _on_the_same_texts(supported, questions)
    if len(known) < 2 * pairs:
        known = [each.question for each in supported]
    hosts: list[tuple[Question, int | None]] = [(question, None) for question in known]
    if len(hosts) < pairs:
        hosts += [(question, index) for index, question in enumerate(questions)]
        pairs += _SPARE
    hosts.sort(key=lambda host: fingerprint([salt, host[0].statement.text]))
    texts = [question.statement.text for question, _ in hosts]
    false = [
        (host, change)
        for host, text in zip(hosts, texts, strict=True)
        if (change := misdescribed(text, evidence_in(shelf, host[0].texts), texts, [salt, text]))
    ]
    plants = sorted(false, key=lambda pair: is_last_resort(pair[1]))[:pairs]
    planted = [host for host, _ in plants]
    hosts.sort(key=lambda host: (host in planted, rephrased(host[0].statement.text) is None))
    controls = [(host, Change(REWORDED, ())) for host in hosts[:pairs]]
    return [
        Decoy(
            question, _disguised(change, question), label_of(change, question, question.statement.loc), index
        )
        for (question, index), change in (*plants, *controls)
    ]


def _on_the_same_texts(supported: Sequence[Supported], questions: Sequence[Question]) -> list[Question]:
    """Those that the texts of the real items bear out too, so that a decoy's texts do not give it away."""
    moved = []
    for question, places in supported:
        for texts in dict.fromkeys(real.texts for real in questions):
            shown = [(text.path, span) for text in texts for span in text.spans]
            if all(
                any(path == volume.path and span.start <= start and end <= span.end for path, span in shown)
                for volume, (start, end) in places
            ):
                moved.append(question._replace(texts=texts))
                break
    return moved


def _disguised(change: Change, question: Question) -> Change:
    """Plants are reworded as controls are, so that the rewording says nothing."""
    text = question.statement.text
    rewording = rephrased(text)
    extra = [
        one
        for one in (rewording.replacements if rewording else ())
        if all(one.end < other.start or other.end < one.start for other in change.replacements)
    ]
    other_ending = Replacement(len(text.rstrip(".")), len(text), "" if text.endswith(".") else ".")
    return Change(change.kind, (*change.replacements, *extra) or (other_ending,))
