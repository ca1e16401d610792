import numpy as np
import pytest
from scipy import stats

import ecosim
from ecosim import analysis
from ecosim.plots.axes import new_axes

COUNT = "species.rabbit.count"
STILL = {
    "world": {"size": 20, "relief": 0},
    "dt": 0.1,
    "duration": 8,
    "species.rabbit.count": 1,
    "species.wolf.count": 0,
}
DYING = {"processes.death": {"rate": "0.25 / second", "kill": "age"}}


def sweep(changes, design=None, replicates=1, **options):
    record = ecosim.Record(frames=None, genes=None, events=None, pedigree=False)
    scenario = ecosim.scenario(STILL).replace(changes)
    return ecosim.sweep(scenario, design, replicates=replicates, seed=1, workers=0, record=record, **options)


def risks(results, times, **options):
    return analysis.extinction_risk(results, "rabbit", times=times, **options)


@pytest.fixture(scope="module")
def dying():
    return sweep(DYING, {COUNT: [1, 3]}, 50)


@pytest.fixture(scope="module")
def troubled():
    """Some runs fail, some are stopped at 3 s whatever their state, and the others once none is left."""

    def stop(sim):
        return not len(sim.animals) or (sim.seed % 3 == 0 and sim.time > 2.95)

    with pytest.warns(RuntimeWarning, match="runs failed"):
        return sweep(DYING, None, 40, setup=lambda sim: 1 / (sim.seed % 7), stop=stop, stop_every=0.1)


def test_the_risk_is_that_of_a_pure_death_process(dying):
    table = risks(dying, [2, "8 s"])
    expected = (1 - np.exp(-0.25 * table["time"])) ** table[COUNT]
    assert len(table) == 4
    assert (abs(table["risk"] - expected) < 3 * np.sqrt(expected * (1 - expected) / 50)).all()


def test_with_no_censoring_the_interval_is_wilsons(dying):
    runs = dying.to_pandas().query("point == 1")
    for time in (0, 4, 8):
        row = risks(dying, time, where={COUNT: 3}).iloc[0]
        expected = analysis.share_of(runs["extinction_time.rabbit"] <= time)
        assert row[["risk", "low", "high"]].tolist() == pytest.approx(expected[:3])


def test_a_species_that_never_came_has_no_risk():
    results = sweep(DYING, {COUNT: [0, 1]}, 2)
    row = risks(results, 8).iloc[0]
    assert np.isnan(row["risk"])
    assert (row["absent"], row["extinct"], row["surviving"]) == (2, 0, 0)
    assert "2 of 4 runs never had any rabbit" in results.plot.extinction_risk(species="rabbit").get_title(
        "left"
    )


def test_censored_runs_count_as_in_scipys_kaplan_meier(troubled):
    runs = troubled.to_pandas()
    done, failed = runs[runs["status"] != "failed"], (runs["status"] == "failed").sum()
    ends = stats.CensoredData.right_censored(done["end_time"], done["final_population.rabbit"] > 0)
    table = risks(troubled, [1, 2.5, 5, 8])
    assert table["risk"].tolist() == pytest.approx(stats.ecdf(ends).cdf.evaluate(table["time"]))
    assert table["censored"].iloc[0] == failed > 0
    assert table["censored"].iloc[-1] > failed
    assert (table[["extinct", "surviving", "censored"]].sum(axis=1) == 40).all()
    assert np.isnan(risks(troubled, 9)["risk"].item())
    title = troubled.plot.extinction_risk(species="rabbit").get_title("left")
    assert f"{table['censored'].iloc[-1]} of 40 runs are censored" in title
    assert f"{failed} failed" in title


def test_runs_that_were_stopped_by_their_extinction_stay_extinct_after_start(troubled):
    assert risks(troubled, 2.5, start=2)["risk"].item() == pytest.approx(risks(troubled, 2.5)["risk"].item())


def test_a_run_that_reaches_its_limit_is_censored():
    with pytest.warns(RuntimeWarning, match="reached a limit"):
        results = sweep({COUNT: 30, "max_animals": 32, "duration": 200})
    assert risks(results, 1)["surviving"].item() == 1
    row = risks(results, 200).iloc[0]
    assert np.isnan(row["risk"])
    assert (row["censored"], row["extinct"]) == (1, 0)


def staged(*changes):
    """Each is a time, and the rabbits that come or die."""
    events = [
        {"at": at, "spawn" if count > 0 else "kill": {"species": "rabbit", "count": abs(count)}}
        for at, count in changes
    ]
    return sweep({COUNT: 0, "interventions": events})


def extinct_from(results, **options):
    table = analysis.extinction_risk(results, "rabbit", **options)
    return table["time"][table["risk"] == 1].min()


