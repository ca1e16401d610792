"""Batches of rays against animals, food and the terrain. It needs no EGL."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ecosim._base import _native, arguments, machine
from ecosim._base._native import check, lib, pointer
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.units import Quantity
from ecosim.rays import bodies
from ecosim.rays.bodies import Source

Mask = str | Iterable[str] | NDArray[np.bool_]
Selection = slice | NDArray[np.intp]


@dataclass(frozen=True, eq=False)
class Hits:
    """What each ray hit first.

    Attributes:
        id: of the thing hit; −1 for the terrain or nothing.
        row: its row in its table, until the simulation next changes; or −1.
        distance: in metres from the origin; infinity for nothing.
        point: (n, 3), that far along the ray; NaN for nothing.
    """

    id: NDArray[np.int64]
    row: NDArray[np.int64]
    distance: NDArray[np.float64]
    point: NDArray[np.float64]
    _codes: NDArray[np.intp]
    _names: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.id)

    @cached_property
    def table(self) -> NDArray[np.str_]:
        """The name of the table hit ("animals", "bushes", ...), or "terrain", or "" for nothing."""
        return np.array(self._names)[self._codes]


def _select(source: Source, mask: Mask | None) -> dict[str, Selection]:
    """The rows of each table that may be hit."""
    tables = bodies.tables_of(source)
    if mask is None:
        return dict.fromkeys(tables, slice(None))
    if not isinstance(mask, Iterable):
        raise ScenarioError(f"mask must be names of tables or species, or a boolean array, not {brief(mask)}")
    entries = np.atleast_1d(mask if isinstance(mask, str | np.ndarray) else np.array(list(mask)))
    if entries.dtype == bool:
        if entries.shape != (len(source.animals),):
            raise ScenarioError(f"a boolean mask needs {len(source.animals)} values, one an animal")
        return {"animals": np.flatnonzero(entries)}
    species = source.animals.labels("species")
    names = {arguments.choice("a name in mask", name, [*tables, *species]) for name in entries.tolist()}
    chosen: dict[str, Selection] = {name: slice(None) for name in tables if name in names}
    if "animals" not in chosen and names.intersection(species):
        wanted = np.array([name in names for name in species])
        chosen["animals"] = np.flatnonzero(wanted.take(source.animals["species"]))
    return chosen


def _spheres(source: Source, chosen: dict[str, Selection], radius: float | None) -> dict[str, NDArray[Any]]:
    pieces: dict[str, list[NDArray[Any]]] = {name: [] for name in ("id", "x", "y", "z", "radius")}
    for name, rows in chosen.items():
        table = getattr(source, name)
        for column in ("id", "x", "y"):
            pieces[column].append(table[column][rows])
        count = len(pieces["id"][-1])
        pieces["z"].append(table["z"][rows] if "z" in table else np.full(count, np.nan, np.float32))
        pieces["radius"].append(
            bodies.radii(source, name)[rows] if radius is None else np.full(count, radius)
        )
    return {
        name: np.concatenate([np.empty(0, np.int8), *parts], dtype=np.int64 if name == "id" else np.float32)
        for name, parts in pieces.items()
    }


def _per_ray(name: str, values: ArrayLike, count: int, dtype: type) -> NDArray[Any]:
    try:
        return np.ascontiguousarray(np.broadcast_to(values, count).astype(dtype, casting="same_kind"))
    except (TypeError, ValueError):
        kind = "id" if dtype is np.int64 else "number"
        raise ScenarioError(f"{name} must be one {kind}, or one for each of the {count} rays") from None


def _lines(origins: ArrayLike, directions: ArrayLike) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    starts, ways = (
        arguments.points("origins", origins, (3,), unit="m"),
        arguments.points("directions", directions, (3,)),
    )
    if len(starts) != len(ways) and 1 not in (len(starts), len(ways)):
        raise ScenarioError(f"there are {len(starts)} origins but {len(ways)} directions")
    lengths = np.sqrt(np.einsum("ij,ij->i", ways, ways))
    if not lengths.all():
        raise ScenarioError(f"direction {int(lengths.argmin())} has no length")
    starts, ways = np.broadcast_arrays(starts, ways / lengths[:, None])
    return np.array(starts, order="C"), np.array(ways, order="C")


def raycast(
    source: Source,
    origins: ArrayLike,
    directions: ArrayLike,
    *,
    max_distance: ArrayLike = np.inf,
    method: Literal["nearest", "cone"] = "nearest",
    mask: Mask | None = None,
    ignore: ArrayLike | None = None,
    radius: Quantity | None = None,
    terrain: bool = True,
) -> Hits:
    """Find what each ray hits in a simulation or a frame.

    Bodies are spheres that rest on the ground, sized by species and age; a ray that starts inside one hits
    it at distance 0. Trees and boulders are scenery, and stop nothing.

    Args:
        origins, directions: (n, 3) in metres, or one point for all rays. Directions may have any length.
        max_distance: in metres; one value, or one for each ray.
        method: "nearest" is the exact first hit. "cone" is Algorithm 1 of *Be a Bee*: of the bodies near the
            ray, that whose centre is at the smallest angle to it. It reports the distance to that centre,
            and never hits the terrain.
        mask: what may be hit: names of tables and species, or a boolean for each animal. By default all.
        ignore: an id that a ray passes through, such as the animal that casts it; one, or one for each ray.
        radius: in metres, in place of every body's own.
        terrain: whether the ground and the water's surface stop rays.
    """
    cone = arguments.choice("method", method, ("nearest", "cone")) == "cone"
    starts, ways = _lines(origins, directions)
    count = len(starts)
    reach = _per_ray("max_distance", arguments.in_unit("max_distance", max_distance, "m"), count, np.float64)
    if not (reach > 0).all():
        raise ScenarioError("max_distance must be above 0")
    ignored = None if ignore is None else _per_ray("ignore", ignore, count, np.int64)
    chosen = _select(source, mask)
    spheres = _spheres(
        source, chosen, None if radius is None else arguments.positive("radius", radius, unit="m")
    )
    rays = {
        "count": count,
        "origins": pointer(starts, "double"),
        "directions": pointer(ways, "double"),
        "max_distance": pointer(reach, "double"),
        "ignore": pointer(ignored, "int64_t"),
        "cone": cone,
        "terrain": bool(terrain),
        "threads": getattr(source, "threads", None) or machine.default_threads(),
    }
    targets = {
        name: pointer(values, "int64_t" if name == "id" else "float") for name, values in spheres.items()
    }
    found, distances = np.empty(count, np.int64), np.empty(count)
    check(
        lib.es_rays_cast(
            _native.struct("es_rays", rays),
            _native.struct("es_spheres", {**targets, "count": len(spheres["id"])}),
            source.terrain.rasters,
            pointer(found, "int64_t"),
            pointer(distances, "double"),
        )
    )
    points = starts + ways * np.where(found == lib.ES_RAY_MISS, np.nan, distances)[:, None]
    return _hits(source, chosen, found, distances, points)


def _hits(
    source: Source,
    chosen: dict[str, Selection],
    found: NDArray[np.int64],
    distances: NDArray[np.float64],
    points: NDArray[np.float64],
) -> Hits:
    """Trace places among the spheres back to tables, rows and ids."""
    ids, rows = np.full(len(found), -1), np.full(len(found), -1)
    codes, first = (found == lib.ES_RAY_TERRAIN).astype(np.intp), 0
    for code, (name, selection) in enumerate(chosen.items(), start=2):
        table = getattr(source, name)
        count = len(table) if isinstance(selection, slice) else len(selection)
        rays = np.flatnonzero((found >= first) & (found < first + count))
        rows[rays] = found[rays] - first if isinstance(selection, slice) else selection[found[rays] - first]
        ids[rays], codes[rays] = table["id"][rows[rays]], code
        first += count
    return Hits(ids, rows, distances, points, codes, ("", "terrain", *chosen))
