"""Every retry allowance: it works once, and then the module is blocked."""

import json

import pytest

from loccit._cli.runs import open_workflow
from loccit._work.submit import Answer, submit
from support.code_read_world import CONTAMINATED, NO_SOURCE, commit, data, dispute_first, git, rules
from support.commands import loccit


def first_exam(world):
    return world.record()["rounds"][0]["regression"]


def outcome(world):
    module = world.finish()["modules"][0] if world.run else world.read()["modules"][0]
    return module["status"], module["reason"]


def first_question(**fields):
    return lambda reply: reply["verification"][0].update(fields)


def first_evidence(**fields):
    return lambda reply: reply["verification"][0]["required_facts"][0]["evidence"][0].update(fields)


def first_verdict(verdict, **fields):
    return lambda reply: reply["verdicts"][0].update(verdict=verdict, reason="From the source.", **fields)


def corrected(excerpt="LIMIT_9 = 27"):
    evidence = [{"path": "src/shop/stock/rules.py", "start_line": 9, "end_line": 9, "excerpt": excerpt}]
    facts = [{"fact": fact, "evidence": evidence} for fact in ("Right.", "Also right.")]
    question = {"question": "What, exactly?", "answer_key": "It is so. Truly.", "required_facts": facts}
    return first_verdict("correct", corrected=question)


MALFORMED = [
    "not JSON",
    {"recommended": []},
    lambda reply: reply.update(extra=[]),
    lambda reply: reply.update(verification=reply["verification"] * 9),
]
INVALID = [
    first_evidence(excerpt="LIMIT_1 = 4"),
    first_evidence(path="src/shop/stock/gone.py"),
    first_evidence(start_line=400, end_line=400, excerpt="# SOURCE"),
    first_question(required_facts=[]),
    first_question(answer_key="One sentence only."),
    lambda reply: reply["verification"].pop(),
]


@pytest.mark.parametrize("fault", [*MALFORMED, *INVALID])
def test_an_invalid_question_set_gets_one_replacement_request(world, fault):
    world.model.on("examiner", fault)
    world.start()
    world.answer(stop_before="candidate")
    exam = first_exam(world)
    assert (len(exam["questions"]), exam["retries"]["replacement"]) == (5, 1)
    assert len(world.model.orders("examiner")) == 2


@pytest.mark.parametrize("fault", [MALFORMED[0], INVALID[0]])
def test_a_second_invalid_set_blocks(world, fault):
    world.model.on("examiner", fault, fault)
    status, reason = outcome(world)
    assert status == "blocked"
    assert "one replacement request" in reason
    assert world.stages.count("examiner") == 2
    assert "candidate" not in world.stages


def test_each_exam_has_its_own_replacement(world):
    world.model.on("examiner", "not JSON", None, "not JSON")
    assert outcome(world) == ("verified", None)


def test_a_rejected_question_keeps_its_id_and_never_counts(world):
    world.model.on("admission", first_verdict("reject"))
    assert outcome(world) == ("verified", None)
    exam = first_exam(world)
    assert [(r["id"], r["reason"]) for r in exam["rejections"]] == [("q-001", "From the source.")]
    assert [question["id"] for question in exam["questions"]] == [f"q-00{n}" for n in range(2, 7)]
    assert data(world.model.orders("examiner")[1], "Job")["verification"] == {"at_least": 1, "at_most": 4}


@pytest.mark.parametrize("repeat", ["question", "fact"])
def test_a_final_exam_may_not_repeat_the_bank(world, repeat):
    def again(reply):
        if repeat == "question":
            reply["verification"][0]["question"] = "what happens in CASE 2"
        else:
            reply["verification"][0]["required_facts"][0]["fact"] = "FACT2a"

    world.model.on("examiner", None, again)
    assert outcome(world) == ("verified", None)
    (rejection,) = world.record()["rounds"][0]["holdout"]["rejections"]
    assert "q-002" in rejection["reason"]
    assert data(world.model.orders("admission")[1], "Already tested")[1]["facts"] == ["FACT2a", "FACT2b"]


