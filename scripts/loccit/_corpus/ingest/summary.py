"""What the operator is told when an ingest ends."""

from loccit._corpus.ingest.records import (
    IngestResult,
    Outcome,
)
from loccit._corpus.ingest.rendering import judged_line
from loccit._program import runnable
from loccit._store.markdown import one_line, shorten
from loccit._work.workflow import Finished

_SHOWN = 160


def finished(result: IngestResult) -> Finished:
    lines, problems = [], list(result["problems"])
    for outcome in result["sources"]:
        lines += _outcome_lines(outcome)
        problems += [f"{outcome['slug']}: {problem}" for problem in outcome.get("problems", [])]
    lines += [f"Unfinished: {runnable(problem)}" for problem in problems]
    lines.append(f"{result['corpus']} has {result['concepts']} concepts under {result['topics']} topics.")
    ok = not problems and all(outcome["status"] != "held" for outcome in result["sources"])
    return Finished({**result, "ok": ok}, "\n".join(lines), 0 if ok else 1)


def _outcome_lines(outcome: Outcome) -> list[str]:
    if outcome["status"] in ("held", "skipped"):
        return [f"{outcome['status'].capitalize()}: {outcome['name']}: {one_line(outcome['reason'])}"]
    if outcome["status"] == "ingested":
        lines = _ingested_lines(outcome)
    else:
        lines = [f"From the deep reference of {outcome['slug']}:"]
        if outcome.get("light"):
            lines.append("    light reference written")
    lines += [f"    distilled for {task}" for task in outcome["distillations"]]
    for path, judgement in outcome.get("judged", {}).items():
        lines.append(f"    {path}: {judged_line(judgement)}")
        for fault in judgement["removed"]:
            why = shorten(one_line(fault["objections"][-1]), _SHOWN)
            lines.append(f"        left out: {shorten(one_line(fault['text']), _SHOWN)} ({why})")
    for task, why in outcome["not_applicable"].items():
        lines.append(f"    not applicable to {task}: {one_line(why)}")
    return lines


def _ingested_lines(outcome: Outcome) -> list[str]:
    opening = f"Ingested {outcome['name']} as {outcome['slug']}, scope {outcome['scope']}"
    if outcome["scope_from"] == "model":
        opening += " (proposed by a model: confirm it)"
    lines = [
        opening,
        f"    {outcome['claims']} claims; the audit corrected {outcome['corrected']} and removed "
        f"{outcome['removed']}; coverage {outcome['coverage']}; isolation {outcome['isolation']}",
    ]
    if outcome.get("from_pack"):
        lines.append(
            f"    {outcome['from_pack']} key claims came from the folder's pack, whose audit had supported "
            f"{outcome['supported_in_pack']}; for a fuller reading, pass --replace --no-pack"
        )
    if outcome["dropped"]:
        lines.append(f"    {outcome['dropped']} more dropped: quotation not found")
    return lines
