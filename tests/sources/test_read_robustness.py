import json
import os
import random
import subprocess
import sys
import zipfile
from io import BytesIO

import pytest

from loccit._sources import limits
from loccit._sources.document import Document
from loccit._sources.read import (
    UnreadableError,
    count_pages,
    document_from_bytes,
    read_document,
    read_documents,
)
from loccit._sources.reading import reader_process
from loccit._sources.reading.cache import prune_cache
from loccit._store.files import sha256_of
from loccit._store.schema import schema_errors
from support.commands import loccit, write_tree
from support.paths import SCRIPTS
from support.pdfs import make_pdf, needs_tesseract, scanned
from support.sources_containers import message, msg, rtf
from support.sources_office import docx, epub, odf, paragraph, pptx, shape, xls, xlsx, zipped

SAMPLES = {
    "a.pdf": make_pdf("The fee is 40.\n\n2. Term", "Page 2 of 2"),
    "a.docx": docx(paragraph("The fee is 40."), header=paragraph("Top")),
    "a.xlsx": xlsx({"S": [["The fee is 40.", (3, 0)]]}, ["0.0%"]),
    "a.xls": xls(1, "0%", "The fee is 40."),
    "a.pptx": pptx((shape("The fee is 40."), {})),
    "a.odt": odf("<text><p>The fee is 40.</p></text>"),
    "a.epub": epub({"a": "<p>The fee is 40.</p>"}),
    "a.html": b"<html><table><tr><td>The fee is 40.<td>b</table><ol><li>c",
    "a.eml": b"From: a@example.invalid\nSubject: =?utf-8?q?Fee?=\n\nThe fee is 40.\n",
    "a.msg": msg(message("The fee is 40.", attachments=[("b.txt", b"More")])),
    "a.rtf": rtf(r"The fee is 40.\par\intbl{\strike a}\cell\u8805?\'e9\cell\row"),
    "a.zip": zipped({"a.txt": "The fee is 40.", "b.docx": docx(paragraph("More"))}),
    "a.ipynb": b'{"cells": [{"source": ["The fee is 40."], "outputs": [{"text": "x"}]}]}',
    "a.csv": 'item;"The fee is 40."\n1;2\n'.encode("utf-16"),
}


def corrupted(data, chance):
    data = bytearray(data)
    for _ in range(3):
        data[chance.randrange(len(data))] = chance.randrange(256)
    return bytes(data)


def damaged_copies(data):
    chance = random.Random(3)
    yield from (data[: len(data) * part // 8] for part in range(8))
    yield from (corrupted(data, chance) for _ in range(12))
    if data.startswith(b"PK"):  # Damage inside the parts, which checksums would otherwise catch first.
        archive = zipfile.ZipFile(BytesIO(data))
        parts = {name: archive.read(name) for name in archive.namelist()}
        for name, content in parts.items():
            yield zipped(parts | {name: corrupted(content, chance)})
            yield zipped({other: parts[other] for other in parts if other != name})


def hashed(folder, files):
    write_tree(folder, files)
    return [(folder / name, sha256_of(data)) for name, data in files.items()]


@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_copies_never_give_a_traceback(tmp_path, name):
    assert "The fee is 40." in document_from_bytes(SAMPLES[name], name).text
    for data in damaged_copies(SAMPLES[name]):
        (tmp_path / name).write_bytes(data)
        result = loccit("read", tmp_path / name, "--json", expect=None)
        assert "units" in result.json if result.code == 0 else result.code == 2 and name in result.err
        assert "crashed" not in result.err


def test_results_keep_their_order_around_a_damaged_file(tmp_path):
    files = {
        f"{n}.{'pdf' if n % 3 else 'txt'}": make_pdf(f"File {n}") if n % 3 else f"File {n}" for n in range(20)
    }
    listed = hashed(tmp_path, files | {"4.pdf": b"%PDF-1.4\nbroken"})
    (tmp_path / "6.txt").write_text("edited", "utf-8")
    results = list(read_documents(listed, cache=None))
    assert [result.text for result in results if isinstance(result, Document)] == [
        f"File {n}" for n in range(20) if n not in (4, 6)
    ]
    assert "damaged" in results[4].reason
    assert "changed" in results[6].reason
    assert [count_pages(tmp_path / name) for name in ("1.pdf", "4.pdf", "0.txt")] == [1, None, None]


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ("__import__('time').sleep(60)", "time limit"),
        ("__import__('os').abort()", "crashed"),
        ("bytearray(2**32)", "memory"),
    ],
)
def test_a_reader_that_hangs_crashes_or_swells_costs_one_file(tmp_path, monkeypatch, fault, reason):
    if reason == "memory" and sys.platform != "linux":
        pytest.skip("only Linux enforces the memory limit")
    sabotage = f"import loccit._sources.formats.ipynb as reader; reader.read = lambda *_: {fault}; serve()"
    monkeypatch.setattr(reader_process, "_START", reader_process._START.removesuffix("serve()") + sabotage)
    monkeypatch.setattr(reader_process, "STALL_SECONDS", 3.0 if reason == "time limit" else 60.0)
    bad, good = read_documents(
        hashed(tmp_path, {name: SAMPLES[name] for name in ("a.ipynb", "a.eml")}), cache=None
    )
    assert reason in bad.reason
    assert "The fee is 40." in good.text


