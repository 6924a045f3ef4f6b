"""The Bash hook: what runs without a prompt."""

import json
import re
import subprocess
import sys
from contextlib import suppress
from importlib import import_module

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._cli.root import _COMMANDS
from support.host_commands import all_commands
from support.paths import ROOT, SCRIPTS

FROM_A_SKILL = f"{ROOT}/skills/deep-context/../../scripts"
RUN = f'sh "{FROM_A_SKILL}/run.sh"'
# As earlier skills gave it.
RELEASED = f'python3 "{FROM_A_SKILL}/run.py"'
POWERSHELL = f'& "{FROM_A_SKILL}/run.ps1"'


@pytest.fixture
def hooks(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "hooks")
    return import_module("approve")


@pytest.fixture
def event(tmp_path, private_home):
    project = tmp_path / "project"
    for folder in (project / "docs", private_home / "my deals/.git", private_home / "other"):
        folder.mkdir(parents=True)
    with suppress(OSError):
        (project / "link out").symlink_to(private_home / "other")
        (private_home / "my deals/escape").symlink_to(private_home / "other")
    typed = "~/my\\ deals and / or ~ or .. or https://example.invalid/a.git."
    entries = [
        {"message": {"content": f"<command-name>/x</command-name>\n<command-args>{typed}</command-args>"}},
        {"message": {"content": [{"type": "tool_result", "tool_use_id": "1", "content": "~/other"}]}},
        {"message": {"content": "see ~/other"}, "origin": {"kind": "task-notification"}},
        {"message": {"content": "see ~/other"}, "isMeta": True},
        {"message": {"content": "see ~/other"}, "isCompactSummary": True},
        {"message": {"content": "<bash-stdout> ~/other </bash-stdout>"}},
        {"message": {"content": [{"type": "text", "text": "see ~/other"}]}, "type": "assistant"},
    ]
    transcript = tmp_path / "transcript.jsonl"
    transcript.write_text("\n".join(json.dumps({"type": "user", **e}) for e in entries), encoding="utf-8")

    def of(command, **fields):
        place = {"cwd": str(project), "transcript_path": str(transcript)}
        return {**place, "tool_input": {"command": command}, **fields}

    return of


@pytest.mark.parametrize(
    "arguments",
    [
        "--help",
        "build docs --yes --no-anchors --worker host",
        "build ~/my\\ deals --worker=claude --exclude '*.log' 2>&1",
        "order next '~/my deals/.context/.tmp-1'",
        "order dispatch corpus.local/shelf/.ingest/run-1 --until 100",
        "search . 'what'\\''s the fee; $5 | `x` and/or std::vector?' --top-k 3",
        'search docs "délai de paiement" \\\n  --json',
        "code scan https://example.invalid/a.git out",
        "kb ground --text lease=docs/lease.txt --stamp 'lease=v 2'",
        "search . '.NET runtime' --path 'x = 1/2'",
        "check-quotes - <<'END'\n$(reboot) \"a\" 'b\n{}\nEND",
    ],
)
def test_plain_commands_in_scope_are_approved(hooks, event, arguments):
    assert hooks.approves(event(f"{RUN} {arguments}"))
    assert hooks.approves(event(f"{RELEASED} {arguments}"))


@pytest.mark.parametrize(
    "command",
    [
        "{} build docs --yes --worker=host --exclude '*.log' 2>&1",
        "{} order next '~/my deals/.context/.tmp-1'",
        "{} search . 'what''s the \"fee\"; $5 | `x`?' --top-k 3",
        "@'\n$(reboot) \"a\" 'b\n'@ | {} check-quotes -",
    ],
)
def test_plain_powershell_commands_are_approved(hooks, event, command):
    assert hooks.approves(event(command.format(POWERSHELL), tool_name="PowerShell"))
    assert not hooks.approves(event(command.format(POWERSHELL), tool_name="Bash"))


@pytest.mark.parametrize(
    "command",
    [
        *(f"{POWERSHELL} wilson 1 2{tail}" for tail in ("; x", " | x", " &", "\nx", "\rx", " > x", " #\nx")),
        *(f"{POWERSHELL} wilson 1 {word}" for word in ("$x", "(x)", '"$(x)"', "@x", "{x}", "a,b", "--% x")),
        *(f"{POWERSHELL} wilson 1 {word}" for word in ("'a’; x; ‘b'", '"a”; x; “b"', "'a\\'; x; '", "`x")),
        *(f"{POWERSHELL} build . {word}" for word in ("--worker-command x", "--worker api", "-o:x", "../x")),
        f"@'\na\n’@; x; @'\nb\n'@ | {POWERSHELL} check-quotes -",
        f"@'\na\n'@; x; @'\nb\n'@ | {POWERSHELL} check-quotes -",
        f"x | {POWERSHELL} check-quotes -",
        # Windows PowerShell would split these commands' arguments anew.
        f"{RELEASED} wilson 1 2",
        f"& '{SCRIPTS}/run.py' wilson 1 2",
    ],
)
def test_other_powershell_commands_are_left_to_the_user(hooks, event, command):
    assert not hooks.approves(event(command, tool_name="PowerShell"))


