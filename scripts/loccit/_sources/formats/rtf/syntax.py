"""RTF as a sequence of control words and decoded text, each with the formatting in force."""

import codecs
import re
import struct
from collections.abc import Iterator
from typing import NamedTuple

from loccit._sources import limits
from loccit._sources.reading.watchdog import made_progress
from loccit._sources.text import decode_text

_TOKEN = re.compile(
    rb"\\(?P<word>[a-zA-Z]{1,32})(?P<number>-?\d{1,10})? ?|\\'(?P<hex>[0-9a-fA-F]{2})|\\(?P<sign>.)"
    rb"|(?P<brace>[{}])|(?P<text>[^\\{}\r\n]+)|[\r\n]+|\\",
    re.DOTALL,
)
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]+")
_CHARACTERS = {
    **dict(zip(("emdash", "endash", "bullet", "lquote", "rquote"), "—–•‘’", strict=True)),
    **dict(zip(("ldblquote", "rdblquote", "~", "_", "-"), "“”\xa0-\xad", strict=True)),
    **dict.fromkeys(("emspace", "enspace", "qmspace", "tab", "line", "column"), " "),
    "zwj": "\u200d",
    "zwnj": "\u200c",
}
#: Control words that switch a kind of formatting on, or off when followed by 0.
_SWITCHES = frozenset(["strike", "striked", "v", "deleted", "revised", "mvf", "mvt", "super", "htmlrtf"])
HEADERS = frozenset(f"{kind}{pages}" for kind in ("header", "footer") for pages in ("", "l", "r", "f"))
#: Groups whose text belongs somewhere other than where it stands.
STORIES = HEADERS | {"footnote", "annotation"}
_READ_GROUPS = frozenset(["fonttbl", "fldinst", "listtext", "pntext", "htmltag", "pict", "atnauthor"])
_TRANSPARENT_GROUPS = frozenset(["shppict", "fldrslt"])
# Any other group that holds no text for a reader opens with \*.
_SKIPPED_GROUPS = frozenset(
    ["colortbl", "stylesheet", "info", "nonshppict", "nonesttables", "shp", "xe", "tc", "pn", "revtbl"]
)
SKIPPED = "skipped"
_SYMBOL_CHARSET = 2
_CODE_PAGES = {
    77: 10000,
    128: 932,
    129: 949,
    130: 1361,
    134: 936,
    136: 950,
    161: 1253,
    162: 1254,
    163: 1258,
    177: 1255,
    178: 1256,
    186: 1257,
    204: 1251,
    222: 874,
    238: 1250,
    254: 437,
    255: 850,
    0: 1252,
}
_DOCUMENT_CODE_PAGES = {"mac": 10000, "pc": 437, "pca": 850}
_CODEC_NAMES = {10000: "mac_roman", 20127: "ascii", 20866: "koi8_r", 28591: "cp1252", 65001: "utf-8"}
_ISO_8859 = range(28592, 28606)
_UTF16_UNITS = 0x10000


class Format(NamedTuple):
    """`story` is a name from `STORIES` and where its group starts; `group` names an enclosing group."""

    story: tuple[str, int] = ("body", 0)
    group: str = ""
    switches: frozenset[str] = frozenset()
    font: int | None = None
    #: How many characters follow \u for readers that do not know Unicode.
    fallback: int = 1


class Piece(NamedTuple):
    """A control word and its number, or else text. `symbol_font` is set if that font draws signs for it."""

    word: str
    number: int | None
    text: str
    format: Format
    symbol_font: str | None = None


def codec_of(code_page: int) -> str | None:
    """Python's name for a Windows code page, if it has one."""
    name = f"iso8859-{code_page - 28590}" if code_page in _ISO_8859 else f"cp{code_page}"
    try:
        return codecs.lookup(_CODEC_NAMES.get(code_page, name)).name
    except LookupError:
        return None


def escaped(data: bytes) -> bytes:
    """Valid UTF-8 is UTF-8, whatever the code page says: programs that fill in RTF templates write it."""
    try:
        text = data.decode()
    except UnicodeDecodeError:
        return data
    return _BEYOND_ASCII.sub(_as_control_words, text).encode()


def _as_control_words(match: re.Match[str]) -> str:
    units = struct.iter_unpack("<h", match[0].encode("utf-16-le"))
    return "{\\uc0" + "".join(f"\\u{unit}" for (unit,) in units) + "}"


