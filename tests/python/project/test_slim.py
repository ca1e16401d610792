"""SLiM against the wildlife model: two statements of one spatial model."""

from functools import cache

import numpy as np
import pytest

import ecosim
from benchmarks.baselines import in_slim

pytestmark = pytest.mark.skipif(in_slim.PROGRAM is None, reason=in_slim.MISSING)

ANIMALS, WARM_UP, TICKS = 800, 40, 160
SLIM_SEEDS, SEEDS, SEEDS_OF_A_BUG = 8, 24, 8
FIRST_AGES = [0, 1, 3, 6, 10, 20]  # of the classes, in days
MEASURES = ["animals", *(f"share from {age} days" for age in FIRST_AGES)]
LIMIT = 3.5  # standard errors; one of the measures passes it by chance about once in 100 trials

WORLD = in_slim.scenario(ANIMALS)
BUGS = {
    "crowding 5 % deadlier": {"mortality.crowding": "0.00861 / day * count_near(100 * m)"},
    "mature a day later": {"breeding.maturity": "3 days"},
    "mates within 45 m, not 50": {"breeding.radius": "45 m"},
    "steps half as long": {"movement.length.scale": "15 * m * sqrt(-2 * log(1 - random())) / 1e6"},
}


def measure(census):
    return [census.sum(), *np.add.reduceat(census, FIRST_AGES) / census.sum()]


def census_of(scenario, seed):
    total = np.zeros(in_slim.OLDEST + 1)
    with ecosim.Simulation(scenario, seed=seed, threads=1) as sim:
        sim.step(WARM_UP)
        for _ in range(TICKS):
            sim.step()
            ages = np.rint(sim.animals["age"] / scenario.dt).astype(int)
            total += np.bincount(np.minimum(ages, in_slim.OLDEST), minlength=len(total))
    return total / TICKS


@cache
def in_ecosim(scenario, seeds):
    """A row of MEASURES for each seed."""
    return np.array([measure(census_of(scenario, seed)) for seed in range(seeds)])


@pytest.fixture(scope="module")
def peer():
    return np.array(
        [
            measure(in_slim.census(ANIMALS, seed=seed, warm_up=WARM_UP, ticks=TICKS))
            for seed in range(SLIM_SEEDS)
        ]
    )


def disagreements(peer, ours):
    """The measures whose means differ. If the models are one, ecosim's many runs give both spreads."""
    error = in_ecosim(WORLD, SEEDS).std(axis=0, ddof=1) * np.sqrt(1 / len(peer) + 1 / len(ours))
    scores = (peer.mean(axis=0) - ours.mean(axis=0)) / error
    return {name: round(score, 1) for name, score in zip(MEASURES, scores, strict=True) if abs(score) > LIMIT}


def test_size_and_age_structure_agree_with_slim(peer):
    ours = in_ecosim(WORLD, SEEDS)
    assert disagreements(peer, ours) == {}
    assert peer[:, 0].mean() == pytest.approx(ours[:, 0].mean(), rel=0.02)
    assert peer[:, 1:].mean(axis=0) == pytest.approx(ours[:, 1:].mean(axis=0), abs=0.004)


@pytest.mark.parametrize("bug", BUGS)
def test_a_slightly_wrong_model_would_disagree(peer, bug):
    faulty = WORLD.replace({f"species.vole.{key}": value for key, value in BUGS[bug].items()})
    assert disagreements(peer, in_ecosim(faulty, SEEDS_OF_A_BUG))
