"""Sweeps that branch from a burn-in, stop early or have hooks."""

import signal

import numpy as np
import pytest
from sweep_tools import SMALL, assert_same, small_sweep

import ecosim
from ecosim.cli import main

CAPACITIES = {"food.bushes.capacity": [1, 50]}


@pytest.fixture
def burnt_in():
    sim = ecosim.Simulation(SMALL, seed=3)
    sim.step(400)
    sim.kill(sim.animals["id"][:2])
    return sim


def test_each_branch_is_a_fork_with_its_seed_and_its_point(burnt_in, tmp_path):
    before = burnt_in.digest()
    results = small_sweep(CAPACITIES, burnt_in, seconds=30, out=tmp_path / "a", workers=1)
    assert burnt_in.digest() == before
    table = results.to_pandas()
    assert table.digest.nunique() == 4
    for _, row in table.iterrows():
        fork = burnt_in.fork(seed=row.seed)
        fork.set({"food.bushes.capacity": row["food.bushes.capacity"]})
        fork.step(300)
        again = ecosim.open(tmp_path / "a").simulation(row.point, row.replicate)
        again.step(300)
        assert row.digest == fork.digest() == again.digest()
        assert row.filter(like="deaths.").sum() == fork.totals()["deaths"] - burnt_in.totals()["deaths"]
    assert results.to_xarray().time.values.tolist() == list(range(40, 71))


def test_the_command_finishes_a_sweep_from_a_checkpoint(burnt_in, tmp_path):
    burnt_in.save(tmp_path / "b.h5")
    small_sweep(CAPACITIES, burnt_in, seconds=5, out=tmp_path / "s-results", shard="1/2")
    text = 'checkpoint = "b.h5"\nreplicates = 2\nseconds = 5\ngrid.food.bushes.capacity = [1, 50]'
    (tmp_path / "s.toml").write_text(text)
    with pytest.raises(SystemExit, match="0"):
        main(["sweep", str(tmp_path / "s.toml"), "--workers", "0"])
    assert_same(ecosim.open(tmp_path / "s-results"), small_sweep(CAPACITIES, burnt_in, seconds=5))


def test_branches_refuse_start_keys_no_time_and_another_state(burnt_in, tmp_path):
    with pytest.raises(ecosim.ScenarioError, match=r"point 0 .*spawn"):
        small_sweep({"species.wolf.count": [3]}, burnt_in, seconds=1)
    with pytest.raises(ecosim.ScenarioError, match="give seconds"):
        small_sweep(CAPACITIES, burnt_in)
    small_sweep(CAPACITIES, burnt_in, seconds=1, out=tmp_path)
    burnt_in.step()
    with pytest.raises(ecosim.OutputExistsError, match="burn-in"):
        small_sweep(CAPACITIES, burnt_in, seconds=1, out=tmp_path)


def test_stop_ends_only_the_runs_that_it_picks():
    def stop(sim):
        return sim.time > 6 and sim.counts()["wolf"] == 0 and "no wolves"

    results = small_sweep({"species.wolf.count": [0, 2]}, replicates=1, stop=stop, stop_every=2.5, seconds=9)
    table = results.to_pandas()
    assert (table.status.tolist(), table.end_time.tolist()) == (["stopped", "complete"], [7.5, 9])
    assert "no wolves" in table.reason[0]
    wolves = results.to_xarray().population.sel(species="wolf", replicate=0).values
    np.testing.assert_equal(wolves, [[0] * 8 + [np.nan] * 2, [2] * 10])


def test_hooks_act_in_every_run():
    hook = ecosim.every(lambda sim: sim.spawn("bear"), seconds=2)
    assert set(small_sweep(hooks=[hook], seconds=5).to_pandas()["final_population.bear"]) == {3}


@pytest.mark.filterwarnings("ignore:the sweep stopped")
def test_a_run_cut_off_by_sigterm_in_this_process_is_not_taken_for_done(tmp_path):
    def stop(sim):
        if sim.counts()["wolf"] == 2:
            signal.raise_signal(signal.SIGTERM)

    with pytest.raises(SystemExit, match="143"):
        small_sweep(replicates=1, stop=stop, out=tmp_path)
    assert ecosim.open(tmp_path).to_pandas().status.tolist() == ["complete"] + ["pending"] * 5


def test_a_simulation_runs_for_the_sweeps_seconds(burnt_in):
    for start in (SMALL, burnt_in):
        results = small_sweep(CAPACITIES, start, seconds=3.04)
        sim = results.simulation(1, 1)
        sim.run()
        assert (sim.digest(), results.seconds) == (results.to_pandas().digest[3], 3.04)


def test_a_run_with_hooks_or_stop_is_not_repeated_without_them():
    hooks, stop = ecosim.every(lambda sim: sim.spawn("bear"), seconds=2), lambda sim: sim.time > 4
    results = small_sweep(CAPACITIES, seconds=9, hooks=hooks, stop=stop, stop_every=2.5)
    with pytest.warns(RuntimeWarning, match="hooks= and stop="):
        results.simulation(1, 1)
    with pytest.raises(ecosim.ScenarioError, match="stop="):
        results.repeat(1, 1, hooks=hooks)
    bears = results.repeat(1, 1, hooks=hooks, stop=stop).populations["bear"]
    assert (bears.index[-1], bears.iloc[-1]) == (5, 3)
    with pytest.warns(RuntimeWarning, match="not the sweep's"):
        results.repeat(1, 1, hooks=hooks, stop=lambda sim: False)
