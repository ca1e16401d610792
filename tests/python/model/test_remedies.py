"""The optional rules to which the warnings point."""

import numpy as np
import pytest
from worlds import BLOCKED, GRASS, WATER, Animal, busy_world, stage, step_until

import ecosim
from ecosim._base._native import lib

pytestmark = pytest.mark.filterwarnings("ignore::ecosim.ScenarioWarning")

REMEDIES = {
    "rules.shortest_leg": "1 m",
    "world.boulders": 150,
    "species.rabbit": {"newborn_hunger": 20, "newborn_thirst": 0},
    "species.wolf": {"eats": ["wolf", "rabbit", "carcass"], "flees_own_kind": False},
}


@pytest.mark.parametrize(("shortest", "leg"), [(None, 0), (5, 0), (2.5, 3.125), (3.4, 3.4)])
def test_a_penned_wanderer_halves_its_leg_down_to_the_shortest(shortest, leg):
    ground = np.full((30, 30), BLOCKED)
    ground[10:17, 10:17], ground[0, 0] = GRASS, WATER
    sim = stage({"rules.shortest_leg": shortest and f"{shortest} m", "rules.idle_time": 0}, ground=ground)
    deer = Animal(sim, "deer", 13.5, 13.5)  # it sees 12.5 m, and the corners are 4.95 m away
    sim.step()
    assert np.hypot(deer.goal_x - 13.5, deer.goal_y - 13.5) == pytest.approx(leg, abs=1e-4)
    assert (deer.pace > 0) == (leg > 0)


@pytest.mark.parametrize(("fixed", "other"), [("hunger", "thirst"), ("thirst", "hunger")])
def test_a_newborn_gets_its_species_fixed_need_and_the_other_from_its_mother(fixed, other):
    sim = stage({f"species.rabbit.newborn_{fixed}": 7})
    mother = Animal(sim, "rabbit", 50, 50, sex="female", age=100)
    Animal(sim, "rabbit", 51, 50, sex="male", age=100)
    step_until(sim, lambda: len(sim.animals) == 3)
    child = sim.animals["id"] == 2
    rate = {"hunger": mother.metabolism, "thirst": mother.thirst_rate}[other]
    assert sim.animals[fixed][child] == 7
    assert sim.animals[other][child] == pytest.approx(100 - 4 / 3 * rate * 12)


@pytest.mark.parametrize("flees", [True, False])
def test_cannibals_kill_and_mate_only_if_they_do_not_flee_from_each_other(flees):
    sim = stage({"species.wolf": {"eats": ["wolf"], "flees_own_kind": flees}})
    Animal(sim, "wolf", 20, 20, hunger=60)
    Animal(sim, "wolf", 24, 20)
    Animal(sim, "wolf", 80, 80, sex="female", age=100)
    Animal(sim, "wolf", 76, 80, sex="male", age=100)
    sim.step(30)
    assert sim.totals()["kills"] == sim.totals()["matings"] == (0 if flees else 1)


def test_a_cannibal_still_flees_from_other_hunters():
    sim = stage({"species.wolf": {"eats": ["wolf"], "flees_own_kind": False}, "species.bear.eats": ["wolf"]})
    wolf = Animal(sim, "wolf", 50, 50)
    Animal(sim, "bear", 55, 50)
    assert wolf.states(1) == ["Fleeing"]


def test_boulders_that_are_scenery_stand_where_they_did_and_block_nothing():
    blocking, scenery, none = (
        ecosim.Simulation({"base": "dynamic", "world": {"cell_size": 50} | keys}).terrain
        for keys in ({}, {"boulders_block": False}, {"boulders": 0})
    )
    assert (blocking.ground == BLOCKED).mean() > 0.5
    np.testing.assert_array_equal(scenery.cover, blocking.cover)
    np.testing.assert_array_equal(scenery.ground, none.ground)


def test_the_remedies_are_exact_over_threads_and_with_no_shortcuts():
    scenario, digests = busy_world(4600, 1000, REMEDIES), set()
    for threads, vector, shortcuts in ((1, True, True), (3, True, True), (1, False, False)):
        sim = ecosim.Simulation(scenario, seed=2, threads=threads)
        sim._engine.execute_with(threads=threads, vector=vector, shortcuts=shortcuts)
        with sim._engine as handle:
            assert lib.es_sim_workers(handle) == threads
        sim.step(400)
        assert min(sim.totals().values()) > 20
        digests.add(sim.digest())
    assert len(digests) == 1
