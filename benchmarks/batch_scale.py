"""Memory and CPU time of an audited build through `--worker batch`: batch_scale.py [FILES]

The real SDK talks to a stand-in on loopback, where a script answers. The letters are fictional.
"""

import json
import os
import random
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, measure

sys.path.insert(0, str(ROOT / "tests"))

from support.model_service import ModelService
from support.pack_worker import reply_to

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
        path = folder / f"box{number // 200}" / f"letter{number}.txt"
        path.parent.mkdir(exist_ok=True)
        path.write_text("\n\n".join(clauses) + "\n", encoding="utf-8")


def main(count):
    service = ModelService(reply_to)
    service.keeps_requests = False
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_letters(folder, count)
        # Nothing of the user's environment reaches the SDK.
        environment = {"PATH": os.defpath, "HOME": name, **service.environment}
        command = [*LOCCIT, "build", folder, "--yes", "--no-anchors", "--split", "--worker", "batch"]
        cost = measure(command, env=environment)
        run = json.loads((folder / ".context" / "manifest.json").read_bytes())["run"]
    service.close()
    print(
        f"{run['files_scanned']:,} files, coverage {run['coverage']}: {sum(map(len, service.submitted)):,} "
        f"requests in {len(service.submitted)} batches; {cost.mebibytes:.0f} MiB, {cost.cpu:.0f} s of CPU"
    )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 10_000)
