import json

import pandas as pd
import pytest
import with_formulas
from output_tools import Page, command

import ecosim
from ecosim.cli import main


def test_the_export_command_takes_frames_and_sweeps(forest, grid, tmp_path):
    assert command("export", forest.path, "-o", tmp_path, "--table", "animals") == 0
    assert len(pd.read_csv(tmp_path / "animals.csv")) == forest.populations.to_numpy().sum()
    assert command("export", grid.path, "-o", tmp_path, "--json") == 0
    rows = json.loads((tmp_path / "runs.json").read_text())
    assert [row["seed"] for row in rows] == grid.to_pandas()["seed"].tolist()


def test_the_plot_command_draws_any_kind(forest, grid, tmp_path, capsys):
    out = tmp_path / "plot.svg"
    assert command("plot", forest.path, "-o", out, "--kind", "gene-mean", "--with", "gene=vision") == 0
    assert "vision (m)" in out.read_text()
    assert (
        command("plot", grid.path, "-o", out, "--kind", "heatmap", "--with", "measure=kills", "--force") == 0
    )
    assert "Kills, mean" in out.read_text()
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
    assert Page((tmp_path / "bees.html").read_text()).tags.count("img") == 7
    assert command("plot", tmp_path / "bees.h5", "-o", tmp_path / "bees.svg") == 0
    assert "Population (animals)" not in (tmp_path / "bees.svg").read_text()


def test_a_species_called_count_is_exported(tmp_path):
    scenario = {"base": "testing-ground", "species.count": {"like": "deer", "count": 3}}
    ecosim.Simulation(scenario, seed=1).run(seconds=2, out=tmp_path / "a.h5").close()
    with pytest.raises(SystemExit, match="0"):
        main(["export", str(tmp_path / "a.h5"), "-o", str(tmp_path / "tables")])
    deaths = pd.read_csv(tmp_path / "tables" / "deaths.csv")
    assert list(deaths) == ["time", "species", "cause", "count"]
    assert "count" in set(deaths["species"])


@pytest.mark.parametrize(
    "choice",
    [
        ["--where", "species.wolf.count=3", "--where", "species.wolf.pause=5"],
        ["--where", "point=5"],
        ["--with", "where=point=5"],
        ["--with", 'where={"species.wolf.count": 3, "species.wolf.pause": 5}'],
        ["--with", 'where={species.wolf.count = 3, "species.wolf.pause" = 5}'],
    ],
)
def test_the_plot_command_chooses_points(grid, tmp_path, monkeypatch, choice):
    drawn = []
    monkeypatch.setattr("ecosim.plots.saving.save_figure", lambda figure, *_, **__: drawn.append(figure))
    assert command("plot", grid.path, "-o", tmp_path / "a.svg", "--kind", "deaths", *choice) == 0
    deaths = grid.to_xarray("deaths").deaths.sel({"species.wolf.count": 3, "species.wolf.pause": 5})
    assert sum(bar.get_width() for bar in drawn[0].axes[0].patches) == pytest.approx(deaths.sum().item() / 3)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--kind", "deaths"], "choose it with --where KEY=VALUE"),
        (["--kind", "bands", "--with", "measure=gene_mean"], "--with species=VALUE and --with gene=VALUE"),
        (["--with", "where={point: 1}"], "write --where food.bushes.count=400"),
        (["--with", "species"], "--with needs KEY=VALUE"),
    ],
)
def test_the_plot_command_advises_in_its_own_syntax(grid, tmp_path, capsys, arguments, message):
    assert command("plot", grid.path, "-o", tmp_path / "a.svg", *arguments) == 2
    assert message in capsys.readouterr().err


@pytest.mark.parametrize(("verb", "name"), [("plot", "a.svg"), ("report", "a.html"), ("export", "food.csv")])
def test_an_output_never_replaces_the_run(tmp_path, capsys, verb, name):
    ecosim.Simulation("testing-ground", seed=1).run(seconds=1, out=tmp_path / "a.h5").close()
    before = (run := (tmp_path / "a.h5").rename(tmp_path / name)).read_bytes()
    assert command(verb, run, "-o", tmp_path if verb == "export" else run, "--force") == 2
    assert "would replace the input" in capsys.readouterr().err
    assert run.read_bytes() == before


def test_the_commands_show_what_formulas_gave(tmp_path, capsys):
    path, scenario = tmp_path / "run.h5", tmp_path / "own.toml"
    scenario.write_text(ecosim.scenario(with_formulas.KEYS).to_toml())
    assert command("run", scenario, "-o", path, "--seed", 1, "--seconds", 6, "--layers", 2) == 0
    for kind in (["series"], ["drivers"], ["layer", "--with", "name=clock", "--with", "time=2"]):
        assert command("plot", path, "--force", "--kind", *kind) == 0
    capsys.readouterr()
    assert command("info", path) == 0
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["snow", "1", "5", "1", "5"] in lines
    assert ["end", "end"] in [line[-2:] for line in lines]  # a cause of that name hides no column
    with ecosim.open(path) as run:
        assert run.layers["clock"]["time"].to_numpy().tolist() == [0, 2, 4, 6]
