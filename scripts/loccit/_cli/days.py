"""The option that names the day on which terms are wanted."""

from datetime import datetime

import click


def _as_day(_context: click.Context, _parameter: click.Parameter, moment: datetime | None) -> str | None:
    return moment.date().isoformat() if moment else None


as_of_option = click.option(
    "--as-of",
    # 03/04/2025 could be either of two days, so it is not among them.
    type=click.DateTime(["%Y-%m-%d", "%Y/%m/%d", "%d %B %Y", "%d %b %Y", "%B %d, %Y", "%b %d, %Y"]),
    callback=_as_day,
    metavar="DATE",
    help="Give the terms in force on this day, such as 2025-03-01.  [default: today]",
)
