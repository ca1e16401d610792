"""Each trap is told by its key, its remedy silences it, and sound scenarios draw no word."""

import re
import warnings
from contextlib import contextmanager

import numpy as np
import pytest
from worlds import BLOCKED, GRASS, WATER, Animal, meadow, stage, step_until

import ecosim

DYNAMIC = ecosim.scenario("dynamic")
RABBIT, WOLF = "species.rabbit", "species.wolf"


@contextmanager
def told():
    messages = []
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield messages
    assert {(w.category, w.filename) for w in caught} <= {(ecosim.ScenarioWarning, __file__)}
    messages += [str(w.message) for w in caught]


def start(*layers, base=DYNAMIC):
    with told() as messages:
        ecosim.Simulation(
            base.replace({k: v for layer in layers for k, v in layer.items()}), seed=1, threads=1
        )
    return messages


def gene(name, value, species=RABBIT):
    return {f"{species}.genes.{name}": {"values": [value], "range": [value, value]}}


def keys_of(messages):
    return [message.partition(":")[0] for message in messages]


# The changes, the key that the one warning names, and the remedy that it offers.
TRAPS = [
    ({"dt": 0.3}, f"{WOLF}.reach", {"dt": 0.24}),
    ({f"{WOLF}.reach": 0, f"{RABBIT}.reach": 0}, f"{WOLF}.reach", {f"{WOLF}.reach": 1}),
    (gene("vision", 1), f"{RABBIT}.genes.vision", {"dt": 0.071}),
    (gene("vision", 0), f"{RABBIT}.genes.vision", gene("vision", 5)),
    ({f"{RABBIT}.sense_every": 50}, f"{RABBIT}.sense_every", {"dt": 0.04}),
    ({f"{WOLF}.pause": 0.04}, f"{WOLF}.pause", {"dt": 0.08}),
    (gene("thirst_rate", 0), f"{RABBIT}.genes.thirst_rate", {f"{RABBIT}.newborn_thirst": 0}),
    (gene("hunger_rate", 0, WOLF), f"{WOLF}.genes.hunger_rate", {f"{WOLF}.newborn_hunger": 0}),
    (gene("gestation", 0), f"{RABBIT}.genes.gestation", {RABBIT: {"newborn_hunger": 0, "newborn_thirst": 0}}),
    ({"rules.pregnancy_factor": 0}, "rules.pregnancy_factor", {"rules.pregnancy_factor": 1}),
    ({f"{RABBIT}.newborn_hunger": 100}, f"{RABBIT}.newborn_hunger", {f"{RABBIT}.newborn_hunger": 50}),
    ({f"{RABBIT}.lifespan": 20}, f"{RABBIT}.lifespan", {f"{RABBIT}.lifespan": 30}),
    (gene("hunger_threshold", 0), f"{RABBIT}.genes.hunger_threshold", gene("hunger_threshold", 5)),
    (gene("thirst_threshold", 100), f"{RABBIT}.genes.thirst_threshold", gene("thirst_threshold", 90)),
    ({"rules.drink_rate": 0.3}, "rules.drink_rate", {"rules.drink_rate": 1}),
    ({"rules.eat_rate": 0.1}, "rules.eat_rate", {"rules.eat_rate": 1}),
    ({"rules.sprint_factor": 0}, "rules.sprint_factor", {"rules.sprint_factor": 1}),
    (
        gene("hunger_rate", 0) | {f"{RABBIT}.newborn_hunger": 0},
        f"{RABBIT}.genes.hunger_rate",
        {"rules.sprint_cost": 0},
    ),
    ({f"{WOLF}.eats": ["wolf"]}, f"{WOLF}.eats", {f"{WOLF}.flees_own_kind": False}),
    (
        {f"{WOLF}.eats": ["bear"], "species.bear.eats": ["wolf"]},
        f"{WOLF}.eats",
        {f"{WOLF}.flight_distance": 0, "species.bear.flight_distance": 0},
    ),
    (
        {"food.bushes.pollinator_dependence": 0.5},
        "food.bushes.pollinator_dependence",
        {"hives.none.count": 0},
    ),
    (
        {"food.grass.capacity": 0.2, "food.grass.interval": 500},
        "food.grass.interval",
        {"food.grass.interval": 50},
    ),
    ({"world.cell_size": 30}, "world.boulders", {"world.boulders_block": False}),
    (gene("vision", 2000), f"{RABBIT}.genes.vision", {"rules.shortest_leg": "5 m"}),
    ({"rules.flee_lookahead": 2000}, "rules.flee_lookahead", {"rules.flee_lookahead": 10}),
    # 32-bit sums
    (
        gene("speed", 0.01) | gene("thirst_rate", 0) | {f"{RABBIT}.newborn_thirst": 0},
        f"{RABBIT}.genes.speed",
        gene("speed", 1),
    ),
    ({f"{RABBIT}.endurance": 0.001}, f"{RABBIT}.endurance", {f"{RABBIT}.endurance": 1}),
    ({"rules.sprint_cost": 1e-5}, "rules.sprint_cost", {"rules.sprint_cost": 0}),
    ({f"{RABBIT}.agility": 1e-5}, f"{RABBIT}.agility", {f"{RABBIT}.agility": 1}),
    (
        {"food.bushes.capacity": 1e8, "food.bushes.start": 1e8},
        "food.bushes.capacity",
        {"food.bushes.start": 9},
    ),
    ({"food.grass.capacity": 1e6}, "food.grass.capacity", {"food.grass.capacity": None}),
    (
        {"food.grass.capacity": 1, "food.grass.regrowth": 1e-8},
        "food.grass.regrowth",
        {"food.grass.regrowth": 0},
    ),
]
BEE_TRAPS = [
    ({"dt": 1}, "plants.dandelion.handling", {"dt": 0.54}),
    ({"dt": 4, "bees.time_scale": 1}, "bees.sight", {"dt": 3}),
    ({"plants.dandelion.refill": 20}, "plants.dandelion.refill", {"plants.dandelion.refill": 200}),
    ({"bees.bush.blossom_life": 20}, "bees.bush.blossom_life", {"bees.bush.blossom_life": 400}),
    ({"bees.bush.refill": 1e6, "bees.time_scale": 1}, "bees.bush.refill", {"bees.time_scale": 10}),
    (
        {"bees.bush.blossom_life": 2e6, "bees.time_scale": 1},
        "bees.bush.blossom_life",
        {"bees.time_scale": 10},
    ),
    ({"plants.dandelion.blossoms": 1e8}, "plants.dandelion.blossoms", {"plants.dandelion.blossoms": 1e4}),
]


