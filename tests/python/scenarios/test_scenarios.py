import math
import pickle
import tomllib

import numpy as np
import pytest

import ecosim

DYNAMIC = ecosim.scenario("dynamic")


@pytest.mark.parametrize(
    ("name", "side", "founders", "bushes", "carrots"),
    [
        ("dynamic", 750, [100, 100, 100, 100], 100, 100),
        ("forest", 200, [69, 10, 21, 4], 17, 81),
        ("plains", 3000, [1500, 700, 450, 250], 2000, 2000),
        ("testing-ground", 50, [6, 2, 1, 1], 4, 4),
    ],
)
def test_the_presets_are_the_scenes_of_the_thesis(name, side, founders, bushes, carrots):
    sim = ecosim.Simulation(name, seed=1)
    assert sim.terrain.size == (side, side)
    assert sim.counts() == dict(zip(("rabbit", "deer", "wolf", "bear"), founders, strict=True))
    assert (len(sim.bushes), len(sim.carrots)) == (bushes, carrots)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"species.wolf.cuont": 5}, "species.wolf.cuont: unknown key; did you mean 'count'"),
        ({"wrold.size": 5}, "wrold: unknown key; did you mean 'world'"),
        (
            {"species.wolf.genes.sped.values": [3]},
            "species.wolf.genes.sped: unknown key; did you mean 'speed'",
        ),
        ({"species.wolf.cuont": None}, "species.wolf.cuont: unknown key"),
        ({"species.wolff.count": 5}, "species.wolff: unknown species .*did you mean 'wolf'"),
        ({"species.wolf.count": -1}, "species.wolf.count: must be at least 0, not -1"),
        ({"species.wolf.count": 2.5}, "species.wolf.count: .*whole number.*2.5"),
        ({"species.wolf.count": True}, "species.wolf.count: must be a number, not True"),
        ({"species.wolf.count": "5"}, "species.wolf.count: must be a number, not '5'"),
        ({"species.wolf.count": 10**7}, "species.wolf.count: .*max_animals"),
        ({"dt": math.nan}, "dt: must be a number, not NaN"),
        ({"dt": 0}, "dt: must be"),
        ({"dt": 11}, "dt: must be at most 10"),
        ({"species.wolf.water_memory": 17}, "species.wolf.water_memory: .*16"),
        ({"species.wolf.sense_every": 0}, "species.wolf.sense_every: .*1"),
        ({"world.slope_limit": 91}, "world.slope_limit: .*90"),
        ({"food.bushes.capacity": math.inf}, "food.bushes.capacity: .*inf"),
        ({"species.deer.genes.speed.values": [2, math.nan]}, "species.deer.genes.speed.values: .*NaN"),
        ({"species.deer.genes.speed.values": []}, "species.deer.genes.speed.values: "),
        ({"species.deer.genes.speed.values": [9]}, r"species.deer.genes.speed.values: .* within \[1, 4\]"),
        (
            {"species.deer.genes.speed.range": [4, 1]},
            r"species.deer.genes.speed.range: must be \[low, high\]",
        ),
        ({"species.deer.genes.speed.range": [-1, 4]}, "species.deer.genes.speed.range: must be from 0"),
        ({"species.deer.genes.speed": 3}, "species.deer.genes.speed: must be a table"),
        ({"species.wolf.eats": ["rabit"]}, "species.wolf.eats: unknown .* 'rabit'; did you mean 'rabbit'"),
        ({"species.wolf.eats": ["carcass"]}, "species.wolf.scavenges: must say whose"),
        ({"species.fox.like": "wlof"}, "species.fox.like: .*did you mean 'wolf'"),
        ({"species.a.like": "b", "species.b.like": "a"}, "like each other"),
        ({"species.grass.like": "deer"}, "species.grass: the name"),
        ({"species.deer.markers.hunger.values": [1]}, "species.deer.markers.hunger: "),
        ({"species.deer": 5}, "species.deer: must be a table"),
        ({"species": {f"s{i}": {"like": "deer"} for i in range(61)}}, "species: there can be 64"),
        ({"founders": "set"}, "founders: must be 'sets' or 'single'"),
        ({"world.window": [0, 0, 5, 5]}, "world.window: applies to a raster"),
        ({"world.elevation": [1, 2]}, "world.elevation: must be a file name or a 2-D array"),
    ],
)
def test_a_bad_value_gets_one_message_that_names_its_key(changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message) as caught:
        DYNAMIC.replace(changes)
    assert isinstance(caught.value, ValueError)
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"world.water": 1}, "world.water: .*no land"),
        ({"world.water_level": 99}, "world.water_level: .*no land"),
        ({"world.size": 1e7}, "world.size: too large for memory"),
        ({"world.size": [40_000, 10]}, "world.size: .*32,768 a side"),
        ({"max_animals": 10**9, "species.deer.count": 9 * 10**8}, "species.deer.count: too large for memory"),
    ],
)
def test_an_impossible_world_is_refused_by_its_key(changes, message):
    with pytest.raises(ecosim.ScenarioError, match=message):
        ecosim.Simulation(DYNAMIC.replace(changes))


