"""The site's search index. It is taken from the finished HTML, so nothing withheld can enter it."""

import json
import re
from collections.abc import Iterator, Mapping
from html import unescape
from typing import NamedTuple

from loccit._kb.site.markdown import href

SEARCH_PAGE, SEARCH_INDEX = "search.html", "search-index.js"
SEARCH_BODY = (
    "<h1>Search</h1><noscript>Search needs JavaScript.</noscript>"
    '<p class="lede" id="count" role="status"></p>'
    '<div id="results"></div><button id="more" hidden>Show more</button>'
    f'<script src="{SEARCH_INDEX}" defer></script><script src="search.js" defer></script>'
)
_MAIN = re.compile(r"(?s)<main>(.*)</main>")
_CARD = re.compile(r'(?s)<section class="card item" id="([^"]*)"><header>(.*?)</header>(.*?)</section>')
_HEADING = re.compile(r'(?s)<h([1-6])(?: id="([^"]*)")?>(.*?)</h\1>')
_BADGE = re.compile(r'<span class="badge[^>]*>([^<]*)</span>')
_STATUS = re.compile(r'(?s)<p class="status">.*?</p>')
_TOPIC_CARDS = re.compile(r'(?s)<div class="grid">.*?</div>')
_LAST_LINES = re.compile(r"(?s)<br>.*")
_BLOCK_TAG = re.compile(
    r'</(?:p|li|t[dh]|d[td]|blockquote|pre)>|<br ?/?>|<(?:span class="warning"|a class="cite")'
)
_TAG = re.compile(r"<[^>]*>")


class Hit(NamedTuple):
    address: str
    title: str
    badges: list[str]
    text: str


def search_index(pages: Mapping[str, str], tables: Mapping[str, str]) -> str:
    """A script, since a page that is opened from disk may not fetch data. Both map a path to its HTML."""
    hits = [hit for output, html in pages.items() for hit in _sections(output, _main(html))]
    for output, html in tables.items():
        address = href(output, SEARCH_PAGE)
        for name, header, body in _CARD.findall(_main(html)):
            title, text = _words(_BADGE.sub("", header)), _words(_LAST_LINES.sub("", body))
            hits.append(Hit(f"{address}#{unescape(name)}", title, _badges(header), text))
    return f"const searchIndex = {json.dumps(hits, separators=(',', ':'))};\n"


def _sections(output: str, html: str) -> Iterator[Hit]:
    html = _TOPIC_CARDS.sub("", html)
    badges = _badges(html)
    html = _STATUS.sub("", html if "<h1" in html else f"<h1>Topics</h1>{html}")
    headings = list(_HEADING.finditer(html))
    page = next(_words(heading[3]) for heading in headings if heading[1] == "1")
    ends = [heading.start() for heading in headings[1:]]
    for heading, end in zip(headings, [*ends, len(html)], strict=True):
        address, title = href(output, SEARCH_PAGE), page
        if heading[1] != "1":
            address, title = f"{address}#{unescape(heading[2] or '')}", f"{page} › {_words(heading[3])}"
        yield Hit(address, title, badges, _words(html[heading.end() : end]))


def _main(html: str) -> str:
    return "".join(_MAIN.findall(html))


def _badges(html: str) -> list[str]:
    return list(map(unescape, _BADGE.findall(html)))


def _words(html: str) -> str:
    return " ".join(unescape(_TAG.sub("", _BLOCK_TAG.sub(r" \g<0>", html))).split())
