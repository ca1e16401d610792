"""A run's scenario and terrain as they were at a time, and what else its frames leave out."""

from functools import cached_property, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.scenarios import Scenario
from ecosim.scenarios.midway import changed_midway
from ecosim.storage.store import Store
from ecosim.storage.stored_journal import read_changes
from ecosim.terrain import Terrain
from ecosim.terrain.ground import with_ground

_TERRAINS_KEPT = 2  # a video holds the frames on both sides of a change


class History:
    """Times between the same two changes get the same object, which is how the renderer knows to keep it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._terrains: dict[int, Terrain] = {}
        self._latest: tuple[int, Scenario] | None = None

    @cached_property
    def _ground_times(self) -> NDArray[Any]:
        recorded = self._store.columns("terrain/changes")
        return self._store.read("terrain/changes/time") if recorded else np.empty(0)

    @cached_property
    def _settings(self) -> list[dict[str, Any]]:
        """A stored start has those up to its time in its scenario already."""
        known = self._store.attributes("")["start_time"] if self._store.columns("start") else -1
        return [one for one in read_changes(self._store) if one["kind"] == "set" and one["time"] > known]

    @cached_property
    def _maturities(self) -> tuple[NDArray[Any], NDArray[Any]]:
        ids = self._store.read("pedigree/id")
        order = np.argsort(ids)
        return ids[order], self._store.read("pedigree/maturity")[order]

    def maturities(self, ids: NDArray[np.int64]) -> NDArray[np.float32] | None:
        if not self._store.columns("pedigree") or not len(ids):
            return None
        known, values = self._maturities
        return np.asarray(values.take(np.searchsorted(known, ids), mode="clip")) if len(known) else None

    def terrain(self, first: Terrain, time: float) -> Terrain:
        count = int(np.searchsorted(self._ground_times, time, side="right"))
        if count and count not in self._terrains:
            cells, codes = (
                self._store.read(f"terrain/changes/{n}", slice(count)) for n in ("cell", "ground")
            )
            changed, last = np.unique(cells[::-1], return_index=True)
            self._terrains = dict(list(self._terrains.items())[1 - _TERRAINS_KEPT :])
            self._terrains[count] = with_ground(first, changed, codes[::-1][last])
        return self._terrains[count] if count else first

    def scenario(self, first: Scenario, time: float) -> Scenario:
        made = [change["detail"] for change in self._settings if change["time"] <= time]
        if not made:
            return first
        done, latest = self._latest if self._latest and self._latest[0] <= len(made) else (0, first)
        self._latest = len(made), reduce(changed_midway, made[done:], latest)
        return self._latest[1]
