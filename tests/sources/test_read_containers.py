"""Outlook messages, RTF, Word's binary format, zip archives, and files that only stand for a document."""

import os
import shutil
import struct
import subprocess
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from io import BytesIO

import compressed_rtf
import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._sources.document import UnreadableError
from loccit._sources.folder import inventory
from loccit._sources.folder.inventory import take_inventory
from loccit._sources.formats.office import doc, libreoffice
from loccit._sources.reading import reader_process
from loccit._sources.reading.extract import extract
from support.commands import loccit, write_tree
from support.pack_packs import built
from support.pdfs import make_pdf
from support.sources_containers import compound_tree, message, msg, rtf
from support.sources_office import docx, paragraph, zipped

needs_libreoffice = pytest.mark.skipif(not shutil.which("soffice"), reason="LibreOffice is not installed")
REDLINE = (
    r"Rent is {\strike 30}60 days.\par "
    r"Pay {\deleted\revauthdel1\revdttmdel0 a penalty}{\revised\revauth1\revdttm0 interest}.\par "
    r"Fee {\v less 10% }applies.\par "
)
AUTHORS = r"{\*\revtbl{Unknown;}{Ann;}}"
REDLINE_MARKS = {"30": "struck", "a penalty": "deleted", "less 10%": "hidden"}
TEXT_BOX = r"{\shp{\*\shpinst\shpright3000\shpbottom900{\sp{\sn shapeType}{\sv 202}}{\shptxt Boxed\par}}}\par"


def read(data, name):
    return extract(data, name, None)[0]


def lines(data, name):
    return [unit.text for unit in read(data, name).units]


def gaps(document):
    return " ".join(gap.reason for gap in document.unread)


def assert_marked(document, expected):
    marked = [(unit.text[mark.start : mark.end], mark.kind) for unit in document.units for mark in unit.marks]
    for words, kind in expected.items():
        assert [found for text, found in marked if words in text] == [kind], marked
    assert not [text for text, _ in marked if "60 days" in text or "applies" in text]


def saved_as_doc(path, *options):
    profile = f"-env:UserInstallation={(path.parent / 'profile').as_uri()}"
    command = ["soffice", profile, "--headless", *options, "--convert-to", "doc:MS Word 97", path.name]
    subprocess.run(command, cwd=path.parent, check=True)
    return path.with_suffix(".doc").read_bytes()


@pytest.fixture
def no_libreoffice(monkeypatch, tmp_path):
    reader_process.SHARED.close()
    monkeypatch.setenv("PATH", str(tmp_path / "nothing"))
    yield
    reader_process.SHARED.close()


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        (r"Caf\'e9 \'8040 \{a\}\\ b\~c\endash d", ["Café €40 {a}\\ b c–d"]),
        (r"{\f2\'c4\'e0} {\f3\'82\'a0\'83\\}", ["Да あソ"]),
        (r"\u8804?5 {\uc2\u8805\'81\'86}6 \uc0\u-10179\u-8704 \u-9472 x", ["≤5 ≥6 😀\ufffdx"]),
        (r"50 {\f1 m}g, {\f1\'a3}5, {\f1\u-3987\'6d}l, 10{\super 2}", ["50 μg, ≤5, μl, 10²"]),
        ("Café 😀 5", ["Café 😀 5"]),
        ("one\\\ntwo\r\n halves", ["one", "two halves"]),
        (r"\intbl 3\cell\cell 0\cell\row\pard After", ["3 |  | 0", "After"]),
        (r"{\listtext 4.2\tab}\pard\ls1 Term\par{\listtext\f1\'b7\tab}Item\par", ["4.2 Term", "• Item"]),
        (r'{\field{\*\fldinst HYPERLINK "x"}{\fldrslt shown}}{\*\unknown no}{\*\blob\bin2 }}}', ["shown"]),
        (
            r"{\header Top\par}Rent{\super\chftn{\footnote\pard\plain Net.}} is due.",
            ["Rent is due. [footnote 1]", "[Footnote 1] Net.", "[Header] Top"],
        ),
    ],
)
def test_rtf_reads_as_it_is_shown(no_libreoffice, body, expected):
    document = read(rtf(body), "a.doc")
    assert [unit.text for unit in document.units] == expected
    assert not document.unread


def test_rtf_marks_what_is_struck_deleted_or_hidden(no_libreoffice):
    assert_marked(read(rtf(REDLINE), "a.rtf"), REDLINE_MARKS)


