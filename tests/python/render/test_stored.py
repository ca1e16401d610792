"""A stored run is drawn as the simulation was, and the same whatever was drawn before."""

from dataclasses import replace

import numpy as np
import pytest
from render.stage import PLAIN, animals, world
from steered import finished, python

import ecosim
from ecosim.rays import bodies
from ecosim.render import Camera, Style, save_images
from ecosim.render.coloring import paint
from ecosim.render.playback import Playback


@pytest.fixture(scope="module")
def lived():
    sim = ecosim.Simulation("thesis-4-16", seed=1)
    return sim, sim.run(seconds=200)


def test_stored_animals_are_as_grown_as_they_were(lived):
    sim, run = lived
    live = bodies.growth(sim, sim.animals)
    assert 0.05 < (live < 1).mean() < 0.95
    frame, state = run.frame(index=-1), Playback(run, PLAIN).at(200)[0]
    assert np.array_equal(bodies.growth(frame, frame.animals), live)
    assert np.array_equal(np.sort(bodies.growth(state, state.animals)), np.sort(live))


def test_every_kill_falls_when_and_where_it_happened_even_if_eaten_whole(lived):
    run = lived[1]
    kills = run.events.query("cause == 'predation' and time < 190")
    assert any(k.id not in run.frame(time=np.ceil(k.time)).carcasses["id"] for k in kills.itertuples())
    for kill in kills.itertuples():
        for delay in (0.01, 2):
            state = Playback(run, PLAIN).at(kill.time + delay)[0]
            assert kill.id not in state.animals["id"]
            assert state.carcasses["x"][state.carcasses["id"] == kill.id].tolist() == [kill.x]
    later = Playback(run, PLAIN).at(200)[0].carcasses
    assert ((later["value"] > 0) | (later["died"] > 196)).all()


def test_the_dead_look_the_same_in_a_film_and_in_a_single_picture(lived):
    run = lived[1]
    film = Playback(run, PLAIN)
    for time in np.arange(60, 90, 0.7):
        filmed, single = film.at(time)[0].carcasses, Playback(run, PLAIN).at(time)[0].carcasses
        for name in {*filmed.columns, *single.columns}:
            assert np.array_equal(filmed[name], single[name]), (time, name)


def test_a_path_may_visit_animals_that_do_not_live_all_along_it(lived, tmp_path):
    run = lived[1]
    early, late = (int(run.pedigree.query(when).index[0]) for when in ("died < 100", "born > 150"))
    for subject in (early, late):
        camera = Camera.path({0: Camera(), 100: Camera.follow(subject), 200: Camera.orbit(azimuth=90)})
        options = {"camera": camera, "style": PLAIN, "width": 32, "height": 32, "fps": 1, "speed": 50}
        assert len(save_images(run, tmp_path / str(subject), **options)) == 5
        with ecosim.Renderer(32, 32) as renderer:
            renderer.render(run, time=140, camera=camera, style=PLAIN)


def test_a_legend_has_the_digits_that_tell_its_ends_apart():
    herd = animals(x=[1.0, 2.0], score=[1234567.0, 1234570.0])
    assert paint(world(herd), Style(color_by="score"))[1].ends == ("1234567", "1234570")


@pytest.mark.parametrize(("room", "side", "named"), [(3e8, 64, "ulimit -v"), (1e9, 16384, "width")])
def test_a_renderer_that_cannot_fit_in_memory_is_refused(room, side, named):
    code = f"""import resource, ecosim.render
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + {int(room)},) * 2)
try:
    ecosim.Renderer({side}, {side})
except ecosim.Error as error:
    print(error)"""
    with python(code) as process:
        assert named in finished(process)[0]


def test_a_run_is_drawn_with_its_bees_pollen(renderer):
    sim = ecosim.Simulation("pollination", seed=1)
    run = sim.run(seconds=40, record=ecosim.Record(frames=40))
    camera = Camera.follow(sim.bees["id"][sim.bees["dusting"].argmax()], distance=1)
    dusty = Playback(run, PLAIN).at(40)[0]
    clean = replace(
        dusty, tables={**dusty.tables, "bees": dusty.bees.changed(dusting=np.zeros(len(dusty.bees)))}
    )
    stored, frame, bare = (
        renderer.render(s, camera=camera, style=PLAIN) for s in (run, run.frame(index=-1), clean)
    )
    assert np.array_equal(stored, frame)
    assert not np.array_equal(stored, bare)
