"""Needs, food, contests, death and birth."""

from collections import Counter

import numpy as np
import pytest
from worlds import Animal, stage, step_until

import ecosim

ALL_EVENTS = ecosim.Record(events="all", frames=None)


def test_metabolism_follows_vision_and_speed_within_their_ranges():
    sim = stage()
    rabbit = Animal(sim, "rabbit", 50, 50, vision=9, speed=2.5)
    sim.step(100)
    metabolism = 0.3 * (1 + 1.495 * (0.8 + 0.25))
    assert (rabbit.hunger, rabbit.thirst, rabbit.age) == pytest.approx((10 * metabolism, 4, 10), rel=1e-5)
    assert rabbit.stamina == pytest.approx(50 + 10 * metabolism * 4, rel=1e-5)


def test_a_range_of_one_point_costs_nothing():
    point = {"single": 3, "single_range": [3, 3]}
    sim = stage({"species.rabbit.genes.speed": point, "species.rabbit.genes.vision": point})
    assert Animal(sim, "rabbit", 50, 50).metabolism == pytest.approx(0.3)


@pytest.mark.parametrize(("needs", "cause"), [((99.99, 99.3), "starvation"), ((50, 99.99), "thirst")])
def test_a_need_of_100_kills_and_leaves_a_carcass_that_rots(needs, cause):
    sim = stage()
    rabbit = Animal(sim, "rabbit", 50, 50, hunger=needs[0], thirst=needs[1])
    run = sim.run(seconds=501, record=ALL_EVENTS)
    death, decay = run.events.itertuples()
    assert (death.time, death.id, death.cause, death.other) == (0.1, rabbit.id, cause, -1)
    assert (decay.kind, decay.id, decay.time) == ("decay", rabbit.id, pytest.approx(500.1, abs=0.11))
    assert run.food.carrion[100] == pytest.approx(40, abs=0.02)


def test_a_lot_picks_the_cause_when_both_needs_are_at_the_end():
    sim = stage()
    sim.spawn("rabbit", 1000, x=50, y=50)
    with sim.animals.edit("hunger", "thirst") as (hunger, thirst):
        hunger[:], thirst[:] = 99.99, 99.6
    assert sim.run(seconds=0.1).events.cause.value_counts()["thirst"] == pytest.approx(500, abs=60)


def test_a_bush_gains_one_to_three_berries_every_ten_seconds_up_to_34():
    sim = stage({"food.bushes": {"count": 900, "start": 0}})
    sim.step(99)
    assert not sim.bushes["berries"].any()
    sim.step()
    assert Counter(sim.bushes["berries"].tolist()) == pytest.approx({1: 300, 2: 300, 3: 300}, abs=55)
    sim.step(3400)
    assert (sim.bushes["berries"] == 34).all()


def test_carrots_sprout_at_their_rate_and_one_meal_ends_a_carrot():
    sim = stage({"food.carrots.rate": 0.3}, carrots=[(50, 50)])
    rabbit = Animal(sim, "rabbit", 50, 50, hunger=40)
    sim.step()
    assert rabbit.hunger < 0.1
    assert len(sim.carrots) == 0
    rabbit.set(hunger_threshold=100)
    sim.step(999)
    assert len(sim.carrots) == 30


def test_a_killer_eats_at_once_and_the_carcass_keeps_the_rest():
    sim = stage()
    wolf, deer = Animal(sim, "wolf", 50, 50, hunger=80, speed=0), Animal(sim, "deer", 51.2, 50, speed=0)
    death = sim.run(seconds=0.1).events.iloc[0]
    assert (death.id, death.other, death.cause) == (
        deer.id,
        wolf.id,
        "predation",
    )  # by the deer's longer reach
    assert wolf.hunger < 0.1
    assert sim.carcasses["value"].tolist() == pytest.approx([220], abs=0.02)


@pytest.mark.parametrize(("scavenges", "state"), [(None, "LookingForFood"), (["wolf"], "GoingToFood")])
def test_carcass_means_those_of_its_prey_unless_scavenges_says_otherwise(scavenges, state):
    sim = stage({"species.wolf.scavenges": scavenges})
    Animal(sim, "wolf", 55, 50, thirst=99.99)
    sim.step()
    assert Animal(sim, "wolf", 50, 50, hunger=50).states(1) == [state]


