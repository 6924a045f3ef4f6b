"""The index skill. A model writes the purposes and the scenarios; code writes the rest."""

from collections.abc import Iterator, Sequence

from loccit._code_read.records.skill import MAIN_FILE, defused
from loccit._code_read.records.standing import Standing
from loccit._code_read.records.stored import Hashes, Settings
from loccit._code_read.repo.commit import short_sha
from loccit._code_read.repo.names import skill_name
from loccit._code_read.repo.project import Notify
from loccit._code_read.stages.context import CodeStage, RunContext, require_ids
from loccit._code_read.stages.material import json_section, skill_sections
from loccit._code_read.stages.writing import guidance_sections
from loccit._errors import RefusalError
from loccit._store.clock import timestamp
from loccit._store.files import Json, fingerprint, sha256_of, write_atomic
from loccit._store.markdown import code_span, escape, frontmatter, link, shorten, table
from loccit._store.wording import some_of
from loccit._work.order import Order
from loccit._work.run import wait_for
from loccit._work.workflow import Accepted, ReplyRefusedError, Section

_MOST_UNREAD = 10
_LONGEST_TITLE, _LONGEST_NAME, _LONGEST_REFUSAL = 60, 200, 300


class Index(CodeStage):
    name = "index"
    prompt = "deep-code-read/stages/index.md"
    schema = "replies/code-index"

    def material(self, payload: Json) -> Sequence[Section]:
        job = {"project": self.context.project.name, "describe": list(payload["skills"])}
        files = {
            f"{module}/{name}": text
            for module, hashes in payload["skills"].items()
            for name, text in self.context.texts(hashes).items()
        }
        drafts = [self.context.run.load(order_id).result for order_id in payload["drafts"]]
        sections = [
            json_section("Job", {**job, "depends_on": payload["graph"]}),
            *guidance_sections(self.context.settings),
            *skill_sections(files, with_numbers=False),
        ]
        if drafts:
            sections.append(json_section("Drafts from groups of skills", drafts))
        return sections

    def accept(self, payload: Json, reply: Json) -> Accepted:
        require_ids(reply["modules"], list(payload["skills"]), "name")
        graph, problems = payload["graph"], []
        for scenario in reply["scenarios"]:
            crossed = {step["module"] for step in scenario["steps"]}
            if unknown := sorted(crossed - graph.keys()):
                problems.append(f"{', '.join(unknown)} is not in `depends_on`. Name only those modules.")
            elif len(crossed) < 2:
                problems.append(
                    f"{shorten(scenario['title'], _LONGEST_TITLE)!r} crosses no two modules. Leave it out."
                )
        connected = any(set(needs) & graph.keys() for needs in graph.values())
        if connected and payload["last"] and not reply["scenarios"]:
            problems.append("These modules depend on each other. Give at least one scenario.")
        if problems:
            raise ReplyRefusedError(*problems)
        return Accepted(reply)


def withdraw_outdated_index(context: RunContext, states: dict[str, Standing], notify: Notify) -> None:
    """An index must not call a skill verified that has since been rewritten or has failed."""
    project = context.project
    listed = project.ledger["indexed"]
    if any(name not in states or _claim(states[name]) != claim for name, claim in listed.items()):
        _keep_edited_index(context, notify)
        project.ledger["indexed"] = {}
        project.write_skill(None, {MAIN_FILE: None})


def write_index(context: RunContext, states: dict[str, Standing], notify: Notify) -> None:
    project = context.project
    skills = {name: context.freeze(name) for name in states}
    drafts = _ask(context, skills)
    purposes = {item["name"]: item["purpose"] for order in drafts for item in order.result["modules"]}
    claims = {name: _claim(state) for name, state in states.items()}
    # The time is kept, so that a replay writes the same index.
    observed = context.observe("_index", fingerprint([drafts[-1].id, claims]), lambda: {"at": timestamp()})
    moment = observed["at"]
    text = "\n".join(_lines(context, states, purposes, drafts[-1].result["scenarios"], moment)) + "\n"
    is_there = (project.skill_folder(None) / MAIN_FILE).exists()
    if project.written(None).get(MAIN_FILE) != sha256_of(text) or not is_there:
        _keep_edited_index(context, notify)
        project.ledger["indexed"] = claims
        project.write_skill(None, {MAIN_FILE: text})


def _claim(state: Standing) -> str:
    return fingerprint([state["status"], state["commit"], state["files"]])


def _keep_edited_index(context: RunContext, notify: Notify) -> None:
    data, ours = context.project.read_skill(None).get(MAIN_FILE), context.project.written(None)
    if data is not None and MAIN_FILE in ours and sha256_of(data) != ours[MAIN_FILE]:
        copy = context.path("_index", f"edited-{sha256_of(data)[:8]}.md")
        write_atomic(copy, data)
        notify(f"The index had been edited by hand and is stale. That version is kept as {copy}.")


