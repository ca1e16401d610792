"""What every map has: land cover, hill shading, axes, marks and dots."""

import sys

import numpy as np
import pandas as pd
import pytest
import rasters
import wildlife_runs
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.colors import to_hex, to_rgb
from rasterio.warp import transform

import ecosim
from ecosim import analysis, plots
from ecosim.plots import MapStyle
from ecosim.plots.axes import new_axes
from ecosim.render.coloring import state_colors

SOUTH_WEST, SOUTH_EAST, NORTH_WEST, NORTH_EAST = (500, 500), (1500, 500), (500, 1500), (1500, 1500)
FLAT = {"fade": 0, "hillshade": 0}


def wild(**keys):
    scenario = {"model": "wildlife", "dt": "1 day", "species.deer.count": 1} | keys
    return ecosim.Simulation(ecosim.scenario(scenario), seed=1).run(duration="1 day")


@pytest.fixture(scope="module")
def quarters():
    """2 km across: forest and grass in the south, a desert and a lake in the north."""
    ground = np.kron([[1, 2], [3, 4]], np.ones((10, 10), int))
    classes = {"forest": [1], "grass": [2], "bare": [3], "water": [4]}
    return wild(
        world={"ground": ground, "classes": classes, "cell_size": 100},
        layers={"snow": {"value": "2 * (x < 1 * km) * (y < 1 * km)"}},
        forage={"grass": {"capacity": "1 * MJ / ha", "growth": "1 / year", "patch_size": "2 km"}},
    )


@pytest.fixture(scope="module")
def ridge():
    """It runs from south to north along x = 1 km, so the usual sun lights its west side."""
    heights = np.tile(200 - 20 * np.abs(np.arange(20) - 9.5), (20, 1))
    return wild(world={"elevation": heights, "cell_size": 100}, layers={"even": {"value": "1"}})


@pytest.fixture(scope="module")
def arctic(tmp_path_factory):
    """Far east of its zone's meridian, where the grid's north is well off the true one."""
    path = tmp_path_factory.mktemp("arctic") / "heights.tif"
    rasters.geotiff(path, np.zeros((40, 40), "f4"), cell=(1000, -1000), corner=(700_000, 8_000_000))
    return wild(world={"elevation": str(path)})


def seen(ax, *points):
    """The colours that a reader sees at points of the world, from 0 to 1."""
    canvas = FigureCanvasAgg(ax.figure)
    canvas.draw()
    columns, rows = ax.transData.transform(points).astype(int).T
    return np.asarray(canvas.buffer_rgba())[::-1][rows, columns, :3] / 255


def named(ax, gid):
    return [one for one in ax.figure.findobj() if one.get_gid() == gid]


def keys_of(legend):
    pairs = zip(legend.get_texts(), legend.legend_handles, strict=True)
    return {text.get_text(): key for text, key in pairs}


@pytest.mark.parametrize("fade", [0, 0.5])
def test_each_class_of_cover_has_the_colour_that_the_legend_gives_it(quarters, fade):
    style = {"fade": fade, "cover_colors": {"bare": "#ffcc00"}}
    ax = quarters.plot.map(species=[], style=style)
    keys = keys_of(*named(ax, "cover"))
    colors = np.array([keys[name].get_facecolor()[:3] for name in ("forest", "grass", "bare", "water")])
    assert seen(ax, SOUTH_WEST, SOUTH_EAST, NORTH_WEST, NORTH_EAST) == pytest.approx(colors, abs=0.01)
    assert len(np.unique(colors, axis=0)) == 4
    assert colors[2] == pytest.approx(fade + (1 - fade) * np.array(to_rgb("#ffcc00")))


def test_the_legend_of_cover_clears_the_axis_and_stays_within_the_figure(quarters):
    ax = quarters.plot.map(ax=new_axes((3.4, 3.4)))
    ax.tick_params(labelsize=20)
    ax.figure.draw_without_rendering()
    box = named(ax, "cover")[0].get_window_extent()
    assert 0 <= box.y0 < box.y1 <= ax.xaxis.label.get_window_extent().y0
    assert box.x0 >= 0


def test_a_layer_lets_the_cover_show_up_to_its_threshold(quarters):
    grass = seen(quarters.plot.map(species=[], style=FLAT), SOUTH_EAST)[0]
    style = FLAT | {"threshold": 0, "colormap": "gray", "color_range": (0, 4)}
    for ax in (
        quarters.plot.layer("snow", style=style),
        plots.plot_map(analysis.layer_map(quarters, "snow"), quarters, style=style),
    ):
        assert seen(ax, SOUTH_WEST, SOUTH_EAST) == pytest.approx(np.array([[0.5] * 3, grass]), abs=0.01)
    whole = quarters.plot.layer("snow", style=style | {"threshold": None})
    assert seen(whole, SOUTH_EAST).max() == 0


