import json
import shlex
import subprocess
import sys
import time

import pytest

from support.claude_host import ToolCall
from support.commands import loccit, snapshot, write_tree
from support.pack_packs import audited, built, dossier, stored
from support.pack_use import DIALECTS, PASSWORD, SOURCES, call_tools, foreign_pack, text_of

PLAIN = ["list_files", "get_digest", "get_conflicts", "get_metrics", "get_glossary", "get_staleness"]


def all_eight(query, path):
    return [("search_notes", {"query": query}), ("get_note", {"path": path}), *((name, {}) for name in PLAIN)]


def test_a_real_client_calls_all_eight_tools(tmp_path):
    folder = dossier(tmp_path)
    run_id = audited(folder)["run_id"]
    before = snapshot(folder)
    loccit("serve", folder)
    served = snapshot(folder)
    assert {name for name in served if served[name] != before.get(name)} == {".context/server.py"}
    calls = all_eight("monthly rent", "lease.md")
    more = [("get_glossary", {"term": "tanners YARD"}), ("search_notes", {"query": '"zebra" AND ('})]
    tools, results = call_tools(folder, [*calls, *more, ("get_note", {"path": "../lease.md"})])
    assert snapshot(folder) == served
    assert {tool.name for tool in tools if tool.annotations.read_only_hint} == {name for name, _ in calls}
    hits, note, files, digest, conflicts, metrics, glossary, staleness, term, none, _ = map(text_of, results)
    expected = loccit("search", folder, "monthly rent", "--top-k", 3, "--json").json
    keys = ("note_path", "citation", "excerpt")
    assert [[hit[key] for key in keys] for hit in json.loads(hits)] == [
        [h[key] for key in keys] for h in expected
    ]
    assert (
        f"confidence: {json.loads(hits)[0]['note_confidence']}"
        in (folder / expected[0]["note_path"]).read_text()
    )
    names = ("files/lease.md.md", "DIGEST.md", "CONFLICTS.md", "GLOSSARY.md")
    assert [note, digest, conflicts, glossary] == [stored(folder, name) for name in names]
    inbound = {entry["path"]: entry["inbound_refs"] for entry in json.loads(files) if entry["purpose"]}
    assert (len(inbound), inbound["lease.md"], inbound["board-minutes.md"]) == (6, 2, 0)
    assert json.loads(metrics)["metrics"] == stored(folder, "index.json")["metrics"]
    assert json.loads(staleness) == {
        "pack_age_days": 0,
        "files_drifted": 0,
        "stale_warning": False,
        "run_id": run_id,
    }
    assert term.startswith("- **Tanners Yard**")
    assert (term.count("\n"), none) == (0, "[]")
    assert [result.is_error for result in results] == [False] * 10 + [True]


def test_every_reply_of_a_partial_pack_says_so_and_none_holds_a_password(tmp_path):
    folder = write_tree(tmp_path / "f", {**SOURCES, "zh.md": "今天讨论了部署方案\n"})
    assert "loccit build" in loccit("serve", folder, expect=1).err
    built(folder)
    assert "--partial-ok" in loccit("serve", folder, expect=1).err
    assert not (folder / ".context/server.py").exists()
    loccit("serve", folder, "--partial-ok")
    echoes = [("search_notes", {"query": PASSWORD}), ("get_note", {"path": PASSWORD})]
    _, results = call_tools(
        folder, [*all_eight("部署", "conf.py"), *echoes, ("get_glossary", {"term": PASSWORD})]
    )
    for result in results:
        assert "PARTIAL COVERAGE" in text_of(result)
        assert result.is_error or "PARTIAL COVERAGE" in result.structured_content["warning"]
        assert "quince" not in result.model_dump_json()
    hit = results[0].structured_content["result"][0]
    assert (hit["path"], hit["note_confidence"]) == ("zh.md", "LOW")


