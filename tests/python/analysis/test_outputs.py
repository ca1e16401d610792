"""Exports, reports, reprs and their commands."""

import json
import re
from html.parser import HTMLParser

import pandas as pd
import pytest

import ecosim
from ecosim import analysis
from ecosim.cli import main
from ecosim.cli.info import summary
from ecosim.report import write_report
from ecosim.report.sections import sweep_sections

MARKUP = "<script>alert(1)</script>"


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.tags, self.links, self.text = [], [], ""
        self.feed(text)

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [value for name, value in attributes if name in ("src", "href")]

    def handle_data(self, data):
        self.text += f"{data}\n"


def command(*arguments):
    with pytest.raises(SystemExit) as stop:
        main([str(argument) for argument in arguments])
    return stop.value.code


def test_exports_read_back_as_the_tables(forest, tmp_path):
    paths = forest.export(tmp_path) + forest.export(tmp_path, format="json")
    assert len(paths) == 16
    populations = pd.read_csv(tmp_path / "populations.csv", index_col="time")
    assert populations.to_dict() == forest.populations.to_dict()
    deaths = pd.read_csv(tmp_path / "deaths.csv").set_index(["time", "species", "cause"])["count"]
    assert deaths[300, "rabbit", "predation"] == forest.deaths.loc[300, ("rabbit", "predation")] > 0
    rows = json.loads((tmp_path / "pedigree.json").read_text())
    assert [row["father"] for row in rows] == forest.pedigree["father"].tolist()
    assert [row["died"] is None for row in rows] == forest.pedigree["died"].isna().tolist()
    assert rows[0]["hunger_rate"] == 0.08


def test_the_export_command_takes_frames_and_sweeps(forest, grid, tmp_path):
    assert command("export", forest.path, "-o", tmp_path, "--table", "animals") == 0
    assert len(pd.read_csv(tmp_path / "animals.csv")) == forest.populations.sum(axis=None)
    assert command("export", grid.path, "-o", tmp_path, "--json") == 0
    rows = json.loads((tmp_path / "runs.json").read_text())
    assert [row["seed"] for row in rows] == grid.to_pandas()["seed"].tolist()


