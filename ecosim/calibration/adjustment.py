"""Regression adjustment: moves each kept draw to where it would be, had its run matched the data exactly."""

import numpy as np

from ecosim.calibration.samples import Floats, Sample

_PENALTIES = np.array([np.inf, *np.logspace(1, -6, 15)])  # of the ridge, from no adjustment to a plain fit
_FLOOR = 1e-4  # added to a variance of statistics, in units of their scale
_BY_CHANCE = 6  # a fit must lower the error by this many draws' worth, which noise does in 1 of 200
_FAR_TOGETHER, _FAR_ALONE = 1.5, 5.0


def adjusted(kept: Sample, misses: Floats) -> Sample:
    """`misses` are the statistics less the observed ones, with one row for each draw.

    A fit to many statistics passes too near its own draws, and would give too narrow a posterior. So a draw
    keeps its residual from the fit to the others, and each key takes the ridge that makes those smallest.
    """
    weights, root = kept.weights, np.sqrt(kept.weights)[:, None]
    centre, mean = weights @ misses, weights @ kept.scores
    spread = np.sqrt(weights @ (misses - centre) ** 2 + _FLOOR**2)
    inputs, outputs = (misses - centre) / spread, kept.scores - mean
    left, sizes, right = np.linalg.svd(root * inputs, full_matrices=False)
    scores, least = kept.scores.copy(), np.full(len(mean), np.inf)
    for penalty in _PENALTIES:
        gains = sizes / (sizes**2 + penalty)
        slopes = right.T @ (gains[:, None] * (left.T @ (root * outputs)))
        leverage = weights + left**2 @ (sizes * gains)
        residuals = (outputs - inputs @ slopes) / np.maximum(1 - leverage, 1e-9)[:, None]
        errors = weights @ residuals**2
        if np.isinf(penalty):
            errors *= 1 - _BY_CHANCE / kept.effective_size
        else:
            better = errors < least
            scores[:, better] = (mean - centre / spread @ slopes + residuals)[:, better]
        least = np.minimum(errors, least)
    return Sample(kept.rows, scores, weights)


def out_of_reach(misses: Floats) -> list[int]:
    """The statistics by which the data lie outside the nearest runs, the worst first; else none.

    If the model can give the data, the nearest runs surround them. If not, they all lie to one side, and the
    data's Mahalanobis distance from them is far more than that of any one of them from the others.
    """
    count, centre = len(misses), misses.mean(axis=0)
    centred = misses - centre
    variances = centred.var(axis=0)
    scatter = centred.T @ centred + count * np.diag(_FLOOR * (variances + _FLOOR))
    solved = np.linalg.solve(scatter, np.vstack([centre, centred]).T).T
    own = np.sum(centred * solved[1:], axis=1) * count / (count - 1)
    among = own / np.maximum(1 - own, 1e-12)  # with the run itself left out, by Sherman and Morrison
    alone = np.abs(centre) / np.sqrt(variances + _FLOOR**2)
    outside = (misses.min(axis=0) > 0) | (misses.max(axis=0) < 0)
    if (far := outside & (alone > _FAR_ALONE)).any():
        return [int(place) for place in np.argsort(-alone, kind="stable") if far[place]]
    if centre @ solved[0] <= _FAR_TOGETHER**2 * np.quantile(among, 0.95):
        return []
    blame = np.abs(solved[0]) * np.sqrt(variances + _FLOOR**2)
    return [int(place) for place in np.argsort(-blame, kind="stable") if blame[place] >= blame.max() / 3]
