"""What lies behind a `Run` and its frames. Other layers get it with `recording_of(run)`."""

import bisect
import json
from functools import cached_property
from typing import Any, Protocol, runtime_checkable

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim.scenarios import Scenario, clock
from ecosim.scenarios.midway import changed_midway
from ecosim.scenarios.model import validate
from ecosim.storage.store import Store
from ecosim.storage.stored_journal import read_changes
from ecosim.storage.stored_terrain import read_terrain
from ecosim.terrain import Terrain, has_sources, with_terrain
from ecosim.terrain.ground import with_ground

_TERRAINS_KEPT = 2  # a video holds the frames on both sides of a change
_STRETCH = 32  # settings between two scenarios that are kept for good, so that going back costs little


class Recording:
    """A run's store, and the scenario and terrain of each time.

    Times between the same two changes get the same objects, which is how the renderer knows to keep them.
    """

    def __init__(
        self, store: Store, scenario: Scenario | None = None, terrain: Terrain | None = None
    ) -> None:
        self.store, self.attributes = store, store.attributes("")
        self._scenario, self._terrain = scenario, terrain
        self._terrains: dict[int, Terrain] = {}
        self._milestones: list[Scenario] = []
        self._stretch: tuple[int, list[Scenario]] = -1, []

    @property
    def scenario(self) -> Scenario:
        """At the start. It brings an imported terrain along, unless that had been changed by then."""
        if self._scenario is None:
            stored = validate(json.loads(self.attributes["scenario"]))
            as_imported = has_sources(stored) and not self.attributes.get("ground_changed")
            self._scenario = with_terrain(stored, self.terrain) if as_imported else stored
        return self._scenario

    @cached_property
    def start_date(self) -> str | None:
        """Of time 0, if its tables have dates. Checking the whole scenario would cost more than a table."""
        return clock.stored_start(json.loads(self.attributes["scenario"]))

    @property
    def terrain(self) -> Terrain:
        """At the start."""
        if self._terrain is None:
            self._terrain = read_terrain(self.store)
        return self._terrain

    @property
    def has_start(self) -> bool:
        """Whether it began from a stored state, and not from its seed."""
        return bool(self.store.columns("start"))

    @property
    def planned_steps(self) -> tuple[int, int]:
        """The step at which it began, and that at which it was to end."""
        return int(self.attributes["start_step"]), int(self.attributes["last_step"])

    def store_with(self, group: str) -> Store:
        """The store, or an error if the group was not recorded."""
        if not self.store.columns(group):
            raise ScenarioError(f"this run has no {group}: Record.{group} was off")
        return self.store

    @cached_property
    def frame_times(self) -> NDArray[np.float64]:
        return self.store_with("frames").read("frames/time")

    @cached_property
    def _ground_times(self) -> NDArray[Any]:
        recorded = self.store.columns("terrain/changes")
        return self.store.read("terrain/changes/time") if recorded else np.empty(0)

    @cached_property
    def _settings(self) -> list[dict[str, Any]]:
        """A stored start has those up to its time in its scenario already."""
        known = self.attributes["start_time"] if self.has_start else -1
        return [one for one in read_changes(self.store) if one["kind"] == "set" and one["time"] > known]

    @cached_property
    def _maturities(self) -> tuple[NDArray[Any], NDArray[Any]]:
        ids = self.store.read("pedigree/id")
        order = np.argsort(ids)
        return ids[order], self.store.read("pedigree/maturity")[order]

    def maturities(self, ids: NDArray[np.int64]) -> NDArray[np.float32] | None:
        """Those that the thesis model's animals were born with, if there is a pedigree."""
        if self.start_date or not self.store.columns("pedigree") or not len(ids):
            return None
        known, values = self._maturities
        if not len(known):
            return None
        has_gaps = known[-1] - known[0] >= len(known)
        return np.asarray(
            values.take(np.searchsorted(known, ids) if has_gaps else ids - known[0], mode="clip")
        )

    def deaths_between(self, start: float, stop: float) -> dict[str, NDArray[Any]]:
        """The id, species, x, y and time of the deaths that surely left a body, if events were recorded."""
        store = self.store
        if not store.columns("events"):
            return {}
        numbers = range(store.growth()["events/time"][0])
        first, end = (
            bisect.bisect(
                numbers, time + 1e-9, key=lambda row: store.read("events/time", slice(row, row + 1))[0]
            )
            for time in (start, stop)
        )
        causes = store.read("events/cause", slice(first, end))
        labels, with_body = store.columns("events")["cause"].labels or (), self._causes_with_body()
        chosen = np.isin(causes, [code for code, cause in enumerate(labels) if cause in with_body])
        names = ("id", "species", "x", "y", "time")
        return {name: store.read(f"events/{name}", slice(first, end))[chosen] for name in names}

    def _causes_with_body(self) -> set[str | None]:
        """The natural ones, and those of the rules that leave a carcass."""
        rules = [rule for rule in self.scenario.processes.values() if rule.table == "animals"]
        of_rules = {rule.kill for rule in rules} - {rule.kill for rule in rules if not rule.carcass}
        return {*(self.store.declared("events")["cause"].labels or ()), *of_rules} - {"none", "removed"}

    def terrain_at(self, time: float) -> Terrain:
        count = int(np.searchsorted(self._ground_times, time, side="right"))
        if count and count not in self._terrains:
            cells, codes = (self.store.read(f"terrain/changes/{n}", slice(count)) for n in ("cell", "ground"))
            changed, last = np.unique(cells[::-1], return_index=True)
            self._terrains = dict(list(self._terrains.items())[1 - _TERRAINS_KEPT :])
            self._terrains[count] = with_ground(self.terrain, changed, codes[::-1][last])
        return self._terrains[count] if count else self.terrain

    def scenario_at(self, time: float) -> Scenario:
        count = bisect.bisect(self._settings, time, key=lambda change: change["time"])
        number, within = divmod(count, _STRETCH)
        self._milestones = self._milestones or [self.scenario]
        while len(self._milestones) <= number:
            self._milestones.append(self._scenario_in(len(self._milestones) - 1, _STRETCH))
        return self._scenario_in(number, within)

    def _scenario_in(self, number: int, within: int) -> Scenario:
        """After so many settings past a milestone. Those of the latest stretch are all kept."""
        if self._stretch[0] != number:
            self._stretch = number, [self._milestones[number]]
        made = self._stretch[1]
        while len(made) <= within:
            made.append(changed_midway(made[-1], self._settings[number * _STRETCH + len(made) - 1]["detail"]))
        return made[within]


@runtime_checkable
class Recorded(Protocol):
    """A `Run` or a `Frame`. The method is a special one so that users are not offered it."""

    def __recording__(self) -> Recording: ...


def recording_of(source: Recorded) -> Recording:
    return source.__recording__()
