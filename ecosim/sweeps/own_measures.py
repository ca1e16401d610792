"""What a user's `measure` returns, as it is stored. A worker loads this, and pandas, only if there is one."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from ecosim._base.errors import ScenarioError, brief
from ecosim.scenarios import Scenario, clock
from ecosim.sweeps.measures import rounded, stored_array


def own_measures(returned: Any, scenario: Scenario) -> dict[str, Any]:
    if not isinstance(returned, Mapping):
        raise ScenarioError(f'measure must return a dict such as {{"wolves": 3}}, not {returned!r:.80}')
    measures: dict[str, Any] = {}
    for name, value in _flattened(returned, ""):
        if name in measures:
            raise ScenarioError(f"measure returned {brief(name)} twice")
        measures[name] = _stored(name, _in_seconds(value, scenario))
    return measures


def _in_seconds(value: Any, scenario: Scenario) -> Any:
    """A wildlife run's table, by date, joins the sweep's axis of time."""
    if clock.is_dated(scenario) and isinstance(getattr(value, "index", None), pd.DatetimeIndex):
        return value.set_axis(pd.Index(scenario.seconds(value.index), name="time"))
    return value


def _flattened(values: Mapping[Any, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in values.items():
        if isinstance(value, Mapping):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def _stored(name: str, value: Any) -> Any:
    if isinstance(value, np.generic | np.ndarray) and value.ndim == 0:
        value = None if value is np.ma.masked else value.item()
    if value is None or value is pd.NA:
        return None
    if isinstance(value, str | int | Real):
        return value if isinstance(value, str | int) else float(value)
    if isinstance(value, pd.Series) and value.index.nlevels == 2:
        value = value.unstack(sort=False)
    values: Any = np.ma.asarray(value.to_numpy() if isinstance(value, pd.Series | pd.DataFrame) else value)
    if values.dtype.kind not in "biuf":
        raise ScenarioError(
            f"measure {brief(name)} must be a number, text, or a list, array, Series or DataFrame of numbers,"
            f" not {value!r:.80}"
        )
    labelled = isinstance(value, pd.Series | pd.DataFrame)
    indexes = value.axes if labelled else [pd.RangeIndex(length) for length in values.shape]
    names = [index.name for index in indexes]
    axes = {
        str(own) if own is not None and names.count(own) == 1 else f"{name}_{place}": _labels(name, index)
        for place, (own, index) in enumerate(zip(names, indexes, strict=True))
    }
    return stored_array(values.astype(float).filled(np.nan) if np.ma.is_masked(values) else values.data, axes)


def _labels(name: str, index: "pd.Index[Any]") -> Any:
    labels: Any = np.asarray(index)
    if labels.dtype.kind not in "iuf":
        labels = [".".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in index]
    elif index.name == "time":
        labels = rounded(labels)
    if len(set(labels)) < len(labels):
        raise ScenarioError(f"measure {brief(name)} has the same label twice in its index or columns")
    return labels
