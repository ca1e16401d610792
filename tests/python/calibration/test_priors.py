import numpy as np
import pytest
from fit_tools import DYING
from scipy import stats

import ecosim
from ecosim.calibration.priors import check_priors, points_of, read_priors

SCORES = np.linspace(-3, 3, 7)


@pytest.mark.parametrize(
    ("table", "distribution"),
    [
        ({"distribution": "uniform", "low": 2, "high": 5}, stats.uniform(2, 3)),
        ({"distribution": "loguniform", "low": 1, "high": 20}, stats.loguniform(1, 20)),
        ({"distribution": "integers", "low": 2, "high": 5}, stats.randint(2, 6)),
        ({"distribution": "normal", "mean": 2, "sd": 5}, stats.norm(2, scale=5)),
        ({"distribution": "normal", "mean": 2, "sd": 4, "low": 0}, stats.truncnorm(-0.5, np.inf, 2, 4)),
        ({"distribution": "lognormal", "median": 3, "sigma": 0.5}, stats.lognorm(0.5, 0, 3)),
        ({"distribution": "gamma", "shape": 2, "scale": 5}, stats.gamma(2, 0, 5)),
        ({"distribution": "beta", "a": 2, "b": 5}, stats.beta(b=5, a=2)),
    ],
)
def test_a_table_is_the_distribution_that_it_names(table, distribution):
    for prior in read_priors({"a": {"b": table}, "c": distribution}).values():
        np.testing.assert_allclose(prior.values(SCORES), distribution.ppf(stats.norm.cdf(SCORES)), rtol=1e-8)


def test_no_score_gives_a_value_beyond_the_bounds():
    (prior,) = read_priors({"a": stats.uniform(1 / 3, 1 / 3)}).values()
    low, high = prior.values([-50, 50])
    assert 1 / 3 <= low < high <= 2 / 3


def test_a_prior_can_have_a_unit():
    table = {"distribution": "uniform", "low": 1, "high": 3, "unit": "minute"}
    priors = read_priors({"duration": table, "processes.death.rate": (stats.uniform(1, 2), "1/hour")})
    check_priors(priors, DYING)
    (point,) = points_of(priors, np.zeros((1, 2)))
    assert point == {"duration": "2.0 minute", "processes.death.rate": "2.0 /hour"}
    assert DYING.replace(point).duration == 120


@pytest.mark.parametrize(
    ("priors", "words"),
    [
        ({}, "priors must be a dict"),
        ({"parameters.death": (1, 20)}, "prior of parameters.death: must be a named distribution"),
        ({"parameters.death": stats.uniform}, "must be a named distribution"),
        ({"parameters.death": stats.rv_histogram(([1], [0, 1]))()}, "must be a named distribution"),
        ({"parameters.death": stats.loguniform(0, 1)}, r"loguniform\(a = 0, b = 1\) has no range"),
        ({"parameters.death": stats.norm([0, 1], 1)}, "not an array"),
        ({"parameters.death": {"low": 1, "high": 2}}, "needs a distribution"),
        ({"parameters.death": {"distribution": "unifrom"}}, "did you mean 'uniform'"),
        ({"parameters.death": {"distribution": "uniform", "low": 1}}, "needs high"),
        ({"parameters.death": {"distribution": "uniform", "low": 2, "high": 1}}, "low must be less"),
        ({"parameters.death": {"distribution": "normal", "mean": 1, "std": 1}}, "did you mean 'sd'"),
        ({"duration": {"distribution": "uniform", "low": "1 s", "high": 2}}, "give its unit as `unit`"),
        ({"duration": (stats.uniform(1, 2), "km")}, "must be a time"),
        ({"duration": (stats.uniform(1, 2), "moons")}, "unknown unit"),
        ({"duration": stats.norm(5, 2)}, "prior of duration reaches -7"),
        ({"species.rabbit.count": stats.uniform(1, 20)}, "whole number.*randint"),
        ({"species.rabbit.cuont": stats.randint(1, 20)}, "did you mean 'count'"),
        ({"processes.death.every": stats.uniform(1, 2)}, "needs a unit"),
    ],
)
def test_a_bad_prior_is_refused_by_name(priors, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        check_priors(read_priors(priors), DYING)