def test_an_altered_note_is_logged_and_withheld(tmp_path):
    folder = foreign_pack(tmp_path / "f", "schema")
    server = loccit("serve", folder, "--json").json["server"]
    write_tree(folder, {".context/files/charter.md.md": "## Purpose (L1)\nThe hire is free.\n"})
    _, results = call_tools(folder, all_eight("hire", "charter.md"))
    assert results[0].structured_content["result"] == []
    assert results[1].is_error
    assert "Integrity error: .context/files/charter.md.md" in text_of(results[1])
    assert results[5].structured_content["metrics"]["note_integrity_pass"] is False
    assert not any("is free" in text_of(result) for result in results)
    started = subprocess.run([sys.executable, server], input="", capture_output=True, text=True, check=True)
    assert "files/charter.md.md" in started.stderr


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_pack_of_deep_context_is_served(tmp_path, dialect):
    folder = foreign_pack(tmp_path / "f", dialect)
    write_tree(
        folder, {".context/server.py": "# deep-context\ndef search_notes(): ...\ndef get_digest(): ...\n"}
    )
    loccit("serve", folder)
    _, results = call_tools(folder, [*all_eight("hire", "conf.py"), ("get_glossary", {"term": "petrel"})])
    hits, _, files, _, _, metrics, _, staleness, term = (result.structured_content for result in results)
    assert (hits["result"][0]["citation"], hits["result"][0]["note_confidence"]) == ("L5", "HIGH")
    assert [entry["inbound_refs"] for entry in files["result"]] == [0, 0, 1]
    assert (metrics["coverage"], metrics["coverage_source"]) == ("100", "producer-reported")
    assert staleness["stale_warning"]
    assert "ferry" in term["result"]
    assert not any(result.is_error or "quince" in text_of(result) for result in results)


def test_a_split_pack_is_served_from_its_parent(tmp_path):
    files = {f"d{n % 2}/n{n}.md": f"Berth {n} costs EUR {n + 500}; see n0.md.\n" for n in range(202)}
    folder = write_tree(tmp_path / "f", files)
    built(folder, "--split")
    loccit("serve", folder, "--partial-ok")
    _, results = call_tools(folder, [*all_eight("berth 177", "d1/n177.md"), ("list_files", {"offset": 200})])
    assert results[0].structured_content["result"][0]["path"] == "d1/n177.md"
    assert "EUR 677" in text_of(results[1])
    assert "offset 200" in text_of(results[2])
    assert results[2].structured_content["result"][0]["inbound_refs"] == 201
    assert len(results[-1].structured_content["result"]) == 2


def test_no_text_of_a_folder_becomes_code_or_breaks_the_command(tmp_path):
    plain, odd = (foreign_pack(tmp_path / name, "schema") for name in ("plain", 'it\'s """ $(x) {é} 契約'))
    loccit("serve", plain)
    result = loccit("serve", odd, "--json").json
    assert stored(odd, "server.py") == stored(plain, "server.py")
    assert '# /// script\n# requires-python = ">=3.10"\n# dependencies = ["mcp' in stored(odd, "server.py")
    assert shlex.split(result["command"])[-1] == str(odd / ".context/server.py")
    assert result["name"].replace("-", "").isalnum()
    assert result["name"].isascii()


def test_another_tool_s_server_is_left_alone(tmp_path):
    folder = write_tree(foreign_pack(tmp_path / "f", "schema"), {".context/server.py": "print('mine')\n"})
    assert "not written by a context pack" in loccit("serve", folder, expect=1).err
    assert stored(folder, "server.py") == "print('mine')\n"


def test_claude_code_connects_with_the_printed_command(claude_host):
    bundle = claude_host.install_bundle()
    folder = dossier(claude_host.project, "my dossier")
    built(folder)
    printed = claude_host.execute("python3", bundle / "scripts/run.py", "serve", folder, "--partial-ok").out
    [command] = [line for line in printed.splitlines() if line.startswith("claude mcp add")]
    assert claude_host.execute("bash", "-c", command).code == 0
    tool = "mcp__deep-context-my-dossier__search_notes"

    def coordinator(chat):
        # On a busy machine the session starts before the server has, and the tool is not there yet.
        for _ in range(30):
            if "shall not sublet" in (answer := (yield ToolCall(tool, {"query": "sublet"}))):
                break
            time.sleep(1)
        return answer

    session = claude_host.run("May we sublet?", coordinator, options=("--allowedTools", tool))
    assert [server["name"] for server in session.init["mcp_servers"]] == ["deep-context-my-dossier"]
    assert "shall not sublet" in session.result
    assert "PARTIAL COVERAGE" in session.result
