from dataclasses import replace

import numpy as np
import pytest
from render.stage import (
    BARE,
    PLAIN,
    SPECIES,
    TREE,
    StagedRun,
    animals,
    at,
    changed,
    extent,
    hills,
    land,
    world,
)
from scipy import ndimage

import ecosim
from ecosim.render import Camera, Renderer, Style, coloring, indicators
from ecosim.render.overlay import scale_bar_length

SIDE = Camera.look_at((32, 27, 1.5), (32, 32, 0.6))
MAP = Camera.top_down(width=64)
SAND = land(np.zeros((64, 64)), ground=BARE)


def busy_world():
    random = np.random.default_rng(1)
    height = hills(64, 64, amplitude=1.5)
    terrain = land(
        height, ground=2 * (height < -1), cover=TREE * (random.random((64, 64)) < 0.01), water_level=-1
    )
    x, y = random.uniform(20, 44, (2, 40))
    return world(animals(np.resize(SPECIES, 40), x, y, state="Fleeing"), terrain)


def test_toon_shading_has_few_tones_and_smooth_has_many(renderer):
    source = world(animals("bear"))
    body = renderer.render_ids(source, camera=SIDE, style=PLAIN) >= 0

    def share_of_three_tones(shading):
        image = renderer.render(source, camera=SIDE, style=PLAIN.replace(shading=shading, show_bands=True))
        return np.sort(np.bincount(image[body][:, 0]))[-3:].sum() / body.sum()

    assert share_of_three_tones("toon") > 0.8
    assert share_of_three_tones("smooth") < 0.3


def test_outlines_ring_a_model_with_dark(renderer):
    source = world(animals("bear"), SAND)
    body = renderer.render_ids(source, camera=SIDE, style=PLAIN) >= 0
    ring = ndimage.binary_dilation(body) & ~body
    lined, bare = (renderer.render(source, camera=SIDE, style=PLAIN.replace(outlines=w)) for w in (3, 0))
    assert (lined[ring].max(axis=1) < 70).mean() > 0.8
    assert (bare[ring].max(axis=1) > 150).all()


@pytest.mark.parametrize(("azimuth", "elevation"), [(270, 45), (90, 30)])
def test_a_wall_s_shadow_has_the_length_that_the_sun_gives(renderer, azimuth, elevation):
    height = np.zeros((64, 64))
    height[:, 30:34] = 10
    source, style = (
        world(terrain=land(height, ground=BARE)),
        PLAIN.replace(sun_azimuth=azimuth, sun_elevation=elevation),
    )
    lit, shaded = (
        renderer.render(source, camera=MAP, style=style.replace(shadows=on)) for on in (False, True)
    )
    x = np.flatnonzero(changed(lit, shaded, 20)[120]) / 5
    length = 10 / np.tan(np.radians(elevation))
    assert (x.min(), x.max()) == pytest.approx(
        (34.5, 33.5 + length) if azimuth == 270 else (30.5 - length, 29.5), abs=1.1
    )


def test_an_animal_casts_a_shadow_even_from_outside_the_picture(renderer):
    camera, style = (
        Camera.top_down((34.5, 32), width=3),
        PLAIN.replace(shadows=True, sun_azimuth=270, sun_elevation=20),
    )
    source = world(animals("bear", x=31.5), SAND)
    assert renderer.render_ids(source, camera=camera, style=style).max() == -1
    empty = renderer.render(world(terrain=SAND), camera=camera, style=style)
    assert changed(empty, renderer.render(source, camera=camera, style=style), 15).mean() > 0.1


