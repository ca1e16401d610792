import numpy as np
import pandas as pd
import pytest
import xarray as xr
from wildlife_runs import simulation, valley

import ecosim
from ecosim.sweeps.sweep_file import read_sweep_file

DAY = 86400


@pytest.fixture(scope="module")
def results():
    design = {"parameters.released": [0, 3], "species.moose.mortality.natural": ["0.1 / year", "20 / year"]}
    measure = lambda run: {"browse": run.food["browse"]}  # noqa: E731
    return ecosim.sweep(valley(), design, seed=1, workers=0, measure=measure)


def test_a_design_varies_formulas_and_releases(results):
    table = results.to_pandas()
    assert table["final_population.wolf"].tolist() == [0, 0, 3, 3]
    assert table["extinction_time.moose"].notna().tolist() == [False, True, False, True]
    assert table["deaths.moose.harvest"].tolist() == [6, 0, 6, 0]
    assert table["deaths.moose.natural"].tolist()[1::2] == [30, 30]
    assert not [name for name in table if "thirst" in name or "removed" in name or "named" in name]


def test_times_have_dates(results):
    run, long, labelled = results.repeat(2), results.to_pandas("population"), results.to_xarray()
    moose = long.query("point == 2 and species == 'moose'").set_index("date")["population"]
    assert moose.to_dict() == run.populations["moose"].to_dict()
    assert list(labelled["date"].values) == list(run.populations.index)
    assert labelled["gene_date"].values[1] == np.datetime64("1960-01-31")
    np.testing.assert_array_equal(labelled["browse"][1, 0, 0], run.food["browse"])
    assert labelled["browse"].dims[-1] == "time"


@pytest.mark.parametrize("start", ["1960-01-01", "2400-01-01"])
def test_netcdf_keeps_the_dates(start, tmp_path):
    scenario = valley().replace({"start": start, "interventions": [], "columns": {"boldness": None}})
    labelled = ecosim.sweep(scenario, duration="2 weeks", workers=0).to_xarray()
    labelled.to_netcdf(tmp_path / "all.nc", engine="scipy")
    with xr.open_dataset(tmp_path / "all.nc", decode_times=xr.coders.CFDatetimeCoder(time_unit="s")) as saved:
        assert [str(day)[:10] for day in saved["date"].values] == [
            f"{start[:8]}{day:02}" for day in (1, 8, 15)
        ]


def test_points_that_start_on_other_dates_share_none():
    design = {"start": [pd.Timestamp("1960-01-01").date(), "1960-06-01"]}
    assert "date" not in ecosim.sweep(valley(), design, duration="1 week", workers=0).to_pandas("population")


def test_branches_go_on_from_the_date_of_their_burn_in():
    sim = simulation()
    sim.step(70)
    branches = ecosim.sweep(sim, {"parameters.released": [1]}, duration="1 week", workers=0)
    assert list(branches.to_xarray()["date"].dt.strftime("%m-%d")) == ["03-11", "03-18"]


def test_a_sweep_file_with_a_csv_design_runs_and_resumes(tmp_path):
    (tmp_path / "valley.toml").write_text(valley().to_toml())
    (tmp_path / "points.csv").write_text(
        "forage.browse.growth,forage.browse.patch_size\n2 / year,1 km\n1 / year,500 m\n"
    )
    (tmp_path / "sweep.toml").write_text(
        'scenario = "valley.toml"\ndesign = "points.csv"\nduration = "30 days"\nrecord = { genes = false }'
    )
    for _ in range(2):
        results = ecosim.sweep(**read_sweep_file(tmp_path / "sweep.toml").arguments, workers=0)
        assert results.counts()["complete"] == 2
    assert (results.record.counts, results.record.frames) == (7 * DAY, None)
    assert results.design["forage.browse.growth"].tolist() == ["2 / year", "1 / year"]
    assert results.design["forage.browse.patch_size"].tolist() == [1000, 500]


def test_a_cause_that_only_some_runs_have_counts_0_in_the_others():
    def poach(sim):
        sim.kill(sim.animals["id"][: int(sim.scenario.parameters["released"])], cause="poached")

    options = {"duration": "2 days", "hooks": ecosim.every(poach, steps=1), "workers": 0}
    results = ecosim.sweep(valley(), {"parameters.released": [0, 1]}, **options)
    assert results.to_pandas()["deaths.moose.poached"].tolist() == [0, 2]


def test_a_bare_number_of_years_is_refused():
    with pytest.raises(ecosim.ScenarioError, match="30 s, which is less than a step"):
        ecosim.sweep(valley(), seconds=30, workers=0)


def test_yearly_counts_and_stops_fall_on_anniversaries():
    keys = {"model": "wildlife", "start": "2003-01-01", "world.size": 1000, "species.moose.count": 2}
    stop, record = lambda sim: sim.date.year > 2008, ecosim.Record(counts="1 year")
    results = ecosim.sweep(keys, stop=stop, stop_every="1 year", record=record, seed=1, workers=0)
    assert list(results.to_xarray()["date"].values) == list(pd.date_range("2003", "2009", freq="YS"))


@pytest.mark.parametrize("path", ["interventions[0]", "interventions.0", "interventions"])
def test_a_key_within_an_intervention_points_to_parameters(path):
    with pytest.raises(ecosim.ScenarioError, match="name a parameter"):
        ecosim.sweep(valley(), {f"{path}.spawn.count": [1, 2]}, workers=0)
