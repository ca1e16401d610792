"""Values over the world: the layers, forage and drivers of a source, and the maps that users bring."""

import weakref
from collections.abc import Container, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, UnknownNameError, brief, suggest
from ecosim.rays.bodies import Source
from ecosim.runs import dataframes
from ecosim.runs.layers import RecordedLayers, forage_grid
from ecosim.runs.recording import Recorded, Recording, recording_of
from ecosim.scenarios import clock
from ecosim.scenarios.model import plan_of
from ecosim.storage import stored_layers
from ecosim.terrain import Terrain

Edges = tuple[float, float, float, float]  # west, south, width and height, in metres

_COUNTS = ("use", "deaths")  # the maps of ecosim.analysis in which 0 means that nothing happened


@dataclass(frozen=True, eq=False)
class Map:
    """Values that never change, indexed [y, x] from the south-west. NaN is no value."""

    values: NDArray[Any] = field(repr=False)
    name: str
    edges: Edges | None = None  # None: it is stretched over the world
    unit: str = ""
    labels: tuple[str, ...] = ()  # if the values are classes
    aside: str = ""  # for its legend
    counts: bool = False  # whether its colours start at 0, and cells of 0 are left clear

    def __hash__(self) -> int:
        return hash(self._key)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Map) and self._key == other._key

    @property
    def _key(self) -> tuple[Any, ...]:
        """Two views of one layer are one map, and are painted once."""
        facts = (self.name, self.edges, self.unit, self.labels, self.aside, self.counts)
        return self.values.ctypes.data, self.values.shape, self.values.dtype, *facts

    @cached_property
    def extremes(self) -> NDArray[np.float64]:
        """The lowest and the highest finite value; neither if there is none."""
        finite = self.values[np.isfinite(self.values)]
        return np.array([finite.min(), finite.max()] if finite.size else [], np.float64)

    def edges_on(self, terrain: Terrain) -> Edges:
        """Where it lies, or an error if it does not fit."""
        (rows, columns), (east, north) = self.values.shape, terrain.size
        if self.edges is None and abs(columns * north - rows * east) >= max(east, north):
            raise ScenarioError(
                f"drape: an array of shape {self.values.shape} does not fit a world of"
                f" {terrain.ground.shape} cells; index it [y, x], and cover the whole world"
            )
        west, south, width, height = self.edges or whole(terrain)
        if not (-width < west < east and -height < south < north):
            raise ScenarioError(
                f"drape: this map begins at x = {west:g} and y = {south:g}, outside the world;"
                " its coordinates must be metres from the world's south-west corner"
            )
        return west, south, width, height


def whole(terrain: Terrain) -> Edges:
    """The edges of the world."""
    return 0, 0, terrain.size[0], terrain.size[1]


def at_cells(
    values: NDArray[Any], edges: Edges, terrain: Terrain, stride: int, outside: float
) -> NDArray[Any]:
    """A raster's values at the centres of the cells `[::stride, ::stride]` of a terrain."""
    west, south, width, height = edges
    y, x = ((np.arange(0, cells, stride) + 0.5) * terrain.cell_size for cells in terrain.ground.shape)
    rows = np.floor((y - south) / height * values.shape[0]).astype(np.intp)
    columns = np.floor((x - west) / width * values.shape[1]).astype(np.intp)
    found = values[np.ix_(rows.clip(0, values.shape[0] - 1), columns.clip(0, values.shape[1] - 1))]
    found[(y < south) | (y > south + height)] = found[:, (x < west) | (x > west + width)] = outside
    return np.asarray(found)


def as_map(given: Any) -> Map:
    """A copy of an array, or of a DataArray whose coordinates x and y are the centres of its cells."""
    if isinstance(given, Map):
        return given
    if not hasattr(given, "dims"):
        return Map(_numbers(given), "drape")
    given = given.squeeze([name for name in given.dims if name not in ("x", "y") and given.sizes[name] == 1])
    if set(given.dims) != {"x", "y"} or not {"x", "y"} <= set(given.coords):
        raise ScenarioError(
            f"drape: a map needs the coordinates y and x and no other dimension, not {given.dims};"
            " of a layer, pick one time or give its name"
        )
    given, name = given.sortby(["y", "x"]).transpose("y", "x"), str(given.name or "drape")
    values, facts = _numbers(given.to_numpy()), given.attrs
    (west, width), (south, height) = (_span(given[axis].to_numpy(), facts.get("cell_size")) for axis in "xy")
    labels = tuple(map(str, facts.get("labels", ())))
    counts = name in _COUNTS and not (values < 0).any()
    edges = (west, south, width, height)
    return Map(values, name, edges, str(facts.get("units", "")), labels, counts=counts)


def _numbers(given: Any) -> NDArray[Any]:
    try:
        values = np.ma.asarray(given)
    except ValueError:
        values = np.ma.zeros(0)
    if values.ndim != 2 or not values.size or values.dtype.kind not in "biuf":
        raise ScenarioError(f"drape must be a name, or numbers indexed [y, x], not {brief(given)}")
    return np.asarray(
        np.ma.filled(values.astype(np.result_type(values.dtype, np.float32), order="C"), np.nan)
    )


def _span(centres: NDArray[Any], cell_size: float | None) -> tuple[float, float]:
    """The first edge of a row of cells, and its length."""
    steps = np.diff(centres.astype(np.float64)) if len(centres) > 1 else np.array([cell_size or 0])
    if not (steps.min() > 0 and np.ptp(steps) < 0.01 * steps.min()):
        raise ScenarioError("drape: the coordinates x and y of a map must be evenly spaced")
    return float(centres[0] - steps.mean() / 2), float(len(centres) * steps.mean())


