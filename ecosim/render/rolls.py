"""Gathers the frames that tracks are read from: those of a run, or the steps of a simulation."""

import math
import weakref
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.rays.bodies import BODY_SECONDS, Source, Table
from ecosim.render.tracks import Roll, Tracks, window
from ecosim.render.view import Floats
from ecosim.runs.frame import Frame
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock

_FINEST, _COARSEST = 0.1, 2.0  # s between the frames of a track: it needs no more, and can do with no fewer
_MOST_ROWS = 600_000  # in the frames of one second

Rolls = dict[tuple[str, int], Roll]  # by table and frame
_LAST_READ: "weakref.WeakKeyDictionary[Any, Rolls]" = weakref.WeakKeyDictionary()  # by run


def _crowding(state: Source, interval: float) -> float:
    """Above 1, there are too many rows to take every frame. It changes only when their number doubles."""
    count = 1 + len(state.animals) + len(getattr(state, "bees", ()))
    return float(2 ** math.ceil(math.log2(count)) / interval / _MOST_ROWS)


def _stride(state: Source, interval: float) -> int | None:
    """A track takes one frame in so many; None if there can be no tracks."""
    stride = max(1, round(_FINEST / interval), math.ceil(_crowding(state, interval)))
    return None if stride * interval > _COARSEST or clock.is_dated(state.scenario) else stride


def eaten_whole(frame: Frame, interval: float) -> dict[str, NDArray[Any]]:
    """The columns of an empty carcass for each animal that has lately been eaten whole."""
    deaths = recording_of(frame).deaths_between(frame.time - max(interval, BODY_SECONDS), frame.time)
    if not deaths:
        return {}
    deaths |= {"died": deaths["time"], "value": np.zeros(len(deaths["id"]))}
    eaten = ~np.isin(deaths["id"], frame.carcasses["id"])
    return {name: values[eaten] for name, values in deaths.items()}


def _roll(state: Source, table: str, interval: float) -> Roll:
    dead: list[Table] = []
    if table == "animals":
        dead = [getattr(state, "carcasses", None), isinstance(state, Frame) and eaten_whole(state, interval)]
    return Roll(getattr(state, table), *filter(None, dead))


def usual_interval(times: Floats) -> float:
    """Between two frames."""
    return float(np.median(np.diff(times))) if len(times) > 1 else 1.0


def stored_tracks(run: Any, times: Floats, load: Callable[[int], Source], state: Source) -> Tracks | None:
    """Round a state of a run. What is read stays with the run, since a viewer asks for each picture alone."""
    interval = usual_interval(times)
    if (stride := _stride(state, interval)) is None:
        return None
    first, last = np.maximum(times.searchsorted(window(state.time), side="right") - 1, 0).tolist()
    indices = sorted(
        {min(i, len(times) - 1) for i in range(first // stride * stride, last + stride + 1, stride)}
    )

    def rolls(table: str) -> list[Roll]:
        known = _LAST_READ.get(run, {})
        found = {(table, i): known.get((table, i)) or _roll(load(i), table, interval) for i in indices}
        _LAST_READ[run] = {key: roll for key, roll in known.items() if key[0] != table} | found
        return list(found.values())

    return Tracks(times[indices], rolls) if len(indices) > 1 else None


def frame_tracks(frame: Frame) -> Tracks | None:
    """Round a single frame of a run."""
    recording = recording_of(frame)
    return stored_tracks(recording, recording.frame_times, lambda index: Frame(recording, index), frame)


class LiveTracks:
    """Of a simulation, which cannot go back. Its steps count from now, and end at `last`."""

    def __init__(self, now: float, dt: float, last: int) -> None:
        self._now, self._dt, self._last = now, dt, last
        self._rolls: Rolls = {}

    def wanted(self, state: Source) -> range:
        """The steps round a state. There are none in a crowd, since all that lie ahead must be held whole."""
        stride = _stride(state, self._dt)
        if stride is None or _crowding(state, self._dt) > 1:
            return range(0)
        first, last = (max(0, math.floor((time - self._now) / self._dt)) for time in window(state.time))
        return range(first // stride * stride, min(last + stride, self._last) + 1, stride)

    def tracks(self, steps: range, held: Mapping[int, Source]) -> Tracks | None:
        """From those of the steps that are held now, or were at an earlier call."""
        rolls = {key: roll for key, roll in self._rolls.items() if key[1] in steps}
        for step in held.keys() & steps:
            for table in held[step].tables.keys() & {"animals", "bees"}:
                rolls[table, step] = rolls.get((table, step)) or _roll(held[step], table, self._dt)
        self._rolls, known = rolls, sorted({step for _, step in rolls})
        times = self._now + self._dt * np.array(known)
        return Tracks(times, lambda table: [rolls[table, step] for step in known]) if len(known) > 1 else None
