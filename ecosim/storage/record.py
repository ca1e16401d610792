"""What a run records."""

from collections.abc import Sequence
from dataclasses import dataclass

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim.tables.codes import EVENT_KINDS

FRAME_KEYS = ("id", "species", "x", "y")
INTERVALS = ("counts", "frames", "genes", "layers")


def _names(argument: str, names: Sequence[str] | None) -> tuple[str, ...]:
    try:
        listed = (names,) if isinstance(names, str) else () if names is None else tuple(names)
    except TypeError:
        listed = None
    if listed is None or not all(isinstance(name, str) for name in listed):
        raise ScenarioError(f"Record.{argument} must be a list of names, not {brief(names)}")
    return listed


@dataclass(frozen=True, kw_only=True)
class Record:
    """What to record. Intervals are simulated seconds or quantities, rounded to whole steps; None is off.

    Samples fall on multiples of their interval, and on the first and last step of the run.
    """

    counts: float | None = 1.0
    """Populations, births, deaths, states and food."""
    frames: float | None = 1.0
    """Every animal, bush, carrot, carcass, bee, hive and flower: the trajectories."""
    genes: float | None = 10.0
    """Mean, deviation and extremes of each gene."""
    columns: Sequence[str] = ("state", "sex", "age", "hunger", "thirst", "pregnant", "heading_x", "heading_y")
    """Of the animals in frames, besides id, species, x and y; "all" for every one."""
    events: Sequence[str] | None = ("birth", "death", "mating")
    """Any of these, "feeding", "growth" and "decay"; or "all"."""
    pedigree: bool = True
    """Each animal's parents, genes, birth and death."""
    trips: bool = True
    """Each bee's trips and dances. Colonies and pollination go with `counts`."""
    layers: float | None = None
    """Layers that can change. Even with None, they are recorded at the run's start and end."""

    def __post_init__(self) -> None:
        for name in INTERVALS:
            seconds = arguments.in_unit(f"Record.{name}", getattr(self, name), "s")
            object.__setattr__(self, name, seconds)
            if seconds is not None and arguments.number(f"Record.{name}", seconds) == 0:
                raise ScenarioError(f"Record.{name} must be more than 0 seconds, or None for off")
        object.__setattr__(self, "columns", _names("columns", self.columns))
        events = _names("events", self.events)
        object.__setattr__(self, "events", EVENT_KINDS if events == ("all",) else events)
        for kind in self.events or ():
            if kind not in EVENT_KINDS:
                raise ScenarioError(
                    f"Record.events: unknown kind {brief(kind)}; {suggest(kind, EVENT_KINDS)}"
                )
