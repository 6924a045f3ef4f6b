"""For tests of a pack in use: packs in deep-context's two dialects, a scripted answerer, an MCP client."""

import asyncio
import hashlib
import json
import re
import sys
from pathlib import Path

from support import check_judges, table_worker
from support.commands import loccit, write_tree
from support.orders import answer_orders, parse_order

PASSWORD = "vK7-quince-Lx92"
# Every person, company and place here is invented.
SOURCES = {
    "charter.md": "# Ferry charter\n\nMarlow Ferries Ltd charters the Petrel to Osier Tours.\n\n"
    "The daily hire is EUR 850.\nThe crew is listed in crew/roster.txt.\n\nThe bell must be rung in fog.\n",
    "crew/roster.txt": "Skipper: Wren Tallis\nDeckhands: 2\n",
    "conf.py": f'PORT = 8040\nDB_PASSWORD = "{PASSWORD}"\n',
}
_BUILT = "2025-05-04T09:30:00+02:00"
_ENDING = """
## Does NOT cover
- Insurance

## Open questions
(none)

## TODO/FIXME/HACK
(none)

## Confidence
- HIGH
- Reason: every line was read again
"""
_BODIES = {
    "charter.md": """## Purpose (L1-L3)
A charter of the ferry Petrel by Marlow Ferries Ltd.

## Key content
- {hire}
- {parties}

## References out
- (L6) → crew/roster.txt
""",
    "crew/roster.txt": "## Purpose (L1-L2)\nThe crew of the ferry, with its skipper Wren Tallis.\n\n{shallow}"
    "## References out\n(none)\n",
    "conf.py": "## Purpose (L1-L2)\nSettings.\n\n## Key content\n- {port}\n"
    f'- (L2) DB_PASSWORD = "{PASSWORD}"\n\n'
    "## References out\n(none)\n",
}
_BULLETS = {
    "schema": {
        "hire": "(L5) claim:daily hire: The hire is EUR 850 a day.",
        "parties": "(L3) entity:Osier Tours: The charterer.",
        "port": "(L1) config:PORT: The service listens on 8040.",
        "shallow": "## Key content\n(none)\n\n",
    },
    "skill": {
        "hire": "(claim:L5) daily hire: The hire is EUR 850\n  a day.",
        "parties": "(L3) Osier Tours: The charterer.",
        "port": "(config:L1) PORT: The service listens on 8040.",
        "shallow": "",
    },
}
DIALECTS = list(_BULLETS)


def place_of(folder, path, words):
    """The file and the line that hold `words`."""
    lines = (folder / path).read_text(encoding="utf-8").split("\n")
    return path, next(f"L{number}" for number, line in enumerate(lines, 1) if words in line)


def sha(text):
    return hashlib.sha256(text.encode()).hexdigest()


def foreign_pack(folder, dialect, *, edit=None, edit_note=str):
    """`schema` is deep-context's CONTEXT_SCHEMA.md 1.0; `skill` is the older form that its SKILL.md gives."""
    is_old, notes = dialect == "skill", {}
    for path, body in _BODIES.items():
        fields = f"path: {path}\nsha256: {sha(SOURCES[path])}\nsize: {len(SOURCES[path])}\n"
        fields += f"lines: {SOURCES[path].count(chr(10))}\nscanned_at: {_BUILT}\ngenerated_by: deep-context\n"
        fields += "" if is_old else "confidence: HIGH\n"
        notes[path] = edit_note(f"---\n{fields}---\n\n{body.format(**_BULLETS[dialect])}{_ENDING}")
    run = {"started_at": _BUILT, "finished_at": _BUILT, "coverage": 100 if is_old else "100"}
    files = [{"path": path, "sha256": sha(text), "size": len(text)} for path, text in SOURCES.items()]
    listed = [
        {
            "path": f".context/files/{path}.md",
            "sha256": sha(text),
            **({} if is_old else {"source_path": path}),
        }
        for path, text in notes.items()
    ]
    manifest = {"run": run, "files" if is_old else "source_files": files, "notes": listed}
    index = {"metrics": {"self_test_pass_rate": 95.0, "self_test_ci_low": 76.0}, "orphans": ["conf.py"]}
    index["hot_files"] = [{"path": "crew/roster.txt", "inbound" if is_old else "inbound_refs": 1}]
    if not is_old:
        run |= {"run_id": "run seven", "producer": "deep-context", "gaps": []}
        manifest["schema_version"] = index["schema_version"] = "1.0"
    if edit:
        edit(manifest)
    reports = {
        "INDEX.md": "# Context Pack: ferry\n\n## Summary\nA ferry's charter.\n\n## Hot files\n"
        "1. [crew/roster.txt](.context/files/crew/roster.txt.md) — 1 refs\n",
        "DIGEST.md": "# Digest: ferry\n\n## TL;DR (3 sentences max)\nThe Petrel is on hire.\n",
        "GLOSSARY.md": "# Glossary\n\n| Term | Meaning |\n|---|---|\n| Petrel | The ferry (L3) |\n"
        if is_old
        else "# Glossary\n\n- **Petrel** — a ferry [charter.md](.context/files/charter.md.md) → src (L3)\n",
        **dict.fromkeys(["CONFLICTS.md", "RED_TEAM.md", "SELF_TEST.md", "OMISSIONS.md"], ""),
        "manifest.json": json.dumps(manifest),
        "index.json": json.dumps(index),
    }
    write_tree(folder / ".context", {**reports, **{f"files/{path}.md": text for path, text in notes.items()}})
    return write_tree(folder, SOURCES)


