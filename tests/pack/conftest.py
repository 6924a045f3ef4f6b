import pytest

from support.pack_packs import audited, dossier


@pytest.fixture(scope="module")
def audited_dossier(tmp_path_factory):
    """Built once for a module. Copy it before changing it."""
    folder = dossier(tmp_path_factory.mktemp("audited"))
    assert audited(folder)["coverage"] == "100"
    return folder
