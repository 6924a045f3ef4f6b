"""What a C#, Ruby, Kotlin, PHP or C++ file declares and refers to.

The first four use another file's classes without importing that file, so names are followed as well as
imports. The grammars are an extra, and a pack must not depend on whether they are installed, so these
languages stay out of `languages.py`.
"""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING, NamedTuple

from loccit._sources.code.syntax import child, text_of

if TYPE_CHECKING:
    from tree_sitter import Node, Parser, Query

Name = tuple[str, ...]
_NAME = re.compile(r"(?:::|\\)?\w+(?:(?:\.|::|\\)\w+)*")
_PART = re.compile(r"\w+")
_LONGEST_NAME = 300


class Grammar(NamedTuple):
    """The captures of `query` are listed at `_take`. With `nests`, the outer namespaces are in view too."""

    language: str
    suffixes: tuple[str, ...]
    module: tuple[str, str]
    query: str
    nests: bool = False


_C_SHARP = """
    [(namespace_declaration) (file_scoped_namespace_declaration)] @scope
    [(class_declaration) (struct_declaration) (interface_declaration) (enum_declaration)
     (record_declaration) (delegate_declaration)] @type
    (using_directive) @using
    [(identifier) (qualified_name) (member_access_expression)] @used
    (_ name: (identifier) @label)
    (attribute name: (_) @attribute)
"""
_RUBY = """
    [(class) (module)] @type
    (assignment left: (constant) @declared)
    [(constant) (scope_resolution)] @used
    (scope_resolution scope: (_) @label)
    (scope_resolution name: (_) @label)
    (class name: (_) @label)
    (module name: (_) @label)
    (call !receiver method: (identifier) @verb (#match? @verb "^(require|require_dependency|load|autoload)$")
        arguments: (argument_list (string) @file))
    (call method: (identifier) @verb (#eq? @verb "require_relative")
        arguments: (argument_list (string) @neighbour))
"""
_KOTLIN = """
    (package_header (qualified_identifier) @package)
    [(class_declaration) (object_declaration)] @type
    (source_file (function_declaration name: (identifier) @declared))
    (source_file (property_declaration (variable_declaration . (identifier) @declared)))
    (type_alias type: (identifier) @declared)
    (import) @import
    [(identifier) (user_type) (navigation_expression)] @used
    (qualified_identifier (identifier) @label)
    (_ name: (identifier) @label)
"""
_PHP = """
    (namespace_definition body: (_)) @scope
    (namespace_definition name: (_) @package !body)
    [(class_declaration) (interface_declaration) (trait_declaration) (enum_declaration)] @type
    (function_definition name: (name) @declared)
    (namespace_use_clause) @use
    [(name) (qualified_name)] @used
    (_ name: (name) @label)
    [(variable_name (name) @label) (namespace_name (name) @label) (qualified_name (name) @label)
     (namespace_use_clause (_) @label)]
    [(require_expression) (require_once_expression) (include_expression) (include_once_expression)] @file
"""
_CPP_SUFFIXES = (".cpp", ".cc", ".cxx", ".hpp", ".hh", ".hxx", ".ipp", ".inl", ".tpp")
GRAMMARS = (
    Grammar("c#", (".cs",), ("tree_sitter_c_sharp", "language"), _C_SHARP, nests=True),
    Grammar("ruby", (".rb", ".rake"), ("tree_sitter_ruby", "language"), _RUBY, nests=True),
    Grammar("kotlin", (".kt", ".kts"), ("tree_sitter_kotlin", "language"), _KOTLIN),
    Grammar("php", (".php",), ("tree_sitter_php", "language_php"), _PHP),
    Grammar("c++", _CPP_SUFFIXES, ("tree_sitter_cpp", "language"), "(preproc_include path: (_) @header)"),
)
_BY_SUFFIX = {suffix: grammar for grammar in GRAMMARS for suffix in grammar.suffixes}


@dataclass
class Usage:
    grammar: Grammar
    # In full, with their namespaces.
    declared: set[Name] = field(default_factory=set)
    # Each name as it is written, with the scope in which it stands.
    used: set[tuple[Name, Name]] = field(default_factory=set)
    # By the word that stands for it in this file.
    imported: dict[str, Name] = field(default_factory=dict)
    # Namespaces whose members need no prefix: in this file, and in all of its project.
    opened: list[Name] = field(default_factory=list)
    opened_for_all: list[Name] = field(default_factory=list)
    # Paths, as they are written. A neighbour's starts with "./".
    files: list[str] = field(default_factory=list)


