"""The example's commands run as its README gives them."""

import re
import shlex
import shutil
import subprocess
import sys

from support.commands import loccit
from support.paths import EXAMPLES


def test_the_example(tmp_path):
    folder = shutil.copytree(EXAMPLES / "code-read", tmp_path / "example")
    results = []
    for block in re.findall(r"```sh\n(.*?)```", (folder / "README.md").read_text(), re.S):
        for line in block.splitlines():
            program, *words = shlex.split(line)
            if program == "loccit":
                words = [word.replace("python3", shlex.quote(sys.executable)) for word in words]
                results.append(loccit(*words, cwd=folder, expect=None))
            else:
                subprocess.run([program, *words], cwd=folder, check=True)
    scan, read, status = results
    assert (scan.code, read.code, status.code) == (0, 1, 1)
    assert "bank -> tariff" in scan.out
    assert "tariff: partial_validated" in read.out
    assert "bank 5/5, final exam 5/5" in status.out
    assert (folder / "skills/lockers-dr/SKILL.md").is_file()
