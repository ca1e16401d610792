"""A bee that is flown by the orders of `fly` interventions."""

import numpy as np
import pytest
from worlds import meadow

import ecosim

BEE, HIVE, NEAR, BEYOND, FAR = 4 * 10**12, 5 * 10**12, *(6 * 10**12 + number for number in range(3))
TRIP = {  # east from the hive, to two plants and home again
    0: {"heading": 90, "speed": "5 m/s"},
    4: {"land": NEAR},
    8: {"land": BEYOND},
    12: {"land": HIVE},
}


def garden(orders, **changes):
    """The hive is at (20, 50), and a visit takes a second. Left to themselves, its bees never leave."""
    flights = [{"at": at, "fly": {"bee": BEE, **order}} for at, order in orders.items()]
    scenario = {
        "world.ground": meadow(),
        "food": {"bushes.count": 0, "carrots.count": 0},
        "species": {},
        "bees": {"risk": 0, "scouting": 0, "unload_nectar": 1, "unload_pollen": 1, "dancing": False},
        "hives.own": {"x": 20, "y": 50, "bees": 20},
        "plants.dandelion": {"count": 3, "x": [45, 50, 90], "y": [50, 53, 90], "handling": 0.25},
        "interventions": flights,
    }
    return ecosim.Simulation(ecosim.scenario(scenario).replace(changes), seed=1)


def bee_at(sim, time):
    sim.step(round(time / sim.scenario.dt) - sim.steps)
    (row,) = sim.bees.rows([BEE])
    bee = {name: sim.bees[name][row] for name in sim.bees.columns}
    return bee | {"state": sim.bees.labels("state")[bee["state"]]}


@pytest.mark.parametrize(("heading", "end"), [(0, (20, 60)), (90, (30, 50)), (216.87, (14, 42))])
def test_it_flies_by_the_compass_and_then_hovers_at_a_cost(heading, end):
    sim = garden({0: {"heading": heading, "speed": "5 m/s"}, 2: {"speed": 0, "height": "6 m"}})
    bee = bee_at(sim, 10)
    assert (bee["x"], bee["y"]) == pytest.approx(end, abs=1e-3)
    assert bee["z"] - sim.terrain.height[50, 20] == pytest.approx(6)
    assert bee["cost"] == pytest.approx(10 * 6.5 * 0.006)


def test_it_is_no_faster_than_other_bees_and_stays_in_the_world():
    sim = garden({0: {"heading": 90, "speed": "1000 m/s"}})
    assert bee_at(sim, 2)["x"] == pytest.approx(20 + 2 * 6.5)
    assert 0.99 < bee_at(sim, 100)["x"] / sim.terrain.size[0] < 1
    assert sim.fork().digest() == sim.digest()


@pytest.mark.parametrize(
    ("task", "store", "visit"), [("nectar", "honey", 4 * 1.54), ("pollen", "pollen", 4 * 1.22)]
)
def test_it_collects_pollinates_and_unloads_by_the_usual_rules(task, store, visit):
    sim = garden(TRIP | {1: {"task": task}}, **{"bees.upkeep": 0, "bees.flight_cost": 0})
    before, seated = sim.hives[store][0], bee_at(sim, 7.9)
    assert (seated["x"], seated["y"], seated["state"]) == (45, 50, "Foraging")
    assert seated[task] == pytest.approx(visit)
    loaded = bee_at(sim, 11.9)
    assert sim.flowers["visits"].tolist() == [1, 1, 0]
    assert sim.flowers["received"].tolist() == pytest.approx([0, 0.3, 0])
    assert bee_at(sim, 200)["state"] == "Resting"  # it waits for an order, though it knows a patch
    gain = loaded["sugar"] / 12780 if task == "nectar" else loaded["pollen"] / 1000
    assert sim.hives[store][0] - before == pytest.approx(gain)
    assert gain > 0


