"""Extreme scenario values, through to C. `make sanitize` runs this under ASan and UBSan too."""

import re
import warnings

import numpy as np
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from worlds import SPECIES, busy_world

import ecosim
from ecosim.scenarios.reference import ANY_NAME, keys

# These set how much work there is, and a large value is merely slow.
SIZES = ("count", "world.size", "world.cell_size", "food.carrots.rate", "litter_size", "litter_size.values")
KEYS = sorted(
    key for key in keys() if not key.startswith(("columns", "interventions")) and not key.endswith(SIZES)
)
NUMBERS = st.sampled_from(
    [0, 1e-6, 1e-3, 0.5, 1, 2, 7, 16, 100, 180, 1000, 1e6, 1e9, 1e-30, -1, 1e39, np.nan]
)
BASE = busy_world(60, 80, {"max_animals": 2000, "food.carrots.count": 20, "species.deer.food_memory": 2})


@st.composite
def change(draw):
    key = draw(st.sampled_from(KEYS)).replace(ANY_NAME, draw(st.sampled_from(SPECIES)), 1)
    low, high = sorted([draw(NUMBERS), draw(NUMBERS)])
    if ".genes." in key or ".markers." in key:
        return key, {"values": [low, high], "range": [low, high]}
    return key, [low, high] if key.endswith(("growth", "walk", "bout")) else draw(NUMBERS)


def accepted(changes):
    scenario = BASE
    for key, value in changes:
        try:
            scenario = scenario.replace({key: value})
        except ecosim.ScenarioError as error:
            named = re.match(r"\w+", str(error))[0]
        else:
            continue
        assert named in (key.split(".")[0], "species", "duration")
    return scenario


def stepped(scenario, **execution):
    sim = ecosim.Simulation(scenario, seed=1, threads=1)
    sim._engine.execute_with(threads=1, **execution)
    sim.run(seconds=250 * scenario.dt, record=ecosim.Record(events="all"))
    return sim


@settings(
    max_examples=120,
    derandomize=True,
    deadline=None,
    database=None,
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)
@given(st.lists(change(), min_size=10, max_size=40))
def test_any_scenario_is_refused_or_runs_soundly(changes):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        scenario = accepted(changes)
        try:
            fast, plain = stepped(scenario, vector=True), stepped(scenario, vector=False, shortcuts=False)
        except ecosim.ScenarioError as error:
            if "no land" in str(error):
                return
            raise
    assert fast.digest() == plain.digest() == fast.fork().digest()
    assert fast.terrain.walkable(fast.animals["x"], fast.animals["y"]).all()
    for name in ("hunger", "thirst", "stamina"):
        assert ((fast.animals[name] >= 0) & (fast.animals[name] <= 100)).all()
