"""Resuming, `code status`, and redoing only what a newer commit has changed."""

import shlex
import shutil
from pathlib import Path

from support.code_read_world import NO_SOURCE, commit, data, git, rules
from support.commands import loccit, snapshot


def status(world, *flags, expect):
    found = loccit("code", "status", world.out, "--json", *flags, expect=expect).json
    return {module["name"]: module for module in found["projects"][0]["modules"]}


def test_a_resumed_run_asks_for_nothing_twice_even_after_a_move(world, tmp_path):
    world.start()
    for stage in ("admission", "grader", "index"):
        world.answer(stop_before=stage)
        world.start(modules=None)
    moved = tmp_path / "moved"
    moved.mkdir()
    world.repo = world.source = world.repo.rename(moved / "shop")
    world.out = world.out.rename(moved / "my skills")
    assert world.read(modules=None)["complete"]
    assert len({order.id for order in world.model.seen}) == len(world.model.seen) == 13
    assert len(list(world.out.glob(".deep-code-read/shop/2*"))) == 1


def test_only_the_stale_module_is_redone_and_its_sound_questions_are_kept(world):
    world.read(modules="all")
    commit(world.repo, {"README.md": "Still a shop.\n"})
    assert not any(module["stale"] for module in status(world, expect=0).values())

    newer = commit(world.repo, {"src/shop/stock/rules.py": "\n\n\n" + rules().replace("_2 = 6", "_2 = 60")})
    before = snapshot(world.out)
    now = status(world, expect=1)
    assert (now["orders"]["stale"], now["stock"]["changed"]) == (False, ["src/shop/stock/rules.py"])
    assert not status(world, "--ref", world.sha, expect=0)["stock"]["stale"]
    advice = loccit("code", "status", world.out, expect=1).out.split("loccit ")[-1]
    assert snapshot(world.out) == before

    untouched, asked = world.skill("orders").read_bytes(), len(world.model.seen)
    world.run = Path(loccit(*shlex.split(advice), "--worker", "host", "--json").json["run"])
    world.answer(stop_before="candidate")
    assert not world.skill(None).exists(), "the old index would call the rewritten skill verified"
    result = world.finish()
    assert [(m["kept"], m["commit"]) for m in result["modules"]] == [(True, world.sha), (False, newer)]
    assert world.skill("orders").read_bytes() == untouched
    repair, _, _, admission, *_ = world.model.seen[asked:]
    assert data(repair, "Files changed") == ["src/shop/stock/rules.py"]
    assert sum(q.get("carried", False) for q in data(admission, "Questions to check")) == 9
    record = world.record()
    bank = {question["id"]: question for question in record["rounds"][0]["regression"]["questions"]}
    assert [each["id"] for each in record["dropped"]] == ["q-002"]
    assert sorted(bank) == [f"q-{n:03d}" for n in range(1, 16) if n != 2]
    assert bank["q-001"]["required_facts"][0]["evidence"][0]["start_line"] == 4
    assert f"`verified` at `{world.sha[:12]}`" in world.skill(None).read_text()
    status(world, expect=0)


def test_evidence_outside_the_module_can_make_it_stale(world):
    cited = {"path": "notes/far-away.txt", "start_line": 1, "end_line": 1, "excerpt": "FARAWAY one"}
    world.model.on("examiner", lambda r: r["verification"][0]["required_facts"][0]["evidence"].append(cited))
    world.read()
    commit(world.repo, {"notes/far-away.txt": "New.\nFARAWAY one\n"})
    status(world, expect=0)
    commit(world.repo, {"notes/far-away.txt": "New.\n"})
    assert status(world, expect=1)["stock"]["changed"] == ["notes/far-away.txt"]


def test_a_tag_is_compared_with_the_tracked_branch_and_a_removed_module_is_named(world):
    git(world.repo, "tag", "v1.0.0")
    assert world.read(modules="all")["ref"] == "v1.0.0"
    shutil.rmtree(world.repo / "src/shop/orders")
    commit(world.repo, {})
    assert status(world, expect=1)["orders"]["removed"]
    assert world.read("--ref", "main", modules=None)["complete"]
    assert "orders" not in world.skill(None).read_text()
    assert "Delete shop-dr-orders" in loccit("code", "status", world.out, expect=1).out
    shutil.rmtree(world.skill("orders").parent)
    assert list(status(world, expect=0)) == ["stock"]


def test_a_module_that_a_new_folder_renames_is_not_called_current(world):
    world.read()
    commit(world.repo, {"lib/stock/rules.py": rules()})
    assert status(world, expect=1)["stock"]["removed"]
    assert "shop-stock" in loccit("code", "status", world.out, expect=1).out


def test_an_edited_skill_is_unverified_until_it_is_examined_as_it_is(world):
    world.read()
    world.edit_skill()
    world.edit_skill("My own index line.\n", module=None)
    assert status(world, expect=1)["stock"]["status"] == "unverified"
    asked = len(world.model.seen)
    assert "That version is kept as" in world.start().err
    assert world.finish()["complete"]
    assert world.model.seen[asked].stage == "judge"
    assert world.skill().read_text().endswith("A line by hand.\n")
    (copy,) = world.run.parent.glob("_index/edited-*.md")
    assert copy.read_text().endswith("My own index line.\n")


def test_a_deleted_skill_is_written_again(world):
    world.read()
    shutil.rmtree(world.skill().parent)
    assert world.read()["complete"]
    assert world.stages.count("author") == 2


def test_modules_can_be_added_later(world):
    world.read()
    world.model.on("examiner", NO_SOURCE)
    assert world.read(modules="orders")["index"] is None
    assert "[stock]" in world.skill(None).read_text()
    assert world.read("--redo", modules="src/shop/orders/")["complete"]
    assert world.skill(None).read_text().count("| `verified` |") == 2


def test_status_follows_a_repository_that_has_moved(world):
    world.read()
    moved = world.repo.rename(world.repo.with_name("elsewhere"))
    assert "--source" in loccit("code", "status", world.out, expect=2).err
    assert status(world, "--source", moved, expect=0)["stock"]["status"] == "verified"


def test_a_damaged_record_is_named(world):
    world.read()
    (world.run.parent / "stock/record.json").write_text('{"schema_version": 1}')
    assert "record.json is damaged" in loccit("code", "status", world.out, expect=2).err
    assert "no code-reading record" in loccit("code", "status", world.repo, expect=2).err
