"""The thesis model's deaths in its calibration run. `ecosim.calibrate` has a folder of its own."""

import numpy as np
import pytest

import ecosim

FOUNDERS = {"rabbit": 300, "deer": 10, "wolf": 20, "bear": 10}
EXPECTED = {"starvation": 190, "thirst": 160, "predation": 30}  # rabbits, by the rules of docs/model.md


@pytest.mark.parametrize("dt", [0.1, 0.05])
def test_the_calibration_run_has_the_expected_deaths(dt):
    counts = {f"species.{name}.count": count for name, count in FOUNDERS.items()}
    scenario = ecosim.scenario("dynamic").replace(counts | {"food.carrots.count": 0, "dt": dt})
    record = ecosim.Record(counts=570, frames=None, genes=None, events=None, pedigree=False)
    runs = [ecosim.Simulation(scenario, seed=seed).run(seconds=570, record=record) for seed in range(16)]
    means = {cause: np.mean([run.deaths["rabbit", cause].iloc[-1] for run in runs]) for cause in EXPECTED}
    assert means == pytest.approx(EXPECTED, rel=0.15)
