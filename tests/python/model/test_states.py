"""Each line of the state table in docs/model.md, and its precedence over the lines below."""

import numpy as np
import pytest
from worlds import BLOCKED, WATER, Animal, meadow, stage, step_until

import ecosim

STILL = {"speed": 0}


def test_1_it_flees_a_predator_in_view_even_from_a_meal():
    sim = stage(bushes=[(50, 50)])
    rabbit = Animal(sim, "rabbit", 50, 50, hunger=90)
    assert rabbit.states(2) == ["Eating", "Eating"]
    Animal(sim, "wolf", 57.6, 50, **STILL)
    assert rabbit.states(1) == ["Eating"]
    Animal(sim, "wolf", 57.4, 50, **STILL)
    assert rabbit.states(5) == ["Fleeing"] * 5
    assert rabbit.x < 50
    assert rabbit.y == 50


def test_1_it_flees_for_two_seconds_after_losing_sight():
    sim = stage()
    rabbit, wolf = Animal(sim, "rabbit", 50, 50), Animal(sim, "wolf", 55, 50, **STILL)
    sim.step()
    wolf.set(x=5, y=5)
    assert rabbit.states(21) == ["Fleeing"] * 20 + ["Idle"]
    assert rabbit.x < 45


def test_1_a_predator_frightens_across_water_but_cannot_aim_across_it():
    ground = meadow()
    ground[:, 52] = WATER
    sim = stage(ground=ground)
    rabbit, wolf = Animal(sim, "rabbit", 50, 50), Animal(sim, "wolf", 55, 50, hunger=50)
    sim.step()
    assert (rabbit.state, wolf.state) == ("Fleeing", "LookingForFood")


def test_2_a_killer_pauses_whatever_its_needs():
    sim = stage()
    wolf = Animal(sim, "wolf", 50, 50, hunger=90, thirst=80)
    Animal(sim, "rabbit", 50.5, 50, **STILL)
    assert wolf.states(26) == ["Attacking"] * 25 + ["LookingForWater"]


def test_3_it_finishes_a_drink_although_hunger_is_now_larger():
    sim = stage()
    rabbit = Animal(sim, "rabbit", 1.2, 50, thirst=60, hunger=55)
    # A step takes 1 away and adds 0.04, and the last is the one whose intake reaches 0.
    assert rabbit.states(64) == ["Drinking"] * 63 + ["LookingForFood"]


def test_3_it_finishes_a_meal_although_thirst_is_now_larger():
    sim = stage(bushes=[(50, 50)])
    rabbit = Animal(sim, "rabbit", 50, 50, hunger=50, thirst=45)
    steps = step_until(sim, lambda: rabbit.state != "Eating")
    assert steps == pytest.approx(50 / (0.4 - rabbit.metabolism / 10) + 1, abs=1)
    assert rabbit.state == "LookingForWater"


def test_4_it_keeps_going_to_food_although_thirst_is_now_larger():
    sim = stage(bushes=[(56, 50)])
    rabbit = Animal(sim, "rabbit", 50, 50, hunger=50)
    sim.step()
    rabbit.set(thirst=70)
    assert rabbit.states(18) == ["GoingToFood"] * 17 + ["Eating"]


def test_4_it_keeps_going_to_water_although_hunger_is_now_larger():
    sim = stage(bushes=[(8, 52)])
    rabbit = Animal(sim, "rabbit", 7, 50, thirst=50)
    sim.step()
    rabbit.set(hunger=70)
    assert rabbit.states(18) == ["GoingToWater"] * 17 + ["Drinking"]


def test_4_a_chaser_takes_the_nearest_prey_and_ignores_a_carrot():
    sim = stage(carrots=[(90, 90)])
    bear = Animal(sim, "bear", 50, 50, hunger=50)
    Animal(sim, "rabbit", 60, 50, **STILL)
    assert bear.states(1) == ["ChasingPrey"]
    with sim.carrots.edit("x", "y") as (x, y):
        x[:], y[:] = 50, 47
    Animal(sim, "deer", 50, 56, **STILL)
    assert bear.states(1) == ["ChasingPrey"]
    assert bear.heading_y > 0.99


