"""The real Claude Code CLI against a scripted model: the skill, the hooks, and the skills that come out."""

import json
import re

from support.claude_host import ToolCall, bash, dispatch_loop
from support.code_read_world import FILES, SKILL_SENTENCE, Model, commit, miss_first


def test_the_slash_command_writes_skills_that_claude_code_then_loads(claude_host):
    claude_host.install_bundle()
    commit(claude_host.project / "shop", FILES)
    model = Model().on("grader", miss_first).on("candidate", lambda reply: reply["answers"].pop())

    def coordinator(chat):
        def command(start):
            """The command as the rendered skill spells it."""
            line = re.search(rf"^loccit ({start} .*)$", chat.text, re.M)[1].replace(" [--ref REF]", "")
            values = {"<source>": "shop", "<output-dir>": ".claude/skills", "REF": "main", "NAMES": "stock"}
            return bash(f"{chat.launcher} {' '.join(values.get(word, word) for word in line.split())}")

        assert "orders -> stock" in (yield command("code scan"))
        report = yield from dispatch_loop(chat, (yield command("code read")))
        assert "stock: verified at" in (yield command("code status"))
        return report

    session = claude_host.run("/deep-code-read shop .claude/skills", coordinator, worker=model)
    assert session.denials == []
    assert (
        "round 2: question bank 8/8, final exam 5/5, control without the skill 1/5; isolation enforced"
        in session.result
    )
    assert not re.search(r"# SOURCE|KEY\d|FACT\d|SKILLTEXT", session.coordinator_saw)

    def reader(chat):
        assert "../shop-dr-stock/SKILL.md" in chat.text
        yield ToolCall("Skill", {"skill": "shop-dr-stock"})

    later = claude_host.run("/shop-dr", reader)
    assert {"shop-dr", "shop-dr-stock"} <= set(later.init["skills"])
    assert SKILL_SENTENCE in later.coordinator_saw


def test_it_runs_unattended_with_the_claude_worker(claude_host):
    commit(claude_host.project / "shop", FILES)
    flags = ("--ref", "main", "--modules", "stock", "--worker", "claude", "--json")
    result = claude_host.loccit("code", "read", "shop", "skills", *flags, worker=Model())
    assert result.code == 0, result.err
    module = json.loads(result.out)["modules"][0]
    assert (module["status"], module["isolation"]) == ("verified", "enforced")
