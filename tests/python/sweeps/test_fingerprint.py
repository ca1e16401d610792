import json
import os
import subprocess
import sys

import pytest
from sweep_tools import ROOT, small_sweep

from ecosim.sweeps.fingerprint import fingerprint

IMPORTS = """
import argparse, collections, dataclasses, enum, functools, logging, math, operator, re, threading
import numpy as np, pandas as pd, xarray as xr, ecosim
"""
CAPTURED = [  # each defines `c`, which depends on N
    "c = argparse.Namespace(n=N)",
    "class c: n = N",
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
    "c = xr.DataArray([N], {'x': ['a']})",
    "c = xr.Dataset({'a': ('x', [1])}, {'x': [N]})",
    "c = pd.Index([N])",
    "c = functools.partial(lambda stat: 0, stat=[np.max, np.min][N - 1])",
    "c = [np.maximum, np.minimum][N - 1]",
    "c = [max, min][N - 1]",
    "c = [math.sin, np.sin][N - 1]",
    "c = [int, float][N - 1]",
    "c = [ecosim.scenario, ecosim.open][N - 1]",
    "import numba; c = numba.njit(lambda: N)",
    "import numba; c = numba.vectorize(lambda x: N)",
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
