"""`loccit search`. An agent runs it many times, so it imports as little as it can."""

from pathlib import Path

import click

from loccit._cli.output import json_option, print_json, print_text, warn
from loccit._errors import LoccitError
from loccit._pack.model import layout
from loccit._pack.stored.open import NoPackError, Pack, find_pack
from loccit._pack.use.library import Library, Scope, SearchHit
from loccit._pack.use.rules import gaps_of
from loccit._store.markdown import one_line

_BUDGET = 8_000
_CLOSING_LINE = 200


@click.command(context_settings={"ignore_unknown_options": True, "help_option_names": ["--help"]})
@click.argument("folder", type=click.Path(path_type=Path))
@click.argument("query", required=False)
@click.option(
    "--in",
    "scope",
    type=click.Choice(["notes", "sources"], case_sensitive=False),
    default="notes",
    show_default=True,
    help="The pack's notes, or the files themselves, which needs no pack.",
)
@click.option("--path", metavar="FILE", help="Only this source, or this subfolder.")
@click.option("--top-k", type=click.IntRange(1, 1000), default=5, show_default=True, metavar="N")
@click.option("--batch", metavar="FILE", help="One JSON string a line (- for stdin); one JSON list a line.")
@json_option
def search(
    folder: Path,
    query: str | None,
    scope: Scope,
    path: str | None,
    top_k: int,
    batch: str | None,
    as_json: bool,
) -> None:
    """Find the cited passages of FOLDER that fit QUERY best. Any text is a query: there are no operators.

    An excerpt holds at most 1,000 characters, and the plain output at most 8,000.
    """
    if (query is None) == (batch is None) or (query is not None and not query.strip()):
        raise click.UsageError("Give either a QUERY or --batch FILE.")
    queries = [query or ""]
    if batch is not None:
        from loccit._cli.inputs import read_batch

        queries = read_batch(batch, "query")
    root = layout.source_folder(folder)
    try:
        pack = find_pack(root)
    except LoccitError as error:
        if scope == "notes":
            raise
        pack = None
        warn(f"Searching as if there were no pack. {error}")
    if not pack and scope == "notes":
        raise NoPackError(
            f"{root} has no context pack. Add --in sources to search its files, "
            f"or build one with: loccit build {layout.quoted(root)}"
        )
    with Library(root, pack) as library:
        within = None if path is None else library.place_of(path, scope)
        for wanted in queries:
            hits = library.search(wanted, scope, top_k, within)
            if as_json or batch is not None:
                print_json(hits)
            else:
                print_text(_report(hits, scope))
        if pack and scope == "notes":
            notices = [*_coverage_notices(pack), *library.drift_notices()]
        else:
            notices = library.unread_notices(within)
        for notice in notices:
            warn(notice)


def _coverage_notices(pack: Pack) -> list[str]:
    if pack.coverage != "100":
        cause = one_line(str(pack.run.get("coverage_reason") or gaps_of(pack)))
        return [f"Coverage is partial ({cause}), so the notes may lack what you seek."]
    return ["Coverage: 100% (producer-reported)."] if pack.imported else []


def _report(hits: list[SearchHit], scope: Scope) -> list[str]:
    if not hits:
        advice = " Try --in sources." if scope == "notes" else ""
        return [f"Nothing in the {scope} matches.{advice}"]
    lines: list[str] = []
    room = _BUDGET - _CLOSING_LINE
    for hit in hits:
        place = f"{hit['path']} ({hit['citation'] or 'uncited'})"
        line = f"{one_line(place)}\n  {one_line(click.unstyle(hit['excerpt']))}"
        if (room := room - len(line) - 1) < 0:
            break
        lines.append(line)
    left_out = ""
    if len(lines) < len(hits):
        left_out = f"; {len(hits) - len(lines)} more did not fit, and --json gives them"
    return [
        *lines,
        f"Best {len(lines)} from the {scope}, within a budget of {_BUDGET:,} characters{left_out}.",
    ]
