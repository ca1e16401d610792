"""What replicates share."""

import gc
import weakref

import pytest

import ecosim
from ecosim.scenarios.latest import kept_for_latest


def test_only_the_same_scenario_and_arguments_share_an_answer():
    answer = kept_for_latest(lambda scenario, extra: [scenario.dt, extra])
    one = ecosim.scenario("testing-ground")
    other = one.replace({"dt": 0.05})
    assert answer(one, 1) is answer(one, 1)
    assert [answer(one, 2), answer(other, 2), answer(one, 2)] == [[0.1, 2], [0.05, 2], [0.1, 2]]


def test_each_replicate_is_warned_and_none_keeps_the_scenario_in_memory():
    scenario = ecosim.scenario("forest").replace({"dt": 5})
    for seed in (1, 2):
        with pytest.warns(ecosim.ScenarioWarning, match="dt"):
            ecosim.Simulation(scenario, seed=seed).run(seconds=5).close()
    held = weakref.ref(scenario)
    del scenario
    gc.collect()
    assert held() is None


def test_a_change_to_one_replicate_reaches_no_other():
    scenario = ecosim.scenario("forest")
    first = ecosim.Simulation(scenario, seed=1)
    first.step(50)
    digest = first.digest()
    changed = ecosim.Simulation(scenario, seed=1)
    again = ecosim.Simulation(scenario, seed=1)
    changed.set({"rules.wander_spread": 10})
    for sim in (changed, again):
        sim.step(50)
    assert changed.digest() != again.digest() == digest
