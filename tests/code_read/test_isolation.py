"""No order holds what its reader must not see."""

import re

from loccit._bundle import SKILLS
from support.code_read_world import FILES, World, commit, data, dispute_first, miss_first, rules

MARKERS = {
    "source": r"# SOURCE",
    "skill": r"SKILLTEXT",
    "question": r"What happens in case",
    "key": r"KEY\d|FACT\d",
    "answer": r"ANSWER to",
    "grade": r"GRADING|is doubtful",
}
MAY_SEE = {
    "author": {"source"},
    "repair": set(MARKERS),
    "examiner": {"source", "question"},
    "admission": {"source", "question", "key", "grade"},
    "candidate": {"skill", "question"},
    "grader": {"source", "skill", "question", "key", "answer"},
    "control": {"question"},
    "control-grader": {"source", "question", "key", "answer"},
    "judge": {"source", "skill"},
    "index": {"skill"},
}


def test_no_order_of_an_eventful_run_leaks(world):
    model = world.model
    model.on("examiner", lambda reply: reply["verification"][0].update(difficulty="KEY1 in a refusal"))
    model.on("candidate", lambda reply: reply["answers"][0].update(confidence="ANSWER to nothing"))
    model.on("grader", dispute_first, miss_first, None, miss_first)
    assert world.read()["modules"][0]["rounds"] == 3
    found = {stage: set() for stage in MAY_SEE}
    for order in model.seen:
        found[order.stage] |= {kind for kind, pattern in MARKERS.items() if re.search(pattern, order.text)}
    assert found == MAY_SEE

    for order in model.orders("candidate"):
        assert [title for title, _ in order.sections] == ["Skill file: SKILL.md", "questions"]
        assert order.prompt == (SKILLS / "deep-code-read/stages/candidate.md").read_text().strip()
        assert all(question.keys() == {"id", "question"} for question in data(order, "questions"))
    assert data(model.orders("examiner")[0], "previous_questions") == []
    for order in model.orders("examiner"):
        assert all(question.keys() == {"id", "question"} for question in data(order, "previous_questions"))
    deciding = world.record()["rounds"][-1]["holdout"]["questions"]
    assert not any(q["question"] in order.text for q in deciding for order in model.orders("repair"))
    assert not re.search(MARKERS["key"], world.skill().read_text() + world.skill(None).read_text())


def test_the_examiner_may_ask_for_files_but_not_for_committed_skills_or_records(tmp_path):
    private = {
        ".claude/skills/shop-dr-stock/SKILL.md": "SKILLTEXT",
        ".claude/skills/shop-dr-stock/reference.md": "SKILLTEXT",
        "out/.deep-code-read/shop/record.json": "KEY1",
    }
    world = World(tmp_path, FILES | private)
    (world.repo / "untracked.txt").write_text("KEY1")
    world.model.on("examiner", {"need": ["notes/far-away.txt:2-2", *private, "untracked.txt", "../x", "out"]})
    assert world.read()["complete"]
    before, after, *_ = world.model.orders("examiner")
    assert "FARAWAY" not in before.text
    assert "shop-dr-stock" not in before.text
    assert after.section("File outside the module: notes/far-away.txt") == "2| FARAWAY two"
    assert after.section("Asked for and not shown").count("not a file of this commit") == 6
    assert not re.search("SKILLTEXT|KEY1", after.text)


def test_requests_for_files_run_out(world):
    world.model.on("author", *[{"need": ["notes"]}] * 3)
    assert world.read()["complete"]
    orders = world.model.orders("author")
    assert [data(order, "Job")["requests_left"] for order in orders] == [2, 1, 0, 0]
    assert "notes/far-away.txt" in orders[1].section("Asked for and not shown")
    assert "No requests for files are left" in orders[3].refusal


def test_callers_and_tests_come_unasked(world):
    world.read()
    order = world.model.orders("examiner")[0]
    assert order.section("File outside the module: src/shop/orders/__init__.py")
    assert order.section("File outside the module: tests/test_stock.py")


def test_uncommitted_edits_and_secrets_reach_no_order(world):
    secret = "kq93Zr7Lw2Xv81Pd"
    commit(world.repo, {"src/shop/stock/conf.py": f'DB_PASSWORD = "{secret}"\nPORT = 5\n'})
    commit(world.repo, {"src/shop/stock/.env": f"ANYTHING={secret}\n", "src/shop/stock/a.key": secret})
    (world.repo / "src/shop/stock/rules.py").write_text(rules() + "UNCOMMITTED = 1\n")
    world.read()
    assert "2| PORT = 5" in world.model.seen[0].text
    assert not any(secret in order.text or "UNCOMMITTED" in order.text for order in world.model.seen)
    assert not any(secret.encode() in path.read_bytes() for path in world.out.rglob("*") if path.is_file())
