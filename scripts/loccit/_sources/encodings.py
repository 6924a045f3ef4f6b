"""Choosing the encoding of text that is not valid UTF-8."""

import codecs
import re
import unicodedata

# Only encodings that people's tools still write: with every historical one, short texts are misjudged.
_CANDIDATES = (
    "cp1252 cp1250 cp1251 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 iso8859-2 iso8859-5 iso8859-15 "
    "koi8-r koi8-u cp866 cp850 mac-roman cp932 euc-jp gb18030 big5 cp949 utf-16-le utf-16-be"
)
# What a label means in practice, as browsers read it.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
}
_NOT_A_CHARSET = re.compile(r"ascii|utf|.*escape|idna|punycode|undefined")
_HIGH_BYTES = re.compile(rb"[\x80-\xff]")
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_SAMPLE_BYTES = 32_000
_CONFIDENT = 0.15
_WESTERN_SIGNS = "€£¥¢§©®™°±×÷·•–—…‘’‚“”„«»¡¿ªº²³¹¼½¾µ¶´\xa0\xad"
_WESTERN_ALPHABETS = ("àâæçéèêëîïôœùûüÿ", "äöüßé", "áéíñóúü", "áàâãçéêíóôõú", "àèéìíòóùúï", "åäæéöøšž")


def decode_legacy(data: bytes, declared: str | None) -> tuple[str, str]:
    """The text of `data`, and the name of the encoding that gave it."""
    for encoding in _declared_encodings(data, declared):
        if (text := _strictly(data, encoding)) is not None:
            return text, encoding
    if (text := _as_damaged_utf8(data)) is not None:
        return text, "utf-8"
    # Detectors judge by letters, so long stretches of plain ASCII only dilute the evidence.
    lines = (line for line in data.splitlines() if _HIGH_BYTES.search(line))
    sample = b"\n".join(line[-2000:] if line[:2000].isascii() else line for line in lines)[:_SAMPLE_BYTES]
    for encoding in _ranked(sample):
        if (text := _strictly(data, encoding)) is not None:
            return text, encoding
    return data.decode("cp1252", "replace"), "cp1252"


def _declared_encodings(data: bytes, declared: str | None) -> list[str]:
    inside = re.search(rb"(?:coding|charset)\s?[:=]\s?[\"']?([\w.-]+)", data[:2048])
    encodings = []
    for label in filter(None, [declared, inside and inside[1].decode()]):
        try:
            name = codecs.lookup(label).name
        except (LookupError, ValueError):
            continue
        if not _NOT_A_CHARSET.match(name):
            encodings.append(_SUPERSETS.get(name, name))
    return encodings


def _strictly(data: bytes, encoding: str) -> str | None:
    try:
        return data.decode(encoding)
    except (UnicodeError, LookupError):
        return None


def _as_damaged_utf8(data: bytes) -> str | None:
    """UTF-8 that is cut short, or has a few Windows-1252 bytes pasted in."""
    text = data.decode("utf-8", "surrogateescape")
    stray = len(_STRAY_BYTE.findall(text))
    sound = len(text) - len(text.encode("ascii", "ignore")) - stray
    familiar = len(re.findall("[A-Za-z ][\xa3-\xff‘’“”–—€](?![\udc80-\udcff])", text))
    if sound < 4 * stray and familiar < max(stray / 4, sound / 2):
        return None
    return _STRAY_BYTE.sub(lambda byte: bytes([ord(byte[0]) & 0xFF]).decode("cp1252", "replace"), text)


def _ranked(sample: bytes) -> list[str]:
    western = _strictly(sample, "cp1252")
    if western is not None and _reads_as_western(western):
        return ["cp1252"]
    import chardet

    guesses = chardet.detect_all(sample, ignore_threshold=True, include_encodings=_CANDIDATES.split())
    names = [codecs.lookup(guess["encoding"]).name for guess in guesses if guess["encoding"]]
    names = [_SUPERSETS.get(name, name) for name in names]
    if guesses[0]["confidence"] >= _CONFIDENT:
        return names
    # On a few words the statistics are noise, so readings that no language would write go last.
    return sorted(names, key=lambda name: _oddities(sample.decode(name, "replace")))


def _reads_as_western(text: str) -> bool:
    """Whether the accents belong to one Western language and sit inside ordinary words."""
    letters = {
        letter.lower() for letter in set(text) if not letter.isascii() and letter not in _WESTERN_SIGNS
    }
    if re.search(r"[^\x00-\x7f\xa0]{4}", text) or _oddities(text):
        return False
    if re.search(r"(?<![A-Za-z\xc0-\xff])[\xc0-\xff]{2,}(?![A-Za-z\xc0-\xff])", text):
        return False
    return any(letters <= set(alphabet) for alphabet in _WESTERN_ALPHABETS)


def _oddities(text: str) -> int:
    """Count signs inside words, words that mix scripts, and capitals after small letters."""
    count = len(re.findall("[\x80-\x9f\ufffd\u2500-\u259f\ue000-\uf8ff\uff61-\uff9f]", text))
    for before, letter, after in zip(f" {text}", text, f"{text[1:]} ", strict=False):
        if letter.isascii() or letter >= "\u2e80":
            continue
        if not letter.isalpha() or letter in "ªº":
            count += before.isalpha() and after.isalpha() and letter not in "’´–—…·\xa0\xad"
            count += letter in "‚„“‘" and after in "@[\\]^_`{|}~"
        elif letter.isupper() and before.islower():
            count += 1
        elif any(other.isascii() and other.isalpha() for other in (before, after)):
            count += not unicodedata.name(letter, "").startswith(("LATIN", "MICRO"))
    return count
