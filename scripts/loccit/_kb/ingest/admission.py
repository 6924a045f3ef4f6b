"""The sources of the open pass: adding, reading, admitting and skipping them."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from loccit._errors import RefusalError
from loccit._evidence.chunks import Part, addressed_parts
from loccit._kb.files.dates import parse_date
from loccit._kb.files.project import Project, cell, require_text, today
from loccit._kb.files.provenance import (
    QuoteRecord,
    has_scheme,
    known_sources,
    load_quotes,
    save_quotes,
    stamps,
)
from loccit._kb.files.shapes import EVIDENCE, LEDGER, SOURCE_MAP, id_ranges
from loccit._kb.ledger import moves
from loccit._kb.ledger.closeout import log_resolution
from loccit._kb.ledger.moves import MOST_SOURCES
from loccit._kb.ledger.pass_record import Pass, PassSource, continuing, move
from loccit._kb.ledger.topics import resolve_topic
from loccit._kb.sources.candidates import expand, identify, obvious_fault, short_name
from loccit._kb.sources.git_history import matches_commit
from loccit._kb.sources.material import (
    Material,
    capture,
    from_bytes,
    obtain,
    quotes_of,
    recheck,
)
from loccit._sources.document import UnreadableError
from loccit._store.markdown import code_span

_MOST_GAPS_SHOWN = 3


def enrol(
    project: Project, record: Pass, locators: list[str], *, discovered: bool = False
) -> list[PassSource]:
    """Make these the pass's sources. A file that is missing or binary is skipped at once."""
    present = {source.name for source in record.sources}
    added = []
    for name, locator, kind, _ in identify(project, locators):
        if name not in present:
            present.add(name)
            added.append(PassSource(name, locator, kind, discovered))
            stamps(project).setdefault(name, {"locator": locator, "kind": kind})
    record.sources += added
    for source in added:
        if moves.state_of(moves.find_row(project, source.name, None)) == "superseded":
            source.decision, source.reason = "skipped", "it has been superseded"
        elif reason := obvious_fault(project, source.locator):
            set_aside(project, record, source, "unusable", reason)
    return added


def add_sources(
    project: Project, arguments: Sequence[str], base: Path, *, supplied: bool
) -> list[PassSource]:
    with continuing(project) as record:
        locators = expand(project, arguments, base, record.left_out)
        if not (supplied or record.may_discover) and any(map(has_scheme, locators)):
            raise RefusalError(
                "Searching the web or MCP servers for more sources needs the user's invitation "
                "(`kb pass start --discover`). If the user named this source, add --supplied."
            )
        return enrol(project, record, locators, discovered=not supplied)


def set_aside(project: Project, record: Pass, source: PassSource, decision: str, reason: str) -> None:
    """Skip a source. A row that already has work behind it keeps its state."""
    source.decision, source.reason = decision, reason
    topic = record.topic_of(source) if decision == "unusable" else None
    state = moves.state_of(moves.find_row(project, source.name, topic))
    if state == moves.ABSENT:
        move(project, record, source.name, topic, "discovered")
    if moves.is_legal(state, "skipped") or state == moves.ABSENT:
        retry = moves.ingest_invocation([source.name], topic)
        cells = {"Residue": cell(f"Not ingested: {reason}"), "Next action": retry}
        move(project, record, source.name, topic, "skipped", reason, cells)
        _map(project, record, source, "rejected")


def _map(project: Project, record: Pass, source: PassSource, status: str, dated: str = "") -> None:
    if not record.may_write("the source map"):
        return
    table = project.table(SOURCE_MAP)
    row = table.get(source.name)
    cells = {"Admission status": status, "Admission rationale": cell(source.reason)}
    if not row:
        place = {"Short name": source.name, "Kind": source.kind, "Locator": code_span(source.locator)}
        table.append({**place, **cells, "Dated": cell(dated)})
        record.note_added(SOURCE_MAP.name, source.name)
        return
    changes = {} if row.word("Admission status").lower() == status else cells
    if row.word("Kind").lower() != source.kind:
        changes["Kind"] = source.kind
    if dated:
        changes["Dated"] = cell(dated)
    for column, value in changes.items():
        table.set(row, column, value)


def skip(project: Project, names: Sequence[str], why: str, *, unusable: bool) -> list[str]:
    reason = require_text(why, "The reason")
    with continuing(project) as record:
        sources = [record.source(name) for name in names]
        for source in sources:
            if source.decision == "admitted" and (not unusable or _has_minted(project, record, source)):
                raise RefusalError(
                    f"{source.name} is already admitted. It can be skipped only with --unusable, "
                    "and only while it has no evidence from this pass."
                )
            set_aside(project, record, source, "unusable" if unusable else "skipped", reason)
        log_resolution(project, record)
    return [f"{source.name}: skipped" for source in sources]


def _has_minted(project: Project, record: Pass, source: PassSource) -> bool:
    return bool(set(moves.evidence_by_source(project).get(source.name.casefold(), [])) & {*record.minted})


