"""Characters that workers read and write for each character of source, by stage.

With --pack, report the build that a real model made of that folder, against its estimate. Without, build
100 files with the tests' scripted worker, edit one line, and compare the diff with the full build. That
worker copies every line into its notes, so only the ratio of the two builds says anything about a model.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT

CHARACTERS_PER_TOKEN = 4
WORKER = shlex.join([sys.executable, str(ROOT / "tests" / "support" / "pack_worker.py")])


def loccit(*arguments):
    done = subprocess.run([*LOCCIT, *map(str, arguments), "--json"], capture_output=True, check=True)
    return json.loads(done.stdout)


def total(usage, direction):
    return sum(stage[direction] for stage in usage.values())


def report_pack(folder):
    manifest = json.loads((folder / ".context" / "manifest.json").read_bytes())
    usage = manifest["run"]["usage"]
    texts = [loccit("read", folder / note["source_path"])["units"] for note in manifest["notes"]]
    source = sum(len(unit["text"]) + 1 for units in texts for unit in units)
    print(f"{source:,} characters of source\nstage        orders   sent  received")
    usage["all"] = {key: total(usage, key) for key in ("orders", "sent", "received")}
    for stage, counts in usage.items():
        print(
            f"{stage:<12} {counts['orders']:>6} {counts['sent'] / source:>6.2f} "
            f"{counts['received'] / source:>9.2f}"
        )
    sent, received = usage["all"]["sent"], usage["all"]["received"]
    used, estimated = (sent + received) // CHARACTERS_PER_TOKEN, loccit("scan", folder)["estimate"]["tokens"]
    print(
        f"{sent:,} sent, {received:,} received: {used:,} tokens; estimate {estimated:,} "
        f"({estimated / used - 1:+.0%})"
    )


def report_diff(data, folder):
    texts = [path.read_text(encoding="utf-8") for path in sorted((data / "contracts").iterdir())]
    lines = [line for text in texts for line in text.splitlines() if 80 < len(line) < 600]
    for number in range(100):
        mention = f"\n\nThis adds to part{number - 1}.txt." if number % 10 == 1 else ""
        share = lines[number * len(lines) // 100 : (number + 1) * len(lines) // 100]
        (folder / f"part{number}.txt").write_text("\n\n".join(share) + mention + "\n", encoding="utf-8")
    full = loccit("build", folder, "--yes", "--no-anchors", "--worker-command", WORKER)["usage"]
    with (folder / "part50.txt").open("a", encoding="utf-8") as stream:
        stream.write("\nThe notice period is 45 days.\n")
    result = loccit("build", folder, "--worker-command", WORKER)
    print(
        f"Notes written again: {result['files_scanned'] - result['files_skipped_cached']} "
        "(the file and one dependent)"
    )
    for stage, counts in [*result["usage"].items(), ("all", {"sent": total(result["usage"], "sent")})]:
        whole = total(full, "sent") if stage == "all" else full.get(stage, {}).get("sent", 0)
        print(f"{stage:<12} {counts['sent']:>9,} of {whole:>9,} characters sent")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--pack", type=Path)
    options = parser.parse_args()
    if options.pack:
        return report_pack(options.pack)
    if not options.data:
        parser.error("give the data folder, or --pack")
    with tempfile.TemporaryDirectory() as name:
        return report_diff(options.data, Path(name))


if __name__ == "__main__":
    main()
