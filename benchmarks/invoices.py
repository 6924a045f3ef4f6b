"""Whether `values` finds each invoice's number, date and total, and how fast it reads contracts."""

import argparse
import json
import time
from decimal import Decimal
from pathlib import Path

from loccit._evidence.values.finder import find_values
from loccit._sources.read import read_document


def check(values, expected):
    def settled(kind):
        return [value for value in values if value.kind == kind and not value.ambiguous]

    total = Decimal(str(expected["amount"])), expected["currency"]
    return {
        "number": expected["invoice_number"] in [value.value for value in settled("key")],
        "date": expected["date"][:10] in [value.value for value in settled("date")],
        "total": total in [(Decimal(value.value), value.unit) for value in settled("money")],
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds documents/, expected/ and contracts/")
    data = parser.parse_args().data
    complete = []
    for path in sorted((data / "documents" / "invoices").iterdir()):
        (expected,) = json.loads((data / "expected" / "invoices" / f"{path.stem}.json").read_bytes())
        found = check(find_values(read_document(path)), expected)
        complete.append(all(found.values()))
        print(path.name, *(f"{name} {'found' if ok else 'MISSED'}" for name, ok in found.items()), sep="  ")
    print(f"Number, date and total found in {sum(complete)} of {len(complete)} invoices")
    documents = [read_document(path) for path in sorted((data / "contracts").rglob("*")) if path.is_file()]
    started = time.process_time()
    count = sum(len(find_values(document)) for document in documents)
    seconds = time.process_time() - started
    millions = sum(len(document.text) for document in documents) / 1e6
    print(f"Contracts: {count:,} values in {millions:.2f} million characters, {seconds:.2f} s of CPU")


if __name__ == "__main__":
    main()
