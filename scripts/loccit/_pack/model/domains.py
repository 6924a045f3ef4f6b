"""Domain templates: the fields that notes on one kind of folder should hold."""

from loccit._pack.model.settings import Settings
from loccit._work.workflow import Section

FIELDS = {
    "legal": "parties, dates (as YYYY-MM-DD, unless ambiguous), amounts, deadlines; in a contract: term and "
    "renewal, termination, governing law, liability cap, assignment; in a court paper: court, case numbers, "
    "statutes, precedents",
    "code": "language, imports, exports, public API, side effects, test coverage",
    "sales": "account, stage, ACV (annual contract value), closing date, decision-makers, objections",
    "research": "hypothesis, method, sample size, findings, confidence, citations",
    "finance": "parties, amounts with their currency, dates, account and invoice numbers, due dates, "
    "payment status",
    "medical": "diagnoses, medications, dosages, service dates, providers, encounter types",
}


def domain_sections(settings: Settings) -> list[Section]:
    """What writers are told about the pack's domain."""
    if not settings.domain:
        return []
    return [Section(f"Fields of the {settings.domain} domain", FIELDS[settings.domain])]


def domain_line(domain: str | None, *, is_inferred: bool) -> str:
    """The last line of an estimate."""
    line = f"  Domain: {domain or 'none'}"
    return f"{line} (inferred; --domain chooses another)" if is_inferred else line
