"""Genomes against the known answers of population genetics. Each bound is about four standard errors."""

import numpy as np
import pandas as pd
import pytest
from with_genomes import EVERYTHING, GENOME, LEAN, pen, run_of

import ecosim
from ecosim import analysis

RABBIT = "species.rabbit"


def couples(genome, count, litter, seed=1, **changes):
    """Founders who stand in pairs, each out of the others' sight. Their young stay, and breed at home."""
    side = int(np.ceil(np.sqrt(count)))
    keys = {"processes.crowding": None, f"{RABBIT}.litter_size": litter, f"{RABBIT}.mating_cooldown": 100}
    keys |= {f"{RABBIT}.genes.speed.values": [0.01], f"{RABBIT}.genes.vision.values": [1]}
    sim = ecosim.Simulation(
        pen(genome, count=2 * count, size=(4 * side, 4 * side), **keys | changes), seed=seed, threads=1
    )
    with sim.animals.edit("x", "y", "sex") as (x, y, sex):
        home, sex[:] = np.divmod(np.arange(2 * count), 2)
        x[:], y[:] = 2 + 4 * np.array(np.divmod(home, side))
    return sim


def go(sim, seconds, **record):
    return sim.run(seconds=seconds, record=ecosim.Record(**LEAN | record), progress=False)


@pytest.fixture(scope="module")
def families():
    """The genotypes and the pedigree of 300 couples and 3,000 young."""
    run = go(couples({"chromosomes": [2, 1], "neutral": {"loci": 300, "frequency": 0.3}}, 300, 10), 8)
    young = run.pedigree.query("mother >= 0")
    assert len(young) == 3000
    return run.genotypes(), young, run.loci()


def test_founders_and_their_young_are_in_hardy_weinberg_proportions(families):
    genotypes, young, _ = families
    for ids in (young["mother"].unique(), young.index):
        doses = genotypes.sel(id=ids).sum("parent").to_numpy()
        shares = np.bincount(doses.ravel()) / doses.size
        assert shares == pytest.approx([0.7**2, 2 * 0.3 * 0.7, 0.3**2], abs=0.006)


@pytest.mark.parametrize("parent", ["mother", "father"])
def test_recombination_follows_haldanes_map_function(families, parent):
    genotypes, young, loci = families
    own = genotypes.sel(id=young[parent].to_numpy()).to_numpy()
    passed = genotypes.sel(id=young.index.to_numpy(), parent=parent).to_numpy()
    telling = own[..., 0] != own[..., 1]
    assert (passed == own[..., 0])[~telling].all()
    strand = passed == own[..., 1]
    assert strand[telling].mean() == pytest.approx(0.5, abs=0.02)
    for gap in (1, 5, 20, 50, 100, 180):
        both, differ = telling[:, gap:] & telling[:, :-gap], strand[:, gap:] != strand[:, :-gap]
        linked = loci["chromosome"].to_numpy()[gap:] == loci["chromosome"].to_numpy()[:-gap]
        morgans = loci["morgans"].diff(gap)[gap:][linked].mean()
        assert morgans == pytest.approx(gap / 100)
        haldane = (1 - np.exp(-2 * morgans)) / 2
        assert differ[both & linked].mean() == pytest.approx(haldane, rel=0.12 if gap == 1 else 0.05)
        assert differ[both & ~linked].mean() == pytest.approx(0.5, abs=0.09 if gap == 1 else 0.04)


def test_heterozygosity_falls_as_one_less_the_pedigrees_inbreeding():
    genome = {"chromosomes": [1] * 60, "neutral": {"loci": 3000}}
    run = run_of(pen(genome, count=25), seconds=170)
    table = run.pedigree.assign(F=analysis.inbreeding(run))
    classes = table.groupby(pd.cut(table["F"], [-1, 0, 0.1, 0.2, 0.3, 1]), observed=False)
    assert classes.size().min() > 20
    means = classes[["F", "heterozygosity"]].mean()
    assert means["F"].max() > 0.35
    assert list(means["heterozygosity"] / 0.5) == pytest.approx(list(1 - means["F"]), abs=0.04)


@pytest.mark.parametrize("heritability", [0.2, 0.7])
def test_a_trait_answers_selection_by_the_breeders_equation(heritability):
    trait = {"loci": 100, "mean": 10, "sd": 2, "heritability": heritability}
    sim = couples({"chromosomes": [1] * 10, "traits.boldness": trait}, 1500, 4)
    founders = sim.animals["boldness"]
    assert (founders.mean(), founders.std()) == pytest.approx((10, 2), abs=0.15)
    midparents = founders.reshape(-1, 2).mean(axis=1)
    sim.kill(sim.animals["id"].reshape(-1, 2)[midparents < 10.5].ravel(), carcass=False)
    pedigree = go(sim, 8).pedigree
    young = pedigree.query("mother >= 0")
    differential = pedigree["boldness"][young[["mother", "father"]].to_numpy().ravel()].mean() - 10
    assert differential > 1.3
    assert (young["boldness"].mean() - 10) / differential == pytest.approx(heritability, abs=0.13)


def test_what_the_loci_leave_of_a_trait_is_luck_that_is_not_inherited():
    trait = {"loci": 64, "mean": 0, "sd": 1, "heritability": 0.36}
    run = go(couples({"chromosomes": 1, "traits.boldness": trait}, 400, 5), 8)
    genetic = ((run.genotypes().sum("parent") - 1.0) * run.loci()["effect"].to_numpy()).sum("locus")
    luck, young = run.pedigree["boldness"] - genetic.to_series(), run.pedigree.query("mother >= 0")
    assert luck.std() == pytest.approx(0.8, abs=0.04)
    assert abs(np.corrcoef(luck[young.index], luck[young["mother"]])[0, 1]) < 0.09