@dataclass
class Admission:
    why: str
    authoritative: bool = False
    kind: str | None = None
    dated: str | None = None
    version: str | None = None
    topic: str | None = None
    name: str | None = None


def admit(project: Project, names: Sequence[str], terms: Admission) -> dict[str, str]:
    """Admit sources, up to the cap. Returns one line for each, by its short name."""
    terms.why = require_text(terms.why, "The reason")
    terms.dated = terms.dated and parse_date(terms.dated)
    if terms.name and len(names) != 1:
        raise RefusalError("--name renames one source. Admit that source on its own.")
    with continuing(project) as record:
        sources = [record.source(name) for name in names]
        lines = [_admit(project, record, source, terms) for source in sources]
        log_resolution(project, record)
    return {source.name: line for source, line in zip(sources, lines, strict=True)}


def _admit(project: Project, record: Pass, source: PassSource, terms: Admission) -> str:
    if source.decision != "admitted" and record.is_full:
        raise RefusalError(
            f"A pass keeps at most {MOST_SOURCES} sources, and {source.name} would be one more. "
            "Admit the best; the rest are listed as overflow when the pass finishes."
        )
    _route(project, record, source, terms.topic)
    if terms.name:
        _rename(project, record, source, short_name(terms.name))
    source.kind = terms.kind or source.kind
    if terms.authoritative and source.kind == "transcript":
        raise RefusalError(f"{source.name} is spoken, so it cannot be authoritative. Admit it without that.")
    material = load(project, record, source)
    if not material:
        return f"{source.name}: skipped, {source.reason}"
    stamp, topic = stamps(project).setdefault(source.name, {}), record.topic_of(source)
    changed = stamp.get("sha256", material.sha256) != material.sha256
    state = moves.state_of(moves.find_row(project, source.name, topic))
    if state == "partially-ingested" and not changed:
        source.parts_read = sorted({*source.parts_read, *stamp.get("parts_read", [])})
    _enter(project, record, source, terms.why, changed=changed)
    source.decision, source.reason = "admitted", terms.why
    is_new = not project.table(SOURCE_MAP).get(source.name)
    fetched_on = ""
    if has_scheme(source.locator) and (is_new or changed):
        fetched_on = material.modified_on or today()
    _map(project, record, source, "admitted", terms.dated or terms.version or fetched_on)
    stamp |= {"locator": source.locator, "kind": source.kind}
    if fetched_on and not (terms.dated or material.modified_on):
        stamp["retrieved"] = fetched_on
    stamp["authoritative"] = terms.authoritative or stamp.get("authoritative", False)
    if terms.version:
        stamp["version"] = terms.version
    news = _note_version(project, record, source, material) if record.may_write("evidence") else ""
    gaps = f"; cannot be read: {'; '.join(source.unreadable[:_MOST_GAPS_SHOWN])}" if source.unreadable else ""
    return f"{source.name}: admitted; {len(source.unread_parts)} of {source.parts} part(s) unread{gaps}{news}"


def _route(project: Project, record: Pass, source: PassSource, topic: str | None) -> None:
    if topic:
        source.topic = resolve_topic(project, topic)
    if record.mode == "triage" and not record.topic_of(source):
        raise RefusalError(f"In triage, {source.name} needs a proposed topic. Add --topic.")
    if record.mode == "topic-page" and record.topic_of(source) not in record.topics:
        raise RefusalError(
            "Settle the topic first: propose one, wait for the user, then run `kb pass topic`."
        )


def _enter(project: Project, record: Pass, source: PassSource, why: str, *, changed: bool) -> None:
    def to_admitted(topic: str | None, reason: str | None) -> None:
        cells = {"Residue": "Not yet read.", "Next action": moves.ingest_invocation([source.name], topic)}
        move(project, record, source.name, topic, "admitted", reason, cells)

    for row in moves.rows_of(project, source.name):
        if changed and moves.state_of(row) == "comprehensive":
            to_admitted(next(iter(moves.topics_of(row)), None), "the source changed")
    topic = record.topic_of(source)
    state = moves.state_of(moves.find_row(project, source.name, topic))
    if state not in moves.EARNED:
        to_admitted(topic, why if state == "skipped" else None)


def _rename(project: Project, record: Pass, source: PassSource, name: str) -> None:
    if name == source.name:
        return
    if project.table(LEDGER).get(source.name) or project.table(SOURCE_MAP).get(source.name):
        raise RefusalError(f"{source.name} is already recorded, and short names are permanent. Drop --name.")
    if name.casefold() in known_sources(project) or project.table(LEDGER).get(name):
        raise RefusalError(f"The short name {name} is taken. Choose another.")
    stamps(project)[name] = stamps(project).pop(source.name, {})
    source.name = name


