"""A kill at any step, or two builds at once, leaves the old pack or the new one."""

import json
import os
import shutil
import time
from pathlib import Path

import pytest

from support import pack_worker
from support.commands import loccit, spawn, write_tree
from support.orders import parse_order
from support.pack_packs import WORKER_COMMAND, audited, built, stored

FILES = {
    f"{name}.txt": f"The {name} shall pay {n}0 euros each month.\n"
    for n, name in enumerate(["cook", "maid"], 4)
}


class Killed(BaseException):
    pass


def killed_at(step, monkeypatch, action):
    """Run `action`, stopping dead at its `step`th change to the disk. Returns whether it got that far."""
    count = 0

    def counted(real):
        def call(*arguments, **options):
            nonlocal count
            count += 1
            if count >= step:
                raise Killed
            return real(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "unlink", "rmdir"):
            patch.setattr(Path, name, counted(getattr(Path, name)))
        patch.setattr(shutil, "rmtree", counted(shutil.rmtree))
        try:
            action()
        except Killed:
            return True
    return False


def test_a_kill_at_each_step_of_publishing_leaves_the_old_pack_or_the_new(tmp_path, monkeypatch):
    original = write_tree(tmp_path / "original", FILES)
    built(original)
    (original / "maid.txt").unlink()
    write_tree(original, {"sub/valet.txt": "The valet shall pay 60 euros each month.\n"})
    states = set()
    for step in range(1, 100):
        folder = shutil.copytree(original, tmp_path / str(step))
        if not killed_at(step, monkeypatch, lambda folder=folder: built(folder)):
            break
        findings = loccit("verify", folder, "--json", expect=None).json["findings"]
        states.add("old" if findings else "new")
        assert {(f["check"], f["path"]) for f in findings if not f["check"].startswith("row")} in (
            set(),
            {("source", "maid.txt"), ("source", "sub/valet.txt")},
        )
        built(folder)
        assert loccit("verify", folder).code == 0
        assert (folder / ".context/files/sub/valet.txt.md").exists()
        assert not list(folder.glob(".context/.journal*"))
    assert states == {"old", "new"}


def test_after_a_kill_at_any_step_of_a_run_no_accepted_order_is_asked_again(tmp_path, monkeypatch):
    clean = []
    audited(write_tree(tmp_path / "clean", FILES), seen=clean)
    for step in range(1, 200, 3):
        folder, seen = write_tree(tmp_path / str(step), FILES), []
        if not killed_at(step, monkeypatch, lambda folder=folder, seen=seen: audited(folder, seen=seen)):
            break
        assert audited(folder, seen=seen)["coverage"] == "100"
        # The one reply that was being saved at the kill had not been accepted.
        assert len(seen) <= len(clean) + 1
    assert step > 20


def test_of_three_files_with_one_note_written_the_next_run_asks_for_two(tmp_path):
    folder, seen = write_tree(tmp_path / "f", {**FILES, "valet.txt": "The valet pays nothing at all.\n"}), []
    [order] = audited(folder, stop_before="extract")
    reply = pack_worker.reply_to(loccit("order", "show", folder, order.id).out)
    loccit("order", "submit", folder, order.id, "-", stdin=json.dumps({"answers": reply["answers"][:1]}))
    (folder / "maid.txt").write_text("The maid has left the house.\n")
    assert audited(folder, seen=seen)["coverage"] == "100"
    asked = [
        item.title.split(",")[0] for o in seen if o.stage == "extract" for item in pack_worker.items_of(o)
    ]
    assert asked == ["maid.txt", "valet.txt"]


@pytest.mark.skipif(os.name != "posix", reason="needs SIGKILL and a POSIX shell")
def test_a_killed_process_resumes_where_it_stopped(tmp_path):
    folder, log = write_tree(tmp_path / "f", FILES), tmp_path / "orders"
    log.mkdir()
    worker = (
        f"f=$(mktemp {log}/XXXXXX); cat > $f; grep -q 'order probe-' $f && sleep 5; {WORKER_COMMAND} < $f"
    )
    process = spawn("build", folder, "--yes", "--no-anchors", "--worker-command", worker, "--jobs", 1)
    while not any("order probe-" in path.read_text(encoding="utf-8") for path in log.iterdir()):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.1)
    process.kill()
    process.wait()
    assert not (folder / ".context/manifest.json").exists()
    answered, seen = {parse_order(path.read_text(encoding="utf-8")).stage for path in log.iterdir()}, []
    assert audited(folder, seen=seen)["coverage"] == "100"
    assert answered & {order.stage for order in seen} == {"probe"}


@pytest.mark.parametrize("worker", [[], ["--worker-command", WORKER_COMMAND]], ids=["extractive", "command"])
def test_two_builds_at_once_leave_one_valid_pack(tmp_path, worker):
    folder = write_tree(tmp_path / "f", FILES)
    processes = [spawn("build", folder, "--yes", "--no-anchors", *worker) for _ in range(2)]
    errors = [process.communicate()[1] for process in processes]
    assert 0 in [process.returncode for process in processes]
    assert not any("Traceback" in error for error in errors)
    assert loccit("verify", folder).code == 0
    assert stored(folder, "manifest.json")["run"]["coverage"] == ("100" if worker else "partial")


def test_a_token_budget_stops_the_run_resumably(tmp_path):
    folder = write_tree(tmp_path / "f", FILES)
    command = ["build", folder, "--yes", "--no-anchors", "--worker-command", WORKER_COMMAND]
    assert "--max-tokens" in loccit(*command, "--max-tokens", 3000, expect=1).err
    seen = []
    assert audited(folder, seen=seen)["coverage"] == "100"
    assert "extract" not in {order.stage for order in seen}