def test_without_libreoffice_what_it_would_read_is_a_gap(no_libreoffice, tmp_path):
    document, repeatable = extract(rtf("Plain" + TEXT_BOX), "a.rtf", None)
    assert document.text == "Plain"
    assert "text boxes or drawings were not read. Install LibreOffice" in gaps(document)
    assert not repeatable
    assert "automatic numbers" in gaps(read(rtf(r"\ls1 Term\par"), "a.rtf"))
    assert "cut short" in gaps(read(rtf("Plain")[:-1], "a.rtf"))
    write_tree(tmp_path, {"a.doc": compound_tree({"WordDocument": bytes(32)})})
    assert "Install LibreOffice" in loccit("read", tmp_path / "a.doc", expect=2).err


@given(
    st.lists(st.sampled_from(["{", "}", "\\par ", "\\cell ", "\\row ", "\\'", "\\u55", "\\footnote ", "é"]))
)
def test_any_rtf_is_read_or_named(parts):
    document = read(rtf("First\\par " + "".join(parts)), "a.rtf")
    assert document.units[0].text == "First"


@needs_libreoffice
def test_libreoffice_reads_text_boxes_and_follows_no_link(tmp_path):
    (tmp_path / "private.txt").write_text("Linked words", "utf-8")
    link = rf'{{\field{{\*\fldinst INCLUDETEXT "{(tmp_path / "private.txt").as_uri()}"}}{{\fldrslt Saved}}}}'
    document = read(rtf(AUTHORS + REDLINE + r"{\mvf elsewhere}" + link + TEXT_BOX), "a.rtf")
    assert "Boxed" in document.text
    assert "Linked" not in document.text
    assert not document.unread
    assert_marked(document, REDLINE_MARKS | {"elsewhere": "deleted"})


@needs_libreoffice
def test_a_doc_file_keeps_its_marks(tmp_path):
    write_tree(tmp_path, {"a.rtf": rtf(AUTHORS + REDLINE)})
    document = read(saved_as_doc(tmp_path / "a.rtf"), "no suffix")
    assert_marked(document, REDLINE_MARKS)
    with pytest.raises(UnreadableError, match="damaged"):
        read(compound_tree({"WordDocument": b"\xec\xa5\xc1\0" + bytes(8) + b"Plain words " * 9}), "a.doc")


@needs_libreoffice
def test_a_doc_file_keeps_its_symbols(tmp_path):
    write_tree(tmp_path, {"a.rtf": rtf(r"{\fonttbl{\f9\fcharset2 Symbol;}}Give 50 {\f9 m}g.")})
    assert read(saved_as_doc(tmp_path / "a.rtf"), "a.doc").text == "Give 50 μg."


@needs_libreoffice
def test_a_linked_picture_is_not_fetched(tmp_path):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def send_error(self, code, *_):  # With no method defined, every request ends here.
            asked.append(self.path)
            super().send_error(code)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        write_tree(tmp_path, {"a.html": f'<p>Rent <img src="http://127.0.0.1:{server.server_port}/a.png">'})
        data = saved_as_doc(tmp_path / "a.html", "--infilter=HTML (StarWriter)")
        assert asked, "with its usual settings, LibreOffice fetches it"
        asked.clear()
        assert read(data, "a.doc").text.startswith("Rent")
        server.shutdown()
    assert not asked


@pytest.mark.skipif(os.name != "posix", reason="the stand-in program is a shell script")
def test_libreoffice_has_a_time_limit_and_gets_no_locked_file(tmp_path, monkeypatch):
    write_tree(tmp_path, {"soffice": "#!/bin/sh\nexec sleep 60\n"})
    (tmp_path / "soffice").chmod(0o755)
    monkeypatch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.setattr(libreoffice, "_SECONDS", 0.1)
    for flags, reason in ((0, "time limit"), (0x0100, "needs a password")):
        with pytest.raises(UnreadableError, match=reason):
            read(compound_tree({"WordDocument": struct.pack("<2xH6xH", 193, flags)}), "a.doc")


def test_cells_that_libreoffice_runs_together_are_a_gap(monkeypatch):
    monkeypatch.setattr(doc, "as_docx", lambda *_: docx(paragraph("Stock") + paragraph("South30")))
    stream = bytes(12) + "Stock\rSouth\a3\a0\a\a".encode("utf-16-le")
    assert [gap.loc for gap in read(compound_tree({"WordDocument": stream}), "a.doc").unread] == ["¶2"]


