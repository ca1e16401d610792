"""A series over replicates, as a line in a band."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from ecosim.plots import axes
from ecosim.scenarios import Scenario, clock

if TYPE_CHECKING:
    import xarray as xr

SPREAD = "the mean, in a band from the 5th to the 95th percentile of the runs"


def band(
    ax: Axes,
    series: "xr.DataArray",
    color: Any,
    *,
    whole: bool = False,
    scenario: Scenario | None = None,
    linestyle: Any = "-",
) -> Line2D:
    """Draw values by replicate and time. Runs that have no values at all are left out.

    With `whole`, it ends where the first run does: a mean of only those that went on would mislead.
    With a wildlife `scenario`, it is drawn over dates.
    """
    (time,) = (name for name in series.dims if name != "replicate")
    runs = pd.DataFrame(series.transpose(time, "replicate").to_numpy(), series[time].to_numpy())
    runs = runs.dropna(axis=1, how="all").dropna(how="any" if whole else "all")
    runs = runs if scenario is None else axes.over_time(scenario, runs)
    if not runs.empty:
        low, high = runs.quantile([0.05, 0.95], axis=1).to_numpy()
        ax.fill_between(runs.index, low, high, color=color, alpha=0.2, linewidth=0)
    return ax.plot(runs.index, runs.mean(axis=1), color=color, linestyle=linestyle)[0]


def missing_runs_note(scenario: Scenario, bands: "Mapping[str, xr.DataArray]") -> str:
    """A note on the place where a mean rests on the smallest share of its runs; empty if none lacks any."""
    places = []
    for name, series in bands.items():
        runs, counts = series.sizes["replicate"], pd.Series(series.count("replicate").to_pandas())
        if len(thin := counts[(counts > 0) & (counts < runs)]):
            moment = clock.moment_text(scenario, scenario.seconds(thin.idxmin()))
            note = f"the runs with a value fall to {thin.min()} of {runs} at {moment}"
            places.append((thin.min() / runs, f"{note} ({name})" if len(bands) > 1 else note))
    return min(places)[1] if places else ""
