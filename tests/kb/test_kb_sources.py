"""Archives and pictures as sources, and starting from a folder's pack."""

import json
import zipfile
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from support.check_judges import careful, reply_to
from support.commands import write_tree
from support.kb_project import LEASE, RENT, Kb
from support.orders import answer_orders
from support.pack_packs import audited, built, stored
from support.pdfs import needs_tesseract

GOODS = ["rope", "tar", "sails", "oars", "nets", "buoys", "paint", "chain"]
TARIFFS = {
    f"papers/{good}.txt": "".join(
        f"The store must charge EUR {100 * shelf + berth} for {good} delivered to berth {berth}.\n"
        for berth in range(1, 7)
    )
    for shelf, good in enumerate(GOODS, 1)
}


def test_a_zip_archive_is_read_and_artwork_is_named(kb):
    folder = write_tree(kb.root / "papers", {"cover.txt": "The lease is enclosed."})
    with zipfile.ZipFile(folder / "lease.zip", "w") as archive:
        archive.writestr("lease.txt", LEASE)
    Image.new("RGB", (32, 32)).save(folder / "logo.png")
    brief = kb.open("papers")
    assert [source["name"] for source in brief["sources"]] == ["COVER", "LEASE"]
    assert brief["left_out"][0].startswith("papers/logo.png: it looks like artwork")
    assert kb.mint()["locator"].startswith("¶")
    assert kb.checks() == {"open-pass"}


@needs_tesseract
def test_a_picture_is_transcribed(kb):
    picture = Image.new("L", (1400, 300), "white")
    ImageDraw.Draw(picture).text((40, 100), RENT, font=ImageFont.load_default(64))
    picture.save(kb.root / "notice.png")
    kb.open("notice.png")
    assert kb.mint(source="NOTICE")["quote"] == RENT
    kb.page()
    kb.finish()
    assert "transcribed from a picture" in kb.read("site/kb/evidence.html")


def orders_to_judge(kb):
    seen, started = [], kb("judge", "--worker", "host", "--yes", "--json").json
    if "orders" in started:
        answer_orders(Path(started["run"]), lambda order: reply_to(order, careful()), seen=seen)
    return len(seen)


def verdicts(kb):
    rows = [row["ID"] for row in kb.rows("evidence-index")]
    return {row["claim"]: row["verdict"] for row in kb("evidence", "show", *rows, "--json").json["rows"]}


def test_a_pack_s_claims_come_with_their_standing_and_save_orders(kb, tmp_path):
    write_tree(kb.root, TARIFFS)
    audited(kb.root / "papers")
    claims = stored(kb.root / "papers", "claims.jsonl")
    kb.open("papers", mode="evidence-only", read=False)
    taken = verdicts(kb)
    assert taken == {f"Fact: {claim['text']}": "supported" for claim in claims if claim["supported"]}
    assert {row["Tags"] for row in kb.rows("evidence-index")} == {"from-pack, evidence-only"}

    alone = Kb(tmp_path / "alone").set_up()
    write_tree(alone.root, TARIFFS)
    alone.open("papers", mode="evidence-only")
    batch = [{"source": Path(c["source"]).stem, "claim": c["text"], "quote": c["quote"]} for c in claims]
    alone("evidence", "add", "--batch", "-", stdin=json.dumps(batch))
    assert (orders_to_judge(kb), orders_to_judge(alone)) == (0, 1)
    assert list(verdicts(alone).values()) == list(taken.values()) == ["supported"] * 48


def test_a_page_pays_only_for_the_pack_s_rows_that_it_cites(kb):
    write_tree(kb.root, TARIFFS)
    built(kb.root)
    kb.open("papers", read=False)
    assert set(verdicts(kb).values()) == {"unjudged"}
    assert kb("judge", "--estimate", "--json").json["estimate"]["statements"] == 0
    kb.page("Buoys have a price [EV-001].")
    result = kb.finish("--complete", "BUOYS")
    assert result["meaning"]["unjudged"] == 4
    assert result["coverage"]["BUOYS"] == "partially-ingested"


def test_nothing_is_taken_from_a_stale_pack_in_triage_or_against_the_user_s_word(kb):
    write_tree(kb.root, TARIFFS)
    built(kb.root / "papers")
    write_tree(kb.root, {"papers/rope.txt": "Withdrawn:\n" + TARIFFS["papers/rope.txt"]})

    def taken(*arguments):
        return kb("source", "admit", *arguments, "--why", "In scope", "--json").json["from_pack"]

    kb("pass", "start", "papers", "--mode", "triage", "--reason", "Asked for")
    assert taken("TAR", "--topic", "rent") == []
    kb("pass", "abort", "--reason", "Enough")
    kb("pass", "start", "papers", "--topic", "rent")
    assert taken("ROPE") == taken("TAR", "--no-pack") == []
    assert taken("TAR", "--name", "TAR") == taken("TAR") != []
