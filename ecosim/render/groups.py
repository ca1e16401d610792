"""Draws the members of a wildlife group apart. In the model they all stand on one spot."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim.rays import bodies
from ecosim.rays.bodies import Source, Table
from ecosim.render.snapshot import Snapshot
from ecosim.scenarios import clock

_GOLDEN_ANGLE = 2.39996  # radians, at which a spiral packs its points most evenly
_BODY_GAP = 2.8  # body radii
_DOT_GAP, _WIDEST_CLUSTER = 0.4, 1.2  # dot diameters


def _ranks(animals: Table) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Each animal's place by id among those of its species on its spot, and how many those are."""
    spots = np.column_stack([animals["species"], animals["x"], animals["y"]])
    order = np.lexsort((animals["id"], *spots.T))
    starts = np.flatnonzero(np.append(True, np.diff(spots[order], axis=0).any(axis=1)))
    sizes = np.diff(starts, append=len(order))
    back = np.argsort(order)
    return (np.arange(len(order)) - np.repeat(starts, sizes))[back], np.repeat(sizes, sizes)[back]


def _mesh_heights(terrain: Any, x: NDArray[Any], y: NDArray[Any]) -> NDArray[np.float64]:
    """Of the triangles that are drawn. Within a wide cell, the true surface can lie metres from them."""
    cell = terrain.cell_size
    (west, east), (south, north) = np.divmod(x / cell - 0.5, 1), np.divmod(y / cell - 0.5, 1)

    def corner(right: Any, up: Any) -> NDArray[np.float64]:
        return bodies.surface_heights(terrain, (west + right + 0.5) * cell, (south + up + 0.5) * cell)

    low, high = np.minimum(east, north), np.maximum(east, north)
    third = corner(east >= north, east < north)
    return np.asarray((1 - high) * corner(0, 0) + (high - low) * third + low * corner(1, 1))


def apart(source: Source, magnify: float, dot_metres: ArrayLike = 0) -> Source:
    """With each group on a spiral round its first member, and the rarest species last, so that it is on top.

    `dot_metres` is the width on the ground of each species' dots, if animals are drawn as dots. The columns
    `spot_x` and `spot_y` keep the true place.
    """
    if not clock.is_dated(source.scenario) or not len(source.animals):
        return source
    state = source if isinstance(source, Snapshot) else Snapshot.of(source)
    animals = state.animals
    ranks, sizes = _ranks(animals)
    radii = np.array([bodies.MODEL_RADII[one.model] * one.size for one in bodies.species_of(state, animals)])
    widths = np.broadcast_to(dot_metres, len(radii))[animals["species"]]
    for_dots = widths * np.minimum(_DOT_GAP, _WIDEST_CLUSTER / np.sqrt(sizes))
    reach = np.sqrt(ranks) * np.maximum(_BODY_GAP * magnify * radii[animals["species"]], for_dots)
    turn, (width, height) = _GOLDEN_ANGLE * ranks, state.terrain.size
    x = np.clip(animals["x"] + reach * np.cos(turn), 0, width)
    y = np.clip(animals["y"] + reach * np.sin(turn), 0, height)
    animals = animals.changed(
        x=x, y=y, z=_mesh_heights(state.terrain, x, y), spot_x=animals["x"], spot_y=animals["y"]
    )
    order = np.lexsort((animals["id"], -np.bincount(animals["species"])[animals["species"]]))
    return replace(state, tables={**state.tables, "animals": animals.take(order)})
