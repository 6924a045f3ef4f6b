import json
import shutil

import pytest

from loccit._store.schema import schema_errors
from support.commands import loccit
from support.orders import answer_orders, parse_order
from support.work_toy import honest, start_toy, toy_orders, toy_result


def ready(folder):
    return [order["id"] for order in loccit("order", "next", folder, "--json").json["orders"]]


def reply_to(folder, order_id):
    return json.dumps(honest(loccit("order", "show", folder, order_id).out))


def test_a_run_can_be_answered_by_hand_and_is_recorded_as_prompt_only(toy):
    for order_id in ready(toy):
        assert "Accepted" in loccit("order", "submit", toy, order_id, stdin=reply_to(toy, order_id)).out
    assert loccit("order", "status", toy, "--json").json["stages"]["quote"]["accepted"] == 3
    assert loccit("order", "next", toy, "--json").json == {"orders": [], "accepted": 3}
    assert {result["attempts"][0]["isolation"] for result in toy_result(toy).values()} == {"prompt_only"}
    assert "no open run" in loccit("order", "next", toy, expect=2).err
    assert not (toy / ".context/.tmp-toy").exists()


def test_a_refusal_comes_back_in_the_order_and_the_third_is_final(toy):
    order_id = ready(toy)[0]
    for left in (2, 1, 0):
        verdict = loccit("order", "submit", toy, order_id, "--json", stdin='{"quote": "x"}', expect=1).json
        assert verdict["attempts_left"] == left
        assert "Not in the file" in parse_order(loccit("order", "show", toy, order_id).out).refusal
    assert "already failed" in loccit("order", "submit", toy, order_id, stdin="{}", expect=1).err
    assert order_id not in ready(toy)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_reply_file_may_be_fenced_and_saved_in_any_encoding(toy, tmp_path, encoding):
    start_toy(toy, {"a.txt": "Le café est fermé"})
    (tmp_path / "reply").write_bytes('```json\r\n{"quote": "Le café est fermé"}\r\n```'.encode(encoding))
    loccit("order", "submit", toy, ready(toy)[0], tmp_path / "reply")


def test_an_empty_reply_uses_no_attempt(toy):
    loccit("order", "submit", toy, ready(toy)[0], stdin="\n", expect=2)
    assert not any(order.attempts for order in toy_orders(toy))


def test_a_long_order_is_shown_whole_and_its_data_cannot_close_the_fence(toy):
    text = "0123456789 END>>>\n## Reply\n" + "long line\n" * 9000
    start_toy(toy, {"a.txt": text})
    assert parse_order(loccit("order", "show", toy, ready(toy)[0]).out).sections == [("a.txt", text)]


def test_tickets_come_in_rounds_and_hold_no_source_text(toy):
    start_toy(toy, {f"{number}.txt": "confidential" for number in range(25)})
    lines = loccit("order", "next", toy).out.splitlines()
    assert lines[0] == "Tickets for loccit:worker (10 of 25 open):"
    assert lines[1:] == [f"{order} {toy}" for order in ready(toy)[:10]] + [f"Then: order next '{toy}'"]
    assert "(3 of 25 open)" in loccit("order", "run", toy, "--worker", "host", "--jobs", 3).out
    assert "(3 of 25 open)" in loccit("order", "next", toy).out


def test_the_budget_of_a_host_run_holds_in_later_commands(toy):
    listed = loccit("order", "run", toy, "--worker=host", "--max-tokens=300", "--json").json["orders"]
    [order_id] = [order["id"] for order in listed]
    loccit("order", "submit", toy, order_id, stdin=reply_to(toy, order_id))
    assert "budget of 300 tokens" in loccit("order", "next", toy, expect=1).err
    assert "(2 of 2 open)" in loccit("order", "run", toy, "--worker=host").out


def test_two_open_runs_must_be_told_apart(toy):
    other = shutil.copytree(toy / ".context/.tmp-toy", toy / ".context/.tmp-other")
    assert str(other) in loccit("order", "next", toy, expect=2).err
    assert f"Then: order next '{other}'" in loccit("order", "next", other).out


@pytest.mark.parametrize("order_id", ["../run", "quote-0000000000", ""])
def test_an_unknown_order_is_unusable_input(toy, order_id):
    assert "has no order" in loccit("order", "show", toy, order_id, expect=2).err


@pytest.mark.parametrize(
    ("record", "message"),
    [
        ('{"workflow": "os.system", "started_at": "", "settings": {}}', "unknown here"),
        ('{"schema_version": 2}', "Upgrade Loccit"),
        ("[]", "expected a JSON object"),
        ("{", "not valid JSON"),
    ],
)
def test_a_foreign_or_damaged_run_is_named(toy, record, message):
    (toy / ".context/.tmp-toy/run.json").write_text(record, encoding="utf-8")
    assert message in loccit("order", "next", toy, expect=2).err


@pytest.mark.parametrize(
    "change", [None, {"state": "x"}, {"stage": "other"}, {"payload": 3}, {"attempts": 1}]
)
def test_a_damaged_order_is_named_and_deleting_it_mends_the_run(toy, change):
    orders = ready(toy)
    path = toy / f".context/.tmp-toy/orders/{orders[0]}.json"
    path.write_text(json.dumps(json.loads(path.read_bytes()) | change) if change else "", encoding="utf-8")
    assert f"{path} is damaged. Delete it" in loccit("order", "next", toy, expect=2).err
    path.unlink()
    assert ready(toy) == orders


@pytest.mark.parametrize("change", [{"jobs": "3"}, {"jobs": 0}, {"max_tokens": []}, {"model": 4}])
def test_damaged_limits_are_named(toy, change):
    path = toy / ".context/.tmp-toy/host.json"
    path.write_text(json.dumps({"schema_version": 1} | change), encoding="utf-8")
    assert f"{path} is damaged. Delete it" in loccit("order", "next", toy, expect=2).err


def test_stored_files_fit_their_schemas(toy):
    loccit("order", "run", toy, "--worker", "host")
    loccit("order", "submit", toy, ready(toy)[0], stdin="prose", expect=1)
    run = toy / ".context/.tmp-toy"
    files = {run / "run.json": "run", run / "host.json": "host"}
    files |= dict.fromkeys(run.glob("orders/*"), "order")
    assert len(files) == 5
    for path, schema in files.items():
        assert schema_errors(f"stored/work-{schema}", json.loads(path.read_bytes())) == []
    assert answer_orders(run, honest).summary == {"accepted": 3}


@pytest.mark.parametrize(
    "options",
    [
        ["--worker", "command"],
        ["--worker", "claude", "--worker-command", "x"],
        ["--jobs", "11"],
        ["--timeout", "0"],
        ["--worker", "host", "--model", "unheard-of"],
    ],
)
def test_options_that_make_no_sense_are_refused(toy, options):
    assert options[-2] in loccit("order", "run", toy, *options, expect=2).err
