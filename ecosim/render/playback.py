"""The state of a stored run or a live simulation at any time, for times that only go forward."""

import math
import weakref
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, UnknownNameError
from ecosim._base.units import Instant
from ecosim.rays.bodies import BODY_SECONDS, Source, Table, maturities, tables_of
from ecosim.render.camera import locate
from ecosim.render.snapshot import Columns, Snapshot, between, in_order, match_rows
from ecosim.render.style import Style, map_names
from ecosim.render.tracks import Roll, Tracks, window
from ecosim.runs.frame import Frame
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock

MOST_TRAIL_POINTS = 60
_DEFAULT_LOOKS = {"heading_x": 0, "heading_y": 0, "age": np.inf, "maturity": 1, "sex": 0}  # where not known


_DRAWN = (
    *("id", "species", "state", "x", "y", "z", "pace", *_DEFAULT_LOOKS),
    *("pregnant", "hunger", "thirst", "stamina", "berries", "value", "died", "dusting"),
    *("mass", "condition", "breeder", "group", "home_x", "home_y"),
    *("hive", "nectar", "pollen", "patch_x", "patch_y", "trips", "dances"),
)


_TRACK_INTERVALS = (
    0.1,
    2.0,
)  # s: a track needs no finer frames than the first, and says nothing beyond the second
_MOST_TRACKED_ROWS = 3_000_000  # in all frames of a window

Rolls = dict[tuple[str, int], Roll]  # by table and frame
_ROLLS: "weakref.WeakKeyDictionary[Any, Rolls]" = weakref.WeakKeyDictionary()  # the last read from each run


def is_run(source: object) -> bool:
    """Whether this is a stored run, rather than one state."""
    return hasattr(source, "frame_times")


