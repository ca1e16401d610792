"""Weighted draws of scores, which stand for the values of keys as `priors.py` explains."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Rows = NDArray[np.intp]


@dataclass(frozen=True)
class Sample:
    rows: Rows
    """The run that each draw comes from."""
    scores: Floats
    """One row for each draw, and one column for each key."""
    weights: Floats
    """They sum to 1."""

    @property
    def effective_size(self) -> float:
        """The number of equally weighted draws that would be as precise."""
        return float(1 / np.sum(self.weights**2))

    def covariance(self) -> Floats:
        return covariance(self.scores, self.weights)

    def quantiles(self, shares: list[float]) -> Floats:
        """One row for each share, and one column for each key."""
        return np.column_stack([quantiles(column, self.weights, shares) for column in self.scores.T])

    def resampled(self, count: int, random: np.random.Generator) -> Rows:
        """The places of `count` equally weighted draws, in random order. Each has its due to within one."""
        order = random.permutation(len(self.weights))
        marks = (np.arange(count) + random.random()) / count
        places = np.searchsorted(np.cumsum(self.weights[order]), marks)
        return random.permutation(order[np.minimum(places, len(order) - 1)])


def covariance(values: Floats, weights: Floats) -> Floats:
    centred = values - weights @ values
    return np.asarray((centred.T * weights) @ centred / max(1 - np.sum(weights**2), 1e-12))


def quantiles(values: Floats, weights: Floats, shares: list[float]) -> Floats:
    """With n equal weights the k-th value stands at k / (n + 1), which is the chance to fall below it."""
    order = np.argsort(values, kind="stable")
    ordered = weights[order]
    spare = np.sum(ordered**2) / 2
    places = (np.cumsum(ordered) - ordered / 2 + spare) / (1 + 2 * spare)
    return np.asarray(np.interp(shares, places, values[order]))
