"""Tasks and their indexes: the operator's tables, the JSON derived from them, and shards."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from loccit._corpus.library.corpus import Corpus, slugify
from loccit._corpus.library.documents import Table, tables_in
from loccit._errors import InputError
from loccit._store.files import Json, dump_json, to_bytes
from loccit._store.markdown import escape, table, table_row, unescape

SHARD_ABOVE_BYTES = 80 * 1024
LISTENERS = "Runtime listeners: "
_TRIPLE, _PAIR = ["need", "id", "when"], ["situation", "ids"]
_HEADERS = {"triple": ["Need", "Reference", "Distillation", "When"], "listener": ["Trigger", "Response"]}
_SHARD_NAME = re.compile(r"task-index\.shard-[^/\\]+\.json")


def task_index_path(task: str) -> str:
    return f"distillations/{task}/task-index.json"


def tables_path(task: str) -> str:
    return f"distillations/{task}/{task.upper()}-DISTILLATION-INDEX.md"


def definition_path(task: str) -> str:
    return f"distillations/{task}/task.json"


@dataclass
class TaskSection:
    name: str
    columns: list[str]
    rows: list[Any]
    shard: "TaskSection | None" = None

    def named_rows(self) -> list[Json]:
        """Each row as `{column: cell}`. Cells beyond the columns are kept under their number."""
        rows = [row["cells"] if isinstance(row, dict) else row for row in self.rows]
        return [
            {self.columns[n] if n < len(self.columns) else str(n + 1): cell for n, cell in enumerate(cells)}
            for cells in rows
        ]


@dataclass
class TaskIndex:
    task: str
    sections: list[TaskSection] = field(default_factory=list)
    # Such an index routes nothing: the concept index does.
    stub: bool = False
    missing_shards: list[str] = field(default_factory=list)


def ids_in(row: Json) -> list[str]:
    return [str(id_) for id_ in [row.get("id"), *(row.get("ids") or [])] if id_]


def read_task_index(corpus: Corpus, task: str) -> TaskIndex:
    path = task_index_path(task)
    data, index = corpus.index(path, 2), TaskIndex(task)
    with corpus.reading(path):
        for entry in data.get("sections", []):
            index.sections.append(section := _section(entry))
            if name := entry.get("shard"):
                if not _SHARD_NAME.fullmatch(name):
                    raise ValueError(f"{name!r} is not the name of a neighbouring shard")
                if shard := corpus.index(shard_path := f"distillations/{task}/{name}", 2):
                    with corpus.reading(shard_path):
                        section.shard = _section(shard)
                else:
                    index.missing_shards.append(shard_path)
    index.stub = not index.sections or str(data.get("generated_from", "")).startswith("stub-")
    return index


def _section(entry: Json) -> TaskSection:
    section = TaskSection(str(entry["section"]), list(map(str, entry["columns"])), list(entry["rows"]))
    for row in section.named_rows():
        ids_in(row)
    return section


def task_definition(corpus: Corpus, task: str) -> Json:
    """A task's title, description and phases; for a task made elsewhere, what its index shows."""
    if task not in corpus.tasks():
        known = ", ".join(corpus.tasks()) or "none"
        raise InputError(f"{corpus.name} has no task {task!r} (it has: {known}). `corpus add-task` adds one.")
    stated = corpus.index(definition_path(task))
    phases = [s.name for s in read_task_index(corpus, task).sections if s.columns == _TRIPLE]
    with corpus.reading(definition_path(task)):
        return {
            "slug": task,
            "title": str(stated.get("title") or task.replace("-", " ").title()),
            "description": str(stated.get("description", "")),
            "phases": list(map(str, stated.get("phases") or phases or ["General"])),
        }


def slugs_in(cells: Sequence[str], task: str) -> list[str]:
    """The slug of each distillation whose filename stands in a row."""
    return re.findall(rf"(?<![\w.-])([^\W_][\w.-]*)-{re.escape(task)}\.md", " ".join(cells))


def derive_task_index(
    task: str, markdown: str, slugs: Mapping[str, str], keep: Callable[[list[str], bool], bool] | None = None
) -> TaskIndex:
    """One section for each table. `slugs` maps IDs to slugs.

    `keep` is asked about each row, and told whether the row only lists sources for a situation.
    """
    ids = {slug: id_ for id_, slug in slugs.items()}

    def resolve(cells: Sequence[str]) -> list[str]:
        return list(dict.fromkeys(ids[slug] for slug in slugs_in(cells, task) if slug in ids))

    index = TaskIndex(task)
    for found in tables_in(markdown):
        width = len(found.header)
        rows = [[unescape(cell) for cell in row] + [""] * (width - len(row)) for row in found.rows]
        name = unescape(found.heading)
        rows = [row for row in rows if not keep or keep(row, width == 3 and not _detail(name, found, []))]
        if re.match(r"\W*(?:\d+\W+)?format\b", name, re.IGNORECASE) or not rows:
            continue
        if width == 4:
            section = TaskSection(name, _TRIPLE, [[r[0], next(iter(resolve(r)), None), r[3]] for r in rows])
        elif width == 3:
            section = TaskSection(name, _PAIR, [[row[0], resolve(row)] for row in rows])
        else:
            section = TaskSection(name, _columns(found), [{"cells": row} for row in rows])
        # Until the size is known, `shard` holds what a shard would.
        section.shard = _detail(name, found, rows)
        index.sections.append(section)
    if len(to_bytes(dump_json([[s.name, s.columns, s.rows] for s in index.sections]))) <= SHARD_ABOVE_BYTES:
        for section in index.sections:
            section.shard = None
    for section in index.sections:
        if section.shard:
            section.columns, section.rows = _short_rows(section.shard)
    return index


