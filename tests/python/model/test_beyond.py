"""The rules that are off in the thesis's presets."""

import numpy as np
import pytest
from worlds import Animal, despite, meadow, stage, step_until

import ecosim


def litters(changes, pairs=300):
    """The young of some pairs of rabbits, each of which has mated once."""
    sim = stage({"species.rabbit.genes.speed": {"single": 0, "single_range": [0, 0]}} | changes)
    sim.spawn("rabbit", 2 * pairs, x=5, y=50)
    with sim.animals.edit("sex", "age") as (sex, age):
        sex[:], age[:] = np.arange(2 * pairs) % 2, 20
    sim.step(122)
    return sim.animals.to_pandas().query(f"id >= {2 * pairs}"), sim


@despite("dies of age before")
def test_a_lifespan_ends_in_death_of_age_within_its_spread():
    sim = stage({"species.rabbit": {"count": 400, "lifespan": 10, "lifespan_spread": 0.5}})
    deaths = sim.run(seconds=16).events
    assert (deaths.cause == "age").sum() == 400
    assert (deaths.time.min(), deaths.time.mean(), deaths.time.max()) == pytest.approx((5, 10, 15), abs=0.45)


@pytest.mark.parametrize("key", ["litter_size", "genes.litter_size.values"])
def test_a_litter_size_is_a_mean(key):
    young, _ = litters({f"species.rabbit.{key}": 2.5})
    assert len(young) == pytest.approx(750, abs=30)


def test_a_male_mates_once_in_a_cooldown_and_a_mother_rests_after_birth():
    sim = stage({"species.rabbit.mating_cooldown": 5})
    for sex in ("male", "female", "female"):
        Animal(sim, "rabbit", 50, 50, sex=sex, age=20, speed=0)
    matings = sim.run(seconds=19).events.query("kind == 'mating'")
    assert matings.time.tolist() == pytest.approx([0.2, 5.3, 17.3], abs=0.11)


@pytest.mark.parametrize("inherits", [False, True])
def test_a_newborn_may_start_with_its_mothers_memories(inherits):
    _, sim = litters({"species.rabbit.inherits_memory": inherits}, pairs=1)
    assert np.isfinite(sim.animals["water_memory"][:, 0]).tolist() == [True, True, inherits]


@despite("m from water")
def test_an_attack_can_fail_and_then_costs_a_pause():
    sim = stage({"species.wolf.attack_failure": 0.75}, ground=meadow(500))
    x, y = 20 + 20.0 * np.array(np.divmod(np.arange(400), 20))
    sim.spawn("wolf", 400, x=x, y=y)
    sim.spawn("rabbit", 400, x=x, y=y)
    with sim.animals.edit("hunger", "speed") as (hunger, speed):
        hunger[:400], speed[:] = 50, 0
    sim.step(21)
    assert sim.counts()["rabbit"] == pytest.approx(300, abs=30)
    sim.step()
    assert sim.counts()["rabbit"] == pytest.approx(225, abs=33)


def test_finite_grass_is_eaten_down_and_regrows():
    sim = stage({"food.grass": {"capacity": 0.25, "regrowth": 0.001, "patch_size": 10}})
    Animal(sim, "deer", 55, 55, hunger=90, speed=0, hunger_rate=0, thirst_rate=0)
    full = sim.grass["amount"].sum()
    assert full == 0.25 * 99 * 100
    sim.step(1000)
    assert sim.animals["hunger"][0] == pytest.approx(90 - 25 - 9, abs=0.01)
    assert full - sim.grass["amount"].sum() == pytest.approx(24, abs=0.01)


def test_uniform_mutation_redraws_over_the_range():
    young, _ = litters({"mutation_rate": 0.25}, pairs=2000)
    mutants = young.vision[young.vision != 7.5]
    assert len(mutants) == pytest.approx(500, abs=70)
    assert (mutants.min(), mutants.std(), mutants.max()) == pytest.approx((5, 5 / 12**0.5, 10), abs=0.12)


def test_gaussian_mutation_has_its_deviation_and_stays_in_range():
    young, _ = litters({"species.rabbit": {"mutation_rate": 1, "mutation": "gaussian"}}, pairs=2000)
    assert (young.vision.mean(), young.vision.std()) == pytest.approx((7.5, 0.5), abs=0.04)
    assert (young.gestation > 10).all()


