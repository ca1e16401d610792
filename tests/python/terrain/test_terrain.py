import pickle

import numpy as np
import pytest
import rasterio
from PIL import Image
from rasters import NORTH_UP, geotiff, terrain
from scipy import ndimage
from worlds import BLOCKED, GRASS, WATER, despite

import ecosim
from ecosim.terrain import terrain_of, with_terrain

pytestmark = pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")  # rasterio's own use of affine


def test_the_dynamic_map_is_like_that_of_the_thesis():
    land = ecosim.Simulation("dynamic").terrain
    water = land.ground == WATER
    to_shore = ndimage.distance_transform_edt(~water)[~water]
    bodies = np.bincount(ndimage.label(water, np.ones((3, 3)))[0].ravel())[1:]
    assert (water.mean(), (bodies > 30).sum(), to_shore.mean(), to_shore.max()) == pytest.approx(
        (0.06, 20, 37, 145), rel=0.15
    )
    assert (land.height[water] <= 0).all()
    assert (land.height[~water] >= 0).all()
    assert (land.ground[land.cover == land.COVER.index("boulder")] == BLOCKED).all()
    assert (land.cover == land.COVER.index("tree")).sum() == pytest.approx(25 * 56.25, rel=0.25)


@pytest.mark.parametrize("share", [0, 0.02, 0.5])
def test_the_share_of_water_is_the_one_asked_for(share):
    assert (terrain(water=share, size=[600, 300], cell_size=2).ground == WATER).mean() == pytest.approx(
        share, abs=0.004
    )


def test_the_landscape_does_not_depend_on_threads():
    from ecosim.terrain.builder import _build

    one, three = (_build(ecosim.scenario("dynamic").world, threads) for threads in (1, 3))
    for name in ("height", "ground", "cover"):
        np.testing.assert_array_equal(getattr(one, name), getattr(three, name))


def write_ascii_grid(path):
    rows = "\r\n".join(" ".join(map(str, row)) for row in NORTH_UP)
    path.write_text(
        f"NCOLS 4\r\nnrows 3\r\nxllcorner 0\r\nyllcorner 0\r\ncellsize 10\r\nNODATA_value -9999\r\n{rows}\r\n"
    )


@pytest.mark.parametrize(
    ("name", "write", "cell_size"),
    [
        ("north-up.tif", lambda path: geotiff(path, NORTH_UP.astype("i2")), 10),
        ("south-up.tif", lambda path: geotiff(path, NORTH_UP[::-1].astype("f4"), cell=(10, 10)), 10),
        ("east-first.tif", lambda path: geotiff(path, NORTH_UP[:, ::-1].astype("f8"), cell=(-10, -10)), 10),
        (
            "feet.tif",
            lambda path: geotiff(path, NORTH_UP.astype("u1"), corner=(3e6, 1.7e6), crs="EPSG:2232"),
            3.048,
        ),
        (
            "mercator.tif",
            lambda path: geotiff(path, NORTH_UP.astype("u1"), corner=(0, 8.4e6), crs="EPSG:3857"),
            5.004,
        ),
        ("vallée.asc", write_ascii_grid, 10),
        (
            "comma.asc",
            lambda path: (
                write_ascii_grid(path) or path.write_text(path.read_text().replace("21", "21,0"), "utf-8")
            ),
            10,
        ),
        ("grey.png", lambda path: Image.fromarray(NORTH_UP.astype("u1")).save(path), 1),
        ("deep.PNG", lambda path: Image.fromarray(NORTH_UP.astype("u2")).save(path), 1),
        ("rgb.png", lambda path: Image.fromarray(NORTH_UP.astype("u1")).convert("RGB").save(path), 1),
        ("array.npy", lambda path: np.save(path, NORTH_UP[::-1]), 1),
    ],
)
@pytest.mark.filterwarnings("ignore:.*if they are feet")
def test_every_format_gives_the_same_map_with_row_0_in_the_south(tmp_path, name, write, cell_size):
    write(tmp_path / name)
    land = terrain(elevation=tmp_path / name)
    np.testing.assert_allclose(land.height, NORTH_UP[::-1], atol=0.01)
    assert land.cell_size == pytest.approx(cell_size, rel=1e-3)


def test_a_raster_is_found_beside_its_scenario_and_read_again_when_it_changes(tmp_path):
    (tmp_path / "s.toml").write_text('base = "forest"\n[world]\nelevation = "h.npy"\nwater_level = 0\n')
    for top in (5, 6):
        (tmp_path / "h.npy").unlink(missing_ok=True)
        np.save(tmp_path / "h.npy", np.linspace(-1, top, 900).reshape(30, 30))
        land = ecosim.Simulation(tmp_path / "s.toml").terrain
        assert (land.height.max(), land.size, land.cover.any()) == (top, (30, 30), False)


