"""The commands that skills quote run without a permission prompt, and under any locale."""

import re
import shlex
import subprocess
import sys

import pytest

from support.check_judges import careful, reply_to
from support.claude_host import bash, dispatch_loop, worker_loop
from support.commands import spawn, write_tree
from support.corpus_library import OKAFOR, Worker, copy_example, new_corpus
from support.host_commands import quoted_commands
from support.kb_project import RENT, SUBLET, Kb
from support.paths import ROOT, SCRIPTS

ASCII = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
FREE_TEXT = r"'Is Zoë'\''s fee $5, and/or 10% (see `terms`)?'"
HEREDOC = '\n{"claim": "It\'s $5 & `more`", "quote": "café"}\nLOCCIT_END'


def filled_in(command, folder):
    """The command as a model would write it: every optional part given, and awkward free text."""
    command, heredoc, _ = command.partition(" <<'LOCCIT_END'")
    command = re.sub(r"'[^']*'", lambda _: FREE_TEXT, command.replace("'FILE_OR_FOLDER'", "SOURCE"))
    command = re.sub(r"<folder>|<draft>|<run>|\bSOURCE\b", shlex.quote(str(folder)), command)
    return re.sub(r"[\[\]]", "", command) + (heredoc and heredoc + HEREDOC)


@pytest.mark.parametrize(
    "pattern",
    [
        "ctx-kb-*",
        "*corpus*",
        "*-lenses",
        "matching-*",
        "deep-context-ask",
        "deep-context-diff",
        "check-draft",
    ],
)
def test_a_skill_s_commands_need_no_approval(claude_host, pattern):
    claude_host.install_bundle()
    claude_host.environment |= ASCII
    folder = write_tree(claude_host.home / "my café", {"a.txt": "The fee is 5 EUR."})
    skills = sorted(ROOT.glob(f"skills/{pattern}/SKILL.md"))
    quoted = {command for skill in skills for command in quoted_commands(skill.read_text(encoding="utf-8"))}
    commands = [filled_in(command, folder) for command in sorted(quoted) if command]

    def coordinator(chat):
        yield [bash(f"{chat.launcher} {command}") for command in [*commands, "install --help"]]

    session = claude_host.run(f"/{skills[0].parent.name} {folder}", coordinator)
    denied = [denial["tool_input"]["command"].partition('run.sh" ')[2] for denial in session.denials]
    assert denied == ["install --help"]
    assert len(session.tool_results) == len(commands) + 1 > 1
    assert not any("Traceback" in result for result in session.tool_results)


def test_corpus_ingest_runs_to_its_end_without_a_prompt(claude_host):
    claude_host.install_bundle()
    root = new_corpus(claude_host.project)
    sentence = "Every meadow needs a gate that swings freely on its two iron hinges"
    write_tree(claude_host.project, {"books/meadow.txt": f"# Gates.\n\n{sentence}.\n"})

    def coordinator(chat):
        output = yield bash(f"{chat.launcher} corpus ingest books --worker host --scope open")
        return (yield from dispatch_loop(chat, output))

    session = claude_host.run("/corpus-ingest books", coordinator, worker=Worker())
    assert session.denials == []
    assert sentence in (root / "references/meadow-papers-deep.md").read_text(encoding="utf-8")
    assert "iron hinges" not in session.coordinator_saw


def test_the_knowledge_base_is_judged_without_a_prompt(claude_host):
    claude_host.install_bundle()
    kb = Kb(claude_host.project).set_up()
    kb.open()
    kb.mint(SUBLET)
    kb.mint(RENT, claim="The yearly rent is 4,000 crowns")

    def coordinator(chat):
        output = yield bash(f"{chat.launcher} kb judge --worker host --yes")
        return (yield from worker_loop(chat, output))

    session = claude_host.run(
        "/ctx-kb-site-review", coordinator, worker=lambda order: reply_to(order, careful())
    )
    assert session.denials == []
    assert "1 judged supported, 1 failed a check" in session.coordinator_saw


def test_a_corpus_answer_is_judged_without_a_prompt(claude_host):
    claude_host.install_bundle()
    copy_example(claude_host.project)

    def coordinator(chat):
        begun = yield bash(f"{chat.launcher} corpus begin N")
        answer = re.search(r"--answer \w+", begun)[0]
        yield bash(f"{chat.launcher} corpus read references/{OKAFOR}-deep.md {answer}")
        draft = "<<'LOCCIT_END'\nEvery cut is a wound.\nLOCCIT_END"
        output = yield bash(f"{chat.launcher} corpus check - {answer} --worker host {draft}")
        yield from worker_loop(chat, output)
        yield bash(f"{chat.launcher} corpus trace {answer}")

    session = claude_host.run("/answer-from-corpus Is a cut a wound?", coordinator, worker=Worker())
    assert session.denials == []
    assert "statements judged against sources: 1 supported, 0 faulty" in session.coordinator_saw


def test_under_an_ascii_locale_other_scripts_arrive_whole(tmp_path):
    file = write_tree(tmp_path, {"租约 é.txt": "Le café est fermé le lundi.\n"}) / "租约 é.txt"
    arguments = ["quote", str(file), "café est fermé"]
    assert spawn(*arguments, env=ASCII).communicate() == (f"{file}: found at (L1)\n", "")
    launched = subprocess.run(
        [sys.executable, SCRIPTS / "run.py", *arguments], env=ASCII, capture_output=True, check=True
    )
    assert launched.stdout.decode() == f"{file}: found at (L1)\n"
