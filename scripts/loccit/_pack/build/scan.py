"""What a build would read and skip."""

from dataclasses import replace
from typing import NamedTuple

from loccit._errors import LoccitError
from loccit._pack.build.plan import Request, settings_for
from loccit._pack.folder.domain_inference import infer_domain
from loccit._pack.folder.estimate import estimate
from loccit._pack.folder.listing import inventory_fields, source_entry
from loccit._pack.model import layout
from loccit._pack.model.domains import domain_line
from loccit._pack.model.settings import MAX_FILES, Settings
from loccit._pack.privacy.names import file_names, survey_for
from loccit._pack.privacy.policy import policy_lines
from loccit._pack.stored.open import find_pack
from loccit._store.files import Json
from loccit._store.markdown import one_line

_MOST_FILES_LISTED = 40


class Scan(NamedTuple):
    # Complete, for --json.
    result: Json
    lines: list[str]
    warnings: list[str]


def scan_folder(request: Request, *, brief: bool = False) -> Scan:
    root, pack, warnings = layout.source_folder(request.folder), None, []
    try:
        pack = find_pack(root)
    except LoccitError as error:
        warnings.append(str(error))
    settings = settings_for(request, root, pack.settings if pack else Settings())
    # The lists give the names on disk, also of a medical folder.
    survey = survey_for(root, replace(settings, domain=None))
    names = file_names((source.path, source.sha256) for source in survey.sources)
    is_inferred = request.domain is None and not pack
    domain = infer_domain(root, survey.inventory) if is_inferred else settings.domain
    inventory, cost = survey.inventory, estimate(root, survey.inventory.files)
    is_medical = domain == "medical"
    in_pack = [replace(s, path=names[s.path]) for s in survey.sources] if is_medical else survey.sources
    as_built = in_pack if pack and pack.settings.medical else survey.sources
    staleness = pack.staleness(replace(survey, sources=as_built)) if pack else None
    sources = [
        source_entry(s) | ({"name_in_pack": names[s.path]} if is_medical else {}) for s in survey.sources
    ]
    result = {
        "source_files": sources,
        **inventory_fields(survey),
        "estimate": cost.to_json(),
        "domain": domain,
        "staleness": staleness and {**staleness.to_json(), "changed_files": staleness.drifted},
    }
    lines = [*(staleness.lines() if staleness else ["No pack yet."]), *cost.lines()]
    lines.append(domain_line(domain, is_inferred=is_inferred))
    if is_medical and not (pack and pack.settings.medical):
        lines += policy_lines(replaces_a_pack=bool(pack))
    if cost.files > MAX_FILES:
        lines.append(
            f"That is over the {MAX_FILES} files of one pack: narrow the scope, or build with --split."
        )
    groups = {
        "Changed since the build": staleness.drifted if staleness else [],
        "Skipped": [f"{source.path}: {source.skipped}" for source in survey.sources if source.skipped],
        "Refused symlinks": [f"{link.path}: {link.reason}" for link in inventory.skipped_symlinks],
        "Hardlinked from outside": [source.path for source in survey.linked_outside],
        "Earlier output": inventory.prior_run_artifacts,
        "Excluded": [f"{entry.path}: {entry.reason}" for entry in inventory.excluded],
        "To read": [
            f"{named.path if is_medical else (s.sha256 or '')[:12]}  {s.path}"
            for s, named in zip(survey.sources, in_pack, strict=True)
            if not s.skipped
        ],
    }
    for title, entries in groups.items():
        if entries:
            lines.append(f"{title} ({len(entries)})")
        if not brief:
            lines += _listed(entries)
    return Scan(result, lines, warnings + inventory.warnings)


def _listed(entries: list[str]) -> list[str]:
    lines = [f"  {one_line(entry)}" for entry in entries[:_MOST_FILES_LISTED]]
    if len(entries) > _MOST_FILES_LISTED:
        lines.append(f"  … and {len(entries) - _MOST_FILES_LISTED} more; --json lists all")
    return lines