@pytest.mark.parametrize(
    "arguments",
    [
        "install",
        "unknown",
        *(
            f"build . {option}"
            for option in ("--worker-command x", "--worker-command=x", "--worker-'command' x")
        ),
        *(
            f"build . {option}"
            for option in ('"--worker-command" x', "--worker-\\command x", "--worker-comman? x")
        ),
        *(
            f"build . {option}"
            for option in ("--worker-{command,x}", "$'--worker-command' x", "--worker-\\\ncommand")
        ),
        *(
            f"wilson 1 2{tail}"
            for tail in ("; x", " && x", " | x", " & x", "\nx", "\rx", " > x", " < x", " #\nx")
        ),
        *(
            f"wilson 1 {word}"
            for word in ("$(x)", "`x`", '"$(x)"', '"`x`"', "$X", "<(x)", "*", "=x", "'open")
        ),
        "read - <<END\n$(x)\nEND",
        "read - <<'END'\na\nEND\nx\nEND",
        "read - <<'END'; x\na\nEND",
        "read - <<'END'\nnever ended",
        *(
            f"read {path}"
            for path in ("/etc/passwd", "../x", "~/other/a", "'~/other/a'", "~root/a", "'link out'")
        ),
        *(
            f"read {path}"
            for path in (".env", ".git/config", "'~/my deals/.git/config'", "~/my\\ deals/escape/a")
        ),
        *(f"read ~/my\\ deals{tail}" for tail in ("/../other", "2/a", "/..")),
        "check-quotes a --input=/etc/passwd",
        "check-quotes a -i/etc/passwd",
        "review . --output docs/page.html",
        "code scan https://example.invalid/b.git out",
        "code scan 'ext::sh -c x' out",
        "code scan github.com/someone/untyped out",
        *(
            f"kb pass start '{padded}'"
            for padded in (" ~/other/a", " ../x", ".env ", "link out ", " https://example.invalid/b")
        ),
        *(f"kb ground --text{pair}" for pair in (" a=../x", "=a=.env", " 'a= ~/other/a'", " 'link out/a=b'")),
        "read -- --a/../../x=y/../z",
        *(f"read {name}/a" for name in (".context-keys", ".loccit", ".tmp-1", "~/my\\ deals/.tmp-1")),
        "correct . C-1 --strike",
        *(f"build . --worker{worker}" for worker in (" api", "=batch", " 'local'", " host --worker api")),
        "order run . --base-url=http://localhost:11434",
        "build . --worker host --allow-transcript",
        "kb topic page rent Fees --user-approved",
        "kb pass finish --human-revised",
    ],
)
def test_everything_else_is_left_to_the_user(hooks, event, arguments, private_home):
    if re.search("link out|escape", arguments) and not (private_home / "my deals/escape").is_symlink():
        pytest.skip("this system makes no symbolic links")
    assert not hooks.approves(event(f"{RUN} {arguments}"))


@pytest.mark.parametrize(
    "start",
    [
        "python3 scripts/run.py",
        f"python3 -c '{SCRIPTS}/run.py'",
        f"PYTHONPATH=. {RUN}",
        f"sh '{SCRIPTS}/run.py'",
        f"sh '{SCRIPTS}/_python.sh'",
        f"./python3 '{SCRIPTS}/run.py'",
        f"python3 '{ROOT}/hooks/_bridge.py'",
        f"python3 '{SCRIPTS}/_environment.py'",
    ],
)
def test_only_this_bundle_s_own_scripts_are_approved(hooks, event, start):
    assert not hooks.approves(event(f"{start} wilson 1 2"))


def test_plan_mode_approves_nothing(hooks, event):
    assert not hooks.approves(event(f"{RUN} build docs", permission_mode="plan"))


@pytest.mark.skipif(sys.platform == "win32", reason="needs Bash")
@given(
    st.lists(
        st.sampled_from([*"a -='\"\\\n;$`*#(){}&|<>!é", "'a b'", '"c"', " x", " 2>&1", "\\ "]), max_size=6
    )
)
def test_bash_reads_an_accepted_command_as_the_same_words(hooks, pieces):
    command = "printf '%s:' first " + "".join(pieces)
    if words := import_module("_shell").plain_words(command):
        printed = subprocess.run(["bash", "-c", command], capture_output=True, check=True).stdout
        assert printed.decode() == "".join(f"{word}:" for word in words[2:])


def test_every_command_has_been_classified(hooks):
    assert set(_COMMANDS) <= hooks.APPROVED | hooks.ALWAYS_ASKED


def test_options_that_run_or_write_something_are_asked_about(hooks):
    names = {name for command in all_commands() for option in command.params for name in option.opts}
    risky = {name for name in names if name.startswith("-") and name.endswith(("command", "out", "output"))}
    assert risky - {"--timeout"} <= hooks.ASKED_OPTIONS


@pytest.mark.parametrize("script", ["approve.py", "carry.py"])
def test_hooks_need_no_library_and_are_silent_on_other_calls(event, script, private_home):
    def output(call):
        command = [sys.executable, "-S", ROOT / "hooks" / script]
        return subprocess.run(
            command, input=json.dumps(call).encode(), capture_output=True, check=True
        ).stdout

    other_agent = {
        "tool_name": "Agent",
        "tool_input": {"subagent_type": "Explore", "prompt": "loccit:worker"},
    }
    assert output(other_agent) == output(event("python3 run.py")) == b""
    assert (b'"allow"' in output(event(f'python3 "{SCRIPTS}/wilson.py" 1 2'))) == (script == "approve.py")
    assert not (private_home / ".cache").exists()
