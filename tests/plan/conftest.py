import pytest

from support.plan_project import PlanProject


@pytest.fixture
def project(tmp_path):
    return PlanProject(tmp_path / "my project")
