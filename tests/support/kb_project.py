"""A small knowledge base, driven through the real commands."""

import json
import re
import subprocess
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from loccit._store.markdown.table_scanner import split_row
from support.commands import loccit, snapshot, write_tree

LEASE = """Harbour lease

The monthly rent is 4,000 crowns.
The tenant shall not sublet the shed.
Either party may end the lease on 60 days notice.
"""
RENT = "The monthly rent is 4,000 crowns"
SUBLET = "The tenant shall not sublet the shed"
RUBRIC = [
    word
    for flag in ("concept", "why-cares", "reachable", "boundaries")
    for word in (f"--{flag}", "yes: clear")
]
LEDGER_HEADER = (
    "| Source | Topic | State | EV coverage | Residue | Next action | Updated |\n" + "|---" * 7 + "|\n"
)


class Kb:
    def __init__(self, root):
        self.root = write_tree(root, {"lease.txt": LEASE})
        self.context = root / ".context"

    def __call__(self, *arguments, **options):
        return loccit("kb", *arguments, cwd=self.root, **options)

    def set_up(self):
        self("init")
        self.edit("kb/index.md", "TODO: declare what this kb covers", "Leases of the harbour are in scope")
        return self

    def read(self, path):
        return (self.context / path).read_text(encoding="utf-8")

    def write(self, path, text):
        write_tree(self.context, {path: text})

    def edit(self, path, old, new):
        text = self.read(path)
        assert old in text, text
        self.write(path, text.replace(old, new))

    def rows(self, name):
        header, _, *rows = [
            split_row(line) for line in self.read(f"kb/{name}.md").split("\n") if line[:1] == "|"
        ]
        return [dict(zip(header, row, strict=False)) for row in rows]

    def ledger(self, source="LEASE"):
        return next(row for row in self.rows("source-coverage") if row["Source"] == source)

    def bands(self):
        return [row["Confidence"] for row in self.rows("evidence-index")]

    def open(self, *sources, topic="rent", mode="topic-page", admit=("--authoritative",), read=True):
        """Start a pass, and admit and read each of its sources."""
        options = ["--topic", topic, "--mode", mode, "--reason", "Asked for", "--json"]
        brief = self("pass", "start", *(sources or ["lease.txt"]), *options).json
        for name in (source["name"] for source in brief["sources"] if source["decision"] == "undecided"):
            self("source", "admit", name, "--why", "In scope", *admit)
            if read:
                self("source", "read", name)
        return brief

    def mint(self, quote=RENT, *options, source="LEASE", claim=None, expect=0):
        words = ["--claim", claim or quote, "--quote", quote, *options, "--json"]
        return self("evidence", "add", source, *words, expect=expect).json["rows"][0]

    def page(self, text="Rent is due monthly [EV-001].", topic="rent"):
        """Scaffold the topic and fill it in, or add a paragraph if it is there."""
        path = f"kb/topics/{topic}/index.md"
        if (self.context / path).exists():
            self.edit(path, "## Why This KB Cares", f"{text}\n\n## Why This KB Cares")
            return
        self("topic", "new", topic)
        page = re.sub("TBD: explain.*", lambda _: text, self.read(path))
        page = re.sub("TBD: say in two.*", "", page)
        self.write(path, re.sub("TBD: .*", "Some orientation.", page))

    def finish(self, *options, expect=0):
        return self("pass", "finish", *RUBRIC, *options, "--json", expect=expect).json

    def ingest(self, *options):
        """One whole pass over the lease."""
        self.open()
        self.mint(RENT)
        self.mint(SUBLET)
        self.page("Rent is due monthly [EV-001].\n\nSubletting is barred [EV-002].")
        return self.finish(*options)

    def closeout(self):
        return sorted((self.context / "ingest/closeouts").iterdir())[-1].read_text(encoding="utf-8")

    def section(self, title):
        return re.search(rf"(?ms)^## {re.escape(title)}\n(.*?)(?=^## |\Z)", self.closeout())[1].strip()

    def findings(self):
        return self("doctor", "--json").json["findings"]

    def checks(self):
        return {finding["check"] for finding in self.findings()}

    def files(self):
        return {path: data for path, data in snapshot(self.root).items() if "/.cache/" not in path}

    def refused(self, *arguments, expect=1, **options):
        """The reply of a command that must refuse and change nothing."""
        before = self.files()
        result = self(*arguments, expect=expect, **options)
        assert self.files() == before
        return result.err or result.out

    def git(self, *arguments):
        return subprocess.run(
            ["git", *arguments], cwd=self.root, check=True, capture_output=True, text=True
        ).stdout

    def commit(self):
        self.git("init", "-q", "-b", "main")
        self.git("add", "-A")
        self.git("commit", "-qm", "Add files")
        return self.git("rev-parse", "--short", "HEAD").strip()

    def quotes(self):
        return [json.loads(line) for line in self.read("kb/evidence-quotes.jsonl").splitlines()]


@contextmanager
def web_server():
    """A loopback server. Set `pages[path]` to (status, headers, body); the status "slow" never answers."""
    pages, requests = {}, []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.path, dict(self.headers)))
            status, headers, body = pages.get(self.path, (404, {}, ""))
            if status == "slow":
                time.sleep(1)
                return
            if headers.get("Set-Cookie", "none") == self.headers.get("Cookie"):
                status = 200
            if "ETag" in headers and self.headers.get("If-None-Match") == headers["ETag"]:
                status, body = 304, ""
            data = body if isinstance(body, bytes) else body.encode()
            self.send_response(status)
            for name, value in {"Content-Type": "text/plain", "Content-Length": len(data), **headers}.items():
                self.send_header(name, str(value))
            self.end_headers()
            self.wfile.write(data)

        def log_message(self, *_):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.requests, server.url = pages, requests, f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    try:
        yield server
    finally:
        server.shutdown()
        server.server_close()
