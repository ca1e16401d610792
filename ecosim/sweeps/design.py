"""The points of a sweep."""

import itertools
import json
import math
import os
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np

from ecosim._base.errors import ScenarioError, brief, shortened
from ecosim._base.limits import MOST_LEVELS, TOO_DEEP, check_size
from ecosim.scenarios import Scenario
from ecosim.scenarios.formulas import FILE_KEYS
from ecosim.scenarios.loader import anchored
from ecosim.scenarios.reference import key_unit
from ecosim.sweeps.design_csv import read_csv

MOST_RUNS = 100_000_000
_MOST_GRID_KEYS = 60  # each is a dimension, beside a measure's own, and a NumPy array can have 64


def chooses_source(key: str) -> bool:
    """Whether a key has a say in what is read from a file."""
    table, _, own, *_ = (*key.split("."), "", "")
    if table == "world":
        return key in ("world", "world.elevation", "world.ground", "world.band", "world.variable")
    if table == "species":
        return key.split(".")[2:] in (["genome"], ["genome", "founders"], ["genome", "chromosome_names"])
    return table in ("layers", "drivers") and own in (
        "",
        *FILE_KEYS,
        "band",
        "variable",
        "layer",
        "attribute",
        "classes",
    )


@dataclass(frozen=True)
class Design:
    """Values by scenario key: the rows of a table, or a grid, in which the last key changes fastest."""

    values: dict[str, list[Any]]
    grid: bool
    folder: str = field(default_factory=os.getcwd)
    """What the names of files are relative to."""
    source: str = ""
    lines: Sequence[int] = ()
    """The CSV file that it came from, and the line of each point."""

    @property
    def shape(self) -> tuple[int, ...]:
        lengths = tuple(len(values) for values in self.values.values())
        return lengths if self.grid else lengths[:1]

    def __len__(self) -> int:
        return math.prod(self.shape)

    @property
    def changes_world(self) -> bool:
        return any(key.partition(".")[0] == "world" for key in self.values)

    @property
    def changes_sources(self) -> bool:
        """Whether its points may read other files, or other parts of them, than the scenario does."""
        return any(map(chooses_source, self.values))

    def positions(self, points: Any) -> dict[str, Any]:
        """For a point's number, or an array of them: its place among the values of each key."""
        if not self.grid or not self.values:
            return dict.fromkeys(self.values, points)
        return dict(zip(self.values, np.unravel_index(points, self.shape), strict=True))

    def point(self, number: int) -> dict[str, Any]:
        return {key: self.values[key][place] for key, place in self.positions(number).items()}

    def changes(self, number: int) -> dict[str, Any]:
        """A point, with paths that hold in any working folder, and units where a key needs them."""
        return {key: _written(key, self.anchored(key, value)) for key, value in self.point(number).items()}

    def anchored(self, key: str, value: Any) -> Any:
        return anchored(key, value, Path(self.folder))

    def origin(self, number: int) -> str:
        """Where a user finds a point."""
        if self.source:
            return f"{self.source}, line {self.lines[number]}"
        values = ", ".join(f"{key} = {brief(value)}" for key, value in self.point(number).items())
        return f"point {number} ({values})" if values else "the scenario"


def _written(key: str, value: Any) -> Any:
    return unit.written(value) if (unit := key_unit(key)) else value


def as_number(key: str, value: Any, *, allow_bare: bool = False) -> Any:
    """With quantities as numbers in the key's unit, which can be plotted and compared."""
    if not (unit := key_unit(key)):
        return value
    try:
        return unit.read(unit.written(value) if allow_bare else value)
    except ScenarioError as error:
        raise ScenarioError(f"{shortened(key)}: {error}") from None


def _with_numbers(table: Design) -> Design:
    for key in filter(key_unit, table.values):
        for number, value in enumerate(values := table.values[key]):
            try:
                values[number] = as_number(key, value)
            except ScenarioError as error:
                raise ScenarioError(f"{table.origin(number)}: {error}") from None
    return table


def make_design(source: Any, scenario: Scenario) -> Design:
    """From a dict of lists (a grid); a DataFrame, a list of dicts or a CSV file (a table); or None."""
    if isinstance(source, Design):
        return source
    if source is None or isinstance(source, Mapping):
        return _grid(source or {})
    if isinstance(source, str | os.PathLike):
        path = Path(source).expanduser()
        values, lines = read_csv(path, scenario)
        _refuse_overlaps(list(values))
        folder = str(path.absolute().parent)
        return _with_numbers(Design(values, grid=False, folder=folder, source=str(path), lines=lines))
    columns = _distinct(_columns(source))
    if not any(columns.values()):
        raise ScenarioError("the design has no points")
    return _with_numbers(Design({key: plain(key, values) for key, values in columns.items()}, grid=False))


