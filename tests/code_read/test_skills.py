"""The skills that are written: valid, harmless, and never on top of someone else's files."""

import re

import pytest

from loccit._errors import RefusalError
from loccit._store.markdown.frontmatter_scanner import split_frontmatter
from support.code_read_world import FILES, World, commit, data, miss_first, rules, skill_body
from support.commands import loccit, snapshot, write_tree


def body(text):
    return lambda reply: reply["files"][0].update(content=text)


def extra_file(path):
    return lambda reply: reply["files"].append({"path": path, "content": "More."})


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (lambda reply: reply.update(description="Sets limits of stock in shop."), "Use when"),
        (lambda reply: reply.update(description="Use when in doubt."), "must name the module"),
        (lambda reply: reply["files"][0].update(path="skill.md"), "SKILL.md is missing"),
        (body(skill_body().replace("## State Flow", "## Flow")), "'## State Flow'"),
        (body(skill_body().replace("- Three\n", "")), "three or more"),
        (body(skill_body("See [the rules](../rules.py).")), "../rules.py"),
        (body(skill_body("More.\n" * 500)), "the limit is 500"),
        (body(skill_body("word " * 20_000)), "the limit is 90,000"),
        (body(skill_body("Today is !`date`.")), "would act on"),
        (body(skill_body("See @~/notes.txt now.")), "would act on"),
        (extra_file("reference.md"), "under 500 lines"),
    ],
)
def test_an_invalid_draft_is_refused_with_its_reason(world, fault, reason):
    world.model.on("author", fault)
    world.start()
    world.answer(stop_before="examiner")
    assert reason in world.model.orders("author")[1].refusal
    assert world.skill().read_text().endswith("- Three\n")


def test_an_author_that_never_delivers_blocks_the_module(world):
    world.model.on("author", {}, {}, {})
    assert world.read("--allow-unverified")["modules"][0]["status"] == "blocked"
    assert [path.name for path in world.out.iterdir()] == [".deep-code-read"]


def test_code_owns_the_frontmatter_and_escapes_placeholders(world):
    text = "---\nname: other\nallowed-tools: Bash\n---\n" + skill_body("`x[0](y)` costs $1.\n\n@property")
    world.model.on("author", lambda reply: (body(text)(reply), reply.update(version_mismatch="It says 2.0.")))
    assert world.read()["modules"][0]["version_mismatch"] == "It says 2.0."
    fields, rest = split_frontmatter(world.skill().read_text(), "skill")
    assert (list(fields), fields["name"]) == (["name", "description"], "shop-dr-stock")
    assert "costs \\$1." in rest


@pytest.mark.parametrize(
    "leak", ["See q-001.", "*What happens in case 1?*", "key1 the limit applies; nothing else does"]
)
def test_a_repair_may_not_copy_the_exam(world, leak):
    world.model.on("grader", miss_first).on("repair", body(skill_body(leak)))
    assert world.read()["complete"]
    assert "of q-001" in world.model.orders("repair")[1].refusal


@pytest.mark.parametrize("edit", ["[gone](gone.md)", "KEY2: the limit applies. Nothing else does."])
def test_an_invalid_edit_is_not_examined(world, edit):
    world.model.on("grader", lambda _: world.edit_skill(edit))
    module = world.read()["modules"][0]
    assert (module["status"], module["rounds"]) == ("blocked", 2)
    assert "not valid" in module["reason"]
    world.skill().write_text(world.skill().read_text().replace(edit, ""))
    assert world.read()["complete"]


def test_a_large_module_is_read_whole_in_parts_and_may_have_a_reference(tmp_path):
    big = {"src/shop/stock/rules.py": rules(900), "src/shop/stock/long.py": f"X = '{'ab ' * 8000}END'\n"}
    world = World(tmp_path, FILES | big)

    def pad(reply):
        reply["notes"] += " and more" * 200

    def with_reference(reply):
        body(skill_body("Read [reference.md](reference.md#types) for the types."))(reply)
        extra_file("reference.md")(reply)

    world.model.on("reader", {"notes": "Nothing."}, pad, pad, pad, pad)
    world.model.on("author", extra_file("reference.md"), extra_file("../x.md"), with_reference)
    assert world.read("--order-size", "8000")["complete"]
    readers = world.model.orders("reader")
    read = "\n".join(order.text for order in readers)
    assert set(re.findall(r"^(\d+)\| LIMIT_\1 ", read, re.M)) == {str(n) for n in range(1, 901)}
    assert "END'" in read
    assert any("do not name" in (order.refusal or "") for order in readers)
    assert any(order.section("Notes on part") for order in readers)
    authors = world.model.orders("author")
    assert authors[0].section("Notes on part 1")
    assert "must link" in authors[1].refusal
    assert "cannot be used" in authors[2].refusal
    assert world.model.orders("candidate")[0].section("Skill file: reference.md") == "1| More."
    first, final = world.model.orders("examiner")
    assert "NOTES" not in first.text
    assert {title for title, _ in first.sections} != {title for title, _ in final.sections}


