"""The correlator: decisions documents outside the kept set that may bear on the scope.

Scores count shared words. They are a first ranking for unattended runs; the skill judges by meaning.
"""

from typing import NamedTuple

from loccit._errors import InputError
from loccit._plan.context.target import Answers, Target
from loccit._plan.inputs.docs import DecisionsDoc, Library
from loccit._plan.inputs.findings import Option, Question
from loccit._plan.inputs.words import content_words
from loccit._store.markdown import shorten, table

EMPTY_POOL = "_No candidates in pool._"

_SCORES = ("high", "medium", "low")
_LONGEST_RATIONALE = 160
_LONGEST_DESCRIPTION = 300
_STEM = 6


class Candidate(NamedTuple):
    file: str
    slug: str
    score: str
    rationale: str
    scope_description: str


def rank_pool(library: Library, target: Target) -> list[Candidate]:
    """By score, then slug."""
    docs = [doc for doc in library.docs() if doc.is_classified and doc is not target.doc]
    if target.phase is not None:
        docs = [doc for doc in docs if doc.scope_type == "ad-hoc" and not doc.related_phases]
    scope = set(_stems(target.scope))
    return sorted((_score(doc, scope) for doc in docs), key=lambda c: (_SCORES.index(c.score), c.slug))


def _stems(text: str) -> dict[str, str]:
    return {word.removesuffix("s")[:_STEM]: word for word in content_words(text) if not word.isdigit()}


def _score(doc: DecisionsDoc, scope: set[str]) -> Candidate:
    stems = _stems(doc.description or doc.slug)
    shared = [word for stem, word in stems.items() if stem in scope]
    # Half of the shorter text, and two words unless the document has only one.
    is_close = 2 * len(shared) >= min(len(stems), len(scope)) and len(shared) >= min(2, len(stems))
    score = "low" if not shared else "high" if is_close else "medium"
    basis = "scope_description" if doc.description else "slug"
    rationale = f"Its {basis} shares {', '.join(shared) if shared else 'no word'} with the scope."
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
        raise InputError(
            f"--correlate names {', '.join(sorted(unknown))}, which the pool does not hold. "
            + (f"Choose from {offered}, or none." if pool else f"{EMPTY_POOL} Use --correlate none.")
        )
    return [candidate.slug for candidate in sorted(pool) if candidate.slug in chosen]


def correlation_question(target: Target, pool: list[Candidate]) -> Question:
    preselected = [candidate.slug for candidate in pool if candidate.score == "high"]
    options = (
        [Option("Include the high scores", f"--correlate {','.join(preselected)}")] if preselected else []
    )
    options += [Option("Include none", "--correlate none"), Option("Choose", "--correlate SLUG,SLUG")]
    details = {"scope": target.scope, "candidates": [c._asdict() for c in pool], "preselected": preselected}
    return Question("correlate", "Which of these decisions docs bear on the scope?", options, details)


def render_pool(question: Question) -> list[str]:
    rows = (
        (*list(row.values())[:-1], shorten(row["scope_description"], _LONGEST_DESCRIPTION) or "—")
        for row in question.details["candidates"]
    )
    header = ["File", "Slug", "Score", "Rationale", "scope_description"]
    return [f"Scope: {shorten(question.details['scope'], 2000)}", "", *table(header, rows)]