def test_a_marker_is_inherited_and_changes_nothing_else():
    plain = ecosim.scenario("forest")
    sims = [
        ecosim.Simulation(s, seed=1)
        for s in (plain, plain.replace({"species.rabbit.markers.tint.values": [0, 1]}))
    ]
    for sim in sims:
        sim.step(1500)
    without, marked = (sim.animals.to_pandas() for sim in sims)
    assert marked.drop(columns="tint").equals(without)
    assert set(marked.query("species == 'rabbit' and age < 100").tint) == {0, 1}
    assert marked.query("species != 'rabbit'").tint.isna().all()


@pytest.mark.parametrize("key", ["flight_distance", "genes.flight_distance.values"])
def test_a_flight_distance_lets_predators_come_closer(key):
    for gap, state in ((3.1, "Idle"), (2.9, "Fleeing")):
        sim = stage({f"species.rabbit.{key}": 3})
        Animal(sim, "wolf", 50 + gap, 50)
        assert Animal(sim, "rabbit", 50, 50).states(1) == [state]


@pytest.mark.parametrize("key", ["chase_time", "genes.chase_time.values"])
def test_a_chase_is_given_up_and_followed_by_a_rest(key):
    sim = stage({f"species.wolf.{key}": 2})
    Animal(sim, "rabbit", 60, 50, speed=0)
    wolf = Animal(sim, "wolf", 50, 50, hunger=50, speed=0)
    assert wolf.states(71) == ["ChasingPrey"] * 20 + ["LookingForFood"] * 50 + ["ChasingPrey"]


def test_sense_every_delays_the_alarm_by_up_to_k_steps():
    sim = stage({"species.rabbit.sense_every": 5})
    sim.spawn("rabbit", 50, x=50, y=50)
    Animal(sim, "wolf", 55, 50)
    fleeing = [sim.step() or (sim.animals.to_pandas().state == "Fleeing").sum() for _ in range(6)]
    assert fleeing == [10, 20, 30, 40, 50, 50]


def test_one_that_senses_rarely_still_tracks_the_prey_that_it_is_chasing():
    sim = stage({"species.wolf.sense_every": 50})
    rabbit, wolf = Animal(sim, "rabbit", 55, 50, speed=0), Animal(sim, "wolf", 50, 50, hunger=50, speed=1)
    step_until(sim, lambda: wolf.state == "ChasingPrey")
    rabbit.set(x=wolf.x, y=wolf.y + 1.2)
    assert step_until(sim, lambda: not rabbit.alive) == 2


def test_a_food_memory_leads_back_to_a_bush_and_is_dropped_when_that_is_bare():
    sim = stage({"species.rabbit.food_memory": 2, "food.bushes.growth": [0, 0]}, bushes=[(20, 20)])
    rabbit = Animal(sim, "rabbit", 20, 20, hunger=40, thirst_rate=0)
    step_until(sim, lambda: rabbit.state != "Eating")
    rabbit.set(x=80, y=20, hunger=40)
    assert step_until(sim, lambda: rabbit.state == "Eating") == pytest.approx(199, abs=1)
    with sim.bushes.edit("berries") as berries:
        berries[:] = 0
    sim.step(2)
    assert np.isnan(rabbit.food_memory).all()


@pytest.mark.parametrize(("age", "value"), [(0, 10), (10, 30), (99, 50)])
def test_a_carcass_may_be_worth_more_with_age(age, value):
    sim = stage({"species.rabbit.newborn_carcass_share": 0.2})
    Animal(sim, "rabbit", 50, 50, age=age, thirst=99.99)
    sim.step()
    assert sim.carcasses["value"][0] == pytest.approx(value, abs=0.25)


def test_wide_gaussian_mutations_do_not_gather_on_the_bounds():
    wide = {"mutation_rate": 1, "mutation": "gaussian", "mutation_sd": 2}
    young, _ = litters({"species.rabbit": wide})
    assert len(np.unique(young["vision"])) > 0.98 * len(young["vision"]) > 100
