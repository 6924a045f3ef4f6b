"""Three views of a text, each blind to more of its typography.

folded    lower case, compatibility forms spelled out, one kind of space and of quotation mark
shape     the folded text with each letter outside ASCII replaced by its class, for patterns to read
skeleton  only the letters and digits of the folded text, as UTF-8, for searching
"""

import re
import string
import unicodedata
from collections.abc import Callable

# Classes in a shape. Folded text has no capitals, so these cannot clash with it.
# M: a combining mark. U: a letter of a script without spaces; N: one that is a numeral; X: one that negates.
WORD = "[a-z0-9MUNX]"
GAP = re.compile("[^a-z0-9MUNX]+")

_UNSPACED = re.compile(
    "[\u0e00-\u0eff\u1000-\u109f\u1100-\u11ff\u1780-\u17ff\u3005-\u30ff\u3400-\u9fff\U00020000-\U0003ffff]"
)
_NUMERALS = "〇零一二三四五六七八九十百千万萬亿億兆两兩壹贰叁肆伍陆柒捌玖拾佰仟"
_NEGATIONS = "不未非无無没沒勿"
_SPELLINGS = {
    # A soft hyphen, and PDFium's marks for one, may stand for a hyphen or for nothing.
    **dict.fromkeys("\u00ad\ufffe\x02", "-\n"),
    **dict.fromkeys("\n\r\f\v\x85\u2028\u2029", "\n"),
    **dict.fromkeys("‐‑‒−⁻₋﹣－֊", "-"),
    **dict.fromkeys("—―﹘⸺⸻", "—"),
    **dict.fromkeys("‘’‚‛‹›′ʼ´", "'"),
    **dict.fromkeys("“”„‟«»″「」『』〝〞", '"'),
    **dict.fromkeys("•◦▪■●○‣⁃\uf0b7\uf0a7", "•"),
    **dict.fromkeys(["\u0640", *map(chr, range(0xFE00, 0xFE10))], ""),
    "™": "™",
    "℠": "℠",
    "İ": "i",
    "⁄": "/",
    "。": ".",
    "、": ",",
    "٫": ".",
    "٬": ",",
}
_SUPERSCRIPTS = "⁰¹²³⁴-⁹⁺⁻"
# Spelled out with nothing between, 10² would read as 102, and 1½ as 11/2.
_RAISED_AFTER_DIGIT = re.compile(rf"(?<=\d)(?=[{_SUPERSCRIPTS}₀-₉])|(?<=[{_SUPERSCRIPTS}])(?=\d)")
_SET_APART = re.compile("[¼-¾⅐-⅞①-⒛]")
_NOT_ASCII = re.compile("[^\x00-\x7f]+")
_ASCII_LOWER = bytes.maketrans(string.ascii_uppercase.encode(), string.ascii_lowercase.encode())
_ASCII_GAPS = bytes(code for code in range(128) if not chr(code).isalnum())


class _Table(dict[int, str]):
    """A table for `str.translate` that works out each character when it first meets it."""

    def __init__(self, rule: Callable[[str], str]) -> None:
        self._rule = rule

    def __missing__(self, code: int) -> str:
        self[code] = self._rule(chr(code))
        return self[code]


def _fold_character(character: str) -> str:
    if character in _SPELLINGS:
        return _SPELLINGS[character]
    if character.isspace():
        return " "
    if unicodedata.category(character) == "Cf":
        return ""
    plain = unicodedata.normalize("NFKD", unicodedata.normalize("NFKD", character).casefold())
    return "".join(_SPELLINGS.get(part, part) for part in plain)


def _class_of(character: str) -> str:
    category = unicodedata.category(character)[0]
    if character.isascii() or category not in "LMN":
        return character
    if category == "M":
        return "M"
    if _UNSPACED.match(character):
        if character in _NUMERALS:
            return "N"
        return "X" if character in _NEGATIONS else "U"
    return "0" if category == "N" else "x"


def _letters_of(character: str) -> str:
    return "".join(part for part in _fold_character(character) if not GAP.match(_class_of(part)))


_FOLDED, _SHAPES, _LETTERS = _Table(_fold_character), _Table(_class_of), _Table(_letters_of)


def fold(text: str) -> str:
    if text.isascii():
        return text.lower() if text.isprintable() else text.translate(_FOLDED)
    return _SET_APART.sub(r" \g<0>", _RAISED_AFTER_DIGIT.sub("^", text)).translate(_FOLDED)


def shape(text: str) -> str:
    folded = fold(text)
    return folded if folded.isascii() else folded.translate(_SHAPES)


def skeleton(text: str) -> bytes:
    """Each character is treated alone, so the skeleton of a text is that of its parts, joined."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: run[0].translate(_LETTERS), text)
    return text.encode().translate(_ASCII_LOWER, _ASCII_GAPS)
