import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._sources.code import many_outlines
from loccit._sources.code.imports import ImportResolver
from loccit._sources.code.symbols import outline
from support.commands import write_tree

SOURCES = {
    "rent.py": '''#!/usr/bin/env python
"""
Rent for one flat.

More detail.
"""
import os.path as p, json
from ..money import Euro as E, round_up
RATE = 4
@cached
async def due(month: int,
              late=False) -> E:  # in cents
    """What is owed."""
    from . import tables
    def inner(): ...
class Lease(Base):
    def __init__(self): ...
    def _sign(self): ...
if os.name == "nt":
    def _windows(): ...
''',
    "rent.js": """// Copyright 2020 Nobody

// Rent for one flat.
import Money, { round as r } from "./money";
const fs = require("fs");
/** What is owed.
 * @param month */
export async function due(month) { await import("./late.js"); }
const sign = (lease) => { return 1 };
export default class Lease { end() {} #key() {} }
const hidden = 2;
export { sign };
export * from "../shared";
""",
    "old.cjs": """function a() {}
function b() {}
exports.c = function (x) {};
module.exports.a = a;
""",
    "view.tsx": """import type { Euro } from "@/money";
export interface Props { total(): Euro }
type Id = string;
export enum State { Open }
export const View = ({ total }: Props) => <p>{total()}</p>;
@Component({})
export abstract class Page { private load(): void {} show = () => 1 }
""",
    "rent.go": """// Package rent bills one flat.
package rent
import (
	"fmt"
	m "example.test/shop/money"
)
const Rate, floor = 4, 1
// Lease is a contract.
type Lease struct {
	id int
}
type Payer interface{ Pay(n int) error }
func (l *Lease) Due(month int) m.Euro { return 0 }
func sign() {}
""",
    "rent.rs": """//! Rent for one flat.
use crate::{money::{self, Euro as E}, tables::*};
mod late;
/// A contract.
#[derive(Debug)]
pub struct Lease<T> { id: T }
impl<T> Lease<T> { pub fn due(&self) -> E { 0 } fn sign() {} }
pub trait Payer { fn pay(&self); }
pub(crate) const RATE: u8 = 4;
mod tests { use super::*; fn works() {} }
""",
    "Lease.java": """/* Copyright 2020 Nobody */
package shop.rent;
import shop.money.Euro;
import static shop.Tables.*;
/** A contract. */
@Entity
public class Lease {
    public static final int RATE = 4;
    @Override
    public Euro due(int month) { return null; }
    private enum State { OPEN; void close() {} }
}
""",
    "rent.h": """/* Rent for one flat. */
#ifndef RENT_H
#define RENT_H
#include <stdio.h>
#include "money.h"
#define RATE 4
typedef struct lease { int id; } lease_t;
/* What is owed. */
int *due(int month,
         int late);
static void sign(void) {}
int (*on_paid)(int);
#endif
""",
}
# Each symbol as "line kind parent.name", with a minus for one that is not public.
SYMBOLS = {
    "rent.py": "9 constant RATE, 11 function due, 16 class Lease, 17 method Lease.__init__, "
    "18 method -Lease._sign, 20 function -_windows",
    "rent.js": "8 function due, 9 function sign, 10 class Lease, 10 method Lease.end, 10 method -Lease.#key, "
    "11 constant -hidden",
    "old.cjs": "1 function a, 2 function -b, 3 function c",
    "view.tsx": "2 interface Props, 2 method Props.total, 3 type -Id, 4 enum State, 5 function View, "
    "7 class Page, 7 method -Page.load, 7 method Page.show",
    "rent.go": "7 constant Rate, 7 constant -floor, 9 struct Lease, 12 interface Payer, 12 method Payer.Pay, "
    "13 method Lease.Due, 14 function -sign",
    "rent.rs": "3 module -late, 6 struct Lease, 7 method Lease.due, 7 method -Lease.sign, 8 trait Payer, "
    "8 method Payer.pay, 9 constant -RATE, 10 module -tests, 10 function -tests.works",
    "Lease.java": "7 class Lease, 8 constant Lease.RATE, 10 method Lease.due, 11 enum -Lease.State, "
    "11 method -State.close",
    "rent.h": "6 macro RATE, 7 struct lease, 7 type lease_t, 9 function due, 11 function -sign, "
    "12 variable on_paid",
}
IMPORTS = {
    "rent.py": ["7 os.path", "7 json", "8 ..money Euro round_up", "14 . tables"],
    "rent.js": ["4 ./money default round", "5 fs", "8 ./late.js", "13 ../shared *"],
    "view.tsx": ["1 @/money Euro"],
    "rent.go": ["4 fmt", "5 example.test/shop/money"],
    "rent.rs": ["2 crate::money self Euro", "2 crate::tables *", "3 self::late", "10 self *"],
    "Lease.java": ["3 shop.money.Euro", "4 shop.Tables *"],
    "rent.h": ["4 <stdio.h>", "5 money.h"],
}


