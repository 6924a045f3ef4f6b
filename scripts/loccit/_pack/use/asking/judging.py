"""Putting an answer's statements through the checker."""

from collections.abc import Iterable, Sequence

from loccit._answers.check import checker
from loccit._answers.families.kin import Kin
from loccit._audit.jobs import Desk
from loccit._pack.use.asking.evidence import EvidenceFinder
from loccit._pack.use.asking.records import Statement
from loccit._pack.use.asking.stage import dates_asked_about, unstated
from loccit._pack.use.rules import showable
from loccit._store.markdown import one_line
from loccit._work.order import Order


class Judge:
    """With no `desk`, only code checks, and each statement stays unjudged."""

    def __init__(self, finder: EvidenceFinder, kin: Kin, desk: Desk | None, seed: str) -> None:
        self._finder, self._kin, self._desk, self._seed = finder, kin, desk, seed

    def check(self, statements: Sequence[checker.Statement]) -> list[checker.Checked]:
        """Raises `Waiting`."""
        if not statements:
            return []
        library = self._finder.library
        cited = [place.path for statement in statements for place in statement.rests_on]
        named = [
            path for path in library.sources if any(path.rpartition("/")[2] in s.text for s in statements)
        ]
        paths = {*named, *(member for path in cited for member in self._kin.family(path))}
        files = [source for path, source in library.sources.items() if path in paths]
        sources = checker.Sources.of_files(library.shelf, files)
        sources.kin = self._kin
        if not self._desk:
            return checker.check_by_code(statements, sources).statements
        return checker.check_with_judge(statements, sources, self._desk, self._seed).statements

    def judged(self, order: Order, earlier: Sequence[Statement] = ()) -> list[Statement]:
        """The order's statements, each with its verdict. One that was judged `earlier` keeps that."""

        def known(statement: Statement) -> Statement | None:
            return next((other for other in earlier if statement.items() <= other.items()), None)

        statements: list[Statement] = order.result["statements"]
        new = [statement for statement in statements if not known(statement)]
        results = iter(self.check([self._for_checker(statement, order) for statement in new]))
        return [
            known(statement) or self._with_verdict(statement, next(results), order)
            for statement in statements
        ]

    def _for_checker(self, statement: Statement, order: Order) -> checker.Statement:
        places = [checker.Cited(place["path"], place["loc"]) for place in statement["places"]]
        if extent := statement.get("needs_whole"):
            paths: Iterable[str] = (place.path for place in places)
            if extent == "all files":
                paths = self._finder.read_whole(order.payload["evidence"])
            places = list(map(checker.Cited, dict.fromkeys(paths)))
        context = f"It answers this question, asked on {self._kin.day}: {order.payload['question']}"
        return checker.Statement(statement["text"], context, tuple(places))

    def _with_verdict(self, statement: Statement, checked: checker.Checked, order: Order) -> Statement:
        # These figures are the day that was asked about, or are marked already.
        text = statement["text"]
        days = set(unstated(text, "")) - set(unstated(text, dates_asked_about(order.payload, self._kin.day)))
        excused = tuple(f"{value} is " for value in (*days, *statement["computed"], *statement["note_only"]))
        checked.findings = [
            finding for finding in checked.findings if not finding.message.startswith(excused)
        ]
        volumes = list(map(self._finder.volume, statement["places"]))
        retell = self._finder.library.shelf.redactor.retell
        objections = [one_line(showable(self._finder.pack, retell(o, volumes))) for o in checked.objections()]
        return {**statement, "verdict": checked.verdict, "objections": objections}


def objections_to(statements: Sequence[Statement]) -> list[str]:
    """For the worker that is to mend them. It has no memory of its answer, so the sound ones come too."""
    if not any(statement["objections"] for statement in statements):
        return []
    return [f"{s['text']} ← {' '.join(s['objections']) or 'No objection.'}" for s in statements]
