"""Names whose accents are stored apart from their letters, as macOS may store them."""

import subprocess
import unicodedata

import pytest

from support.commands import loccit, write_tree

FORMS = [("NFD", "NFC"), ("NFC", "NFD")]


def spelt(form, text):
    return unicodedata.normalize(form, text)


@pytest.mark.parametrize(("stored", "typed"), FORMS)
def test_an_ignore_rule_holds_in_either_spelling(tmp_path, stored, typed):
    files = {
        "a.txt": "On.",
        "été/privé/a.txt": "Secret.",
        "été/résumé.txt": "Secret.",
        "été/b.txt": "On.",
    }
    write_tree(tmp_path, {spelt(stored, name): text for name, text in files.items()})
    rules = {".gitignore": "privé/\n", spelt(stored, "été/.gitignore"): "/résumé.txt\n"}
    write_tree(tmp_path, {name: spelt(typed, text) for name, text in rules.items()})
    loccit("build", tmp_path, "--yes", "--no-anchors", expect=None)
    notes = {path.name for path in tmp_path.glob(".context/files/**/*.txt.md")}
    assert notes == {"a.txt.md", "b.txt.md"}


def test_git_s_composed_answer_holds_for_decomposed_files(tmp_path):
    # On macOS git reports composed names, whatever the disk holds.
    write_tree(tmp_path, {"a.txt": "On.", spelt("NFC", "privé.txt"): "", ".gitignore": "privé.txt\n"})
    write_tree(tmp_path, {spelt("NFD", "privé.txt"): "Secret."})
    subprocess.run(["git", "init", "-q", tmp_path], check=True)
    loccit("build", tmp_path, "--yes", "--no-anchors", expect=None)
    assert [path.name for path in tmp_path.glob(".context/files/*.txt.md")] == ["a.txt.md"]


@pytest.mark.parametrize(("stored", "typed"), FORMS)
def test_path_finds_a_source_in_either_spelling(tmp_path, stored, typed):
    name = spelt(stored, "été/résumé.txt")
    write_tree(tmp_path, {name: "The fee is 5 EUR a month.\n", "b.txt": "The fee is 9 EUR a year.\n"})
    loccit("build", tmp_path, "--yes", "--no-anchors", expect=None)
    for path in ("été", "été/résumé.txt"):
        hits = loccit("search", tmp_path, "fee", "--path", spelt(typed, path), "--json").json
        assert {hit["path"] for hit in hits} == {name}
    claims = loccit("claims", tmp_path, "--path", spelt(typed, name), "--json").json
    assert {claim["path"] for claim in claims} == {name}
