"""Writing review pages in tests, and reading the data in them without a browser."""

import base64
import gzip
import hashlib
import json
import re

from support.commands import loccit, write_tree


def reviewed(folder, *flags):
    """Write the page, and return its path."""
    loccit("review", folder, *flags)
    return folder / ".context" / "review.html"


def data_of(path):
    """Every block of data in a page, by its ID."""
    blocks = re.findall(
        r'<script type="application/(\w+)" id="([\w-]+)">(.*?)</script>', path.read_text("utf-8")
    )
    return {
        name: json.loads(gzip.decompress(base64.b64decode(text)) if kind == "gzip" else text)
        for kind, name, text in blocks
    }


def file_of(data, path):
    """A file's entry in the overview, with its note and text as `body` and its number as `index`."""
    [(index, entry)] = [pair for pair in enumerate(data["summary"]["files"]) if pair[1]["path"] == path]
    return {**entry, "index": index, "body": data[f"file-{index}"]}


def marked_text(body, mark):
    """The words that a mark names, cut as a browser would cut them."""
    first, start, last, end = map(int, mark.split("."))
    rows = [row if isinstance(row, str) else row[0] for row in body["rows"][first : last + 1]]
    rows = [row.encode("utf-16-le") for row in rows]
    rows[-1] = rows[-1][: 2 * end]
    rows[0] = rows[0][2 * start :]
    return "\n".join(row.decode("utf-16-le") for row in rows)


def foreign_pack(folder, **manifest):
    """A small pack in the format of deep-context, whose writer stopped two lines before the end."""
    text = "Terms\nThe fee is EUR 90 a month.\nNotice is 30 days.\nAnnex A\nAnnex B\n"
    digest = hashlib.sha256(text.encode()).hexdigest()
    note = (
        f"---\npath: terms.txt\nsha256: {digest}\nconfidence: HIGH\n---\n# terms.txt\n\n"
        "## Purpose\n\nTerms.\n\n"
        "## Key content\n\n- (spec:L2) Fee: EUR 90 monthly\n- (spec:L99) Ghost: not there\n"
    )
    source = {"path": "terms.txt", "sha256": digest, "lines_total": 5, "lines_read": 3}
    run = {"run_id": "r1", "coverage": 100, "generated_at": "2025-01-02T03:04:05Z"}
    files = {
        "terms.txt": text,
        ".context/files/terms.txt.md": note,
        ".context/manifest.json": json.dumps({**run, "files": [source], **manifest}),
        ".context/index.json": json.dumps({**run, "metrics": {"red_team_pass_rate": 95}}),
        ".context/DIGEST.md": "# Digest: x\n\n## TL;DR\n\nA fee is due.\n\n## Risks\n\n- <b>Late</b> fees\n",
    }
    return write_tree(folder, files)


def saved_file(page, by, changes, at="2030-01-01T00:00:00.000Z"):
    """What a person would save from `page`, written beside it. `changes` has each entry's fields, by item."""
    summary = data_of(page)["summary"]
    if summary["kind"] == "table":
        bases = {
            f"{column['id']}/{row['path']}": cell[3]
            for row in summary["rows"]
            for column, cell in zip(summary["columns"], row["cells"], strict=True)
        }
    else:
        bases = {key: file["basis"] + key for file in summary["files"] for key in file["ids"].split()}
    plain = {"at": at, "checked": True, "comment": "", "correction": None}
    entries = [
        {"item": key, "about": key, "basis": bases[key], **plain, **more} for key, more in changes.items()
    ]
    record = {"generated_by": "loccit review", "schema_version": 1, "kind": summary["kind"]}
    file = page.with_name(f"saved-{len(list(page.parent.glob('saved-*')))}.json")
    file.write_text(json.dumps({**record, "name": summary["name"], "by": by, "entries": entries}), "utf-8")
    return file
