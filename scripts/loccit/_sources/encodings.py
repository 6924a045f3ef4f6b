"""Naming the encoding of text that is not plain UTF-8: by its label, or else by chardet's guess."""

import codecs
import re

# Only encodings that people's tools still write: with every historical one, short texts are misjudged.
_STILL_WRITTEN = (
    "ascii utf-8 utf-16-le utf-16-be utf-32-le utf-32-be "
    "cp1250 cp1251 cp1252 cp1253 cp1254 cp1255 cp1256 cp1257 cp1258 cp874 "
    "iso8859-2 iso8859-5 iso8859-15 koi8-r koi8-u cp850 cp866 mac-roman "
    "cp932 euc-jp iso2022_jp_2 iso2022_jp_2004 iso2022_jp_ext gb18030 big5 cp949"
)
# HTML's `charset=`, XML's `encoding=`, and the `coding:` line of source code.
_LABEL = rb"(?:coding|charset)\s?[:=]\s?[\"']?([\w.-]+)"
_LABEL_REACH = 2048
# Labels that the bytes have already disproved, and Python codecs that are no character sets.
_USELESS_LABEL = r"ascii|utf|.*escape|idna|punycode|undefined"
# What a label means in practice, as browsers read it.
_SUPERSETS = {
    "iso8859-1": "cp1252",
    "iso8859-9": "cp1254",
    "shift_jis": "cp932",
    "gb2312": "gb18030",
    "gbk": "gb18030",
    "euc_kr": "cp949",
}


def labelled_encoding(data: bytes, declared: str | None) -> str | None:
    """The encoding that the sender declared or that `data` itself names, if the bytes fit it."""
    labels = [declared] if declared else []
    if inside := re.search(_LABEL, data[:_LABEL_REACH]):
        labels.append(inside[1].decode("ascii"))
    for label in labels:
        try:
            name = codecs.lookup(label).name
            if not re.match(_USELESS_LABEL, name):
                encoding = _SUPERSETS.get(name, name)
                data.decode(encoding)
                return encoding
        except (LookupError, ValueError):
            continue
    return None


def guessed_encoding(data: bytes) -> str | None:
    """None if chardet takes `data` for binary."""
    import chardet

    guess = chardet.detect(
        data, include_encodings=_STILL_WRITTEN.split(), max_bytes=len(data), compat_names=False
    )
    return guess["encoding"]
