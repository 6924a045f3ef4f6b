"""What the stages and the loop share of one run, and how an order is followed to its answer."""

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import cast

from loccit._code_read.records.stored import Hashes, Plan, Settings
from loccit._code_read.repo.commit import HEAD_BYTES, PRIVATE_FOLDER, Commit
from loccit._code_read.repo.project import Project, read_stored
from loccit._code_read.stages.material import Budget, Reading, json_section
from loccit._errors import InputError
from loccit._sources.text import decode_text, looks_like_text
from loccit._store.files import Json, confined, read_versioned, sha256_of, write_atomic, write_json
from loccit._work.order import Order
from loccit._work.run import Run, wait_for
from loccit._work.workflow import Accepted, ReplyRefusedError, Section, Stage

WORKFLOW = "code-read"
# Beside the modules' records. No module is called this, while a shop may well have one called `orders`.
ORDERS_FOLDER = "_run"
MOST_REQUESTS = 2


class BlockedError(Exception):
    """A module cannot go on. The message is shown to the user, so it holds no key."""


def settings_of(run: Run) -> Settings:
    return cast(Settings, run.settings)


class RunContext:
    def __init__(self, run: Run) -> None:
        self.run = run
        self.settings = settings_of(run)
        self.folder = run.folder.resolve().parent
        self.run_id = self.folder.name
        if self.folder.parent.parent.name != PRIVATE_FOLDER:
            raise InputError(f"{run.folder} was moved out of its {PRIVATE_FOLDER} folder. Move it back.")
        self.project = Project(self.folder.parents[2], self.folder.parent.name)
        self.budget = Budget(self.settings["order_size"])
        self._plans: dict[str, Plan] = {}

    @cached_property
    def commit(self) -> Commit:
        return Commit(self.project.repository_folder, self.settings["commit"])

    def path(self, module: str, name: str) -> Path:
        return confined(self.folder, f"{module}/{name}")

    def plan(self, module: str) -> Plan:
        if module not in self._plans:
            self._plans[module] = cast(Plan, read_stored(self.path(module, "plan.json"), "plan"))
        return self._plans[module]

    def observe(self, module: str, name: str, look: Callable[[], Json]) -> Json:
        """What `look` found the first time. The skill's folder may change, but a replay must not."""
        path = self.path(module, f"observed/{name}.json")
        if not path.exists():
            write_json(path, {"schema_version": 1, **look()})
        return read_versioned(path)

    def freeze(self, module: str | None) -> Hashes:
        """Keep a copy of a skill's files as they are now, so that every order shows exactly these."""
        hashes = {}
        for name, data in self.project.read_skill(module).items():
            hashes[name] = sha256_of(data)
            if not self._frozen(hashes[name]).exists():
                write_atomic(self._frozen(hashes[name]), data)
        return hashes

    def texts(self, hashes: Mapping[str, str]) -> dict[str, str]:
        texts = {}
        for name in sorted(hashes, key=lambda name: (name != "SKILL.md", name)):
            data = self._frozen(hashes[name]).read_bytes()
            if sha256_of(data) != hashes[name]:
                raise InputError(f"{self._frozen(hashes[name])} was changed. Run again with --redo.")
            texts[name] = decode_text(data).text if looks_like_text(data[:HEAD_BYTES]) else "(not text)"
        return texts

    def _frozen(self, digest: str) -> Path:
        return confined(self.run.folder, f"frozen/{digest}")

    def consult(self, stage: str, payload: Json, log: Callable[[Order], None]) -> Order:
        """The settled order for a job. A request for files leads to the same job with those files."""
        requests: list[list[str]] = []
        while True:
            order = self.run.order(stage, {**payload, "requests": list(requests)})
            wait_for([order])
            log(order)
            if "need" not in order.result:
                return order
            requests.append(order.result["need"])


class CodeStage(Stage):
    def __init__(self, context: RunContext) -> None:
        self.context = context


class SourceStage(CodeStage):
    """A stage that sees source, and may ask for more files of the commit in place of an answer."""

    def job(self, payload: Json, **details: object) -> Section:
        settings, plan = self.context.settings, self.context.plan(payload["module"])
        job: Json = {
            "project": self.context.project.name,
            "module": plan["module"],
            "module_dir": plan["path"],
        }
        job |= {"ref": settings["ref"], "commit": settings["commit"], **details}
        if "requests" in payload:
            job["requests_left"] = MOST_REQUESTS - len(payload["requests"])
        return json_section("Job", job)

    def reading(self, payload: Json) -> Reading:
        return Reading(self.context.commit, list(self.context.plan(payload["module"])["sources"]))

    def source(self, payload: Json, reading: Reading) -> list[Section]:
        """`reading`, filled up with the module, the files around it and those asked for."""
        budget, related = self.context.budget, self.context.plan(payload["module"])["related"]
        reading.add_module(budget, [payload["round"], payload.get("mode")])
        reading.add_requested([path for need in reversed(payload["requests"]) for path in need], budget)
        reading.add_files(related, budget.related)
        return list(reading.sections(related))

    def request_in(self, payload: Json, reply: Json) -> Accepted | None:
        """The request for files, if that is all that `reply` holds."""
        if not reply.get("need") or any(value for key, value in reply.items() if key != "need"):
            return None
        if len(payload["requests"]) >= MOST_REQUESTS:
            raise ReplyRefusedError("No requests for files are left. Answer from the source shown.")
        return Accepted({"need": reply["need"]})


def require_ids(items: list[Json], expected: list[str], key: str = "id") -> None:
    """Refuse a reply that does not have exactly one entry for each of `expected`."""
    given = [item[key] for item in items]
    faults = {
        "Missing": [name for name in expected if name not in given],
        "Given twice": [name for name in expected if given.count(name) > 1],
        "Unknown": [name for name in given if name not in expected],
    }
    if reasons := [f"{label}: {', '.join(names)}." for label, names in faults.items() if names]:
        raise ReplyRefusedError(*reasons, f"Give exactly one entry for each {key}.")


def last_refusal(order: Order) -> str:
    return f"{len(order.attempts)} replies to {order.id} were refused; the reasons are in the record"
