"""Counts as an observer would have made them."""

from collections.abc import Mapping, Sequence
from typing import TypeVar

import numpy as np
import pandas as pd

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, suggest
from ecosim.sweeps.plan import derived_seed

BySpecies = float | Mapping[str, float]
Counts = TypeVar("Counts", pd.DataFrame, "pd.Series[float]")
MOST_NOISE = 10


def by_species(name: str, value: BySpecies, species: Sequence[str], unset: float, high: float) -> list[float]:
    """From one number for all, or a dict that may leave some out."""
    if not isinstance(value, Mapping):
        return [arguments.number(name, value, high=high)] * len(species)
    for unknown in (one for one in value if one not in species):
        raise ScenarioError(f"{name}: {brief(unknown)} is not counted; {suggest(unknown, map(str, species))}")
    return [arguments.number(f"{name}.{one}", value.get(one, unset), high=high) for one in species]


def observe_counts(counts: Counts, *, seed: int, detection: BySpecies = 1, noise: BySpecies = 0) -> Counts:
    """Add the errors of a field survey to true counts.

    Args:
        counts: Whole numbers of animals, such as `run.populations`. NaN is a gap, and stays one.
        seed: The seed of the errors. Within a `measure`, pass `run.seed`.
        detection: The chance that each animal is seen, as one number or a dict by species.
        noise: The count of those seen is multiplied by a log-normal number with the mean 1 and this SD, and
            then rounded. It can be a dict by species too.
    """
    if not isinstance(counts, pd.DataFrame | pd.Series):
        raise ScenarioError(f"counts must be a DataFrame or a Series, not {brief(counts)}")
    table = pd.DataFrame(counts)
    true = table.apply(pd.to_numeric, errors="coerce").to_numpy(float, na_value=np.nan)
    known = table.notna().to_numpy()
    if not all(count >= 0 and count.is_integer() for count in true[known].tolist()):
        raise ScenarioError("counts must be whole numbers of animals, from 0 up")
    chances = by_species("detection", detection, list(table.columns), 1, 1)
    sigmas = np.sqrt(np.log1p(np.square(by_species("noise", noise, list(table.columns), 0, MOST_NOISE))))
    random = np.random.default_rng(derived_seed(arguments.whole("seed", seed), "counts"))
    factors = np.exp(sigmas * random.standard_normal(true.shape) - sigmas**2 / 2)
    seen = np.rint(factors * random.binomial(np.where(known, true, 0).astype(np.int64), chances))
    seen = np.where(known, seen, np.nan)
    if isinstance(counts, pd.Series):
        return pd.Series(seen[:, 0], counts.index, name=counts.name)
    return pd.DataFrame(seen, counts.index, counts.columns)
