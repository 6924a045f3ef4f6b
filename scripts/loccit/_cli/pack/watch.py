"""`loccit watch`, and the watching that follows `build --watch`."""

import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import click

from loccit._cli.output import finish, json_option, warn
from loccit._cli.pack.building import agreed_plan, carry_out
from loccit._cli.pack.use import partial_option
from loccit._cli.workers import WorkerChoice, print_finished, worker_options
from loccit._errors import LoccitError, RefusalError
from loccit._pack.build.plan import Request, plan_build
from loccit._pack.model import layout
from loccit._pack.stored.open import find_pack, open_pack
from loccit._pack.use.rules import named
from loccit._pack.use.watch import Watcher
from loccit._work.workers.drive import signals_as_interrupts

_DEFAULT_INTERVAL = 30


def watch_options(command: Callable[..., Any]) -> Callable[..., Any]:
    interval = click.option(
        "--interval",
        type=click.IntRange(10, 86_400),
        metavar="SECONDS",
        help=f"Time between two polls.  [default: {_DEFAULT_INTERVAL}]",
    )
    serve = click.option("--serve", is_flag=True, help="While watching, write server.py after each diff.")
    return interval(serve(partial_option(command)))


@dataclass
class Watch:
    worker: WorkerChoice
    as_json: bool
    interval: int | None
    serve: bool
    partial_ok: bool

    @classmethod
    def chosen(cls, worker: WorkerChoice, as_json: bool, options: dict[str, Any]) -> "Watch":
        return cls(worker, as_json, options["interval"], options["serve"], options["partial_ok"])

    def require_terminal_worker(self) -> None:
        if self.worker.name == "host":
            raise click.UsageError(
                "A conversation cannot wait on a command. Run `loccit watch FOLDER --once --worker host` "
                "at each wake-up, or watch with --worker claude."
            )

    def until_interrupted(self, root: Path, *, diff_first: bool = False) -> None:
        watcher, interval = Watcher(root), self.interval or _DEFAULT_INTERVAL
        try:
            with signals_as_interrupts():
                if self.worker.name == "extractive" and open_pack(root).coverage == "100":
                    warn("With no --worker, a diff audits nothing, so a change makes this pack partial.")
                if not (diff_first and self._try_diff(watcher)):
                    self._write_server(root)
                warn(f"Watching {root} every {interval} seconds. Press Ctrl-C to stop.")
                while True:
                    time.sleep(interval)
                    self._try_diff(watcher, wait=True)
        except KeyboardInterrupt:
            pack = find_pack(root)
            built_at = pack.built_at if pack else "none"
            event = {"event": "stopped", "last_build": built_at}
            finish(self.as_json, event, f"Watch mode stopped. Last build: {built_at}.")

    def once(self, root: Path) -> None:
        if changed := Watcher(root).poll():
            self._diff(root, changed)
            return
        pack = open_pack(root)
        event = {"event": "unchanged", "last_build": pack.built_at}
        finish(self.as_json, event, f"no changes since {pack.built_at}")
        if not (pack.folder / "server.py").exists():
            self._write_server(root)

    def _try_diff(self, watcher: Watcher, *, wait: bool = False) -> bool:
        """One failed diff, say on a rate limit, does not end the watch."""
        try:
            changed = watcher.poll()
            if changed and wait:
                changed = watcher.settled()
            if changed:
                self._diff(watcher.root, changed)
            return bool(changed)
        except (LoccitError, OSError) as error:
            watcher.diff_failed()
            warn(f"{error}\nThe pack is as it was, and the watch goes on.")
            return False

    def _diff(self, root: Path, changed: list[str]) -> None:
        event = {"event": "change", "files": changed}
        finish(self.as_json, event, f"⟳ Change detected: {named(changed)}. Running diff...")
        plan = plan_build(Request(root), with_model=self.worker.name != "extractive")
        if plan.needs_policy:
            raise RefusalError(
                "This medical pack has no redaction policy yet. Run `loccit build` once, to choose one."
            )
        if carry_out(plan, self.worker, self.as_json):
            self._write_server(root)

    def _write_server(self, root: Path) -> None:
        from loccit._pack.use.serving.serve import write_server

        try:
            if self.serve:
                print_finished(write_server(open_pack(root), partial_ok=self.partial_ok), self.as_json)
        except LoccitError as error:
            warn(f"No server was written. {error}")


@click.command()
@click.argument("folder", type=click.Path(path_type=Path))
@click.option("--once", is_flag=True, help="Poll once, run the diff if one is due, and exit.")
@watch_options
@click.option("--yes", is_flag=True, help="If there is no pack yet, accept the estimate for building it.")
@click.option("--no-anchors", is_flag=True, help="If there is no pack yet, ask it no anchor questions.")
@worker_options()
@json_option
def watch(folder: Path, once: bool, worker: WorkerChoice, as_json: bool, **options: Any) -> None:
    """Keep FOLDER's pack current: poll the sources, and run a diff when their content changes.

    With --json, each event and each result is one line.
    """
    root, watching = layout.source_folder(folder), Watch.chosen(worker, as_json, options)
    if once:
        watching.once(root)
        return
    watching.require_terminal_worker()
    if not find_pack(root):
        request = Request(root, anchors=[] if options["no_anchors"] else None)
        plan = agreed_plan(request, yes=options["yes"], worker=worker)
        if not plan:
            finish(as_json, {"cancelled": True}, "Cancelled. Nothing was written.", 1)
            return
        carry_out(plan, worker, as_json)
        root = plan.root
    watching.until_interrupted(root, diff_first=True)
