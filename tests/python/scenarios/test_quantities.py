"""Quantities in keys."""

import pickle
import tomllib

import pytest

import ecosim
from ecosim._base import units
from ecosim.scenarios.quantities import steps_along
from ecosim.scenarios.reference import key_unit, keys
from ecosim.scenarios.toml_text import unit_of

SMALL = ecosim.scenario("testing-ground")
NO_DIMENSION = ("", "degrees", "steps", "µl", "mol/l", "J/µmol")
FORMULAS = ("layers.NAME.distance_to", "layers.NAME.decay", "processes.NAME.rate")
MEASURED = [
    key for key, field in keys().items() if unit_of(field) not in NO_DIMENSION and key not in FORMULAS
]


def faults(key, value):
    """What a section says against one of its keys, and the value as its type gets it."""
    *_, (section, name, _) = steps_along(ecosim.Scenario, key)
    try:
        section.model_validate({name: value})
    except ValueError as error:
        return [
            fault["msg"]
            for fault in error.errors()
            if name in (*fault["loc"], fault.get("ctx", {}).get("key"))
        ]
    return []


@pytest.mark.parametrize("key", MEASURED)
def test_every_key_with_a_dimension_takes_a_quantity_of_it(key):
    symbol = unit_of(keys()[key])
    own = f"7 {symbol.removeprefix('1')}"
    assert key_unit(key).read(own) == 7
    assert str(units.unit(symbol)[1]) in faults(key, "7 kg kg")[0]
    if not key_unit(key).required:
        assert faults(key, own) == faults(key, 7)


def test_quantities_make_the_same_scenario_and_the_same_bits():
    def changes(*values):
        names = ("dt", "duration", "world.size", "world.trees", "food.grass.walk", "food.carrots.rate")
        names += ("species.wolf.genes.speed", "bees.brood_days", "interventions")
        return SMALL.replace(dict(zip(names, values, strict=True)))

    def events(at, idle, width, far):
        ground = {"to": "bare", "path": [[0, 0], [far, far]], "width": width}
        return [{"at": at, "set": {"rules.idle_time": idle}, "ground": ground}]

    gene, gene_in_words = {"values": [5], "range": [1, 10]}, {"values": "18 km/h", "range": [1, "36 km/h"]}
    numbers = changes(0.1, 60, 60, 20, [1.1, 4], 0.1, gene, [3, 7, 12], events(6, 0.7, 2.3, 30))
    words = changes(
        *("100 ms", "1 min", "0.06 km", "2000 / km²", ["1100 ms", 4], "6 per minute", gene_in_words),
        *(["72 h", "1 week", 12], events("0.1 min", "700 ms", "230 cm", "0.03 km")),
    )
    assert words == numbers
    assert words.to_toml() == numbers.to_toml()
    first, second = (ecosim.Simulation(scenario, seed=1) for scenario in (words, numbers))
    first.run()
    second.run()
    assert first.digest() == second.digest()


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"duration": "250 m"}, "duration: must be a time, but '250 m' is a length"),
        ({"species.wolf.genes.speed.values": [5, "1 h"]}, "species.wolf.genes.speed: must be a speed"),
        ({"species.wolf.count": "5 m"}, "species.wolf.count: must be a number"),
        ({"bees.brood_days": ["1 h", 6, 12]}, "bees.brood_days: must be a whole number"),
        ({"rules.shortest_leg": 5}, "rules.shortest_leg: needs its unit, as in '5 m'"),
        (
            {"interventions": [{"at": 1, "set": {"rules.idle_time": "1 m"}}]},
            r"\[0\].set: rules.idle_time: must",
        ),
        ({"interventions": [{"at": 1, "set": {"rules.shortest_leg": 1}}]}, "shortest_leg: needs its unit"),
    ],
)
def test_a_refusal_names_the_key(changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        SMALL.replace(changes)


def test_a_key_that_needs_its_unit_survives_every_way_of_keeping_it(tmp_path):
    later = [{"at": 1, "set": {"rules.shortest_leg": "2 m"}}]
    scenario = SMALL.replace({"rules.shortest_leg": "110 cm", "interventions": later})
    assert scenario.rules.shortest_leg == 1.1
    assert (
        ecosim.scenario(scenario.to_dict()) == ecosim.scenario(tomllib.loads(scenario.to_toml())) == scenario
    )
    assert pickle.loads(pickle.dumps(scenario)) == scenario.replace({}) == scenario
    sim = ecosim.Simulation(scenario, seed=1)
    change = ecosim.every(
        lambda sim: sim.set({"rules.shortest_leg": "3 m", "rules.idle_time": "1 min"}), seconds=2
    )
    sim.run(seconds=3, out=tmp_path / "run.h5", hooks=change).close()
    sim.save(tmp_path / "saved.h5")
    assert ecosim.Simulation.load(tmp_path / "saved.h5").scenario == sim.scenario
    with ecosim.open(tmp_path / "run.h5") as run:
        assert [run.frame(time=time).scenario.rules.shortest_leg for time in (0, 1, 3)] == [1.1, 2, 3]
        assert run.changes["detail"].iloc[-1] == {"rules.shortest_leg": "3 m", "rules.idle_time": 60}
