import json
import shutil
from dataclasses import dataclass
from pathlib import Path

import pytest

from support.commands import loccit

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("data/*/commands.json"))
assert RELEASES, "tests/released/data is missing"


@dataclass
class Stored:
    """A folder as a release left it. Calling it runs one of today's commands there."""

    folder: Path
    record: dict

    def __call__(self, *arguments, **options):
        return loccit(*arguments, cwd=self.folder, **options)

    def json(self, *arguments, **options):
        return self(*arguments, "--json", **options).json


@pytest.fixture(params=RELEASES, ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture
def unpack(release, tmp_path):
    def unpacked(case):
        shutil.unpack_archive(release / f"{case}.tar.xz", tmp_path / case)
        return Stored(tmp_path / case / "project", json.loads((tmp_path / case / "record.json").read_bytes()))

    return unpacked
