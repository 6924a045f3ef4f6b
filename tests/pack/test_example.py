"""The README's first command, and the finished pack, work as their pages say."""

import re
import shlex
import shutil

import pytest

from support.commands import loccit, snapshot
from support.pack_packs import stored
from support.paths import EXAMPLES, ROOT

NO_PACK = shutil.ignore_patterns(".context")


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(EXAMPLES / "dossier", tmp_path / "examples/dossier", ignore=NO_PACK)
    shutil.copytree(EXAMPLES / "dossier-with-pack", tmp_path / "examples/dossier-with-pack")
    return tmp_path


def first_block(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))[1].splitlines()


def test_the_readme_s_first_command_gives_the_result_that_it_shows(clone):
    command = shlex.split(first_block(ROOT / "README.md", "sh")[0])
    assert command[:2] == ["python3", "scripts/run.py"]
    loccit(*command[2:], cwd=clone)
    conflicts = stored(clone / "examples/dossier", "CONFLICTS.md")
    plain = re.sub(r"\[([^\]]+)\]\([^)]+\) → src", r"\1", conflicts)
    assert [line for line in first_block(ROOT / "README.md", "text") if line.strip() not in plain] == []


def test_the_finished_pack_is_of_the_same_dossier(clone):
    shutil.rmtree(clone / "examples/dossier-with-pack/.context")
    assert snapshot(clone / "examples/dossier-with-pack") == snapshot(clone / "examples/dossier")


def test_the_finished_pack_verifies_and_can_be_used_without_a_model(clone):
    output = {
        command[1]: loccit(*command[1:], cwd=clone).out
        for command in map(shlex.split, first_block(EXAMPLES / "README.md", "sh"))
    }
    assert "Coverage: 100%" in output["verify"]
    assert "7,200" in output["search"]
    assert "lease.md.md) → src (L27)" in output["ask"]
    assert "claude mcp add" in output["serve"]
    folder = clone / "examples/dossier-with-pack"
    assert {claim["origin"] for claim in stored(folder, "claims.jsonl")} == {"model"}
    assert loccit("validate", folder).code == loccit("audit-links", folder).code == 0
    assert not loccit("build", folder, "--json").json["changed"]
