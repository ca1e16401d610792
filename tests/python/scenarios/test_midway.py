"""The work of many `set` interventions grows in step with their number."""

import pytest

import ecosim
from ecosim.scenarios import midway

KEY = "food.bushes.capacity"


def with_settings(count):
    changes = [{"at": i + 1, "set": {KEY: 11 + i}} for i in range(count)]
    return ecosim.scenario({"base": "testing-ground", "interventions": changes})


@pytest.fixture
def work(monkeypatch):
    """An item for each scenario that is checked for a change, and for each intervention within it."""
    done, validate = [], midway.validate

    def counting(values):
        done.extend([None, *values.get("interventions", ())])
        return validate(values)

    monkeypatch.setattr(midway, "validate", counting)
    return done


def test_loading_and_running_check_each_setting_once(work):
    scenario = with_settings(40)
    assert len(work) == 40
    sim = ecosim.Simulation(scenario, seed=1)
    sim.run(seconds=41)
    assert len(work) == 80
    assert (sim.scenario.food.bushes.capacity, sim.scenario.interventions) == (50, scenario.interventions)


@pytest.mark.parametrize(("key", "checks"), [(KEY, 2), ("species.wolf.reach", 41)])
def test_a_setting_tries_those_to_come_until_one_replaces_it(work, key, checks):
    sim = ecosim.Simulation(with_settings(40), seed=1)
    work.clear()
    sim.set({key: 12})
    assert len(work) == checks


def test_frames_cost_little_in_any_order(work):
    run = ecosim.Simulation(with_settings(100), seed=1).run(seconds=100, record=ecosim.Record(frames=1))
    assert run.frame(time=100).scenario.food.bushes.capacity == 110
    work.clear()
    for time in range(99, 0, -1):
        assert run.frame(time=time).scenario.food.bushes.capacity == 10 + time
    assert len(work) <= 100
    for time in (99, 1, 98, 2):
        work.clear()
        assert run.frame(time=time).scenario.food.bushes.capacity == 10 + time
        assert len(work) < 32
