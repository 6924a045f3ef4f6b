"""What counts as a definition, and as public, in each language."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

from loccit._sources.code import import_statements as statements
from loccit._sources.code.outline import Import, Symbol
from loccit._sources.code.syntax import child, field, text_of

if TYPE_CHECKING:
    from tree_sitter import Node

_ONE_PLAIN_LIST = r"[^=]*=\s*[\[(][^\[(]*[\])]"
_PYTHON_COMMENT = "#.*"
_QUOTED_NAME = r"""["'](\w+)["']"""
_JS_NAME = r"[\w$]+"


class Definition(NamedTuple):
    """A signature ends where `body` begins. `members` holds further definitions."""

    node: "Node"
    name: str
    kind: str
    public: bool
    members: "Node | None" = None
    body: "Node | None" = None
    owner: str | None = None
    listed: bool = True


@dataclass(frozen=True, eq=False)
class Language:
    """Definitions inside a `transparent` node belong to the scope around it."""

    name: str
    suffixes: tuple[str, ...]
    grammar: tuple[str, str]
    transparent: tuple[str, ...]
    definitions: Callable[["Node", Symbol | None], Iterator[Definition]]
    import_query: str
    imports: Callable[["Node"], Iterator[Import]]
    apply_exports: Callable[["Node", list[Symbol]], list[Symbol]] = lambda root, symbols: symbols
    signature_start: Callable[["Node"], int] = lambda node: node.start_byte
    has_docstrings: bool = False


def _python(node: "Node", parent: Symbol | None) -> Iterator[Definition]:
    if node.type in ("function_definition", "class_definition"):
        name, is_class = field(node, "name"), node.type == "class_definition"
        public = not name.startswith("_") or (name.endswith("__") and parent is not None)
        members = node.child_by_field_name("body") if is_class else None
        yield Definition(node, name, "class" if is_class else "function", public, members)
    elif node.type == "type_alias_statement":
        name = field(node, "left").partition("[")[0]
        yield Definition(node, name, "type", not name.startswith("_"))
    elif parent is None and node.type == "expression_statement" and (assignment := child(node, "assignment")):
        name = field(assignment, "left")
        if name.isidentifier() and not name.startswith("__"):
            yield Definition(
                node, name, "constant" if name.isupper() else "variable", not name.startswith("_")
            )


def _python_exports(root: "Node", symbols: list[Symbol]) -> list[Symbol]:
    """A plain `__all__` list decides. One that the module computes cannot be read here."""
    mentions = [text for node in root.named_children if (text := text_of(node)).startswith("__all__")]
    if len(mentions) != 1 or not re.fullmatch(_ONE_PLAIN_LIST, re.sub(_PYTHON_COMMENT, "", mentions[0])):
        return symbols
    names = set(re.findall(_QUOTED_NAME, mentions[0]))
    marked, outer = [], ""
    for symbol in symbols:
        outer = outer if symbol.parent else symbol.name
        marked.append(symbol._replace(public=outer in names and (symbol.public or not symbol.parent)))
    return marked


_SCRIPT_KINDS = {
    **dict.fromkeys(
        ("function_declaration", "generator_function_declaration", "function_signature"), "function"
    ),
    **dict.fromkeys(("method_definition", "method_signature", "abstract_method_signature"), "function"),
    **dict.fromkeys(("class_declaration", "abstract_class_declaration"), "class"),
    **dict.fromkeys(("internal_module", "module"), "module"),
    "interface_declaration": "interface",
    "type_alias_declaration": "type",
    "enum_declaration": "enum",
}
_SCRIPT_VALUES = {
    **dict.fromkeys(("arrow_function", "function_expression", "generator_function"), "function"),
    "class": "class",
}
_SCRIPT_FIELDS = ("field_definition", "public_field_definition")
_COMMONJS_TARGET = re.compile(r"(?:module\.)?exports\.([\w$]+)|module\.exports|([\w$]+)\.prototype\.([\w$]+)")


def _script(node: "Node", parent: Symbol | None) -> Iterator[Definition]:
    """JavaScript and TypeScript. `_script_exports` settles which outer definitions are public."""
    name = field(node, "name") or field(node, "property")
    visible = not name.startswith("#") and text_of(child(node, "accessibility_modifier")) in ("", "public")
    value = node.child_by_field_name("value")
    if kind := _SCRIPT_KINDS.get(node.type):
        members = node.child_by_field_name("body") if kind in ("class", "interface", "module") else None
        yield Definition(node, name.strip("\"'"), kind, visible, members)
    elif node.type in _SCRIPT_VALUES and node.parent and node.parent.type == "export_statement":
        yield _script_value(node, name or "default", node)
    elif value and value.type in _SCRIPT_VALUES and node.type in ("variable_declarator", *_SCRIPT_FIELDS):
        yield _script_value(node, name, value)._replace(public=visible)
    elif node.type == "variable_declarator" and re.fullmatch(_JS_NAME, name):
        if not text_of(value).startswith("require("):
            is_constant = node.parent is not None and field(node.parent, "kind") == "const"
            yield Definition(node, name, "constant" if is_constant else "variable", True)
    elif node.type == "assignment_expression" and (target := _COMMONJS_TARGET.fullmatch(field(node, "left"))):
        value = node.child_by_field_name("right")
        if value and value.type in _SCRIPT_VALUES:
            found = _script_value(node, target[1] or target[3] or field(value, "name") or "default", value)
            yield found._replace(kind="method", owner=target[2]) if target[2] else found


def _script_value(node: "Node", name: str, value: "Node") -> Definition:
    kind, body = _SCRIPT_VALUES[value.type], value.child_by_field_name("body")
    return Definition(node, name, kind, True, body if kind == "class" else None, body)


def _script_exports(root: "Node", symbols: list[Symbol]) -> list[Symbol]:
    names, lines = set[str](), set[int]()
    for node in root.named_children:
        text = text_of(node)
        is_commonjs = text.startswith(("module.exports", "exports."))
        if not is_commonjs and node.type not in ("export_statement", "ambient_declaration"):
            continue
        inner = node.named_children[-1] if node.named_children else node
        value = inner.child_by_field_name("right") if is_commonjs else inner
        if value and value.type in ("export_clause", "identifier", "object", "call_expression"):
            names.update(re.findall(_JS_NAME, text_of(value)))
        else:
            lines.update(range(node.start_point[0] + 1, node.end_point[0] + 2))
    names.update(symbol.name for symbol in symbols if symbol.line in lines and not symbol.parent)
    if not names and not child(root, "import_statement"):
        return symbols  # In a plain script, every outer name is global.
    return [
        symbol._replace(
            public=symbol.public and (symbol.line in lines or (symbol.parent or symbol.name) in names)
        )
        for symbol in symbols
    ]


def _script_start(node: "Node") -> int:
    if node.type == "variable_declarator" and node.parent and node.prev_named_sibling is None:
        return node.parent.start_byte
    return next((one for one in node.children if one.type not in ("decorator", "comment")), node).start_byte


def _go(node: "Node", parent: Symbol | None) -> Iterator[Definition]:
    name = field(node, "name")
    public = name[:1].isupper()
    if node.type in ("function_declaration", "method_elem"):
        yield Definition(node, name, "function", public)
    elif node.type == "method_declaration":
        receiver = re.findall(r"\w+", field(node, "receiver").partition("[")[0])
        yield Definition(node, name, "method", public, owner=receiver[-1] if receiver else None)
    elif node.type in ("type_spec", "type_alias"):
        shape = node.child_by_field_name("type")
        kind = {"struct_type": "struct", "interface_type": "interface"}.get(
            shape.type if shape else "", "type"
        )
        yield Definition(node, name, kind, public, shape if kind == "interface" else None)
    elif node.type in ("const_spec", "var_spec"):
        for name in map(text_of, node.children_by_field_name("name")):
            if name not in ("_", ","):
                yield Definition(
                    node, name, "constant" if node.type == "const_spec" else "variable", name[0].isupper()
                )


def _go_start(node: "Node") -> int:
    stands_alone = node.type.endswith(("_spec", "_alias")) and node.prev_sibling and not node.next_sibling
    return node.parent.start_byte if stands_alone and node.parent else node.start_byte


_RUST_KINDS = {
    "function_item": "function",
    "function_signature_item": "function",
    "struct_item": "struct",
    "union_item": "union",
    "enum_item": "enum",
    "trait_item": "trait",
    "type_item": "type",
    "const_item": "constant",
    "static_item": "variable",
    "mod_item": "module",
    "macro_definition": "macro",
}


def _rust(node: "Node", parent: Symbol | None) -> Iterator[Definition]:
    body = node.child_by_field_name("body")
    if node.type == "impl_item":
        name = field(node, "type").partition("<")[0].rpartition("::")[2].lstrip("&")
        yield Definition(node, name, "trait" if field(node, "trait") else "impl", True, body, listed=False)
    elif kind := _RUST_KINDS.get(node.type):
        public = text_of(child(node, "visibility_modifier")) == "pub" or bool(
            parent and parent.kind == "trait"
        )
        if kind == "macro":
            public = "macro_export" in text_of(node.prev_named_sibling)
        yield Definition(
            node, field(node, "name"), kind, public, body if kind in ("trait", "module") else None
        )


_JAVA_KINDS = {
    "class_declaration": "class",
    "record_declaration": "class",
    "interface_declaration": "interface",
    "annotation_type_declaration": "interface",
    "enum_declaration": "enum",
    "method_declaration": "method",
    "constructor_declaration": "method",
}


def _java(node: "Node", parent: Symbol | None) -> Iterator[Definition]:
    listed = child(node, "modifiers")
    modifiers = {one.type for one in listed.children} if listed else set()
    public = "public" in modifiers or bool(
        parent and parent.kind == "interface" and "private" not in modifiers
    )
    if kind := _JAVA_KINDS.get(node.type):
        members = None if kind == "method" else node.child_by_field_name("body")
        yield Definition(node, field(node, "name"), kind, public, members)
    elif node.type == "constant_declaration" or (
        node.type == "field_declaration" and {"static", "final"} <= modifiers
    ):
        for declarator in node.children_by_field_name("declarator"):
            yield Definition(node, field(declarator, "name"), "constant", public)


def _java_start(node: "Node") -> int:
    modifiers = child(node, "modifiers")
    if modifiers is None:
        return node.start_byte
    keyword = next((one for one in modifiers.children if not one.is_named), modifiers.next_sibling)
    return (keyword or node).start_byte


_C_TYPES = {"struct_specifier": "struct", "union_specifier": "union", "enum_specifier": "enum"}


def _c(node: "Node", parent: Symbol | None) -> Iterator[Definition]:
    if node.type in ("preproc_def", "preproc_function_def"):
        if field(node, "value").strip():  # An include guard has none.
            yield Definition(node, field(node, "name"), "macro", True)
        return
    shape = node if node.type in _C_TYPES else child(node, *_C_TYPES)
    if shape and field(shape, "name") and shape.child_by_field_name("body"):
        yield Definition(shape, field(shape, "name"), _C_TYPES[shape.type], True)
    if node.type in ("function_definition", "declaration", "type_definition"):
        public = text_of(child(node, "storage_class_specifier")) != "static"
        for declarator in node.children_by_field_name("declarator"):
            name, is_function = _c_declared(declarator)
            if node.type == "type_definition":
                kind = "type"
            elif is_function:
                kind = "function"
            else:
                kind = "variable"
            # Macros in a declaration can break it into pieces that look like variables.
            if name and not (kind == "variable" and node.has_error):
                yield Definition(node, name, kind, public)


def _c_declared(node: "Node") -> tuple[str, bool]:
    """The name inside a declarator, and whether it names a function rather than a pointer to one."""
    is_function = False
    while node.type.endswith("declarator") and node.named_children:
        if node.type != "parenthesized_declarator":
            is_function = node.type == "function_declarator"
        node = node.child_by_field_name("declarator") or node.named_children[0]
    return text_of(node), is_function


def _script_language(name: str, suffixes: tuple[str, ...], grammar: tuple[str, str]) -> Language:
    transparent = (
        "export_statement",
        "ambient_declaration",
        "expression_statement",
        "lexical_declaration",
        "variable_declaration",
    )
    query, imports = statements.SCRIPT_QUERY, statements.script
    return Language(
        name, suffixes, grammar, transparent, _script, query, imports, _script_exports, _script_start
    )


LANGUAGES = (
    Language(
        "python",
        (".py", ".pyi", ".pyw"),
        ("tree_sitter_python", "language"),
        (
            *("decorated_definition", "block", "if_statement", "elif_clause", "else_clause"),
            *("try_statement", "except_clause", "finally_clause", "with_statement"),
        ),
        _python,
        statements.PYTHON_QUERY,
        statements.python,
        apply_exports=_python_exports,
        has_docstrings=True,
    ),
    _script_language("javascript", (".js", ".jsx", ".mjs", ".cjs"), ("tree_sitter_javascript", "language")),
    _script_language(
        "typescript", (".ts", ".mts", ".cts"), ("tree_sitter_typescript", "language_typescript")
    ),
    _script_language("typescript", (".tsx",), ("tree_sitter_typescript", "language_tsx")),
    Language(
        "go",
        (".go",),
        ("tree_sitter_go", "language"),
        ("type_declaration", "const_declaration", "var_declaration", "var_spec_list"),
        _go,
        statements.GO_QUERY,
        statements.go,
        signature_start=_go_start,
    ),
    Language(
        "rust",
        (".rs",),
        ("tree_sitter_rust", "language"),
        ("foreign_mod_item", "declaration_list"),
        _rust,
        statements.RUST_QUERY,
        statements.rust,
    ),
    Language(
        "java",
        (".java",),
        ("tree_sitter_java", "language"),
        ("enum_body_declarations",),
        _java,
        statements.JAVA_QUERY,
        statements.java,
        signature_start=_java_start,
    ),
    Language(
        "c",
        (".c", ".h"),
        ("tree_sitter_c", "language"),
        (
            *("preproc_if", "preproc_ifdef", "preproc_else", "preproc_elif", "preproc_elifdef"),
            *("linkage_specification", "declaration_list"),
        ),
        _c,
        statements.C_QUERY,
        statements.c,
    ),
)
