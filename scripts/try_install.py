"""Tries what the demo leaves out: a calibration on workers, and threads beside another user of OpenMP.

`scripts/check-install` runs it in an empty environment, with OMP_NUM_THREADS=2.
"""

import math

import numpy as np
from scipy import stats
from sklearn.cluster import KMeans
from threadpoolctl import threadpool_info

import ecosim
from ecosim.cli import self_checks

HERD = {
    "model": "wildlife",
    "dt": "5 days",
    "duration": "5 years",
    "world": {"size": 1000, "cell_size": 100},
    "parameters.death": 0.2,
    "species.deer": {"count": 500, "mortality.any": "death / year"},
}
SURVIVORS = 110


def check_calibration() -> None:
    fit = ecosim.calibrate(
        HERD,
        {"parameters.death": stats.loguniform(0.02, 2)},
        {"deer": SURVIVORS},
        measure=lambda run: {"deer": run.populations["deer"].iloc[-1]},
        runs=160,
        seed=1,
        workers=2,
    )
    fitted = np.average(fit.posterior["parameters.death"], weights=fit.posterior["weight"])
    assert math.isclose(fitted, -math.log(SURVIVORS / 500) / 5, rel_tol=0.1), fitted


def check_shared_threads() -> None:
    """scikit-learn's wheel has an OpenMP library of its own. The two take turns in one process."""
    points = np.random.default_rng(1).random((5000, 2))
    for _ in range(2):
        assert len(set(KMeans(3, n_init=1).fit_predict(points))) == 3
        digest = self_checks.stepped(threads=2, vector=True).digest()
        assert digest == self_checks.DIGESTS[ecosim.model_version], digest
    pools = [pool for pool in threadpool_info() if pool["user_api"] == "openmp"]
    assert [pool["num_threads"] for pool in pools] == [2, 2], pools


if __name__ == "__main__":
    check_shared_threads()
    check_calibration()
    print("A calibration and shared threads work.")
