"""The Chromium on PATH, driven by Playwright, for pages that are opened from disk."""

import shutil
from contextlib import contextmanager

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
MISSING = "Chromium is not on PATH"
_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]


@contextmanager
def chromium():
    from playwright.sync_api import sync_playwright

    if not CHROMIUM:
        raise SystemExit(f"{MISSING}. Install it; on Debian, with: apt-get install chromium")
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=_FLAGS)
        try:
            yield browser
        finally:
            browser.close()


@contextmanager
def visit(browser, path, fragment="", *, width=1440, height=900, **options):
    """An offline tab on the file `path`. Leaving it fails on any request, dialog, or console error."""
    context = browser.new_context(viewport={"width": width, "height": height}, offline=True, **options)
    page, address, trouble = context.new_page(), path.as_uri(), []
    page.set_default_timeout(20_000)

    def on_request(request):
        if request.url.partition("#")[0] != address and not request.url.startswith(("data:", "blob:")):
            trouble.append(f"request: {request.url}")

    def on_console(message):
        if message.type in ("error", "warning"):
            trouble.append(f"console: {message.text}")

    context.on("request", on_request)
    page.on("console", on_console)
    page.on("pageerror", lambda error: trouble.append(f"error: {error.stack}"))
    page.on("dialog", lambda dialog: (trouble.append(f"dialog: {dialog.message}"), dialog.dismiss()))
    try:
        page.goto(address + fragment)
        settle(page)
        yield page
    finally:
        context.close()
        assert not trouble, "\n".join(trouble)


def settle(page):
    """Wait until the review page has drawn the view that its address names."""
    page.evaluate(
        """() => new Promise((done, fail) => {
            const check = () => document.body.dataset.shown === location.hash
                ? done() : requestAnimationFrame(check);
            setTimeout(() => fail(new Error("the view was not drawn")), 20000);
            check();
        })"""
    )


def go(page, fragment):
    page.evaluate("fragment => { location.hash = fragment }", fragment)
    settle(page)


def click(page, selector):
    page.locator(selector).first.click()
    settle(page)


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
        settle(page)


def search(page, words):
    page.fill("#query", words)
    page.locator(".byline q").get_by_text(words, exact=True).wait_for()
    settle(page)


def highlight(page):
    return "".join(page.locator(".text mark.chosen").all_text_contents())


def reload(page):
    page.reload()
    settle(page)


def back(page):
    page.go_back()
    settle(page)


def save_work(page, folder, name):
    """Save the page's sign-offs into `folder`. Returns the file, and the command that the page composed."""
    go(page, "#view=sign-off")
    page.get_by_label("Your name").fill(name)
    with page.expect_download() as download:
        page.get_by_role("button", name="Save my work").click()
    file = folder / download.value.suggested_filename
    download.value.save_as(file)
    return file, "".join(page.locator(".command").all_text_contents())


class Printout:
    """What the browser prints. Spaces do not count, since a PDF's depend on the fonts."""

    def __init__(self, page):
        import pypdfium2

        texts = (sheet.get_textpage().get_text_range() for sheet in pypdfium2.PdfDocument(page.pdf()))
        self.sheets = ["".join(text.split()) for text in texts]
        self.has_blank_sheet = min(map(len, self.sheets)) < 100

    def lacks(self, *texts):
        return [text for text in texts if not any("".join(text.split()) in sheet for sheet in self.sheets)]
