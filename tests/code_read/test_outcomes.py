"""Every way in which a module's rounds can end."""

import json
import re

import pytest

from loccit._store.files import sha256_of
from loccit._store.schema import schema_errors
from support.code_read_world import data, miss_first
from support.commands import loccit, snapshot

EXAM = ["examiner", "admission", "candidate", "grader"]


def ids(items):
    return [item["id"] for item in items]


@pytest.mark.parametrize("isolation", ["enforced", "observed"])
def test_two_passed_exams_verify_exactly_those_files_at_that_commit(world, isolation):
    before = snapshot(world.repo)
    result = world.read(isolation=isolation)
    module, record = result["modules"][0], world.record()
    assert (module["status"], module["isolation"], record["commit"]) == ("verified", isolation, world.sha)
    examined = re.sub(r"\n> \*\*Loccit status.*\n", "", world.skill().read_text())
    assert record["rounds"][0]["files"] == {"SKILL.md": sha256_of(examined)}
    assert module["scores"] == {
        "regression": {"passed": 5, "total": 5},
        "holdout": {"passed": 5, "total": 5},
        "control": {"passed": 1, "total": 5},
    }
    assert world.stages == ["author", *EXAM, *EXAM, "index"]
    assert snapshot(world.repo) == before
    folder = world.run.parent / "stock"
    assert all((folder / name).is_file() for each in record["dispatches"] for name in each["replies"])
    assert len(list(folder.glob("replies/*"))) == len(record["dispatches"]) == 11
    for path in world.run.parent.glob("*/observed/*.json"):
        assert schema_errors("stored/code-observation", json.loads(path.read_bytes())) == []


def test_one_reply_by_hand_makes_it_partial_and_withholds_the_index(world):
    world.start()
    (order,) = world.answer(stop_before="candidate")
    reply = world.model(loccit("order", "show", world.run, order.id).out)
    loccit("order", "submit", world.run, order.id, stdin=json.dumps(reply))
    result = world.finish()
    assert (result["modules"][0]["status"], result["index"]) == ("partial_validated", None)
    assert "could not be checked" in loccit("order", "next", world.run, expect=1).out
    assert not world.skill(None).exists()

    asked = len(world.model.seen)
    assert not world.read("--allow-unverified")["complete"]
    assert [order.stage for order in world.model.seen[asked:]] == ["index"]
    assert "| [stock](../shop-dr-stock/SKILL.md) | `partial_validated` |" in world.skill(None).read_text()


def test_a_failed_bank_is_repaired_and_asked_again_with_new_questions(world):
    world.model.on("grader", miss_first)
    world.start()
    world.answer(stop_before="repair")
    assert world.record()["status"] == "unverified"
    assert world.finish()["modules"][0]["status"] == "verified"
    first, second = world.record()["rounds"]
    assert (first["scores"]["regression"], first["holdout"]) == ({"passed": 4, "total": 5}, None)
    assert ids(second["regression"]["questions"]) == [f"q-00{n}" for n in range(1, 9)]
    assert first["files"] != second["files"]
    (failure,) = data(world.model.orders("repair")[0], "Failed questions")
    assert failure["answer_key"].startswith("KEY1")
    assert failure["candidate"]["answer"] == "ANSWER to q-001"
    assert failure["required_facts"][0]["evidence"][0]["excerpt"] == "LIMIT_1 = 3  # SOURCE"
    assert data(world.model.orders("examiner")[1], "Job")["verification"] == {"at_least": 3, "at_most": 5}


def test_a_failed_final_exam_joins_the_bank_whole_and_never_decides_again(world):
    world.model.on("grader", None, miss_first)
    assert world.read()["complete"]
    first, second = world.record()["rounds"]
    seen_by_author = set(ids(first["holdout"]["questions"]))
    assert len(seen_by_author) == 5
    assert seen_by_author < set(ids(second["regression"]["questions"]))
    assert not seen_by_author & set(ids(second["holdout"]["questions"]))


@pytest.mark.parametrize("change", ["changed", "added", "removed"])
def test_an_edit_discards_the_grades_and_the_edited_files_are_examined(world, change):
    world.model.on("grader", None, miss_first)
    world.start()
    extra = world.skill().with_name("mine.md")
    if change == "removed":
        world.model.on("examiner", lambda _: extra.write_text("Mine.\n"))
        world.model.on("grader", lambda _: extra.unlink())
    world.answer(stop_before="grader")
    if change != "removed":
        world.edit_skill() if change == "changed" else extra.write_text("Mine.\n")
    assert world.finish()["complete"]
    *edited, last = world.record()["rounds"]
    assert len(edited) == (2 if change == "removed" else 1)
    for round_ in edited:
        assert round_["edited"]
        assert round_["regression"]["grades"] == round_["holdout"]["grades"] == []
        assert round_["scores"]["regression"] is round_["scores"]["holdout"] is None
        assert set(ids(round_["holdout"]["questions"])) < set(ids(last["regression"]["questions"]))
    assert last["files"] == edited[-1]["files_after"]
    assert "repair" not in world.stages


