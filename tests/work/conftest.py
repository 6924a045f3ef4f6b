import pytest

from loccit._cli.runs import WORKFLOWS
from support.work_toy import ENTRY, start_toy


@pytest.fixture
def toy(tmp_path, monkeypatch):
    """A source folder with three files and an open run."""
    monkeypatch.setitem(WORKFLOWS, "toy", ENTRY)
    return start_toy(tmp_path / "my files", {f"{name}.txt": f"{name} is first\nmore" for name in "abc"})
