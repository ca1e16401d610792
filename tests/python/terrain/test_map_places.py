import numpy as np
import pytest
from rasters import geotiff
from worlds import despite

import ecosim

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
WEST, SOUTH = 500_000, 4_000_000


@pytest.fixture(scope="module")
def ground(tmp_path_factory):
    """100 m a side, with water along the south edge."""
    codes = np.zeros((50, 50), "u1")
    codes[-1] = 2
    return geotiff(
        tmp_path_factory.mktemp("map") / "ground.tif", codes, cell=(2, -2), corner=(WEST, SOUTH + 100)
    )


def with_bees(x, y):
    area = [x + 20, y + 30, x + 60, y + 50]
    return {
        "species.deer.count": 20,
        "hives.box": {"x": x + 40.25, "y": y + 35, "bees": 200},
        "plants.white_clover": {"count": 20, "area": area},
        "bees.hazards.field": {"area": area, "risk": 0.2},
        "interventions": [
            {"at": 1, "spawn": {"species": "deer", "count": 2, "x": [x + 5, x + 7], "y": y + 9}},
            {"at": 1, "spawn": {"species": "white_clover", "count": 3}},
            {"at": 2, "kill": {"area": area}, "spawn": {"species": "deer", "area": area}},
            {"at": 3, "ground": {"to": "bare", "path": [[x - 9, y + 80], [x + 50, y + 90]]}},
            {"at": 4, "set": {"bees.hazards.field.area": [x + 39, y, x + 99, y + 99]}},
        ],
    }


def with_wildlife(x, y):
    founders = [{"x": x + 12, "y": y + 70}, {"x": x + 80, "y": y + 8}, {}]
    return {"model": "wildlife", "dt": 1, "species.elk.table": founders}


def simulation(ground, keys, coordinates="world"):
    return ecosim.Simulation(keys | {"world": {"ground": ground, "coordinates": coordinates}}, seed=1)


@despite("a bare number is seconds")
@pytest.mark.parametrize("keys", [with_bees, with_wildlife])
def test_places_on_the_map_give_the_run_of_the_same_places_in_the_world(ground, keys, tmp_path):
    plain, mapped = simulation(ground, keys(0, 0)), simulation(ground, keys(WEST, SOUTH), "map")
    scenario = mapped.scenario
    mapped.run(seconds=2, out=tmp_path / "run.h5").close()
    mapped = mapped.fork()
    for sim in (plain, mapped):
        sim.run(until=30)
    assert mapped.digest() == plain.digest()
    np.testing.assert_array_equal(mapped.terrain.ground, plain.terrain.ground)
    with ecosim.open(tmp_path / "run.h5") as run:
        assert run.scenario == scenario
        assert str(WEST + 12 if keys is with_wildlife else WEST + 5) in run.scenario.model_dump_json()


@pytest.mark.parametrize(
    ("change", "key"),
    [
        ({"hives.box": {"x": 40, "y": 35}}, r"hives.box: \(40, 35\)"),
        ({"interventions": [{"at": 9, "kill": {"area": [0, 0, 9, 9]}}]}, r"interventions\[0\].kill.area"),
        ({"interventions": [{"at": 9, "set": {"bees.hazards.field.area": [0, 0, 9, 9]}}]}, "field.area"),
    ],
)
def test_a_place_off_the_map_is_refused_before_the_run(ground, change, key):
    with pytest.raises(ecosim.ScenarioError, match=f"{key}.* x runs from 500000 to 500100"):
        simulation(ground, with_bees(WEST, SOUTH) | change, "map")


def test_a_world_on_no_map_has_no_map_coordinates():
    with pytest.raises(ecosim.ScenarioError, match="needs a world made from a georeferenced"):
        simulation(np.zeros((9, 9)), {}, "map")


def test_map_coordinates_without_the_key_get_a_hint(ground):
    hint, far = r'that place is \([\d.]+, \d+\).*world.coordinates = "map"', with_bees(WEST, SOUTH)
    fence = {"at": 1, "ground": {"to": "bare", "path": [[WEST + 5, SOUTH + 5]]}}
    for keys in (with_wildlife(WEST, SOUTH), {"hives.box": far["hives.box"]}, {"interventions": [fence]}):
        with pytest.raises(ecosim.ScenarioError, match=hint):
            simulation(ground, keys)
    cull = {"at": 1, "kill": far["interventions"][2]["kill"]}
    for change in ({"interventions": [cull]}, {"bees.hazards.field": far["bees.hazards.field"]}):
        with pytest.warns(ecosim.ScenarioWarning, match=f"area: has no effect.*{hint}"):
            simulation(ground, with_bees(0, 0) | change)
