import re
import shutil
from urllib.parse import unquote

import pytest

from support.commands import loccit, snapshot, write_tree
from support.pack_packs import built, stored
from support.pack_use import DIALECTS, foreign_pack

# Every company here is invented.
INVOICE = (
    "Invoice TB-2207\n\nFrom: Tern Boatworks Ltd\nInvoice date: 4 March 2025\n\nTotal due: EUR 1,480.00\n"
)
REMINDER = (
    "Reminder\n\nTern Boatworks Ltd reminds you that invoice TB-2207 for EUR 1,840.00 is unpaid.\n\n"
    "You must pay within 14 days; a copy is in hull-repair.txt.\n"
)


def pack_of(folder, files):
    built(write_tree(folder, files))
    return folder


def link(*folders):
    return loccit("link", *folders, "--partial-ok", "--json").json


def titles(folder):
    return re.findall(r"^# Cross-pack links: (.*)", stored(folder, "LINKS.md"), re.M)


@pytest.fixture
def pair(tmp_path):
    bills = pack_of(tmp_path / "my bills", {"hull-repair.txt": INVOICE})
    return bills, pack_of(tmp_path / "post", {"reminder.md": REMINDER})


def test_both_packs_get_entities_references_and_conflicts_with_working_links(pair):
    before = [snapshot(folder) for folder in pair]
    result = link(*pair)
    assert "Tern Boatworks Ltd" in [entity["name"] for entity in result["shared_entities"]]
    [reference] = result["cross_references"]
    assert [(p["pack"], p["path"], p["citation"]) for p in reference["places"]] == [
        *((1, "reminder.md", "L5"), (0, "hull-repair.txt", ""))
    ]
    [conflict] = result["conflicts"]
    assert {(p["path"], p["citation"]) for p in conflict["places"]} == {
        ("hull-repair.txt", "L6"),
        ("reminder.md", "L3"),
    }
    for folder, earlier in zip(pair, before, strict=True):
        text = stored(folder, "LINKS.md")
        assert re.findall("^## (.*)", text, re.M) == [
            "Shared entities",
            "Cross-references",
            "Conflicts across packs",
        ]
        assert all(words in text for words in ("1,480.00", "1,840.00", "PARTIAL COVERAGE", "Confidence: LOW"))
        targets = {
            (folder / ".context" / unquote(target)).resolve() for target in re.findall(r"\]\((.*?)\)", text)
        }
        assert targets == {
            pair[0] / ".context/files/hull-repair.txt.md",
            pair[1] / ".context/files/reminder.md.md",
        }
        changed = {name for name, data in snapshot(folder).items() if earlier.get(name) != data}
        assert {name for name in changed if ".cache" not in name} == {".context/LINKS.md"}
        loccit("verify", folder)


def test_equal_values_are_no_conflict(tmp_path, pair):
    agreeing = pack_of(tmp_path / "c", {"reminder.md": REMINDER.replace("1,840", "1,480")})
    assert link(pair[0], agreeing)["conflicts"] == []


def test_a_third_pack_keeps_the_second_even_under_the_same_name(tmp_path, pair):
    bills, post = pair
    namesake = pack_of(tmp_path / "old" / "post", {"note.md": "Tern Boatworks Ltd must repaint the hull.\n"})
    link(bills, post)
    first = stored(bills, "LINKS.md")
    link(bills, namesake)
    assert stored(bills, "LINKS.md").startswith(first)
    link(post, bills)
    assert titles(bills) == ["post ↔ my bills", "my bills ↔ post"]
    assert len(titles(post)) == len(titles(namesake)) == 1


def test_a_moved_pack_replaces_its_own_part(tmp_path, pair):
    link(*pair)
    link(pair[0], shutil.move(pair[1], write_tree(tmp_path / "archive", {})))
    assert len(titles(pair[0])) == 1
    assert "../../archive/post/.context" in stored(pair[0], "LINKS.md")


def test_what_cannot_be_linked_is_refused_before_anything_is_written(tmp_path, pair):
    assert "--partial-ok" in loccit("link", *pair, expect=1).err
    assert "no context pack" in loccit("link", pair[0], write_tree(tmp_path / "none", {}), expect=1).err
    loccit("link", pair[0], pair[0] / ".context", expect=2)
    write_tree(pair[1], {".context/LINKS.md": "My bookmarks.\n"})
    assert "not written by a context pack" in loccit("link", *pair, "--partial-ok", expect=1).err
    assert not (pair[0] / ".context/LINKS.md").exists()


def test_the_note_of_a_changed_source_takes_no_part(pair):
    write_tree(pair[1], {"reminder.md": REMINDER + "\nRegards\n"})
    result = link(*pair)
    assert result["conflicts"] == result["shared_entities"] == []
    assert any("changed since the build: reminder.md" in warning for warning in result["warnings"])


def test_symbols_match_exactly(tmp_path):
    source = 'def {}(rows):\n    """Adds them up."""\n\n\ndef load_berths(path):\n    """Reads them."""\n'
    a, b = (pack_of(tmp_path / n[:4], {"m.py": source.format(n)}) for n in ("sum_fees", "Sum_Fees"))
    assert [entity["name"] for entity in link(a, b)["shared_entities"]] == ["load_berths"]


@pytest.mark.parametrize("dialect", DIALECTS)
def test_a_pack_of_deep_context_is_linked_and_its_own_links_are_kept(tmp_path, dialect):
    ferry = foreign_pack(tmp_path / "ferry", dialect)
    theirs = "# Cross-pack links: ferry ↔ quay\n\n## Shared entities\n- Berth 4\n"
    write_tree(ferry, {".context/LINKS.md": theirs})
    shouting = foreign_pack(tmp_path / "copy", dialect)
    glossary = shouting / ".context/GLOSSARY.md"
    glossary.write_bytes(glossary.read_bytes().replace(b"Petrel", b"PETREL"))
    result = loccit("link", ferry, shouting, "--json").json
    assert {"petrel", "osier tours"} <= {entity["name"].lower() for entity in result["shared_entities"]}
    assert result["cross_references"] == []
    assert theirs in stored(ferry, "LINKS.md")


def test_the_stricter_policy_covers_both_copies(tmp_path):
    clinic = write_tree(
        foreign_pack(tmp_path / "wren-tallis", "schema"), {".context/REDACTION.md": "Default.\n"}
    )
    text = "Wren Tallis must sail the Petrel for EUR 900, as roster.txt says.\n"
    office = pack_of(tmp_path / "office", dict.fromkeys(["a.md", "b.md", "c.md"], text))
    result = loccit("link", office, clinic, "--partial-ok")
    for shown in (result.out.partition("Links:")[0], stored(office, "LINKS.md"), stored(clinic, "LINKS.md")):
        assert "stricter redaction policy" in shown
        assert "tallis" not in shown.lower()
    assert "**Petrel**" in stored(office, "LINKS.md")
    link(clinic, office)
    assert len(titles(office)) == 1
