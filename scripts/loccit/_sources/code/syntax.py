"""Small readings of tree-sitter nodes."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tree_sitter import Node


def text_of(node: "Node | None") -> str:
    return node.text.decode("utf-8", "replace") if node is not None and node.text else ""


def field(node: "Node", name: str) -> str:
    return text_of(node.child_by_field_name(name))


def child(node: "Node", *types: str) -> "Node | None":
    return next((one for one in node.children if one.type in types), None)


def first_line(node: "Node") -> int:
    return node.start_point[0] + 1


def last_line(node: "Node") -> int:
    """A node that takes in its line end, as `#define` does, still ends on that line."""
    row, column = node.end_point
    return max(first_line(node), row + 1 if column else row)
