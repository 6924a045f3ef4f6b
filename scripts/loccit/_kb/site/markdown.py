"""Markdown to HTML for the site: citations become links, withheld passages go, and raw HTML stays text."""

import os
import posixpath
import re
from bisect import bisect_left
from collections.abc import Iterator, Mapping, Sequence
from html import escape
from pathlib import Path
from urllib.parse import quote, unquote

from markdown_it import MarkdownIt
from markdown_it.token import Token

from loccit._evidence.finding import Finding
from loccit._kb.files.pages import Page
from loccit._kb.files.project import LANDING, Project
from loccit._kb.files.prose import without_comments
from loccit._kb.files.provenance import known_sources
from loccit._kb.files.shapes import EVIDENCE, LEDGER, MENTION, SHAPES, SOURCE_MAP, ids_in, ids_of
from loccit._kb.site.publication import Publication
from loccit._store.markdown import heading

SITE = "site/kb"
TABLE_PAGES = {shape.path: f"{shape.name}.html" for shape in SHAPES} | {
    EVIDENCE.path: "evidence.html",
    SOURCE_MAP.path: "sources.html",
    LEDGER.path: "sources.html",
    LANDING: "index.html",
}
_PARSER = MarkdownIt("commonmark", {"html": False}).enable(["table", "strikethrough"])
_BRACKETED = re.compile(r"( ?)\[((?:(?:EV|C|Q|DD)-[0-9]+(?:[,; –]|\.\.)*)+)\]")
_WITHHELD = '<span class="withheld">Withheld until better evidence backs it.</span>'
_NOT_IN_AN_ANCHOR = re.compile(r"[^\w\- ]")
_NETWORK_ADDRESS = re.compile(r"(?i)(?:https?:)?//")
_ABSOLUTE_ADDRESS = re.compile(r"(?i)[a-z][a-z0-9+.-]*:|//")
# What a renderer adds to the anchor of a heading that is repeated.
_REPEAT_NUMBER = re.compile(r"-\d$")
_NO_BREAK_SPACE, _WORD_JOINER = "\u00a0", "\u2060"


def anchor(title: str) -> str:
    return _NOT_IN_AN_ANCHOR.sub("", title.strip().lower()).replace(" ", "-")


def output_of(page: Page) -> str:
    return page.path.removeprefix("kb/").removesuffix(".md") + ".html"


def href(target: str, here: str) -> str:
    """A link from the site's file `here` to its file `target`."""
    return quote(posixpath.relpath(target, posixpath.dirname(here) or "."), errors="backslashreplace")


def href_outside(project: Project, target: Path, here: str) -> str:
    start = (project.context / SITE / here).parent
    return quote(Path(os.path.relpath(target, start)).as_posix(), errors="backslashreplace")


def _html(content: str) -> Token:
    return Token("html_inline", "", 0, content=content)


