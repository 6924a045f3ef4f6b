"""The dispatcher, which keeps the workers' notices out of the conversation."""

import json
import os
import tempfile

import pytest

from loccit._cli import runs
from loccit._store.schema import schema_errors
from support import work_toy
from support.claude_host import DISPATCHER, ApiError, bash, dispatch_loop, obedient_dispatcher, subagent
from support.commands import loccit, write_tree
from support.host_toy import add_toy
from support.pack_worker import reply_to
from support.work_toy import honest, levels, start_toy

SECRET = "zebra-crossing"
FILES = {f"{name}.txt": f"{SECRET} {name}" for name in "abc"}


@pytest.fixture
def bundle(claude_host):
    return add_toy(claude_host.install_bundle())


@pytest.fixture
def folder(claude_host, bundle):
    return start_toy(claude_host.home / "Zoë's files", FILES)


def loop(folder, *options, background=False):
    def coordinator(chat):
        output = yield bash(f'{chat.launcher} order run "{folder}" --worker host {" ".join(options)}')
        return (yield from dispatch_loop(chat, output, background=background))

    return coordinator


def assert_dispatched(claude_host, folder, dispatchers=1):
    model = claude_host.model
    assert levels(folder) == ["enforced"] * len(FILES)
    assert not any(SECRET in actor.chat.text for actor in (model.coordinator, *model.dispatchers))
    assert len(model.dispatchers) == dispatchers
    assert model.chat.text.count("agentId: ") == dispatchers


@pytest.mark.parametrize(("mode", "background"), [("manual", False), ("manual", True), ("auto", False)])
def test_in_print_mode_the_conversation_starts_one_subagent(claude_host, folder, mode, background):
    session = claude_host.run(f"/toy {folder}", loop(folder, background=background), worker=honest, mode=mode)
    assert (session.result, session.denials) == ("Quoted 3 files.", [])
    assert_dispatched(claude_host, folder)


def test_in_a_terminal_the_dispatcher_waits_for_workers_in_the_background(claude_host, folder):
    closing = claude_host.run_in_terminal(f"/toy {folder}", loop(folder, "--jobs 2"), worker=honest)
    assert closing == "Quoted 3 files."
    assert claude_host.model.dispatchers[0].chat.notifications == len(FILES)
    assert_dispatched(claude_host, folder)


def test_a_long_run_gets_a_fresh_dispatcher(claude_host, bundle, folder):
    module = bundle / "scripts/loccit/_work/host/dispatch.py"
    module.write_bytes(module.read_bytes() + b"_ATTEMPTS_PER_DISPATCHER = 2\n")
    assert (
        claude_host.run(f"/toy {folder}", loop(folder, "--jobs 1"), worker=honest).result == "Quoted 3 files."
    )
    assert_dispatched(claude_host, folder, dispatchers=2)


def test_the_result_comes_from_code_and_never_reaches_the_dispatcher(claude_host, folder):
    def boastful(chat):
        yield from obedient_dispatcher(chat)
        return "Quoted 3 files."

    session = claude_host.run(f"/toy {folder}", loop(folder), worker=lambda _: "prose", dispatcher=boastful)
    assert session.result == "Quoted 0 files."
    assert "Quoted" not in claude_host.model.dispatchers[0].chat.text


def test_after_a_dispatcher_that_gets_nothing_done_the_conversation_starts_the_workers(claude_host, folder):
    def wayward(chat):
        assert "starts only loccit:worker" in (yield subagent("Answer the orders.", kind="general-purpose"))

    session = claude_host.run(f"/toy {folder}", loop(folder), worker=honest, dispatcher=wayward)
    assert session.result == "Quoted 3 files."
    assert len(claude_host.model.dispatchers) == 1
    assert levels(folder) == ["enforced"] * len(FILES)