def described(symbol):
    parent = f"{symbol.parent}." if symbol.parent else ""
    return f"{symbol.line} {symbol.kind} {'' if symbol.public else '-'}{parent}{symbol.name}"


@pytest.mark.parametrize("name", SYMBOLS)
def test_symbols(name):
    assert ", ".join(map(described, outline(name, SOURCES[name]).symbols)) == SYMBOLS[name]


@pytest.mark.parametrize("name", IMPORTS)
def test_imports(name):
    found = outline(name, SOURCES[name]).imports
    assert [" ".join([str(one.line), one.module, *one.names]) for one in found] == IMPORTS[name]


@pytest.mark.parametrize(
    ("name", "doc", "line"),
    [
        ("rent.py", "Rent for one flat.", 3),
        ("rent.js", "Rent for one flat.", 3),
        ("rent.go", "Package rent bills one flat.", 1),
        ("rent.rs", "Rent for one flat.", 1),
        ("Lease.java", "A contract.", 5),
        ("rent.h", "Rent for one flat.", 1),
        ("view.tsx", None, None),
    ],
)
def test_the_description_of_a_file_is_never_its_licence(name, doc, line):
    found = outline(name, SOURCES[name])
    assert (found.doc, found.doc_line) == (doc, line)


@pytest.mark.parametrize(
    ("name", "symbol", "signature", "doc", "end_line"),
    [
        ("rent.py", "due", "async def due(month: int, late=False) -> E", "What is owed.", 15),
        ("rent.js", "due", "async function due(month)", "What is owed.", 8),
        ("rent.js", "sign", "const sign = (lease) =>", None, 9),
        ("rent.go", "Lease", "type Lease struct", "Lease is a contract.", 11),
        ("rent.rs", "Lease", "pub struct Lease<T>", "A contract.", 6),
        ("Lease.java", "due", "public Euro due(int month)", None, 10),
        ("rent.h", "due", "int *due(int month, int late)", "What is owed.", 10),
        ("rent.h", "RATE", "#define RATE 4", None, 6),
    ],
)
def test_signature_and_comment(name, symbol, signature, doc, end_line):
    found = next(one for one in outline(name, SOURCES[name]).symbols if one.name == symbol)
    assert (found.signature, found.doc, found.end_line) == (signature, doc, end_line)


def test_dunder_all_decides_what_is_public():
    found = outline("a.py", '__all__ = ["A"]\nclass A:\n  def f(s): ...\nclass B:\n  def g(s): ...\n')
    assert [symbol.name for symbol in found.symbols if symbol.public] == ["A", "f"]


def test_a_script_is_known_by_its_first_line_and_other_files_have_no_outline():
    assert outline("bin/bill", "#!/usr/bin/env python3\ndef main(): ...").symbols[0].name == "main"
    assert outline("notes.md", "def main(): ...") is None


def test_a_syntax_error_and_deep_nesting_lose_only_their_own_part():
    text = "def a(): ...\nx = = 3\ndef b(): ...\ny = " + "[" * 5000 + "]" * 5000
    assert {"a", "b"} <= {symbol.name for symbol in outline("a.py", text).symbols}


@given(st.sampled_from(sorted(SOURCES)), st.integers(0, 400), st.integers(0, 60), st.text(max_size=4))
def test_damaged_source_gives_lines_that_exist(name, start, length, noise):
    text = SOURCES[name][:start] + noise + SOURCES[name][start + length :]
    found = outline(name, text)
    assert all(1 <= one.line <= one.end_line <= text.count("\n") + 1 for one in found.symbols)
    for one in found.imports:
        assert set(ImportResolver(SOURCES).resolve(name, one)) <= set(SOURCES)