def test_a_colour_bar_is_pointed_where_values_lie_beyond_it(quarters):
    ranges = {(0, 2): "neither", (0, 1): "max", (1, 3): "min", (0.5, 1): "both"}
    for ends, pointed in ranges.items():
        assert quarters.plot.layer("snow", style={"color_range": ends}).images[0].colorbar.extend == pointed


@pytest.mark.parametrize("kind", ["heatmap", "use", "layer", "forage"])
def test_a_panel_can_go_without_its_colour_bar(quarters, kind):
    for wanted in (True, False):
        ax = getattr(quarters.plot, kind)(style={"color_bar": wanted}, ax=new_axes())
        assert len(ax.figure.axes) == 1 + wanted


def use_of(world, points):
    return analysis.use_map(world, pd.DataFrame(points, columns=["x", "y"]), cell=1000)


def test_a_heat_map_names_the_cover_that_shows_and_outlines_the_water_that_it_hides(quarters):
    ax = plots.plot_map(use_of(quarters, [SOUTH_WEST, NORTH_WEST]), quarters)
    assert (list(keys_of(*named(ax, "cover"))), named(ax, "shore")) == (["grass", "water"], [])
    ax = plots.plot_map(use := use_of(quarters, [SOUTH_WEST, SOUTH_EAST, NORTH_EAST]), quarters)
    assert list(keys_of(*named(ax, "cover"))) == ["bare", "shoreline"]
    assert named(ax, "shore")[0].get_path().get_extents().extents.tolist() == [1000, 1000, 1950, 1950]
    assert len(keys_of(*named(plots.plot_map(use, quarters, style={"opacity": 0.4}), "cover"))) == 4


def test_a_difference_between_maps_of_use_shows_its_losses(quarters):
    change = use_of(quarters, [SOUTH_WEST]) - use_of(quarters, [SOUTH_EAST])
    image = plots.plot_map(change.rename("use"), quarters).images[-1]
    assert (image.get_array().tolist(), image.get_clim()) == ([[1, -1], [0, 0]], (-1, 1))


def test_squares_of_use_fit_the_world_or_the_title_says_that_they_do_not():
    run = wild(world={"elevation": np.zeros((32, 272)), "cell_size": 250})
    ax = run.plot.use()
    assert list(ax.images[-1].get_extent()) == [0, 68_000, 0, 8000]
    assert "edge" not in ax.get_title("left")
    assert "edge cuts" in run.plot.use(cell=1250).get_title("left")


def test_a_layer_shows_no_made_up_values_where_the_source_has_no_data():
    heights = np.kron([[1, 2], [3, np.nan]], np.ones((10, 10)))
    run = wild(world={"elevation": heights, "cell_size": 100}, layers={"high": {"value": "elevation / m"}})
    for ax in (run.plot.layer("high"), plots.plot_map(analysis.layer_map(run, "high"), run)):
        assert seen(ax, NORTH_EAST, NORTH_WEST).min(axis=1).round().tolist() == [1, 0]
        assert list(keys_of(ax.get_legend())) == ["no value"]


def test_classes_that_hide_the_cover_have_no_legend_of_it(quarters):
    ground = analysis.layer_map(quarters, "ground")
    assert not named(plots.plot_map(ground, quarters, style={"threshold": 0}), "cover")
    assert named(plots.plot_map(ground, quarters, style={"opacity": 0.5}), "cover")


def test_forage_ends_at_the_shore(quarters):
    land, other_land, lake = seen(quarters.plot.forage(), SOUTH_WEST, SOUTH_EAST, NORTH_EAST)
    assert to_hex(land) == to_hex(other_land) != to_hex(lake)


@pytest.mark.parametrize("kind", ["map", "layer"])
def test_slopes_are_shaded_by_the_sun_and_the_exaggeration(ridge, kind):
    def contrast(**style):
        options = {"species": []} if kind == "map" else {}
        west, east = seen(getattr(ridge.plot, kind)(style=style, **options), SOUTH_WEST, SOUTH_EAST)
        return west.mean() - east.mean()

    assert contrast(exaggeration=3) > 2 * contrast() > 0.05
    assert contrast(sun_azimuth=45) == pytest.approx(-contrast(), abs=0.01)
    assert contrast(hillshade=0) == 0


