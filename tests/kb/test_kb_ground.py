"""Fetching and grounding, against a loopback server."""

import gzip

import pytest

from loccit._kb.sources import fetch
from support.commands import write_tree
from support.kb_project import LEASE, LEDGER_HEADER, RENT, SUBLET

LIST = "ingest/grounding-sources.md"
MAP = (
    "| Short name | Kind | Locator | Admission status | Admission rationale | Dated |\n" + "|---" * 6 + "|\n"
)
CHANGED = LEASE.replace("4,000", "5,000")


def outcomes(kb, *arguments, **options):
    result = kb("ground", *arguments, "--json", expect=None, **options).json
    return {each["source"]: (each["outcome"], each["broken"]) for each in result["outcomes"]}


def ingest_url(kb, url):
    kb.open(url)
    kb.mint(RENT)
    kb.mint(SUBLET)
    kb.page()
    kb.finish("--complete", "LEASE")


def test_an_empty_list_prompts_and_none_skips_without_a_closeout(kb):
    assert "Which should be checked" in kb.refused("ground")
    kb.write(LIST, "# Only a comment\n\n")
    assert "Which should be checked" in kb.refused("ground")
    kb("ground", "NONE", "--save")
    assert "nothing was checked" in kb.refused("ground", expect=0)


def test_files(kb):
    kb.ingest("--complete", "LEASE")
    kb.edit("kb/source-coverage.md", kb.ledger()["Updated"], "2020-01-01")
    kb.write(LIST, "# Mine\n- `lease.txt`  # the lease\n")
    write_tree(kb.root, {"lease.txt": CHANGED})
    pages = {path: data for path, data in kb.files().items() if "/kb/" in path and "coverage" not in path}
    assert outcomes(kb) == outcomes(kb) == {"LEASE": ("drifted", ["EV-001"])}
    row = kb.ledger()
    assert (row["State"], row["Updated"], row["Residue"].count("EV-001")) == (
        "comprehensive",
        "2020-01-01",
        1,
    )
    assert row["Next action"] == "`/ctx-kb-ingest LEASE rent` (superseded-pending)"
    assert "kb/topics/rent/index.md" in kb.section("Flags")
    assert pages.items() <= kb.files().items()
    (kb.root / "lease.txt").unlink()
    assert outcomes(kb) == {"LEASE": ("gone", ["EV-001", "EV-002"])}
    write_tree(kb.root, {"lease.txt": LEASE})
    assert "1 unchanged" in kb("ground").out
    assert (kb.ledger()["Residue"], kb.ledger()["Updated"] > "2020-01-01") == ("none", True)
    assert "pass-mode: refresh" in kb.closeout()
    assert not kb.findings()


def test_an_edited_quote_is_caught_though_the_file_is_unchanged(kb):
    kb.ingest()
    kb.edit("kb/evidence-quotes.jsonl", "4,000", "9,000")
    assert outcomes(kb, "--all") == {"LEASE": ("unchanged", ["EV-001"])}


def test_a_new_source_enters_as_discovered(kb):
    assert outcomes(kb, "lease.txt", "--save") == outcomes(kb) == {"LEASE": ("new to kb", [])}
    assert kb.ledger()["State"] == "discovered"
    assert not kb.findings()
    assert kb.open("LEASE")["sources"][0]["locator"] == "lease.txt"


def test_a_file_without_a_kept_hash_is_compared_with_the_cited_commit(kb):
    kb.commit()
    kb.ingest()
    for name in ("ingest/provenance.json", "kb/evidence-quotes.jsonl"):
        (kb.context / name).unlink()
    assert outcomes(kb, "--all")["LEASE"][0] == "unchanged"
    write_tree(kb.root, {"lease.txt": CHANGED})
    assert outcomes(kb, "--all")["LEASE"][0] == "drifted"
    kb.edit("kb/evidence-index.md", kb.rows("evidence-index")[0]["sha"], "abcdef12")
    assert outcomes(kb, "--all")["LEASE"][0] == "freshness opaque"


