"""Reading the import statements of each language. A query finds them, wherever they stand."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from loccit._sources.code.outline import Import
from loccit._sources.code.syntax import child, field, first_line, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

PYTHON_QUERY = "[(import_statement) (import_from_statement)] @import"
SCRIPT_QUERY = """
    [(import_statement) (export_statement source: (string))] @import
    (call_expression function: (import)) @import
    (call_expression function: (identifier) @name (#eq? @name "require")) @import
"""
GO_QUERY = "(import_spec) @import"
RUST_QUERY = "[(use_declaration) (extern_crate_declaration) (mod_item !body)] @import"
JAVA_QUERY = "(import_declaration) @import"
C_QUERY = "(preproc_include) @import"
_RUST_PATH_PART = r"(?:r#)?(\w+|\*)"


def python(node: "Node") -> Iterator[Import]:
    names = [field(name, "name") or text_of(name) for name in node.children_by_field_name("name")]
    if node.type == "import_statement":
        yield from (Import(name, (), first_line(node)) for name in names)
    else:
        yield Import("".join(field(node, "module_name").split()), tuple(names or ["*"]), first_line(node))


def script(node: "Node") -> Iterator[Import]:
    holder = node.child_by_field_name("arguments") or child(node, "import_require_clause") or node
    source = child(holder, "string")
    if source is None:
        return  # The module's name is computed.
    clause = child(node, "import_clause") or node
    names = ["default"] if child(clause, "identifier") and clause.type == "import_clause" else []
    if listed := child(clause, "named_imports", "export_clause"):
        names += [name for one in listed.named_children if (name := field(one, "name"))]
    elif child(clause, "namespace_import", "namespace_export", "*"):
        names.append("*")
    yield Import(text_of(source)[1:-1], tuple(names), first_line(node))


def go(node: "Node") -> Iterator[Import]:
    yield Import(field(node, "path")[1:-1], (), first_line(node))


def rust(node: "Node") -> Iterator[Import]:
    """`mod db;` is given as `self::db`. Paths are made relative to the file, not to an inline module."""
    if node.type == "use_declaration":
        paths = _rust_paths(node.child_by_field_name("argument"))
    else:
        paths = [["self", field(node, "name")] if node.type == "mod_item" else [field(node, "name")]]
    inline = _enclosing_modules(node)
    names: dict[str, list[str]] = {}
    for written in paths:
        path = _from_file(written, inline)
        if node.type != "use_declaration" or len(path) == 1:
            names.setdefault("::".join(path), [])
        else:
            names.setdefault("::".join(path[:-1]), []).append(path[-1])
    yield from (Import(module, tuple(listed), first_line(node)) for module, listed in names.items())


def _rust_paths(tree: "Node | None") -> list[list[str]]:
    """Each whole path in a tree such as `a::{b, c::*}`."""
    paths: list[list[str]] = []
    pending = [(list[str](), tree)]
    while pending:
        prefix, node = pending.pop()
        if node is None or node.type.endswith("comment"):
            continue
        if node.type == "use_list":
            pending += [(prefix, item) for item in reversed(node.named_children)]
        elif node.type == "scoped_use_list":
            pending.append((prefix + _segments(field(node, "path")), node.child_by_field_name("list")))
        elif path := prefix + _segments(
            field(node, "path") if node.type == "use_as_clause" else text_of(node)
        ):
            paths.append(path)
    return paths


def _segments(path: str) -> list[str]:
    return re.findall(_RUST_PATH_PART, path)


def _enclosing_modules(node: "Node") -> list[str]:
    names: list[str] = []
    while node.parent:
        node = node.parent
        if node.type == "mod_item":
            names.insert(0, field(node, "name"))
    return names


def _from_file(path: list[str], inline: list[str]) -> list[str]:
    if path[0] == "self":
        return ["self", *inline, *path[1:]]
    if path[0] != "super":
        return path
    while inline and path[:1] == ["super"]:
        path, inline = path[1:], inline[:-1]
    return path if path[:1] == ["super"] else ["self", *inline, *path]


def java(node: "Node") -> Iterator[Import]:
    names = ("*",) if child(node, "asterisk") else ()
    yield Import(text_of(child(node, "scoped_identifier", "identifier")), names, first_line(node))


def c(node: "Node") -> Iterator[Import]:
    yield Import(field(node, "path").strip('"'), (), first_line(node))
