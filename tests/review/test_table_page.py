"""A table's page in a real browser, from the first cell to the signed workbook."""

import json
import os
import subprocess
import sys
from urllib.parse import urlencode

import pytest

from loccit._store.schema import schema_errors
from support.browser import Printout, click, go, highlight, press, reload, save_work, search, visit
from support.commands import edit, loccit
from support.paths import SCRIPTS
from support.pdfs import make_pdf
from support.tables import FILES, cell_of, filled, folder_with_columns


def page_of(tmp_path, files=FILES, *flags):
    folder, columns = folder_with_columns(tmp_path / "the firm's files", files)
    filled(folder, *columns, "--output", tmp_path / "table.html", *flags)
    return folder, tmp_path / "table.html"


def at(key):
    return "#" + urlencode({"cell": key})


def names(page):
    return page.locator(".grid tbody th .answer").all_text_contents()


def chosen(page):
    return page.locator(".card h2 > *").all_text_contents()


def test_a_cell_opens_its_quote_and_the_quote_its_cell(browser, tmp_path):
    _, path = page_of(tmp_path, FILES | {"damson.pdf": make_pdf("Lease\n\nfee: EUR 90")})
    with visit(browser, path) as page:
        cells = page.locator("tbody tr").first.locator("td .answer").all_text_contents()
        assert cells == ["1,200.50 EUR", "1 Mar 2027", "Yes"]
        click(page, "td a:has-text('1 Mar 2027')")
        assert highlight(page) == "ends: 1 March 2027"
        click(page, "mark.cited:has-text('consent')")
        assert chosen(page) == ["Consent", "alder.txt"]
        press(page, "ArrowDown", "ArrowLeft")
        assert (chosen(page), highlight(page)) == (["Ends", "birch.txt"], "")
        assert "The whole file was read" in page.inner_text(".card")
        go(page, at("fee/damson.pdf"))
        page.get_by_role("button", name="Page", exact=True).click()
        assert page.is_visible(".box")
        go(page, at("fee/nothing.txt"))
        assert "leads nowhere" in page.inner_text("h1")
        search(page, "1200.50")
        assert "1 cell, 1 passage" in page.inner_text(".byline")
        click(page, "a.result >> nth=1")
        assert (page.inner_text("h1"), highlight(page)) == ("alder.txt", "1,200.50")


def test_rows_are_sorted_by_value_and_filtered(browser, tmp_path):
    with visit(browser, page_of(tmp_path)[1]) as page:
        for order in (["birch", "alder", "cedar"], ["alder", "birch", "cedar"]):
            page.get_by_role("button", name="Fee").click()
            assert names(page) == [f"{name}.txt" for name in order]
        page.get_by_label("Filter by Consent").focus()
        page.get_by_label("Filter by Consent").select_option("Yes")
        assert names(page) == ["alder.txt", "cedar.txt"]
        page.get_by_label("Show the rows").select_option("To review")
        assert names(page) == ["cedar.txt"]
        assert not Printout(page).lacks("1 of 3 documents, filtered by Consent: Yes; To review")
        page.get_by_role("button", name="Show all").click()
        page.get_by_label("Filter rows").fill("may 2028")
        assert names(page) == ["cedar.txt"]
        go(page, at("fee/alder.txt"))
        assert len(names(page)) == 3


def test_a_review_by_keys_comes_back_by_the_composed_command(browser, tmp_path):
    folder, path = page_of(tmp_path, FILES, "--output", tmp_path / "table.xlsx")
    (tmp_path / "Downloads").mkdir()
    with visit(browser, path) as page:
        press(page, "n")
        assert chosen(page) == ["Consent", "birch.txt"]
        press(page, "x", "n", "c")
        page.get_by_label("The answer should be").select_option("")
        page.fill("textarea.value", "950 EUR")
        press(page, "Escape", "m")
        page.keyboard.type("=From the side letter")
        click(page, "td a")
        reload(page)
        assert (page.inner_text("#progress"), page.locator(".grid .flag").count()) == ("2 of 9", 0)
        click(page, "td a:has-text('950 EUR')")
        assert page.input_value("textarea.comment") == "=From the side letter"
        file, command = save_work(page, tmp_path / "Downloads", "O'Reviewer")
        assert schema_errors("stored/review-saved", json.loads(file.read_bytes())) == []

        # The page was written where no `loccit` is on PATH, or else where one is.
        environment = {**os.environ, "HOME": str(tmp_path), "PYTHONPATH": str(SCRIPTS)}
        arguments = command.partition(" sign-off ")[2]
        subprocess.run(
            f"'{sys.executable}' -m loccit sign-off {arguments}", shell=True, env=environment, check=True
        )
        reload(page)
        assert page.inner_text(".signing .byline") == "2 of 9 cells signed off."

    table = loccit("table", folder, "--json").json
    cell = cell_of(table, "cedar.txt", "fee")
    assert (cell["value"], cell["correction"]["reason"]) == ("950 EUR", "=From the side letter")
    assert [entry["standing"] for entry in table["sign_offs"]] == ["checked", "corrected"]
    workbook = loccit("read", tmp_path / "table.xlsx").out
    assert all(words in workbook for words in ("O'Reviewer: 1 of 3 cells", "✓ L4", "=From the side letter"))

    edit(folder / "birch.txt", "Hosting", "New hosting")
    filled(folder, "--output", path, "--output", tmp_path / "table.xlsx")
    assert "Lapsed | O'Reviewer" in loccit("read", tmp_path / "table.xlsx").out
    with visit(browser, path, at("consent/birch.txt")) as page:
        assert (page.inner_text("#progress"), page.inner_text(".signature .tag")) == ("1 of 9", "Lapsed")


