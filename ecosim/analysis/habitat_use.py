"""Use against availability: Manly's selection ratios."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief, warn
from ecosim.analysis import landscape
from ecosim.analysis.choices import known_name
from ecosim.analysis.intervals import CONFIDENCE
from ecosim.analysis.ranges import convex_polygon
from ecosim.analysis.steps import independent, require_columns
from ecosim.terrain import Terrain, ground

_STRETCHES = 10  # into which a lone animal's track is cut
_BINS, _MOST_BINS = 5, 100
Bins = int | Sequence[float] | None


def _edges(values: NDArray[Any], bins: Bins) -> NDArray[Any]:
    if bins is None or np.ndim(bins) == 0:
        count = arguments.whole("bins", _BINS if bins is None else bins, low=1, high=_MOST_BINS)
        return np.unique(np.quantile(values, np.linspace(0, 1, count + 1), method="higher"))
    edges = np.array([arguments.number("bins", edge, low=-np.inf) for edge in np.asarray(bins, object)])
    if not 2 <= len(edges) <= _MOST_BINS + 1 or (np.diff(edges) <= 0).any():
        raise ScenarioError(f"bins must be a count, or 2 to {_MOST_BINS + 1} rising edges, not {brief(bins)}")
    # Values beyond the edges are used and available too.
    return np.unique([min(edges[0], values.min()), *edges, max(edges[-1], values.max())])


def _written(numbers: NDArray[Any]) -> list[str]:
    """With four digits, or as many as tell them apart."""
    versions = ([f"{number:.{digits}g}" for number in numbers] for digits in range(4, 18))
    return next(texts for texts in versions if len(set(texts)) == len(texts))


def _classes(
    world: landscape.World, of: str, bins: Bins, is_open: NDArray[np.bool_]
) -> tuple[NDArray[np.intp], list[str]]:
    """The class of each cell, or -1, and the names of the classes."""
    labels: Sequence[str] | None = None
    values: NDArray[Any]
    if of in ("ground", "elevation"):
        terrain = landscape.terrain_in(world)
        values, labels = (terrain.ground, Terrain.GROUND) if of == "ground" else (terrain.height, None)
    else:
        (values,) = landscape.fixed_rasters(world, [of])
        layer = landscape.scenario_in(world).layers.get(of)
        labels = layer.labels() if layer else None
    if labels and bins is not None:
        raise ScenarioError(f"bins are for numbers, and {of} has classes")
    if np.isnan(found := values[is_open]).any():
        raise ScenarioError(f"{brief(of)} is not a number everywhere")
    if labels:
        codes = values
    elif len(few := np.unique(found)) <= (_BINS if bins is None else 1):
        codes, labels = np.searchsorted(few, values), _written(few)
    else:
        edges = _edges(found, bins)
        codes = np.searchsorted(edges[1:-1], values, side="right")
        labels = [f"{low} to {high}" for low, high in pairwise(_written(edges))]
    return np.where(is_open, np.nan_to_num(codes).astype(np.intp), -1), list(labels)


def _within_range(terrain: Terrain, codes: NDArray[np.intp], fixes: pd.DataFrame) -> NDArray[np.intp]:
    """The classes of the cells that hold a fix, or whose centres lie in the polygon around all fixes."""
    points, (x, y) = fixes[["x", "y"]].to_numpy(float), ground.centres(terrain)
    (west, south), (east, north) = (
        (at(points, axis=0) / terrain.cell_size).astype(int) for at in (np.min, np.max)
    )
    inside = np.zeros(codes.shape, bool)
    for ring in convex_polygon(points, 1)[1]:
        box = inside[south : north + 1, west : east + 1]
        box[:] = True
        for (x0, y0), (x1, y1) in pairwise(ring):  # anticlockwise
            box &= (x1 - x0) * (y[south : north + 1] - y0) >= (y1 - y0) * (x[west : east + 1] - x0)
    inside.flat[fixes["cell"].to_numpy()] = True
    return codes[inside]


def _shares(codes: NDArray[np.intp], count: int) -> NDArray[np.float64]:
    cells = np.bincount(codes[codes >= 0], minlength=count)
    return np.asarray(cells / cells.sum())


def _ratios(used: NDArray[Any], expected: NDArray[Any], labels: list[str]) -> pd.DataFrame:
    """From the fixes of each replicate in each class, and those that it would have with no selection."""
    from scipy.special import stdtrit

    present, replicates = expected.sum(axis=0) > 0, len(used)
    used, expected = used[:, present], expected[:, present]
    ratio = used.sum(axis=0) / expected.sum(axis=0)
    margin = np.full(len(ratio), np.nan)
    if replicates > 1:
        error = (used - ratio * expected).std(axis=0, ddof=1) / replicates**0.5 / expected.mean(axis=0)
        margin = np.where(ratio > 0, stdtrit(replicates - 1, (1 + CONFIDENCE) / 2) * error, np.nan)
    columns = {
        "fixes": used.sum(axis=0),
        "used": used.sum(axis=0) / used.sum(),
        "available": expected.sum(axis=0) / used.sum(),
        "ratio": ratio,
        "low": np.maximum(ratio - margin, 0),
        "high": ratio + margin,
        "replicates": replicates,
    }
    return pd.DataFrame(columns, pd.Index(labels)[present])


def selection_ratios(
    tracks: pd.DataFrame,
    world: landscape.World,
    of: str = "ground",
    *,
    bins: Bins = None,
    available: Literal["world", "range"] = "world",
    swims: bool = False,
) -> pd.DataFrame:
    """How much animals use each class of habitat, compared with how much of it is available.

    The table has a row for each class, with its fixes, the shares used and available, and their ratio with
    its 95 % interval. The replicates behind the interval are the animals, or ten stretches of a lone animal's
    track.

    Args:
        of: What the classes are of: the name of a layer, "ground", "elevation" or a formula.
        bins: For numbers, the edges of the classes, or how many classes of equal area to make.
        available: "world" for all of the world's open ground, or "range" for that within each animal's convex
            polygon.
        swims: Whether water counts as open ground.
    """
    known_name("kind of availability", available, ("world", "range"))
    fixes = independent(require_columns(tracks, "id", "time", "x", "y").sort_values(["id", "time"]))
    terrain = landscape.terrain_in(world)
    codes, labels = _classes(world, of, bins, landscape.open_ground(terrain, swims=swims))
    cells = landscape.cells_under(terrain, fixes["x"].to_numpy(), fixes["y"].to_numpy())
    kept = (cells >= 0) & (codes.flat[cells] >= 0)
    if not kept.any():
        raise ScenarioError("no fix lies on the world's open ground")
    if not kept.all():
        warn(f"{(~kept).sum():,} of {len(kept):,} fixes are left out: outside the world or on closed ground")
    animals, overall = (
        fixes.assign(cell=cells)[kept].groupby("id", observed=True),
        _shares(codes, len(labels)),
    )
    used, expected = [], []
    for _, own in animals:
        shares = overall if available == "world" else _shares(_within_range(terrain, codes, own), len(labels))
        visited = codes.flat[own["cell"].to_numpy()]
        for part in np.array_split(visited, 1 if animals.ngroups > 1 else min(_STRETCHES, len(visited))):
            used.append(np.bincount(part, minlength=len(labels)))
            expected.append(len(part) * shares)
    return _ratios(np.array(used), np.array(expected), labels).rename_axis(of)
