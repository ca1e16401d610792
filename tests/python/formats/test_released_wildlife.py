"""Stored wildlife files, with layers, rules, groups and genomes, open whole. Never write the sample anew."""

import json
import pickle
import shutil
import warnings
from pathlib import Path

import pandas as pd
import pytest
from table_summaries import summary

import ecosim

TABLES = ("populations", "births", "deaths", "food", "events", "pedigree", "series", "drivers", "changes")


def tables_of_run(run):
    tables = {name: getattr(run, name).reset_index() for name in TABLES}
    last = run.frame(index=len(run.frame_times) - 1)
    return tables | {
        "last animals": last.animals.to_pandas(),
        "last forage": last.forage.to_pandas(),
        "worn": run.layers["worn"].to_dataframe(),
        "road": run.layers["road"].to_dataframe(),
        "loci": run.loci("deer"),
        "genotypes": pd.DataFrame({"alleles": run.genotypes("deer").values.ravel()}),
    }


def tables_of_simulation(sim):
    return {
        "animals": sim.animals.to_pandas(),
        "forage": sim.forage.to_pandas(),
        "genotypes": pd.DataFrame({"alleles": sim.genotypes("deer").ravel()}),
    }


def tables_of_sweep(results):
    return {"runs": results.to_pandas(), "population": results.to_xarray().population.to_dataframe()}


READERS = {
    "run.h5": lambda path: tables_of_run(ecosim.open(path)),
    "compressed.h5": lambda path: tables_of_run(ecosim.open(path)),
    "checkpoint.h5": lambda path: tables_of_simulation(ecosim.Simulation.load(path)),
    "simulation.pickle": lambda path: tables_of_simulation(pickle.loads(path.read_bytes())),
    "sweep": lambda path: tables_of_sweep(ecosim.open(path)),
}


def contents(path):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*model version")
        tables = READERS[path.name](path)
    return {f"{name}: {key}": value for name, t in tables.items() for key, value in summary(t).items()}


@pytest.mark.parametrize("name", READERS)
def test_a_stored_file_opens_whole(name, tmp_path):
    shutil.unpack_archive(Path(__file__).with_name("wildlife-1.zip"), tmp_path)
    expected, found = json.loads((tmp_path / "expected.json").read_text())[name], contents(tmp_path / name)
    assert len(expected) > 10
    assert {key: found.get(key) for key in expected} == pytest.approx(expected, rel=1e-9)
