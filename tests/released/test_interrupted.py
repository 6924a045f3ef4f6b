"""A run that a release left unfinished goes on from where it stopped."""

from collections import Counter

import pytest

from support import code_read_world, corpus_library, pack_clinic, pack_worker
from support.orders import answer_orders


def stages_of(order_ids):
    return Counter(order_id.rpartition("-")[0] for order_id in order_ids)


def resume(stored, worker):
    """Give the same command again, answer its orders, and return the summary and those orders."""
    record, seen = stored.record, []
    run = stored.folder / stored.json(*record["command"], "--worker", "host")["run"]
    assert run.samefile(stored.folder / record["run"])
    end = answer_orders(run, worker, seen=seen)
    assert end.exit_code == 0
    asked = {order.id for order in seen}
    assert asked.isdisjoint(record["answered"])
    # A repeated order could come under a new ID, so each begun stage is counted as well.
    surplus = stages_of(asked) - stages_of(record["remaining"])
    assert set(surplus).isdisjoint(stages_of(record["answered"]))
    return end.summary, seen


@pytest.mark.parametrize(("case", "unread"), [("interrupted_pack_notes", 3), ("interrupted_pack_audits", 0)])
def test_a_pack_s_run(unpack, case, unread):
    pack = unpack(case)
    summary, seen = resume(pack, pack_worker.reply_to)
    assert (summary["coverage"], summary["files_scanned"]) == ("100", 6)
    assert sum(len(pack_worker.items_of(order)) for order in seen if order.stage == "extract") == unread
    pack("verify", ".", "--require-full")


def test_a_medical_pack_s_run(unpack):
    pack = unpack("interrupted_pack_medical")
    resume(pack, lambda text: pack_worker.reply_to(text, **pack_clinic.CLINICIAN))
    pack("verify", ".", "--require-full")
    assert pack_clinic.leaks(pack.folder, [*pack_clinic.IDENTIFIERS, *pack_clinic.REPORTED]) == []
    assert pack_clinic.staged(pack.folder) == []


def test_an_ingest(unpack):
    corpus = unpack("interrupted_ingest")
    summary, _ = resume(corpus, corpus_library.Worker())
    sources = {source["slug"]: (source["status"], source["claims"]) for source in summary["sources"]}
    assert sources == {"hedge-papers": ("ingested", 2), "meadow-papers": ("ingested", 2)}
    corpus("corpus", "validate")


def reword(reply):
    """A fresh scripted examiner would set its first questions again, and be sent back for others."""
    for question in reply["verification"]:
        question["question"] = question["question"].replace("case ", "case 10")
        for fact in question["required_facts"]:
            fact["fact"] += " again"


def test_a_code_read(unpack):
    skills = unpack("interrupted_code")
    summary, _ = resume(skills, code_read_world.Model().on("examiner", reword, reword))
    assert {m["name"]: m["status"] for m in summary["modules"]} == {"orders": "verified", "stock": "verified"}
    skills("code", "status", "skills")
