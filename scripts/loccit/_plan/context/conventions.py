"""Conventions handed down from a phase's built plan or context."""

import re
from typing import NamedTuple

from loccit._plan.inputs.artifacts import Artifact, is_placeholder
from loccit._plan.inputs.project import PlanningProject
from loccit._store.files import sha256_of
from loccit._store.markdown import one_line

TO_MATCH = ("Conventions to Match", "Convenções a Seguir")
_INHERITED = ("Inherited Conventions", "Convenções Herdadas")
# What earlier contexts appended, such as `_(from phase 02)_`.
_ORIGIN_TAGS = re.compile(
    r"(?: ?[_*]?\((?:from (?:phase|slice)|(?:da )?fase \d)[^()]*\)[_*]?)+$", re.IGNORECASE
)
_LONGEST_CONVENTION = 150
_ELLIPSIS = "..."


class Convention(NamedTuple):
    text: str  # without origin tags, and cut to length
    line: int


def built_conventions(project: PlanningProject, path: str) -> list[Convention]:
    plan = Artifact.at(project, path)
    return _bullets(plan, TO_MATCH) if plan else []


def context_conventions(context: Artifact) -> list[Convention]:
    return _bullets(context, TO_MATCH) or _bullets(context, _INHERITED)


def conventions_hash(conventions: list[Convention]) -> str:
    return sha256_of("\n".join(convention.text for convention in conventions))


def _bullets(artifact: Artifact, titles: tuple[str, ...]) -> list[Convention]:
    conventions = []
    for block in artifact.blocks(*titles):
        if block.kind in ("heading", "rule") or is_placeholder(block.text):
            continue
        if block.kind == "bullet":
            text = _ORIGIN_TAGS.sub("", one_line(block.text))
            if len(text) > _LONGEST_CONVENTION:
                text = text[: _LONGEST_CONVENTION - len(_ELLIPSIS)].rstrip() + _ELLIPSIS
            conventions.append(Convention(text, block.line))
        elif not block.text.endswith(":"):
            message = f"{block.excerpt!r} is not inherited. Write each convention as a bullet."
            artifact.project.warn(artifact.path, block.line, message)
    return conventions
