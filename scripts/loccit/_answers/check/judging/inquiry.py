"""Reading as far as each statement needs: its cited places, passages, the files it names, then all files."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from loccit._answers.check.judging import texts
from loccit._answers.check.judging.decoys import Question
from loccit._answers.check.judging.rounds import Answer, Bench, Outcome, sittings_for
from loccit._answers.check.judging.stage import Shown
from loccit._answers.check.records import Statement, Verdict
from loccit._answers.check.rules.naming import Named
from loccit._answers.check.sources import Sources
from loccit._audit.jobs import why_unanswered
from loccit._sources.document import Span
from loccit._sources.folder.volume import Volume
from loccit._work.workflow import Section

# No more than this is read in search of a statement that names no file.
MOST_SWEPT = 25 * texts.ORDER_TEXT
_MOST_FILES_LISTED = 400
_MOST_FILES_NAMED = 3
VOID = "its judge failed the planted tests twice, so the audit is void"
FAILED = "no worker gave a usable reply"


def judge_failed(reason: str) -> bool:
    """Whether a statement is unjudged through the worker's fault."""
    return reason.startswith((VOID, FAILED))


@dataclass(eq=False)
class Case:
    """One statement on its way to a verdict. `named` is empty while any file could hold it."""

    statement: Statement
    named: Named
    cited: list[tuple[Volume, Span]]
    verdict: Verdict | None = None
    reason: str = ""
    answer: Answer | None = None
    read: str = ""
    was_searched: bool = False
    rounds: list[str] = field(default_factory=list)

    def settle(self, verdict: Verdict, answer: Answer | None, reason: str = "") -> None:
        self.verdict, self.answer = verdict, answer
        self.reason = reason or (answer.reason if answer else "")


Asked = list[tuple[Case, tuple[Shown, ...]]]


