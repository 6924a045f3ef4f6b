"""What checking a sentence gives, and how that is counted and said."""

from collections import Counter
from collections.abc import Sequence
from typing import Literal, NamedTuple, TypedDict

from loccit._answers.check.records import Verdict
from loccit._evidence.finding import Finding
from loccit._store.markdown import shorten

# `uncited` needs a citation unless a judge sees no claim in it. `aside` needs none unless a judge objects.
Form = Literal["claim", "cited", "uncited", "aside"]

_LONGEST_SHOWN = 120


class Sentence(NamedTuple):
    """`text` is without its citations. A row's claim is a sentence too, which cites that row."""

    path: str
    line: int
    text: str
    form: Form
    rows: tuple[str, ...]
    context: str = ""
    is_heading: bool = False


class Result(NamedTuple):
    sentence: Sentence
    verdict: Verdict = "unjudged"
    objections: Sequence[str] = ()
    # Under which its verdict is stored; empty if it has no quote to be judged by.
    key: str = ""
    # Who gave the verdict: `judge` or `pack`.
    by: str = ""

    @property
    def is_faulty(self) -> bool:
        return bool(self.objections) and not self.is_uncited

    @property
    def is_uncited(self) -> bool:
        if self.sentence.form == "aside":
            return bool(self.objections)
        return self.sentence.form == "uncited" and self.verdict != "no_claim"

    @property
    def is_flagged(self) -> bool:
        return bool(self.objections) or self.is_uncited

    @property
    def standing(self) -> str:
        return "failed" if self.is_faulty else self.verdict

    @property
    def problem(self) -> str:
        """For one that is flagged."""
        sentence, why = self.sentence, " ".join(self.objections)
        words = f"“{shorten(sentence.text, _LONGEST_SHOWN)}”"
        if self.is_uncited:
            return f"{words} cites no evidence. {why}".rstrip()
        if sentence.form == "claim":
            return f"the claim of {sentence.rows[0]} fails its check. {why}"
        return f"{words} fails its check. {why}"

    def finding(self) -> Finding:
        if self.is_uncited:
            check, remedy = "uncited", "Cite a row, mark it TBD-cite, or cut it."
        elif self.sentence.form == "claim":
            check, remedy = "failed-claim", "Replace the row, or contradict it."
        else:
            check, remedy = "failed-sentence", "Say what its rows say, or cite others."
        return Finding(self.sentence.path, self.sentence.line, check, f"{self.problem} {remedy}")


class Tally(TypedDict):
    """Each statement is counted once. Those that claim nothing are left out."""

    supported: int
    failed: int
    uncited: int
    unjudged: int


def tally(results: Sequence[Result]) -> Tally:
    counts = Counter("uncited" if result.is_uncited else result.standing for result in results)
    return {
        "supported": counts["supported"],
        "failed": counts["failed"],
        "uncited": counts["uncited"],
        "unjudged": counts["unjudged"],
    }


def meaning_line(counts: Tally) -> str:
    return f"Meaning: {meaning_of(counts)}"


def meaning_of(counts: Tally) -> str:
    total = counts["supported"] + counts["failed"] + counts["uncited"] + counts["unjudged"]
    if not total:
        return "there was no statement to judge"
    parts = {
        "judged supported": counts["supported"],
        "failed a check": counts["failed"],
        "cite no evidence": counts["uncited"],
        "had only code's checks": counts["unjudged"],
    }
    listed = ", ".join(f"{count} {words}" for words, count in parts.items() if count)
    # A fault may be code's own finding, so only what is supported shows that a judge was there.
    if not counts["supported"]:
        opening = "not judged" if counts["unjudged"] else "nothing passed"
    else:
        opening = "judged in part" if counts["unjudged"] else "judged"
    return f"{opening}; of {total} statement(s), {listed}"


def cap(results: Sequence[Result]) -> str | None:
    """Why these results keep their text at speculative."""
    if any(result.is_faulty for result in results):
        return "a sentence, or a claim that it cites, fails its check"
    return "a sentence cites no evidence" if any(result.is_uncited for result in results) else None
