"""Genomes in the wildlife model."""

import pickle

import numpy as np
import pytest
from with_genomes import EVERYTHING, LEAN, genotypes_by_id, run_of

import ecosim
from ecosim import analysis

TRAIT = {"loci": 30, "mean": 30, "sd": 4, "heritability": 0.6}


def island(**changes):
    """Weekly steps, with a genome for each species, and wolves that immigrate and need no food."""
    keys = {
        "dt": "7 days",
        "species.moose.count": 150,
        "species.wolf.immigration": "4 / year",
        "duration": "8 years",
    }
    keys |= {
        f"species.{name}": {"movement.interval": None, "genome": EVERYTHING} for name in ("moose", "wolf")
    }
    carefree = {"species.wolf.hunts": None, "species.wolf.energy": None}
    return ecosim.scenario({"base": "island", **keys}).replace(carefree | changes)


@pytest.fixture(scope="module")
def run():
    return run_of(island(), genotypes="1 year")


def test_the_young_that_the_load_kills_are_counted_and_leave_their_groups(run):
    dead = run.pedigree.query("cause == 'inbreeding'")
    assert (dead["born"] == dead["died"]).all()
    assert (
        run.deaths.iloc[-1].xs("inbreeding", level="cause").to_dict()
        == dead["species"].value_counts().to_dict()
    )
    sim = ecosim.Simulation(run.scenario, seed=run.seed)
    sim.step(round(dead["born"].iloc[0] / run.scenario.dt))
    animals = sim.animals.to_pandas()
    assert not animals["id"].isin(dead.index).any()
    assert animals["group_size"].tolist() == animals.groupby("group")["id"].transform("size").tolist()


@pytest.mark.parametrize("species", ["moose", "wolf"])
def test_the_genealogy_holds_founders_of_any_age_and_immigrants(run, species):
    assert run.pedigree.query("mother < 0 and arrived > 0")["died"].isna().sum() > 3
    matrix = run.to_tskit(species).genotype_matrix(alleles=("A", "T"))
    assert (matrix.reshape(270, -1, 2).transpose(1, 0, 2) == run.genotypes(species)).all()


def test_samples_go_by_date(run):
    table = analysis.heterozygosity(run, "wolf")
    assert (table.index.name, len(table)) == ("date", 9)
    sample = run.genotypes("wolf", time="1963-01-01")
    assert sample["date"] == table.index[3]
    assert len(sample) == table["animals"].iloc[3] == run.populations["wolf"][table.index[3]]


def test_threads_and_copies_change_no_bit():
    one, two = (ecosim.Simulation(island(**{"species.moose.count": 3300}), seed=1, threads=n) for n in (1, 2))
    one.step(45)
    assert one.animals["pregnant"].any()
    copy = pickle.loads(pickle.dumps(one))
    for sim in (one, two, copy):
        sim.step(80 - sim.steps)
    assert one.totals()["births"] > 500
    assert one.digest() == two.digest() == copy.digest()
    assert (genotypes_by_id(one, "moose") == genotypes_by_id(copy, "moose")).all()


def test_formulas_read_a_trait_from_the_start_and_select_on_it():
    moose = {
        "genome.traits.speed": TRAIT,
        "mass": "10 * speed * kg",
        "mortality.slow": "(speed < 30) / year",
        "count": 600,
    }
    sim = ecosim.Simulation(island(**{"species.moose": moose, "species.wolf.count": 0}), seed=1)
    assert sim.animals["mass"] == pytest.approx(10 * sim.animals["speed"])
    pedigree = sim.run(duration="6 years", record=ecosim.Record(**LEAN), progress=False).pedigree
    assert pedigree.query("birth_date > '1964'")["speed"].mean() > 31.5


def test_the_rows_of_a_table_of_founders_take_a_files_animals_in_order(run, tmp_path):
    run.to_vcf(tmp_path / "wolves.vcf", "wolf", time=0)
    table = [{"sex": "male", "group": group} for group in (1, 2, 1, 3, 2)]
    keys = {
        "genome": {"neutral": None, "load": None, "traits": None, "founders": tmp_path / "wolves.vcf"},
        "count": 0,
        "table": table,
    }
    sim = ecosim.Simulation(island(**{"species.wolf": keys}), seed=5)
    wolves = sim.animals.is_("species", "wolf")
    found = [
        np.flatnonzero((run.genotypes("wolf", time=0) == one).all(["locus", "parent"])).item()
        for one in sim.genotypes("wolf")
    ]
    groups = dict(zip(found, sim.animals["group"][wolves], strict=True))
    assert groups[0] == groups[2] != groups[1] == groups[4] != groups[3]