def _note_version(project: Project, record: Pass, source: PassSource, material: Material) -> str:
    """Record which version was admitted, and bring the source's earlier quotes up to it."""
    stamp, commit = stamps(project)[source.name], _commit_of(project, record, source.locator)
    earlier = [q for q in quotes_of(source.name, load_quotes(project)) if q["sha256"] != material.sha256]
    broken, moved = recheck(material, earlier)
    stamp |= {"sha256": material.sha256, "origin": material.origin, "commit": commit}
    stamp |= {"etag": material.etag, "last_modified": material.last_modified, "change": ""}
    stamp |= {"broken": broken, "broken_when_read": broken}
    table = project.table(EVIDENCE)
    renewed: list[QuoteRecord] = []
    for quote in (quote for quote in earlier if quote["id"] not in broken):
        locator = moved.get(quote["id"]) or quote["locator"]
        renewed.append({**quote, "locator": locator, "sha256": material.sha256, "origin": material.origin})
        if row := table.get(quote["id"]):
            table.set(row, "Locator", cell(locator))
            table.set(row, "sha", commit)
    save_quotes(project, renewed)
    if moved:
        record.changes.append(f"Moved the locators of {id_ranges(moved)} to where their quotes now stand.")
    return f"; it no longer holds the quotes of {id_ranges(broken)}" if broken else ""


def _commit_of(project: Project, record: Pass, locator: str) -> str:
    """The pass's commit, if it holds this file exactly as it is now."""
    is_inside = not has_scheme(locator) and not locator.startswith("../") and record.sha != "none"
    return record.sha if is_inside and matches_commit(project, locator, record.sha) else ""


def load(project: Project, record: Pass, source: PassSource) -> Material | None:
    """The source's text, or None after skipping it as unusable."""
    try:
        material = obtain(project, source.locator, source.sha256)
    except UnreadableError as error:
        if has_scheme(source.locator) and source.kind == "mcp":
            raise RefusalError(f"{source.name}: {error.reason}") from None
        set_aside(project, record, source, "unusable", error.reason)
        return None
    _hold(source, material)
    return material


def _hold(source: PassSource, material: Material) -> None:
    if source.sha256 != material.sha256:
        if source.decision == "admitted":
            source.decision = "undecided"  # What was admitted is not what is there now.
        source.sha256, source.parts_read = material.sha256, []
        source.parts = len(addressed_parts(material.document))
        source.unreadable = [f"{gap.loc} ({gap.reason})" for gap in material.document.unread]


def hand_over(project: Project, name: str, data: bytes, file_name: str) -> PassSource:
    """Take the text of a URL or an MCP resource from whoever fetched it."""
    with continuing(project) as record:
        source = record.source(name)
        if not has_scheme(source.locator):
            raise RefusalError(f"{source.name} is a file, so its quotes are checked against the file itself.")
        material = from_bytes(data, file_name, "handed-over")
        require_text(material.document.text, "The text")
        capture(project, source.locator, material)
        _hold(source, material)
        if source.decision == "unusable":
            source.decision = "undecided"
    return source


def deliver(project: Project, name: str, number: int | None) -> tuple[PassSource, int, Part]:
    """One part of a source, by default the first unread one. Only a delivered part counts as read."""
    with continuing(project) as record:
        source = record.source(name)
        material = load(project, record, source)
        if material:
            number = number or next(iter(source.unread_parts), 1)
            if number > source.parts:
                raise RefusalError(f"{source.name} has {source.parts} part(s). Choose one of them.")
            source.parts_read = sorted({*source.parts_read, number})
            return source, number, addressed_parts(material.document)[number - 1]
    way_on = " If you can fetch it, hand it over with `kb source text`." if has_scheme(source.locator) else ""
    raise RefusalError(f"{source.name} is skipped as unusable: {source.reason.rstrip('.')}.{way_on}")


def move_row(project: Project, name: str, state: str, reason: str | None, successor: str | None) -> str:
    """A move that is a judgment. The states that say how much was done are derived when a pass finishes."""
    with continuing(project) as record:
        rows = moves.rows_of(project, name)
        if not rows:
            raise RefusalError(f"{name} is not in the ledger. Add it to the pass and admit it.")
        name, old = rows[0].word("Source"), moves.state_of(rows[0])
        if state == "superseded" and old != "superseded":
            reason = _succession(project, name, reason, successor)
        for row in rows:
            moves.check_move(name, moves.state_of(row), state, reason)
            if state in moves.EARNED and state != moves.state_of(row):
                raise RefusalError(
                    f"{state} cannot be set by hand. `kb pass finish` derives it from the work."
                )
        residue = {"Residue": cell(reason)} if reason else {}
        for row in rows:
            moves.write_row(project, row, name, {"State": state, **residue})
        record.note_move(name, old, state, reason)
        for source in record.decided("undecided", "admitted"):
            if source.name == name and state in ("skipped", "superseded"):
                source.decision, source.reason = "skipped", reason or state
    return f"{name}: {old} → {state}"


def _succession(project: Project, name: str, reason: str | None, successor: str | None) -> str:
    found = known_sources(project).get((successor or "").casefold())
    if not found or found.name == name:
        raise RefusalError(
            f"Name the source that succeeds {name}: --successor, with another known short name."
        )
    return f"Superseded by {found.name}: {require_text(reason, 'The reason')}"
