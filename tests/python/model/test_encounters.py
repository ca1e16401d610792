"""Animals that nobody is near are left out of the grid. Without shortcuts, all are in it."""

import numpy as np
import pytest
from worlds import BEYOND, SPECIES, busy_world, despite, stage

import ecosim

VISION, PAIRS = 10, 225
WAYS = np.array([(10, 0), (0, 10), (-10, 0), (0, -10), (6, 8), (-8, 6)])


def plain_twin(sim):
    twin = sim.fork()
    twin._engine.execute_with(threads=1, vector=False, shortcuts=False)
    return twin


def spawn(sim, x, y, species, **columns):
    ids = sim.spawn(species, len(x), x=x, y=y)
    rows = np.isin(sim.animals["id"], ids)
    for name, value in columns.items():
        labels = sim.animals.labels(name)
        with sim.animals.edit(name) as column:
            column[rows] = labels.index(value) if labels else value
    return ids


FEMALE = {"species": "deer", "sex": "female", "age": 1000, "state": "Idle"}
MALE = {"species": "deer", "sex": "male", "age": 1000, "state": "LookingForMate"}


@pytest.mark.parametrize(
    ("watcher", "other", "reach"),
    [
        pytest.param({"species": "rabbit"}, {"species": "wolf"}, 1, id="prey"),
        pytest.param({"species": "wolf", "hunger": 60}, {"species": "rabbit", "vision": 1}, 1, id="hunter"),
        pytest.param(FEMALE, MALE, 1, id="not yet seen as a suitor"),
        pytest.param(FEMALE, MALE | {"hunger": 60}, 1, id="still seen as a suitor"),
        pytest.param({"species": "rabbit", "vision": 2 * VISION}, {"species": "wolf"}, 2, id="keen eyes"),
    ],
)
@despite("from water")
def test_one_at_the_very_edge_of_view_is_seen(watcher, other, reach):
    eyes = {
        f"species.{name}.genes.vision": {"single": VISION, "single_range": [1, VISION]} for name in SPECIES
    }
    sim = stage(eyes | {"world.cell_size": 4})
    random = np.random.default_rng(1)
    places = random.integers(30 * 8, 370 * 8, (PAIRS, 2)) / 8  # eighths, so that the distances are exact
    others = places + reach * WAYS[np.arange(PAIRS) % len(WAYS)]
    watchers = spawn(sim, *places.T, **watcher)
    spawn(sim, *others.T, **other)
    twin = plain_twin(sim)
    sim.step()
    twin.step()
    assert sim.digest() == twin.digest()
    rows = np.isin(sim.animals["id"], watchers)
    goals = sim.animals["goal_x"][rows] + 1j * sim.animals["goal_y"][rows]
    assert np.isin(goals, others @ [1, 1j]).mean() > 0.9  # a few have struck or mated at once


def herds(count):
    """Species that breed at once. Only the last hunts."""
    grazer = {"like": "rabbit", "count": 60, "genes.maturity": {"values": [1], "range": [1, 2]}}
    hunter = {"like": "wolf", "count": 200, "eats": ["herd1", f"herd{count - 1}"]}
    return {f"species.herd{k}": grazer for k in range(count)} | {"species.stalker": hunter}


def sharpen_one(sim):
    with sim.animals.edit("vision") as vision:
        vision[sim.animals["id"].argmin()] = 60


def mirror_all(sim):
    x, y = sim.animals["y"], sim.animals["x"]
    free = sim.terrain.walkable(x, y)
    with sim.animals.edit("x", "y") as (new_x, new_y):
        new_x[free], new_y[free] = x[free], y[free]


def flood(sim):
    sim.set_ground("water", where=np.indices(sim.terrain.ground.shape)[0] % 40 == 0)


CHANGES = (
    lambda sim: sim.spawn("wolf", 300),
    mirror_all,
    lambda sim: sim.set({"species.deer.eats": ["grass", "rabbit"]}),
    flood,
    lambda sim: sim.kill(np.sort(sim.animals["id"])[1::7]),
    sharpen_one,
)


@pytest.mark.parametrize(
    ("changes", "threads"), [(BEYOND, 1), (herds(34), 3)], ids=["beyond", "many species"]
)
def test_a_thinly_settled_world_goes_on_alike_through_changes(changes, threads):
    scenario = busy_world(3000, 2400, changes).replace({"world": {"cell_size": 8, "boulders": 2}})
    sim = ecosim.Simulation(scenario, seed=1, threads=threads)
    sim.step(100)
    twin = plain_twin(sim)
    for change in CHANGES:
        for each in (sim, twin):
            change(each)
            each.step(25)
        assert sim.digest() == twin.digest()
    assert sim.totals()["matings"] > 0
