"""Descriptions from docstrings and comments: the first paragraph, and the line on which it begins."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING

from loccit._sources.code.syntax import child, first_line, last_line, text_of
from loccit._store.markdown import shorten

if TYPE_CHECKING:
    from tree_sitter import Node

Description = tuple[str, int]

_MAX_LENGTH = 400
_COMMENT_MARKS = re.compile(r"^\s*(?:/\*+!?|//[/!]?|#+:?|\*+(?!/))?|\*+/\s*$")
_FILE_TAG = re.compile(r"^@(?:file(?:overview)?|brief|description)\b\s*")
_DIRECTIVE = re.compile(
    r"[!@<]|-\*-|vim?:|(?:en)?coding[:=]|go:\w|\+build|eslint|prettier-|ts-|noqa|pylint:|mypy:|ruff:|type:|flake8"
)
_LICENCE = re.compile(
    r"copyright|\(c\) \d|©|spdx-|licen[sc]ed (?:under|to)|all rights reserved", re.IGNORECASE
)
# A comment above one of these describes the definition inside it.
_WRAPPERS = {
    "export_statement",
    "ambient_declaration",
    "expression_statement",
    "lexical_declaration",
    "variable_declaration",
    "type_declaration",
    "const_declaration",
    "var_declaration",
    "type_definition",
}
_PREAMBLE = (
    "import",
    "package",
    "use_",
    "preproc_if",
    "preproc_include",
    "inner_attribute",
    "hash_bang",
    "future",
)


def docstring(body: "Node") -> Description | None:
    statement = next((node for node in body.named_children if node.type != "comment"), None)
    if statement is None or statement.type != "expression_statement":
        return None
    string = child(statement, "string")
    content = string and child(string, "string_content")
    return _first_paragraph(text_of(content).split("\n"), first_line(content)) if content else None


def comment_above(node: "Node") -> Description | None:
    while node.parent and node.parent.type in _WRAPPERS and node.prev_named_sibling is None:
        node = node.parent
    comments: list[Node] = []
    line, above = first_line(node), node.prev_named_sibling
    while above and last_line(above) == line - 1:
        earlier = above.prev_named_sibling
        if _is_comment(above):
            trails_code = earlier and last_line(earlier) == first_line(above)
            if trails_code or text_of(above).startswith(("//!", "/*!")):
                break
            comments.append(above)
        elif above.type not in ("attribute_item", "decorator"):
            break
        line, above = first_line(above), earlier
    return _describe(comments[::-1])


def opening_comment(root: "Node") -> Description | None:
    """The first comment above the code that is neither a licence nor about one definition."""
    for comments, follower in _opening_blocks(root):
        wording = "\n".join(map(text_of, comments))
        is_attached = follower and first_line(follower) == last_line(comments[-1]) + 1
        # A Java file is its class, so the comment on the class describes the file.
        describes_follower = follower and is_attached and not follower.type.startswith(_PREAMBLE)
        if (
            describes_follower
            and not wording.startswith(("//!", "/*!"))
            and not child(root, "package_declaration")
        ):
            return None
        found = _describe(comments)
        if found and not _LICENCE.search(found[0]) and "license" not in found[0].lower():
            return found
    return None


def _opening_blocks(root: "Node") -> Iterator[tuple[list["Node"], "Node | None"]]:
    """Each run of comment lines before the first definition, with the code that follows it."""
    block: list[Node] = []
    for node in root.named_children:
        if block and not (_is_comment(node) and first_line(node) == last_line(block[-1]) + 1):
            yield block, None if _is_comment(node) else node
            block = []
        if _is_comment(node):
            block.append(node)
        elif not node.type.startswith(_PREAMBLE) or not _may_precede_description(root, node):
            return
    if block:
        yield block, None


def _may_precede_description(root: "Node", node: "Node") -> bool:
    return node.type in ("hash_bang_line", "inner_attribute_item") or bool(child(root, "package_declaration"))


def _is_comment(node: "Node") -> bool:
    return node.type.endswith("comment")


def _describe(comments: list["Node"]) -> Description | None:
    lines = [line for comment in comments for line in text_of(comment).rstrip("\n").split("\n")]
    bare = [_FILE_TAG.sub("", _COMMENT_MARKS.sub("", line[: 2 * _MAX_LENGTH]).strip()) for line in lines]
    wording = ["" if _DIRECTIVE.match(line) else line for line in bare]
    return _first_paragraph(wording, first_line(comments[0])) if comments else None


def _first_paragraph(lines: list[str], line_number: int) -> Description | None:
    has_words = [any(map(str.isalnum, line)) for line in lines]
    if not any(has_words):
        return None
    start = has_words.index(True)
    end = [*has_words, False].index(False, start)
    return shorten(" ".join(lines[start:end]), _MAX_LENGTH), line_number + start