def test_a_url_through_a_redirect_with_an_etag(kb, web):
    web.pages |= {"/lease": (301, {"Location": "/moved"}, ""), "/moved": (200, {"ETag": '"1"'}, LEASE)}
    ingest_url(kb, f"{web.url}/lease")
    assert len(web.requests) == 2
    assert not kb.findings()
    assert outcomes(kb, "--all") == {"LEASE": ("unchanged", [])}
    assert web.requests[-1][1]["If-None-Match"] == '"1"'
    web.pages["/moved"] = (200, {"ETag": '"2"'}, LEASE)
    assert outcomes(kb, "--all") == {"LEASE": ("unchanged", [])}
    web.pages["/moved"] = (200, {"ETag": '"3"'}, CHANGED)
    assert outcomes(kb, "--all") == {"LEASE": ("drifted", ["EV-001"])}
    assert "redirected to" in kb.section("Refresh outcomes")
    assert kb.checks() == {"broken-quote", "stale-row"}
    web.pages["/moved"] = (200, {"ETag": '"1"'}, LEASE)
    assert outcomes(kb, "--all") == {"LEASE": ("unchanged", [])}
    assert not kb.findings()


@pytest.mark.parametrize(
    "first", [(308, {"Location": "/moved"}, ""), (302, {"Location": "/lease", "Set-Cookie": "seen=1"}, LEASE)]
)
def test_a_permanent_redirect_and_one_that_wants_its_cookie_back(kb, web, first):
    web.pages |= {"/lease": first, "/moved": (200, {}, LEASE)}
    ingest_url(kb, f"{web.url}/lease")
    assert len(web.requests) == 2
    assert outcomes(kb, "--all") == {"LEASE": ("unchanged", [])}


def test_validators_against_dated_and_going_on_past_errors(kb, web):
    cases = {
        "SLOW": (("slow", {}, ""), "freshness opaque"),
        "MISSING": ((404, {}, ""), "gone"),
        "DOWN": ((503, {}, ""), "freshness opaque"),
        "LOOP": ((302, {"Location": "/LOOP"}, ""), "freshness opaque"),
        "CUT": ((200, {"Content-Length": 999}, "x"), "freshness opaque"),
        "BARE": ((200, {}, LEASE), "freshness opaque"),
        "OLDER": ((200, {"Last-Modified": "Wed, 01 Jan 2020 00:00:00 GMT"}, LEASE), "unchanged"),
        "NEWER": ((200, {"Last-Modified": "Sat, 01 Jan 2022 00:00:00 GMT"}, LEASE), "drifted"),
    }
    web.pages |= {f"/{name}": page for name, (page, _) in cases.items()}
    kb.write(
        "kb/source-map.md",
        MAP + "".join(f"| {n} | url | `{web.url}/{n}` | admitted | w | 2021-01-01 |\n" for n in cases),
    )
    rows = (f"| {n} | t | topic-page-drafted | none | Mine. | n | 2021-01-01 |\n" for n in cases)
    kb.write("kb/source-coverage.md", LEDGER_HEADER + "".join(rows))
    found = outcomes(kb, "--all", "--timeout", "0.5")
    assert {name: outcome for name, (outcome, _) in found.items()} == {n: o for n, (_, o) in cases.items()}
    assert kb.ledger("SLOW")["Residue"].startswith("Mine. Grounded")
    assert "timed out" in kb.ledger("SLOW")["Residue"]


def test_an_mcp_resource_by_stamp_or_by_text(kb):
    kb("pass", "start", "mcp://wiki/lease", "--topic", "rent")
    kb("source", "text", "LEASE", "-", stdin=LEASE)
    kb("source", "admit", "LEASE", "--why", "w", "--stamp", "v7")
    kb.mint()
    kb("pass", "abort", "--reason", "Later")
    assert outcomes(kb, "--all") == {"LEASE": ("freshness opaque", [])}
    assert outcomes(kb, "--stamp", "LEASE=v7") == {"LEASE": ("unchanged", [])}
    assert outcomes(kb, "--stamp", "LEASE=v8") == {"LEASE": ("drifted", [])}
    assert outcomes(kb, "--text", "LEASE=-", stdin=CHANGED) == {"LEASE": ("drifted", ["EV-001"])}


