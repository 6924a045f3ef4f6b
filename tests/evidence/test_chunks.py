"""Chunks end where the first release ended them, since order IDs and stored part numbers rest on that."""

import random

import pytest

from loccit._evidence.chunks import addressed_parts, corpus_chunks, pack_chunks
from loccit._sources.read import document_from_bytes

GAPS = {
    "headings": [" "] * 200 + [". "] * 20 + ["\n"] * 4 + ["\n\n", "\n# "],
    "lines": [" "] * 20 + ["\n"],
    "sentences": [" "] * 20 + [". "],
    "words": [" "],
    "unbroken": [""],
}


def text_of(kind, length):
    chance = random.Random(kind)
    gaps = GAPS[kind]
    # Of the generator's methods, only random() is promised to give the same in every Python.
    words = (
        "w" * int(2 + 8 * chance.random()) + gaps[int(len(gaps) * chance.random())]
        for _ in range(length // 4)
    )
    return "".join(words)[:length]


# The kind and length of a text; the ends of a pack's and a corpus's chunks; each part's last line and size.
RELEASED = [
    (
        "headings",
        150001,
        [49885, 99552, 150001],
        [34854, 71475, 105982, 150001],
        "L114:23924 L221:23985 L323:23620 L430:23979 L536:23998 L638:23429 L688:10357",
    ),
    (
        "lines",
        150001,
        [49977, 99808, 150001],
        [37258, 74693, 112163, 150001],
        "L170:23878 L334:23794 L516:23967 L693:23925 L864:23990 L1011:23924 L1105:13144",
    ),
    (
        "sentences",
        150001,
        [49978, 99986, 150001],
        [37349, 74761, 112287, 150001],
        "L1:24004 L1:24004 L1:24004 L1:24004 L1:24004 L1:24004 L1:6005",
    ),
    (
        "words",
        150001,
        [49997, 99996, 150001],
        [37500, 74999, 112495, 150001],
        "L1:24004 L1:24004 L1:24004 L1:24004 L1:24004 L1:24004 L1:6005",
    ),
    (
        "unbroken",
        150001,
        [50000, 100000, 150001],
        [37500, 75000, 112500, 150001],
        "L1:24004 L1:24004 L1:24004 L1:24004 L1:24004 L1:24004 L1:6005",
    ),
    ("lines", 48000, [48000], [48000], "L170:23878 L334:23794 L347:2299"),
    ("lines", 70000, [70000], [34663, 70000], "L170:23878 L334:23794 L516:23967 L529:1424"),
    (
        "lines",
        96000,
        [47679, 96000],
        [31829, 63885, 96000],
        "L170:23878 L334:23794 L516:23967 L693:23925 L725:4674",
    ),
    (
        "lines",
        140000,
        [69867, 104852, 140000],
        [46440, 93094, 140000],
        "L170:23878 L334:23794 L516:23967 L693:23925 L864:23990 L1011:23924 L1028:2604",
    ),
]


@pytest.mark.parametrize(("kind", "length", "in_pack", "in_corpus", "in_kb"), RELEASED)
def test_chunks_end_where_they_did(kind, length, in_pack, in_corpus, in_kb):
    text = text_of(kind, length)
    for chunks, ends in ((pack_chunks(text), in_pack), (corpus_chunks(text), in_corpus)):
        assert chunks == list(zip([0, *ends], ends, strict=False))
    parts = addressed_parts(document_from_bytes(text.encode(), "a.txt"))
    assert " ".join(f"{part.last}:{len(part.text)}" for part in parts) == in_kb
