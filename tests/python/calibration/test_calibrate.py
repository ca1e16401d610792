"""`ecosim.calibrate`, through real simulations."""

import json
import shutil

import numpy as np
import pandas as pd
import pytest
from distributed import Client, LocalCluster
from fit_tools import DYING, OBSERVED, PRIORS, small_fit
from scipy import stats
from sweep_tools import LOOPBACK

import ecosim
from ecosim.calibration import Census
from ecosim.cli import main
from ecosim.report.calibrations import _coverage

KEY = "parameters.death"


@pytest.fixture(scope="module")
def fit(tmp_path_factory):
    """Nine tenths of the rabbits are seen, so that their number is binomial too. It draws no warning."""
    census = Census(pd.DataFrame({"rabbit": [36]}, [1]), "counts", detection=0.9)
    out = tmp_path_factory.mktemp("fit")
    return ecosim.calibrate(DYING, PRIORS, census, runs=300, rounds=3, seed=1, workers=0, out=out)


@pytest.fixture(scope="module")
def small(tmp_path_factory):
    return small_fit(out=tmp_path_factory.mktemp("small"))


def by_time(run):
    return {"n": run.populations["rabbit"]}


def assert_same(found, expected):
    pd.testing.assert_frame_equal(found.runs, expected.runs, check_exact=True)
    pd.testing.assert_frame_equal(found.posterior, expected.posterior, check_exact=True)


def test_the_posterior_is_the_exact_one(fit):
    rates = np.geomspace(0.05, 20, 2000)
    likelihood = stats.binom.pmf(36, 100, 0.9 * np.exp(-rates))
    mean = np.average(rates, weights=likelihood)
    sd = np.sqrt(np.average((rates - mean) ** 2, weights=likelihood))
    found, error = fit.summary().loc[KEY], 3 / np.sqrt(fit.effective_draws)
    assert found["mean"] == pytest.approx(mean, abs=error * sd)
    assert found["sd"] == pytest.approx(sd, rel=error)
    assert found["low"] < mean - sd < found["median"] < mean + sd < found["high"]
    assert list(fit.posterior) == [KEY, "weight"]
    assert fit.posterior.weight.sum() == pytest.approx(1)


def test_each_run_has_its_own_draw_and_seed_and_can_be_repeated(fit):
    runs = fit.runs
    assert (len(runs), runs.seed.nunique(), runs[KEY][:270].nunique()) == (300, 300, 270)
    assert runs.index[runs.kept].equals(fit.posterior.index)
    last = runs.iloc[-1]
    again = fit.sweep(last.batch).repeat(last.point)
    assert (again.seed, again.scenario.parameters["death"]) == (last.seed, last[KEY])


def test_runs_that_die_out_are_counted(fit):
    gone = sum(
        (fit.sweep(batch).to_pandas()["final_population.rabbit"] == 0).sum()
        for batch in fit.runs.batch.unique()
    )
    assert fit.counts()["died out"] == (fit.runs.died_out == "rabbit").sum() == gone > 10


def test_the_checks_and_the_coverage(fit):
    check, cover = fit.predictive().loc["rabbit.1"], fit.coverage().loc[KEY]
    assert 18 < check.low < check.observed < check.high < 54
    assert cover.low <= cover.covered <= cover.high
    assert fit.coverage(level=0.3).covered.item() < 0.5


def test_the_report_names_a_key_whose_intervals_cover_too_seldom(fit):
    table = fit.coverage()
    assert KEY not in _coverage(table).note
    assert f"lower for {KEY}" in _coverage(table.assign(covered=table.low - 0.01)).note


def test_a_prediction_carries_the_posterior_into_another_scenario(fit):
    results = [
        ecosim.open(fit.path).predict(changes, replicates=20, workers=0)
        for changes in (None, {"species.rabbit.count": 200})
    ]
    usual, doubled = (one.to_pandas() for one in results)
    ax = results[1].plot.populations()
    assert ax.lines[0].get_ydata()[[0, -1]] == pytest.approx([200, doubled["final_population.rabbit"].mean()])
    assert "pooled over 20 points" in ax.get_title("left")
    assert usual[[KEY, "seed"]].equals(doubled[[KEY, "seed"]])
    assert usual.seed.nunique() == 20
    assert set(usual[KEY]) <= set(fit.posterior[KEY])
    assert doubled["final_population.rabbit"].mean() == pytest.approx(80, abs=8)
    overruled = fit.predict({KEY: 0}, replicates=2, workers=0).to_pandas()
    assert overruled["final_population.rabbit"].tolist() == [100, 100]
    assert "rabbit.1" in overruled


def test_local_processes_give_the_same_posterior():
    options = {"runs": 20, "max_wall": 300}  # one batch, and so one start of workers
    assert_same(small_fit(workers=2, **options), small_fit(**options))


def test_dask_gives_the_same_posterior(small):
    addresses = {"host": LOOPBACK, "dashboard_address": f"{LOOPBACK}:0", "protocol": "tcp"}
    addresses["worker_dashboard_address"] = f"{LOOPBACK}:0"
    with (
        LocalCluster(n_workers=1, threads_per_worker=2, processes=False, **addresses) as cluster,
        Client(cluster) as client,
    ):
        assert_same(small_fit(executor=client), small)


