"""The record of one answer: what was read and checked. The trace line is rendered from it."""

import os
import re
import time
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict, cast

from loccit._corpus.answering.coverage import thin_spots
from loccit._corpus.library.corpus import Corpus, open_corpus, user_cache
from loccit._corpus.library.lenses import lens_files, read_lenses
from loccit._corpus.quotes.report import QuoteReport
from loccit._errors import InputError, RefusalError
from loccit._store.files import fingerprint, read_versioned, write_json
from loccit._store.lock import locked
from loccit._store.markdown import one_line

PROTOCOLS = {"N": "Named", "D": "Diagnostic", "S": "Synthesis"}
REGIMES = ("Citation-grade", "Depth-over-breadth", "Orientation")
NO_IMAGES = "image-axis: not bundled in app"
PARAPHRASE_ONLY = "distillation carries paraphrased citations only; older Pass G schema"
# The format fixes the words above for any unmarked distillation, so a different cause is added to them.
PARAPHRASE_BY_SCOPE = f"{PARAPHRASE_ONLY} or, as here, a scope that bars quoting"
CONCEPT_ROWS = "concept rows"
LABEL_WORDS = 5
_FEWEST_CLAIMS = {"D": 3, "S": 5}
_MOST_CLAIMS = 10
_KEPT_SECONDS = 7 * 86_400
_ANSWER_ID = re.compile("[0-9a-f]{8}")
_MARKDOWN_MARK = re.compile(r"([*`<\\])")
_OBVIOUS_FOLDER = re.compile(r"^(?:distillations/[^/]+/|sources/(?=converted/))")
_SHORTEST_NAME = 3
_SUPPLIED = re.compile(r"supplied:\s*\S.*\(.+\)")


class Step(TypedDict):
    """An index or a file that was looked at."""

    name: str
    source: str | None
    seen: list[int]
    pages: int


class SubClaim(TypedDict):
    text: str
    sources: list[str]


class QuoteCheck(TypedDict):
    checked: int
    failed: list[str]
    unchecked: int
    # A fingerprint of the draft. An earlier release recorded none.
    draft: str


class StatementCheck(TypedDict):
    """What the checker made of one draft. `judged` says whether a worker took part."""

    judged: bool
    judge_failed: bool
    supported: int
    faulty: int
    unjudged: int
    unjudged_distillations: int


class _WithStatements(TypedDict, total=False):
    # By the draft's fingerprint.
    statements: dict[str, StatementCheck]


class AnswerRecord(_WithStatements):
    schema_version: int
    root: str
    protocol: str
    route: list[Step]
    claims: list[SubClaim]
    checks: list[QuoteCheck]
    notes: list[str]


