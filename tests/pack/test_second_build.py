"""A build that finds its run ended by another."""

import shutil

import pytest

from loccit._cli import workers
from loccit._work.workers.drive import drive
from support.commands import loccit, write_tree
from support.pack_packs import WORKER_COMMAND


def build_after(first, monkeypatch, folder, expect):
    """Let `first` end the run between this build's start and its first order."""

    def drive_second(workflow, worker, progress):
        first(type(workflow)(workflow.run), worker)
        return drive(workflow, worker, progress)

    monkeypatch.setattr(workers, "drive", drive_second)
    return loccit("build", folder, "--yes", "--no-anchors", "--worker-command", WORKER_COMMAND, expect=expect)


@pytest.fixture
def folder(tmp_path):
    return write_tree(tmp_path / "files", {"lease.txt": "The rent is 4,000 EUR a month.\n"})


def test_it_reports_the_pack_that_the_first_published(folder, monkeypatch):
    second = build_after(drive, monkeypatch, folder, expect=0)
    assert "Coverage: 100%" in second.out
    assert "Another Loccit command finished this build" in second.err


def test_an_older_pack_is_not_passed_off_as_the_result_of_an_abandoned_run(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("loccit._pack.build.workflow.timestamp", lambda: "2020-01-01T00:00:00Z")
        loccit("build", folder, "--yes", "--no-anchors")
    second = build_after(
        lambda workflow, _: shutil.rmtree(workflow.run.folder), monkeypatch, folder, expect=1
    )
    assert "has just ended the run" in second.err
