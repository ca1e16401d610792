from contextlib import closing

import numpy as np
import pytest
from lab_tools import ask, check_copies, small_lab
from worlds import meadow

import ecosim

FLOWER = 6 * 10**12
GARDEN = {  # north of the hive stand two dandelions in line, and a third is a little to the east
    "dt": 0.2,
    "world.ground": meadow(),
    "bees": {"time_scale": 600, "risk": 0, "scouting": 0, "nectar_load": 10, "giving_up": 0},
    "hives.colony": {"count": 1, "x": 50, "y": 20, "bees": 3},
    "plants.dandelion": {"count": 3, "x": [50, 50.3, 52], "y": [38, 43, 38.5]},
}


@pytest.fixture
def lab():
    with closing(small_lab(GARDEN)) as lab:
        ask(lab, ["bee", True])
        yield lab


def wait(lab, seconds):
    return ask(lab, *[["tick", 0.1]] * round(seconds / 0.1))["cockpit"]


def hold(lab, control, seconds):
    ask(lab, ["hold", control, True], *[["tick", 0.1]] * round(seconds / 0.1), ["hold", control, False])
    return wait(lab, 0.4)


def bee(lab):
    return lab.fork().bees.to_pandas().set_index("id").loc[lab.selected]


def test_a_whole_trip_can_be_copied_replayed_and_filmed(lab, tmp_path):
    assert "in the hive" in wait(lab, 1)["advice"]
    assert "Press Enter to land on this dandelion" in hold(lab, "ahead", 2)["advice"]
    ask(lab, ["land"])
    assert wait(lab, 2)["gauges"][0][2] == "6.2 of 10 µl"
    ask(lab, ["land"])
    assert "full of nectar" in wait(lab, 2)["advice"]
    assert lab.fork().flowers["visits"].tolist() == [1, 1, 0]
    assert lab.readout["cockpit"]["gauges"][2][:2] == ["dusting", pytest.approx(0.51)]
    ask(lab, ["go_home"])
    assert wait(lab, 6)["trip"].startswith(f"You bring home {10 * 1.07 * 5.82:.0f} J of sugar")
    ask(lab, ["bee", False], ["step", 20])
    check_copies(lab, tmp_path)

    run, end = lab.run(), lab.fork()
    assert set(run.changes["kind"]) == {"fly"}
    close_up = run.replay(2, lab.time)
    assert np.array_equal(close_up.frame(index=-1).bees["y"], end.bees["y"])
    assert close_up.track(lab.selected)["y"].max() == 43
    film = {
        "camera": ecosim.Camera.follow(lab.selected),
        "width": 64,
        "height": 36,
        "fps": 1,
        "style": "fast",
    }
    close_up.save_images(tmp_path / "film", stop=4, **film)
    assert len({picture.read_bytes() for picture in (tmp_path / "film").iterdir()}) == 3

    lab.seek(6.6)
    assert bee(lab)["y"] == pytest.approx(close_up.track(lab.selected)["y"].loc[6.6])


def test_it_lands_on_what_the_cone_picks_and_not_on_the_nearest(lab):
    hold(lab, "ahead", 2)
    ask(lab, ["hold", "right", True], ["tick", 0.2], ["hold", "right", False])  # 19 degrees
    ask(lab, ["hold", "ahead", True], ["land"], ["hold", "ahead", False])  # letting go breaks nothing off
    wait(lab, 2)
    assert lab.fork().flowers["visits"].tolist() == [0, 0, 1]


@pytest.mark.parametrize(("delay", "visits"), [(0.1, 1), (0.6, 0)])
def test_a_key_that_comes_a_moment_late_still_lands(lab, delay, visits):
    hold(lab, "ahead", 2)
    assert ask(lab, ["hold", "left", True], ["tick", 0.3], ["hold", "left", False])["cockpit"]["ring"] is None
    wait(lab, delay)
    ask(lab, ["land"])
    wait(lab, 2)
    assert lab.fork().flowers["visits"].tolist() == [visits, 0, 0]


