"""Estimates over replicates, with 95 % confidence intervals."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base.arguments import number
from ecosim._base.errors import ScenarioError

CONFIDENCE = 0.95
_ROUNDING = 1e-14  # of the value: a margin that equal numbers can get from being summed


class Estimate(NamedTuple):
    """An estimate from replicates, with its 95 % interval. What there are too few replicates for is NaN.

    Attributes:
        value: The estimate.
        low, high: The ends of its interval.
        replicates: The number of replicates behind it.
    """

    value: float
    low: float
    high: float
    replicates: int

    def __str__(self) -> str:
        if math.isnan(self.value):
            return "no data"
        shape = ".0f" if 1000 <= abs(self.value) < 1e15 else ".4g"
        if math.isnan(self.low):
            return f"{self.value:{shape}} (no interval)"
        if (margin := (self.high - self.low) / 2) > _ROUNDING * abs(self.value):
            shape = f".{max(0, 1 - math.floor(math.log10(margin)))}f"
        return f"{self.value:{shape}} [{self.low:{shape}}, {self.high:{shape}}]"


def _known(values: ArrayLike) -> NDArray[np.float64]:
    numbers = np.asarray(values, np.float64).ravel()
    return numbers[~np.isnan(numbers)]


def mean_of(values: ArrayLike, *, lowest: float = -math.inf) -> Estimate:
    """The mean of independent replicates, with Student's t interval. NaNs are left out.

    `lowest` is the least that a value can be, such as 0 for a count. The interval ends there.
    """
    from scipy.special import stdtrit

    known = _known(values)
    count, lowest = len(known), -math.inf if lowest == -math.inf else number("lowest", lowest, low=-math.inf)
    if (known < lowest).any():
        raise ScenarioError(f"lowest is {lowest:g}, but one of the values is {known.min():g}")
    if count < 2:
        return Estimate(float(known[0]) if count else math.nan, math.nan, math.nan, count)
    mean = float(known.mean())
    margin = float(stdtrit(count - 1, (1 + CONFIDENCE) / 2) * known.std(ddof=1)) / math.sqrt(count)
    return Estimate(mean, max(mean - margin, lowest), mean + margin, count)


def wilson(share: ArrayLike, trials: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """The ends of Wilson's interval, for numbers of trials that need not be whole."""
    from scipy.special import ndtri

    p, n, z = np.asarray(share, float), np.asarray(trials, float), ndtri((1 + CONFIDENCE) / 2)
    middle, margin = n * p + z**2 / 2, z * np.sqrt(n * p * (1 - p) + z**2 / 4)
    return ((middle - margin) / (n + z**2)).clip(0, p), ((middle + margin) / (n + z**2)).clip(p, 1)


def share_of(outcomes: ArrayLike) -> Estimate:
    """The share of replicates that are true, with Wilson's interval. NaNs are left out."""
    from scipy.stats import binomtest

    known = _known(outcomes)
    if not len(known):
        return Estimate(math.nan, math.nan, math.nan, 0)
    test = binomtest(np.count_nonzero(known), len(known))
    low, high = test.proportion_ci(CONFIDENCE, method="wilson")
    return Estimate(float(test.statistic), float(low), float(high), len(known))