def test_the_arrow_points_to_true_north(arctic):
    (lon,), (lat,) = transform("EPSG:32613", "EPSG:4326", [720_000], [7_980_000])
    convergence = np.degrees(np.arctan(np.tan(np.radians(lon + 105)) * np.sin(np.radians(lat))))
    assert convergence > 5
    for units in ("km", "degrees"):
        tip, _, notch = named(arctic.plot.map(style={"units": units}), "north")[0].get_xy()[:3]
        assert np.degrees(np.arctan2(*(tip - notch))) == pytest.approx(-convergence, abs=0.05)


def test_no_arrow_comes_unasked_where_north_is_unknown(arctic, quarters, monkeypatch):
    assert not named(quarters.plot.map(), "north")
    assert named(quarters.plot.map(style={"north_arrow": True}), "north")
    monkeypatch.setitem(sys.modules, "rasterio", None)
    assert not named(arctic.plot.map(), "north")
    with pytest.raises(ecosim.ScenarioError, match="needs rasterio"):
        arctic.plot.map(style={"north_arrow": True})


def test_ticks_in_degrees_stand_where_those_lines_meet_the_edge(arctic):
    ax = arctic.plot.map(style={"units": "degrees"})
    ax.figure.draw_without_rendering()
    x, y = np.array(ax.get_xticks()), np.array(ax.get_yticks())
    assert min(len(x), len(y)) >= 2
    lons = transform("EPSG:32613", "EPSG:4326", 700_000 + x, [7_960_000] * len(x))[0]
    lats = transform("EPSG:32613", "EPSG:4326", [700_000] * len(y), 7_960_000 + y)[1]
    assert [-float(t.get_text().removesuffix("°W")) for t in ax.get_xticklabels()] == pytest.approx(lons)
    assert [float(t.get_text().removesuffix("°N")) for t in ax.get_yticklabels()] == pytest.approx(lats)


def test_a_raster_that_was_read_as_degrees_has_them_on_its_axes(tmp_path, monkeypatch):
    header = "ncols 20\nnrows 20\nxllcorner -105.5\nyllcorner -40.1\ncellsize 0.005\n"
    (tmp_path / "hills.asc").write_text(header + "1 " * 400)
    with pytest.warns(ecosim.ScenarioWarning, match="taken as degrees"):
        run = wild(world={"elevation": str(tmp_path / "hills.asc")})
    monkeypatch.setitem(sys.modules, "rasterio", None)
    ax = run.plot.map(style={"units": "degrees"})
    ax.figure.draw_without_rendering()
    ticks = {one.get_text(): one.get_position() for one in (*ax.get_xticklabels(), *ax.get_yticklabels())}
    place = ticks["105.45°W"][0], ticks["40.06°S"][1]
    assert place == pytest.approx((0.05 * 85_330, 0.04 * 111_040), rel=0.002)  # m a degree at 40° south


def test_the_scale_bar_is_as_long_as_it_says_at_any_zoom(arctic):
    ax = arctic.plot.map(style={"units": "none"})
    for east, words, metres in ((40_000, "10 km", 10_000), (2000, "500 m", 500)):
        ax.set(xlim=(0, east), ylim=(0, east))
        ax.figure.draw_without_rendering()
        (bar,) = named(ax, "scale")
        pixels = np.ptp(bar.get_transform().transform(bar.get_xydata())[:, 0])
        assert pixels / ax.bbox.width * east == pytest.approx(metres)
        assert any(getattr(one, "get_text", str)() == words for one in ax.findobj())


def test_marks_go_to_the_corners_that_are_named(arctic):
    ax = arctic.plot.map(style={"north_arrow": "lower left", "scale_bar": "upper right"})
    ax.figure.draw_without_rendering()
    to_shares = ax.transAxes.inverted().transform
    arrow, bar = (to_shares(named(ax, gid)[0].get_window_extent()) for gid in ("north", "scale"))
    assert arrow.max() < 0.5 < bar.min()


def test_a_second_plot_lies_over_the_first(quarters):
    ax = quarters.plot.layer("snow", style={"colormap": "gray", "units": "none"})
    quarters.plot.map(species=[], ax=ax)
    assert seen(ax, SOUTH_WEST, SOUTH_EAST).tolist() == [[1, 1, 1], [0, 0, 0]]
    assert len(named(ax, "scale")) == 1
    assert quarters.plot.use(ax=ax).get_title("left").startswith("snow throughout the run\ndeer; ")
    ax.clear()
    assert named(quarters.plot.map(ax=ax), "cover")