class Answer:
    """Several processes may add to one record, as dispatched subagents do."""

    def __init__(self, answer_id: str) -> None:
        self.id = answer_id
        self._path = user_cache("answers") / f"{answer_id}.json"
        if not _ANSWER_ID.fullmatch(answer_id) or not self._path.is_file():
            raise InputError(
                f"There is no answer {answer_id!r}. `corpus begin` starts one and prints its ID."
            )
        self.record = cast(AnswerRecord, read_versioned(self._path))
        self.corpus = open_corpus(Path(self.record["root"]))

    @classmethod
    def begin(cls, corpus: Corpus, protocol: str) -> "Answer":
        folder, answer_id = user_cache("answers"), os.urandom(4).hex()
        for old in folder.iterdir():
            with suppress(OSError):
                if time.time() - old.stat().st_mtime > _KEPT_SECONDS:
                    old.unlink()
        record = AnswerRecord(
            schema_version=1,
            root=str(corpus.root),
            protocol=protocol,
            route=[],
            claims=[],
            checks=[],
            notes=[],
        )
        write_json(folder / f"{answer_id}.json", record, durable=False)
        return cls(answer_id)

    @contextmanager
    def _changing(self) -> Iterator[AnswerRecord]:
        with locked(self._path.with_suffix(".lock")):
            self.record = cast(AnswerRecord, read_versioned(self._path))
            yield self.record
            write_json(self._path, self.record, durable=False)

    def saw(self, name: str, *, page: int = 1, pages: int = 1, source: str | None = None) -> None:
        """Record one page of an index or a file. Page 0 is a passage, which completes nothing."""
        with self._changing() as record:
            step = next((step for step in record["route"] if step["name"] == name), None)
            if not step:
                step = Step(name=name, source=source, seen=[], pages=pages)
                record["route"].append(step)
            step["pages"] = pages
            step["seen"] = sorted({*step["seen"], page})

    def note(self, text: str) -> None:
        with self._changing() as record:
            record["notes"] = list(dict.fromkeys([*record["notes"], text]))

    def set_claims(self, claims: Sequence[str]) -> None:
        fewest = _FEWEST_CLAIMS.get(self.record["protocol"])
        if not fewest:
            raise RefusalError("A Named answer has no sub-claims. Go on to `corpus sources`.")
        if not fewest <= len(claims) <= _MOST_CLAIMS or not all(map(one_line, claims)):
            raise RefusalError(
                f"A {PROTOCOLS[self.record['protocol']]} answer makes {fewest} to {_MOST_CLAIMS} sub-claims; "
                f"these are {len(claims)}. Give each as one quoted argument."
            )
        with self._changing() as record:
            served = {claim["text"]: claim["sources"] for claim in record["claims"]}
            texts = map(one_line, claims)
            record["claims"] = [{"text": text, "sources": served.get(text, [])} for text in texts]

    def require_claims(self, numbers: Sequence[int]) -> None:
        for number in numbers:
            self._claim(number)

    def tag(self, source: str, numbers: Sequence[int]) -> None:
        with self._changing():
            for number in numbers:
                claim = self._claim(number)
                claim["sources"] = list(dict.fromkeys([*claim["sources"], source]))

    def retag(self, served: Mapping[int, Sequence[str]]) -> None:
        """Say again which sources serve some sub-claims, now that they have been read."""
        read = {step["source"] or step["name"].removesuffix(".md") for step in self.record["route"]}
        if unread := sorted({source for sources in served.values() for source in sources} - read):
            raise RefusalError(f"{unread[0]} was not read for this answer. Use `corpus read`, or drop it.")
        with self._changing():
            for number, sources in served.items():
                self._claim(number)["sources"] = list(sources)

    def _claim(self, number: int) -> SubClaim:
        if not 1 <= number <= len(self.record["claims"]):
            raise InputError(f"This answer has no sub-claim {number}. `corpus claims` records them.")
        return self.record["claims"][number - 1]

    def checked(self, report: QuoteReport, draft: str) -> None:
        """Record a run of the quote checker, with a fingerprint of each quotation that failed."""
        check = QuoteCheck(
            checked=len(report.results),
            failed=[fingerprint(result["quote"]) for result in report.failed],
            unchecked=len(report.not_checked),
            draft=fingerprint(draft),
        )
        with self._changing() as record:
            record["checks"].append(check)

    def statements_checked(self, draft: str, check: StatementCheck) -> None:
        """Code alone never takes back what a judge has said of the same draft."""
        with self._changing() as record:
            known = record.setdefault("statements", {})
            if check["judged"] or draft not in known or not known[draft]["judged"]:
                known[draft] = check

    def trace(self, regime: str, lenses: Sequence[str], *, bracket_only: bool = False) -> str:
        record, corpus = self.record, self.corpus
        self._require_complete()
        opening = [PROTOCOLS[record["protocol"]]]
        if record["protocol"] == "S":
            opening.append(regime)
        opening += [f"lens: {self._lens(lenses)}", f"mode: {corpus.mode}", f"corpus: {corpus.name}"]
        bracket = f"[{', '.join(opening)}]"
        if bracket_only:
            return bracket
        parts = [_step(step) for step in record["route"]]
        if record["claims"]:
            parts = [*map(_step, _rows_as_one(record["route"])), f"sub-claims: {self._sub_claims()}"]
        if checks := record["checks"]:
            fixed = {quote for check in checks for quote in check["failed"]}
            parts.append(f"quotes checked: {checks[-1]['checked']}, fixed: {len(fixed)}")
        line = "; ".join([f"Trace {bracket}: {' → '.join(parts)}", *self._notes()])
        return "*" + _MARKDOWN_MARK.sub(r"\\\1", line) + "*"

    def _sub_claims(self) -> str:
        """The route spells out each source, so here the start of its slug is enough."""
        read = {step["source"] for step in self.record["route"] if step["source"]}
        entries = []
        for claim in self.record["claims"]:
            sources = [_short_name(slug, read) if slug in read else slug for slug in claim["sources"]]
            entries.append(f"{label_of(claim['text'])} ({', '.join(sources) or 'no source'})")
        return "; ".join(entries)

    def _require_complete(self) -> None:
        record = self.record
        if record["protocol"] != "N" and not record["claims"]:
            raise RefusalError("No sub-claims are recorded. Give them to `corpus claims` first.")
        if not [step for step in record["route"] if step["name"] != "lens-index"]:
            raise RefusalError(
                f"Nothing was looked up for this answer. Route it with --answer {self.id} first."
            )
        if record["checks"] and record["checks"][-1]["failed"]:
            raise RefusalError("The last quotation check failed. Mend the draft and check it again.")

    def _lens(self, lenses: Sequence[str]) -> str:
        lenses = [one_line(lens) for lens in lenses if lens != "none"]
        if lenses and self.record["protocol"] == "N":
            raise RefusalError("A Named answer takes no lens. Drop --lens.")
        known = {*read_lenses(self.corpus), *lens_files(self.corpus)} if lenses else set()
        for lens in lenses:
            if lens not in known and not _SUPPLIED.fullmatch(lens):
                raise InputError(
                    f"{lens!r} is no lens here. Give a slug from `corpus lenses`, "
                    "or 'supplied:<person> (<material>)'."
                )
        return "+".join(lenses) or "none"

    def _notes(self) -> list[str]:
        route, checks, noted = self.record["route"], self.record["checks"], self.record["notes"]
        notes = []
        if checks and checks[-1].get("unchecked"):
            notes.append(f"quoted but not checked: {checks[-1]['unchecked']}")
        notes.append(self._what_was_judged())
        read = {step["name"]: step["source"] for step in route if step["source"]}
        rests_on_lens = not read and any(
            step["name"].startswith("lenses/") and _whole(step) for step in route
        )
        served = [len(claim["sources"]) for claim in self.record["claims"]]
        if not rests_on_lens and (thin := thin_spots(self.corpus, self.record["protocol"], read, served)):
            notes.append(f"thin coverage: {', '.join(thin)}")
        if self.corpus.mode == "app":
            notes.append(f"app: {self.corpus.root.name}")
        # The longer note contains the shorter.
        notes += [note for note in noted if note != PARAPHRASE_ONLY or PARAPHRASE_BY_SCOPE not in noted]
        if rests_on_lens:
            notes.append("partial-matrix-coverage")
        return notes

    def _what_was_judged(self) -> str:
        """Of the draft that was checked last: a judgement of an earlier one says nothing about it."""
        checks = self.record["checks"]
        check = self.record.get("statements", {}).get(checks[-1].get("draft", "")) if checks else None
        if not check:
            return "meaning not judged"
        if not check["judged"]:
            return f"figures and locators checked: {check['faulty']} faulty; meaning not judged"
        against = "sources"
        if self.corpus.mode == "app":
            unjudged = check["unjudged_distillations"]
            against = f"distillations ({unjudged} themselves unjudged)" if unjudged else "distillations"
        counts = f"{check['supported']} supported, {check['faulty']} faulty, {check['unjudged']} unjudged"
        failed = " (the judge failed)" if check["judge_failed"] else ""
        return f"statements judged against {against}: {counts}{failed}"


