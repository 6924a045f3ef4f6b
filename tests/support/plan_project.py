"""Small planning projects for tests."""

import json
import re

import yaml

from support.commands import loccit, snapshot, write_tree

PLAN = """# Plan

## Phase 01 — Catalogue

Record the tools. Nothing is lent yet.

- Add tools

## Phase 02 — Members

- Join

## Phase 03 — Loans

> Depends on: Phase 01, Phase 02

Lend tools.

- Check out
- Overdue reminders, sent daily

**Deliverables:** reminder e-mails

**Out of scope:** fines

## Phase 04 — Desk

Volunteers get a desk. It has a bell.

- Desk screen
- Desk reports
"""
LOANS = "docs/decisions/technical-decisions-loans.md"


def td(number=1, topic="Topic", marker="", **fields):
    """A decision. A field set to None is left out."""
    defaults = {"Scope": "Backend", "Capability": "Check out", "Recommendation": "Because.", "Decision": "A"}
    lines = [
        f"**{name.replace('_', ' ')}:** {value}"
        for name, value in (defaults | fields).items()
        if value is not None
    ]
    return "\n\n".join([f"## TD-{number:02}: {topic}\n{marker}".rstrip(), *lines]) + "\n\n"


def inventory(components=None, verbs=None, status="Validated", tail=""):
    components = components or "| Form (1:2) | Server-connected | no | `web/form.tsx (new)` | |"
    return f"""# Inventory

> **Status:** {status}
> **Screens in scope:** 1

## Screen: Desk

**Route:** /desk

### Component inventory

| Component (Figma node) | Type | In DS? | Reuse? | Notes |
|---|---|---|---|---|
{components}

### Verbs of intent

| Verb | Component | Capability (project-plan.md) |
|---|---|---|
{verbs or "| Scan | Form (1:2) | Desk screen |"}

{tail}"""


class Context:
    def __init__(self, path, result):
        self.path, self.out, self.err = path, result.out, result.err
        self.text = path.read_text(encoding="utf-8")
        _, header, self.body = self.text.split("---\n", 2)
        self.header = yaml.safe_load(header)
        parts = re.split(r"(?m)^## (.*)\n", self.body)
        self.sections = {title: body.strip() for title, body in zip(parts[1::2], parts[2::2], strict=True)}

    def __getitem__(self, title):
        return self.sections[title]

    @property
    def sources(self):
        return list(self.header["sources_mtime"])

    def refs(self, title="Inherited Decisions Detail"):
        return re.findall(r"(?m)^### (\S+/TD-\d+)$", self[title])


class PlanProject:
    def __init__(self, root):
        self.root = write_tree(root, {"docs/project-plan.md": PLAN})

    def write(self, path, content):
        write_tree(self.root, {path: content})
        return self.root / path

    def edit(self, path, old, new):
        text = (self.root / path).read_text(encoding="utf-8")
        assert old in text
        self.write(path, text.replace(old, new))

    def doc(self, slug, phases, body=None, scope_type="phase", **fields):
        header = {"scope_type": scope_type, "related_phases": phases, **fields}
        lines = "".join(f"{key}: {json.dumps(value, ensure_ascii=False)}\n" for key, value in header.items())
        body = td() if body is None else body
        return self.write(f"docs/decisions/technical-decisions-{slug}.md", f"---\n{lines}---\n\n{body}")

    def ad_hoc(self, slug, phases=(), body=None, **fields):
        return self.doc(slug, list(phases), body, "ad-hoc", **fields)

    def run(self, *arguments, expect=0):
        return loccit("plan", *arguments, cwd=self.root, expect=expect)

    def context(self, *arguments):
        result = self.run("context", *arguments)
        return Context(self.root / re.match(r"Wrote (.*)", result.out)[1], result)

    def abort(self, *arguments, expect=1):
        """Everything that a failing run prints. It must leave no file and no folder behind."""
        before = snapshot(self.root), set(self.root.rglob("*"))
        result = self.run("context", *arguments, expect=expect)
        assert (snapshot(self.root), set(self.root.rglob("*"))) == before
        return result.out + result.err
