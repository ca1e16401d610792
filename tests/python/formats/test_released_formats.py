"""Files that released versions wrote open whole. A folder here is never changed, only joined by others."""

import json
import warnings
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from table_summaries import summary

import ecosim

RUN_TABLES = [
    "populations",
    "births",
    "deaths",
    "states",
    "food",
    "events",
    "genes",
    "pedigree",
]
RUN_TABLES += ["series", "changes", "colonies", "pollination", "trips", "dances", "visits"]
ENTITIES = ("animals", "bushes", "carrots", "carcasses", "bees", "hives", "flowers")


def world(source):
    tables = {name: summary(getattr(source, name).to_pandas()) for name in ENTITIES}
    rasters = {name: getattr(source.terrain, name).ravel() for name in ("height", "ground", "cover")}
    return tables | {
        "terrain": summary(pd.DataFrame(rasters)),
        "totals": source.totals() | {"time": source.time},
    }


def contents(run, sim):
    parts = {name: summary(getattr(run, name)) for name in RUN_TABLES} | {"track": summary(run.track(0))}
    sources = {f"frame {index}": run.frame(index=index) for index in range(len(run.frame_times))} | {
        "checkpoint": sim
    }
    for label, source in sources.items():
        parts |= {f"{label} {name}": values for name, values in world(source).items()}
    return {f"{part}: {name}": value for part, values in parts.items() for name, value in values.items()}


@pytest.mark.parametrize(
    "version", sorted(path.parent.name for path in Path(__file__).parent.glob("*/files.zip"))
)
def test_a_run_and_a_checkpoint_open_whole(version, tmp_path):
    with zipfile.ZipFile(Path(__file__).parent / version / "files.zip") as files:
        files.extractall(tmp_path)
    expected = json.loads((tmp_path / "expected.json").read_text())
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*model version")
        sim = ecosim.Simulation.load(tmp_path / "checkpoint.h5")
    with ecosim.open(tmp_path / "run.h5") as run:
        assert (run.seed, run.status, run.scenario.species["rabbit"].count) == (7, "complete", 12)
        found = contents(run, sim)
    assert {name: found.get(name) for name in expected} == pytest.approx(expected, rel=1e-9)
    sim.step(10)
    assert sim.time == 61
