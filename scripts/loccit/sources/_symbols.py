"""Symbols and imports of source files."""

import ast

from loccit.sources._outline import Import, Outline, Symbol

__all__ = ["Import", "Outline", "Symbol", "language_of", "outline"]


def language_of(name: str) -> str | None:
    return "python" if name.endswith(".py") else None


def outline(name: str, text: str) -> Outline | None:
    if not language_of(name):
        return None
    try:
        tree = ast.parse(text)
    except (SyntaxError, ValueError):
        return Outline("python", [], [])
    lines, symbols, imports = text.split("\n"), [], []
    for node in tree.body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            kind = "class" if isinstance(node, ast.ClassDef) else "function"
            head, public = lines[node.lineno - 1].rstrip(":"), not node.name.startswith("_")
            symbols.append(
                Symbol(node.name, kind, node.lineno, node.end_lineno or 0, head, None, None, public)
            )
        elif isinstance(node, ast.Import):
            imports += [Import(alias.name, (), node.lineno) for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            names = tuple(alias.name for alias in node.names)
            imports.append(Import("." * node.level + (node.module or ""), names, node.lineno))
    return Outline("python", symbols, imports)
