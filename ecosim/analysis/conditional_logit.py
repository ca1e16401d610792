"""Conditional logistic regression, with one chosen case in each stratum."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, brief

_LARGEST_ERROR = 30  # of a weight on a term of unit spread; beyond it, the likelihood has no peak


def _require_information(gaps: NDArray[Any], names: Sequence[str]) -> None:
    """`gaps` are the differences of the other cases from the chosen one."""
    for name, column in zip(names, gaps.T, strict=True):
        if not np.isfinite(column).all():
            raise ScenarioError(f"{brief(name)} is not a finite number everywhere")
        if not column.any():
            raise ScenarioError(f"{brief(name)} has one value within reach of each step, so it has no weight")
        if (column >= 0).all() or (column <= 0).all():
            extreme = "lowest" if (column >= 0).all() else "highest"
            raise ScenarioError(
                f"every step ends where {brief(name)} is {extreme}, so its weight is infinite"
            )
    products = np.corrcoef(gaps.T).reshape(len(names), -1)
    for count, name in enumerate(names, start=1):
        if np.linalg.eigvalsh(products[:count, :count])[0] < 1e-9:
            raise ScenarioError(f"{brief(name)} follows from the terms before it; leave one of them out")


def conditional_logit(
    values: NDArray[Any], possible: NDArray[np.bool_], names: Sequence[str]
) -> tuple[NDArray[Any], NDArray[Any]]:
    """The weights and their standard errors. `values` is [stratum, case, term], and case 0 was chosen."""
    from scipy import optimize, special

    with np.errstate(invalid="ignore"):
        gaps = np.where(possible[..., np.newaxis], values - values[:, :1], 0)
    _require_information(gaps[possible], names)
    spread = np.sqrt(np.mean(gaps[possible] ** 2, axis=0))
    gaps /= spread
    closed, flat = np.where(possible, 0, -np.inf), gaps.reshape(-1, len(names))

    def loss_and_slope(weights: NDArray[Any]) -> tuple[float, NDArray[Any]]:
        logs = special.log_softmax(gaps @ weights + closed, axis=1)
        return -logs[:, 0].mean(), np.exp(logs).ravel() @ flat / len(gaps)

    def curvature(weights: NDArray[Any]) -> NDArray[Any]:
        weighted = gaps * special.softmax(gaps @ weights + closed, axis=1)[..., np.newaxis]
        means = weighted.sum(axis=1)
        return np.asarray((weighted.reshape(flat.shape).T @ flat - means.T @ means) / len(gaps))

    found = optimize.minimize(
        loss_and_slope, np.zeros(len(names)), jac=True, hess=curvature, method="trust-exact", tol=1e-8
    )
    sizes, directions = np.linalg.eigh(curvature(found.x) * len(gaps))
    errors = np.sqrt(directions**2 @ (1 / sizes.clip(1e-12)))
    if np.abs(found.jac).max() > 1e-6 or errors.max() > _LARGEST_ERROR:
        raise ScenarioError(f"the steps do not settle the weight of {brief(names[errors.argmax()])}")
    return found.x / spread, errors / spread
