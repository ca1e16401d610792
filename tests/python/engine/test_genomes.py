"""With a genome, a simulation gives the same bits however it is computed, saved or recorded."""

import pickle
from dataclasses import replace

import h5py
import numpy as np
import pytest
from with_genomes import EVERYTHING, GENOME, LEAN, genotypes_by_id, pen, run_of

import ecosim
from ecosim.engine.state import State


def underway(steps=48, **changes):
    sim = ecosim.Simulation(pen(EVERYTHING, **changes), seed=3, threads=1)
    sim.step(steps)
    assert sim.animals["pregnant"].any()
    return sim


def test_the_digest_is_pinned():
    assert underway(300).digest() == "30cd500c771a86cb"


def test_threads_and_sorted_rows_change_no_bit():
    changes = {
        "processes.crowding": None,
        "species.deer": {"count": 300, "genome": EVERYTHING},
        "species.wolf": {"like": "deer", "count": 20, "eats": ["rabbit"], "genome": None},
    }
    sims = [
        ecosim.Simulation(pen(EVERYTHING, count=3200, size=(150, 150), **changes), seed=1, threads=n)
        for n in (1, 2)
    ]
    first = dict(
        zip(
            sims[0].animals["id"][sims[0].animals.is_("species", "rabbit")],
            sims[0].genotypes("rabbit"),
            strict=True,
        )
    )
    for sim in sims:
        sim.step(130)
    assert sims[0].totals()["births"] > 1000
    assert sims[0].digest() == sims[1].digest()
    assert (sim.genotypes("rabbit") == sims[0].genotypes("rabbit")).all()
    ids = sim.animals["id"][sim.animals.is_("species", "rabbit")]
    kept = np.flatnonzero(np.isin(ids, list(first)))
    assert len(kept) > 1000
    assert (sim.genotypes("rabbit")[kept] == [first[animal] for animal in ids[kept]]).all()
    assert np.isnan(sim.animals["heterozygosity"][sim.animals.is_("species", "wolf")]).all()


def test_copies_have_the_same_future_though_their_genomes_lie_elsewhere(tmp_path):
    sim = underway(207)
    sim.save(tmp_path / "saved.h5")
    copies = [sim.fork(), pickle.loads(pickle.dumps(sim)), ecosim.Simulation.load(tmp_path / "saved.h5")]
    other = sim.fork(seed=9)
    assert (other.genotypes() == sim.genotypes()).all()
    for one in (sim, other, *copies):
        one.step(150)
    assert {one.digest() for one in copies} == {sim.digest()} != {other.digest()}
    assert all((genotypes_by_id(one) == genotypes_by_id(sim)).all() for one in copies)


def with_alleles(sim, name, change):
    state = State.of(sim._engine)
    column, values = state.tables["genomes"][name]
    return replace(
        state, tables=state.tables | {"genomes": state.tables["genomes"] | {name: (column, change(values))}}
    )


@pytest.mark.parametrize("name", ["0", "0_sires"])
def test_the_digest_sees_every_allele_and_a_wrong_state_is_refused(name):
    sim = underway()

    def flipped(byte):
        return lambda values: values ^ (np.arange(values.size).reshape(values.shape) == byte).astype(np.uint8)

    assert with_alleles(sim, name, flipped(-1)).revive().digest() == sim.digest()
    assert with_alleles(sim, name, flipped(41)).revive().digest() != sim.digest()
    faults = {
        "past its last locus": flipped(39),
        "genomes for": lambda v: v[1:],
        "80 bytes": lambda v: v[:, 8:],
    }
    for words, change in faults.items():
        with pytest.raises(ecosim.ScenarioError, match=words):
            with_alleles(sim, name, change).revive()


