import pytest

from support.kb_project import Kb, web_server


@pytest.fixture
def bare(tmp_path):
    return Kb(tmp_path / "project")


@pytest.fixture
def kb(bare):
    return bare.set_up()


@pytest.fixture
def web(monkeypatch):
    monkeypatch.setenv("no_proxy", "*")
    with web_server() as server:
        yield server
