"""Rules for the source that the linters cannot state."""

import ast
import re
from graphlib import TopologicalSorter

from support.paths import ROOT, SCRIPTS

PACKAGE = SCRIPTS / "loccit"
TREES = {path: ast.parse(path.read_bytes()) for path in (*SCRIPTS.rglob("*.py"), *ROOT.glob("hooks/*.py"))}
MOST_LOOSE_FILES = 20
MOST_LINES = 500


def places(is_fault):
    return [
        f"{path.relative_to(ROOT)}:{node.lineno}"
        for path, tree in TREES.items()
        for node in ast.walk(tree)
        if is_fault(node)
    ]


def is_boolean(node):
    if isinstance(node, ast.Call):
        return getattr(node.func, "id", "") in ("bool", "any", "all", "isinstance")
    return isinstance(node, ast.Compare) or isinstance(getattr(node, "op", None), ast.Not)


def test_nothing_is_multiplied_by_a_boolean():
    def is_fault(node):
        is_product = isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mult)
        return is_product and (is_boolean(node.left) or is_boolean(node.right))

    assert places(is_fault) == []


def test_no_conditional_expression_holds_another():
    def is_fault(node):
        return isinstance(node, ast.IfExp) and sum(isinstance(n, ast.IfExp) for n in ast.walk(node)) > 1

    assert places(is_fault) == []


def test_no_modules_import_each_other_even_lazily():
    modules = {".".join(path.relative_to(ROOT).with_suffix("").parts[1:]): TREES[path] for path in TREES}
    imports = {
        name: {
            imported
            for node in ast.walk(tree)
            if isinstance(node, ast.ImportFrom)
            for imported in (node.module, *(f"{node.module}.{alias.name}" for alias in node.names))
            if imported in modules
        }
        for name, tree in modules.items()
    }
    assert "loccit._cli.root" in imports["loccit.cli"]
    # A circle raises CycleError, which lists its modules.
    TopologicalSorter(imports).prepare()


def test_folders_and_files_stay_small_enough_to_take_in():
    folders = {path.parent for path in PACKAGE.rglob("*.py")}
    assert [folder for folder in folders if len(list(folder.glob("*.py"))) > MOST_LOOSE_FILES] == []
    assert [path for path in TREES if path.read_bytes().count(b"\n") > MOST_LINES] == []


def test_the_architecture_page_names_real_files_and_functions():
    page = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
    paths = re.findall(r"`(_[a-z_]+/[\w/.]*)`", page)
    assert [path for path in paths if not (PACKAGE / path).exists()] == []
    placed = re.findall(r"`(?:\w+\.)?(\w+)`(?: \| | in\s+)`(_[\w/]+\.py)`", page)
    assert len(placed) > 20
    for name, path in placed:
        definition = rf"(?m)^\s*(?:(?:def|class) {name}\b|{name}\b.* = )"
        assert re.search(definition, (PACKAGE / path).read_text(encoding="utf-8")), f"{name} in {path}"
