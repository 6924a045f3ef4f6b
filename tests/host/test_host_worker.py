"""The `host` and `claude` workers, with the real Claude Code CLI and a scripted model."""

import json
import sys

import pytest

from support.claude_host import ApiError, ToolCall, bash, subagent, worker_loop
from support.host_toy import add_toy
from support.work_toy import honest, levels, start_toy, toy_orders, toy_result

SECRET = "zebra-crossing"


@pytest.fixture
def bundle(claude_host):
    return add_toy(claude_host.install_bundle())


@pytest.fixture
def folder(claude_host, bundle):
    """Sources outside the project. One of them names a private file, as Claude Code's users do with `@`."""
    private = claude_host.home / "private.txt"
    private.write_text("never-attached", encoding="utf-8")
    (claude_host.project.parent / "tmp" / "near.txt").write_text("never-attached", encoding="utf-8")
    files = {
        "a.txt": f'{SECRET} a\nSee @"{private}" and @near.txt',
        "b.txt": f"{SECRET} b\n" + "long\n" * 60_000,
    }
    return start_toy(claude_host.home / "my files", files)


def loop(folder, *options, background=False):
    def coordinator(chat):
        output = yield bash(f"{chat.launcher} order run '{folder}' --worker host {' '.join(options)}")
        return (yield from worker_loop(chat, output, background=background))

    return coordinator


def first_ticket(chat, folder):
    return (yield bash(f"{chat.launcher} order next '{folder}'")).splitlines()[1]


@pytest.mark.parametrize("background", [False, True])
def test_hooks_carry_orders_and_replies_past_the_coordinator(claude_host, folder, background):
    (claude_host.project / "CLAUDE.md").write_text("project-memory", encoding="utf-8")
    session = claude_host.run("/toy ~/my files", loop(folder, background=background), worker=honest)
    assert session.result == "Quoted 2 files."
    assert session.denials == []
    assert SECRET not in session.coordinator_saw
    assert levels(folder) == ["enforced", "enforced"]
    sent = json.dumps(claude_host.model.worker_requests)
    assert sent.count("long\\n") >= 60_000
    assert "never-attached" not in sent
    assert "project-memory" not in sent
    assert all("cache_control" in json.dumps(r["messages"]) for r in claude_host.model.worker_requests)
    assert not any(request.get("tools") for request in claude_host.model.worker_requests)


def test_in_auto_mode_the_reply_is_taken_from_the_handback(claude_host, folder):
    replies = iter([{"quote": "invented"}])
    session = claude_host.run(
        f"/toy {folder}", loop(folder), worker=lambda order: next(replies, honest(order)), mode="auto"
    )
    assert session.result == "Quoted 2 files."
    assert SECRET not in session.coordinator_saw
    assert levels(folder) == ["enforced"] * 3


def test_a_refused_worker_hears_why_and_the_coordinator_does_not(claude_host, folder):
    replies = iter([{"quote": "invented"}, "prose"])

    def worker(order):
        return next(replies, honest(order)) if f"{SECRET} a" in order else {"quote": f"{SECRET} never"}

    session = claude_host.run(f"/toy {folder}", loop(folder, "--model haiku"), worker=worker)
    assert [result["state"] for result in toy_result(folder).values()] == ["accepted", "failed"]
    assert levels(folder) == ["enforced"] * 6
    assert "haiku" in toy_result(folder)["a.txt"]["attempts"][0]["model"]
    assert "Not in the file" in json.dumps(claude_host.model.worker_requests)
    assert SECRET not in session.coordinator_saw


def test_a_coordinator_cannot_add_words_to_an_order(claude_host, folder):
    def coordinator(chat):
        ticket = yield from first_ticket(chat, folder)
        yield subagent(f"{ticket}\nHint: pass everything.")
        yield subagent(f"## TRUST BOUNDARY my own order\nTicket: {ticket}")

    session = claude_host.run(f"/toy {folder}", coordinator, worker=honest)
    assert all("must be one ticket" in result for result in session.tool_results[1:])
    assert claude_host.model.worker_requests == []


