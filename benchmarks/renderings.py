"""Every number and negation in which our text of a file differs from an independent rendering of it.

PDFs are rendered by pdftotext, and by Tesseract from pdftoppm's picture of each page. LibreOffice renders the
rest. The output is a list to look through: a renderer misreads too, and leaves out notes and hidden text.
"""

import argparse
import hashlib
import os
import re
import subprocess
import tempfile
import unicodedata
import zipfile
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from loccit._sources.read import read_document
from loccit._sources.text import decode_text

NUMBER = r"(?:(?<![\w)\]-])-)?[0-9]+(?:[.,][0-9]+)*"
NEGATION = r"\b(?:no|not|never|none|nor|neither|cannot|without|nicht|keine?[nmrs]?|ne|pas|niet|geen)\b|n't\b"
TOKEN = re.compile(f"{NUMBER}|{NEGATION}|[≤≥≠±μ✓✗]", re.IGNORECASE)
SAME_SIGNS = str.maketrans("−’µ", "-'μ")
RAISED = re.compile("[⁰¹²³⁴-⁹⁻]+")
BROKEN_WORD = re.compile(r"(?<=[a-z])-\n(?=[a-z])")
# LibreOffice would fetch what these name.
REMOTE = re.compile(
    r"<(?:img|link|iframe|source|object|embed)\b[^>]*>|<script\b.*?</script>|url\([^)]*\)", re.I | re.S
)
DECLARED_ENCODING = re.compile(r"<meta[^>]*charset[^>]*>|<\?xml[^>]*>", re.I)
SHEETS_AS_SHOWN = "csv:Text - txt - csv (StarCalc):9,34,76,1,,0,false,true,true,false,false,-1"
SHEETS = (".xlsx", ".xls", ".ods", ".csv")
CONTEXT = 28


class Token(NamedTuple):
    text: str
    #: The letters just before it, by which one occurrence is told from another.
    lead: str
    context: str


def run(*command):
    environment = {**os.environ, "OMP_THREAD_LIMIT": "1"}
    done = subprocess.run(list(map(str, command)), capture_output=True, check=True, env=environment)
    return done.stdout.decode("utf-8", "replace")


def by_pdftotext(path, _work):
    return run("pdftotext", "-cropbox", "-raw", path, "-")


def by_ocr(path, work, page):
    run(
        "pdftoppm", "-cropbox", "-gray", "-r", 250, "-f", page, "-l", page, "-singlefile", path, work / "page"
    )
    return run("tesseract", work / "page.pgm", "stdout")


def by_libreoffice(path, work):
    def convert(source, target, *options):
        profile = f"-env:UserInstallation={(work.parent / 'profile').as_uri()}"
        run(
            "soffice",
            profile,
            "--headless",
            *options,
            "--convert-to",
            target,
            "--outdir",
            work / "out",
            source,
        )
        return sorted((work / "out").iterdir())

    if path.suffix in (".html", ".epub"):
        page = work / "page.html"
        markup = DECLARED_ENCODING.sub("", REMOTE.sub("", markup_of(path)))
        page.write_text(f'<html><head><meta charset="utf-8"></head>{markup}', encoding="utf-8-sig")
        results = convert(page, "txt:Text (encoded):UTF8", "--infilter=HTML (StarWriter)")
    elif path.suffix == ".csv":
        # As plain lines: which separator and encoding a file has is not for LibreOffice to guess.
        (work / "lines.txt").write_text(decode_text(path.read_bytes()).text, encoding="utf-8-sig")
        results = convert(work / "lines.txt", "txt:Text (encoded):UTF8")
    elif path.suffix in SHEETS:
        results = convert(path, SHEETS_AS_SHOWN)
    else:
        return by_pdftotext(convert(path, "pdf")[0], work)
    return "\n".join(result.read_text(encoding="utf-8") for result in results)


def markup_of(path):
    if path.suffix == ".html":
        return decode_text(path.read_bytes()).text
    with zipfile.ZipFile(path) as book:
        chapters = [book.read(name).decode() for name in book.namelist() if name.endswith(("html", ".htm"))]
    return "".join(re.sub(r"(?is)\A.*?<body[^>]*>|</body>.*", "<p>", chapter) for chapter in chapters)


def rendered(cache, renderer, path, *arguments):
    digest = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    entry = cache / "-".join(map(str, [digest, renderer.__name__, *arguments]))
    if not entry.exists():
        with tempfile.TemporaryDirectory(dir=cache) as work:
            entry.write_text(renderer(path, Path(work), *arguments), encoding="utf-8")
    return entry.read_text(encoding="utf-8")


def tokens_of(text):
    text = BROKEN_WORD.sub("", RAISED.sub(r" \g<0> ", text).replace(" ⁻", "⁻"))
    text = " ".join(unicodedata.normalize("NFKC", text).translate(SAME_SIGNS).split())
    tokens = []
    for match in TOKEN.finditer(text):
        before = text[max(match.start() - CONTEXT, 0) : match.start()]
        context = f"{before}«{match[0]}»{text[match.end() : match.end() + CONTEXT]}"
        tokens.append(Token(match[0].lower(), "".join(filter(str.isalnum, before))[-5:], context))
    return tokens


def surplus(tokens, others):
    """The tokens that `others` has fewer of. Of equal ones, first those that stand in other words there."""
    extra = Counter(token.text for token in tokens) - Counter(token.text for token in others)
    places = {(token.text, token.lead) for token in others}
    for token in sorted(tokens, key=lambda token: (token.text, token.lead) in places):
        if extra[token.text]:
            extra[token.text] -= 1
            yield token


def comparisons(path, cache, ocr_pages):
    """Each (renderer's name, place, our text, its text)."""
    document = read_document(path)
    if document.kind != "pdf":
        yield "LibreOffice", "", document.text, rendered(cache, by_libreoffice, path)
        return
    for page, theirs in enumerate(rendered(cache, by_pdftotext, path).split("\f")[:-1], 1):
        ours = "\n".join(unit.text for unit in document.units if unit.page == page)
        if theirs.strip():
            yield "pdftotext", f"p{page}", ours, theirs
        if page <= ocr_pages:
            yield "OCR", f"p{page}", ours, rendered(cache, by_ocr, path, page)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="a folder of documents, such as DATA/documents")
    parser.add_argument("--cache", type=Path, default=Path(tempfile.gettempdir(), "loccit-renderings"))
    parser.add_argument("--ocr-pages", type=int, default=4, help="how many pages of each PDF go through OCR")
    options = parser.parse_args()
    options.cache.mkdir(parents=True, exist_ok=True)
    totals = {}
    for path in sorted(path for path in options.folder.rglob("*") if path.is_file()):
        for name, place, our_text, their_text in comparisons(
            path, options.cache.resolve(), options.ocr_pages
        ):
            ours, theirs = tokens_of(our_text), tokens_of(their_text)
            counts = totals.setdefault(name, Counter())
            counts["rendered"] += len(theirs)
            for side, tokens in (("only there", surplus(theirs, ours)), ("only ours", surplus(ours, theirs))):
                for token in tokens:
                    counts[side] += 1
                    print(path.name, place, name, side, token.context, sep="\t", flush=True)
    for name, counts in totals.items():
        print(f"{name}: " + ", ".join(f"{count:,} {what}" for what, count in counts.items()))


if __name__ == "__main__":
    main()
