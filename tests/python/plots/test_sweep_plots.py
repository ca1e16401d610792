from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import ecosim
from ecosim.plots.sweep_words import Words

WOLVES, PAUSE = "species.wolf.count", "species.wolf.pause"


def test_bands_span_the_replicates_of_each_point(grid):
    ax = grid.plot.populations(where={PAUSE: 5})
    runs = grid.to_pandas("population").query("species == 'rabbit'")
    for line, area, point in zip(ax.lines, ax.collections, (1, 3, 5), strict=True):
        by_time = runs[runs["point"] == point].groupby("time")["population"]
        assert line.get_ydata() == pytest.approx(by_time.mean().to_numpy())
        assert area.get_paths()[0].vertices[:, 1].min() == pytest.approx(by_time.quantile(0.05).min())
    assert [text.get_text() for text in ax.get_legend().get_texts()] == ["0", "1", "3"]


def test_any_series_has_bands(grid):
    ax = grid.plot.bands("gene_mean", species="rabbit", gene="speed", where={"point": 4})
    expected = grid.to_pandas().query("point == 4")["final_gene_mean.rabbit.speed"].mean()
    assert ax.lines[0].get_ydata()[-1] == pytest.approx(expected)
    assert ax.get_ylabel().endswith("speed (m/s)")


def test_a_response_curve_has_means_with_t_intervals(grid):
    ax, runs = grid.plot.response("kills", x=WOLVES, by=PAUSE), grid.to_pandas()
    kills = runs[(runs[WOLVES] == 3) & (runs[PAUSE] == 1)]["kills"]
    line, _, (bars,) = ax.containers[0].lines
    assert line.get_xydata()[-1].tolist() == pytest.approx([3, kills.mean()])
    assert bars.get_segments()[-1][:, 1] == pytest.approx(
        stats.t.interval(0.95, 2, kills.mean(), kills.sem())
    )
    assert ax.get_legend().get_title().get_text() == "Wolf pause (s)"


def test_a_plot_says_what_it_pools_and_leaves_out(grid):
    title = grid.plot.response("extinction_time.rabbit").get_title("left")
    assert "pooled over wolf pause" in title
    assert (
        f"{grid.to_pandas()['extinction_time.rabbit'].isna().sum()} of 18 finished runs have no value"
        in title
    )


def test_runs_that_failed_count_in_no_mean():
    def fail_with_wolves(run):
        return {"share": 1 / (run.scenario.species["wolf"].count - 2)}

    with pytest.warns(RuntimeWarning):
        results = ecosim.sweep(
            "testing-ground", {WOLVES: [1, 2]}, seconds=1, measure=fail_with_wolves, workers=0
        )
    ax = results.plot.response("final_population.rabbit")
    assert ax.containers[0].lines[0].get_xdata().tolist() == [1]
    assert "1 failed" in ax.get_title("left")


def test_a_heat_map_has_x_across_and_y_up(grid):
    cells = grid.plot.heatmap("kills", x=WOLVES, y=PAUSE).collections[0].get_array()
    expected = grid.to_pandas().pivot_table("kills", PAUSE, WOLVES).to_numpy()
    assert np.asarray(cells) == pytest.approx(expected)
    assert expected.any()


