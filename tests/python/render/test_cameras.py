import pickle

import numpy as np
import pytest
from render.stage import PLAIN, TREE, animals, at, changed, hills, land, table, world

import ecosim
from ecosim.render import Camera
from ecosim.render.overlay import scale_bar_length

HILLS = land(hills(64, 64, amplitude=2))


@pytest.mark.parametrize("camera", [Camera(), Camera.top_down(), Camera.orbit(azimuth=50)], ids=repr)
@pytest.mark.parametrize(("shape", "cell_size"), [((50, 50), 1), ((20, 200), 30), ((200, 20), 4)])
def test_the_whole_world_is_framed_tightly(renderer, camera, shape, cell_size):
    source = world(terrain=land(1700 + hills(*shape, amplitude=cell_size), cell_size=cell_size))
    rows, columns = np.nonzero(np.isfinite(renderer.render_depth(source, camera=camera, style=PLAIN)))
    assert min(rows.min(), columns.min(), 239 - rows.max(), 319 - columns.max()) > 0
    assert max(np.ptp(rows) / 240, np.ptp(columns) / 320) > 0.85


@pytest.mark.parametrize(
    "camera", [Camera(), Camera.top_down(), Camera.orbit(azimuth=130, elevation=60)], ids=repr
)
def test_pick_finds_what_project_points_at(renderer, camera):
    places = np.array([(10, 12), (50, 20), (30, 55.0)])
    source = world(animals("rabbit", *places.T, id=[7, 2**50, 9]), HILLS)
    renderer.render(source, camera=camera, style=PLAIN.replace(far="dots", dot_size=12))
    pixels = renderer.project(places)
    assert [renderer.pick(x, y) for x, y in pixels] == [7, 2**50, 9]
    x, y = pixels[0]
    assert (renderer.pick(x + 8, y), renderer.pick(x + 8, y, radius=10)) == (None, 7)


def test_a_map_has_north_up_and_east_right(renderer):
    renderer.render(world(), camera=Camera.top_down(width=64), style=PLAIN)
    assert renderer.project([(32, 32), (42, 32), (32, 42)]) == pytest.approx(
        np.array([(160, 120), (210, 120), (160, 70)])
    )


def test_depth_is_metres_along_the_axis(renderer):
    depth = renderer.render_depth(
        world(), camera=Camera.look_at((32, 0, 2), (32, 10, 2), fov=90), style=PLAIN
    )
    assert depth[130:, 200] == pytest.approx(2 * 120 / (np.arange(10, 120) + 0.5), rel=1e-3)
    assert np.isinf(depth[:120]).all()
    assert np.isnan(renderer.project((32, -5, 2))).all()


def test_an_orbit_circles_once_in_its_period():
    camera = Camera.orbit((32, 32), distance=10, elevation=60, period=40)
    eyes = np.array([camera.view(at(world(), time), 1).eye for time in (0, 10, 20, 40)])
    assert eyes[:, :2] == pytest.approx(np.array([(32, 27), (27, 32), (32, 37), (32, 27)]))


def test_following_keeps_an_animal_and_then_its_carcass_in_the_middle(renderer):
    carcasses = table(5, species="bear", x=50.0, y=9.0, value=400.0, died=0.0)
    source = world(animals("bear", x=[12.0, 40.0], y=[50.0, 30.0]), HILLS, time=1, carcasses=carcasses)
    for subject in (0, 1, 5):
        ids = renderer.render_ids(source, camera=Camera.follow(subject), style=PLAIN)
        assert np.argwhere(ids == subject).mean(axis=0) == pytest.approx((120, 160), abs=25)
    with pytest.raises(ecosim.ScenarioError, match="cannot follow id 99"):
        renderer.render(source, camera=Camera.follow(99))


def test_a_tree_does_not_hide_the_animal_that_is_followed(renderer):
    cover = np.zeros((64, 64))
    cover[27, 32] = TREE
    wood, camera = world(animals(), land(0 * cover, cover=cover)), Camera.follow(0, azimuth=0, elevation=35)
    view = camera.view(wood, 4 / 3)
    fixed = Camera.look_at(view.eye, view.target)
    in_the_open = renderer.render(world(animals()), camera=camera, style=PLAIN)
    body = renderer.render_ids(world(animals()), camera=camera, style=PLAIN) == 0
    assert changed(in_the_open, renderer.render(wood, camera=fixed, style=PLAIN))[body].mean() > 0.9
    assert not changed(in_the_open, renderer.render(wood, camera=camera, style=PLAIN))[body].any()


def test_a_following_camera_stays_above_the_ground():
    cliff = land(np.maximum(0, 31 - np.arange(64))[:, None] * np.full(64, 2.0))
    eye = Camera.follow(0, azimuth=0, elevation=5).view(world(animals(), cliff), 1).eye
    assert eye[2] > 2 * (31.5 - eye[1]) > 0


def test_through_its_eyes_an_animal_sees_what_is_ahead_and_not_itself(renderer):
    source = world(animals(x=[32.0, 32.0, 32.0], y=[32.0, 28.0, 36.0], heading_x=0.0, heading_y=-1.0))
    assert set(renderer.render_ids(source, camera=Camera.follow(0, eyes=True), style=PLAIN).ravel()) == {
        -1,
        1,
    }


def test_a_path_passes_smoothly_through_its_keyframes():
    keyframes = {
        2: Camera.orbit((10, 10), distance=20, azimuth=350),
        6: Camera.orbit((30, 20), distance=10, azimuth=10),
        10: Camera.follow(0),
    }
    path, source = pickle.loads(pickle.dumps(Camera.path(keyframes))), world(animals())
    for time, camera in [(0, keyframes[2]), *keyframes.items(), (50, keyframes[10])]:
        assert path.view(at(source, time), 1).eye == pytest.approx(camera.view(source, 1).eye)
    assert path.view(at(source, 4), 1).axes[2, 1] > 0.8  # it turns the short way, through north
    eyes = np.array([path.view(at(source, time), 1).eye for time in np.arange(1, 11, 0.02)])
    assert np.abs(np.diff(eyes, n=2, axis=0)).max() < 0.01


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: Camera.orbit(distance=0), "distance must be above 0"),
        (lambda: Camera.orbit((1, 2, 3, 4)), "target needs 2 or 3 coordinates"),
        (lambda: Camera.top_down((np.nan, 0)), "center must be finite"),
        (lambda: Camera.follow("wolf"), "id must be a whole number"),
        (lambda: Camera.follow(1, fov=180), "fov must be"),
        (lambda: Camera.path({}), "a path needs keyframes"),
        (lambda: Camera.look_at((1, 1, 1), (1, 1, 1)).view(world(), 1), "must differ"),
        (lambda: Camera.path({-1: Camera(), 1: Camera.top_down()}).view(world(), 1), "cannot mix"),
    ],
)
def test_a_bad_camera_is_named(make, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        make()


def test_the_scale_bar_of_a_whole_world_holds_at_its_centre():
    view = Camera.orbit(azimuth=45, elevation=10).view(world(), 16 / 9)
    metres, pixels = scale_bar_length(view, 1280, 720)
    ends = view.project(np.array([32, 32, 0]) + np.outer([-0.5, 0.5], metres * view.axes[0]), 1280, 720)
    assert np.ptp(ends[:, 0]) == pytest.approx(pixels, rel=0.01)