def test_a_paywalled_page_is_skipped_until_its_text_is_handed_over(kb, web):
    web.pages["/lease"] = (402, {}, "")
    kb("pass", "start", f"{web.url}/lease", "--topic", "rent")
    assert "paywalled" in kb("source", "read", "LEASE", expect=1).err
    assert kb.ledger()["State"] == "skipped"
    kb("source", "text", "LEASE", "-", stdin=LEASE)
    kb("source", "admit", "LEASE", "--why", "The user signed in")
    assert kb.mint()["origin"] == "handed-over"


def test_a_compressed_html_page_in_its_declared_encoding(kb, web):
    body = gzip.compress("<html><body><p>The <b>café</b> opens at dawn.</p></body></html>".encode("cp1252"))
    web.pages["/caf%C3%A9"] = (
        200,
        {"Content-Type": "text/html; charset=cp1252", "Content-Encoding": "gzip"},
        body,
    )
    kb.open(f"{web.url}/café")
    assert kb.mint("The café opens at dawn", source="CAFE")["origin"] == "fetched"


@pytest.mark.parametrize("target", ["/inner", "ftp://127.0.0.1:{port}/inner"])
def test_a_public_page_cannot_redirect_inward(kb, web, monkeypatch, target):
    monkeypatch.setattr(fetch, "is_internal", lambda url: url.startswith("http") and url.endswith("/inner"))
    web.pages |= {
        "/lease": (302, {"Location": target.format(port=web.server_port)}, ""),
        "/inner": (200, {}, LEASE),
    }
    kb("pass", "start", f"{web.url}/lease")
    assert "not followed" in kb("source", "read", "LEASE", expect=1).err
    assert [path for path, _ in web.requests] == ["/lease"]


def test_limits_on_addresses_and_size(kb, web):
    assert "password" in kb.refused("pass", "start", web.url.replace("//", "//me:pw@"), expect=2)
    web.pages["/big"] = (200, {"Content-Length": 2**30}, "")
    kb("pass", "start", f"{web.url}/big")
    assert "over the limit" in kb("source", "read", "BIG", expect=1).err


def test_a_folder_is_grounded_with_what_has_left_it_and_without_what_was_skipped(kb):
    write_tree(kb.root, {"docs/lease.txt": LEASE, "docs/empty.txt": ""})
    kb("pass", "start", "docs", "--topic", "rent")
    kb("source", "admit", "LEASE", "EMPTY", "--why", "In scope")
    kb.mint()
    kb("pass", "abort", "--reason", "Later")
    assert outcomes(kb, "docs") == {"LEASE": ("unchanged", [])}
    (kb.root / "docs/lease.txt").unlink()
    assert outcomes(kb, "docs") == {"LEASE": ("gone", ["EV-001"])}


def test_all_never_passes_over_a_source_in_silence(kb):
    assert "No source is in use" in kb.refused("ground", "--all")
    kb.write("kb/source-coverage.md", LEDGER_HEADER + "| LOST | n/a | admitted | none | | | 2020-01-01 |\n")
    assert "`LOST` was not checked" in kb("ground", "--all", expect=1).out


def test_none_cannot_be_saved_over_a_list(kb):
    kb.write(LIST, "lease.txt\n")
    assert "lists sources" in kb.refused("ground", "NONE", "--save")


@pytest.mark.parametrize("name", ["lease  two.txt", "lease\u202fPM.txt"])
def test_a_file_name_keeps_its_spaces(kb, name):
    write_tree(kb.root, {name: LEASE})
    source = kb.open(name)["sources"][0]["name"]
    kb.mint(source=source)
    assert outcomes(kb, "--all") == {source: ("unchanged", [])}
