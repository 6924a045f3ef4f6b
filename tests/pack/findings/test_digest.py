import re

import pytest

from loccit._store.markdown import shorten
from support import check_judges, pack_worker
from support.commands import loccit
from support.pack_findings import findings_of, folder_of, invoice
from support.pack_packs import audited, built, dossier, failed_rows, stored


def sections(folder):
    return dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", stored(folder, "DIGEST.md"), re.MULTILINE))


def test_the_digest_without_a_model_is_cited_and_fits_a_screen(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    digest = sections(folder)
    assert "EUR 18,000" in digest["Key numbers"]
    assert "find the insurance certificate" in digest["Decision points / open actions"]
    assert "matched to no file here: fire-certificate.pdf" in digest["Risks / red flags"]
    assert "Unconfirmed conflict: Amount of invoice HK-1077" in digest["Risks / red flags"]
    events = re.findall(r"^- (\d{4}-\d\d-\d\d): .* → src \([L\d-]+\)$", digest["Timeline"], re.MULTILINE)
    assert events == sorted(events)
    assert len(events) == 8
    assert "2028-02-29" in events
    assert stored(folder, "DIGEST.md").count("\n- ") <= 28


def test_the_timeline_leaves_out_ambiguous_dates_and_computes_none(tmp_path):
    text = "The audit is on 03/04/2025.\n\nThe report is due 30 days after 1 March 2025."
    timeline = findings_of(tmp_path, {"plan.md": text})["digest"]["timeline"]
    assert [event["date"] for event in timeline] == ["2025-03-01"]


def test_an_empty_section_says_why(tmp_path):
    findings_of(tmp_path, {"tool.py": "def run():\n    return 1"})
    assert sections(tmp_path / "folder")["Timeline"].strip().startswith("None found: code found no")


def with_timeline(*events):
    def reply(item):
        lines = pack_worker.lines_in(item["lines"])
        timeline = [
            {"date": day, "text": "It happens.", "lines": [next(n for n, line in lines if words in line)]}
            for day, words in events
        ]
        return {**pack_worker.digest(item), "timeline": timeline}

    return reply


def believing(statement, texts):
    """A careful judge that also supports the events of `with_timeline`."""
    judge = check_judges.passes_everything if "It happens" in statement else check_judges.careful()
    return judge(statement, texts)


def test_a_line_that_its_source_does_not_bear_out_is_left_out_and_kept(tmp_path):
    true, false = "The tenant must give notice of defects.", "The landlord must give notice of defects."

    def reply(item):
        bullets = [{"text": text, "lines": [2]} for text in (true, false, "The period is 14 weeks.")]
        return {**pack_worker.digest(item), "tldr": f"{true} {false}", "tldr_lines": [2], "actions": bullets}

    source = "The tenant shall give notice of defects. The period is 14 days. The landlord shall log them."
    folder = folder_of(tmp_path, {"lease.md": source})
    assert audited(folder, digest=reply)["coverage"] == "100"
    page = stored(folder, "DIGEST.md")
    assert page.count(true) == 2
    assert false not in page and "weeks" not in page and "(unjudged)" not in page
    assert "Left out after an objection: 3" in page
    withheld = stored(folder, "findings.json")["digest"]["check"]["withheld"]
    assert withheld[-1]["objections"][0].startswith("value: 14 weeks")


def test_a_digest_whose_judge_passes_everything_is_unjudged_until_the_next_build(tmp_path):
    folder, digest = dossier(tmp_path), with_timeline(("2025-06-18", "18 June 2025"))
    audited(folder, digest=digest, judge=check_judges.passes_everything)
    assert failed_rows(folder) == {18}
    assert "It happens. (unjudged)" in stored(folder, "DIGEST.md")
    assert audited(folder, digest=digest, judge=believing)["coverage"] == "100"
    assert "It happens. — " in stored(folder, "DIGEST.md")


def test_code_sorts_a_models_timeline_and_lists_the_conflicts(tmp_path):
    folder = dossier(tmp_path)
    audited(
        folder,
        judge=believing,
        digest=with_timeline(("2025-06-18", "18 June 2025"), ("2025-04-30", "30 April 2025")),
    )
    assert re.findall(r"- (\S+):", sections(folder)["Timeline"]) == ["2025-04-30", "2025-06-18"]
    assert "- Conflict: Amount of invoice HK-1077" in sections(folder)["Risks / red flags"]
    assert not failed_rows(folder)


def test_a_date_that_its_line_lacks_is_refused(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, digest=with_timeline(("2025-06-19", "18 June 2025")))
    assert failed_rows(folder) == {18}
    assert "2025-06-19" not in stored(folder, "DIGEST.md")


def test_only_a_date_still_to_come_is_an_action_and_a_second_copy_adds_none(tmp_path):
    bill = invoice("A-17", "EUR 900.00", "Due date: 2 April 2095")
    files = {"a.txt": bill, "a (1).txt": bill, "letter.txt": "Please reply by 17 November 2015."}
    actions = findings_of(tmp_path, files)["digest"]["actions"]
    assert [action["text"] for action in actions] == ["Due date: 2 April 2095"]


@pytest.mark.parametrize(("count", "shown"), [(30, True), (31, False)])
def test_a_computed_date_shows_its_working(tmp_path, count, shown):
    def reply(item):
        event = with_timeline(("2025-03-01", "30 days"))(item)
        event["timeline"][0]["plus"] = {"count": count, "unit": "day"}
        return event

    folder = folder_of(tmp_path, {"plan.md": "The report is due 30 days after 1 March 2025."})
    audited(folder, digest=reply, judge=believing)
    working = f"It happens. (computed: {count} days after 2025-03-01)"
    assert (working in stored(folder, "DIGEST.md")) == shown
    assert ("- 2025-03-31: " in stored(folder, "DIGEST.md")) == shown


def test_the_writer_sees_the_day_the_blanks_and_the_open_questions(tmp_path):
    def asking(item):
        return {**pack_worker.extract(item), "open_questions": ["The royalty is blanked out."]}

    def reply(item):
        assert re.match(r"Today is \d{4}-\d\d-\d\d\.", item["folder"])
        [number] = [n for n, line in pack_worker.lines_in(item["lines"]) if "Open question" in line]
        risks = [{"text": "The royalty is unknown.", "lines": [number]}]
        tldr = {"tldr": "A royalty is due, at an unknown rate.", "tldr_lines": [2, number]}
        return {**pack_worker.digest(item), **tldr, "risks": risks}

    folder = folder_of(tmp_path, {"deal.md": "The Buyer shall pay a royalty of [***] on all sales."})
    assert audited(folder, extract=asking, digest=reply)["coverage"] == "100"
    assert "at an unknown rate. (unjudged)" in sections(folder)["TL;DR"]
    risks = sections(folder)["Risks / red flags"]
    assert "The royalty is unknown. (unjudged) — open question in [deal.md]" in risks
    assert "Passages blanked out in the sources: 1" in risks


def test_the_digest_says_when_its_writer_saw_only_some_conflicts(tmp_path, monkeypatch):
    monkeypatch.setattr("loccit._pack.stages.digest._CONFLICTS_SHOWN", 0)
    folder = dossier(tmp_path)
    audited(folder)
    assert "saw only 0 of the 1 conflicts" in stored(folder, "DIGEST.md")


def test_a_document_is_found_by_its_title_and_the_glossary_has_no_numerals_or_signatures(tmp_path):
    text = "The Net Sales in part III are due.\n\nBy: Ida Marsh\nChief Executive\nSanta Vera, CA 95052"
    files = {
        "a.txt": f"DISTRIBUTOR AGREEMENT BETWEEN\nVARNEX AND QUODORA\n\n{text}",
        "b.txt": f"AMENDMENT\n\nThis amends the Distributor Agreement and the Escrow Agreement.\n\n{text}",
        "c.txt": f"It is set out in part III of the letter.\n\n{text}",
    }
    findings = findings_of(
        tmp_path, {name: f"{words}\n\nSee part III below." for name, words in files.items()}
    )
    assert [entry["term"] for entry in findings["glossary"]] == ["Net Sales"]
    assert [entry["target"] for entry in findings["dangling"]] == ["Escrow Agreement"]


@pytest.mark.parametrize(
    "tail", ["EUR 1,000.00 was paid", "EUR 1 000 000 was paid", "EUR 25 million was paid"]
)
def test_no_line_is_cut_inside_a_word_or_a_figure(tail):
    text = f"On the day that the lease began, a sum of {tail}"
    for limit in range(30, len(text)):
        kept = shorten(text, limit).removesuffix("…")
        assert text.startswith(f"{kept} ")
        assert not kept[-1].isdigit()


def test_a_period_from_another_effective_date_is_not_counted_from_the_start(tmp_path):
    text = (
        'It is made on 1 May 2025 (the "Effective Date"). It binds for 9 months following the effective date'
    )
    folder = folder_of(tmp_path, {"a.txt": f"{text} of expiration.", "b.txt": f"{text} of this Agreement."})
    assert "2026-02-01" not in loccit("values", folder / "a.txt").out
    assert "2026-02-01" in loccit("values", folder / "b.txt").out
