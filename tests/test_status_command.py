"""`loccit status`, and that the command it prints mends what it names."""

import shlex
import shutil
import subprocess
import sys
import time

from support.commands import loccit, spawn, write_tree
from support.pack_packs import audited, built, dossier
from support.paths import SCRIPTS
from support.tables import filled, folder_with_columns

EXAMPLES = SCRIPTS.parent / "examples"


def status_of(folder):
    result = loccit("status", "--json", cwd=folder, expect=None)
    assert result.code == int(not result.json["ok"])
    return result.json


def states(folder):
    return {item["kind"]: item["state"] for item in status_of(folder)["items"]}


def follow(folder, *answers):
    loccit(*shlex.split(status_of(folder)["next"])[1:], *answers, cwd=folder)


def test_an_empty_folder_gets_a_first_step(tmp_path):
    assert "Loccit keeps nothing" in loccit("status", tmp_path).out
    assert "no such folder" in loccit("status", tmp_path / "gone", expect=2).err


def test_a_pack_is_unjudged_until_a_model_has_audited_it(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    assert states(tmp_path) == {"pack": "unjudged"}
    assert status_of(tmp_path)["next"] == "loccit build dossier --worker claude"
    audited(folder)
    assert states(tmp_path) == {"pack": "current"}
    assert status_of(tmp_path)["next"] is None


def test_the_next_command_mends_a_stale_or_damaged_pack(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    write_tree(folder, {"new.md": "The keys were handed over on 1 March 2025.\n"})
    assert "stale      pack dossier/.context: changed, added or gone: new.md" in (
        loccit("status", cwd=tmp_path, expect=1).out
    )
    follow(tmp_path)
    (folder / ".context" / "DIGEST.md").write_text("Mine.\n")
    assert states(tmp_path) == {"pack": "damaged"}
    follow(tmp_path)
    assert states(tmp_path) == {"pack": "unjudged"}


def test_a_table_goes_from_unfinished_to_current_to_stale(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    loccit("table", folder, *columns, "--yes", "--worker", "host", expect=None)
    assert states(folder) == {"run": "unfinished"}
    filled(folder, *columns, "--trial", 1)
    assert states(folder) == {"table": "unjudged"}
    filled(folder)
    assert states(folder) == {"table": "current"}
    write_tree(folder, {"cedar.txt": "Licence from Cedar.\n\nconsent: no\n"})
    assert status_of(folder)["items"][0]["detail"] == "changed, added or gone: cedar.txt"


def test_a_run_that_a_command_is_working_on_gets_no_second_command(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    began = tmp_path / "began"
    worker = shlex.join([sys.executable, "-c", f"import time; open({str(began)!r}, 'w'); time.sleep(60)"])
    with spawn("table", folder, *columns, "--yes", "--worker", "command", "--worker-command", worker) as run:
        while not began.exists() and run.poll() is None:
            time.sleep(0.05)
        status = status_of(folder)
        run.terminate()
    assert ("working on it now" in status["items"][0]["detail"], status["next"]) == (True, None)
    assert "order run" in status_of(folder)["next"]


def test_damage_comes_first_and_hides_nothing_else(tmp_path):
    folder, columns = folder_with_columns(tmp_path)
    filled(folder, *columns)
    built(folder)
    (folder / ".context" / "tables" / "main" / "table.json").write_text("{")
    assert list(states(folder).items()) == [("table", "damaged"), ("pack", "unjudged")]


def test_the_next_command_refreshes_a_planning_context(tmp_path):
    project = shutil.copytree(EXAMPLES / "plan", tmp_path / "plan")
    assert states(project) == {"planning context": "current"}
    plan = project / "docs" / "project-plan.md"
    plan.write_text(plan.read_text() + "\nOne more line.\n")
    while not status_of(project)["ok"]:
        before = status_of(project)["next"]
        follow(project, "--correlate", "none")
        assert status_of(project)["next"] != before


def test_a_printed_command_runs_where_loccit_is_not_on_the_path(tmp_path):
    folder = write_tree(tmp_path / "my papers", {"a.md": "The rent is EUR 900.\n"})
    launcher = [sys.executable, SCRIPTS / "run.py"]
    refusal = subprocess.run(
        [*launcher, "verify", folder], check=False, capture_output=True, text=True
    ).stderr
    suggested = refusal.split("Build one with: ")[1].strip()
    assert not suggested.startswith("loccit")
    subprocess.run(f"{suggested} --yes --no-anchors", shell=True, check=True, capture_output=True)
    assert states(folder) == {"pack": "unjudged"}