def test_tables_of_points_and_words_as_values_are_drawn():
    design = pd.DataFrame(
        {WOLVES: [4, 1, 2], PAUSE: [1.5, 2.5, 3.5], "founders": ["single", "sets", "single"]}
    )
    plot = ecosim.sweep("testing-ground", design, seconds=0, workers=0).plot
    dots = plot.heatmap("final_population.wolf").collections[0]
    assert dots.get_offsets()[:, 0].tolist() == dots.get_array().tolist() == [4, 1, 2]
    ax = plot.response("final_population.wolf", x="founders")
    assert [text.get_text() for text in ax.get_xticklabels()] == ["single", "sets"]
    assert ax.containers[0].lines[0].get_ydata().tolist() == [3, 1]
    assert [line.get_ydata()[0] for line in plot.populations(species="wolf").lines] == [4, 1, 2]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda p: p.response("kils"), "did you mean 'kills'"),
        (lambda p: p.response("kills", x="wolf.count"), "unknown parameter"),
        (lambda p: p.populations(where={WOLVES: 2}), "there are 0, 1, 3"),
        (lambda p: p.populations(species=["rabbit", "wolf"]), "name one species"),
        (lambda p: p.bands("gene_mean", species="rabbit"), "need species= and gene="),
        (lambda p: p.bands("kills"), "does not run over time"),
        (lambda p: p.deaths(), "one point"),
        (lambda p: p.response("kills", labels={"kils": "Kills"}), "did you mean 'kills'"),
        (lambda p: p.response("kills", labels="Kills"), "labels must be a dict"),
        (lambda p: p.response("kills", x=WOLVES, dash=WOLVES), "unknown parameter"),
        (lambda p: p.facets("populations"), "name it with columns="),
        (lambda p: p.facets("response", columns=PAUSE), "missing a required argument: 'measure'"),
        (lambda p: p.facets("response", columns=PAUSE, measure="kills", x=PAUSE), "cannot be x"),
    ],
)
def test_bad_arguments_are_named(grid, draw, message):
    with pytest.raises(ecosim.Error, match=message):
        draw(grid.plot)


def test_the_keys_of_hives_plants_and_rules_read_as_words():
    labels = {
        "hives.colony.count": "Number of hives (colony)",
        "hives.colony.honey": "Colony: honey in a hive (g)",
        "plants.dandelion.count": "Number of dandelion plants",
        "plants.dandelion.nectar": "Dandelion nectar (µl)",
        "bees.speed": "Bee speed (m/s)",
        "rules.drink_rate": "Drink rate (1/s)",
    }
    design = pd.DataFrame(1, [0], list(labels))
    words = Words(SimpleNamespace(parameters=labels, design=design, scenario=ecosim.scenario("pollination")))
    assert {key: words.label(key) for key in labels} == labels


def test_labels_are_words_with_units_or_the_users_own(grid):
    ax = grid.plot.response("final_population.rabbit", x=WOLVES, where={PAUSE: 5})
    assert ax.get_xlabel() == "Wolf count at the start"
    assert ax.get_ylabel() == "Final rabbit population (animals)"
    assert ax.get_title("left") == "Wolf pause = 5 s"
    ax = grid.plot.response("kills", x=WOLVES, labels={WOLVES: "$1 or $2", "kills": "Prey taken"})
    assert (ax.get_xlabel(), ax.get_ylabel()) == ("$1 or $2", "Prey taken")


def test_the_bars_of_two_dashes_stand_on_either_side_of_their_value(grid):
    ax = grid.plot.response("kills", x=WOLVES, dash="species.wolf.pause")
    left, right = (bars.lines[2][0].get_transform().transform((1, 0))[0] for bars in ax.containers)
    assert right - left > 4
    assert (left + right) / 2 == pytest.approx(ax.transData.transform((1, 0))[0])


def test_a_second_factor_has_dashes(grid):
    ax = grid.plot.populations(species="wolf")
    assert [line.get_ydata()[0] for line in ax.lines] == [0, 0, 1, 1, 3, 3]
    assert [line.get_linestyle() for line in ax.lines] == ["-", "--"] * 3
    colors = [tuple(line.get_color()) for line in ax.lines]
    assert colors[::2] == colors[1::2]
    assert len(set(colors)) == 3
    names = [text.get_text().strip() for text in ax.get_legend().get_texts()]
    assert names == ["0", "1", "3", "Wolf pause (s)", "1", "5"]


