"""Changing the bees' world in the middle of a run."""

import numpy as np
import pytest

import ecosim


def meadow(*interventions):
    scenario = ecosim.scenario("meadow").replace({"interventions": list(interventions), "bees.risk": 0})
    return ecosim.Simulation(scenario, seed=1)


@pytest.mark.parametrize(
    "removal",
    [{"kill": {"species": "dandelion", "share": 0.5}}, {"ground": {"to": "water", "area": [0, 0, 140, 400]}}],
)
def test_visits_to_plants_that_are_removed_stay_on_record(removal):
    sim = meadow({"at": 40} | removal)
    run = sim.run(seconds=60)
    so_far = run.pollination.pivot(index="time", columns="plant", values="visits")
    assert (so_far.diff().dropna() >= 0).all(axis=None)
    assert len(run.visits) == 2000 > len(sim.flowers)
    assert run.visits["visits"].sum() == so_far.iloc[-1].sum() > sim.flowers["visits"].sum()
    assert run.visits["visits"].sum() == run.trips["visits"].sum() + sim.bees["visits"].sum()
    assert set(run.visits["time"]) == {40, 60}
    assert sim.fork().run(seconds=0).pollination["visits"].sum() == so_far.iloc[-1].sum()


def test_distances_are_from_the_hives_that_are_left():
    sim = meadow({"at": 1, "kill": {"species": "colony", "count": 1}})
    plants = sim.run(seconds=5).visits
    (x,), (y,) = sim.hives["x"], sim.hives["y"]
    np.testing.assert_allclose(plants["distance"], np.hypot(plants["x"] - x, plants["y"] - y), rtol=1e-6)


def test_a_column_of_the_flowers_cannot_take_the_name_of_that_distance():
    with pytest.raises(ecosim.ScenarioError, match=r"columns\.distance"):
        ecosim.scenario("meadow").replace({"columns.distance.table": "flowers"})


@pytest.mark.parametrize(("column", "value"), [("plant", 77), ("patch_x", 1e20)])
def test_a_bee_cannot_be_told_of_a_patch_that_cannot_exist(column, value):
    sim = meadow()
    with pytest.raises(ecosim.ScenarioError, match=r"bees\.p"), sim.bees.edit(column) as values:
        values[0] = value


def test_blossoms_move_only_with_their_bush():
    sim = ecosim.Simulation("pollination", seed=1)
    row = np.flatnonzero(sim.flowers["bush"] >= 0)[0]
    with pytest.raises(ecosim.ScenarioError, match="bush"), sim.flowers.edit("x", "y") as (x, y):
        x[row], y[row] = sim.hives["x"][0], sim.hives["y"][0]
