"""`plan context`: gather every input, then write one file."""

from itertools import permutations
from typing import NamedTuple

from loccit._errors import RefusalError
from loccit._plan.context.carried import NOTHING_CARRIED, Carried, carried_from
from loccit._plan.context.correlate import Candidate, confirmed_slugs, correlation_question, rank_pool
from loccit._plan.context.inherit import Inheritance, inherit
from loccit._plan.context.kept import KeptSet, read_kept_set
from loccit._plan.context.render import ContextParts, render_context, render_partial
from loccit._plan.context.staleness import SCHEMA_VERSION
from loccit._plan.context.subprojects import Subprojects, phase_subprojects, testing_requirements
from loccit._plan.context.target import Answers, Target, resolve
from loccit._plan.context.ui import (
    CANCELLED,
    UiSection,
    digest,
    placeholder,
    read_inventory,
    ui_question,
    ui_signal,
)
from loccit._plan.inputs.artifacts import NON_UI, Artifact
from loccit._plan.inputs.decisions_docs import DecisionsDoc, DecisionsLibrary
from loccit._plan.inputs.project import PlanningProject, WorkFolder
from loccit._plan.inputs.words import contains, fold
from loccit._plan.stops import AbortError, UnansweredError, by_hand
from loccit._store.files import Json, confined, require_version, write_atomic


class Consolidated(NamedTuple):
    context: ContextParts
    text: str
    pool: list[Candidate]
    correlated: list[str]
    discarded: list[str]

    @property
    def decision_counts(self) -> dict[str, int]:
        # A superseded decision's status goes on to name its successor.
        statuses = [td.status.partition("-")[0] for td in self.context.kept.decisions]
        return {status: statuses.count(status) for status in ("decided", "pending", "superseded")}

    @property
    def next_command(self) -> str:
        return f"/plan-validate {self.context.target.argument}"

    def as_json(self) -> Json:
        target, kept, inheritance = self.context.target, self.context.kept, self.context.inheritance
        return {
            "path": target.folder.context,
            "kind": target.folder.kind,
            "name": target.folder.name,
            "slug": target.folder.slug,
            "decisions": self.decision_counts,
            "kept": [doc.path for doc in kept.docs],
            "trace": [row._asdict() for row in kept.trace],
            "inherited_from": [folder.name for folder in inheritance.folders],
            "candidates": [candidate._asdict() for candidate in self.pool],
            "correlated": self.correlated,
            "ui": self.context.ui.state,
            "sources": list(dict.fromkeys(source.path for source in self.context.sources)),
            "discarded_rows": self.discarded,
            "next": self.next_command,
        }


def consolidate(
    project: PlanningProject, argument: str, answers: Answers, *, write: bool = True
) -> Consolidated:
    if answers.ui == "cancel":
        raise AbortError(CANCELLED)
    library = DecisionsLibrary(project)
    target = resolve(library, argument, answers)
    folder = target.folder
    carried = _carried_over(project, folder)

    signal = ui_signal(target)
    has_inventory = project.exists(folder.inventory)
    needs_answer = signal is not None and not has_inventory
    if needs_answer and answers.ui == "inventory":
        raise _stop_for_inventory(project, target, carried, write)
    if has_inventory and signal is None:
        project.warn(folder.inventory, 1, "not digested, because nothing in the scope suggests UI work.")

    # Everything that can abort comes before the questions, so that no answer is given in vain.
    inventory = read_inventory(project, target) if signal and has_inventory else None
    kept = read_kept_set(library, folder)
    if target.phase:
        _warn_of_loose_coverage(project, target.phase.bullets, kept)
    inheritance = inherit(library, folder, target.doc)
    pool = rank_pool(library, target)
    slugs = confirmed_slugs(pool, answers)
    questions = []
    if signal and needs_answer and answers.ui is None:
        questions.append(ui_question(target, signal))
    if slugs is None:
        questions.append(correlation_question(target, pool))
    if questions or slugs is None:
        raise UnansweredError(*questions)

    correlated = [doc for doc in library.docs() if doc.slug in slugs]
    details = _inherited_details(project, kept, inheritance, correlated)
    if inventory:
        ui = digest(project, target, inventory, inheritance.folders)
    elif signal:
        # An inventory that vanished before it was read counts as deferred, whatever the answer was.
        ui = placeholder(target, logic_only=answers.ui == "logic-only" and not has_inventory)
    else:
        ui = UiSection("omitted")
    subprojects = phase_subprojects(project, target.phase) if target.phase else Subprojects([], [])
    testing = testing_requirements(
        project, subprojects, [target.scope, *(doc.source.text for doc in kept.docs)]
    )
    sources = [
        *(doc.source for doc in kept.docs + correlated),
        *inheritance.sources,
        *testing.sources,
        *ui.sources,
    ]
    if target.plan:
        sources.insert(0, target.plan.source)
    context = ContextParts(target, kept, inheritance, details, subprojects, ui, testing, sources, carried)
    text = render_context(context)
    if write:
        _write(project, target, text)
    return Consolidated(context, text, pool, slugs, carried.discarded)