@pytest.mark.parametrize(("equivalents", "lethality"), [(6, 1), (2, 0.2)])
def test_survival_falls_as_exp_of_minus_the_lethal_equivalents_of_a_gamete_times_f(equivalents, lethality):
    load = {"loci": 600, "lethal_equivalents": equivalents, "lethality": lethality}
    sim = couples({"chromosomes": [1] * 100, "load": load}, 700, 6, **{f"{RABBIT}.lifespan": 7.9})
    run = go(sim, 13)
    young = run.pedigree.assign(F=analysis.inbreeding(run)).query("mother >= 0")
    survival = (young["cause"] != "inbreeding").groupby(young["F"]).agg(["mean", "size"])
    assert list(survival.index) == [0, 0.25]
    assert survival["size"].min() > 4000
    outbred, of_siblings = survival["mean"]
    assert outbred == pytest.approx(1 - run.scenario.species["rabbit"].genome.load.outbred_loss(), abs=0.02)
    assert of_siblings / outbred == pytest.approx(np.exp(-equivalents * 0.25), abs=0.035)


def test_the_young_that_the_load_kills_are_born_and_die_at_once():
    run = run_of(pen(EVERYTHING), seconds=30, events=["birth", "death"], frames=0.1)
    dead = run.pedigree.query("cause == 'inbreeding'")
    assert len(dead) > 5
    assert (dead["born"] == dead["died"]).all()
    assert run.deaths_by_cause["rabbit", "inbreeding"].iloc[-1] == len(dead)
    assert run.births["rabbit"].iloc[-1] == (run.pedigree["mother"] >= 0).sum()
    assert run.events["id"].value_counts()[dead.index].eq(2).all()
    assert not np.isin(dead.index, run.frame(time=dead["born"].iloc[0]).animals["id"]).any()
    for time in (0, 30):
        assert not run.genotypes(time=time).all("parent")[:, run.loci()["role"].to_numpy() == "load"].any()


@pytest.mark.parametrize("rate", [0.002, 0.3, 1])
def test_each_locus_of_a_gamete_mutates_at_the_rate(rate):
    genome = {"chromosomes": 1, "neutral": {"loci": 1000, "frequency": 0}, "mutation_rate": rate}
    run = go(couples(genome, 50, 10), 8)
    young = run.genotypes().sel(id=run.pedigree.query("mother >= 0").index.to_numpy())
    assert float(young.mean()) == pytest.approx(rate, abs=4 * np.sqrt(rate * (1 - rate) / young.size))
    assert float(young.all("parent").mean()) == pytest.approx(rate**2, abs=0.002)


def test_a_father_who_dies_before_the_birth_passes_his_own_alleles_on():
    sim = couples({"chromosomes": 0, "neutral": {"loci": 130}}, 20, 3)
    before = sim.genotypes()
    while sim.animals["pregnant"].sum() < 20:
        sim.step()
    sim.kill(sim.animals["id"][sim.animals.is_("sex", "male")])
    sim.spawn("rabbit", 20)  # they take the fathers' room
    run = go(sim, 2)
    young = run.pedigree.query("mother >= 0")
    passed = run.genotypes().sel(id=young.index.to_numpy(), parent="father").to_numpy()
    assert len(young) == 60
    assert (passed[..., np.newaxis] == before[young["father"]]).all(axis=1).any(axis=1).all()


def test_spawned_animals_have_the_founders_frequencies():
    sim = ecosim.Simulation(pen(EVERYTHING, count=4), seed=1)
    sim.step(300)
    sim.spawn("rabbit", 2000)
    gaps = sim.genotypes()[-2000:].mean(axis=(0, 2)) - sim.loci()["frequency"]
    assert gaps.abs().max() < 0.035
    assert gaps.groupby(sim.loci()["role"], observed=True).mean().abs()["load"] < 0.001


def test_a_trait_named_like_a_gene_takes_its_place_within_that_columns_bounds():
    trait = {"loci": 30, "mean": 2, "sd": 1.5, "heritability": 0.5}
    sim = ecosim.Simulation(pen({"chromosomes": 1, "traits.speed": trait}, count=400), seed=1)
    assert sim.animals["speed"].min() == 0
    assert np.median(sim.animals["speed"]) == pytest.approx(2, abs=0.3)
    sim.step(35)
    moving = sim.animals["pace"] > 0
    assert np.median(sim.animals["pace"][moving] / sim.animals["speed"][moving]) == pytest.approx(1, abs=0.01)

    trait = {f"{GENOME}.traits.litter_size": {"loci": 1, "mean": 7, "sd": 0, "heritability": 0}}
    assert go(couples(EVERYTHING, 9, None, **trait), 8).births["rabbit"].iloc[-1] == 63


def test_formulas_read_traits_and_heterozygosity():
    sim = ecosim.Simulation(pen(EVERYTHING), seed=1)
    sim.step(100)
    neutral = sim.genotypes()[:, sim.loci()["role"] == "neutral"]
    assert sim.evaluate("heterozygosity") == pytest.approx((neutral[..., 0] != neutral[..., 1]).mean(axis=1))
    assert sim.evaluate("2 * boldness") == pytest.approx(2 * sim.animals["boldness"])


def test_a_genome_without_a_load_changes_nothing_else():
    plain, other = (
        run_of(one, seconds=30).pedigree for one in (pen(None), pen(EVERYTHING, **{f"{GENOME}.load": None}))
    )
    assert len(plain) > 150
    pd.testing.assert_frame_equal(plain, other.drop(columns=["boldness", "heterozygosity"]))
