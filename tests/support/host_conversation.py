"""A whole `/deep-context` conversation with the real Claude Code CLI."""

import re
import shlex

from support.claude_host import bash, dispatch_loop
from support.commands import loccit, write_tree
from support.pack_worker import reply_to

SOURCES = {
    "lease.txt": "Fictional lease between Quillfeather Ltd and Marrowby GmbH.\n"
    "The tenant shall pay 4,000 EUR each month.\nThe lease ends on 31 March 2031.\n",
    "letter.txt": "Fictional letter from Marrowby GmbH about lease.txt.\n"
    "Quillfeather Ltd must repair the skylight by 1 May 2030.\n",
}


def converses_to_a_pack(claude_host, *, background=False):
    folder = write_tree(claude_host.home / "my contracts", SOURCES)

    def as_the_skill_says(chat, name):
        [command] = re.findall(rf"^ +loccit ({name} .*)$", chat.text, re.M)
        return bash(f"{chat.launcher} {command.replace('<folder>', shlex.quote(str(folder)))}")

    def estimate(chat):
        return (yield as_the_skill_says(chat, "scan"))

    def build(chat):
        output = yield as_the_skill_says(chat, "build")
        return (yield from dispatch_loop(chat, output, background=background))

    assert "Pre-build estimate" in claude_host.run("/deep-context ~/my contracts", estimate).result
    session = claude_host.run("yes, no anchors", build, worker=reply_to, options=["--continue"])
    assert session.denials == []
    assert "Coverage: 100%" in session.result
    assert not any(word in session.coordinator_saw for word in ("Quillfeather", "skylight", "4,000"))
    loccit("verify", folder, "--require-full")
    assert "enforced" in (folder / ".context/INDEX.md").read_text(encoding="utf-8")
