import os
import random
import subprocess
import sys
import time
from io import BytesIO

import pytest
from PIL import Image

from loccit._pack.use.watch import Watcher
from loccit._sources.folder.inventory import take_inventory
from loccit._sources.read import document_from_bytes
from support.commands import loccit
from support.pdfs import Page, make_pdf, needs_tesseract, picture_of

RENT = "The rent rises to 950 euros in May."
PROSE = "\n".join(["The tenant shall keep the premises in good repair at all times."] * 5)
ORIENTATION, TURNED_RIGHT = 0x0112, 6


def photo(text=RENT):
    width, height, pixels = picture_of(text)
    return Image.frombytes("L", (width, height), pixels).crop((100, 80, 800, 280))


def saved(image, kind, **options):
    buffer = BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def turned_by_a_camera():
    exif = Image.Exif()
    exif[ORIENTATION] = TURNED_RIGHT
    return saved(photo().rotate(90, expand=True), "JPEG", exif=exif)


def transparent(ink):
    image = Image.new("LA", photo().size, ink)
    image.putalpha(photo().point(lambda shade: 255 - shade))
    return saved(image, "PNG")


@needs_tesseract
@pytest.mark.parametrize(
    "make",
    [
        *(lambda kind=kind: saved(photo(), kind) for kind in ("JPEG", "PNG", "WEBP", "TIFF", "BMP")),
        turned_by_a_camera,
        lambda: transparent(0),
        lambda: transparent(255),
        lambda: saved(photo().convert("I").point(lambda shade: shade * 200 + 999).convert("I;16"), "PNG"),
    ],
)
def test_a_picture_is_transcribed_and_marked(make):
    result = loccit("read", "-", stdin=make())
    assert (result.out, result.err) == (f"[¶1, OCR] {RENT}\n", "")


@needs_tesseract
def test_a_tiff_is_read_page_by_page():
    later = [Image.new("L", (700, 200), 255), photo("The deposit is 400 euros.")]
    document = document_from_bytes(saved(photo(), "TIFF", save_all=True, append_images=later), "fax.tif")
    assert [(unit.loc, unit.text) for unit in document.units] == [
        ("p1 ¶1", RENT),
        ("p3 ¶1", "The deposit is 400 euros."),
    ]
    assert (document.pages_read, document.remarks) == (3, ["Not read: blank pages (1)."])


@pytest.mark.parametrize("kind", ["JPEG", "TIFF"])
def test_without_tesseract_a_picture_is_a_gap(kind, monkeypatch):
    monkeypatch.setenv("PATH", "")
    document = document_from_bytes(saved(photo(), kind), "notice")
    assert not document.units
    assert "Install Tesseract" in document.unread[0].reason


def test_a_cut_picture_and_a_heic_are_refused_with_a_remedy(tmp_path):
    (tmp_path / "a.jpg").write_bytes(saved(photo(), "JPEG")[:2000])
    (tmp_path / "a.heic").write_bytes(b"\0\0\0\x18ftypheic" + bytes(99))
    assert "damaged or cut short" in loccit("read", tmp_path / "a.jpg", expect=2).err
    assert "Save a copy as JPEG" in loccit("read", tmp_path / "a.heic", expect=2).err
    assert [file.skipped for file in take_inventory(tmp_path).files] == [None, None]


def test_artwork_is_only_listed(tmp_path):
    sizes = {
        "app.png": (512, 512),
        "bullet.png": (40, 30),
        "company-logo.png": (1200, 900),
        "scan.jpg": (1240, 1754),
        "screen.png": (1440, 900),
    }
    for name, size in sizes.items():
        Image.new("L", size).save(tmp_path / name)

    def read(**options):
        files = take_inventory(tmp_path, **options).files
        return [file.path for file in files if file.path in sizes and not file.skipped]

    assert read() == ["scan.jpg", "screen.png"]
    (tmp_path / "main.py").write_text("print(1)\n", encoding="utf-8")
    assert read() == ["scan.jpg"]
    assert "screen.png" in read(include=["screen.png"])


def test_damaged_headers_never_stop_the_inventory(tmp_path):
    chance = random.Random(1)
    for kind in ("JPEG", "PNG", "WEBP", "TIFF", "BMP", "GIF", "AVIF"):
        whole = saved(Image.new("L", (400, 300)), kind)
        for number in range(40):
            data = bytearray(whole[: chance.choice([20, 60, 200, len(whole)])])
            for _ in range(3):
                data[chance.randrange(4, min(len(data), 300))] = chance.randrange(256)
            (tmp_path / f"{number}.{kind}").write_bytes(data)
    assert len(take_inventory(tmp_path).files) == 7 * 40


def test_adding_a_photo_wakes_the_watch_and_a_logo_does_not(tmp_path):
    (tmp_path / "lease.txt").write_text(RENT, encoding="utf-8")
    loccit("build", tmp_path, "--worker", "extractive", "--yes", "--no-anchors")
    photo().save(tmp_path / "notice.jpg")
    photo().save(tmp_path / "logo.png")
    assert Watcher(tmp_path).poll() == ["notice.jpg"]


def illustrated(seed):
    return Page().lines(PROSE).image((8, 8, random.Random(seed).randbytes(64)), (72, 72, 300, 300))


@needs_tesseract
def test_only_the_first_illustrations_are_transcribed_and_the_rest_are_named(monkeypatch):
    monkeypatch.setenv("LOCCIT_OCR_ILLUSTRATIONS", "1")
    scan = Page().image(picture_of(RENT))
    document = document_from_bytes(make_pdf(illustrated(1), illustrated(2), illustrated(1), scan), "a.pdf")
    assert [gap.loc for gap in document.unread] == ["p2"]
    assert "LOCCIT_OCR_ILLUSTRATIONS" in document.unread[0].reason
    assert document.units[-1].text == RENT


@pytest.mark.skipif(os.name != "posix", reason="Windows has no process groups")
def test_a_killed_command_takes_its_reader_and_tesseract_with_it(tmp_path):
    # This Tesseract holds a named pipe open for as long as it lives.
    alive, program = tmp_path / "alive", tmp_path / "tesseract"
    os.mkfifo(alive)
    program.write_text(
        f'#!/bin/sh\n[ "$1" = stdin ] || exit 0\nexec sleep 60 3>"{alive}"\n', encoding="utf-8"
    )
    program.chmod(0o755)
    photo().save(tmp_path / "a.png")
    start = "import sys; from loccit.cli import main; main(sys.argv[1:])"
    environment = {
        **os.environ,
        "PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    command = subprocess.Popen([sys.executable, "-c", start, "read", tmp_path / "a.png"], env=environment)
    with alive.open("rb") as pipe:
        command.kill()
        command.wait()
        killed = time.monotonic()
        pipe.read()
    assert time.monotonic() - killed < 50, "Tesseract slept to its end"
