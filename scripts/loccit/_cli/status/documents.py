"""The status of what is kept beside a folder's documents: its pack, its tables and its unfinished runs."""

from collections import Counter
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from loccit._answers.table.model.records import Table
from loccit._answers.table.model.store import load_table, table_names
from loccit._answers.table.plan import Plan, Request, is_medical
from loccit._cli.status.kept import WITH_A_MODEL, Kept, Verdict, examined
from loccit._errors import RefusalError
from loccit._pack.model.layout import CONTEXT, INDEX_JSON, MANIFEST
from loccit._pack.stored.open import open_pack
from loccit._pack.use.medical_table import medical_plan
from loccit._program import command
from loccit._store.wording import counted, some_of
from loccit._work.run import RUN_FILE, Run
from loccit._work.workers.drive import DRIVE_LOCK


def packs(folder: Path) -> Iterator[Kept]:
    context = folder / CONTEXT
    if (context / MANIFEST).exists() or (context / INDEX_JSON).exists():
        yield examined("pack", context, partial(_pack, folder), command("build", folder, "--rebuild"))


def _pack(folder: Path) -> Verdict:
    pack = open_pack(folder)
    by_a_model = not pack.imported and pack.run["isolation"] is not None
    build = command("build", folder, *(WITH_A_MODEL if by_a_model else ()))
    if altered := [file for part in (pack, *pack.parts) for file in part.altered()]:
        return Verdict("damaged", f"edited or missing: {some_of(list(dict.fromkeys(altered)))}", build)
    survey = pack.take_survey()
    if drifted := pack.staleness(survey).drifted:
        return Verdict("stale", f"changed, added or gone: {some_of(drifted)}", build)
    if not pack.imported and pack.is_read_otherwise(survey):
        detail = "this release reads some of its files better; following them needs no model"
        return Verdict("stale", detail, command("build", folder))
    files = counted(len(pack.source_hashes), "file")
    if not by_a_model:
        origin = (
            "another tool wrote its notes" if pack.imported else "no model has written or audited its notes"
        )
        return Verdict("unjudged", f"{files}; {origin}", command("build", folder, *WITH_A_MODEL))
    if pack.coverage != "100":
        gaps = counted(len(pack.gaps), "gap")
        return Verdict("partial", f"{files}; {gaps}, listed in INDEX.md", command("verify", folder))
    return Verdict("current", f"{files}; built with coverage 100")


def tables(folder: Path) -> Iterator[Kept]:
    for name in table_names(folder):
        yield examined("table", folder / CONTEXT / "tables" / name, partial(_table, folder, name))


def _table(folder: Path, name: str) -> Verdict:
    root = folder.resolve()
    stored = load_table(root, name) or Table(name, [])
    request = Request(stored.columns, name, None, stored.include, stored.exclude, as_of=stored.as_of)
    plan = medical_plan(root, request) if is_medical(root) else Plan(root, request)
    fill = command("table", folder, "--name", name, *WITH_A_MODEL)
    if changed := _changed_rows(stored, plan):
        return Verdict("stale", f"changed, added or gone: {some_of(changed)}", fill)
    size = f"{counted(len(stored.rows), 'row')} by {counted(len(stored.columns), 'column')}"
    states = Counter(cell.state for _, _, cell in stored.cells())
    if unjudged := states["unjudged"] + stored.not_tried * len(stored.columns):
        return Verdict("unjudged", f"{size}; no model has seen {counted(unjudged, 'cell')}", fill)
    if states["unread"]:
        can_be_asked = bool(plan.draft()[1])
        step = fill if can_be_asked else command("table", folder, "--name", name)
        return Verdict("partial", f"{size}; {counted(states['unread'], 'cell')} unread", step)
    marked = sum(cell.review for _, _, cell in stored.cells())
    return Verdict("current", f"{size}; {counted(marked, 'cell')} marked for review")


def _changed_rows(stored: Table, plan: Plan) -> list[str]:
    then = {row.path: row.basis for row in stored.rows}
    now = {subject.path: subject.basis for subject in plan.subjects}
    added = sorted(now.keys() - then.keys())
    changed = [path for path in then if now.get(path) != then[path]]
    # A trial gives most files no row, and does not record which.
    changed += added if len(added) > stored.not_tried else []
    return list(dict.fromkeys([*changed, *(plan.kin.unstudied if stored.as_of else ())]))


def runs(folder: Path) -> Iterator[Kept]:
    patterns = (f"{CONTEXT}/.tmp-*/{RUN_FILE}", f"{CONTEXT}/.tmp-*/*/{RUN_FILE}")
    for file in sorted(file for pattern in patterns for file in folder.glob(pattern)):
        yield examined("run", file.parent, partial(unfinished_run, file.parent))


def unfinished_run(folder: Path) -> Verdict:
    run = Run(folder)
    accepted = sum(order.state == "accepted" for order in run.orders())
    detail = f"a {run.workflow} run, begun {run.started_at}, with {counted(accepted, 'order')} answered"
    if _is_driven(run):
        return Verdict("unfinished", f"{detail}; a command is working on it now")
    return Verdict("unfinished", detail, command("order", "run", folder, *WITH_A_MODEL))


def _is_driven(run: Run) -> bool:
    try:
        with run.holding(DRIVE_LOCK, wait=0):
            return False
    except RefusalError:
        return True
