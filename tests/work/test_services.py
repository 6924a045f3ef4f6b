"""The `api`, `batch` and `local` workers: the real SDKs against a stand-in on loopback."""

import json
import threading
import zipfile

import pytest

from loccit._store.schema import schema_errors
from support.commands import loccit, snapshot, spawn, write_tree
from support.model_service import KEY, Fault, Stop, after, order_in
from support.pack_worker import reply_to
from support.sources_office import docx, paragraph
from support.work_toy import honest, start_toy, toy_orders, toy_result

ALL = pytest.mark.parametrize("worker", ["api", "batch", "local"])
BUILD = ("--yes", "--no-anchors", "--json")


def run(toy, service, worker, *options, expect=0):
    return loccit("order", "run", toy, *service.options(worker), *options, expect=expect)


def attempts(toy):
    return [attempt for result in toy_result(toy).values() for attempt in result["attempts"]]


def letters(folder, count=7):
    texts = {
        f"letter{n}.txt": f"Letter {n} concerns the barn in plot {n}0.\nIts roof is mended by tenant {n}.\n"
        for n in range(count)
    }
    return write_tree(folder, texts)


@ALL
def test_a_worker_has_no_tools_and_records_what_the_service_reports(toy, service, worker):
    service.worker = honest
    assert run(toy, service, worker).err.count("Who pays") == 1
    assert {(a["worker"], a["isolation"], a["tokens"]["output"]) for a in attempts(toy)} == {
        (worker, "enforced", 10)
    }
    assert all(attempt["model"].endswith("-served") for attempt in attempts(toy))
    assert not any("tools" in request for request in service.requests)
    assert (KEY in str(service.keys_seen)) == (worker != "local")


def test_all_orders_of_a_stage_open_with_the_same_cached_text(toy, service):
    service.worker = honest
    run(toy, service, "api")
    [system] = {json.dumps(request["system"]) for request in service.requests}
    assert "cache_control" in system
    assert "Quote the file" in system


@ALL
def test_rate_limits_and_broken_replies_use_no_attempt(toy, service, worker):
    service.worker = after(
        Fault(429, retry_after=0.05), Fault(529, in_stream=True), Stop(None), Fault(500), then=honest
    )
    run(toy, service, worker)
    assert [attempt["refused"] for attempt in attempts(toy)] == [[], [], []]


def test_a_wait_longer_than_allowed_is_not_begun(toy, service):
    service.worker = lambda _: Fault(429, retry_after=3000)
    assert "asks for 3000 more" in run(toy, service, "api", expect=1).err


@pytest.mark.parametrize("worker", ["api", "batch"])
@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (Fault(401, f"invalid key {KEY}"), "did not accept ANTHROPIC_API_KEY"),
        (Fault(400, "You have reached your specified API usage limits."), "cannot pay"),
        (Fault(404), "--model"),
        (Fault(400, "unknown parameter"), "unknown parameter"),
    ],
)
def test_a_fault_that_is_no_order_s_stops_the_run_and_uses_nothing(toy, service, worker, fault, message):
    service.worker = lambda _: fault
    error = run(toy, service, worker, expect=1).err
    assert message in error
    assert KEY not in error
    assert not any(order.attempts for order in toy_orders(toy))
    service.worker = honest
    assert run(toy, service, worker).out == "Quoted 3 files.\n"


@ALL
def test_a_cut_off_reply_is_never_accepted_although_it_parses(toy, service, worker):
    start_toy(toy, {"a.txt": "a"})
    service.worker = after(Stop("max_tokens", '{"quote": "a"}'), then=honest)
    run(toy, service, worker)
    assert [attempt["setback"] for attempt in attempts(toy)] == ["unfinished", None]


@pytest.mark.parametrize("worker", ["api", "local"])
def test_a_silent_service_meets_the_time_limit(toy, service, worker):
    start_toy(toy, {"a.txt": "a"})
    released = threading.Event()
    service.worker = lambda order: released.wait(60) and honest(order)
    run(toy, service, worker, "--timeout", 0.3)
    released.set()
    assert all("within 0.3 seconds" in attempt["refused"][0] for attempt in attempts(toy))


