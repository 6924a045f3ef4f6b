"""The checker as a library: inside any workflow, on documents in memory."""

from difflib import SequenceMatcher

import pytest

from loccit._answers.check.checker import Cited, JudgeStage, Sources, Statement, check_with_judge
from loccit._audit.jobs import Desk
from loccit._sources.read import document_from_bytes
from loccit._work.run import Run
from loccit._work.workflow import Finished, Workflow
from support import check_judges as judges

LEASE = """\
The Tenant shall pay the Landlord EUR 2,400 on the first day of each month.
The Landlord may inspect the flat on 2 days' notice to the Tenant.
The Tenant shall not keep a dog in the flat.
The Landlord shall return the deposit of EUR 4,800 within 30 days.
The Tenant shall air the cellar for 3 hours every 7 days.
The Landlord shall repair the roof within 14 days of a storm.
The Tenant may paint the walls in a light colour.
"""
TRUE = {
    "Each month the Tenant must hand the Landlord EUR 2,400.": "pay the Landlord EUR 2,400",
    "Dogs are not allowed.": "shall not keep a dog",
    "The deposit must come back within 30 days.": "within 30 days",
    "The Landlord may look in after warning the Tenant 2 days ahead.": "may inspect the flat on 2 days'",
}
FALSE = "The Tenant must inspect the flat."


class Checking(Workflow):
    def __init__(self, run, statements, sources):
        super().__init__(run)
        self.statements, self.sources = statements, sources

    def stages(self):
        return [JudgeStage(self.sources.shelf)]

    def replay(self):
        self.report = check_with_judge(
            self.statements, self.sources, Desk(self.run), self.run.settings["seed"]
        )
        return Finished({}, "")


def judged(tmp_path, judge, statements=(*TRUE, FALSE), files=None, seed="", unreadable=None):
    files = files or {"lease.md": LEASE}
    sources = Sources.of_documents({name: document_from_bytes(t.encode(), name) for name, t in files.items()})
    sources.unreadable = unreadable or {}
    statements = [Statement(s) if isinstance(s, str) else s for s in statements]
    workflow = Checking(Run.start(tmp_path / f"run{seed}", "trial", {"seed": seed}), statements, sources)
    _, orders = judges.run_to_the_end(workflow, judge)
    return workflow.report, orders


def verdicts(report):
    return [checked.verdict for checked in report.statements]


def filler(subject, lines):
    return "".join(f"The {subject} shall log reading {n} in the green book.\n\n" for n in range(lines))


def compares_loosely(statement, texts):
    best = max(judges.lines_of(texts), key=lambda line: SequenceMatcher(None, statement, line).ratio())
    is_alike = SequenceMatcher(None, statement, best).ratio() > 0.7
    return {"verdict": "supported", "quotes": [best]} if is_alike else {"verdict": "unsupported"}


@pytest.mark.parametrize("seed", "abc")
def test_a_careful_judge_counts(tmp_path, seed):
    report, [order] = judged(tmp_path, judges.careful(TRUE), seed=seed)
    assert verdicts(report) == ["supported"] * 4 + ["unsupported"]
    assert report.statements[1].evidence[0][:3] == ("lease.md", "L3", "shall not keep a dog")
    caught, cleared = report.rates
    assert (caught.rate, cleared.rate) == (100, 100)
    assert caught.n > 5, "twins of the real statements count too"
    assert order.count("The Tenant shall not keep a dog in the flat.\n[L4]") == 1


@pytest.mark.parametrize("seed", "abc")
@pytest.mark.parametrize(
    "judge",
    [
        judges.compares_strings,
        compares_loosely,
        judges.looks_for_absent_numbers,
        judges.passes_everything,
        lambda statement, texts: {"verdict": "no_claim"},
        lambda statement, texts: {"verdict": "unsupported"},
    ],
)
def test_a_judge_that_does_not_read_voids_its_audit_and_supports_nothing(tmp_path, judge, seed):
    report, orders = judged(tmp_path, judge, [*TRUE, FALSE, LEASE.splitlines()[0]], seed=seed)
    assert set(verdicts(report)) == {"unjudged"}
    assert report.audit_json()["void"]
    assert not report.ok
    assert len(orders) == 2


def test_a_twin_that_mends_a_false_statement_does_not_count_against_the_judge(tmp_path):
    false = ["The Tenant must paint the walls in a light colour.", "The Tenant shall keep a dog in the flat."]
    report, _ = judged(tmp_path, judges.careful(), false)
    assert verdicts(report) == ["unsupported"] * 2
    assert report.rates[0].rate == 100


def test_an_invented_quote_supports_nothing(tmp_path):
    def judge(statement, texts):
        invented = {"verdict": "supported", "quotes": ["The Tenant shall inspect"]}
        return invented if statement == FALSE else judges.careful(TRUE)(statement, texts)

    report, _ = judged(tmp_path, judge)
    assert verdicts(report) == ["supported"] * 4 + ["unjudged"]
    assert not report.ok


def test_a_statement_with_known_evidence_is_judged_by_that_alone(tmp_path):
    files = {"lease.md": filler("porter", 100) + LEASE + filler("cook", 100)}
    on_dogs = (Cited("lease.md", quote="shall not keep a dog"),)
    statements = [Statement("Dogs are not allowed.", rests_on=on_dogs), Statement(FALSE, rests_on=on_dogs)]
    report, [order] = judged(tmp_path, judges.careful(TRUE), statements, files)
    assert verdicts(report) == ["supported", "unsupported"]
    assert "reading 50" not in order
    assert (report.read.whole, report.read.in_part) == ([], ["lease.md"])


def test_a_large_folder_is_read_whole_only_for_what_stays_unsettled(tmp_path):
    files = {"lease.md": LEASE, "a.md": filler("porter", 1000), "b.md": filler("cook", 1000)}
    report, orders = judged(tmp_path, judges.careful(TRUE), list(TRUE), files, "found")
    assert set(verdicts(report)) == {"supported"}
    assert sum(map(len, orders)) < len(files["a.md"])
    report, orders = judged(tmp_path, judges.careful(TRUE), ["The green book lists cats."], files, "absent")
    assert (verdicts(report), len(orders)) == (["unsupported"], 3)
    assert report.statements[0].read == "read 3 of 3 files whole"


def test_a_source_that_cannot_be_read_blocks_unsupported(tmp_path):
    statements = [FALSE, "The Tenant must inspect the flat (lease.md).", "Cats are banned (scan.pdf)."]
    report, _ = judged(tmp_path, judges.careful(), statements, unreadable={"scan.pdf": "it is damaged"})
    assert verdicts(report) == ["unjudged", "unsupported", "unjudged"]
    assert "scan.pdf could not be read" in report.statements[0].reason


@pytest.mark.parametrize(
    ("working", "checks"), [("2400 * 12", []), ("2400 * 13", ["value"]), ("28800", ["value"])]
)
def test_code_repeats_the_judges_working(tmp_path, working, checks):
    statement = "The rent comes to EUR 28,800 annually."
    careful = judges.careful({statement: "EUR 2,400"})
    report, _ = judged(tmp_path, lambda *item: {**careful(*item), "working": [working]}, [statement])
    assert [finding.check for finding in report.statements[0].findings] == checks