def test_a_failure_in_round_three_needs_review_and_starts_nothing_by_itself(world):
    world.model.on("grader", miss_first, miss_first, miss_first)
    result = world.read()
    module = result["modules"][0]
    assert (module["status"], module["rounds"], result["index"]) == ("needs_review", 3, None)
    assert world.stages.count("repair") == 2
    report = loccit("order", "next", world.run, expect=1).out
    assert "bank 10/11" in report
    assert "failed q-001 (fact 1 is missing): What happens in case 1?" in report
    assert "KEY" not in report + json.dumps(result)

    asked = len(world.model.seen)
    assert world.read()["modules"][0]["status"] == "needs_review"
    assert len(world.model.seen) == asked
    assert world.read("--redo")["complete"]
    assert world.model.seen[asked].stage == "repair"
    assert "q-011" in ids(world.record()["rounds"][0]["regression"]["questions"])


def test_an_edit_in_round_three_needs_review(world):
    world.model.on("grader", miss_first, miss_first, None, lambda _: world.edit_skill())
    module = world.read()["modules"][0]
    assert (module["status"], module["reason"]) == ("needs_review", "the skill was edited during round 3")


def test_an_edit_made_while_the_author_repairs_is_not_overwritten(world):
    world.model.on("grader", miss_first).on("repair", lambda _: world.edit_skill())
    assert world.read()["modules"][0]["drafts_not_applied"] == [2]
    assert world.skill().read_text().endswith("A line by hand.\n")


@pytest.mark.parametrize(
    ("stage", "change", "fault"),
    [
        ("grader", lambda g: g["facts"][1].update(status="contradicted"), "fact 2 is contradicted"),
        ("grader", lambda g: g["facts"][0].update(skill_quote=""), "fact 1 is not in the skill"),
        ("grader", lambda g: g.update(false_claims=["x"]), "conflicts with the code"),
        ("grader", lambda g: g.update(unbacked_claims=["x"]), "does not back"),
        ("candidate", lambda a: a.update(answer="CANNOT_ANSWER", sources=[]), "CANNOT_ANSWER"),
        ("candidate", lambda a: a.update(sources=[]), "cites nothing"),
        ("candidate", lambda a: a["sources"][0].update(end_line=900), "SKILL.md:1-900"),
        ("candidate", lambda a: a["sources"][0].update(path="../rules.py"), "../rules.py"),
    ],
)
def test_code_derives_the_grade(world, stage, change, fault):
    world.model.on(stage, lambda reply: change(next(iter(reply.values()))[0]))
    world.start()
    world.answer(stop_before="repair")
    first, *others = world.record()["rounds"][0]["regression"]["grades"]
    assert first["grade"] == "FAIL"
    assert fault in "; ".join(first["faults"])
    assert {grade["grade"] for grade in others} == {"PASS"}


@pytest.mark.parametrize(
    "quote",
    [
        "Words that the skill never says",
        "very limit is three time",
        "One Two Three … Every limit is three",
        "## Core Design Logic",
    ],
)
def test_a_grader_cannot_invent_the_skills_support(world, quote):
    def invent(reply):
        reply["grades"][0]["facts"][0]["skill_quote"] = quote

    world.model.on("grader", invent, invent, invent)
    assert world.read()["modules"][0]["status"] == "blocked"
    assert "the skill does not say" in world.model.orders("grader")[1].refusal


def test_the_control_never_affects_the_status(world):
    world.model.on("control", "no JSON", "no JSON")
    module = world.read()["modules"][0]
    assert (module["status"], module["scores"]["control"]) == ("verified", None)
    asked = len(world.model.orders("control"))
    assert world.read("--no-control", modules="orders")["complete"]
    assert len(world.model.orders("control")) == asked


def test_a_status_written_into_the_record_does_not_count(world):
    world.read(isolation="prompt_only")
    path = world.run.parent / "stock" / "record.json"
    path.write_text(json.dumps({**world.record(), "status": "verified", "isolation": "enforced"}))
    status = loccit("code", "status", world.out, "--json", expect=1).json
    assert status["projects"][0]["modules"][0]["status"] == "partial_validated"
