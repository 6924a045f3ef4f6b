import json
import os
import random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._sources.read import document_from_bytes
from loccit._sources.text import decode_text, is_binary
from support.commands import loccit
from support.sources_office import compound, docx, paragraph, png, texts, zipped

ENCODED = [
    *[
        (text, "cp932")
        for text in ("料金", "日本語", "契約書", "料金は40円です", "こんにちは", "テスト", "fee 東京")
    ],
    *[(text, "cp1252") for text in ("café", "The café fee is €40.", "Größe: 5 m²", "não são")],
    ("Müller & Françoise in São Paulo", "cp1252"),
    ("The tenant’s “Fee” – £40 – is due on the first day of each month.", "cp1252"),
    ("BMW café costs £40", "cp1252"),
    *[(text, form) for text in ("the fee", "Привет мир") for form in ("utf-16-le", "utf-16-be")],
    *[("fee €40", form) for form in ("utf-16", "utf-32", "utf-32-be", "utf-8-sig")],
    ("Привет мир", "cp1251"),
    ("Привет мир", "koi8-r"),
    ("今天讨论了部署方案", "gbk"),
    ("今天討論了部署方案", "big5"),
    ("안녕하세요", "cp949"),
    ("こんにちは世界", "euc_jp"),
    ("こんにちは世界", "iso2022_jp"),
    ("Zażółć gęślą jaźń", "cp1250"),
    ("Καλημέρα κόσμε", "cp1253"),
    ("Ödeme şartları değişti", "cp1254"),
    ("שלום עולם, מה שלומך", "cp1255"),
    ("café crème brûlée à Noël", "mac_roman"),
]


@pytest.mark.parametrize(("text", "encoding"), ENCODED)
@pytest.mark.parametrize("ending", ["", "\r\n"])
def test_short_text_in_old_encodings(text, encoding, ending):
    data = (text + ending).encode(encoding)
    assert not is_binary("note", data)
    assert [unit["text"] for unit in loccit("read", "-", "--json", stdin=data).json["units"]] == [text]


def test_one_accent_after_much_ascii():
    assert texts(b"plain line\n" * 30_000 + b"caf\xe9\n", "a.txt")[-1] == "café"


def test_utf8_that_is_cut_short_stays_utf8():
    document = document_from_bytes("naïve – fee\ncafé".encode()[:-1], "a.txt")
    assert [unit.text for unit in document.units] == ["naïve – fee", "caf\ufffd"]
    assert [gap.loc for gap in document.unread] == ["L2"]


def test_utf8_with_control_characters_stays_utf8():
    assert (
        decode_text(b"\x01\x02 the job failed\0 after a crash, and was started again\n").encoding == "utf-8"
    )


@pytest.mark.parametrize(
    ("name", "form"),
    [
        ("a.py", "# coding: iso-8859-7\n{}"),
        ("a.xml", '<?xml version="1.0" encoding="ISO-8859-7"?>\n{}'),
        ("a.html", "<meta charset=iso-8859-7><p>{}"),
        ("a.eml", "Content-Type: text/plain; charset=iso-8859-7\n\n{}"),
    ],
)
def test_a_label_outranks_the_guess(name, form):
    assert texts(form.format("Ά 40").encode("iso8859-7"), name)[-1] == "Ά 40"


@pytest.mark.parametrize(
    ("name", "form"), [("a.txt", "{}"), ("a.html", "<p>{}"), ("a.eml", "Subject: Fee\n\n{}")]
)
def test_a_guess_is_named_in_a_remark(name, form):
    text = "Арендатор платит сорок рублей в месяц"
    document = document_from_bytes(form.format(text).encode("cp1251"), name)
    assert document.units[-1].text == text
    assert document.remarks == ["Read as cp1251. If letters look wrong, save the file as UTF-8."]


def test_undecodable_bytes_are_a_gap():
    document = document_from_bytes("fee\nforty".encode("utf-16") + b"\x00", "a.txt")
    assert [gap.loc for gap in document.unread] == ["L2"]


@given(
    st.lists(st.text("abc é€\t", min_size=1), min_size=2),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "utf-32"]),
)
def test_line_ends_and_marks_change_nothing_and_are_kept(lines, newline, encoding):
    data = newline.join(lines).encode(encoding)
    decoded = decode_text(data)
    assert texts(data, "a.txt") == lines
    assert decoded.encode(decoded.text) == data


@given(st.binary())
def test_any_bytes_decode(data):
    decode_text(data).text.encode("utf-8")


def test_only_line_feeds_divide_lines():
    assert document_from_bytes("a\fb\u2028c\nd\re\n\nf".encode(), "a.txt").lines_total == 4
    assert document_from_bytes(b"", "a.txt").lines_total == 0


