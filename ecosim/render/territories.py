"""Rings round the homes of wildlife groups."""

import numpy as np
from numpy.typing import NDArray

from ecosim._base.errors import ScenarioError
from ecosim.rays import bodies
from ecosim.rays.bodies import Source
from ecosim.render.coloring import Legend, species_colors
from ecosim.render.trails import SEGMENT, on_ground, own_colors

_SIDES = 96
_UNSPACED = 1 / 80  # of the world's length: the radius for a species whose homes need no room


def rings(source: Source, group_colors: NDArray[np.uint8] | None) -> tuple[NDArray[np.void], Legend]:
    """A ring is as wide as its species' `spacing`, so those of neighbours can touch but not cross.

    It ends at the world's edge, and has its species' colour unless the animals are coloured by their group.
    """
    animals = source.animals
    if not all(name in animals for name in ("group", "home_x", "home_y")):
        raise ScenarioError("territories need the wildlife model, and frames with group, home_x and home_y")
    groups = [species.groups for species in bodies.species_of(source, animals)]
    spacings = np.array([one.spacing if one else 0 for one in groups])
    radii = np.where(spacings > 0, spacings / 2, _UNSPACED * max(source.terrain.size))
    rows = np.flatnonzero(np.isfinite(animals["home_x"]))
    rows = rows[
        np.unique(np.column_stack([animals["species"], animals["group"]])[rows], axis=0, return_index=True)[1]
    ]
    turns = np.exp(2j * np.pi * np.arange(_SIDES + 1) / _SIDES)
    homes = animals["home_x"][rows] + 1j * animals["home_y"][rows]
    corners = homes[:, None] + radii[animals["species"][rows], None] * turns
    places = np.stack([corners.real, corners.imag], axis=-1)
    points = on_ground(source, places.reshape(-1, 2)).reshape(-1, _SIDES + 1, 3)
    segments = np.empty((len(rows), _SIDES), SEGMENT)
    segments["from"], segments["to"] = points[:, :-1], points[:, 1:]
    segments["color"] = (own_colors(source, "animals") if group_colors is None else group_colors)[rows, None]
    inside = ((places >= 0) & (places <= source.terrain.size)).all(axis=-1)
    is_dash = np.arange(_SIDES) % 3 < 2  # or a ring could be taken for a trail
    legend = _legend(source, groups, spacings, group_colors is not None)
    return segments[is_dash & inside[:, :-1] & inside[:, 1:]], legend


def _legend(source: Source, groups: list[object], spacings: NDArray[np.float64], repainted: bool) -> Legend:
    colors, entries = species_colors(source), {}
    for name, one, spacing in zip(source.animals.labels("species"), groups, spacings, strict=True):
        if getattr(one, "settling", None) is not None:
            words = f"{name}, {spacing / 1000:g} km across" if spacing else name
            entries[words] = (90, 90, 90) if repainted else colors[name]
    return Legend("territories", tuple(entries.values()), tuple(entries), mark="ring")