def test_a_release_is_watched_from_its_arrival_or_from_start():
    results = staged((2, 2), (3, 3), (5, -3), (7, -2))
    assert extinct_from(results) == 7
    assert extinct_from(results, threshold=2) == 2
    assert extinct_from(results, threshold=2, start=3) == 5
    assert extinct_from(results, threshold=9) == 2


def test_animals_that_come_and_die_between_two_counts_are_extinct():
    assert extinct_from(staged((2.2, 1), (2.6, -1))) == 3


def test_a_time_between_two_steps_is_that_of_the_nearer():
    assert risks(sweep({}), [8.04, 8.06])["surviving"].tolist() == [1, 0]


def test_the_plots_show_the_table(dying):
    table = risks(dying, None)
    curve = dying.plot.extinction_risk(species="rabbit").lines[-1]
    assert curve.get_ydata() == pytest.approx(100 * table.query("point == 1")["risk"].to_numpy())
    ax, at_4 = (
        dying.plot.extinction_risk(species="rabbit", x=COUNT, time=4),
        table.query("time == 4").iloc[-1],
    )
    dots, _, (bars,) = ax.containers[0].lines
    assert dots.get_xydata()[-1].tolist() == pytest.approx([3, 100 * at_4["risk"]])
    assert bars.get_segments()[-1][:, 1] == pytest.approx([100 * at_4["low"], 100 * at_4["high"]])


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"species": "rabit"}, "unknown species"),
        ({"species": None}, "several species"),
        ({"threshold": -1}, "threshold"),
        ({"start": 9}, "start must be from 0 to 8"),
        ({"time": 3}, "x="),
        ({"x": "dt"}, "unknown parameter"),
    ],
)
def test_bad_options_are_refused(troubled, options, words):
    with pytest.raises((ecosim.ScenarioError, ecosim.UnknownNameError), match=words):
        troubled.plot.extinction_risk(**{"species": "rabbit"} | options)


def wild_sweep(design):
    voles = {"count": 1, "mortality.cold": "1 / year"}
    scenario = {"model": "wildlife", "duration": "1 year", "world.size": 100, "world.cell_size": 10}
    record = ecosim.Record(frames=None, genes=None, events=None, pedigree=False)
    return ecosim.sweep(
        scenario | {"species.vole": voles}, design, replicates=4, seed=1, workers=0, record=record
    )


def test_points_whose_steps_end_a_little_apart_all_have_a_risk_at_the_end():
    results = wild_sweep({"dt": ["1 day", "1 week"]})  # which end after 365 and 364 days
    alive = results.to_pandas().groupby("point")["final_population.vole"].sum().tolist()
    assert all(alive)
    assert analysis.extinction_risk(results, "vole", times="1 year")["surviving"].tolist() == alive
    ax = results.plot.extinction_risk(x="dt", ax=new_axes())
    assert (ax.get_xlabel(), ax.get_title("left")) == ("Time step (days)", "by 2002-01-01")
    assert ax.lines[0].get_xydata().tolist() == [[1, 100 - 25 * alive[0]], [7, 100 - 25 * alive[1]]]
    ax = results.plot.response("extinction_time.vole", ax=new_axes())
    assert ax.get_ylabel() == "Time to vole extinction (years)"
    assert 0.02 < max(ax.lines[0].get_ydata()) <= 1


def test_each_point_has_the_dates_of_its_own_start():
    results = wild_sweep({"start": ["2003-01-01", "2003-07-01"]})
    table = analysis.extinction_risk(results, "vole", times="7 days")
    assert table["date"].astype(str).tolist() == ["2003-01-08", "2003-07-08"]
    with pytest.raises(ecosim.ScenarioError, match="its own start"):
        analysis.extinction_risk(results, "vole", times="2003-08-01")
    assert "its own start" in results.plot.populations(ax=new_axes()).get_title("left")


def test_points_with_seeds_of_their_own_can_be_pooled(dying):
    mixed = sweep(DYING, [{COUNT: 1 + point % 2} for point in range(40)], independent_seeds=True)
    (pooled,), apart = risks(mixed, 4, pooled=True).itertuples(), risks(mixed, 4)
    assert (pooled.extinct, pooled.surviving) == (apart["extinct"].sum(), apart["surviving"].sum())
    interval = stats.binomtest(pooled.extinct, 40).proportion_ci(method="wilson")
    assert (pooled.low, pooled.high) == pytest.approx(interval)
    ax = mixed.plot.extinction_risk(species="rabbit", ax=new_axes())
    assert "pooled over 40 points" in ax.get_title("left") + ax.get_title()
    with pytest.raises(ecosim.ScenarioError, match="share their seeds"):
        risks(dying, 4, pooled=True)
