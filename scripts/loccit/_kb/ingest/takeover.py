"""Starting from a folder's pack: its claims on an admitted source become evidence rows."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TypedDict

from loccit._evidence.checked_claim import CheckedClaim
from loccit._kb.checking.checks import Checks
from loccit._kb.checking.verdicts import store_verdict
from loccit._kb.evidence.minting import Claim, Minter
from loccit._kb.evidence.rows import FROM_PACK
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import has_scheme, save_quotes
from loccit._kb.files.shapes import id_ranges
from loccit._kb.ledger.pass_record import Pass, PassSource, continuing, require_pass
from loccit._kb.sources.material import file_path, obtain

_MOST_ROWS_SHOWN = 100


class TakenRow(TypedDict):
    id: str
    verdict: str
    claim: str


class Takeover(TypedDict):
    source: str
    rows: list[TakenRow]
    # How many of the pack's claims did not pass the checks that every row gets.
    refused: int


def take_over(
    project: Project, claims_of: Callable[[Path], list[CheckedClaim]], names: Sequence[str]
) -> list[Takeover]:
    """For those of the sources `names` that a pack has read as they are now."""
    record = require_pass(project)
    sources = [source for source in record.decided("admitted") if source.name in names]
    offered = {
        source.name: claims
        for source in (sources if record.may_write("evidence") else [])
        if not has_scheme(source.locator) and (claims := claims_of(file_path(project, source.locator)))
    }
    if not offered:
        return []
    with continuing(project) as record:
        return [_take(project, record, record.source(name), claims) for name, claims in offered.items()]


def _take(project: Project, record: Pass, source: PassSource, claims: list[CheckedClaim]) -> Takeover:
    minter, standings, refused = Minter(project, record), {}, len(claims)
    for claim in _sound(project, source, claims):
        result = minter.result_for(Claim(source.name, claim.text, claim.quote, claim.loc, tags=[FROM_PACK]))
        if result["status"] != "refused":
            standings[result["id"]] = claim.standing
            refused -= 1
    save_quotes(project, minter.new_quotes)
    rows: list[TakenRow] = []
    for found in Checks(project, list(standings)).of_rows(standings):
        row, verdict = found.sentence.rows[0], found.standing
        if found.key and verdict == "unjudged" and standings[row] == "supported":
            verdict = "supported"
            store_verdict(project, found._replace(verdict="supported"), "pack")
        rows.append({"id": row, "verdict": verdict, "claim": found.sentence.text})
    return {"source": source.name, "rows": rows, "refused": refused}


def _sound(project: Project, source: PassSource, claims: list[CheckedClaim]) -> list[CheckedClaim]:
    """A row is never deleted, so code's checks come before the minting."""
    from loccit._answers.check.checker import Cited, Sources, Statement, check_by_code

    material = obtain(project, source.locator, source.sha256)
    claims = [claim for claim in claims if claim.sha256 == material.sha256]
    statements = [Statement(c.text, rests_on=(Cited(source.locator, c.loc, c.quote),)) for c in claims]
    report = check_by_code(statements, Sources.of_documents({source.locator: material.document}))
    return [claim for claim, checked in zip(claims, report.statements, strict=True) if not checked.is_faulty]


def takeover_lines(taken: Takeover) -> list[str]:
    rows = taken["rows"]
    supported = sum(row["verdict"] == "supported" for row in rows)
    head = f"{taken['source']}: the folder's pack gives {id_ranges(row['id'] for row in rows)}"
    head += f"; {supported} of {len(rows)} judged supported"
    if taken["refused"]:
        head += f"; {taken['refused']} more did not pass the checks for a row"
    lines = [
        f"{head}.",
        *(f"    {row['id']} ({row['verdict']}) {row['claim']}" for row in rows[:_MOST_ROWS_SHOWN]),
    ]
    if len(rows) > _MOST_ROWS_SHOWN:
        lines.append(f"    … and {len(rows) - _MOST_ROWS_SHOWN} more, which `kb search` finds")
    return lines
