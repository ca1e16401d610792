"""What the tests of calibration share."""

import warnings

from scipy import stats

import ecosim

# Each of 100 rabbits survives the second with the chance exp(-death), so the likelihood is binomial.
DYING = ecosim.scenario(
    {
        "duration": 1,
        "dt": 0.1,
        "world.size": [20, 20],
        "species.rabbit.count": 100,
        "parameters.death": 1.0,
        "processes.death": {"rate": "death / second", "kill": "removed", "carcass": False},
    }
)
PRIORS = {"parameters.death": stats.loguniform(0.05, 20)}
OBSERVED = {"final_population.rabbit": 40}


def small_fit(priors=PRIORS, observed=OBSERVED, scenario=DYING, **options):
    """Too small to draw no warning."""
    engine = {} if "executor" in options else {"workers": 0}
    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):
        return ecosim.calibrate(scenario, priors, observed, **{"runs": 44, "seed": 5} | engine | options)