@pytest.mark.parametrize(("changes", "key", "remedy"), TRAPS)
def test_a_trap_is_told_by_its_key_until_it_is_mended(changes, key, remedy):
    assert keys_of(start(changes)) == [key]
    assert start(changes, remedy) == []


@pytest.mark.parametrize(("changes", "key", "remedy"), BEE_TRAPS)
def test_likewise_for_bees(changes, key, remedy):
    base = ecosim.scenario("pollination").replace({f"{RABBIT}.count": 0, f"{WOLF}.count": 0})
    assert keys_of(start(changes, base=base)) == [key]
    assert start(changes, remedy, base=base) == []


@pytest.mark.parametrize("preset", ecosim.presets())
def test_no_preset_warns(preset):
    with told() as messages:
        for seed in range(10):
            ecosim.Simulation(preset, seed=seed, threads=1)
    assert messages == []


@pytest.mark.parametrize("dt", [0.001, 0.5, 2, 10])
def test_the_step_that_a_warning_offers_draws_no_warning(dt):
    offered = re.search(r"use a dt of ([\d.]+)", start({"dt": dt})[0])[1]
    assert start({"dt": float(offered)}) == []


def test_rounding_does_not_ask_for_a_step_that_would_lose_kills():
    slow = gene("thirst_rate", 4e-4) | {f"{RABBIT}.newborn_thirst": 0}
    assert "use a dt" not in "".join(start(slow))
    assert "raise it" in start(slow)[0]
    assert "use a dt of 0.48" in start(slow, {f"{WOLF}.count": 0, "species.bear.count": 0})[0]


