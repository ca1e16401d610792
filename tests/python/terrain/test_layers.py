"""Layers from rasters, arrays and vector files."""

import json
import pickle

import h5py
import numpy as np
import pyogrio.raw
import pytest
import rasterio.warp
import shapely
import xarray as xr
from PIL import Image
from rasters import NORTH_UP, geotiff
from scipy import ndimage

import ecosim
from ecosim.terrain import terrain_of

FLAT = {"world.water": 0, "world.relief": 0}
VALUES = NORTH_UP[::-1]
WEST, SOUTH, UTM = 500_000, 4_000_000, "EPSG:32613"


def laid(source, world=None, **keys):
    """The terrain, and the layer's first raster."""
    given = {f"world.{name}": value for name, value in (world or {}).items()}
    own = {} if {"elevation", "ground"} & set(world or ()) else FLAT
    terrain = terrain_of(ecosim.scenario(own | given | {"layers.a": {"source": source, **keys}}))
    return terrain, terrain.layers["a"][0]


@pytest.fixture
def tif(tmp_path):
    return geotiff(tmp_path / "a.tif", NORTH_UP)


@pytest.fixture
def placed(tmp_path):
    """20 × 20 cells of 10 m."""
    return {"elevation": geotiff(tmp_path / "dem.tif", np.ones((20, 20)), corner=(WEST, SOUTH + 200))}


def test_a_world_with_no_raster_takes_the_grid_and_place_of_its_first_layer(tif):
    terrain, values = laid(tif)
    assert (terrain.size, terrain.transform) == ((40, 30), (10, 0, WEST, 0, 10, SOUTH))
    assert values.tolist() == VALUES.tolist()
    assert "32613" in terrain.crs
    assert not values.flags.writeable
    assert not terrain.cover.any()


def test_size_and_cell_size_keep_their_say(tif):
    doubled = np.kron(VALUES, np.ones((2, 2)))
    for source, world, size, expected in (
        (tif, {"cell_size": 5}, (40, 30), doubled),
        (VALUES, {"cell_size": 5}, (20, 15), VALUES),
        (VALUES, {"size": [8, 6]}, (8, 6), doubled),
        (tif, {"window": [10, 10, 30, 30]}, (20, 20), VALUES[1:, 1:3]),
    ):
        terrain, values = laid(source, world)
        assert (terrain.size, values.tolist()) == (size, expected.tolist())
    with pytest.warns(ecosim.ScenarioWarning, match="cells of 10 m into 2 m"):
        laid(tif, {"size": [8, 6]})
    with pytest.raises(ecosim.Error, match=r"stretch.*layers\.a\.source"):
        laid(VALUES, {"size": 50})


def test_an_array_is_cut_and_resampled_like_the_worlds_raster(tif):
    world = {"elevation": tif, "window": [10, 10, 30, 30], "resolution": 5}
    expected = np.kron(VALUES[1:, 1:3], np.ones((2, 2))).tolist()
    for source in (VALUES, tif, expected):
        assert laid(source, world)[1].tolist() == expected
    with pytest.raises(ecosim.Error, match="do not fit"):
        laid(np.ones((6, 8)), world)


def test_a_raster_in_degrees_lands_where_it_belongs(tmp_path, placed):
    longitudes = -105.001 + (np.arange(500) + 0.5) * 1e-5
    path = geotiff(
        tmp_path / "b.tif",
        np.tile(longitudes, (500, 1)),
        cell=(1e-5, -1e-5),
        corner=(-105.001, 36.148),
        crs="EPSG:4326",
    )
    true, _ = rasterio.warp.transform(UTM, "EPSG:4326", WEST + 5 + 10 * np.arange(20), [SOUTH + 5] * 20)
    assert laid(path, placed)[1][0] == pytest.approx(true, abs=6e-6)


@pytest.mark.parametrize(("method", "expected"), [("nearest", [5, 7]), ("mean", [2.5, 4.5]), ("max", [5, 7])])
def test_resampling(method, expected):
    values = laid(np.arange(8).reshape(2, 4), {"elevation": np.zeros((1, 2))}, resampling=method)[1]
    assert values.tolist() == [expected]