class Renderer:
    """Renders one file at a time. `cited` collects its rows; `faults`, the broken links of all."""

    def __init__(
        self, project: Project, publication: Publication, pages: Sequence[Page], shown: Mapping[str, str]
    ):
        self._project, self._publication, self._shown = project, publication, shown
        self._pages = {page.path: page for page in pages}
        self._sources = {source.name for source in known_sources(project).values()}
        self._entries = {
            key: TABLE_PAGES[shape.path]
            for shape in SHAPES
            if shape.prefix and shape is not EVIDENCE
            for key, entry in project.table(shape).by_key.items()
            if shape.prefix != "DD" or publication.shows_entry(shape, entry)
        }
        self.faults: list[Finding] = []
        self.withheld_passages = 0
        self.begin(LANDING, "index.html")

    def begin(self, path: str, output: str) -> None:
        self._path, self._output = path, output
        self.cited: dict[str, None] = {}

    def document(self, text: str, skip_lines: int = 0, warnings: Sequence[tuple[int, str]] = ()) -> str:
        """Each warning is shown at the end of the passage that holds its line."""
        lines = without_comments(text).split("\n")
        tokens = _PARSER.parse("\n".join([""] * skip_lines + lines[skip_lines:]))
        hidden = set(self._hidden(tokens))
        notes: dict[int, list[Token]] = {}
        starts = [
            (token.map[0], index)
            for index, token in enumerate(tokens)
            if token.type == "inline" and token.map
        ]
        for number, warning in warnings if starts else ():
            _, index = starts[max(bisect_left(starts, (number, 0)) - 1, 0)]
            notes.setdefault(index, []).append(_html(f'<span class="warning">{escape(warning)}</span>'))
        for index, token in enumerate(tokens):
            if token.type == "inline":
                line = (token.map[0] if token.map else 0) + 1
                token.children = self._inline(token, line, hidden=index in hidden)
                if index not in hidden:
                    token.children += notes.get(index, [])
            elif token.type == "heading_open" and index + 1 not in hidden:
                token.attrSet("id", anchor(tokens[index + 1].content))
        return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))

    def inline(self, text: str, line: int) -> str:
        (token,) = _PARSER.parseInline(text)
        token.children = self._inline(token, line, hidden=False)
        return str(_PARSER.renderer.render([token], _PARSER.options, {}))

    def _hidden(self, tokens: list[Token]) -> Iterator[int]:
        """The inline tokens to withhold. A table row goes whole, and a list goes with its lead-in."""
        row: list[int] | None = None
        for index, token in enumerate(tokens):
            if token.type == "tr_open":
                row = []
            elif token.type == "inline" and row is not None:
                row.append(index)
            elif token.type in ("inline", "tr_close"):
                group, row = row or [index], None
                if not self._publication.shows(" ".join(tokens[each].content for each in group)):
                    if self._path in self._shown:
                        self.withheld_passages += 1
                    yield from group
                    if token.content.endswith(":"):
                        yield from _uncited_items(tokens, index + 2)  # Past the paragraph's closing token.

    def _inline(self, parent: Token, line: int, *, hidden: bool) -> list[Token]:
        cited, result = dict(self.cited), []
        link: Token | None = None
        for token in parent.children or []:
            if token.type in ("softbreak", "hardbreak"):
                line += 1
            if token.type == "link_open":
                link = self._link(token, line)
            elif token.type == "link_close":
                token.tag = link.tag if link else "a"  # A link that leads nowhere was opened as a span.
                link = None
            if token.type == "image":
                result.append(self._image(token, line))
            elif token.type in ("text", "code_inline") and not link:
                result.append(
                    _html(self._code(token.content) if token.tag == "code" else self._text(token.content))
                )
            else:
                result.append(token)
        if hidden:
            self.cited = cited  # Its links were checked, but what it cites must not show.
            return [_html(_WITHHELD)]
        return result

    def _text(self, text: str) -> str:
        # A citation loses its brackets, and is joined to the word before it so that it never starts a line.
        joined = _BRACKETED.sub(
            lambda m: (_NO_BREAK_SPACE if m[1] else _WORD_JOINER) + m[2], escape(text, quote=False)
        )
        return MENTION.sub(self._mention, joined)

    def _code(self, text: str) -> str:
        if MENTION.fullmatch(text):
            return self._text(text)
        code = f"<code>{escape(text)}</code>"
        if text in self._sources:
            return f'<a href="{href("sources.html", self._output)}#{quote(text)}">{code}</a>'
        return code

    def _mention(self, match: re.Match[str]) -> str:
        if match[1] != "EV":
            page = self._entries.get(match[0])
            return f'<a href="{href(page, self._output)}#{match[0]}">{match[0]}</a>' if page else match[0]
        links = []
        for row in ids_of(match):
            if row in self._publication.rows:
                self.cited[row] = None
                links.append(f'<a class="cite" href="#{row}">{row}</a>')
            else:
                links.append(f'<span class="cite" title="This row is withheld">{row}</span>')
        return "".join(links)

    def _link(self, token: Token, line: int) -> Token:
        address = self._address(str(token.attrs["href"]), line)
        if address is None:
            token.tag, token.attrs = "span", {}
        else:
            token.attrSet("href", address)
        return token

    def _image(self, token: Token, line: int) -> Token:
        source, label = str(token.attrs["src"]), escape(token.content)
        address = escape(self._address(source, line) or "")
        if _NETWORK_ADDRESS.match(source):  # The site loads nothing from the network.
            return _html(f'<a href="{address}">{label or address}</a>')
        return _html(f'<img src="{address}" alt="{label}">')

    def _address(self, written: str, line: int) -> str | None:
        """Where a link leads from the site, or None if its target is withheld or missing."""
        if _ABSOLUTE_ADDRESS.match(written):
            return written
        path, _, fragment = (unquote(part) for part in written.partition("#"))
        folder = ".." if path.startswith("/") else posixpath.dirname(self._path)
        path = path.partition("?")[0].lstrip("/")
        target = posixpath.normpath(posixpath.join(folder, path)) if path else self._path
        target = target.removeprefix("../.context/")
        if f"{target}/index.md" in self._pages or target == "kb":
            target += "/index.md"
        page = self._pages.get(target)
        if page and fragment and not _has_anchor(page, fragment):
            return self._broken(written, line, "the page has no such heading")
        if not page and not os.path.exists(self._project.context / target) and target not in self._shown:  # noqa: PTH110
            return self._broken(written, line, "there is no such file")
        if target in self._shown:
            place = next(iter(ids_in(fragment.upper())), fragment.lower())
            return href(self._shown[target], self._output) + (f"#{quote(place)}" if place else "")
        if page or target in TABLE_PAGES:  # It exists, and is withheld.
            return None
        return href_outside(self._project, self._project.context / target, self._output)

    def _broken(self, written: str, line: int, cause: str) -> str | None:
        message = f"the link to {unquote(written)} is broken: {cause}. Correct it, or remove it."
        self.faults.append(Finding(self._path, line, "broken-link", message))
        return None


def _has_anchor(page: Page, fragment: str) -> bool:
    anchors = {anchor(found[1]) for line in page.lines if (found := heading(line))}
    return _REPEAT_NUMBER.sub("", fragment.lower()) in anchors or fragment.lower() in anchors


def _uncited_items(tokens: list[Token], start: int) -> Iterator[int]:
    if start >= len(tokens) or not tokens[start].type.endswith("list_open"):
        return
    for index in range(start + 1, len(tokens)):
        if tokens[index].level == tokens[start].level:
            return
        if tokens[index].type == "inline" and not ids_in(tokens[index].content):
            yield index
