"""The review page in a real browser. Every visit fails on a request or a console error."""

from urllib.parse import urlencode

import pytest

from support import check_judges, pack_worker
from support.browser import click, go, highlight, press, search, settle, visit
from support.commands import loccit, write_tree
from support.pack_findings import folder_of, invoice
from support.pack_packs import audited, built, dossier, stored
from support.pdfs import make_pdf
from support.review_pages import foreign_pack, reviewed

MARKUP = [
    "</script><script>window.hit = 1</script>",
    '<img src="x.png" onerror="window.hit = 1">',
    "<!--<script> <style>body { display: none }</style> <base href=other/>",
    "[click](javascript:window.hit=1) <iframe src=frame.html></iframe> &lt;b&gt;",
    "$script ${data} `touch x` $(touch y) it's \\u003c \u202eevil",
]
# The part of an element that its scrolling pane shows must be all of it, and inside the window.
IS_IN_VIEW = """element => {
    const box = element.getBoundingClientRect();
    const pane = element.closest(".text, .pages, .note").getBoundingClientRect();
    return box.height > 0 && box.top >= pane.top && box.bottom <= Math.min(pane.bottom, innerHeight);
}"""


def line_number(item, title, words):
    return next(number for number, line in pack_worker.lines_in(item[title]) if words in line)


def digest(item):
    event = {"date": "2025-02-14", "text": "The lease is made."}
    return {
        **pack_worker.digest(item),
        "timeline": [{**event, "lines": [line_number(item, "lines", "This lease is made")]}],
    }


def conflicts(item):
    sides = [line_number(item, "claims", words) for words in ("rent of EUR 2,400", "rent is EUR 2,600")]
    found = {
        "kind": "explicit",
        "subject": "Monthly rent",
        "explanation": "The rents differ.",
        "claims": sides,
    }
    return {"conflicts": [found]}


@pytest.fixture
def example(tmp_path):
    folder = dossier(tmp_path, "the baker's dossier")
    judge = check_judges.careful({"2025-02-14: The lease is made.": "This lease is made on 14 February 2025"})
    audited(folder, digest=digest, conflicts=conflicts, judge=judge)
    return folder


def test_a_click_on_any_claim_shows_its_quote(browser, example):
    claims = [claim for claim in stored(example, "claims.jsonl") if claim["source"] == "lease.md"]
    with visit(browser, reviewed(example), height=600) as page:
        click(page, "#files a[title='lease.md']")
        assert page.locator("a.claim").count() == len(claims)
        for claim in claims[::-4]:
            click(page, f"a.claim[href$={claim['id']}]")
            assert highlight(page) == claim["quote"]
            assert page.locator(".text mark.chosen").first.evaluate(IS_IN_VIEW)
            tags = page.locator("a.claim[aria-current] .tag").all_text_contents()
            assert tags == ["Quote found", *["Audited"] * bool(claim["supported"])]
        click(page, ".text mark.cited:has-text('laws of Ireland')")
        assert "laws of Ireland" in page.inner_text("a.claim[aria-current]")


def test_a_link_opens_at_its_claim_far_into_a_long_file(browser, tmp_path):
    quote = "The Buyer 😀 shall pay a fee of EUR 900 within 30 days."
    folder = write_tree(
        tmp_path / "f", {"long.txt": "Terms\n\n" + "la la\n\n" * 1500 + f"𝐀𝐁 😀 Hi. {quote} So.\n"}
    )
    built(folder)
    claim = next(claim for claim in stored(folder, "claims.jsonl") if "EUR 900" in claim["quote"])
    with visit(browser, reviewed(folder), f"#claim={claim['id']}") as page:
        assert highlight(page) == claim["quote"]
        assert page.locator(".text mark.chosen").first.evaluate(IS_IN_VIEW)
        rows = page.locator(".row").count()
        page.get_by_role("button", name="Show earlier text").click()
        assert (page.locator(".row").count(), highlight(page)) == (5 * rows, claim["quote"])
        page.locator(".strip.leads").click(position={"x": 1, "y": 3})
        assert page.locator(".row").first.inner_text().split() == ["L1", "Terms"]
        for fragment in ("#claim=gone", "#file=gone", "#claim="):
            go(page, fragment)
            assert "leads nowhere" in page.inner_text("h1")
        for fragment in ("#file=long.txt&mark=99999.5.0.1", "#view=constructor", "#search=%", "#search="):
            go(page, fragment)


