"""Sweeps over scenarios with formulas, layers and drivers."""

import json

import numpy as np
import pytest

import ecosim
from ecosim.sweeps.start import load_start
from ecosim.terrain import terrain_of


@pytest.fixture
def scenario(tmp_path):
    """Its series is beta × (the layers + the driver) + 1, and only with its rules in their order."""
    for name, value in (("low", 10), ("high", 20)):
        np.save(tmp_path / f"{name}.npy", np.full((40, 40), value))
    (tmp_path / "snow.csv").write_text("t,a,b\n0 s,100,200\n9 s,100,200\n")
    return ecosim.scenario(
        {
            "duration": 2,
            "world": {"water": 0.2, "lake_size": 20},
            "species.rabbit.count": 5,
            "columns.mark": {"dtype": "float32"},
            "parameters.beta": 1,
            "layers": {"map.source": tmp_path / "low.npy", "blank.source": {"0": np.zeros((40, 40))}},
            "drivers.snow": {"source": tmp_path / "snow.csv", "time": "t", "column": "a"},
            "processes": {"z.set.mark": "beta * (map + blank + snow)", "a.set.mark": "mark + 1"},
            "series.mark.mean": "mark",
        }
    )


def marks(*given, **options):
    return (
        ecosim.sweep(*given, **{"workers": 0, "seed": 1} | options).to_pandas()["final_series.mark"].tolist()
    )


def test_workers_need_no_files_and_shards_make_a_whole(scenario, tmp_path):
    (tmp_path / "snow.csv").unlink()
    for shard, workers in (("1/2", 1), ("2/2", 0)):
        found = marks(
            scenario, {"parameters.beta": [1, 2]}, out=tmp_path / "out", shard=shard, workers=workers
        )
    assert found == [111, 221]
    (tmp_path / "low.npy").unlink()
    start = load_start(tmp_path / "out", json.loads((tmp_path / "out/manifest.json").read_text()))
    assert start.scenario == scenario
    assert terrain_of(start.scenario).layers["map"].max() == 10
    assert terrain_of(start.scenario.replace({"layers.blank.missing": 0})).layers["blank"].max() == 0


def test_series_are_default_measures(scenario):
    series = ecosim.sweep(scenario, workers=0).to_xarray()["series.mark"]
    assert series.sel(time=[0, 1, 2]).values.ravel().tolist() == [0, 111, 111]


def test_a_csv_design_varies_sources_and_formulas(scenario, tmp_path):
    (design := tmp_path / "design.csv").write_text(
        "layers.map.source,drivers.snow.column,processes.a.set.mark\n"
        'low.npy,b,"max(mark, 3) + 2"\nhigh.npy,a,mark / 2\n'
    )
    assert marks(scenario, design, out=tmp_path / "out", workers=1) == [212, 60]
    assert marks(scenario, design, out=tmp_path / "out") == [212, 60]
    (tmp_path / "snow.csv").write_text("t,a,b\n0 s,100,7\n9 s,100,7\n")
    with pytest.raises(ecosim.Error, match="driver snow differs"):
        marks(scenario, design, out=tmp_path / "out")
    np.save(tmp_path / "high.npy", np.ones((40, 40)))
    with pytest.raises(ecosim.Error, match="values differ"):
        marks(scenario, design, out=tmp_path / "out")


def test_a_folder_tells_another_order_and_another_layer(scenario, tmp_path):
    marks(scenario, out=tmp_path / "out")
    turned = scenario.replace({"processes.z": None, "parameters.beta": None})
    turned = turned.replace({"processes.z": scenario.to_dict()["processes"]["z"], "parameters.beta": 1})
    with pytest.raises(ecosim.Error, match="order of processes"):
        marks(turned, out=tmp_path / "out")
    np.save(tmp_path / "low.npy", np.ones((40, 40)))
    with pytest.raises(ecosim.Error, match=r"layers\.map\.source was"):
        marks(scenario, out=tmp_path / "out")


def test_a_misspelt_parameter_warns(scenario):
    with pytest.warns(ecosim.ScenarioWarning, match=r"parameters\.betta has no effect.*'beta'"):
        ecosim.sweep(scenario, {"parameters.betta": [1]}, max_wall=0)


def test_a_mean_over_nobody_is_nan(scenario):
    assert np.isnan(marks(scenario, {"series.mark.when": ["id < 0", "id >= 0"]})).tolist() == [True, False]
