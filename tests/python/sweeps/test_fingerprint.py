import json
import os
import subprocess
import sys
from importlib.util import find_spec

import pydantic
import pytest
from checkout import ROOT
from sweep_tools import small_sweep

import ecosim
from ecosim.sweeps.fingerprint import fingerprint
from ecosim.terrain import terrain_of, with_terrain

IMPORTS = """
import argparse, collections, dataclasses, enum, functools, logging, math, operator, re, threading
import numpy as np, pandas as pd, xarray as xr, ecosim
"""
COMPILED = ["import numba; c = numba.njit(lambda: N)", "import numba; c = numba.vectorize(lambda x: N)"]
CAPTURED = [  # each defines `c`, which depends on N
    "c = argparse.Namespace(n=N)",
    "class c: n = N",
    "class c: n: int = N",
    "class Base: n = N\nclass c(Base): pass",
    "class C:\n def __init__(self): self.n, self.me = 1, self\nc = C(); c.n = N",
    "class C: __slots__ = ('n',)\nc = C(); c.n = N",
    "class C:\n @property\n def n(self): return N\nc = C()",
    "class c:\n @classmethod\n def n(cls): return N",
    "@dataclasses.dataclass(frozen=True)\nclass C: n: str\nc = {C('a'), C('b'), C(str(N))}",
    "class E(enum.Enum): a = 1; b = 2; z = 3\nc = {E.z, E(N)}",
    "c = collections.deque([N])",
    "c = re.compile('a' * N)",
    "c = operator.itemgetter(N)",
    "c = np.random.default_rng(N)",
    "c = ecosim.scenario('testing-ground').replace({'species.deer.count': N})",
    "c = ecosim.Simulation('testing-ground', seed=N)",
    "c = ecosim.scenario('testing-ground').replace({'rules.idle_time': 2 + N}).replace",
    "c = ecosim.Record(counts=N)",
    "c = ecosim.Camera.orbit(fov=30 + N)",
    "c = ecosim.every(lambda sim: N, steps=1)",
    "c = [functools.wraps(ecosim.every)(lambda: N)]",
    "c = xr.DataArray([N], {'x': ['a']})",
    "c = xr.Dataset({'a': ('x', [1])}, {'x': [N]})",
    "c = pd.Index([N])",
    "c = functools.partial(lambda stat: 0, stat=[np.max, np.min][N - 1])",
    "c = [np.maximum, np.minimum][N - 1]",
    "c = [max, min][N - 1]",
    "c = [math.sin, np.sin][N - 1]",
    "c = [int, float][N - 1]",
    "c = [ecosim.scenario, ecosim.open][N - 1]",
    *(COMPILED if find_spec("numba") else []),  # Numba comes late to each new Python
    "c = np.vectorize(lambda x: N)",
    "def c(): pass\nc.n = N",
    "from scipy import stats; c = stats.norm(N)",
    "from random import gauss; from numpy.random import normal; c = [gauss, normal, N]",
    "c = functools.cache(lambda: N)",
    "c = [threading.Lock(), logging.getLogger('mine'), object(), N]",
]


def function_with(source, number):
    names = {"__name__": "mine", "N": number}
    exec(f"{IMPORTS}\n{source}\nf = lambda: c", names)
    return names["f"]


@pytest.mark.parametrize("source", CAPTURED)
def test_what_a_function_refers_to_is_part_of_it(source):
    one, again, two = (fingerprint(function_with(source, number)) for number in (1, 1, 2))
    assert one == again != two


def test_fingerprints_are_the_same_in_another_process():
    code = (
        f"import runpy; t = runpy.run_path({__file__!r})\n"
        "print(*(t['fingerprint'](t['function_with'](source, 1)) for source in t['CAPTURED']))"
    )
    paths = os.pathsep.join(map(str, (ROOT, ROOT / "tests/python")))
    environment = os.environ | {"PYTHONPATH": paths, "PYTHONHASHSEED": "7"}
    there = subprocess.check_output([sys.executable, "-c", code], env=environment, text=True).split()
    here = [fingerprint(function_with(source, 1)) for source in CAPTURED]
    assert dict(zip(CAPTURED, there, strict=True)) == dict(zip(CAPTURED, here, strict=True))


