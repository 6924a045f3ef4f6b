"""The step of a pass that turns claims into evidence rows."""

from collections.abc import Sequence

from loccit._errors import RefusalError
from loccit._kb.checking.checks import Checks
from loccit._kb.evidence.minting import Claim, Minted, Minter, Refused
from loccit._kb.files.project import Project
from loccit._kb.files.provenance import save_quotes
from loccit._kb.ledger.pass_record import Pass, continuing


def mint(project: Project, claims: Sequence[Claim]) -> list[Minted | Refused]:
    """One result for each claim. A claim that is refused does not hold back the others."""
    with continuing(project) as record:
        if record.mode != "triage":
            return _mint(project, record, claims)
        # Imported late, since minting is frequent and seldom needs the code that closes a pass.
        from loccit._kb.ingest.finish import abort_within

        closed = abort_within(project, record, "facts were to be extracted during triage", "topic-page")
    raise RefusalError("\n".join(["Triage extracts no facts, so the pass is aborted.", *closed.summary]))


def _mint(project: Project, record: Pass, claims: Sequence[Claim]) -> list[Minted | Refused]:
    minter = Minter(project, record)
    results = [minter.result_for(claim) for claim in claims]
    save_quotes(project, minter.new_quotes)
    minted = [result for result in results if result["status"] != "refused"]
    rows = [result["id"] for result in minted]
    checked = {each.sentence.rows[0]: each for each in Checks(project, rows).of_rows(rows)}
    for result in minted:
        found = checked[result["id"]]
        result["verdict"] = found.standing
        result["notes"] += found.objections
    return results
