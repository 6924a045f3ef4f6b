"""Cost of `loccit plan context` on a large generated project, against `loccit --help`.

Every phase is consolidated in turn, so the last one inherits from full-size contexts.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from _measure import LOCCIT, measure, median_cost

BUDGET = 5
PARAGRAPH = "The choice affects cost, upkeep and how quickly a newcomer finds their way around.\n" * 4


def write(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def decision(number, capability):
    return (
        f"\n## TD-{number:02}: Topic {number}\n\n**Scope:** Backend\n\n**Capability:** {capability}\n\n"
        f"**Context:** {PARAGRAPH}\n**Options:**\n\n### Option A: One\n{PARAGRAPH}\n"
        f"### Option B: Two\n{PARAGRAPH}\n**Recommendation:** **Option A (One)** — {PARAGRAPH}\n"
        "**Decision:** A (One)\n\n**Libraries:** one, two\n"
    )


def generate(root, phases, per_phase):
    plan = []
    for phase in range(1, phases + 1):
        capabilities = [f"Capability {phase}.{n}, with a comma" for n in range(1, per_phase + 1)]
        plan += [f"## Phase {phase:02} — Part {phase}", "", PARAGRAPH, *(f"- {c}" for c in capabilities), ""]
        header = f"---\nscope_type: phase\nrelated_phases: [{phase}]\nscope_description: Part {phase}\n---\n"
        body = "".join(decision(n, capability) for n, capability in enumerate(capabilities, 1))
        write(root / f"docs/decisions/technical-decisions-part-{phase}.md", header + body)
        name = f"phase-{phase:02}-part-{phase}"
        conventions = "".join(f"- Convention {n} of phase {p}\n" for p in range(1, phase + 1) for n in (1, 2))
        write(root / f"docs/phases/{name}/{name}.md", f"## Conventions to Match\n\n{conventions}")
    write(root / "docs/project-plan.md", "\n".join(plan))
    for phase in range(1, phases + 1):
        measure([*LOCCIT, "plan", "context", phase], cwd=root)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--phases", type=int, default=50)
    parser.add_argument("--decisions", type=int, default=500)
    parser.add_argument("--runs", type=int, default=9)
    options = parser.parse_args()
    last, per_phase = str(options.phases), options.decisions // options.phases
    commands = [("--help",), ("plan", "context", last), ("plan", "check", last)]
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        generate(root, options.phases, per_phase)
        costs = [median_cost([*LOCCIT, *command], options.runs, cwd=root) for command in commands]
        context = next(root.glob(f"docs/phases/*-part-{last}/context.md")).read_text(encoding="utf-8")
    found, expected = context.count("\n### part-"), options.phases * per_phase
    print(f"{options.phases} phases; {found} of {expected} decisions in the last context")
    print(f"Median of {options.runs} runs:")
    baseline, consolidating, _ = costs
    for command, cost in zip(commands, costs, strict=True):
        print(
            f"  loccit {' '.join(command):16} CPU {cost.cpu * 1000:4.0f} ms ({cost.cpu / baseline.cpu:.1f}x)"
            f"  wall {cost.wall * 1000:4.0f} ms ({cost.wall / baseline.wall:.1f}x)"
        )
    return 0 if found == expected and consolidating.cpu <= BUDGET * baseline.cpu else 1


if __name__ == "__main__":
    sys.exit(main())
