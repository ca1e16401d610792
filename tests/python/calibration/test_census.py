"""Field counts: their files, their statistics and their errors."""

import numpy as np
import pandas as pd
import pytest
from fit_tools import DYING

import ecosim
from ecosim.analysis import observe_counts
from ecosim.calibration import Census, read_counts
from ecosim.calibration.outcomes import flat_observations

TEXT = "year,wolves,moose\n1960,22,610\n1961,,628\n1962,23,NA\n1963,20,663\n1965,28,733\n"
COLUMNS = {"wolf": "wolves", "moose": "moose"}


@pytest.fixture(scope="module")
def run():
    scenario = DYING.replace({"start": "2000-01-01", "duration": 3})
    return ecosim.Simulation(scenario, seed=1).run(record=ecosim.Record(counts=0.5), progress=False)


@pytest.mark.parametrize("text", [TEXT, "Counts\r\n\r\n" + TEXT.replace(",", ";").replace("\n", "\r\n")])
def test_a_file_keeps_its_gaps(text, tmp_path):
    (tmp_path / "counts.csv").write_text(text)
    counts = read_counts(tmp_path / "counts.csv", COLUMNS, time="year", day="2-15")
    assert counts.index.strftime("%Y-%m-%d").tolist() == [f"196{year}-02-15" for year in (0, 1, 2, 3, 5)]
    np.testing.assert_equal(counts.to_numpy().T, [[22, np.nan, 23, 20, 28], [610, 628, np.nan, 663, 733]])
    observed = Census(counts, "counts").observed
    assert (len(observed), observed["moose.1961-02-15"]) == (8, 628)


@pytest.mark.parametrize(
    ("text", "options", "words"),
    [
        (TEXT, {"day": None}, "line 2: the time 1960 has no unit; give the day"),
        (TEXT, {"day": "02-29"}, "every year has"),
        (TEXT.replace("1963", "1963.5"), {}, "line 5: with day, year must be a whole year"),
        (TEXT.replace("663", "-999"), {}, "line 5: moose is -999"),
        (TEXT.replace("663", "many"), {}, "line 5: moose must be a number"),
        (TEXT.replace("1963", "1965"), {}, "lines 5 and 6: both are for 1965"),
        (TEXT.replace("wolves", "wolfs"), {}, "no column 'wolves'"),
    ],
)
def test_a_bad_file_is_refused_by_its_line(text, options, words, tmp_path):
    (tmp_path / "counts.csv").write_text(text)
    with pytest.raises(ecosim.ScenarioError, match=words):
        read_counts(tmp_path / "counts.csv", COLUMNS, **{"time": "year", "day": "02-01"} | options)


def test_statistics_are_those_of_pandas_and_no_pair_crosses_a_gap():
    years = pd.date_range("1960-02-01", periods=12, freq="12MS")
    wolves = pd.Series([20, 22, 25, np.nan, 40, 44, 30, 14, np.nan, 23, 24, 20], years)
    census = Census(
        wolves.dropna()[::-1].to_frame("wolf"), ["mean", "sd", "autocorrelation", "log_autocorrelation"]
    )
    expected = [wolves.mean(), wolves.std(), wolves.autocorr(), np.log(wolves).autocorr()]
    assert list(census.observed.values()) == pytest.approx(expected)
    assert wolves.autocorr() != pytest.approx(wolves.dropna().autocorr(), abs=0.05)


def test_a_run_is_counted_when_the_field_was_and_with_its_gaps(run):
    true = run.populations["rabbit"]
    census = Census(pd.DataFrame({"rabbit": [50, np.nan, 9, 4]}, [0.5, 1, 1.9, 3]), ["counts", "mean"])
    expected = {"rabbit.0.5": true[0.5], "rabbit.1.9": true[2], "rabbit.3": true[3]}
    assert census(run) == expected | {"rabbit.mean": pytest.approx(np.mean(list(expected.values())))}
    assert census(run).keys() == census.observed.keys()
    assert Census.at(["2000-01-01T00:00:02"], "rabbit", "mean")(run) == {"rabbit.mean": true[2]}


def test_a_count_after_a_run_has_ended_is_no_number(run):
    found = Census.at([1, 5], "rabbit", ["counts", "mean"])(run)
    assert np.isnan(list(found.values())).tolist() == [False, True, True]
    with pytest.raises(ecosim.ScenarioError, match="more often than the run"):
        Census.at([1, 1.1], "rabbit", "mean")(run)


def test_a_census_draws_its_errors_from_the_runs_seed(run):
    census = Census.at([0], "rabbit", "mean", detection={"rabbit": 0.5})
    others = [ecosim.Simulation(DYING, seed=seed).run(seconds=0.1, progress=False) for seed in range(4)]
    seen = [census(other)["rabbit.mean"] for other in others]
    assert census(run) == census(run)
    assert len(set(seen)) > 1
    assert 35 < np.mean(seen) < 65


def test_errors_have_the_stated_mean_and_spread():
    true = pd.DataFrame({"wolf": 40, "moose": 1000, "fox": 7}, range(20_000))
    options = {"detection": {"wolf": 0.75}, "noise": {"moose": 0.3}}
    seen = observe_counts(true, seed=1, **options)
    assert seen.mean().tolist() == pytest.approx([30, 1000, 7], rel=0.01)
    assert seen.std().tolist() == pytest.approx([(40 * 0.75 * 0.25) ** 0.5, 300, 0], rel=0.02)
    assert seen.equals(observe_counts(true, seed=1, **options))
    assert not seen.equals(observe_counts(true, seed=2, **options))
    assert observe_counts(pd.Series([3, np.nan]), seed=1).equals(pd.Series([3, np.nan]))


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: observe_counts(pd.Series([1.5]), seed=1), "whole numbers"),
        (lambda: observe_counts(pd.Series([1]), seed=1, detection=80), "from 0 to 1"),
        (lambda: Census.at([1], "wolf", noise={"wolves": 1}), "did you mean 'wolf'"),
        (lambda: Census.at([1, 1], "wolf"), "a time of its own"),
        (lambda: Census.at([1], "wolf").observed, "no counts"),
        (lambda: Census(pd.DataFrame({"wolf": [3, -9]})), "count of wolf at 1 must be a number from 0 up"),
        (lambda: Census(pd.DataFrame({"wolf": [3, 9]})).observed, "wolf.autocorrelation cannot be computed"),
        (lambda: flat_observations({"wolf": np.nan}, DYING), "from 1 to 2,000 numbers, not 0"),
        (lambda: flat_observations({"wolf": np.inf}, DYING), "finite number"),
        (lambda: flat_observations({"wolf": "23"}, DYING), "finite number"),
    ],
)
def test_bad_counts_are_refused(call, words):
    with pytest.raises(ecosim.ScenarioError, match=words):
        call()


def test_series_are_matched_by_their_labels():
    observed = {"deer": pd.Series([5, np.nan, 7], [30.0, 20.0, 10.0]), "kills": {"wolf": 2}}
    assert flat_observations(observed, DYING) == {"deer.30": 5, "deer.10": 7, "kills.wolf": 2}
