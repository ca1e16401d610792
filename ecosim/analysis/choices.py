"""Checks on the names and times that an analysis is asked for."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, UnknownNameError, brief, suggest
from ecosim._base.units import Instant
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock

if TYPE_CHECKING:
    from ecosim.runs.run import Run

TIME_TOLERANCE = 1e-6  # s; far below a step, and above the rounding of times


def several(values: Any) -> list[Any]:
    """One value or several, as a list."""
    if getattr(values, "ndim", None) == 0:
        values = np.atleast_1d(values)
    return list(values) if isinstance(values, Iterable) and not isinstance(values, str) else [values]


def known_name(what: str, name: object, known: Iterable[str]) -> str:
    """Return `name` if it is one of `known`."""
    names = list(known)
    if not isinstance(name, str) or name not in names:
        raise UnknownNameError(f"unknown {what} {brief(name)}; {suggest(name, names)}")
    return name


def known_names(what: str, names: str | Iterable[str], known: Iterable[str]) -> list[str]:
    """One known name or several, as a list."""
    choices = list(known)
    return [known_name(what, name, choices) for name in several(names)]


def time_span(run: "Run") -> tuple[float, float]:
    """The first and last second of a run, from whichever samples it has."""
    record = run.record
    if not (groups := [group for group in ("counts", "frames", "genes") if getattr(record, group)]):
        raise ScenarioError("this run does not say when it ended: record counts, frames or genes")
    if not len(times := recording_of(run).store_with(groups[0]).read(f"{groups[0]}/time")):
        raise ScenarioError("this run has no samples yet")
    return float(times[0]), float(times[-1])


def chosen_span(run: "Run", start: Instant | None, stop: Instant | None) -> tuple[float, float]:
    """The seconds of a stretch of a run, from times or dates; by default all of it."""
    first, last = time_span(run)
    begin = first if start is None else clock.moment(run.scenario, "start", start, low=first, high=last)
    return begin, last if stop is None else clock.moment(run.scenario, "stop", stop, low=begin, high=last)


def is_between(times: NDArray[Any], first: float, last: float) -> NDArray[np.bool_]:
    """Both ends count."""
    return np.asarray((times >= first - TIME_TOLERANCE) & (times <= last + TIME_TOLERANCE))


def frames_between(run: "Run", first: float, last: float) -> NDArray[np.intp]:
    """The numbers of the frames from one second to another, of which there must be some."""
    times = run.frame_times
    if not len(frames := np.flatnonzero(is_between(times, first, last))):
        span = f"; they run from {clock.span_text(run.scenario, times[0], times[-1])}" if len(times) else ""
        raise ScenarioError(f"this run has no frame in that time{span}")
    return frames
