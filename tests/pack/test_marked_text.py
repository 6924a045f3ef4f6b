"""Text that is not live never reaches a pack as what a source says."""

import json
from pathlib import Path

import pytest

from loccit._pack.stages.notes.claims import check_claim
from loccit._sources.folder.volume import Volume
from loccit._sources.formats import plain
from loccit._sources.read import document_from_bytes
from support.commands import loccit
from support.orders import answer_orders
from support.pack_packs import audited
from support.pack_worker import reply_to
from support.review_pages import data_of, file_of
from support.sources_office import docx, paragraph, run

DELETED = (
    "The Tenant may use the roof. The Tenant shall pay a penalty of EUR 50,000 on 1 June 2025. Keys stay."
)
FILLER = "This sentence describes the garden. " * 40


@pytest.fixture
def folder(tmp_path):
    body = paragraph("Lease between Varnex Ltd and Quodora GmbH")
    body += paragraph(f"{run('The Tenant shall keep the flat clean. ')}<del>{run(DELETED)}</del>")
    body += paragraph(run(f"{FILLER}The Landlord shall pay a bonus of EUR 9,000. {FILLER}", "<strike/>"))
    (tmp_path / "lease.docx").write_bytes(docx(body))
    terms = "# Terms\n\nThe Buyer shall pay a deposit of ~~EUR 5,000~~ EUR 7,000 by 1 May 2025.\n"
    (tmp_path / "terms.md").write_text(terms, encoding="utf-8")
    mail = (
        "From: a@example.org\nSubject: Roof\n\nI disagree with this.\n\n> Tom shall pay EUR 4,800 for it.\n"
    )
    (tmp_path / "reply.eml").write_text(mail, encoding="utf-8")
    return tmp_path


def published(folder):
    files = [*(folder / ".context").glob("*.md"), *(folder / ".context/files").glob("*.md")]
    return "\n".join(file.read_text(encoding="utf-8") for file in files)


@pytest.mark.parametrize("with_model", [False, True])
def test_notes_and_reports_hold_only_live_words(folder, with_model):
    if with_model:
        audited(folder)
    else:
        loccit("build", folder, "--yes", "--no-anchors")
    text = published(folder)
    assert [dead for dead in ("50,000", "9,000", "5,000", "2025-06-01", "June") if dead in text] == []
    assert "deposit of EUR 7,000" in text
    assert "Left out as deleted text: ¶2." in text
    hit, *_ = loccit("search", folder, "4,800", "--json").json
    assert hit["excerpt"].endswith("[quoted from an earlier message]")
    loccit("verify", folder)
    loccit("validate", folder)


def test_an_excerpt_from_the_middle_of_dead_text_keeps_its_label(folder):
    [hit] = loccit("search", folder, "bonus", "--in", "sources", "--json").json
    assert hit["excerpt"].startswith("[struck out: …")
    assert "bonus of EUR 9,000" in hit["excerpt"]


def test_the_review_page_carries_the_marks(folder):
    loccit("build", folder, "--yes", "--no-anchors")
    data = data_of(Path(loccit("review", folder, "--json").json["path"]))
    text, *_, [[start, end, kind]] = file_of(data, "terms.md")["body"]["rows"][2]
    assert (text[start:end], kind) == ("~~EUR 5,000~~", "struck")


def test_answers_about_another_reading_of_a_file_are_not_used(folder, monkeypatch):
    """Orders and accepted claims hold offsets, which mean nothing in another text of the same file."""
    command = ("build", folder, "--yes", "--no-anchors", "--worker", "host", "--json")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Volume, "reading", "")
        earlier_release.setattr(plain, "_mark", lambda *_, **__: None)
        started = loccit(*command).json
        for order in started["orders"]:
            reply = reply_to(loccit("order", "show", started["run"], order["id"]).out)
            loccit("order", "submit", started["run"], order["id"], stdin=json.dumps(reply))
    seen = []
    answer_orders(folder / loccit(*command).json["run"], reply_to, seen=seen)
    assert "extract" in [order.stage for order in seen]
    assert "5,000" not in published(folder)


def test_an_audited_pack_whose_words_all_stand_follows_a_mended_reader_with_no_order(tmp_path, monkeypatch):
    tasks = "# Handover\n\nThe rent is EUR 2,400 a month.\n\n- [ ] The owner gave consent on 1 May 2025\n"
    (tmp_path / "tasks.md").write_text(tasks, encoding="utf-8")
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(plain, "_mark", lambda *_, **__: None)
        assert audited(tmp_path)["coverage"] == "100"
    seen = []
    built = audited(tmp_path, seen=seen)
    assert (built["changed"], built["coverage"], seen) == (True, "100", [])
    assert "its box is not ticked" in published(tmp_path)
    loccit("verify", tmp_path, "--require-full")


def test_a_caveat_says_whether_it_is_about_the_whole_quote():
    volume = Volume("a.md", "", document_from_bytes(b"- [x] Rent was paid\n- [ ] Keys were given\n", "a.md"))
    for quote, kinds in [("Keys were given", ["unticked"]), ("was paid - [ ] Keys", ["partly unticked"])]:
        assert check_claim(volume, "n", "key", {"quote": quote, "text": "So"}).marked == kinds
