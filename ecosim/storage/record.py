"""What a run records."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim._base.units import DAY, YEAR
from ecosim.scenarios import Scenario
from ecosim.tables.codes import EVENT_KINDS

FRAME_KEYS = ("id", "species", "x", "y")
INTERVALS = ("counts", "frames", "genes", "layers", "genotypes")
_WILDLIFE_COLUMNS = (
    *("sex", "age", "mass", "group", "condition", "pregnant", "breeder", "settled"),
    *("home_x", "home_y", "heading_x", "heading_y"),
)
_WILDLIFE_EVENTS = ("birth", "death", "mating", "leaving", "joining", "settling")
_WILDLIFE_INTERVALS = {"counts": 7 * DAY, "frames": YEAR / 12, "genes": YEAR / 12}


class _UnsetInterval(float):
    """A default, which reads as the thesis model's, but can be told from the same number given by hand."""


class _UnsetNames(tuple[str, ...]):
    """As `_UnsetInterval`, for a list of names."""


# Stored records list these, so a kind that the thesis model never has must not join them.
_ALL_EVENTS = _UnsetNames(("feeding", "mating", "death", "birth", "growth", "decay"))


def _names(argument: str, names: Sequence[str] | None) -> tuple[str, ...]:
    if isinstance(names, _UnsetNames):
        return names
    try:
        listed = (names,) if isinstance(names, str) else () if names is None else tuple(names)
    except TypeError:
        listed = None
    if listed is None or not all(isinstance(name, str) for name in listed):
        raise ScenarioError(f"Record.{argument} must be a list of names, not {brief(names)}")
    return listed


@dataclass(frozen=True, kw_only=True)
class Record:
    """What a run records, and how often.

    Intervals are simulated seconds or quantities, rounded to whole steps, and None switches one off. Samples
    fall on multiples of their interval, and on the first and last step of the run.

    The defaults shown are the thesis model's. What is left unset in a wildlife run suits that model: counts
    are weekly, frames and genes are monthly, and the columns and events are its own. In such a run, an
    interval of whole years keeps to the date of the scenario's start. `run.record` has what was used.

    Attributes:
        counts: The interval of populations, births, deaths, states and food, and of colonies and pollination.
        frames: The interval of frames. A frame holds every animal, bush, carrot, carcass, bee, hive, flower
            and patch of forage, so tracks and videos are made from frames.
        genes: The interval of the mean, the standard deviation and the extremes of each gene.
        columns: The animals' columns in frames, besides id, species, x and y. "all" stands for every one.
        events: The kinds of event to record, of "birth", "death", "mating", "feeding", "growth", "decay",
            "leaving", "joining" and "settling". "all" stands for every one.
        pedigree: Whether to record each animal's parents, genes, birth and death.
        trips: Whether to record each bee's trips and dances.
        layers: The interval of the layers that can change. Even with None, they are recorded at the run's
            start and end.
        genotypes: The interval of the alleles and the place of each animal with a genome. Even with None,
            they are recorded at the run's start and end.
        compress: Whether to compress the run's file, to about half, once the run has ended. Any HDF5 reader
            opens it as before.
    """

    counts: float | None = _UnsetInterval(1)
    frames: float | None = _UnsetInterval(1)
    genes: float | None = _UnsetInterval(10)
    columns: Sequence[str] = _UnsetNames(
        ("state", "sex", "age", "hunger", "thirst", "pregnant", "heading_x", "heading_y")
    )
    events: Sequence[str] | None = _UnsetNames(("birth", "death", "mating"))
    pedigree: bool = True
    trips: bool = True
    layers: float | None = None
    genotypes: float | None = None
    compress: bool = False

    def __post_init__(self) -> None:
        for name in INTERVALS:
            seconds = arguments.in_unit(f"Record.{name}", getattr(self, name), "s")
            object.__setattr__(self, name, seconds)
            if seconds is not None and arguments.number(f"Record.{name}", seconds) == 0:
                raise ScenarioError(f"Record.{name} must be more than 0 seconds, or None for off")
        if self.compress not in (True, False):
            raise ScenarioError(f"Record.compress must be True or False, not {brief(self.compress)}")
        object.__setattr__(self, "columns", _names("columns", self.columns))
        events = _names("events", self.events)
        object.__setattr__(self, "events", _ALL_EVENTS if events == ("all",) else events)
        for kind in self.events or ():
            if kind not in EVENT_KINDS:
                raise ScenarioError(
                    f"Record.events: unknown kind {brief(kind)}; {suggest(kind, EVENT_KINDS)}"
                )


def _unset(record: Record) -> dict[str, Any]:
    return {
        name: value for name, value in vars(record).items() if isinstance(value, _UnsetInterval | _UnsetNames)
    }


def as_given(record: Record) -> Record:
    """With the thesis model's values where it is unset, as if they had been given."""
    plain: dict[str, Any] = {
        name: tuple(value) if isinstance(value, tuple) else float(value)
        for name, value in _unset(record).items()
    }
    return replace(record, **plain) if plain else record


def stored_fields(record: Record) -> dict[str, Any]:
    """Without the newer fields while they are unset, so that they change the identity of no sweep."""
    unset = (("genotypes", None), ("compress", False))
    return {name: value for name, value in vars(record).items() if (name, value) not in unset}


def usual_columns(scenario: Scenario) -> Sequence[str]:
    """What a frame holds of the animals where `Record.columns` is unset."""
    return Record.columns if scenario.model == "thesis" else _WILDLIFE_COLUMNS


def resolved(record: Record | None, scenario: Scenario) -> Record:
    """With values that suit a scenario where it is unset."""
    record = record or Record()
    if scenario.model == "thesis" or not _unset(record):
        return as_given(record)
    usual: dict[str, Any] = {
        name: max(1, round(seconds / scenario.dt)) * scenario.dt
        for name, seconds in _WILDLIFE_INTERVALS.items()
    }
    usual |= {
        "columns": usual_columns(scenario),
        "events": _WILDLIFE_EVENTS + ("feeding",) * (record.events == _ALL_EVENTS),
    }
    return as_given(replace(record, **{name: usual[name] for name in _unset(record).keys() & usual}))
