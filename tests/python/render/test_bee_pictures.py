"""Bees in pictures, and the frames that they are drawn from."""

from dataclasses import replace

import numpy as np
import pytest
from render.stage import PLAIN, at, changed

import ecosim
from ecosim.rays.bodies import surface_heights
from ecosim.render import Camera, Style, bees, coloring, models
from ecosim.render.playback import Playback
from ecosim.render.trails import trail_segments

SMALL = {"world.size": 100, "world.lake_size": 40, "hives.colony.x": [30, 70], "hives.colony.y": [40, 60]}
SMALL |= {"hives.colony.bees": 40, "plants.oilseed_rape.area": [10, 10, 90, 90]}


@pytest.fixture(scope="module")
def meadow():
    sim = ecosim.Simulation(ecosim.scenario("meadow").replace(SMALL), seed=1)
    sim.step(100)
    return sim, sim.run(seconds=10, record=ecosim.Record(frames=0.2))


def with_bees(state, /, **columns):
    return replace(state, tables={**state.tables, "bees": state.bees.changed(**columns)})


def one_in(state, name):
    return int(state.bees["id"][bees.in_state(state.bees, name)][0])


def test_frames_and_tracks_have_every_column_of_a_bee(meadow):
    sim, run = meadow
    live, stored = sim.bees.to_pandas(), run.frame(index=-1).bees.to_pandas()
    assert stored.equals(live)
    track = run.track(sim.bees["id"][7])
    assert np.array_equal(track.index, run.frame_times)
    assert track.iloc[-1][["x", "z", "cost"]].tolist() == live.iloc[7][["x", "z", "cost"]].tolist()
    assert run.track(sim.hives["id"][1])["honey"].iloc[-1] == sim.hives["honey"][1]
    with pytest.raises(ecosim.ScenarioError, match="4000000009999"):
        run.track(4000000009999)


def test_a_bee_s_trail_is_its_flight(meadow):
    run, style = meadow[1], Style(trails=1)
    state, history = Playback(run, style).at(30)
    track = next(t for t in map(run.track, state.bees["id"]) if (t["state"].iloc[-6:] == "Foraging").all())
    trail = trail_segments(state, history, style.replace(trail_ids=[track["id"].iloc[0]]), {})
    assert trail["to"][-5:] == pytest.approx(track[["x", "y", "z"]].to_numpy()[-5:])
    assert tuple(trail["color"][0, :3]) == coloring.BEE_COLOR


def test_bees_are_coloured_by_their_own_columns(meadow):
    frame = meadow[1].frame(index=-1)
    paints, legend = coloring.paint(frame, Style(color_by="state"))
    assert legend.names == tuple(frame.bees.labels("state"))
    assert np.array_equal(paints["bees"][:, :3], np.array(legend.colors)[frame.bees["state"]])
    mixed = ecosim.Simulation("pollination", seed=1)
    for column, table in (("state", "animals"), ("bees.state", "bees"), ("nectar", "bees")):
        assert list(coloring.paint(mixed, Style(color_by=column))[0]) == [table]
    with pytest.raises(ecosim.ScenarioError, match=r"did you mean 'bees\.nectar'"):
        coloring.paint(mixed, Style(color_by="bees.nectr"))


def test_wings_beat_whenever_a_bee_moves(meadow):
    run, fly = meadow[1], list(models.CLIPS).index("fly")
    before, frame, after = (run.frame(index=index) for index in (9, 10, 11))
    still = [frame.bees["x"] == other.bees["x"] for other in (before, after)]
    foraging, clips = frame.bees.is_("state", "Foraging"), bees.clips(frame, frame.bees)
    hopping, sitting = foraging & ~still[0] & ~still[1], foraging & still[0]
    ground = surface_heights(frame.terrain, frame.bees["x"], frame.bees["y"])
    assert set(clips[hopping & (frame.bees["z"] > ground + 0.45)]) == {fly}
    assert sitting.any()
    assert fly not in clips[sitting]
    state = Playback(run, PLAIN).at(frame.time + 0.01)[0]
    assert set(bees.clips(state, state.bees)[~still[1]]) == {fly}


