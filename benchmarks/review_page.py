"""The review page of 200 files of Python's standard library, beside that of the example, in Chromium.

Each time runs from the start of navigation until the view has been drawn, in a fresh tab. The claim is the
last one of the file that has most. A table of 1,000 rows and 20 columns, which a script fills, is held
against the same example page, and against the example table's. With --pdfs, it also counts the quotes
that get a box on a page's image.
"""

import argparse
import random
import shutil
import statistics
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, measure, standard_library
from table_scale import FILLER, WORKER

sys.path[:0] = [str(ROOT / "scripts"), str(ROOT / "tests")]

from support.browser import chromium  # noqa: E402
from support.review_pages import data_of  # noqa: E402

TABLE_ROWS, TABLE_COLUMNS = 1_000, 20
ANSWERS = {"money": "EUR {n}", "date": "{day} March 2027", "yes_no": "yes", "text": "the law of Examplia"}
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


def table_page(folder, *flags):
    page = folder.with_suffix(".html")
    measure([*LOCCIT, "table", folder, *flags, "--json"])
    cost = measure([*LOCCIT, "table", folder, "--output", page, "--json"])
    print(f"{folder.name}: {page.stat().st_size / 1e6:.2f} MB, written in {cost.cpu:.1f} s of CPU")
    return page


def large_table(folder):
    """Each file has about 5,000 characters, and four answers in five."""
    kinds = {f"term{chr(ord('a') + n)}": list(ANSWERS)[n % len(ANSWERS)] for n in range(TABLE_COLUMNS)}
    folder.mkdir()
    for number in range(TABLE_ROWS):
        chance = random.Random(number)
        lines = [" ".join(chance.choices(FILLER.split(), k=18)) for _ in range(42)]
        for name, kind in kinds.items():
            answer = ANSWERS[kind].format(n=chance.randrange(100, 90_000), day=chance.randrange(2, 28))
            lines += [f"{name}: {answer}"] if chance.random() < 0.8 else []
        chance.shuffle(lines)
        (folder / f"{number:04}.txt").write_text("\n\n".join(lines), encoding="utf-8")
    asked = [f"--ask={name} ({kind}): What is the {name}?" for name, kind in kinds.items()]
    return table_page(folder, *asked, "--yes", "--worker-command", WORKER)


def table_views(page):
    """The cell is the last one that has an answer."""
    summary = data_of(page)["summary"]
    row = summary["rows"][-1]
    pairs = zip(summary["columns"], row["cells"], strict=True)
    column = [column for column, cell in pairs if cell[0] == "answered"][-1]
    cell = f"{page.as_uri()}#cell={column['id']}/{row['path']}"
    return {"grid": (page.as_uri(), ".grid td"), "cell": (cell, "mark.chosen")}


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


def times_slower(browser, title, small, large, runs):
    """By the wall clock. `small` and `large` are each an address, and something that it must show."""
    times = [[milliseconds(browser, *view) for view in (small, large)] for _ in range(runs)]
    ratios = []
    for column, clock in enumerate(("wall", "CPU")):
        one, other = (statistics.median(run[page][column] for run in times) for page in (0, 1))
        ratios.append(other / one)
        print(f"{title}, {clock}: {one:.0f} ms and {other:.0f} ms, {other / one:.1f}×", flush=True)
    return ratios[0]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=7)
    parser.add_argument("--pdfs", type=Path, metavar="FOLDER", help="a folder of PDFs; it is copied first")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name, chromium() as browser:
        scratch = Path(name)
        example = views_of(page_of(copy_of(ROOT / "examples" / "dossier", scratch)))
        large = [page_of(standard_library(scratch / "stdlib", 200)), large_table(scratch / "table")]
        library, table = views_of(large[0]), table_views(large[1])
        contracts = shutil.copytree(ROOT / "examples" / "table" / "contracts", scratch / "contracts")
        small_table = table_views(table_page(contracts))
        pairs = {
            "library, overview": (example["overview"], library["overview"]),
            "library, claim": (example["claim"], library["claim"]),
            "table, grid": (example["overview"], table["grid"]),
            "table, cell": (example["claim"], table["cell"]),
            "table against the example table, grid": (small_table["grid"], table["grid"]),
            "table against the example table, cell": (small_table["cell"], table["cell"]),
        }
        ratios = [times_slower(browser, title, *views, options.runs) for title, views in pairs.items()]
        times_slower(browser, "library, search", example["search"], library["search"], options.runs)
        if options.pdfs:
            count_boxes(page_of(copy_of(options.pdfs.resolve(), scratch / "pdfs")))
        is_small = all(page.stat().st_size < MOST_MEGABYTES * 1e6 for page in large)
    is_quick = max(ratios) <= MOST_TIMES_SLOWER
    print(f"Under {MOST_MEGABYTES} MB: {is_small}. Usable within {MOST_TIMES_SLOWER} times: {is_quick}.")
    return int(not (is_small and is_quick))


if __name__ == "__main__":
    sys.exit(main())
