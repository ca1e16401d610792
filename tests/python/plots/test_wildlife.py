"""Plots of wildlife runs and sweeps."""

import numpy as np
import pytest
import small_island
from matplotlib.dates import num2date

import ecosim
from ecosim.plots import axes, compare


@pytest.fixture(scope="module")
def run():
    return small_island.run()


def years(ax):
    return [num2date(limit).year for limit in ax.get_xlim()]


@pytest.mark.parametrize(
    "plot", ["populations", "food", "series", "gene_mean bold", "gene_boxes bold", "gene_carriers bold"]
)
def test_time_axes_show_dates(run, plot):
    name, *gene = plot.split()
    ax = getattr(run.plot, name)(*gene, ax=axes.new_axes())
    assert ax.get_xlabel() == "Date"
    assert years(ax) == pytest.approx([1960, 1962], abs=1)


def test_a_scarce_species_has_its_own_axis(run):
    for ax in (run.plot.populations(ax=axes.new_axes()), compare([run], ax=axes.new_axes())):
        left, right = ax.figure.axes
        assert (left.get_ylabel(), right.get_ylabel()) == ("moose (animals)", "wolf (animals)")
        assert list(right.lines[0].get_ydata()) == list(run.populations["wolf"])
    assert len(run.plot.populations(log=True, ax=axes.new_axes()).figure.axes) == 1


def test_deaths_by_named_cause_and_forage_in_joules(run):
    ax, deaths = run.plot.deaths(ax=axes.new_axes()), run.deaths_by_cause.iloc[-1]["moose"]
    shares = {bars.get_label(): bars[0].get_width() for bars in ax.containers}
    assert shares["natural"] == pytest.approx(100 * deaths["natural"] / deaths.sum())
    ax = run.plot.food(ax=axes.new_axes())
    assert ax.get_ylabel() == "Forage (TJ)"
    assert ax.lines[0].get_ydata()[0] == pytest.approx(800e6 * 9600 / 1e12)  # 9,600 ha, full


def test_maps_take_dates_and_read_in_km(run):
    ax = run.plot.heatmap(species="moose", start="1961-01-01", stop="1961-06-30", ax=axes.new_axes())
    assert ax.get_title("left") == "moose; 1961-01-01 to 1961-06-30"
    assert (ax.get_xlabel(), ax.xaxis.get_major_formatter()(2500)) == ("East (km)", "2.5")
    mean = run.populations["moose"]["1961-01-01":"1961-06-30"].mean()
    assert np.ma.filled(ax.collections[0].get_array(), 0).mean() * 96 == pytest.approx(mean, rel=0.05)
    assert run.plot.layer(time="1960-01-01", ax=axes.new_axes()).get_title("left") == "east at 1960-01-01"
    with pytest.raises(ecosim.ScenarioError, match=r"1960-01-01 to 196.*not 1999-01-01"):
        run.plot.layer(time="1999-01-01")


def test_plots_of_ages_show_the_numbers_of_their_tables(run):
    ax = run.plot.life_table(species="moose", classes="90 days", ax=axes.new_axes())
    for line in ax.lines:
        table = ecosim.analysis.life_table(run, "moose", sex=line.get_label(), classes="90 days")
        np.testing.assert_array_equal(line.get_ydata(), table["survivorship"])
    assert [line.get_label() for line in ax.lines] == ["female", "male"]
    females, males = run.plot.age_pyramid(species="moose", ax=axes.new_axes()).containers
    assert sum(males.datavalues) - sum(females.datavalues) == run.populations["moose"].iloc[-1]


def test_thesis_plots_refuse(run):
    with pytest.raises(ecosim.ScenarioError, match="wildlife"):
        run.plot.states()
    with pytest.raises(ecosim.ScenarioError, match="one model"):
        compare([run, ecosim.Simulation("testing-ground").run(seconds=1)])


def test_a_sweep_is_drawn_over_dates(tmp_path):
    results = ecosim.sweep(
        small_island.scenario(),
        duration="100 days",
        replicates=2,
        out=tmp_path / "s",
        workers=1,
        progress=False,
    )
    for ax in (results.plot.populations(ax=axes.new_axes()), results.plot.series(ax=axes.new_axes())):
        assert (ax.get_xlabel(), years(ax)) == ("Date", [1960, 1960])
    assert "100 days" in results._repr_html_()
