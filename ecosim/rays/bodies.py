"""What the renderer and ray casting both read from a source: its tables, and how large things are."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import _native
from ecosim.runs.recording import Recorded, recording_of
from ecosim.scenarios import clock
from ecosim.tables.declarations import FRAME_TABLES

Source = Any  # a Simulation, a stored Frame or a Snapshot
Table = Any

BORN_MATURITY = "maturity_at_birth"  # the column in which a snapshot keeps what the pedigree says
NEWBORN_SCALE = 0.5
BODY_SECONDS = 4  # for which the dead lie whole, before they are a carcass

# Metres: the spheres that stand for bodies, resting on the ground.
MODEL_RADII = {
    "rabbit": 0.22,
    "deer": 0.75,
    "wolf": 0.55,
    "bear": 0.8,
    "moose": 1.2,
    "hare": 0.28,
    "lynx": 0.42,
}
TABLE_RADII = {"bushes": 0.6, "carrots": 0.2, "carcasses": 0.35, "bees": 0.06, "hives": 0.5, "flowers": 0.25}


def tables_of(source: Source) -> dict[str, Table]:
    """The tables of bodies that the source has."""
    found = {name: getattr(source, name, None) for name in FRAME_TABLES if name != "forage"}
    return {name: table for name, table in found.items() if table is not None}


def species_of(source: Source, table: Table) -> list[Any]:
    """The scenario's species, by their code in the table."""
    return [source.scenario.species[name] for name in table.labels("species")]


def pedigree_maturities(source: Source, table: Table) -> NDArray[np.float32] | None:
    """Those that a frame's animals were born with, if its run has a pedigree."""
    return recording_of(source).maturities(table["id"]) if isinstance(source, Recorded) else None


def maturities(source: Source, table: Table) -> NDArray[np.float32]:
    """From the table, or else the run's pedigree, or else the mean of the species' founders."""
    if clock.is_dated(source.scenario):
        ages = [one.breeding.maturity if one.breeding else 0 for one in species_of(source, table)]
        return np.asarray(np.array(ages, np.float32).take(table["species"]))
    for name in ("maturity", BORN_MATURITY):
        if name in table:
            return np.asarray(table[name])
    if (born := pedigree_maturities(source, table)) is not None:
        return born
    pools = [s.genes.maturity.pool(s.founders or source.scenario.founders) for s in species_of(source, table)]
    return np.asarray(np.array([np.mean(values) for values, _ in pools], np.float32).take(table["species"]))


def growth(source: Source, table: Table) -> NDArray[np.float32]:
    """From 0 at birth to 1 at maturity; 1 where the age is not known."""
    if "age" not in table:
        return np.ones(len(table), np.float32)
    maturity = maturities(source, table)
    share = np.fmin(table["age"] / np.maximum(maturity, 1e-6), 1)
    return np.asarray(
        np.where(maturity > 0, share, 1) if clock.is_dated(source.scenario) else share, np.float32
    )


def _statures(source: Source, table: Table) -> NDArray[np.float32]:
    """Against a grown animal: by the cube root of mass where a wildlife table has it, and else by age."""
    grown = growth(source, table)
    statures = NEWBORN_SCALE + (1 - NEWBORN_SCALE) * grown
    if clock.is_dated(source.scenario) and "mass" in table:
        for code in np.unique(table["species"]):
            rows = (table["species"] == code) & (table["mass"] > 0)
            if len(adults := table["mass"][rows & (grown >= 1)]):
                statures[rows] = np.minimum(np.cbrt(table["mass"][rows] / np.median(adults)), 1)
    return statures


def scales(source: Source, table: Table) -> NDArray[np.float32]:
    """How large each animal is against its model."""
    sizes = np.array([species.size for species in species_of(source, table)], np.float32)
    return np.asarray(sizes.take(table["species"]) * _statures(source, table))


def radii(source: Source, name: str) -> NDArray[np.float32]:
    """The radius in metres of each body in a table."""
    table = getattr(source, name)
    if name != "animals":
        return np.full(len(table), TABLE_RADII[name], np.float32)
    by_species = np.array([MODEL_RADII[species.model] for species in species_of(source, table)], np.float32)
    return np.asarray(by_species.take(table["species"]) * scales(source, table))


def surface_heights(terrain: Any, x: ArrayLike, y: ArrayLike) -> NDArray[np.float64]:
    """The height in metres of the ground, or of the water on it."""
    east, north = (np.array(values, np.float64, order="C") for values in np.broadcast_arrays(x, y))
    heights = np.empty(east.shape)
    pointers = (_native.pointer(array.reshape(-1), "double") for array in (east, north, heights))
    _native.lib.es_surface_heights(terrain.rasters, heights.size, *pointers)
    return heights
