"""Inbreeding coefficients from a pedigree."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import _native, machine
from ecosim._base._native import lib
from ecosim._base.errors import FileError, warn
from ecosim.analysis.choices import known_name
from ecosim.runs.recording import recording_of

if TYPE_CHECKING:
    from ecosim.runs.run import Run

FEW_BREEDERS = 6000  # at one time; a table of their kinships then takes 288 MB
_MANY_GENERATIONS = 12  # about here tracing, whose time doubles with each, gets slower than the table
_ROWS_AT_ONCE = 512  # between two chances for a Ctrl-C


def _lifetimes(parents: NDArray[np.int64]) -> tuple[NDArray[np.int64], int]:
    """Each row's last child or -1; and the most rows that are ever born and yet to have a child."""
    children, sides = np.nonzero(parents >= 0)
    last = np.full(len(parents), -1)
    np.maximum.at(last, parents[children, sides], children)
    first = np.full(len(parents), len(parents))
    np.minimum.at(first, parents[children, sides], children)
    first = np.where(
        parents[:, 0] >= 0, np.arange(len(parents)), first
    )  # a founder waits for its first child
    opened, closed = (np.bincount(rows[last >= 0], minlength=len(parents) + 1) for rows in (first, last + 1))
    return last, int(np.cumsum(opened - closed).max())


def by_table(parents: NDArray[np.int64]) -> NDArray[np.float64]:
    """Keeps the kinships of those who are yet to have young. Its time does not grow with the generations."""
    last, most = _lifetimes(parents)
    kinship, vacant, slots = np.zeros((most, most)), list(range(most)), dict[int, int]()
    inbreeding = np.zeros(len(parents))

    def enter(row: int, with_others: Any) -> None:
        slot = slots[row] = vacant.pop()
        kinship[slot] = kinship[:, slot] = with_others
        kinship[slot, slot] = (1 + inbreeding[row]) / 2

    for row in np.flatnonzero(parents[:, 0] >= 0).tolist():
        mother, father = pair = parents[row].tolist()
        for founder in (one for one in pair if one not in slots):
            enter(founder, 0)
        inbreeding[row] = kinship[slots[mother], slots[father]]
        if last[row] >= 0:
            enter(row, (kinship[slots[mother]] + kinship[slots[father]]) / 2)
        vacant += [slots.pop(one) for one in pair if last[one] == row]
    return inbreeding


def by_tracing(parents: NDArray[np.int64]) -> NDArray[np.float64]:
    """Visits each litter's ancestors. Its memory does not grow with the square of the population."""
    shares, inbreeding = np.zeros(parents.size), np.zeros(len(parents))
    pairs = np.ascontiguousarray(parents).ravel()
    results = _native.pointer(shares, "double"), _native.pointer(inbreeding, "double")
    for first in range(0, len(parents), _ROWS_AT_ONCE):
        end = min(first + _ROWS_AT_ONCE, len(parents))
        _native.check(lib.es_trace_inbreeding(_native.pointer(pairs, "int64_t"), first, end, *results))
    return inbreeding


def _method(parents: NDArray[np.int64]) -> Callable[[NDArray[np.int64]], NDArray[np.float64]]:
    last, at_once = _lifetimes(parents)
    if at_once <= FEW_BREEDERS:
        return by_table
    if np.count_nonzero(last >= 0) < _MANY_GENERATIONS * at_once:
        return by_tracing
    if (size := 8 * at_once**2) <= machine.memory_limit() / 4:
        return by_table
    warn(
        f"inbreeding may take hours: a table of {at_once:,} breeders' kinships would take"
        f" {size / 1e9:.1f} GB, which is over a quarter of the memory, so it traces their ancestors instead",
        RuntimeWarning,
    )
    return by_tracing


def coefficients(ids: NDArray[np.int64], parent_ids: NDArray[np.int64]) -> NDArray[np.float64]:
    """A father who died before the run has no row, but his young are still each other's kin."""
    if (parent_ids >= ids[:, np.newaxis]).any() or np.diff(parent_ids < 0).any():
        raise FileError("this run is damaged: an animal in its pedigree has impossible parents")
    everyone = np.union1d(ids, parent_ids[parent_ids >= 0])
    rows, parents = np.searchsorted(everyone, ids), np.full((len(everyone), 2), -1)
    parents[rows] = np.where(parent_ids >= 0, np.searchsorted(everyone, parent_ids), -1)
    return _method(parents)(parents)[rows]


def inbreeding(run: "Run", *, species: str | None = None) -> "pd.Series[float]":
    """Wright's inbreeding coefficient F of each animal, by id: the kinship of its parents in the pedigree.

    It needs no genome. Animals with no parents in this run count as unrelated and not inbred.
    """
    store, names = recording_of(run).store_with("pedigree"), list(run.scenario.species)
    wanted = range(len(names)) if species is None else [names.index(known_name("species", species, names))]
    ids, codes = store.read("pedigree/id"), store.read("pedigree/species")
    parents = np.column_stack([store.read(f"pedigree/{parent}") for parent in ("mother", "father")])
    found = np.full(len(ids), np.nan)
    for rows in (codes == code for code in wanted):
        found[rows] = coefficients(ids[rows], parents[rows])
    return pd.Series(found, pd.Index(ids, name="id"), name="inbreeding").dropna().sort_index()
