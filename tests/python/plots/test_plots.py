import numpy as np
import pytest
from matplotlib.colors import to_hex

import ecosim
from ecosim import analysis, plots
from ecosim.plots.axes import new_axes

EVERY_PLOT = [
    ("populations", {}),
    ("populations", {"stacked": True}),
    ("populations", {"log": True}),
    ("deaths", {}),
    ("deaths", {"over_time": True}),
    ("food", {}),
    ("states", {}),
    ("states", {"over_time": True}),
    ("phase", {}),
    ("gene_mean", {"gene": "speed"}),
    ("gene_boxes", {"gene": "speed"}),
    ("gene_carriers", {"gene": "speed", "share": True}),
    ("map", {"tracks": [0, 1]}),
    ("heatmap", {"of": "activity"}),
    ("heatmap", {"of": "kills"}),
    ("family_tree", {}),
    ("descendants", {}),
]


def legend_of(ax):
    return [text.get_text() for text in ax.get_legend().get_texts()]


def widths(ax):
    return {bars.get_label(): [bar.get_width() for bar in bars] for bars in ax.containers}


@pytest.fixture(scope="module")
def odd():
    """One instant, with a species whose name matplotlib would take for markup."""
    scenario = ecosim.scenario("testing-ground").replace(
        {"species": {"_$\\x$": {"like": "deer", "count": 9}}}
    )
    return ecosim.Simulation(scenario, seed=1).run(seconds=0)


@pytest.mark.parametrize(("kind", "options"), EVERY_PLOT)
def test_every_plot_is_labelled_and_saves_as_vectors(forest, odd, kind, options, tmp_path):
    for run in (forest, odd):
        ax = new_axes()
        assert getattr(run.plot, kind)(ax=ax, **options) is ax
        assert "(" in ax.get_xlabel()
        assert ax.get_ylabel()
        ax.figure.savefig(tmp_path / "plot.svg")
        assert (tmp_path / "plot.svg").read_text().count("<image") <= 3  # cover, shading and a colour bar


def test_populations_show_the_counts_in_each_species_colour(forest, odd):
    palette, lines = forest.scenario.palette(), forest.plot.populations(species=["wolf", "deer"]).lines
    for line, name in zip(lines, ["wolf", "deer"], strict=True):
        assert line.get_ydata().tolist() == forest.populations[name].tolist()
        assert to_hex(line.get_color()) == palette[name]
    assert [to_hex(line.get_color()) for line in forest.plot.gene_mean("speed").lines] == [*palette.values()]
    top = forest.plot.populations(stacked=True).collections[-1].get_paths()[0].vertices[:, 1].max()
    assert top == forest.populations.sum(axis=1).max()
    assert legend_of(odd.plot.populations())[-1] == "_$\\x$"


def test_deaths_are_those_of_this_run_alone():
    sim = ecosim.Simulation("forest", seed=1)
    sim.step(1500)
    before, run = sim.totals()["deaths"], sim.run(seconds=100)
    dead = run.events.query("kind == 'death'")
    assert before > 0
    for cause, bars in widths(run.plot.deaths()).items():
        assert bars == [((dead["species"] == name) & (dead["cause"] == cause)).sum() for name in sim.counts()]
    assert np.sum(list(widths(run.plot.deaths()).values())) == len(dead) > 0


def test_time_in_each_state_agrees_with_the_frames(forest):
    frames = [forest.frame(index=i).animals.to_pandas() for i in range(len(forest.frame_times))]
    states = np.concatenate([frame["state"][frame["species"] == "wolf"] for frame in frames])
    shown = widths(forest.plot.states(species="wolf"))
    assert shown == {state: [pytest.approx(100 * np.mean(states == state))] for state in set(states)}


def test_the_phase_plot_has_prey_across_and_predators_up(forest):
    end = forest.populations.iloc[-1]
    last = forest.plot.phase().collections[0].get_segments()[-1][-1]
    assert last.tolist() == [end["rabbit"] + end["deer"], end["wolf"] + end["bear"]]