def _grid(source: Mapping[Any, Any]) -> Design:
    if len(pairs := dotted(source)) > _MOST_GRID_KEYS:
        raise ScenarioError(
            f"a grid can have {_MOST_GRID_KEYS} keys at most, not {len(pairs):,}; use a table"
        )
    axes = {key: _ordered(key, values) for key, values in _distinct(pairs).items()}
    if (points := math.prod(map(_length, axes.values()))) > MOST_RUNS:
        raise ScenarioError(
            f"the grid has {brief(points)} points, and a sweep can have {MOST_RUNS:,} runs at most"
        )
    return Design({key: _axis(key, list(values)) for key, values in axes.items()}, grid=True)


def _length(values: Collection[Any]) -> int:
    """A range can be too long for `len`."""
    return (values[-1] - values[0]) // values.step + 1 if isinstance(values, range) else len(values)


def _columns(table: Any) -> list[tuple[Any, Any]]:
    if hasattr(table, "columns") and hasattr(table, "items"):
        return [(key, column.tolist()) for key, column in table.items()]
    if not isinstance(table, list | tuple) or not all(isinstance(row, Mapping) for row in table):
        raise ScenarioError(
            "a design is a dict of lists, a DataFrame, a list of dicts or a CSV file, not"
            f" {type(table).__name__}; name an array's columns with pandas.DataFrame(array, columns=keys)"
        )
    for number, row in enumerate(table):
        if row.keys() != table[0].keys():
            raise ScenarioError(f"point {number} has the keys {list(row)}, and point 0 {list(table[0])}")
    return [(key, [row[key] for row in table]) for key in (table[0] if table else ())]


def dotted(grid: Mapping[Any, Any], prefix: str = "", whole: Container[str] = ()) -> list[tuple[Any, Any]]:
    """The pairs of a dotted key and its value, from nested dicts.

    TOML reads an unquoted dotted key as nested tables. The value of a key in `whole` stays a table.
    """
    if prefix.count(".") > MOST_LEVELS:
        raise ScenarioError(f"the grid {TOO_DEEP}")
    pairs: list[tuple[Any, Any]] = []
    for key, values in grid.items():
        name = f"{prefix}{key}"
        nested = isinstance(values, Mapping) and values and name not in whole
        pairs += dotted(values, f"{name}.", whole) if nested else [(name, values)]
    return pairs


def _distinct(pairs: list[tuple[Any, Any]]) -> dict[str, Any]:
    keys = [key for key, _ in pairs]
    for key in keys:
        if not isinstance(key, str):
            raise ScenarioError(f"the design's columns must be named by scenario keys, not {brief(key)}")
        if keys.count(key) > 1:
            raise ScenarioError(f"the design has {key} twice")
    _refuse_overlaps(keys)
    return dict(pairs)


def _refuse_overlaps(keys: list[str]) -> None:
    """One would overwrite the other, and leave a run labelled with a value that it never had."""
    for outer, inner in itertools.pairwise(sorted(keys, key=lambda key: key.split("."))):
        if inner.startswith(f"{outer}."):
            raise ScenarioError(f"the design has both {outer} and {inner}, which is part of it; keep one")


def _ordered(key: str, values: Any) -> Collection[Any]:
    """The values of an axis, which need not be in memory yet."""
    ordered = isinstance(values, Iterable) and not isinstance(values, str | bytes | Mapping | set | frozenset)
    if ordered and getattr(values, "ndim", None) != 0:
        counted = values if isinstance(values, Collection) else list(values)
        if any(True for _ in counted):
            return counted
    raise ScenarioError(f"{shortened(key)}: a grid needs a list of values, not {brief(values)}")


def _axis(key: str, values: list[Any]) -> list[Any]:
    listed = [as_number(key, value) for value in plain(key, values)]
    seen = set()
    for value in listed:
        if (name := label(value)) in seen:
            raise ScenarioError(
                f"{key}: the grid has {shortened(str(name))} twice; to repeat a point, use replicates"
            )
        seen.add(name)
    return listed


def plain(key: str, values: list[Any]) -> Any:
    """The values of a key as plain JSON data, which is how they come back from the manifest."""

    def convert(value: Any) -> Any:
        if isinstance(value, date | np.datetime64):
            return str(value).replace(" ", "T")
        if isinstance(value, np.ndarray | np.generic):
            return value.tolist()
        if isinstance(value, os.PathLike | range):
            return list(value) if isinstance(value, range) else os.fspath(value)
        raise ScenarioError(f"{key}: {brief(value)} cannot be a scenario's value")

    for value in values:
        if not isinstance(value, float | str):
            check_size({key: value})
    try:
        return json.loads(json.dumps(values, default=convert))
    except (TypeError, RecursionError) as error:  # a table's key that is no text; a map that is too deep
        raise ScenarioError(f"{shortened(key)}: cannot be a scenario's value: {error}") from None


def label(value: Any) -> Any:
    """A value as it stands on an axis: numbers and text as they are, anything else as JSON."""
    return value if isinstance(value, int | float | str) else json.dumps(value, ensure_ascii=False)