@pytest.mark.parametrize("gap", [-9999, np.nan])
def test_nodata_is_blocked_and_takes_a_neighbours_height(tmp_path, gap):
    values = NORTH_UP - 50.0
    values[0] = values[2, 3] = gap
    land = terrain(elevation=geotiff(tmp_path / "h.tif", values, nodata=gap), water_level=-40)
    assert land.ground.tolist() == [[WATER, GRASS, GRASS, BLOCKED], [GRASS] * 4, [BLOCKED] * 4]
    assert -40 <= land.height.min() <= land.height.max() <= -27


def test_cells_in_degrees_become_square_metres_without_stretching(tmp_path):
    values = np.tile(np.arange(40, dtype="f4"), (20, 1))
    land = terrain(
        elevation=geotiff(tmp_path / "h.tif", values, cell=(1e-3, -1e-3), corner=(10, 60.01), crs="EPSG:4326")
    )
    assert land.size == pytest.approx((40 * 55.8, 20 * 111.4), rel=0.01)
    assert land.height[0, [0, -1]] == pytest.approx([0.5, 38.5], abs=0.1)


def test_a_window_cuts_in_metres_and_keeps_the_georeference(tmp_path):
    land = terrain(elevation=geotiff(tmp_path / "h.tif", NORTH_UP.astype("i2")), window=[10, 10, 40, 30])
    assert land.height.tolist() == [[21, 22, 23], [31, 32, 33]]
    assert land.transform == (10, 0, 500_010, 0, 10, 4_000_010)
    assert "UTM zone 13N" in land.crs


def test_cell_size_and_size_rescale_and_resolution_resamples():
    assert (
        terrain(elevation=NORTH_UP, cell_size=5).size
        == terrain(elevation=NORTH_UP, size=[20, 15]).size
        == (20, 15)
    )
    fine = terrain(elevation=NORTH_UP, cell_size=10, resolution=5, height_scale=2)
    assert (fine.size, fine.height[0, :3].tolist()) == ((40, 30), [60, 60.5, 61.5])


def test_a_slope_limit_blocks_steep_ground():
    heights = np.tile(np.concatenate([0.5 * np.arange(10), 4.5 + 0.7 * np.arange(1, 11)]), (5, 1))
    assert terrain(elevation=heights, slope_limit=32).ground[2].tolist() == [GRASS] * 10 + [BLOCKED] * 10


def test_land_cover_on_another_grid_and_projection_lands_where_it_belongs(tmp_path):
    elevation = geotiff(tmp_path / "h.tif", np.zeros((20, 20), "f4"), corner=(499_900, 4_000_200))
    codes = np.array([[7, 7, 8, 8]] * 4, "u1")  # UTM's 500,000 m lies on the meridian of 105 degrees west
    cover = geotiff(tmp_path / "c.tif", codes, cell=(0.01, -0.01), corner=(-105.02, 36.16), crs="EPSG:4326")
    for classes in ({"water": 7, "grass": [8]}, {7: "water", 8: "grass"}):
        assert (
            terrain(elevation=elevation, ground=cover, classes=classes).ground.tolist()
            == [[WATER] * 10 + [GRASS] * 10] * 20
        )


