"""Ingest starts from the pack of a file's folder."""

from collections import Counter

import pytest

from support import pack_packs
from support.commands import loccit, write_tree
from support.corpus_library import Worker, audit_reply, new_corpus, run_orders

BOOKS = {
    "meadow.txt": "The meadow is mown on 12 June 2024.\nThe farmer must pay EUR 300 for the hay.\n",
    "brook.txt": "The brook is dredged on 3 May 2023.\nThe miller must pay EUR 900 for the sluice.\n",
}


@pytest.fixture
def books(tmp_path):
    return write_tree(tmp_path / "books", BOOKS)


def ingest(books, name, *options, **changes):
    root, seen = new_corpus(books.parent / name), []
    result = run_orders(root, "ingest", books, *options, worker=Worker(**changes), seen=seen)
    return root, [source for source in result["sources"] if source["status"] != "skipped"], seen


def stages(seen):
    return Counter(order.stage for order in seen)


def test_an_audited_pack_saves_the_reading_and_the_audit(books):
    pack_packs.audited(books)
    _, _, afresh = ingest(books, "afresh", "--no-pack")
    root, sources, seen = ingest(books, "taken")
    assert (len(afresh), stages(afresh) - stages(seen), len(seen)) == (12, {"read": 2, "audit": 2}, 8)
    for source in sources:
        assert source["claims"] == source["from_pack"] == source["supported_in_pack"] > 0
    deep = (root / "references/meadow-papers-deep.md").read_text()
    assert '"The farmer must pay EUR 300 for the hay." [V] (L2)' in deep
    assert "Taken over from the folder's pack" in deep
    assert "Audit: 0 claims judged" in deep
    assert not loccit("corpus", "validate", "--json", cwd=root).json["findings"]
    assert "meadow" in loccit("corpus", "concepts", "meadow", cwd=root).out


def test_a_claim_that_the_pack_did_not_judge_is_audited_here(books):
    lines = [f"Field {n} yields EUR {n}50 in a wet year.\n" for n in range(1, 220)]
    write_tree(books, {f"field{n}.txt": "".join(lines[n::12]) for n in range(12)})
    pack_packs.audited(books)
    _, sources, seen = ingest(books, "taken")
    unjudged = sum(source["from_pack"] - source["supported_in_pack"] for source in sources)
    assert (unjudged > 0, stages(seen)["read"]) == (True, 0)
    assert stages(seen)["audit"] == sum(s["from_pack"] > s["supported_in_pack"] for s in sources)
    _, sources, _ = ingest(books, "lazy", audit=lambda _, order: audit_reply(order, lambda *_: True))
    assert [s["status"] for s in sources].count("held") == stages(seen)["audit"]


def test_a_file_that_has_changed_is_read_again(books):
    pack_packs.audited(books)
    write_tree(books, {"brook.txt": "The brook is never dredged, and the miller pays nothing.\n"})
    _, sources, seen = ingest(books, "taken")
    assert {s["name"]: bool(s["from_pack"]) for s in sources} == {"brook.txt": False, "meadow.txt": True}
    assert stages(seen)["read"] == 1


def test_a_pack_made_with_no_model_replaces_no_reading(books):
    pack_packs.built(books)
    _, sources, seen = ingest(books, "taken")
    assert ([source["from_pack"] for source in sources], stages(seen)["read"]) == ([0, 0], 2)


def test_a_passage_that_the_pack_leaves_silent_is_read(books):
    long_text = BOOKS["meadow.txt"] + "And so the long grass waves gently on and on.\n" * 400
    write_tree(books, {"meadow.txt": long_text})
    pack_packs.audited(books)
    _, _, seen = ingest(books, "taken")
    read = [order for order in seen if order.stage == "read" and not order.refusal]
    assert [order.sections[-1][0] for order in read] == ["Passage 1 of 1 of meadow.txt"]
