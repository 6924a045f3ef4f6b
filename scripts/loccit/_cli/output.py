"""Printing results within the host's limits."""

import json
import re
from collections.abc import Iterable

import click

from loccit._program import runnable

# Claude Code passes on about 30,000 characters of a command's output, and 10,000 when it fails.
_BUDGET = 28_000
_BUDGET_ON_FAILURE = 9_000
_TERMINAL_CONTROL = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

json_option = click.option("--json", "as_json", is_flag=True, help="Print the complete result as JSON.")


def print_json(value: object) -> None:
    click.echo(json.dumps(value, ensure_ascii=False))


def print_text(
    text: str | Iterable[str], *, failing: bool = False, more: str = "--json gives everything"
) -> None:
    """Print as much as fits the host, and say how much was left out."""
    text = (text if isinstance(text, str) else "\n".join(text)).rstrip("\n")
    budget = _BUDGET_ON_FAILURE if failing else _BUDGET
    if len(text) > budget:
        line_end = text.rfind("\n", budget // 2, budget)
        cut = line_end if line_end > 0 else budget
        lines = text.count("\n", cut + 1) + 1
        text = f"{text[:cut]}\n… {lines:,} more lines ({len(text) - cut:,} characters) left out; {more}."
    if text:
        click.echo(_TERMINAL_CONTROL.sub(" ", text))


def warn(message: str) -> None:
    click.echo(_TERMINAL_CONTROL.sub(" ", runnable(message)), err=True)


def finish(as_json: bool, value: object, text: str | Iterable[str], exit_code: int = 0) -> None:
    """Print a command's result in the form asked for, and set its exit status."""
    if as_json:
        print_json(value)
    else:
        print_text(text, failing=exit_code != 0)
    if exit_code:
        raise click.exceptions.Exit(exit_code)
