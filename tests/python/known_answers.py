"""What the tests of the wildlife model against theory share. Run them with -s to see the figures."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ecosim

DAY, YEAR = 86_400, 365.25 * 86_400
ERRORS = 4  # a right answer lies further off once in 16,000 trials
LEAST_P = 1e-4


def at_steps(*days):
    return pytest.mark.parametrize("dt", [DAY * length for length in days], ids=[f"{d:g}d" for d in days])


def start(dt, species, *, size=1000, cell_size=None, seed=1, **keys):
    """A flat, open world with one species called `animal`, unless `species` has it beside others."""
    scenario = {
        "model": "wildlife",
        "start": "2001-01-01",
        "dt": dt,
        "world": {"size": size, "cell_size": cell_size or np.min(size) / 10},
        "species": species if "animal" in species else {"animal": species},
    }
    return ecosim.Simulation(scenario | keys, seed=seed, threads=1)


def founders(**columns):
    return pd.DataFrame(columns).to_dict("records")


def place(sim, x, y):
    with sim.animals.edit("x", "y") as (east, north):
        east[:], north[:] = x, y
    return sim


def advance(sim, seconds):
    sim.step(round(seconds / sim.scenario.dt))


def ratio(parts, wholes):
    """The ratio of two sums over independent units, and its standard error."""
    parts, wholes = np.broadcast_arrays(np.asarray(parts, float), np.asarray(wholes, float))
    value = parts.sum() / wholes.sum()
    return value, stats.sem(parts - value * wholes) / wholes.mean()


def share(outcomes):
    return ratio(outcomes, 1)


def expect(what, measured, error, *, theory, bias=0.0, rival=None):
    """The measure must fit the theory, and be sharp enough to refute a rival: what some fault would give."""
    bound = ERRORS * error + abs(bias)
    print(f"\n{what}: {measured:.4g}; theory {theory:.4g} ± {bound:.2g}", end="")
    assert abs(measured - theory) <= bound, what
    assert rival is None or abs(measured - rival) > bound, f"{what} cannot be told from {rival:.4g}"


def expect_counts(what, counts, *, theory, rival):
    """The counts of some classes must fit the theory's shares by a chi-squared test, and not the rival's."""
    fit, misfit = (
        stats.chisquare(counts, np.sum(counts) * np.divide(shares, np.sum(shares))).pvalue
        for shares in (theory, rival)
    )
    print(f"\n{what}: p = {fit:.2g} for {np.sum(counts)} draws", end="")
    assert fit > LEAST_P > misfit, what


def expect_law(what, values, *, theory, rival):
    """The same for draws from a SciPy distribution, in up to 20 classes of about equal chance."""
    edges = np.unique(theory.ppf(np.arange(1, 20) / 20))
    counts = np.bincount(np.searchsorted(edges, values), minlength=len(edges) + 1)
    right, wrong = (np.diff([0, *law.cdf(edges), 1]) for law in (theory, rival))
    expect_counts(what, counts, theory=right, rival=wrong)
