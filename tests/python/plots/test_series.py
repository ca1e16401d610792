import numpy as np
import pytest
import with_formulas

import ecosim
from ecosim.plots.axes import new_axes
from ecosim.report.sections import sweep_sections


def test_series_have_their_units_and_a_gap_where_a_mean_is_over_nobody():
    run = with_formulas.run()
    ax = run.plot.series(ax=new_axes())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["pace (m/s)", "all (animals)"]
    assert np.isnan(ax.lines[0].get_ydata()).nonzero()[0].tolist() == [3, 4]
    assert ax.lines[1].get_ydata().tolist() == run.populations.sum(axis=1).tolist()
    assert run.plot.series("pace", ax=new_axes()).get_ylabel() == "pace (m/s)"
    with pytest.raises(ecosim.Error, match=r"Record\.counts was off"):
        with_formulas.run(counts=None).plot.series()


def test_the_times_of_a_logged_series_leave_no_gaps_in_the_scenarios():
    hook = ecosim.every(lambda sim: sim.log("mine", 1), seconds=0.5)
    run = ecosim.Simulation(with_formulas.KEYS, seed=1).run(seconds=2, hooks=hook)
    own, logged = run.plot.series(["all", "mine"], ax=new_axes()).lines
    assert own.get_xdata().tolist() == [0, 1, 2]
    assert logged.get_xdata().tolist() == [0.5, 1, 1.5, 2]


def test_drivers_that_hold_their_value_are_steps(forest):
    lines = with_formulas.run().plot.drivers(ax=new_axes()).lines
    assert [line.get_drawstyle() for line in lines] == ["steps-post", "steps-post", "default"]
    assert lines[1].get_ydata().tolist() == [1, 1, 1, 1, 5, 5, 5]
    with pytest.raises(ecosim.Error, match="no drivers"):
        forest.plot.drivers()


def test_a_rules_cause_of_death_is_shown_by_name():
    run = with_formulas.run()
    bars = {bars.get_label(): bars for bars in run.plot.deaths(ax=new_axes()).containers}
    assert "removed" not in bars
    assert sum(bar.get_width() for bar in bars["end"]) == with_formulas.killed(run) > 0


def test_a_sweep_keeps_and_plots_series_and_the_deaths_of_rules(tmp_path):
    results = ecosim.sweep(
        with_formulas.KEYS,
        {"parameters.risk": [0, 0.1]},
        seconds=6,
        seed=1,
        workers=0,
        record=ecosim.Record(),
        keep_runs=True,
        out=tmp_path / "sweep",
    )
    run, table = results.run(1), results.to_pandas()
    ax = results.plot.series("all", ax=new_axes())
    assert ax.get_ylabel() == "All (animals)"
    assert ax.lines[1].get_ydata().tolist() == run.series["all"].tolist()
    assert table["final_series.all"][1] == run.series["all"].iloc[-1]
    assert table.filter(like="named_deaths").sum(axis=1).tolist() == [0, with_formulas.killed(run)]
    bars = {b.get_label(): b for b in results.plot.deaths(where={"point": 1}, ax=new_axes()).containers}
    assert "removed" not in bars
    assert sum(bar.get_width() for bar in bars["end"]) == with_formulas.killed(run)
    sections = {section.heading: section for section in sweep_sections(results)}
    assert len(sections["Series"].plots) == 2
    assert "final_series.pace" in sections["Results"].table
