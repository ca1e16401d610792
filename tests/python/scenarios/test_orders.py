"""Tables whose order changes a run make another scenario when they are reordered."""

import pytest

import ecosim

GENE = {"values": [0, 1], "range": [0, 1]}
HERITABLE = GENE | {"heritable": True}
TABLES = {
    "hives": {"near": {"bees": 5}, "far": {"bees": 9}},
    "plants": {"dandelion": {"count": 3}, "bramble": {"count": 4}},
    "columns": {"bold": HERITABLE, "tame": HERITABLE},
    "species.rabbit.markers": {"tint": GENE, "spot": GENE},
}


def both_ways(key, table):
    ground = ecosim.scenario("testing-ground").replace({"species.rabbit.count": 30, "duration": 1})
    return [ground.replace({key: entries}) for entries in (table, dict(reversed(table.items())))]


@pytest.mark.parametrize("key", TABLES)
def test_scenarios_that_differ_in_an_order_are_not_equal(key):
    first, second = both_ways(key, TABLES[key])
    assert first.to_dict() == second.to_dict()
    assert first != second


@pytest.mark.parametrize("key", TABLES)
def test_a_sweep_does_not_go_on_in_another_order(key, tmp_path):
    first, second = both_ways(key, TABLES[key])
    options = {"seed": 1, "out": tmp_path / "sweep", "max_wall": 0}
    for _ in range(2):
        ecosim.sweep(first, **options)
    with pytest.raises(ecosim.OutputExistsError, match=f"the order of the {key.split('.')[-1]}"):
        ecosim.sweep(second, **options)


def test_the_order_of_columns_that_are_not_inherited_does_not_count():
    first, second = both_ways("columns", {"seen": {}, "fed": {}})
    assert first == second
    assert ecosim.Simulation(first, seed=1).digest() == ecosim.Simulation(second, seed=1).digest()
