import numpy as np
import pandas as pd
import pytest
import wildlife_runs

import ecosim
from ecosim import analysis, plots
from ecosim.plots import axes


@pytest.fixture(scope="module")
def run():
    return wildlife_runs.whole_run()


@pytest.fixture(scope="module")
def leaders(run):
    return analysis.tracks_of(run, species="moose", leaders=True)


def legend(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def test_a_track_has_a_line_for_each_burst(leaders):
    one = leaders[leaders["id"] == leaders["id"].mode()[0]]
    broken = analysis.with_steps(one.drop(one.index[5]))
    lines = plots.plot_tracks(broken, ax=axes.new_axes()).collections[0].get_segments()
    assert len(lines[0]) == 5
    np.testing.assert_array_equal(np.concatenate(lines), broken[["x", "y"]])


def test_histograms_hold_the_steps_of_leaders(run, leaders):
    for plot, values in (
        (run.plot.step_lengths, leaders["step_length"]),
        (run.plot.turns, np.degrees(leaders["turn"])),
    ):
        ax = plot(species="moose", ax=axes.new_axes())
        shares, edges, _ = ax.patches[0].get_data()
        assert shares[:9].sum() == pytest.approx((values.dropna() < edges[9]).mean())
        assert legend(ax) == [f"moose\n{values.count():,} steps"]
    with pytest.raises(ecosim.ScenarioError, match="no step length to show"):
        run.plot.step_lengths(species="wolf", interval="300 days")


def test_ranges_are_outlined_and_named_with_their_areas(forest):
    ranges = analysis.home_ranges(analysis.tracks_of(forest, species="bear", stop=50), level=0.5)
    ax = forest.plot.home_ranges(species="bear", level=0.5, stop=50, ax=axes.new_axes())
    assert legend(ax) == [f"{id}: {area / 1e4:.3g} ha" for id, area in ranges["area"].items()]
    np.testing.assert_array_equal(ax.collections[0].get_segments()[0], ranges["outline"].iloc[0][0])


def test_ratios_have_their_intervals(run, leaders):
    ratios = analysis.selection_ratios(leaders, run, "x / km", bins=3)
    ax = run.plot.selection_ratios("x / km", bins=3, ax=axes.new_axes())
    assert ax.lines[-1].get_xdata().tolist() == ratios["ratio"].tolist()
    np.testing.assert_array_equal(np.array(ax.collections[0].get_segments())[..., 0], ratios[["low", "high"]])


def test_maps_lie_on_the_world(run):
    use = run.plot.use(cell="1.5 km", ax=axes.new_axes()).images[-1]
    assert (use.origin, list(use.get_extent())) == ("lower", [0, 4500, 0, 3000])
    assert (use.axes.get_xlim(), use.axes.get_ylim()) == ((0, 4000), (0, 2000))
    np.testing.assert_array_equal(
        use.get_array().filled(0), analysis.use_map(run, species="moose", cell=1500)
    )
    forage = run.plot.forage(time="1961-01-01", ax=axes.new_axes()).images[-1]
    np.testing.assert_array_equal(forage.get_array(), analysis.forage_map(run, time="1961-01-01"))


@pytest.mark.parametrize("is_given", [False, True])
def test_the_legend_and_the_labels_fit_beside_a_square_map(is_given):
    ranges = pd.DataFrame({"area": [1.67e8], "outline": [[np.eye(2)]]}, [20000])
    ax = axes.new_axes(axes.MAP_SIZE) if is_given else None  # as reports and the command line give it
    ax = plots.plot_home_ranges(ranges, ecosim.Terrain(*np.zeros((3, 20, 20)), 900), ax=ax)
    ax.figure.draw_without_rendering()
    assert 0 <= ax.get_tightbbox().x0 < ax.get_tightbbox().x1 <= ax.figure.bbox.x1
