"""What `kb doctor`, a mint and a site build cost in a large knowledge base, against `loccit --help`.

The knowledge base is generated, so this needs no data folder: one source and one page for each topic.
"""

import argparse
import json
import random
import shutil
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, ROOT, median_cost

sys.path.insert(0, str(ROOT / "scripts"))

from loccit._kb.evidence import minting
from loccit._kb.files.project import Project
from loccit._kb.ingest import admission, extraction, opening
from loccit._kb.ingest.finish import abort_pass
from loccit._kb.ledger.pass_record import require_pass
from loccit._kb.ledger.topics import initialise, reindex

SPARE_FACTS = 100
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
    request = opening.PassRequest(
        [f"sources/{slug}.txt" for slug in slugs], [], None, "evidence-only", "A benchmark", False
    )
    opening.start(project, request, project.root)
    admission.admit(project, slugs, admission.Admission("In scope", authoritative=True))


def generate(root, topics, rows):
    """Returns the project, and the sentences of its first source that no row holds yet."""
    rng, project = random.Random(1), Project(root)
    initialise(project)
    landing = project.context / "kb/index.md"
    text = landing.read_text(encoding="utf-8").replace("TODO: declare what this kb covers", "Leases")
    landing.write_text(text, encoding="utf-8")
    (root / "sources").mkdir()
    facts = {
        f"topic{n:03}": [sentence(rng) for _ in range(rows // topics + SPARE_FACTS)] for n in range(topics)
    }
    for slug, lines in facts.items():
        (root / f"sources/{slug}.txt").write_text("\n".join(lines), encoding="utf-8")
    slugs, paragraphs = list(facts), {}
    for start in range(0, topics, 10):
        group = slugs[start : start + 10]
        open_pass(project, group)
        claims = [minting.Claim(slug, fact, fact) for slug in group for fact in facts[slug][: rows // topics]]
        for claim, row in zip(claims, extraction.mint(project, claims), strict=True):
            restated = claim.claim.replace(" costs ", " is priced at ")
            paragraph = f"{claim.claim} [{row['id']}]\n{restated} [{row['id']}]"
            paragraphs.setdefault(claim.source, []).append(paragraph)
        abort_pass(project, "The pages are generated", None)
    for slug, body in paragraphs.items():
        page = project.context / f"kb/topics/{slug}/index.md"
        page.parent.mkdir()
        page.write_text(
            f"---\n{STATUS.format(slug)}\n---\n\n# {slug}\n\n" + "\n\n".join(body), encoding="utf-8"
        )
    with project.change():
        reindex(project)
    return project, facts[slugs[0]][rows // topics :]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--topics", type=int, default=200)
    parser.add_argument("--rows", type=int, default=5000)
    parser.add_argument("--runs", type=int, choices=range(1, SPARE_FACTS), default=7, metavar="N")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder).resolve()
        project, unused = generate(root, options.topics, options.rows)

        def cost(*arguments, **more):
            return median_cost([*LOCCIT, *arguments], options.runs, cwd=root, **more)

        def forget_checks():
            shutil.rmtree(project.cache / "checks", ignore_errors=True)

        def edit_a_page():
            with (project.context / "kb/topics/topic001/index.md").open("a", encoding="utf-8") as page:
                page.write("\n")

        doctor = [*LOCCIT, "kb", "doctor", "--strict"]
        costs = {
            "--help": cost("--help"),
            "kb doctor, cold, once": median_cost(doctor, 1, cwd=root, before=forget_checks),
            "kb doctor, a page edited": cost("kb", "doctor", "--strict", before=edit_a_page),
            "kb doctor": cost("kb", "doctor", "--strict"),
            "kb site build": cost("kb", "site", "build"),
            "kb ask": cost("kb", "ask", "What does crane insurance cost?"),
        }
        open_pass(project, ["topic000"])
        batch = root / "claim.jsonl"

        def next_claim():
            batch.write_text(json.dumps(dict.fromkeys(("claim", "quote"), unused.pop())), encoding="utf-8")

        costs["kb evidence add"] = cost(
            "kb", "evidence", "add", "topic000", "--batch", batch, before=next_claim
        )
        if len(require_pass(Project(root)).minted) != options.runs + 1:
            sys.exit("A run minted no row.")
    print(f"{options.rows:,} evidence rows, {options.topics} topics; medians of {options.runs} runs")
    for name, (wall, cpu, _) in costs.items():
        ratio = cpu / costs["--help"].cpu
        print(f"{name:25} {cpu:6.3f} s CPU  {wall:6.3f} s wall  {ratio:5.1f} x --help")


if __name__ == "__main__":
    main()
