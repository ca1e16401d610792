"""A sweep's rows gathered into one array a measure, and those arrays as pandas and xarray objects."""

import itertools
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import machine
from ecosim._base.errors import ScenarioError, brief
from ecosim.expressions.dates import dates_after
from ecosim.sweeps.design import Design, label
from ecosim.sweeps.plan import Plan
from ecosim.sweeps.rows import PENDING, Row, unpack

if TYPE_CHECKING:
    import xarray as xr

OUTCOME = ("status", "reason", "digest")
LABELS = ("point", "replicate", "seed", "time", "gene_time", "species", "cause", "gene", *OUTCOME)
_RUN_LABELS = ("point", "replicate", "seed", *OUTCOME)
_DATES = {"time": "date", "gene_time": "gene_date"}
_UNITS = dict.fromkeys(("time", "gene_time", "end_time", "extinction_time"), "s")


@dataclass(frozen=True)
class Gathered:
    """The measures of all runs, each as one array whose first axis is the run."""

    axes: dict[str, "pd.Index[Any]"]
    values: dict[str, NDArray[Any]]
    dimensions: dict[str, tuple[str, ...]]
    """Of each measure, after the run."""
    start: str | None = None
    """The date of time 0, where times are to have dates."""

    def dates(self, axes: Iterable[str]) -> dict[str, tuple[str, NDArray[Any]]]:
        """By its name, each list of dates that goes with one of the axes: that axis, and the dates."""
        return {
            _DATES[axis]: (axis, dates_after(self.start, self.axes[axis]))
            for axis in axes
            if self.start
            and axis in _DATES
            and _DATES[axis] not in self.axes
            and self.axes[axis].dtype.kind in "iuf"
        }


def own_measures_of(row: Row, parameters: Iterable[str]) -> dict[str, Any]:
    """A user's measure never takes the place of a label, and neither does an axis of one."""
    if not (own := row.get("own_measures")):
        return {}
    names = apart(own, {*LABELS, *parameters}, "measure.")
    return {names[name]: _with_axes_apart(value, parameters) for name, value in own.items()}


def apart(names: Collection[str], taken: Collection[str], prefix: str) -> dict[str, str]:
    """What each name is to be called: one that is taken gets the prefix, as often as it needs to be free."""
    called = {name: name for name in names}
    for name in (name for name in names if name in taken):
        free = name
        while free in taken or free in called.values():
            free = prefix + free
        called[name] = free
    return called


def _with_axes_apart(measure: Any, parameters: Iterable[str]) -> Any:
    if not isinstance(measure, dict):
        return measure
    names = apart(measure["axes"], {*_RUN_LABELS, *parameters}, "axis.")
    return measure | {"axes": {names[name]: labels for name, labels in measure["axes"].items()}}


def measures_of(row: Row, parameters: Iterable[str]) -> dict[str, Any]:
    """A user's measure takes the place of a default one of its name."""
    return {**row.get("measures", {}), **own_measures_of(row, parameters)}


def is_series(value: Any) -> bool:
    """Whether a stored measure has an axis of numbers, such as time."""
    return isinstance(value, dict) and any(isinstance(axis, dict) for axis in value["axes"].values())


def gather(
    rows: Iterable[Row], runs: int, parameters: Iterable[str], wanted: Callable[[str, Any], bool]
) -> Gathered:
    """What a run lacks is NaN. The order of the rows has no effect.

    A name that the user measured in any run is the user's in all, also in those where `measure` failed.
    """
    kept: dict[int, dict[str, Any]] = {}
    own: dict[int, tuple[str, ...]] = {}
    outcome = {name: np.full(runs, PENDING if name == "status" else "", object) for name in OUTCOME}
    for row in rows:
        for name in OUTCOME:
            outcome[name][row["run"]] = row.get(name, "")
        measures = measures_of(row, parameters)
        kept[row["run"]] = {name: value for name, value in measures.items() if wanted(name, value)}
        own[row["run"]] = tuple(own_measures_of(row, parameters))
    by_name = _by_name(kept, own)
    axes = _Axes(value for by_run in by_name.values() for value in by_run.values())
    dimensions = {name: _dimensions(name, by_run) for name, by_run in by_name.items()}
    values = {
        name: _arrays(name, by_run, runs, axes, dimensions[name])
        if dimensions[name]
        else _scalars(by_run, runs)
        for name, by_run in by_name.items()
    }
    return Gathered(axes.labels, outcome | values, dict.fromkeys(OUTCOME, ()) | dimensions)


def _by_name(kept: dict[int, dict[str, Any]], own: dict[int, tuple[str, ...]]) -> dict[str, dict[int, Any]]:
    replaced = {name for names in own.values() for name in names}
    by_name: dict[str, dict[int, Any]] = {}
    for run in sorted(kept):
        for name, value in kept[run].items():
            if name in own[run] or name not in replaced:
                by_name.setdefault(name, {}).update({} if value is None else {run: value})
    return by_name


def _key(axis: Any) -> Any:
    return (axis["dtype"], axis["data"]) if isinstance(axis, dict) else tuple(axis)


