"""A claim that a later document replaces. Every party here is invented."""

import re

import pytest

from loccit._store.schema import schema_errors
from support.commands import loccit, write_tree
from support.pack_packs import audited, built, stored
from support.pack_use import asked, citing

FILES = {
    "deals/charter.md": "# Ferry charter\n\nOsier Tours must pay a daily hire of EUR 850.\n",
    "amendment_1.md": "# Amendment\n\nOsier Tours must now pay a daily hire of EUR 900 instead.\n",
}


def amended(**fields):
    def answer(item):
        old, new = (int(re.search(rf"(?m)^(\d+)\. .*{hire}", item["claims"])[1]) for hire in (850, 900))
        found = {"subject": "Hire", "explanation": "The amendment raises it.", "claims": [old, new]}
        return {"conflicts": [{**found, "replaced": [old], **fields}]}

    return answer


@pytest.mark.parametrize(
    ("fields", "label"), [({}, "Replaced by"), ({"temporary": True}, "Changed for a time by")]
)
def test_a_replaced_claim_links_to_its_replacement_and_is_no_conflict(tmp_path, fields, label):
    folder = write_tree(tmp_path / "f", FILES)
    assert audited(folder, conflicts=amended(**fields))["coverage"] == "100"
    for _ in range(2):
        note = stored(folder, "files/deals/charter.md.md")
        assert re.search(rf"850.* — {label} \[.*\]\(\.\./amendment_1\.md\.md\) → src \(L3\)", note)
        assert stored(folder, "index.json")["conflicts_count"] == 0
        assert "[amendment] Hire" in stored(folder, "CONFLICTS.md").partition("## Amendments")[2]
        assert schema_errors("stored/pack-findings", stored(folder, "findings.json")) == []
        for command in ("verify", "validate", "audit-links"):
            loccit(command, folder)
        audited(write_tree(folder, {"bell.md": "The bell must be rung in fog.\n"}))
    result = asked(folder, "Hire?", lambda order: citing(order, "EUR 850"))
    assert "Recorded change:" in result.report and result.summary["conflicts"] == []


def test_the_mark_goes_with_the_amendment(tmp_path):
    folder = write_tree(tmp_path / "f", FILES)
    audited(folder, conflicts=amended())
    (folder / "amendment_1.md").unlink()
    built(folder)
    assert "Replaced" not in stored(folder, "files/deals/charter.md.md")
