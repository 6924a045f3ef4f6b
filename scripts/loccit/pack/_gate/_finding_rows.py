"""Rows about the reports, the digest and the contradiction passes."""

import re
from collections.abc import Callable

from loccit.pack._digest import LISTS, PLACEHOLDER
from loccit.pack._gate._row import Problem, Row
from loccit.pack._layout import CHECK_REPORTS
from loccit.pack._reports._page import View

_EXCUSE = re.compile(r"(?:None|No more) found: (.*)")


def finding_rows(view: View, read: Callable[[str], bytes | None]) -> list[Row]:
    missing = [Problem(name, "it is missing. Build again.") for name in CHECK_REPORTS if not read(name)]
    digest = (read("DIGEST.md") or b"").decode("utf-8", "replace")
    return [
        Row(9, f"{len(CHECK_REPORTS)} reports", missing),
        _digest_row(view, digest),
        Row(
            19,
            "no totals",
            [Problem("DIGEST.md", "it states a total that no rule has checked")]
            * bool(view.record.findings.get("digest", {}).get("totals")),
        ),
        _conflict_row(view),
    ]


def _digest_row(view: View, text: str) -> Row:
    sections = dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", text, re.MULTILINE))
    problems = []
    for title in ("TL;DR", *LISTS.values()):
        lines = [line for line in sections.get(title, "").splitlines() if line.strip()]
        real = [line for line in lines if not PLACEHOLDER.fullmatch(line.partition(" — ")[0])]
        is_excused = any(
            (excuse := _EXCUSE.match(line)) and not PLACEHOLDER.fullmatch(excuse[1]) for line in lines
        )
        is_enough = title == "TL;DR" or is_excused or sum(line.startswith("- ") for line in real) >= 2
        if not real or real != lines or not is_enough:
            problems.append(Problem("DIGEST.md", f"its section {title} is not completed"))
    digest = view.record.findings.get("digest", {})
    if not problems and (digest.get("origin") != "model" or digest["basis"] != view.basis):
        return Row(
            18, "", [Problem("DIGEST.md", "no model has written it for these notes")], needs_model=True
        )
    return Row(18, "six sections", problems)


def _conflict_row(view: View) -> Row:
    conflicts = view.record.findings.get("conflicts", {})
    is_current = conflicts.get("basis") == view.basis
    skipped = conflicts.get("semantic_skipped")
    due = ["explicit", "implicit", *["semantic"] * (not skipped)]
    unrun = [name for name in due if not is_current or name not in conflicts["ran"]]
    evidence = f"passes 1 and 2; pass 3 skipped, because {skipped}" if skipped else "all three passes"
    problems = [Problem("", f"No model has run these contradiction passes: {', '.join(unrun)}")] * bool(unrun)
    return Row(21, evidence, problems, needs_model=not is_current)
