"""Finding what is kept in a folder, and printing it."""

from collections.abc import Iterator
from pathlib import Path

import click

from loccit._cli.output import finish, json_option
from loccit._cli.status import documents, projects
from loccit._cli.status.kept import BY_URGENCY, WITH_A_MODEL, Kept
from loccit._pack.model.layout import source_folder
from loccit._program import command

_FINDERS = (
    documents.runs,
    documents.packs,
    documents.tables,
    projects.knowledge_bases,
    projects.corpora,
    projects.code_skills,
    projects.plan_contexts,
)
# Deep enough for `.claude/skills` and `corpus.commons/NAME`.
_LEVELS_BELOW = 2
_NEVER_ENTERED = (".context", ".git", "node_modules")


@click.command()
@click.argument("folder", type=click.Path(path_type=Path), default=".")
@json_option
def status(folder: Path, as_json: bool) -> None:
    """Say where everything that Loccit keeps in FOLDER stands, and what to run next.

    It looks two levels down, and calls no model and no network. Exits 1 unless everything is current.
    """
    root, here = source_folder(folder), Path.cwd().resolve()
    shown = root.relative_to(here) if root.is_relative_to(here) else root
    found = [kept for place in _folders(shown, _LEVELS_BELOW) for find in _FINDERS for kept in find(place)]
    found.sort(key=lambda kept: BY_URGENCY.index(kept.verdict.state))
    step = next((kept.verdict.next for kept in found if kept.verdict.next), None)
    if not found:
        step = command("table", shown, "--preset", "contracts", "--trial", 5, *WITH_A_MODEL)
    ok = all(kept.verdict.state == "current" for kept in found)
    items = [
        {"kind": kept.kind, "path": Path(kept.path).as_posix(), **kept.verdict._asdict()} for kept in found
    ]
    finish(as_json, {"ok": ok, "items": items, "next": step}, _lines(root, found, step), int(not ok))


def _folders(folder: Path, levels: int) -> Iterator[Path]:
    yield folder
    for child in sorted(folder.glob("*")) if levels else ():
        if child.is_dir() and not child.is_symlink() and child.name not in _NEVER_ENTERED:
            yield from _folders(child, levels - 1)


def _lines(root: Path, found: list[Kept], step: str | None) -> Iterator[str]:
    if not found:
        yield f"Loccit keeps nothing in {root}, or in the two levels of folders below it."
        yield f"If it holds contracts, try: {step}"
        return
    # First, because a long list is cut at its end.
    if step:
        yield f"Next: {step}"
        yield ""
    for kept in found:
        yield f"{kept.verdict.state:<11}{kept.kind} {kept.path}: {kept.verdict.detail}"