def test_limits_are_refused_by_name(tmp_path):
    with (tmp_path / "big.txt").open("wb") as stream:
        stream.truncate(limits.FILE_BYTES + 1)
    assert "limit of 256 MB" in loccit("read", tmp_path / "big.txt", expect=2).err
    bomb = bytearray(docx(paragraph("x")))
    size_field = bomb.rindex(b"PK\x01\x02") + 24
    bomb[size_field : size_field + 4] = (2**30).to_bytes(4, "little")
    entity = {"[Content_Types].xml": "", "word/document.xml": '<!DOCTYPE d [<!ENTITY a "b">]><d>&a;</d>'}
    repeats = '<table-row number-rows-repeated="999999"><c number-columns-repeated="9999"><p>' + "x" * 999
    for data, reason in (
        (bytes(bomb), "unpacked size"),
        (zipped(entity), "entities"),
        (docx("<sdt>" * 500 + "</sdt>" * 500), "nesting"),
        (make_pdf(*[""] * (limits.PAGES + 1)), "10,000 pages"),
        (odf(f"<spreadsheet><table>{repeats}</p></c></table-row></table></spreadsheet>"), "characters"),
    ):
        with pytest.raises(UnreadableError, match=reason):
            document_from_bytes(data, "file")


def test_the_cache_follows_content_and_can_be_bypassed(tmp_path):
    cache = tmp_path / "cache"
    write_tree(tmp_path, {"a.pdf": SAMPLES["a.pdf"], "copy.pdf": SAMPLES["a.pdf"]})
    first = read_document(tmp_path / "a.pdf", cache=cache)
    (entry,) = cache.rglob("*.json")
    assert schema_errors("stored/sources-text", json.loads(entry.read_bytes())) == []
    entry.write_bytes(entry.read_bytes().replace(b"is 40", b"is 90"))
    assert "is 90" in read_document(tmp_path / "copy.pdf", cache=cache).text
    assert "is 40" in read_document(tmp_path / "copy.pdf").text
    entry.write_bytes(b'{"schema_version": 1, "units": [[')
    assert read_document(tmp_path / "a.pdf", cache=cache).units == first.units
    prune_cache(cache, {sha256_of(SAMPLES["a.pdf"])})
    assert entry.exists()
    prune_cache(cache, set())
    assert not entry.exists()


@needs_tesseract
def test_installing_tesseract_renews_the_cache(tmp_path, monkeypatch):
    data = make_pdf(scanned("The fee is 40."))
    with monkeypatch.context() as without:
        without.setenv("PATH", "")
        assert document_from_bytes(data, "a.pdf", cache=tmp_path).unread
    assert document_from_bytes(data, "a.pdf", cache=tmp_path).text == "The fee is 40."


def test_secrets_are_masked_across_paragraphs_and_in_the_cache(tmp_path):
    body = "bWFkZSB1cCBmb3IgYSB0ZXN0IGFuZCBub3QgYSBrZXkgYXQgYWxsIDAxMjM0NTY3"
    lines = [
        "-----BEGIN PRIVATE KEY-----",
        body,
        body,
        "-----END PRIVATE KEY-----",
        'password = "made-up-9Xq2"',
    ]
    for name, data in (
        ("a.docx", docx("".join(map(paragraph, lines)))),
        ("a.pdf", make_pdf("\n".join(lines))),
        ("a.xlsx", xlsx({"S": [[line] for line in lines]})),
        ("a.txt", "\n".join(lines).encode("utf-16")),
    ):
        stored = document_from_bytes(data, name, cache=tmp_path).text + "".join(
            p.read_text("utf-8") for p in tmp_path.rglob("*.json")
        )
        assert body not in stored, name
        assert "made-up" not in stored, name


def test_text_files_need_no_process_and_no_detector(tmp_path):
    write_tree(tmp_path, {"a.py": "é = 1\n"})
    program = (
        "import sys, pathlib; from loccit._sources.read import read_documents;"
        "list(read_documents([(pathlib.Path('a.py'), '')], cache=pathlib.Path('.')));"
        "print({'chardet', 'subprocess', 'concurrent.futures'} & set(sys.modules))"
    )
    environment = {**os.environ, "PYTHONPATH": str(SCRIPTS)}
    assert (
        subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, env=environment).strip()
        == b"set()"
    )


def test_a_module_in_the_users_folder_is_not_imported(tmp_path, monkeypatch):
    monkeypatch.chdir(write_tree(tmp_path, {"json.py": "raise SystemExit", "struct.py": "raise SystemExit"}))
    (document,) = read_documents(hashed(tmp_path, {"a.docx": SAMPLES["a.docx"]}), cache=None)
    assert "The fee is 40." in document.text
