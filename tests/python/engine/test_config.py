"""The scenario's keys and C's parameters are one list."""

import pytest
from steered import BEES, small

import ecosim
from ecosim._base import _native
from ecosim._base._native import lib
from ecosim.engine.config import NativeConfig
from ecosim.scenarios.parameters import SECTIONS


def test_a_key_with_no_parameter_in_c_fails():
    class MoreRules(type(small().rules)):
        sleep_time: float = 3

    with pytest.raises(TypeError, match=r"\[rules\].*sleep_time"):
        NativeConfig(small().model_copy(update={"rules": MoreRules()}))


def test_a_parameter_with_no_key_fails(monkeypatch):
    monkeypatch.setitem(SECTIONS["species"], "sleep_time", SECTIONS["species"]["pause"])
    with pytest.raises(TypeError, match=r"\[species\].*sleep_time"):
        NativeConfig(small())


def test_c_holds_values_to_the_same_bounds_by_itself():
    scenario = small()
    unchecked = scenario.model_copy(
        update={"rules": scenario.rules.model_copy(update={"wander_spread": 181})}
    )
    with pytest.raises(ecosim.ScenarioError, match=r"rules\.wander_spread: must be from 0 to 180, not 181"):
        NativeConfig(unchecked)
    with pytest.raises(ecosim.ScenarioError, match=r"rules\.wander_spread: must be at most 180, not 181"):
        scenario.replace({"rules.wander_spread": 181})


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("dt", 0.2),
        ("species.wolf.food_memory", 1),
        ("food.grass.patch_size", 3),
        ("bees.brood_days", [1, 2, 1]),
    ],
)
def test_both_sides_refuse_a_start_only_parameter_midway(key, value):
    sim = ecosim.Simulation(small(**BEES), seed=1)
    with pytest.raises(ecosim.ScenarioError, match=f"{key}: only matters at the start"):
        sim.set({key: value})
    config = NativeConfig(sim.scenario.replace({key: value}))
    with sim._engine as handle, pytest.raises(ecosim.ScenarioError, match="only matters at the start"):
        _native.check(lib.es_sim_reconfigure(handle, config.pointer))


def test_a_description_or_the_name_of_a_cache_makes_no_column_special():
    columns = {"worms": {"meaning": "internal parasites", "default": 2}, "clearance": {"default": 3}}
    sim = ecosim.Simulation(small(columns=columns), seed=1)
    frame = sim.run(seconds=1).frame(index=-1)
    for table in (sim.animals.to_pandas(), frame.animals.to_pandas()):
        assert (set(table["worms"]), set(table["clearance"])) == ({2}, {3})
    assert "until" not in sim.animals.to_pandas()


def test_a_key_of_the_world_that_nothing_reads_fails():
    class MoreWorld(type(small().world)):
        snow_line: float = 3

    with pytest.raises(TypeError, match=r"\[world\].*snow_line"):
        NativeConfig(small().model_copy(update={"world": MoreWorld()}))


def test_a_field_of_the_landscape_with_no_key_fails(monkeypatch):
    scenario, fields = small(), [*_native.field_names("es_landscape"), "snow_line"]
    monkeypatch.setattr(_native, "field_names", lambda _: fields)
    with pytest.raises(TypeError, match=r"\[world\].*snow_line"):
        NativeConfig(scenario)


def test_a_refusal_gives_plain_numbers_and_advice_that_works():
    with pytest.raises(ecosim.ScenarioError, match=r"must be at most 1,000,000,000, not 2,000,000,000$"):
        small().replace({"duration": 2e9})
    with pytest.raises(ecosim.ScenarioError, match=r"must be at least 0\.000001, not -1$"):
        small().replace({"world.height_scale": -1})
    sim = ecosim.Simulation(small(**BEES), seed=1)
    with pytest.raises(ecosim.ScenarioError, match=r"use `spawn` or `kill`$"):
        sim.set({f"hives.{next(iter(sim.scenario.hives))}.count": 3})
