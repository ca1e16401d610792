"""What makes a film smooth: cameras, gaits, pounces, room for each body, and trees."""

import itertools

import numpy as np
import pytest
from render.stage import PLAIN, SCENARIO, TREE, StagedRun, animals, changed, land, table, world

import ecosim
from ecosim.render import Camera, models, save_images
from ecosim.render.playback import Playback
from ecosim.render.scene import Scene
from ecosim.render.tracks import places_of

WIDE = land(np.zeros((128, 128)))
NO_DEAD = table(species="deer", x=0.0, y=0.0, value=0.0, died=0.0).take(np.arange(0))
CODES = models.CLIP_CODES


def staged(herd_at, seconds=6):
    """A run with a frame every 0.1 s, from a function that gives the animals, or those and the carcasses."""
    frames = []
    for time in np.arange(10 * seconds + 1) / 10:
        made = herd_at(time)
        herd, dead = made if isinstance(made, tuple) else (made, NO_DEAD)
        frames.append(world(herd, WIDE, time=time, carcasses=dead))
    return StagedRun(*frames)


def scenes(source, camera, times):
    playback = Playback(source, PLAIN, camera.subjects)
    return [Scene(playback.at(time)[0], camera, PLAIN, (640, 360), ()) for time in times]


def corner(time):
    """A wolf runs east at 6 m/s, and at 3 s turns by 131° at once."""
    way = np.exp(1j * np.radians(131)) if time > 3 else 1 + 0j
    place = 64 + 64j + 6 * (time - 3) * way
    return animals(x=place.real, y=place.imag, heading_x=way.real, heading_y=way.imag, state="Fleeing")


def hunt(time):
    """A wolf at 9 m/s catches up with a deer at 3 s, and the model puts both on one spot."""
    wolf = animals(x=64 + 9 * min(time - 3, 0), y=64.0, state="Fleeing" if time < 3 else "Attacking")
    if time >= 3:
        return wolf, table(1, species="deer", x=64.0, y=64.0, value=90.0, died=3.0)
    return animals(["wolf", "deer"], [wolf["x"][0], 64 + 4 * (time - 3)], 64.0, state="Fleeing")


def weight(scene, clip, name="animals"):
    stance = scene.shown.stances[name][0]
    return np.dot(stance["clips"] == CODES[clip], (1 - stance["share"], stance["share"]))


def test_a_following_camera_eases_its_turns_and_keeps_its_subject_near_the_middle():
    times = np.arange(0, 6, 0.1)
    shown = scenes(staged(corner), Camera.follow(0, turn=True, azimuth=0), times)
    azimuths = np.unwrap([scene.view.azimuth for scene in shown], period=360)
    assert azimuths[[0, -1]] == pytest.approx([90, 90 - 131])
    assert abs(np.diff(azimuths)).max() < 10
    targets = np.array([complex(*scene.view.target[:2]) for scene in shown])
    truth = np.array([places_of(corner(time))[0] for time in times])
    assert abs(np.diff(targets, 2)).max() < 0.2 * abs(np.diff(truth, 2)).max()
    assert abs(targets - truth).max() < 1.5
    assert targets[:20] == pytest.approx(truth[:20], abs=1e-4)  # no lag on a straight path


@pytest.mark.parametrize("azimuth", [0, 60, 90, 250])
def test_a_pair_stays_in_the_picture_from_far_apart_to_the_kill(azimuth):
    shown = scenes(staged(hunt), Camera.pair(0, 1, azimuth=azimuth), np.arange(0, 6, 0.1))
    for scene in shown:
        places = np.concatenate([places_of(scene.shown.tables[name]) for name in ("animals", "carcasses")])
        pixels = scene.view.project(np.column_stack([places.real, places.imag, [0.5, 0.5]]), 640, 360)
        assert (abs(pixels[:, :2] / (640, 360) - 0.5) < 0.47).all()
    distances = np.array([scene.view.distance for scene in shown])
    assert distances[0] > 1.3 * distances[-1]
    assert abs(np.diff(np.log(distances))).max() < 0.05


