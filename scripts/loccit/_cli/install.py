"""`loccit install` and `loccit doctor`."""

from dataclasses import asdict
from pathlib import Path

import click

from loccit._cli.output import finish, json_option, warn
from loccit._install.copy import claude_config, install_bundle, remove_bundle
from loccit._install.doctor import diagnose
from loccit._program import runnable

_HEADLINES = {
    "installed": "Installed Loccit {version} in {folder}. Restart Claude Code to load it.",
    "upgraded": "Replaced Loccit {previous_version} with {version} in {folder}. Restart Claude Code.",
    "unchanged": "Loccit {version} in {folder} is up to date.",
    "removed": "Removed Loccit from {folder}.",
    "absent": "Nothing to remove: there is no {folder}.",
}


@click.command()
@click.option("--remove", is_flag=True, help="Remove what an earlier install wrote.")
@click.option(
    "--skills-dir",
    type=click.Path(file_okay=False, path_type=Path),
    help="Claude Code's skills folder.  [default: ~/.claude/skills]",
)
@click.option("--force", is_flag=True, help="Replace or remove Loccit's own files even if they were edited.")
@click.option("--replace-copy", is_flag=True, help="Set aside a copy or clone that you put there yourself.")
@json_option
def install(remove: bool, skills_dir: Path | None, force: bool, replace_copy: bool, as_json: bool) -> None:
    """Set up, upgrade or remove the skills in Claude Code. Other skills are never touched."""
    folder = (skills_dir or claude_config() / "skills").expanduser().absolute()
    if remove:
        change = remove_bundle(folder, force=force)
    else:
        change = install_bundle(folder, force=force, replace_copy=replace_copy)
    for name in change.name_clashes:
        warn(f"You have another skill called {name}. Loccit's is /loccit:{name}.")
    lines = [_HEADLINES[change.action].format(**vars(change))]
    if change.set_aside:
        lines.append(f"The earlier copy is now {change.set_aside}. Delete it if it holds nothing of yours.")
    if change.skills:
        lines.append("Skills: " + " ".join(f"/{name}" for name in change.skills))
    lines += [f"Kept {name}, which Loccit did not write." for name in change.kept]
    finish(as_json, asdict(change), lines)


@click.command()
@json_option
def doctor(as_json: bool) -> None:
    """Check Python, the dependencies, the skills and hooks, `claude`, Tesseract, LibreOffice and git."""
    checks = diagnose()
    ok = all(check.status != "failed" for check in checks)
    lines = []
    for check in checks:
        lines.append(f"{check.status:<8} {check.name}: {check.found}")
        lines += [f"{'':<8} {runnable(check.fix)}"] if check.fix else []
    finish(as_json, {"ok": ok, "checks": list(map(asdict, checks))}, lines, 0 if ok else 1)
