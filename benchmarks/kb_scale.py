"""What `kb doctor`, a mint and a site build cost in a large knowledge base, against `loccit --help`.

The knowledge base is generated, so this needs no data folder: one source and one page for each topic.
"""

import argparse
import json
import os
import random
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SCRIPTS = Path(__file__).resolve().parents[1] / "scripts"
sys.path.insert(0, str(SCRIPTS))

from loccit.kb import _admission, _evidence, _pass, _topics  # noqa: E402
from loccit.kb._finish import abort  # noqa: E402
from loccit.kb._project import Project  # noqa: E402

WORDS = "tenant landlord rent notice shed crane berth repair deposit insurance renewal access harbour".split()  # noqa: SIM905
STATUS = """Subject: {0}
Last verified: 2026-01-01
Author: agent-ingested
Confidence: medium
sha: none
branch: none"""


def sentence(rng):
    return f"The {' '.join(rng.choices(WORDS, k=18))} costs {rng.randint(100, 99_999):,} crowns."


def open_pass(project, slugs):
    request = _pass.Request(
        [f"sources/{slug}.txt" for slug in slugs], [], None, "evidence-only", "A benchmark", False
    )
    _pass.start(project, request, project.root)
    _admission.admit(project, slugs, _admission.Admission("In scope", authoritative=True))


def generate(root, topics, rows):
    """Returns the project, and the sentences of its first source that no row holds yet."""
    rng, project = random.Random(1), Project(root)
    _topics.initialise(project)
    landing = project.context / "kb/index.md"
    text = landing.read_text(encoding="utf-8").replace("TODO: declare what this kb covers", "Leases")
    landing.write_text(text, encoding="utf-8")
    (root / "sources").mkdir()
    facts = {f"topic{n:03}": [sentence(rng) for _ in range(rows // topics + 100)] for n in range(topics)}
    for slug, lines in facts.items():
        (root / f"sources/{slug}.txt").write_text("\n".join(lines), encoding="utf-8")
    slugs, paragraphs = list(facts), {}
    for start in range(0, topics, 10):
        group = slugs[start : start + 10]
        open_pass(project, group)
        claims = [
            _evidence.Claim(slug, fact, fact) for slug in group for fact in facts[slug][: rows // topics]
        ]
        for claim, row in zip(claims, _evidence.mint(project, claims), strict=True):
            paragraphs.setdefault(claim.source, []).append(f"{claim.claim} [{row['id']}]\n{sentence(rng)}")
        abort(project, "The pages are generated", None)
    for slug, body in paragraphs.items():
        page = project.context / f"kb/topics/{slug}/index.md"
        page.parent.mkdir()
        page.write_text(
            f"---\n{STATUS.format(slug)}\n---\n\n# {slug}\n\n" + "\n\n".join(body), encoding="utf-8"
        )
    with project.change():
        _topics.reindex(project)
    return project, facts[slugs[0]][rows // topics :]


def run(root, *arguments):
    """The output, and the seconds of CPU and of wall time."""
    before, started = resource.getrusage(resource.RUSAGE_CHILDREN), time.perf_counter()
    # Bytecode is cached, as it is in an installation.
    environment = {**os.environ, "PYTHONPATH": str(SCRIPTS), "PYTHONPYCACHEPREFIX": str(root / ".bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    command = [sys.executable, "-m", "loccit", *arguments]
    out = subprocess.run(command, cwd=root, env=environment, check=True, capture_output=True).stdout
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return (
        out,
        after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime,
        time.perf_counter() - started,
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=200)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        project, unused = generate(root, options.topics, options.rows)
        runs = {"--help": [], "kb doctor": [], "kb evidence add": []}
        for _ in range(options.runs):
            runs["--help"].append(run(root, "--help"))
            runs["kb doctor"].append(run(root, "kb", "doctor", "--strict"))
        runs["kb site build"] = [run(root, "kb", "site", "build") for _ in range(3)]
        runs["kb ask"] = [run(root, "kb", "ask", "What does crane insurance cost?") for _ in range(3)]
        open_pass(project, ["topic000"])
        for fact in unused[: options.runs]:
            runs["kb evidence add"].append(
                run(root, "kb", "evidence", "add", "topic000", "--claim", fact, "--quote", fact, "--json")
            )
            assert json.loads(runs["kb evidence add"][-1][0])["rows"][0]["status"] == "minted"
    print(f"{options.rows:,} evidence rows, {options.topics} topics; medians")
    medians = {
        name: [statistics.median(each[i] for each in found) for i in (1, 2)] for name, found in runs.items()
    }
    for name, (cpu, wall) in medians.items():
        ratio = cpu / medians["--help"][0]
        print(f"{name:16} {cpu:6.3f} s CPU  {wall:6.3f} s wall  {ratio:5.1f} x --help  (n={len(runs[name])})")


if __name__ == "__main__":
    main()
