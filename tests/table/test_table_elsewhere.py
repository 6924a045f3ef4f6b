"""Tables in a medical folder, through the MCP server, and in Claude Code."""

import json
import re

import pytest

from support import pack_clinic, table_worker
from support.claude_host import bash, dispatch_loop
from support.commands import loccit, write_tree
from support.orders import answer_orders
from support.pack_clinic import leaks, quotations
from support.pack_packs import built
from support.pack_use import call_tools, text_of
from support.tables import FILES, filled, folder_with_columns, grid_of

CLINICAL = [
    "Patient (text): Who is it about?",
    "DOB (date): When were they born?",
    "TODO (list): What is open?",
]
ASKED = [word for question in CLINICAL for word in ("--ask", question)]


@pytest.fixture
def clinic(tmp_path):
    return write_tree(tmp_path / "care", pack_clinic.FILES)


def test_a_medical_folder_stores_nothing_unredacted(clinic):
    built(clinic, "--domain", "medical")
    loccit("table", clinic, *ASKED, expect=1)
    assert leaks(clinic) == quotations(clinic) == []
    flags = ("--yes", "--worker", "host", "--allow-transcript", "--json")
    run = loccit("table", clinic, "--output", clinic / ".context/out.md", *flags).json["run"]

    def worker(text):
        assert leaks(clinic) == quotations(clinic) == []
        return table_worker.reply_to(text)

    table = answer_orders(run, worker).summary
    assert leaks(clinic) == quotations(clinic) == []
    assert ["[REDACTED:name]", "[REDACTED:dob]"] in [row[:2] for row in grid_of(table).values()]
    assert "may identify someone" in loccit("table", clinic, "--ask", "Is Osric Page ill?", expect=2).err


def test_a_pack_that_becomes_medical_takes_the_unredacted_tables_away(clinic):
    filled(clinic, *ASKED, "--workbook")
    assert leaks(clinic)
    result = loccit("build", clinic, "--yes", "--no-anchors", "--domain", "medical", expect=None)
    assert "tables quoted it unredacted" in result.err
    assert leaks(clinic) == list(clinic.glob(".context/tables/*/*")) == []


@pytest.mark.parametrize("has_pack", [False, True])
def test_the_server_reads_a_stored_table(tmp_path, has_pack):
    folder, columns = folder_with_columns(tmp_path)
    filled(folder, *columns)
    if has_pack:
        built(folder)
    loccit("serve", folder, "--partial-ok")
    calls = [{"column": "fee", "path": "alder.txt"}, {"state": "review"}, {"name": "../x"}, {"column": "no"}]
    tools, results = call_tools(folder, [("list_tables", {}), *(("get_table", given) for given in calls)])
    assert ("search_notes" in [tool.name for tool in tools]) == has_pack
    [listed], fee, marked = (json.loads(text_of(result).split("\n")[0]) for result in results[:3])
    assert listed["columns"][2]["values"] == {"yes": 2, "no": 1}
    assert fee["cells"][0]["evidence"] == [
        {"path": "alder.txt", "citation": "L3", "quote": "fee: EUR 1,200.50"}
    ]
    assert [cell["path"] for cell in marked["cells"]] == ["birch.txt", "cedar.txt"]
    assert [result.is_error for result in results] == [False] * 3 + [True] * 2


def test_the_slash_command_runs_to_a_workbook_without_source_text(claude_host):
    claude_host.install_bundle()
    folder = write_tree(claude_host.project / "deals", FILES)

    def coordinator(chat):
        estimate, fill = re.findall(r"^loccit (table .*)$", chat.text.replace("<folder>", "deals"), re.M)
        assert "To fill: 3 cells" in (yield bash(f"{chat.launcher} {estimate}"))
        report = yield from dispatch_loop(chat, (yield bash(f"{chat.launcher} {fill}")))
        yield bash(f"{chat.launcher} table deals --correct alder.txt consent no")
        return report

    session = claude_host.run("/deep-context-table deals", coordinator, worker=table_worker.reply_to)
    assert ["--correct" in denial["tool_input"]["command"] for denial in session.denials] == [True]
    assert "consent: 2 of 3 yes; 1 no" in session.result
    assert "Yes" in loccit("read", folder / ".context/tables/main/main.xlsx").out
    assert not re.search("agreement with|Licence from|1,200|consent: no\\?", session.coordinator_saw)
