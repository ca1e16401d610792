"""The methods table of a scenario."""

import io
from collections.abc import Mapping

import pandas as pd
import pytest
import worlds

import ecosim
from ecosim.cli import main
from ecosim.scenarios.description import as_latex, as_markdown
from ecosim.scenarios.fields import Section


def described(scenario):
    table = scenario.describe()
    return {f"{row.section}.{row.key}".strip("."): (row.value, row.unit) for row in table.itertuples()}


def test_quantities_are_readable_and_formulas_as_written():
    island = ecosim.scenario("island").replace(
        {"species.wolf.breeding.gestation": "400 days", "dt": "6 hours"}
    )
    rows = described(island)
    assert rows["species.moose.breeding.gestation"] == ("235", "days")
    assert rows["species.wolf.breeding.gestation"] == ("400", "days")  # and not a rounded 1.095 years
    assert (rows["dt"], rows["world.size"]) == (("6", "hours"), ("68, 8", "km"))
    assert rows["species.wolf.energy.need"] == (island.species["wolf"].energy.need, "")
    assert rows["parameters.search"] == ("6", "")
    assert not {"species.wolf.model", "world.lake_size", "species.moose.groups.spacing"} & set(rows)


def test_layers_drivers_rules_and_interventions_have_rows():
    additions = {
        "layers.east": {"value": "x / km"},
        "drivers.snow": {"times": ["1961-01-01", "1962-01-01"], "values": [0.5, 2]},
        "processes.hunting": {"kill": "shot", "rate": "0.1 / year"},
        "interventions": [{"at": "3 years", "kill": {"species": "moose", "count": 5}}],
    }
    rows = described(ecosim.scenario("island").replace(additions))
    assert (rows["layers.east.value"][0], rows["drivers.snow.values"][0]) == ("x / km", "0.5, 2")
    assert rows["processes.hunting.rate"][0] == "0.1 / year"
    assert (rows["interventions[0].at"], rows["interventions[0].kill.count"]) == (("3", "years"), ("5", ""))


def test_a_thesis_key_is_listed_once_it_has_an_effect():
    ground, key = ecosim.scenario("testing-ground"), "species.wolf.lifespan_spread"
    assert key not in described(ground)
    assert not any(name.startswith("bees") for name in described(ground))
    assert key in described(ground.replace({"species.wolf.lifespan": 100}))
    assert key in described(
        ground.replace({"interventions": [{"at": 5, "set": {"species.wolf.lifespan": 9}}]})
    )
    assert described(ground)["species.rabbit.genes.vision"] == ("7, 9, 11, 13", "m")
    assert described(ground.replace({"founders": "single"}))["species.rabbit.genes.vision"] == ("7.5", "m")


TRAIT = {"loci": 10, "mean": 2, "sd": 0.1, "heritability": 0.5}


@pytest.mark.parametrize(
    "limit",
    [
        {"chase_time": 0},
        {"genes.chase_time.values": [1, 6]},
        {"genome": {"chromosomes": [1], "traits.chase_time": TRAIT}},
    ],
)
def test_the_rest_after_a_chase_is_listed_whatever_limits_the_chase(limit):
    ground = ecosim.scenario("testing-ground")
    assert "species.wolf.chase_rest" not in described(ground)
    assert "species.wolf.chase_rest" in described(ground.replace({"species.wolf": limit}))


@pytest.mark.parametrize(
    ("preset", "key", "overruling"),
    [
        ("testing-ground", "species.wolf.litter_size", {"genes.litter_size.values": [4, 6]}),
        (
            "testing-ground",
            "species.wolf.genes.speed",
            {"genome": {"chromosomes": [1], "traits.speed": TRAIT}},
        ),
        ("island", "species.wolf.count", {"count": 0, "table": [{"sex": "female"}, {"sex": "male"}]}),
        ("island", "species.moose.breeding.radius", {"groups.breeders": "pair"}),
    ],
)
def test_a_value_that_another_key_overrules_is_not_published(preset, key, overruling):
    scenario, species = ecosim.scenario(preset), ".".join(key.split(".")[:2])
    assert key in described(scenario)
    assert key not in described(scenario.replace({species: overruling}))


def test_a_selection_among_one_candidate_is_listed_since_it_can_forbid_a_step():
    fence = {"candidates": 1, "selection": "log(0)"}
    with pytest.warns(ecosim.ScenarioWarning, match="selection has no effect: .* at most forbid a step"):
        fenced = ecosim.scenario("island").replace({"species.moose.movement": fence})
    assert "species.moose.movement.selection" in described(fenced)


def numbers(table, path=()):
    for name, value in (table if isinstance(table, Mapping) else vars(table)).items():
        if isinstance(value, Section | Mapping):
            yield from numbers(value, (*path, name))
        elif isinstance(value, int | float):
            yield ".".join((*path, name)), value


def outcome(scenario):
    with ecosim.Simulation(scenario, seed=1, threads=1) as sim:
        sim.step(200)
        return sim.terrain.height, [sim.terrain.ground.tolist(), sim.animals["x"].tolist()]


def test_the_size_of_lakes_shapes_dry_hills():
    hills = {"model": "wildlife", "world": {"size": "2 km", "cell_size": 100, "relief": 50, "lake_size": 500}}
    assert "world.lake_size" in described(ecosim.scenario(hills))  # and no warning says that it has no effect


@worlds.despite("has no effect", "has no water")
@pytest.mark.parametrize(
    "world", [{"water": 0, "relief": 0}, {"water": 0, "relief": 30}, {"water": 0.2, "relief": 0}]
)
def test_no_number_that_is_left_out_changes_a_run(world):
    scenario = ecosim.scenario("testing-ground").replace({"world": world})
    listed = described(scenario)
    changes = {
        key: not value if isinstance(value, bool) else type(value)(value / 2 or 1)
        for key, value in numbers(scenario)
        if key not in listed and ".genes." not in key
    }
    assert len(changes) > 20
    (heights, rest), (other_heights, other_rest) = outcome(scenario), outcome(scenario.replace(changes))
    assert rest == other_rest
    assert abs(heights - other_heights).max() < 0.1  # m; flat, dry ground still follows lake_size a little


@pytest.mark.parametrize("preset", ecosim.presets())
def test_every_preset_has_one_row_a_key(preset):
    table = ecosim.scenario(preset).describe()
    assert len(table) > 10
    assert not table.duplicated(["section", "key"]).any()


def test_formats_keep_a_formula_whole(capsys):
    table = pd.DataFrame(
        [["a_b", "k", "x ** 2 | y < 1", "m²", "5 % more"]],
        columns=ecosim.scenario("island").describe().columns,
    )
    assert as_markdown(table).splitlines()[2] == r"| `a_b` | `k` | `x ** 2 \| y < 1` | m² | 5 % more |"
    row = r"a\_\allowbreak{}b & k & \texttt{x ** 2 \textbar{} y \textless{} 1} & m$^2$ & 5 \% more \\"
    assert row in as_latex(table).splitlines()
    with pytest.raises(SystemExit, match="0"):
        main(["describe", "island", "--format", "csv"])
    printed = pd.read_csv(io.StringIO(capsys.readouterr().out), dtype=str, keep_default_na=False)
    assert printed.to_numpy().tolist() == ecosim.scenario("island").describe().to_numpy().tolist()
