"""`code scan`: refs, modules, dependencies, and sources that cannot be read."""

import pytest

from support.code_read_world import commit, git
from support.commands import loccit, snapshot, write_tree


def scan(folder, *flags):
    return loccit("code", "scan", folder, "--json", *flags).json


def graph(folder):
    return {module["name"]: (module["path"], module["depends_on"]) for module in scan(folder)["modules"]}


def test_tags_are_in_version_order_and_the_highest_stable_one_is_recommended(world):
    ordered = ["v2.0.0-rc.10", "v2.0.0-rc.9", "2.0.0b1", "1.10.0+build", "v1.10.0-rc.1", "v1.9.0", "nightly"]
    for tag in ordered:
        git(world.repo, "tag", "-a", "-m", "Tag", tag)
    git(world.repo, "tag", "v9.0.0", "HEAD:README.md")
    found = scan(world.repo)
    assert (found["tags"], found["recommended_ref"], found["commit"]) == (ordered, "1.10.0+build", world.sha)


@pytest.mark.parametrize(
    ("oldest_first", "recommended"),
    [
        (["v2234", "v4.3.1"], "v4.3.1"),
        (["v234", "v4.3.1", "v3.9.9"], "v4.3.1"),
        (["2019.04.1", "v4.3.1"], "v4.3.1"),
        (["v4.3.1", "2024.1"], "2024.1"),
        (["v4.3.1", "v2234"], "v2234"),
        (["v4.3.1", "v5"], "v5"),
        (["v4.3.1", "v4"], "v4.3.1"),
        (["v12", "v1"], "v12"),
    ],
)
def test_of_two_ways_to_number_versions_the_later_counts(world, monkeypatch, oldest_first, recommended):
    for day, tag in enumerate(oldest_first, 1):
        monkeypatch.setenv("GIT_COMMITTER_DATE", f"2024-01-0{day}T00:00:00Z")
        commit(world.repo, {"VERSION": tag})
        git(world.repo, "tag", *(("-a", "-m", "Tag") if day % 2 else ()), tag)
    assert scan(world.repo)["recommended_ref"] == recommended


def test_a_go_package_in_doc_is_a_module(tmp_path):
    files = {
        "go.mod": "module example.invalid/app\n",
        "app.go": "package app\n",
        "doc/man.go": 'package doc\nimport "example.invalid/app"\n',
        "cmd/main.go": 'package main\nimport "example.invalid/app/doc"\n',
        "docs/conf.py": "x = 1\n",
        "docs/testdata/x.go": "package x\n",
    }
    commit(tmp_path / "app", files)
    assert graph(tmp_path / "app") == {"root": (".", []), "cmd": ("cmd", ["doc"]), "doc": ("doc", ["root"])}


def test_without_a_stable_tag_main_then_master_then_the_current_branch(world):
    git(world.repo, "tag", "v1.0.0-beta")
    git(world.repo, "branch", "master")
    git(world.repo, "branch", "another")
    git(world.repo, "switch", "-c", "work")
    for branch in ("main", "master"):
        assert scan(world.repo)["recommended_ref"] == branch
        git(world.repo, "branch", "-D", branch)
    assert scan(world.repo)["recommended_ref"] == "work"


def test_only_the_commit_is_read_and_nothing_is_written(world):
    git(world.repo, "tag", "v1.0")
    commit(world.repo, {"src/shop/newer/__init__.py": "x = 1\n"})
    write_tree(world.repo, {"src/shop/dirty/__init__.py": "x = 1\n"})
    before = snapshot(world.repo.parent)
    assert graph(world.repo) == {"orders": ("src/shop/orders", ["stock"]), "stock": ("src/shop/stock", [])}
    assert len(scan(world.repo, "--ref", "main")["modules"]) == 3
    text = loccit("code", "scan", world.repo).out
    assert snapshot(world.repo.parent) == before
    for part in (
        "Recommended ref: v1.0",
        "Takes orders.",
        "orders -> stock",
        "names them: ., notes, src/shop, tests",
    ):
        assert part in text


def test_go_node_and_declared_modules(tmp_path):
    files = {
        "go.mod": "module example.invalid/app\n",
        "main.go": 'package main\nimport "example.invalid/app/internal/store"\n',
        "internal/store/store.go": 'package store\nimport "fmt"\n',
        "packages/ui/package.json": '{"name": "@app/ui"}',
        "packages/ui/src/index.ts": 'import { x } from "@app/core";\n',
        "packages/core/package.json": '{"name": "@app/core", "main": "index.js"}',
        "packages/core/index.js": '// import "@app/ui"\nexport const x = 1;\n',
        "packages/core/index.test.js": 'import "../ui/src/index";\n',
        "tools/deep/crate/Cargo.toml": '[package]\nname = "crate"\n',
        "tools/deep/crate/src/lib.rs": "pub fn f() {}\n",
        "tools/deep/Billing/pay.lua": "x = 1\n",
        "ARCHITECTURE.md": "Billing lives in `tools/deep/Billing/`.\n",
        "vendor/other/lib.go": "package other\n",
    }
    commit(tmp_path / "app", files)
    assert graph(tmp_path / "app") == {
        "root": (".", ["store"]),
        "store": ("internal/store", []),
        "core": ("packages/core", []),
        "ui": ("packages/ui", ["core"]),
        "billing": ("tools/deep/Billing", []),
        "crate": ("tools/deep/crate", []),
    }
    assert scan(tmp_path / "app")["imports_not_traced"] == ["tools/deep/Billing/pay.lua"]


