"""Where a round draws its scores: from the prior, or around the best draws so far."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import scipy

from ecosim.calibration.samples import Floats, Rows, Sample

PRIOR_SHARE = 0.1  # of each later round: no weight can then explode, and a missed mode can still be found
DECIMALS = 9  # so that the last bits of a matrix product, which vary by processor, do not reach the runs
_NARROWEST = 1e-12  # the variance of a step
_BLOCK = 4096  # draws whose distances to all centres are held at once


def _log_prior(scores: Floats) -> Floats:
    """Every density here leaves out the same constant."""
    return np.asarray(-0.5 * np.sum(scores**2, axis=1))


@dataclass(frozen=True)
class Proposal:
    """A normal step from one of some earlier draws. None of its draws is ever refused or repeated."""

    centres: Sample
    step: Floats
    """The Cholesky factor of the step's covariance."""

    @classmethod
    def around(cls, centres: Sample) -> Self:
        """The step has the centres' own covariance, so the proposal has twice that."""
        # Weights that rest on few draws would shrink it to nothing, so the unweighted draws have a say.
        size, keys = centres.effective_size, centres.scores.shape[1]
        unweighted = np.diag(np.var(centres.scores, axis=0) + _NARROWEST)
        return cls(
            centres, np.linalg.cholesky((size * centres.covariance() + keys * unweighted) / (size + keys))
        )

    def draw(self, count: int, random: np.random.Generator) -> Floats:
        noise = random.standard_normal((count, len(self.step)))
        stepped = self.centres.scores[self.centres.resampled(count, random)] + noise @ self.step.T
        return np.where(random.random((count, 1)) < PRIOR_SHARE, noise, stepped).round(DECIMALS)

    def density_over_prior(self, scores: Floats, rows: Rows) -> Floats:
        """A draw that became a centre is not judged by its own step, which would lower its weight."""
        inverse = scipy.linalg.solve_triangular(self.step, np.eye(len(self.step)), lower=True).T
        centres, logs = self.centres.scores @ inverse, []
        for first in range(0, len(scores), _BLOCK):
            block = slice(first, first + _BLOCK)
            shares = self.centres.weights * (rows[block, None] != self.centres.rows)
            shares /= np.maximum(shares.sum(axis=1, keepdims=True), 1e-300)
            squares = scipy.spatial.distance.cdist(scores[block] @ inverse, centres, "sqeuclidean")
            logs.append(scipy.special.logsumexp(-0.5 * squares, b=shares, axis=1))
        ratio = np.concatenate(logs) - np.log(np.diag(self.step)).sum() - _log_prior(scores)
        return np.asarray(PRIOR_SHARE + (1 - PRIOR_SHARE) * np.exp(np.minimum(ratio, 300)))

    def to_json(self) -> dict[str, Any]:
        return {name: values.tolist() for name, values in (vars(self.centres) | {"step": self.step}).items()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        scores, weights, step = (np.array(values[name], float) for name in ("scores", "weights", "step"))
        return cls(Sample(np.array(values["rows"], np.intp), scores, weights), step)


@dataclass(frozen=True)
class Batch:
    """The draws of one round."""

    scores: Floats
    proposal: Proposal | None = None
    """None for the first round, which draws from the prior, and for the checks."""

    @classmethod
    def from_prior(cls, count: int, keys: int, random: np.random.Generator) -> Self:
        return cls(random.standard_normal((count, keys)).round(DECIMALS))

    def to_json(self) -> dict[str, Any]:
        return {"scores": self.scores.tolist(), "proposal": self.proposal and self.proposal.to_json()}

    @classmethod
    def from_json(cls, values: dict[str, Any]) -> Self:
        return cls(
            np.array(values["scores"], float), values["proposal"] and Proposal.from_json(values["proposal"])
        )


def importance_weights(batches: list[Batch], scores: Floats, rows: Rows) -> Floats:
    """The prior's density over that of all rounds together, so that the runs of every round count."""
    density = np.zeros(len(rows))
    for batch in batches:
        ratio = 1 if batch.proposal is None else batch.proposal.density_over_prior(scores, rows)
        density += len(batch.scores) * ratio
    return np.asarray(1 / density / np.sum(1 / density))