def test_a_pdf_claim_is_boxed_on_its_page(browser, tmp_path):
    second = "\n" * 45 + "The Buyer shall pay a fee of EUR 900 within 30 days."
    folder = write_tree(tmp_path / "f", {"a.pdf": make_pdf("Sale Agreement\n\nThis is made today.", second)})
    built(folder)
    with visit(browser, reviewed(folder), "#file=a.pdf") as page:
        click(page, "a.claim:has-text('EUR 900') >> nth=-1")
        assert "Page 2 of 2" in page.inner_text(".pager")
        assert page.locator(".box").evaluate(IS_IN_VIEW)
        assert (
            page.locator(".paper img").evaluate("image => image.decode().then(() => image.naturalHeight)")
            > 1000
        )
        page.get_by_role("button", name="Previous page").click()
        assert page.locator(".box").count() == 0
        page.get_by_role("button", name="Text", exact=True).click()
        assert not page.is_visible(".pages")


def test_search_finds_claims_and_source_text(browser, example):
    with visit(browser, reviewed(example)) as page:
        search(page, "BAKERY cafe")
        assert "1 claim, 1 passage" in page.inner_text(".byline")
        assert page.locator("mark.hit").all_text_contents() == ["bakery", "café"] * 2
        click(page, "a.result >> nth=1")
        assert (page.inner_text("h1"), highlight(page)) == ("lease.md", "bakery")
        page.go_back()
        settle(page)
        search(page, '"cafe bakery"')
        assert "Nothing matches" in page.inner_text(".byline")
        search(page, "(fictional)")
        assert "2 passages" in page.inner_text(".byline")


def test_the_keyboard_reaches_everything(browser, example):
    with visit(browser, reviewed(example)) as page:
        press(page, "]", "]", "[")
        assert page.inner_text("h1") == "board-minutes.md"
        press(page, "j", "j", "j", "k")
        assert page.locator("a.claim").nth(1).evaluate("link => link === document.activeElement")
        assert highlight(page) in page.text_content("#announcer")
        press(page, "s")
        assert page.locator("mark.chosen:focus").count() == 1
        press(page, "s", "c")
        assert page.locator("textarea:focus").count() == 1
        press(page, "Escape", "/")
        page.keyboard.type("Ireland")
        page.wait_for_selector("a.result")
        press(page, "Enter", "Enter")
        assert "Ireland" in highlight(page)
        press(page, "?")
        page.uncheck("#use-keys")
        press(page, "Escape", "o")
        assert page.inner_text("h1") == "lease.md"


def test_the_overview_draws_each_audit_beside_its_auditors(browser, example):
    low = stored(example, "index.json")["metrics"]["red_team_ci_low"]
    with visit(browser, reviewed(example)) as page:
        red_team = page.locator(".audit", has_text="Red team")
        assert "Planted faults caught" in red_team.inner_text()
        track, interval, threshold = (
            red_team.locator(part).first.bounding_box() for part in (".track", ".interval", ".threshold")
        )
        drawn = [100 * (box["x"] - track["x"]) / track["width"] for box in (interval, threshold)]
        assert drawn == pytest.approx([low, 90], abs=0.5)


