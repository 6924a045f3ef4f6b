"""Running the real commands."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from click.testing import CliRunner

from loccit._cli.root import root
from support.paths import SCRIPTS


@dataclass
class Result:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


def loccit(*arguments, cwd=None, stdin=None, expect=0):
    """Run a command in this process. `expect` is the exit status to assert, or None for any."""
    previous = Path.cwd()
    os.chdir(cwd or previous)
    try:
        result = CliRunner().invoke(root, list(map(str, arguments)), input=stdin, catch_exceptions=False)
    finally:
        os.chdir(previous)
    assert expect in (None, result.exit_code), f"exit {result.exit_code}\n{result.stdout}\n{result.stderr}"
    return Result(result.exit_code, result.stdout, result.stderr)


def spawn(*arguments, **options):
    """Start a command as its own process, for tests of kills and concurrency."""
    return subprocess.Popen(
        [sys.executable, "-m", "loccit", *map(str, arguments)],
        env={**os.environ, "PYTHONPATH": str(SCRIPTS), **options.pop("env", {})},
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8", **options},
    )


def write_tree(folder, files):
    """Create `files`, a mapping from relative paths to text or bytes, and return `folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, content in files.items():
        path = folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content if isinstance(content, bytes) else content.encode("utf-8"))
    return folder


def snapshot(folder):
    """Every file below `folder` with its bytes, to show what a command changed."""
    return {
        path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()
    }


def edit(path, old, new):
    text = path.read_text(encoding="utf-8")
    assert old in text
    path.write_text(text.replace(old, new), encoding="utf-8")
