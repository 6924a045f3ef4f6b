"""Finishing a pack in a real browser: signing off, finding the way back, omissions, grids and paper."""

import shlex

import pytest

from support import pack_worker
from support.browser import Printout, back, click, go, press, reload, save_work, search, visit
from support.commands import edit, loccit, write_tree
from support.pack_packs import audited, built, dossier, stored
from support.pdfs import make_pdf
from support.review_pages import data_of, reviewed
from support.sources_office import xlsx

FEE = "The Buyer shall pay a fee of EUR {:,} within 30 days."


def reviewed_files(tmp_path, files):
    built(write_tree(tmp_path / "f", files))
    return reviewed(tmp_path / "f")


def test_ticks_corrections_and_strikes_come_back_and_links_follow(browser, tmp_path):
    folder = dossier(tmp_path, "the baker's dossier")
    audited(folder)
    text = 'Rent isn\'t "$HOME" or `x`; it is EUR 2,400'
    with visit(browser, reviewed(folder), "#file=lease.md") as page:
        press(page, "n", "x")
        click(page, "a.claim:has-text('laws of Ireland')")
        struck = page.evaluate("location.hash")
        press(page, "c")
        page.get_by_label("Strike the claim").check()
        click(page, "a.claim:has-text('monthly rent')")
        corrected = page.evaluate("location.hash")
        page.get_by_role("button", name="Correct…").click()
        page.fill("textarea.value", text)
        press(page, "Escape", "]", "[", "o")
        go(page, corrected)
        assert page.input_value("textarea.value") == text
        file, command = save_work(page, tmp_path, "A")
        assert shlex.split(command)[-3:] == ["sign-off", str(folder), f"~/Downloads/{file.name}"]
        assert "1 checked, 1 corrected, 1 struck" in loccit("sign-off", folder, file).out

        go(page, corrected)
        reload(page)
        assert text in page.inner_text("a.claim[aria-current]")
        assert page.locator("a.claim[aria-current] .tag").all_text_contents() == ["Quote found", "Corrected"]
        assert page.inner_text("#progress").startswith("2 of")
        go(page, struck)
        assert "laws of Ireland" in page.inner_text("a.claim[aria-current] del")
        loccit(*shlex.split(page.inner_text(".command"))[-4:])
        assert any("laws of Ireland" in claim["text"] for claim in stored(folder, "claims.jsonl"))

        edit(folder / "lease.md", "laws of Ireland", "laws of Malta")
        reviewed(folder)
        go(page, "#view=sign-off")
        reload(page)
        assert page.inner_text("#progress").startswith("0 of")
        assert page.locator(".entries .tag:has-text('Lapsed')").count() == 2


@pytest.mark.parametrize("by_keys", [False, True])
def test_back_returns_to_the_last_result(browser, tmp_path, by_keys):
    path = reviewed_files(tmp_path, {"a.txt": "".join(f"zebra {n}\n\n" for n in range(70))})
    with visit(browser, path) as page:
        search(page, "zebra")
        page.locator("section", has_text="In the sources").get_by_role("button", name="Show more").click()
        last = page.locator("a.result").last
        top = (last.focus(), last.bounding_box()["y"])[1]
        press(page, "Enter") if by_keys else click(page, "a.result >> nth=-1")
        assert page.inner_text("h1") == "a.txt"
        back(page)
        assert ("zebra 69" in last.inner_text(), last.bounding_box()["y"]) == (True, top)
        press(page, "k")
        assert "zebra 68" in page.inner_text(":focus")


def test_back_returns_to_the_page_of_a_file(browser, tmp_path):
    pdf = make_pdf(*(f"{'Clause ' * n}\n\n{FEE.format(n)}" for n in range(1, 24)))
    with visit(browser, reviewed_files(tmp_path, {"a.pdf": pdf}), "#file=a.pdf", height=600) as page:
        for _ in range(21):
            page.get_by_role("button", name="Next page").click()
        page.locator(".text").evaluate("text => text.scrollTo(0, 500)")
        press(page, "o")
        back(page)
        assert "Page 22 of 23" in page.inner_text(".pager")
        assert page.locator(".text").evaluate("text => text.scrollTop") == 500