MANIFESTS = {
    "go.mod": "module example.test/shop\n",
    "core/Cargo.toml": '[package]\nversion = "1"\nname = "shop-core"\n',
    "web/tsconfig.json": '{ // paths\n "compilerOptions": {"paths": {"#lib/*": ["./lib/*"],}}}',
    "ui/package.json": '{"name": "@shop/ui", "main": "dist/index.js"}',
}


@pytest.mark.parametrize(
    ("importer", "statement", "expected", "others"),
    [
        ("a/b/c.py", "from .. import d, VALUE", "a/__init__.py a/d.py", ""),
        ("a/c.py", "from .b.d import x", "a/b/d.py", "a/b/__init__.py"),
        ("a.py", "from ... import b", "", "b.py"),
        ("tests/test_a.py", "import shop.rent", "src/shop/rent.py", "src/shop/__init__.py"),
        ("tests/test_a.py", "from shop import rent", "lib/py/shop/rent.py", "lib/py/shop/__init__.py"),
        ("tools/run.py", "import helper", "tools/helper.py", "helper.py"),
        ("pkg/a.py", "import json", "", "pkg/__init__.py pkg/json.py"),
        ("a.py", "from shop.rent import due", "rent.py", "__init__.py"),
        ("a.py", "from other.rent import due", "", "__init__.py rent.py"),
        ("web/a.ts", 'import "./b.js"; import "../c"', "web/b.ts c/index.jsx", ""),
        (
            "web/a.ts",
            'import "#lib/b"; import "@/c"; import "react"',
            "web/lib/b.ts web/src/c.tsx",
            "react.ts",
        ),
        ("web/a.js", 'require("@shop/ui")', "ui/src/index.ts", ""),
        ("cmd/a.go", 'package a\nimport "example.test/shop/rent"', "rent/a.go rent/b.go", "rent/a_test.go"),
        ("cmd/a.go", 'package a\nimport ("fmt"; "other.test/rent")', "", "rent/a.go fmt/a.go"),
        ("src/lib.rs", "mod a; mod b;", "src/a.rs src/b/mod.rs", ""),
        ("src/a/b.rs", "use crate::c::{d, Item};", "src/c.rs src/c/d.rs", "src/lib.rs"),
        ("src/a/b.rs", "use super::c::Item; use std::fs;", "src/a/c.rs", "src/a/mod.rs src/fs.rs"),
        ("tests/a.rs", "use shop_core::rent::Lease;", "core/src/rent.rs", "core/src/lib.rs"),
        ("A.java", "import static shop.Rent.due; import java.util.List;", "main/shop/Rent.java", "List.java"),
        ("A.java", "import shop.*;", "main/shop/A.java main/shop/B.java", "main/shop/x/C.java"),
        ("src/a.c", '#include "b.h"\n#include <shop/c.h>\n', "src/b.h include/shop/c.h", "b.h"),
        ("src/a.c", '#include <time.h>\n#include "b.h"\n', "", "src/time.h x/b.h y/b.h"),
    ],
)
def test_an_import_leads_to_its_files(tmp_path, importer, statement, expected, others):
    root = write_tree(tmp_path / "shop", MANIFESTS)
    resolver = ImportResolver([*MANIFESTS, importer, *expected.split(), *others.split()], root)
    found = [path for one in outline(importer, statement).imports for path in resolver.resolve(importer, one)]
    assert found == expected.split()


def test_outlines_are_the_same_from_other_processes(monkeypatch):
    files = [*SOURCES.items(), ("notes.txt", "no code"), ("odd.py", 'def größe():\n    "\udc80"\n')]
    expected = [outline(name, text) for name, text in files]
    monkeypatch.setattr(many_outlines, "_CHARACTERS_WORTH_SPREADING", 0)
    monkeypatch.setattr(many_outlines, "process_count", lambda: 2)
    monkeypatch.setattr(many_outlines, "outline", lambda *_: pytest.fail("parsed in this process"))
    assert many_outlines.outlines(files) == expected
