"""Checks of an installation. Each says what it found and, if that is not well, how to mend it."""

import json
import platform
import re
import shlex
import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Literal

from loccit import __version__
from loccit._bundle import BUNDLE_ROOT
from loccit._install.copy import claude_config
from loccit._store.files import Json
from loccit._store.markdown import shorten

_MODULE_NAMES = {"markdown-it-py": "markdown_it", "pillow": "PIL", "python-docx": "docx", "PyYAML": "yaml"}
_MANAGED_SETTINGS = (
    "/etc/claude-code/managed-settings.json",
    "/Library/Application Support/ClaudeCode/managed-settings.json",
)
_DEPENDENCY_NAME = r'^ +"([\w-]+)'


@dataclass
class Check:
    name: str
    # A warning means that one feature is unavailable; a failure, that something installed cannot work.
    status: Literal["ok", "warning", "failed"]
    found: str
    fix: str | None = None


def diagnose() -> list[Check]:
    copies = _installed_copies()
    return [
        _python(),
        _dependencies(),
        _search(),
        _skills(copies),
        _hooks(copies[0] if copies else None),
        _claude(),
        _optional("tesseract", "scanned pages are named as unread", "Install Tesseract (tesseract-ocr)."),
        _optional("soffice", ".doc files and parts of .rtf files are unread", "Install LibreOffice Writer."),
        _optional("git", "ignore rules of git and `loccit code` are limited", "Install git."),
    ]


def _python() -> Check:
    return Check("python", "ok", f"{platform.python_version()} at {sys.executable}")


def _dependencies() -> Check:
    project = (BUNDLE_ROOT / "pyproject.toml").read_text(encoding="utf-8")
    libraries = re.findall(
        _DEPENDENCY_NAME, project.partition("\ndependencies = [")[2].partition("\n]")[0], re.M
    )
    broken = []
    for name in libraries:
        try:
            import_module(_MODULE_NAMES.get(name, name.lower().replace("-", "_")))
        except (ImportError, OSError) as error:
            broken.append(f"{name} ({shorten(str(error), 80)})")
    if not broken:
        return Check("dependencies", "ok", f"all {len(libraries)} libraries load")
    pins = str(BUNDLE_ROOT / "scripts" / "requirements.txt")
    fix = f"Run: {shlex.join([sys.executable, '-m', 'pip', 'install', '--force-reinstall', '-r', pins])}"
    if (environment := Path(sys.executable).parents[1]).joinpath("ready").exists():
        fix = f"Delete {environment}. The next command builds it again."
    return Check("dependencies", "failed", f"cannot load {', '.join(broken)}", fix)


def _search() -> Check:
    try:
        with closing(sqlite3.connect(":memory:")) as database:
            database.execute("CREATE VIRTUAL TABLE probe USING fts5(text)")
    except sqlite3.Error:
        return Check("search", "failed", "SQLite lacks FTS5", "Use a Python whose SQLite has FTS5.")
    return Check("search", "ok", f"SQLite {sqlite3.sqlite_version} with FTS5")


def _project_skills() -> Path:
    return Path.cwd() / ".claude" / "skills"


def _installed_copies() -> list[Path]:
    config = claude_config()
    folders = [*sorted(config.glob("skills/*")), *sorted(_project_skills().glob("*"))]
    for installs in _json_in(config / "plugins" / "installed_plugins.json").get("plugins", {}).values():
        folders += [Path(entry["installPath"]) for entry in installs if "installPath" in entry]
    return list(dict.fromkeys(folder for folder in folders if _manifest(folder).get("name") == "loccit"))


def _skills(copies: list[Path]) -> Check:
    if not copies:
        return Check("skills", "warning", f"not installed in {claude_config()}", "Run `loccit install`.")
    if len(copies) > 1:
        places = " and ".join(map(str, copies))
        return Check("skills", "warning", f"installed twice or more: {places}", "Remove all but one.")
    version = _manifest(copies[0]).get("version")
    if version != __version__:
        found = f"version {version} in {copies[0]}, but this command is {__version__}"
        return Check("skills", "warning", found, "Run `loccit install`, or update that copy.")
    return Check("skills", "ok", f"version {version} in {copies[0]}")


