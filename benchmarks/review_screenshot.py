"""Take docs/review.png from a copy of the example with a pack; another folder gets an extractive one."""

import argparse
import shutil
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, measure

sys.path.insert(0, str(ROOT / "tests"))

from support.browser import chromium, click, visit


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--folder", type=Path, default=ROOT / "examples" / "dossier-with-pack")
    parser.add_argument("--file", default="lease.md", help="the source to show")
    parser.add_argument("--words", default="2,400", help="choose the claim that quotes these")
    parser.add_argument("--output", type=Path, default=ROOT / "docs" / "review.png")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch, chromium() as browser:
        folder = shutil.copytree(options.folder, Path(scratch) / options.folder.resolve().name)
        if not (folder / ".context" / "manifest.json").exists():
            measure([*LOCCIT, "build", folder, "--yes", "--no-anchors"])
        measure([*LOCCIT, "review", folder])
        page, size = folder / ".context" / "review.html", {"width": 1280, "height": 760}
        with visit(browser, page, f"#file={options.file}", **size, device_scale_factor=1.5) as tab:
            click(tab, f".text mark.cited:has-text('{options.words}')")
            tab.mouse.move(0, 0)
            tab.screenshot(path=options.output)
    print(options.output)


if __name__ == "__main__":
    main()