def test_linear_resampling_draws_a_line_between_the_centres():
    values = laid(np.array([[0, 8], [0, 8]]), {"elevation": np.zeros((4, 4))}, resampling="linear")[1]
    assert values.tolist() == [[0, 2, 6, 8]] * 4


def test_a_variable_of_a_netcdf_file(tmp_path):
    grids = {"snow": (("y", "x"), VALUES), "rain": (("y", "x"), 2 * VALUES)}
    xr.Dataset(grids).to_netcdf(tmp_path / "weather.nc", engine="scipy")
    assert np.array_equal(laid(tmp_path / "weather.nc", variable="rain")[1], 2 * VALUES)
    with pytest.raises(ecosim.ScenarioError, match=r"choose one with layers\.a\.variable"):
        laid(tmp_path / "weather.nc")


@pytest.mark.parametrize(("value", "dtype"), [(255, np.uint8), (-1, np.float32), (0.1, np.float64)])
def test_no_digit_is_lost(value, dtype):
    values = laid([[value]])[1]
    assert (values.dtype, values.item()) == (dtype, value)


def test_classes_by_code_and_by_colour(tmp_path):
    assert laid([[4, 5, 9, 6]], classes={"shrub": 5, "forest": [4, 6]})[1].tolist() == [[1, 0, 2, 1]]
    with pytest.warns(ecosim.ScenarioWarning, match="no data for 50%"):
        assert laid([[4, np.nan]], classes={"forest": 4})[1].tolist() == [[0, 1]]
    Image.fromarray(np.array([[[255, 0, 0], [0, 0, 255]]], np.uint8)).save(path := tmp_path / "a.png")
    assert laid(path, classes={"lake": "#0000FF"})[1].tolist() == [[1, 0]]
    with pytest.raises(ecosim.Error, match="must name colours"):
        laid(path, classes={"lake": 3})


def test_a_gap_on_land_is_refused_until_it_is_filled():
    gappy = [[1, 2, np.nan]]
    with pytest.raises(ecosim.Error, match=r"1 of the 3 walkable.*layers\.a\.missing"):
        laid(gappy)
    assert laid(gappy, missing=0)[1].tolist() == [[1, 2, 0]]
    assert laid(gappy, {"ground": [[0, 0, 2]]})[1].tolist() == [[1, 2, 2]]


def test_several_sources_take_turns_and_are_replaced_whole():
    first = ecosim.scenario(FLAT | {"layers.a.source": {"1.5 s": VALUES + 1, 0: VALUES}})
    sim = ecosim.Simulation(first)
    assert sim.layers["a"][0, 0] == 10
    sim.run(seconds=2)
    assert sim.layers["a"][0, 0] == 11
    assert list(first.replace({"layers.a.source": {"04-01": VALUES}}).layers["a"].source) == ["04-01"]
    one_changed = first.replace({"layers.a.source.1.5 s": VALUES + 2})
    assert terrain_of(one_changed).layers["a"][:, 0, 0].tolist() == [12, 10]


def test_names_count_from_the_scenario_file_and_are_protected(tmp_path, tif):
    (tmp_path / "s.toml").write_text(
        'world.water = 0\nlayers.a.source = {"0" = "a.tif", "1.5 years" = "a.tif"}'
    )
    scenario = ecosim.scenario(tmp_path / "s.toml")
    with pytest.raises(ecosim.Error, match="would replace the input"):
        ecosim.Simulation(scenario).save(tif, overwrite=True)
    (tmp_path / "again.toml").write_text(scenario.to_toml())
    assert ecosim.scenario(tmp_path / "again.toml") == scenario


def test_a_geopackage_can_hold_a_raster(tmp_path):
    path = geotiff(tmp_path / "a.gpkg", NORTH_UP.astype(np.float32), driver="GPKG")
    assert laid(path, band=1)[1].tolist() == VALUES.tolist()
    with pytest.raises(ecosim.Error, match="band = 1"):
        laid(path, {"cell_size": 10})


def test_a_changed_file_is_read_anew(tif):
    held = laid(tif)[0]
    assert laid(tif)[0] is held
    geotiff(tif, NORTH_UP + 1)
    assert laid(tif)[1][0, 0] == 11