def test_facets_show_each_value_on_one_scale(grid):
    panels = grid.plot.facets("response", columns=WOLVES, wrap=2, measure="kills")
    assert [ax.get_visible() for ax in panels.flat] == [True, True, True, False]
    means = grid.to_pandas().pivot_table("kills", WOLVES, PAUSE)
    for ax, (wolves, expected) in zip(panels.flat, means.iterrows(), strict=False):
        assert ax.get_title("left") == f"Wolf count at the start = {wolves}"
        assert list(ax.containers[0].lines[0].get_ydata()) == pytest.approx(expected.tolist())
    assert len({ax.get_ylim() for ax in panels.flat[:3]}) == 1


def test_the_interval_of_a_count_ends_at_zero():
    results = odd_and_even({WOLVES: [0]}, setup=cull_if_odd, measure=lambda run: {"x": run.seed % 2})
    count, own = (
        results.plot.response(name).collections[0].get_segments()[0][0, 1]
        for name in ("final_population.rabbit", "x")
    )
    assert count == 0
    assert own < 0  # nothing says that a user's measure is a count


def test_pooled_runs_that_share_a_seed_count_once(grid):
    ax = grid.plot.response("kills", x=WOLVES)
    kills = grid.to_pandas().query(f"`{WOLVES}` == 3").groupby("replicate")["kills"].mean()
    assert ax.collections[0].get_segments()[-1][:, 1] == pytest.approx(
        stats.t.interval(0.95, 2, kills.mean(), kills.sem())
    )


def test_repeating_a_point_does_not_narrow_its_interval():
    def interval(repeats):
        design = pd.DataFrame({WOLVES: [1] * repeats})
        options = {"replicates": 3, "seed": 1, "seconds": 0, "workers": 0}
        results = ecosim.sweep("testing-ground", design, measure=lambda run: {"x": run.seed % 97}, **options)
        return results.plot.response("x").collections[0].get_segments()[0]

    assert interval(4) == pytest.approx(interval(1))


def odd_and_even(*design, **options):
    """Four runs, some with an odd seed and some with an even one."""
    results = ecosim.sweep("testing-ground", *design, replicates=4, seed=1, seconds=20, workers=0, **options)
    assert 0 < (results.to_pandas()["seed"] % 2).sum() < 4
    return results


def cull_if_odd(sim):
    if sim.seed % 2:
        sim.kill(sim.animals["id"][sim.animals["species"] == 0])


def test_series_and_deaths_leave_out_runs_that_did_not_finish():
    with pytest.warns(RuntimeWarning, match="failed"):
        results = odd_and_even(setup=cull_if_odd, measure=lambda run: {"x": 1 / (1 - run.seed % 2)})
    for ax in (results.plot.populations(), results.plot.bands("population", species="rabbit")):
        assert ax.lines[0].get_ydata()[0] == 6
        assert "left out, of 4 runs" in ax.get_title("left")


def test_a_point_whose_runs_all_reached_the_limit_is_drawn_empty():
    crowded = ecosim.scenario("testing-ground").replace({"species.rabbit.count": 30, WOLVES: 0})
    with pytest.warns(RuntimeWarning, match="limit"):
        plot = ecosim.sweep(crowded, {"max_animals": [34, 999]}, seed=5, seconds=200, workers=0).plot
    assert [np.isfinite(line.get_ydata()).any() for line in plot.populations().lines] == [False, True]
    assert not plot.deaths(where={"point": 0}).patches
    assert "1 limit" in plot.populations(where={"point": 0}).get_title("left")


def test_bands_say_when_their_runs_thin_out():
    results = odd_and_even(hooks=[ecosim.every(cull_if_odd, seconds=5)])
    even = (results.to_pandas()["seed"] % 2 == 0).sum()
    title = results.plot.bands("gene_mean", species="rabbit", gene="speed").get_title("left")
    assert title == f"the runs with a value fall to {even} of 4 at 10 s"
    assert results.plot.bands("population", species="rabbit").get_title("left") == ""
