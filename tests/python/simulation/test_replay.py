import numpy as np
import pandas as pd
import pytest
from steered import HOOKS, disease, eventful, small

import ecosim


@pytest.mark.parametrize("burn_in", [0, 130])
def test_a_replay_shows_the_same_stretch_in_finer_detail(tmp_path, burn_in):
    sim = ecosim.Simulation(eventful(), seed=3)
    sim.step(burn_in)
    with sim.run(until=60, hooks=HOOKS, out=tmp_path / "run.h5") as run:
        close_up = run.replay(30, 50, hooks=HOOKS)
        assert len(close_up.frame_times) == 201
        for time in (30, 31, 48, 50):
            then, again = run.frame(time=time), close_up.frame(time=time)
            assert all(np.array_equal(then.animals[name], again.animals[name]) for name in then.animals)
            assert np.array_equal(then.terrain.ground, again.terrain.ground)
        events = run.events.query("30 < time <= 50").reset_index(drop=True)
        pd.testing.assert_frame_equal(close_up.events, events, check_categorical=False)


def test_a_replay_needs_the_same_hooks():
    run = ecosim.Simulation(eventful(), seed=3).run(seconds=40, hooks=HOOKS)
    with pytest.raises(ecosim.StateError, match="cannot replay this run without the hooks"):
        run.replay(10, 20)
    with pytest.raises(ecosim.StateError, match="without the hooks"):
        run.replay(10, 20, hooks=ecosim.every(disease, steps=8))
    for begin in (0, 30):
        with pytest.raises(ecosim.StateError, match="records differ"):
            run.replay(begin, 40, hooks=ecosim.every(lambda sim: None, steps=7, name="disease"))
    with pytest.raises(ecosim.ScenarioError, match="from 0 to 40 s"):
        run.replay(30, 41, hooks=HOOKS)


def test_a_run_with_changes_at_time_zero_replays():
    scenario = small(interventions=[{"at": 0, "set": {"rules.idle_time": 0}, "spawn": {"species": "deer"}}])
    run = ecosim.Simulation(scenario, seed=1).run(seconds=5)
    assert run.scenario == scenario
    assert run.frame(index=0).scenario.rules.idle_time == 0
    assert np.array_equal(run.replay(4, 5).frame(time=5).animals["x"], run.frame(time=5).animals["x"])


@pytest.mark.parametrize("record", [ecosim.Record(), ecosim.Record(frames=None)])
def test_a_replay_whose_hook_treats_the_bees_otherwise_is_refused(record):
    def spraying(count):
        return ecosim.every(lambda sim: sim.kill(sim.bees["id"][:count]), seconds=1)

    run = ecosim.Simulation("meadow", seed=1).run(seconds=6, hooks=spraying(1), record=record)
    assert run.replay(3, 6, hooks=spraying(1)).status == "complete"
    with pytest.raises(ecosim.StateError, match="differ"):
        run.replay(3, 6, hooks=spraying(20))
