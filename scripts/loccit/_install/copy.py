"""The copy of the bundle in Claude Code's skills folder. A receipt lists the files that are ours."""

import os
import shutil
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from itertools import count
from pathlib import Path
from typing import NamedTuple

from loccit import __version__
from loccit._bundle import BUNDLE_ROOT, package_files, with_bytecode
from loccit._errors import InputError, RefusalError
from loccit._store.files import confined, dump_json, parse_json, require_version, sha256_of
from loccit._store.journal import Journal
from loccit._store.lock import locked
from loccit._store.schema import schema_errors

RECEIPT = ".loccit-install.json"
_PARTS = (".claude-plugin/plugin.json", "LICENSE", "pyproject.toml", "scripts/[!.]*.*")
_TREES = ("agents", "hooks", "schemas", "skills")
_JOURNAL = ".journal-install.json"
_LOCK = ".install.lock"
_LEFT_BY_A_KILL = {_LOCK, ".staging-install"}


@dataclass
class Change:
    action: str
    folder: str
    version: str | None
    previous_version: str | None
    skills: list[str] = field(default_factory=list)
    # The user's own skills that have the name of one of ours.
    name_clashes: list[str] = field(default_factory=list)
    # Files in our folder that Loccit did not write, and left alone.
    kept: list[str] = field(default_factory=list)
    # Where a copy that was made by hand went.
    set_aside: str | None = None


class _Receipt(NamedTuple):
    version: str | None
    #: The SHA-256 of each file that Loccit wrote.
    files: dict[str, str]


def claude_config() -> Path:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser()


def install_bundle(skills_folder: Path, *, force: bool = False, replace_copy: bool = False) -> Change:
    target = skills_folder / "loccit"
    if target.resolve() == BUNDLE_ROOT:
        raise RefusalError(f"Loccit already runs from {target}. To upgrade, run `install` from a newer copy.")
    files = _bundle_files()
    hashes = {name: sha256_of(data) for name, data in files.items()}
    set_aside = _set_aside(target) if replace_copy and _is_copied_by_hand(target) else None
    _require_ours(target)
    with _changing(target, force, hashes) as (journal, before):
        written = before.files
        new = (name for name in files if name not in written and os.path.lexists(target / name))
        if in_the_way := [name for name in new if _hash_of(target / name) != hashes[name]]:
            raise RefusalError(f"Loccit did not write {target / in_the_way[0]}. Move it, then run again.")
        retired = with_bytecode(target, written.keys() - files.keys())
        journal.publish({**files, RECEIPT: _receipt_text(hashes)}, retired)
    if not written:
        action = "installed"
    elif hashes == written:
        action = "unchanged"
    else:
        action = "upgraded"
    skills = sorted(name.split("/")[1] for name in files if Path(name).match("skills/*/SKILL.md"))
    clashes = [name for name in skills if (skills_folder / name / "SKILL.md").exists()]
    return Change(action, str(target), __version__, before.version, skills, clashes, set_aside=set_aside)


def remove_bundle(skills_folder: Path, *, force: bool = False) -> Change:
    target = skills_folder / "loccit"
    if not os.path.lexists(target):
        return Change("absent", str(target), None, None)
    _require_ours(target)
    with _changing(target, force, {}) as (journal, before):
        written = before.files
        # The receipt stays, empty, beside any files of the user's, so that the folder is still known as ours.
        journal.publish({RECEIPT: _receipt_text({})}, with_bytecode(target, written))
    left = [path.relative_to(target).as_posix() for path in target.rglob("*") if not path.is_dir()]
    kept = sorted(set(left) - {RECEIPT, _LOCK})
    if not kept:
        shutil.rmtree(target)
    return Change("removed", str(target), None, before.version, kept=kept)


@contextmanager
def _changing(target: Path, force: bool, coming: dict[str, str]) -> Iterator[tuple[Journal, _Receipt]]:
    """The copy's journal and receipt, under its lock, once no edit of the user's is in the way."""
    journal = Journal(target, "install")
    with locked(target / _LOCK):
        journal.recover()
        before = _receipt(target)
        if not force:
            _require_unedited(target, before.files, coming)
        yield journal, before


def _bundle_files() -> dict[str, bytes]:
    """The bundle laid out as in a checkout, whether it comes from one or from a wheel."""
    patterns = [*_PARTS, *(f"{tree}/**/*" for tree in _TREES)]
    paths = {path.relative_to(BUNDLE_ROOT): path for part in patterns for path in BUNDLE_ROOT.glob(part)}
    paths |= {Path(name): path for name, path in package_files().items()}
    files = {
        name.as_posix(): path.read_bytes()
        for name, path in sorted(paths.items())
        if path.is_file() and "__pycache__" not in name.parts
    }
    # The launcher hands over to this interpreter, which has the dependencies already.
    return {**files, "scripts/.python": os.fsencode(sys.executable) + b"\n"}


def _is_copied_by_hand(target: Path) -> bool:
    return (target / "scripts/loccit/__init__.py").is_file() and not any(
        (target / name).exists() for name in (RECEIPT, _JOURNAL)
    )


def _set_aside(target: Path) -> str:
    """Move a copy out of the skills folder. It may be a clone with the user's own work, so it is kept."""
    places = (target.parent.with_name(f"loccit-old-{number}") for number in count(1))
    place = next(place for place in places if not os.path.lexists(place))
    target.rename(place)
    return str(place)


def _require_ours(target: Path) -> None:
    if not os.path.lexists(target):
        return
    names = {path.name for path in target.iterdir()} if target.is_dir() else {target.name}
    if not (names <= _LEFT_BY_A_KILL or names & {RECEIPT, _JOURNAL}):
        raise RefusalError(
            f"{target} exists, and `loccit install` did not write it. If it is a copy or clone of Loccit, "
            "`install --replace-copy` sets it aside. Otherwise move it, then run again."
        )


def _receipt_text(hashes: dict[str, str]) -> str:
    return dump_json({"schema_version": 1, "version": __version__, "files": hashes})


def _receipt(target: Path) -> _Receipt:
    path = target / RECEIPT
    if not path.exists():
        return _Receipt(None, {})
    receipt = require_version(parse_json(path.read_bytes(), path), 1, path)
    if errors := schema_errors("stored/install-receipt", receipt):
        raise InputError(f"{path} is damaged ({errors[0]}). Delete {target}, then install again.")
    return _Receipt(receipt.get("version"), receipt.get("files", {}))


def _hash_of(path: Path) -> str | None:
    return sha256_of(path.read_bytes()) if path.is_file() else None


def _require_unedited(target: Path, written: dict[str, str], coming: dict[str, str]) -> None:
    """A file that is already what would be written, as after `cp -R` of this version, is no edit."""
    paths = {name: confined(target, name) for name in written}
    edited = [
        path for name, path in paths.items() if _hash_of(path) not in (None, written[name], coming.get(name))
    ]
    if edited:
        listing = "".join(f"\n  {path}" for path in edited)
        raise RefusalError(f"These files were edited. Save your changes, then add --force:{listing}")
