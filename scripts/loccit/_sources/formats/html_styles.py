"""What an HTML element's tag, attributes and classes do to the meaning of its text."""

import re
from collections.abc import Callable
from functools import cache, partial

from loccit._sources.formats.flow import hidden, lowered, raised, struck_out
from loccit._sources.formats.symbol_fonts import as_drawn, is_symbol_font
from loccit._sources.marks import marked

Style = Callable[[str], str]

_STYLE_OF_TAG: dict[str, Style] = {
    "sup": raised,
    "sub": lowered,
    "s": struck_out,
    "strike": struck_out,
    "del": struck_out,
}
# Only tags whose end the parser can tell, since a style that never ended would mislabel the rest.
_MAY_HAVE_STYLE = re.compile(
    r"span|font|div|[abiup]|em|strong|small|label|h[1-6]|[ou]l|li|table|t[rdh]|section|article|aside|nav"
    r"|header|footer|blockquote|pre|figure"
)
_FONT = re.compile(r"font-family:['\"]?([a-z]+)(\d?)")
_COMMENT = re.compile(r"/\*.{0,2000}?\*/|<!--|-->", re.DOTALL)
_BRACE = re.compile(r"([{}])")
_CLASS_SELECTOR = re.compile(r"([a-z0-9]*)\.([\w-]+)")
_QUOTING_CLASSES = frozenset(["gmail_quote", "yahoo_quoted", "protonmail_quote"])


def _hidden(text: str) -> str:
    return f" {hidden(text)} "


def _quoted(text: str) -> str:
    return marked(text, "quoted")


@cache
def _drawn_in(font: str) -> Style:
    return partial(as_drawn, font=font)


class Styles:
    """Of a page's own style sheets, only rules for one class apply, such as `.old` or `span.old`."""

    def __init__(self, *, is_mail: bool) -> None:
        self._is_mail = is_mail
        self._rules: dict[str, str] = {}
        # Classes that a longer selector or a media query mentions, and so may show after all.
        self._conditional: set[str] = set()

    def add_sheet(self, sheet: str) -> None:
        pieces, depth, selectors = _BRACE.split(_COMMENT.sub("", sheet)), 0, list[str]()
        for text, brace in zip(pieces[::2], pieces[1::2], strict=False):
            if brace == "{":
                depth += 1
                selectors = []
                for selector in map(str.strip, text.rpartition(";")[2].split(",")):
                    if depth == 1 and _CLASS_SELECTOR.fullmatch(selector):
                        selectors.append(selector)
                    else:
                        self._conditional.update(name for _, name in _CLASS_SELECTOR.findall(selector))
            else:
                depth = max(depth - 1, 0)
                for selector in selectors:
                    self._rules[selector] = f"{self._rules.get(selector, '')};{text}"
                selectors = []

    def of(self, tag: str, attributes: dict[str, str]) -> Style | None:
        if not _MAY_HAVE_STYLE.fullmatch(tag):
            return _STYLE_OF_TAG.get(tag)
        classes = attributes.get("class", "").split()
        sure = [name for name in classes if name not in self._conditional]
        from_sheet = [self._rules.get(f"{prefix}.{name}", "") for prefix in ("", tag) for name in sure]
        text = ";".join([*from_sheet, attributes.get("style", "")]).lower().replace("!important", "")
        text = "".join(text.split())
        rules = dict(rule.partition(":")[::2] for rule in text.split(";"))
        if "hidden" in attributes or rules.get("display") == "none" or rules.get("visibility") == "hidden":
            return _hidden
        if "line-through" in rules.get("text-decoration-line", rules.get("text-decoration", "")):
            return struck_out
        if rules.get("vertical-align") == "super":
            return raised
        family = _FONT.search(text)
        font = " ".join(family.groups()).strip() if family else attributes.get("face", "").lower()
        if is_symbol_font(font):
            return _drawn_in(font)
        is_quote = tag == "blockquote" or not _QUOTING_CLASSES.isdisjoint(classes)
        return _quoted if self._is_mail and is_quote else None
