"""Land cover, maps of values, snow and exaggeration."""

from dataclasses import replace

import numpy as np
import pytest
import small_island
import xarray as xr
from matplotlib import colormaps
from PIL import Image
from render.stage import FLAT, NOBODY, NODATA, PLAIN, animals, changed, hills, land, table, world

import ecosim
from ecosim import analysis
from ecosim.render import Camera, Renderer, Snapshot, drapes, save_images
from ecosim.render.overlay import north_bearing

BARE = PLAIN.replace(legend=False)
GREYS = BARE.replace(drape_colormap="gray", drape_range=(0, 255))
MAP = Camera.top_down()
TINT = np.array([0.983, 0.99, 0.998])  # of the usual sun on level ground


def colors_at(renderer, image, points):
    across, down = np.atleast_2d(renderer.project(points)).astype(int).T
    return image[down, across] / TINT


def centres(shape, side):
    y, x = (np.indices(shape).reshape(2, -1) + 0.5) * side
    return np.column_stack([x, y])


def named(legend):
    return dict(zip(legend.names, legend.colors, strict=True))


@pytest.fixture(scope="module")
def island():
    layers = {
        "layers.tide.value": "time / day * (x < 2 * km)",
        "drivers.depth.value": "0.2 * (time > 50 * day)",
    }
    simulation = ecosim.Simulation(small_island.scenario(**layers), seed=1)
    return simulation.run(duration="120 days", record=ecosim.Record(frames="10 days", layers="40 days"))


@pytest.mark.parametrize("camera", [MAP, Camera.orbit(azimuth=130, elevation=55)])
def test_each_cell_of_an_array_lies_on_its_own_ground(renderer, camera):
    values = np.random.default_rng(1).integers(0, 256, (4, 8))
    source = world(terrain=land(np.zeros((32, 64))))
    image = renderer.render(source, camera=camera, style=GREYS.replace(drape=values))
    for corner in ((-3.4, -3.4), (3.4, 3.4)):  # 0.6 m inside a square of 8 m
        shown = colors_at(renderer, image, centres((4, 8), 8) + corner)
        assert shown[:, 1] == pytest.approx(values.ravel(), abs=3)


def test_a_map_lies_where_its_coordinates_say(renderer):
    given = xr.DataArray([[0, 80], [160, 240], [np.nan, 40]], {"x": [14, 22, 30], "y": [44, 36]}, name="wet")
    image = renderer.render(world(), camera=MAP, style=GREYS.replace(drape=given))
    inside = [(10.4, 47.6), (17.6, 32.4), (18.4, 40.4), (25.6, 39.6), (33.6, 32.4)]
    assert colors_at(renderer, image, inside)[:, 1] == pytest.approx([0, 80, 160, 240, 40], abs=3)
    bare = colors_at(renderer, image, [(30, 44), (9.6, 44), (14, 48.4), (34.4, 36), (22, 31.6), (60, 5)])
    assert bare == pytest.approx(np.tile(bare[-1], (6, 1)), abs=2)


def test_a_huge_raster_is_averaged_in_place(renderer, monkeypatch):
    monkeypatch.setattr(drapes, "MOST_TEXELS", 20)
    monkeypatch.setattr(drapes, "_BAND_CELLS", 1000)
    values = np.zeros((67, 67))  # in blocks of 4, of which the last is cut short
    values[60:, 60:], values[:8:2] = 200, 200
    source = world(terrain=land(np.zeros((67, 67))))
    image = renderer.render(source, camera=MAP, style=GREYS.replace(drape=values))
    assert renderer.last_scene().drapes[-1].texels.shape == (17, 17, 4)
    shown = colors_at(renderer, image, [(60.4, 60.4), (59.6, 63), (63, 59.6), (30, 3)])
    assert shown[:, 1] == pytest.approx([200, 0, 0, 100], abs=3)


def test_hills_shade_a_drape_and_no_data_stays_grey(renderer):
    ground, cover = np.zeros((2, 64, 64), int)
    ground[:, 48:], cover[:, 48:] = 3, NODATA
    source = world(terrain=land(hills(64, 64), ground=ground, cover=cover))
    image = renderer.render(source, camera=MAP, style=GREYS.replace(drape=np.full((64, 64), 100)))
    assert np.ptp(colors_at(renderer, image, centres((8, 6), 7))[:, 1]) > 20
    unknown = [(56, y) for y in range(8, 60, 8)]
    assert colors_at(renderer, image, unknown) == pytest.approx(
        colors_at(renderer, renderer.render(source, camera=MAP, style=BARE), unknown)
    )


