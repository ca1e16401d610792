"""Inbreeding coefficients, and the effective size that follows from them."""

import functools

import numpy as np
import pandas as pd
import pytest
from with_genomes import pen, run_of

import ecosim
from ecosim import analysis
from ecosim.analysis import drift, kinship


def random_pedigree(size, generations, seed=1):
    """Wright and Fisher's, with two sexes."""
    halves = np.random.default_rng(seed).integers(size // 2, size=(generations, size, 2)) + np.array(
        [0, size // 2]
    )
    return np.vstack([np.full((size, 2), -1), *(halves + size * np.arange(generations)[:, None, None])])


@pytest.mark.parametrize("method", [kinship.by_table, kinship.by_tracing])
def test_sibling_mating_gives_wrights_series(method):
    parents = np.array([[-1, -1]] * 2 + [[2 * n, 2 * n + 1] for n in range(6) for _ in "ab"])
    assert method(parents)[::2].tolist() == [0, 0, 1 / 4, 3 / 8, 1 / 2, 19 / 32, 43 / 64]


@pytest.fixture(scope="module")
def run():
    newcomers = [{"at": 2, "spawn": {"species": "deer", "count": 3}}]
    genome = {"chromosomes": [1] * 50, "neutral.loci": 1000}
    return run_of(
        pen(genome, count=30, interventions=newcomers, **{"species.deer.count": 0}), seconds=150, genotypes=10
    )


@pytest.mark.parametrize("method", [kinship.by_table, kinship.by_tracing])
def test_both_methods_give_the_textbooks_recursion(run, monkeypatch, method):
    monkeypatch.setattr(kinship, "_method", lambda _: method)
    parents = dict(
        zip(run.pedigree.index, run.pedigree[["mother", "father"]].to_numpy().tolist(), strict=True)
    )

    @functools.cache
    def coancestry(older, younger):
        if older < 0:
            return 0
        if older == younger:
            return (1 + coancestry(*sorted(parents[older]))) / 2
        return sum(coancestry(*sorted((older, parent))) for parent in parents[younger]) / 2

    found = analysis.inbreeding(run)
    assert found.max() > 0.25
    assert found.to_dict() == pytest.approx(
        {one: coancestry(*sorted(pair)) for one, pair in parents.items()}, abs=1e-12
    )
    assert analysis.inbreeding(run, species="deer").index.equals(
        run.pedigree.query("species == 'deer'").index
    )


def test_the_young_of_a_father_who_died_before_the_run_are_still_kin():
    parents = np.array([[-1, -1], [-1, -1], [5, 2], [6, 2], [8, 9]])
    assert kinship.coefficients(np.array([5, 6, 8, 9, 10]), parents).tolist() == [0, 0, 0, 0, 1 / 8]


def test_the_table_holds_only_those_who_are_yet_to_breed():
    assert kinship._lifetimes(random_pedigree(100, 300))[1] <= 200


def test_many_breeders_get_a_table_only_if_tracing_would_be_slow_and_there_is_room(monkeypatch):
    monkeypatch.setattr(kinship, "FEW_BREEDERS", 50)
    assert kinship._method(random_pedigree(100, 5)) is kinship.by_tracing
    assert kinship._method(random_pedigree(100, 30)) is kinship.by_table
    monkeypatch.setattr("ecosim._base.machine.memory_limit", lambda: 100_000)
    with pytest.warns(RuntimeWarning, match="may take hours"):
        assert kinship._method(random_pedigree(100, 30)) is kinship.by_tracing


@pytest.mark.parametrize("pair", [[0, -1], [0, 2], [7, 1]])
def test_impossible_parents_are_refused(pair):
    with pytest.raises(ecosim.FileError, match="impossible parents"):
        kinship.coefficients(np.arange(3), np.array([[-1, -1], [-1, -1], pair]))


def test_one_late_litter_does_not_count_as_a_generation(run, monkeypatch):
    born = pd.Series([*np.arange(600) / 100, 6.01])
    coefficients = pd.Series([*(1 - 0.99 ** born[:-1]), 0.25])
    monkeypatch.setattr(drift, "inbreeding", lambda *_, **__: coefficients)
    kept = drift._by_pedigree(run, "rabbit", born, 1)
    assert kept.to_numpy() == pytest.approx(0.99 ** kept.index.to_numpy(), abs=0.003)


def test_a_species_that_is_brought_in_later_has_founders_and_no_immigrants():
    release = [{"at": 30, "spawn": {"species": "rabbit", "count": 20}}]
    late = run_of(pen(None, count=20, interventions=release, **{"species.rabbit.count": 0}), seconds=100)
    kept, found = drift.decay(late, "rabbit", "pedigree", None, None)
    assert found["generations"] * found["generation_time"] == pytest.approx(70)
    assert kept.index[0] > 30 + 1.25 * found["generation_time"]


def test_an_ideal_population_has_its_own_size_as_its_effective_size(run, monkeypatch):
    parents = random_pedigree(60, 40)
    born = np.arange(len(parents)) // 60 * 3.0
    table = pd.DataFrame({"mother": parents[:, 0], "father": parents[:, 1], "born": born})
    monkeypatch.setattr("ecosim.analysis.drift.members", lambda *_: table)
    monkeypatch.setattr(
        "ecosim.analysis.drift.inbreeding", lambda *_, **__: pd.Series(kinship.by_table(parents))
    )
    found = analysis.effective_size(run, "rabbit", stop=120)
    assert found["size"] == pytest.approx(60.5, rel=0.07)
    assert (found["generation_time"], found["generations"]) == (3, 40)


def test_the_pedigree_and_the_genotypes_give_one_effective_size(run):
    by_pedigree, by_genotypes = (
        analysis.effective_size(run, "rabbit", method=way) for way in ("pedigree", "genotypes")
    )
    assert 8 < by_pedigree["size"] < run.populations["rabbit"].mean() * 1.5
    assert by_genotypes["size"] == pytest.approx(by_pedigree["size"], rel=0.2)


def test_an_effective_size_that_would_mislead_is_refused_or_warned_of(run):
    with pytest.raises(ecosim.ScenarioError, match="too few generations"):
        analysis.effective_size(run, "rabbit", stop=8)
    with pytest.raises(ecosim.ScenarioError, match="no animal of this species was born"):
        analysis.effective_size(run, "rabbit", stop=1)
    with pytest.warns(RuntimeWarning, match="rests on the F of only 3 generations"):
        analysis.effective_size(run, "rabbit", stop=33)
    spawns = [{"at": at, "spawn": {"species": "rabbit", "count": 2}} for at in (20, 60)]
    with pytest.warns(RuntimeWarning, match="4 immigrants brought new alleles"):
        analysis.effective_size(run_of(pen(None, count=20, interventions=spawns), seconds=60), "rabbit")