def test_lines_that_are_off_are_corrected_and_logged(world):
    world.model.on("examiner", first_evidence(start_line=7, end_line=8))
    world.read()
    exam = first_exam(world)
    assert exam["questions"][0]["required_facts"][0]["evidence"][0]["start_line"] == 1
    assert "rules.py:1-1" in exam["corrections"][0]["reason"]


def test_a_key_is_corrected_only_from_the_source(world):
    def unsupported(reply):
        reply["verdicts"][0]["facts"][0]["supported"] = False

    world.model.on("admission", unsupported, corrected("LIMIT_9 = 2"), corrected())
    assert outcome(world) == ("verified", None)
    refusals = [order.refusal for order in world.model.orders("admission")[1:3]]
    assert "not supported" in refusals[0]
    assert "not in that file" in refusals[1]
    (correction,) = first_exam(world)["corrections"]
    assert correction["before"]["answer_key"].startswith("KEY1")
    assert first_exam(world)["questions"][0]["answer_key"] == "It is so. Truly."


@pytest.mark.parametrize(
    "fault",
    [
        lambda reply: reply["answers"].pop(),
        lambda reply: reply["answers"].append(reply["answers"][0]),
        lambda reply: reply["answers"].append({**reply["answers"][0], "id": "q-999"}),
    ],
    ids=["missing", "duplicated", "unknown"],
)
@pytest.mark.parametrize(("times", "status"), [(1, "verified"), (2, "blocked")])
def test_wrong_ids_get_one_fresh_retry(world, fault, times, status):
    world.model.on("candidate", *[fault] * times)
    assert outcome(world)[0] == status
    first, second, *_ = world.model.orders("candidate")
    assert first.id != second.id
    assert first.sections == second.sections
    assert first_exam(world)["retries"]["candidate_ids"] == 1


@pytest.mark.parametrize("stage", ["examiner", "candidate"])
@pytest.mark.parametrize(("times", "status"), [(1, "verified"), (2, "blocked")])
def test_reported_contamination_gets_one_fresh_retry(world, stage, times, status):
    world.model.on(stage, *[CONTAMINATED] * times)
    assert outcome(world)[0] == status
    used = {kind for kind, count in first_exam(world)["retries"].items() if count}
    assert used == {f"{stage}_contamination"}
    assert not any(CONTAMINATED["detail"] in order.text for order in world.model.seen)


@pytest.mark.parametrize(("times", "status"), [(1, "partial_validated"), (2, "blocked")])
def test_contamination_seen_in_a_log_gets_one_fresh_retry(world, times, status):
    world.start()
    for _ in range(times):
        (order,) = world.answer(stop_before="candidate")
        reply = world.model(loccit("order", "show", world.run, order.id).out)
        submit(open_workflow(world.run), order.id, Answer(json.dumps(reply), "host", "prompt_only"))
    assert outcome(world)[0] == status
    assert [each["outcome"] for each in world.record()["dispatches"]].count("context_contamination") == times


@pytest.mark.parametrize("stage", ["examiner", "candidate"])
def test_an_unavailable_source_blocks_at_once(world, stage):
    world.model.on(stage, NO_SOURCE)
    status, reason = outcome(world)
    assert status == "blocked"
    assert "source_unavailable" in reason
    assert world.stages[-1] == stage
    assert world.stages.count(stage) == 1


def test_a_corrected_dispute_voids_the_grade_and_a_fresh_candidate_answers(world):
    world.model.on("grader", dispute_first).on("admission", None, corrected())
    assert outcome(world) == ("verified", None)
    exam = first_exam(world)
    assert [(each["id"], each["why"]) for each in exam["voided"]] == [("q-001", "correction")]
    assert data(world.model.orders("candidate")[1], "questions") == [
        {"id": "q-001", "question": "What, exactly?"}
    ]
    assert "ANSWER" not in world.model.orders("admission")[1].section("Questions to check")


