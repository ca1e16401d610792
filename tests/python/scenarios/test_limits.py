"""Input that is too large, too deep or misplaced gets one short message that names the cause."""

import functools
import io

import numpy as np
import pytest

import ecosim
from ecosim.cli import main
from ecosim.cli.options import parse_settings

BASE = {"base": "testing-ground"}


def containing_itself(key):
    values = dict(BASE)
    values[key] = values
    return values


def refusal(call, *arguments):
    with pytest.raises(ecosim.ScenarioError) as caught:
        call(*arguments)
    assert len(str(caught.value)) < 1000
    return str(caught.value)


DICTS = {
    "rules.rules.rules: is nested more than 32": containing_itself("rules"),
    "chain of bases can be 100 long": containing_itself("base"),
    "a.a.a: is nested more than 32": {"a." * 3000 + "b": 1},
    "x: is nested": {"x": functools.reduce(lambda inner, _: [inner], range(5000), [])},
    "x: holds more than 10,000,000": {"x": range(10**30)},
    "y: holds more than 10,000,000": {"y": [[[0] * 1000] * 1000] * 1000},
    "z: holds more than 10,000,000": {"z": np.broadcast_to(0, 10**12)},
    "dt: is too large a number: about 1e5000": {"dt": 10**5000},
    "64 at most, not 5004": {f"species.s{i}.like": f"s{i + 1}" for i in range(5000)},
    "dt: must be a number, not 'xxx": {"dt": "x" * 10**6},
    "xxx: unknown key": {"x" * 10**6: 1},
    "base: species must be a table": {"base": {"species": 3}, "species.wolf.count": 1},
    "base: must be one preset's name": {"base": ["dynamic", "stable"]},
    "the preset is 'dynamic'": {"base": "dynamic.toml"},
    "is a folder": {"base": "."},
    "no scenario file": {"base": "~old.toml"},
    "did you mean 'genes.speed'": {"species.wolf.speed": 5},
    "did you mean 'species.wolf'": {"wolf.count": 5},
    "did you mean 'food.bushes'": {"bushes.count": 5},
    "--seed": {"seed": 5},
    "must be a whole number, not 2.5": {"species.wolf.count": 2.5},
    "must be a colour": {"species.wolf.color": "red"},
    "several names go in a list": {"species.wolf.eats": "rabbit, deer"},
    "is a built-in column's name": {"columns.x.unit": "m"},
}
TEXTS = {
    "a value is nested": "x=" + "[" * 5000 + "]" * 5000,
    "x: is nested": "x=" + "[" * 40 + "]" * 40,
    "a key is nested": "x={" + "a." * 10**5 + "b=1}",
    "thousands of digits": "x=" + "9" * 5000,
    "too large a number": "x=0x" + "f" * 5000,
}


@pytest.mark.parametrize("cause", DICTS)
def test_a_dict_is_refused_with_its_cause(cause):
    assert cause in refusal(ecosim.scenario, BASE | DICTS[cause])


@pytest.mark.parametrize("cause", TEXTS)
def test_a_file_and_a_setting_are_refused_with_their_cause(cause, tmp_path):
    (tmp_path / "a.toml").write_text(TEXTS[cause])
    assert cause in refusal(ecosim.scenario, tmp_path / "a.toml")
    assert cause in refusal(parse_settings, [TEXTS[cause]])


def test_a_huge_file_and_a_run_file_are_not_parsed(tmp_path):
    with (tmp_path / "a.toml").open("wb") as file:
        file.truncate(32_000_001)
    assert "32 MB at most" in refusal(ecosim.scenario, tmp_path / "a.toml")
    ecosim.Simulation(BASE, seed=1).save(tmp_path / "a.h5")
    assert "is an HDF5 file" in refusal(ecosim.scenario, tmp_path / "a.h5")


def test_the_longest_chain_of_bases_loads():
    chain = functools.reduce(lambda below, _: {"base": below}, range(100), "testing-ground")
    assert ecosim.scenario(chain).species == ecosim.scenario(BASE).species


def test_a_setting_stays_text_or_says_how_to_write_a_list():
    assert parse_settings(["description=2020", "columns.a.unit=[kg]"]) == {
        "description": "2020",
        "columns.a.unit": "[kg]",
    }
    assert "write a list as" in refusal(parse_settings, ["species.wolf.eats=[rabbit,deer]"])


def test_a_species_that_hides_the_bushes_gets_a_warning():
    with pytest.warns(ecosim.ScenarioWarning, match="species.bushes: `spawn` and `kill`"):
        ecosim.scenario(BASE | {"species.bushes.like": "deer"})


def test_a_species_may_be_named_like_a_raster():
    scenario = ecosim.scenario(
        BASE | {"species.ground": {"like": "deer", "genes.speed.values": np.array([4.0])}}
    )
    assert scenario.species["ground"].genes.speed.values == (4,)


@pytest.mark.parametrize("huge", [10**5000, "x" * 10**6], ids=["number", "text"])
def test_a_huge_argument_gets_a_short_message(huge):
    sim = ecosim.Simulation(BASE, seed=1)
    for call in (sim.step, sim.spawn, sim.kill, sim.animals.__getitem__, ecosim.scenario):
        refusal(call, huge)
    refusal(sim.log, "a", huge)
    refusal(sim.log, huge, 1)
    refusal(sim.terrain.walkable, huge, 1)
    refusal(sim.animals.nearest, [[huge, 1]])


def test_a_line_that_is_no_toml_is_shown_with_what_cannot_be_seen(tmp_path):
    (tmp_path / "a.toml").write_text('base = "dynamic"\ndt =\xa01\n', "utf-8")
    assert refusal(ecosim.scenario, tmp_path / "a.toml").endswith(r"'dt =\xa01'")


def test_a_scenario_is_printed_in_an_ascii_locale(monkeypatch):
    monkeypatch.setattr("sys.stdout", out := io.TextIOWrapper(io.BytesIO(), "ascii"))
    with pytest.raises(SystemExit, match="0"):
        main(["scenario", "testing-ground", "--set", "description=Étang"])
    out.flush()
    assert "Étang" in out.buffer.getvalue().decode()