def test_tiles_and_earlier_pictures_change_no_drape(renderer):
    source, values = world(terrain=land(hills(64, 64))), hills(64, 64)
    first, second = BARE.replace(drape=values), BARE.replace(drape=-values)
    with Renderer(320, 240, tile_size=160) as tiled:
        expected = tiled.render(source, style=second)
        assert tiled.stats.tiles > 1
    before = renderer.render(source, style=first)
    values[:] = 0
    assert np.array_equal(before, renderer.render(source, style=first))
    assert renderer.stats.reused
    after = renderer.render(source, style=second)
    assert changed(after, before, 20).mean() > 0.2
    assert changed(after, expected, 8).mean() < 0.002


def test_a_desert_is_no_lawn(renderer):
    codes = np.repeat([[1, 2, 3]], 20, axis=1).repeat(40, axis=0)
    keys = {"world": {"ground": codes, "classes": {"grass": [1, 2], "water": [3]}}}
    keys["layers"] = {"cover": {"source": codes, "classes": {"desert": [1], "marsh": [2], "water": [3]}}}
    sim = ecosim.Simulation(ecosim.scenario({"base": "testing-ground", **keys}), seed=1)
    source, camera = world(terrain=sim.terrain, scenario=sim.scenario), Camera.top_down(width=80)
    image = renderer.render(source, camera=camera, style=BARE)
    (legend,) = renderer.last_scene().legends
    assert legend.names == ("desert", "marsh", "water")
    assert colors_at(renderer, image, [(19, 20), (21, 20)]) == pytest.approx(
        np.array(legend.colors[:2]), abs=3
    )
    assert changed(image, renderer.render(source, camera=camera, style=PLAIN))[:60, 240:].any()
    red, green, _ = colors_at(
        renderer, renderer.render(source, camera=camera, style=BARE.replace(cover=False)), (19, 20)
    )[0]
    assert green > red + 10
    renderer.render(sim, style=BARE.replace(drape="cover"))
    assert named(renderer.last_scene().legends[0]) == named(legend)


def test_a_generated_world_is_draped_only_if_asked(renderer):
    renderer.render(world(), style=BARE)
    assert not renderer.last_scene().drapes
    renderer.render(world(), style=BARE.replace(cover=True))
    assert renderer.last_scene().legends[0].names == ("grass",)


def test_land_cover_has_a_legend_only_if_it_shows_through_a_drape(renderer):
    def titles(drape, **more):
        renderer.render(world(), style=BARE.replace(cover=True, drape=drape, **more))
        return [legend.title for legend in renderer.last_scene().legends]

    whole, corner = np.eye(2), xr.DataArray(np.eye(2), {"y": [8, 24], "x": [16, 48]})
    assert titles(whole) == ["drape"]
    for partly in (titles(corner), titles(np.where(whole, 1, np.nan)), titles(whole, drape_opacity=0.8)):
        assert partly == ["drape", "land cover"]


def test_forage_and_use_are_the_maps_of_the_analysis(island, renderer):
    style = BARE.replace(far="hidden", drape_colormap="plasma")
    forage = analysis.forage_map(island, time="1960-03-01")
    by_name = renderer.render(island, time="1960-03-01", camera=MAP, style=style.replace(drape="forage"))
    (legend,) = renderer.last_scene().legends
    assert legend.title == "browse (J/m²)"
    shares = (forage.to_numpy().ravel() - legend.limits[0]) / np.ptp(legend.limits)
    shown = colors_at(renderer, by_name, centres(forage.shape, forage.cell_size))
    assert np.ptp(shares) > 0.3
    assert shown == pytest.approx(255 * colormaps["plasma"](shares)[:, :3], abs=5)
    assert np.array_equal(
        by_name, renderer.render(island, time="1960-03-01", camera=MAP, style=style.replace(drape=forage))
    )
    use = analysis.use_map(island, species="wolf", cell="1 km")
    shown = colors_at(
        renderer,
        renderer.render(island, camera=MAP, style=style.replace(drape=use)),
        centres(use.shape, 1000),
    )
    assert np.array_equal(np.ptp(shown, axis=1) > 30, use.to_numpy().ravel() > 0)


