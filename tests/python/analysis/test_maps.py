import numpy as np
import pandas as pd
import pytest
import wildlife_runs
from worlds import stage

import ecosim
from ecosim.analysis import death_map, forage_map, layer_map, tracks_of, use_map


def test_use_is_the_share_of_fixes_in_squares_of_whole_cells():
    land = ecosim.Terrain(*np.zeros((3, 4, 5)), 10)
    table = pd.DataFrame({"x": [1, 19, 45, 45, 50], "y": [1, 19, 5, 39, 5]})
    with pytest.warns(ecosim.ScenarioWarning, match="1 of 5 points are left out"):
        use = use_map(land, table, cell="22 m")
    assert use.to_numpy().tolist() == [[0.5, 0, 0.25], [0, 0, 0.25]]
    assert (use["x"].values.tolist(), use["y"].values.tolist()) == ([10, 30, 50], [10, 30])


def test_a_runs_use_is_that_of_its_tracks(forest):
    choice = {"species": "deer", "start": 100, "stop": "2 minutes"}
    assert use_map(forest, **choice, cell=20).identical(use_map(forest, tracks_of(forest, **choice), cell=20))
    with pytest.raises(ecosim.ScenarioError, match="pick the rows"):
        use_map(forest, tracks_of(forest, **choice), species="deer")


def test_deaths_lie_where_they_happened(forest):
    kills = forest.events.query(
        "kind == 'death' and cause == 'predation' and species == 'rabbit' and time <= 200"
    )
    deaths = death_map(forest, species="rabbit", cause="predation", stop=200)
    assert 0 < deaths.sum() == forest.deaths.loc[200, ("rabbit", "predation")] < death_map(forest).sum()
    assert all(deaths.sel(x=x, y=y, method="nearest") for x, y in kills[["x", "y"]].to_numpy())


def test_a_layer_is_that_of_its_time():
    flood = {"at": 2, "ground": {"to": "water", "area": [0, 0, 10, 100]}}
    sim = stage({"layers.clock.value": "time / second + x / km", "interventions": [flood]})
    at_start = layer_map(sim.scenario, "clock")
    run = sim.run(seconds=3, record=ecosim.Record(layers=1))
    assert at_start.sel(x=20.5, y=0.5) == pytest.approx(0.0205)
    assert layer_map(run, "clock", time=1.2)[0, 20] == pytest.approx(1.0205)
    assert layer_map(run, "clock").identical(layer_map(sim, "clock"))
    assert [int((layer_map(run, "ground", time=t) == 2).sum()) for t in (1, None)] == [100, 1000]
    with pytest.raises(ecosim.ScenarioError, match="time must be from 0 to 3"):
        layer_map(run, "clock", time=9)


@pytest.mark.parametrize("size", [[2500, 1750], [2500, 250], [500, 750]], ids=str)
def test_each_patch_of_forage_is_a_square(size):
    slope = {"patch_size": "1 km", "capacity": "(x + 10 * y) / m * J / m ** 2", "growth": 0}
    sim = wildlife_runs.simulation(**{"world.size": size, "forage.moss": slope})
    moss, patches = forage_map(sim, "moss"), sim.forage.to_pandas().query("kind == 'moss'")
    assert moss.size == len(patches)
    assert [moss.sel(x=p.x, y=p.y, method="nearest") for p in patches.itertuples()] == patches[
        "amount"
    ].tolist()


def test_a_run_has_the_forage_and_the_deaths_of_a_date():
    run = wildlife_runs.whole_run()
    frame = run.frame(time="1961-03-01")
    assert forage_map(run, time="1961-03-01").to_numpy().ravel().tolist() == frame.forage["amount"].tolist()
    assert death_map(run, cause="harvest", start="1961-01-01", stop="1961-12-31").sum() == 2
