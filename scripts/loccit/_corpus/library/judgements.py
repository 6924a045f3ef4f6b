"""What the checker made of each light reference and distillation. It holds for one wording of each file."""

from dataclasses import replace
from typing import TYPE_CHECKING, Literal, TypedDict, cast

from loccit._corpus.library import paths
from loccit._corpus.library.catalogue import APP_SOURCES
from loccit._corpus.library.corpus import Corpus
from loccit._errors import InputError
from loccit._store.files import Json, dump_json, sha256_of

if TYPE_CHECKING:
    from loccit._answers.check.checker import Checked, Report

Standing = Literal["judged", "unjudged", "faulty", "stale"]
_FAULTS_OF_ADVICE = ("quote", "clipped", "locator", "dead_text")


class Fault(TypedDict):
    text: str
    objections: list[str]


class Judgement(TypedDict):
    supported: int
    # Statements that are in the file although they have not passed: advice, mostly.
    unjudged: int
    faulty: int
    # Faulty statements that were left out when the file was written.
    removed: list[Fault]
    judge_failed: bool
    # How the judge did on plants and controls.
    audit: Json | None


def as_advice(checked: "Checked") -> "Checked":
    """Advice may go beyond its source, with figures of its own. It may not misquote or contradict it."""
    findings = [finding for finding in checked.findings if finding.check in _FAULTS_OF_ADVICE]
    is_own = checked.verdict == "unsupported" or (
        checked.verdict == "supported" and findings != checked.findings
    )
    if is_own:
        checked = replace(checked, verdict="unjudged", reason="it is the distiller's own advice")
    return replace(checked, findings=findings)


def audit_of(report: "Report") -> Json | None:
    """Without the rounds, which name the other sources of a run."""
    audit = report.audit_json()
    return audit and {key: value for key, value in audit.items() if key != "rounds"}


def _version(text: str, converted: str) -> Json:
    return {"sha256": sha256_of(text), "source_sha256": sha256_of(converted)}


def _records(corpus: Corpus, slug: str) -> Json:
    from loccit._store.schema import schema_errors

    path = paths.judgements_path(slug)
    stored = corpus.index(path)
    if stored and (errors := schema_errors("stored/corpus-judgements", stored)):
        raise InputError(f"{corpus.root / path}: {errors[0]}. Restore it, or delete it and judge again.")
    return cast(Json, stored.get("files", {}))


def judgements_text(
    corpus: Corpus, slug: str, converted: str, judged: dict[str, tuple[str, Judgement]]
) -> str:
    """A source's record, after adding `judged`: the text and the judgement of each of some paths."""
    new = {path: {**_version(text, converted), **judgement} for path, (text, judgement) in judged.items()}
    return dump_json({"schema_version": 1, "files": dict(sorted({**_records(corpus, slug), **new}.items()))})


def derived_paths(corpus: Corpus, slug: str) -> list[str]:
    return [paths.light_path(slug), *(paths.distillation_path(slug, task) for task in corpus.tasks())]


def standings(corpus: Corpus, slug: str) -> dict[str, Standing]:
    """For each light reference and distillation that a source has here."""
    present = list(filter(corpus.has, derived_paths(corpus, slug)))
    if corpus.mode == "app":
        with corpus.reading(APP_SOURCES):
            shipped = corpus.index(APP_SOURCES).get("judged", {})
            return {
                p: "judged" if shipped.get(p) == sha256_of(corpus.text(p)) else "unjudged" for p in present
            }
    records, source = _records(corpus, slug), paths.converted_path(slug)
    converted = corpus.text(source) if records and corpus.has(source) else ""
    return {path: _standing(records.get(path), corpus.text(path), converted) for path in present}


def _standing(record: Json | None, text: str, converted: str) -> Standing:
    if not record:
        return "unjudged"
    if not _version(text, converted).items() <= record.items():
        return "stale"
    if record["faulty"]:
        return "faulty"
    return "judged" if record["supported"] and not record["judge_failed"] else "unjudged"
