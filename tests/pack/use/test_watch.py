import json
import os
import signal
import time
from types import SimpleNamespace

import pytest

from loccit._cli.pack import watch as watch_command
from loccit._pack.use import memo, watch
from support import pack_worker
from support.claude_host import bash, dispatch_loop
from support.commands import loccit, spawn, write_tree
from support.pack_packs import WORKER_COMMAND, audited, built, dossier, stored

BELL = {"bell.md": "The bell must be rung in fog.\n"}


@pytest.fixture
def pack(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    return folder


@pytest.fixture
def during_sleeps(monkeypatch):
    """Each sleep of the watch runs the next step in place of waiting, and the last is interrupted."""

    def script(*steps):
        slept, waiting = [], list(steps)

        def sleep(seconds):
            slept.append(seconds)
            if not waiting:
                raise KeyboardInterrupt
            if step := waiting.pop(0):
                step()

        for module in (watch_command, watch):
            monkeypatch.setattr(module, "time", SimpleNamespace(sleep=sleep))
        return slept

    return script


def test_changes_within_five_seconds_share_one_diff(pack, during_sleeps):
    slept = during_sleeps(
        None, lambda: write_tree(pack, BELL), (pack / "landlord-letter.txt").unlink, None, None
    )
    out = loccit("watch", pack, "--interval", 12).out
    assert slept == [12, 12, 5, 5, 12, 12]
    assert out.startswith("⟳ Change detected: bell.md, landlord-letter.txt. Running diff...\n")
    assert out.count("Change detected") == out.count("Scanned: ") == 1
    built_at = stored(pack, "manifest.json")["run"]["finished_at"]
    assert out.endswith(f"Watch mode stopped. Last build: {built_at}.\n")


def test_a_touch_or_a_write_under_context_starts_no_diff(pack, during_sleeps):
    during_sleeps(lambda: os.utime(pack / "lease.md", (1, 1)), lambda: write_tree(pack / ".context", BELL))
    assert loccit("watch", pack).out.startswith("Watch mode stopped.")


def test_build_watch_serve_builds_first_and_writes_the_server_after_each_diff(tmp_path, during_sleeps):
    folder = dossier(tmp_path)
    server = folder / ".context/server.py"
    slept = during_sleeps(lambda: (server.unlink(), write_tree(folder, BELL)), None)
    flags = ("--yes", "--no-anchors", "--watch", "--serve", "--partial-ok", "--json")
    events = list(map(json.loads, loccit("build", folder, *flags).out.splitlines()))
    assert [event.get("event") or event.get("files_scanned") or "server" for event in events] == [
        *(6, "server", "change", 7, "server", "stopped")
    ]
    assert slept[0] == 30
    assert server.exists()


def test_watch_builds_a_missing_pack_and_serves_no_partial_one_unasked(tmp_path, during_sleeps):
    folder = dossier(tmp_path)
    during_sleeps()
    result = loccit("watch", folder, "--yes", "--no-anchors", "--serve")
    assert "Scanned: 6 files" in result.out
    assert "No server was written" in result.err
    assert not (folder / ".context/server.py").exists()


def test_a_failed_diff_does_not_end_the_watch_or_repeat_at_every_poll(pack, during_sleeps):
    write_tree(pack, BELL)
    during_sleeps(None, None, None)
    result = loccit("watch", pack, "--worker-command", WORKER_COMMAND, "--max-tokens", 1)
    assert result.out.count("Change detected") == result.err.count("the watch goes on") == 1
    assert "Watch mode stopped" in result.out


def test_only_every_tenth_poll_hashes_files_whose_status_is_unchanged(pack, monkeypatch):
    later, hashed, hash_file = time.time() + 60, [], memo.hash_file
    monkeypatch.setattr(memo, "time", SimpleNamespace(time=lambda: later))
    monkeypatch.setattr(memo, "hash_file", lambda path: hashed.append(path) or hash_file(path))
    counts = []
    for _ in range(11):
        hashed.clear()
        assert loccit("watch", pack, "--once").out.startswith("no changes since 20")
        counts.append(len(hashed))
    assert counts == [6, *[0] * 8, 6, 0]


@pytest.mark.parametrize(
    "arguments",
    [
        ("watch", "--interval", 9),
        ("watch", "--worker", "host"),
        ("build", "--serve"),
        ("build", "--watch", "--worker", "host"),
    ],
)
def test_flags_that_cannot_work_are_refused(pack, arguments):
    loccit(arguments[0], pack, *arguments[1:], expect=2)


def test_a_real_process_stops_cleanly(pack):
    process = spawn("watch", pack)
    try:
        assert process.stderr.readline().startswith("Watching")
        process.send_signal(signal.SIGTERM)
        out, err = process.communicate(timeout=60)
    finally:
        process.kill()
    assert (process.returncode, err) == (0, "")
    assert out.startswith("Watch mode stopped. Last build: 20")


def test_one_poll_in_a_conversation_runs_the_diff_through_tickets(claude_host):
    claude_host.install_bundle()
    folder = dossier(claude_host.project)
    audited(folder)
    write_tree(folder, BELL)

    def coordinator(chat):
        poll = bash(f"{chat.launcher} watch '{folder}' --once --worker host")
        yield from dispatch_loop(chat, (yield poll))
        return (yield poll)

    session = claude_host.run("/deep-context-watch dossier", coordinator, worker=pack_worker.reply_to)
    assert session.denials == []
    assert "⟳ Change detected: bell.md. Running diff..." in session.tool_results[0]
    assert session.result.startswith("no changes since")