def test_4_a_chase_ends_when_thirst_is_over_its_threshold_and_larger():
    sim = stage()
    wolf = Animal(sim, "wolf", 50, 50, hunger=50, thirst=45)
    Animal(sim, "rabbit", 60, 50, **STILL)
    assert wolf.states(2) == ["ChasingPrey"] * 2
    wolf.set(thirst=55)
    assert wolf.states(1) == ["LookingForWater"]


@pytest.mark.parametrize(
    ("x", "needs", "state"),
    [
        (50, {"hunger": 35, "thirst": 30}, "Idle"),
        (50, {"hunger": 36}, "LookingForFood"),
        (50, {"thirst": 31, "hunger": 34}, "LookingForWater"),
        (50, {"thirst": 50, "hunger": 51}, "LookingForFood"),
        (50, {"thirst": 51, "hunger": 50, "age": 99}, "LookingForWater"),
        (8.4, {"thirst": 50}, "GoingToWater"),
        (8.6, {"thirst": 50}, "LookingForWater"),
    ],
)
def test_5_the_larger_need_over_its_threshold_decides(x, needs, state):
    assert Animal(stage(), "rabbit", x, 50, **needs).states(1) == [state]


def test_5_it_goes_to_the_nearest_remembered_water():
    rabbit = Animal(stage(), "rabbit", 50, 50, thirst=50)
    rabbit.remember((1.01, 95), (1.01, 50))
    assert rabbit.states(1) == ["GoingToWater"]
    assert rabbit.heading_x == pytest.approx(-1)


def test_5_still_food_comes_before_nearer_prey_and_an_empty_bush_attracts_nobody():
    for berries, state in ((5, "GoingToFood"), (0, "ChasingPrey")):
        sim = stage({"food.bushes.start": berries}, bushes=[(40, 50)])
        Animal(sim, "rabbit", 56, 50)
        assert Animal(sim, "bear", 50, 50, hunger=50).states(1) == [state]


def test_5_food_behind_a_boulder_is_passed_over():
    ground = meadow()
    ground[50, 52] = BLOCKED
    rabbit = Animal(stage(ground=ground, bushes=[(54, 50.5), (44, 50.5)]), "rabbit", 50, 50.5, hunger=50)
    assert rabbit.states(1) == ["GoingToFood"]
    assert rabbit.heading_x == pytest.approx(-1)


def test_5_a_grazer_walks_one_to_four_seconds_and_takes_30_to_49():
    sim = stage()
    deer = [
        Animal(sim, "deer", 50, 50, hunger=90, maturity=999, hunger_rate=0, hunger_threshold=70)
        for _ in range(60)
    ]
    run = sim.run(seconds=20, record=ecosim.Record(events=["feeding"]))
    meals = run.events.groupby("id").agg(start=("time", "min"), taken=("amount", "sum"))
    assert len(meals) == len(deer)
    assert 1 <= meals.start.min() < 1.5 < 3.5 < meals.start.max() <= 4.1
    assert 29.99 < meals.taken.min() < 33 < 46 < meals.taken.max() < 49.01


def test_6_the_mature_walk_to_a_partner_and_the_pregnant_do_not():
    sim = stage()
    female = Animal(sim, "rabbit", 50, 50, sex="female", age=20)
    male = Animal(sim, "rabbit", 56, 50, sex="male", age=20)
    assert female.states(1) == ["LookingForMate"]
    assert step_until(sim, lambda: female.pregnant) < 15
    assert (female.states(1), male.state) == (["Idle"], "LookingForMate")


@pytest.mark.parametrize("other", [{"sex": "female"}, {"maturity": 999}, {"hunger": 50}, {"species": "deer"}])
def test_6_a_partner_is_of_its_species_and_the_other_sex_and_looking_too(other):
    sim, columns = stage(), {"species": "rabbit", "sex": "male", "age": 50} | other
    female = Animal(sim, "rabbit", 50, 50, sex="female", age=20, **STILL)
    Animal(sim, columns.pop("species"), 50, 50, **columns, **STILL)
    sim.step(20)
    assert not female.pregnant


def test_7_the_idle_stand_three_seconds_once_and_then_wander():
    sim = stage()
    rabbit = Animal(sim, "rabbit", 50, 50)
    paces = [sim.step() or rabbit.pace for _ in range(150)]
    assert rabbit.state == "Idle"
    assert np.flatnonzero(paces).tolist() == list(range(30, 150))