@pytest.mark.parametrize(
    ("world", "message"),
    [
        ({"elevation": "missing.tif"}, "world.elevation: there is no file"),
        ({"elevation": "text.tif"}, "world.elevation: cannot read"),
        ({"elevation": "text.png"}, "world.elevation: cannot read"),
        ({"elevation": "colour.png"}, "world.elevation: .*in colour"),
        ({"elevation": "bands.tif"}, "world.elevation: .*2 band.*world.band"),
        ({"elevation": "bands.tif", "band": 3}, "world.elevation: .*2 band"),
        ({"elevation": [[1, -9999]]}, "world.elevation: .*NODATA"),
        ({"elevation": [[np.nan]]}, "world.elevation: .*no land"),
        ({"elevation": NORTH_UP, "size": 100}, "world.size: .*stretch"),
        ({"elevation": NORTH_UP, "window": [0, 0, 9, 2]}, "world.window: .*4 × 3 m"),
        ({"elevation": NORTH_UP, "slope_limit": 1}, "world.slope_limit: .*no land"),
        ({"elevation": NORTH_UP, "ground": [[0]]}, "world.ground: .*one shape"),
        ({"ground": [[2, 3]]}, "world.ground: .*no land"),
        ({"ground": [[0, 7]]}, "world.classes: .*codes 7"),
        ({"ground": [[0]], "classes": {"watr": [0]}}, "did you mean 'water'"),
    ],
)
def test_a_bad_raster_is_refused_by_its_key(tmp_path, monkeypatch, world, message):
    monkeypatch.chdir(tmp_path)
    for name in ("text.tif", "text.png"):
        (tmp_path / name).write_text("not a raster")
    Image.new("RGB", (2, 2), "red").save("colour.png")
    geotiff("bands.tif", np.zeros((2, 3, 3), "u1"))
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(**world)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [("21", "n/a", "line 8: .*'n/a'"), ("NCOLS 4", "NCOLS 3", "12 values, but .* 9")],
)
def test_an_ascii_grid_with_a_word_or_a_wrong_header_is_refused(tmp_path, old, new, message):
    write_ascii_grid(path := tmp_path / "h.asc")
    path.write_text(path.read_text().replace(old, new))
    with pytest.raises(ecosim.ScenarioError, match=message):
        terrain(elevation=path)


@despite("no free way")
def test_a_landscape_with_no_water_warns():
    with pytest.warns(ecosim.ScenarioWarning, match="no water"):
        ecosim.Simulation({"base": "testing-ground", "world.elevation": NORTH_UP})


@despite("no free way")
def test_founders_find_scarce_land():
    ground = np.full((300, 300), WATER)
    ground[5, 7] = ground[200, 299] = GRASS
    animals = ecosim.Simulation({"world.ground": ground, "species.deer.count": 200}, seed=1).animals
    assert np.unique(animals["y"].astype(int), return_counts=True)[1] == pytest.approx([100, 100], abs=25)
    assert set(animals["x"].astype(int)) == {7, 299}


def test_real_elevation_with_nodata(real_rasters):
    land = terrain(elevation=real_rasters / "hugo_site.asc")
    assert (land.size, (land.ground == BLOCKED).sum()) == ((760, 550), 2028)
    assert (land.height.min(), land.height.max()) == pytest.approx((1660, 1711), abs=1)


def test_real_elevation_in_degrees(real_rasters):
    with pytest.warns(ecosim.ScenarioWarning, match="taken as degrees"):
        land = terrain(elevation=real_rasters / "srtmgl3_colorado.asc")
    assert land.size == pytest.approx((10_225, 13_324), rel=0.01)


def test_real_land_cover(real_rasters):
    classes = {"water": 1, "blocked": 2, "bare": 3, "forest": 4, "grass": [5, 6, 7, 8]}
    land = terrain(ground=real_rasters / "nlcd.tif", classes=classes)
    assert (land.ground.shape, (land.ground == WATER).sum()) == ((1359, 1073), 1209)
    assert land.cell_size == pytest.approx(31.5, abs=0.1)


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_16_bit_png_with_alpha_keeps_all_its_bits(tmp_path):
    bands = np.array([1500 + NORTH_UP, 65535 * (NORTH_UP != 33)], np.uint16)
    with rasterio.open(tmp_path / "a.png", "w", "PNG", 4, 3, 2, dtype="uint16") as file:
        file.write(bands)
    land = terrain(elevation=tmp_path / "a.png")
    assert land.height[0].tolist() == [1510, 1511, 1512, 1513]
    assert np.argwhere(land.ground == BLOCKED).tolist() == [[2, 3]]


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("dtype", [np.uint8, np.uint16])
def test_a_pngs_transparent_value_is_nodata(tmp_path, dtype):
    with rasterio.open(tmp_path / "a.png", "w", "PNG", 4, 3, 1, dtype=dtype, nodata=33) as file:
        file.write(NORTH_UP.astype(dtype), 1)
    (tmp_path / "a.png.aux.xml").unlink(missing_ok=True)
    assert np.argwhere(terrain(elevation=tmp_path / "a.png").ground == BLOCKED).tolist() == [[2, 3]]


@pytest.mark.parametrize(("key", "value"), [("cell_size", 30), ("size", 250)])
def test_a_chosen_scale_is_not_dropped_in_silence(tmp_path, key, value):
    (tmp_path / "own.toml").write_text(f'base = "forest"\nworld.{key} = {value}')
    chosen = ecosim.scenario("forest").replace({f"world.{key}": value}).replace({"world.seed": 2})
    for base in (chosen, pickle.loads(pickle.dumps(chosen)), tmp_path / "own.toml"):
        with pytest.warns(ecosim.ScenarioWarning, match=rf"world\.{key} = \(?{value}"):
            ecosim.scenario({"base": base, "world.elevation": NORTH_UP})
        with pytest.warns(ecosim.ScenarioWarning, match=rf"world\.{key} = \(?{value}"):
            ecosim.scenario(base).replace({"world.elevation": NORTH_UP})


