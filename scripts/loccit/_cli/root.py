"""The `loccit` command. Each subcommand's module is imported only when it is used."""

import gc
import io
import os
import sys
from importlib import import_module
from typing import Any

import click

from loccit import __version__
from loccit._errors import LoccitError

# Name: (module that defines it, one line of help).
_COMMANDS = {
    "table": ("table", "Ask every document the same questions, in a cited table."),
    "check": ("check", "Check every statement of a draft against its sources."),
    "ask": ("pack.use", "Answer a question about a folder, with checked citations."),
    "status": ("status.command", "Say what is kept here, where it stands, and what to run next."),
    "build": ("pack.build", "Build or refresh a folder's context pack."),
    "verify": ("pack.check", "Derive a pack's coverage again from the sources and the evidence."),
    "validate": ("pack.check", "Check a pack, or one of its files, against the schemas."),
    "audit-links": ("pack.check", "Check that a pack's links and citations lead somewhere."),
    "search": ("pack.search", "Find cited passages in a pack's notes, or in a folder's files."),
    "link": ("pack.use", "Find what two packs share, and where they differ."),
    "serve": ("pack.use", "Write an MCP server for a pack."),
    "watch": ("pack.watch", "Keep a pack current as its folder changes."),
    "claims": ("pack.claims", "List a pack's claims with their IDs."),
    "correct": ("pack.claims", "Correct or strike one claim of a pack."),
    "review": ("pack.review", "Write a page that shows each claim beside its source."),
    "sign-off": (
        "pack.sign_off",
        "Bring a review page's ticks and corrections into its pack or table.",
    ),
    "scan": ("pack.build", "List what a build would read and skip, with an estimate."),
    "read": ("file.read", "Print a file as addressed units, and name what cannot be read."),
    "quote": ("file.read", "Find a quote in a file."),
    "values": ("file.values", "List a file's dates, amounts, durations, counts and keys."),
    "redact": ("file.redact", "Mask personal identifiers in a file."),
    "wilson": ("wilson", "Give a rate with its 95% Wilson interval."),
    "order": ("order", "List, show and answer the orders of a run."),
    "code": ("code", "Turn a repository into skills that pass a closed-book exam."),
    "kb": ("kb.group", "Keep an evidence-tracked knowledge base."),
    "corpus": ("corpus.group", "Ingest, index, route and build a library of sources."),
    "check-quotes": ("corpus.check_quotes", "Check every quotation in a draft."),
    "plan": ("plan", "Consolidate planning documents into one context file."),
    "install": ("install", "Set up, upgrade or remove the skills in Claude Code."),
    "doctor": ("install", "Check this installation, and say how to mend it."),
}


class _LazyGroup(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name == "diff":
            ctx.fail("No such command 'diff'. To bring a pack up to date, run `build` on its folder again.")
        if cmd_name not in _COMMANDS:
            return None
        module = import_module(f"loccit._cli.{_COMMANDS[cmd_name][0]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        with formatter.section("Commands"):
            formatter.write_dl([(name, summary) for name, (_, summary) in _COMMANDS.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except LoccitError as error:
            from loccit._program import runnable

            click.echo(runnable(str(error)), err=True)
            ctx.exit(error.exit_code)
        except BrokenPipeError:
            raise
        except OSError as error:
            place = f"{error.filename}: " if error.filename else ""
            click.echo(
                f"{place}{error.strerror or error}. Check the path, its permissions and the disk.", err=True
            )
            ctx.exit(2)


@click.group(cls=_LazyGroup, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="loccit")
def root() -> None:
    """Tables, answers and notes in which every claim leads to the exact words of a source.

    Exit status: 0 for clean, 1 for findings or a refusal, 2 for unusable input.
    """


def _restart_in_utf8() -> None:
    """Under an ASCII locale, arguments and file names in any other script would arrive broken."""
    if sys.getfilesystemencoding() == "ascii":
        command = [sys.executable, "-X", "utf8", *sys.orig_argv[1:]]
        os.execve(sys.executable, command, {**os.environ, "PYTHONUTF8": "1"})


def _with_home(word: str) -> str:
    return os.path.expanduser(word) if word.startswith(("~/", "~\\")) else word  # noqa: PTH111


def main(arguments: list[str] | None = None) -> None:
    """Run the command line with `arguments` (default: the process's own), then exit."""
    if arguments is None:
        _restart_in_utf8()
        if os.name == "nt":  # No shell there expands `~` for us.
            arguments = [_with_home(word) for word in sys.argv[1:]]
        # A build keeps millions of small objects and makes few cycles, so frequent collections find nothing.
        gc.set_threshold(100_000)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    # On Windows click would expand wildcards and variables even in quoted text, unseen by the approval hook.
    root.main(arguments, prog_name="loccit", windows_expand_args=False)
