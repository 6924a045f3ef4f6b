"""Building packs in tests, through the real commands."""

import json
import shlex
import shutil
import sys
from pathlib import Path

from support import pack_worker
from support.commands import loccit
from support.orders import answer_orders
from support.paths import EXAMPLES

WORKER_COMMAND = shlex.join([sys.executable, pack_worker.__file__])


def dossier(tmp_path, name="dossier"):
    """A copy of the example's sources, without any pack."""
    return shutil.copytree(EXAMPLES / "dossier", tmp_path / name, ignore=shutil.ignore_patterns(".context"))


def _start(folder, flags):
    anchors = [] if any(str(flag).startswith("--anchor") for flag in flags) else ["--no-anchors"]
    is_first = not (folder / ".context" / "manifest.json").exists() or "--rebuild" in flags
    return loccit("build", folder, "--yes", *(anchors if is_first else []), *flags, "--json").json


def built(folder, *flags):
    """Build without a model, and return the command's result."""
    return _start(folder, flags)


def audited(folder, *flags, seen=None, stop_before=None, **overrides):
    """Build with the honest scripted worker, apart from the stages that `overrides` replace."""
    started = _start(folder, [*flags, "--worker", "host", "--allow-transcript"])
    if "orders" not in started:
        return started
    end = answer_orders(
        Path(started["run"]),
        lambda text: pack_worker.reply_to(text, **overrides),
        seen=seen,
        stop_before=stop_before,
    )
    return end if isinstance(end, list) else end.summary


def stored(folder, name):
    """A file of the pack: JSON and JSON lines parsed, anything else as text."""
    text = (folder / ".context" / name).read_text(encoding="utf-8")
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in text.split("\n") if line]
    return json.loads(text) if name.endswith(".json") else text


def failed_rows(folder):
    rows = loccit("verify", folder, "--json", expect=None).json["rows"]
    return {row["row"] for row in rows if not row["passed"]}