def test_its_dance_recruits_and_once_released_it_goes_back_to_its_patch():
    rich = {"bees.dancing": True, "bees.followers": 1, "bees.circuit_time": 0.1, "bees.giving_up": 0}
    sim = garden(TRIP | {60: {"release": True}}, **rich)
    assert bee_at(sim, 59)["patch_x"] == 45
    assert sim.hives["recruits"][0] > 0
    assert BEE in sim.run(seconds=200).trips["bee"].tolist()


def test_a_dance_does_not_recruit_a_piloted_bee():
    busy = {
        "bees.scouting": 1,
        "bees.rest": 1,
        "bees.dancing": True,
        "bees.followers": 5,
        "bees.giving_up": 0,
    }
    sim = garden({0: {"speed": 0}}, **busy, **{"plants.dandelion.x": [24, 25, 26], "plants.dandelion.y": 50})
    assert bee_at(sim, 100)["cost"] == 0
    assert sim.hives["dances"][0] > 0


def test_released_in_the_air_it_takes_the_nearest_plant():
    sim = garden({0: {"heading": 90, "speed": "5 m/s"}, 4: {"release": True}})
    bee_at(sim, 5.5)
    assert sim.flowers["visits"].tolist() == [1, 0, 0]


def test_steering_breaks_off_a_landing():
    sim = garden({0: {"heading": 90, "speed": "5 m/s"}, 4: {"land": NEAR}, 4.2: {"heading": 0}})
    assert bee_at(sim, 10)["state"] == "Searching"
    assert sim.flowers["visits"].sum() == 0


def test_a_flight_is_logged_and_survives_replaying_and_a_checkpoint(tmp_path):
    whole = garden(TRIP)
    run = whole.run(seconds=20, out=tmp_path / "run.h5", record=ecosim.Record(frames=0.5))
    assert run.changes["kind"].tolist() == ["fly"] * 4
    assert run.changes["detail"][1] == {"bee": BEE, "land": NEAR}
    again = run.replay(3, 15, record=ecosim.Record(frames=0.5))
    assert np.array_equal(again.track(BEE)["x"], run.track(BEE).query("3 <= time <= 15")["x"])
    assert again.track(BEE)["x"].max() == 50
    run.close()
    for time in (2, 4.3, 7, 13):
        broken = garden(TRIP)
        bee_at(broken, time)
        broken.save(tmp_path / "state.h5", overwrite=True)
        loaded = ecosim.Simulation.load(tmp_path / "state.h5")
        bee_at(loaded, 20)
        assert loaded.digest() == whole.digest()


@pytest.mark.parametrize(
    ("order", "reason"),
    [
        ({"land": FAR}, "nor a plant in its sight"),
        ({"land": 7}, "neither its hive"),
        ({"bee": 5}, "no living bee"),
    ],
)
def test_an_order_that_cannot_be_followed_warns_once_and_changes_nothing(order, reason):
    sim, twin = garden({0: TRIP[0], 4: order, 5: order}), garden({0: TRIP[0]})
    with pytest.warns(ecosim.ScenarioWarning, match=rf"\[1\].fly: has no effect at 4 s.*{reason}") as caught:
        sim.step(60)
    twin.step(60)
    assert (len(caught), sim.digest()) == (1, twin.digest())


@pytest.mark.parametrize(
    "order",
    [
        {"heading": 400},
        {"speed": "-1 m/s"},
        {"land": NEAR, "speed": "1 m/s"},
        {"release": True, "height": "1 m"},
    ],
)
def test_an_impossible_order_is_refused(order):
    with pytest.raises(ecosim.ScenarioError, match=rf"fly\.{next(iter(order))}"):
        garden({0: order})


def test_a_flight_needs_bees():
    with pytest.raises(ecosim.ScenarioError, match="no hives"):
        ecosim.scenario("forest").replace({"interventions": [{"at": 1, "fly": {"bee": BEE}}]})
