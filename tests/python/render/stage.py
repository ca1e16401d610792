"""Scenes set by hand, so that a test knows where everything is."""

from dataclasses import replace

import numpy as np

import ecosim
from ecosim.render import Snapshot, Style
from ecosim.render.snapshot import Columns

GRASS, BARE, WATER, BLOCKED = range(4)
TREE, BOULDER, NODATA = 1, 2, 3
SPECIES = ("rabbit", "deer", "wolf", "bear")
STATES = ("Fleeing", "Idle", "Eating", "Attacking", "LookingForFood")  # not the simulation's codes
LABELS = {"species": SPECIES, "state": STATES, "sex": ("female", "male")}
SCENARIO = ecosim.scenario("testing-ground")

# Every technique off, for a test to turn one on.
PLAIN = Style.preset("fast", panel=False, scale_bar=False, textures=False, haze=0, detail=1)


def land(height, *, ground=GRASS, cover=0, cell_size=1.0, water_level=np.nan):
    return ecosim.Terrain(*np.broadcast_arrays(height, ground, cover), cell_size, water_level)


FLAT = land(np.zeros((64, 64)))


def hills(rows, columns, amplitude=6, roughness=0):
    y, x = np.mgrid[:rows, :columns]
    noise = np.random.default_rng(0).normal(size=(rows, columns))
    return amplitude * (np.sin(x / 9) * np.cos(y / 13) + 0.5 * np.sin((x + 2 * y) / 23)) + roughness * noise


def table(first_id=0, **columns):
    """Single values are repeated, and names become codes."""
    for name, labels in LABELS.items():
        if np.asarray(columns.get(name, 0)).dtype.kind == "U":
            columns[name] = np.vectorize(labels.index)(columns[name]).astype(np.uint8)
    arrays = dict(zip(columns, np.broadcast_arrays(*map(np.atleast_1d, columns.values())), strict=True))
    arrays.setdefault("id", first_id + np.arange(len(arrays["x"])))
    return Columns(arrays, {name: labels for name, labels in LABELS.items() if name in arrays})


def animals(species="wolf", x=32.0, y=32.0, **columns):
    return table(species=species, x=x, y=y, **{"heading_x": 1.0, "heading_y": 0.0, **columns})


NOBODY = animals().take(np.arange(0))


def world(herd=NOBODY, terrain=FLAT, *, time=0.0, scenario=SCENARIO, **tables):
    counts = {name: int((herd["species"] == code).sum()) for code, name in enumerate(SPECIES)}
    totals = {"births": 0, "deaths": 0, "matings": 0, "kills": 0}
    return Snapshot(time, terrain, scenario, {"animals": herd, **tables}, counts, totals, time)


def at(source, time):
    return replace(source, time=time, counted_at=time)


class StagedRun:
    def __init__(self, *frames):
        self._frames, self.frame_times = frames, np.array([frame.time for frame in frames])
        self.scenario = frames[0].scenario if frames else SCENARIO

    def frame(self, *, index):
        return self._frames[index]


def changed(first, second, least=1):
    """The pixels in which two pictures differ."""
    return np.abs(first.astype(int) - second).max(axis=-1) >= least


def extent(mask):
    """Width and height in pixels."""
    rows, columns = np.nonzero(mask)
    return np.ptp(columns) + 1, np.ptp(rows) + 1