def test_shards_give_the_same_posterior_batch_by_batch(small, tmp_path):
    pending = [
        small_fit(out=tmp_path, shard=shard).counts()["pending"] for shard in ["2/2", "2/2", "1/2"] * 3
    ]
    assert pending[:4] == [34, 34, 24, 14]
    assert_same(ecosim.open(tmp_path), small)


def test_a_killed_calibration_goes_on_to_the_same_posterior(small, tmp_path):
    small.save(folder := tmp_path / "fit")
    shutil.rmtree(folder / "check")
    (folder / "check.json").unlink()
    (rows,) = (folder / "round-2" / "rows").iterdir()
    rows.write_bytes(rows.read_bytes()[: rows.stat().st_size // 3])
    opened = ecosim.open(folder)
    with pytest.raises(ecosim.StateError, match=r"not finished \(26 complete, 18 pending"):
        opened.summary()
    with pytest.warns(RuntimeWarning, match="18 of 44 runs to do"):
        ecosim.calibrate(DYING, PRIORS, OBSERVED, runs=44, out=folder, max_wall=1e-9)
    small_fit(out=folder, seed=None)
    assert_same(opened, small)


def test_another_seed_gives_other_draws(small, tmp_path):
    assert set(small_fit(seed=6, max_wall=0, out=tmp_path).runs[KEY]).isdisjoint(small.runs[KEY])


@pytest.mark.parametrize(
    ("change", "words"),
    [
        ({"observed": {"final_population.rabbit": 41}}, "rabbit was 40.0 and is now 41.0"),
        ({"priors": {KEY: stats.loguniform(0.05, 30)}}, "was 20.0 and is now 30.0"),
        ({"runs": 50}, "runs was 44"),
        ({"scenario": DYING.replace({"species.rabbit.count": 90})}, "count was 100"),
        ({"setup": print}, "functions was"),
    ],
)
def test_a_folder_refuses_another_calibration(small, change, words):
    with pytest.raises(ecosim.OutputExistsError, match=words):
        small_fit(out=small.path, **change)


def test_overwriting_waits_for_sound_arguments_and_spares_other_files(small, tmp_path):
    small.save(folder := tmp_path / "fit")
    (folder / "notes.txt").write_text("mine")
    with pytest.raises(ecosim.ScenarioError, match=r"did you mean 'final_population\.rabbit'"):
        small_fit(observed={"final_population.rabit": 40}, out=folder, overwrite=True)
    assert_same(ecosim.open(folder), small)
    assert small_fit(runs=50, out=folder, overwrite=True, max_wall=0).counts()["pending"] == 50
    assert {path.name for path in folder.iterdir()} == {
        "notes.txt",
        "calibration.json",
        "round-1",
        "round-1.json",
    }


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"runs": 5}, "runs must be from 20"),
        ({"runs": 24, "checks": 5}, "checks must be from 0 to 4"),
        ({"observed": {"n": pd.Series([3], [0.37])}, "measure": by_time}, r"'n\.0\.37' .* use a Census"),
        ({"method": "mcmc"}, "method cannot be"),
        ({"method": "rejection", "rounds": 2}, "only one round"),
        ({"keep": 44}, "keep must be from 10 to 20"),
        ({"workers": -1}, "workers"),
        ({"observed": [40]}, "observed must be a dict"),
        ({"measure": lambda run: {"rabbits": 1}, "observed": {"rabbit": 1}}, "did you mean 'rabbits'"),
        ({"measure": Census.at([5], "rabbit")}, "count at 5 lies outside the runs"),
        ({"measure": Census.at([0.5, 0.51], "rabbit")}, "within one step"),
        ({"measure": Census.at([1], "hare")}, "no species 'hare'"),
    ],
)
def test_bad_arguments_leave_no_folder(options, words, tmp_path):
    with pytest.raises(ecosim.ScenarioError, match=words):
        small_fit(out=tmp_path / "fit", **options)
    assert not (tmp_path / "fit").exists()


def test_runs_that_fail_reach_a_limit_or_lack_a_value_are_shown_and_never_kept():
    def measure(run):
        if run.seed % 5 == 0:
            raise ValueError("no luck")
        return {"left": np.nan if run.seed % 5 == 1 else 40}

    def setup(sim):
        if sim.seed % 5 == 2:
            sim.set({"parameters.mating": 1000})

    breeding = {
        "rate": "mating / day",
        "maturity": "1 day",
        "gestation": "1 day",
        "litter": 20,
        "radius": "2 km",
    }
    deer = {"count": 40, "age": "2 years", "breeding": breeding, "mortality.any": "death / year"}
    world = {
        "model": "wildlife",
        "dt": "1 day",
        "duration": "3 days",
        "max_animals": 100,
        "species.deer": deer,
    }
    world |= {"parameters": {"death": 1, "mating": 0}, "world": {"size": [1000, 1000], "cell_size": 100}}
    options = {"runs": 40, "method": "rejection", "checks": 0}
    fit = small_fit(PRIORS, {"left": 40}, world, measure=measure, setup=setup, **options)
    runs, counts, fate = fit.runs, fit.counts(), fit.runs.seed % 5
    assert (counts["failed"], counts["lack a value"]) == ((fate == 0).sum(), (fate == 1).sum())
    assert counts["limit"] == (fate == 2).sum() > 0
    assert runs.kept.equals(fate > 2)
    (text,) = (one.text for one in fit.diagnoses if one.kind == "unusable runs")
    assert f"{counts['failed']} failed (the first: ValueError: no luck)" in text
    assert f"{counts['limit']} reached a limit" in text
    with pytest.raises(ecosim.ScenarioError, match="pass it as setup="):
        ecosim.Calibration(fit.folder.path).predict()


