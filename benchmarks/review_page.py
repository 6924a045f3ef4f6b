"""The review page of 200 files of Python's standard library, beside that of the example, in Chromium.

Each time runs from the start of navigation until the view has been drawn, in a fresh tab. The claim is the
last one of the file that has most. With --pdfs, it also counts the quotes that get a box on a page's image.
"""

import argparse
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, measure, standard_library

sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests")]

from support.browser import chromium  # noqa: E402
from support.review_pages import data_of  # noqa: E402

MOST_MEGABYTES = 10
MOST_TIMES_SLOWER = 3
# A task queued from a frame's callback runs once that frame has been laid out and painted.
STOPWATCH = """window.drawn = new Promise((done) => new MutationObserver(
    () => requestAnimationFrame(() => setTimeout(() => done(performance.now())))
).observe(document, {subtree: true, attributeFilter: ["data-shown"]}))"""


def page_of(folder):
    measure([*LOCCIT, "build", folder, "--yes", "--no-anchors"])
    cost, page = measure([*LOCCIT, "review", folder]), folder / ".context" / "review.html"
    print(f"{folder.name}: {page.stat().st_size / 1e6:.2f} MB, written in {cost.wall:.1f} s")
    return page


def copy_of(folder, scratch):
    return shutil.copytree(folder, scratch / folder.name, ignore=shutil.ignore_patterns(".context"))


def views_of(page):
    """For each view, its address and something that it must show."""
    largest = max(data_of(page)["summary"]["files"], key=lambda file: file["claims"])
    return {
        "overview": (page.as_uri(), ".figures"),
        "claim": (f"{page.as_uri()}#claim={largest['ids'].split()[-1]}", "mark.chosen"),
        "search": (f"{page.as_uri()}#search=date", "a.result"),
    }


def milliseconds(browser, address, selector):
    """Wall time, and the CPU time of the page's thread, which a busy machine disturbs less."""
    tab = browser.new_page(viewport={"width": 1440, "height": 900}, offline=True)
    tab.add_init_script(STOPWATCH)
    tools = tab.context.new_cdp_session(tab)
    tools.send("Performance.enable", {"timeDomain": "threadTicks"})
    tab.goto(address)
    elapsed = tab.evaluate("window.drawn")
    metrics = {metric["name"]: metric["value"] for metric in tools.send("Performance.getMetrics")["metrics"]}
    if not tab.locator(selector).count():
        sys.exit(f"{address} shows no {selector}")
    tab.close()
    return elapsed, 1000 * metrics["TaskDuration"]


def count_boxes(page):
    data = data_of(page)
    bodies = [body for name, body in data.items() if name.startswith("file-") and body.get("pages")]
    boxed = [bool(body["boxes"].get(mark)) for body in bodies for c in body["claims"] for mark in c["marks"]]
    images = sum(name.startswith("image-") for name in data)
    print(f"{images} page images; {sum(boxed)} of {len(boxed)} quotes have a box")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--pdfs", type=Path, metavar="FOLDER", help="a folder of PDFs; it is copied first")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        scratch = Path(name)
        pages = (
            page_of(copy_of(ROOT / "examples" / "dossier", scratch)),
            page_of(standard_library(scratch / "stdlib", 200)),
        )
        views, ratios = [views_of(page) for page in pages], {}
        for view in views[0]:
            runs = [[milliseconds(browser, *of_page[view]) for of_page in views] for _ in range(options.runs)]
            for column, clock in enumerate(("wall", "CPU")):
                small, large = (statistics.median(run[page][column] for run in runs) for page in (0, 1))
                ratios[view, clock] = large / small
                print(
                    f"{view}, {clock}: example {small:.0f} ms, library {large:.0f} ms, {large / small:.1f}×"
                )
        if options.pdfs:
            count_boxes(page_of(copy_of(options.pdfs.resolve(), scratch / "pdfs")))
        is_small = pages[1].stat().st_size < MOST_MEGABYTES * 1e6
    is_quick = max(ratios["overview", "wall"], ratios["claim", "wall"]) <= MOST_TIMES_SLOWER
    print(f"Under {MOST_MEGABYTES} MB: {is_small}. Usable within {MOST_TIMES_SLOWER} times: {is_quick}.")
    return int(not (is_small and is_quick))


if __name__ == "__main__":
    sys.exit(main())
