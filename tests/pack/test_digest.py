import re

from support import pack_worker
from support.pack_findings import findings_of, invoice
from support.pack_packs import audited, built, dossier, failed_rows, stored


def sections(folder):
    return dict(re.findall(r"^## (.*)\n((?:(?!## ).*\n)*)", stored(folder, "DIGEST.md"), re.MULTILINE))


def test_the_digest_without_a_model_is_cited_and_fits_a_screen(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    digest = sections(folder)
    assert "EUR 18,000" in digest["Key numbers"]
    assert "must reply by 20 June 2025" in digest["Decision points / open actions"]
    assert "Unconfirmed conflict: Amount of invoice HK-1077" in digest["Risks / red flags"]
    events = re.findall(r"^- (\d{4}-\d\d-\d\d): .* → src \(L\d+\)$", digest["Timeline"], re.MULTILINE)
    assert events == sorted(events)
    assert len(events) == 8
    assert "2028-02-29" in events
    assert stored(folder, "DIGEST.md").count("\n- ") <= 28


def test_the_timeline_leaves_out_ambiguous_dates_and_computes_relative_ones(tmp_path):
    text = "The audit is on 03/04/2025.\n\nThe report is due 30 days after 1 March 2025."
    timeline = findings_of(tmp_path, {"plan.md": text})["digest"]["timeline"]
    assert [event["date"] for event in timeline] == ["2025-03-31"]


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


def test_code_sorts_a_models_timeline_and_lists_the_conflicts(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, digest=with_timeline(("2025-06-18", "18 June 2025"), ("2025-04-30", "30 April 2025")))
    assert re.findall(r"- (\S+):", sections(folder)["Timeline"]) == ["2025-04-30", "2025-06-18"]
    assert "- Conflict: Amount of invoice HK-1077" in sections(folder)["Risks / red flags"]
    assert not failed_rows(folder)


def test_a_date_that_its_line_lacks_is_refused(tmp_path):
    folder = dossier(tmp_path)
    audited(folder, digest=with_timeline(("2025-06-19", "18 June 2025")))
    assert failed_rows(folder) == {18}
    assert "2025-06-19" not in stored(folder, "DIGEST.md")


def test_an_action_keeps_its_deadline_and_a_second_copy_adds_none(tmp_path):
    bill = invoice("A-17", "EUR 900.00", "Due date: 2 April 2025")
    files = {"a.txt": bill, "a (1).txt": bill, "letter.txt": "Please reply by 17 November 2025."}
    assert [action["text"] for action in findings_of(tmp_path, files)["digest"]["actions"]] == [
        "Please reply: 17 November 2025",
        "Due date: 2 April 2025 (invoice A-17)",
    ]