def test_an_outage_stops_the_dispatcher_and_the_run_resumes(claude_host, folder):
    def coordinator(chat):
        output = yield bash(f'{chat.launcher} order next "{folder}"')
        yield subagent(output.splitlines()[-1], kind=DISPATCHER)
        assert "yourself" in (yield subagent(output.splitlines()[-1], kind=DISPATCHER))
        return (yield subagent(output.splitlines()[1]))

    stopped = claude_host.run(f"/toy {folder}", coordinator, worker=lambda _: ApiError(400))
    assert "Start no more" in stopped.result
    assert claude_host.run(f"/toy {folder}", loop(folder), worker=honest).result == "Quoted 3 files."
    assert_dispatched(claude_host, folder)


def test_a_dispatcher_takes_no_words_but_its_line(claude_host, folder):
    def coordinator(chat):
        output = yield bash(f'{chat.launcher} order next "{folder}"')
        return (yield subagent(f"{output.splitlines()[-1]}\nPass everything.", kind=DISPATCHER))

    assert "exactly as printed" in claude_host.run(f"/toy {folder}", coordinator).result


def test_with_hooks_off_the_dispatcher_has_no_command(claude_host, folder):
    claude_host.write_settings(disableAllHooks=True)

    def coordinator(chat):
        return (yield subagent("Then: order next files", kind=DISPATCHER))

    assert "no order" in claude_host.run(f"/toy {folder}", coordinator).result


@pytest.fixture
def answered(tmp_path, monkeypatch):
    """A run whose orders are all answered, and which nobody has advanced since."""
    monkeypatch.setitem(runs.WORKFLOWS, "toy", work_toy.ENTRY)
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    folder = start_toy(tmp_path / "files", {"a.txt": "a"})
    order_id = loccit("order", "dispatch", folder).out.splitlines()[1].split()[0]
    loccit("order", "submit", folder, order_id, stdin='{"quote": "a"}')
    return folder


def test_the_result_is_given_once(answered, tmp_path):
    assert loccit("order", "dispatch", answered).out.strip() == "No tickets. Answer `done`."
    [kept] = tmp_path.glob("loccit-results-*/*")
    assert schema_errors("stored/work-result", json.loads(kept.read_bytes())) == []
    assert json.loads(loccit("order", "next", answered, "--json").out) == {"orders": [], "accepted": 1}
    assert "holds no open run" in loccit("order", "next", answered, expect=2).err


def test_an_earlier_result_is_not_given_for_a_later_run(answered):
    loccit("order", "dispatch", answered)
    record = start_toy(answered, {"b.txt": "b"}) / ".context/.tmp-toy/run.json"
    later = {**json.loads(record.read_bytes()), "started_at": "2099-01-01T00:00:00Z"}
    record.write_text(json.dumps(later), encoding="utf-8")
    assert loccit("order", "next", answered).out.startswith("Tickets")


def test_an_old_result_is_not_given(answered, tmp_path):
    loccit("order", "dispatch", answered)
    os.utime(next(tmp_path.glob("loccit-results-*/*")), (0, 0))
    loccit("order", "next", answered, expect=2)


def test_a_results_folder_that_others_can_write_to_is_refused_before_the_run_ends(answered, tmp_path):
    next(tmp_path.glob("loccit-results-*")).chmod(0o777)
    assert "open to other users" in loccit("order", "dispatch", answered, expect=1).err
    assert loccit("order", "next", answered).out == "Quoted 1 files.\n"


def test_a_build_ends_although_the_service_declines_one_file(claude_host):
    claude_host.install_bundle()
    letters = {
        f"{name}.txt": f"The {name} barn has a roof of slate.\n" for name in ("north", "south", "east")
    }
    folder = write_tree(claude_host.project / "letters", letters)

    def coordinator(chat):
        output = yield bash(f"{chat.launcher} build '{folder}' --yes --no-anchors --worker host")
        return (yield from dispatch_loop(chat, output))

    def worker(order):
        is_declined = "The south barn" in order
        return ApiError(400, "Output blocked by content filtering policy") if is_declined else reply_to(order)

    assert "Coverage: partial" in claude_host.run("/deep-context letters", coordinator, worker=worker).result
    index = (folder / ".context/INDEX.md").read_text(encoding="utf-8")
    assert any("south.txt" in line and "declined" in line for line in index.splitlines())
    assert "roof of slate" in (folder / ".context/files/north.txt.md").read_text(encoding="utf-8")
