import json

import pandas as pd
import pytest
import with_formulas

import ecosim
from ecosim import analysis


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


def test_an_export_writes_nothing_if_one_file_exists(forest, tmp_path):
    (tmp_path / "pedigree.csv").write_text("mine")
    with pytest.raises(ecosim.OutputExistsError):
        analysis.export(forest, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["mine"]


def test_a_run_without_events_exports_an_empty_table(tmp_path):
    (path,) = ecosim.Simulation("testing-ground", seed=1).run(seconds=0).export(tmp_path, tables="events")
    assert pd.read_csv(path).shape[0] == 0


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


def test_users_names_may_be_those_of_the_columns(tmp_path):
    names = ["count", "species", "cause", "state", "self", "value", "index", "time"]
    species = {name: {"like": "wolf", "count": count} for count, name in enumerate(names, 1)}
    hook = ecosim.every(
        lambda sim: [sim.log(name, len(name)) for name in ("time", "time.", "self")], seconds=1
    )
    run = ecosim.Simulation({"base": "testing-ground", "species": species}, seed=1).run(
        seconds=1, hooks=[hook]
    )
    run.export(tmp_path), run.export(tmp_path, format="json")
    states = pd.read_csv(tmp_path / "states.csv").query("time == 0").groupby("species")["count"].sum()
    assert states[names].tolist() == [1, 2, 3, 4, 5, 6, 7, 8]
    assert json.loads((tmp_path / "series.json").read_text()) == [
        {"time": 1, "time..": 4, "time.": 5, "self": 4}
    ]


def test_a_measure_may_have_any_name_and_so_may_its_axis(tmp_path):
    def measure(run):
        named = dict.fromkeys(("self", "animals", "manifest"), (7,))
        ours = {"seed": 1, "measure.seed": 2, "births": {"wolf": 33}, "finished runs": 4}
        return named | ours | {"by": pd.Series([5, 6], pd.Index([8, 9], name="point"))}

    results = ecosim.sweep(
        "testing-ground", seed=1, seconds=1, workers=0, measure=measure, out=tmp_path / "s"
    )
    results.export(tmp_path)
    runs = pd.read_csv(tmp_path / "runs.csv").iloc[0]
    expected = {"measure.measure.seed": 1, "measure.seed": 2, "births.wolf": 0, "measure.births.wolf": 33}
    assert runs[list(expected)].to_dict() == expected
    assert [pd.read_csv(tmp_path / f"{name}.csv")[name].item() for name in ("self", "animals")] == [7, 7]
    assert pd.read_csv(tmp_path / "by.csv")[["point", "axis.point", "by"]].values.tolist() == [
        [0, 8, 5],
        [0, 9, 6],
    ]
    assert results.to_xarray().by.sel({"axis.point": 9}).item() == 6
    with pytest.raises(ecosim.FileError, match="would replace the input"):
        results.export(results.path, format="json", overwrite=True)
    with pytest.raises(ecosim.FileError, match="would replace the input"):
        results.to_csv(results.path / "manifest.json", overwrite=True)


def test_drivers_named_causes_and_on_request_layers_are_exported(tmp_path):
    run = with_formulas.run()
    assert not any("layers" in path.name for path in run.export(tmp_path))
    assert pd.read_csv(tmp_path / "drivers.csv")["snow"].tolist() == [1, 1, 1, 1, 5, 5, 5]
    for table, cause in (("deaths", "removed"), ("deaths_by_cause", "end")):
        last = pd.read_csv(tmp_path / f"{table}.csv").query("time == 6").groupby("cause")["count"].sum()
        assert last[cause] == with_formulas.killed(run) > 0
    cells = pd.read_csv(*run.export(tmp_path, tables="layers.east"))
    assert len(cells) == run.terrain.ground.size
    assert cells["value"].equals(cells["x"])