def test_content_decides_between_text_and_binary():
    noise = random.Random(1).randbytes(4000)
    for data in (noise, bytes(100), b"\x00\x01\x02\x03", png((1, 1, b"\0")), zipped({"a": "b"})):
        assert is_binary("notes.txt", data)
    assert not is_binary("picture.png", b"really text\n")
    assert not is_binary("run.log", b"\x1b[31mfailed\x1b[0m\x00 after a crash\n")
    assert not is_binary("no-suffix", docx(paragraph("fee")))
    assert is_binary("~$lease.docx", noise)
    for name in ("a.pdf", "a.docx", "a.doc", "a.msg", "a.pages"):
        assert not is_binary(name, noise), "a damaged or unsupported document must become a gap"


@pytest.mark.parametrize(
    ("name", "data", "remedy"),
    [
        ("a.docx", compound("PowerPoint Document", b""), ".ppt files"),
        ("a.xlsx", compound("EncryptedPackage", b""), "password"),
        ("a.msg", compound("__substg1.0_1000001F", b""), "damaged"),
        ("a.pages", zipped({"Index/Document.iwa": "x"}), "PDF"),
        ("a.pdf", b"version https://git-lfs.github.com/spec/v1\n", "download it again"),
        ("a.docx", b"", "is empty"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_unreadable_formats_name_a_remedy(tmp_path, name, data, remedy):
    (tmp_path / name).write_bytes(data)
    message = loccit("read", tmp_path / name, expect=2).err
    assert name in message
    assert remedy in message


@pytest.mark.parametrize("separator", [",", ";", "\t", "|"])
def test_csv_reads_alike_with_any_separator(separator):
    rows = [["item", "count", "price"], ['"Bolt, ""M4"""', "5", "100"], ['"two\nlines"', "", '"1,5"']]
    data = "\r\n".join(map(separator.join, rows)).encode()
    assert texts(data, "a.csv") == ["item | count | price", 'Bolt, "M4" | 5 | 100', "two", "lines |  | 1,5"]


def test_csv_with_decimal_commas_or_broken_quotes():
    assert texts(b"Prices\n\nitem;price\nbolt;1,50\nnut;0,20\n", "a.csv")[3] == "bolt | 1,50"
    assert texts(b"price\n1,50\n0,20\n", "a.csv") == ["price", "1,50", "0,20"]
    assert texts(b'a,b\n"open,1\nc,2\n', "a.csv") == ["a | b", '"open,1', "c,2"]


@given(st.text('a1,;" \n'))
def test_csv_keeps_every_line_and_letter(text):
    table, plain = (texts(text.encode(), name) for name in ("a.csv", "a.txt"))
    assert [[c for c in line if c.isalnum()] for line in table] == [
        [c for c in line if c.isalnum()] for line in plain
    ]


def test_read_at_an_address(tmp_path):
    (tmp_path / "a.txt").write_text("one\ntwo\nthree\n", "utf-8")
    assert loccit("read", "a.txt", "--at", "(L2–3)", cwd=tmp_path).out == "[L2] two\n[L3] three\n"
    assert "from L1 to L3" in loccit("read", "a.txt", "--at", "L4", cwd=tmp_path, expect=2).err


@pytest.mark.skipif(not hasattr(os, "mkfifo"), reason="needs named pipes")
def test_what_is_not_a_file_is_refused(tmp_path):
    os.mkfifo(tmp_path / "pipe")
    assert "pipe" in loccit("read", tmp_path / "pipe", expect=2).err
    assert "folder" in loccit("read", tmp_path, expect=2).err
    assert "No such file" in loccit("read", tmp_path / "gone", expect=2).err


def test_quote_command(tmp_path):
    (tmp_path / "a.txt").write_text("Rent is due.\nThe tenant shall not sublet.\n-5% applies\n", "utf-8")
    found = loccit("quote", "a.txt", "shall not sublet", "--at", "L1", "--json", cwd=tmp_path).json
    assert (found["found"], found["citation"], found["moved"]) == (True, "L2", True)
    assert "shall not sublet" in loccit("quote", "a.txt", "tenant shall sublet", cwd=tmp_path, expect=1).out
    assert "(L3)" in loccit("quote", "a.txt", "-5% applies", cwd=tmp_path).out
    batch = loccit(
        "quote", "a.txt", "--batch", "-", stdin='"Rent is due"\n"no such"\n', cwd=tmp_path, expect=1
    )
    assert [json.loads(line)["found"] for line in batch.out.splitlines()] == [True, False]
    assert (
        "-:1: not a JSON"
        in loccit("quote", "a.txt", "--batch", "-", stdin="bare", cwd=tmp_path, expect=2).err
    )


def test_a_csv_row_can_be_quoted_as_the_file_has_it(tmp_path):
    (tmp_path / "a.csv").write_text("item,count,price\nBolt,5,100\n", "utf-8")
    assert loccit("quote", tmp_path / "a.csv", "Bolt,5,100", "--json").json["citation"] == "L2"
