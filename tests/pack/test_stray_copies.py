"""Copies of a pack's generated page and server, left among the sources."""

import shutil

from support.commands import loccit, write_tree
from support.pack_packs import built


def test_they_are_earlier_output_and_a_file_that_mentions_their_marks_is_not(tmp_path):
    mentions = {
        "help.html": '<!doctype html><html><body><meta name="generator" content="loccit review">',
        "help.py": 'MARK = """\n# generated_by: deep-context\n"""\n',
    }
    folder = write_tree(tmp_path / "files", mentions)
    built(folder)
    loccit("review", folder)
    loccit("serve", folder, "--partial-ok")
    shutil.copy(folder / ".context/review.html", folder / "page.html")
    server = (folder / ".context/server.py").read_bytes()
    (folder / "mcp copy.py").write_bytes(server.replace(b"\n", b"\r\n"))
    assert loccit("scan", folder, "--json").json["prior_run_artifacts"] == ["mcp copy.py", "page.html"]
