"""A run's scenario and terrain as they were at a time."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.ground import with_ground
from ecosim.runs.store import Store
from ecosim.runs.stored_journal import read_changes
from ecosim.scenarios import Scenario
from ecosim.scenarios.midway import changed_midway
from ecosim.terrain import Terrain

_TERRAINS_KEPT = 2  # a video holds the frames on both sides of a change


class History:
    """Times between the same two changes get the same object, which is how the renderer knows to keep it."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._terrains: dict[int, Terrain] = {}
        self._scenarios: dict[int, Scenario] = {}

    @cached_property
    def _ground_times(self) -> NDArray[Any]:
        recorded = self._store.columns("terrain/changes")
        return self._store.read("terrain/changes/time") if recorded else np.empty(0)

    @cached_property
    def _settings(self) -> list[dict[str, Any]]:
        return [change for change in read_changes(self._store) if change["kind"] == "set"]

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
        if made and len(made) not in self._scenarios:
            merged = {name: value for settings in made for name, value in settings.items()}
            self._scenarios = {len(made): changed_midway(first, merged)}
        return self._scenarios[len(made)] if made else first
