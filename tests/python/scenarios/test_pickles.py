import pickle

import pytest

import ecosim


def pickled_without(section, name):
    """As a release that had no such key would have pickled it."""
    older = section.model_copy()
    del older.__dict__[name]
    return pickle.dumps(older)


@pytest.mark.parametrize("name", ["dt", "rules", "bees", "hives", "interventions"])
def test_a_scenario_that_lacks_a_newer_key_gets_its_default(name):
    scenario = ecosim.scenario({"species.rabbit.count": 5, "world.size": 40})
    loaded = pickle.loads(pickled_without(scenario, name))
    assert (loaded, hash(loaded), loaded.to_toml()) == (scenario, hash(scenario), scenario.to_toml())


def test_a_section_that_lacks_a_newer_key_keeps_its_others():
    rules = ecosim.scenario("forest").replace({"rules.drink_rate": 3, "rules.eat_rate": 2}).rules
    loaded = pickle.loads(pickled_without(rules, "drink_rate"))
    assert (loaded.drink_rate, loaded.eat_rate) == (10, 2)