NO_ANSWER = {"statements": [], "confidence": "LOW", "missing": "The evidence does not say."}


def citing(order, words, text=None, **fields):
    """A reply that rests on the first evidence with `words`; no answer if there is none."""
    found = re.search(rf"^(\d+)\. .*{re.escape(words)}", order.section("evidence"), re.M)
    whole = [re.match(r"text of evidence (\d+)", title) for title, text in order.sections if words in text]
    found = found or next(filter(None, whole), None)
    if not found:
        return NO_ANSWER
    support = [{"evidence": int(found[1]), "quote": words}]
    return {"statements": [{"text": text or words, "support": support, **fields}], "confidence": "HIGH"}


def answering(reply_for, rejected=()):
    """A model for all of a question's orders. As a judge, it upholds what it wrote, unless `rejected`."""
    written = set()

    def judge(statement, texts):
        if statement in rejected:
            quotes = check_judges.lines_of(texts)[:1]
            return {"verdict": "contradicted", "reason": "The text says otherwise.", "quotes": quotes}
        if check_judges.meaning(statement) in check_judges.meaning(" ".join(check_judges.lines_of(texts))):
            return check_judges.passes_everything(statement, texts)
        upholds = (
            check_judges.passes_everything
            if check_judges.meaning(statement) in written
            else table_worker.judge
        )
        return upholds(statement, texts)

    def worker(text):
        order = parse_order(text)
        if order.stage == "judge":
            return check_judges.reply_to(text, judge)
        if order.stage != "ask":
            return table_worker.reply_to(text)
        reply = reply_for(order)
        written.update(check_judges.meaning(statement["text"]) for statement in reply["statements"])
        return reply

    return worker


def asked(folder, question, reply_for, *flags, seen=None, rejected=(), every=None):
    """Ask with a scripted model, and return the `Finished` result.

    `reply_for` is given each `ParsedOrder` that asks for an answer. `seen` collects those, and `every` all.
    """
    started = loccit("ask", folder, question, "--worker", "host", "--json", *flags).json
    orders = []
    result = answer_orders(Path(started["run"]), answering(reply_for, rejected), seen=orders)
    if seen is not None:
        seen += [order for order in orders if order.stage == "ask"]
    if every is not None:
        every += orders
    return result


def call_tools(folder, calls):
    """Start the folder's server where Loccit cannot be imported. Returns its tools and the results."""
    from mcp import Client, StdioServerParameters

    without_loccit = (
        "import runpy, sys; sys.modules['loccit'] = sys.modules['yaml'] = None; "
        "runpy.run_path(sys.argv[1], run_name='__main__')"
    )
    arguments = ["-E", "-c", without_loccit, str(folder / ".context" / "server.py")]

    async def talk():
        async with Client(StdioServerParameters(command=sys.executable, args=arguments)) as client:
            tools = (await client.list_tools()).tools
            return tools, [await client.call_tool(name, given) for name, given in calls]

    return asyncio.run(talk())


def text_of(result):
    return "\n".join(block.text for block in result.content)
