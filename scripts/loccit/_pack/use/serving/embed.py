"""Making one file of a module, by copying in the definitions that it imports from this package.

So a generated server runs the very code that `loccit search` does, and needs no Loccit to run it.
"""

import ast
import re
from dataclasses import dataclass, field

from loccit._bundle import PACKAGE

_SPARE_BLANK_LINES = re.compile(r"\n{4,}")


@dataclass
class _Module:
    name: str
    needed: set[ast.stmt] = field(default_factory=set)

    def __post_init__(self) -> None:
        path = PACKAGE.parent / self.name.replace(".", "/")
        file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        self.lines = file.read_text("utf-8").split("\n")
        self.body = ast.parse("\n".join(self.lines)).body[1:]
        self.by_name = {name: node for node in self.body for name in _names_bound_by(node)}

    def source_of(self, node: ast.stmt) -> str:
        start = min(part.lineno for part in (node, *getattr(node, "decorator_list", ()))) - 1
        while self.lines[start - 1].startswith("#"):
            start -= 1
        text = "\n".join(self.lines[start : node.end_lineno])
        return f"\n\n{text}\n\n" if isinstance(node, ast.FunctionDef | ast.ClassDef | ast.If) else text


class _Bundle:
    def __init__(self) -> None:
        self.modules: dict[str, _Module] = {}
        self.imports: set[str] = set()
        self.uses: dict[str, list[str]] = {}

    def module(self, name: str) -> _Module:
        if name not in self.modules:
            self.modules[name], self.uses[name] = _Module(name), []
        return self.modules[name]

    def take(self, module: _Module, node: ast.stmt) -> None:
        if node not in module.needed:
            module.needed.add(node)
            for name in sorted({part.id for part in ast.walk(node) if isinstance(part, ast.Name)}):
                self._resolve(module, name)

    def _resolve(self, module: _Module, name: str) -> None:
        node = module.by_name.get(name)
        if isinstance(node, ast.ImportFrom) and str(node.module).startswith("loccit."):
            self.uses[module.name].append(str(node.module))
            self._resolve(self.module(str(node.module)), name)
        elif isinstance(node, ast.ImportFrom):
            self.imports.add(f"from {node.module} import {name}")
        elif isinstance(node, ast.Import):
            self.imports.add(ast.unparse(node))
        elif node:
            self.take(module, node)

    def in_order(self, name: str, order: list[str]) -> list[str]:
        """Each module after those that it uses."""
        for used in self.uses[name]:
            if used not in order:
                self.in_order(used, order)
        order.append(name)
        return order


def embedded(name: str) -> str:
    """The source of the module `name`, without its docstring and with nothing imported from Loccit."""
    bundle = _Bundle()
    main = bundle.module(name)
    for node in main.body:
        if not isinstance(node, ast.Import | ast.ImportFrom):
            bundle.take(main, node)
    parts, taken = ["\n".join(sorted(bundle.imports, key=lambda line: (line[0] == "f", line)))], set[str]()
    for module in map(bundle.module, bundle.in_order(name, [])):
        nodes = [node for node in module.body if node in module.needed]
        text = "\n".join(map(module.source_of, nodes))
        bound = {bound for node in nodes for bound in _names_bound_by(node)}
        for clash in sorted(bound & taken):
            assert clash.startswith("_"), f"two modules define {clash}, and only a private name can change"
            text = re.sub(rf"(?<![\w.]){clash}\b", f"{clash}_{len(parts)}", text)
        taken |= bound
        if nodes:
            parts.append(f"# ---- From {module.name} ----\n\n{text}")
    return _SPARE_BLANK_LINES.sub("\n\n\n", "\n\n\n".join(parts)).rstrip() + "\n"


def _names_bound_by(node: ast.stmt) -> list[str]:
    if isinstance(node, ast.FunctionDef | ast.ClassDef):
        return [node.name]
    if isinstance(node, ast.Import | ast.ImportFrom):
        return [alias.asname or alias.name for alias in node.names]
    targets = [node.target] if isinstance(node, ast.AnnAssign) else getattr(node, "targets", [])
    return [part.id for target in targets for part in ast.walk(target) if isinstance(part, ast.Name)]
