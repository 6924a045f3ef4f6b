"""`status` on what a release stored: nothing is damaged, and nothing claims a judgement that it never had."""

import shlex

import pytest


@pytest.mark.parametrize(
    ("case", "kind", "state"),
    [
        ("code", "code skills", "unjudged"),
        ("corpus", "corpus", "unjudged"),
        ("kb", "knowledge base", "unjudged"),
        ("kb_open_pass", "knowledge base", "unfinished"),
        ("interrupted_code", "code skills", "unfinished"),
        ("interrupted_ingest", "run", "unfinished"),
        ("interrupted_pack_audits", "run", "unfinished"),
        ("pack_audited", "pack", "current"),
        ("pack_medical", "pack", "current"),
        ("pack_corrected", "pack", "partial"),
        ("pack_office", "pack", "stale"),
        ("plan", "planning context", "current"),
    ],
)
def test_the_most_urgent_item_and_its_command(unpack, case, kind, state):
    stored = unpack(case)
    status = stored.json("status", expect=int(state != "current"))
    assert (status["items"][0]["kind"], status["items"][0]["state"]) == (kind, state)
    if state != "current":
        step = status["next"].replace("--worker claude", "--worker command --worker-command false")
        assert "Usage:" not in stored(*shlex.split(step)[1:], expect=None).err


def test_a_changed_source_makes_a_knowledge_base_stale(unpack):
    stored = unpack("kb")
    for source in stored.folder.glob("sources/*.md"):
        source.write_bytes(b"Withdrawn:\n" + source.read_bytes())
    assert stored.json("status", expect=1)["items"][0]["state"] == "stale"
