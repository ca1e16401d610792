import pytest
from steered import assert_sound, small

import ecosim


def test_hooks_fall_on_multiples_in_their_order_and_once_across_runs():
    sim, calls = ecosim.Simulation(small(), seed=1), []
    hooks = [
        ecosim.every(lambda sim: calls.append(("a", sim.time)), seconds=2),
        ecosim.every(lambda sim: calls.append(("b", sim.time)), steps=30),
    ]
    for until in (2, 3.5, 6):
        sim.run(until=until, hooks=hooks)
    assert calls == [("a", 2), ("b", 3), ("a", 4), ("a", 6), ("b", 6)]
    with pytest.raises(ecosim.ScenarioError, match=r"ecosim\.every"):
        sim.run(seconds=1, hooks=[print])


def test_a_hook_can_stop_a_run():
    sim = ecosim.Simulation(small(), seed=1)
    run = sim.run(seconds=50, hooks=ecosim.every(lambda sim: sim.stop("enough"), seconds=2.5))
    assert (run.status, run.frame_times[-1], sim.time) == ("stopped at 2.5 s: enough", 2.5, 2.5)
    assert sim.run(seconds=1).status == "complete"


@pytest.mark.parametrize("out", [None, "run.h5"])
def test_an_exception_in_a_hook_leaves_a_readable_run_and_a_usable_simulation(tmp_path, out):
    def broken(sim):
        with sim.animals.edit("hunger") as hunger:
            hunger[:] = 99
            raise KeyError("oops")

    sim, bare = ecosim.Simulation(small(), seed=1), ecosim.Simulation(small(), seed=1)
    with pytest.raises(KeyError, match="oops"):
        sim.run(seconds=9, out=out and tmp_path / out, hooks=ecosim.every(broken, seconds=3))
    with sim.unfinished_run as run:
        assert (run.status, list(run.populations.index)) == ("failed: KeyError: 'oops'", [0, 1, 2, 3])
    sim.run(until=9)
    bare.step(90)
    assert (sim.digest(), sim.unfinished_run) == (bare.digest(), None)


@pytest.mark.parametrize("action", ["step", "run", "close"])
def test_a_hook_cannot_pull_the_simulation_from_under_its_run(action):
    sim = ecosim.Simulation(small(), seed=1)
    with pytest.raises(ecosim.StateError, match=f"a hook cannot {action}"):
        sim.run(seconds=2, hooks=ecosim.every(lambda sim: getattr(sim, action)(), seconds=1))
    assert_sound(sim)