def _inherited_details(
    project: PlanningProject, kept: KeptSet, inheritance: Inheritance, correlated: list[DecisionsDoc]
) -> list[str]:
    """The decisions from outside the kept set, each given once."""
    chosen = {
        td.ref: td.detail() for doc in correlated for td in doc.consume(project) if td.status == "decided"
    }
    current = {td.ref for td in kept.decisions}
    return [
        *(detail for ref, detail in inheritance.details.items() if ref not in current),
        *inheritance.library_refs,
        *(detail for ref, detail in chosen.items() if ref not in inheritance.details),
    ]


def _warn_of_loose_coverage(project: PlanningProject, bullets: list[str], kept: KeptSet) -> None:
    """Coverage goes by containment, so a TD on "Login with a code" would hide that "Login" has none."""
    for doc in kept.docs:
        for td in doc.decisions:
            covered = [bullet for bullet in bullets if contains(td.capability, bullet)]
            for short, long in permutations(covered, 2):
                rest = fold(td.capability).replace(fold(long), "")
                if fold(short) != fold(long) and contains(long, short) and not contains(rest, short):
                    message = f"{td.ref} is listed as covering {short!r}, but names only {long!r}."
                    project.warn(doc.path, td.line, f"{message} Reword one bullet if it does not cover both.")


def _carried_over(project: PlanningProject, folder: WorkFolder) -> Carried:
    """What later stages added to the context that is about to be replaced."""
    previous = Artifact.at(project, folder.context)
    if previous is None or not previous.source.text.strip():
        return NOTHING_CARRIED
    if not previous.is_context:
        raise RefusalError(f"{previous.path} was not written by /plan-context. Move it away, then run again.")
    require_version(previous.header.fields, SCHEMA_VERSION, previous.path)
    return carried_from(previous)


def discarded_notice(rows: list[str]) -> list[str]:
    return [f"Discarded from `## {NON_UI}`:", *rows] if rows else []


def _stop_for_inventory(
    project: PlanningProject, target: Target, carried: Carried, write: bool
) -> AbortError:
    folder = target.folder
    name = folder.slug if folder.number is None else f"{folder.number:02}"
    lines = [
        f"Run /screen-inventory {name} first, then rerun /plan-context {target.argument}.",
        by_hand(folder.inventory, "inventory"),
    ]
    if folder.number is not None or not write:
        return AbortError("\n".join(lines))
    _write(project, target, render_partial(target, carried))
    lines = [f"Wrote {folder.context} with the scope alone.", *discarded_notice(carried.discarded), *lines]
    return AbortError("\n".join(lines), written=folder.context)


def _write(project: PlanningProject, target: Target, text: str) -> None:
    # One atomic replacement of one file needs no lock, and a lock file would litter docs/.
    write_atomic(confined(project.root, target.folder.context), text)
    if project.exists(validation := target.folder.file("validation.md")):
        message = f"now stale, because the context was recreated. Run /plan-validate {target.argument}."
        project.warn(validation, 1, message)
