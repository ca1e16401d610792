"""Gathered measures as pandas and xarray objects."""

import itertools
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim.sweeps.design import Design, label
from ecosim.sweeps.gathering import LABELS, Gathered
from ecosim.sweeps.plan import Plan

if TYPE_CHECKING:
    import xarray as xr

_UNITS = dict.fromkeys(("time", "gene_time", "end_time", "extinction_time"), "s")


def parameter_labels(design: Design) -> dict[str, NDArray[Any]]:
    """The values of each key. The key `species` gets a prefix, since an axis has that name."""
    return {
        f"scenario.{key}" if key in LABELS else key: pd.Series([label(value) for value in values]).to_numpy()
        for key, values in design.values.items()
    }


def points_table(design: Design) -> pd.DataFrame:
    places = design.positions(np.arange(len(design))).values()
    labels = parameter_labels(design).items()
    columns = {key: values[at] for (key, values), at in zip(labels, places, strict=True)}
    return pd.DataFrame(columns, pd.RangeIndex(len(design), name="point"))


def _seeds(plan: Plan) -> NDArray[np.int64]:
    return np.array([plan.seed_of(replicate) for replicate in range(plan.replicates)], np.int64)


def _runs_table(plan: Plan) -> pd.DataFrame:
    point, replicate = np.divmod(np.arange(len(plan)), plan.replicates)
    runs = pd.DataFrame({"point": point, "replicate": replicate, "seed": _seeds(plan)[replicate]})
    return runs.join(points_table(plan.design), on="point")


def wide_table(plan: Plan, gathered: Gathered) -> pd.DataFrame:
    """A row a run, and a column for each element of each measure."""
    columns = {}
    for name, values in gathered.values.items():
        elements = itertools.product(*(gathered.axes[axis] for axis in gathered.dimensions[name]))
        for element, column in zip(elements, values.reshape(len(plan), -1).T, strict=True):
            columns[".".join((name, *element))] = column
    return pd.concat([_runs_table(plan), pd.DataFrame(columns)], axis=1)


def long_table(plan: Plan, gathered: Gathered, name: str) -> pd.DataFrame:
    """A row for each element of one measure in each run."""
    axes = [gathered.axes[axis] for axis in gathered.dimensions[name]]
    index = pd.MultiIndex.from_product([pd.RangeIndex(len(plan)), *axes])
    runs = _runs_table(plan).assign(status=gathered.values["status"])
    table = runs.iloc[index.codes[0]].reset_index(drop=True)
    elements = {str(axis.name): index.get_level_values(level) for level, axis in enumerate(axes, 1)}
    column = f"measure.{name}" if name in elements else name
    return table.assign(**elements, **{column: gathered.values[name].ravel()})


def dataset(plan: Plan, gathered: Gathered) -> "xr.Dataset":
    """A grid has a dimension a parameter; a table has the dimension `point`."""
    import xarray as xr

    design, labels = plan.design, parameter_labels(plan.design)
    outer = tuple(labels) if design.grid else ("point",)
    coordinates: dict[str, Any] = {key: (key if design.grid else "point", at) for key, at in labels.items()}
    coordinates["point"] = outer, np.arange(len(design)).reshape(design.shape)
    coordinates |= {"replicate": np.arange(plan.replicates), "seed": ("replicate", _seeds(plan))}
    coordinates |= {name: axis.to_numpy() for name, axis in gathered.axes.items()}
    variables = {
        f"measure.{name}" if name in coordinates else name: (
            (*outer, "replicate", *gathered.dimensions[name]),
            values.reshape(*design.shape, plan.replicates, *values.shape[1:]),
        )
        for name, values in gathered.values.items()
    }
    labelled = xr.Dataset(variables, coordinates)
    for name in _UNITS.keys() & labelled.variables.keys():
        labelled[name].attrs["units"] = _UNITS[name]
    return labelled
