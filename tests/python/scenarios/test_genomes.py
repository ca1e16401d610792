"""The keys of a genome, and the loci that follow from them."""

import pickle

import numpy as np
import pytest
from with_genomes import EVERYTHING, GENOME, pen

import ecosim
from ecosim.scenarios.loci import loci_of

TRAIT = {"loci": 5, "mean": 0, "sd": 1, "heritability": 0.5}


@pytest.fixture(scope="module")
def scenario():
    return pen(EVERYTHING)


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"chromosomes": []}, "chromosomes: has too few values"),
        ({"chromosomes": [1, 120]}, "chromosomes: must be at most 20, not 120"),
        ({"chromosome_names": ["a", "a", "b"]}, "must be 3 different names"),
        ({"chromosome_names": ["a", "b", "c d"]}, "cannot have the chromosome 'c d'"),
        ({"neutral.loci": 99_900}, "must have 1 to 100,000 loci .* not 100,020"),
        ({"neutral": None, "load": None, "traits": None}, "must have 1 to 100,000 loci .* not 0"),
        ({"neutral.frequency": 1.5}, "frequency: must be at most 1"),
        ({"load.lethal_equivalents": 26}, "100 loci can hold 25 at most"),
        ({"traits.boldness.heritability": None}, "heritability: is required"),
        ({"traits.age": TRAIT}, "traits.age: is a built-in column's name"),
        ({"traits.load": TRAIT}, "traits.load: this name has another meaning"),
        ({"traits.two words": TRAIT}, "must be a short identifier"),
        ({"traits.speed": TRAIT | {"mean": -1}}, "traits.speed.mean: must be from 0"),
        ({f"traits.t{n}": TRAIT for n in range(16)}, "traits: there can be 16 at most"),
        ({"founders": "absent.vcf", "neutral": None}, "founders: there is no file"),
        ({"founders": 3}, "founders: must be text"),
        ({"calls": "1\n9\n0 10 A T 0", "neutral": None}, "calls: is damaged"),
    ],
)
def test_a_bad_key_is_named(scenario, changes, words):
    with pytest.raises(ecosim.ScenarioError, match=rf"{GENOME}.*{words}"):
        scenario.replace({GENOME: changes})


@pytest.mark.parametrize(
    "changes", [{"columns.boldness": {}}, {"species.rabbit.markers.heterozygosity.values": 1}]
)
def test_a_genomes_column_cannot_be_another_one_too(scenario, changes):
    with pytest.raises(ecosim.ScenarioError, match="is also a marker or one of `columns`"):
        scenario.replace(changes)
    pen(None, **changes)


def test_no_rule_can_set_heterozygosity(scenario):
    with pytest.raises(ecosim.ScenarioError, match=r"processes\.cheat\.set\.heterozygosity"):
        scenario.replace({"processes.cheat.set.heterozygosity": 1})


def test_keys_that_mislead_draw_a_warning(scenario):
    with pytest.warns(ecosim.ScenarioWarning, match="kills 60% of the young of unrelated parents"):
        scenario.replace({f"{GENOME}.load": {"loci": 50, "lethal_equivalents": 5.8}})
    fast = scenario.replace({f"{GENOME}.traits.speed": TRAIT})
    with pytest.warns(ecosim.ScenarioWarning, match="speed.values has no effect: the genome's trait"):
        fast.replace({"species.rabbit.genes.speed.values": [2]})


def test_it_survives_toml_and_pickling(scenario, tmp_path):
    (tmp_path / "pen.toml").write_text(scenario.replace({"world.ground": None}).to_toml(), encoding="utf-8")
    assert ecosim.scenario(tmp_path / "pen.toml").species == scenario.species
    assert pickle.loads(pickle.dumps(scenario)) == scenario


def test_every_role_is_spread_evenly_whatever_the_order_of_the_traits():
    one, other = (
        pen(
            {"chromosomes": [3, 1], "neutral.loci": 800}
            | {f"traits.{name}": TRAIT | {"loci": 100} for name in names}
        )
        for names in ("ab", "ba")
    )
    loci = loci_of(one.species["rabbit"].genome).to_pandas()
    assert loci.groupby(["chromosome", "role"], observed=True).size().tolist() == [600, 75, 75, 200, 25, 25]
    assert np.diff(loci["morgans"][:750]) == pytest.approx(0.004)
    assert ecosim.Simulation(one, seed=1).digest() == ecosim.Simulation(other, seed=1).digest()


def test_the_species_may_go_unnamed_only_if_one_has_a_genome(scenario):
    sim = ecosim.Simulation(scenario.replace({"species.deer.genome": EVERYTHING, "species.wolf.count": 0}))
    assert sim.genotypes("deer").shape == (0, 270, 2)
    for name, words in (
        (None, "several species have"),
        ("wolf", "wolf has no genome"),
        ("dear", "did you mean"),
    ):
        with pytest.raises(ecosim.ScenarioError, match=words):
            sim.genotypes(name)
