"""The symbols, imports and description of a source file, from its tree-sitter syntax tree."""

import posixpath
import re
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

from loccit._sources.code.comments import comment_above, docstring, opening_comment
from loccit._sources.code.languages import LANGUAGES, Definition, Language
from loccit._sources.code.outline import Import, Outline, Symbol
from loccit._sources.code.syntax import first_line, last_line
from loccit._store.markdown import shorten

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query

__all__ = ["Import", "Outline", "Symbol", "language_of", "outline"]

MAX_CHARACTERS = 4_000_000
_MAX_NESTING = 40
_MAX_SIGNATURE = 200
_BY_SUFFIX = {suffix: language for language in LANGUAGES for suffix in language.suffixes}
_INTERPRETERS = {"python": ".py", "node": ".js"}
_SHEBANG = re.compile(r"#![^\n]{0,80}?\b(python|node)")
_COLON_AND_COMMENT = r":\s*#.*"


def language_of(name: str) -> str | None:
    language = _BY_SUFFIX.get(posixpath.splitext(name)[1].lower())
    return language.name if language else None


def outline(name: str, text: str) -> Outline | None:
    """None for other languages and for texts past `MAX_CHARACTERS`. Broken syntax loses only its part."""
    suffix = posixpath.splitext(name)[1].lower()
    if not suffix and (shebang := _SHEBANG.match(text)):
        suffix = _INTERPRETERS[shebang[1]]
    language = _BY_SUFFIX.get(suffix)
    if language is None or len(text) > MAX_CHARACTERS:
        return None
    from tree_sitter import QueryCursor

    parser, import_query = _tools(language)
    source = text.encode("utf-8", "replace")
    root = parser.parse(source).root_node
    statements = QueryCursor(import_query).captures(root).get("import", [])
    statements.sort(key=lambda node: node.start_byte)
    imports = [found for statement in statements for found in language.imports(statement)]
    symbols = language.apply_exports(root, list(_symbols(language, source, root, None, 0)))
    doc, doc_line = (language.has_docstrings and docstring(root)) or opening_comment(root) or (None, None)
    return Outline(language.name, symbols, imports, doc, doc_line)


@cache
def _tools(language: Language) -> tuple["Parser", "Query"]:
    import tree_sitter

    module, function = language.grammar
    grammar = tree_sitter.Language(getattr(import_module(module), function)())
    return tree_sitter.Parser(grammar), tree_sitter.Query(grammar, language.import_query)


def _symbols(
    language: Language, source: bytes, scope: "Node", parent: Symbol | None, depth: int
) -> Iterator[Symbol]:
    """What `scope` defines, and the members of its types. The inside of a function is not looked at."""
    if depth > _MAX_NESTING:
        return
    for node in scope.named_children:
        if node.type in language.transparent or node.type == "ERROR":
            yield from _symbols(language, source, node, parent, depth + 1)
            continue
        for definition in language.definitions(node, parent):
            symbol = _symbol(language, source, definition, parent)
            if definition.listed:
                yield symbol
            if definition.members:
                yield from _symbols(language, source, definition.members, symbol, depth + 1)


def _symbol(language: Language, source: bytes, definition: Definition, parent: Symbol | None) -> Symbol:
    node = definition.node
    body = definition.body or node.child_by_field_name("body")
    start = language.signature_start(node)
    head = source[start : min(body.start_byte if body else node.end_byte, start + 8 * _MAX_SIGNATURE)]
    signature = head.decode("utf-8", "ignore")
    if body and language.has_docstrings:
        signature = re.sub(_COLON_AND_COMMENT, "", signature, flags=re.DOTALL)
    elif not body and "(" not in signature.partition("\n")[0].partition("=")[0]:
        signature = signature.partition("\n")[0]
    doc = docstring(body) if language.has_docstrings and body else comment_above(node)
    return Symbol(
        name=definition.name,
        kind="method" if definition.kind == "function" and _has_methods(parent) else definition.kind,
        line=first_line(node.child_by_field_name("name") or node),
        end_line=last_line(node),
        signature=shorten(signature.rstrip(":;{ \t\n"), _MAX_SIGNATURE),
        doc=doc[0] if doc else None,
        parent=definition.owner or (parent.name if parent else None),
        public=definition.public and (parent is None or parent.public),
    )


def _has_methods(parent: Symbol | None) -> bool:
    return parent is not None and parent.kind != "module"