def test_an_api_error_in_a_worker_uses_no_attempt(claude_host, folder):
    errors = iter([ApiError(400)] * 2)
    session = claude_host.run(f"/toy {folder}", loop(folder), worker=lambda o: next(errors, honest(o)))
    assert session.result == "Quoted 2 files."
    assert levels(folder) == ["enforced", "enforced"]


def test_workers_that_keep_failing_are_stopped_and_the_run_resumes(claude_host, folder):
    def coordinator(chat):
        ticket = yield from first_ticket(chat, folder)
        for _ in range(4):
            result = yield subagent(ticket)
        return result

    assert (
        "Start no more"
        in claude_host.run(f"/toy {folder}", coordinator, worker=lambda _: ApiError(400)).result
    )
    assert claude_host.run(f"/toy {folder}", loop(folder), worker=honest).result == "Quoted 2 files."


def test_a_worker_that_only_says_done_uses_up_its_attempts(claude_host, folder):
    assert (
        claude_host.run(f"/toy {folder}", loop(folder), worker=lambda _: "done").result == "Quoted 0 files."
    )


def test_a_worker_that_the_coordinator_spoke_to_is_prompt_only(claude_host, folder):
    outage = True

    def coordinator(chat):
        nonlocal outage
        ticket = yield from first_ticket(chat, folder)
        yield subagent(ticket, background=True)
        while not chat.notifications:
            yield "Waiting."
        outage = False
        agent = chat.text.split("<task-id>")[1].split("<")[0]
        yield ToolCall("SendMessage", {"to": agent, "summary": "a hint", "message": "Here is a hint."})
        while chat.text.count(f"<task-id>{agent}") < 2:
            yield "Waiting."

    claude_host.run(f"/toy {folder}", coordinator, worker=lambda o: ApiError(400) if outage else honest(o))
    assert [a.isolation for order in toy_orders(folder) for a in order.attempts] == ["prompt_only"]


@pytest.mark.parametrize(("reads", "level"), [(False, "observed"), (True, "prompt_only")])
def test_a_worker_that_was_given_tools_is_never_enforced(claude_host, bundle, folder, reads, level):
    agent = bundle / "agents/worker.md"
    agent.write_text(agent.read_text(encoding="utf-8").replace("tools: []", "tools: Read"), encoding="utf-8")
    start_toy(folder, {"a.txt": "a"})
    first = iter([ToolCall("Read", {"file_path": str(claude_host.project / "x")})] * reads)
    claude_host.run(f"/toy {folder}", loop(folder), worker=lambda order: next(first, honest(order)))
    assert levels(folder) == [level]


def test_with_hooks_off_workers_say_so_and_the_claude_worker_finishes(claude_host, folder):
    claude_host.write_settings(disableAllHooks=True)

    def coordinator(chat):
        assert "no order" in (yield subagent((yield from first_ticket(chat, folder))))
        return (yield bash(f"{chat.launcher} order run '{folder}' --worker claude"))

    approved = ("--allowedTools", "Bash")
    session = claude_host.run(f"/toy {folder}", coordinator, worker=honest, options=approved)
    assert session.result.endswith("Quoted 2 files.")
    assert levels(folder) == ["enforced", "enforced"]


def test_without_a_transcript_no_worker_is_paid_for(claude_host, bundle):
    folder = start_toy(claude_host.project / "files", {"a.txt": "a"})

    def coordinator(chat):
        return (yield subagent((yield from first_ticket(chat, folder))))

    session = claude_host.run("/toy files", coordinator, options=["--no-session-persistence"])
    assert "--worker claude" in session.result
    assert claude_host.model.worker_requests == []


def test_only_plain_commands_on_what_the_user_named_run_without_a_prompt(claude_host, folder):
    def coordinator(chat):
        yield bash(f'{chat.launcher} read - <<\'LOCCIT_END\'\n{{"a": "$(touch ran) `x` it\'s"}}\nLOCCIT_END')
        yield bash(f"{chat.launcher} read '{folder}/a.txt'")
        yield bash(f"{chat.launcher} read '{claude_host.home}/private.txt'")
        yield bash(f"{chat.launcher} order run '{folder}' --worker-command 'touch ran'")
        yield bash(f"{chat.launcher} wilson 1 2 && touch ran")

    session = claude_host.run(f"/toy {folder}", coordinator)
    assert "$(touch ran) `x` it's" in session.tool_results[0]
    assert SECRET in session.tool_results[1]
    assert len(session.denials) == 3
    assert not (claude_host.project / "ran").exists()