def test_findings_lead_to_their_sources(browser, example):
    with visit(browser, reviewed(example), "#view=conflicts") as page:
        sides = page.locator(".conflict", has_text="Monthly rent").locator(".passage")
        one, other = (side.bounding_box() for side in sides.all())
        assert (one["y"], one["x"] < other["x"]) == (other["y"], True)
        quotes = sides.locator("mark").all_text_contents()
        assert sorted("2,600" in quote for quote in quotes) == [False, True]
        sides.first.locator("a").click()
        settle(page)
        assert highlight(page) == quotes[0]

        click(page, "#views a:has-text('Timeline')")
        click(page, ".timeline li:has-text('14 Feb 2025') a")
        assert "14 February 2025" in highlight(page)


def test_a_total_unfolds_into_its_items(browser, tmp_path):
    folder = dossier(tmp_path)
    (folder / "board-minutes.md").unlink()  # It gives one invoice a second amount, which withholds the total.
    built(folder)
    with visit(browser, reviewed(folder)) as page:
        click(page, "#views a:has-text('Totals')")
        total = page.locator(".total", has_text="EUR 18,000").first
        assert not total.locator("table").is_visible()
        total.locator("summary").click()
        total.locator("tr", has_text="HK-1041").locator("a").click()
        settle(page)
        assert "7,200" in highlight(page)


def test_markup_in_a_pack_stays_text(browser, tmp_path):
    name = "<img src=x onerror=window.hit=1> & #a=b %41.txt"
    text = "".join(f"The Buyer shall pay EUR {n}00 for {line} today.\n\n" for n, line in enumerate(MARKUP, 1))
    folder = write_tree(tmp_path / "<b>$script<!--", {name: text, "page.pdf": make_pdf(text[:200])})

    def loud_digest(item):
        risk = {"text": "See <img src=x.png onerror=window.hit=true>", "lines": [1]}
        return {**pack_worker.digest(item), "tldr": MARKUP[2], "risks": [risk]}

    def loud_conflicts(item):
        return {
            "conflicts": [
                {"kind": "explicit", "subject": MARKUP[0], "explanation": MARKUP[1], "claims": [1, 2]}
            ]
        }

    audited(folder, digest=loud_digest, conflicts=loud_conflicts)
    claims = [f"#claim={claim['id']}" for claim in stored(folder, "claims.jsonl")]
    others = ["#view=conflicts", "#view=timeline", "#view=totals", "#" + urlencode({"search": MARKUP[1]})]
    with visit(browser, reviewed(folder)) as page:
        assert page.text_content("h1") == folder.name
        assert page.text_content(".lede").split() == [*MARKUP[2].split(), "Unjudged"]
        seen = ""
        for fragment in ["#view=overview", *others, *claims]:
            go(page, fragment)
            seen += page.text_content("main")
            assert (
                page.locator("body :is(b, iframe, style, base), main script, img:not(.paper img)").count()
                == 0
            )
            assert page.locator("a:not([href^='#'])").count() == 0
        assert all(line in seen for line in [*MARKUP, name])
        assert page.evaluate("window.hit") is None


def test_the_policy_forbids_requests_and_other_scripts(browser, tmp_path):
    folder = write_tree(tmp_path / "f", {"a.txt": "The fee is EUR 900."})
    built(folder)
    page = browser.new_page(offline=True)
    page.goto(reviewed(folder).as_uri())
    blocked = page.evaluate(
        """() => new Promise((done) => {
            const blocked = new Set();
            addEventListener("securitypolicyviolation", (event) => {
                if (blocked.add(event.effectiveDirective).size === 3) done([...blocked].sort());
            });
            setTimeout(() => done([...blocked]), 10000);
            new Image().src = "INDEX.md";
            fetch("INDEX.md").catch(() => {});
            try { document.body.innerHTML = "<b>x</b>"; } catch {}
        })"""
    )
    page.close()
    assert blocked == ["connect-src", "img-src", "require-trusted-types-for"]