def test_two_wolves_at_one_rabbit_draw_lots():
    winners = Counter()
    for seed in range(100):
        sim = stage(seed=seed)
        wolves = [Animal(sim, "wolf", x, 50, hunger=60) for x in (49.5, 50.9)]
        Animal(sim, "rabbit", 50, 50, speed=0)
        sim.step()
        winners[tuple(bool(wolf.hunger < 60) for wolf in wolves)] += 1
    assert winners == pytest.approx({(True, False): 50, (False, True): 50}, abs=18)


def test_two_rabbits_at_the_last_berry_draw_lots_and_both_finish():
    winners = Counter()
    for seed in range(100):
        sim = stage({"food.bushes.start": 0.1}, bushes=[(50, 50)], seed=seed)
        rabbits = [Animal(sim, "rabbit", 50, 50, hunger=60, hunger_rate=0) for _ in range(2)]
        sim.step(2)
        assert {rabbit.state for rabbit in rabbits} == {"LookingForFood"}
        winners[tuple(round(60 - float(rabbit.hunger), 3) for rabbit in rabbits)] += 1
    assert winners == pytest.approx({(0.4, 0): 50, (0, 0.4): 50}, abs=18)


def test_a_rabbit_that_is_killed_eats_nothing_in_that_step():
    sim = stage(bushes=[(50, 50)])
    Animal(sim, "rabbit", 50, 50, hunger=60, vision=0.1)
    Animal(sim, "wolf", 50.9, 50, hunger=60)
    sim.step()
    assert (sim.counts()["rabbit"], sim.bushes["berries"][0]) == (0, 30)


def test_a_pregnancy_costs_a_third_more_and_ends_in_one_child_of_a_father_long_dead():
    sim = stage()
    mother = Animal(sim, "rabbit", 50, 50, sex="female", age=20, speed=0, gestation=30, maturity=15)
    father = Animal(sim, "rabbit", 50, 50, sex="male", age=20, speed=0, maturity=16)
    step_until(sim, lambda: mother.pregnant)
    father.set(thirst=99.99)
    mother.set(hunger=0, thirst=0)
    run = sim.run(seconds=30)
    child = sim.animals.to_pandas().set_index("id").loc[2]
    supplied = 4 / 3 * 30 * np.array([mother.metabolism, 0.4])
    assert [mother.hunger, mother.thirst] == pytest.approx(supplied, rel=1e-4)
    assert [child.hunger, child.thirst] == pytest.approx(100 - supplied, rel=1e-4)
    assert (child.age, child.stamina, child.x, child.state, mother.pregnant) == (0, 50, 50, "Idle", 0)
    assert run.pedigree.loc[2, ["mother", "father"]].tolist() == [mother.id, father.id]
    assert child.maturity in (15, 16)
    assert not father.alive


def test_founders_draw_evenly_from_their_sets():
    sim = stage({"founders": "sets", "species.rabbit.count": 3000})
    assert Counter(sim.animals["speed"].tolist()) == pytest.approx({4: 1000, 5.5: 1000, 7: 1000}, abs=100)
    assert sim.animals["sex"].mean() == pytest.approx(0.5, abs=0.035)
    assert abs(sim.animals["heading_x"].mean()) + abs(sim.animals["heading_y"].mean()) < 0.08


def test_a_run_stops_at_max_animals_and_says_why():
    scenario = ecosim.scenario("forest").replace({"max_animals": 110})
    sim = ecosim.Simulation(scenario, seed=1)
    with pytest.warns(RuntimeWarning, match="max_animals = 110"):
        run = sim.run(seconds=600)
    assert "max_animals" in run.status
    assert run.populations.index[-1] == sim.time < 600
    assert run.populations.iloc[-1].sum() > 110
    with pytest.raises(ecosim.LimitError, match="max_animals"):
        sim.step()


def test_a_bush_that_was_eaten_bare_attracts_again_once_it_has_regrown():
    sim = stage({"food.bushes.start": 0.1}, bushes=[(50, 50)])
    rabbit = Animal(sim, "rabbit", 50, 50, hunger=60, speed=0)
    assert rabbit.states(101) == ["Eating"] + ["LookingForFood"] * 99 + ["Eating"]
