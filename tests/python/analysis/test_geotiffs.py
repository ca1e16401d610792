import numpy as np
import pandas as pd
import pytest
import rasterio
from rasters import geotiff
from worlds import despite

import ecosim
from ecosim.analysis import layer_map, use_map, write_map

pytestmark = [despite("no water"), pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")]
NUMBERED = np.arange(12 * 18, dtype="f4").reshape(12, 18)
SOURCES = {
    "north-up": {},
    "south-up": {"cell": (10, 10)},
    "feet": {"crs": "EPSG:2232", "corner": (3_000_000, 1_500_000)},
    "degrees": {"crs": "EPSG:4326", "cell": (1e-4, -1e-4), "corner": (10, 50)},
}


def world_on(tmp_path, kind="north-up", **world):
    source = geotiff(tmp_path / "source.tif", NUMBERED, **SOURCES[kind])
    return source, ecosim.scenario({"world": world, "layers.number.source": source})


def centres(file):
    rows, columns = np.indices(file.shape).reshape(2, -1)
    return np.transpose(file.xy(rows, columns))


@pytest.mark.parametrize("kind", SOURCES)
@pytest.mark.parametrize("keys", [{}, {"window": [7, 7, 43, 34]}, {"resolution": 4.3}], ids=str)
def test_each_cell_has_the_value_that_the_source_has_there(tmp_path, kind, keys):
    source, world = world_on(tmp_path, kind, **keys)
    write_map(layer_map(world, "number"), tmp_path / "map.tif", world)
    with rasterio.open(source) as before, rasterio.open(tmp_path / "map.tif") as after:
        assert (after.crs, after.transform.e < 0) == (before.crs, True)
        found, there = after.read(1).ravel(), [value for (value,) in before.sample(centres(after))]
        lost_columns = kind == "degrees" and "resolution" not in keys  # a neighbour stands in for each
        np.testing.assert_allclose(found, there, atol=lost_columns)
        assert np.sum(found == there) == layer_map(world, "number").size
        if "resolution" not in keys:
            assert after.res == pytest.approx(before.res)
            assert np.mod(~before.transform * after.xy(0, 0), 1) == pytest.approx(0.5)
            assert bool(keys) == (after.shape != before.shape)


@pytest.mark.parametrize("latitude", [20, 58, 62, 70])
def test_a_run_in_degrees_gives_maps_on_its_source_with_their_totals(tmp_path, latitude):
    source = geotiff(tmp_path / "source.tif", NUMBERED, **SOURCES["degrees"] | {"corner": (10, latitude)})
    world = {"model": "wildlife", "dt": "1 day", "world.elevation": source}
    ecosim.Simulation(world, seed=1).run(duration="1 day", out=tmp_path / "run.h5").close()
    with ecosim.open(tmp_path / "run.h5") as run:
        east, north = np.subtract(run.terrain.size, 0.01)
        use = use_map(run, pd.DataFrame({"x": [0, east, east, east], "y": [0, north, north, north]}))
        write_map(use, tmp_path / "use.tif", run)
        write_map(use > 0, tmp_path / "used.tif", run)
    with rasterio.open(source) as before, rasterio.open(tmp_path / "use.tif") as after:
        assert (after.shape, after.transform.almost_equals(before.transform, 1e-12)) == (before.shape, True)
        shares = after.read(1)
    assert (shares.sum(), shares[-1, :3].sum(), shares[0, -4:].sum()) == pytest.approx((1, 0.25, 0.75))
    with rasterio.open(tmp_path / "used.tif") as file:
        assert file.read(1)[[-1, 0, 0], [0, -1, 0]].tolist() == [1, 1, 0]


def test_like_keeps_the_total_of_squares_that_overhang_the_world(tmp_path):
    source, world = world_on(tmp_path)
    use = use_map(world, pd.DataFrame({"x": [175], "y": [115]}), cell=50)
    write_map(use, tmp_path / "use.tif", world, like=source)
    with rasterio.open(tmp_path / "use.tif") as file:
        np.testing.assert_allclose(
            file.read(1), np.pad(np.full((2, 3), 1 / 6), ((0, 10), (15, 0))), atol=1e-9
        )


def test_like_gives_a_resampled_world_its_sources_grid(tmp_path):
    source, world = world_on(tmp_path, "degrees", resolution=2)
    write_map(layer_map(world, "number"), tmp_path / "map.tif", world, like=source)
    with rasterio.open(source) as before, rasterio.open(tmp_path / "map.tif") as after:
        assert after.transform.almost_equals(before.transform, 1e-12)
        np.testing.assert_array_equal(after.read(1), NUMBERED)


def test_coarse_squares_and_parts_of_a_map_keep_their_place(tmp_path):
    _, world = world_on(tmp_path)
    use = use_map(world, pd.DataFrame({"x": [175], "y": [115]}), cell=50)
    for part in (use, use[1:, 2:].T, use[::-1], use[-1:, -1:]):
        write_map(part, tmp_path / "use.tif", world, overwrite=True)
        with rasterio.open(tmp_path / "use.tif") as file:
            assert centres(file)[file.read(1).argmax()].tolist() == [500_175, 4_000_035]
            assert (file.res, file.units) == ((50, 50), ("share of fixes",))


def test_a_world_on_no_map_keeps_its_metres_and_classes_keep_their_names(tmp_path, forest):
    write_map(layer_map(forest, "ground"), tmp_path / "ground.tif", forest)
    with rasterio.open(tmp_path / "ground.tif") as file:
        assert (file.crs, tuple(file.bounds)) == (None, (0, 0, *forest.terrain.size))
        assert file.tags(1)["class_2"] == "water"
        np.testing.assert_array_equal(file.read(1)[::-1], forest.terrain.ground)
    write_map(layer_map(forest, "ground") == 2, tmp_path / "wet.tif", forest)
    with rasterio.open(tmp_path / "wet.tif") as file:
        assert file.tags(1)["class_1"] == "true"


def test_nothing_is_replaced_or_guessed(tmp_path):
    source, world = world_on(tmp_path)
    number, path = layer_map(world, "number"), tmp_path / "map.tif"
    with pytest.raises(ecosim.FileError, match="would replace the input"):
        write_map(number, source, world, overwrite=True)
    for bad, words in ((number.expand_dims(time=[0, 1]), "several of time"), (number[[0, 1, 3]], "evenly")):
        with pytest.raises(ecosim.ScenarioError, match=words):
            write_map(bad, path, world)
    path.write_text("mine")
    with pytest.raises(ecosim.OutputExistsError):
        write_map(number, path, world)
    assert path.read_text() == "mine"