@ALL
def test_a_pack_is_built_through_every_trouble(tmp_path, service, worker):
    folder = letters(tmp_path / "letters")
    service.worker = after(Fault(429), Stop("max_tokens"), Stop(None), Fault(529), then=reply_to)
    result = loccit("build", folder, *BUILD, *service.options(worker))
    assert (result.json["coverage"], result.json["isolation"]) == ("100", "enforced")
    assert result.err.count("Who pays") == 1
    [tokens] = result.json["usage"]["extract"]["tokens"].values()
    assert tokens["output"] == 10 * result.json["usage"]["extract"]["orders"]
    assert not any(KEY.encode() in data for data in snapshot(folder).values())
    loccit("verify", folder)


@ALL
@pytest.mark.parametrize(
    "refusal", [Stop("refusal"), Fault(400, "Output blocked by content filtering policy")]
)
def test_a_declined_file_is_named_and_the_others_are_read(tmp_path, service, worker, refusal):
    folder = letters(tmp_path / "letters")
    service.worker = lambda order: refusal if "barn in plot 30" in order else reply_to(order)
    result = loccit("build", folder, *BUILD, *service.options(worker)).json
    assert result["coverage"] != "100"
    assert any("letter3.txt" in gap and "declined" in gap for gap in result["gaps"])
    assert "tenant 2" in (folder / ".context/files/letter2.txt.md").read_text(encoding="utf-8")
    refused = [order_in(r) for r in service.requests if "barn in plot 30" in order_in(r)]
    assert len([order for order in refused if "This is order extract-" in order]) == 3


def test_without_a_key_nothing_is_started(tmp_path, service, monkeypatch):
    monkeypatch.delenv("ANTHROPIC_API_KEY")
    folder = letters(tmp_path / "letters")
    assert "ANTHROPIC_API_KEY is not set" in loccit("build", folder, *BUILD, "--worker", "api", expect=2).err
    assert not (folder / ".context").exists()


def test_who_pays_is_said_before_the_question(tmp_path, service):
    error = loccit("build", letters(tmp_path / "letters"), "--worker", "batch", stdin="no\n", expect=1).err
    assert error.index("Who pays: the account of ANTHROPIC_API_KEY, at batch prices") < error.index("Build?")
    assert service.keys_seen == set()


@pytest.mark.parametrize("moment", ["submission", "results"])
def test_a_kill_never_submits_a_batch_twice(tmp_path, service, moment):
    folder = letters(tmp_path / "letters")
    # Someone else's batch of the same size, which must be neither taken nor deleted.
    stranger = {"model": "m", "system": [{"text": ""}], "messages": [{"content": "a stranger's"}]}
    service.add_batch([{"custom_id": "theirs", "params": stranger}])

    def kill(*_):
        process.kill()
        process.wait()

    def worker(order):
        if moment == "results":
            kill()
        return "theirs" if "a stranger's" in order else reply_to(order)

    service.worker = worker
    if moment == "submission":
        service.on_submission = kill
    process = spawn("build", folder, *BUILD, "--worker", "batch")
    process.communicate()
    [record] = folder.glob(".context/.tmp-*/batches/*.json")
    assert schema_errors("stored/work-batch", json.loads(record.read_bytes())) == []
    assert loccit("build", folder, *BUILD, "--worker", "batch").json["coverage"] == "100"
    orders = [name.partition("_")[2] for batch in service.submitted for name in batch]
    assert len(orders) == len(set(orders))
    assert list(service.batches) == ["msgbatch_0"]


@pytest.mark.parametrize("status", [429, 500, 529])
def test_a_submission_is_repeated_only_if_it_made_no_batch(toy, service, status):
    service.worker, service.submission_faults, service.polls_to_end = honest, [Fault(status)], 2
    run(toy, service, "batch")
    assert list(map(len, service.submitted)) == [3]


def test_only_expired_and_failed_requests_are_asked_again(toy, service):
    service.worker = after(Stop("expired"), Fault(500), then=honest)
    run(toy, service, "batch")
    assert list(map(len, service.submitted)) == [3, 2]


def test_a_request_that_always_fails_in_a_batch_fails_alone(toy, service):
    service.worker = lambda order: Fault(500) if "b is first" in order else honest(order)
    assert run(toy, service, "batch").out == "Quoted 2 files.\n"


def test_a_service_that_fails_on_every_request_uses_up_no_order(toy, service):
    service.worker = lambda _: Fault(500)
    assert "brought no reply" in run(toy, service, "batch", expect=1).err
    assert not any(order.attempts for order in toy_orders(toy))