class Inquiry:
    def __init__(self, sources: Sources, cases: Sequence[Case]) -> None:
        self._sources, self._cases = sources, cases
        self._volumes = {path: volume for path, volume in sources.volumes.items() if not volume.empty}
        self.shown: set[Shown] = set()
        self._room = texts.ORDER_TEXT

    def run(self, bench: Bench) -> None:
        """Settle every case. Raises `Waiting`."""
        self._room = bench.room
        self._search(bench)
        self._read(bench, self._named_readings())
        # These were read against the wrong files. A search may find the right ones.
        misplaced = [case for case in self._open() if not case.was_searched]
        for case in misplaced:
            case.named = Named()
        self._search(bench)
        self._read(bench, [asked for asked in self._named_readings() if asked[0] in misplaced])
        self._read(bench, self._sweep())

    def first_orders(self) -> tuple[int, int]:
        """About how many orders it takes to read for every statement once, and their characters of text."""
        sittings = sittings_for([Question(case.statement, shown) for case, shown in self._named_readings()])
        searched = len(self._to_search()) * texts.SEARCHED_TEXT
        read = sum(sitting.characters + sum(text.size for text in sitting.texts) for sitting in sittings)
        return len(sittings) - (-searched // texts.ORDER_TEXT), read + searched

    def _open(self) -> list[Case]:
        return [case for case in self._cases if case.verdict is None]

    def _scope(self, case: Case) -> list[Volume]:
        return [self._volumes[path] for path in case.named.paths or self._volumes if path in self._volumes]

    def _fits(self, case: Case) -> bool:
        return _size(self._scope(case)) <= self._room

    def _has_passages(self, case: Case) -> bool:
        return bool(case.cited) and sum(end - start for _, (start, end) in case.cited) <= self._room

    def _to_search(self) -> list[Case]:
        due = [case for case in self._open() if not case.was_searched]
        return [case for case in due if not self._has_passages(case) and not self._fits(case)]

    def _search(self, bench: Bench) -> None:
        """Passages can support a statement, or show which file it is about. They cannot convict it."""
        cases = self._to_search()
        if not cases:
            return
        for case in cases:
            case.was_searched = True
        hits = texts.searched([(case.statement.text, self._scope(case)) for case in cases])
        asked = [(case, texts.passages(found)) for case, found in zip(cases, hits, strict=True) if found]
        listed = "\n".join(self._volumes) if len(self._volumes) <= _MOST_FILES_LISTED else ""
        for case, [answer] in self._judged(bench, asked, [Section("All files", listed)] if listed else []):
            case.read = "searched; read the best passages"
            if answer.verdict in ("supported", "no_claim"):
                case.settle("supported" if answer.verdict == "supported" else "no_claim", answer)
            elif not case.named.paths:
                meant = [path for path in answer.files if path in self._volumes]
                meant = meant or [volume.path for volume, _ in answer.places]
                case.named = Named(tuple(dict.fromkeys(meant))[:_MOST_FILES_NAMED])

    def _named_readings(self) -> Asked:
        asked: Asked = []
        for case in self._open():
            if self._has_passages(case):
                asked.append((case, texts.passages(case.cited)))
            elif case.named.paths or self._fits(case):
                asked += self._all_of(case)
        return asked

    def _sweep(self) -> Asked:
        asked: Asked = []
        for case in self._open():
            case.named = Named()
            asked += self._all_of(case)
        return asked

    def _all_of(self, case: Case) -> Asked:
        scope = self._scope(case)
        if _size(scope) > MOST_SWEPT:
            reason = (
                f"a search did not find it, and its files have over {MOST_SWEPT:,} characters, too many to "
                "read whole. Name its document, or check against fewer files"
            )
            case.settle("unjudged", None, reason)
            return []
        if not scope:
            self._conclude_absent(case, Answer("unsupported", "its sources hold no text", [], [], []))
        return [(case, bundle) for bundle in texts.bundles(scope, self._room)]

    def _read(self, bench: Bench, asked: Asked) -> None:
        pieced: Asked = []
        for case, answers in self._judged(bench, asked):
            self._weigh(case, answers)
            places = [place for answer in answers for place in answer.places]
            if case.verdict == "unsupported" and sum(bool(answer.places) for answer in answers) > 1:
                pieced.append((case, texts.passages(places)))
        # A statement may rest on several parts, which no one judge has seen together.
        for case, [answer] in self._judged(bench, pieced):
            if answer.verdict == "supported":
                case.settle("supported", answer)

    def _weigh(self, case: Case, answers: list[Answer]) -> None:
        scope = self._scope(case)
        if self._has_passages(case):
            case.read = "read the cited places"
        elif case.named.paths:
            case.read = f"read {', '.join(volume.path for volume in scope)} whole"
        else:
            case.read = f"read {len(scope)} of {len(scope) + len(self._sources.unreadable)} files whole"
        first = {answer.verdict: answer for answer in reversed(answers)}
        is_disputed = first.keys() >= {"supported", "contradicted"} and bool(case.named.paths)
        if "supported" in first and not is_disputed:
            case.settle("supported", first["supported"])
        elif "contradicted" in first:
            case.settle("contradicted", first["contradicted"])
        elif 2 * sum(answer.verdict == "no_claim" for answer in answers) > len(answers):
            case.settle("no_claim", first["no_claim"])
        elif "unsupported" in first or case.named.by_file or len(scope) == len(self._volumes):
            self._conclude_absent(case, first.get("unsupported") or first["not_here"])

    def _conclude_absent(self, case: Case, answer: Answer) -> None:
        gaps = self._sources.unreadable if self._has_passages(case) else self._sources.gaps()
        # Unless a statement gives a file's own name, it might be about one that could not be read.
        blocking = [
            path
            for path in gaps
            if path in case.named.paths
            or not case.named.paths
            or (path in self._sources.unreadable and not case.named.by_file)
        ]
        if blocking:
            reason = (
                f"it was not found, but {', '.join(blocking[:_MOST_FILES_NAMED])} could not be read whole"
            )
            case.settle("unjudged", answer, reason)
        else:
            case.settle("unsupported", answer, answer.reason or "the sources do not say this")

    def _judged(
        self, bench: Bench, asked: Asked, shared: Sequence[Section] = ()
    ) -> list[tuple[Case, list[Answer]]]:
        """The cases whose every answer came, and can be trusted. The others end as unjudged."""
        outcomes: defaultdict[Case, list[Outcome]] = defaultdict(list)
        kin = self._sources.kin
        asked = [(case, texts.with_later(shown, kin, self._volumes)) for case, shown in asked]
        if changes := kin.lines_about([text.path for _, shown in asked for text in shown]):
            shared = [*shared, Section("Files that change one another", "\n".join(changes))]
        questions = [Question(case.statement, shown) for case, shown in asked]
        failures: dict[Case, str] = {}
        for (case, shown), outcome in zip(asked, bench.judge(questions, shared), strict=True):
            outcomes[case].append(outcome)
            if outcome.answer and outcome.trusted:
                self.shown.update(shown)
            if outcome.setback:
                files = ", ".join(dict.fromkeys(text.path for text in shown))
                why = why_unanswered(outcome.setback).rstrip(".")
                failures[case] = f"{FAILED} on this statement and {files}: {why}"
        judged = []
        for case, mine in outcomes.items():
            answers = [outcome.answer for outcome in mine if outcome.answer]
            case.rounds += [outcome.round for outcome in mine if outcome.answer]
            if len(answers) < len(mine):
                case.settle("unjudged", None, failures.get(case, FAILED))
            elif not all(outcome.trusted for outcome in mine):
                case.settle("unjudged", None, VOID)
            else:
                judged.append((case, answers))
        return judged


def _size(volumes: list[Volume]) -> int:
    return sum(len(volume.document.text) for volume in volumes)
