"""One check of a draft: what it needs, its run with a worker, and its result."""

import json
import os
import tempfile
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from loccit._answers.check.checker import JudgeStage, check_by_code, check_with_judge
from loccit._answers.check.drafts import wording
from loccit._answers.check.drafts.inputs import SIGNATURE, Draft, Gathered, gather, read_draft
from loccit._answers.check.records import Checked, Report
from loccit._answers.families.register import MOST_UNASKED, Register
from loccit._answers.families.stage import FamilyStage
from loccit._audit.jobs import Desk
from loccit._errors import InputError, LoccitError
from loccit._review.page import is_review_page
from loccit._review.records import HOLDS_SOURCES
from loccit._sources.limits import read_limited
from loccit._sources.read import read_document
from loccit._store.clock import timestamp
from loccit._store.files import CONTEXT, Json, confined, fingerprint, sha256_of, write_atomic
from loccit._work.order import Order
from loccit._work.run import Run
from loccit._work.workflow import Finished, Stage, Workflow

OUTPUTS = (".md", ".html", ".docx")
# Runs lie one level down, so that an open check is never taken for the folder's build.
_RUNS = ".tmp-check"
_PIPED = "draft"
STDIN_NAME = "standard input"


@dataclass
class Check:
    """`piped` holds the draft where `path` is None. `mask` is set in a medical folder."""

    path: Path | None
    against: list[Path]
    output: Path | None = None
    piped: bytes = b""
    mask: Callable[[str], str] | None = None

    @cached_property
    def draft(self) -> Draft:
        if not self.path:
            return read_draft(self.piped, STDIN_NAME)
        return read_draft(read_limited(self.path), self.path.name)

    @cached_property
    def gathered(self) -> Gathered:
        return gather(self.against, self.draft, caches=not self.mask)

    def require_usable_output(self) -> None:
        """Before anything is spent."""
        output = self.output
        if not output:
            return
        if output.suffix.lower() not in OUTPUTS:
            raise InputError(f"--output {output}: the name must end in {' or '.join(OUTPUTS)}.")
        if output.exists() and (
            output.is_dir() or SIGNATURE not in _text_of(output) or self._is_draft(output)
        ):
            raise InputError(f"--output {output} exists, and is not a check's result. Choose another name.")
        if not os.access(output.parent, os.W_OK):
            raise InputError(f"--output {output}: cannot write in {output.parent}. Choose another folder.")
        if output.suffix.lower() == ".docx":
            from loccit._answers.check.drafts.commented import open_word

            if self.mask:
                raise InputError(
                    "In a medical folder nothing is stored unredacted, and a commented copy holds the whole "
                    "draft. Write the report as .md."
                )
            open_word(self.draft)

    def _is_draft(self, file: Path) -> bool:
        return bool(self.path and file.samefile(self.path))

    def find_families(self, day: str, desk: Desk | None = None) -> None:
        """What is learned is kept only in a folder where Loccit already keeps something. Raises `Waiting`."""
        sources, folder = self.gathered.sources, Path(os.path.realpath(self.against[0]))
        is_kept = not self.mask and len(self.against) == 1 and (folder / CONTEXT / ".cache").is_dir()
        files = {path: volume.sha256 for path, volume in sources.volumes.items() if not volume.empty}
        register = Register(folder if is_kept else None, sources.shelf, files)
        if desk and len(register.unstudied) <= MOST_UNASKED:
            register.study(desk)
        sources.kin = register.kin(day)

    def by_code(self) -> Finished:
        self.find_families(timestamp()[:10])
        return self.finished(check_by_code(self.draft.statements, self.gathered.sources))

    def finished(self, report: Report) -> Finished:
        draft, notices = self.draft, list(self.gathered.notices)
        kin = self.gathered.sources.kin
        links = kin.links_about([e.path for checked in report.statements for e in checked.evidence])
        # A change to a document that is not among the sources bears on no verdict.
        notices += dict.fromkeys(link.describe(kin.day) for link in links if link.target)
        if report.audit and kin.unstudied:
            notices.append(kin.caveat)
        if mask := self.mask:
            draft = draft._replace(name=mask(draft.name))
            report, notices = _masked(report, mask), list(map(mask, notices))
        if self.output and self.output.suffix.lower() == ".docx":
            from loccit._answers.check.drafts.commented import commented

            write_atomic(self.output, commented(draft, report))
        elif self.output and self.output.suffix.lower() == ".html":
            from loccit._answers.check.drafts.page import page_of

            write_atomic(self.output, page_of(draft, report, self.gathered, notices, medical=bool(mask)))
            notices += [] if mask else [HOLDS_SOURCES]
        elif self.output:
            write_atomic(self.output, wording.markdown(draft, report))
        if self.output:
            notices.append(f"Wrote {os.path.normpath(self.output)}")
        # Part of a draft that could not be read is a part that was not checked.
        is_ok = report.ok and not draft.unread
        summary = {**report.to_json(), "ok": is_ok, "draft": {"name": draft.name, "unread": draft.unread}}
        return Finished(summary, wording.plain(draft, report), 0 if is_ok else 1, notices)

    def run_folder(self) -> Path:
        """Beside the sources, or where else this user may write."""
        named = [os.path.realpath(path) for path in (*self.against, *filter(None, [self.path]))]
        name = fingerprint([[Path(path).name for path in named], sha256_of(self.draft.data)], 10)
        homes = [path if path.is_dir() else path.parent for path in map(Path, named)]
        for home in (*homes, Path.cwd()):
            if os.access(home / CONTEXT if (home / CONTEXT).is_dir() else home, os.W_OK):
                return confined(home, f"{CONTEXT}/{_RUNS}/{name}")
        raise InputError(
            "A judged check keeps its orders in a .context folder, and neither the sources, the draft's "
            "folder nor this one can be written. Run it from a folder that can."
        )


