"""No row rests on text that is not live."""

from loccit._sources.formats import plain
from support.commands import write_tree

TERMS = "# Terms\n\n~~The tenant may keep pets here.~~\n\nThe deposit is ~~EUR 5,000~~ EUR 7,000 in all.\n"


def test_dead_words_mint_nothing_and_are_no_part_of_a_quote(kb):
    write_tree(kb.root, {"terms.md": TERMS})
    kb.open("terms.md")
    assert "struck out" in kb.mint("The tenant may keep pets", source="TERMS", expect=1)["notes"][0]
    kb.mint("The deposit is EUR 7,000 in all.", source="TERMS")
    assert "5,000" not in str(kb.quotes())


def test_a_row_that_an_earlier_reader_rested_on_them_is_named(kb, monkeypatch):
    write_tree(kb.root, {"terms.md": TERMS})
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(plain, "_mark", lambda *_, **__: None)
        kb.open("terms.md")
        row = kb.mint("The tenant may keep pets", source="TERMS")["id"]
        before = kb("doctor", "--json", expect=None).json["findings"]
    after = kb("doctor", "--json", expect=None).json["findings"]
    assert any(row in str(finding) for finding in after if finding not in before)
