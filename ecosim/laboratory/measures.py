"""The numbers that the laboratory counts and plots, and their course through a run."""

from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from ecosim.scenarios import Scenario, clock

if TYPE_CHECKING:
    import pandas as pd

Measures = dict[tuple[str, str], float]
"""By the title of a plot and the name of a line in it."""

ANIMALS, FOOD, FORAGE, BEES, STORES, TOTALS = "animals", "food", "forage (GJ)", "bees", "stores (g)", "totals"
_MOST_SAMPLES = 2000


def _total(table: Any, column: str) -> float:
    return float(table[column].sum(dtype=np.float64))


def food(state: Any) -> Measures:
    """Of a simulation."""
    if clock.is_dated(state.scenario):
        patches, kinds = state.forage, state.scenario.labels()["forage"]
        energy = (
            np.bincount(patches["kind"], patches["amount"] * patches["area"], len(kinds)) if kinds else ()
        )
        return {(FORAGE, kind): float(joules) / 1e9 for kind, joules in zip(kinds, energy, strict=True)}
    found: Measures = {}
    if state.scenario.species:
        found[FOOD, "berries"] = _total(state.bushes, "berries")
        found |= {(FOOD, name): len(getattr(state, name)) for name in ("carrots", "carcasses")}
    if len(state.grass):
        found["grass", "grass"] = _total(state.grass, "amount")
    return found


def stores(state: Any) -> Measures:
    """Of all hives together."""
    return {(STORES, name): _total(state.hives, name) for name in ("honey", "pollen") if state.scenario.hives}


def _gene_means(state: Any) -> Measures:
    animals, names, found = state.animals, state.scenario.species, {}
    for gene in state.scenario.gene_names() if names else ():
        known = ~np.isnan(animals[gene])
        codes = animals["species"][known]
        sums, counts = (np.bincount(codes, weights, len(names)) for weights in (animals[gene][known], None))
        for name, total, count in zip(names, sums, counts, strict=True):
            found[f"mean {gene}", name] = total / count if count else np.nan
    return found


def measure(state: Any) -> Measures:
    """Of a simulation."""
    living: Measures = {(ANIMALS, name): count for name, count in state.counts().items()}
    totals: Measures = {(TOTALS, name): count for name, count in state.totals().items() if living}
    bees: Measures = {(BEES, "bees"): len(state.bees)} if state.scenario.hives else {}
    return living | food(state) | bees | stores(state) | totals | _gene_means(state)


class History:
    """Measures at every step at first. Each time it is full, it drops every second one but the newest."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self.every = 1
        self.names: list[tuple[str, str]] = []
        self._rows: dict[int, list[float]] = {}

    def sample(self, state: Any) -> None:
        """It takes the place of the last one, if that is of the same step or was kept only as the newest."""
        if next(reversed(self._rows), 0) % self.every:
            self._rows.popitem()
        found = measure(state)
        self.names = self.names or list(found)
        self._rows[state.steps] = [found.get(name, np.nan) for name in self.names]
        if len(self._rows) > _MOST_SAMPLES:
            self.every *= 2
            self._rows = {
                step: row for step, row in self._rows.items() if step % self.every == 0 or step == state.steps
            }

    def copy(self) -> "History":
        """One that later samples leave as it is."""
        other = History(self.scenario)
        vars(other).update(vars(self), _rows=dict(self._rows))
        return other

    def arrays(self, most: int = _MOST_SAMPLES) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
        """The times, and a row of values for each; of `most` or fewer samples, and the last."""
        steps = list(self._rows)
        stride = 1 << ((len(steps) - 1) // most).bit_length()  # a power of two, so that lines keep still
        steps = [*steps[:-1:stride], steps[-1]]
        times = [clock.time_after(step, self.scenario.dt) for step in steps]
        return np.array(times), np.array([self._rows[step] for step in steps], np.float64)

    def to_pandas(self) -> "pd.DataFrame":
        import pandas as pd

        times, values = self.arrays()
        columns = pd.MultiIndex.from_tuples(self.names, names=["plot", "line"])
        return pd.DataFrame(values, pd.Index(times, name="time"), columns)