def test_guidance_replaces_the_layout(world, tmp_path):
    (tmp_path / "advice.md").write_bytes("Be brief, café style.\r\n".encode("utf-16"))
    world.model.on("author", body(skill_body().replace("## State Flow", "## Flow")))
    assert world.read("--guidance", tmp_path / "advice.md")["complete"]
    for stage in ("author", "index"):
        (order,) = world.model.orders(stage)
        assert order.section("Authoring guidance") == "Be brief, café style.\n"


def test_the_index(world):
    def hostile(reply):
        reply["modules"][0]["purpose"] = "A | B [x](y) !`date` $1"

    world.model.on("index", lambda reply: reply.update(scenarios=[]), hostile)
    world.read(modules="all")
    fields, text = split_frontmatter(world.skill(None).read_text(), "index")
    assert fields["name"] == "shop-dr"
    assert fields["description"].startswith("Use when working with shop codebase")
    assert fields["description"].endswith("(generated from main)")
    links = re.findall(r"(?<!\\)\]\((.*?)\)", text)
    assert [(world.skill(None).parent / link).is_file() for link in links] == [True, True]
    for part in ("`../shop`", world.sha, "Tracked branch: `main`", "orders imports stock.", "2. **stock**"):
        assert part in text
    assert "A \\| B \\[x\\](y)  ! `date` \\$1" in text
    assert "at least one scenario" in world.model.orders("index")[1].refusal
    assert "How are limits used?" in loccit("order", "next", world.run).out
    before = snapshot(world.out)
    loccit("order", "next", world.run)
    assert snapshot(world.out) == before


def test_many_skills_are_indexed_in_groups(world):
    long = body(skill_body("Words. " * 400))
    world.model.on("author", long, long)
    assert world.read("--order-size", "4000", modules="all")["complete"]
    described = [data(order, "Job")["describe"] for order in world.model.orders("index")]
    assert described == [["orders"], ["stock"], []]
    assert "Sets the limits of orders." in world.skill(None).read_text()


def test_an_index_that_failed_is_asked_for_again(world):
    world.model.on("index", {}, {}, {})
    world.start()
    with pytest.raises(RefusalError, match="index was not written"):
        world.answer()
    assert world.read()["index"] == "shop-dr/SKILL.md"


@pytest.mark.parametrize("name", ["shop-dr-stock/SKILL.md", "shop-dr/notes.txt", "shop-dr-stock"])
def test_someone_elses_folder_is_never_overwritten(world, name):
    write_tree(world.out, {name: "Mine."})
    assert name.split("/")[0] in world.start(expect=1).err
    assert (world.out / name).read_text() == "Mine."


def test_a_folder_that_appears_during_the_run_is_not_overwritten_either(world):
    world.model.on("author", lambda _: write_tree(world.out, {"shop-dr-stock/SKILL.md": "Mine."}))
    world.start()
    with pytest.raises(RefusalError, match="no record of writing it"):
        world.answer()
    assert world.skill().read_text() == "Mine."
    world.skill().unlink()
    assert world.finish()["complete"]
    assert world.stages.count("author") == 1


def test_a_link_out_of_the_output_folder_is_refused(world, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    world.out.mkdir()
    (world.out / "shop-dr-stock").symlink_to(tmp_path / "elsewhere")
    assert "symlink" in world.start(expect=1).err


def test_another_repository_of_the_same_name_needs_its_own_project(world, tmp_path):
    world.read()
    world.source = tmp_path / "other" / "shop"
    commit(world.source, FILES | {"README.md": "Another."})
    assert "--project" in world.start(expect=1).err
    assert world.read("--project", "Other Shop")["index"] == "other-shop-dr/SKILL.md"
