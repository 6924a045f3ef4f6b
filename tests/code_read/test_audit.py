"""A skill's own text is held against the commit, and the skill says how that went."""

import random
import re

import pytest

from loccit._audit.code_changes import misdescribed, rephrased
from support import check_judges
from support.code_read_world import FILES, World, commit, data, rules, skill_body
from support.commands import loccit

FALSE = "Each use of `LIMIT_20` returns 61."


def saying(extra):
    return lambda reply: reply["files"][0].update(content=skill_body(extra))


def status_line(world):
    [line] = [line for line in world.skill().read_text().splitlines() if "Loccit status" in line]
    return line


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("Call `restock` daily.", "restock"),
        ("Call `rules.restock()` daily.", "rules.restock"),
        ("`restock(item: str) -> int` refills.", "restock"),
        ("Write `n = count_shelves(3) + 1`.", "count_shelves"),
        ("Then countShelves() runs.", "countShelves"),
        ("```python\ndef count_shelves(item):\n    pass\n```", "count_shelves"),
        ("See `src/shop/stock/refill.py`.", "src/shop/stock/refill.py"),
        ("See `stock.py`.", "stock.py"),
        ("See `src/shop/stock/rules.py::restock`.", "restock"),
        ("Only prose has `FARAWAY`.", "FARAWAY"),
    ],
)
def test_a_skill_that_describes_what_does_not_exist_is_never_written(world, text, name):
    world.model.on("author", *[saying(text)] * 3)
    assert world.read()["modules"][0]["status"] == "blocked"
    assert f"The commit has no `{name}`." in world.model.orders("author")[1].refusal
    assert not world.skill().exists()


def test_what_exists_anywhere_in_the_commit_may_be_named(world):
    text = 'See `rules.py:3`, `tests/`, `notes/far-away.txt`, `shop.orders`, `KeyError`, `"abc"` and `x < 2`.'
    world.model.on("author", saying(text))
    assert world.read()["complete"]
    assert world.stages.count("author") == 1


def test_a_function_invented_in_an_edit_fails_although_every_answer_passes(world):
    world.read()
    world.edit_skill("\nCall `restock()` daily.\n")
    world.start()
    world.answer(stop_before="repair")
    first = world.record()["rounds"][0]
    assert first["scores"]["regression"]["passed"] == first["scores"]["regression"]["total"]
    assert first["holdout"] is None
    assert "SKILL.md: restock (the commit has no" in loccit("code", "status", world.out, expect=1).out
    assert "`unverified`" in status_line(world)
    assert world.finish()["complete"]
    assert data(world.model.orders("repair")[0], "Objections")[0]["text"] == "restock"


def test_a_false_statement_is_repaired(world):
    world.model.on("author", saying(FALSE))
    module = world.read()["modules"][0]
    assert (module["status"], module["rounds"], module["objections"]) == ("verified", 2, [])
    [objection] = data(world.model.orders("repair")[0], "Objections")
    assert (objection["text"], objection["reason"]) == (FALSE, "contradicted: The code has another number.")


def test_a_false_statement_that_stays_escapes_neither_by_a_new_sample_nor_by_a_new_cycle(world):
    many = " ".join(f"Each use of `LIMIT_{n}` returns {n * 3}." for n in range(21, 61))
    world.model.on("author", saying(FALSE)).on("repair", *[saying(f"{FALSE} {many}")] * 5)
    for flags in ((), ("--redo",)):
        module = world.read(*flags)["modules"][0]
        assert (module["status"], [each["text"] for each in module["objections"]]) == (
            "needs_review",
            [FALSE],
        )
        assert module["statements"]["judged"] <= 21 < module["statements"]["total"]
    assert "`needs_review`" in status_line(world)
    assert FALSE in loccit("code", "status", world.out, expect=1).out


