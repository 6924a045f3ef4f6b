import pytest

from support.commands import loccit
from support.corpus_library import copy_example


@pytest.fixture
def project(tmp_path):
    return copy_example(tmp_path / "my library")


@pytest.fixture
def app(project):
    loccit("corpus", "build", "grower", cwd=project)
    return project / "apps/grower"