def test_a_measure_that_always_fails_ends_the_calibration_with_its_reason():
    with pytest.raises(
        ecosim.StateError, match=r"only 0 of 20 runs.*20 failed \(the first: KeyError: 'hare'"
    ):
        small_fit(observed={"left": 4}, measure=lambda run: {"left": run.populations["hare"]})


def test_data_out_of_reach_draw_a_warning_also_from_a_burn_in():
    sim = ecosim.Simulation(DYING, seed=1)
    sim.step(5)
    with pytest.warns(RuntimeWarning) as caught:
        fit = ecosim.calibrate(sim, PRIORS, {"final_population.rabbit": 500}, runs=20, seed=1, workers=0)
    assert "no run comes near the data: final_population.rabbit is 500" in str(caught[0].message)
    assert "far from data" in fit.summary().diagnosis.item()
    later = fit.predict({KEY: 0}, replicates=1, workers=0).to_pandas()
    assert later["final_population.rabbit"].item() == sim.counts()["rabbit"]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        (lambda manifest: manifest.update(format_version=2), "format version 2.*upgrade"),
        (lambda manifest: manifest.pop("settings"), "is damaged"),
        (lambda manifest: manifest["priors"][KEY].update(name="describe"), "no distribution 'describe'"),
    ],
)
def test_a_folder_that_is_too_new_or_damaged_says_so(small, edit, words, tmp_path):
    edit(manifest := json.loads((small.path / "calibration.json").read_text()))
    (tmp_path / "calibration.json").write_text(json.dumps(manifest))
    with pytest.raises(ecosim.FileError, match=words):
        ecosim.open(tmp_path)


def test_plots_show_the_posterior_and_the_data(fit):
    ax = fit.plot.posterior()
    shares, edges, _ = ax.patches[0].get_data()
    assert (ax.get_xlabel(), ax.get_xscale(), shares.sum()) == (KEY, "log", pytest.approx(1))
    assert shares @ np.sqrt(edges[1:] * edges[:-1]) == pytest.approx(fit.summary()["mean"].item(), rel=0.02)
    ax = fit.plot.predictive()
    assert (ax.patches[0].get_data().values.sum(), ax.lines[0].get_xdata()[0]) == (30, 36)
    assert fit.plot.outcomes().patches[-1].get_data().values.sum() == 270


@pytest.mark.filterwarnings("default::RuntimeWarning")
def test_the_command_fits_a_file_of_counts_and_writes_a_report(tmp_path, capsys):
    (tmp_path / "dying.toml").write_text(DYING.to_toml())
    (tmp_path / "counts.csv").write_text("t,<b>\n0.2,82\n0.4,\n0.6,55\n0.8,45\n1,37\n")
    (path := tmp_path / "fit.toml").write_text("""
        scenario = "dying.toml"
        runs = 44
        seed = 1
        record.counts = 0.2
        [priors]
        parameters.death = { distribution = "loguniform", low = 0.1, high = 10 }
        species.rabbit.count = { distribution = "integers", low = 80, high = 120 }
        [census]
        file = "counts.csv"
        time = "t"
        time_unit = "s"
        species = { rabbit = "<b>" }
        statistics = ["counts", "mean"]
    """)

    def command(*arguments):
        with pytest.raises(SystemExit) as exit:
            main(list(map(str, arguments)))
        assert exit.value.code == 0
        return capsys.readouterr().out

    assert "for batch in $(seq 3); do sbatch --wait" in command("calibrate", path, "--slurm", 4)
    assert f"-m ecosim calibrate {path}" in (tmp_path / "fit.sbatch").read_text()
    assert "44 complete" in command("calibrate", path, "--workers", 0)
    fit = ecosim.open(tmp_path / "fit-results")
    assert fit.observed.tolist() == [82, 55, 45, 37, 54.75]
    assert fit.posterior["species.rabbit.count"].dtype.kind == "i"
    page = (fit.path / "report.html").read_text()
    assert page.count("<img") == 7
    assert "effective draws" in page
    assert "randint, from 80 to 120" in page
    assert "effective draws" in command("info", fit.path, "--csv", tmp_path / "posterior.csv")
    assert pd.read_csv(tmp_path / "posterior.csv").weight.sum() == pytest.approx(1)
    assert len(fit.plot.posterior().figure.axes) == 2