class _Stored:
    """The frames of a run, by index."""

    def __init__(self, run: Any) -> None:
        self.run, self.times = run, np.asarray(run.frame_times, np.float64)
        if not len(self.times):
            raise ScenarioError("this run has no frames to draw; run it with Record(frames=1)")
        self.first, self.last, self.end = float(self.times[0]), float(self.times[-1]), float(self.times[-1])
        self.interval = float(np.median(np.diff(self.times))) if len(self.times) > 1 else 1.0

    def index_at(self, time: float) -> int:
        return max(0, int(np.searchsorted(self.times, time + 1e-9, side="right")) - 1)

    def load(self, index: int) -> Source:
        return self.run.frame(index=index)

    def frames_round(self, start: float, stop: float, stride: int) -> list[int]:
        """Every `stride`th, from the last one before a span to the first one after it."""
        last = len(self.times) - 1
        indices = range(self.index_at(start) // stride * stride, self.index_at(stop) + stride + 1, stride)
        return sorted({min(index, last) for index in indices})

    def rolls(self, indices: list[int], table: str) -> list[Roll]:
        """Kept with the run, since a viewer asks for each picture on its own."""
        known = _ROLLS.get(self.run, {})
        found = {(table, i): known.get((table, i)) or self._roll(table, i) for i in indices}
        _ROLLS[self.run] = {key: roll for key, roll in known.items() if key[0] != table} | found
        return list(found.values())

    def _roll(self, table: str, index: int) -> Roll:
        frame = self.load(index)
        eaten = _eaten_whole(frame, self.interval) if isinstance(frame, Frame) and table == "animals" else {}
        return _roll(frame, table, *([eaten] if eaten else []))

    def times_of(self, subject: int) -> Any:
        """Of the frames in its life."""
        times = self.run.scenario.seconds(self.run.track(subject).index)
        if not len(times):
            raise UnknownNameError(f"the camera cannot follow id {subject}: no frame of this run has it")
        return times


class _Live:
    """The steps of a simulation, counted from now. Loading one steps the simulation there."""

    def __init__(self, simulation: Any) -> None:
        self.simulation, self.interval, self.steps = simulation, float(simulation.scenario.dt), 0
        self.first, self.last, self.end = (
            float(simulation.time),
            math.inf,
            float(simulation.scenario.duration),
        )

    def index_at(self, time: float) -> int:
        return max(0, math.floor((time - self.first) / self.interval + 1e-6))

    def load(self, index: int) -> Source:
        if index > self.steps:
            self.simulation.step(index - self.steps)
            self.steps = index
        return self.simulation


class Playback:
    """Gives states by time, with what a style needs, and keeps track of a camera's `subjects`.

    A camera that is only `visiting` them sets no span, and may aim at one that is not yet born.
    """

    def __init__(
        self, source: Any, style: Style, subjects: tuple[int, ...] = (), *, visiting: bool = False
    ) -> None:
        if not (is_run(source) or hasattr(source, "step")):
            raise ScenarioError(f"expected a run or a simulation, not {type(source).__name__}")
        self._frames = _Stored(source) if is_run(source) else _Live(source)
        self._trails, self._color_by, self._subjects = style.trails, style.color_by, subjects
        self._visiting, self._scenario = visiting, source.scenario
        self._wanted = {*_DRAWN, *map_names(style, source.scenario)}
        self.interval = self._frames.interval
        self._held: dict[int, Snapshot] = {}
        self._last_seen: dict[int, Any] = {}
        self._previous: Snapshot | None = None
        self._ends: dict[int, Snapshot] = {}  # the frames to either side, which are sorted only once
        self._live_rolls: Rolls = {}
        self._last_step: int | None = None

    def look_ahead(self, until: float) -> None:
        """Let a simulation be stepped ahead of the pictures as far as this time, which gives it tracks."""
        self._last_step = self._frames.index_at(until)

    def span(self, start: Instant | None, stop: Instant | None) -> tuple[float, float]:
        """Check a span of time; by default all of it or, with a camera's subjects, while all live."""
        frames, scenario = self._frames, self._scenario
        first, end = frames.first, frames.end
        if self._subjects and not self._visiting and isinstance(frames, _Stored) and None in (start, stop):
            lives = [self._lifetime(frames, subject) for subject in self._subjects]
            first, end = max(life[0] for life in lives), min(life[1] for life in lives)
        slack = 0 if clock.is_dated(scenario) else 1e-6 * frames.interval
        start = (
            first
            if start is None
            else clock.moment(scenario, "start", start, low=frames.first - slack, high=frames.last)
        )
        if stop is None and end <= start and isinstance(frames, _Live):
            length, moment = clock.length_text(scenario, end), clock.moment_text(scenario, start)
            raise ScenarioError(f"give stop: the scenario's duration of {length} is over by {moment}")
        if stop is None:
            return start, max(start, end)
        return start, clock.moment(scenario, "stop", stop, low=start, high=frames.last + slack)

    @staticmethod
    def _lifetime(frames: _Stored, subject: int) -> tuple[float, float]:
        first = tables_of(frames.load(0))
        if any(subject in table["id"] for name, table in first.items() if name not in ("animals", "bees")):
            return frames.first, frames.last  # a bush, say
        times = frames.times_of(subject)
        return float(times[0]), min(frames.last, float(times[-1]) + frames.interval + BODY_SECONDS)

    def at(self, time: float) -> tuple[Snapshot, list[Snapshot]]:
        """The state at a time, and earlier ones for its trails."""
        frames = self._frames
        index = frames.index_at(time)
        past = self._trail_indices(time, index)
        state = [self._snapshot(earlier) for earlier in (*past, index)][-1]
        # Even on a stored frame, the next one gives the pace that picks each animal's gait.
        has_next = index + 1 < len(frames.times) if isinstance(frames, _Stored) else time > state.time + 1e-9
        if clock.is_dated(self._scenario):  # how an animal got from one fix to the next is not known
            state = replace(state, time=max(time, state.time))
        elif has_next:
            self._ends = {i: self._ends.get(i) or in_order(self._snapshot(i)) for i in (index, index + 1)}
            state = between(self._ends[index], self._ends[index + 1], max(time, state.time))
        if not clock.is_dated(self._scenario):
            state = replace(state, tracks=self._tracks(state))
        self._previous = state = self._with_subjects(self._with_looks(state))
        oldest = frames.index_at(time - BODY_SECONDS) if isinstance(frames, _Stored) else index
        self._held = {key: held for key, held in self._held.items() if key >= oldest or key in past}
        return state, [self._held[earlier] for earlier in past]

    def _tracks(self, state: Snapshot) -> Tracks | None:
        frames, (start, stop) = self._frames, window(state.time)
        finest, coarsest = _TRACK_INTERVALS
        rows = 2 ** math.ceil(math.log2(1 + len(state.animals) + len(state.tables.get("bees", ()))))
        crowding = rows * 5 / frames.interval / _MOST_TRACKED_ROWS  # a window lasts up to 5 s
        stride = max(1, round(finest / frames.interval), math.ceil(crowding))
        if stride * frames.interval > coarsest:
            return None
        if isinstance(frames, _Stored):
            indices = frames.frames_round(start, stop, stride)
            return Tracks(frames.times[indices], partial(frames.rolls, indices)) if len(indices) > 1 else None
        if self._last_step is None or crowding > 1:  # every step ahead has to be held
            return None
        return self._live_tracks(frames, start, stop, stride, self._last_step)

    def _live_tracks(self, frames: _Live, start: float, stop: float, stride: int, last: int) -> Tracks | None:
        """Of the steps that have been held: a simulation cannot go back."""
        first = frames.index_at(start) // stride * stride
        for index in range(frames.steps + 1, min(frames.index_at(stop) + stride, last) + 1):
            self._snapshot(index)
        rolls = {key: roll for key, roll in self._live_rolls.items() if key[1] >= first}
        for index, held in self._held.items():
            if index >= first and (index % stride == 0 or index == last) and ("animals", index) not in rolls:
                rolls |= {
                    (table, index): _roll(held, table)
                    for table in ("animals", "bees")
                    if table in held.tables
                }
        self._live_rolls, indices = rolls, sorted({index for _, index in rolls})
        times = frames.first + frames.interval * np.array(indices)
        return (
            Tracks(times, lambda table: [rolls[table, index] for index in indices])
            if len(times) > 1
            else None
        )

    def _snapshot(self, index: int) -> Snapshot:
        if index not in self._held:
            source = self._frames.load(index)
            # With a column to colour by that is not there, all are kept, so that the error can list them.
            colored = (self._color_by or "id").removeprefix("bees.")
            known = colored in source.animals or colored in getattr(source, "bees", ())
            held = Snapshot.of(source, columns={*self._wanted, colored} if known else None)
            if known and isinstance(source, Frame) and not clock.is_dated(self._scenario):
                held = _completed(held, source, self._frames.interval)
            self._held[index] = held
        return self._held[index]

    def _trail_indices(self, time: float, index: int) -> list[int]:
        if not self._trails:
            return []
        stride = math.ceil(self._trails / self._frames.interval / MOST_TRAIL_POINTS)
        oldest = self._frames.index_at(time - self._trails) // stride * stride
        return list(range(oldest, index + 1, stride))

    def _last_alive(self, died: NDArray[Any]) -> list[Columns]:
        """Tables that show those who died then, as they last looked."""
        frames = self._frames
        if isinstance(frames, _Stored):
            indices = {frames.index_at(time - 1e-6) for time in died.tolist()}
            return [self._snapshot(index).animals for index in sorted(indices)]
        return [self._previous.carcasses, self._previous.animals] if self._previous else []

    def _with_looks(self, state: Snapshot) -> Snapshot:
        """The dead keep their heading, size and sex while they lie whole. Then those eaten up are gone."""
        carcasses, living = state.tables.get("carcasses"), state.animals
        if not carcasses or "died" not in carcasses:
            return state
        carcasses = carcasses.take((state.time - carcasses["died"] < BODY_SECONDS) | (carcasses["value"] > 0))
        whole = np.flatnonzero(state.time - carcasses["died"] < BODY_SECONDS)
        names = [name for name in _DEFAULT_LOOKS if name in living and name not in carcasses]
        arrays = {name: np.full(len(carcasses), _DEFAULT_LOOKS[name], living[name].dtype) for name in names}
        for known in self._last_alive(carcasses["died"][whole]):
            rows, known_rows = match_rows(carcasses["id"][whole], known["id"])
            for name in arrays.keys() & set(known.columns):
                arrays[name][whole[rows]] = known[name][known_rows]
        carcasses = replace(carcasses.changed(**arrays), names={**living.names, **carcasses.names})
        return replace(state, tables={**state.tables, "carcasses": carcasses})

    def _find_absent(self, frames: _Stored, subject: int, time: float) -> None:
        """Where it was last seen or, for a visit, where it will be born."""
        times = frames.times_of(subject)
        if time > times[0] or self._visiting:
            index = frames.index_at(times[-1] if time > times[0] else times[0])
            later = [index + 1] if time > times[0] and index + 1 < len(frames.times) else []
            seen = (state for state in map(self._snapshot, (*later, index)) if _has_id(state, subject))
            self._last_seen[subject] = locate(next(seen), subject)

    def _with_subjects(self, state: Snapshot) -> Snapshot:
        for subject in self._subjects:
            if _has_id(state, subject):
                self._last_seen[subject] = locate(state, subject)
            elif subject not in self._last_seen and isinstance(self._frames, _Stored):
                self._find_absent(self._frames, subject, state.time)
        return replace(state, last_seen=dict(self._last_seen))


def _roll(source: Source, table: str, *others: Table) -> Roll:
    dead = getattr(source, "carcasses", None) if table == "animals" else None
    return Roll(getattr(source, table), *([dead] if dead else []), *others)


def _eaten_whole(frame: Frame, interval: float) -> dict[str, NDArray[Any]]:
    """The columns of an empty carcass for each animal that has lately been eaten whole."""
    deaths = recording_of(frame).deaths_between(frame.time - max(interval, BODY_SECONDS), frame.time)
    if not deaths:
        return {}
    deaths |= {"died": deaths["time"], "value": np.zeros(len(deaths["id"]))}
    eaten = ~np.isin(deaths["id"], frame.carcasses["id"])
    return {name: values[eaten] for name, values in deaths.items()}


def _completed(held: Snapshot, frame: Frame, interval: float) -> Snapshot:
    """With each animal's maturity, and the carcasses of those that were eaten whole."""
    animals, carcasses = held.animals, held.carcasses
    if eaten := _eaten_whole(frame, interval):
        carcasses = carcasses.changed(
            **{name: np.append(carcasses[name], eaten[name]) for name in carcasses.columns}
        )
    animals = animals.changed(maturity=maturities(frame, animals))
    return replace(held, tables={**held.tables, "animals": animals, "carcasses": carcasses})


def _has_id(state: Source, subject: int) -> bool:
    return any(subject in table["id"] for table in tables_of(state).values())
