"""The state of a stored run or a live simulation at any time, for times that only go forward."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, UnknownNameError
from ecosim._base.units import Instant
from ecosim.rays.bodies import BODY_SECONDS, Source, maturities, tables_of
from ecosim.render import rolls
from ecosim.render.camera import locate
from ecosim.render.snapshot import Columns, Snapshot, between, in_order, match_rows
from ecosim.render.style import Style, map_names
from ecosim.render.tracks import Tracks
from ecosim.runs.frame import Frame
from ecosim.scenarios import clock

MOST_TRAIL_POINTS = 60
_DEFAULT_LOOKS = {"heading_x": 0, "heading_y": 0, "age": np.inf, "maturity": 1, "sex": 0}  # where not known


_DRAWN = (
    *("id", "species", "state", "x", "y", "z", "pace", *_DEFAULT_LOOKS),
    *("pregnant", "hunger", "thirst", "stamina", "berries", "value", "died", "dusting"),
    *("mass", "condition", "breeder", "group", "home_x", "home_y"),
    *("hive", "nectar", "pollen", "patch_x", "patch_y", "trips", "dances"),
)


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
        self.interval = rolls.usual_interval(self.times)

    def index_at(self, time: float) -> int:
        return max(0, int(np.searchsorted(self.times, time + 1e-9, side="right")) - 1)

    def load(self, index: int) -> Source:
        return self.run.frame(index=index)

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
        self._ahead: rolls.LiveTracks | None = None

    def look_ahead(self, until: float) -> None:
        """Let a simulation be stepped ahead of the pictures as far as this time, which gives it tracks."""
        self._ahead = rolls.LiveTracks(self._frames.first, self.interval, self._frames.index_at(until))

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
        state = replace(state, tracks=self._tracks(state))
        self._previous = state = self._with_subjects(self._with_looks(state))
        oldest = frames.index_at(time - BODY_SECONDS) if isinstance(frames, _Stored) else index
        self._held = {key: held for key, held in self._held.items() if key >= oldest or key in past}
        return state, [self._held[earlier] for earlier in past]

    def _tracks(self, state: Snapshot) -> Tracks | None:
        frames = self._frames
        if isinstance(frames, _Stored):
            return rolls.stored_tracks(frames.run, frames.times, frames.load, state)
        if self._ahead is None:
            return None
        steps = self._ahead.wanted(state)
        for step in range(frames.steps + 1, steps.stop):
            self._snapshot(step)
        return self._ahead.tracks(steps, self._held)

    def _snapshot(self, index: int) -> Snapshot:
        if index not in self._held:
            source = self._frames.load(index)
            # With a column to colour by that is not there, all are kept, so that the error can list them.
            colored = (self._color_by or "id").removeprefix("bees.")
            known = colored in source.animals or colored in getattr(source, "bees", ())
            held = Snapshot.of(source, columns={*self._wanted, colored} if known else None)
            if known and not clock.is_dated(self._scenario):
                if isinstance(source, Frame):
                    held = _completed(held, source, self._frames.interval)
                elif isinstance(self._frames, _Live) and index - 1 in self._held:
                    held = _with_vanished(held, self._held[index - 1])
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


def _with_vanished(held: Snapshot, before: Snapshot) -> Snapshot:
    """With an empty carcass for each that has lately been eaten whole, of which a simulation has no trace."""
    carcasses, earlier = held.carcasses, before.carcasses
    parts = [carcasses, earlier.take((earlier["value"] == 0) & (held.time - earlier["died"] < BODY_SECONDS))]
    if kills := held.totalled["kills"] - before.totalled["kills"]:
        gone = before.animals.take(
            ~np.isin(before.animals["id"], np.append(held.animals["id"], carcasses["id"]))
        )
        if len(gone) <= kills:  # or else some were removed, and nothing tells which
            moved = {
                axis: gone[axis] + gone[f"heading_{axis}"] * gone["pace"] * (held.time - before.time)
                for axis in "xy"
            }
            parts.append(gone.changed(**moved, died=np.full(len(gone), held.time), value=np.zeros(len(gone))))
    joined = {name: np.concatenate([part[name] for part in parts]) for name in carcasses.columns}
    return replace(held, tables={**held.tables, "carcasses": carcasses.changed(**joined)})


def _completed(held: Snapshot, frame: Frame, interval: float) -> Snapshot:
    """With each animal's maturity, and the carcasses of those that were eaten whole."""
    animals, carcasses = held.animals, held.carcasses
    if eaten := rolls.eaten_whole(frame, interval):
        carcasses = carcasses.changed(
            **{name: np.append(carcasses[name], eaten[name]) for name in carcasses.columns}
        )
    animals = animals.changed(maturity=maturities(frame, animals))
    return replace(held, tables={**held.tables, "animals": animals, "carcasses": carcasses})


def _has_id(state: Source, subject: int) -> bool:
    return any(subject in table["id"] for table in tables_of(state).values())