def forage_kinds(scenario: Any) -> list[str]:
    """None in the thesis model."""
    return list(getattr(scenario, "forage", ()))


def _forage(source: Source, kind: str) -> Map:
    amounts, side = forage_grid(source, forage_kinds(source.scenario).index(kind))
    return Map(amounts, kind, (0, 0, amounts.shape[1] * side, amounts.shape[0] * side), "J/m²")


def _aside(frame: Source, sampled: float) -> str:
    return "" if abs(sampled - frame.time) < 1e-6 else f"at {clock.moment_text(frame.scenario, sampled)}"


_last_read: weakref.WeakKeyDictionary[Recording, dict[str, Any]] = weakref.WeakKeyDictionary()


def _recorded(frame: Source, name: str) -> tuple[NDArray[Any], str]:
    """The sample that is nearest in time, and its time if that is another."""
    recording = recording_of(frame)
    layers, known = RecordedLayers(recording), _last_read.setdefault(recording, {})
    times = layers.times(name)
    index = int(np.abs(times - frame.time).argmin())
    if (last := known.get(name)) is None or last[0] != index:
        last = known[name] = index, layers.samples(name, slice(index, index + 1)).to_numpy()[0]
    return last[1], "" if name in _steady_layers(frame) else _aside(frame, times[index])


def _layer(source: Source, name: str) -> Map:
    values, aside = _recorded(source, name) if isinstance(source, Recorded) else (source.layers[name], "")
    column = stored_layers.column(source.scenario, name, values.shape)
    return Map(values, name, None, column.unit, tuple(column.labels or ()), aside)


_steady: weakref.WeakKeyDictionary[Terrain, tuple[Any, list[str]]] = weakref.WeakKeyDictionary()


def _steady_layers(source: Source) -> list[str]:
    """Those that do not change with time."""
    scenario, known = source.scenario, _steady.get(source.terrain)
    if known is None or known[0] is not scenario.layers:
        planned = plan_of(scenario).layers if scenario.layers else {}
        steady = [name for name, layer in planned.items() if not layer.changes]
        known = _steady[source.terrain] = scenario.layers, steady
    return known[1]


def _drivers(source: Source) -> dict[str, Map]:
    """Each as one cell over the whole world. Of a frame, those of the nearest count."""
    state: Any = source
    if not isinstance(source, Recorded):
        values, aside = source.drivers, ""
    elif (table := dataframes.drivers(recording_of(source).store)).empty:
        return {}
    else:
        nearest = int(np.abs(table.index.to_numpy() - state.time).argmin())
        values, aside = table.iloc[nearest].to_dict(), _aside(state, table.index[nearest])
    return {
        name: Map(np.array([[value]]), name, whole(state.terrain), aside=aside)
        for name, value in values.items()
    }


def held_by(source: Source, names: Container[str] | None) -> Mapping[str, Map]:
    """The layers, forage and drivers with these names.

    With none, what costs little: a simulation's, but for layers that change.
    """
    if hasattr(source, "held"):
        return source.held  # type: ignore[no-any-return]
    if not (isinstance(source, Recorded) or hasattr(source, "layers")):
        return {}
    scenario, kinds = source.scenario, forage_kinds(source.scenario)
    if names is None:
        names = () if isinstance(source, Recorded) else {*kinds, *scenario.drivers, *_steady_layers(source)}
    maps = {name: _layer(source, name) for name in scenario.layers if name in names}
    if getattr(source, "forage", None):
        maps |= {kind: _forage(source, kind) for kind in kinds if kind in names}
    return maps | (_drivers(source) if any(name in names for name in scenario.drivers) else {})


def full_name(scenario: Any, name: str) -> str:
    """The name "forage" stands for the first kind, unless a layer has it."""
    kinds = forage_kinds(scenario)
    return kinds[0] if name == "forage" and kinds and name not in (*kinds, *scenario.layers) else name


_heights: weakref.WeakKeyDictionary[Terrain, Map] = weakref.WeakKeyDictionary()


def _elevation(terrain: Terrain) -> Map:
    if terrain not in _heights:
        values = np.where(terrain.cover == lib.ES_COVER_NODATA, np.nan, terrain.height)
        _heights[terrain] = Map(values, "elevation", unit="m")
    return _heights[terrain]


def named(source: Source, option: str, name: str, *, drivers: bool = False) -> Map:
    """A layer, a kind of forage or the elevation; with `drivers`, a layer or a driver."""
    scenario = source.scenario
    kinds, name = forage_kinds(scenario), full_name(scenario, name)
    known = [*scenario.layers, *(scenario.drivers if drivers else (*kinds, "elevation"))]
    if name not in known:
        others = "driver" if drivers else "forage"
        raise UnknownNameError(
            f"{option}: there is no layer or {others} {brief(name)}; {suggest(name, known)}"
        )
    if name in (held := held_by(source, {name})):
        return held[name]
    if name == "elevation" and name not in scenario.layers:
        return _elevation(source.terrain)
    advice = (
        "a run has its drivers only with Record.counts"
        if name in scenario.drivers
        else "draw the simulation or its run"
    )
    raise ScenarioError(f"{option}: this state does not hold {brief(name)}; {advice}")