@pytest.mark.parametrize("name", ["rabbit", "deer", "wolf", "bear", "moose", "hare", "lynx"])
@pytest.mark.parametrize("clip", ["walk", "run"])
def test_a_foot_on_the_ground_goes_back_as_fast_as_the_body_goes_on(name, clip):
    model = models.build(name)
    points = model.meshes[0].poses[..., :3].reshape(len(CODES), models.KEYFRAMES, -1, 3)[CODES[clip]]
    later, step = np.roll(points, -1, axis=0), model.rig.stride_metres(clip) / models.KEYFRAMES
    down = np.maximum(points[..., 2], later[..., 2]) < 0.04 * model.rig.leg
    assert down.any(axis=1).sum() >= 3
    assert np.median((points - later)[down][:, 0]) == pytest.approx(step, rel=0.15)


@pytest.mark.parametrize(("pace", "clip"), [(2.5, "walk"), (5.3, "run"), (9, "run")])
def test_strides_go_by_the_distance_walked_and_never_jump(pace, clip):
    run = staged(lambda time: animals(x=20 + pace * time, y=64.0, state="LookingForFood"), seconds=9)
    stances = [s.shown.stances["animals"][0] for s in scenes(run, Camera.follow(0), np.arange(2, 7, 0.05))]
    assert {stance["clips"][0] for stance in stances} == {CODES[clip]}
    metres = (
        np.diff([stance["phases"][0] for stance in stances]) % 1 * models.rig_of("wolf").stride_metres(clip)
    )
    assert metres == pytest.approx(0.05 * pace, rel=0.1)


def test_a_pounce_happens_once_blends_in_and_stops_at_the_body():
    times = np.arange(1, 6, 0.02)
    shown = scenes(staged(hunt), Camera.pair(0, 1), times)
    pouncing = np.array([weight(scene, "pounce") for scene in shown])
    assert pouncing[times.searchsorted(2.9)] == 1
    assert not pouncing[abs(times - 3) > 0.5].any()
    for clip in ("run", "pounce", "attack"):
        assert abs(np.diff([weight(scene, clip) for scene in shown])).max() < 0.25, clip
    assert (weight(shown[-1], "attack"), weight(shown[-1], "die", "carcasses")) == (1, 1)
    wolf = np.array([scene.shown.animals["x"][0] for scene in shown])
    assert np.diff(wolf).min() > -1e-3
    assert 64 - wolf[times.searchsorted(3.3)] > 1.3 > 64 - wolf[-1] - 0.2 > 0.9
    assert shown[-1].shown.carcasses["x"] == pytest.approx(64)


def test_after_a_failed_attack_a_hunter_only_stands():
    run = staged(lambda time: hunt(time)[0] if time >= 3 else hunt(time))
    assert weight(scenes(run, Camera.follow(0), [4])[0], "idle") == 1


@pytest.mark.parametrize("count", [2, 3, 5])
def test_a_litter_on_one_spot_is_drawn_apart_but_not_on_a_map(count):
    source = world(animals(x=np.full(count, 32.0), id=1423 + np.arange(count)))
    close, far = (
        places_of(Scene(source, camera, PLAIN, (640, 360), ()).shown.animals)
        for camera in (Camera.follow(1423), Camera.top_down(width=500))
    )
    assert min(abs(one - other) for one, other in itertools.combinations(close, 2)) > 1
    assert abs(close - (32 + 32j)).max() < 2
    assert (far == 32 + 32j).all()


@pytest.mark.parametrize("aside", [0, 0.3, -0.3])
def test_two_that_pass_through_each_other_do_not_jump(aside):
    run = staged(lambda time: animals(x=[64.0, 64 + 3 * (time - 3)], y=[64, 64 + aside], state="Idle"))
    shown = scenes(run, Camera.follow(0), np.arange(2, 4, 1 / 60))
    places = np.array([places_of(scene.shown.animals)[0] for scene in shown])
    assert abs(places - (64 + 64j)).max() > 0.3
    assert abs(np.diff(places)).max() < 0.08


