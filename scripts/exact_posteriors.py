"""Fits made-up data sets whose exact posterior is known, and prints the table of docs/validation.md."""

import argparse
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats

from ecosim.calibration.diagnoses import FAR_FROM_DATA, diagnose
from ecosim.calibration.inference import METHODS, Evidence, Settings, infer
from ecosim.calibration.priors import Prior, read_priors
from ecosim.calibration.samples import Floats, covariance, quantiles

_GRID = np.linspace(-6, 6, 4001)  # scores


@dataclass(frozen=True)
class Problem:
    """The keys are independent in the posterior, so each can be integrated alone."""

    distributions: list[Any]
    simulate: Callable[[Floats, np.random.Generator], Floats]
    """From a row of values for each run to a row of statistics."""
    log_likelihood: Callable[[int, Floats, Floats], Floats]
    """Of a key's place, its values and the data."""

    @property
    def priors(self) -> dict[str, Prior]:
        return read_priors(dict(enumerate(self.distributions)))

    def values(self, scores: Floats) -> Floats:
        shares = stats.norm.cdf(np.clip(scores, -6, 6))
        return np.column_stack([one.ppf(shares[:, place]) for place, one in enumerate(self.distributions)])

    def fit(self, data: Floats, settings: Settings) -> Evidence:
        def simulate(scores: Floats, random: np.random.Generator) -> Floats:
            return self.simulate(self.values(scores), random).astype(float)

        return infer(simulate, len(self.distributions), data, settings)

    def exact(self, data: Floats) -> Floats:
        """The mean and the SD of each key."""
        moments = []
        for place, values in enumerate(self.values(np.tile(_GRID[:, None], len(self.distributions))).T):
            logs = self.log_likelihood(place, values, data) - _GRID**2 / 2
            weights = np.exp(logs - logs.max())
            mean = np.average(values, weights=weights)
            moments.append((mean, np.sqrt(np.average((values - mean) ** 2, weights=weights))))
        return np.array(moments).T


def _counts_or_nothing(values: Floats, random: np.random.Generator) -> Floats:
    """A run gives no number with a chance that grows with the value, which is part of the likelihood."""
    counts = random.poisson(values).astype(float)
    return np.where(random.random(values.shape) < np.exp(-values / 30), counts, np.nan)


PROBLEMS = {
    "a normal mean, normal prior": Problem(
        [stats.norm(0, 1)],
        lambda values, random: random.normal(values, 0.2),
        lambda _, values, data: stats.norm.logpdf(data[0], values, 0.2),
    ),
    "a Poisson rate, log-uniform prior over 1 to 10,000": Problem(
        [stats.loguniform(1, 10_000)],
        lambda values, random: random.poisson(values),
        lambda _, values, data: stats.poisson.logpmf(data[0], values),
    ),
    "a rare binomial chance, at its prior's edge": Problem(
        [stats.uniform(0, 0.2)],
        lambda values, random: random.binomial(20, values),
        lambda _, values, data: stats.binom.logpmf(data[0], 20, values),
    ),
    "a Poisson rate, with runs that give no number": Problem(
        [stats.gamma(2, scale=10)],
        _counts_or_nothing,
        lambda _, values, data: stats.poisson.logpmf(data[0], values) - values / 30,
    ),
    "four means, on scales from 1 to 1,000": Problem(
        [stats.uniform(0, 10.0**power) for power in range(4)],
        lambda values, random: random.normal(values, 0.05 * 10.0 ** np.arange(4)),
        lambda place, values, data: stats.norm.logpdf(data[place], values, 0.05 * 10.0**place),
    ),
    "one mean, from 40 observations": Problem(
        [stats.norm(0, 1)],
        lambda values, random: random.normal(values, 1, (len(values), 40)),
        lambda _, values, data: stats.norm.logpdf(data.mean(), values, 40**-0.5),
    ),
}


def made_up(problem: Problem, random: np.random.Generator) -> tuple[Floats, Floats]:
    """True values from the prior, and data from them."""
    while True:
        truth = problem.values(random.standard_normal((1, len(problem.distributions))))
        if np.isfinite(data := problem.simulate(truth, random)[0].astype(float)).all():
            return truth[0], data


def study(problem: Problem, sets: int, **options: Any) -> pd.Series:
    """Errors are in exact SDs. Each figure is over all data sets and keys."""
    rows = []
    for seed in range(sets):
        truth, data = made_up(problem, np.random.default_rng(seed))
        evidence = problem.fit(data, Settings.chosen(seed, **options))
        values, weights = problem.values(evidence.posterior.scores), evidence.posterior.weights
        kinds = [one.kind for one in diagnose(problem.priors, list(map(str, data)), evidence)]
        spread = np.sqrt(np.diag(covariance(values, weights)))
        for place, (mean, sd) in enumerate(problem.exact(data).T):
            low, high = quantiles(values[:, place], weights, [0.05, 0.95])
            error, covered = (weights @ values[:, place] - mean) / sd, low <= truth[place] <= high
            rows.append(
                (
                    error,
                    spread[place] / sd,
                    covered,
                    evidence.posterior.effective_size,
                    FAR_FROM_DATA in kinds,
                )
            )
    errors, spreads, covered, sizes, far = np.array(rows).T
    figures = {"bias": errors.mean(), "error": np.sqrt(np.mean(errors**2)), "SD ratio": np.median(spreads)}
    return pd.Series(
        figures | {"covered": covered.mean(), "draws": np.median(sizes), "called far": far.mean()}
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m scripts.exact_posteriors", description=__doc__)
    parser.add_argument("--sets", type=int, default=100, help="made-up data sets for each problem")
    parser.add_argument("--runs", type=int, default=3000, help="of each fit")
    parser.add_argument("--no-adjust", dest="adjust", action="store_false")
    options = vars(parser.parse_args())
    table = {
        (name, method): study(problem, method=method, **options)
        for name, problem in PROBLEMS.items()
        for method in METHODS
    }
    print(pd.DataFrame(table).T.round(2).to_string())


if __name__ == "__main__":
    main()
