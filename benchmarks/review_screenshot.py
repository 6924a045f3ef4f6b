"""Take docs/review.png and docs/table.png from copies of the examples."""

import argparse
import io
import shutil
import sys
import tempfile
from pathlib import Path

from PIL import Image

from _measure import LOCCIT, ROOT, measure

sys.path.insert(0, str(ROOT / "tests"))

from support.browser import chromium, click, visit

WINDOW = {"width": 1280, "height": 720, "device_scale_factor": 1.5}


def copy_of(folder, scratch):
    return shutil.copytree(folder, Path(scratch) / folder.resolve().name)


def save(tab, output):
    """With a palette, the file is a third of the size."""
    tab.mouse.move(0, 0)
    picture = Image.open(io.BytesIO(tab.screenshot())).convert("RGB")
    picture.quantize(dither=Image.Dither.NONE).save(output, optimize=True)
    print(output)


def take_pack(browser, folder, options):
    if not (folder / ".context" / "manifest.json").exists():
        measure([*LOCCIT, "build", folder, "--yes", "--no-anchors"])
    measure([*LOCCIT, "review", folder])
    with visit(browser, folder / ".context" / "review.html", f"#file={options.file}", **WINDOW) as tab:
        click(tab, f".text mark.cited:has-text('{options.words}')")
        save(tab, options.output)


def take_table(browser, folder, options):
    page = folder.with_suffix(".html")
    measure([*LOCCIT, "table", folder, "--output", page])
    with visit(browser, page, f"#cell={options.cell}", **WINDOW) as tab:
        save(tab, options.table_output)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    dossier, contracts = ROOT / "examples" / "dossier-with-pack", ROOT / "examples" / "table" / "contracts"
    parser.add_argument(
        "--folder", type=Path, default=dossier, help="without a pack, it gets an extractive one"
    )
    parser.add_argument("--file", default="lease.md", help="the source to show")
    parser.add_argument("--words", default="2,400", help="choose the claim that quotes these")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "review.png")
    parser.add_argument("--table", type=Path, default=contracts, help="a folder with a table")
    parser.add_argument("--cell", default="first_term_ends/station-kiosk-concession.md", help="COLUMN/PATH")
    parser.add_argument("--table-output", type=Path, default=ROOT / "docs" / "table.png")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        take_pack(browser, copy_of(options.folder, scratch), options)
        take_table(browser, copy_of(options.table, scratch), options)


if __name__ == "__main__":
    main()