def test_a_resumed_run_has_the_genotypes_and_the_genealogy_of_an_unbroken_one(tmp_path):
    scenario, path, breaks = pen(EVERYTHING), tmp_path / "run.h5", [17]

    def power_cut(sim):
        if sim.time in breaks:
            raise KeyboardInterrupt

    def attempt(**options):
        sim = ecosim.Simulation(scenario, seed=1)
        record, hooks = ecosim.Record(genotypes=5, **LEAN), ecosim.every(power_cut, seconds=1)
        return sim, sim.run(seconds=25, record=record, hooks=hooks, progress=False, **options)

    with pytest.raises(KeyboardInterrupt):
        attempt(out=path, checkpoint_every=0.01)
    breaks.clear()
    (sim, resumed), (whole_sim, whole) = attempt(out=path, resume=True), attempt()
    with resumed:
        assert sim.digest() == whole_sim.digest()
        assert len(ecosim.analysis.heterozygosity(resumed)) == 6
        for time in range(0, 26, 5):
            assert resumed.genotypes(time=time).identical(whole.genotypes(time=time))
        assert (resumed.genotypes() == genotypes_by_id(sim)).all()
        assert resumed.to_tskit().equals(whole.to_tskit(), ignore_provenance=True)


def test_any_reader_of_hdf5_can_read_the_genotypes(tmp_path):
    run = run_of(pen(EVERYTHING), seconds=10)
    run.save(tmp_path / "run.h5")
    with h5py.File(tmp_path / "run.h5") as file:
        group = file["genotypes/0"]
        last = group["time"][:] == file["genotypes/time"][-1]
        bits = np.unpackbits(group["alleles"][:][last].reshape(last.sum(), 2, -1), axis=2, bitorder="little")
        wanted = run.genotypes().sel(id=group["id"][:][last])
        assert (bits[..., :270].transpose(0, 2, 1) == wanted).all()
        assert (group["loci/role"].attrs["labels"][group["loci/role"][:]] == wanted["role"]).all()
        assert (group["loci/position"][:] == wanted["position"]).all()
        assert group.attrs["species"] == "rabbit"


def test_a_run_without_a_genome_stores_nothing_of_one(tmp_path):
    run = run_of(pen(None), seconds=1, genotypes=1)
    assert not [group for group in run._recording.store.groups() if "geno" in group]
    with pytest.raises(ecosim.ScenarioError, match="no species has a genome"):
        run.genotypes()


def test_a_sweep_goes_over_the_keys_of_a_genome(tmp_path):
    design = {f"{GENOME}.load.lethal_equivalents": [0, 4], f"{GENOME}.neutral.frequency": [0.1, 0.5]}
    options = {"seconds": 12, "seed": 1, "out": tmp_path, "workers": 0, "progress": False}
    results = (
        ecosim.sweep(pen(EVERYTHING | {"mutation_rate": 0}), design, **options)
        .to_xarray()
        .sel(species="rabbit")
        .squeeze()
    )
    deaths = results["named_deaths"].sel(named_cause="inbreeding")
    assert (deaths[0] == 0).all()
    assert (deaths[1] > 0).all()
    means = results["final_gene_mean"].sel(gene="heterozygosity").to_numpy()
    assert means == pytest.approx(np.array([[0.18, 0.5]] * 2), abs=0.02)


def test_a_genome_cannot_change_midway_but_other_keys_can():
    sim, twin = underway(), underway()
    for key in (f"{GENOME}.mutation_rate", f"{GENOME}.traits.boldness.mean"):
        with pytest.raises(ecosim.ScenarioError, match="only matters at the start"):
            sim.set({key: 0.1})
    with pytest.raises(ecosim.ScenarioError, match="cannot be edited"), sim.animals.edit("heterozygosity"):
        pass
    sim.set({"species.rabbit.size": 2})
    for one in (sim, twin):
        one.step(50)
    assert sim.digest() == twin.digest()


def test_genomes_that_cannot_fit_in_memory_are_refused_at_once():
    huge = pen({"chromosomes": 1, "neutral.loci": 100_000}, count=2, max_animals=10**9)
    with pytest.raises(
        ecosim.ScenarioError, match=r"rabbit.count: too large for memory; it needs about 2,526"
    ):
        ecosim.Simulation(huge.replace({"species.rabbit.count": 10**8}))