def test_occlusion_darkens_creases_by_its_intensity_and_spares_flats_and_ridges(renderer):
    profile = np.interp(np.arange(64), [0, 16, 24, 32, 40, 48], [8, 8, 0, 8, 16, 8]) / 8
    source = world(terrain=land(profile * np.ones((64, 1)), ground=BARE, cell_size=1 / 8))

    def brightness(occlusion):
        image = renderer.render(
            source, camera=Camera.top_down(width=8), style=PLAIN.replace(occlusion=occlusion)
        )
        return image[100:140, :, 0].mean(axis=0)

    weak, strong = brightness(0.5) / brightness(0), brightness(1.5) / brightness(0)
    valley, flat, slope, ridge = 122, 30, 160, 202
    assert strong[valley] < weak[valley] < 0.95
    assert strong[[flat, slope, ridge]] == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize(
    "method", [{"antialias": name} for name in ("fxaa", "smaa", "taa")] + [{"supersample": 2}]
)
def test_antialiasing_brings_edges_nearer_a_supersampled_picture(renderer, method):
    source, camera = world(terrain=SAND), Camera.orbit(azimuth=11, elevation=90)
    style = PLAIN.replace(background="#000000")
    with Renderer(8 * 320, 8 * 240) as large:
        truth = large.render(source, camera=camera, style=style).reshape(240, 8, 320, 8, 3).mean(axis=(1, 3))
    jagged = np.abs(renderer.render(source, camera=camera, style=style) - truth).sum()
    smoothed = np.abs(renderer.render(source, camera=camera, style=style.replace(**method)) - truth).sum()
    assert smoothed < 0.55 * jagged


def test_haze_pales_the_distance_and_the_sky_is_bluer_overhead(renderer):
    source, camera = (
        world(terrain=land(np.zeros((64, 64)), cell_size=40)),
        Camera.look_at((1280, 0, 20), (1280, 60, 20)),
    )
    clear, hazy = (
        renderer.render(source, camera=camera, style=PLAIN.replace(haze=h)).astype(int) for h in (0, 1)
    )
    gain = (hazy - clear)[:, 160, 2]
    assert gain[126] > 60 > 10 > gain[239]
    assert clear[0, 160, 0] < clear[118, 160, 0] - 40
    assert (
        renderer.render(source, camera=camera, style=PLAIN.replace(background="#123456"))[:100]
        == (18, 52, 86)
    ).all()


def test_a_picture_does_not_depend_on_what_was_drawn_before(renderer):
    source, camera, style = busy_world(), Camera.orbit((32, 32), distance=25), Style(antialias="taa")
    with Renderer(320, 240) as fresh:
        expected = fresh.render(source, camera=camera, style=style)
    renderer.render(at(source, 5), style=Style(antialias="smaa", supersample=2))
    renderer.render_ids(world(animals()))
    renderer.render(at(source, 1), camera=camera, style=style)
    assert np.array_equal(renderer.render(source, camera=camera, style=style), expected)


def test_a_still_world_is_reused_only_while_it_is_the_same(renderer):
    source, camera = busy_world(), Camera.orbit(distance=400)
    moved = replace(at(source, 9), tables={"animals": source.animals.changed(x=source.animals["x"] + 5)})
    renderer.render(source, camera=camera)
    reused = renderer.render(moved, camera=camera)
    assert renderer.stats.reused
    for other in (
        {"source": moved, "camera": Camera.orbit(distance=401)},
        {"source": moved, "camera": camera, "style": Style(sun_azimuth=0)},
        {"source": moved, "camera": camera, "style": Style(magnify=20)},
        {"source": replace(moved, terrain=busy_world().terrain), "camera": camera},
    ):
        renderer.render(**other)
        assert not renderer.stats.reused
        assert np.array_equal(renderer.render(moved, camera=camera), reused)


@pytest.mark.parametrize(
    "changes", [{"far": "dots", "dot_size": 20}, {"antialias": "smaa", "supersample": 2}]
)
def test_tiles_join_without_seams(renderer, changes):
    options = {"camera": Camera.orbit((32, 32), distance=25), "style": Style(**changes)}
    source = busy_world()
    with Renderer(320, 240, tile_size=256) as tiled:
        image, ids = tiled.render(source, **options), tiled.render_ids(source, **options)
        assert tiled.stats.tiles > 1
    inside = np.s_[12:-12, 12:-12]  # at the border, tiles let filters see beyond the picture
    assert changed(image, renderer.render(source, **options), 5)[inside].sum() < 20
    assert (ids != renderer.render_ids(source, **options)).mean() < 0.001


