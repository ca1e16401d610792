"""Founders from a VCF file."""

import gzip

import numpy as np
import pysam
import pytest
from with_genomes import GENOME, pen, run_of

import ecosim
from ecosim.scenarios import vcf_files

HEAD = """##fileformat=VCFv4.2
##source=Université
##contig=<ID=NC_006583.3,length=1000>
##contig=<ID=unused,length=50>
#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT ada ben cy
"""
SITES = """NC_006583.3 500 . G C 50 PASS DP=9 GT:DP 0|1:3 1|0:3 1|1:3
NC_006583.3 20 rs1 A AT . . . GT 0/0 1/1 0/0
scaffold_2|arrow 7 . T C . PASS . GT ./. 0/1 .|1
"""
VCF = (HEAD + SITES).replace(" ", "\t")


def from_file(path, text=VCF, count=3, **keys):
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return pen({"chromosomes": [1, 0.5], "founders": path} | keys, count=count)


def test_founders_take_the_files_animals_in_order_and_others_its_frequencies(tmp_path):
    scenario = from_file(tmp_path / "a.vcf", count=3000).replace({"species.deer.count": 2})
    sim = ecosim.Simulation(scenario, seed=1)
    loci, alleles = (
        sim.loci(),
        sim.genotypes()[np.argsort(sim.animals["id"][sim.animals.is_("species", "rabbit")])],
    )
    assert loci["chromosome"].tolist() == ["NC_006583.3"] * 2 + ["scaffold_2|arrow"]
    assert loci["position"].tolist() == [20, 500, 7]
    assert loci["morgans"][1] == pytest.approx(0.499)
    assert alleles[:3, :2].tolist() == [[[0, 0], [0, 1]], [[1, 1], [1, 0]], [[0, 0], [1, 1]]]
    assert (alleles[1, 2].sum(), alleles[2, 2, 1]) == (1, 1)
    assert loci["frequency"].tolist() == pytest.approx([1 / 3, 2 / 3, 2 / 3])
    assert alleles[3:].mean(axis=(0, 2)) == pytest.approx(loci["frequency"], abs=0.025)


def test_missing_alleles_and_unknown_phases_are_drawn(tmp_path):
    lines = "".join(f"1 {n + 1} . A C . . . GT ./. 1/0 0/0\n" for n in range(2000))
    scenario = from_file(tmp_path / "a.vcf", (HEAD + lines).replace(" ", "\t"), chromosomes=1)
    missing, unphased, _ = ecosim.Simulation(scenario, seed=1).genotypes()
    assert missing.mean() == pytest.approx(0.25, abs=0.03)
    assert (unphased.sum(axis=1) == 1).all()
    assert unphased[:, 0].mean() == pytest.approx(0.5, abs=0.045)


def test_a_load_and_traits_find_room_between_the_sites(tmp_path):
    trait = {"loci": 2000, "mean": 0, "sd": 1, "heritability": 1}
    sim = ecosim.Simulation(from_file(tmp_path / "a.vcf", **{"traits.size": trait}), seed=1)
    loci = sim.loci()
    assert not loci.duplicated(["chromosome", "position"]).any()
    assert loci.query("role == 'neutral'")["position"].tolist() == [20, 500, 7]
    assert sim.genotypes()[0, loci["role"] == "neutral"][:2].tolist() == [[0, 0], [0, 1]]


@pytest.mark.parametrize(
    "data",
    [
        gzip.compress(VCF.encode()),
        gzip.compress(VCF[:200].encode()) + gzip.compress(VCF[200:].encode()),
        VCF.replace("\n", "\r\n").encode("utf-8-sig") + b"\r\n\r\n",
        VCF.encode("cp1252").rstrip(),
    ],
    ids=["gzip", "blocks", "windows", "cp1252"],
)
def test_a_file_as_people_save_it_reads_the_same(tmp_path, data):
    assert from_file(tmp_path / "a.vcf", data) == from_file(tmp_path / "a.vcf")


def test_sites_that_cannot_be_used_are_left_out_with_a_warning(tmp_path):
    more = """NC_006583.3 30 . A C,G . PASS . GT 0/2 1/1 0/0
NC_006583.3 40 . A C . PASS . GT 0/1 1/1 0/0
NC_006583.3 40 . A G . PASS . GT 0/1 0/0 0/0
NC_006583.3 50 . A G . q10 . GT 0/1 0/0 0/0
NC_006583.3 60 . A G . PASS . GT ./. . ./.
"""
    words = (
        "left out: 2 with more than two alleles or on several lines, 1 that failed a filter, 1 with no call"
    )
    with pytest.warns(ecosim.ScenarioWarning, match=words):
        scenario = from_file(tmp_path / "a.vcf", VCF + more.replace(" ", "\t"))
    assert scenario == from_file(tmp_path / "a.vcf")


def test_chromosomes_are_chosen_by_name(tmp_path):
    text = VCF + "X\t5\t.\tA\tC\t.\t.\t.\tGT\t0\t0/1\t1\n"
    with pytest.raises(ecosim.ScenarioError, match=r"line 9: the call '0' .* to leave X out"):
        from_file(tmp_path / "a.vcf", text)
    both = from_file(tmp_path / "a.vcf", text, chromosome_names=["scaffold_2|arrow", "NC_006583.3"])
    assert ecosim.Simulation(both).loci()["position"].tolist() == [7, 20, 500]
    one = both.replace({GENOME: {"chromosomes": 1, "chromosome_names": "NC_006583.3"}})
    assert ecosim.Simulation(one).loci()["position"].tolist() == [20, 500]
    with pytest.raises(
        ecosim.ScenarioError, match=r"no usable site on 'NC_006583'; did you mean 'NC_006583\.3'"
    ):
        one.replace({f"{GENOME}.chromosome_names": "NC_006583"})