def write_shapes(path, shapes, crs=UTM, layer=None, **fields):
    """`shapes` are in the metres of the `placed` world."""

    def project(points):
        return np.transpose(rasterio.warp.transform(UTM, crs, *(points + np.array([WEST, SOUTH])).T))

    data = shapely.to_wkb(shapely.transform(shapes, project))
    columns = [np.array(values, object if isinstance(values[0], str) else None) for values in fields.values()]
    pyogrio.raw.write(
        path, data, columns, list(fields), crs=crs, geometry_type=shapes[0].geom_type, layer=layer
    )
    return path


@pytest.mark.parametrize("crs", [UTM, "EPSG:4326", "EPSG:3857"])
@pytest.mark.parametrize("name", ["a.gpkg", "a!b.shp", "a.geojson"])
def test_polygons_in_any_format_and_system(tmp_path, placed, name, crs):
    boxes = [shapely.box(1, 1, 52, 31), shapely.box(100, 150, 400, 400)]
    write_shapes(tmp_path / name.replace("!", ""), boxes, crs, size=[2.5, 7], kind=["oak", "fir"])
    for part in tmp_path.glob("ab.*"):
        part.rename(part.with_stem("a!b"))
    expected = np.zeros((20, 20))
    expected[:3, :5], expected[15:, 10:] = 2.5, 7
    assert np.array_equal(laid(tmp_path / name, placed)[1], expected > 0)
    assert np.array_equal(laid(tmp_path / name, placed, attribute="size")[1], expected)
    assert np.array_equal(
        laid(tmp_path / name, placed, attribute="kind", classes={"fir": "fir"})[1], expected != 7
    )


@pytest.mark.parametrize(
    "line", [[(0, 0), (200, 200)], [(0, 200), (200, 0)], [(-50, 13), (250, 171)], [(100, -9), (100, 300)]]
)
def test_a_line_leaves_no_gap(tmp_path, placed, line):
    road = laid(write_shapes(tmp_path / "a.gpkg", [shapely.LineString(line)]), placed)[1]
    assert ndimage.label(road == 0, np.ones((3, 3)))[1] == 2  # not even between two corners
    assert road.sum() <= 60


def test_shapes_give_a_world_its_extent_but_no_cell_size(tmp_path):
    path = write_shapes(tmp_path / "a.gpkg", [shapely.Point(0, 0), shapely.Point(100, 50)])
    terrain, values = laid(path, {"cell_size": 10})
    assert (terrain.size, np.argwhere(values).tolist()) == ((100, 50), [[0, 0], [4, 9]])
    with pytest.raises(ecosim.Error, match=r"set world\.cell_size"):
        laid(path)
    with pytest.raises(ecosim.Error, match="no place on the Earth"):
        laid(path, {"size": 100})


def test_faults_of_vector_files_are_named(tmp_path, placed):
    path = write_shapes(tmp_path / "a.gpkg", [shapely.Point(5, 5)], layer="near", kind=["oak"])
    write_shapes(path, [shapely.Point(9000, 5)], layer="far")
    (tmp_path / "other.shp").write_text("<OGRVRTDataSource/>")
    point = {"type": "Point", "coordinates": [WEST, SOUTH]}
    (tmp_path / "metres.json").write_text(json.dumps(point))
    (tmp_path / "link.json").write_text(
        json.dumps(point | {"crs": {"type": "link", "properties": {"href": "a"}}})
    )
    for source, keys, words in (
        (path, {}, "near.*far.*choose one"),
        (path, {"layer": "far"}, "cover no cell"),
        (path, {"layer": "near", "attribute": "kin"}, "no attribute.*kind"),
        (path, {"layer": "near", "attribute": "kind"}, "no number"),
        (path, {"variable": "a"}, "applies to a raster"),
        (tmp_path / "other.shp", {}, "not in the format"),
        (tmp_path / "metres.json", {}, "not longitude"),
        (tmp_path / "link.json", {}, "EPSG code"),
    ):
        with pytest.raises(ecosim.ScenarioError, match=words):
            laid(source, placed, **keys)