def test_forage_ends_at_the_shore_and_not_at_the_edge_of_its_patch(renderer):
    heights = np.ones((32, 48))
    heights[:10, :13] = heights[21, 30] = -1
    changes = {"world": {"elevation": heights, "cell_size": 250, "water_level": 0}}
    sim = ecosim.Simulation(small_island.scenario().replace(changes), seed=1)
    sim.step(60)
    forage, style = analysis.forage_map(sim), BARE.replace(far="hidden", drape_colormap="autumn")
    for drape in ("forage", forage):
        image = renderer.render(sim, camera=MAP, style=style.replace(drape=drape))
        _, green, blue = colors_at(renderer, image, centres((32, 48), 250)).T
        assert np.array_equal(blue > 100, heights.ravel() < 0)
        low, high = renderer.last_scene().legends[0].limits
        shares = (np.kron(forage, np.ones((4, 4))).ravel() - low) / (high - low)
        assert green[blue < 100] == pytest.approx(255 * shares[blue < 100], abs=6)


def test_snow_says_when_it_is_that_of_another_time(island, renderer):
    def notes(snow, time):
        renderer.render(island, time=time, style=BARE.replace(snow=snow))
        return renderer.last_scene().notes

    assert notes("tide", "40 days") == notes("depth", "70 days") == notes(True, "50 days") == []
    assert notes("tide", "10 days") == ["snow at 1960-01-01"]
    assert notes("depth", "50 days") == ["snow at 1960-02-19"]


def test_a_layer_is_that_of_its_time_and_says_if_it_is_not(island, renderer):
    def legend(source, **options):
        renderer.render(source, style=BARE.replace(drape="tide"), **options)
        return renderer.last_scene().legends[0]

    assert (legend(island, time="80 days").title, legend(island, time="80 days").limits) == ("tide", (0, 80))
    assert legend(island.frame(time="50 days")).title == "tide at 1960-02-10"
    sim = ecosim.Simulation(island.scenario, seed=1)
    for days in (30, 60):
        sim.step(30)
        assert legend(sim).limits == (0, days)
    with pytest.raises(ecosim.ScenarioError, match="does not hold 'tide'"):
        legend(Snapshot.of(sim))
    renderer.render(Snapshot.of(sim), style=BARE.replace(drape="browse", snow="depth"))


def test_a_film_keeps_its_ranges_and_its_dots(island, tmp_path, monkeypatch):
    scenes, render = [], Renderer.render

    def noting(self, *arguments, **options):
        image = render(self, *arguments, **options)
        scenes.append(self.last_scene())
        return image

    monkeypatch.setattr(Renderer, "render", noting)
    style = BARE.replace(drape="tide", color_by="mass", background="transparent")
    paths = save_images(island, tmp_path, style=style, speed="40 days/s", fps=1, width=64, height=720)
    assert len({scene.shown.counts()["moose"] for scene in scenes}) > 1
    assert {scene.legends[0].limits for scene in scenes} == {(0, 120)}
    assert len({(scene.legend.limits, scene.native.look.dot_pixels) for scene in scenes}) == 1
    with Image.open(paths[0]) as first:
        assert first.mode == "RGBA"


@pytest.mark.parametrize(
    ("snow", "white_by_date"),
    [
        (True, {"01-21": 1, "04-30": 0}),
        (("02-20", "09-01"), {"01-21": 0, "02-20": 0.5, "04-30": 1}),
        ("depth", {"01-21": 0, "04-30": 1}),
        ("tide", {"01-01": 0, "04-30": None}),
    ],
)
def test_snow_lies_when_and_where_it_should(island, renderer, snow, white_by_date):
    for date, share in white_by_date.items():
        image = renderer.render(
            island, time=f"1960-{date}", camera=MAP, style=BARE.replace(snow=snow, far="hidden")
        )
        places = centres(island.terrain.ground.shape, island.terrain.cell_size)
        white = colors_at(renderer, image, places)[:, 2] > 163
        if share is None:
            assert np.array_equal(white, places[:, 0] < 2000)
        else:
            assert white.mean() == pytest.approx(share, abs=0.1)


