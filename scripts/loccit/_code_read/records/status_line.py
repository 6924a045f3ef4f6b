"""The line in which a skill states its commit and status, since Claude Code loads it whatever they are."""

from loccit._code_read.records.standing import Standing
from loccit._code_read.repo.project import STATUS_MARK

_MEANINGS = {
    "verified": "It passed two exams of sampled questions, which does not make it complete.",
    "partial_validated": "It passed two exams whose isolation could not be checked.",
    "unverified": "It has not passed its exams. Check the source before you rely on it.",
    "needs_review": "It failed its last round. Check the source before you rely on it.",
    "blocked": "It could not be examined. Check the source before you rely on it.",
}


def status_line(state: Standing) -> str:
    words = [f"{STATUS_MARK} `{state['status']}` at commit `{state['commit']}`.", _MEANINGS[state["status"]]]
    counts = state["statements"]
    if not counts:
        words.append("Its statements are unjudged.")
    elif not state["edited"]:
        words.append(
            f"Of its {counts['total']} statements, {counts['judged']} were judged against the source, and "
            f"{counts['supported']} of those were supported."
        )
    return " ".join([*words, "`loccit code status` says whether the code or this skill has changed since."])