def _text_of(file: Path) -> str:
    if is_review_page(file):
        return file.read_text(encoding="utf-8", errors="replace")
    with suppress(LoccitError):
        return read_document(file).text
    return ""


def _masked(report: Report, mask: Callable[[str], str]) -> Report:
    def masked(checked: Checked) -> Checked:
        return replace(
            checked,
            statement=replace(checked.statement, text=mask(checked.statement.text)),
            findings=[finding._replace(message=mask(finding.message)) for finding in checked.findings],
            evidence=[e._replace(path=mask(e.path), quote=mask(e.quote)) for e in checked.evidence],
            reason=mask(checked.reason),
            read=mask(checked.read),
        )

    for round_ in report.audit.rounds if report.audit else []:
        for decoy in (*round_.plants, *round_.controls):
            decoy["source"] = mask(decoy["source"])
    read = replace(
        report.read,
        unreadable={mask(path): mask(reason) for path, reason in report.read.unreadable.items()},
        whole=list(map(mask, report.read.whole)),
        in_part=list(map(mask, report.read.in_part)),
    )
    return replace(report, statements=list(map(masked, report.statements)), read=read)


class _RunInMemory(Run):
    """For a medical folder: its orders hold the draft's words, and so never reach the disk."""

    def __init__(self, folder: Path) -> None:
        super().__init__(folder)
        self._orders: dict[str, Order] = {}

    def order(self, stage: str, payload: Json) -> Order:
        order_id = f"{stage}-{fingerprint(payload, 10)}"
        # Through JSON, as a stored payload would have come.
        return self._orders.setdefault(order_id, Order(order_id, stage, json.loads(json.dumps(payload))))

    def load(self, order_id: str) -> Order:
        return self._orders[order_id]

    def save(self, order: Order, *, durable: bool = True) -> None:
        self._orders[order.id] = order

    def orders(self) -> Iterator[Order]:
        return iter(list(self._orders.values()))


class CheckWorkflow(Workflow):
    def __init__(self, run: Run, check: Check | None = None) -> None:
        super().__init__(run)
        self.check = check or self._stored_check()

    @classmethod
    def start(cls, check: Check) -> "CheckWorkflow":
        if check.mask:
            return cls(_RunInMemory.start(Path(tempfile.mkdtemp(prefix="loccit-check-")), "check", {}), check)
        folder = check.run_folder()

        def relative(path: Path) -> str:
            return Path(os.path.relpath(path.parent.resolve() / path.name, folder.resolve())).as_posix()

        if not check.path:
            write_atomic(folder / _PIPED, check.piped)
        settings = {
            "draft": check.path and relative(check.path),
            "against": [relative(path) for path in check.against],
            "output": check.output and relative(check.output),
        }
        return cls(Run.start(folder, "check", settings), check)

    def _stored_check(self) -> Check:
        folder, settings = self.run.folder.resolve(), self.run.settings

        def absolute(path: str) -> Path:
            return Path(os.path.normpath(folder / path))

        draft, output = settings["draft"], settings["output"]
        piped = b"" if draft else read_limited(folder / _PIPED)
        against = [absolute(path) for path in settings["against"]]
        return Check(draft and absolute(draft), against, output and absolute(output), piped)

    @property
    def is_medical(self) -> bool:
        return self.check.mask is not None

    def stages(self) -> list[Stage]:
        shelf = self.check.gathered.sources.shelf
        return [JudgeStage(shelf), FamilyStage(shelf)]

    def replay(self) -> Finished:
        check = self.check
        check.find_families(self.run.started_at[:10], Desk(self.run))
        report = check_with_judge(
            check.draft.statements, check.gathered.sources, Desk(self.run), self.run.seed
        )
        # The run's settings name the output, and may come from someone else.
        check.require_usable_output()
        finished = check.finished(report)
        self.run.remove(empty_parents=2 if self.run.folder.parent.name == _RUNS else 0)
        return finished
