"""A medical build that does not finish leaves nothing staged."""

import shlex
import signal
import sys
import time
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

from loccit._pack.privacy.masking import Privacy
from loccit._pack.privacy.names import is_generic
from loccit._pack.privacy.wording import runs_in, unquoted
from support import pack_clinic
from support.commands import loccit, snapshot, spawn, write_tree
from support.pack_clinic import CLINICIAN, FILES, leaks, staged
from support.pack_packs import audited, built

BUILD = ("--yes", "--no-anchors")
WORKER = shlex.join([sys.executable, pack_clinic.__file__])
VOCABULARY = ("the", "a", "and", "with", "not", "no", "daily", "dose", "wound", "5", "mg", "is", "Slowly")
posix_only = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.fixture
def clinic(tmp_path):
    return write_tree(tmp_path / "clinic", FILES)


def stalled_build(clinic):
    """A build whose worker has answered the first order, and waits on the second until its parent ends."""
    answered, waiting = (shlex.quote(str(clinic.parent / name)) for name in ("answered", "waiting"))
    stall = f"touch {waiting}; for n in $(seq 100); do kill -0 $PPID || break; sleep 0.1; done"
    command = f"if [ -e {answered} ]; then {stall}; else touch {answered}; {WORKER}; fi"
    process = spawn(
        *("build", clinic, *BUILD, "--worker-command", command),
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    )
    while not (clinic.parent / "waiting").exists():
        assert process.poll() is None, process.communicate()
        time.sleep(0.05)
    assert staged(clinic)
    return process


@posix_only
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
def test_an_interrupt_deletes_the_staging(clinic, name):
    process = stalled_build(clinic)
    process.send_signal(getattr(signal, name))
    process.communicate()
    assert process.returncode != 0 and staged(clinic) == []


@posix_only
def test_what_a_kill_leaves_is_redacted_and_goes_at_the_next_start(clinic):
    process = stalled_build(clinic)
    built(clinic)
    assert staged(clinic), "a run that is still being driven is no leftover"
    process.kill()
    process.communicate()
    assert staged(clinic) and leaks(clinic) == []
    built(clinic)
    assert staged(clinic) == []


def test_a_stop_at_the_budget_can_be_resumed(clinic):
    command = ("build", clinic, *BUILD, "--worker-command", WORKER)
    assert "Raise --max-tokens" in loccit(*command, "--max-tokens", 5000, expect=1).err
    assert "extract: 0 open, 1 accepted" in loccit("order", "status", clinic).out
    seen = []
    assert audited(clinic, seen=seen, **CLINICIAN)["coverage"] == "100"
    assert "extract" not in {order.stage for order in seen}


def test_an_interrupt_while_publishing_leaves_nothing_staged(clinic, monkeypatch):
    def interrupted(*_):
        assert staged(clinic)
        raise KeyboardInterrupt

    monkeypatch.setattr("loccit._store.journal.write_json", interrupted)
    loccit("build", clinic, *BUILD, expect=1)
    assert staged(clinic) == [] and not (clinic / ".context/manifest.json").exists()


@pytest.mark.parametrize("worker", [[], ["--worker-command", WORKER]])
def test_the_scrub_stops_a_writer_that_has_failed(clinic, monkeypatch, worker):
    built(clinic)
    before = snapshot(clinic / ".context")
    write_tree(clinic, {"note-2.txt": "Call Osric Page on 216-555-0199 about the dose, due in 5 days.\n"})
    for method in ("mask", "guard", "mask_at"):
        monkeypatch.setattr(Privacy, method, lambda _, text, *rest: text)
    stopped = loccit("build", clinic, *BUILD, *worker, expect=1).err
    assert "Redaction scrub found PHI in " in stopped and "Transcripts and logs may still hold it" in stopped
    assert "[REDACTED:" in stopped and "Osric" not in stopped and "0199" not in stopped
    assert snapshot(clinic / ".context") == before and staged(clinic) == []
    built(clinic, "--redaction=no-scrub")
    assert leaks(clinic, ["555-0199"])


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        *((name, True) for name in ("labs/2024.csv", "DischargeSummary.PDF", "visit_03.txt", "drafts/**")),
        *(
            (name, False)
            for name in ("labs-03-05.csv", "notes.Lee", "4471/notes.md", "病历.txt", "visit-93.md")
        ),
    ],
)
def test_generic_names(name, expected):
    assert is_generic(name) is expected


@given(st.lists(st.sampled_from(VOCABULARY), max_size=40))
def test_rewording_ends_every_quoted_run_and_keeps_negations_and_numbers(words):
    source = " ".join(words)
    reworded = unquoted(source, runs_in(source).__contains__)
    units = {word for before, word in pairwise(words) if before == "5"}
    assert all(
        set(run) <= {"not", "no", "mg", *map(str.lower, units)} for run in runs_in(reworded) & runs_in(source)
    )
    kept = ("not", "no", "5", "mg")
    assert [word for word in reworded.split() if word in kept] == [word for word in words if word in kept]


def test_rewording_spares_units_and_halves_of_terms():
    source = "Woman 70yo took beta-blockers 3 wk during chemotherapy treatment overseas"
    reworded = unquoted(source, runs_in(source).__contains__)
    assert reworded == source.replace("took", "…")
