"""A large library is read as several modules, cut along its imports."""

import random

import pytest

from loccit._code_read.repo.splitting import MOST_FILES, split
from support.code_read_world import World, commit, rules
from support.commands import loccit

HUBS = ("billing", "parsing", "routing", "storage", "users")
# The names say nothing: file n belongs with hub n % 5.
LIBRARY = {
    "lib/big/__init__.py": "",
    **{f"lib/big/{hub}.py": rules() for hub in HUBS},
    **{f"lib/big/f{n:02}.py": f"from . import {HUBS[n % 5]}\n" for n in range(95)},
}


@pytest.fixture
def world(tmp_path):
    return World(tmp_path, LIBRARY)


def test_a_library_of_100_files_is_split_along_its_imports(world):
    commit(world.repo, {"lib/big/f00.py": "from . import billing, users\n", "lib/big/notes.txt": "Notes.\n"})
    modules = loccit("code", "scan", world.repo, "--json").json["modules"]
    assert [(m["name"], m["part_of"]) for m in modules] == [(f"big-{hub}", "big") for hub in HUBS]
    assert sum(module["files"] for module in modules) == len(LIBRARY) + 1
    assert sum(len(module["depends_on"]) for module in modules) == 1


@pytest.mark.parametrize("key", ["big", "lib/big"])
def test_the_library_s_name_or_folder_chooses_all_its_parts(world, key):
    assert len(world.start(modules=key).json["orders"]) == len(HUBS)


def test_a_split_outlasts_new_imports_and_a_new_file_joins_what_it_imports(world):
    assert world.read(modules="big-parsing,big-users")["complete"]
    assert set(world.record("big-parsing")["sources"]) == {
        "lib/big/parsing.py",
        *(f"lib/big/f{n:02}.py" for n in range(1, 95, 5)),
    }
    commit(
        world.repo, {"lib/big/f00.py": "from . import parsing\n", "lib/big/new.py": "from . import users\n"}
    )
    [project] = loccit("code", "status", world.out, "--json", expect=1).json["projects"]
    assert {m["name"]: m["changed"] for m in project["modules"]} == {
        "big-parsing": [],
        "big-users": ["lib/big/new.py"],
    }
    assert [module["kept"] for module in world.read("--ref", "main", modules=None)["modules"]] == [
        True,
        False,
    ]


def test_a_module_that_was_read_whole_stays_whole(tmp_path):
    world = World(tmp_path, {"lib/big/billing.py": rules()})
    world.read(modules="big")
    commit(world.repo, LIBRARY)
    assert [m["name"] for m in loccit("code", "scan", world.repo, world.out, "--json").json["modules"]] == [
        "big"
    ]


@pytest.mark.parametrize("seed", range(20))
def test_every_file_is_in_one_part_whatever_the_order(seed):
    chance = random.Random(seed)
    sizes = {f"d{chance.randrange(4)}/f{n}.py": chance.choice([50, 4000, 90_000]) for n in range(120)}
    imports = {path: chance.sample(sorted(sizes), chance.randrange(4)) for path in sizes}
    parts = split(sizes, imports)
    assert sorted(path for part in parts for path in part) == sorted(sizes)
    assert max(map(len, parts)) <= MOST_FILES
    assert split(dict(reversed(sizes.items())), imports) == parts
