"""A source held still, and the states between two of them."""

from collections.abc import Container, Mapping
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.rays.bodies import BORN_MATURITY, Source, Table, pedigree_maturities, tables_of
from ecosim.render.maps import Map, held_by
from ecosim.render.tracks import Tracks

Rows = NDArray[np.intp]

_BLENDED = ("x", "y", "z", "age")


@dataclass(frozen=True)
class Columns:
    """A table of plain arrays, read like a simulation's."""

    arrays: Mapping[str, NDArray[Any]]
    names: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)

    @classmethod
    def of(cls, table: Table, wanted: Container[str] | None = None) -> "Columns":
        """Hold the present values of a table's columns, or of those that are `wanted`."""
        names = [name for name in table.columns if wanted is None or name in wanted]
        return cls(
            {name: table[name] for name in names},
            {name: tuple(table.labels(name)) for name in names},
            {name: table.unit(name) for name in names},
        )

    def __len__(self) -> int:
        return len(self.arrays["id"])

    def __getitem__(self, name: str) -> NDArray[Any]:
        return self.arrays[name]

    def __contains__(self, name: str) -> bool:
        return name in self.arrays

    @property
    def columns(self) -> tuple[str, ...]:
        """The names of the columns."""
        return tuple(self.arrays)

    def labels(self, name: str) -> tuple[str, ...]:
        """What a column's codes stand for; empty if it holds plain numbers."""
        return self.names.get(name, ())

    def unit(self, name: str) -> str:
        """A column's unit."""
        return self.units.get(name, "")

    def take(self, rows: NDArray[Any]) -> "Columns":
        """Only these rows."""
        return replace(self, arrays={name: values[rows] for name, values in self.arrays.items()})

    def changed(self, **arrays: NDArray[Any]) -> "Columns":
        """With these columns replaced or added."""
        return replace(self, arrays={**self.arrays, **arrays})


@dataclass(frozen=True)
class Snapshot:
    """What the renderer reads from a simulation or a frame, unchanged by later steps."""

    time: float
    terrain: Any
    scenario: Any
    tables: Mapping[str, Columns]
    counted: Mapping[str, int]
    totalled: Mapping[str, int]
    counted_at: float  # between two frames, the counts are the earlier one's
    last_seen: Mapping[int, Any] = field(default_factory=dict)  # where a camera's lost subjects were
    held: Mapping[str, Map] = field(default_factory=dict)  # layers, forage and drivers
    tracks: Tracks | None = field(default=None, repr=False)  # of the seconds before and after
    stances: Mapping[str, NDArray[np.void]] = field(default_factory=dict, repr=False)  # es_stance, by table
    clock: float | None = None  # the seconds that wings and dances go by in slow motion; by default `time`

    @classmethod
    def of(cls, source: Source, *, columns: Container[str] | None = None) -> "Snapshot":
        """Hold the present state of a simulation or a frame: all of it, or only some `columns`."""
        tables = {name: Columns.of(table, columns) for name, table in tables_of(source).items()}
        if columns is None and (born := pedigree_maturities(source, source.animals)) is not None:
            tables["animals"] = tables["animals"].changed(**{BORN_MATURITY: born})
        time = float(source.time)
        counts, held = (source.counts(), source.totals(), time), held_by(source, columns)
        return cls(time, source.terrain, source.scenario, tables, *counts, held=held)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """A pickle from the first release has neither of these."""
        vars(self).update({"held": {}, "stances": {}} | state)

    def __getattr__(self, name: str) -> Columns:
        if name != "tables" and name in self.tables:
            return self.tables[name]
        raise AttributeError(name)

    def counts(self) -> Mapping[str, int]:
        """The number of each species."""
        return self.counted

    def totals(self) -> Mapping[str, int]:
        """Births, deaths, matings and kills so far."""
        return self.totalled


def match_rows(ids: NDArray[np.int64], others: NDArray[np.int64]) -> tuple[Rows, Rows]:
    """The rows of both arrays that hold the same ids, in order of id."""
    _, rows, other_rows = np.intersect1d(ids, others, assume_unique=True, return_indices=True)
    return rows, other_rows


def _moved(table: Columns, goals: list[Columns], start: float, end: float, time: float) -> Columns:
    """Each row on its way to the row of the same id in a later table, or to its carcass."""
    arrays = {name: table[name].astype(np.float32) for name in _BLENDED if name in table}
    has_heading = "heading_x" in table and "heading_y" in table
    bearing = (
        np.arctan2(table["heading_y"], table["heading_x"]) if has_heading else np.full(len(table), np.nan)
    )
    pace = table["pace"].copy() if "pace" in table else np.zeros(len(table), np.float32)
    for goal in goals:
        rows, later = match_rows(table["id"], goal["id"])
        seconds = np.maximum(goal["died"][later] - start, 1e-6) if "died" in goal else end - start
        share = np.minimum((time - start) / seconds, 1)
        east, north = goal["x"][later] - table["x"][rows], goal["y"][later] - table["y"][rows]
        pace[rows] = np.hypot(east, north) / seconds
        for name in arrays.keys() & set(goal.columns):
            arrays[name][rows] += share * (goal[name][later] - table[name][rows])
        if not has_heading:
            bearing[rows] = np.where(pace[rows] > 0, np.arctan2(north, east), np.nan)
        elif "heading_x" in goal:
            turn = np.arctan2(goal["heading_y"][later], goal["heading_x"][later]) - bearing[rows]
            bearing[rows] += share * ((turn + np.pi) % (2 * np.pi) - np.pi)
    bearing = np.where(np.isnan(bearing), table["id"], bearing)  # any fixed direction
    return table.changed(**arrays, pace=pace, heading_x=np.cos(bearing), heading_y=np.sin(bearing))


def _with_deaths(tables: dict[str, Columns], later: Columns, time: float) -> None:
    """Replace the animals that have died by now with their carcasses."""
    animals, carcasses = tables["animals"], tables["carcasses"]
    fallen = later.take((later["died"] <= time) & np.isin(later["id"], animals["id"]))
    tables["animals"] = animals.take(~np.isin(animals["id"], fallen["id"]))
    joined = {name: np.concatenate([carcasses[name], fallen[name]]) for name in carcasses.columns}
    tables["carcasses"] = carcasses.changed(**joined)


def in_order(state: Snapshot) -> Snapshot:
    """With the animals by id, or dots would swap places whenever the simulation sorts its rows."""
    ids = state.animals["id"]
    if (ids[:-1] < ids[1:]).all():
        return state
    return replace(state, tables={**state.tables, "animals": state.animals.take(np.argsort(ids))})


def between(before: Snapshot, after: Snapshot, time: float) -> Snapshot:
    """Positions, headings and ages are interpolated by id; all else is as it was `before`."""
    before, after = in_order(before), in_order(after)
    tables, carcasses = dict(before.tables), after.tables.get("carcasses")
    for name in tables.keys() & {"animals", "bees"}:
        goals = [after.tables[name]] + ([carcasses] if carcasses and name == "animals" else [])
        tables[name] = _moved(tables[name], goals, before.time, after.time, time)
    if carcasses and "died" in carcasses:
        _with_deaths(tables, carcasses, time)
    return replace(before, time=time, tables=tables)