def test_an_8k_picture():
    with Renderer(7680, 4320) as large:
        ids = large.render_ids(world(animals()), camera=Camera.top_down(width=64), style=PLAIN)
        assert large.stats.tiles == 6
    assert ids.shape == (4320, 7680)
    assert (ids[2158:2162, 3838:3842] == 0).all()  # across a seam


def test_colour_by_a_column_follows_the_colour_map_and_has_a_legend(renderer):
    from matplotlib import colormaps

    source = world(animals("rabbit", x=[22.0, 32.0, 42.0], speed=[2.0, 5.0, 20.0]))
    style = PLAIN.replace(color_by="speed", color_range=(2, 8), colormap="magma", dot_size=30)
    image = renderer.render(source, camera=MAP, style=style)
    expected = colormaps["magma"]([0.0, 0.5, 1.0], bytes=True)[:, :3]
    assert np.abs(image[120, [110, 160, 210]].astype(int) - expected).max() <= 2
    assert coloring.paint(source, style)[1].ends == ("2", "≥ 8")
    assert changed(image, renderer.render(source, camera=MAP, style=PLAIN))[:60, 200:].mean() > 0.3


def test_colour_by_a_coded_column_names_its_categories():
    paint, legend = coloring.paint(world(animals(sex=["male", "female"])), Style(color_by="sex"))
    names = [legend.names[legend.colors.index(tuple(color[:3]))] for color in paint["animals"]]
    assert names == ["male", "female"]
    with pytest.raises(ecosim.ScenarioError, match=r"no column 'sez'.*did you mean 'sex'"):
        coloring.paint(world(animals(sex="male")), Style(color_by="sez"))


def test_indicator_bars_are_as_long_as_their_values():
    source = world(
        animals(state="Fleeing", sex="female", hunger=25.0, thirst=50.0, stamina=100.0, pregnant=1)
    )
    with Renderer(720, 720) as large:
        image = large.render(source, camera=SIDE, style=PLAIN.replace(indicators=[0]))
    colors = [indicators.BARS[name] for name in ("hunger", "thirst", "stamina")]
    hunger, thirst, stamina = (extent((image == color).all(axis=-1))[0] for color in colors)
    assert (hunger / stamina, thirst / stamina) == pytest.approx((0.25, 0.5), abs=0.02)
    assert (image == indicators.SEXES["pregnant"][1]).all(axis=-1).any()


@pytest.mark.parametrize("state", ["Eating", "Attacking"])
def test_a_state_has_one_colour_on_dots_and_cards(state):
    color = tuple(bytes.fromhex(coloring.state_colors([state])[state][1:]))
    with Renderer(720, 720) as large:
        for camera, changes in ((MAP, {"color_by": "state", "dot_size": 20}), (SIDE, {"indicators": [0]})):
            style = PLAIN.replace(legend=False, **changes)
            image = large.render(world(animals(state=state)), camera=camera, style=style)
            assert (image == color).all(axis=-1).sum() > 20


def test_each_species_can_have_its_size_of_dot():
    source = world(animals(["wolf", "deer", "bear"], x=[10.0, 32.0, 54.0]))
    with Renderer(720, 720) as large:
        ids = large.render_ids(
            source, camera=MAP, style=PLAIN.replace(dot_size={"wolf": 30, "deer": 16}, magnify=0.1)
        )
        assert [extent(ids == id)[0] for id in range(3)] == pytest.approx([30, 16, 7], abs=1)
        with pytest.raises(ecosim.ScenarioError, match="did you mean 'wolf'"):
            large.render(source, style=PLAIN.replace(dot_size={"wolves": 9}))