@pytest.mark.parametrize(
    "options", [{"seed": -1}, {"seed": 1.5}, {"seed": 2**64}, {"threads": 0}, {"threads": "2"}]
)
def test_a_bad_option_is_named(options):
    with pytest.raises(ecosim.ScenarioError, match=next(iter(options))):
        ecosim.Simulation("testing-ground", **options)


def test_a_scenario_is_immutable_and_replace_copies():
    changed = DYNAMIC.replace(
        {"species.wolf.count": np.float64(50), "species.wolf.genes.speed.values": np.array([2, 3])}
    )
    assert (DYNAMIC.species["wolf"].count, changed.species["wolf"].count) == (100, 50)
    assert changed.species["wolf"].genes.speed.range == (2, 4)
    with pytest.raises(ValueError, match="frozen"):
        DYNAMIC.dt = 1
    with pytest.raises(TypeError, match="immutable"):
        DYNAMIC.species["wolf"] = None


def test_none_unsets_a_key_or_removes_a_species():
    assert DYNAMIC.replace({"species.deer.lifespan": 9}).replace({"species.deer.lifespan": None}) == DYNAMIC
    assert DYNAMIC.replace({"species.deer": None}).species["wolf"].eats == ("rabbit", "carcass")


def test_a_file_builds_on_a_base_and_a_new_species_is_data(tmp_path):
    (tmp_path / "base.toml").write_text('base = "dynamic"\n[species.wolf]\nreach = 2\n')
    (tmp_path / "fox.toml").write_text(
        'base = "base.toml"\n[species.fox]\nlike = "wolf"\neats = ["rabbit"]\n'
    )
    fox = ecosim.scenario(tmp_path / "fox.toml").species["fox"]
    assert (fox.count, fox.reach, fox.eats, fox.model) == (0, 2, ("rabbit",), "wolf")


def test_founders_can_differ_by_species():
    animals = ecosim.Simulation(DYNAMIC.replace({"species.deer.founders": "single"})).animals.to_pandas()
    assert animals.groupby("species", observed=True).vision.nunique().to_dict() == {
        "rabbit": 4,
        "deer": 1,
        "wolf": 4,
        "bear": 4,
    }


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_printed_scenario_reads_back_the_same_however_it_is_saved(tmp_path, encoding):
    scenario = DYNAMIC.replace(
        {'species.rénard "x"': {"like": "wolf", "markers.tint.values": [0, 1]}, "description": "a\nb"}
    )
    (tmp_path / "été.toml").write_text(scenario.to_toml(), encoding=encoding, newline="\r\n")
    assert ecosim.scenario(tmp_path / "été.toml") == scenario
    assert tomllib.loads(scenario.to_toml())["species"]["wolf"]["pause"] == 2.4


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"dt = 0.1\nduration = 0,5\n", "line 2"),
        (b"\n# caf\xe9\n", "line 2: not UTF-8"),
        (b'base = "s.toml"', "itself"),
    ],
)
def test_a_broken_file_names_the_line_or_the_cause(tmp_path, content, message):
    (tmp_path / "s.toml").write_bytes(content)
    with pytest.raises(ecosim.ScenarioError, match=message):
        ecosim.scenario(tmp_path / "s.toml")


def test_an_unknown_preset_names_the_nearest():
    with pytest.raises(ecosim.ScenarioError, match="did you mean 'dynamic'"):
        ecosim.scenario("dynamik")


def test_a_scenario_with_an_array_pickles_and_keeps_its_own_copy():
    heights = np.arange(12.0).reshape(3, 4)
    scenario = ecosim.scenario({"world.elevation": heights})
    heights[:] = 0
    copy = pickle.loads(pickle.dumps(scenario))
    assert copy == scenario != ecosim.scenario({"world.elevation": heights})
    assert hash(copy) == hash(scenario)
    assert ecosim.Simulation(copy.replace({"dt": 0.2})).terrain.height[2, 3] == 11


def test_a_change_that_would_have_no_effect_warns():
    with pytest.warns(ecosim.ScenarioWarning, match="speed.values has no effect"):
        DYNAMIC.replace({"founders": "single", "species.wolf.genes.speed.values": [2]})


def test_a_step_too_short_for_the_floats_warns():
    with pytest.warns(ecosim.ScenarioWarning, match="rounding"):
        ecosim.Simulation(DYNAMIC.replace({"dt": 0.001}))


@pytest.mark.parametrize(
    ("earlier", "key", "value"),
    [
        ({"founders": "single"}, "species.rabbit.genes.speed.range", [1, 9]),
        ({"species.wolf.genes.litter_size.values": [1, 2]}, "species.wolf.litter_size", 3),
        ({}, "species.wolf.lifespan_spread", 0.5),
        ({}, "food.grass.regrowth", 0.5),
        ({"world.elevation": np.zeros((9, 9))}, "world.water", 0.3),
    ],
)
def test_a_key_that_another_makes_idle_warns(earlier, key, value):
    scenario = DYNAMIC.replace(earlier)
    with pytest.warns(ecosim.ScenarioWarning, match=f"{key} has no effect"):
        scenario.replace({key: value})


def test_64_species_have_64_colours():
    many = ecosim.scenario({"species": {f"kind{n}": {"like": "rabbit"} for n in range(64)}})
    assert len(set(many.palette().values())) == 64
