"""C keeps pointers into what these caches hold, so two threads must never each make their own."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import pytest

import ecosim
from ecosim.render import models
from ecosim.terrain import Terrain, builder, terrain, terrain_of


def flat():
    return Terrain(*np.zeros((3, 4, 4)), 1.0)


@pytest.fixture
def race(monkeypatch):
    def run(owner, maker, ask):
        """Two threads ask, and wait for each other inside the maker if both can get there."""
        make, both, made = getattr(owner, maker), threading.Barrier(2), []

        def make_together(*arguments):
            made.append(threading.get_ident())
            with suppress(threading.BrokenBarrierError):
                both.wait(0.3)
            return make(*arguments)

        monkeypatch.setattr(owner, maker, make_together)
        with ThreadPoolExecutor(2) as pool:
            first, second = pool.map(lambda _: ask(), range(2))
        assert first is second
        return len(set(made))

    return run


def test_the_struct_for_c_is_made_with_its_terrain(race):
    land = flat()
    assert race(terrain, "rasters_struct", lambda: land.rasters) == 0


def test_a_terrain_is_indexed_once(race):
    land = flat()
    assert race(terrain._native, "create", lambda: terrain.indexed(land)) == 1


def test_a_map_is_built_once(race):
    scenario = ecosim.scenario({"world": {"size": 20, "seed": 987}})
    assert race(builder, "_build", lambda: terrain_of(scenario)) == 1


def test_a_3d_model_is_built_once(race):
    models.build.__wrapped__.cache_clear()
    assert race(models, "_mesh", lambda: models.build("rabbit")) == 1
