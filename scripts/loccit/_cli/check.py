"""`loccit check`."""

import sys
from pathlib import Path

import click

from loccit._answers.check.checker import orders_needed
from loccit._answers.check.drafts.inputs import medical_folder
from loccit._answers.check.drafts.workflow import Check, CheckWorkflow
from loccit._cli.estimates import estimate_option, print_estimate, require_acceptance, yes_option
from loccit._cli.output import json_option
from loccit._cli.workers import WorkerChoice, print_finished, run_workflow, worker_options
from loccit._errors import InputError
from loccit._sources.limits import TEXT_BYTES
from loccit._work.render import CHARACTERS_PER_TOKEN
from loccit._work.run import RUN_FILE

_PATH = click.Path(path_type=Path)


@click.command()
@click.argument("draft", type=click.Path(path_type=Path, allow_dash=True))
@click.argument("more", nargs=-1, type=_PATH, metavar="")
@click.option("--against", multiple=True, required=True, type=_PATH, help="A source, or a folder of them.")
@click.option(
    "--output",
    type=_PATH,
    help="Write a report (.md), a review page (.html), or a Word draft with comments (.docx).",
)
@estimate_option
@yes_option
@worker_options()
@json_option
def check(
    draft: Path,
    more: tuple[Path, ...],
    against: tuple[Path, ...],
    output: Path | None,
    only_estimate: bool,
    yes: bool,
    worker: WorkerChoice,
    as_json: bool,
) -> None:
    """Check every statement of DRAFT (- for standard input) against its sources.

    Code checks quotations, figures and citations. With --worker, a model also judges what each statement
    means; without one, no statement passes. --against repeats, and takes several paths. DRAFT is never
    changed.
    """
    is_piped = str(draft) == "-"
    piped = sys.stdin.buffer.read(TEXT_BYTES + 1) if is_piped else b""
    request = Check(None if is_piped else draft, [*against, *more], output, piped)
    if medical := medical_folder([*request.against, *([] if is_piped else [draft])]):
        if worker.name == "host":
            raise InputError(
                f"The pack of {medical} is medical, and a conversation's transcript would store whole "
                "orders. Use --worker claude."
            )
        _keep_private(request, medical)
    request.require_usable_output()
    if worker.name == "extractive" and not only_estimate:
        print_finished(request.by_code(), as_json)
    elif _is_agreed(request, worker, only_estimate=only_estimate, yes=yes, as_json=as_json):
        run_workflow(CheckWorkflow.start(request), worker, as_json)


def _keep_private(request: Check, folder: Path) -> None:
    from loccit._pack.privacy.masking import Privacy
    from loccit._pack.stored.open import open_pack

    pack = open_pack(folder)
    privacy = pack.redactor if isinstance(pack.redactor, Privacy) else Privacy(pack.settings)
    # It must be set before the sources are read, or their text would be cached.
    request.mask = privacy.mask
    sources = request.gathered.sources
    privacy.study_names([request.draft.name, *sources.volumes, *sources.unreadable])
    for volume in sources.volumes.values():
        privacy.study(volume)


def _is_agreed(
    request: Check, worker: WorkerChoice, *, only_estimate: bool, yes: bool, as_json: bool
) -> bool:
    if not only_estimate and not request.mask and (request.run_folder() / RUN_FILE).exists():
        return True
    statements, sources = request.draft.statements, request.gathered.sources
    orders, characters = orders_needed(statements, sources)
    tokens = characters // CHARACTERS_PER_TOKEN
    all_tokens = sum(len(volume.document.text) for volume in sources.volumes.values()) // CHARACTERS_PER_TOKEN
    estimate = (
        f"Estimate: {len(statements):,} statements, about {orders} orders and {tokens:,} tokens to read. "
        f"Statements that stay unsettled may add a reading of all sources, {all_tokens:,} tokens."
    )
    if only_estimate:
        figures = {
            "statements": len(statements),
            "orders": orders,
            "tokens": tokens,
            "all_sources": all_tokens,
        }
        print_estimate({"estimate": figures}, estimate, worker, as_json)
        return False
    require_acceptance(estimate, worker, as_json, yes=yes or not orders)
    return True
