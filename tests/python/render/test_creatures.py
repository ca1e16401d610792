import itertools

import numpy as np
import pytest
from render.stage import PLAIN, SCENARIO, SPECIES, STATES, animals, at, changed, extent, land, table, world

from ecosim._base._native import lib
from ecosim.render import Camera, models

SIDE = Camera.look_at((32, 26, 0.8), (32, 32, 0.8))


def silhouette(renderer, source, camera=SIDE, style=PLAIN):
    return renderer.render_ids(source, camera=camera, style=style) >= 0


def test_python_and_c_agree_on_the_order_of_clips_and_scenery():
    assert [getattr(lib, f"ES_CLIP_{name.upper()}") for name in models.CLIPS] == [*range(lib.ES_CLIP_COUNT)]
    slots = [getattr(lib, f"ES_MODEL_{name.upper()}") for name in models.SCENERY]
    assert slots == [*range(lib.ES_MODEL_SCENERY_COUNT)]


@pytest.mark.parametrize("name", models.RECIPES)
def test_each_mesh_is_cheaper_than_the_last_and_faces_outwards(name):
    model = models.build(name)
    fine, middle, coarse = (len(mesh.indices) for mesh in model.meshes)
    assert fine >= 2 * middle >= 4 * coarse > 0
    for mesh in model.meshes if not model.recipe.two_sided else ():
        a, b, c = mesh.vertices["position"][mesh.indices.reshape(-1, 3).T]
        assert np.sum(a * np.cross(b, c)) > 0  # the volume


@pytest.mark.parametrize("name", [*SPECIES, "bee"])
def test_every_clip_moves_and_keeps_the_feet_on_the_ground(name):
    model = models.build(name)
    clips = model.meshes[0].poses[..., :3].reshape(len(models.CLIPS), models.KEYFRAMES, -1, 3)
    for clip, points in zip(models.CLIPS, clips, strict=True):
        assert np.ptp(points, axis=0).max() > 0.005 * model.size, clip
        if clip in ("idle", "walk", "run"):
            assert abs(points[..., 2].min()) < 0.02 * model.size, clip


def test_young_are_smaller_and_a_species_picks_its_model_colour_and_size(renderer):
    adult = silhouette(renderer, world(animals(age=50, maturity=20)))
    newborn = silhouette(renderer, world(animals(age=0, maturity=20)))
    assert extent(newborn)[0] / extent(adult)[0] == pytest.approx(0.5, abs=0.04)

    recast = {"species.deer.model": "wolf", "species.deer.color": "#2040f0", "species.deer.size": 0.75}
    source = world(animals("deer"), scenario=SCENARIO.replace(recast))
    body = silhouette(renderer, source)
    assert np.divide(extent(body), extent(adult)) == pytest.approx(0.75, abs=0.04)
    red, _, blue = np.median(renderer.render(source, camera=SIDE, style=PLAIN)[body], axis=0)
    assert blue > 3 * red


def test_only_grown_males_have_antlers(renderer):
    doe, stag = (
        extent(silhouette(renderer, world(animals("deer", sex=sex))))[1] for sex in ("female", "male")
    )
    assert stag > 1.15 * doe


def test_animals_face_their_heading_and_stand_on_the_slope(renderer):
    slope = land(np.arange(64) * np.full((64, 1), 0.5))
    camera = Camera.top_down((32, 32), width=4)
    north = silhouette(renderer, world(animals("deer", heading_x=0.0, heading_y=1.0)), camera)
    assert north[:50].any()  # the neck reaches further than the tail
    assert not north[190:].any()
    level = Camera.look_at((32, 26, 15.75), (32, 32, 15.75))
    climbing = silhouette(renderer, world(animals(), slope), level, PLAIN.replace(animate=False))
    hind, front = (np.nonzero(half)[0].max() for half in (climbing[:, :150], climbing[:, 170:]))
    assert hind > 125 > 115 > front


def test_the_state_picks_the_animation_by_name(renderer):
    poses = {
        state: silhouette(renderer, world(animals("deer", state=state, pace=3.0 * (state != "Idle"))))
        for state in STATES
    }
    for one, other in itertools.combinations(STATES, 2):
        assert (poses[one] ^ poses[other]).sum() > 100, (one, other)
    assert extent(poses["Eating"])[1] < 0.8 * extent(poses["Idle"])[1]
    halted = silhouette(renderer, world(animals("deer", state="Fleeing", pace=0.0)))
    assert np.array_equal(halted, silhouette(renderer, world(animals("deer", state="Idle", pace=0.0))))


@pytest.mark.parametrize(("detail", "band", "poses"), [(1, 0, {12}), (0.5, 1, {3, 4}), (0.1, 2, {1})])
def test_bands_interpolate_step_or_hold_their_animation(renderer, detail, band, poses):
    source, style = world(animals(state="Fleeing")), PLAIN.replace(detail=detail)
    three_keyframes = 3 * models.build("wolf").rig.clip_seconds()[2] / models.KEYFRAMES
    times = np.linspace(0, three_keyframes, 12, endpoint=False)
    seen = {renderer.render_depth(at(source, time), camera=SIDE, style=style).tobytes() for time in times}
    assert renderer.stats.bands[band] == 1
    assert len(seen) in poses


