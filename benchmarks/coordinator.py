"""Tokens that a full audited build adds to the coordinating conversation, at four characters a token.

The real Claude Code CLI runs /deep-context against the tests' scripted model. Counted are the skill's text,
the commands, their output and Claude Code's notices, less what a bare "Hello" costs. A real model adds words
of its own.
"""

import argparse
import shlex
import shutil
import sys
import tempfile
from pathlib import Path

from _measure import ROOT

sys.path.insert(0, str(ROOT / "scripts"))
sys.path.insert(0, str(ROOT / "tests"))

from support.claude_host import CLAUDE, ClaudeHost, bash, dispatch_loop, worker_loop
from support.pack_packs import stored
from support.pack_worker import reply_to

CHARACTERS_PER_TOKEN = 4
LOOPS = {"dispatcher": dispatch_loop, "direct": worker_loop}


def build(host, sources, loop, in_terminal):
    host.install_bundle()
    folder = shutil.copytree(sources, host.project / "sources", ignore=shutil.ignore_patterns(".context"))
    converse = host.run_in_terminal if in_terminal else host.run

    def hello(chat):
        yield from ()

    def coordinator(chat):
        place = shlex.quote(str(folder))
        yield bash(f"{chat.launcher} scan {place} --estimate")
        output = yield bash(f"{chat.launcher} build {place} --yes --no-anchors --worker host")
        return (yield from loop(chat, output))

    converse("Hello", hello)
    bare = len(host.model.chat.text)
    converse("/deep-context sources --yes --no-anchors", coordinator, worker=reply_to)
    run = stored(folder, "manifest.json")["run"]
    added = len(host.model.chat.text) + len(host.model.coordinator.closing) - bare
    dispatched = sum(len(dispatcher.chat.text) for dispatcher in host.model.dispatchers)
    return (
        f"{added // CHARACTERS_PER_TOKEN:,} tokens in the conversation and "
        f"{dispatched // CHARACTERS_PER_TOKEN:,} in {len(host.model.dispatchers)} dispatchers; "
        f"{sum(stage['orders'] for stage in run['usage'].values())} orders, "
        f"{len(host.model.worker_requests)} worker requests, coverage {run['coverage']}, {run['isolation']}"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="the sources, which are copied")
    parser.add_argument("--loop", choices=LOOPS, default="dispatcher", help="who starts the workers")
    parser.add_argument("--mode", choices=["print", "terminal"], help="only this way of running Claude Code")
    options = parser.parse_args()
    if not CLAUDE:
        parser.error("the pinned Claude Code CLI is missing; `python3 tests/run.py --full` installs it")
    for mode in [options.mode] if options.mode else ["print", "terminal"]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as name:
            host = ClaudeHost(Path(name))
            try:
                print(f"{mode}: {build(host, options.folder, LOOPS[options.loop], mode == 'terminal')}")
            finally:
                host.close()


if __name__ == "__main__":
    main()
