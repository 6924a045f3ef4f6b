"""The sources of a table or a draft, and the passages that its cells or statements cite in them."""

from collections import defaultdict

from loccit._review.images import DEFAULT_BUDGET, add_page_images
from loccit._review.records import CitedBody, Mark, NamedFile, PageImage, Passage, Quoted
from loccit._review.source import USEFUL, ShownSource
from loccit._sources.document import Span


class CitedSources:
    def __init__(self) -> None:
        self._sources: dict[str, ShownSource] = {}
        self._marks: dict[str, dict[str, list[Mark]]] = defaultdict(dict)

    def add(self, path: str, source: ShownSource) -> None:
        self._sources.setdefault(path, source)

    def passage(
        self, item: str, path: str, span: Span, citation: str, quote: str | None, weight: int = USEFUL
    ) -> Passage:
        """`item` is the key of the cell or statement that cites it."""
        passage: Passage = {"file": path, "loc": citation, "quote": quote, "mark": None}
        source = self._sources.get(path)
        if source and source.document and span.end <= len(source.document.text):
            passage["mark"] = mark = source.mark(span, weight)
            self._marks[path].setdefault(item, []).append(mark)
        return passage

    def entries(self) -> list[NamedFile]:
        return [{"path": path} for path in self._sources]

    def bodies_and_images(self) -> tuple[list[CitedBody], list[dict[int, PageImage]]]:
        """Call it last, when every passage has been made."""
        sources = list(self._sources.values())
        add_page_images(sources, DEFAULT_BUDGET)
        return list(map(self._body, self._sources)), [source.images for source in sources]

    def _body(self, path: str) -> CitedBody:
        source = self._sources[path]
        quoted: list[Quoted] = [{"id": item, "marks": marks} for item, marks in self._marks[path].items()]
        return {"quoted": quoted, "holes": source.holes, "unreadUnits": [], **source.to_json()}
