"""PDF text: pages a second on one core, beside plain pypdf, and memory as the number of files grows."""

import argparse
import logging
import sys
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path

from _measure import measure, median_cost

PAGES_A_SECOND = 200
TIMES_PYPDF = 4
MEMORY_GROWTH = 1.25
FEW_FILES, MANY_FILES = 30, 600


def with_loccit(paths):
    """All that a reader process does: layout, masking and the stored form. OCR is left out."""
    import loccit._sources.formats.pdf.reader  # noqa: F401 - so that a run without files pays for it too
    from loccit._sources.reading.document_json import dump_document
    from loccit._sources.reading.extract import extract

    for path in paths:
        dump_document(extract(path.read_bytes(), path.name, None)[0])


def with_pypdf(paths):
    import pypdf

    logging.disable()
    for path in paths:
        for page in pypdf.PdfReader(BytesIO(path.read_bytes())).pages:
            page.extract_text()


def as_a_build(paths):
    from loccit._sources.read import read_documents

    for document in read_documents([(path, "") for path in paths], cache=None):
        if isinstance(document, Exception):
            raise document


JOBS = {job.__name__: job for job in (with_loccit, with_pypdf, as_a_build)}


def command(job, paths):
    return [sys.executable, __file__, job.__name__, *paths]


def cpu_seconds(job, paths, runs):
    """Without the start and the imports, which a whole build pays once."""
    return median_cost(command(job, paths), runs).cpu - median_cost(command(job, []), runs).cpu


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds contract-pdfs/ and documents/")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    contracts = sorted(options.data.glob("contract-pdfs/*.pdf"))
    mixed = sorted(options.data.glob("documents/*/*.pdf"))
    if not contracts or not mixed:
        parser.error(f"{options.data} lacks contract-pdfs/*.pdf or documents/*/*.pdf")

    # First, while this process is small: a child's peak starts from its parent's size.
    few, many = (
        measure(command(as_a_build, islice(cycle(contracts), count))).mebibytes
        for count in (FEW_FILES, MANY_FILES)
    )
    print(f"largest process, {FEW_FILES} / {MANY_FILES} files: {few:.0f} / {many:.0f} MiB")
    passed = many <= few * MEMORY_GROWTH

    from loccit._sources.read import count_pages

    for name, paths in (("contracts", contracts), ("mixed documents", mixed)):
        pages = sum(map(count_pages, paths))
        ours, theirs = (pages / cpu_seconds(job, paths, options.runs) for job in (with_loccit, with_pypdf))
        print(
            f"{name}, {pages} pages: {ours:.0f} a CPU second; pypdf {theirs:.0f}; {ours / theirs:.1f} times"
        )
        passed &= ours >= PAGES_A_SECOND or ours >= theirs * TIMES_PYPDF
    return int(not passed)


if __name__ == "__main__":
    if sys.argv[1:] and sys.argv[1] in JOBS:
        sys.exit(JOBS[sys.argv[1]](list(map(Path, sys.argv[2:]))))
    sys.exit(main())
