"""A run's bees as pandas tables."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim.runs.dataframes import flat
from ecosim.storage.store import Store


def recorded(store: Store, name: str, switch: str) -> pd.DataFrame:
    if not store.columns(f"bees/{name}"):
        raise ScenarioError(f"this run has no {name}: its scenario has no bees, or Record.{switch} was off")
    table = flat(store, f"bees/{name}")
    return table[["time", *table.columns.drop("time")]]


def _distances(plants: pd.DataFrame, hives: pd.DataFrame) -> NDArray[np.float64]:
    """From the nearest of the hives that stood last."""
    distance = np.full(len(plants), np.inf)
    for x, y in hives.loc[hives["time"] == hives["time"].max(), ["x", "y"]].to_numpy():
        distance = np.minimum(distance, np.hypot(plants["x"] - x, plants["y"] - y).to_numpy())
    return distance


def visits(store: Store, start: float) -> pd.DataFrame:
    """Each plant's last count, less that at the run's start."""
    census = recorded(store, "plants", "counts")
    end = store.read("counts/time")[-1]
    cut_short = store.status.startswith("failed") and not (census["time"] == end).any()
    if cut_short or store.status in ("running", "killed"):
        raise ScenarioError('plants are counted when a run closes; until then, see frame.flowers["visits"]')
    first = census[census["time"] == start].set_index("id")
    later = census[census["time"] > start] if end > start else census
    last = later.drop_duplicates("id", keep="last").set_index("id").sort_index()
    for name in ("visits", "received", "taken"):
        last[name] -= first[name].reindex(last.index, fill_value=0)
    return last.assign(distance=_distances(last, recorded(store, "colonies", "counts")))