def test_titles_keep_within_narrow_panels():
    run, panels = wildlife_runs.whole_run(), new_axes((7, 3)).figure.subplots(1, 3)
    run.plot.layer("snow", time="1960-02-01", ax=panels[0])
    run.plot.tracks(species="moose", stop="1960-06-01", ax=panels[1])
    run.plot.use(species="moose", ax=panels[2])
    assert panels[0].get_title("left") == "snow at 1960-01-01"
    assert max(len(line) for ax in panels for line in ax.get_title("left").splitlines()) <= 24
    assert "fixes 30 days apart" in panels[1].get_title("left").replace("\n", " ")


def test_a_group_is_one_dot_whose_area_goes_by_its_number():
    species = {"elk": {"count": 65, "groups.start_size": 20}, "wolf": {"count": 5, "groups.start_size": 4}}
    run = wild(**{"species.deer.count": 0} | {f"species.{name}": keys for name, keys in species.items()})
    ax, animals = run.plot.map(style={"dot_size": 3}), run.frame(index=-1).animals.to_pandas()
    dots = {one.get_label(): one for one in ax.collections}
    for name in species:
        groups = animals[animals["species"] == name].groupby(["x", "y"]).size()
        drawn = dict(zip(map(tuple, dots[name].get_offsets().tolist()), dots[name].get_sizes(), strict=True))
        assert drawn == (9 * groups).to_dict()
    keys = keys_of(ax.get_legend())
    assert keys["20"].get_markersize() ** 2 == pytest.approx(dots["elk"].get_sizes().max())
    assert (keys["wolf"].get_marker(), keys["4"].get_marker(), keys["elk"].get_marker()) == ("D", "D", "o")
    assert dots["wolf"].zorder > dots["elk"].zorder


def test_a_dot_stands_out_on_ground_of_its_own_colour(forest):
    green = forest.scenario.palette()["deer"]
    ax = forest.plot.map(species="deer", style=FLAT | {"cover_colors": {"grass": green}, "dot_size": 12})
    ax.figure.set_dpi(300)
    x, y = ax.lines[0].get_xydata()[0]
    across = seen(ax, *[(x + step, y) for step in np.linspace(-5, 5, 200)]).mean(axis=1)
    assert ax.lines[0].get_markersize() == 12
    assert across.min() < np.mean(to_rgb(green)) - 0.15 < np.mean(to_rgb(green)) + 0.3 < across.max()


def test_a_group_has_one_colour_for_its_tracks_and_its_range():
    tracks = analysis.tracks_of(wildlife_runs.whole_run(), ids=[0, 1, 2])
    tracks = tracks.drop(tracks.index[tracks["id"] == 0][1:])  # one fix has no range
    ranges = analysis.home_ranges(tracks, "mcp")
    paths, outlines = plots.plot_tracks(tracks), plots.plot_home_ranges(ranges)
    colors = [[key.get_color() for key in ax.get_legend().legend_handles] for ax in (paths, outlines)]
    assert colors[0][1:] == colors[1]


def test_states_have_the_colours_of_the_pictures(forest):
    bars = {one.get_label(): to_hex(one[0].get_facecolor()) for one in forest.plot.states().containers}
    assert bars == state_colors(bars)


@pytest.mark.parametrize(
    ("style", "message"),
    [
        ({"unit": "km"}, "units"),
        ({"units": "degrees"}, "names its coordinate system"),
        ({"fade": 2}, "fade"),
        ({"dot_size": 0}, "dot_size"),
        ({"log": "no"}, "True or False"),
        ({"north_arrow": "top"}, "upper left"),
        ({"colormap": "virdis"}, "viridis"),
        ({"color_range": (1, 0)}, "a low and a higher value"),
        ({"log": True}, "threshold = 0"),
        ({"threshold": 0, "cover": "snow"}, "a layer with `classes`"),
        ("print", "must be a MapStyle"),
    ],
)
def test_a_wrong_style_is_named(quarters, style, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        quarters.plot.layer("snow", style=style, ax=new_axes())


def test_a_style_is_an_object_or_a_dict(quarters):
    for style in (MapStyle(units="km"), MapStyle().replace(units="km"), {"units": "km"}):
        assert quarters.plot.use(style=style, ax=new_axes()).get_xlabel() == "East (km)"
