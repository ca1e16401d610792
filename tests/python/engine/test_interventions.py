import numpy as np
import pytest

import ecosim

SMALL = ecosim.scenario("testing-ground").replace({"duration": 2})


def simulation(*interventions, **keys):
    return ecosim.Simulation(SMALL.replace({"interventions": list(interventions), **keys}), seed=1)


def test_repeats_go_on_past_the_duration_and_across_a_checkpoint(tmp_path):
    sim = simulation({"at": 1, "every": "2 s", "spawn": {"species": "rabbit"}})
    sim.run(until=3)
    sim.save(tmp_path / "saved.h5")
    loaded = ecosim.Simulation.load(tmp_path / "saved.h5")
    for one in (sim, loaded):
        assert one.run(until=8).changes["time"].tolist() == [5, 7]
    assert sim.digest() == loaded.digest()


def test_a_kill_takes_its_share_of_those_that_meet_its_formula():
    kill = {"species": "rabbit", "when": 'sex == "male" and x > edge * m', "share": 0.5}
    keys = {"species.rabbit.count": 200, "parameters.edge": 40}
    before = simulation(**{"species.rabbit.count": 200}).animals.to_pandas()
    after = simulation({"at": 0, "kill": kill}, **keys).animals["id"]
    eligible = before.query("species == 'rabbit' and sex == 'male' and x > 40")["id"]
    killed = np.setdiff1d(before["id"], after)
    assert 10 < len(eligible) < 100
    assert len(killed) == (len(eligible) + 1) // 2
    assert set(killed) < set(eligible)


def test_a_formula_that_nobody_meets_kills_nobody():
    assert simulation({"at": 0, "kill": {"when": "age > year"}}).counts() == simulation().counts()


def test_two_kills_of_one_step_draw_apart():
    half = {"at": 0, "kill": {"species": "rabbit", "when": "random() < 0.5"}}
    left = simulation(half, half, **{"species.rabbit.count": 400}).counts()["rabbit"]
    assert left == pytest.approx(100, abs=30)


def test_a_parameter_gives_the_count_of_its_time():
    sim = simulation(
        {"at": 1, "every": "1 s", "spawn": {"species": "rabbit", "count": "released"}},
        {"at": 1.5, "set": {"parameters.released": 7}},
        **{"parameters.released": 3},
    )
    spawned = sim.run().changes.query("kind == 'spawn'")["detail"]
    assert [detail["count"] for detail in spawned] == [3, 7]


def test_a_repeated_change_of_ground_may_find_nothing_left_to_change():
    sim = simulation({"at": 1, "every": "1 s", "ground": {"to": "bare", "only": "grass"}})
    assert sim.run().changes["time"].tolist() == [1]
