import numpy as np
import pytest
from rasters import NORTH_UP, geotiff, terrain
from worlds import BLOCKED, GRASS, WATER

import ecosim

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
FENCED = np.where(np.arange(12) == 3, BLOCKED, np.full((9, 12), GRASS)).astype("u1")


def test_a_coarse_elevation_warns_of_the_fence_that_it_opens_and_the_remedy_keeps_it(tmp_path):
    world = {
        "elevation": geotiff(tmp_path / "h.tif", NORTH_UP, cell=(30, -30)),
        "ground": geotiff(tmp_path / "c.tif", FENCED),
    }
    with pytest.warns(ecosim.ScenarioWarning, match=r"world.elevation makes .* gaps .*resolution = 10 "):
        assert not terrain(**world).ground.any()
    np.testing.assert_array_equal(terrain(**world, resolution=10).ground, FENCED)


def test_cover_in_another_projection_is_checked_too(tmp_path):
    elevation = geotiff(tmp_path / "h.tif", np.zeros((2, 2)), cell=(30, -30), corner=(499_970, 4_000_030))
    cover = geotiff(
        tmp_path / "c.tif",
        np.tile(FENCED, (9, 9)),
        cell=(1e-4, -1e-4),
        corner=(-105.0051, 36.149),
        crs="EPSG:4326",
    )
    with pytest.warns(ecosim.ScenarioWarning, match=r"gaps .*resolution = 9 "):
        terrain(elevation=elevation, ground=cover)


@pytest.mark.parametrize("world", [{"ground": FENCED}, {"elevation": -1.0 * FENCED, "water_level": -1}])
def test_a_resolution_warns_only_of_thin_barriers_in_its_window(world):
    with pytest.warns(ecosim.ScenarioWarning, match=r"gaps .*resolution = 1 "):
        terrain(**world, resolution=3)
    assert terrain(**world, resolution=3, window=[6, 0, 12, 9]).ground.shape == (3, 2)


def test_a_wide_lake_may_be_coarsened_without_a_word():
    y, x = np.mgrid[-15:15, -15:15]
    assert (
        terrain(ground=WATER * (np.hypot(x, y) < 9), resolution=3).ground == WATER
    ).sum() == pytest.approx(28, abs=4)


def test_cells_past_the_limit_are_refused_by_it_and_can_be_resampled(tmp_path):
    path = geotiff(tmp_path / "a.tif", np.ones((4, 4)), cell=(1, -1), corner=(0, 2), crs="EPSG:4326")
    with pytest.raises(ecosim.ScenarioError, match=r"110,570 m.*100 km"):
        terrain(elevation=path)
    assert terrain(elevation=path, resolution=10_000).ground.shape == (44, 45)


@pytest.mark.parametrize(("count", "end"), [(14, "113, 114, which"), (100, "140 and 60 more, which")])
def test_unlisted_codes_are_all_named_or_counted(count, end):
    with pytest.raises(ecosim.ScenarioError, match=end):
        terrain(ground=[101 + np.arange(count)])


@pytest.mark.parametrize(
    ("classes", "message"),
    [
        ({"water": "blue"}, "or a colour"),
        ({"water": "#0000ff", "bare": 1}, "not both"),
        ({"grass": "#000000"}, "holds numbers"),
    ],
)
def test_colours_are_not_confused_with_codes(classes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(ground=[[0]], classes=classes)


def test_a_place_in_the_maps_own_coordinates_is_translated(tmp_path):
    world = {"world.ground": geotiff(tmp_path / "c.tif", FENCED), "species.wolf.count": 0}
    place, message = {"x": 500_045, "y": 3_999_955}, r"outside the world.*south-west corner.*is \(45, 15\)"
    area = {"area": [500_045, 3_999_955, 500_050, 3_999_960]}
    sim = ecosim.Simulation(world)
    for where in (place, area):
        with pytest.raises(ecosim.ScenarioError, match=message):
            sim.spawn("wolf", **where)
        for keys in (
            {"interventions": [{"at": 1, "spawn": {"species": "wolf", **where}}]},
            {"hives.colony": {"count": 1, **where}},
        ):
            with pytest.raises(ecosim.ScenarioError, match=message):
                ecosim.Simulation(world | keys)
    with pytest.raises(ecosim.ScenarioError, match=r"\(35, 5\) is not walkable ground: it is blocked"):
        sim.spawn("wolf", 2, x=[5, 35], y=5)