@pytest.fixture
def deadly(tmp_path, tif):
    """A scenario whose results depend on both of its files."""
    np.save(tmp_path / "b.npy", VALUES / 10)
    return ecosim.scenario(
        {
            "world": {"water": 0.2, "lake_size": 20, "cell_size": 2},
            "species.rabbit.count": 40,
            "layers": {"a.source": tif, "b.source": {"0": tmp_path / "b.npy", "1 s": VALUES / 20}},
            "processes.risk": {"rate": "a * b / minute / 5", "kill": "risk"},
        }
    )


def digest_after(sim, until=4):
    sim.run(until=until)
    return sim.digest()


def test_layers_travel_with_their_files_gone(tmp_path, deadly):
    sim = ecosim.Simulation(deadly, seed=1)
    sim.run(seconds=2, out=tmp_path / "run.h5").close()
    sim.save(tmp_path / "saved.h5")
    for name in ("a.tif", "b.npy"):
        (tmp_path / name).unlink()
    with ecosim.open(tmp_path / "run.h5") as run:
        assert np.array_equal(run.layers["a"][0], sim.layers["a"])
        stored = pickle.loads(pickle.dumps(run.scenario.replace({"duration": 9})))
        assert np.array_equal(run.replay(1).frame(index=-1).animals["x"], sim.animals["x"])
        copies = [ecosim.Simulation(stored, seed=1)]
    copies += [sim.fork(), pickle.loads(pickle.dumps(sim)), ecosim.Simulation.load(tmp_path / "saved.h5")]
    assert set(map(digest_after, copies)) == {digest_after(sim)}
    assert sim.totals()["deaths"] > 0
    sim.set_ground("bare", where=sim.layers["a"] > 30)
    assert sim.layers["a"].max() == 33

    changed = terrain_of(stored.replace({"layers.b.source": VALUES + 1}))
    assert [changed.layers[name][0, 0, 0] for name in "ab"] == [10, 11]
    assert list(terrain_of(stored.replace({"layers.b": None, "processes.risk": None})).layers) == ["a"]
    with pytest.raises(ecosim.Error, match=r"no file.*a\.tif"):
        terrain_of(stored.replace({"layers.a.missing": 0}))


def test_a_checkpoints_checksum_covers_its_layers(tmp_path, deadly):
    ecosim.Simulation(deadly).save(tmp_path / "saved.h5")
    with h5py.File(tmp_path / "saved.h5", "r+") as file:
        file["terrain/layers/a"][0, 0, 0] = 99
    with pytest.raises(ecosim.Error, match="checksum"):
        ecosim.Simulation.load(tmp_path / "saved.h5")


def test_a_run_resumes_with_its_files_gone(tmp_path, deadly):
    whole, out = digest_after(ecosim.Simulation(deadly, seed=1)), tmp_path / "run.h5"
    faults = [KeyboardInterrupt()]

    def fail_once(sim):
        if sim.time > 2 and faults:
            raise faults.pop()

    options = {"until": 4, "out": out, "hooks": ecosim.every(fail_once, seconds=1), "checkpoint_every": 0}
    with pytest.raises(KeyboardInterrupt):
        ecosim.Simulation(deadly, seed=1).run(**options)
    for name in ("a.tif", "b.npy"):
        (tmp_path / name).unlink()
    with ecosim.open(out) as run:
        sim = ecosim.Simulation(run.scenario, seed=1)
    sim.run(resume=True, **options).close()
    assert sim.digest() == whole


@pytest.mark.parametrize("mark", [-9999, -32768, -999.9, float(np.float32(-99.99)), -3.4e38, 9.97e36])
def test_an_undeclared_mark_of_no_data_draws_a_warning(mark):
    with pytest.warns(ecosim.ScenarioWarning, match=r"layers.a.source: .* is taken as a value"):
        laid(np.where(np.eye(4), mark, 0.5))


def test_filled_gaps_leave_a_raster_its_precision():
    _, values = laid(np.where(np.eye(4), np.nan, 0.7).astype(np.float32), missing=0.1)
    assert ((values == 0.7).sum(), (values == 0.1).sum()) == (12, 4)
    assert laid(np.where(np.eye(4), np.nan, 0.5), missing=1e300)[1].max() == 1e300
