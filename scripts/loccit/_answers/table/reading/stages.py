"""The two kinds of order that fill cells: a whole reading, and a second look at a few passages."""

import json
from collections.abc import Iterable, Sequence

from loccit._answers.table.model.records import Column
from loccit._answers.table.reading.replies import CellChecker
from loccit._answers.table.reading.subjects import ORDER_CHARACTERS, Piece
from loccit._audit.jobs import Job, JobStage
from loccit._bundle import SKILLS
from loccit._sources.document import Span
from loccit._store.files import Json
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_CELL_RULES = "deep-context-table/stages/cells.md"
_OPENING = 1_500
# Kept beside the cells of a reading, which go by their columns' keys.
CHANGING = "changes_another"


def questions_section(columns: Iterable[Column]) -> Section:
    return Section("Questions", "\n".join(json.dumps(c.to_json(), ensure_ascii=False) for c in columns))


class _CellStage(JobStage):
    schema = "replies/table-cells"
    most_characters = ORDER_CHARACTERS

    def instructions(self) -> str:
        prompts = [(SKILLS / name).read_text(encoding="utf-8").strip() for name in (self.prompt, _CELL_RULES)]
        return "\n\n".join([*prompts, *self.shelf.redactor.instructions(for_writing=True)])

    def check(self, job: Json, answer: Json) -> Accepted:
        columns = {column.id: column for column in map(Column.from_json, job["columns"])}
        given = {cell["id"]: cell for cell in answer["cells"]}
        if given.keys() != columns.keys() or len(given) < len(answer["cells"]):
            raise ReplyRefusedError(f"Give exactly one cell for each of: {', '.join(columns)}.")
        checker = CellChecker([self.shelf.get(piece["file"]) for piece in job["pieces"]])
        return Accepted({c.key: checker.check(c, given[c.id]).to_json() for c in columns.values()})


class ReadStage(_CellStage):
    """The order's header holds the questions, which all its items share."""

    name = "table-read"
    prompt = "deep-context-table/stages/read.md"

    def show(self, job: Json) -> list[Section]:
        sections = [Section("about these files", job["about"])] if job["about"] else []
        for piece in map(Piece.from_json, job["pieces"]):
            volume = self.shelf.get([piece.path, piece.sha256])
            if piece.span.start:
                opening = volume.excerpt(Span(0, min(_OPENING, piece.span.start)))
                sections.append(Section(f"the opening of {piece.path}, as background", opening))
            is_whole = piece.size == len(volume.document.text)
            title = piece.path if is_whole else f"one part of {piece.path}"
            sections.append(Section(title, volume.excerpt(piece.span)))
        return sections

    def check(self, job: Json, answer: Json) -> Accepted:
        accepted = super().check(job, answer)
        if answer.get(CHANGING) and not job["about"]:
            accepted.result[CHANGING] = [piece["file"][1] for piece in job["pieces"]]
        return accepted

    def accept(self, payload: Json, reply: Json) -> Accepted:
        [(_, questions)] = payload["shared"]
        columns = [json.loads(line) for line in questions.split("\n")]
        jobs = [{**job, "columns": columns} for job in payload["jobs"]]
        return super().accept({**payload, "jobs": jobs}, reply)


class LookStage(_CellStage):
    name = "table-look"
    prompt = "deep-context-table/stages/look.md"
    most_jobs = 40

    def show(self, job: Json) -> list[Section]:
        sections = [Section("the question", questions_section(map(Column.from_json, job["columns"])).text)]
        if job["about"]:
            sections.append(Section("about these files", job["about"]))
        by_file: dict[str, list[str]] = {}
        for piece in map(Piece.from_json, job["pieces"]):
            volume = self.shelf.get([piece.path, piece.sha256])
            by_file.setdefault(piece.path, []).append(volume.excerpt(piece.span))
        return sections + [
            Section(f"passages of {path}", "\n\n".join(texts)) for path, texts in by_file.items()
        ]


def look_job(column: Column, pieces: Sequence[Piece], about: str) -> Job:
    joined: list[Piece] = []
    for piece in sorted(pieces):
        last = joined[-1] if joined else None
        if last and last.path == piece.path and piece.span.start <= last.span.end:
            joined[-1] = last._replace(span=Span(last.span.start, max(last.span.end, piece.span.end)))
        else:
            joined.append(piece)
    payload = {"columns": [column.to_json()], "pieces": [piece.to_json() for piece in joined], "about": about}
    return Job(payload, sum(piece.size for piece in joined) + len(column.question + column.notes + about))