def test_exaggeration_stretches_the_ground_and_keeps_all_on_it(renderer):
    ramp = land(100 + np.tile(np.arange(64) / 8, (64, 1)))
    bees = table(first_id=9, x=50.5, y=40.0, z=108.25, heading_x=1.0, heading_y=0.0)  # 2 m up
    source, style = (
        world(animals(x=40.5), ramp, bees=bees),
        BARE.replace(exaggeration=4, far="dots", dot_size=20),
    )
    depths = renderer.render_depth(source, camera=Camera.top_down(width=64), style=style)
    assert depths[10, 100] - depths[10, 260] == pytest.approx(4 * 32 / 8, abs=0.01)
    camera = Camera.orbit(elevation=15)
    renderer.render(source, camera=camera, style=style)
    assert [renderer.pick(*at) for at in renderer.project([(40.5, 32, 105), (50.5, 40, 108.25)])] == [0, 9]
    assert renderer.project((40.5, 32)) == pytest.approx(renderer.project((40.5, 32, 105)), abs=0.01)
    for aimed in (
        Camera.orbit((50.5, 40, 108.25), distance=3),
        Camera.look_at((50, 37, 108), (50.5, 40, 108.25)),
    ):
        renderer.render(source, camera=aimed, style=style)
        assert renderer.pick(160, 120, radius=4) == 9
    past = world(
        animals(x=20.5), ramp, time=-1.0, bees=bees.changed(x=np.array([10.5]), z=np.array([103.25]))
    )
    bare = renderer.render(source, camera=camera, style=style)
    trails = changed(
        bare, renderer.render(source, camera=camera, style=style.replace(trails=1), history=[past])
    )
    across, down = renderer.project([(22.5, 32, 102.75), (12.5, 40, 103.5)]).astype(int).T
    assert trails[down, across].all()


def test_a_picture_says_that_it_is_exaggerated(renderer):
    assert changed(*(renderer.render(world(), style=PLAIN.replace(exaggeration=k)) for k in (1, 3)), 90)[
        215:, 250:
    ].any()
    assert renderer.last_scene().notes == ["heights × 3"]


@pytest.mark.parametrize(("azimuth", "way"), [(0, (0, -1)), (90, (-1, 0)), (180, (0, 1))])
def test_the_north_arrow_points_north(azimuth, way):
    style, camera = BARE.replace(north_arrow=True), Camera.orbit((32, 32), distance=5000, azimuth=azimuth)
    with Renderer(720, 720) as large:
        rows, columns = np.nonzero(
            large.render(world(NOBODY, FLAT), camera=camera, style=style)[660:, :686, 0] < 90
        )
    along = columns * way[0] + rows * way[1]
    assert along.max() - along.mean() > 1.2 * (along.mean() - along.min())  # a tip is thin


def test_the_arrow_points_to_the_pole_on_a_polar_map(renderer):
    pytest.importorskip("rasterio")
    east_of_the_pole = replace(FLAT, crs="EPSG:3413", transform=(1, 0, 1e6, 0, 1, 0))
    renderer.render(world(terrain=east_of_the_pole), camera=MAP, style=PLAIN.replace(north_arrow=True))
    assert north_bearing(renderer.last_scene()) == pytest.approx(-90, abs=0.1)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"drape": "brows"}, "did you mean 'browse'"),
        ({"drape": np.zeros((400, 3))}, r"index it \[y, x\]"),
        ({"drape": [1, 2, 3]}, "drape must be a name, or numbers"),
        ({"drape": xr.DataArray(np.ones((2, 2)), {"y": [4e6, 4.1e6], "x": [3e5, 4e5]})}, "outside the world"),
        ({"drape": xr.DataArray(np.ones((2, 3)), {"y": [1, 2], "x": [1, 2, 9]})}, "evenly spaced"),
        ({"drape": xr.DataArray(np.ones((2, 2, 2)), dims=("time", "y", "x"))}, "pick one time"),
        ({"drape_range": (2, 2)}, "drape_range must be a low and a higher"),
        ({"cover": "tide"}, "needs a layer with `classes`"),
        ({"snow": "dept"}, "did you mean 'depth'"),
        ({"snow": ("11-31", "04-01")}, "two days such as"),
        ({"exaggeration": 0}, "exaggeration must be"),
        ({"trails": "30 days", "trail_species": "wolves"}, "did you mean 'wolf'"),
    ],
)
def test_what_cannot_be_draped_is_named(island, renderer, changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        renderer.render(island, style=BARE.replace(**changes))