def test_equal_scenarios_give_way_to_a_raster_alike():
    preset = ecosim.scenario("testing-ground")
    stored = ecosim.scenario(preset.to_dict())
    for equal in (preset, stored, preset.replace({"world.size": 50})):
        assert equal.replace({"world.elevation": NORTH_UP}).world.size is None


def test_a_presets_scale_gives_way_to_a_raster_without_a_word():
    changed = ecosim.scenario("two-feeders").replace({"world.seed": 2}).replace({"dt": 0.2})
    for base in ("forest", changed, with_terrain(changed, terrain_of(changed))):
        assert ecosim.scenario({"base": base, "world.elevation": NORTH_UP}).world.size is None
        assert ecosim.scenario(base).replace({"world.elevation": NORTH_UP}).world.size is None


def test_a_stored_terrain_lasts_until_the_world_is_changed(tmp_path):
    np.save(tmp_path / "a.npy", NORTH_UP)
    original = ecosim.scenario({"world.elevation": tmp_path / "a.npy"})
    ecosim.Simulation(original, seed=1).run(seconds=0, out=tmp_path / "run.h5").close()
    (tmp_path / "a.npy").unlink()
    with ecosim.open(tmp_path / "run.h5") as run:
        stored = run.scenario
    assert (stored, hash(stored), repr(stored.world)) == (original, hash(original), repr(original.world))
    for kept in (stored.replace({"dt": 0.2}), pickle.loads(pickle.dumps(stored))):
        assert np.array_equal(ecosim.Simulation(kept).terrain.height, NORTH_UP)
    with pytest.raises(ecosim.Error, match=r"a\.npy"):
        ecosim.Simulation(stored.replace({"world.height_scale": 2}))


def test_a_size_that_rescales_a_georeferenced_raster_warns(tmp_path):
    with pytest.warns(ecosim.ScenarioWarning, match="cells of 10 m"):
        terrain(elevation=geotiff(tmp_path / "a.tif", NORTH_UP), size=[200, 150])


def test_heights_in_feet_become_metres_or_are_asked_about(tmp_path):
    path = geotiff(tmp_path / "a.tif", NORTH_UP, crs="EPSG:2227", corner=(6e6, 2e6))
    with pytest.warns(ecosim.ScenarioWarning, match="feet"):
        assert terrain(elevation=path).height[0, 0] == 10
    with rasterio.open(path, "r+") as file:
        file.units = ["US survey foot"]
    for scale in ({}, {"height_scale": 0.3048}):
        assert terrain(elevation=path, **scale).height[0, 0] == pytest.approx(3.048, abs=1e-4)


def test_a_projection_that_shears_the_map_is_refused(tmp_path):
    path = geotiff(tmp_path / "a.tif", NORTH_UP, crs="+proj=sinu +R=6371007.181", corner=(-1e7, 4.5e6))
    with pytest.raises(ecosim.ScenarioError, match="shears"):
        terrain(elevation=path)


def test_a_resampled_window_starts_exactly_at_its_corner(tmp_path):
    path = geotiff(tmp_path / "a.tif", NORTH_UP)
    assert terrain(elevation=path, window=[14, 4, 34, 24], resolution=2).transform[2::3] == (
        500_014,
        4_000_004,
    )


def test_nan_among_whole_numbers_is_nodata(tmp_path):
    header = "ncols 4\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 5\n"
    (tmp_path / "a.asc").write_text(f"{header}1 2 3 4\n5 6 nan 8\n")
    assert np.argwhere(terrain(elevation=tmp_path / "a.asc").ground == BLOCKED).tolist() == [[0, 2]]


@pytest.mark.parametrize("value", [32767, 65535])
def test_the_largest_integer_is_not_taken_for_a_height(value):
    with pytest.raises(ecosim.ScenarioError, match="NODATA"):
        terrain(elevation=np.where(NORTH_UP == 33, value, NORTH_UP))


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_south_up_file_of_1_m_cells_at_the_origin_is_not_flipped(tmp_path):
    path = geotiff(tmp_path / "a.tif", NORTH_UP[::-1], cell=(1, 1), corner=(0, 0))
    assert terrain(elevation=path).height[0, 0] == 10