def _ask(context: RunContext, skills: dict[str, Hashes]) -> list[Order]:
    """Skills that one order cannot hold are read in groups, and a last order joins the groups' drafts."""
    groups: list[dict[str, Hashes]] = []
    room = 0
    for name, hashes in skills.items():
        size = sum(map(len, context.texts(hashes).values()))
        if size > room:
            groups.append({})
            room = context.budget.total
        groups[-1][name] = hashes
        room -= size
    graph = {name: context.settings["graph"].get(name, []) for name in skills}
    orders = _answered(
        context, [{"skills": g, "drafts": [], "last": len(groups) == 1} for g in groups], graph
    )
    if len(groups) > 1:
        orders += _answered(context, [{"skills": {}, "drafts": [o.id for o in orders], "last": True}], graph)
    return orders


def _answered(context: RunContext, jobs: list[Json], graph: dict[str, list[str]]) -> list[Order]:
    asked = {"graph": graph, "try": context.settings["index_try"]}
    orders = [context.run.order("index", {**job, **asked}) for job in jobs]
    wait_for(orders)
    if failed := [order for order in orders if not order.accepted]:
        raise RefusalError(
            f"The index was not written, because every reply to {failed[0].id} was refused: "
            f"{shorten(' '.join(failed[0].refusal), _LONGEST_REFUSAL)} "
            "The module skills are kept; run `code read` again."
        )
    return orders


def _lines(
    context: RunContext,
    states: dict[str, Standing],
    purposes: dict[str, str],
    scenarios: list[Json],
    moment: str,
) -> Iterator[str]:
    project, settings = context.project, context.settings
    description = (
        f"Use when working with {project.name} codebase and you need module knowledge, design logic or "
        f"modification guides (generated from {shorten(settings['ref'], _LONGEST_NAME)})"
    )
    yield frontmatter({"name": skill_name(project.name), "description": description})
    body = [f"# {project.name}", "", *_provenance(context, moment), "", "## Modules", ""]
    rows = (
        [link(name, f"../{state['skill']}/{MAIN_FILE}"), _status(state, settings), escape(purposes[name])]
        for name, state in states.items()
    )
    body += table(("Module", "Status", "Purpose"), rows)
    body += [
        "",
        "`verified` means that a closed-book exam of sampled questions was passed from that skill at that "
        "commit. It does not mean that the skill covers everything.",
        *("", "## Dependencies", ""),
    ]
    for name in states:
        body.append(_dependencies(name, states, settings))
    body += [*_unread(states), "", "## Cross-module scenarios"]
    for scenario in scenarios:
        steps = enumerate(scenario["steps"], 1)
        body += ["", f"### {escape(scenario['title'])}", ""]
        body += [f"{number}. **{step['module']}**: {escape(step['action'])}" for number, step in steps]
    if not scenarios:
        body += ["", "None is described here."]
    yield defused("\n".join(body))


def _dependencies(name: str, states: dict[str, Standing], settings: Settings) -> str:
    needs = ", ".join(
        need if need in states else f"{need} (no skill)" for need in settings["graph"].get(name, [])
    )
    if name not in settings.get("untraced", []):
        return f"- {name} imports {needs or 'no other module'}."
    known = f" imports {needs}, and" if needs else ""
    return f"- {name}{known} has code whose imports were not traced."


def _provenance(context: RunContext, moment: str) -> list[str]:
    ledger, settings = context.project.ledger, context.settings
    if ledger["source"]:
        source = code_span(ledger["source"])
    else:
        source = f"{code_span(ledger['repository'] or '')}, from the folder that holds the skills"
    return [
        f"- Source: {source}",
        f"- Version: {code_span(settings['ref'])}, commit `{settings['commit']}`",
        f"- Tracked branch: {code_span(settings['tracked_branch'])}",
        f"- Generated: {moment}",
    ]


def _unread(states: dict[str, Standing]) -> list[str]:
    """The records stay private, so only the index can tell a later reader what the skills never saw."""
    rows = []
    for name, state in states.items():
        files = [
            f"{code_span(shorten(file['path'], _LONGEST_NAME))} ({file['reason']})"
            for file in state["unread"]
        ]
        if files:
            rows.append(f"- {name}: {some_of(files, _MOST_UNREAD)}")
    return ["", "## Files that were not read", "", *rows] if rows else []


def _status(state: Standing, settings: Settings) -> str:
    older = "" if state["commit"] == settings["commit"] else f" at `{short_sha(state['commit'])}`"
    return f"`{state['status']}`{older}"
