"""What is kept of a run. A measure is one number or text, or an array with labelled axes."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim.runs.deaths import Deaths, deaths_by_cause, wildlife_deaths
from ecosim.runs.recording import recording_of
from ecosim.scenarios import Scenario, intervals
from ecosim.scenarios.causes import wildlife_causes
from ecosim.scenarios.genomes import load_causes
from ecosim.storage.record import Record
from ecosim.storage.store import Store
from ecosim.sweeps.rows import pack
from ecosim.tables.codes import CAUSES

if TYPE_CHECKING:
    from ecosim.runs.run import Run


def stored_array(values: Any, axes: Mapping[str, Any]) -> dict[str, Any]:
    labels = {name: pack(axis) if isinstance(axis, np.ndarray) else list(axis) for name, axis in axes.items()}
    return {"axes": labels, "values": pack(np.asarray(values))}


def rounded(times: NDArray[Any]) -> NDArray[Any]:
    """Times without their rounding errors, so that runs with different steps agree on what 0.3 s is."""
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


def _during(deaths: Deaths, axis: str) -> dict[str, Any]:
    return stored_array(
        deaths.totals[-1] - deaths.totals[0], {"species": deaths.species, axis: deaths.causes}
    )


def _named_deaths(store: Store, scenario: Scenario) -> dict[str, Any]:
    """By the causes that the scenario names, which the thesis model's `deaths` has under "removed"."""
    if scenario.model != "thesis":
        return {"deaths": _during(wildlife_deaths(store, wildlife_causes(scenario)), "cause")}
    kills = [rule.kill for rule in scenario.processes.values() if rule.table == "animals"]
    kills += load_causes(scenario.species)
    causes = [cause for cause in dict.fromkeys(kills) if cause is not None and cause not in CAUSES]
    return {"named_deaths": _during(deaths_by_cause(store).by(causes), "named_cause")} if causes else {}


def default_measures(run: "Run", record: Record, *, complete: bool) -> dict[str, Any]:
    """Read straight from the store, since making DataFrames would cost as much as a short run."""
    store, dt = recording_of(run).store, run.scenario.dt
    labels = store.attributes("counts")
    species = {"species": labels["species"]}
    times = rounded(store.read("counts/time"))
    alive, births, deaths = (store.read(f"counts/{name}") for name in ("alive", "births", "deaths"))
    kept = _regular(times, record.counts or dt, run.scenario, complete)
    measures = {
        "end_time": float(times[-1]),
        "population": stored_array(alive[kept], {"time": times[kept]} | species),
        "final_population": stored_array(alive[-1], species),
        "extinction_time": stored_array(_extinction_times(times, alive, deaths), species),
        "births": stored_array(births[-1] - births[0], species),
        "deaths": stored_array(deaths[-1] - deaths[0], species | {"cause": labels["cause"]}),
    }
    if run.scenario.series:
        values = store.read("counts/series/value")
        for name, column in zip(store.attributes("counts/series")["name"], values.T, strict=True):
            measures[f"series.{name}"] = stored_array(column[kept], {"time": times[kept]})
            measures[f"final_series.{name}"] = float(column[-1])
    measures |= _named_deaths(store, run.scenario)
    if record.genes and run.scenario.gene_names():
        genes = species | {"gene": store.attributes("genes")["gene"]}
        times, means = rounded(store.read("genes/time")), store.read("genes/mean")
        kept = _regular(times, record.genes, run.scenario, complete)
        measures["gene_mean"] = stored_array(means[kept], {"gene_time": times[kept]} | genes)
        measures["final_gene_mean"] = stored_array(means[-1], genes)
    return measures