def test_an_outlook_message_with_its_attachments(tmp_path):
    attachments = [
        ("lease.docx", docx(paragraph("The term is five years."))),
        ("Earlier", message("The rent is EUR 2,400.", header=24)),
        ("papers.zip", zipped({"note.txt": "Keys are returned."})),
        ("In the cloud.xlsx", b""),
    ]
    sent = {0x0039: 133_500_000_000_000_000}
    write_tree(tmp_path, {"a.msg": msg(message("The rent is EUR 2,600.", sent, attachments=attachments))})
    result = loccit("read", tmp_path / "a.msg", "--json").json
    people = ["From: Ann Lee <ann@example.invalid>", "Cc: Bo"]
    assert [unit["text"] for unit in result["units"]] == [
        *(*people, "Date: Wed, 17 Jan 2024 21:20:00 +0000", "Subject: Rent", "The rent is EUR 2,600."),
        *("[Attachment: lease.docx]", "The term is five years."),
        *("[Attached message]", *people, "Subject: Rent", "The rent is EUR 2,400."),
        *("[Attachment: papers.zip]", "[File: note.txt]", "Keys are returned."),
        "[Attachment: In the cloud.xlsx]",
    ]
    assert ["is a link" in gap["reason"] for gap in result["unread"]] == [True]


@pytest.mark.parametrize(
    "formatted",
    [
        {0x1013: "<p>Café in <s>30</s>60 days</p>".encode("cp1252"), 0x3FDE: 1252},
        {0x1009: compressed_rtf.compress(rtf(r"Caf\'e9 in {\strike 30}60 days"))},
        {
            0x1009: compressed_rtf.compress(
                rtf(
                    r"{\*\htmltag64 <p>}Caf\'e9 in {\*\htmltag84 <s>}"
                    r"\htmlrtf{\strike twice\htmlrtf0 30\htmlrtf}\htmlrtf0{\*\htmltag92 </s>}60 days",
                    r"\fromhtml1",
                )
            )
        },
    ],
)
def test_a_message_is_read_from_its_formatted_body(formatted):
    document = read(msg(message("Café in 3060 days", formatted)), "a.msg")
    assert document.units[-1].text.startswith("Café in ")
    assert "twice" not in document.text
    assert_marked(document, {"30": "struck"})


def test_the_conditional_comments_of_outlook_hide_no_text():
    comment = "<!--[if gte mso 9]><xml>96</xml><![endif]-->"
    html = f"{comment}<p>One</p><!-- note --><p><![if !supportLists]>2.<![endif]> Two</p>{comment}"
    assert lines(msg(message("", {0x1013: html.encode()})), "a.msg")[3:] == ["One", "2. Two"]


def test_old_unsent_sealed_and_other_outlook_items():
    old = message(bytearray("Да, аренда".encode("cp1251")), {0x3FFD: 1251, 0x0E07: 8})
    assert lines(msg(old), "a.msg")[::4] == ["[Draft, not sent]", "Да, аренда"]
    assert "meeting" in gaps(read(msg(message("", {0x001A: "IPM.Appointment"})), "a.msg"))
    assert "encrypted" in gaps(read(msg(message("", attachments=[("smime.p7m", b"0\x80")])), "a.msg"))
    nested = message("Deep", header=24)
    for _ in range(7):
        nested = message("", attachments=[("m", nested)], header=24)
    assert "limit of 5" in gaps(read(msg(message("", attachments=[("m", nested)])), "a.msg"))


def test_an_archive_is_read_like_a_folder():
    key = "-----BEGIN PRIVATE" + " KEY-----\nabcd\n"
    members = {
        "b/lease.pdf": make_pdf("The rent is 40."),
        "../../a\n\x1b.txt": "password = 'swordfish'",
        "b/.env": "COLOUR=Kx1",
        "b/deploy": key,
        "__MACOSX/b/._lease.pdf": b"\0\5\x16\7",
        "b/.git/config": "[core]",
        "b/tool.exe": b"MZ\0\0\0\1\2\3" * 9,
        "c.zip": zipped({"d.txt": "Inner"}),
        "e.gdoc": "{}",
    }
    document = read(zipped(members), "a.zip")
    assert [unit.text for unit in document.units] == [
        *("[File: ../../a .txt]", "password = '[REDACTED:secret]'", "[File: b/lease.pdf]", "The rent is 40."),
        *("[File: c.zip]", "[File: d.txt]", "Inner", "[File: e.gdoc]"),
    ]
    assert ["online document" in gap.reason for gap in document.unread] == [True]
    assert {"Not read: b/.env, a file of secrets.", "Not read: b/deploy, a file of secrets."} < {
        *document.remarks
    }


def patched(data, offset, value):
    """With a field of its last entry changed."""
    at = data.rindex(b"PK\x01\x02") + offset
    return data[:at] + value + data[at + len(value) :]


