import numpy as np
import pandas as pd
import pytest
import shapely

import ecosim
from ecosim.analysis import home_ranges


def fixes(points, **columns):
    x, y = np.transpose(points)
    return pd.DataFrame({"id": 1, "time": np.arange(len(x)), "x": x, "y": y} | columns)


@pytest.fixture(scope="module")
def cloud():
    draws = np.random.default_rng(1).normal(size=(20_000, 2))
    return (5000, 2000) + 100 * draws / draws.std(axis=0)


def test_a_polygon_leaves_out_the_farthest_fixes():
    table = fixes([*((x, y) for x in range(5) for y in range(4)), (104, 0)])
    assert home_ranges(table, level=1)["area"].tolist() == [12 + 100 * 3 / 2]
    (_, area, (ring,)) = home_ranges(table).loc[1]
    assert area == 12 == shapely.Polygon(ring).area


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_a_normal_cloud_has_the_area_of_theory(cloud, level):
    per_variance = -2 * np.pi * np.log(1 - level)
    cases = [("mcp", None, 0), ("kernel", "60 m", 60), ("kernel", None, 100 * len(cloud) ** (-1 / 6))]
    for method, bandwidth, blur in cases:
        _, area, rings = home_ranges(fixes(cloud), method, level=level, bandwidth=bandwidth).loc[1]
        assert area == pytest.approx(per_variance * (100**2 + blur**2), rel=0.02)
        outline = shapely.Polygon(max(rings, key=len))
        assert outline.area == pytest.approx(area, rel=0.01)
        assert outline.centroid.distance(shapely.Point(5000, 2000)) < 4


def test_a_kernel_range_can_have_two_parts(cloud):
    ranges = home_ranges(fixes([*cloud[:500], *(cloud[:500] + 3000)]), "kernel", bandwidth=150)
    one = home_ranges(fixes(cloud[:500]), "kernel", bandwidth=150)
    assert len(ranges["outline"][1]) == 2
    assert ranges["area"][1] == pytest.approx(2 * one["area"][1], rel=0.01)


def test_a_groups_range_counts_each_fix_once(cloud):
    one = fixes(cloud[:50], group=7)
    pack = home_ranges(pd.concat([one, one.assign(id=2)]), "kernel", by="group")
    assert (
        pack.loc[7, ["fixes", "area"]].tolist()
        == home_ranges(one, "kernel").loc[1, ["fixes", "area"]].tolist()
    )


@pytest.mark.parametrize("method", ["mcp", "kernel"])
def test_few_fixes_have_no_area_and_one_spot_has_none(cloud, method):
    table = pd.concat([fixes(cloud[:4]), fixes([(3, 3)] * 6, id=2)])
    np.testing.assert_equal(home_ranges(table, method)["area"].to_numpy(), [np.nan, 0])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"level": 95}, "level must be from 0.01 to 1"),
        ({"bandwidth": 5}, 'for the method "kernel"'),
        ({"method": "kernel", "bandwidth": 0.01}, "too small for fixes"),
        ({"by": "pack"}, "unknown column"),
    ],
)
def test_bad_options_are_refused(cloud, options, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        home_ranges(fixes(cloud[:50]), **options)


def test_a_world_confines_a_kernel_to_its_open_ground(cloud):
    heights, ground = np.zeros((2, 20, 60))
    ground[:, 50:] = 2  # with the north edge, this leaves a quarter of the cloud
    free = home_ranges(fixes(cloud), "kernel", bandwidth=100)["area"][1]
    for swims, share in ((False, 0.25), (True, 0.5)):
        land = ecosim.Terrain(heights, ground, heights, 100)
        confined = home_ranges(fixes(cloud), "kernel", bandwidth=100, world=land, swims=swims)
        assert confined["area"][1] == pytest.approx(share * free, rel=0.03)
