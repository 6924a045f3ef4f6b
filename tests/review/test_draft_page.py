"""A checked draft's page."""

import pytest

from loccit._answers.check.drafts.workflow import Check, CheckWorkflow
from support import check_judges, pack_clinic
from support.browser import Printout, click, go, highlight, press, reload, save_work, visit
from support.commands import loccit, write_tree
from support.pack_packs import built
from support.review_pages import data_of

KILN = """\
The kiln must never be opened above 200 degrees.
Glaze needs 3 coats and 12 hours.
A firing costs EUR 40, and the studio may cancel it on 2 days' notice.
The potter shall sweep the floor within 2 hours of a firing.
The studio shall repair the kiln within 14 days of a fault.
The potter may store 5 boxes in the shed.
"""
DRAFT = """\
# Notes

Glaze needs 3 coats and 12 hours. A firing costs EUR 90 (kiln.md).

- The price of clay is [***] and <b>rising</b>.
"""


@pytest.fixture
def judged(tmp_path):
    write_tree(tmp_path, {"sources/kiln.md": KILN, "sources/other.md": "Unrelated words.", "d.md": DRAFT})
    check = Check(tmp_path / "d.md", [tmp_path / "sources"], tmp_path / "d.html")
    check_judges.run_to_the_end(CheckWorkflow.start(check), check_judges.careful())
    return tmp_path / "d.html"


def test_each_statement_is_marked_beside_its_evidence(browser, judged):
    assert data_of(judged)["summary"]["files"] == [{"path": "kiln.md"}]
    with visit(browser, judged) as page:
        statements = page.locator("a.statement")
        assert [s.get_attribute("title") for s in statements.all()[1:]] == ["Supported", *["Unsupported"] * 2]
        assert "[***] and <b>rising</b>" in statements.last.inner_text()
        click(page, "a.statement:has-text('Glaze')")
        assert highlight(page) == "Glaze needs 3 coats and 12 hours"
        press(page, "n")
        assert "EUR 90 is not in kiln.md" in page.inner_text(".card")
        assert "Glaze needs" in page.inner_text(".source")
        assert not Printout(page).lacks("EUR 90 is not in kiln.md", "“Glaze needs 3 coats")


def test_a_review_of_a_draft_is_handed_on_as_a_file(browser, judged, tmp_path):
    with visit(browser, judged) as page:
        press(page, "n", "x", "m")
        page.keyboard.type("It is EUR 40.")
        file, command = save_work(page, tmp_path, "First")
    assert command == ""
    assert "is not stored" in loccit("sign-off", tmp_path, file, expect=2).err
    with visit(browser, judged, "#view=sign-off") as page:
        page.set_input_files("input[type=file]", tmp_path / "d.md")
        page.get_by_text("was not saved from this page").wait_for()
        page.set_input_files("input[type=file]", file)
        page.get_by_text("It is EUR 40.").wait_for()
        go(page, "")
        reload(page)
        click(page, "a.statement:has(.sign.done)")
        assert "First" in page.inner_text(".signature")


def test_code_alone_passes_nothing_and_replaces_only_its_own_page(browser, judged, tmp_path):
    check = ("check", tmp_path / "d.md", "--against", tmp_path / "sources", "--output")
    loccit(*check, judged, expect=1)
    with visit(browser, judged) as page:
        assert page.locator(".statement.supported").count() == 0
        assert "no statement has passed" in page.inner_text(".account")
    loccit("table", tmp_path / "sources", "--ask", "What?", "--output", tmp_path / "table.html")
    assert "is not a check's result" in loccit(*check, tmp_path / "table.html", expect=2).err


def test_medical_pages_of_a_draft_and_a_table_hold_no_source(tmp_path):
    clinic = write_tree(tmp_path / "Ottoline Fairweather", pack_clinic.FILES)
    built(clinic, "--domain", "medical")
    out = tmp_path / "out" / ".context"
    out.mkdir(parents=True)
    draft = next(text for text in pack_clinic.FILES.values() if isinstance(text, str)).split("\n")[0]
    loccit("check", "-", "--against", clinic, "--output", out / "draft.html", stdin=draft, expect=None)
    loccit("table", clinic, "--ask", "What is open?", "--output", out / "table.html", expect=None)
    assert sorted(path.name for path in out.iterdir()) == ["draft.html", "table.html"]
    assert pack_clinic.leaks(out.parent) == pack_clinic.quotations(out.parent) == []
    assert not any("Fairweather" in path.read_text("utf-8") for path in out.iterdir())
