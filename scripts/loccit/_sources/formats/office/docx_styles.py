"""A Word document's styles and automatic numbering."""

import re
from collections import defaultdict
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from loccit._sources.formats.office.list_numbers import list_number
from loccit._sources.formats.package import attribute, is_on

_LEVEL_PLACEHOLDER = re.compile(r"%([1-9])")


class Styles:
    def __init__(self, styles: Element, numbering: Element) -> None:
        self._styles = {style.get("styleId"): style for style in styles.iterfind("style")}
        self._lists = {item.get("numId"): item for item in numbering.iterfind("num")}
        self._definitions = {item.get("abstractNumId"): item for item in numbering.iterfind("abstractNum")}
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)
        self._run_styles: dict[tuple[str | None, str | None], list[Element]] = {}
        self._restarted: set[tuple[Element, int]] = set()

    def _chain(self, paragraph: Element) -> Iterator[Element]:
        """The paragraph, then each style that it inherits from."""
        yield paragraph
        yield from self._lineage(attribute(paragraph, "pPr/pStyle"))

    def _lineage(self, name: str | None) -> Iterator[Element]:
        style = self._styles.get(name or "")
        for _ in range(20):  # Styles can be based on each other in a circle.
            if style is None:
                return
            yield style
            style = self._styles.get(attribute(style, "basedOn") or "")

    def _inherited(self, paragraph: Element, path: str) -> str | None:
        values = (attribute(holder, path) for holder in self._chain(paragraph))
        return next((value for value in values if value is not None), None)

    def run_properties(self, run: Element, paragraph_style: str | None) -> Element:
        """The run's own properties, then those of its styles, so that the first of a name counts."""
        names = attribute(run, "rPr/rStyle"), paragraph_style
        if names not in self._run_styles:
            styles = [style for name in names for style in self._lineage(name)]
            self._run_styles[names] = [item for style in styles for item in style.iterfind("rPr/*")]
        properties = Element("rPr")
        properties.extend([*run.iterfind("rPr/*"), *self._run_styles[names]])
        return properties

    def is_shaded(self, paragraph: Element) -> bool:
        return any(holder.find("pPr/shd") is not None for holder in self._chain(paragraph))

    def is_heading(self, paragraph: Element) -> bool:
        name = (self._inherited(paragraph, "name") or attribute(paragraph, "pPr/pStyle") or "").lower()
        return name.startswith(("heading", "title")) or self._inherited(paragraph, "pPr/outlineLvl") not in (
            None,
            "9",
        )

    def next_label(self, paragraph: Element) -> str:
        """The number or bullet that Word shows before this paragraph. Call once for each, in order."""
        instance = self._lists.get(self._inherited(paragraph, "pPr/numPr/numId") or "")
        definition = self._definition(instance)
        if instance is None or definition is None:
            return ""
        levels = {
            int(level.get("ilvl", "0")): level for level in [*definition.iter("lvl"), *instance.iter("lvl")]
        }
        depth = self._depth(paragraph, levels)
        if depth not in levels:
            return ""
        counts = self._count(instance, definition, levels, depth)
        if attribute(levels[depth], "numFmt") == "bullet":
            return "•"

        def number(match: re.Match[str]) -> str:
            level = levels.get(int(match[1]) - 1)
            style = "" if is_on(levels[depth], "isLgl") else attribute(level, ".//numFmt") or ""
            return list_number(counts.get(int(match[1]) - 1, 0), style)

        return _LEVEL_PLACEHOLDER.sub(number, attribute(levels[depth], "lvlText") or "").strip()

    def _definition(self, instance: Element | None) -> Element | None:
        definition = self._definitions.get(attribute(instance, "abstractNumId") or "")
        if linked := attribute(definition, "numStyleLink"):
            matches = (item for item in self._definitions.values() if attribute(item, "styleLink") == linked)
            return next(matches, definition)
        return definition

    def _depth(self, paragraph: Element, levels: dict[int, Element]) -> int:
        for holder in self._chain(paragraph):
            if (depth := attribute(holder, "pPr/numPr/ilvl")) is not None:
                return int(depth)
            for number, level in levels.items():
                if holder.get("styleId") and attribute(level, "pStyle") == holder.get("styleId"):
                    return number
        return 0

    def _count(
        self, instance: Element, definition: Element, levels: dict[int, Element], depth: int
    ) -> dict[int, int]:
        """Lists that share a definition count on together, unless one restarts a level."""
        counts = self._counts[definition]
        for number, level in levels.items():
            override = attribute(instance, f"lvlOverride[@ilvl='{number}']/startOverride")
            start = int(override or attribute(level, "start") or "0")
            if number < depth:
                counts.setdefault(number, start)
            elif number == depth:
                restarts = override is not None and (instance, depth) not in self._restarted
                self._restarted.add((instance, depth))
                counts[depth] = start if restarts or depth not in counts else counts[depth] + 1
            elif depth < int(attribute(level, "lvlRestart") or number):
                counts.pop(number, None)
        return counts
