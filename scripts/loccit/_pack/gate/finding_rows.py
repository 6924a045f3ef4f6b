"""Rows about the reports, the digest and the contradiction passes."""

import re
from collections.abc import Callable, Mapping

from loccit._pack.gate.total_row import total_row
from loccit._pack.model.findings import ConflictSide
from loccit._pack.model.layout import CHECK_REPORTS
from loccit._pack.model.row import Problem, Row
from loccit._pack.render.page import View, corrections_since
from loccit._pack.stages.digest import LISTS, PLACEHOLDER
from loccit._sources.document import Span
from loccit._sources.folder.shelf import Shelf
from loccit._sources.folder.survey import Survey
from loccit._sources.folder.volume import Volume

_EXCUSE = re.compile(r"(?:None|No more) found: (.*)")
# A second-level heading, and the lines up to the next one.
_SECTION = re.compile(r"^## (.*)\n((?:(?!## ).*\n)*)", re.MULTILINE)
_FEWEST_BULLETS = 2
_REPORTS_ROW = 9
_DIGEST_ROW = 18
_CONFLICT_ROW = 21


def finding_rows(
    view: View, survey: Survey, read: Callable[[str], bytes | None], volumes: Mapping[str, Volume] | None
) -> list[Row]:
    """The parent of a split pack has no `volumes` at hand, so the cited ones are read."""
    missing = [Problem(name, "it is missing. Build again.") for name in CHECK_REPORTS if not read(name)]
    digest = (read("DIGEST.md") or b"").decode("utf-8", "replace")
    findings = [*view.record.conflicts.get("items", []), *view.record.conflicts.get("amendments", [])]
    sides = [side for item in findings for side in item["sides"]]
    items = [item for total in view.record.digest.get("totals", []) for item in total["items"]]
    cited = {place["source"] for place in (*sides, *items)}
    if volumes is None:
        volumes = Shelf(survey.root, None).read([s for s in survey.sources if s.path in cited])
    unchanged = {
        note.path: volumes[note.path]
        for note in view.record.notes
        if note.path in cited and note.path in volumes and volumes[note.path].sha256 == note.sha256
    }
    return [
        Row(_REPORTS_ROW, f"{len(CHECK_REPORTS)} reports", missing),
        _digest_row(view, digest),
        total_row(view, digest, unchanged),
        _conflict_row(view, sides, unchanged),
    ]


def _digest_row(view: View, text: str) -> Row:
    sections = dict(_SECTION.findall(text))
    problems = []
    for title in ("TL;DR", *LISTS.values()):
        lines = [line for line in sections.get(title, "").splitlines() if line.strip()]
        real = [line for line in lines if not PLACEHOLDER.fullmatch(line.partition(" — ")[0])]
        is_excused = any(
            (excuse := _EXCUSE.match(line)) and not PLACEHOLDER.fullmatch(excuse[1]) for line in lines
        )
        bullets = sum(line.startswith("- ") for line in real)
        is_enough = title == "TL;DR" or is_excused or bullets >= _FEWEST_BULLETS
        if not real or real != lines or not is_enough:
            problems.append(Problem("DIGEST.md", f"its section {title} is not completed"))
    digest = view.record.digest
    if not problems and (digest.get("origin") != "model" or digest["basis"] != view.basis):
        change = corrections_since(view, digest.get("basis"))
        said = f"it was written before {change}" if change else "no model has written it for these notes"
        problem = Problem("DIGEST.md", said)
        return Row(_DIGEST_ROW, "", [problem], needs_model=True)
    if "check" in digest and digest["check"]["judge_failed"]:
        problems.append(
            Problem("DIGEST.md", "its judge missed planted faults or gave no verdict. Build again.")
        )
    return Row(_DIGEST_ROW, "six sections", problems)


def _conflict_row(view: View, sides: list[ConflictSide], volumes: Mapping[str, Volume]) -> Row:
    misquoted = [
        Problem("CONFLICTS.md", f"its quote is not at {side['source']} ({side['loc']}). Build again.")
        for side in sides
        if side["quote"] and side["source"] in volumes and not _is_quoted(side, volumes[side["source"]])
    ]
    if misquoted:
        return Row(_CONFLICT_ROW, "", misquoted)
    conflicts = view.record.conflicts
    is_current = conflicts.get("basis") == view.basis
    skipped = conflicts.get("semantic_skipped")
    due = ["explicit", "implicit"] if skipped else ["explicit", "implicit", "semantic"]
    unrun = [name for name in due if not is_current or name not in conflicts["ran"]]
    evidence = f"passes 1 and 2; pass 3 skipped, because {skipped}" if skipped else "all three passes"
    problems = []
    if conflicts.get("ran") and (change := corrections_since(view, conflicts.get("basis"))):
        problems.append(Problem("", f"The contradiction passes ran before {change}"))
    elif unrun:
        problems.append(Problem("", f"No model has run these contradiction passes: {', '.join(unrun)}"))
    elif any(item["status"] == "unconfirmed" for item in conflicts["items"]):
        return Row(
            _CONFLICT_ROW,
            "",
            [Problem("CONFLICTS.md", "no model has judged some candidates")],
            needs_model=True,
        )
    return Row(_CONFLICT_ROW, evidence, problems, needs_model=not is_current)


def _is_quoted(side: ConflictSide, volume: Volume) -> bool:
    """A claim's words may have been wrapped anew since they were quoted."""
    span, cited = Span(side["start"], side["end"]), volume.document.locate(side["loc"])
    is_cited = cited is not None and cited.start <= span.start and span.end <= cited.end
    quoted = (side["quote"] or "").split()
    return is_cited and quoted in (volume.words(span).split(), volume.live_words(span).split())
