"""A run's datasets as pandas tables."""

import math
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base.errors import UnknownNameError
from ecosim.runs.deaths import Deaths
from ecosim.storage.store import Store
from ecosim.storage.stored_journal import read_changes
from ecosim.tables.declarations import table_of_id

_ROWS_AT_ONCE = 1 << 22


def flat(store: Store, group: str) -> pd.DataFrame:
    """A group of equally long columns."""
    columns = store.columns(group)
    return pd.DataFrame(
        {name: column.decode(store.read(f"{group}/{name}")) for name, column in columns.items()}
    )


def _times(store: Store, group: str) -> "pd.Index[Any]":
    times: pd.Index[Any] = pd.Index(store.read(f"{group}/time"), name="time", copy=True)
    return times


def counts(store: Store, name: str, *axes: str) -> pd.DataFrame:
    """One dataset of `counts/`, with a column for each label of its axes."""
    labels, values = store.attributes("counts"), store.read(f"counts/{name}")
    product = pd.MultiIndex.from_product([labels[axis] for axis in axes], names=axes)
    columns = product if len(axes) > 1 else product.get_level_values(0)
    return pd.DataFrame(
        values.reshape(len(values), len(columns)), _times(store, "counts"), columns, copy=True
    )


def forage(store: Store) -> pd.DataFrame:
    if not store.columns("counts/forage"):
        return pd.DataFrame(index=_times(store, "counts"))
    return _numbers(store, "counts/forage")


def food(store: Store) -> pd.DataFrame:
    names = ("berries", "carrots", "carcasses", "carrion", "grass")
    return pd.DataFrame(
        {name: store.read(f"counts/{name}") for name in names}, _times(store, "counts"), copy=True
    )


def genes(store: Store) -> pd.DataFrame:
    labels = store.attributes("genes")
    species, gene = (
        pd.CategoricalIndex(labels[axis], labels[axis], name=axis) for axis in ("species", "gene")
    )
    index = pd.MultiIndex.from_product([_times(store, "genes"), species, gene])
    statistics = {name: store.read(f"genes/{name}").ravel() for name in ("mean", "sd", "min", "max")}
    return pd.DataFrame(statistics, index).reset_index()


def pedigree(store: Store) -> pd.DataFrame:
    animals = flat(store, "pedigree").sort_values("id")
    animals.index = pd.Index(animals["id"].to_numpy())
    deaths = flat(store, "pedigree/deaths").set_index("id").reindex(animals.index)
    after_birth = list(animals.columns).index("born") + 1
    animals.insert(after_birth, "died", deaths["time"])
    animals.insert(after_birth + 1, "cause", deaths["cause"])
    return animals


def _lifetime(store: Store, animal: int) -> tuple[float, float]:
    """From the pedigree, if there is one, so that only the frames of its life are searched."""
    if not store.columns("pedigree"):
        return -math.inf, math.inf
    born, died = (
        [
            store.read(f"{group}/{time}", slice(row, row + 1))[0]
            for row in np.flatnonzero(store.read(f"{group}/id") == animal)
        ]
        for group, time in (("pedigree", "born"), ("pedigree/deaths", "time"))
    )
    return min(born, default=math.inf), max(died, default=math.inf)


def _rows_of(store: Store, group: str, id: int, first: int, last: int) -> NDArray[np.int64]:
    found = [np.empty(0, np.int64)]
    for start in range(first, last, _ROWS_AT_ONCE):
        ids = store.read(f"{group}/id", slice(start, min(start + _ROWS_AT_ONCE, last)))
        found.append(start + np.flatnonzero(ids == id))
    return np.concatenate(found)


def track(store: Store, id: int) -> pd.DataFrame:
    table = table_of_id(id)
    group = f"frames/{table}"
    absent = UnknownNameError(
        f"no frame of this run has {'an animal' if table == 'animals' else table} with the id {id}"
    )
    if not store.declared(group):
        raise absent
    times, offsets = store.read("frames/time"), store.read(f"{group}/offsets")
    born, died = _lifetime(store, id) if table == "animals" else (-math.inf, math.inf)
    first, last = np.searchsorted(times, born), np.searchsorted(times, died, side="right")
    rows = _rows_of(store, group, id, int(offsets[first]), int(offsets[last]))
    if not len(rows):
        raise absent
    columns = {name: c for name, c in store.columns(group).items() if name != "offsets" and not c.shape}
    values = {name: column.decode(store.pick(f"{group}/{name}", rows)) for name, column in columns.items()}
    return pd.DataFrame(
        values, pd.Index(times[np.searchsorted(offsets, rows, side="right") - 1], name="time")
    )


def _numbers(store: Store, group: str) -> pd.DataFrame:
    """The scenario's series or drivers."""
    names = pd.Index(list(store.attributes(group)["name"]))
    return pd.DataFrame(store.read(f"{group}/value"), _times(store, group), names, copy=True)


def _no_numbers() -> pd.DataFrame:
    return pd.DataFrame(index=pd.Index([], np.float64, name="time"))


def drivers(store: Store) -> pd.DataFrame:
    return _numbers(store, "counts/drivers") if store.columns("counts/drivers") else _no_numbers()


def scenario_series(store: Store) -> pd.DataFrame:
    return _numbers(store, "counts/series") if store.columns("counts/series") else _no_numbers()


def series(store: Store) -> pd.DataFrame:
    """The scenario's, then the logged ones. One that is logged twice at one time gets two rows there."""
    parts = []
    if store.columns("counts/series"):
        parts.append(
            _numbers(store, "counts/series")
            .assign(**{"": 0})
            .set_index("", append=True)
            .rename_axis(["time", "repeat"])
        )
    if store.columns("series") and not (logged := flat(store, "series")).empty:
        logged["repeat"] = logged.groupby(["time", "name"], observed=True).cumcount()
        wide = logged.pivot(index=["time", "repeat"], columns="name", values="value")
        wide.columns = pd.Index(list(wide.columns))
        parts.append(wide[list(logged["name"].cat.categories)])
    return pd.concat(parts, axis=1).sort_index().droplevel("repeat") if parts else _no_numbers()


def deaths(store: Store, counted: Deaths) -> pd.DataFrame:
    columns = pd.MultiIndex.from_product([counted.species, counted.causes], names=("species", "cause"))
    totals = counted.totals.reshape(len(counted.totals), len(columns))
    return pd.DataFrame(totals, _times(store, "counts"), columns)


def changes(store: Store) -> pd.DataFrame:
    return pd.DataFrame(read_changes(store), columns=["time", "kind", "by", "detail"]).astype({"time": float})