def test_a_cancelled_batch_stops_the_run_and_keeps_what_it_answered(toy, service):
    service.worker = after(Stop("canceled"), then=honest)
    assert "cancelled" in run(toy, service, "batch", expect=1).err
    assert sum(order.accepted for order in toy_orders(toy)) == 2


def test_batches_keep_to_their_size_and_to_the_budget(toy, service, monkeypatch):
    monkeypatch.setattr("loccit._work.workers.batch._MOST_REQUESTS", 1)
    service.worker = honest
    assert "budget of 450" in run(toy, service, "batch", "--max-tokens", 450, expect=1).err
    assert list(map(len, service.submitted)) == [1, 1]


def test_a_medical_pack_is_not_left_with_the_service(tmp_path, service):
    options = ("--domain", "medical", "--worker", "batch")
    assert "29 days" in loccit("build", letters(tmp_path / "letters"), *BUILD, *options, expect=1).err
    assert service.keys_seen == set()


@pytest.mark.parametrize("kind", ["llama.cpp", "vllm", "ollama"])
def test_orders_are_sized_to_the_context_that_the_server_reports(tmp_path, service, kind):
    lines = (f"Clause {n} says that the keeper of field {n} mends its gate each spring." for n in range(300))
    folder = write_tree(tmp_path / "long", {"deed.txt": "\n\n".join(lines)})
    service.worker, service.kind, service.context = reply_to, kind, 8192
    loccit("build", folder, *BUILD, *service.options("local"))
    assert max(len(order_in(request)) for request in service.requests) < 8192 * 3
    note = (folder / ".context/files/deed.txt.md").read_text(encoding="utf-8")
    assert all(f"field {n} mends" in note for n in range(300))


@pytest.mark.parametrize(
    ("kind", "context", "message"),
    [("other", 0, "--context-tokens"), ("ollama", 4096, "OLLAMA_CONTEXT_LENGTH")],
)
def test_an_unknown_or_tiny_context_stops_the_run(toy, service, kind, context, message):
    service.kind, service.context = kind, context
    assert message in run(toy, service, "local", expect=1).err
    assert service.requests == []


def test_an_order_is_never_cut_silently(toy, service):
    start_toy(toy, {"cut.txt": "c\n" + "word " * 3000, "huge.txt": "h\n" + "word " * 9000, "short.txt": "s"})
    service.worker, service.kind, service.true_context = honest, "other", 2048
    run(toy, service, "local", "--context-tokens", 8192)
    assert [attempt["setback"] for attempt in attempts(toy)] == ["too_long", "too_long", None]
    assert len(service.requests) == 2


def test_a_schema_that_the_server_cannot_enforce_is_left_out(toy, service):
    service.worker = lambda order: Fault(400) if "response_format" in service.requests[-1] else honest(order)
    assert run(toy, service, "local").out == "Quoted 3 files.\n"
    assert len(service.requests) == 4


def test_local_orders_pass_no_proxy_and_carry_no_other_service_s_key(toy, service, monkeypatch):
    proxy = type(service)()
    for name, value in {"NO_PROXY": "", "HTTP_PROXY": proxy.url, "OPENAI_API_KEY": "theirs"}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.lower(), value)
    service.worker = honest
    run(toy, service, "local")
    proxy.close()
    assert proxy.keys_seen == set()
    assert service.keys_seen <= {"Bearer none", None}


def test_the_estimate_counts_a_document_s_text_and_not_its_bytes(tmp_path):
    letter = docx(paragraph("The roof is mended."))
    plain = write_tree(tmp_path / "plain", {"letter.docx": letter})
    heavy = write_tree(tmp_path / "heavy", {"letter.docx": letter})
    with zipfile.ZipFile(heavy / "letter.docx", "a") as package:
        package.writestr("word/media/photo.jpeg", bytes(3_000_000))
    light, with_photo = (loccit("scan", folder, "--json").json["estimate"] for folder in (plain, heavy))
    assert with_photo["megabytes"] > 3
    assert with_photo["tokens"] == light["tokens"] < 50_000
    shown = loccit("build", heavy, "--worker", "host", stdin="no\n", expect=1).err
    assert f"about {2 * light['tokens']:,}" in shown
