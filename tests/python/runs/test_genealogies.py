"""Tree sequences and VCF files, as tskit and htslib read them."""

import h5py
import numpy as np
import pysam
import pytest
from with_genomes import EVERYTHING, LEAN, genotypes_by_id, pen, run_of

import ecosim
from ecosim import analysis


@pytest.fixture(scope="module")
def run():
    arrivals = [
        {"at": 20, "spawn": {"species": "rabbit", "count": 5}},
        {"at": 39.5, "spawn": {"species": "rabbit"}},
    ]
    return run_of(pen(EVERYTHING, interventions=arrivals), seconds=40, genotypes=10)


def genotypes_of(sequence, alleles=("A", "T")):
    return sequence.genotype_matrix(alleles=alleles).reshape(sequence.num_sites, -1, 2).transpose(1, 0, 2)


def test_tskit_finds_the_recorded_genotypes_in_the_genealogy(run):
    sequence, recorded = run.to_tskit("rabbit"), run.genotypes()
    assert [one.metadata["id"] for one in sequence.individuals()] == list(recorded["id"])
    assert (genotypes_of(sequence) == recorded).all()
    assert (sequence.tables.mutations.parent >= 0).any()  # some alleles have turned twice
    assert sequence.individuals_location == pytest.approx(np.column_stack([recorded["x"], recorded["y"]]))
    assert sequence.individuals_time == pytest.approx(40 - run.pedigree["born"][recorded["id"].to_numpy()])
    spans = sequence.metadata["chromosomes"]
    starts = [spans[name][0] for name in recorded["chromosome"].to_numpy()]
    assert (sequence.sites_position == starts + recorded["position"].to_numpy() - 1).all()


def test_fst_and_diversity_equal_tskits_own(run):
    sequence = run.to_tskit()
    east = sequence.individuals_location[:, 0].repeat(2) >= (line := float(run.genotypes()["x"].median()))
    sets, regions = (
        [sequence.samples()[~east], sequence.samples()[east]],
        {"w": [0, 0, line, 12], "e": [line, 0, 12, 12]},
    )
    assert analysis.fst(run, "rabbit", regions, loci="all").iloc[-1, 0] == pytest.approx(
        sequence.Fst(sets), rel=1e-9
    )
    neutral = sequence.delete_sites(np.flatnonzero(run.loci()["role"] != "neutral"))
    assert analysis.fst(run, "rabbit", regions).iloc[-1, 0] == pytest.approx(neutral.Fst(sets), rel=1e-9)
    hudson = 1 - neutral.diversity(sets).mean() / neutral.divergence(sets)
    assert analysis.fst(run, "rabbit", regions, method="hudson").iloc[-1, 0] == pytest.approx(
        hudson, rel=1e-9
    )
    expected = neutral.diversity(span_normalise=False) / neutral.num_sites
    assert analysis.heterozygosity(run)["expected"].iloc[-1] == pytest.approx(expected, rel=1e-9)


@pytest.mark.parametrize("seed", [None, 7])
def test_a_run_from_a_checkpoint_has_its_roots_there_and_in_the_fathers_of_the_unborn(tmp_path, seed):
    sim = ecosim.Simulation(pen(EVERYTHING), seed=2)
    sim.step(207)
    sires = np.intersect1d(sim.animals["sire"], sim.animals["id"])
    sim.kill(sires[::2])
    sim.save(tmp_path / "saved.h5")
    sim = ecosim.Simulation.load(tmp_path / "saved.h5", seed=seed)
    with sim.run(seconds=3, record=ecosim.Record(**LEAN), out=tmp_path / "run.h5", progress=False) as run:
        fathers = run.pedigree.query("died != died")["father"]
        assert fathers.isin(sires[::2]).any()
        assert fathers.isin(sires[1::2]).any()
        assert (genotypes_of(run.to_tskit()) == genotypes_by_id(sim)).all()


def test_a_genealogy_that_would_be_wrong_is_refused(run, tmp_path):
    run.save(tmp_path / "run.h5")
    with h5py.File(tmp_path / "run.h5", "r+") as file:
        file.attrs["seed"] = np.uint64(5)
    with ecosim.open(tmp_path / "run.h5") as other, pytest.raises(ecosim.StateError, match="do not follow"):
        other.to_tskit()
    with pytest.raises(ecosim.ScenarioError, match=r"Record\.pedigree was off"):
        run_of(pen(EVERYTHING), seconds=1, pedigree=False).to_tskit()


def test_nobody_alive_is_no_sample(tmp_path):
    run = run_of(pen(EVERYTHING, count=1), seconds=20)
    assert run.genotypes().shape == (0, 270, 2)
    assert analysis.heterozygosity(run)["animals"].tolist() == [1, 0]
    for export in (run.to_tskit, lambda: run.to_vcf(tmp_path / "a.vcf")):
        with pytest.raises(ecosim.ScenarioError, match="no rabbit was alive at"):
            export()
    assert not list(tmp_path.iterdir())
    with pytest.raises(ecosim.ScenarioError, match=r"only at its start and end; set Record\.genotypes"):
        run.genotypes(time=5)


@pytest.mark.parametrize("name", ["a.vcf", "a.vcf.gz"])
def test_htslib_reads_the_vcf_file(run, tmp_path, capfd, name):
    run.to_vcf(tmp_path / name, "rabbit", time=0)
    wanted = run.genotypes(time=0)
    if name.endswith(".gz"):
        pysam.tabix_index(str(tmp_path / name), preset="vcf")
    with pysam.VariantFile(str(tmp_path / name)) as file:
        assert list(file.header.samples) == [str(one) for one in wanted["id"].to_numpy()]
        sites = [
            (one.chrom, one.pos, one.info["ROLE"], [call["GT"] for call in one.samples.values()])
            for one in file
        ]
    chromosomes, positions, roles, calls = zip(*sites, strict=True)
    assert (np.transpose(calls, (1, 0, 2)) == wanted).all()
    for found, name in ((chromosomes, "chromosome"), (positions, "position"), (roles, "role")):
        assert list(found) == list(wanted[name].to_numpy())
    assert not capfd.readouterr().err


def test_a_vcf_file_can_found_the_next_population(run, tmp_path):
    run.to_vcf(path := tmp_path / "a.vcf.gz")
    with pytest.raises(ecosim.OutputExistsError):
        run.to_vcf(path)
    with pytest.raises(ecosim.ScenarioError, match=r"must end in \.vcf"):
        run.to_vcf("rabbit")
    last = run.genotypes()
    scenario = pen(
        {"chromosomes": [1, 0.6, 0], "founders": path}, count=len(last), **{"species.deer.count": 0}
    )
    second = run_of(scenario, seconds=10)
    assert (second.genotypes(time=0).to_numpy() == last.to_numpy()).all()
    assert (genotypes_of(second.to_tskit()) == second.genotypes()).all()
