"""What the tests of sweeps share."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pandas as pd
import xarray as xr
from checkout import ROOT

import ecosim

SMALL = ecosim.scenario("testing-ground").replace({"duration": 40})
GRID = {"food.bushes.count": [1, 8], "species.wolf.count": [0, 2, 4]}
LOOPBACK = "127.0.0.1"


def small_sweep(design=GRID, scenario=SMALL, **options):
    engine = {} if "executor" in options else {"workers": 0}
    return ecosim.sweep(scenario, design, **{"replicates": 2, "seed": 5} | engine | options)


def assert_same(results, expected):
    pd.testing.assert_frame_equal(results.to_pandas(), expected.to_pandas(), check_exact=True)
    xr.testing.assert_identical(results.to_xarray(), expected.to_xarray())


def row_count(folder):
    return sum(path.read_bytes().count(b"\n") for path in Path(folder).glob("rows/*.jsonl"))


def wait_for(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


def start_command(*arguments):
    """The `ecosim` command, as a process of its own."""
    return subprocess.Popen(
        [sys.executable, "-m", "ecosim", *map(str, arguments)],
        env=os.environ | {"PYTHONPATH": str(ROOT)},
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
