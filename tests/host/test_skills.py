"""Every skill's shape, and every command that a skill or a page quotes."""

import json
import re
from urllib.parse import unquote

import pytest

from loccit import __version__
from loccit._store.markdown import scan_lines
from loccit._store.markdown.frontmatter_scanner import split_frontmatter
from support.host_commands import fault_in, quoted_commands
from support.paths import ROOT

SKILLS = sorted(ROOT.glob("skills/*/SKILL.md"))
PAGES = sorted(
    path
    for pattern in ("*.md", "docs/**/*.md", "skills/**/*.md", "examples/README.md", "examples/*/README.md")
    for path in ROOT.glob(pattern)
)
FIELDS = {"name", "description", "argument-hint", "allowed-tools", "disable-model-invocation", "license"}
START = (
    '`loccit` stands for `sh "${CLAUDE_SKILL_DIR}/../../scripts/run.sh"` '
    '(in PowerShell, `& "${CLAUDE_SKILL_DIR}/../../scripts/run.ps1"`).'
)


def relative(path):
    return path.relative_to(ROOT).as_posix()


@pytest.mark.parametrize("skill", SKILLS, ids=relative)
def test_a_skill_has_its_folder_s_name_a_trigger_and_a_modest_size(skill):
    text = skill.read_text(encoding="utf-8")
    fields, body = split_frontmatter(text, skill)
    assert fields.keys() <= FIELDS
    assert fields["name"] == skill.parent.name
    assert re.fullmatch(r"[a-z0-9-]{1,64}", fields["name"])
    assert fields["description"].startswith("Use when")
    assert len(fields["description"]) <= 1024
    assert len(text.splitlines()) < 200
    assert len(text.split()) < 1500
    assert not re.search(r"(?<!\\)\$\d|!`", body), "Claude Code would expand this"
    assert "Bash" not in str(fields.get("allowed-tools")), "only the hook can leave out --worker-command"
    assert START in body
    assert not re.search(r"python3?[ `]|run\.py", body), "only the launchers find a Python everywhere"
    for name in re.findall(r"\$\{CLAUDE_SKILL_DIR\}/([\w./-]*\w)", body):
        assert (skill.parent / name).exists(), name


@pytest.mark.parametrize("page", PAGES, ids=relative)
def test_links_lead_somewhere(page):
    prose = "\n".join(line.text for line in scan_lines(page.read_text(encoding="utf-8")) if not line.fenced)
    targets = re.findall(r"\]\(([^)#:\s]+)(?:#[^)]*)?\)", re.sub(r"(`+).+?\1", "", prose))
    assert [target for target in targets if not (page.parent / unquote(target)).exists()] == []


@pytest.mark.parametrize("page", PAGES, ids=relative)
def test_quoted_commands_parse(page):
    faults = {command: fault_in(command) for command in quoted_commands(page.read_text(encoding="utf-8"))}
    assert {command: fault for command, fault in faults.items() if fault} == {}


@pytest.mark.parametrize(
    "quoted",
    [
        "`loccit wilsen 1 2`",
        "`loccit wilson 1`",
        "`loccit wilson one 2`",
        "`loccit order nxt RUN`",
        "`loccit order run <run> [--worker claude|gpt]`",
        '```sh\npython3 "${CLAUDE_SKILL_DIR}/../../scripts/run.py" order next RUN \\\n  --jsn\n```',
        "```\n$ python3 scripts/wilson.py 1 2 3\n```",
    ],
)
def test_a_wrong_command_would_be_noticed(quoted):
    [command] = quoted_commands(quoted)
    assert fault_in(command)


def test_the_plugin_has_the_package_s_version():
    assert json.loads((ROOT / ".claude-plugin/plugin.json").read_bytes())["version"] == __version__


def test_claude_code_validates_and_loads_every_skill(claude_host):
    bundle = claude_host.install_bundle()
    for manifest in ("plugin.json", "marketplace.json"):
        result = claude_host.execute(
            "claude", "plugin", "validate", "--strict", bundle / ".claude-plugin" / manifest
        )
        assert result.code == 0, result.out + result.err
    session = claude_host.run("Hello", lambda chat: (step for step in ["Hello."]))
    assert {f"loccit:{skill.parent.name}" for skill in SKILLS} <= set(session.init["skills"])
    assert {"loccit:worker", "loccit:dispatcher"} <= set(session.init["agents"])


def test_claude_code_s_validator_reads_the_skills(claude_host):
    bundle = claude_host.install_bundle()
    (bundle / relative(SKILLS[0])).write_text("---\nname: broken\n---\nNo description.\n", encoding="utf-8")
    assert claude_host.execute(
        "claude", "plugin", "validate", "--strict", bundle / ".claude-plugin/plugin.json"
    ).code
