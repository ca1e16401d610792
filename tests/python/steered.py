"""Worlds and checks for the tests of steering and checkpoints."""

import os
import subprocess
import sys
from pathlib import Path

import h5py
import numpy as np
from checkout import ROOT

import ecosim

COLUMNS = {
    "infected": {"dtype": "bool"},
    "resistance": {"heritable": True, "values": [0.2, 0.6], "range": [0, 1], "mutation_rate": 0.5},
    "visits": {"dtype": "int32", "table": "bushes", "default": 7},
}
INTERVENTIONS = [
    {"at": 12, "set": {"food.bushes.capacity": 5, "species.wolf.mating_cooldown": 3}},
    {"at": 20.3, "ground": {"to": "blocked", "path": [[0, 60], [200, 140]], "width": 5}},
    {"at": 31, "kill": {"species": "rabbit", "share": 0.1, "cause": "culled"}},
    {"at": 31, "spawn": {"species": "wolf", "count": 3, "area": [20, 20, 90, 90]}},
    {"at": 47.5, "ground": {"to": "bare", "only": "water", "area": [0, 0, 100, 200]}},
    {"at": 50, "set": {"species.wolf.mating_cooldown": 0, "food.grass.capacity": 0.5}},
]
BEES = {
    "bees": {"time_scale": 5000, "brood_days": [1, 1, 1], "search_time": 10, "risk": 1e-3},
    "hives.home": {"count": 2, "bees": 15},
    "plants": {"dandelion": {"count": 80, "patches": 4}, "feeder.count": 0},
    "food.bushes.pollinator_dependence": 0.5,
}
BEE_INTERVENTIONS = [
    {"at": 25, "spawn": {"species": "feeder", "count": 3}, "kill": {"species": "dandelion", "count": 9}},
    {"at": 40, "set": {"bees.hazards.spray": {"area": [0, 0, 99, 99], "risk": 0.01}}},
]


def small(**changes):
    """A forest with 104 animals."""
    return ecosim.scenario("forest").replace(changes)


def eventful():
    """With bees, columns of its own and every kind of intervention."""
    return small(columns=COLUMNS, interventions=[*INTERVENTIONS, *BEE_INTERVENTIONS], **BEES)


def disease(sim):
    animals = sim.animals
    ids = animals["id"]
    with animals.edit("infected") as infected:
        _, near = animals.within(animals.points(infected), 10)
        infected[near] |= sim.random("catch", ids[near]) > animals["resistance"][near]
        infected |= sim.random("spark", ids) < 0.005
    sim.log("prevalence", animals["infected"].mean())
    sim.kill(ids[animals["infected"] & (sim.random("die", ids) < 0.01)], cause="disease")


HOOKS = [ecosim.every(disease, steps=7)]


def datasets(path):
    """Every dataset and attribute of a file, as plain h5py reads them."""
    found = {}

    def visit(name, item):
        found.update({f"{name}@{key}": np.asarray(value).tolist() for key, value in item.attrs.items()})
        if isinstance(item, h5py.Dataset):
            found[name] = item.dtype, item.shape, item[()].tobytes()

    with h5py.File(path) as file:
        visit("", file)
        file.visititems(visit)
    return found


def assert_same_files(first, second):
    a, b = datasets(first), datasets(second)
    different = [name for name in a.keys() | b.keys() if a.get(name) != b.get(name)]
    assert not different, different


def assert_sound(sim):
    """The invariants that no change may break."""
    animals = sim.animals
    assert len(np.unique(animals["id"])) == len(animals) == sum(sim.counts().values())
    for table in (animals, sim.bushes, sim.carrots, sim.carcasses, sim.hives, sim.flowers):
        assert sim.terrain.walkable(table["x"], table["y"]).all()
    assert ((animals["hunger"] >= 0) & (animals["hunger"] <= 100)).all()
    assert sim.hives["bees"].sum() == len(sim.bees)
    assert sim.fork().digest() == sim.digest()  # a fork checks every column


def python(code, *arguments, **options):
    """Start a Python that can import ecosim and this module."""
    environment = os.environ | {"PYTHONPATH": f"{ROOT}:{Path(__file__).parent}"} | options.pop("env", {})
    command = [sys.executable, "-c", code, *map(str, arguments)]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, env=environment, **pipes, **options)


def finished(process, status=0):
    out, err = process.communicate(timeout=120)
    assert process.returncode == status, err
    return out, err
