"""Deaths by every cause, those of the user's naming too, as plain arrays."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ecosim.storage.store import Store


class Deaths(NamedTuple):
    species: list[str]
    causes: list[str]
    totals: NDArray[Any]
    """So far, by count, species and cause."""

    def by(self, causes: list[str]) -> "Deaths":
        """With exactly these causes, in their order."""
        totals = np.zeros((*self.totals.shape[:2], len(causes)), self.totals.dtype)
        for place, cause in enumerate(causes):
            if cause in self.causes:
                totals[..., place] = self.totals[..., self.causes.index(cause)]
        return Deaths(self.species, causes, totals)


def _named_deaths(store: Store) -> Iterator[tuple[str, str, NDArray[Any]]]:
    """A species, a cause of the user's naming, and its deaths so far at each count."""
    is_counted = bool(store.columns("counts/named_deaths"))
    group = "counts/named_deaths" if is_counted else "events"  # a file of the first release has only events
    if not (columns := store.columns(group)):
        return
    built_in = () if is_counted else store.declared(group)["cause"].labels or ()
    species, causes, times = (store.read(f"{group}/{name}") for name in ("species", "cause", "time"))
    counts = store.read("counts/time")
    for species_code, name in enumerate(columns["species"].labels or ()):
        for cause_code, cause in enumerate(columns["cause"].labels or ()):
            if cause not in built_in and (rows := (species == species_code) & (causes == cause_code)).any():
                totals = store.read(f"{group}/deaths")[rows] if is_counted else np.arange(rows.sum()) + 1
                yield name, cause, np.append(0, totals)[np.searchsorted(times[rows], counts, side="right")]


def deaths_by_cause(store: Store) -> Deaths:
    """What has a cause of the user's naming is taken out of "removed"."""
    labels, named = store.attributes("counts"), list(_named_deaths(store))
    counted = Deaths(list(labels["species"]), list(labels["cause"]), store.read("counts/deaths"))
    deaths = counted.by(list(dict.fromkeys([*counted.causes, *(cause for _, cause, _ in named)])))
    for name, cause, totals in named:
        of_species = deaths.totals[:, deaths.species.index(name)]
        of_species[:, deaths.causes.index(cause)] += totals
        of_species[:, deaths.causes.index("removed")] -= totals
    return deaths


def wildlife_deaths(store: Store, expected: list[str]) -> Deaths:
    """By the `expected` causes, and then by any other that has killed."""
    deaths = deaths_by_cause(store)
    others = [deaths.causes[place] for place in np.nonzero(deaths.totals.any(axis=0))[1]]
    return deaths.by(list(dict.fromkeys([*expected, *others])))