def grammar_of(path: str) -> Grammar | None:
    return _BY_SUFFIX.get(posixpath.splitext(path)[1].lower())


def usage_of(grammar: Grammar, text: str) -> Usage:
    """Broken syntax loses only its part."""
    from tree_sitter import QueryCursor

    parser, query = _tools(grammar)
    source = text.encode("utf-8", "replace")
    captures = QueryCursor(query).captures(parser.parse(source).root_node)
    labels = {node.id for node in captures.pop("label", [])}
    found = [(node, role) for role, nodes in captures.items() for node in nodes]
    usage = Usage(grammar)
    # Each open scope, with the byte at which it ends.
    scopes: list[tuple[Name, int]] = [((), len(source) + 1)]
    for node, role in sorted(found, key=lambda pair: (pair[0].start_byte, -pair[0].end_byte, pair[1])):
        while scopes[-1][1] <= node.start_byte:
            scopes.pop()
        scope = scopes[-1][0]
        if role == "package":
            scopes[0] = (_parts(node), scopes[0][1])
        elif role in ("scope", "type"):
            inner = scope + _parts(node.child_by_field_name("name"))
            is_for_the_file = node.type.startswith("file_scoped")
            scopes.append((inner, scopes[0][1] if is_for_the_file else node.end_byte))
            if role == "type":
                usage.declared.add(inner)
        elif role != "used":
            _take(usage, role, node, scope)
        elif node.id not in labels and (name := _leading_name(source, node)):
            usage.used.add((scope if grammar.nests else scopes[0][0] or scope[:-1], name))
    return usage


def _take(usage: Usage, role: str, node: "Node", scope: Name) -> None:
    if role == "declared":
        usage.declared.add(scope + _parts(node))
    elif role == "attribute" and (name := _parts(node)):
        usage.used |= {(scope, name), (scope, (*name[:-1], f"{name[-1]}Attribute"))}
    elif role == "header":
        usage.files.append(text_of(node).strip('"'))
    elif role in ("file", "neighbour"):
        # In `__DIR__ . "/a.php"`, only the end of the path is written out.
        for path in list(_strings_in(node))[-1:]:
            usage.files.append(f"./{path}" if role == "neighbour" else path.lstrip("/"))
    elif role in ("using", "import", "use"):
        _take_import(usage, role, node)


def _take_import(usage: Usage, role: str, node: "Node") -> None:
    names = [_parts(one) for one in node.named_children if not one.type.endswith("comment")]
    if not names or not all(names):
        return
    # C# puts an alias first, and the others last.
    name, alias = (names[-1], names[0]) if role == "using" else (names[0], names[-1])
    if node.parent and node.parent.type == "namespace_use_group" and node.parent.parent:
        name = _parts(child(node.parent.parent, "namespace_name")) + name
    if child(node, "*") or (role == "using" and len(names) == 1):
        (usage.opened_for_all if child(node, "global") else usage.opened).append(name)
    else:
        usage.imported[alias[-1]] = name


def _strings_in(node: "Node") -> Iterator[str]:
    pending = [node]
    while pending:
        node = pending.pop()
        if node.type == "string_content":
            yield text_of(node)
        pending += reversed(node.named_children)


def _parts(node: "Node | None") -> Name:
    return tuple(_PART.findall(text_of(node).partition("<")[0]))


def _leading_name(source: bytes, node: "Node") -> Name:
    """`Shop.Stock.Count` of `Shop.Stock.Count(a).b`."""
    start = source[node.start_byte : min(node.end_byte, node.start_byte + _LONGEST_NAME)]
    match = _NAME.match(start.decode("utf-8", "ignore"))
    return tuple(_PART.findall(match[0])) if match else ()


@cache
def _tools(grammar: Grammar) -> tuple["Parser", "Query"]:
    import tree_sitter

    module, function = grammar.module
    language = tree_sitter.Language(getattr(import_module(module), function)())
    return tree_sitter.Parser(language), tree_sitter.Query(language, grammar.query)
