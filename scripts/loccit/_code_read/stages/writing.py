"""The author's stages: taking notes on a large module, writing its skill, and repairing it."""

import json
from collections.abc import Sequence
from posixpath import basename

from loccit._code_read.records import skill
from loccit._code_read.records.named import missing_names
from loccit._code_read.records.skill import MAIN_FILE
from loccit._code_read.records.stored import Settings
from loccit._code_read.repo.names import skill_name
from loccit._code_read.stages.context import SourceStage
from loccit._code_read.stages.material import Piece, json_section, skill_sections
from loccit._errors import InputError
from loccit._store.files import Json
from loccit._store.markdown import code_span, frontmatter, one_line
from loccit._store.markdown.frontmatter_scanner import cut_frontmatter, split_frontmatter
from loccit._work.workflow import Accepted, ReplyRefusedError, Section


def guidance_sections(settings: Settings) -> list[Section]:
    return [Section("Authoring guidance", settings["guidance"])] if settings["guidance"] else []


class WritingStage(SourceStage):
    def notes(self, payload: Json) -> list[Section]:
        orders = map(self.context.run.load, payload["notes"])
        return [Section(f"Notes on part {n}", order.result["notes"]) for n, order in enumerate(orders, 1)]


class Reader(WritingStage):
    """Takes notes on one part of a module, or condenses the notes on several."""

    name = "reader"
    prompt = "deep-code-read/stages/reader.md"
    schema = "replies/code-reader"

    def material(self, payload: Json) -> Sequence[Section]:
        reading = self.reading(payload)
        self.context.commit.load(path for path, _, _ in payload["pieces"])
        reading.add(Piece(*piece) for piece in payload["pieces"])
        return [self.job(payload), *reading.sections(), *self.notes(payload)]

    def accept(self, payload: Json, reply: Json) -> Accepted:
        if left_out := [path for path, _, _ in payload["pieces"] if basename(path) not in reply["notes"]]:
            raise ReplyRefusedError(
                *(f"The notes do not name {path}. Say what it does." for path in left_out)
            )
        return Accepted(reply)


class Author(WritingStage):
    name = "author"
    prompt = "deep-code-read/stages/author.md"
    schema = "replies/code-author"

    def material(self, payload: Json) -> Sequence[Section]:
        reading = self.reading(payload)
        if not payload["notes"]:
            reading.add_whole(payload["must_read"])
        reading.add_evidence(payload["failures"], self.context.budget)
        lines = self.context.plan(payload["module"])["lines"]
        sections = [
            self.job(payload, module_lines=lines, supporting_files_allowed=not self._is_small(payload)),
            *guidance_sections(self.context.settings),
            *self.source(payload, reading),
            *self.notes(payload),
            *skill_sections(self.context.texts(payload["skill"]), with_numbers=False),
        ]
        if payload["changed"]:
            sections.append(json_section("Files changed", payload["changed"]))
        if payload.get("objections"):
            sections.append(json_section("Objections", payload["objections"]))
        if payload["failures"]:
            sections.append(json_section("Failed questions", payload["failures"]))
        return sections

    def accept(self, payload: Json, reply: Json) -> Accepted:
        if request := self.request_in(payload, reply):
            return request
        project, module = self.context.project, payload["module"]
        before = self.context.texts(payload["skill"])
        changes = self._changes(reply, before, skill_name(project.name, module))
        written = {path: text for path, text in changes.items() if text is not None}
        files = {path: text for path, text in before.items() if path not in changes} | written
        problems = skill.skill_problems(files, skill_name(project.name, module))
        problems += skill.draft_problems(written, files, small=self._is_small(payload))
        problems += skill.leaked_keys(written, payload["failures"])
        if reply.get("description"):
            problems += skill.description_problems(reply["description"], project.name, module)
        if MAIN_FILE in written and not self.context.settings["guidance"]:
            problems += skill.layout_problems(written[MAIN_FILE])
        users_files = sorted(changes.keys() & before.keys() - project.written(module).keys())
        problems += [f"{path} is the user's own file. Leave it out of `files`." for path in users_files]
        problems += self._name_problems(module, written)
        if problems:
            raise ReplyRefusedError(*problems)
        return Accepted({"files": changes, "version_mismatch": reply.get("version_mismatch") or None})

    def _name_problems(self, module: str, written: dict[str, str]) -> list[str]:
        missing = missing_names(self.context.commit, written, self.context.plan(module)["sources"])
        if not missing:
            return []
        return [
            f"The commit has no {', '.join(code_span(each['text']) for each in missing)}. Use the name that "
            "it has, or cut the claim. Write a name that you only propose, or another library's, without "
            "backticks or call brackets, and an example value in quotation marks."
        ]

    def _is_small(self, payload: Json) -> bool:
        return self.context.plan(payload["module"])["lines"] < skill.SMALL_MODULE_LINES

    def _changes(self, reply: Json, before: dict[str, str], name: str) -> dict[str, str | None]:
        """The files to write, and None for each one to delete."""
        given = {
            item["path"]: "\n".join(item["content"].splitlines()).strip() for item in reply.get("files", [])
        }
        if len(given) != len(reply.get("files", [])):
            raise ReplyRefusedError("A path is in `files` twice. Give each file once.")
        changes = {
            path: f"{text}\n" if text else None for path, text in given.items() if text or path in before
        }
        if not given:
            raise ReplyRefusedError("Give `files`, or ask for source with `need`.")
        if body := changes.get(MAIN_FILE):
            # Code writes the frontmatter, where a model could otherwise grant tools or add hooks.
            fields = json.loads(
                json.dumps(_fields_and_body(before.get(MAIN_FILE, ""))[0], default=str, skipkeys=True)
            )
            description = one_line(reply.get("description") or str(fields.get("description", "")))
            head = frontmatter({**fields, "name": name, "description": description})
            changes[MAIN_FILE] = f"{head}\n{skill.as_plain_text(_fields_and_body(body)[1].lstrip())}"
        return changes


class Repair(Author):
    name = "repair"
    prompt = "deep-code-read/stages/repair.md"


def _fields_and_body(text: str) -> tuple[Json, str]:
    try:
        return split_frontmatter(text, MAIN_FILE)
    except InputError:
        return {}, cut_frontmatter(text)[1]
