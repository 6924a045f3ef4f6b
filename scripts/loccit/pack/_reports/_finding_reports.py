"""DIGEST.md and CONFLICTS.md."""

from loccit.pack._digest import LISTS
from loccit.pack._reports._note_text import bullets
from loccit.pack._reports._page import View, page
from loccit.store._files import Json
from loccit.store._markdown import escape

_PASSES = {"explicit": "Pass 1, explicit", "implicit": "Pass 2, implicit", "semantic": "Pass 3, semantic"}


def digest_report(view: View) -> str:
    digest = view.record.findings["digest"]
    blocks: list[str | list[str]] = ["## TL;DR", escape(digest["tldr"])]
    for key, title in LISTS.items():
        lines = [
            _bullet(view, bullet) for bullet in digest[key] if view.claims.keys() >= set(bullet["claims"])
        ]
        reason = escape(digest["why_few"].get(key, "the notes hold no more."))
        why = f"{'No more' if lines else 'None'} found: {reason}"
        blocks += [f"## {title}", [f"- {line}" for line in lines], why if len(lines) < 2 else ""]
    return page(f"Digest: {escape(view.name)}", *blocks)


def _bullet(view: View, bullet: Json) -> str:
    date = f"{bullet['date']}: " if "date" in bullet else ""
    return f"{date}{escape(bullet['text'])} — {'; '.join(map(view.cite_claim, bullet['claims']))}"


def conflicts_report(view: View) -> str:
    conflicts = view.record.findings["conflicts"]
    ran = conflicts["ran"] if conflicts["basis"] == view.basis else []
    status = {kind: "ran" if kind in ran else "not run on these notes" for kind in _PASSES}
    if conflicts["semantic_skipped"]:
        status["semantic"] = f"skipped, because {conflicts['semantic_skipped']}"
    findings = [
        [
            f"- [{item['kind']}] {escape(item['subject'])}: {escape(item['explanation'])}",
            *(f"  - {view.cite_claim(side)}: {escape(view.claims[side][1].line)}" for side in item["claims"]),
        ]
        for item in conflicts["items"]
    ]
    passes = bullets([f"{title}: {status[kind]}" for kind, title in _PASSES.items()])
    return page("Conflicts", passes, "## Findings", *(findings or [["(none)"]]))
