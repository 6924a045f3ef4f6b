"""PDF text: pages a second on one core, beside plain pypdf, and memory as the number of files grows."""

import argparse
import json
import logging
import resource
import subprocess
import sys
import tempfile
import time
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path

PAGES_A_SECOND = 200
TIMES_PYPDF = 4
MEMORY_GROWTH = 1.25


def pages_a_second(read, files):
    read(files[0])  # Imports are paid once for a whole build.
    started = time.process_time()
    pages = sum(map(read, files))
    return pages, pages / (time.process_time() - started)


def with_loccit(data):
    """All that a reader process does: layout, masking and the stored form. OCR is left out."""
    from loccit.sources._extract import extract
    from loccit.sources._stored import dump_document

    document, _ = extract(data, "file.pdf", None)
    dump_document(document)
    return document.pages_total


def with_pypdf(data):
    import pypdf

    logging.disable()
    return len([page.extract_text() for page in pypdf.PdfReader(BytesIO(data)).pages])


def peak_memory(paths, count):
    """Megabytes at the peak, in this process and in the largest reader process."""
    from loccit.sources._read import read_documents

    for _ in read_documents([(path, "") for path in islice(cycle(paths), count)], cache=None):
        pass
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return [
        resource.getrusage(who).ru_maxrss / unit for who in (resource.RUSAGE_SELF, resource.RUSAGE_CHILDREN)
    ]


def measure_memory(data_folder, count):
    command = [sys.executable, __file__, data_folder, "--memory-of", str(count)]
    return json.loads(subprocess.run(command, check=True, capture_output=True).stdout)


def text_file_seconds():
    from loccit.sources._read import read_documents

    with tempfile.TemporaryDirectory() as folder:
        paths = [Path(folder, f"module_{number}.py") for number in range(200)]
        for path in paths:
            path.write_text("".join(f"total_{n} = compute(items[{n}], 2)\n" for n in range(500)), "utf-8")
        started = time.process_time()
        lines = sum(document.lines_total for document in read_documents([(p, "") for p in paths], cache=None))
        return lines, time.process_time() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds contract-pdfs/ and documents/")
    parser.add_argument("--memory-of", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    contracts = sorted(arguments.data.glob("contract-pdfs/*.pdf"))
    if not contracts:
        parser.error(f"{arguments.data} has no contract-pdfs/*.pdf")
    if arguments.memory_of:
        print(json.dumps(peak_memory(contracts, arguments.memory_of)))
        return 0

    # First, while this process is small: a child's peak starts from its parent's size.
    few, many = (measure_memory(arguments.data, count) for count in (30, 300))
    print(f"peak MB, 30 / 300 files: main {few[0]:.0f} / {many[0]:.0f}, reader {few[1]:.0f} / {many[1]:.0f}")
    passed = all(after <= before * MEMORY_GROWTH for before, after in zip(few, many, strict=True))
    mixed = sorted(arguments.data.glob("documents/*/*.pdf"))
    for name, paths in (("contracts", contracts), ("mixed documents", mixed)):
        files = [path.read_bytes() for path in paths]
        pages, ours = pages_a_second(with_loccit, files)
        _, theirs = pages_a_second(with_pypdf, files)
        print(
            f"{name}, {pages} pages: {ours:.0f} a CPU second; pypdf {theirs:.0f}; {ours / theirs:.1f} times"
        )
        passed &= ours >= PAGES_A_SECOND or ours >= theirs * TIMES_PYPDF
    print("200 Python files, {:,} lines: {:.2f} CPU seconds".format(*text_file_seconds()))
    return int(not passed)


if __name__ == "__main__":
    sys.exit(main())
