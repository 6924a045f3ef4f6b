"""Tables and checks through the `api`, `batch` and `local` workers."""

import pytest

from support import table_worker
from support.commands import loccit, spawn
from support.model_service import Fault, Stop, after, order_in
from support.tables import FILES, cell_of, folder_with_columns

ALL = pytest.mark.parametrize("worker", ["api", "batch", "local"])
TROUBLES = (Fault(429), Stop("max_tokens"), Stop(None), Fault(529))
FILLER = "".join(f"Clause {n} says that the keeper of field {n} mends its gate.\n\n" for n in range(600))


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
    assert service.batches == {}


def test_a_table_cuts_a_long_file_to_a_small_context(tmp_path, service):
    folder, columns = folder_with_columns(tmp_path, {"alder.txt": FILLER + FILES["alder.txt"]})
    service.worker, service.context = table_worker.reply_to, 8192
    table = loccit("table", folder, *columns, "--yes", "--json", *service.options("local")).json
    assert cell_of(table, "alder.txt", "ends")["value"] == "2027-03-01"
    shown = "".join(map(order_in, service.requests))
    assert all(f"field {n} mends" in shown for n in range(600))
