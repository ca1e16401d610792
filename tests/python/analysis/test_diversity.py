"""Heterozygosity, Fst and isolation by distance, on genotypes whose answers are known."""

import numpy as np
import pytest
from with_genomes import LEAN, pen, run_of

import ecosim
from ecosim import analysis
from ecosim.analysis import diversity

HALVES = {"west": [0, 0, 6, 12], "east": ["6 m", 0, "12 m", 12]}


@pytest.fixture(scope="module")
def staged(tmp_path_factory):
    """Two animals in the west and two in the east, at a locus that parts them and at one that does not."""
    path = tmp_path_factory.mktemp("staged") / "four.vcf"
    lines = ["#CHROM POS ID REF ALT QUAL FILTER INFO FORMAT a b c d"]
    lines += ["1 1 . A C . . . GT 0/0 0/0 1/1 1/1", "1 2 . A C . . . GT 0/1 0/1 0/1 0/1"]
    path.write_text("\n".join(lines).replace(" ", "\t"), encoding="utf-8")
    sim = ecosim.Simulation(pen({"chromosomes": 1, "founders": path}, count=4), seed=1)
    with sim.animals.edit("x", "y") as (x, y):
        x[:], y[:] = [1, 2, 10, 11], 5
    return sim.run(seconds=0, record=ecosim.Record(**LEAN), progress=False)


def test_heterozygosity_by_hand(staged):
    assert analysis.heterozygosity(staged).iloc[0].tolist() == pytest.approx([4, 1 / 2, 4 / 7])


def test_fst_by_hand_for_areas_and_masks(staged):
    within, between = (0 + 2 / 3) / 2, (1 + 1 / 2) / 2
    west = np.tile(np.arange(12) < 6, (12, 1))
    for regions in (HALVES, {"west": west, "east": ~west}):
        assert analysis.fst(staged, "rabbit", regions)["west / east"].item() == pytest.approx(
            (between - within) / (between + within)
        )
    assert analysis.fst(staged, "rabbit", HALVES, method="hudson").iloc[0, 0] == pytest.approx(
        1 - within / between
    )
    table = analysis.fst(
        staged, regions={"west": [0, 0, 6, 12], "empty": [6, 0, 7, 1], "east": [7, 0, 12, 12]}
    )
    assert table.iloc[0].isna().to_dict() == {
        "west / empty": True,
        "west / east": False,
        "empty / east": True,
    }


def test_kinship_by_hand(staged):
    table = analysis.isolation_by_distance(staged, classes=3)
    assert table.iloc[0].tolist() == pytest.approx([1, 2, 1 / 2 + 1 / 7])
    assert table["kinship"][1:].tolist() == pytest.approx([-1 / 2 + 1 / 7] * 2)
    assert table["pairs"].sum() == 6


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"regions": {"all": [0, 0, 12, 12]}}, "must name two or more"),
        ({"regions": HALVES | {"all": [0, 0, 12, 12]}}, "'west' and 'all' overlap"),
        ({"regions": HALVES | {"odd": [5, 0, 1, 12]}}, "'odd' must be"),
        ({"regions": HALVES | {"odd": np.ones((3, 3), bool)}}, r"the shape \(12, 12\)"),
        ({"regions": HALVES, "loci": "load"}, "has no load loci"),
        ({"regions": HALVES, "method": "weir"}, "method cannot be 'weir'"),
    ],
)
def test_a_bad_argument_is_named(staged, options, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        analysis.fst(staged, "rabbit", **options)


def test_kin_are_neighbours_where_animals_stay_near_home(monkeypatch):
    slow = {"species.rabbit.genes.speed.values": [1], "species.rabbit.genes.vision.values": [3]}
    run = run_of(
        pen({"chromosomes": [1] * 10, "neutral.loci": 200}, count=300, size=(200, 4), **slow), seconds=40
    )
    assert analysis.isolation_by_distance(run, time=0)["kinship"].abs().max() < 0.003
    kinship = analysis.isolation_by_distance(run)["kinship"]
    assert kinship[0] > 0.03 > 0 > kinship[5:].max()
    monkeypatch.setattr(diversity, "MOST_COMPARED", 30)
    assert analysis.isolation_by_distance(run)["pairs"].sum() == 30 * 29 / 2
