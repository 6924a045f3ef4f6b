"""Tasks and their indexes: the operator's tables, the JSON derived from them, and shards."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict

from loccit._corpus.library.corpus import Corpus, slugify
from loccit._corpus.library.documents import Table, tables_in
from loccit._errors import InputError
from loccit._store.files import Json, dump_json, to_bytes
from loccit._store.markdown import escape, table, table_row, unescape

SHARD_ABOVE_BYTES = 80 * 1024
LISTENERS = "Runtime listeners: "
# The columns of a section that routes by need, by situation, or by what is heard at run time.
_NEED_COLUMNS = ["need", "id", "when"]
_SITUATION_COLUMNS = ["situation", "ids"]
_LISTENER_COLUMNS = ["trigger", "response"]
# The operator's tables for the same three. A table's width tells which of the first two it is.
_NEED_HEADER = ["Need", "Reference", "Distillation", "When"]
_SITUATION_HEADER = ["Situation", "Reference", "Distillation"]
_LISTENER_HEADER = ["Trigger", "Response"]
# A table under such a heading explains the others, and routes nothing.
_FORMAT_HEADING = re.compile(r"\W*(?:\d+\W+)?format\b", re.IGNORECASE)
_DISAGREEMENT_ID = re.compile(r"\bD\d+\b")
_SHARD_NAME = re.compile(r"task-index\.shard-[^/\\]+\.json")


class TaskDefinition(TypedDict):
    slug: str
    title: str
    description: str
    phases: list[str]


class Need(TypedDict):
    phase: str
    need: str
    when: str


class Listener(TypedDict):
    phase: str
    trigger: str
    response: str


class Routes(TypedDict):
    """The rows that lead to one distillation."""

    needs: list[Need]
    listeners: list[Listener]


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
        return [{self._column(place): cell for place, cell in enumerate(cells)} for cells in rows]

    def _column(self, place: int) -> str:
        return self.columns[place] if place < len(self.columns) else str(place + 1)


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
    # A row of the wrong shape must fail here, where the message can name its file.
    for row in section.named_rows():
        ids_in(row)
    return section


def task_definition(corpus: Corpus, task: str) -> TaskDefinition:
    """A task's title, description and phases; for a task made elsewhere, what its index shows."""
    if task not in corpus.tasks():
        known = ", ".join(corpus.tasks()) or "none"
        raise InputError(f"{corpus.name} has no task {task!r} (it has: {known}). `corpus add-task` adds one.")
    stated = corpus.index(definition_path(task))
    phases = [s.name for s in read_task_index(corpus, task).sections if s.columns == _NEED_COLUMNS]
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
        if keep:
            lists_sources = width == len(_SITUATION_HEADER) and not _detail(name, found, [])
            rows = [row for row in rows if keep(row, lists_sources)]
        if _FORMAT_HEADING.match(name) or not rows:
            continue
        if width == len(_NEED_HEADER):
            needs = [[row[0], next(iter(resolve(row)), None), row[width - 1]] for row in rows]
            section = TaskSection(name, _NEED_COLUMNS, needs)
        elif width == len(_SITUATION_HEADER):
            section = TaskSection(name, _SITUATION_COLUMNS, [[row[0], resolve(row)] for row in rows])
        else:
            section = TaskSection(name, _columns(found), [{"cells": row} for row in rows])
        # Until the size is known, `shard` holds what a shard would.
        section.shard = _detail(name, found, rows)
        index.sections.append(section)
    _shard_if_large(index.sections)
    return index


def _shard_if_large(sections: list[TaskSection]) -> None:
    size = len(to_bytes(dump_json([[section.name, section.columns, section.rows] for section in sections])))
    for section in sections:
        if size <= SHARD_ABOVE_BYTES:
            section.shard = None
        elif section.shard:
            section.columns, section.rows = _short_rows(section.shard)


def _columns(found: Table) -> list[str]:
    return [unescape(name).lower() for name in found.header]


def _detail(name: str, found: Table, rows: list[list[str]]) -> TaskSection | None:
    if "listener" in name.lower():
        return TaskSection(name, _LISTENER_COLUMNS, [[row[0], " | ".join(row[1:])] for row in rows])
    return TaskSection(name, _columns(found), rows) if "disagreement" in name.lower() else None


def _short_rows(shard: TaskSection) -> tuple[list[str], list[Any]]:
    if shard.columns == _LISTENER_COLUMNS:
        cited = [list(dict.fromkeys(_DISAGREEMENT_ID.findall(" ".join(row)))) for row in shard.rows]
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


def new_tables(title: str, phases: Sequence[str]) -> str:
    lines = [
        f"# {escape(title)}: distillation index",
        "",
        "Ingest adds rows to these tables. Edit them freely, then run `loccit corpus index`.",
    ]
    for phase in phases:
        lines += ["", f"## {escape(phase)}", "", *table(_NEED_HEADER, [])]
    return "\n".join([*lines, ""])


def tables_of(corpus: Corpus, task: str, slugs: Mapping[str, str]) -> str:
    """A task's tables. When only the JSON survives they are written back from it, so no row is lost."""
    if corpus.has(tables_path(task)):
        return corpus.text(tables_path(task))
    index, definition = read_task_index(corpus, task), task_definition(corpus, task)
    empty_phases = [] if index.sections else definition["phases"]
    lines = [new_tables(definition["title"], empty_phases).rstrip()]
    for section in (section.shard or section for section in index.sections):
        header = section.columns
        if section.columns == _NEED_COLUMNS:
            header = _NEED_HEADER
        elif section.columns == _SITUATION_COLUMNS:
            header = _SITUATION_HEADER
        rows = []
        for row in section.named_rows():
            named = [slugs.get(id_, f"unknown-{id_}") for id_ in ids_in(row)]
            cells = [str(cell) for column, cell in row.items() if column not in ("id", "ids")]
            if section.columns in (_NEED_COLUMNS, _SITUATION_COLUMNS):
                filenames = ", ".join(f"`{slug}-{task}.md`" for slug in named)
                cells = [cells[0], ", ".join(named), filenames, *cells[1:]]
            rows.append(cells)
        lines += ["", f"## {section.name}", "", *table(header, rows)]
    return "\n".join([*lines, ""])


def with_routes(markdown: str, filename: str, label: str, routes: Routes) -> str:
    """`markdown` with one distillation's `needs` and `listeners` added. Rows already there stay."""
    for need in routes["needs"]:
        cells = [escape(need["need"]), escape(label), f"`{filename}`", escape(need["when"])]
        markdown = _with_row(markdown, need["phase"], _NEED_HEADER, cells)
    for listener in routes["listeners"]:
        cells = [escape(listener["trigger"]), f"{escape(listener['response'])} (`{filename}`)"]
        markdown = _with_row(markdown, LISTENERS + listener["phase"], _LISTENER_HEADER, cells)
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