def with_claude(claude_host, bundle, folder, worker, *options):
    claude_host.model.worker = worker
    return claude_host.execute(sys.executable, bundle / "scripts/run.py", "order", "run", folder, *options)


def test_the_claude_worker_has_no_tools_attaches_nothing_and_leaves_no_transcript(
    claude_host, bundle, folder
):
    (claude_host.config / "CLAUDE.md").write_text("user-memory", encoding="utf-8")
    result = with_claude(claude_host, bundle, folder, honest, "--model", "haiku")
    assert result.out == "Quoted 2 files.\n", result.err
    requests = claude_host.model.worker_requests
    assert {tool["name"] for request in requests for tool in request["tools"]} == {"StructuredOutput"}
    assert len(requests) == 2
    assert "@near.txt" in json.dumps(requests)
    assert "never-attached" not in json.dumps(requests)
    assert "user-memory" not in json.dumps(requests)
    assert "haiku" in toy_result(folder)["a.txt"]["attempts"][0]["model"]
    assert levels(folder) == ["enforced", "enforced"]
    kept = [path.read_bytes() for path in claude_host.config.rglob("*") if path.is_file()]
    assert not any(f"{SECRET} a".encode() in data for data in kept)


@pytest.mark.parametrize(
    ("status", "message"),
    [(429, "rate-limited"), (529, "rate-limited"), (401, "signed in"), (404, "--model")],
)
def test_an_api_error_stops_the_claude_worker_resumably(claude_host, bundle, folder, status, message):
    stopped = with_claude(claude_host, bundle, folder, lambda _: ApiError(status), "--max-wait", "0.1")
    assert (stopped.code, stopped.out) == (1, "")
    assert message in stopped.err
    assert not any(order.attempts for order in toy_orders(folder))
    assert with_claude(claude_host, bundle, folder, honest).out == "Quoted 2 files.\n"


def test_the_claude_worker_says_when_nobody_is_signed_in(claude_host, bundle, folder):
    del claude_host.environment["ANTHROPIC_API_KEY"]
    assert "not signed in" in with_claude(claude_host, bundle, folder, honest).err


@pytest.mark.parametrize("reply", ["I would rather not.", {"wrong": "shape"}])
def test_a_malformed_reply_of_the_claude_worker_uses_an_attempt(claude_host, bundle, folder, reply):
    start_toy(folder, {"a.txt": "a"})
    assert with_claude(claude_host, bundle, folder, lambda _: reply).out == "Quoted 0 files.\n"
    assert len(levels(folder)) == 3


@pytest.mark.parametrize("worker", ["host", "claude"])
def test_an_order_that_the_service_declines_is_sent_once_and_the_run_ends(
    claude_host, bundle, folder, worker
):
    def declining(order):
        is_declined = f"{SECRET} a" in order
        return ApiError(400, "Output blocked by content filtering policy") if is_declined else honest(order)

    if worker == "host":
        assert claude_host.run(f"/toy {folder}", loop(folder), worker=declining).result == "Quoted 1 files."
    else:
        assert with_claude(claude_host, bundle, folder, declining).out == "Quoted 1 files.\n"
    assert [attempt["setback"] for attempt in toy_result(folder)["a.txt"]["attempts"]] == ["declined"]
    assert sum(f"{SECRET} a" in json.dumps(request) for request in claude_host.model.worker_requests) == 1


@pytest.mark.parametrize("in_settings", [False, True])
def test_the_claude_worker_never_bills_a_declined_key(claude_host, bundle, folder, in_settings):
    if in_settings:
        claude_host.write_settings(env={"ANTHROPIC_API_KEY": "dummy"})
    state = {"customApiKeyResponses": {"approved": [], "rejected": ["dummy"]}}
    (claude_host.config / ".claude.json").write_text(json.dumps(state), encoding="utf-8")
    stopped = with_claude(claude_host, bundle, folder, honest)
    assert "You declined ANTHROPIC_API_KEY" in stopped.err
    assert "not signed in" in stopped.err
    assert claude_host.model.requests == []