def test_a_question_rejected_in_a_dispute_is_replaced(world):
    world.model.on("grader", dispute_first).on("admission", None, first_verdict("reject"))
    module = world.read()["modules"][0]
    assert (module["status"], module["rejected"], module["disputed"]) == ("verified", ["q-001"], ["q-001"])
    assert module["scores"]["regression"] == {"passed": 5, "total": 5}


def test_an_upheld_key_has_the_same_answer_graded_again(world):
    world.model.on("grader", dispute_first)
    assert outcome(world) == ("verified", None)
    assert world.stages[4:7] == ["grader", "admission", "grader"]


@pytest.mark.parametrize("how", ["unsettled", "disputed again"])
def test_a_dispute_left_open_blocks(world, how):
    world.model.on("grader", dispute_first, dispute_first)
    world.model.on("admission", None, first_verdict("unsettled" if how == "unsettled" else "admit"))
    assert outcome(world) == ("blocked", "the dispute over q-001 was left open")
    assert world.record()["rounds"][0]["scores"]["regression"] is None


def test_a_blocked_module_does_not_hold_up_the_others(world):
    world.model.on("examiner", NO_SOURCE)
    result = world.read(modules="all")
    assert [module["status"] for module in result["modules"]] == ["blocked", "verified"]
    assert result["index"] is None


def test_a_branch_that_moves_does_not_move_the_run(world):
    world.start()
    world.answer(stop_before="examiner")
    commit(world.repo, {"src/shop/stock/rules.py": "NEWER = 1\n"})
    run = world.run
    world.start(modules=None)
    assert world.run == run
    assert outcome(world) == ("verified", None)
    assert not any("NEWER" in order.text for order in world.model.seen)


def test_a_commit_that_disappears_stops_the_run(world):
    world.start()
    _, order = world.answer(stop_before="examiner")
    git(world.repo, "commit", "--amend", "-m", "Rewritten")
    git(world.repo, "reflog", "expire", "--expire=now", "--all")
    git(world.repo, "gc", "--prune=now")
    assert "one commit" in loccit("order", "next", world.run, expect=1).err
    assert "one commit" in loccit("order", "show", world.run, order.id, expect=1).err
    assert world.read()["commit"] == git(world.repo, "rev-parse", "HEAD") != world.sha


def test_the_examiner_cannot_be_given_another_commit_than_the_author(world):
    world.start()
    world.answer(stop_before="examiner")
    newer = commit(world.repo, {"src/shop/stock/rules.py": rules(61)})
    settings = world.run / "run.json"
    settings.write_text(settings.read_text().replace(world.sha, newer))
    assert "Stopped: stock was begun at commit" in loccit("order", "next", world.run, expect=1).err


def test_starting_at_another_commit_stops_the_unfinished_run(world):
    world.start()
    world.answer(stop_before="candidate")
    old = world.run
    newer = commit(world.repo, {"src/shop/stock/rules.py": rules(61)})
    assert "is stopped" in world.start("--ref", "main").err
    assert "was replaced" in loccit("order", "next", old, expect=1).err
    assert world.finish()["modules"][0]["commit"] == newer


@pytest.mark.parametrize(
    "change",
    [
        lambda reply: reply.update(recommended=[]),
        lambda reply: reply.pop("recommended"),
        lambda reply: reply.update(
            recommended=[{"question": f"Why {n}?", "perspective": "?"} for n in range(9)]
        ),
        lambda reply: reply.update(recommended=[{"question": " "}, {"question": "Why?", "answer": "So."}]),
    ],
)
def test_unscored_questions_never_cost_an_exam(world, change):
    world.model.on("examiner", change, change)
    assert outcome(world) == ("verified", None)
    assert world.stages.count("examiner") == 2
    assert len(world.record()["recommended"]) <= 5
