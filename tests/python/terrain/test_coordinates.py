import numpy as np
import pytest
from rasters import NORTH_UP, geotiff, terrain
from worlds import despite

import ecosim

pytestmark = despite("no water")


@pytest.fixture
def utm(tmp_path):
    """Its west edge is the central meridian of zone 13, 105° W."""
    return geotiff(tmp_path / "utm.tif", NORTH_UP.astype("f4"))


@pytest.mark.parametrize(
    ("keys", "place"),
    [
        ({}, (500_012, 4_000_007)),
        ({"resolution": 5}, (500_012, 4_000_007)),
        ({"window": [10, 10, 40, 30]}, (500_022, 4_000_017)),
        ({"cell_size": 1}, (500_120, 4_000_070)),
    ],
)
def test_points_go_to_the_map_and_back(utm, keys, place):
    land = terrain(elevation=utm, **keys)
    assert land.to_map(12, "7 m") == pytest.approx(place, abs=1e-6)
    assert land.from_map(*place) == pytest.approx((12, 7))


def test_longitude_comes_first(utm):
    land = terrain(elevation=utm)
    lon, lat = land.to_map([0, 30, np.nan], 0, crs="EPSG:4326")
    assert (lon[0], lat[0]) == pytest.approx((-105, 36.144718), abs=1e-6)
    np.testing.assert_allclose(
        land.from_map(lon, lat, crs=4326), [[0, 30, np.nan], [0, 0, np.nan]], atol=1e-6
    )
    assert land.to_map(0, 0, crs=4326) == (lon[0], lat[0])
    with pytest.raises(ecosim.ScenarioError, match="-105 is no latitude"):
        land.from_map(lat[0], lon[0], crs=4326)
    with pytest.raises(ecosim.ScenarioError, match="crs must be a coordinate system"):
        land.to_map(0, 0, crs="lonlat")


@pytest.mark.parametrize(
    ("west", "longitudes"), [(254.5, [-105.5, -105.498]), (179.999, [179.999, -179.999])]
)
def test_a_map_may_count_to_360_degrees_or_cross_the_date_line(tmp_path, west, longitudes):
    place = {"crs": "EPSG:4326", "cell": (1e-3, -1e-3), "corner": (west, 10)}
    land = terrain(elevation=geotiff(tmp_path / "far.tif", NORTH_UP.astype("f4"), **place))
    x, y = land.from_map([west, west + 0.002], 9.999)
    assert land.to_map(x, y, crs=4326)[0] == pytest.approx(longitudes, abs=1e-9)
    assert land.from_map(longitudes, 9.999, crs=4326)[0] == pytest.approx(x, abs=1e-3)


def test_a_world_on_no_map_says_so():
    with pytest.raises(ecosim.ScenarioError, match="lies on no map"):
        terrain(elevation=NORTH_UP).to_map(0, 0)
