"""Putting a model's digest through the checker. What it objects to is not printed."""

from collections.abc import Iterable
from typing import NamedTuple, get_args

from loccit._answers.check import checker
from loccit._evidence.sentences import sentences_in
from loccit._pack.model.findings import DigestList
from loccit._pack.model.notes import Claim, Note
from loccit._pack.stages.context import BuildContext
from loccit._pack.stages.notes.bearing import sentences_stating
from loccit._store.files import Json, fingerprint
from loccit._store.markdown import one_line

_TLDR = "tldr"
_LISTS = get_args(DigestList)
_NO_TLDR = "The checker objected to the writer's summary, so it is left out."
_WHY_FEW = "the checker objected to the others."


class _Line(NamedTuple):
    """A sentence of the TL;DR, or a bullet."""

    section: str
    bullet: Json

    @property
    def can_be_judged(self) -> bool:
        return bool(self.bullet["claims"]) and "notes" not in self.bullet

    @property
    def text(self) -> str:
        """A computed date is code's own, and its working names the date and period that must hold."""
        text: str = self.bullet["text"]
        is_stated = "date" in self.bullet and not self.bullet.get("computed")
        return f"{self.bullet['date']}: {text}" if is_stated else text


def checked_digest(build: BuildContext, notes: list[Note], digest: Json) -> Json:
    """`digest` without its faulty lines, and with the record of the check. Raises `Waiting`."""
    tldr, rests_on = digest[_TLDR], digest.get("tldr_claims", [])
    lines = [_Line(_TLDR, {"text": tldr[a:b], "claims": rests_on}) for a, b in sentences_in(tldr)]
    lines += [_Line(section, bullet) for section in _LISTS for bullet in digest[section]]
    report = _report(build, notes, [line for line in lines if line.can_be_judged])
    results = iter(report.statements)
    kept: dict[str, list[Json]] = {section: [] for section in (_TLDR, *_LISTS)}
    withheld, why_few = [], dict(digest["why_few"])
    for line in lines:
        result = next(results) if line.can_be_judged else None
        if result and result.is_faulty:
            objections = list(map(one_line, _objections(build, result)))
            withheld.append({"text": line.text, "objections": objections})
            why_few[line.section] = _WHY_FEW
        else:
            kept[line.section].append({**line.bullet, "judged": bool(result and result.passed)})
    sentences = kept.pop(_TLDR)
    why_few.pop(_TLDR, None)
    check = {
        "tldr_judged": all(sentence["judged"] for sentence in sentences),
        "withheld": withheld,
        "judge_failed": report.judge_failed,
        "rounds": [vars(round_) for round_ in report.audit.rounds] if report.audit else [],
    }
    tldr = " ".join(sentence["text"] for sentence in sentences) or _NO_TLDR
    return {**digest, **kept, _TLDR: tldr, "why_few": why_few, "check": check}


def _objections(build: BuildContext, result: checker.Checked) -> list[str]:
    """A finding may quote its source, which a medical pack must not store."""
    if build.redactor.redacts:
        return [finding.check for finding in result.findings] or [result.verdict]
    return result.objections()


def _report(build: BuildContext, notes: list[Note], lines: list[_Line]) -> checker.Report:
    assert build.desk
    claims = {claim.id: (note, claim) for note in notes for claim in note.claims}
    statements = [_statement(build, line, map(claims.__getitem__, line.bullet["claims"])) for line in lines]
    cited = {place.path for statement in statements for place in statement.rests_on}
    named = {note.path for note in notes if any(note.path.rpartition("/")[2] in line.text for line in lines)}
    sources = checker.Sources(build.shelf, {path: build.volumes[path] for path in sorted(cited | named)})
    return checker.check_with_judge(
        statements, sources, build.desk, fingerprint([s.text for s in statements])
    )


def _statement(build: BuildContext, line: _Line, claims: Iterable[tuple[Note, Claim]]) -> checker.Statement:
    places, about = [], {}
    for note, claim in claims:
        volume = build.volumes[note.path]
        about[note.path] = note.about
        spans = [
            claim.place.span,
            *filter(volume.document.is_live, sentences_stating(volume, claim, line.text)),
        ]
        places += [checker.Cited(note.path, volume.document.cite(s), volume.live_words(s)) for s in spans]
    context = " ".join(about.values())
    if not build.redactor.redacts:
        context = f"Written on {build.today}. {context}"
    return checker.Statement(line.text, context, tuple(dict.fromkeys(places)))
