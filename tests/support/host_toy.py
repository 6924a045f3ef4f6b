"""A drop-in copy of the bundle that also knows the toy workflow, and a skill for it."""

import shutil

from support import work_toy

_SKILL = """---
name: toy
description: Use when testing.
---
Run `sh "${CLAUDE_SKILL_DIR}/../../scripts/run.sh"` on $ARGUMENTS.
"""


def add_toy(bundle):
    shutil.copy(work_toy.__file__, bundle / "scripts")
    with (bundle / "scripts/loccit/_cli/runs.py").open("a", encoding="utf-8") as table:
        table.write('WORKFLOWS["toy"] = ("work_toy", "ToyWorkflow")\n')
    (bundle / "skills/toy").mkdir()
    (bundle / "skills/toy/SKILL.md").write_text(_SKILL, encoding="utf-8")
    return bundle
