"""Memory and CPU time of a run through `--worker batch`: batch_scale.py table|pack [FILES]

The real SDK talks to a stand-in on loopback, where a script answers. The letters are fictional.
"""

import json
import os
import random
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from _measure import LOCCIT, ROOT, measure

sys.path.insert(0, str(ROOT / "scripts"))
sys.path.insert(0, str(ROOT / "tests"))

from support import pack_worker, table_worker
from support.model_service import ModelService
from support.tables import COLUMNS

PARTIES = ("supplier", "buyer", "carrier", "insurer", "landlord", "tenant", "auditor", "agent")
DUTIES = ("inspect", "insure", "repair", "label", "store", "return", "replace", "survey")
THINGS = ("pumps", "crates", "ledgers", "cables", "valves", "panels", "drawings", "samples")
CLAUSES = 6


def write_letters(folder, count):
    chance = random.Random(0)
    for number in range(count):
        clauses = [
            f"The {chance.choice(PARTIES)} shall {chance.choice(DUTIES)} the {chance.choice(THINGS)} of lot "
            f"{number}-{clause}, and shall tell the {chance.choice(PARTIES)} in writing once that is done."
            for clause in range(CLAUSES)
        ]
        clauses += [f"fee: EUR {100 + number}", f"ends: 2028-05-{1 + number % 28:02}", "consent: yes"]
        path = folder / f"box{number // 200}" / f"letter{number}.txt"
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n\n".join(clauses) + "\n", encoding="utf-8")


def table_of(folder, environment):
    columns = folder.with_name("columns.yaml")
    columns.write_text(COLUMNS, encoding="utf-8")
    command = [*LOCCIT, "table", folder, "--columns", columns, "--yes", "--worker", "batch"]
    cost = measure(command, env=environment)
    shown = subprocess.run(
        [*LOCCIT, "table", folder, "--json"], env=environment, capture_output=True, check=False
    )
    rows = json.loads(shown.stdout)["rows"]
    states = Counter(cell["state"] for row in rows for cell in row["cells"].values())
    return cost, f"{len(rows):,} rows, cells {dict(states)}"


def pack_of(folder, environment):
    command = [*LOCCIT, "build", folder, "--yes", "--no-anchors", "--split", "--worker", "batch"]
    cost = measure(command, env=environment)
    run = json.loads((folder / ".context" / "manifest.json").read_bytes())["run"]
    return cost, f"{run['files_scanned']:,} files, coverage {run['coverage']}"


def main(product, count=10_000):
    make, worker = {"table": (table_of, table_worker), "pack": (pack_of, pack_worker)}[product]
    service = ModelService(worker.reply_to)
    service.keeps_requests = False
    with tempfile.TemporaryDirectory() as home:
        folder = Path(home, "letters")
        write_letters(folder, int(count))
        # Nothing of the user's environment reaches the SDK.
        cost, result = make(folder, {"PATH": os.defpath, "HOME": home, **service.environment})
    service.close()
    print(
        f"{result}: {sum(map(len, service.submitted)):,} requests in {len(service.submitted)} batches; "
        f"{cost.mebibytes:.0f} MiB, {cost.cpu:.0f} s of CPU"
    )


if __name__ == "__main__":
    main(*sys.argv[1:] or ["table"])
