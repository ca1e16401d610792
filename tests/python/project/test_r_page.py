import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import examples
import pandas as pd
import pytest
from checkout import ROOT

import ecosim
from ecosim import analysis

PAGE = ROOT / "docs" / "r.md"
PACKAGES = 'c("hdf5r", "jsonlite", "ncdf4", "sf", "stars")'
NO_PACKAGES = 3
BEFORE = f"if (length(find.package({PACKAGES}, quiet = TRUE)) < 5) quit(status = {NO_PACKAGES})"
AFTER = """jsonlite::write_json(digits = NA, path = "found.json", list(
  moose = list(populations$moose, counts$moose), last = format(tail(counts$date, 1), "%F"),
  deaths = deaths["moose", "natural"], wolves = sort(animals$id[animals$species == "wolf"]),
  seeds = runs$seed, means = list(means$final_population.moose, colMeans(final["moose", , ])),
  times = list(as.numeric(fixes$timestamp), as.numeric(points$timestamp)), use = points$use))"""


@pytest.mark.skipif(not shutil.which("Rscript"), reason="no R")
def test_r_reads_what_python_does(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    examples.run(PAGE)
    code = re.findall(r"^```r\n(.*?)^```", PAGE.read_text(), re.MULTILINE | re.DOTALL)
    Path("page.R").write_text("\n".join([BEFORE, *code, AFTER]))
    far_away = os.environ | {"TZ": "America/Denver"}
    done = subprocess.run(["Rscript", "page.R"], capture_output=True, text=True, env=far_away)
    if done.returncode == NO_PACKAGES:
        pytest.skip(f"R lacks one of {PACKAGES}")
    assert done.returncode == 0, done.stderr
    found = json.loads(Path("found.json").read_text())
    with ecosim.open("run.h5") as run:
        wolves = analysis.tracks_of(run, species="wolf")
        assert found["moose"] == [run.populations["moose"].tolist()] * 2
        assert found["last"] == [f"{run.populations.index[-1]:%F}"]
        assert found["deaths"] == [run.deaths_by_cause["moose", "natural"].iloc[-1]] != [0]
        assert found["wolves"] == wolves.query("time == time.max()")["id"].tolist()
        assert found["times"] == [[date.timestamp() for date in wolves["date"]]] * 2
        use = analysis.use_map(run, wolves, cell="2 km").to_numpy()
        rows, columns = (wolves[["y", "x"]].to_numpy().T // 2000).astype(int)
        assert found["use"] == pytest.approx(use[rows, columns])
    runs = pd.read_csv("sweep/runs.csv")
    assert found["seeds"] == runs["seed"].astype(str).tolist()
    assert found["means"] == [runs.groupby("parameters.search")["final_population.moose"].mean().tolist()] * 2
