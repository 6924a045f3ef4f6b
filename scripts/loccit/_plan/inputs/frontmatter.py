"""Frontmatter with every value read as text, so that `010` is ten and a time keeps its precision."""

import re
from typing import Any, NamedTuple

from loccit._plan.inputs.findings import Findings
from loccit._store.markdown.frontmatter_scanner import find_frontmatter

_KEY = re.compile(r"^([A-Za-z][\w -]*?)[ \t]*:", re.MULTILINE)


class Frontmatter(NamedTuple):
    fields: dict[str, Any]
    lines: dict[str, int]  # where each key is, readable or not

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        return " ".join(value.split()) if isinstance(value, str) and value not in ("~", "null") else ""

    def items(self, key: str) -> list[str] | None:
        """A list of texts, where a single text counts as a list of one. None for anything else."""
        value = self.fields.get(key, None if key in self.lines else [])
        if isinstance(value, str):
            return [self.text(key)] if self.text(key) else []
        if not isinstance(value, list):
            return None
        texts = [_item_text(item) for item in value]
        return None if None in texts else [text for text in texts if text]

    def line(self, key: str) -> int:
        return self.lines.get(key, 1)


def _item_text(item: object) -> str | None:
    # YAML takes the unquoted item `Player: play and pause` for a mapping.
    if isinstance(item, dict) and len(item) == 1:
        ((key, value),) = item.items()
        item = f"{key}: {value}" if isinstance(value, str) else None
    return " ".join(item.split()) if isinstance(item, str) else None


def split_body(text: str) -> tuple[str, int]:
    """The text after the frontmatter, and the number of its first line."""
    block = find_frontmatter(text, dots_close=True)
    return (text[block.end :], block.closing_line + 1) if block else (text, 1)


def read_frontmatter(text: str, findings: Findings) -> Frontmatter | None:
    block = find_frontmatter(text, dots_close=True)
    if not block:
        return None
    source, first_line = block.text.expandtabs(2), block.first_line
    keys = list(_KEY.finditer(source))
    lines: dict[str, int] = {}
    for key in keys:
        line = first_line + source.count("\n", 0, key.start())
        if earlier := lines.get(_name(key[1])):
            findings.add(earlier, f"{key[1]} is given again on line {line}, which counts. Remove one.")
        lines[_name(key[1])] = line
    fields = _load(source)
    if fields is None:
        # One value with a stray colon or quote should not cost the others.
        fields = {}
        for key, end in zip(keys, [*(key.start() for key in keys[1:]), len(source)], strict=False):
            value = source[key.end() : end]
            entry = _load(f"{key[1]}: {value}")
            if entry is None and value.split("\n")[0].strip()[:1] not in ("", "[", "{"):
                entry = {key[1]: value.strip().removeprefix('"').removesuffix('"')}
            if entry is None:
                findings.add(
                    lines[_name(key[1])], f"{key[1]} is not valid YAML. Check its quotes and brackets."
                )
            fields.update(entry or {})
    return Frontmatter({_name(key): value for key, value in fields.items()}, lines)


def _name(key: str) -> str:
    return re.sub("[ -]", "_", key.lower())


def _load(source: str) -> dict[str, Any] | None:
    import yaml

    try:
        value = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