def test_with_nothing_in_the_cone_it_does_not_land(lab):
    assert hold(lab, "ahead", 0.6)["ring"] is None
    ask(lab, ["land"])
    wait(lab, 3)
    assert bee(lab)["state"] == "Searching"


def test_the_keys_steer_it_and_no_tap_is_lost(lab):
    ask(lab, ["hold", "ahead", True], ["hold", "ahead", False])
    wait(lab, 1)
    assert bee(lab)["y"] == pytest.approx(20 + 6.5 * 0.2)
    hold(lab, "higher", 1)
    hold(lab, "left", 1.1)  # 91 degrees
    hold(lab, "slowly", 2)
    assert bee(lab)["x"] == pytest.approx(50 - 2 * 6.5 / 4, abs=0.01)
    assert "4.0 m high" in wait(lab, 0.1)["facts"]


def test_it_can_collect_pollen(lab):
    ask(lab, ["task"])
    hold(lab, "ahead", 2)
    ask(lab, ["land"])
    assert wait(lab, 2)["gauges"][1][2:] == ["4.9 of 15 mg", True]


def test_both_views_have_the_cross_and_the_ring_on_the_flower(lab):
    hold(lab, "ahead", 2)
    behind = ask(lab, ["play", False])["cockpit"]
    through_eyes = ask(lab, ["eyes"])["cockpit"]
    for view in (behind, through_eyes):
        assert view["ring"] == pytest.approx(view["cross"], abs=0.02)
        assert len(view["marks"]) == 3
        assert view["marks"][0][0] == pytest.approx(view["ring"][0], abs=0.01)
    assert abs(behind["ring"][1] - through_eyes["ring"][1]) > 0.1


def test_the_game_ends_with_the_bee_or_with_a_look_at_the_past(lab):
    hold(lab, "ahead", 1)
    assert ask(lab, ["seek", 0.5])["cockpit"] is None
    ask(lab, ["bee", True])
    assert lab.time >= 1.4
    lab.set({"bees.risk": 100})
    ask(lab, ["restart"], ["bee", True], ["hold", "ahead", True])
    assert ask(lab, *[["tick", 0.1]] * 20, error="your bee has died")["cockpit"] is None
    ask(lab, ["field", "hives.colony.bees", "0"], ["restart"], ["bee", True], error="no bee")


def test_your_bee_is_marked_where_it_is_drawn_in_a_crowd():
    crowded = GARDEN | {"bees": {"time_scale": 1, "risk": 0, "scouting": 0}, "hives.colony.bees": 8}
    orders = [{"heading": 0, "speed": "6.5 m/s"}, {"land": FLOWER}]
    crowded["interventions"] = [
        {"at": 2 * index, "fly": {"bee": 4 * 10**12 + number, **order}}
        for index, order in enumerate(orders)
        for number in range(8)
    ]
    with closing(ecosim.lab(crowded, threads=1)) as lab:
        lab.step(25)
        for id in lab.fork().bees["id"][[0, 7]]:
            ask(lab, ["bee", False])
            lab.select(id)
            mark = ask(lab, ["bee", True])["cockpit"]["you"]
            assert lab._stage.screen.pick(*mark) == id
        assert ask(lab, ["eyes"])["cockpit"]["you"] is None


def test_a_bee_that_the_scenario_flies_stops_when_you_take_over():
    order = {"at": 0, "fly": {"bee": 4 * 10**12, "speed": "3 m/s"}}
    with closing(small_lab(GARDEN | {"interventions": [order]})) as lab:
        lab.step(5)
        lab.select(4 * 10**12)
        ask(lab, ["bee", True])
        place = bee(lab)[["x", "y"]].tolist()
        wait(lab, 1)
        assert bee(lab)[["x", "y"]].tolist() == place
