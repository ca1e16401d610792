"""What is kept of a run. A measure is one number or text, or an array with labelled axes."""

from collections.abc import Iterator, Mapping
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError, brief
from ecosim.runs.recording import recording_of
from ecosim.scenarios import Scenario, clock, intervals
from ecosim.scenarios.genomes import load_causes
from ecosim.sweeps.rows import pack
from ecosim.tables.codes import CAUSES

if TYPE_CHECKING:
    from ecosim.runs.run import Run


def _array(values: Any, axes: Mapping[str, Any]) -> dict[str, Any]:
    labels = {name: pack(axis) if isinstance(axis, np.ndarray) else list(axis) for name, axis in axes.items()}
    return {"axes": labels, "values": pack(np.asarray(values))}


def _rounded(times: NDArray[Any]) -> NDArray[Any]:
    """So that runs with different steps agree on what 0.3 s is."""
    return times.round(9)


def _regular(times: NDArray[Any], every: float, scenario: Scenario, complete: bool) -> slice:
    """Leave out the sample at an early end between two others: each would add a time that other runs lack."""
    last = round(times[-1] / scenario.dt)
    between = intervals.next_end(scenario, intervals.interval_of(scenario, every), last - 1) != last
    return slice(-1 if between and not complete and len(times) > 1 else None)


def _extinction_times(times: NDArray[Any], alive: NDArray[Any], deaths: NDArray[Any]) -> NDArray[Any]:
    """A death shows that a species was there, even if no count found it alive."""
    gone = (alive == 0) & (deaths > deaths[0]).any(axis=2)
    return np.where(gone.any(axis=0), times[gone.argmax(axis=0)], np.nan)


def _deaths_by_rule(run: "Run", species: Mapping[str, Any]) -> dict[str, Any]:
    """By the causes that the scenario's rules name, which `deaths` has under "removed"."""
    kills = [rule.kill for rule in run.scenario.processes.values() if rule.table == "animals"]
    kills += load_causes(run.scenario.species)
    if not (causes := [cause for cause in dict.fromkeys(kills) if cause not in (None, *CAUSES)]):
        return {}
    totals = run.deaths_by_cause
    during = (totals.iloc[-1] - totals.iloc[0]).to_dict()
    deaths = [[during.get((name, cause), 0) for cause in causes] for name in species["species"]]
    return {"named_deaths": _array(deaths, {**species, "named_cause": causes})}


def _wildlife_deaths(run: "Run") -> dict[str, Any]:
    totals = run.deaths
    axes = {name: totals.columns.unique(name).tolist() for name in ("species", "cause")}
    during = (totals.iloc[-1] - totals.iloc[0]).to_numpy()
    return {"deaths": _array(during.reshape(len(axes["species"]), len(axes["cause"])), axes)}


def default_measures(run: "Run", *, complete: bool) -> dict[str, Any]:
    """Read straight from the store, since making DataFrames would cost as much as a short run."""
    store, record, dt = recording_of(run).store, run.record, run.scenario.dt
    labels = store.attributes("counts")
    species = {"species": labels["species"]}
    times = _rounded(store.read("counts/time"))
    alive, births, deaths = (store.read(f"counts/{name}") for name in ("alive", "births", "deaths"))
    kept = _regular(times, record.counts or dt, run.scenario, complete)
    measures = {
        "end_time": float(times[-1]),
        "population": _array(alive[kept], {"time": times[kept]} | species),
        "final_population": _array(alive[-1], species),
        "extinction_time": _array(_extinction_times(times, alive, deaths), species),
        "births": _array(births[-1] - births[0], species),
        "deaths": _array(deaths[-1] - deaths[0], species | {"cause": labels["cause"]}),
    }
    if run.scenario.series:
        values = store.read("counts/series/value")
        for name, column in zip(store.attributes("counts/series")["name"], values.T, strict=True):
            measures[f"series.{name}"] = _array(column[kept], {"time": times[kept]})
            measures[f"final_series.{name}"] = float(column[-1])
    measures |= _deaths_by_rule(run, species) if run.scenario.model == "thesis" else _wildlife_deaths(run)
    if record.genes and run.scenario.gene_names():
        genes = species | {"gene": store.attributes("genes")["gene"]}
        times, means = _rounded(store.read("genes/time")), store.read("genes/mean")
        kept = _regular(times, record.genes, run.scenario, complete)
        measures["gene_mean"] = _array(means[kept], {"gene_time": times[kept]} | genes)
        measures["final_gene_mean"] = _array(means[-1], genes)
    return measures


def own_measures(returned: Any, scenario: Scenario) -> dict[str, Any]:
    """What a user's `measure` returned, as it is stored."""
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
    return _array(values.astype(float).filled(np.nan) if np.ma.is_masked(values) else values.data, axes)


def _labels(name: str, index: "pd.Index[Any]") -> Any:
    labels: Any = np.asarray(index)
    if labels.dtype.kind not in "iuf":
        labels = [".".join(map(str, label)) if isinstance(label, tuple) else str(label) for label in index]
    elif index.name == "time":
        labels = _rounded(labels)
    if len(set(labels)) < len(labels):
        raise ScenarioError(f"measure {brief(name)} has the same label twice in its index or columns")
    return labels
