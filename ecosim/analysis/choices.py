"""Checks on the names and times that an analysis is asked for."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from ecosim._base.errors import ScenarioError, UnknownNameError, brief, suggest
from ecosim._base.units import Instant
from ecosim.runs.recording import recording_of
from ecosim.scenarios import clock

if TYPE_CHECKING:
    from ecosim.runs.run import Run


def known_name(what: str, name: object, known: Iterable[str]) -> str:
    """Return `name` if it is one of `known`."""
    names = list(known)
    if not isinstance(name, str) or name not in names:
        raise UnknownNameError(f"unknown {what} {brief(name)}; {suggest(name, names)}")
    return name


def known_names(what: str, names: str | Iterable[str], known: Iterable[str]) -> list[str]:
    """One known name or several, as a list."""
    choices = list(known)
    several = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    return [known_name(what, name, choices) for name in several]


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
