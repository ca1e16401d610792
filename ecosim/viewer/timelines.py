"""What the viewer's slider moves along: a stored run, or the states that a live simulation has shown."""

from functools import cached_property
from typing import Any, Protocol

import numpy as np

from ecosim._base.errors import ScenarioError
from ecosim.render.snapshot import Snapshot
from ecosim.runs.run import Run
from ecosim.scenarios.clock import is_dated
from ecosim.simulation import Simulation

_TIME_TOLERANCE = 1e-6  # s
_MOST_STATES, _MOST_BYTES = 2000, 200e6


class Timeline(Protocol):
    """The times that can be shown, and the world at each."""

    def span(self) -> tuple[float, float]:
        """The first time and the last."""

    def advance(self, time: float, seconds: float) -> tuple[float, bool]:
        """The time after playing on, and whether there is more to play."""

    def state(self, time: float) -> Any:
        """A frame or a snapshot."""

    def drawing(self, time: float, trails: float) -> dict[str, Any]:
        """Arguments for `Renderer.render`."""

    def inherited(self, id: int) -> dict[str, Any]:
        """An animal's genes, where its states leave them out."""


class StoredTimeline:
    """A run, from its first frame to its last."""

    def __init__(self, run: Run) -> None:
        self._run = run
        if not len(run.frame_times):
            raise ScenarioError("this run has no frames to show; run it with Record(frames=1)")

    def span(self) -> tuple[float, float]:
        return float(self._run.frame_times[0]), float(self._run.frame_times[-1])

    def advance(self, time: float, seconds: float) -> tuple[float, bool]:
        last = self.span()[1]
        return min(time + seconds, last), time + seconds < last

    def state(self, time: float) -> Any:
        """The last frame at or before a time."""
        return self._run.frame(
            index=max(0, int(np.searchsorted(self._run.frame_times, time + _TIME_TOLERANCE)) - 1)
        )

    def drawing(self, time: float, trails: float) -> dict[str, Any]:
        return {"source": self._run, "time": self.state(time).time if is_dated(self._run.scenario) else time}

    @cached_property
    def _pedigree(self) -> Any:
        return self._run.pedigree if self._run.record.pedigree else None

    def inherited(self, id: int) -> dict[str, Any]:
        """An animal's row of the pedigree, which has the genes that frames leave out."""
        known = self._pedigree is not None and id in self._pedigree.index
        return dict(self._pedigree.loc[id]) if known else {}


def _bytes_of(state: Snapshot) -> int:
    return sum(table[name].nbytes for table in state.tables.values() for name in table.columns)


class LiveTimeline:
    """Playing past the newest state steps the simulation. The oldest states are dropped to bound memory."""

    def __init__(self, simulation: Simulation) -> None:
        self._simulation = simulation
        self._states: list[Snapshot] = []
        self._owed = 0.0  # the part of a step that slow playing has yet to take

    def span(self) -> tuple[float, float]:
        """Also takes in whatever other code has done to the simulation."""
        now = Snapshot.of(self._simulation)
        room = int(np.clip(_MOST_BYTES // (_bytes_of(now) + 1), 2, _MOST_STATES))
        self._states = [*(state for state in self._states if state.time < now.time), now][-room:]
        return self._states[0].time, now.time

    def advance(self, time: float, seconds: float) -> tuple[float, bool]:
        if time + seconds < self._simulation.time:
            return time + seconds, True
        beyond = time + seconds - self._simulation.time + self._owed
        steps, self._owed = divmod(beyond, self._simulation.scenario.dt)
        self._simulation.step(int(steps))
        return self._simulation.time, True

    def state(self, time: float) -> Any:
        return next((s for s in reversed(self._states) if s.time <= time + _TIME_TOLERANCE), self._states[0])

    def drawing(self, time: float, trails: float) -> dict[str, Any]:
        now = self.state(time)
        past = [state for state in self._states if now.time - trails <= state.time < now.time]
        return {"source": now, "history": past[:: 1 + len(past) // 60]}

    def inherited(self, id: int) -> dict[str, Any]:
        return {}


def timeline_of(source: Run | Simulation) -> Timeline:
    if isinstance(source, Run):
        return StoredTimeline(source)
    if isinstance(source, Simulation):
        return LiveTimeline(source)
    raise ScenarioError(f"the viewer shows a simulation or a run, not a {type(source).__name__}")
