"""The plain-text reports. They show questions and counts, never a key."""

import shlex
from collections.abc import Iterator, Mapping, Sequence
from typing import TypedDict

from loccit._code_read.records.standing import ProjectStatus, Standing
from loccit._code_read.repo.commit import UnreadFile, short_sha
from loccit._code_read.repo.survey import Scan
from loccit._program import program
from loccit._store.markdown import shorten
from loccit._store.wording import counted, some_of

_MOST_NAMES = 12
_MOST_RECOMMENDED = 15
_SCORE_NAMES = {
    "regression": "question bank",
    "holdout": "final exam",
    "control": "control without the skill",
}
_LIMIT = "A pass shows that the sampled questions could be answered from the skill at that commit, no more."
_LONGEST_REASON = 300
_LONGEST_FAULTS, _LONGEST_TEXT, _LONGEST_RECOMMENDED = 160, 200, 240


class RunStanding(Standing):
    # Whether an earlier run's result still held, so that the module was not redone.
    kept: bool


class RunSummary(TypedDict):
    """What `code read --json` prints."""

    project: str
    output: str
    run: str
    ref: str
    commit: str
    complete: bool
    index: str | None
    modules: list[RunStanding]
    unexamined: list[str]
    new_clone: str | None
    usage: Mapping[str, object]


def refs_report(tags: Sequence[str], branches: Sequence[str], recommended: str) -> list[str]:
    return [f"Tags: {_names(tags)}", f"Branches: {_names(branches)}", f"Recommended ref: {recommended}"]


def modules_report(scan: Scan) -> Iterator[str]:
    modules = scan["modules"]
    yield f"Modules at {scan['ref']} ({short_sha(scan['commit'])}): {len(modules) or 'none'}"
    for module in modules:
        size = f"{counted(module['files'], 'file')}, {max(round(module['bytes'] / 1000), 1):,} KB"
        yield f"  {module['name']}  {module['path']} ({size})  {module['summary']}".rstrip()
    edges = [f"  {m['name']} -> {', '.join(m['depends_on'])}" for m in modules if m["depends_on"]]
    if untraced := [module["name"] for module in modules if not module["fully_traced"]]:
        yield f"Dependencies, not fully known for {_names(untraced)}{':' if edges else ''}"
        yield from edges
        yield f"Imports not traced, as the language is not parsed: {_names(scan['imports_not_traced'])}"
    else:
        yield from ["Dependencies:", *edges] if edges else ["Dependencies: none found"]
    if scan["without_grammars"]:
        yield scan["without_grammars"]
    if scan["other_folders"]:
        yield f"In no module, and not read unless --modules names them: {_names(scan['other_folders'])}"
    if scan["unread"]:
        yield _unread(scan["unread"])


def run_report(summary: RunSummary) -> str:
    modules = summary["modules"]
    verified = sum(module["status"] == "verified" for module in modules)
    lines = [
        f"{summary['project']} at {summary['ref']} ({short_sha(summary['commit'])}): {verified} of "
        f"{counted(len(modules), 'module')} verified, in {summary['output']}"
    ]
    if summary["index"]:
        lines.append(f"Index: {summary['index']}")
    else:
        lines.append("No index was written. --allow-unverified writes one that shows each status.")
    if not summary["complete"]:
        lines.append("Not complete. `code read --redo --modules NAME` starts a new cycle for a module.")
    if summary["unexamined"]:
        lines.append(f"Modules without a skill: {_names(summary['unexamined'])}")
    if summary["new_clone"]:
        lines.append(f"Loccit made the clone {summary['new_clone']}. `code cleanup` deletes or keeps it.")
    lines += [_LIMIT, ""]
    for module in sorted(modules, key=lambda module: module["status"] == "verified"):
        lines += _module_lines(module, "; unchanged, so not redone" if module["kept"] else "")
    # One from each module in turn, so that the first few cover them all.
    ranked = [(n, m["name"], q["question"]) for m in modules for n, q in enumerate(m["recommended"])]
    if ranked and summary["index"]:
        lines += ["", "Questions to try on the skills:"]
        lines += [
            f"  {name}: {shorten(text, _LONGEST_RECOMMENDED)}"
            for _, name, text in sorted(ranked)[:_MOST_RECOMMENDED]
        ]
        if len(ranked) > _MOST_RECOMMENDED:
            lines.append(f"  … and {len(ranked) - _MOST_RECOMMENDED} more in `code status --json`.")
    return "\n".join(lines)


