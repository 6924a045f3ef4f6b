"""Comparing phrases whatever their case, accents, emphasis or quotes, in English and Portuguese."""

import re
import unicodedata
from functools import cache

LONGEST_SLUG = 40

_STOP_WORDS = frozenset(
    re.findall(
        r"\w+",
        """
        a an and are as at be but by for from in into is it its of on or our so that the their then
        these this those to was we were when which will with
        ao aos com como da das de do dos e em esse essa este esta na nas no nos o os ou para pela
        pelas pelo pelos por que se ser seu sua um uma umas uns
        """,
    )
)
_ACCENT = re.compile("[\u0300-\u036f]")
# Symbols that tell names apart (C, C++, C#) stay with their word.
_WORD = re.compile(r"[^\W_]+[+#]*")
_APOSTROPHE = re.compile("['’]")
_LATIN_WORD = re.compile("[a-z0-9]+")
_WRAPPED = re.compile(r"(\*{1,3}|_{1,3})(?![\s*_])((?:(?!\1).)+)\1(\.?)")


def words(text: str) -> list[str]:
    if not text.isascii():
        text = _ACCENT.sub("", unicodedata.normalize("NFKD", text))
    return _WORD.findall(text.casefold())


@cache
def fold(text: str) -> str:
    """The words of `text` alone, for comparison."""
    return " ".join(words(text))


def contains(text: str, phrase: str) -> bool:
    """Whether `phrase` occurs in `text` as whole words."""
    return bool(fold(phrase)) and f" {fold(phrase)} " in f" {fold(text)} "


def unemphasised(text: str) -> str:
    """`text` without bold or italics that wrap all of it."""
    match = _WRAPPED.fullmatch(text)
    return match[2] + match[3] if match else text


def content_words(text: str) -> list[str]:
    return [word for word in words(_APOSTROPHE.sub("", text)) if word not in _STOP_WORDS]


def derive_slug(prose: str) -> str:
    """Kebab-case without stop words, cut between words. Empty when the prose has no Latin word."""
    slug = "-".join(_LATIN_WORD.findall(" ".join(content_words(prose))))
    if len(slug) > LONGEST_SLUG:
        slug = slug[: LONGEST_SLUG + 1].rpartition("-")[0] or slug[:LONGEST_SLUG]
    return slug


def names_directory(text: str, name: str) -> bool:
    """Case matters here: "the API" does not name `api/`."""
    return name in text and bool(re.search(rf"(?<![\w.-]){re.escape(name)}(?![\w-]|\.\w)", text))