def label_of(claim: str) -> str:
    """What stands for a sub-claim in the trace: a few words before a colon, or else all of it."""
    label = claim.partition(": ")[0]
    return label if 0 < len(label.split()) <= LABEL_WORDS else claim


def _short_name(slug: str, slugs: set[str]) -> str:
    """The fewest opening words that tell a slug from the others. An article or an initial names nobody."""
    for hyphen in re.finditer("-", slug):
        name = slug[: hyphen.start()]
        if (
            len(name) >= _SHORTEST_NAME
            and name != "the"
            and not any(other.startswith(name) for other in slugs - {slug})
        ):
            return name
    return slug


def _rows_as_one(route: list[Step]) -> list[Step]:
    """Every fetch of concept rows as one step, where the first stood. It is whole only if each was."""
    fetches = [step for step in route if step["name"].startswith(CONCEPT_ROWS)]
    merged = Step(name=CONCEPT_ROWS, source=None, seen=[1] if all(map(_whole, fetches)) else [], pages=1)
    return [merged if step in fetches else step for step in route if step not in fetches[1:]]


def _whole(step: Step) -> bool:
    return set(step["seen"]) >= set(range(1, step["pages"] + 1))


def _step(step: Step) -> str:
    name = step["name"].removeprefix("references/").removesuffix(".md")
    name = _OBVIOUS_FOLDER.sub("", name)
    return name if _whole(step) else f"{name} (partial read)"
