"""The README's first command, and the finished pack, work as their pages say."""

import re
import shlex
import shutil

import pytest

from support.commands import loccit, snapshot
from support.pack_packs import audited, stored
from support.paths import EXAMPLES, ROOT

NO_PACK = shutil.ignore_patterns(".context")


@pytest.fixture
def clone(tmp_path):
    shutil.copytree(EXAMPLES / "dossier", tmp_path / "examples/dossier", ignore=NO_PACK)
    shutil.copytree(EXAMPLES / "dossier-with-pack", tmp_path / "examples/dossier-with-pack")
    return tmp_path


def first_block(page, language):
    return re.search(rf"(?s)```{language}\n(.*?)```", page.read_text(encoding="utf-8"))[1].splitlines()


def test_the_readme_s_first_command_builds_a_digest(clone):
    command = shlex.split(first_block(ROOT / "README.md", "sh")[0])
    assert command[:2] == ["python3", "scripts/run.py"]
    loccit(*command[2:], cwd=clone)
    assert "HK-1077" in stored(clone / "examples/dossier", "DIGEST.md")


def test_the_readme_shows_the_example_s_own_check():
    report = (EXAMPLES / "table" / "memo-checked.md").read_text(encoding="utf-8").splitlines()
    assert set(first_block(ROOT / "README.md", "text")) <= set(report)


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


@pytest.fixture
def finished(clone):
    return clone / "examples/dossier-with-pack"


def raise_the_rent(folder, amount):
    lease = folder / "lease.md"
    text = re.sub(r"rent of EUR [\d,]+\d", f"rent of EUR {amount}", lease.read_text(encoding="utf-8"))
    lease.write_text(text, encoding="utf-8")


def test_passages_come_with_the_conflict_recorded_at_them(finished):
    result = loccit("ask", finished, "Who must maintain the ventilation?")
    assert re.search("Recorded conflict: .*ventilation", result.out, re.IGNORECASE)


def test_serve_warns_of_a_changed_source(finished):
    assert loccit("serve", finished, "--json").json["warnings"] == []
    raise_the_rent(finished, "2,900")
    assert "Changed since the build: lease.md." in loccit("serve", finished).out


def test_a_build_without_a_model_does_not_pass_off_a_model_s_conflicts_as_resolved(finished):
    for amount in ("2,600", "2,400"):
        raise_the_rent(finished, amount)
        assert "since they changed" in loccit("build", finished).out
        for report in ("CONFLICTS.md", "DIGEST.md", "CHANGES.md"):
            assert re.search("may still hold: .*ventilation", stored(finished, report), re.IGNORECASE)
    dangling = [entry["target"] for entry in stored(finished, "findings.json")["dangling"]]
    assert dangling == ["fire-certificate.pdf"]
    assert loccit("verify", finished).code == loccit("validate", finished).code == 0
    audited(finished)
    assert "may still hold" not in stored(finished, "CONFLICTS.md")


def test_a_corrected_claim_is_marked_wherever_it_is_shown(finished):
    claims = loccit("claims", finished, "--path", "lease.md", "--json").json
    deposit = next(claim["id"] for claim in claims if "7,200" in claim["text"])
    loccit("correct", finished, deposit, "--text", "The deposit is EUR 9,999")
    marked = "EUR 9,999 (corrected by the user; the cited text lacks 9,999)"
    assert marked in stored(finished, "files/lease.md.md")
    assert marked in loccit("search", finished, "deposit").out
    assert marked in loccit("ask", finished, "deposit?", "--partial-ok").out
    assert "before the user's change to the claims on lease.md" in stored(finished, "DIGEST.md")
    assert loccit("verify", finished).code == 0


def test_a_new_picture_is_named_and_the_audits_stand(finished):
    (finished / "logo.png").write_bytes(b"\x89PNG" + bytes(200))
    assert loccit("build", finished, "--json").json["coverage"] == "100"
    assert "- logo.png" in stored(finished, "INDEX.md")
    assert loccit("verify", finished, "--require-full").code == 0


def test_diff_points_to_build(finished):
    assert "run `build`" in loccit("diff", finished, expect=2).err