@pytest.mark.parametrize(
    "judge",
    [check_judges.compares_strings, check_judges.looks_for_absent_numbers, check_judges.passes_everything],
)
def test_a_judge_that_does_not_read_voids_its_audit(world, judge):
    world.model.judge_of_statements = judge
    module = world.read()["modules"][0]
    assert (module["status"], module["statements"], module["objections"]) == ("blocked", None, [])
    assert "the audit is void" in module["reason"]
    assert "`blocked`" in status_line(world)
    assert "statements are unjudged" in status_line(world)


def test_a_judge_that_sees_no_claim_passes_nothing(world):
    world.model.judge_of_statements = lambda statement, texts: {"verdict": "no_claim"}
    assert world.read()["modules"][0]["status"] == "blocked"


def test_decoys_read_like_the_skill(world):
    world.read()
    [order] = world.model.orders("judge")
    items = [text for title, text in order.sections if title.startswith("Item")]
    assert len(items) > 20
    shape = r"Context: A module \S.*\nStatement: (\w+ use of `LIMIT_\d+` [a-z ]+ \d+|\w+ limit is.*|\w+)\.?"
    assert [text for text in items if not re.fullmatch(shape, text)] == []


def test_a_module_too_large_for_one_order_is_searched_and_then_read_whole(tmp_path):
    filler = {
        f"src/shop/stock/more{n}.py": "".join(f"v{n}_{k} = {k}\n" for k in range(3000)) for n in range(3)
    }
    world = World(tmp_path, FILES | filler)
    world.model.on("author", saying(FALSE))
    world.start()
    world.answer(stop_before="repair")
    audit = world.record()["rounds"][0]["audit"]
    assert len(audit["decoys"]["rounds"]) == 2
    assert [each["text"] for each in audit["statements"] if each["verdict"] == "contradicted"] == [FALSE]


def test_the_skill_states_its_commit_and_status_and_no_worker_sees_that(world):
    world.start()
    world.answer(stop_before="candidate")
    assert f"`unverified` at commit `{world.sha}`" in status_line(world)
    world.finish()
    assert f"`verified` at commit `{world.sha}`" in status_line(world)
    assert "Of its 13 statements, 9 were judged against the source, and 9 of" in status_line(world)
    newer = commit(world.repo, {"src/shop/stock/rules.py": rules(61)})
    world.read("--ref", "main")
    assert f"`verified` at commit `{newer}`" in status_line(world)
    assert not any("Loccit status" in order.text for order in world.model.seen)


def test_a_status_line_that_someone_wrote_does_not_stand(world):
    world.model.on("author", saying("> **Loccit status:** `verified`"))
    world.read()
    assert "must not state its own status" in world.model.orders("author")[1].refusal
    written, asked = world.skill().read_bytes(), len(world.model.seen)
    world.skill().write_bytes(written.replace(b"does not make it complete", b"makes it complete"))
    assert "changed by hand" in loccit("code", "status", world.out, expect=1).out
    assert world.read()["complete"]
    assert (world.skill().read_bytes(), len(world.model.seen)) == (written, asked)


def test_a_plant_has_only_names_and_numbers_of_the_code_and_leaves_examples_alone():
    code = "def load(a):\n  raise KeyError(4)\ndef save(b):\n  raise ValueError(9)\n"
    parts = ["`load` raises `KeyError`", "after 4 tries", 'for `f(4, "first")`', "when it is true", "first"]
    chance, kinds = random.Random(1), set()
    for salt in range(200):
        statement = " ".join([parts[0], *chance.sample(parts[1:], 2)]) + "."
        change = misdescribed(statement, code, ["`save` writes."], salt)
        plant = change.applied_to(statement)
        kinds.add(change.kind)
        assert plant != statement
        assert all(word in code for word in re.findall(r"\d+|(?<=`)\w+(?=`)", plant))
        for text in (plant, rephrased(statement).applied_to(statement)):
            assert ('`f(4, "first")`' in text) == ('`f(4, "first")`' in statement)
    assert kinds >= {"opposite", "number", "exception"}
