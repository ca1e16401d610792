"""Pickles that released versions wrote load, and do what they did then. Never write `pickles-1/` anew.

Its archive holds the pickles, the `behaviour` that each had in that version, and the script that made them.
"""

import importlib
import json
import pickle
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

import ecosim
from ecosim.rays import Hits

ARCHIVE = Path(__file__).parent / "pickles-1" / "pickles.zip"


def future(sim):
    sim.step(150)
    return sim.digest()


def of_scenario(scenario):
    changed = scenario.replace({"species.rabbit.count": 7})
    return [future(ecosim.Simulation(one, seed=3)) for one in (scenario, changed)]


def of_frame(frame):
    return [frame.counts(), frame.totals(), frame.scenario.food.bushes.capacity, of_terrain(frame.terrain)]


def of_run(run):
    again = run.replay(0, 2).frame(index=-1)
    return [run.populations.to_numpy().tolist(), of_frame(run.frame(index=-1)), of_frame(again)]


def of_terrain(terrain):
    return [terrain.size, np.bincount(terrain.ground.ravel()).tolist(), round(float(terrain.height.max()), 3)]


def of_camera(camera):
    sim = ecosim.Simulation("testing-ground", seed=1)
    return [repr(camera), np.round(camera.view(sim, 1.5).eye, 3).tolist()]


def behaviour(value):
    """What a user would get from an object, as JSON has it."""
    ways = {
        ecosim.Simulation: lambda sim: [future(sim), future(sim.fork(seed=9))],
        ecosim.Scenario: of_scenario,
        ecosim.Run: of_run,
        ecosim.Frame: of_frame,
        ecosim.Terrain: of_terrain,
        ecosim.Camera: of_camera,
        ecosim.Table: lambda table: table["id"].tolist(),
        ecosim.Record: lambda record: [record.counts, record.frames, record.columns, record.events],
        ecosim.Hook: lambda hook: [hook.name, hook.steps, hook.function is ecosim.Simulation.digest],
        ecosim.Style: lambda style: style == ecosim.Style(),
        Hits: lambda hits: [hits.id.tolist(), hits.distance.round(3).tolist()],
        Exception: lambda error: [type(error) is getattr(ecosim, type(error).__name__), str(error)],
        list: lambda items: [behaviour(item) for item in items],
        object: lambda function: function.__name__,
    }
    return json.loads(json.dumps(next(way for kind, way in ways.items() if isinstance(value, kind))(value)))


def sample(name):
    with zipfile.ZipFile(ARCHIVE) as archive:
        return archive.read(name)


EXPECTED = json.loads(sample("expected.json"))


@pytest.mark.parametrize("name", EXPECTED)
def test_a_released_pickle_does_what_it_did_and_can_be_pickled_again(name):
    loaded = pickle.loads(sample(f"{name}.pickle"))
    again = pickle.loads(pickle.dumps(loaded))
    assert behaviour(loaded) == EXPECTED[name]
    assert behaviour(again) == EXPECTED[name]


def test_a_pickle_loads_where_ecosim_is_not_yet_imported():
    code = "import pickle, sys; s = pickle.load(sys.stdin.buffer); s.step(150); print(s.digest())"
    printed = subprocess.check_output(
        [sys.executable, "-c", code], input=sample("simulation.pickle"), cwd=Path(ecosim.__file__).parents[1]
    )
    assert printed.decode().strip() == EXPECTED["simulation"][0]


def test_every_old_path_leads_to_a_module():
    for old in ecosim._moved.MODULES:
        importlib.import_module(f"ecosim.{old}")
    assert ecosim.version.__version__ == ecosim.__version__
    assert ecosim.errors.ScenarioError is ecosim.ScenarioError
    with pytest.raises(ModuleNotFoundError):
        importlib.import_module("ecosim.no_such_module")
