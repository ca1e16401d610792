"""Owns one `es_sim`, and lets one thread at a time use it."""

import threading
from typing import Any

from ecosim import _native
from ecosim._native import lib
from ecosim.errors import StateError
from ecosim.scenarios import Scenario
from ecosim.scenarios.config import NativeConfig
from ecosim.terrain import Terrain

_PATIENCE = 0.05  # seconds in C before Python gets to see a Ctrl-C


class Engine:
    """`with engine as handle:` gives the `es_sim *`, or raises if it is closed or in use."""

    def __init__(self, scenario: Scenario, terrain: Terrain, seed: int) -> None:
        config = NativeConfig(scenario)
        self.terrain = terrain  # C points into it
        self.changes = 0
        """Rises with every change, so that row numbers can be known to be stale."""
        self._lock = threading.RLock()
        self._handle = _native.create(
            "es_sim", lib.es_sim_create, lib.es_sim_destroy, config.pointer, terrain._handle, seed
        )

    def __enter__(self) -> Any:
        self._acquire()
        if self._handle is None:
            self._lock.release()
            raise StateError("this simulation is closed")
        return self._handle

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def _acquire(self) -> None:
        if not self._lock.acquire(blocking=False):
            raise StateError("this simulation is in use by another thread")

    @property
    def closed(self) -> bool:
        return self._handle is None

    def close(self) -> None:
        self._acquire()
        handle, self._handle = self._handle, None
        self._lock.release()
        if handle is not None:
            _native.release(handle)

    def execute_with(self, *, threads: int, vector: bool, shortcuts: bool = True) -> None:
        """Choose how the steps are computed, which changes no result."""
        with self as handle:
            _native.check(
                lib.es_sim_set_execution(handle, _native.new("es_execution *", (threads, vector, shortcuts)))
            )

    def advance(self, steps: int) -> int:
        """Take some of the steps, for a moment or until the logs are full, and return how many."""
        with self as handle:
            counters = lib.es_sim_counters(handle)
            before = counters.steps
            self.changes += 1
            _native.check(lib.es_sim_step(handle, steps, _PATIENCE))
            return int(counters.steps - before)
