"""An evidence row as others see it: its tags, the doubts about it, and how it is printed."""

from loccit._kb.files.bands import band_of
from loccit._kb.files.tables import Entry
from loccit._store.files import Json, sha256_of
from loccit._store.markdown import one_line

EVIDENCE_ONLY = "evidence-only"
CHECK_VALUES = "check-values"


def tags_of(row: Entry) -> list[str]:
    return [tag.strip("` ") for tag in row.text("Tags").split(",") if tag.strip()]


def comparable(claim: str) -> str:
    return " ".join(claim.casefold().split()).rstrip(".")


def claim_hash(row: Entry) -> str:
    return sha256_of(comparable(row.text("Claim")))[:12]


def is_reworded(row: Entry, quote: Json | None) -> bool:
    return bool(quote and quote.get("claim_hash") and quote["claim_hash"] != claim_hash(row))


def doubts_about(row: Entry, quote: Json | None) -> list[str]:
    """Why a found quote may say little for its claim."""
    doubts = ["the claim has a number or date that the cited text lacks"] * (CHECK_VALUES in tags_of(row))
    return doubts + ["the claim was reworded after its quote was checked"] * is_reworded(row, quote)


def describe_row(
    identifier: str, row: Entry, quotes: dict[str, Json], disputed: dict[str, list[str]]
) -> Json:
    return {
        "id": identifier,
        "claim": row.text("Claim"),
        "source": row.word("Source"),
        "locator": row.text("Locator"),
        "confidence": band_of(row),
        "tags": tags_of(row),
        "occurred": row.word("Occurred"),
        "extracted": row.word("Extracted"),
        "quote": quotes.get(identifier, {}).get("quote"),
        "contradictions": disputed.get(identifier, []),
        "doubts": doubts_about(row, quotes.get(identifier)),
    }


def row_lines(row: Json) -> list[str]:
    marks = [row["confidence"], *(tag for tag in row["tags"] if tag == EVIDENCE_ONLY)]
    marks += [f"disputed in {name}" for name in row["contradictions"]]
    lines = [f"{row['id']} ({', '.join(marks)}) {row['source']} {row['locator']}: {row['claim']}"]
    lines += [f'    "{one_line(row["quote"])}"' if row["quote"] else "    (no quote recorded)"]
    lines += [f"    doubt: {doubt}" for doubt in row["doubts"]]
    return lines + [f"    {name}: {row[name]}" for name in ("context", "problem") if row.get(name)]