def test_every_file_is_in_a_module_or_in_a_folder_that_is_named(tmp_path):
    files = ["src/api/app.py", "src/elm/deep/Main.elm", "src/notes.txt", "charts/app/values.yaml", "LICENSE"]
    commit(tmp_path / "app", dict.fromkeys(files, "x = 1\n"))
    assert scan(tmp_path / "app")["other_folders"] == [".", "charts", "src", "src/elm"]


def test_only_an_entry_point_describes_its_module(tmp_path):
    files = {"a/errors.py": '"""Errors."""', "a/run.py": "x = 1", "b/only.py": '"""Bills."""'}
    commit(tmp_path / "app", files | {"c/base.py": '"""Base."""', "c/c.py": '"""Carts."""'})
    assert [module["summary"] for module in scan(tmp_path / "app")["modules"]] == ["", "Bills.", "Carts."]


def test_a_clash_gets_the_parent_folder(tmp_path):
    folders = ["src/utils", "lib/utils", "src/HttpClient", "src/a_b", "src/a-b", "src/all", "src/倉庫"]
    commit(tmp_path / "app", {f"{folder}/code.py": "x = 1\n" for folder in folders})
    names = set(graph(tmp_path / "app"))
    assert len(names) == len(folders)
    assert {"src-utils", "lib-utils", "http-client", "src-all"} < names


def test_files_without_text_are_named_and_other_encodings_are_read(world):
    files = {
        "logo.png": b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)),
        "model.bin": "version https://git-lfs.github.com/spec/v1\n",
        "wide.py": "FEE = 'café'\r\nTAX = 2\r\n".encode("utf-16"),
        "odd name\t.py": "ODD = 1\n",
    }
    write_tree(world.repo / "src/shop/stock", files)
    (world.repo / "src/shop/stock/link.py").symlink_to("/nowhere")
    commit(world.repo, {})
    git(world.repo, "update-index", "--add", "--cacheinfo", f"160000,{world.sha},src/shop/stock/sub")
    git(world.repo, "commit", "-m", "Add a submodule")
    expected = {"logo.png": "binary", "model.bin": "stored", "link.py": "symbolic", "sub": "submodule;"}
    for unread in (scan(world.repo)["unread"], world.read()["modules"][0]["unread"]):
        assert {file["path"].split("/")[-1]: file["reason"].split()[0] for file in unread} == expected
    assert "`src/shop/stock/logo.png` (binary)" in world.skill(None).read_text()
    author = world.model.seen[0]
    assert author.section("Module file: src/shop/stock/wide.py") == "1| FEE = 'café'\n2| TAX = 2"
    assert "1| ODD = 1" in author.text
    assert "logo.png (in the module; cannot be shown: binary)" in author.text


def test_a_module_that_cannot_be_read_is_named_by_the_scan_and_the_result(world):
    commit(world.repo, {"src/blob/table.py": f"TABLE = [{'1, ' * 20_000}]\n"})
    assert "src/blob/table.py (a line of over" in loccit("code", "scan", world.repo).out
    assert world.read(modules="all")["unexamined"] == ["blob"]
    assert "Modules without a skill: blob" in loccit("order", "next", world.run).out


def test_a_bare_repository_and_a_folder_named_by_the_user(world, tmp_path):
    git(tmp_path, "clone", "--bare", "shop", "bare/shop.git")
    world.source = tmp_path / "bare/shop.git"
    (order,) = world.start(modules="notes").json["orders"]
    assert "1| FARAWAY one" in loccit("order", "show", world.run, order["id"]).out
    assert world.run.parent.parent.name == "shop"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["missing"], "does not exist"),
        (["plain"], "is not a git repository"),
        (["plain/file.py"], "is not a folder"),
        (["shop/src/shop"], "only a folder inside"),
        (["empty"], "has no commits"),
        (["shop", "--ref", "v7"], "no tag, branch or commit 'v7'"),
        (["shop", "--ref", "main:README.md"], "no tag, branch or commit"),
        (["shop", "--ref", ""], "no tag, branch or commit"),
        (["shop", "--ref=--output=x"], "starts with '-'"),
        (["--", "--upload-pack=x"], "starts with '-'"),
        (["ext::sh -c true"], "does not exist"),
    ],
)
@pytest.mark.parametrize("command", [["scan"], ["read", "--modules", "all", "--worker", "host"]])
def test_unusable_sources_get_a_reason_and_leave_nothing(world, tmp_path, command, arguments, message):
    write_tree(tmp_path / "plain", {"file.py": "x = 1\n"})
    git(tmp_path, "init", "empty")
    assert message in loccit("code", *command, *arguments, "out", cwd=tmp_path, expect=2).err
    assert not (tmp_path / "out").exists()


def test_modules_must_be_chosen_and_exist(world, tmp_path):
    assert "orders -> stock" in world.start(modules=None, expect=2).err
    assert "The modules are: orders, stock" in world.start(modules="stok", expect=2).err
    assert "needs a model" in world.start("--worker", "extractive", expect=2).err
    world.source = tmp_path / "prose"
    commit(world.source, {"README.md": "Only prose.\n"})
    assert scan(world.source)["modules"] == []
    assert "no module with readable code" in world.start(modules="all", expect=2).err