def test_gene_plots_agree_with_the_recorded_statistics(forest):
    recorded = forest.genes.query("species == 'wolf' and gene == 'gestation'").set_index("time")["mean"]
    assert forest.plot.gene_mean("gestation", species="wolf").lines[0].get_ydata().tolist() == [*recorded]
    boxes = forest.plot.gene_boxes("gestation", species="wolf")
    dots = [line.get_ydata()[0] for line in boxes.lines if line.get_markerfacecolor() == "white"]
    assert dots == pytest.approx(recorded[::3].tolist())
    carriers = forest.plot.gene_carriers("gestation", species="wolf")
    counts = [line.get_ydata()[-1] for line in carriers.lines]
    assert np.average([float(v) for v in legend_of(carriers)], weights=counts) == pytest.approx(recorded[300])
    assert boxes.get_ylabel() == "gestation (s)"


def test_maps_put_things_where_they_are(forest):
    track = next(line for line in forest.plot.map(tracks=80).lines if line.get_label() == "track 80")
    assert track.get_xydata().tolist() == forest.track(80)[["x", "y"]].to_numpy().tolist()
    kills = forest.events.query("cause == 'predation' and time >= 100")
    quarters = (
        forest.plot.heatmap("kills", cell=100, start=100).collections[0].get_array().filled(0)
    )  # 1 ha each
    expected = [[((kills.y // 100 == r) & (kills.x // 100 == c)).sum() for c in (0, 1)] for r in (0, 1)]
    assert quarters.tolist() == expected != np.transpose(expected).tolist()
    density = forest.plot.heatmap(species="rabbit", cell=200).collections[0].get_array()
    assert 4 * density.item() == pytest.approx(forest.populations["rabbit"].mean())


def test_a_family_tree_has_each_descendant_once(forest):
    best = analysis.descendants(forest).iloc[0]
    lives = forest.plot.family_tree(generations=99).collections[1].get_segments()
    assert len(lives) == best["descendants"] + 1
    assert len(forest.plot.family_tree(generations=1).collections[1].get_segments()) == best["children"] + 1
    assert forest.plot.descendants(top=3).patches[0].get_width() == best["descendants"]


def test_runs_are_compared_by_dash(forest, odd):
    ax = plots.compare({"forest": forest, "odd": odd}, species="rabbit")
    assert [(line.get_ydata()[0], line.get_linestyle()) for line in ax.lines] == [(69, "-"), (6, "--")]
    assert legend_of(ax) == ["rabbit", "forest", "odd"]


@pytest.mark.parametrize(
    ("draw", "message"),
    [
        (lambda p: p.populations(species="wolff"), "did you mean 'wolf'"),
        (lambda p: p.populations(stacked=True, log=True), "stacked or log"),
        (lambda p: p.populations(ax=[1]), "one matplotlib Axes"),
        (lambda p: p.gene_mean("sped"), "did you mean 'speed'"),
        (lambda p: p.gene_carriers("born"), "unknown gene"),
        (lambda p: p.food(kinds="berry"), "did you mean 'berries'"),
        (lambda p: p.heatmap("births"), "unknown heat map"),
        (lambda p: p.heatmap(stop=301), "stop must be from"),
        (lambda p: p.map(tracks=[10**6]), "no frame"),
        (lambda p: p.family_tree(10**6), "no animal with the id"),
        (lambda p: plots.compare([]), "list of runs"),
    ],
)
def test_bad_arguments_are_named(forest, draw, message):
    with pytest.raises(ecosim.Error, match=message):
        draw(forest.plot)


def test_a_map_of_kills_is_refused_where_deaths_were_not_recorded():
    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=1, record=ecosim.Record(events=["birth"]))
    with pytest.raises(ecosim.Error, match=r'"death" in Record\.events'):
        run.plot.heatmap("kills")


def test_logged_series_keep_their_own_times(forest, tmp_path):
    hooks = [
        ecosim.every(lambda sim: sim.log("often", sim.time), seconds=1),
        ecosim.every(lambda sim: sim.log("seldom", -sim.time), seconds=2),
    ]
    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=6, hooks=hooks)
    assert run.plot.series("seldom").lines[0].get_xydata()[-2:].tolist() == [[4, -4], [6, -6]]
    assert tmp_path / "series.csv" in run.export(tmp_path)
    with pytest.raises(ecosim.Error, match="no series"):
        forest.plot.series()