@pytest.mark.parametrize("ground", [0, 128, 255])
def test_a_dot_stands_out_on_any_ground(renderer, ground):
    source = world(animals(SPECIES, x=[10.0, 25.0, 40.0, 55.0]))
    style = PLAIN.replace(
        drape=[[ground]], drape_colormap="gray", drape_range=(0, 255), legend=False, dot_size=21
    )
    lightness = renderer.render(source, camera=MAP, style=style) @ (0.3, 0.59, 0.11)
    for left in range(4):
        assert np.abs(lightness[110:130, 75 * left + 40 : 75 * left + 60] - ground).max() > 70


def test_indicators_are_for_all_or_for_chosen_ids(renderer):
    source = world(animals(x=[16.0, 48.0], state="Idle"))
    bare = renderer.render(source, camera=MAP, style=PLAIN)

    def sides_marked(chosen):
        marks = changed(bare, renderer.render(source, camera=MAP, style=PLAIN.replace(indicators=chosen)))
        return marks[:, :160].any(), marks[:, 160:].any()

    assert [sides_marked(chosen) for chosen in (True, [1], [7])] == [(1, 1), (0, 1), (0, 0)]


def test_the_panel_shows_time_counts_and_totals(renderer):
    source, style = world(animals()), PLAIN.replace(panel=True)
    others = [at(source, 12), replace(source, counted={**source.counted, "bear": 7})]
    others += [replace(source, totalled={**source.totalled, name: 5}) for name in source.totalled]
    first = renderer.render(source, style=style)
    lines = [
        np.nonzero(changed(first, renderer.render(other, style=style))[:, :100])[0].mean() for other in others
    ]
    assert len(lines) == 6
    assert (np.diff(lines) > 5).all()


def test_the_scale_bar_is_true(renderer):
    image = renderer.render(world(), camera=Camera.top_down(width=160), style=PLAIN.replace(scale_bar=True))
    bar = (image == (28, 34, 42)).all(axis=-1).sum(axis=1).max()
    assert bar == 20 * 2  # 20 m is the longest round length under a seventh of the width


def test_in_perspective_the_scale_bar_holds_for_the_ground_at_the_target(renderer):
    source, camera = world(), Camera.orbit((20, 40), elevation=46, fov=28)
    metres, pixels = scale_bar_length(camera.view(source, 4 / 3), 320, 240)
    depth = renderer.render_depth(source, camera=camera, style=PLAIN)[119:121, 160].mean()
    assert pixels == pytest.approx(metres * 120 / (depth * np.tan(np.radians(14))), rel=1e-3)


def test_trails_cover_the_path_of_the_last_seconds(renderer):
    run = StagedRun(
        *(world(animals("rabbit", x=2.0 + 5 * t, y=[20.0, 40.0]), SAND, time=t) for t in range(11))
    )
    bare = renderer.render(run, camera=MAP, style=PLAIN)
    trail = changed(bare, renderer.render(run, camera=MAP, style=PLAIN.replace(trails=3.5, trail_ids=[1])))
    rows, columns = np.nonzero(trail)
    assert (columns.min() / 5, columns.max() / 5, 56 - rows.mean() / 5) == pytest.approx(
        (34.5, 52, 40), abs=0.4
    )
    with pytest.raises(ecosim.ScenarioError, match="trails need earlier positions"):
        renderer.render(world(), style=Style(trails=3))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"antialias": "fxa"}, "did you mean 'fxaa'"),
        ({"shadow": False}, "did you mean 'shadows'"),
        ({"shadows": "no"}, "shadows must be True or False"),
        ({"occlusion": float("nan")}, "occlusion must be a finite number"),
        ({"supersample": 1.5}, "supersample must be a whole number"),
        ({"indicators": 3}, "indicators must be a list of ids"),
        ({"background": "white"}, "background must be a colour"),
        ({"color_range": (3, 1)}, "color_range must be a low and a higher"),
    ],
)
def test_a_bad_style_is_named(changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        Style.preset("print", **changes)
