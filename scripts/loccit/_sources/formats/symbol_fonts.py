"""Fonts that draw other signs in the place of letters: an `m` in Symbol is seen as `μ`."""

from collections.abc import Iterable

_PRIVATE_PAGE = 0xF000  # Windows also reaches these fonts' signs at this offset.
_CODES = range(0x21, 0x100)
_UNKNOWN = "\ufffd"

# Adobe's Symbol encoding, from 0x21 and from 0xA0. The pieces of tall brackets are left out.
_SYMBOL_LOW = "!∀#∃%&∋()*+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}~"
_SYMBOL_HIGH = "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑"
_SYMBOL = [*enumerate(_SYMBOL_LOW, 0x21), *enumerate(_SYMBOL_HIGH, 0xA0), (0xF1, "〉"), (0xF2, "∫")]


def _table(signs: Iterable[tuple[int, str]]) -> dict[int, str]:
    known = {0x20: " ", 0xA0: " "} | dict(signs)
    return {page + code: known.get(code, _UNKNOWN) for code in (0x20, *_CODES) for page in (0, _PRIVATE_PAGE)}


def _pairs(typed: str, seen: str) -> Iterable[tuple[int, str]]:
    return zip(map(ord, typed), seen, strict=True)


_TABLES = {
    "symbol": _table(_SYMBOL) | {0xA0: "\xa0"},
    "wingdings": _table(
        _pairs(
            "\xfc\xfb\xfe\xfd\xa8opqrx\xe0\xe8\xf0\xdf\xe7\xe1\xe2\xd8\xa7\x9flnuv\xa1JKL(*",
            "✓✗☑☒☐☐☐☐☐☒→→→←←↑↓➢▪•●■◆❖○☺😐☹☎✉",
        )
    ),
    "wingdings 2": _table(_pairs("POQRST\xa3*", "✓✗☒☑☒☒☐☐")),
    "wingdings 3": _table([]),
    "webdings": _table(_pairs("arc", "✓✗☐")),
}
_ANY_OTHER_FONT = {_PRIVATE_PAGE + code: _UNKNOWN for code in _CODES} | {_PRIVATE_PAGE + 0x20: " "}


def is_symbol_font(font: str | None) -> bool:
    return _name(font) in _TABLES


def as_drawn(text: str, font: str | None) -> str:
    """`text` as `font` shows it. A sign that cannot be named becomes the replacement character."""
    if table := _TABLES.get(_name(font)):
        return text.translate(table)
    return text if text.isascii() else text.translate(_ANY_OTHER_FONT)


def private_signs(text: str, font: str | None) -> str:
    """As `as_drawn`, for a font that is used for the signs on the private page alone."""
    return "".join(as_drawn(sign, font) if ord(sign) >= _PRIVATE_PAGE else sign for sign in text)


def _name(font: str | None) -> str:
    return (font or "").strip("'\" ").lower()
