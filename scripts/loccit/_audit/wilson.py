"""The 95% Wilson score interval, in closed form because importing SciPy costs more than a second."""

import math
from typing import NamedTuple

from loccit._errors import InputError

_Z = 1.959963984540054


class Interval(NamedTuple):
    """A rate and its bounds, each from 0 to 100."""

    rate: float
    low: float
    high: float
    n: int

    def __str__(self) -> str:
        rate, low, high = map(_percent, self[:3])
        return f"{rate}% (95% CI: {low}%–{high}%, n={self.n})"


def _percent(value: float) -> int:
    # Rounding must not turn one failure in 300 into a perfect score.
    return min(round(value), 99) if value < 100 else 100


def wilson(passed: int, total: int) -> Interval:
    if total < 1 or not 0 <= passed <= total:
        raise InputError(
            f"{passed} of {total} is not a rate. Give K successes of N trials, 0 ≤ K ≤ N, N ≥ 1."
        )
    share = passed / total
    weight = _Z**2 / min(total, 10**300)  # A larger count does not fit a float.
    centre = (share + weight / 2) / (1 + weight)
    margin = math.sqrt(weight * (share * (1 - share) + weight / 4)) / (1 + weight)
    low = 0.0 if passed == 0 else 100 * (centre - margin)
    high = 100.0 if passed == total else 100 * (centre + margin)
    return Interval(100 * passed / total, low, high, total)
