"""`loccit plan`: context, check, validate and template."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from loccit._cli.output import finish, json_option, print_json, print_text, warn
from loccit._errors import LoccitError
from loccit._plan.consolidate import Consolidated, consolidate, discarded_notice
from loccit._plan.context.correlate import EMPTY_POOL, CorrelationQuestion, render_pool
from loccit._plan.context.kept import render_trace
from loccit._plan.context.target import Answers
from loccit._plan.inputs.findings import finding_json, finding_line
from loccit._plan.inputs.project import PlanningProject, find_root
from loccit._plan.stops import AbortError, Question, UnansweredError
from loccit._store.files import Json

_UI_ANSWERS = ("inventory", "defer", "logic-only", "cancel")
_TEMPLATES = {
    "plan": "project-plan.md",
    "decisions": "technical-decisions.md",
    "inventory": "screen-inventory.md",
    "progress": "progress.md",
    "testing-guide": "testing-guide.md",
}
_MOST_WARNINGS = 20
_MOST_FOLDERS_NAMED = 7


@click.group()
def plan() -> None:
    """Consolidate planning documents into one context file.

    These commands act on the project around the working directory.
    """


@plan.command()
@click.argument("words", metavar="ARG", nargs=-1, required=True)
@click.option("--yes", is_flag=True, help="Accept the proposed slug and the high-scoring correlations.")
@click.option("--ui", type=click.Choice(_UI_ANSWERS), help="What to do about UI work that has no inventory.")
@click.option("--correlate", metavar="none|SLUG,…", help="Other decisions docs to include.")
@click.option("--slug", help="The slug of a new task.")
@click.option("--reuse", is_flag=True, help="Reuse a task or ad-hoc doc that already has the slug.")
@click.option("--scope", metavar="PROSE", help="The scope of a task that ARG names by slug.")
@click.option("--trace", is_flag=True, help="Show why each decisions doc was kept or dropped.")
@click.option("--dry-run", is_flag=True, help="Write nothing: print the open questions, or else the context.")
@json_option
def context(words: tuple[str, ...], trace: bool, dry_run: bool, as_json: bool, **flags: Any) -> None:
    """Write context.md for a phase number, a slug, or a task described in prose.

    A question that no flag answers is asked at a terminal. Elsewhere it is printed with the flag
    for each answer, nothing is written, and the exit status is 1.
    """
    may_prompt = (
        sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty() and not (as_json or dry_run)
    )
    answers = Answers(**flags)
    while True:
        with _project(as_json) as project:
            try:
                done = consolidate(project, " ".join(words), answers, write=not dry_run)
            except UnansweredError as unanswered:
                if may_prompt:
                    answers = _ask(unanswered.questions[0], answers)
                    continue
                _print_questions(project, unanswered, as_json, exit_code=0 if dry_run else 1)
            else:
                _print_result(project, done, trace, dry_run, as_json)
            return


@plan.command()
@click.argument("words", metavar="[ARG]", nargs=-1)
@json_option
def check(words: tuple[str, ...], as_json: bool) -> None:
    """Say whether the context of ARG (default: every context) still matches its sources."""
    from loccit._plan.check import check

    with _project(as_json) as project:
        verdicts = check(project, " ".join(words) if words else None)
        if not verdicts:
            raise AbortError(f"No context.md under {project.root / 'docs'}. Run /plan-context first.")
    ok = all(verdict.ok for verdict in verdicts)
    result = {
        "ok": ok,
        "contexts": [verdict.as_json() for verdict in verdicts],
        **_warnings(project, as_json),
    }
    finish(as_json, result, map(str, verdicts), 0 if ok else 1)


@plan.command()
@click.argument("files", nargs=-1, type=click.Path(dir_okay=False, path_type=Path))
@json_option
def validate(files: tuple[Path, ...], as_json: bool) -> None:
    """Check a plan, decisions docs, inventories and testing guides (default: all of the project's)."""
    from loccit._plan.validate import validate

    paths, findings = validate(PlanningProject(find_root(Path.cwd())), files)
    result = {"ok": not findings, "files": paths, "findings": [finding_json(finding) for finding in findings]}
    summary = f"{len(paths)} file(s) checked: {len(findings) or 'no'} finding(s)."
    finish(as_json, result, [summary, *map(finding_line, findings)], 1 if findings else 0)


@plan.command()
@click.argument("kind", type=click.Choice(list(_TEMPLATES)))
def template(kind: str) -> None:
    """Print a document to fill in. Its comments say where to save it."""
    from loccit._plan.validate import template

    click.echo(template(_TEMPLATES[kind]), nl=False)


@contextmanager
def _project(as_json: bool) -> Iterator[PlanningProject]:
    """The project around the working directory. An abort still shows the warnings that led up to it."""
    project = PlanningProject(find_root(Path.cwd()))
    try:
        yield project
    except LoccitError as error:
        warnings = _warnings(project, as_json)
        if as_json:
            written = error.written if isinstance(error, AbortError) else None
            print_json({"ok": False, "status": "aborted", "message": str(error), "path": written, **warnings})
        raise


def _warnings(project: PlanningProject, as_json: bool) -> Json:
    """Print the warnings to stderr, and return them as a JSON field."""
    findings = project.findings
    for finding in findings[:_MOST_WARNINGS]:
        warn(finding_line(finding))
    if len(findings) > _MOST_WARNINGS and not as_json:
        warn(f"… {len(findings) - _MOST_WARNINGS} more warnings left out; --json gives everything.")
    return {"warnings": [finding_json(finding) for finding in findings]}


def _summary(done: Consolidated) -> list[str]:
    parts = done.context
    counts = ", ".join(f"{count} {status}" for status, count in done.decision_counts.items())
    folders = [folder.name for folder in parts.inheritance.folders]
    inherited = ", ".join(folders) or "nothing"
    if len(folders) > _MOST_FOLDERS_NAMED:
        inherited = f"{len(folders)} folders"
    correlated = ", ".join(done.correlated) or "none"
    if not done.pool:
        correlated = EMPTY_POOL
    return [
        f"Wrote {parts.target.folder.context}",
        f"Decisions: {counts}, from {len(parts.kept.docs)} doc(s)",
        f"Inherited from: {inherited}",
        f"Correlated: {correlated}",
        f"UI inventory: {parts.ui.state}",
        *discarded_notice(done.discarded),
        f"Next: {done.next_command}",
    ]


def _print_result(
    project: PlanningProject, done: Consolidated, trace: bool, dry_run: bool, as_json: bool
) -> None:
    result = {"ok": True, "status": "written", **done.as_json(), **_warnings(project, as_json)}
    lines = _summary(done)
    if dry_run:
        result |= {"status": "dry-run", "text": done.text}
        lines = [done.text]
    if trace:
        lines += ["", *render_trace(done.context.kept.trace)]
        if done.correlated:
            lines += ["", f"Dropped by this filter, then added by --correlate: {', '.join(done.correlated)}"]
    finish(as_json, result, lines)


def _question_lines(question: Question) -> list[str]:
    lines = [f"QUESTION {question.id}: {question.text}"]
    lines += [f"  {option.label}: {option.flag}" for option in question.options]
    if isinstance(question, CorrelationQuestion):
        lines += ["", *render_pool(question)]
    return lines


def _print_questions(
    project: PlanningProject, unanswered: UnansweredError, as_json: bool, exit_code: int
) -> None:
    warnings = _warnings(project, as_json)
    if as_json:
        questions = [question.as_json() for question in unanswered.questions]
        print_json({"ok": False, "status": "needs-answer", "questions": questions, **warnings})
    else:
        lines = [f"{unanswered} Run again with a flag for each question."]
        lines += [line for question in unanswered.questions for line in ("", *_question_lines(question))]
        more = "--dry-run prints more" if exit_code else "--json gives everything"
        print_text(lines, failing=bool(exit_code), more=more)
    if exit_code:
        raise click.exceptions.Exit(exit_code)


def _ask(question: Question, answers: Answers) -> Answers:
    print_text(_question_lines(question))
    if question.id == "ui":
        return replace(answers, ui=click.prompt("Answer", type=click.Choice(_UI_ANSWERS)))
    if isinstance(question, CorrelationQuestion):
        default = ",".join(question.preselected) or "none"
        return replace(answers, correlate=click.prompt("Slugs, separated by commas", default=default))
    if question.options[0].flag == "--reuse" and click.confirm("Reuse it?"):
        return replace(answers, reuse=True)
    default_slug = question.slug if question.id == "slug" else None
    return replace(answers, slug=click.prompt("Slug", default=default_slug))