def test_the_coarsest_mesh_is_lit_per_vertex_and_untextured(renderer):
    def sharpest_step(detail):
        source, style = world(animals("bear")), PLAIN.replace(detail=detail, show_bands=True, sun_azimuth=100)
        flank = renderer.render(source, camera=SIDE, style=style)[110:125, 130:170].astype(int)
        return np.abs(np.diff(flank, axis=0)).max()

    def has_texture(detail):
        source, style = world(animals("bear")), PLAIN.replace(detail=detail)
        pictures = (renderer.render(source, camera=SIDE, style=style.replace(textures=on)) for on in (0, 1))
        return changed(*pictures)[silhouette(renderer, source, style=style)].any()

    assert sharpest_step(1) > 3 * sharpest_step(0.1)
    assert [has_texture(detail) for detail in (1, 0.3, 0.1)] == [True, True, False]


def test_the_farthest_band_is_dots_or_nothing(renderer):
    source, camera = world(animals("rabbit")), Camera.top_down(width=200)
    style = PLAIN.replace(dot_size=24)
    assert not silhouette(renderer, source, camera, style.replace(far="hidden")).any()
    assert renderer.stats.bands == (0, 0, 0, 1)
    assert extent(silhouette(renderer, source, camera, style)) == (8, 8)
    dot = renderer.render(source, camera=camera, style=style)[120, 160]
    assert "#" + dot.tobytes().hex() == SCENARIO.palette()["rabbit"].lower()


def test_a_vast_herd_shows_as_its_density_and_leaves_the_land_visible(renderer):
    x, y = np.random.default_rng(0).uniform(0, 1, (2, 500_000))
    terrain, camera = land(np.zeros((64, 64)), cell_size=100), Camera.top_down(width=6400)
    herd = table(species=np.full(len(x), SPECIES.index("wolf"), np.uint8), x=6400 * np.sqrt(x), y=6400 * y)
    bare = renderer.render(world(terrain=terrain), camera=camera, style=PLAIN)[..., 0]
    shown = (renderer.render(world(herd, terrain), camera=camera, style=PLAIN)[..., 0] / bare).mean(axis=0)
    assert 0.95 > shown[40] > shown[160] > shown[280] > 0.3


def test_a_hill_hides_dots_and_a_tree_does_not(renderer):
    height, cover = np.zeros((2, 300, 300))
    height[140:150, :150], cover[198:203, 198:203] = 60, 1
    source = world(animals("rabbit", x=[100.0, 200.0], y=200.0), land(height, cover=cover))
    ids = renderer.render_ids(source, camera=Camera.look_at((150, -50, 120), (150, 200, 0)), style=PLAIN)
    assert set(ids.ravel()) == {-1, 1}


def test_draw_calls_do_not_grow_with_the_count(renderer):
    def stats(count):
        x, y = np.random.default_rng(0).uniform(30, 34, (2, count))
        source = world(animals(np.resize(SPECIES, count), x, y))
        renderer.render(
            source, camera=Camera.top_down(width=40), style=PLAIN.replace(shadows=True, far="hidden")
        )
        return renderer.stats

    few, many = stats(4), stats(2000)
    assert sum(many.bands[:3]) == 2000
    assert many.draw_calls == few.draw_calls


def test_animals_out_of_view_cost_no_triangles(renderer):
    renderer.render_ids(world(), camera=SIDE, style=PLAIN)
    empty = renderer.stats.triangles
    renderer.render_ids(world(animals(x=[5.0, 32.0], y=[32.0, 10.0])), camera=SIDE, style=PLAIN)
    assert renderer.stats.triangles == empty


def test_berries_show_a_bush_s_stock(renderer):
    def red_pixels(share):
        source = world(bushes=table(x=32.0, y=32.0, berries=share * SCENARIO.food.bushes.capacity))
        image = renderer.render(source, camera=Camera.top_down((32, 32), width=3), style=PLAIN).astype(int)
        return (image[..., 0] > 2 * image[..., 1]).sum()

    assert 0 == red_pixels(0) < red_pixels(0.3) < red_pixels(0.6) < red_pixels(1)


def test_the_dead_fall_over_and_become_carcasses(renderer):
    source = world(carcasses=table(species="deer", x=32.0, y=32.0, value=300.0, died=10.0))
    standing, fallen, remains = (silhouette(renderer, at(source, time)) for time in (10, 12, 20))
    assert extent(fallen)[1] < 0.5 * extent(standing)[1]
    assert 0 < remains.sum() < fallen.sum()


def test_every_table_is_drawn_under_its_own_ids(renderer):
    tables = {
        name: table(100 * index, x=29.5 + index * 0.8, y=32.0)
        for index, name in enumerate(("bushes", "carrots", "hives", "flowers"), start=1)
    }
    bees = table(2**40, x=32.0, y=28.0, z=1.2, heading_x=1.0, heading_y=0.0)
    ids = renderer.render_ids(world(bees=bees, **tables), camera=SIDE, style=PLAIN)
    assert set(ids.ravel()) == {-1, 100, 200, 300, 400, 2**40}
    assert np.nonzero(ids == 2**40)[0].mean() == pytest.approx(renderer.project((32, 28, 1.25))[1], abs=4)


def test_a_frame_with_only_the_least_columns_is_drawn(renderer):
    source = world(table(species="wolf", x=32.0, y=32.0))
    image = renderer.render(source, camera=SIDE, style=PLAIN.replace(indicators=True))
    assert changed(image, renderer.render(world(), camera=SIDE, style=PLAIN)).sum() > 500
