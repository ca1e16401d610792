"""What a wildlife scenario takes, refuses and warns of."""

import pickle
import re

import numpy as np
import pytest

import ecosim


def island(changes):
    return ecosim.scenario("island").replace(changes)


def test_the_island_survives_being_written_out(tmp_path):
    scenario = ecosim.scenario("island")
    (tmp_path / "island.toml").write_text(scenario.to_toml(), encoding="utf-8")
    assert ecosim.scenario(tmp_path / "island.toml") == scenario == pickle.loads(pickle.dumps(scenario))
    assert scenario.species["moose"].breeding.gestation == 235 * 86400
    assert "rules" not in scenario.to_dict()


@pytest.mark.parametrize(
    ("key", "value", "words"),
    [
        ("rules.eat_rate", 3, "rules: unknown key; it belongs to the thesis model"),
        ("species.wolf.reach", 3, "species.wolf.reach: unknown key; it belongs to the thesis model"),
        ("model", "wildlive", "did you mean 'wildlife'"),
        ("species.wolf.breeding.gestation", 63, "needs its unit"),
        ("species.wolf.mortality.winter", "0.1", "must be a rate; write 0.1 / year"),
        ("species.wolf.mortality.winter", "-1 / year", "cannot be negative"),
        ("species.wolf.breeding.chance", 80, "must be from 0 to 1"),
        ("species.wolf.breeding.rate", "1 / year", "give `chance` with `seasons`, or `rate`"),
        ("species.wolf.breeding.seasons", [["12-01", "02-01"], ["02-01", "03-01"]], "overlap"),
        ("species.wolf.breeding.seasons", [["02-30", "03-01"]], "must be a month and a day"),
        ("dt", "2 days", "interval: must be dt = 2 days or a multiple of it, not 1 day"),
        ("species.wolf.movement.kind", "resource", "length: has no effect"),
        ("species.wolf.hunts.mose", {"radius": "1 km", "search": 0, "meal": 0}, "did you mean 'moose'"),
        ("species.wolf.hunts.moose.meal", None, "is required, since the species has `energy`"),
        ("species.moose.energy.grazes.brows", 0, "did you mean 'browse'"),
        ("species.moose.mass", None, "species.moose.mass is not set"),
        ("species.wolf.mass", "need * day * kg / MJ", "computed in that order"),
        ("species.wolf.age", "mass / kg * day", "until it has its age"),
        ("species.wolf.groups.radius", None, "is required with `joining`"),
        ("species.wolf.groups.max_size", 3, "start_size: is more than max_size"),
        ("species.wolf.groups.leaving", "step_length / km / day", "only `selection` knows"),
        ("species.wolf.groups.leaving", "crosses(road) / day", "later stages have crossed"),
        ("species.wolf.movement.selection", "crosses(road)", "must be the name of a layer"),
        ("species.fox", {"like": "rabbit"}, "must be another species of this scenario"),
        ("processes.flee", {"steer": [1, 0]}, "movement.selection"),
        ("processes.pick", {"table": "bushes", "kill": "picked"}, "the wildlife model has no bushes"),
        ("layers.lush", {"value": "browse > 0"}, "cannot follow forage"),
        ("columns.mass", {}, "is a built-in column's name"),
    ],
)
def test_what_cannot_work_is_refused_by_its_key(key, value, words):
    with pytest.raises(ecosim.ScenarioError, match=re.escape(words)):
        island({key: value})


def test_a_season_must_be_as_long_as_a_step():
    weekly = {"dt": "7 days", **{f"species.{name}.movement.interval": None for name in ("moose", "wolf")}}
    island(weekly | {"species.wolf.breeding.seasons": ["02-10", "02-16"]})
    with pytest.raises(
        ecosim.ScenarioError, match=r"wolf\.breeding\.seasons: .* shorter than a step of 7 days"
    ):
        island(weekly | {"species.wolf.breeding.seasons": ["02-10", "02-15"]})


def test_a_forgotten_model_key_is_named():
    with pytest.raises(ecosim.ScenarioError, match=r'species\.elk\.mass: .* model = "wildlife"'):
        ecosim.scenario({"dt": "1 day", "species": {"elk": {"mass": "200 kg"}}})


def test_each_model_leaves_the_names_of_the_others_columns_free():
    thesis = ecosim.Simulation({"base": "testing-ground", "columns": {"mass": {}, "crossings": {}}}, seed=1)
    wild = ecosim.Simulation(island({"columns.hunger": {}, "columns.aim": {}}), seed=1)
    assert {"mass", "crossings"} <= set(thesis.animals.to_pandas())
    assert {"hunger", "aim"} <= set(wild.animals.to_pandas())


def test_a_species_inherits_only_by_like_and_a_removed_one_is_not_hunted():
    scenario = island({"species.bear": {}, "species.moose": None})
    assert scenario.species["wolf"].hunts == {}
    assert (scenario.species["bear"].model, scenario.species["bear"].energy) == ("bear", None)
    elk = island({"species.elk": {"like": "moose"}}).species["elk"]
    assert (elk.count, elk.energy) == (0, island({}).species["moose"].energy)


def test_the_world_is_flat_and_open_unless_it_asks_for_more():
    plain = ecosim.Simulation({"model": "wildlife", "world": {"size": "20 km"}}, seed=1).terrain
    assert (plain.cell_size, plain.ground.max(), plain.cover.max()) == (40, 0, 0)
    assert np.ptp(plain.height) < 0.05
    wet = {"size": "2 km", "water": 0.1}
    assert ecosim.Simulation({"model": "wildlife", "world": wet}, seed=1).terrain.has_water


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"species.wolf.movement.length.scale": "40 km"}, "wolf.movement.length: .* longer than the map"),
        ({"species.wolf.movement.length.scale": "age / day * km"}, "longer than the map"),
        ({"species.moose.movement.length.scale": "0.01 m"}, "32-bit places"),
        (
            {"species.moose.energy.grazes.browse": "need * browse / (browse + MJ / ha)"},
            "below `need` in every month",
        ),
        ({"species.moose.energy.grazes.browse": "1.5 * need * during('04-01', '09-30')"}, "over the year"),
        ({"forage.browse.capacity": "100 * MJ / ha"}, "moose.energy.grazes: even on the richest patch"),
        ({"species.moose.energy.grazes": None}, "neither grazes nor hunts"),
        ({"species.moose.breeding.radius": None}, "moose.breeding: a female mates only within her group"),
        (
            {"species.wolf.groups.leaving": None, "species.wolf.groups.joining": None},
            "none will breed but the founders",
        ),
        ({"species.wolf.breeding.gestation": "10 hours"}, "rounded to whole steps"),
        ({"species.wolf.groups.settling": None}, "no group ever settles"),
        (
            {
                "dt": "6 hours",
                "layers.road.value": "x < km",
                "species.wolf.mortality.road": "0.1 * crossed(road) / dt",
            },
            "counts several times",
        ),
        ({"species.wolf.breeding.radius": "1 km"}, "radius has no effect"),
        ({"species.moose.groups.spacing": "1 km"}, "`settling` is not set"),
        ({"world.hill_size": 900}, "`relief` is 0"),
    ],
)
def test_a_trap_is_named_before_the_run(changes, words):
    with pytest.warns(ecosim.ScenarioWarning, match=words):
        ecosim.Simulation(island(changes), seed=1)


def test_a_grazer_that_eats_more_when_it_is_thin_draws_no_warning():
    sim = ecosim.Simulation(
        island({"species.moose.energy.grazes.browse": "3 * need * (1 - condition)"}), seed=1
    )
    sim.step(200)
    assert sim.counts()["moose"] > 800
