"""`loccit review`: what it writes, and what its marks mean."""

import base64
import json
import struct
import webbrowser
import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._pack.build import split
from loccit._review import source as review_source
from loccit._review.source import ShownSource
from loccit._sources.document import Document, Span, Unit
from support import pack_worker
from support.commands import loccit, snapshot, write_tree
from support.pack_packs import audited, built, dossier, stored
from support.pdfs import Page, make_pdf, scanned
from support.review_pages import data_of, file_of, foreign_pack, marked_text, reviewed

RENT = "The Tenant shall pay a monthly rent of EUR 2,400"
FEE = "The Buyer shall pay a fee of EUR 900 within 30 days."


def claim_with(entry, words):
    return next(c for c in entry["body"]["claims"] if words in c["text"] and c["role"] == "key")


def test_the_page_is_outside_the_pack_and_says_what_it_holds(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    before = snapshot(folder)
    result = loccit("review", folder, "--json")
    after = snapshot(folder)
    assert {name for name in after if after[name] != before.get(name)} == {".context/review.html"}
    assert "contains the text of the sources" in result.err
    assert b"It contains the text of the sources." in after[".context/review.html"][:1000]
    assert str(tmp_path).encode() not in after[".context/review.html"]
    assert result.json["quotes_found"] == result.json["claims"] == len(stored(folder, "claims.jsonl"))
    loccit("verify", folder)
    assert built(folder)["changed"] is False
    assert loccit("review", folder / ".context").out == f"{result.json['path']}\n"


def test_open_shows_the_page_or_says_that_it_cannot(tmp_path, monkeypatch):
    folder, opened = dossier(tmp_path), []
    built(folder)
    monkeypatch.setattr(webbrowser, "open", opened.append)
    assert "No browser" in loccit("review", folder, "--open").err
    assert opened == [(folder / ".context/review.html").as_uri()]


def test_refusals_lose_nothing(tmp_path):
    folder = dossier(tmp_path)
    assert "loccit build" in loccit("review", folder, expect=1).err
    assert not (folder / ".context").exists()
    built(folder)
    for budget in ("-1", "nan", "900"):
        loccit("review", folder, "--image-budget", budget, expect=2)
    page = folder / ".context/review.html"
    page.write_text("<p>My own review</p>")
    assert "Move it" in loccit("review", folder, expect=1).err
    assert page.read_text() == "<p>My own review</p>"


@given(st.lists(st.text("a é😀𝐱", max_size=6), min_size=1, max_size=4), st.data())
def test_a_mark_names_its_span_in_utf_16(lines, data):
    lines = [f"{line}." for line in lines]
    document = Document("text", [Unit(f"L{n}", line) for n, line in enumerate(lines, 1)], "test")
    ink = st.sampled_from([index for index, character in enumerate(document.text) if character != "\n"])
    start, last = sorted([data.draw(ink), data.draw(ink)])
    source = ShownSource(document)
    mark = source.mark(Span(start, last + 1))
    assert marked_text(source.to_json(), mark) == document.text[start : last + 1]


def test_found_and_audited_are_different_marks(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    summary = data_of(reviewed(folder))["summary"]
    assert all(file["found"] and not file["supported"] for file in summary["files"])
    assert all(not audit["rates"] and "not run" in audit["remark"] for audit in summary["audits"])
    assert summary["coverage"] == "partial"

    audited(folder)
    data = data_of(reviewed(folder))
    shown = {c["id"]: c["supported"] for name in data if "file-" in name for c in data[name]["claims"]}
    assert shown == {claim["id"]: claim["supported"] for claim in stored(folder, "claims.jsonl")}
    assert set(shown.values()) == {True, None}
    [rate], metrics = data["summary"]["audits"][0]["rates"], stored(folder, "index.json")["metrics"]
    assert (round(rate["low"], 1), rate["n"]) == (metrics["spot_check_ci_low"], metrics["spot_check_n"])
    assert data["summary"]["coverage"] == "100"


def test_a_lazy_auditor_earns_no_mark(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, spot_check=lambda item: {"supported": True, "issue": ""})
    summary = data_of(reviewed(folder))["summary"]
    spot_check = summary["audits"][0]
    assert (spot_check["rates"], spot_check["auditors"][0]["rate"]) == ([], 0)
    assert not any(file["supported"] for file in summary["files"])


def test_coverage_that_was_only_written_in_is_not_shown(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    manifest = stored(folder, "manifest.json")
    manifest["run"].update(coverage="100", gaps=[])
    (folder / ".context/manifest.json").write_text(json.dumps(manifest))
    summary = data_of(reviewed(folder))["summary"]
    assert summary["coverage"] == "partial"
    assert any("does not earn" in gap for gap in summary["gaps"])


def test_changed_sources_are_marked_and_quotes_are_found_again(tmp_path):
    folder = dossier(tmp_path)
    audited(folder)
    lease = folder / "lease.md"
    lease.write_text("New\n\n" + lease.read_text("utf-8").replace("EUR 2,400", "EUR 2,900"), "utf-8")
    (folder / "board-minutes.md").unlink()
    (folder / "extra.txt").write_text("More.")
    result = loccit("review", folder, "--json").json
    assert result["changed_sources"] == ["board-minutes.md", "extra.txt", "lease.md"]
    assert result["coverage"] == "partial"
    data = data_of(folder / ".context/review.html")
    entry = file_of(data, "lease.md")
    lost, moved = claim_with(entry, RENT), claim_with(entry, "The term is 36 months")
    assert (lost["found"], lost["marks"], RENT in lost["lostQuote"]) == (False, [], True)
    assert marked_text(entry["body"], moved["marks"][0]).startswith("The term is 36 months")
    assert entry["body"]["rows"][int(moved["loc"][1:]) - 1].startswith("The term is 36 months")
    assert (entry["state"], entry["supported"]) == ("changed", 0)
    assert [file_of(data, "board-minutes.md")[key] for key in ("state", "found")] == ["gone", 0]
    assert [file_of(data, "extra.txt")[key] for key in ("state", "unread")] == ["new", 100]


def test_the_strip_shows_where_the_note_is_silent_and_what_was_not_read(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", "")  # No OCR.
    files = {
        "a.txt": f"{FEE}\n\n" + "And so on.\n\n" * 60,
        "b.pdf": make_pdf(FEE, scanned("A picture of words"), FEE.replace("900", "800")),
        "c.pdf": b"%PDF-1.4 cut short",
    }
    folder = write_tree(tmp_path / "f", files)
    built(folder)
    data = data_of(reviewed(folder))
    text, scan, broken = (file_of(data, name) for name in files)
    assert (text["strip"][0], text["strip"][-1], text["unread"]) == ("9", "0", 0)
    assert [scan["strip"][cell] == "u" for cell in (10, 60, 110)] == [False, True, False]
    assert [hole[:2] for hole in scan["body"]["holes"]] == [[1, "p2"]]
    assert "image-1-2" in data
    assert (broken["state"], broken["unread"], "damaged" in broken["problem"]) == ("unreadable", 100, True)


def test_a_split_pack_is_one_page(tmp_path, monkeypatch):
    monkeypatch.setattr(split, "MAX_FILES", 4)
    folder = dossier(tmp_path)
    audited(folder, "--split")
    data = data_of(reviewed(folder))
    assert data["summary"]["parts"] > 1
    assert (data["summary"]["coverage"], len(data["summary"]["files"])) == ("100", 6)
    assert all(file["found"] == file["claims"] > 0 for file in data["summary"]["files"])


def test_an_imported_pack_is_shown_as_unchecked(tmp_path):
    data = data_of(reviewed(foreign_pack(tmp_path / "f")))
    entry = file_of(data, "terms.txt")
    assert (entry["found"], entry["strip"][-1]) == (0, "u")
    assert marked_text(entry["body"], claim_with(entry, "EUR 90")["marks"][0]) == "The fee is EUR 90 a month."
    assert claim_with(entry, "not there")["marks"] == []
    assert data["summary"]["digest"]["tldr"] == "A fee is due."
    assert "producer reports a pass rate of 95" in data["summary"]["audits"][1]["remark"]


@pytest.mark.parametrize("build", [built, audited])
def test_a_medical_page_holds_no_source_text(tmp_path, build):
    words = "The wound was dressed with gauze and is healing well."
    task = "chase the missing radiograph from the clinic across the road"
    files = {
        "visit.txt": f"{words}\n\nTODO: {task}\n\nPatient: Joachim Pellinore\n",
        "Joachim Pellinore.pdf": make_pdf(f"{words}\n\nMRN: 4471902"),
    }
    folder = write_tree(tmp_path / "Ottoline Fairweather", files)
    build(folder, "--domain", "medical")
    result = loccit("review", folder, "--json").json
    page = (folder / ".context/review.html").read_text("utf-8")
    assert (result["contains_source_text"], result["page_images"]) == (False, 0)
    assert result["quotes_found"] == result["claims"] > 0
    assert 'type="application/gzip"' not in page
    for text in (words, task, "Fairweather", "Pellinore", "4471902"):
        assert text not in page


def test_a_medical_page_keeps_claims_in_the_writers_own_words(tmp_path):
    def extract(item):
        reply = pack_worker.extract(item)
        reply["claims"][0]["text"] = "A dressing was applied to the wound, which mends."
        return reply

    folder = write_tree(tmp_path / "f", {"visit.txt": "The wound was dressed with gauze and heals well.\n"})
    lenient = {"red_team": lambda item: {"faults": [], "omissions": []}, "spot_check": lambda item: None}
    audited(folder, "--domain", "medical", extract=extract, **lenient)
    assert "A dressing was applied" in reviewed(folder).read_text("utf-8")


def test_an_imported_medical_pack_shows_no_source_either(tmp_path):
    page = reviewed(foreign_pack(tmp_path / "f", domain="medical"))
    assert data_of(page)["file-0"]["rows"] is None
    assert "Notice is 30 days" not in page.read_text("utf-8")


def test_of_a_very_long_file_the_cited_rows_are_kept(tmp_path, monkeypatch):
    monkeypatch.setattr(review_source, "WHOLE_TEXT_CHARACTERS", 500)
    folder = write_tree(tmp_path / "f", {"a.txt": "Terms\n\n" + "la\n\n" * 200 + FEE + "\n"})
    built(folder)
    entry = file_of(data_of(reviewed(folder)), "a.txt")
    assert entry["body"]["rows"][200] is None
    assert marked_text(entry["body"], claim_with(entry, "EUR 900")["marks"][0]) == FEE


def ink_of(image):
    """The dark pixels of a page's image, in percent of its width and height."""
    png = base64.b64decode(image["png"])
    width, height = struct.unpack(">II", png[16:24])
    raw, stride = zlib.decompress(png[png.index(b"IDAT") + 4 : -16]), (width + 1) // 2 + 1
    lines = ((y, raw[y * stride + 1 : (y + 1) * stride]) for y in range(height))
    return [
        (200 * x / width, 100 * y / height)
        for y, line in lines
        if min(line) < 0x30
        for x, pair in enumerate(line)
        if pair < 0x30
    ]


def is_inside(point, box, slack=0.3):
    _, left, top, width, height = box
    return (
        left - slack <= point[0] <= left + width + slack and top - slack <= point[1] <= top + height + slack
    )


@pytest.mark.parametrize(("rotate", "crop"), [(0, False), (90, False), (180, True), (270, True)])
def test_boxes_cover_the_ink_of_the_quote(tmp_path, rotate, crop):
    page = Page(rotate=f"{rotate} /CropBox [40 300 500 760]" if crop else rotate)
    folder = write_tree(tmp_path / "f", {"a.pdf": make_pdf(page.lines(FEE.replace(" of ", " of\n")))})
    built(folder)
    data = data_of(reviewed(folder))
    body, ink = data["file-0"], ink_of(data["image-0-1"])
    boxes = [box for boxes in body["boxes"].values() for box in boxes]
    assert len({tuple(box) for box in boxes}) == 2
    assert len(ink) > 200
    assert all(any(is_inside(point, box) for box in boxes) for point in ink)
    assert all(box[3] * box[4] < 120 for box in boxes)


def test_of_two_equal_paragraphs_each_gets_its_own_box(tmp_path):
    folder = write_tree(tmp_path / "f", {"a.pdf": make_pdf(f"{FEE}\n\n\nBetween them.\n\n\n{FEE}")})
    built(folder)
    claim = next(claim for claim in stored(folder, "claims.jsonl") if "EUR 900" in claim["quote"])
    tops = []
    for place in ("p1 ¶1", "p1 ¶3"):
        change = loccit(
            "correct", folder, claim["id"], "--quote", FEE, "--at", place, "--text", place, "--json"
        )
        claim = {"id": change.json["correction"]["now"]}
        body = data_of(reviewed(folder))["file-0"]
        [mark] = next(other["marks"] for other in body["claims"] if other["id"] == claim["id"])
        tops += [box[2] for box in body["boxes"][mark]]
    assert tops[1] - tops[0] == pytest.approx(100 * 6 * 13 / 792, abs=0.1)


def test_images_keep_to_their_budget_and_spare_secrets(tmp_path):
    pages = [f"Clause {n}. The Buyer shall pay EUR {n}00 within {n} days of delivery." for n in range(1, 7)]
    secret = f"{FEE}\n\nThe key is ghp_{'aB3dE6gH9j' * 4}"
    folder = write_tree(tmp_path / "f", {"a.pdf": make_pdf(*pages), "b.pdf": make_pdf(secret)})
    built(folder)

    def sizes(*flags):
        data = data_of(reviewed(folder, *flags))
        assert "secret" in data["file-1"]["noImage"]["1"]
        assert "image-1-1" not in data
        return [len(block["png"]) for name, block in data.items() if name.startswith("image")]

    every = sizes()
    some = sizes("--image-budget", sum(every) / 2e6)
    assert 0 < len(some) < len(every)
    assert sum(some) <= sum(every) / 2
    assert sizes("--image-budget", 0) == []