def test_a_narrow_dark_window_works(browser, example):
    with visit(browser, reviewed(example), width=360, height=700, color_scheme="dark") as page:
        background = "getComputedStyle(document.body).backgroundColor"
        dark = page.evaluate(background)
        for fragment in ("#view=overview", "#view=conflicts", "#view=timeline", "#view=totals"):
            go(page, fragment)
            assert page.locator("main").evaluate("main => main.scrollWidth") <= 360
        page.click("#menu")
        click(page, "#files a[title='lease.md']")
        click(page, "a.claim:has-text('laws of Ireland')")
        assert page.locator(".text mark.chosen").evaluate(IS_IN_VIEW)
        page.get_by_role("button", name="Light theme").click()
        assert page.evaluate(background) != dark


def test_a_screen_reader_gets_landmarks_and_names(browser, example):
    with visit(browser, reviewed(example), "#file=lease.md") as page:
        click(page, "a.claim")
        nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    named = [
        (node["role"]["value"], node.get("name", {}).get("value")) for node in nodes if not node["ignored"]
    ]
    assert {"banner", "navigation", "main", "search", "status"} <= {role for role, _ in named}
    assert {("region", "Note"), ("region", "Source text"), ("heading", "lease.md")} <= set(named)
    assert all(name for role, name in named if role in ("link", "button", "image", "searchbox"))
    assert any("read but uncited" in name for role, name in named if role == "image")


def test_other_kinds_of_pack_say_what_they_are(browser, tmp_path, example):
    with visit(browser, reviewed(foreign_pack(tmp_path / "imported"))) as page:
        assert "producer-reported" in page.inner_text(".figures")
        click(page, ".file-table a")
        click(page, "a.claim:has-text('EUR 90')")
        assert highlight(page) == "The fee is EUR 90 a month."
        assert (page.locator("main .tag.found").count(), page.locator(".row.unread").count()) == (0, 2)

    with visit(browser, reviewed(foreign_pack(tmp_path / "medical", domain="medical"))) as page:
        search(page, "monthly")
        click(page, "a.result")
        assert "shows no source text" in page.inner_text(".source")

    (example / "lease.md").write_text("Void.")
    (example / "landlord-letter.txt").unlink()
    with visit(browser, reviewed(example)) as page:
        assert "2 sources changed" in page.inner_text(".banner")
        go(page, "#view=conflicts")
        assert page.locator(".conflict", has_text="Monthly rent").locator("mark").count() == 0
        for name in ("lease.md", "landlord-letter.txt"):
            go(page, f"#file={name}")
            click(page, "a.claim:has-text('monthly rent')")
            assert page.locator("a.claim[aria-current] .tag").all_text_contents() == ["Quote not found"]
            assert "It quoted" in page.inner_text(".actions")


def test_the_overview_opens_its_lists_with_the_totals_and_conflicts(browser, tmp_path):
    files = {"a.txt": invoice("A-17", "EUR 900.00"), "b.txt": invoice("A-18", "EUR 100.50")}
    sums = {"Invoices: EUR 1,000.50 (complete: 2/2": folder_of(tmp_path / "sums", files)}
    for words, folder in (sums | {"Unconfirmed conflict: ": dossier(tmp_path)}).items():
        built(folder)
        with visit(browser, reviewed(folder)) as page:
            assert words in "\n".join(page.locator("ul.digest li").all_text_contents())


def test_struck_out_words_are_shown_struck_out(browser, tmp_path):
    write_tree(tmp_path, {"terms.md": "The Buyer shall pay a deposit of ~~EUR 5,000~~ EUR 7,000 in May.\n"})
    loccit("build", tmp_path, "--yes", "--no-anchors")
    with visit(browser, reviewed(tmp_path)) as page:
        go(page, urlencode({"file": "terms.md"}))
        struck = page.locator(".text mark.is-struck")
        assert struck.inner_text() == "~~EUR 5,000~~"
        assert struck.evaluate("mark => getComputedStyle(mark).textDecorationLine") == "line-through"
