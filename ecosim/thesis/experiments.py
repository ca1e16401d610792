"""Runs one preset of the thesis, and reads its results."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr

from ecosim._base.errors import OutputExistsError, StateError
from ecosim.storage.record import Record
from ecosim.sweeps.folder import MANIFEST
from ecosim.sweeps.launch import sweep
from ecosim.sweeps.results import Sweep

if TYPE_CHECKING:
    from ecosim.runs.run import Run

BOTH_MODES = ("4-10", "4-11", "4-13", "4-14", "4-15", "4-16")  # evolution needs sets
LATE = 200  # s at the end of a run
MOST_CHANGE = 20  # a factor: the largest fall short of extinction that the 20 bears of 4.16 can show
_RECORD = Record(counts=10, frames=None, genes=50, events=None, pedigree=False)


def modes_of(preset: str) -> list[str]:
    return ["sets", "single"] if preset in BOTH_MODES else ["sets"]


def _berries(run: "Run") -> dict[str, Any]:
    return {"berries": run.food["berries"]}


def _sweep(preset: str, folder: Path, **options: Any) -> Sweep:
    """Every preset gets the same seeds, so that replicates can be compared in pairs."""
    design = {"founders": modes_of(preset)}
    return sweep(f"thesis-{preset}", design, out=folder / preset, record=_RECORD, measure=_berries, **options)


def is_finished(results: Sweep) -> bool:
    return results.counts()["complete"] == len(results)


def held_experiment(preset: str, folder: Path, *, overwrite: bool, **options: Any) -> Sweep | None:
    """The folder's sweep of a preset, if it has these options. One with others needs `overwrite`."""
    if not (folder / preset / MANIFEST).exists():
        return None
    try:
        return _sweep(preset, folder, max_wall=0, **options)
    except OutputExistsError:
        if not overwrite:
            raise
        return None


def run_experiment(preset: str, folder: Path, **options: Any) -> Sweep:
    results = _sweep(preset, folder, retry_failed=True, **options)
    if not is_finished(results):
        raise StateError(f"thesis-{preset} did not finish: {results!r}")
    return results


@dataclass(frozen=True)
class Outcome:
    """One preset in one gene mode. Each method gives a value a replicate."""

    data: xr.Dataset

    def count(self, species: str = "rabbit") -> xr.DataArray:
        """Also by time."""
        return self.data["population"].sel(species=species, drop=True)

    def late(self) -> xr.DataArray:
        """The mean number of rabbits at the end."""
        return self.count().sel(time=slice(float(self.data["time"][-1]) - LATE, None)).mean("time")

    def founders(self, species: str = "rabbit") -> xr.DataArray:
        return self.count(species).isel(time=0, drop=True)

    def change(self, species: str) -> xr.DataArray:
        return self.count(species).isel(time=-1, drop=True) - self.founders(species)

    def starved(self) -> xr.DataArray:
        """Per cent of the rabbits' deaths."""
        deaths = self.data["deaths"].sel(species="rabbit")
        return 100 * deaths.sel(cause="starvation") / deaths.sum("cause")

    def extinction(self, species: str) -> xr.DataArray:
        """Seconds; NaN if it survived."""
        return self.data["extinction_time"].sel(species=species)

    def unsteadiness(self) -> xr.DataArray:
        """How many doublings or halvings a species is from its start, as a mean over time and species.

        The change is capped, so that an extinction counts the same from any number of founders.
        """
        alive = self.data["population"]
        change = (alive / alive.isel(time=0)).clip(1 / MOST_CHANGE, MOST_CHANGE)
        doublings: xr.DataArray = abs(xr.apply_ufunc(np.log2, change))
        return doublings.mean(["time", "species"])

    def gene(self, name: str) -> xr.DataArray:
        """The rabbits' mean at the end; NaN if they died out."""
        return self.data["final_gene_mean"].sel(species="rabbit", gene=name)
