"""Frontmatter with every value read as text, so that `010` is ten and a time keeps its precision."""

import re
from typing import Any, NamedTuple

from loccit._plan.inputs.findings import Findings
from loccit._store.markdown.frontmatter_scanner import find_frontmatter

_KEY = re.compile(r"^([A-Za-z][\w -]*?)[ \t]*:", re.MULTILINE)
_YAML_NULLS = ("~", "null")


class Frontmatter(NamedTuple):
    fields: dict[str, Any]
    lines: dict[str, int]  # where each key is, readable or not

    def text(self, key: str) -> str:
        value = self.fields.get(key)
        if not isinstance(value, str) or value in _YAML_NULLS:
            return ""
        return " ".join(value.split())

    def items(self, key: str) -> list[str] | None:
        """A list of texts, where a single text counts as a list of one. None for anything else."""
        if key not in self.fields and key not in self.lines:
            return []
        value = self.fields.get(key)
        if isinstance(value, str):
            return [self.text(key)] if self.text(key) else []
        if not isinstance(value, list):
            return None
        texts = [_item_text(item) for item in value]
        return None if None in texts else [text for text in texts if text]

    def line(self, key: str) -> int:
        return self.lines.get(key, 1)


class Body(NamedTuple):
    """The text after the frontmatter."""

    text: str
    first_line: int


def _item_text(item: object) -> str | None:
    # YAML takes the unquoted item `Player: play and pause` for a mapping.
    if isinstance(item, dict) and len(item) == 1:
        ((key, value),) = item.items()
        item = f"{key}: {value}" if isinstance(value, str) else None
    return " ".join(item.split()) if isinstance(item, str) else None


def split_body(text: str) -> Body:
    block = find_frontmatter(text, dots_close=True)
    if not block:
        return Body(text, 1)
    return Body(text[block.end :], block.closing_line + 1)


def read_frontmatter(text: str, findings: Findings) -> Frontmatter | None:
    block = find_frontmatter(text, dots_close=True)
    if not block:
        return None
    source = block.text.expandtabs(2)  # YAML forbids tabs in an indent
    keys = list(_KEY.finditer(source))
    lines: dict[str, int] = {}
    for key in keys:
        line = block.first_line + source.count("\n", 0, key.start())
        if earlier := lines.get(_name(key[1])):
            findings.add(earlier, f"{key[1]} is given again on line {line}, which counts. Remove one.")
        lines[_name(key[1])] = line
    fields = _load(source)
    if fields is None:
        # One value with a stray colon or quote should not cost the others.
        fields = {}
        ends = [*(key.start() for key in keys[1:]), len(source)]
        for key, end in zip(keys, ends, strict=False):
            entry = _load_entry(key[1], source[key.end() : end])
            if entry is None:
                message = f"{key[1]} is not valid YAML. Check its quotes and brackets."
                findings.add(lines[_name(key[1])], message)
            else:
                fields.update(entry)
    return Frontmatter({_name(key): value for key, value in fields.items()}, lines)


def _load_entry(key: str, value: str) -> dict[str, Any] | None:
    """One key as YAML, or else as plain text. A broken list or mapping cannot be guessed at."""
    entry = _load(f"{key}: {value}")
    first_line = value.partition("\n")[0].strip()
    if entry is None and first_line and not first_line.startswith(("[", "{")):
        return {key: value.strip().removeprefix('"').removesuffix('"')}
    return entry


def _name(key: str) -> str:
    return key.lower().replace(" ", "_").replace("-", "_")


def _load(source: str) -> dict[str, Any] | None:
    import yaml

    try:
        value = yaml.load(source, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
    except (yaml.YAMLError, RecursionError):
        return None
    return value if isinstance(value, dict) else None