def test_every_cited_line_counts_and_a_key_finds_the_rest(browser, tmp_path):
    lines = [FEE.format(900), "It falls due in May.", "It is paid by transfer.", "", "Pets are banned."]
    folder = write_tree(tmp_path / "f", {"a.txt": "\n".join([*lines, "", FEE.format(5), "", "No smoking."])})

    def extract(item):
        reply = pack_worker.extract(item)
        fees = [
            {"at": at, "quote": FEE.format(n), "text": FEE.format(n)} for at, n in (("L1-L3", 900), ("L7", 5))
        ]
        return {**reply, "claims": [reply["claims"][0] | fee for fee in fees]}

    audited(folder, extract=extract, repair=lambda item: {"remove": [], "add": []})
    assert set(data_of(reviewed(folder))["summary"]["files"][0]["strip"][:64]) == {"9"}
    with visit(browser, reviewed(folder), "#file=a.txt") as page:
        assert page.locator(".row:has(mark.cited) .loc").all_text_contents()[:3] == ["L1", "L2", "L3"]
        for words in ("Pets are banned.", "No smoking.", "Pets are banned."):
            press(page, "u")
            assert page.inner_text(".row:focus .words") == words


def test_an_extractive_overview_gives_one_account(browser, tmp_path):
    with visit(browser, reviewed_files(tmp_path, {"a.txt": FEE.format(900)})) as page:
        overview = page.inner_text("main")
    assert ("Not compared" in overview, "Only code compared" in overview) == (False, True)
    assert "Coverage is not a share of the text" in overview


def test_numbers_are_found_however_grouped_and_stars_stay(browser, tmp_path):
    rebate = "The **Seller** shall pay a rebate of [***] or [**] within 10 days."
    text = f"{FEE.format(2400)}\n\n{rebate}\n\n12400.\n"
    with visit(browser, reviewed_files(tmp_path, {"a.md": text}), "#file=a.md") as page:
        assert "The Seller shall pay a rebate of [***] or [**] within" in page.inner_text(".note")
        search(page, "fee 2400")
        assert "2,400" in page.locator("mark.hit").all_text_contents()
        search(page, "12,400")
        assert page.locator("mark.hit").last.inner_text() == "12400"


def test_the_menu_gives_way_to_results_in_a_narrow_window(browser, tmp_path):
    with visit(browser, reviewed_files(tmp_path, {"a.txt": FEE.format(900)}), width=390, height=760) as page:
        assert page.locator("#top").evaluate("top => top.scrollWidth") <= 390
        page.click("#menu")
        search(page, "fee")
        assert not page.is_visible("#side")
        click(page, "a.result")
        page.get_by_role("button", name="Checked").click()
        assert page.locator(".claim .sign.done").count() == 1


def test_a_spreadsheet_is_a_grid_that_keeps_its_headings(browser, tmp_path):
    rows = [["Item", "Cost", "Note"], *([f"item{n}", n, "a | b"] for n in range(1, 500))]
    files = {"a.xlsx": xlsx({"Costs": rows}), "b.csv": "\n".join(";".join(map(str, row)) for row in rows)}
    with visit(browser, reviewed_files(tmp_path, files)) as page:
        for number in range(2):
            search(page, "item480")
            click(page, f"section:has-text('In the sources') a.result >> nth={number}")
            cells = page.locator("tr:has(mark.chosen) > *").all_text_contents()
            assert (cells[:3], len(cells)) == (["481", "item480", "480"], 4)
            headings = page.locator("tr.heading td")
            assert headings.all_text_contents() == rows[0]
            assert page.locator(".text").bounding_box()["y"] < headings.first.bounding_box()["y"] < 300
            assert page.locator("thead th").all_text_contents() == ["A", "B", "C"]


def test_a_printout_has_each_claim_beside_its_quote_and_no_blank_page(browser, tmp_path):
    text = "".join(f"{FEE.format(n)}\n\n" + "la la\n\n" * 10 for n in range(101, 141)) + "The very end."
    path = reviewed_files(tmp_path, {"long.txt": text, "other.txt": FEE.format(7)})
    claims = [claim for claim in stored(tmp_path / "f", "claims.jsonl") if claim["source"] == "long.txt"]
    with visit(browser, path, "#file=long.txt", color_scheme="dark") as page:
        paper = Printout(page)
        assert not paper.lacks(*(f"“{claim['quote']}” {claim['loc']}" for claim in claims))
        assert (paper.has_blank_sheet, paper.lacks("other.txt")) == (False, ["other.txt"])

        page.evaluate("() => { window.print = () => document.body.dataset.asked = 'yes' }")
        page.click("#show-print")
        page.get_by_label("Only long.txt").uncheck()
        page.get_by_label("whole text").check()
        page.click("#print-now")
        page.wait_for_selector("[data-asked]")
        assert not Printout(page).lacks("Coverage and gaps", "L881 The very end.", f"“{FEE.format(7)}”")
