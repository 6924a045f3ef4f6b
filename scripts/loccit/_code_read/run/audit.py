"""Holding a skill's own text against the commit: all of its names, and a sample of its statements."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from loccit._answers.check.checker import Checked, Cited, Sources, Statement, check_with_judge
from loccit._answers.check.drafts.cutting import statements_in
from loccit._audit.jobs import Desk
from loccit._code_read.records.named import missing_names
from loccit._code_read.records.stored import AuditLog, Hashes, JudgedStatement, Objection, Plan
from loccit._code_read.stages.context import RunContext
from loccit._code_read.stages.judge import CommitShelf
from loccit._sources.formats.plain import read_plain
from loccit._store.files import fingerprint, to_bytes
from loccit._store.markdown.frontmatter_scanner import cut_frontmatter

SAMPLE = 20
_DOUBT = "needs further investigation"


def audit_skill(
    context: RunContext, module: str, number: int, skill: Hashes, earlier: list[Objection]
) -> AuditLog:
    """A statement that met an `earlier` objection and still stands is judged again. Raises `Waiting`."""
    plan, files = context.plan(module), context.texts(skill)
    seed = fingerprint([context.run_id, module, number])
    statements = {statement.text: statement for statement in _statements(files)}
    objected = {objection["text"] for objection in earlier} & statements.keys()
    drawn = sorted(statements.keys() - objected, key=lambda text: fingerprint([seed, text]))
    sample = [statements[text] for text in (*sorted(objected), *drawn[:SAMPLE])]
    sources = _sources(context, plan, sample)
    whole = tuple(map(Cited, sources.volumes))
    sample = [replace(statement, rests_on=whole, cites_nothing=True) for statement in sample]
    report = check_with_judge(sample, sources, Desk(context.run), seed, about_code=True)
    return {
        "missing": missing_names(context.commit, files, plan["sources"]),
        "total": len(statements),
        "statements": list(map(_as_stored, report.statements)),
        "judge_failed": report.judge_failed,
        "decoys": report.audit_json(),
    }


def _statements(files: Mapping[str, str]) -> Iterator[Statement]:
    for path, text in files.items():
        if path.endswith(".md"):
            for statement in statements_in(read_plain(to_bytes(cut_frontmatter(text)[1]), path)):
                if not statement.is_heading and _DOUBT not in statement.text.lower():
                    yield replace(statement, loc=path, is_letterhead=False)


def _sources(context: RunContext, plan: Plan, sample: list[Statement]) -> Sources:
    """The module, the files outside it that the sample names, and what its author was shown around it."""
    commit, shelf = context.commit, CommitShelf(context)
    said = " ".join(f"{statement.context} {statement.text}" for statement in sample)
    paths = dict.fromkeys([*plan["sources"], *(path for path in commit.files if f"`{path}`" in said)])
    room = context.budget.related
    for path in plan["related"]:
        if path not in paths and commit.files[path].size <= room:
            paths[path] = None
            room -= commit.files[path].size
    commit.load(paths)
    return Sources(shelf, {path: shelf.volume(path) for path in paths if "".join(commit.lines(path)).strip()})


def _as_stored(checked: Checked) -> JudgedStatement:
    # The checker's findings are left out. Names are looked up in the whole commit, and a figure or a
    # quotation that the code does not spell out is mostly an example, or what the code works out.
    return {
        "file": checked.statement.loc,
        "text": checked.statement.text,
        "verdict": checked.verdict,
        "reason": checked.reason,
        "evidence": [f"{each.path}:{each.citation}" for each in checked.evidence],
    }
