"""A folder of format version 1 must open for ever. Never write `format-1/` anew."""

import json
from pathlib import Path

import numpy as np
import pytest

import ecosim
from ecosim.sweeps.summary import summary

FOLDER = Path(__file__).parent / "format-1"


def test_a_folder_of_version_1_opens_whole():
    results = ecosim.open(FOLDER)
    assert (results.parameters, results.replicates, results.seed) == (("species.wolf.count",), 2, 1)
    assert (results.scenario.species["rabbit"].count, results.record.counts) == (6, 1)
    table, labelled = results.to_pandas(), results.to_xarray()
    assert table.status.tolist() == ["stopped", "stopped", "complete", "complete", "failed", "pending"]
    assert table.seed.tolist() == [194497488845653, 4312083022043] * 3
    assert table.reason[4] == "ValueError: too many wolves"
    assert table.note[:4].tolist() == ["räv"] * 4
    np.testing.assert_equal(table["peak.wolf"].tolist(), [0, 0, 2, 2, np.nan, np.nan])
    np.testing.assert_equal(
        labelled.population.sel(species="rabbit", replicate=1).values,
        [[6, 6, np.nan, np.nan], [6] * 4, [np.nan] * 4],
    )
    assert set(results.measures) == set(labelled.data_vars) - {"status", "reason", "digest"}
    assert labelled.final_gene_mean.sel(species="bear").notnull().sum() == 4 * 8
    assert "2 complete, 2 stopped, 1 failed, 1 pending" in summary(results)


def test_a_sweep_from_before_a_key_was_added_can_go_on(tmp_path):
    def sweep(scenario):
        return ecosim.sweep(scenario, replicates=2, seed=1, seconds=1, workers=0, out=tmp_path / "sweep")

    sweep("testing-ground")
    manifest = json.loads((path := tmp_path / "sweep" / "manifest.json").read_text())
    for scenario in (manifest["scenario"], manifest["identity"]["scenario"]):
        del scenario["bees"], scenario["rules"]["idle_time"]
    path.write_text(json.dumps(manifest))
    assert sweep("testing-ground").counts()["complete"] == 2
    with pytest.raises(ecosim.OutputExistsError, match="idle_time was 3"):
        sweep({"base": "testing-ground", "rules.idle_time": 4})
