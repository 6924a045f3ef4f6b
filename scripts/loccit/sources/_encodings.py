"""Choosing the encoding of text that is not Unicode."""

import chardet


def decode_legacy(data: bytes, declared: str | None) -> tuple[str, str]:
    encoding = chardet.detect(data)["encoding"] or "cp1252"
    return data.decode(encoding, "replace"), encoding