def test_a_tick_in_the_browser_lapses_when_the_page_is_written_again(browser, tmp_path):
    folder, path = page_of(tmp_path)
    with visit(browser, path, at("fee/alder.txt")) as page:
        press(page, "x", "]", "x")
        edit(folder / "alder.txt", "Supply", "Sales")
        filled(folder, "--output", path)
        reload(page)
        assert (page.inner_text("#progress"), page.locator(".grid .lapsed").count()) == ("1 of 9", 1)


def test_selected_words_become_a_correction_s_quote(browser, tmp_path):
    folder, path = page_of(tmp_path)
    with visit(browser, path, at("ends/birch.txt")) as page:
        press(page, "c")
        page.get_by_label("The answer should be").select_option("unclear")
        page.locator(".row .words").first.select_text()
        page.get_by_role("button", name="Use the selected words").click()
        file, _ = save_work(page, tmp_path, "A")
    loccit("sign-off", folder, file)
    [evidence] = cell_of(loccit("table", folder, "--json").json, "birch.txt", "ends")["evidence"]
    assert evidence["quote"] == "Hosting agreement with Birch."


def test_a_browser_that_keeps_nothing_says_so(browser, tmp_path):
    with visit(browser, page_of(tmp_path)[1], at("fee/alder.txt")) as page:
        page.evaluate("() => { Storage.prototype.setItem = () => { throw new Error('full') } }")
        press(page, "x")
        assert "does not keep your work" in page.inner_text("#toast")
        file, _ = save_work(page, tmp_path, "A")
    assert [entry["checked"] for entry in json.loads(file.read_bytes())["entries"]] == [True]


def test_a_long_table_draws_what_is_in_sight_and_prints_all(browser, tmp_path):
    files = {f"{n:03}.txt": f"Deal {n}.\n\nfee: EUR {1000 - n}\n" for n in range(120)}
    with visit(browser, page_of(tmp_path, files)[1], at("fee/100.txt"), color_scheme="dark") as page:
        assert len(names(page)) < 30
        box = page.locator("a[aria-current]:not([href^='#view'])").bounding_box()
        assert 100 < box["y"] < 800
        page.locator(".grid").evaluate("grid => grid.scrollTo(0, 1e6)")
        page.get_by_role("link", name="119.txt").wait_for()
        paper = Printout(page)
        assert not paper.lacks(*(f"“fee: EUR {1000 - n}”" for n in range(120)))
        assert not paper.has_blank_sheet
        page.emulate_media(media="print")
        assert page.evaluate("getComputedStyle(document.body).color") == "rgb(32, 36, 42)"


@pytest.mark.parametrize("fragment", ["", at("fee/cedar.txt"), "#view=method", "#view=sign-off"])
def test_everything_is_within_a_narrow_window(browser, tmp_path, fragment):
    with visit(browser, page_of(tmp_path)[1], fragment, width=390, height=760) as page:
        for control in page.locator(
            ":is(#top, .toolbar, .card, .sheet) :is(a, button, select):visible"
        ).all():
            box = control.bounding_box()
            assert 0 <= box["x"] <= box["x"] + box["width"] <= 390


def test_markup_in_a_table_stays_text(browser, tmp_path):
    markup = "<img src=x onerror=window.hit=1></script> & #a=b"
    name = "<img src=x> & #a=b %41.txt"
    folder, columns = folder_with_columns(
        tmp_path, {name: f"law: {markup}\n"}, "- {id: law, question: '<b>Law</b>?'}"
    )
    filled(folder, *columns, "--output", folder / "table.html")
    with visit(browser, folder / "table.html") as page:
        click(page, "td a")
        press(page, "m")
        page.keyboard.type(markup)
        assert (highlight(page), chosen(page)[1]) == (f"law: {markup}", name)
        save_work(page, folder, markup)
        assert page.locator("main :is(img, b, script)").count() == 0
    assert len(loccit("table", folder, "--json").json["rows"]) == 1