def _hooks(copy: Path | None) -> Check:
    if not copy:
        return Check("hooks", "warning", "they come with the skills", "Run `loccit install`.")
    if switch := _switched_off():
        return Check("hooks", "warning", f"switched off by {switch}", "Change that, or use --worker claude.")
    if copy.parent == _project_skills() != claude_config() / "skills" and copy.resolve() != BUNDLE_ROOT:
        # The working folder may be someone else's repository.
        fix = f"If you trust it, run: {shlex.join(['python3', str(copy / 'scripts' / 'run.py'), 'doctor'])}"
        return Check("hooks", "warning", f"not tried, because {copy} came with this folder", fix)
    command = shlex.join(["python3", str(copy / "scripts" / "run.py"), "--version"])
    approval = {"cwd": str(Path.cwd()), "tool_input": {"command": command}}
    # A prompt that is no ticket must be denied, and only the package can do that.
    start = {"hook_event_name": "PreToolUse", "tool_name": "Agent", "cwd": str(Path.cwd())}
    probes = [
        ("approve", approval, '"allow"'),
        ("carry", {**start, "tool_input": {"subagent_type": "loccit:worker", "prompt": ""}}, '"deny"'),
    ]
    for hook, event, expected in probes:
        said = _output_of([*_hook_starter(copy / "hooks"), hook], json.dumps(event))
        if expected not in said or not (copy / "hooks" / "hooks.json").is_file():
            fix = (
                "Put Python 3.10 or later on PATH, or set LOCCIT_PYTHON. "
                "If that does not help, install the skills again."
            )
            found = f"{hook}.py does not work: {shorten(said, 200) or 'it gave no answer'}"
            return Check("hooks", "failed", found, fix)
    return Check("hooks", "ok", "switched on, and both answer")


def _hook_starter(hooks: Path) -> list[str]:
    """As Claude Code starts a hook."""
    if sys.platform != "win32":
        return ["/bin/sh", str(hooks / "start")]
    shell = shutil.which("pwsh") or "powershell"
    return [shell, "-NoProfile", "-ExecutionPolicy", "Bypass", "-File", str(hooks / "start.ps1")]


def _switched_off() -> str | None:
    project = Path.cwd() / ".claude"
    files = [claude_config() / "settings.json", project / "settings.json", project / "settings.local.json"]
    # A later file overrides an earlier one.
    switches: dict[str, str | None] = {}
    for path in (*files, *map(Path, _MANAGED_SETTINGS)):
        settings = _json_in(path)
        for key in {"disableAllHooks", "allowManagedHooksOnly"} & settings.keys():
            switches[key] = f"{key} in {path}" if settings[key] else None
        for plugin, enabled in (settings.get("enabledPlugins") or {}).items():
            if plugin.startswith("loccit@"):
                switches[plugin] = None if enabled else f"enabledPlugins in {path}"
    return next(filter(None, switches.values()), None)


def _claude() -> Check:
    check = _optional("claude", "--worker claude cannot run", "Install Claude Code and sign in.")
    if check.status == "ok" and "--safe-mode" not in _output_of(["claude", "--help"]):
        return Check("claude", "warning", f"{check.found} lacks --safe-mode", "Run `claude update`.")
    return check


def _optional(program: str, without: str, fix: str) -> Check:
    if not (path := shutil.which(program)):
        return Check(program, "warning", f"not on PATH, so {without}", fix)
    version = _output_of([path, "--version"]).strip().partition("\n")[0]
    if not any(map(str.isdigit, version)) or version.startswith("failed"):
        return Check(program, "warning", f"{path} does not run ({shorten(version, 120)}), so {without}", fix)
    return Check(program, "ok", f"{shorten(version, 60)} at {path}")


def _output_of(command: list[str], stdin: str = "") -> str:
    try:
        done = subprocess.run(command, input=stdin.encode(), capture_output=True, timeout=60, check=False)
    except (OSError, subprocess.TimeoutExpired) as error:
        return f"failed: {error}"
    return ("failed: " if done.returncode else "") + (done.stdout + done.stderr).decode("utf-8", "replace")


def _manifest(folder: Path) -> Json:
    return _json_in(folder / ".claude-plugin" / "plugin.json")


def _json_in(path: Path) -> Json:
    try:
        value = json.loads(path.read_bytes())
    except (OSError, ValueError):
        return {}
    return value if isinstance(value, dict) else {}
