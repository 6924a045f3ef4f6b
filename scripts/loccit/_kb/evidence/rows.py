"""An evidence row as others see it: its tags, the doubts about it, and how it is printed."""

from typing import TypedDict

from loccit._kb.files.bands import band_of
from loccit._kb.files.provenance import QuoteRecord
from loccit._kb.files.tables import Entry
from loccit._store.files import sha256_of
from loccit._store.markdown import one_line

EVIDENCE_ONLY = "evidence-only"
FROM_PACK = "from-pack"
FROM_OCR = "from-ocr"
CHECK_VALUES = "check-values"
_HASH_LENGTH = 12


class _Row(TypedDict):
    id: str
    claim: str
    source: str
    locator: str
    confidence: str
    tags: list[str]
    occurred: str
    extracted: str
    quote: str | None
    contradictions: list[str]
    doubts: list[str]


class RowView(_Row, total=False):
    """An evidence row as `--json` prints it."""

    # The source's text around the quote, or why that cannot be shown.
    context: str
    problem: str
    # Whether the quote supports the claim.
    verdict: str


def tags_of(row: Entry) -> list[str]:
    return [tag.strip("` ") for tag in row.text("Tags").split(",") if tag.strip()]


def comparable(claim: str) -> str:
    """A claim without the case, spacing and full stop in which two copies of it may differ."""
    return " ".join(claim.casefold().split()).rstrip(".")


def claim_hash(row: Entry) -> str:
    return sha256_of(comparable(row.text("Claim")))[:_HASH_LENGTH]


def is_reworded(row: Entry, quote: QuoteRecord | None) -> bool:
    return bool(quote and quote.get("claim_hash") and quote["claim_hash"] != claim_hash(row))


def doubts_about(row: Entry, quote: QuoteRecord | None) -> list[str]:
    """Why a found quote may say little for its claim."""
    doubts = []
    if CHECK_VALUES in tags_of(row):
        doubts.append("the claim has a number or date that the cited text lacks")
    if FROM_OCR in tags_of(row):
        doubts.append("the quote was transcribed from a picture, and may differ from it")
    if is_reworded(row, quote):
        doubts.append("the claim was reworded after its quote was checked")
    return doubts


def describe_row(
    identifier: str, row: Entry, quotes: dict[str, QuoteRecord], disputed: dict[str, list[str]]
) -> RowView:
    return {
        "id": identifier,
        "claim": row.text("Claim"),
        "source": row.word("Source"),
        "locator": row.text("Locator"),
        "confidence": band_of(row),
        "tags": tags_of(row),
        "occurred": row.word("Occurred"),
        "extracted": row.word("Extracted"),
        "quote": quotes[identifier]["quote"] if identifier in quotes else None,
        "contradictions": disputed.get(identifier, []),
        "doubts": doubts_about(row, quotes.get(identifier)),
    }


def row_lines(row: RowView) -> list[str]:
    marks = [row["confidence"], *(tag for tag in row["tags"] if tag == EVIDENCE_ONLY)]
    marks += [f"disputed in {name}" for name in row["contradictions"]]
    if "verdict" in row:
        marks.append(row["verdict"])
    lines = [f"{row['id']} ({', '.join(marks)}) {row['source']} {row['locator']}: {row['claim']}"]
    lines += [f'    "{one_line(row["quote"])}"' if row["quote"] else "    (no quote recorded)"]
    lines += [f"    doubt: {doubt}" for doubt in row["doubts"]]
    if row.get("context"):
        lines.append(f"    context: {row['context']}")
    if row.get("problem"):
        lines.append(f"    problem: {row['problem']}")
    return lines
