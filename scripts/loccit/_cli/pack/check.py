"""`loccit verify`, `validate` and `audit-links`."""

from collections.abc import Iterable
from pathlib import Path

import click

from loccit._cli.output import finish, json_option, warn
from loccit._errors import InputError
from loccit._evidence.finding import Finding
from loccit._pack.model.row import Row
from loccit._pack.stored.open import NoPackError, Pack, open_pack
from loccit._pack.stored.validate import audit_links as check_links
from loccit._pack.stored.validate import validate as validate_path
from loccit._pack.stored.verify import finding_line
from loccit._pack.stored.verify import verify as verify_pack
from loccit._sources.folder.activity import reported_to
from loccit._store.files import Json


def _open(folder: Path) -> Pack:
    try:
        return open_pack(folder)
    except NoPackError as error:
        raise InputError(str(error)) from None


def _row_line(row: Row) -> str:
    return f"  {'✓' if row.passed else '✗'} {row.number:>2} {row.title}: {row.summary}"


def _conclude(as_json: bool, findings: list[Finding], fields: Json, lines: Iterable[str]) -> None:
    listed = [finding.json_fields("check", "path", "message") for finding in findings]
    result = {"ok": not findings, **fields, "findings": listed}
    verdict = f"{len(findings)} findings:" if findings else "No findings."
    finish(
        as_json,
        result,
        [verdict, *(f"  {finding_line(finding)}" for finding in findings), *lines],
        int(bool(findings)),
    )


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--require-full", is_flag=True, help="Fail unless coverage is 100.")
@json_option
def verify(folder: Path, require_full: bool, as_json: bool) -> None:
    """Derive the coverage of FOLDER's pack again from the sources and the evidence. Writes nothing.

    Exits 0 for an intact pack that states its coverage truthfully, even a partial one.
    """
    pack = _open(folder)
    with reported_to(warn):
        result = verify_pack(pack, require_full=require_full)
    origin = "producer-reported" if pack.imported else "derived"
    lines = [
        f"Coverage: {'100%' if result.coverage == '100' else 'partial'} ({origin})",
        *result.staleness.lines(),
    ]
    if result.rows:
        lines += ["Checked by code", *(_row_line(row) for row in result.rows if not row.judged)]
        lines += ["Judged by a model", *(_row_line(row) for row in result.rows if row.judged)]
    lines += [f"Gap: {gap}" for gap in pack.gaps if pack.imported]
    if result.staleness.warning:
        warn(result.staleness.warning)
    fields = {
        "coverage": result.coverage,
        "coverage_source": origin,
        "gaps": pack.gaps,
        "staleness": result.staleness.to_json(),
        "rows": [row.to_json() for row in result.rows],
    }
    _conclude(as_json, result.findings, fields, lines)


@click.command()
@click.argument("path", type=click.Path(path_type=Path))
@json_option
def validate(path: Path, as_json: bool) -> None:
    """Check the pack of the folder PATH, or the one stored file PATH, against the schemas."""
    _conclude(as_json, validate_path(path), {}, [])


@click.command("audit-links")
@click.argument("folder", type=click.Path(path_type=Path))
@json_option
def audit_links(folder: Path, as_json: bool) -> None:
    """Check that every link and citation in FOLDER's pack leads somewhere."""
    checked, findings = check_links(_open(folder))
    _conclude(as_json, findings, {"checked": checked}, [f"Links and citations checked: {checked}"])
