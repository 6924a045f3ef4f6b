"""Tables and checks through the `api`, `batch` and `local` workers."""

import re

import pytest

from support import check_judges, table_worker
from support.commands import loccit, spawn, write_tree
from support.model_service import Fault, Stop, after, order_in
from support.tables import FILES, cell_of, folder_with_columns

ALL = pytest.mark.parametrize("worker", ["api", "batch", "local"])
TROUBLES = (Fault(429), Stop("max_tokens"), Stop(None), Fault(529))
FILLER = "".join(f"Clause {n} says that the keeper of field {n} mends its gate.\n\n" for n in range(600))
LEASE = """\
The Tenant shall pay the Landlord EUR 2,400 on the first day of each month.
The Landlord may inspect the flat on 2 days' notice to the Tenant.
The Tenant shall not keep a dog in the flat.
The Landlord shall return the deposit of EUR 4,800 within 30 days.
The Tenant shall air the cellar for 3 hours every 7 days.
The Landlord shall repair the roof within 14 days of a storm.
"""
STATEMENTS = [*LEASE.splitlines()[:2], "The Tenant must inspect the flat.", "The Tenant may keep a horse."]


def declining(words, worker):
    return lambda order: Stop("refusal") if words in order else worker(order)


def killed_once(service, worker, *command):
    """Start a command, and kill it when the service has its first request or batch."""
    answer = service.worker

    def kill(order=None):
        process.kill()
        process.wait()
        return Fault(529)

    service.worker = service.on_submission = kill
    process = spawn(*command, *service.options(worker))
    process.communicate()
    assert process.returncode < 0
    service.worker = answer


@ALL
def test_a_table_is_filled_through_a_kill_and_every_trouble(tmp_path, service, worker):
    folder, columns = folder_with_columns(tmp_path)
    service.worker = after(*TROUBLES, then=declining("with Birch", table_worker.reply_to))
    killed_once(service, worker, "table", folder, *columns, "--yes")
    result = loccit("table", folder, *columns, "--yes", "--json", *service.options(worker), expect=None)
    assert result.err.count("Who pays") == 1
    assert cell_of(result.json, "alder.txt", "ends")["value"] == "2027-03-01"
    assert cell_of(result.json, "birch.txt", "ends")["state"] == "unread"
    reason = cell_of(result.json, "birch.txt", "ends")["reason"]
    assert "birch.txt, because the model's service declined" in reason
    assert service.batches == {}


def test_a_table_cuts_a_long_file_to_a_small_context(tmp_path, service):
    folder, columns = folder_with_columns(tmp_path, {"alder.txt": FILLER + FILES["alder.txt"]})
    service.worker, service.context = table_worker.reply_to, 8192
    table = loccit("table", folder, *columns, "--yes", "--json", *service.options("local")).json
    assert cell_of(table, "alder.txt", "ends")["value"] == "2027-03-01"
    shown = "".join(map(order_in, service.requests))
    assert all(f"field {n} mends" in shown for n in range(600))


def judging(order):
    return check_judges.reply_to(order, check_judges.careful())


def draft_and_sources(tmp_path, filler=""):
    write_tree(tmp_path, {"draft.md": "".join(f"{line}\n\n" for line in STATEMENTS)})
    return tmp_path / "draft.md", "--against", write_tree(tmp_path / "sources", {"lease.txt": filler + LEASE})


def verdicts(report):
    return [statement["verdict"] for statement in report["statements"]]


@ALL
def test_a_draft_is_checked_through_a_kill_and_every_trouble(tmp_path, service, worker):
    command = ("check", *draft_and_sources(tmp_path), "--yes", "--json")
    service.worker = after(*TROUBLES, then=declining("keep a horse", judging))
    killed_once(service, worker, *command)
    result = loccit(*command, *service.options(worker), expect=1)
    assert result.err.count("Who pays") == 1
    assert verdicts(result.json) == ["supported", "supported", "unsupported", "unjudged"]
    assert "lease.txt: the model's service declined" in result.json["statements"][-1]["reason"]


def test_a_check_cuts_a_long_source_to_a_small_context(tmp_path, service):
    service.worker, service.context = judging, 8192
    command = ("check", *draft_and_sources(tmp_path, FILLER), "--yes", "--json")
    report = loccit(*command, *service.options("local"), expect=1).json
    assert verdicts(report) == ["supported", "supported", "unsupported", "unsupported"]
    # llama.cpp would drop a schema with a longer one.
    limits = re.findall(r"'maxLength': (\d+)", str(service.requests[0]["response_format"]))
    assert max(map(int, limits)) < 2000
    shown = "".join(map(order_in, service.requests))
    assert all(f"field {n} mends" in shown for n in range(600))
