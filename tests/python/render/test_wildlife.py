"""Pictures of wildlife simulations and runs."""

import numpy as np
import pytest
import small_island
from render.stage import PLAIN, changed

import ecosim
from ecosim.rays import bodies, raycast
from ecosim.render import Camera, Style, save_images
from ecosim.render.groups import apart
from ecosim.render.playback import Playback
from ecosim.render.trails import trail_segments
from ecosim.render.video import _Film
from ecosim.viewer import Viewer


@pytest.fixture(scope="module")
def run():
    return small_island.run()


def wolves(source):
    return source.animals["id"][source.animals["species"] == 1].tolist()


def test_a_pack_is_drawn_apart_and_rays_meet_its_true_place(renderer):
    sim = ecosim.Simulation(small_island.scenario(), seed=1)
    pack = wolves(sim)
    assert set(pack) <= set(
        renderer.render_ids(sim, camera=Camera.follow(pack[0], elevation=60), style=PLAIN).flat
    )
    shown = apart(sim, 1).animals
    places = np.column_stack([shown["x"], shown["y"]])[shown["species"] == 1]
    gaps = np.linalg.norm(places[:, None] - places, axis=2)[np.triu_indices(5, 1)]
    assert gaps.min() > 1.1
    assert gaps.max() < 8
    assert raycast(sim, (*places[0], 50), (0, 0, -1)).id[0] in pack


def test_animals_stand_on_the_drawn_ground_of_wide_cells(renderer):
    hills = {"world.relief": 900, "world.hill_size": 2000, "species.moose.count": 12, "species.wolf.count": 0}
    sim = ecosim.Simulation(small_island.scenario(**hills), seed=1)
    shown = apart(sim, 1).animals
    assert np.ptp(shown["z"] - bodies.surface_heights(sim.terrain, shown["x"], shown["y"])) > 2
    for x, y, z in zip(shown["x"], shown["y"], shown["z"], strict=True):
        camera = Camera.look_at((x, y, z + 20), (x, y, z), fov=1)
        depth = renderer.render_depth(sim, camera=camera, style=PLAIN.replace(magnify=0.01))
        assert np.median(depth) == pytest.approx(20, abs=0.1)


def test_the_young_are_smaller_by_the_cube_root_of_their_mass(run):
    frame = run.frame(time="1961-06-15")
    moose = frame.animals["species"] == 0
    mass, age = frame.animals["mass"][moose], frame.animals["age"][moose]
    expected = (mass.min() / np.median(mass[age >= 2 * 365.25 * 86400])) ** (1 / 3)
    assert bodies.scales(frame, frame.animals)[moose].min() == pytest.approx(expected)
    assert expected < 0.45


def test_nothing_moves_between_two_frames(run):
    first, second = run.frame_times[3:5]
    state = Playback(run, Style()).at((first + second) / 2)[0]
    assert np.array_equal(state.animals["x"], run.frame(index=3).animals["x"])
    assert state.counted_at == first


def test_a_date_picks_the_frame_of_that_date(run, renderer):
    style = Style.preset("fast", indicators=wolves(run.frame(index=0)), color_by="group")
    by_date = renderer.render(run, time="1960-05-20", style=style)
    assert np.array_equal(by_date, renderer.render(run.frame(time="1960-05-20"), style=style))
    assert not np.array_equal(
        by_date, renderer.render(run, time="1960-05-20", style=style.replace(trails="90 days"))
    )


def test_videos_last_seconds_and_not_years(run, tmp_path):
    def pictures(source, stop):
        return _Film(source, Camera(), Style(), 64, 64, False).plan(None, stop, 30, "auto").count

    assert pictures(ecosim.Simulation("island"), "30 years") == 20 * 30 + 1
    assert pictures(run, None) == pytest.approx(30 * 24.35 / 4, abs=1)  # 24.35 frames of 30 days
    with pytest.raises(ecosim.ScenarioError, match="1 year/s"):
        run.save_video(tmp_path / "slow.mp4", speed=1)
    options = {"start": "1960-01-01", "stop": "1961-01-01", "speed": "1 year/s", "fps": 2, "style": "fast"}
    camera = Camera.follow(wolves(run.frame(index=0))[0])
    assert len(save_images(run, tmp_path / "f", camera=camera, width=64, height=48, **options)) == 3


def test_the_viewer_shows_dates_and_years(run):
    viewer = Viewer(run, width=96, height=64)
    viewer.seek("1960-03-05")
    viewer.select(wolves(run.frame(index=2))[0], follow=True)
    details = dict(viewer.readout["details"])
    assert viewer.readout["clock"] == "1960-03-05"
    assert details["age"].endswith("years")
    assert "condition" in details
    assert [viewer.readout["speed"], "90 days/s"] in viewer.readout["speeds"]
    viewer.close()


def test_a_pack_leaves_one_trail_and_its_prey_faint_ones_below(run):
    state, history = Playback(run, Style(trails="1 year")).at(run.frame_times[1])
    trails = trail_segments(apart(state, 1, 500), history, Style(trails="1 year"), {})
    of_wolves = (trails["color"][:, :3] == (0, 114, 178)).all(axis=1)
    assert np.flatnonzero(of_wolves).min() > np.flatnonzero(~of_wolves).max()
    assert trails["color"][of_wolves, 3].min() > 2 * trails["color"][~of_wolves, 3].max()
    chosen = trail_segments(apart(state, 1, 500), history, Style(trails="1 year", trail_species="wolf"), {})
    assert np.array_equal(chosen, trails[of_wolves])
    packs = np.unique(state.animals["group"][state.animals["species"] == 1])
    assert len(chosen) == 8 * len(packs) < 8 * len(wolves(state))


def test_a_ring_ends_at_the_world_s_edge_and_has_the_colour_of_its_legend(run, renderer):
    frame, camera = run.frame(index=3), Camera.top_down(width="40 km")
    style = PLAIN.replace(far="hidden", legend=False, color_by="age")
    bare = renderer.render(frame, camera=camera, style=style)
    ringed = renderer.render(frame, camera=camera, style=style.replace(territories=True))
    (left, bottom), (right, top) = renderer.project([(0, 0), run.terrain.size])
    rows, columns = np.nonzero(changed(bare, ringed, 40))
    assert left - 2 < columns.min() < columns.max() < right + 1
    assert top - 2 < rows.min() < rows.max() < bottom + 1
    (color,) = renderer.last_scene().legends[0].colors
    assert abs(ringed[rows, columns].astype(int) - color).max(axis=1).min() < 8


def test_a_territory_is_a_ring_as_wide_as_the_spacing(run, renderer):
    frame, camera = run.frame(index=3), Camera.top_down(width="40 km")
    style = PLAIN.replace(far="hidden", legend=False)
    bare = renderer.render(run, time=frame.time, camera=camera, style=style)
    ringed = renderer.render(run, time=frame.time, camera=camera, style=style.replace(territories=True))
    homes = frame.animals.to_pandas()[["home_x", "home_y"]].dropna().drop_duplicates().to_numpy()
    pixels = np.argwhere(changed(bare, ringed, 40))[:, ::-1] + 0.5
    metres = np.linalg.norm(pixels[:, None] - renderer.project(homes), axis=2) * 40000 / 320
    assert len(pixels) > 50
    assert np.abs(metres - run.scenario.species["wolf"].groups.spacing / 2).min(axis=1).max() < 170
