import os
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from support import work_toy
from support.commands import loccit
from support.paths import SCRIPTS
from support.work_toy import start_toy, toy_orders, toy_result

# `behaviour` runs before an honest reply. It sees the file's `name` and how many `calls` came before.
WORKER = """
import json, os, subprocess, sys, time
from pathlib import Path
order = sys.stdin.read()
first = order.split("\\n<<<DATA ")[1].split("\\n")[1]
name, log = first[0], Path(__file__).with_name("calls")
calls = len(log.read_text()) if log.exists() else 0
with log.open("a") as stream:
    stream.write(name)
{behaviour}
print(json.dumps({{"quote": first}}))
"""


@pytest.fixture
def worker(tmp_path):
    def options(behaviour=""):
        (tmp_path / "worker.py").write_text(WORKER.format(behaviour=behaviour), encoding="utf-8")
        return ["--worker-command", shlex.join([sys.executable, "-I", str(tmp_path / "worker.py")])]

    return options


def calls(toy):
    return "".join(sorted((toy.parent / "calls").read_text(encoding="utf-8")))


def attempts(toy):
    return {name[0]: (result["state"], len(result["attempts"])) for name, result in toy_result(toy).items()}


def start(*arguments):
    command = [sys.executable, "-m", "support.work_toy", "order", "run", *map(str, arguments)]
    path = os.pathsep.join([str(SCRIPTS), str(Path(work_toy.__file__).parents[1])])
    options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
    return subprocess.Popen(command, env={**os.environ, "PYTHONPATH": path}, **options)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def test_the_extractive_worker_answers_hundreds_of_orders(toy):
    start_toy(toy, {f"{number}.txt": f"line {number}" for number in range(300)})
    assert loccit("order", "run", toy, "--worker", "extractive").out == "Quoted 300 files.\n"
    assert not (toy / ".context/.tmp-toy").exists()


def test_a_command_answers_in_parallel_and_is_recorded_as_prompt_only(toy, worker):
    meet = "while len(log.read_text()) < 3: time.sleep(0.01)"
    loccit("order", "run", toy, *worker(meet), "--jobs", 3, "--model", "mine")
    assert calls(toy) == "abc"
    [attempt] = toy_result(toy)["a.txt"]["attempts"]
    assert (attempt["worker"], attempt["isolation"], attempt["model"]) == ("command", "prompt_only", "mine")


def test_a_malformed_reply_uses_an_attempt_and_the_retry_says_why(toy, worker):
    behaviour = "if name == 'a' or (name == 'b' and 'not one JSON' not in order): print('Sure!'); sys.exit()"
    result = loccit("order", "run", toy, *worker(behaviour))
    assert attempts(toy) == {"a": ("failed", 3), "b": ("accepted", 2), "c": ("accepted", 1)}
    assert "failed after 3 attempts" in result.err


def test_a_time_out_uses_an_attempt(toy):
    start_toy(toy, {"a.txt": "a"})
    loccit("order", "run", toy, "--worker-command", "sleep 600", "--timeout", 0.1)
    assert attempts(toy) == {"a": ("failed", 3)}
    assert "within 0.1 seconds" in toy_result(toy)["a.txt"]["attempts"][0]["refused"][0]


def test_endless_output_is_cut_off(toy):
    start_toy(toy, {"a.txt": "a" * 200_000})
    loccit("order", "run", toy, "--worker-command", "yes")
    assert "printed over" in toy_result(toy)["a.txt"]["attempts"][0]["refused"][0]


def test_a_rate_limit_is_waited_out_and_uses_no_attempt(toy, worker):
    result = loccit("order", "run", toy, *worker("if not calls: sys.exit(75)"), "--max-wait", 0.2)
    assert "busy" in result.err
    assert set(attempts(toy).values()) == {("accepted", 1)}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--worker-command", "exit 75", "--max-wait", "0.1"], "rate-limited"),
        (["--worker-command", "no-such-program-here"], "cannot be run"),
        (["--worker-command", "echo out of memory >&2; exit 3"], "exit status 3: out of memory"),
        (["--worker", "claude"], "no `claude` on PATH"),
    ],
)
def test_a_broken_worker_stops_the_run_and_uses_up_nothing(toy, worker, monkeypatch, options, message):
    monkeypatch.setenv("PATH", str(toy))
    result = loccit("order", "run", toy, *options, expect=1)
    assert message in result.err
    assert "resumes" in result.err
    assert [order.attempts for order in toy_orders(toy)] == [[], [], []]
    assert loccit("order", "run", toy, *worker()).out == "Quoted 3 files.\n"


def test_a_worker_that_breaks_halfway_keeps_its_accepted_work(toy, worker):
    loccit("order", "run", toy, *worker("if calls: sys.exit(1)"), "--jobs", 1, expect=1)
    loccit("order", "run", toy, *worker())
    assert set(attempts(toy).values()) == {("accepted", 1)}
    assert calls(toy).count("a") == 1


@pytest.mark.parametrize("jobs", [1, 4])
@pytest.mark.parametrize("poison", ["a", "c"])
def test_one_order_that_always_crashes_the_worker_fails_alone(toy, worker, jobs, poison):
    loccit("order", "run", toy, *worker(f"if name == {poison!r}: sys.exit(1)"), "--jobs", jobs)
    assert attempts(toy) == {name: ("failed", 3) if name == poison else ("accepted", 1) for name in "abc"}


def test_the_budget_stops_the_run_resumably(toy, worker):
    assert "budget of 450" in loccit("order", "run", toy, *worker(), "--max-tokens", 450, expect=1).err
    spent = [attempt.sent + attempt.received for order in toy_orders(toy) for attempt in order.attempts]
    assert 0 < sum(spent) <= 450 * 4
    loccit("order", "run", toy, *worker())
    assert calls(toy) == "abc"


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupt_stops_the_workers_and_their_children(toy, worker, number):
    # The pipe reads as ended only when the worker and its child, which both hold it, are gone.
    os.mkfifo(pipe := toy.parent / "pipe")
    hold = "subprocess.run(['sh', '-c', 'echo started; sleep 600'], stdout=log.with_name('pipe').open('w'))"
    # A suite that runs in a shell's background ignores SIGINT, and the command would inherit that.
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    process = start(toy, *worker(hold), "--jobs", 1)
    signal.signal(signal.SIGINT, before)
    with pipe.open() as held:
        assert held.readline() == "started\n"
        process.send_signal(number)
        assert held.read() == ""
    assert "Traceback" not in process.communicate()[1]
    assert process.returncode == 1
    assert not any(order.attempts for order in toy_orders(toy))


def test_two_processes_do_not_both_pay_for_an_order(toy, worker):
    options = worker("while not log.with_name('go').exists(): time.sleep(0.01)")
    first = start(toy, *options)
    wait_until((toy.parent / "calls").exists)
    second = start(toy, *options)
    assert "Waiting for another" in second.stderr.readline()
    (toy.parent / "go").touch()
    assert first.communicate()[0] == "Quoted 3 files.\n"
    assert "has just ended the run" in second.communicate()[1]
    assert calls(toy) == "abc"
    assert not (toy / ".context/.tmp-toy").exists()


def test_slow_work_shows_progress_on_stderr_only(toy, worker):
    result = loccit("order", "run", toy, *worker("if name == 'c': time.sleep(2.5)"))
    assert "of 3 orders answered" in result.err
    assert result.out == "Quoted 3 files.\n"
