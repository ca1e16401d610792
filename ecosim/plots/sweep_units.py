"""The times in the plots of a wildlife sweep, whose tables hold them in seconds."""

from typing import TYPE_CHECKING

import pandas as pd

from ecosim._base.units import DAY, YEAR
from ecosim.plots.axes import with_unit
from ecosim.scenarios import clock
from ecosim.scenarios.reference import unit_of_key

if TYPE_CHECKING:
    from ecosim.sweeps.results import Sweep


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


def shown_label(results: "Sweep", column: str, usual: str) -> str:
    """`usual` is the label of a column that keeps its unit."""
    return with_unit(column, unit[0]) if (unit := _unit(results, column)) else usual


def start_note(results: "Sweep") -> str:
    """Points that begin on different dates share one axis of time."""
    if not clock.is_dated(results.scenario) or "start" not in results.parameters:
        return ""
    return f"dates count from {clock.moment_text(results.scenario, 0)}, though each point has its own start"