@pytest.mark.parametrize(
    ("data", "keys", "words"),
    [
        (
            VCF,
            {"chromosomes": 1},
            "has 1 lengths, but `founders` has sites on 2 chromosomes: NC_006583.3, scaffold",
        ),
        (VCF, {"neutral.loci": 3}, "takes the place of `neutral`"),
        (HEAD + SITES, {}, "line 5: the header must have .* between tabs"),
        (VCF.replace("\t0/0\n", "\n"), {}, "line 7: it has 11 cells between tabs, not 12"),
        (VCF.replace("\t500", "\t5e+02"), {}, "line 6: POS must be a whole number"),
        (VCF.replace("1/1", "1/1/1"), {}, "line 7: the call '1/1/1'"),
        (VCF.replace("1/1", "1/2"), {}, "line 7: the call '1/2'"),
        (VCF.replace("GT:DP", "DP"), {}, "line 6: .* FORMAT must begin with GT"),
        (VCF + VCF, {}, "line 13: there is a second header"),
        (VCF.encode("utf-16"), {}, "line 1: this is no VCF as UTF-8 text"),
        (gzip.compress(VCF.encode())[:-20], {}, "cannot be read, or is cut short"),
        ("", {}, "has no site that can be used"),
    ],
    ids=range(12),
)
def test_a_fault_is_named(tmp_path, data, keys, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        from_file(tmp_path / "a.vcf", data, **keys)


def test_too_many_calls_are_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(vcf_files, "MOST_CALLS", 8)
    with pytest.raises(ecosim.ScenarioError, match=r"line 8: .* 8 calls at most; thin the file"):
        from_file(tmp_path / "a.vcf")


def test_the_file_is_found_beside_the_scenario_and_then_needed_no_more(tmp_path):
    (tmp_path / "a.vcf").write_text(VCF, encoding="utf-8")
    text = 'base = "dynamic"\n[species.wolf.genome]\nchromosomes = [1, 1]\nfounders = "a.vcf"\n'
    (tmp_path / "a.toml").write_text(text, encoding="utf-8")
    scenario = ecosim.scenario(tmp_path / "a.toml")
    (tmp_path / "whole.toml").write_text(scenario.to_toml(), encoding="utf-8")
    run = run_of(scenario, seconds=1)
    with pytest.raises(ecosim.FileError, match="it would replace the input"):
        run.to_vcf(tmp_path / "a.vcf", overwrite=True)
    run.save(tmp_path / "run.h5")

    (tmp_path / "a.vcf").write_text(VCF.replace("\t500", "\t600"), encoding="utf-8")
    with pytest.warns(ecosim.ScenarioWarning, match="its `calls` are not those of"):
        ecosim.scenario(tmp_path / "whole.toml")
    again = scenario.replace({"species.wolf.genome.founders": tmp_path / "a.vcf"})
    assert ecosim.Simulation(again).loci()["position"][1] == 600

    (tmp_path / "a.vcf").unlink()
    assert ecosim.scenario(tmp_path / "whole.toml") == scenario
    with ecosim.open(tmp_path / "run.h5") as stored:
        repeated = run_of(stored.scenario.replace({"species.wolf.genome.mutation_rate": 0.0}), seconds=1)
    assert repeated.genotypes().identical(run.genotypes())
    plain = scenario.replace({"species.wolf.genome": {"founders": None, "neutral.loci": 5}})
    assert len(ecosim.Simulation(plain).loci()) == 5


def test_a_sweep_over_files_notices_one_that_changed(tmp_path):
    scenario = from_file(tmp_path / "a.vcf")
    (tmp_path / "b.vcf").write_text(VCF.replace("1/1", "0/1"), encoding="utf-8")
    design = {f"{GENOME}.founders": [str(tmp_path / name) for name in ("a.vcf", "b.vcf")]}
    options = {"seconds": 1, "seed": 1, "out": tmp_path / "out", "workers": 0, "progress": False}
    results = ecosim.sweep(scenario, design, **options).to_xarray()
    means = results["final_gene_mean"].sel(species="rabbit", gene="heterozygosity").squeeze()
    assert float(means[1] - means[0]) == pytest.approx(1 / 9)
    (tmp_path / "b.vcf").write_text(VCF.replace("1/1", "0/0"), encoding="utf-8")
    with pytest.raises(ecosim.Error, match="the design's values differ"):
        ecosim.sweep(scenario, design, **options)


def test_a_site_with_no_alt_can_mutate_and_be_written(tmp_path):
    text = VCF.replace("A\tAT", "A\t.").replace("1/1", "0/0")
    run = run_of(from_file(tmp_path / "a.vcf", text, count=20, mutation_rate=0.5), seconds=8)
    run.to_vcf(tmp_path / "b.vcf")
    with pysam.VariantFile(str(tmp_path / "b.vcf")) as file:
        calls = next(file).samples.values()
    assert {allele for call in calls for allele in call.alleles} == {"A", "<*>"}