class Scanner:
    def __init__(self, data: bytes) -> None:
        #: Whether the outermost group closed at the end of the file. Known once all pieces are taken.
        self.whole = False
        self._data = data
        self._position = 0
        self._format = Format()
        self._outer: list[Format] = []
        self._code_page: int | None = None
        self._default_font: int | None = None
        self._charsets: dict[int | None, int] = {}
        self._font_names: dict[int | None, str] = {}
        self._bytes = bytearray()
        self._text: list[str] = []
        self._to_skip = 0
        self._optional = False

    def pieces(self) -> Iterator[Piece]:
        while token := _TOKEN.match(self._data, self._position):
            self._position = token.end()
            if token["brace"]:
                yield from self._flush()
                self._enter_or_leave(token["brace"])
                if not self._outer:
                    self.whole = not re.search(rb"\w", self._data[self._position :])
                    return
            elif token["hex"] or token["text"] or token["sign"] in (b"\\", b"{", b"}"):
                self._add(token["text"] or token["sign"] or bytes.fromhex(token["hex"].decode()))
            elif word := token["word"] or token["sign"]:
                number = int(token["number"]) if token["number"] else None
                yield from self._control(word.decode("latin-1"), number)
        yield from self._flush()

    def _enter_or_leave(self, brace: bytes) -> None:
        made_progress()
        self._to_skip, self._optional = 0, False
        if brace == b"}":
            self._format = self._outer.pop()
        elif len(self._outer) < limits.MARKUP_DEPTH:
            self._outer.append(self._format)
        else:
            raise limits.too_large("the nesting of its groups", limits.MARKUP_DEPTH, "levels")

    def _add(self, data: bytes) -> None:
        skipped = min(self._to_skip, len(data))
        self._to_skip -= skipped
        if self._format.group not in (SKIPPED, "pict"):
            self._bytes += data[skipped:]

    def _control(self, word: str, number: int | None) -> Iterator[Piece]:
        if word == "bin":
            self._position += max(number or 0, 0)
        elif self._to_skip:
            self._to_skip -= 1
        elif word == "*":
            self._optional = True
        elif word == "u" and number is not None:
            self._add_character(chr(number % _UTF16_UNITS))
            self._to_skip = self._format.fallback
        elif word in _CHARACTERS:
            self._add_character(_CHARACTERS[word])
        elif word == "uc":
            self._format = self._format._replace(fallback=max(number or 0, 0))
        else:
            yield from self._flush()
            was_skipped = self._format.group == SKIPPED
            if not was_skipped:
                self._format = self._formatted(word, number)
                self._note_encoding(word, number)
                yield Piece("par" if word in "\r\n" else word, number, "", self._format)
            self._optional = False

    def _formatted(self, word: str, number: int | None) -> Format:
        now = self._format
        if word in STORIES:
            return Format((word, self._position), switches=now.switches - {"super"}, fallback=now.fallback)
        if word in _READ_GROUPS:
            return now._replace(group=word)
        if word in _SKIPPED_GROUPS or (self._optional and word not in _TRANSPARENT_GROUPS):
            return now._replace(group=SKIPPED)
        if word == "f":
            return now._replace(font=number)
        if word == "plain":
            return now._replace(switches=now.switches & {"htmlrtf"}, font=None)
        if word in ("nosupersub", "sub"):
            return now._replace(switches=now.switches - {"super"})
        if word in _SWITCHES:
            return now._replace(switches=now.switches - {word} if number == 0 else now.switches | {word})
        return now

    def _note_encoding(self, word: str, number: int | None) -> None:
        if word == "ansicpg" or word in _DOCUMENT_CODE_PAGES:
            self._code_page = _DOCUMENT_CODE_PAGES.get(word, number)
        elif word == "deff":
            self._default_font = number
        elif word == "fcharset":
            self._charsets[self._format.font] = number or 0

    @property
    def _font(self) -> int | None:
        return self._default_font if self._format.font is None else self._format.font

    def _add_character(self, character: str) -> None:
        self._decode()
        self._text.append(character)

    def _decode(self) -> None:
        data, charset = bytes(self._bytes), self._charsets.get(self._font, -1)
        self._bytes.clear()
        if charset == _SYMBOL_CHARSET or (data.isascii() and not self._text):
            self._text.append(data.decode("latin-1"))
            return
        own = None if self._format.group == "htmltag" else _CODE_PAGES.get(charset)
        if codec := codec_of(own or self._code_page or 1252):
            self._text.append(data.decode(codec, "replace"))
        else:
            self._text.append(decode_text(data).text)

    def _flush(self) -> Iterator[Piece]:
        if not self._bytes and not self._text:
            return
        self._decode()
        # \u gives the two halves of a surrogate pair one by one.
        text = "".join(self._text).encode("utf-16-le", "surrogatepass").decode("utf-16-le", "replace")
        self._text.clear()
        if self._format.group == "fonttbl":
            self._font_names.setdefault(self._format.font, text.strip(" ;"))
        elif text and self._format.group != SKIPPED:
            name = self._font_names.get(self._font, "")
            draws_signs = self._charsets.get(self._font) == _SYMBOL_CHARSET or name == "Symbol"
            yield Piece("", None, text, self._format, name if draws_signs else None)


def enclosed_html(data: bytes) -> str | None:
    """The web page that Outlook wrapped in this RTF (MS-OXRTFEX), if it did."""
    if b"\\fromhtml" not in data[:256]:
        return None
    return "".join(
        "\n" if piece.word == "par" else piece.text
        for piece in Scanner(data).pieces()
        if piece.format.group == "htmltag" or not (piece.format.group or "htmlrtf" in piece.format.switches)
    )
