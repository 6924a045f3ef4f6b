import pytest

from support.code_read_world import World


@pytest.fixture
def world(tmp_path):
    return World(tmp_path)
