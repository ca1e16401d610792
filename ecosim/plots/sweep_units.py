"""The units and bounds in which a sweep's columns are shown. Its tables hold all times in seconds."""

import math
from typing import TYPE_CHECKING

import pandas as pd

from ecosim._base.units import DAY, YEAR
from ecosim.scenarios import clock
from ecosim.scenarios.reference import unit_of_key

if TYPE_CHECKING:
    from ecosim.sweeps.results import Sweep

_NEVER_NEGATIVE = ("final_population", "births", "deaths", "named_deaths", "end_time", "extinction_time")


def _unit(results: "Sweep", column: str) -> tuple[str, float] | None:
    """Its name and its seconds, if the column is shown in another unit than it has."""
    if not clock.is_dated(results.scenario):
        return None
    if column in results.parameters:
        is_time = unit_of_key(column) == "s" and results.design[column].dtype.kind in "iuf"
        return ("days", DAY) if is_time else None
    return ("years", YEAR) if column.partition(".")[0] in ("end_time", "extinction_time") else None


def in_shown_units(results: "Sweep", table: pd.DataFrame) -> pd.DataFrame:
    units = {name: _unit(results, name) for name in table.columns}
    return table.assign(**{name: table[name] / unit[1] for name, unit in units.items() if unit})


def shown_unit(results: "Sweep", column: str) -> str:
    """Empty for a column that keeps its own."""
    return unit[0] if (unit := _unit(results, column)) else ""


def as_shown(results: "Sweep", table: pd.DataFrame) -> pd.DataFrame:
    """For a reader: a column that changes its unit is rounded, and names the unit."""
    units = {name: unit for name in table.columns if (unit := shown_unit(results, name))}
    shown = in_shown_units(results, table)
    shown = shown.assign(**{name: shown[name].map("{:.6g}".format) for name in units})
    return shown.rename(columns={name: f"{name} ({unit})" for name, unit in units.items()})


def lowest_value(results: "Sweep", column: str) -> float:
    """0 for the counts and times that every sweep measures. Of a user's own measure nothing is known."""
    group = column.partition(".")[0]
    return 0 if group in _NEVER_NEGATIVE and group not in results.contents.own_measures() else -math.inf


def start_note(results: "Sweep") -> str:
    """Points that begin on different dates share one axis of time."""
    if not clock.is_dated(results.scenario) or "start" not in results.parameters:
        return ""
    return f"dates count from {clock.moment_text(results.scenario, 0)}, though each point has its own start"