def test_bees_from_every_side_go_in_by_the_door(meadow):
    state = Playback(meadow[1], PLAIN).at(30)[0]
    count, home = len(state.bees), state.hives["x"][0] + 1j * state.hives["y"][0]
    sides = np.exp(2j * np.pi * np.arange(count) / count)
    returning = {
        "hive": np.full(count, state.hives["id"][0]),
        "heading_x": -sides.real,
        "heading_y": -sides.imag,
    }
    returning["state"] = np.full(count, state.bees.labels("state").index("Returning"))
    for distance, expected in ((0.34, home - 0.34j), (3.5, home + 3.5 * sides)):
        places = home + distance * sides
        shown = bees.at_their_hives(with_bees(state, x=places.real, y=places.imag, **returning)).bees
        assert shown["x"] + 1j * shown["y"] == pytest.approx(expected)
        assert shown["heading_y"] == pytest.approx(1 if distance < 1 else -sides.imag, abs=1e-3)


def test_a_dancer_is_seen_and_waggles_towards_its_patch(meadow, renderer):
    run = meadow[1]
    dance = run.dances.iloc[0]
    state, camera = Playback(run, PLAIN).at(dance["time"])[0], Camera.follow(dance["bee"], elevation=60)
    assert (renderer.render_ids(state, camera=camera, style=PLAIN) == dance["bee"]).sum() > 50
    shown = bees.at_their_hives(state, camera.subjects)
    row = np.flatnonzero(shown.bees["id"] == dance["bee"])[0]
    steps = [bees.dancing(at(shown, time), shown.bees) for time in np.arange(0, 1, 0.01)]
    moves = np.diff([step["x"][row] + 1j * step["y"][row] for step in steps])
    patch = dance["x"] - shown.bees["x"][row] + 1j * (dance["y"] - shown.bees["y"][row])
    assert (abs(np.angle(moves / patch)) < 0.01).mean() == pytest.approx(0.5, abs=0.05)
    assert abs(moves).max() < 0.03


def test_a_bee_shows_its_baskets_its_pollen_and_its_card(meadow, renderer):
    state = Playback(meadow[1], PLAIN).at(30)[0]
    bee, none = one_in(state, "Returning"), np.zeros(len(state.bees))
    camera = Camera.follow(bee, distance=0.8, azimuth=90, turn=True)

    def picture(style=PLAIN, **columns):
        return renderer.render(
            with_bees(state, **{"pollen": none, "dusting": none} | columns), camera=camera, style=style
        )

    bare = picture()
    assert 0 < changed(bare, picture(pollen=none + 1)).sum() < changed(bare, picture(pollen=none + 15)).sum()
    assert changed(bare, picture(dusting=none + 1)).sum() > 100
    dusty, clean = (
        renderer.render_ids(with_bees(state, dusting=none + dusting), camera=camera, style=PLAIN) == bee
        for dusting in (1, 0)
    )
    assert not (dusty & ~clean).any()
    cards = PLAIN.replace(indicators=[bee])
    assert changed(picture(cards, nectar=none), picture(cards, nectar=none + 50)).sum() > 30


def test_the_panel_counts_bees(meadow):
    sim, run = meadow
    outside = sim.bees.to_pandas()["state"].isin(["Searching", "Outbound", "Foraging", "Returning"]).sum()
    totals = run.colonies.query("time == 30")[["trips", "dances"]].sum()
    assert bees.counters(Playback(run, PLAIN).at(30)[0]) == {"bees outside": outside, **totals}


def test_a_bee_on_a_bush_can_be_seen_and_sits_still(renderer):
    sim = ecosim.Simulation("pollination", seed=1)
    sim.step(600)
    rows = np.flatnonzero(np.isin(sim.bees["x"], sim.bushes["x"]) & sim.bees.is_("state", "Foraging"))
    bee = sim.bees["id"][rows[0]]
    assert (renderer.render_ids(sim, camera=Camera.follow(bee, distance=1), style=PLAIN) == bee).sum() > 100
    shown = renderer.last_scene().shown
    assert bees.clips(shown, shown.bees)[rows[0]] == models.CLIP_CODES["eat"]
