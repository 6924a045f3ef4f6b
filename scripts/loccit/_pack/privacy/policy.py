"""A medical pack's policy: its flag, what the user is told before choosing, and its record."""

from loccit._errors import InputError
from loccit._pack.model.settings import Settings
from loccit._pack.privacy.names import is_generic
from loccit._store.markdown import escape

REDACTION_REPORT = "REDACTION.md"
OVERRIDES = {
    "keep-identifiers": "each file's note also lists the identifiers in the text that it cites",
    "keep-excerpts": "each file's note also holds its claims' quotes",
    "no-scrub": "the last check for identifiers is not run",
}
_PASSED = (
    "passed. It looks only for English forms and labels, and for what the rules or a model found in the "
    "sources, so a name that both missed may remain"
)
DEFAULT = (
    "Names, identifying numbers, birth dates, addresses, contacts and providers become [REDACTED:<type>].",
    "Dates keep only the year, ages above 89 become [AGE:90+], and ZIP codes keep three digits.",
    "A model turns rare diagnoses into categories. Without a model, they stay.",
    "Without a model, no word is stored of a file that is not plainly English.",
    "Quotes are checked, then kept only as offsets. File names that may identify someone become opaque IDs.",
    "A scrub checks every file before it is written, and a hit stops the build.",
)


def parse_policy(choices: str) -> list[str]:
    """The overrides in a value of --redaction."""
    chosen = set(choices.lower().replace(",", " ").split())
    if chosen != {"default"} and not (chosen and chosen <= OVERRIDES.keys()):
        raise InputError(
            f"{choices!r} is no redaction policy. Give default alone, or any of {','.join(OVERRIDES)}."
        )
    return sorted(chosen - {"default"})


def policy_name(settings: Settings) -> str:
    return ",".join(settings.redaction) or "default"


def policy_lines(*, replaces_a_pack: bool = False) -> list[str]:
    from loccit._evidence.redaction.redact import WARNING

    lines = [
        "Redaction policy (--redaction)",
        "  default:",
        *(f"    {line}" for line in DEFAULT),
        "  Overrides, separated by commas. Reports, logs and links stay redacted:",
        *(f"    {name}: {effect}" for name, effect in OVERRIDES.items()),
        f"  Warning: {WARNING}",
    ]
    if replaces_a_pack:
        lines.append(
            "  The pack that is there now is not under this policy. It is deleted, with its logs and links."
        )
    return lines


def redaction_report_blocks(settings: Settings, time: str) -> list[str | list[str]]:
    """A hit stops the build, so a report that was published follows a scrub that passed or did not run."""
    from loccit._evidence.redaction.redact import WARNING

    scrub = "disabled by no-scrub" if "no-scrub" in settings.redaction else _PASSED
    overrides = [f"  - {name}: {OVERRIDES[name]}" for name in settings.redaction]
    return [
        [f"- Time: {time}", f"- Overrides:{'' if overrides else ' none'}", *overrides, f"- Scrub: {scrub}"],
        "## Default policy",
        [f"- {escape(line)}" for line in DEFAULT],
        "## Warning",
        WARNING,
        "`identifiers.json` holds salted hashes, against which a guess can be tested. Keep it private.",
    ]


def require_generic_scope(settings: Settings) -> None:
    """A pattern must be recorded as it is, or the next build could not apply it."""
    for flag, patterns in (("--include", settings.include), ("--exclude", settings.exclude)):
        for pattern in patterns:
            if not is_generic(pattern):
                raise InputError(
                    f"{flag} {pattern}: a medical pack records its patterns, and this one may identify "
                    "someone. Match by extension, or move the files to a folder with a plain name such as "
                    "archive/ and match that. --reset-scope forgets the patterns of earlier builds."
                )
