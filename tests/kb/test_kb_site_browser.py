"""The site's search and badges, in a real browser."""

import re

import pytest

from support.browser import CHROMIUM, MISSING, chromium
from support.commands import write_tree
from support.kb_project import LEASE, RENT, SUBLET

pytestmark = pytest.mark.skipif(not CHROMIUM, reason=MISSING)
BERTHS = [f"Berth {number} belongs to the café" for number in range(1, 61)]


@pytest.fixture
def page(kb):
    """The topic's page at a telephone's width. Any error in the browser fails the test."""
    write_tree(kb.root, {"lease.txt": LEASE + "\n".join(BERTHS)})
    kb.open()
    kb.mint(RENT, claim="<img src=x onerror=alert()> </script> is the rent")
    kb.mint(SUBLET, "--confidence", "speculative")
    batch = "\n".join(f'{{"claim": "{berth}", "quote": "{berth}"}}' for berth in BERTHS)
    kb("evidence", "add", "LEASE", "--batch", "-", stdin=batch)
    kb("add", "term", "Crown", "--definition", "The local money", "--evidence", "EV-001")
    kb("add", "event", "2024", "Rent is agreed", "--evidence", "EV-001")
    kb.page("Tenants pay 4,000 crowns [EV-001].")
    kb.finish()
    kb.page("No subletting [EV-002].")
    kb("site", "build")
    trouble = []
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 390, "height": 700}, offline=True)
        page.on("pageerror", trouble.append)
        page.on("dialog", trouble.append)
        page.on("console", trouble.append)
        page.goto((kb.context / "site/kb/topics/rent/index.html").as_uri())
        yield page
    assert not trouble


def titles(page, words):
    page.fill("nav input", words)
    return page.locator("#results strong").all_text_contents()


def test_search_finds_pages_and_rows_and_nothing_withheld(page):
    page.fill("nav input", "4000")
    page.press("nav input", "Enter")
    page.wait_for_selector("#results a")
    assert titles(page, "4000") == ["rent › What It Is", "EV-001"]
    assert page.locator("#results .unjudged").count() == 2
    assert titles(page, "LOCAL money") == ["Crown"]
    assert titles(page, "sublet") == []
    assert titles(page, "<img") == ["EV-001"]
    assert page.locator("img").count() == 0
    assert len(titles(page, "cafe")) == 50
    page.click("#more")
    page.locator("#results a").last.click()
    assert page.locator(".card:target .claim").text_content() == BERTHS[-1]
    page.go_back()
    page.wait_for_selector("#results a")
    assert page.locator("#results a").count() == len(BERTHS)


def test_every_badge_is_explained_and_every_tab_fits(kb, page):
    for control in page.locator("nav a, nav input").all():
        box = control.bounding_box()
        assert 0 <= box["x"] < box["x"] + box["width"] <= 390
    with page.expect_navigation():
        page.get_by_role("link", name="Badges").click()
    site = "".join(path.read_text(encoding="utf-8") for path in (kb.context / "site").rglob("*.html"))
    assert set(re.findall(r'class="badge[^>]*>([^<]*)', site)) == set(page.locator("dt").all_text_contents())