def _columns(found: Table) -> list[str]:
    return [unescape(name).lower() for name in found.header]


def _detail(name: str, found: Table, rows: list[list[str]]) -> TaskSection | None:
    if "listener" in name.lower():
        return TaskSection(name, ["trigger", "response"], [[row[0], " | ".join(row[1:])] for row in rows])
    return TaskSection(name, _columns(found), rows) if "disagreement" in name.lower() else None


def _short_rows(shard: TaskSection) -> tuple[list[str], list[Any]]:
    if shard.columns == ["trigger", "response"]:
        cited = [list(dict.fromkeys(re.findall(r"\bD\d+\b", " ".join(row)))) for row in shard.rows]
        return ["trigger", "disagreements"], [[row[0], ds] for row, ds in zip(shard.rows, cited, strict=True)]
    return shard.columns[:2], [row[:2] for row in shard.rows]


def render_task_index(index: TaskIndex, corpus_name: str, origin: str) -> dict[str, str]:
    """The index and its shards, by path."""
    files: dict[str, str] = {}
    sections = []
    for section in index.sections:
        entry: Json = {"section": section.name, "columns": section.columns}
        if shard := section.shard:
            name = f"task-index.shard-{slugify(section.name)}.json"
            if f"distillations/{index.task}/{name}" in files:
                name = name.replace(".json", f"-{len(files) + 1}.json")
            entry["shard"] = name
            content = {
                "schema_version": 2,
                "section": shard.name,
                "columns": shard.columns,
                "rows": shard.rows,
            }
            files[f"distillations/{index.task}/{name}"] = dump_json(content)
        sections.append({**entry, "rows": section.rows})
    main = {
        "schema_version": 2 if files else 1,
        "corpus": corpus_name,
        "task": index.task,
        "generated_from": origin if sections else "stub-no-rows",
        "source_file": tables_path(index.task),
        "sections": sections,
    }
    return {**files, task_index_path(index.task): dump_json(main)}


def new_tables(definition: Json) -> str:
    lines = [
        f"# {escape(definition['title'])}: distillation index",
        "",
        "Ingest adds rows to these tables. Edit them freely, then run `loccit corpus index`.",
    ]
    for phase in definition["phases"]:
        lines += ["", f"## {escape(phase)}", "", *table(_HEADERS["triple"], [])]
    return "\n".join([*lines, ""])


def tables_of(corpus: Corpus, task: str, slugs: Mapping[str, str]) -> str:
    """A task's tables. When only the JSON survives they are written back from it, so no row is lost."""
    if corpus.has(tables_path(task)):
        return corpus.text(tables_path(task))
    index, definition = read_task_index(corpus, task), task_definition(corpus, task)
    lines = [new_tables({**definition, "phases": []} if index.sections else definition).rstrip()]
    for section in (section.shard or section for section in index.sections):
        rows = []
        for row in section.named_rows():
            named = [slugs.get(id_, f"unknown-{id_}") for id_ in ids_in(row)]
            source = [", ".join(named), ", ".join(f"`{slug}-{task}.md`" for slug in named)]
            cells = [str(cell) for column, cell in row.items() if column not in ("id", "ids")]
            rows.append([cells[0], *source, *cells[1:]] if section.columns in (_TRIPLE, _PAIR) else cells)
        header = {4: _HEADERS["triple"], 3: ["Situation", "Reference", "Distillation"]}
        names = header[len(section.columns) + 1] if section.columns in (_TRIPLE, _PAIR) else section.columns
        lines += ["", f"## {section.name}", "", *table(names, rows)]
    return "\n".join([*lines, ""])


def with_routes(markdown: str, filename: str, label: str, routes: Json) -> str:
    """`markdown` with one distillation's `needs` and `listeners` added. Rows already there stay."""
    for need in routes["needs"]:
        cells = [escape(need["need"]), escape(label), f"`{filename}`", escape(need["when"])]
        markdown = _with_row(markdown, need["phase"], _HEADERS["triple"], cells)
    for listener in routes["listeners"]:
        cells = [escape(listener["trigger"]), f"{escape(listener['response'])} (`{filename}`)"]
        markdown = _with_row(markdown, LISTENERS + listener["phase"], _HEADERS["listener"], cells)
    return markdown


def _with_row(markdown: str, title: str, header: list[str], cells: list[str]) -> str:
    if table_row(cells) in markdown:
        return markdown
    for found in tables_in(markdown):
        if unescape(found.heading) == title and len(found.header) == len(header):
            lines = markdown.split("\n")
            lines.insert(found.last_line, table_row(cells))
            return "\n".join(lines)
    return "\n".join([markdown.rstrip("\n"), "", f"## {escape(title)}", "", *table(header, [cells]), ""])
