import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from support.commands import loccit


@given(st.integers(1, 5000).flatmap(lambda n: st.tuples(st.integers(0, n), st.just(n))))
def test_interval_agrees_with_scipy(counts):
    k, n = counts
    expected = binomtest(k, n).proportion_ci(method="wilson")
    result = loccit("wilson", k, n, "--json").json
    assert result["rate"] == pytest.approx(100 * k / n)
    assert result["low"] == pytest.approx(100 * expected.low, abs=1e-9)
    assert result["high"] == pytest.approx(100 * expected.high, abs=1e-9)


def test_plain_output_gives_the_interval_and_the_sample_size():
    assert loccit("wilson", 18, 20).out == "90% (95% CI: 70%–97%, n=20)\n"


def test_one_failure_is_never_rounded_to_a_perfect_score():
    assert loccit("wilson", 299, 300).out.startswith("99%")


def test_a_count_too_large_for_a_float_is_still_a_rate():
    assert loccit("wilson", 10**400, 2 * 10**400).out.startswith("50% (95% CI: 50%–50%")


@pytest.mark.parametrize(("k", "n"), [(1, 0), (0, 0), (5, 4)])
def test_impossible_counts_are_unusable_input(k, n):
    assert "is not a rate" in loccit("wilson", k, n, expect=2).err
