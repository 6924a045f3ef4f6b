import json
import os
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._store.schema import schema_errors
from support.commands import loccit, snapshot, write_tree
from support.pack_packs import built, dossier
from support.pack_use import PASSWORD, SOURCES, place_of


@pytest.fixture
def pack(tmp_path):
    folder = dossier(tmp_path)
    built(folder)
    return folder


def places(*arguments):
    return [(hit["path"], hit["citation"]) for hit in loccit("search", *arguments, "--json").json]


@pytest.mark.parametrize("scope", ["notes", "sources"])
def test_a_hit_names_its_source_and_place(pack, scope):
    hit = loccit("search", pack, "may the tenant sublet?", "--in", scope, "--json").json[0]
    assert (hit["path"], hit["citation"]) == place_of(pack, "lease.md", "not sublet")
    assert "shall not sublet" in hit["excerpt"]


def test_a_partial_pack_is_searched_and_says_so(pack):
    result = loccit("search", pack, "liability")
    assert result.out.startswith("{} ({})".format(*place_of(pack, "lease.md", "liability")))
    assert "Coverage is partial" in result.err


def test_sources_need_no_pack_and_nothing_is_written(tmp_path):
    folder = dossier(tmp_path)
    before = sorted(folder.rglob("*"))
    assert places(folder, "liability", "--in", "sources") == [place_of(folder, "lease.md", "liability")]
    assert "--in sources" in loccit("search", folder, "liability", expect=1).err
    assert sorted(folder.rglob("*")) == before


def test_another_tool_s_manifest_does_not_stop_a_search_of_the_sources(tmp_path):
    folder = write_tree(dossier(tmp_path), {".context/manifest.json": '{"name": "theirs"}'})
    before = snapshot(folder)
    assert places(folder, "liability", "--in", "sources")
    loccit("search", folder, "liability", expect=2)
    assert snapshot(folder) == before


def test_path_takes_a_file_or_a_folder_however_it_is_written(pack):
    for path in ("invoices", "./invoices/", pack / "invoices"):
        found = {name for name, _ in places(pack, "EUR", "--path", path, "--top-k", 50)}
        assert found == {"invoices/HK-1041.txt", "invoices/HK-1077.txt"}
    assert places(pack, "rent", "--path", "landlord-letter.txt", "--in", "sources") == [
        place_of(pack, "landlord-letter.txt", "rent")
    ]
    assert "no such source" in loccit("search", pack, "rent", "--path", "leas.md", expect=2).err


def test_a_batch_gives_one_list_a_line(pack):
    lines = loccit(
        "search", pack, "--batch", "-", stdin='"liability"\r\n\r\n""\r\n"zebra"\r\n'
    ).out.splitlines()
    assert [len(json.loads(line)) for line in lines] == [1, 0, 0]
    assert "-:2: not a JSON string" in loccit("search", pack, "--batch", "-", stdin='"a"\nb\n', expect=2).err
    loccit("search", pack, expect=2)


@pytest.mark.parametrize(
    ("edited", "cause"),
    [("lease.md", "the source has changed"), (".context/files/lease.md.md", "the note was altered")],
)
def test_a_note_that_no_longer_holds_is_withheld_from_a_warm_index(pack, edited, cause):
    assert places(pack, "liability")
    (pack / edited).write_bytes((pack / edited).read_bytes().replace(b"2,000,000", b"3,000,000"))
    result = loccit("search", pack, "liability", "--json")
    assert result.json == []
    assert cause in result.err
    assert "lease.md" in result.err


def test_an_edit_that_keeps_size_and_time_is_noticed(pack, monkeypatch):
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    assert places(pack, "liability")
    memo = json.loads((pack / ".context/.cache/hashes.json").read_bytes())
    assert len(memo["entries"]) == 6
    assert schema_errors("stored/pack-memo", memo) == []
    lease, status = pack / "lease.md", (pack / "lease.md").stat()
    lease.write_bytes(lease.read_bytes().replace(b"2,000,000", b"3,000,000"))
    os.utime(lease, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert places(pack, "liability") == []


def test_added_and_unreadable_files_are_named_every_time(pack):
    write_tree(pack, {"broken.pdf": b"%PDF-1.4 nothing more"})
    assert "without a note: broken.pdf" in loccit("search", pack, "rent").err
    for _ in range(2):
        assert "could not be read: broken.pdf" in loccit("search", pack, "rent", "--in", "sources").err


def test_a_damaged_cache_changes_nothing(pack):
    expected = places(pack, "rent")
    for name in ("notes.sqlite", "hashes.json"):
        (pack / ".context/.cache" / name).write_bytes(b"[1, 2" * 500)
    assert places(pack, "rent") == expected


@pytest.mark.parametrize("scope", ["notes", "sources"])
def test_words_without_spaces_versions_and_hyphens_are_found(tmp_path, scope):
    texts = {
        "zh.md": "今天讨论了部署方案",
        "ja.md": "明日は東京で会議があります。",
        "ko.md": "배포 계획을 논의했습니다.",
    }
    texts["v.md"] = "Release 1.2.3 adds the --dry-run flag."
    built(write_tree(tmp_path / "f", texts))
    queries = {"部署": "zh.md", "会議": "ja.md", "계획": "ko.md", "1.2.3": "v.md", "--dry-run": "v.md"}
    for query, path in queries.items():
        assert places(tmp_path / "f", query, "--in", scope) == [(path, "L1")]


def test_any_text_is_a_query(pack):
    @given(
        st.text()
        | st.lists(st.sampled_from(['"', "*", "NEAR(", " AND ", "rent", "-", ":", "^"])).map("".join)
    )
    def search(query):
        assert isinstance(loccit("search", pack, "--batch", "-", stdin=json.dumps(query)).json, list)

    search()


def test_output_keeps_to_its_budget_in_a_split_pack(tmp_path):
    filler = "The carrier shall deliver the crates in good order to the quay. " * 40
    files = {f"d{n % 2}/n{n}.md": f"Berth {n} costs EUR {n + 500}. {filler}\n" for n in range(202)}
    folder = write_tree(tmp_path / "f", files)
    built(folder, "--split")
    [hit] = loccit("search", folder, "berth 177", "--top-k", 1, "--json").json
    assert hit["path"] == "d1/n177.md"
    assert (folder / hit["note_path"]).is_file()
    wide = (folder, "crates", "--in", "sources", "--top-k", 200)
    out = loccit("search", *wide).out
    assert len(out) <= 8000
    assert "budget of 8,000 characters" in out
    assert "more did not fit" in out
    assert max(len(hit["excerpt"]) for hit in loccit("search", *wide, "--json").json) <= 1000
    assert len(loccit("ask", folder, "What does berth 177 cost?", "--partial-ok").out) <= 8000


def test_a_password_reaches_neither_the_output_nor_the_cache(tmp_path):
    folder = write_tree(tmp_path / "f", SOURCES)
    built(folder)
    out = loccit("search", folder, "DB_PASSWORD", "--in", "sources").out
    assert "conf.py (L1-L2)" in out
    assert PASSWORD not in out
    assert not any(b"quince" in data for data in snapshot(folder / ".context").values())