def test_an_export_writes_nothing_if_one_file_exists(forest, tmp_path):
    (tmp_path / "pedigree.csv").write_text("mine")
    with pytest.raises(ecosim.OutputExistsError):
        analysis.export(forest, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_run_without_events_exports_an_empty_table(tmp_path):
    (path,) = ecosim.Simulation("testing-ground", seed=1).run(seconds=0).export(tmp_path, tables="events")
    assert pd.read_csv(path).shape[0] == 0


def test_a_report_stands_alone(forest, tmp_path):
    assert command("report", forest.path, "-o", tmp_path / "run.html") == 0
    page = Page((tmp_path / "run.html").read_text())
    assert page.tags.count("img") >= 24
    assert all(link.startswith(("data:image/png", "#")) for link in page.links)
    assert command("report", forest.path, "-o", tmp_path / "run.html") == 2


def test_a_sweeps_report_has_each_points_mean(grid, tmp_path):
    grid.report(tmp_path / "sweep.html")
    page = Page((tmp_path / "sweep.html").read_text())
    assert str(analysis.mean_of(grid.to_pandas().query("point == 5")["kills"])) in page.text
    assert page.tags.count("img") >= 10


def test_users_text_stays_text_and_what_was_not_recorded_is_left_out(tmp_path):
    changes = {"description": MARKUP, "species": {MARKUP: {"like": "deer", "count": 2}}}
    sim = ecosim.Simulation(ecosim.scenario("testing-ground").replace(changes), seed=1)
    run = sim.run(seconds=2, record=ecosim.Record(frames=None, genes=None, events=None, pedigree=False))
    write_report(run, tmp_path / "run.html")
    for html in (
        *(thing._repr_html_() for thing in (sim, sim.scenario, run)),
        (tmp_path / "run.html").read_text(),
    ):
        page = Page(html)
        assert "script" not in page.tags
        assert MARKUP in page.text
    assert "Maps" not in page.text


def test_reprs_give_the_numbers_and_outlast_closing(forest):
    numbers = [
        int(n)
        for n in re.findall(r"<td>(\d+)</td>", forest._repr_html_().split("rabbit")[1].split("</tr>")[0])
    ]
    first, born, *died, last = numbers
    assert (first, last) == (69, forest.populations["rabbit"].iloc[-1])
    assert first + born - sum(died) == last
    with ecosim.Simulation("testing-ground") as sim, ecosim.open(forest.path) as run:
        assert "<td>6</td>" in sim._repr_html_()
    assert "closed" in sim._repr_html_()
    assert "closed" in run._repr_html_()


def test_the_plot_command_draws_any_kind(forest, grid, tmp_path, capsys):
    out = tmp_path / "plot.svg"
    assert command("plot", forest.path, "-o", out, "--kind", "gene-mean", "--with", "gene=vision") == 0
    assert "vision (m)" in out.read_text()
    assert (
        command("plot", grid.path, "-o", out, "--kind", "heatmap", "--with", "measure=kills", "--force") == 0
    )
    assert "mean kills" in out.read_text()
    for arguments, message in [
        (["--kind", "death"], "did you mean 'deaths'"),
        (["--kind", "gene_mean"], "its options, for --with, are gene, species"),
        (["-o", tmp_path / "plot.txt"], "must end in"),
        (["-o", out], "exists"),
    ]:
        assert command("plot", forest.path, *arguments) == 2
        assert message in capsys.readouterr().err


def test_a_run_of_bees_alone_is_plotted_reported_and_exported(tmp_path):
    with ecosim.Simulation("meadow", seed=1).run(seconds=20, out=tmp_path / "bees.h5") as run:
        run.export(tmp_path, tables=["visits", "colonies"])
        assert pd.read_csv(tmp_path / "visits.csv")["visits"].sum() == run.visits["visits"].sum() > 0
        assert "id" in pd.read_csv(tmp_path / "visits.csv")
        run.report(tmp_path / "bees.html")
    assert Page((tmp_path / "bees.html").read_text()).tags.count("img") == 6
    assert command("plot", tmp_path / "bees.h5", "-o", tmp_path / "bees.svg") == 0
    assert "Population (animals)" not in (tmp_path / "bees.svg").read_text()


def test_plots_and_reports_outlast_own_measures_with_default_names(tmp_path):
    own = dict.fromkeys(("population", "final_population", "deaths"), 777)
    results = ecosim.sweep("testing-ground", seed=1, seconds=1, workers=0, measure=lambda run: own)
    assert results.plot.populations().lines[0].get_ydata()[0] == 6
    results.plot.deaths()
    results.report(tmp_path / "sweep.html")
    assert (tmp_path / "sweep.html").read_text().count("777 (no interval)") == 3


def test_a_sweeps_report_counts_early_stops_and_the_runs_behind_each_mean():
    results = ecosim.sweep(
        "testing-ground",
        replicates=5,
        seed=1,
        seconds=3,
        workers=0,
        stop=lambda sim: sim.seed % 2 == 1,
        measure=lambda run: {"all": 1, "some": 2 if run.seed % 2 else None},
    )
    odd, row = (results.to_pandas()["seed"] % 2).sum(), next(sweep_sections(results)).table.iloc[0]
    assert (row["finished runs"], row["of them stopped early"]) == (5, odd)
    assert (row["all"], row["some"]) == ("1 [1, 1]", f"2 [2, 2] (n = {odd})")


def test_ledgers_count_spawned_animals(forest):
    hook = ecosim.every(lambda sim: sim.spawn("rabbit", 3), seconds=1)
    run = ecosim.Simulation("testing-ground", seed=1).run(seconds=2, hooks=[hook])
    header, rabbits = (line.split() for line in summary(run).split("\n\n")[1].splitlines()[:2])
    assert (header[:3], rabbits[:4], rabbits[-1]) == (
        ["start", "born", "added"],
        ["rabbit", "6", "0", "6"],
        "12",
    )
    cells = re.findall(r"<td>(\d+)</td>", run._repr_html_().split("rabbit")[1].split("</tr>")[0])
    assert cells == ["6", "0", "6", "12"]
    assert "added" not in summary(forest) + forest._repr_html_()


def test_a_sweep_exports_its_own_series(tmp_path):
    def measure(run):
        ages = pd.Series([5, 6], pd.Index([1, 2], name="age"))
        return {"berries": run.food["berries"], "runs": [1, 2], "kills/s": [3], "age": ages}

    results = ecosim.sweep("testing-ground", seed=1, seconds=2, workers=0, measure=measure)
    names = [path.stem for path in results.export(tmp_path)]
    assert names == ["runs", "population", "gene_mean", "berries", "measure.runs", "kills%2Fs", "age"]
    berries = pd.read_csv(tmp_path / "berries.csv")["berries"]
    assert berries.tolist() == results.to_xarray()["berries"].values.ravel().tolist()
    assert pd.read_csv(tmp_path / "age.csv")["measure.age"].tolist() == [5, 6]


def test_a_run_exports_what_it_logged(tmp_path):
    hook = ecosim.every(lambda sim: sim.log("mine", 2 * sim.time), seconds=1)
    ecosim.Simulation("testing-ground", seed=1).run(seconds=2, hooks=[hook]).export(tmp_path)
    assert pd.read_csv(tmp_path / "series.csv").to_dict("list") == {"time": [1, 2], "mine": [2, 4]}