class _Axes:
    """Every label that some run has: numbers sorted, and text in the order of its first use."""

    def __init__(self, measures: Iterable[Any]) -> None:
        variants: dict[str, dict[Any, Any]] = {}
        for measure in measures:
            for name, axis in measure["axes"].items() if isinstance(measure, dict) else ():
                variants.setdefault(name, {}).setdefault(_key(axis), axis)
        self.labels: dict[str, pd.Index[Any]] = {}
        self._places: dict[tuple[str, Any], NDArray[Any]] = {}
        self._meshes: dict[Any, tuple[NDArray[Any], ...]] = {}
        for name, stored in variants.items():
            own = {key: unpack(a).tolist() if isinstance(a, dict) else a for key, a in stored.items()}
            union = pd.Index(
                list(dict.fromkeys(label for labels in own.values() for label in labels)), name=name
            )
            self.labels[name] = union = union.sort_values() if union.dtype.kind in "iuf" else union
            self._places |= {(name, key): union.get_indexer(pd.Index(labels)) for key, labels in own.items()}

    def places(self, measure: Any) -> tuple[NDArray[Any], ...]:
        keys = tuple((name, _key(axis)) for name, axis in measure["axes"].items())
        if keys not in self._meshes:
            self._meshes[keys] = np.ix_(*(self._places[key] for key in keys))
        return self._meshes[keys]


def _dimensions(name: str, by_run: dict[int, Any]) -> tuple[str, ...]:
    kinds = {
        tuple(value["axes"]) if isinstance(value, dict) else () for value in by_run.values() if value == value
    }
    if len(kinds) > 1:
        raise ScenarioError(
            f"the measure {brief(name)} has other axes in some runs than in others: {sorted(kinds)}"
        )
    return kinds.pop() if kinds else ()


def _scalars(by_run: dict[int, Any], runs: int) -> NDArray[Any]:
    values = [by_run.get(run, np.nan) for run in range(runs)]
    inexact = any(isinstance(value, int) and abs(value) > 2**53 for value in values)
    return np.array(values, object if inexact or any(isinstance(value, str) for value in values) else None)


def _arrays(
    name: str, by_run: dict[int, Any], runs: int, axes: _Axes, dimensions: tuple[str, ...]
) -> NDArray[Any]:
    shape = (runs, *(len(axes.labels[dimension]) for dimension in dimensions))
    machine.require_memory({name: 8 * float(np.prod(shape, dtype=float))})
    values = np.full(shape, np.nan)
    for run, measure in by_run.items():
        if isinstance(measure, dict):
            if name == "deaths" and dimensions == ("species", "cause"):  # another run's hook may name a cause
                values[run][axes.places(measure)[0].ravel()] = 0
            values[run][axes.places(measure)] = unpack(measure["values"])
    return values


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
    """By point and replicate."""
    points = range(len(plan.design) if plan.independent_seeds else 1)
    seeds = [[plan.seed_of(point, replicate) for replicate in range(plan.replicates)] for point in points]
    return np.broadcast_to(np.array(seeds, np.int64), (len(plan.design), plan.replicates))


def _runs_table(plan: Plan) -> pd.DataFrame:
    point, replicate = np.divmod(np.arange(len(plan)), plan.replicates)
    runs = pd.DataFrame({"point": point, "replicate": replicate, "seed": _seeds(plan)[point, replicate]})
    return runs.join(points_table(plan.design), on="point")


def wide_table(plan: Plan, gathered: Gathered) -> pd.DataFrame:
    """One row for each run, and a column for each element of each measure."""
    runs, columns = _runs_table(plan), dict[str, NDArray[Any]]()
    for name, values in gathered.values.items():
        elements = itertools.product(*(gathered.axes[axis] for axis in gathered.dimensions[name]))
        for element, column in zip(elements, values.reshape(len(plan), -1).T, strict=True):
            heading = ".".join((name, *element))
            while heading in columns or heading in runs:  # a user's "births.wolf" beside the default one
                heading = f"measure.{heading}"
            columns[heading] = column
    return pd.concat([runs, pd.DataFrame(columns)], axis=1)


def long_table(plan: Plan, gathered: Gathered, name: str) -> pd.DataFrame:
    """A row for each element of one measure in each run."""
    axes = [gathered.axes[axis] for axis in gathered.dimensions[name]]
    index = pd.MultiIndex.from_product([pd.RangeIndex(len(plan)), *axes])
    runs = _runs_table(plan).assign(status=gathered.values["status"])
    table = runs.iloc[index.codes[0]].reset_index(drop=True)
    elements: dict[str, Any] = {}
    for level, axis in enumerate(gathered.dimensions[name], 1):
        elements[axis] = index.get_level_values(level)
        for heading, (_, dates) in gathered.dates([axis]).items():
            elements[heading] = dates[gathered.axes[axis].get_indexer(elements[axis])]
    column = f"measure.{name}" if name in elements else name
    return pd.concat([table, pd.DataFrame(elements | {column: gathered.values[name].ravel()})], axis=1)


def dataset(plan: Plan, gathered: Gathered) -> "xr.Dataset":
    """A grid has a dimension a parameter; a table has the dimension `point`."""
    import xarray as xr

    design, labels = plan.design, parameter_labels(plan.design)
    outer = tuple(labels) if design.grid else ("point",)
    coordinates: dict[str, Any] = {key: (key if design.grid else "point", at) for key, at in labels.items()}
    coordinates["point"] = outer, np.arange(len(design)).reshape(design.shape)
    coordinates["replicate"] = np.arange(plan.replicates)
    if plan.independent_seeds:
        coordinates["seed"] = (*outer, "replicate"), _seeds(plan).reshape(*design.shape, -1).copy()
    else:
        coordinates["seed"] = "replicate", _seeds(plan)[0].copy()
    coordinates |= {name: axis.to_numpy() for name, axis in gathered.axes.items()}
    coordinates |= gathered.dates(gathered.axes)
    names = apart(gathered.values, coordinates, "measure.")
    variables = {
        names[name]: (
            (*outer, "replicate", *gathered.dimensions[name]),
            values.reshape(*design.shape, plan.replicates, *values.shape[1:]),
        )
        for name, values in gathered.values.items()
    }
    labelled = xr.Dataset(variables, coordinates)
    for name in _UNITS.keys() & labelled.variables.keys():
        labelled[name].attrs["units"] = _UNITS[name]
    return labelled