def test_a_film_of_a_simulation_is_that_of_its_run_and_of_single_pictures(tmp_path, renderer):
    stored = ecosim.Simulation(SCENARIO, seed=1).run(
        seconds=7, record=ecosim.Record(frames=0.1, columns="all")
    )
    sim, camera = ecosim.Simulation(SCENARIO, seed=1), Camera.follow(0, turn=True, distance=4)
    live = Playback(sim, PLAIN, (0,))
    live.look_ahead(7)
    filmed = {time: live.at(time)[0] for time in np.arange(0, 7, 0.25)}
    assert sim.steps == 70
    for time in (6.25, 0.5, 3.25):
        single = renderer.render(stored, time=time, camera=camera, style=PLAIN)
        assert renderer.last_scene().shown.stances
        assert changed(single, renderer.render(filmed[time], camera=camera, style=PLAIN), 8).mean() < 0.001
    other = ecosim.Simulation(SCENARIO, seed=1)
    save_images(other, tmp_path, stop=1.1, fps=4, camera=camera, style=PLAIN, width=16, height=16)
    assert other.steps == 10  # no further than its last picture


def lone_tree():
    cover = np.zeros((128, 128))
    cover[64, 64] = TREE
    return land(0 * cover, cover=cover)


def test_a_tree_before_a_following_camera_fades_over_metres(renderer):
    wood, camera = lone_tree(), Camera.follow(0, azimuth=0, distance=18, fov=70)

    def strength(x):
        bare, wooded = (
            renderer.render(world(animals(x=x, y=69.0), terrain), camera=camera, style=PLAIN.replace(wind=0))
            for terrain in (WIDE, wood)
        )
        column, row = renderer.project((64.5, 64.5, 2.5)).astype(int)
        return abs(wooded.astype(int) - bare)[row - 3 : row + 3, column - 3 : column + 3].mean()

    strengths = np.array([strength(x) for x in np.arange(57, 64, 0.3)])  # a picture of a galloping wolf each
    assert strengths[-1] < 0.05 * strengths[0]
    assert abs(np.diff(strengths)).max() < 0.2 * strengths[0]


def test_a_faded_tree_cuts_no_hole_into_one_behind_it(renderer):
    def picture(*rows):
        cover = np.zeros((128, 128))
        cover[rows, 64] = TREE
        source = world(animals(x=64.5, y=69.0), land(0 * cover, cover=cover))
        return renderer.render(source, camera=Camera.follow(0, azimuth=0, distance=14), style=PLAIN)

    bare, half_faded = picture(), picture(70)
    assert not changed(bare, picture(58)).any()
    assert changed(bare, half_faded, 8).mean() > 0.05
    assert np.array_equal(half_faded, picture(58, 70))


@pytest.mark.parametrize("details", [(0.9, 1.4), (0.26, 0.4)])
def test_a_tree_changes_its_detail_by_degrees(renderer, details):
    """`detail` acts as distance does, but leaves the tree as large."""
    source, camera = world(terrain=lone_tree()), Camera.look_at((64, 44, 4), (64, 64, 4))
    styles = [PLAIN.replace(detail=detail) for detail in np.geomspace(*details, 30)]
    masks = [renderer.render_depth(source, camera=camera, style=style)[:150] < 24 for style in styles]
    in_all = (masks[0] ^ masks[-1]).sum()
    assert in_all > 100
    assert max((one ^ other).sum() for one, other in itertools.pairwise(masks)) < 0.3 * in_all


def test_a_camera_eases_its_turns_through_the_single_frames_of_a_run():
    run = ecosim.Simulation(SCENARIO, seed=1).run(seconds=20, record=ecosim.Record(frames=0.1))
    turns = np.abs(np.diff(np.unwrap(np.angle(places_of(run.track(0), "heading_"))))) * 180 / np.pi
    sharpest, camera = int(turns.argmax()), Camera.follow(0, turn=True)
    before, after = (camera.view(run.frame(index=sharpest + later), 1).azimuth for later in (0, 1))
    assert turns.max() > 60
    assert abs((after - before + 180) % 360 - 180) < 15


def test_prey_that_is_eaten_whole_falls_in_a_live_film_too():
    run = ecosim.Simulation("balanced", seed=1).run(seconds=110, record=ecosim.Record(frames=None))
    kill = run.events.query("cause == 'predation' and species == 'rabbit'").iloc[-1]
    sim = ecosim.Simulation("balanced", seed=1)
    live = Playback(sim, PLAIN)
    live.look_ahead(kill["time"] + 2)
    dead = [live.at(kill["time"] + delay)[0].carcasses for delay in (-0.5, 2)][-1]
    assert kill["id"] not in sim.carcasses["id"]
    assert places_of(dead)[dead["id"] == kill["id"]] == pytest.approx([kill["x"] + 1j * kill["y"]], abs=0.2)