def status_report(status: ProjectStatus, output: str) -> Iterator[str]:
    source, ref, commit = status["source"], status["ref"], status["commit"]
    if not status["modules"] or source is None or ref is None or commit is None:
        yield f"{status['project']}: no module has been read yet."
        return
    yield f"{status['project']}, compared with {ref} ({short_sha(commit)})"
    for module in status["modules"]:
        yield from _module_lines(module, f" at {short_sha(module['commit'])}")
        if module["removed"]:
            yield f"  stale: no module has this name any more. Delete {module['skill']} if it is not needed."
        elif module["stale"]:
            yield f"  stale: {_names(module['changed'])} changed"
    if status["unexamined"]:
        yield f"Modules without a skill: {_names(status['unexamined'])}"
    present = [module for module in status["modules"] if not module["removed"]]
    if any(module["stale"] or module["edited"] or not module["finished"] for module in present):
        names = ",".join(module["name"] for module in present)
        words = [source, output, "--project", status["project"], "--ref", ref]
        yield f"To redo only what has changed: {program()} code read {shlex.join(words)} --modules {names}"


def _module_lines(module: Standing, remark: str) -> Iterator[str]:
    reason = f" ({module['reason']})" if module["reason"] else ""
    yield f"{module['name']}: {module['status']}{remark}{reason}"
    scores = [
        f"{label} {score['passed']}/{score['total']}"
        for mode, label in _SCORE_NAMES.items()
        if (score := module["scores"][mode])
    ]
    if module["rounds"]:
        shown = ", ".join(scores) or "no score"
        yield f"  round {module['rounds']}: {shown}; isolation {module['isolation']}"
        yield f"  {_statements(module)}"
    for each in module["objections"][:_MOST_NAMES]:
        text, reason = shorten(each["text"], _LONGEST_TEXT), shorten(each["reason"], _LONGEST_REASON)
        yield f"  {each['file']}: {text} ({reason})"
    if len(module["objections"]) > _MOST_NAMES:
        yield f"  … and {len(module['objections']) - _MOST_NAMES:,} more objections in --json"
    if module["status_line_changed"]:
        yield "  the skill's status line was changed by hand. `code read` puts it right"
    for gap in module["gaps"]:
        faults = shorten("; ".join(gap["faults"]), _LONGEST_FAULTS)
        yield f"  failed {gap['id']} ({faults}): {shorten(gap['question'], _LONGEST_TEXT)}"
    if module["rejected"]:
        yield f"  questions rejected as invalid: {_names(module['rejected'])}"
    if module["disputed"]:
        yield f"  questions disputed: {_names(module['disputed'])}"
    for number in module["drafts_not_applied"]:
        yield f"  the draft for round {number} was not applied, because the skill had been edited meanwhile"
    if module["version_mismatch"]:
        yield f"  the author reports a version mismatch: {shorten(module['version_mismatch'], _LONGEST_TEXT)}"
    if module["unread"]:
        yield f"  {_unread(module['unread'])}"
    if module["status"] != "verified":
        yield f"  record: {module['record']}"


def _statements(module: Standing) -> str:
    if not (counts := module["statements"]):
        is_earlier_record = module["finished"] and module["status"] != "blocked" and not module["edited"]
        return "statements unjudged" + ("; `code read --redo` checks them" if is_earlier_record else "")
    left = f", {counts['unjudged']} more left unjudged" if counts["unjudged"] else ""
    return (
        f"statements supported {counts['supported']}/{counts['judged']}{left}, sampled from {counts['total']}"
    )


def _unread(files: list[UnreadFile]) -> str:
    return "Not read: " + _names([f"{file['path']} ({file['reason']})" for file in files])


def _names(names: Sequence[str]) -> str:
    return some_of([shorten(name, _LONGEST_TEXT) for name in names], _MOST_NAMES) or "none"
