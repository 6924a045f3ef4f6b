import ast
import sqlite3
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._evidence.search import ranking
from loccit._evidence.search.index import EXCERPT_LENGTH, SearchIndex, passages_of
from loccit._pack.use.serving.embed import embedded
from loccit._sources.read import document_from_bytes
from loccit._store.files import sha256_of

FILES = {
    "lease.md": "# Termination\n\nEither side may leave\nwith notice.\n\nThe café is NOT sublet.\n",
    "notes/old.txt": "Version 3.2.1 is retired.\n\nWe parse the config by hand.\n",
    "notes/new.txt": "Version 1.2.3 is current.\n\nCall parseConfig or load_user_settings.\n",
    "world.txt": "今天讨论了部署方案\n\n部门\n\n東京でサーバーを更新\n\n"
    "배포를 논의했다\n\nकिराया देय है\n\nveriﬁcation Straße\n",
}


def sync(index, files, asked=None):
    def load(paths):
        (asked if asked is not None else []).extend(paths)
        return [passages_of(document_from_bytes(files[path].encode(), "a.txt")) for path in paths]

    index.sync({path: sha256_of(text) for path, text in files.items()}, load)


def search(query, files=FILES, cache=None, asked=None, **options):
    with SearchIndex(cache) as index:
        sync(index, files, asked)
        return index.search(query, **options)


@pytest.mark.parametrize(
    ("query", "path", "citation"),
    [
        ("leaving", "lease.md", "L3-L4"),
        ("CAFE", "lease.md", "L6"),
        ("NOT", "lease.md", "L6"),
        ('"sublet', "lease.md", "L6"),
        ("body: sublet* -x NEAR(", "lease.md", "L6"),
        ("1.2.3", "notes/new.txt", "L1"),
        ("3.2.1", "notes/old.txt", "L1"),
        ("parseConfig", "notes/new.txt", "L3"),
        ("parseconfig", "notes/new.txt", "L3"),
        ("user settings", "notes/new.txt", "L3"),
        ("部署", "world.txt", "L1"),
        ("案", "world.txt", "L1"),
        ("ｻｰﾊﾞｰ", "world.txt", "L5"),
        ("배포", "world.txt", "L7"),
        ("किराया", "world.txt", "L9"),
        ("verification", "world.txt", "L11"),
        ("strasse", "world.txt", "L11"),
    ],
)
def test_the_best_hit_is_cited(query, path, citation):
    assert search(query)[0][:2] == (path, citation)


@pytest.mark.parametrize("query", ["", "*", '""', "what is the zebra", "部长"])
def test_nothing_relevant_gives_no_hit(query):
    assert search(query) == []


def test_a_heading_leads_to_its_section():
    assert {hit.citation for hit in search("termination")} == {"L1", "L3-L4", "L6"}


@given(st.text(st.characters() | st.sampled_from('"*:^()-\0\ud800 部')))
def test_any_query_is_safe(query):
    assert all(hit.excerpt in FILES[hit.path] for hit in search(query))


def test_a_path_is_a_file_or_a_folder():
    assert [hit.path for hit in search("version", path="notes/old.txt")] == ["notes/old.txt"]
    assert len(search("version", path="notes")) == 2
    assert search("version", path="note") == []


@pytest.mark.parametrize("filler", ["Nothing here. ", "nothing here ", "没有"])
def test_the_excerpt_of_a_long_line_is_short_and_holds_the_match(filler):
    (hit,) = search("penalty", {"long.txt": filler * 2500 + " the penalty is 40 " + filler * 50})
    assert len(hit.excerpt) <= EXCERPT_LENGTH
    assert "penalty" in hit.excerpt


def test_only_changed_files_are_read_again(tmp_path):
    cache, asked = tmp_path / "index", []
    search("x", cache=cache)
    files = {"lease.md": FILES["lease.md"], "notes/old.txt": "A zebra."}
    assert [hit.excerpt for hit in search("zebra version", files, cache, asked)] == ["A zebra."]
    assert asked == ["notes/old.txt"]
    before = cache.read_bytes()
    search("zebra", files, cache)
    assert cache.read_bytes() == before


@pytest.mark.parametrize(
    "damage",
    [lambda data: b"junk" * 99, lambda data: data[:5000], lambda data: data[:60] + b"\7" + data[61:]],
)
def test_a_damaged_cache_is_rebuilt(tmp_path, damage):
    cache, asked = tmp_path / "index", []
    expected = search("notice", cache=cache)
    cache.write_bytes(damage(cache.read_bytes()))
    assert search("notice", cache=cache) == expected
    assert search("notice", cache=cache, asked=asked) == expected
    assert asked == []


def test_an_unusable_cache_place_falls_back_to_memory(tmp_path):
    (tmp_path / "theirs").write_bytes(b"")
    (tmp_path / "link").symlink_to(tmp_path / "theirs")
    for cache in (tmp_path / "absent" / "index", tmp_path / "link"):
        assert search("notice", cache=cache)
    assert (tmp_path / "theirs").read_bytes() == b""


def test_users_of_one_cache_each_see_their_own_files(tmp_path):
    def own_hits(number):
        return [hit.excerpt for hit in search("fee", {"a.txt": f"fee {number}"}, tmp_path / "index")]

    with ThreadPoolExecutor(6) as pool:
        assert list(pool.map(own_hits, range(12))) == [[f"fee {number}"] for number in range(12)]


def test_an_undecodable_file_name_comes_back_unchanged():
    assert search("fee", {"caf\udce9.txt": "fee"})[0].path == "caf\udce9.txt"


def test_the_ranking_module_stands_alone():
    source = embedded(ranking.__name__)
    for node in ast.walk(ast.parse(source)):
        if isinstance(node, ast.Import | ast.ImportFrom):
            name = getattr(node, "module", node.names[0].name)
            assert name.split(".")[0] in sys.stdlib_module_names
    database = sqlite3.connect(":memory:")
    ranking.create_tables(database)
    ranking.add_passages(database, "a", [ranking.Passage("L1", "The fee")])
    assert ranking.search_passages(database, "fees")[0].citation == "L1"
    database.close()