@pytest.mark.parametrize(("length", "warns"), [(200, False), (2000, True)])
def test_far_water_is_told_where_most_would_die_of_thirst(length, warns):
    ground = np.full((length // 10,) * 2, GRASS)
    ground[:, 0] = WATER
    keys = {"world": {"ground": ground, "cell_size": 10}, "species.deer": {"count": 200, "litter_size": 0}}
    with told() as messages:
        sim = ecosim.Simulation(keys, seed=1, threads=1)
    sim.step(3600)
    assert keys_of(messages) == ["species.deer.genes.thirst_rate"] * warns
    assert (sim.counts()["deer"] < 100) == warns


def test_a_change_is_told_once_also_in_a_fork():
    sim = ecosim.Simulation(DYNAMIC, seed=1)
    with told() as messages:
        sim.set({f"{WOLF}.eats": ["wolf"]})
        sim.set({f"{WOLF}.pause": 1})
        sim.fork().set({f"{WOLF}.pause": 2})
    assert keys_of(messages) == [f"{WOLF}.eats"]


def test_a_species_is_judged_when_it_arrives():
    sim = stage({f"{WOLF}.eats": ["wolf"]})
    sim.spawn("rabbit")
    with pytest.warns(ecosim.ScenarioWarning, match="own kind"):
        sim.spawn("wolf")


def test_an_intervention_is_judged_when_it_happens():
    sim = stage({"interventions": [{"at": 1, "set": {"rules.drink_rate": 0}}], f"{RABBIT}.count": 1})
    sim.step(9)
    with pytest.warns(ecosim.ScenarioWarning, match="rules.drink_rate"):
        sim.step()


def test_a_pen_is_told_but_a_drought_is_meant():
    sim = stage({f"{RABBIT}.count": 20})
    sim.set_ground("bare", where=meadow() == WATER)
    outside = np.ones((100, 100), bool)
    outside[30:35, 30:35] = False
    with told() as messages:
        sim.set_ground("blocked", where=outside)
    assert keys_of(messages) == [f"{RABBIT}.genes.vision"]
    assert (sim.terrain.ground == BLOCKED).sum() == 9975


def test_an_edit_of_the_heading_is_told_only_where_it_steers_nothing():
    sim = stage({"rules.wander_spread": 0})
    rabbit = Animal(sim, "rabbit", 50, 50, heading_x=0, heading_y=1)
    step_until(sim, lambda: rabbit.pace > 0)
    assert (rabbit.x, rabbit.y) == pytest.approx((50, 50.3))
    with pytest.warns(ecosim.ScenarioWarning, match="set_goals"):
        rabbit.set(heading_x=1, heading_y=0)
    sim.step()
    assert rabbit.x == pytest.approx(50)


def test_a_sweep_tells_a_trap_once():
    with pytest.warns(RuntimeWarning) as caught:
        ecosim.sweep("testing-ground", {"dt": [0.26, 0.28, 0.3]}, replicates=2, seconds=1, workers=0)
    assert len(caught) == 1
    assert "kills are lost" in str(caught[0].message)


@pytest.mark.parametrize("name", ["bushes", "bees"])
def test_an_absent_species_with_the_name_of_a_table_is_not_taken_for_present(name):
    with pytest.warns(ecosim.ScenarioWarning, match=name):
        sim = ecosim.Simulation({"base": "pollination", f"species.{name}": {"like": "deer", "count": 0}})
    assert sim.counts()[name] == 0


def test_a_generated_world_with_no_water_names_its_own_key():
    assert keys_of(start({"world.water": 0, "world.rivers": 0})) == ["world.water"]
