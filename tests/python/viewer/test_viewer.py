"""The kernel's half of the viewer, given the requests that the page sends."""

import io
from contextlib import closing
from unittest.mock import patch

import numpy as np
import pytest
from PIL import Image

import ecosim
from ecosim.viewer import screen

SIZE = {"width": 240, "height": 160}


def ask(viewer, *actions):
    viewer._serve(viewer, {"page": 1, "actions": list(actions)}, [])
    return viewer.readout


def pixels(viewer):
    return np.asarray(Image.open(io.BytesIO(viewer.picture)), float)


def counts(readout):
    return {name: int(count) for name, count, color in readout["counters"] if color}


@pytest.fixture
def viewer(forest):
    with closing(forest.view(**SIZE)) as viewer:
        yield viewer


def test_a_run_plays_to_its_end_and_then_from_its_start(forest, viewer):
    assert ask(viewer, ["tick", 1])["time"] == 0
    readout = ask(viewer, ["play", True], ["speed", 100], ["tick", 1.505])
    assert readout["time"] == pytest.approx(150.5)
    assert counts(readout) == forest.populations.loc[150].to_dict()
    assert ask(viewer, ["tick", 9]).items() >= {"time": 300, "playing": False}.items()
    assert ask(viewer, ["play", True]).items() >= {"time": 0, "playing": True}.items()


def test_the_default_speed_of_the_thesis_model_is_1(viewer):
    assert ask(viewer, ["play", True], ["tick", 1.5]).items() >= {"speed": 1, "time": 1.5}.items()


def test_every_switch_and_mouse_move_changes_the_picture(viewer):
    viewer.seek(100)
    viewer.select(80, follow=True)
    ask(viewer, ["zoom", 3], ["turn", 0, -0.15])
    switches = [["switch", name, not on] for name, on in viewer.readout["switches"].items()]
    switches.sort(key=lambda action: action[1] == "toon shading")  # last, since outlines need it
    switches.insert(-1, ["zoom", 0.3])
    switches.sort(key=lambda action: action[1] == "grass")  # which shows only from near
    for action in [["turn", 0.1, 0], ["zoom", 0.5], *switches, ["color", "age"], ["pan", 0.1, 0], ["home"]]:
        before = pixels(viewer)
        assert ask(viewer, action)["error"] == ""
        assert (pixels(viewer) != before).any(), action


def test_a_click_shows_state_and_genes_and_following_outlasts_death(forest, viewer):
    victim = forest.pedigree.query("cause == 'predation' and born == 0").iloc[0]
    viewer.select(victim["id"], follow=True)
    viewer.select(None)
    ask(viewer, ["switch", "trees", False])
    details = dict(ask(viewer, ["pick", 0.5, 0.5], ["follow", True])["details"])
    assert viewer.selected == victim["id"]
    assert (details["state"], details["speed"]) == ("Idle", f"{victim['speed']:g} m/s")
    viewer.seek(np.floor(victim["died"]))
    last = forest.track(victim["id"]).iloc[-1]
    assert viewer.camera.view(forest.frame(time=viewer.time), 1).target[:2] == (last["x"], last["y"])
    assert ask(viewer, ["seek", 300])["error"] == ""


def test_playing_a_simulation_steps_it_exactly_as_step_does():
    sim, twin = (ecosim.Simulation("forest", seed=1) for _ in range(2))
    with closing(sim.view(**SIZE)) as viewer:
        first = pixels(viewer)
        ask(viewer, ["play", True], *[["tick", 0.0625]] * 4)
        assert sim.steps == 2  # parts of a step add up
        readout = ask(viewer, ["tick", 150])
        twin.step(sim.steps)
        assert sim.digest() == twin.digest()
        assert counts(readout) == sim.counts()
        ask(viewer, ["seek", 0])
        assert (pixels(viewer) == first).all()
        assert sim.steps == twin.steps
        sim.close()
        assert "closed" in ask(viewer, ["seek", 0])["error"]


def test_bad_arguments_are_named(forest, viewer):
    with pytest.raises(ecosim.Error, match="time must be from"):
        viewer.seek(301)
    with pytest.raises(ecosim.Error, match="nothing has that id"):
        viewer.select(10**6)
    with pytest.raises(ecosim.Error, match="speed must be"):
        forest.view(speed=0)
    with pytest.raises(ecosim.Error, match="frames"):
        ecosim.Simulation("testing-ground").run(seconds=1, record=ecosim.Record(frames=None)).view()


@pytest.mark.parametrize(("budget", "width"), [(0, 120), (np.inf, 240)])
def test_a_moving_view_gets_coarser_if_it_is_slow_and_is_sharp_at_rest(viewer, monkeypatch, budget, width):
    monkeypatch.setattr(screen, "BUDGET", budget)
    viewer.select(80, follow=True)
    viewer.select(None)
    sharp = viewer.picture
    for _ in range(12):
        viewer._serve(viewer, {"page": 1, "actions": [["zoom", 1]], "moving": True}, [])
    assert (pixels(viewer).shape[1], viewer.readout["coarse"]) == (width, True)
    assert len(viewer.picture) < 0.7 * len(sharp)
    assert viewer._stage.screen.pick(0.5, 0.5) == 80
    assert not ask(viewer, ["settle"])["coarse"]
    assert viewer.picture == sharp


def test_the_next_animal_is_followed_in_the_order_of_ids(viewer):
    assert [ask(viewer, ["next", places]) and viewer.selected for places in (1, 1, -1, -1)] == [0, 1, 0, 103]
    assert viewer.readout["following"]


def test_bees_have_their_own_counters():
    run = ecosim.Simulation("meadow", seed=1).run(seconds=40)
    colonies = run.colonies.query("time == 40")
    with closing(run.view(**SIZE)) as viewer:
        rows = ask(viewer, ["seek", 40])["counters"]
    shown = {name: text for name, text, _ in rows}
    assert rows[0][2].startswith("#")
    assert shown.items() >= {name: str(colonies[name].sum()) for name in ("bees", "trips", "dances")}.items()
    assert "kills" not in shown


@pytest.mark.parametrize("fault", [ZeroDivisionError, KeyboardInterrupt])
def test_any_exception_pauses_it_and_is_shown(viewer, fault):
    """Or the page would ask again at once, for ever."""
    ask(viewer, ["play", True])
    with patch.object(screen.Screen, "draw", side_effect=fault), pytest.raises(fault):
        ask(viewer, ["tick", 0.1])
    assert not viewer.readout["playing"]
    assert fault.__name__ in viewer.readout["error"]
    assert fault.__name__ in ask(viewer, ["tick", 0.02])["error"]  # it was already under way
    assert ask(viewer, ["settle"]).items() >= {"playing": False, "error": ""}.items()
