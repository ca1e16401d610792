import numpy as np
import pandas as pd
import pytest

import ecosim
from ecosim.analysis import tracks, tracks_of


@pytest.fixture(scope="module")
def run():
    sim = ecosim.Simulation("testing-ground", seed=1)
    sim.step(round(0.5 / sim.scenario.dt))
    return sim.run(until=12.9)


def test_tracks_hold_each_animal_of_each_frame(forest):
    table = tracks_of(forest, species=["deer", "wolf"], columns="state")
    counts = table.groupby(["time", "species"], observed=True).size().unstack(fill_value=0)
    np.testing.assert_array_equal(counts, forest.populations[["deer", "wolf"]])
    one = table[table["id"] == table["id"].iloc[-1]]
    own = forest.track(one["id"].iloc[0])
    for name in ("x", "y", "state"):
        assert one[name].tolist() == own[name].tolist()
    np.testing.assert_allclose(one["step_length"][:-1], np.hypot(np.diff(own["x"]), np.diff(own["y"])), 1e-5)
    assert (one["date"] == pd.Timestamp("2001-01-01") + pd.to_timedelta(one["time"], "s")).all()


def test_frames_are_read_a_few_at_a_time(forest, monkeypatch):
    options = {"species": "wolf", "start": "1 minute", "stop": "2001-01-01T00:02", "interval": 3}
    whole, store, most = tracks_of(forest, **options), forest._recording.store, []
    assert sorted(set(whole["time"])) == list(range(60, 121, 3))
    monkeypatch.setattr(tracks, "_ROWS_AT_ONCE", 1000)
    read = store.read
    monkeypatch.setattr(store, "read", lambda *a: most.append(len(rows := read(*a))) or rows)
    pd.testing.assert_frame_equal(tracks_of(forest, **options), whole)
    assert max(most) < 1500 < forest.populations.loc[60:120].sum().sum()


def test_the_short_gaps_at_a_runs_ends_are_no_steps(run):
    id = run.frame(index=0).animals["id"][0]
    table = tracks_of(run, ids=id)
    assert table["time"].tolist() == pytest.approx([0.5, *range(1, 13), 12.9])
    assert table["step_length"].notna().tolist() == [False, *[True] * 11, False, False]
    assert tracks_of(run, ids=[id], interval=4)["time"].tolist() == pytest.approx([1, 5, 9])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"ids": [10**6]}, "has the id 1000000"),
        ({"species": "rabit"}, "did you mean 'rabbit'"),
        ({"columns": "speed"}, "unknown recorded column"),
        ({"interval": 1.5}, "multiple of the 1 s"),
        ({"interval": 0.1}, "multiple of the 1 s"),
        ({"start": 20}, "no frame in that time"),
        ({"start": 5, "stop": 2}, "after stop"),
        ({"stop": "soon"}, "stop must be"),
    ],
)
def test_a_choice_that_cannot_be_met_is_refused(run, options, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        tracks_of(run, **options)


def test_the_leaders_of_packs_give_back_the_movement_that_they_were_given():
    woods = np.random.default_rng(1).random((100, 100)) < 0.3
    kernel = {"length": {"shape": 1.5, "scale": "200 m"}, "concentration": 0.8, "candidates": 100}
    wolf = {"count": 60, "age": "(1 + random()) * year", "groups.start_size": 4}
    wolf["movement"] = kernel | {"selection": "0.7 * woods"}
    keys = {"model": "wildlife", "dt": "6 hours", "world.cell_size": 100, "layers.woods.source": woods}
    scenario = ecosim.scenario(keys | {"species.wolf": wolf})
    run = ecosim.Simulation(scenario, seed=1).run(duration="40 days", record=ecosim.Record(frames="6 hours"))
    leaders, first = tracks_of(run, leaders=True), run.frame(index=0).animals.to_pandas()
    assert set(leaders["id"]) == set(first.sort_values("age").groupby("group")["id"].last())
    assert len(leaders) == 15 * 161
    fit = ecosim.analysis.fit_step_selection(leaders, run, "woods", random_steps=20)
    assert (abs(fit.estimates["estimate"] - [1.5, 200, 0.8, 0.7]) < 3 * fit.estimates["se"]).all()
    assert scenario.replace({"species.wolf.movement": fit.movement}) != scenario


def test_yearly_frames_are_joined_whatever_the_length_of_a_year():
    deer = {"count": 1, "movement.length": {"shape": 2, "scale": "10 m"}}
    world = {"size": 1000, "cell_size": 100}
    sim = ecosim.Simulation(
        {"model": "wildlife", "dt": "1 week", "world": world, "species.deer": deer}, seed=1
    )
    table = tracks_of(sim.run(duration="8.5 years", record=ecosim.Record(frames="1 year")))
    assert set(table["duration"].dropna() / 86400) == {364, 371}
    assert table["step_length"].count() == 8