@pytest.mark.parametrize(
    ("offset", "value", "reason"),
    [
        (8, b"\1\0", "password"),
        (10, b"\x62\0", "unusual"),
        (24, b"\1\0\0\0", "damaged"),
        (40, b"\xff\xa1", "link"),
    ],
)
def test_a_member_that_cannot_be_read_costs_only_itself(offset, value, reason):
    document = read(patched(zipped({"a.txt": "Kept", "b.txt": "Lost"}), offset, value), "a.zip")
    assert document.text == "[File: a.txt]\nKept\n[File: b.txt]"
    assert reason in gaps(document)


def test_bombs_and_nesting_meet_their_limits():
    with pytest.raises(UnreadableError, match="512 MB"):
        read(patched(zipped({"a.txt": "x"}), 24, struct.pack("<I", 2**30)), "a.zip")
    nested = zipped({"a.txt": "Deep"})
    for _ in range(6):
        nested = zipped({"a.zip": nested})
    assert "limit of 5" in gaps(read(nested, "a.zip"))


def test_a_name_in_utf8_without_its_flag():
    stream = BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("Gebühr.txt", "40")
    assert lines(patched(stream.getvalue(), 8, b"\0\0").replace(b"\0\x08", b"\0\0", 1), "a.zip") == [
        "[File: Gebühr.txt]",
        "40",
    ]


def test_only_archives_of_papers_count(tmp_path):
    papers, notes = zipped({"a.pdf": make_pdf("x")}), zipped({"a.txt": "x"})
    archives = {
        "papers.zip": papers,
        "notes.zip": notes,
        "tests/labs.zip": papers,
        "cut.zip": papers[:90],
        "old.rar": b"Rar!\x1a\7\0" + bytes(99),
        "source.zip": zipped({"a.py": "x", "README": "x"}),
        "a.jar": notes,
        "a.whl": notes,
    }

    def counted(**options):
        files = take_inventory(tmp_path, **options).files
        return {file.path for file in files if file.skipped != "binary"} & archives.keys()

    write_tree(tmp_path, archives)
    assert counted() == {"papers.zip", "notes.zip", "tests/labs.zip", "cut.zip", "old.rar"}
    assert "Unpack it" in loccit("read", tmp_path / "old.rar", expect=2).err
    write_tree(tmp_path, {"main.py": "pass"})
    assert counted() == {"papers.zip"}
    assert counted(include=["source.zip"]) == {"papers.zip", "source.zip"}


def test_a_pack_that_listed_an_archive_as_binary_opens_and_then_reads_it(tmp_path, monkeypatch):
    files = {
        "lease.txt": "The rent is EUR 2,400.\n",
        "more.zip": zipped({"a.txt": "The deposit is EUR 900."}),
    }
    folder = write_tree(tmp_path / "papers", files)
    with monkeypatch.context() as earlier:
        earlier.setattr(inventory, "holds_papers", lambda *_, **__: False)
        built(folder)
    loccit("validate", folder)
    assert "more.zip" in loccit("verify", folder, expect=1).out
    built(folder)
    assert "EUR 900" in (folder / ".context" / "files" / "more.zip.md").read_text("utf-8")


def test_what_only_stands_for_a_document_is_a_gap_with_its_remedy(tmp_path):
    files = {
        "lease.txt": "The Tenant shall pay a monthly rent of EUR 2,400.\n",
        "Side letter.gdoc": '{"doc_id": "1AbCdEf"}',
        "Guarantee.pages/Index.zip": zipped({"Index/Document.iwa": "x"}),
        "Guarantee.pages/Metadata/DocumentIdentifier": "5E1B0C3A",
        ".amendment.pdf.icloud": b"bplist00\xd3\1\2\3\4",
        "desktop.ini": "[.ShellClassInfo]".encode("utf-16"),
        "~$lease.docx": "Ann",
    }
    folder = write_tree(tmp_path / "cloud", files)
    built(folder)
    index = (folder / ".context" / "INDEX.md").read_text("utf-8")
    for remedy in ("download a copy as docx", "export a copy as docx", "Download Now"):
        assert remedy in index
    assert "| 24 | ✗ |" in index
    assert len(list((folder / ".context").rglob("*lease*.md"))) == 1
    assert not [*(folder / ".context").rglob("*desktop*"), *(folder / ".context").rglob("*Identifier*")]
    assert "online document" in loccit("read", folder / "Side letter.gdoc", expect=2).err
    write_tree(folder, {"Deed.pdf.lnk": b"L\0\0\0", "Deed.docx.crdownload": "", "site.pages/a.md": "x"})
    skipped = {file.path: file.skipped for file in take_inventory(folder).files}
    assert "shortcut" in skipped["Deed.pdf.lnk"]
    assert "unfinished" in skipped["Deed.docx.crdownload"]
    assert skipped["site.pages/a.md"] is None
