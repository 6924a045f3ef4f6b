"""`loccit review`."""

import math
from pathlib import Path

import click

from loccit._cli.output import finish, json_option, warn
from loccit._pack.review.write import MEGABYTE, write_review
from loccit._review.images import DEFAULT_BUDGET
from loccit._review.records import HOLDS_SOURCES
from loccit._sources.folder.activity import reported_to

_MOST_MEGABYTES = 200


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--open", "show", is_flag=True, help="Show the page in your browser.")
@click.option(
    "--image-budget",
    type=click.FloatRange(0, _MOST_MEGABYTES),
    default=DEFAULT_BUDGET // MEGABYTE,
    show_default=True,
    metavar="MB",
    help="The most that images of PDF pages may add to the page; 0 for none.",
)
@json_option
def review(folder: Path, show: bool, image_budget: float, as_json: bool) -> None:
    """Write FOLDER/.context/review.html, which shows each claim beside its source.

    The page is one file that works offline. Unless the pack is medical, it contains the sources' text.
    """
    if math.isnan(image_budget):
        raise click.BadParameter(f"give a number from 0 to {_MOST_MEGABYTES}.", param_hint="--image-budget")
    with reported_to(warn):
        page = write_review(folder, int(image_budget * MEGABYTE), warn)
    if page["contains_source_text"]:
        warn(HOLDS_SOURCES)
    if changed := page["changed_sources"]:
        warn(f"Sources changed since the build: {len(changed)}. The page marks them; build to catch up.")
    if page["page_images_left_out"] and image_budget:
        warn(
            f"PDF pages without an image: {page['page_images_left_out']}. Their text is shown, with the "
            f"reason. --image-budget is {image_budget:g} MB."
        )
    if show:
        import webbrowser

        if not webbrowser.open(Path(page["path"]).as_uri()):
            warn("No browser was found. Open the file yourself.")
    finish(as_json, page, page["path"])
