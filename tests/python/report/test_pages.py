import with_formulas
from output_tools import Page, command

import ecosim
from ecosim import analysis
from ecosim.plots.axes import new_axes
from ecosim.report import write_report
from ecosim.report.sections import sweep_sections
from ecosim.sweeps import folder
from ecosim.sweeps.snapshot import Snapshot

MARKUP = "<script>alert(1)</script>"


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


def test_a_report_shows_formulas_as_text_and_what_they_gave(tmp_path):
    run = with_formulas.run({"processes.odd": {"when": "id < 2", "kill": MARKUP}})
    run.report(tmp_path / "run.html")
    page = Page((tmp_path / "run.html").read_text())
    assert "script" not in page.tags
    for text in ('when = "id < 2"', f"died: {MARKUP}", "risk = 0.1", "thaw", "clock at the start.", "east."):
        assert text in page.text


def test_a_table_of_means_says_when_it_leaves_measures_out():
    def many(run):
        return {f"number{index}": index for index in range(30)}

    results = ecosim.sweep("testing-ground", {"dt": [0.1]}, seconds=1, seed=1, measure=many, workers=0)
    assert "the first 24 of 3" in next(sweep_sections(results)).note


def test_a_sweeps_report_reads_the_rows_once_for_each_table(grid, monkeypatch):
    reads, read_rows = [], folder.read_rows
    monkeypatch.setattr(folder, "read_rows", lambda path: reads.append(path) or read_rows(path))
    for section in sweep_sections(Snapshot(grid)):
        for draw in list(section.plots.values())[:2]:
            draw(ax=new_axes())
    assert len(reads) == 4  # the table, the populations, the names of all measures and of the user's


def test_a_snapshot_answers_keywords_as_its_sweep_does(grid):
    assert Snapshot(grid).to_pandas(measure="population").equals(grid.to_pandas("population"))
