"""No pin needs a compiler, and no file of pins lacks what its libraries need."""

import subprocess

import pytest

from support.machines import USER_ENVIRONMENT, conda_forge
from support.paths import SCRIPTS

PINS = sorted(SCRIPTS.glob("requirements*.txt"))
PLATFORMS = [
    *("x86_64-apple-darwin", "aarch64-apple-darwin", "x86_64-pc-windows-msvc"),
    *("x86_64-manylinux_2_28", "aarch64-manylinux_2_28"),
]


def resolve(*arguments):
    command = [
        conda_forge("uv", "uv") / "bin/uv",
        "pip",
        "compile",
        "--no-header",
        "--no-annotate",
        *arguments,
    ]
    done = subprocess.run(command, env=USER_ENVIRONMENT, capture_output=True, encoding="utf-8", check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.mark.parametrize("python", ["3.10", "3.14"])
@pytest.mark.parametrize("platform", PLATFORMS)
def test_every_pin_has_a_wheel(platform, python):
    resolve(*PINS, "--only-binary", ":all:", "--python-platform", platform, "--python-version", python)


@pytest.mark.parametrize("pins", PINS, ids=lambda path: path.name)
def test_the_pins_need_nothing_more(pins):
    options = (pins, "--python-platform", "x86_64-pc-windows-msvc", "--python-version", "3.14")
    assert resolve(*options) == resolve(*options, "--no-deps")
