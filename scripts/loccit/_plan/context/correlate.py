"""The correlator: decisions documents outside the kept set that may bear on the scope.

Scores count shared words. They are a first ranking for unattended runs; the skill judges by meaning.
"""

from dataclasses import dataclass, field
from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.context.target import Answers, Target
from loccit._plan.inputs.decisions_docs import DecisionsDoc, DecisionsLibrary
from loccit._plan.inputs.words import content_words
from loccit._plan.stops import Option, Question
from loccit._store.files import Json
from loccit._store.markdown import shorten, table

EMPTY_POOL = "_No candidates in pool._"

_SCORES = ("high", "medium", "low")
_LONGEST_RATIONALE = 160
_LONGEST_DESCRIPTION = 300
_LONGEST_SCOPE = 2000
# Words that agree this far count as one: "authenticate" and "authentication".
_STEM_LENGTH = 6


class Candidate(NamedTuple):
    file: str
    slug: str
    score: str
    rationale: str
    scope_description: str


@dataclass(frozen=True)
class CorrelationQuestion(Question):
    scope: str = ""
    candidates: list[Candidate] = field(default_factory=list)
    preselected: list[str] = field(default_factory=list)  # the slugs that score high

    def as_json(self) -> Json:
        return {
            **super().as_json(),
            "scope": self.scope,
            "candidates": [candidate._asdict() for candidate in self.candidates],
            "preselected": self.preselected,
        }


def rank_pool(library: DecisionsLibrary, target: Target) -> list[Candidate]:
    """By score, then slug."""
    docs = [doc for doc in library.docs() if doc.is_classified and doc is not target.doc]
    if target.phase is not None:
        docs = [doc for doc in docs if doc.scope_type == "ad-hoc" and not doc.related_phases]
    scope = set(_stems(target.scope))
    return sorted((_score(doc, scope) for doc in docs), key=lambda c: (_SCORES.index(c.score), c.slug))


def _stems(text: str) -> dict[str, str]:
    return {word.removesuffix("s")[:_STEM_LENGTH]: word for word in content_words(text) if not word.isdigit()}


def _score(doc: DecisionsDoc, scope: set[str]) -> Candidate:
    stems = _stems(doc.description or doc.slug)
    shared = [word for stem, word in stems.items() if stem in scope]
    # Half of the shorter text, and two words unless the document has only one.
    is_close = 2 * len(shared) >= min(len(stems), len(scope)) and len(shared) >= min(2, len(stems))
    if not shared:
        score = "low"
    elif is_close:
        score = "high"
    else:
        score = "medium"
    basis = "scope_description" if doc.description else "slug"
    rationale = f"Its {basis} shares {', '.join(shared) or 'no word'} with the scope."
    return Candidate(doc.path, doc.slug, score, shorten(rationale, _LONGEST_RATIONALE), doc.description)


def confirmed_slugs(pool: list[Candidate], answers: Answers) -> list[str] | None:
    """The slugs the user chose, in file name order; None if the user must still be asked."""
    if answers.correlate is None:
        if pool and not answers.yes:
            return None
        chosen = {candidate.slug for candidate in pool if candidate.score == "high"}
    else:
        chosen = {slug.strip() for slug in answers.correlate.split(",")} - {"none", ""}
    if unknown := chosen - {candidate.slug for candidate in pool}:
        offered = ", ".join(sorted(candidate.slug for candidate in pool))
        remedy = f"Choose from {offered}, or none." if pool else f"{EMPTY_POOL} Use --correlate none."
        raise InputError(
            f"--correlate names {', '.join(sorted(unknown))}, which the pool does not hold. {remedy}"
        )
    return [candidate.slug for candidate in sorted(pool) if candidate.slug in chosen]


def correlation_question(target: Target, pool: list[Candidate]) -> Question:
    preselected = [candidate.slug for candidate in pool if candidate.score == "high"]
    options = [Option("Include none", "--correlate none"), Option("Choose", "--correlate SLUG,SLUG")]
    if preselected:
        options.insert(0, Option("Include the high scores", f"--correlate {','.join(preselected)}"))
    text = "Which of these decisions docs bear on the scope?"
    return CorrelationQuestion(
        "correlate", text, options, scope=target.scope, candidates=pool, preselected=preselected
    )


def render_pool(question: CorrelationQuestion) -> list[str]:
    rows = []
    for candidate in question.candidates:
        description = shorten(candidate.scope_description, _LONGEST_DESCRIPTION) or "—"
        rows.append([candidate.file, candidate.slug, candidate.score, candidate.rationale, description])
    header = ["File", "Slug", "Score", "Rationale", "scope_description"]
    return [f"Scope: {shorten(question.scope, _LONGEST_SCOPE)}", "", *table(header, rows)]
