"""Dependencies in the languages whose grammars are an extra, and in those that are not traced."""

import sys
from types import SimpleNamespace

import pytest

from support.code_read_world import World, commit, rules
from support.commands import loccit

CS_STOCK = "namespace Shop.Stock { public class Shelf {} class AuditAttribute {} }"
KT_STOCK = "package shop.stock\n\nclass Shelf\n\nfun refill() = 1\n"
PHP_STOCK = "<?php namespace Shop\\Stock; class Shelf {} function refill() {}"
RB_STOCK = "module Shop\n  class Shelf; end\nend\n"
STOCK = {
    "stock/Things.cs": CS_STOCK,
    "stock/Things.kt": KT_STOCK,
    "stock/Things.php": PHP_STOCK,
    "stock/things.rb": RB_STOCK,
    "stock/things.hpp": "class Shelf {};\n",
    "stock/Crate.java": "package shop.stock;\npublic class Crate {}\n",
}
USING = [
    ("cs", "using Shop.Stock;\nnamespace Shop.Orders;\nclass Cart { Shelf shelf; }"),
    ("cs", "namespace Shop.Orders { class Cart { object a = new Stock.Shelf(); } }"),
    ("cs", "namespace Shop.Stock.Deep { [Audit] class Cart {} }"),
    ("cs", "using S = Shop.Stock.Shelf;\nclass Cart {}"),
    ("cs", "using static Shop.Stock.Shelf;\nclass Cart {}"),
    ("cs", "using Shop.Stock;\nclass Cart { void Go() { this.Extended(); } }"),
    ("cs", "global using Shop.Stock;\nclass Cart : List<Shelf> {}"),
    ("kt", "package shop.orders\n\nimport shop.stock.refill as more\n"),
    ("kt", "package shop.orders\n\nimport shop.stock.*\n\nval a = Shelf()\n"),
    ("kt", "package shop.stock\n\nval a = refill()\n"),
    ("kt", "package other\n\nval a = shop.stock.Shelf()\n"),
    ("kt", "package other\n\nimport shop.stock.Crate\n"),
    ("java", "package other;\nimport shop.stock.Shelf;\n"),
    ("php", "<?php namespace Shop\\Orders; use Shop\\Stock\\{Other, Shelf as S};"),
    ("php", "<?php namespace Shop\\Orders; use Shop\\Stock; new Stock\\Shelf();"),
    ("php", "<?php namespace Shop\\Stock; class Cart { function go() { refill(); } }"),
    ("php", "<?php namespace Shop\\Stock { class Cart { function go(Shelf $a) {} } }"),
    ("php", "<p><?php class Cart extends \\Shop\\Stock\\Shelf {} ?></p>"),
    ("php", "<?php require_once __DIR__ . '/../stock/Things.php';"),
    ("rb", "require_relative '../stock/things'\n"),
    ("rb", "autoload :Things, 'stock/things'\n"),
    ("rb", "module Shop\n  class Cart < Shelf; end\nend\n"),
    ("rb", "Shop::Shelf.new\n"),
    ("cpp", 'namespace a {\n#include "../stock/things.hpp"\n}\n'),
    ("cc", "#include <stock/things.hpp>\n"),
]
NOT_USING = [
    ("cs", "// using Shop.Stock;\nnamespace Shop.Orders { class Cart { Shelf a; } }"),
    ("cs", 'namespace Shop.Stock { class Cart { int Shelf { get; } string a = "Shelf"; } }'),
    ("kt", "package shop.stock\n\nimport other.Shelf\n\nval a = Shelf()\n"),
    ("kt", "package shop.stock.deep\n\nval a = Shelf()\n"),
    ("php", "<?php namespace Shop\\Stock; $Shelf = $a->refill();"),
    ("rb", "require 'things'\n# Shop::Shelf\nShelf.new\n"),
    ("rb", "module Shop\n  class Cart; end\nend\n"),
    ("cpp", '// #include "stock/things.hpp"\n#include <vector>\n'),
]


@pytest.mark.parametrize(("suffix", "text"), USING + NOT_USING)
def test_a_dependency_is_found_where_the_code_has_one(tmp_path, suffix, text):
    files = {f"shop/{path}": code for path, code in (STOCK | {f"orders/cart.{suffix}": text}).items()}
    commit(tmp_path / "app", files | {"shop/stock/README.md": "", "shop/orders/README.md": ""})
    orders, stock = loccit("code", "scan", tmp_path / "app", "--json").json["modules"]
    assert orders["depends_on"] == (["stock"] if (suffix, text) in USING else [])
    assert (orders["fully_traced"], stock["depends_on"]) == (True, [])


@pytest.mark.parametrize("name", ["rules.lua", "rules.elm"])
def test_neither_the_scan_nor_the_index_says_that_untraced_code_has_no_dependencies(tmp_path, name):
    world = World(tmp_path, {f"stock/{name}": rules()})
    world.read()
    text = loccit("code", "scan", world.repo, world.out).out
    assert "none found" not in text
    assert "Dependencies, not fully known for stock" in text
    assert "- stock has code whose imports were not traced." in world.skill(None).read_text()


@pytest.mark.parametrize("launched", [False, True])
def test_without_the_grammars_the_scan_goes_on_and_says_so(tmp_path, monkeypatch, launched):
    asked = []

    def activate_extra(extra):
        asked.append(extra)
        sys.exit(2)

    monkeypatch.setitem(sys.modules, "tree_sitter_ruby", None)
    launcher = SimpleNamespace(activate_extra=activate_extra) if launched else None
    monkeypatch.setitem(sys.modules, "_environment", launcher)
    commit(tmp_path / "app", {"a/a.py": "x = 1\n", "docs/formula.rb": "x = 1\n"})
    assert "none found" in loccit("code", "scan", tmp_path / "app").out
    assert asked == []
    commit(tmp_path / "app", {"b/b.rb": "x = 1\n"})
    text = loccit("code", "scan", tmp_path / "app").out
    assert asked == ["grammars"] * launched
    assert "none found" not in text
    assert ("set-up failed" if launched else 'pip install ".[grammars]"') in text