@pytest.mark.parametrize("source", CAPTURED[:-2])  # the last two cannot be sent
def test_sending_a_function_to_workers_leaves_its_fingerprint(source):
    function = function_with(source, 1)
    before = fingerprint(function)
    small_sweep(None, seconds=0, replicates=1, setup=lambda sim: function())
    assert fingerprint(function) == before


def test_a_sweep_with_older_fingerprints_goes_on_with_a_warning(tmp_path):
    options = {"out": tmp_path, "seconds": 0, "setup": lambda sim: None}
    small_sweep(shard="1/2", **options)
    manifest = json.loads((path := tmp_path / "manifest.json").read_text())
    del manifest["fingerprint_method"]
    path.write_text(json.dumps(manifest))
    with pytest.warns(RuntimeWarning, match="cannot be checked"):
        assert small_sweep(**options).counts()["complete"] == 12


def test_where_and_how_ecosim_writes_a_function_is_no_part_of_it(monkeypatch):
    function = function_with("c = functools.partial(ecosim.Simulation.spawn, count=N)", 1)
    before, spawn = fingerprint(function), ecosim.Simulation.spawn
    monkeypatch.setattr(spawn, "__module__", "ecosim.elsewhere")
    monkeypatch.setattr(spawn, "__code__", (lambda: None).__code__)
    assert fingerprint(function) == before


def test_a_key_that_a_scenario_gains_counts_only_once_it_is_set():
    def table(**fields):
        return pydantic.create_model("Table", __module__="ecosim.scenarios", old=(int, 1), **fields)

    earlier, later = table(), table(new=(int, 0), section=(table(), table()()))
    assert fingerprint(earlier(old=2)) == fingerprint(later(old=2)) != fingerprint(later(old=2, new=1))


def released_sweep(folder, source, stored):
    """Half a sweep, with the fingerprint that ecosim 0.1.0 took. Returns what goes on with it, given N."""

    def go_on(number, **options):
        return small_sweep(out=folder, seconds=0, stop=function_with(source, number), **options)

    go_on(1, max_wall=0)
    manifest = json.loads((path := folder / "manifest.json").read_text())
    path.write_text(json.dumps(manifest | {"fingerprint_method": 2, "functions": {"stop": stored}}))
    go_on(1, shard="1/2", trust_functions=True)
    return go_on


@pytest.mark.skipif(sys.version_info[:2] != (3, 11), reason="the fingerprints are of its bytecode")
@pytest.mark.parametrize(
    ("source", "stored"),
    [
        (
            "from ecosim import Run, every\nfrom ecosim.plots import compare\n"
            "c = lambda: [Run, every, compare, N]",
            "9acabe8f2cc437cc",
        ),
        ("c = ecosim.every(lambda sim: N, seconds=2)", "cb437d37a7bf97fa"),
        ("c = [ecosim.scenario('testing-ground'), N]", "00254427f3efb051"),
        ("c = ecosim.scenario('pollination').replace({'duration': N})", "8c0d01eef2636816"),
        ("c = ecosim.Record(counts=N)", "daed2b949475833e"),
    ],
)
def test_a_released_sweep_still_knows_its_functions(tmp_path, source, stored):
    go_on = released_sweep(tmp_path, source, stored)
    with pytest.raises(ecosim.OutputExistsError, match="another stop function"):
        go_on(2)
    assert go_on(1).counts()["complete"] == 12


def test_a_released_sweep_whose_fingerprint_took_in_ecosims_code_goes_on_only_on_trust(tmp_path):
    go_on = released_sweep(
        tmp_path, "c = functools.partial(ecosim.Simulation.spawn, count=N)", "1acf043224ed38f9"
    )
    with pytest.raises(ecosim.OutputExistsError, match=r"cannot be checked.*trust_functions=True"):
        go_on(2)
    assert go_on(1, trust_functions=True).counts()["complete"] == 12


def test_a_scenario_is_the_same_with_its_terrain_on_board():
    scenario = ecosim.scenario("testing-ground")
    assert fingerprint(with_terrain(scenario, terrain_of(scenario))) == fingerprint(scenario)
