"""A run's bees as pandas tables."""

import numpy as np
import pandas as pd

from ecosim.errors import ScenarioError
from ecosim.runs.dataframes import flat
from ecosim.runs.store import Store


def recorded(store: Store, name: str, switch: str) -> pd.DataFrame:
    if not store.columns(f"bees/{name}"):
        raise ScenarioError(f"this run has no {name}: its scenario has no bees, or Record.{switch} was off")
    table = flat(store, f"bees/{name}")
    return table[["time", *table.columns.drop("time")]]


def visits(store: Store, start: float) -> pd.DataFrame:
    """The census at the run's end, less that at its start."""
    census, hives = recorded(store, "plants", "counts"), recorded(store, "colonies", "counts")
    end = store.read("counts/time")[-1]
    cut_short = store.status.startswith("failed") and not (census["time"] == end).any()
    if cut_short or store.status in ("running", "killed"):
        raise ScenarioError('plants are counted when a run closes; until then, see frame.flowers["visits"]')
    first, last = (census[census["time"] == time].set_index("id") for time in (start, end))
    for name in ("visits", "received", "taken"):
        last[name] -= first[name].reindex(last.index, fill_value=0)
    distance = np.full(len(last), np.inf)
    for x, y in hives[["x", "y"]].drop_duplicates().to_numpy():
        distance = np.minimum(distance, np.hypot(last["x"] - x, last["y"] - y).to_numpy())
    return last.drop(columns="time").assign(distance=distance).sort_index()
