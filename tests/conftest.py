import os
import re

import pytest
from hypothesis import HealthCheck, settings

from support.browser import CHROMIUM, MISSING, chromium
from support.claude_host import CLAUDE, ClaudeHost
from support.model_service import ModelService
from support.paths import SHARED_DATA

settings.register_profile(
    "seeded",
    derandomize=True,
    max_examples=60,
    deadline=None,
    database=None,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")

# These need Wine and micromamba, so they are not even collected unless they are asked for.
collect_ignore = [] if os.environ.get("TEST_MACHINES") else ["machines"]

_OUTSIDE_PROGRAM = re.compile("claude|chromium|browser|tesseract|libreoffice", re.IGNORECASE)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """Under `tests/run.py --full`, a skip for want of a program would hide a broken set-up."""
    report = yield
    reason = report.longrepr[2] if report.skipped and isinstance(report.longrepr, tuple) else ""
    if os.environ.get("TEST_FULL") and _OUTSIDE_PROGRAM.search(reason):
        report.outcome, report.longrepr = "failed", f"No test may skip so in a full run. {reason}"
    return report


@pytest.fixture(autouse=True)
def private_home(tmp_path_factory, monkeypatch):
    """No test sees or changes the real user's settings, credentials or cache."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("CLAUDE", "ANTHROPIC", "OPENAI", "XDG_", "GIT_", "LOCCIT_")):
            monkeypatch.delenv(name)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(home))
    for role in ("AUTHOR", "COMMITTER"):
        monkeypatch.setenv(f"GIT_{role}_NAME", "Test")
        monkeypatch.setenv(f"GIT_{role}_EMAIL", "test@example.invalid")
    return home


@pytest.fixture
def shared_data():
    if not SHARED_DATA.is_dir():
        pytest.skip("the public data sets are not beside this checkout")
    return SHARED_DATA


@pytest.fixture
def service(monkeypatch):
    """A model service on loopback, at which the SDKs are pointed, with no pauses worth the name."""
    service = ModelService()
    for name, value in {**service.environment, "NO_PROXY": "127.0.0.1", "no_proxy": "127.0.0.1"}.items():
        monkeypatch.setenv(name, value)
    for name in ("batch._FIRST_POLL", "batch._SECONDS_TO_APPEAR", "clerk._FIRST_PAUSE"):
        monkeypatch.setattr(f"loccit._work.workers.{name}", 0.01)
    yield service
    service.close()


@pytest.fixture
def claude_host(tmp_path):
    if not CLAUDE:
        pytest.skip("the pinned Claude Code CLI is not installed; `python3 tests/run.py --full` adds it")
    host = ClaudeHost(tmp_path / "host")
    yield host
    host.close()


@pytest.fixture(scope="module")
def browser():
    if not CHROMIUM:
        pytest.skip(MISSING)
    with chromium() as browser:
        yield browser
