import math

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import ecosim
from ecosim.analysis import Estimate
from ecosim.thesis import replicate
from ecosim.thesis.claims import CLAIMS
from ecosim.thesis.experiments import Outcome
from ecosim.thesis.figures import FIGURES

SET_UPS = {  # rabbits, deer, wolves, bears, bushes, seconds
    "4-10": (500, 0, 0, 0, 2000, 1000),
    "4-11": (500, 0, 0, 0, 400, 1000),
    "4-13": (500, 0, 50, 0, 400, 1000),
    "4-14": (500, 0, 50, 0, 2000, 1000),
    "4-15": (200, 200, 200, 200, 500, 1000),
    "4-16": (500, 100, 50, 20, 400, 1000),
    "4-17-abundant": (500, 0, 0, 0, 1000, 3600),
    "4-17-sparse": (500, 0, 0, 0, 75, 3600),
    "4-20-wolves": (750, 0, 500, 0, 750, 2000),
    "4-20-alone": (750, 0, 0, 0, 750, 2000),
    "4-21-wolves": (500, 0, 100, 0, 400, 1750),
    "4-21-bears": (500, 0, 0, 100, 400, 1750),
}


def claim(text):
    return next(claim for claim in CLAIMS if claim.text.startswith(text))


def test_the_presets_are_the_thesis_set_ups_and_each_is_used():
    for name, expected in SET_UPS.items():
        s = ecosim.scenario(f"thesis-{name}")
        assert (*(kind.count for kind in s.species.values()), s.food.bushes.count, s.duration) == expected
        assert (s.world, s.mutation_rate, s.food.carrots.count) == (ecosim.scenario("dynamic").world, 0, 0)
    assert {name for claim in CLAIMS for name in claim.presets} == set(SET_UPS)
    assert {claim.figure for claim in CLAIMS} == set(FIGURES)


@pytest.mark.parametrize(
    ("text", "low", "high", "verdict"),
    [
        ("bears rise", 1, 5, "reproduced"),
        ("bears rise", -1, 5, "undecided"),
        ("bears rise", -5, -1, "not reproduced"),
        ("bears rise", math.nan, math.nan, "undecided"),
        ("they reach a ceiling", -3, 3, "reproduced"),
        ("they reach a ceiling", -12, 3, "undecided"),
        ("they reach a ceiling", 12, 30, "not reproduced"),
        ("control", -1, 1, "as drift"),
        ("control", 0.1, 1, "not as drift"),
    ],
)
def test_a_verdict_needs_the_whole_interval(text, low, high, verdict):
    assert claim(text).verdict(Estimate((low + high) / 2, low, high, 30)) == verdict


@pytest.mark.parametrize(
    ("rabbits", "overshoot"), [([500, 1000, 600, 600], 40), ([500, 700, 900, 900], 0), ([500, 300, 9, 9], 0)]
)
def test_only_a_rise_and_then_a_fall_is_an_overshoot(rabbits, overshoot):
    labels = {"replicate": [0, 1], "time": [0, 400, 800, 1000], "species": ["rabbit"]}
    counts = xr.DataArray(np.tile(rabbits, (2, 1))[..., None], labels)
    assert (
        claim("rabbits overshoot").estimate(Outcome(counts.to_dataset(name="population"))).value == overshoot
    )


def test_a_figure_is_replicated_in_both_gene_modes(tmp_path):
    table = replicate(tmp_path, figures="4.15", replicates=2, workers=0)
    assert table["genes"].tolist() == ["sets", "single"] * 4
    runs = ecosim.open(tmp_path / "sweeps" / "4-15").to_pandas().query("founders == 'single'")
    bears = table.set_index(["claim", "genes"]).loc["bears rise", "single"]
    assert bears["estimate"] == runs["final_population.bear"].mean() - 200
    assert pd.read_csv(tmp_path / "claims.csv")["verdict"].tolist() == table["verdict"].tolist()
    assert (tmp_path / "claims.md").read_text().count("\n| 4.15 |") == 8
    assert (tmp_path / "figure-4-15.pdf").read_bytes().startswith(b"%PDF")
    with pytest.raises(ecosim.OutputExistsError):
        replicate(tmp_path, figures="4.15", replicates=2, workers=0)
    with pytest.raises(ecosim.Error, match="unknown figure"):
        replicate(tmp_path, figures="4.22")


def test_figures_add_up_in_one_folder_and_sweeps_that_match_are_kept(tmp_path):
    def figures(name, **options):
        table = replicate(tmp_path, figures=name, replicates=2, workers=0, **options)
        assert pd.read_csv(tmp_path / "claims.csv")["claim"].tolist() == table["claim"].tolist()
        return set(table["figure"])

    figures("4.16")
    rows = set(tmp_path.glob("sweeps/*/rows/*"))
    assert figures("4.15") == figures("4.15", overwrite=True) == {"4.15", "4.16"}
    with pytest.raises(ecosim.OutputExistsError, match="seed was 1"):
        figures("4.12", seed=2)
    assert set(tmp_path.glob("sweeps/*/rows/*")) == rows
    with pytest.warns(RuntimeWarning, match="leaves out 4-16"):
        assert figures("4.15", seed=2, overwrite=True) == {"4.15"}
    assert [ecosim.open(tmp_path / "sweeps" / name).seed for name in ("4-15", "4-16")] == [2, 1]


@pytest.mark.parametrize(("share", "doublings"), [(0, math.log2(20)), (0.25, 2), (2, 1)])
def test_unsteadiness_does_not_depend_on_the_number_of_founders(share, doublings):
    labels = {"replicate": [0, 1], "time": [0, 1000], "species": ["bear"]}
    counts = xr.DataArray(np.outer([20, 200], [1, share])[..., None], labels)
    found = Outcome(counts.to_dataset(name="population")).unsteadiness()
    assert found.values == pytest.approx([doublings / 2] * 2)
