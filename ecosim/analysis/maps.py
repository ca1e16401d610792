"""Maps of use, deaths, forage and layers. Each is indexed [y, x] by the centres of its squares, in metres."""

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, warn
from ecosim._base.units import Instant, Quantity
from ecosim.analysis import landscape
from ecosim.analysis.choices import is_between, known_name, known_names
from ecosim.analysis.steps import require_columns
from ecosim.analysis.tracks import Names, asked_span, blocks_of_fixes, chosen_frames, require_run
from ecosim.runs.layers import RecordedLayers, forage_grid
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run
from ecosim.scenarios import clock
from ecosim.scenarios.model import plan_of
from ecosim.simulation import Simulation
from ecosim.storage import stored_layers
from ecosim.terrain import Terrain

if TYPE_CHECKING:
    import xarray as xr

USE_UNIT, DEATHS_UNIT = "share of fixes", "animals"


def _as_map(values: NDArray[Any], side: float, name: str, units: str, **more: Any) -> "xr.DataArray":
    import xarray as xr

    y, x = ((np.arange(squares) + 0.5) * side for squares in values.shape)
    return xr.DataArray(values, {"y": y, "x": x}, name=name, attrs={"units": units, "cell_size": side} | more)


def _counted(
    terrain: Terrain, cell: Quantity | None, places: Iterable[tuple[Any, Any]]
) -> tuple[NDArray[np.int64], float]:
    """The points in each square of whole cells, and the side of a square."""
    side = terrain.cell_size if cell is None else arguments.positive("cell", cell, unit="m")
    block = max(1, round(min(side, max(terrain.size)) / terrain.cell_size))
    counts, outside = np.zeros([-(-cells // block) for cells in terrain.ground.shape], np.int64), 0
    for x, y in places:
        cells = landscape.cells_under(terrain, np.asarray(x), np.asarray(y))
        rows, columns = np.divmod(cells[cells >= 0], terrain.ground.shape[1])
        np.add.at(counts, (rows // block, columns // block), 1)
        outside += len(cells) - len(rows)
    if outside:
        warn(f"{outside:,} of {outside + counts.sum():,} points are left out: they lie outside the world")
    return counts, block * terrain.cell_size


def use_map(
    world: landscape.World,
    tracks: pd.DataFrame | None = None,
    *,
    species: Names = None,
    start: Instant | None = None,
    stop: Instant | None = None,
    cell: Quantity | None = None,
) -> "xr.DataArray":
    """The share of the fixes in each square: those of `tracks`, or else all in a run's frames.

    `cell` is the side of a square, which is rounded to whole cells of the world; by default it is one.
    """
    places: Iterable[tuple[Any, Any]]
    terrain = landscape.terrain_in(world)
    if tracks is None:
        if not isinstance(world, Run):
            raise ScenarioError("a map of use needs a run, or tracks")
        blocks = blocks_of_fixes(world, chosen_frames(world, start, stop), "xy", species)
        places = ((block["x"], block["y"]) for block in blocks)
    elif any(choice is not None for choice in (species, start, stop)):
        raise ScenarioError("species, start and stop choose among a run's frames; of tracks, pick the rows")
    else:
        places = [(require_columns(tracks, "x", "y")["x"], tracks["y"])]
    counts, side = _counted(terrain, cell, places)
    if not (fixes := int(counts.sum())):
        raise ScenarioError("there is no fix to map")
    return _as_map(counts / fixes, side, "use", USE_UNIT, fixes=fixes)


def death_map(
    run: Run,
    *,
    species: Names = None,
    cause: Names = None,
    start: Instant | None = None,
    stop: Instant | None = None,
    cell: Quantity | None = None,
) -> "xr.DataArray":
    """A map of the number of deaths in each square, of one `cause` or several, or by default of all.

    `cell` is the side of a square, which is rounded to whole cells of the world; by default it is one.
    """
    if "death" not in (require_run(run).record.events or ()):
        raise ScenarioError('a map of deaths needs "death" in Record.events')
    events, everyone = run.events, list(run.scenario.species)
    rows = (events["kind"] == "death") & is_between(events["time"].to_numpy(), *asked_span(run, start, stop))
    rows &= events["species"].isin(everyone if species is None else known_names("species", species, everyone))
    if cause is not None:
        rows &= events["cause"].isin(known_names("cause", cause, events["cause"].cat.categories.drop("none")))
    counts, side = _counted(run.terrain, cell, [(events["x"][rows], events["y"][rows])])
    return _as_map(counts, side, "deaths", DEATHS_UNIT)


def forage_map(
    source: Run | Simulation, kind: str | None = None, *, time: Instant | None = None
) -> "xr.DataArray":
    """The forage (J/m²) in each patch, by default of the first kind, and NaN in a patch with no land.

    A run gives the frame nearest to `time`, by default its last.
    """
    scenario = landscape.scenario_in(source)
    if not (kinds := scenario.labels().get("forage")):
        raise ScenarioError("this world has no forage; the wildlife model declares it under [forage]")
    kind = kinds[0] if kind is None else known_name("forage", kind, kinds)
    state: Any = source
    if not isinstance(source, Simulation) or time is not None:
        state = require_run(source).frame(index=-1) if time is None else require_run(source).frame(time=time)
    return _as_map(*forage_grid(state, kinds.index(kind)), kind, "J/m²", time=state.time)


def _recorded(run: Run, name: str, time: Instant | None) -> tuple[NDArray[Any], float]:
    layers = RecordedLayers(recording_of(run))
    if not len(times := layers.times(name).tolist()):
        raise ScenarioError("this run has no samples yet")
    last = times[-1] if plan_of(run.scenario).layers[name].changes else np.inf
    wanted = times[-1] if time is None else clock.moment(run.scenario, "time", time, low=times[0], high=last)
    index = int(np.abs(np.subtract(times, wanted)).argmin())
    return layers.samples(name, slice(index, index + 1)).to_numpy()[0], times[index]


def layer_map(world: landscape.World, name: str, *, time: Instant | None = None) -> "xr.DataArray":
    """A map of one of the world's layers, or of its "elevation" or "ground".

    A run gives what it recorded nearest to `time`, or by default at its end.
    """
    terrain = landscape.terrain_in(world)
    layers = () if isinstance(world, Terrain) else landscape.scenario_in(world).layers
    known_name("layer", name, [*layers, "elevation", "ground"])
    if time is not None and not isinstance(world, Run):
        raise ScenarioError("time chooses among the samples of a run")
    if name == "elevation" and name not in layers:
        heights = np.where(terrain.cover == Terrain.COVER.index("nodata"), np.nan, terrain.height)
        return _as_map(heights, terrain.cell_size, name, "m")
    if name not in layers:
        if isinstance(world, Run):
            moment = np.inf if time is None else clock.moment(world.scenario, "time", time)
            terrain = recording_of(world).terrain_at(moment)
        return _as_map(terrain.ground, terrain.cell_size, name, "", labels=list(Terrain.GROUND))
    if isinstance(world, Run):
        values, when = _recorded(world, name, time)
    else:
        sim = world if isinstance(world, Simulation) else landscape.first_moment(world)
        values, when = sim.layers[name], sim.time
    column = stored_layers.column(landscape.scenario_in(world), name, terrain.ground.shape)
    labels = {"labels": list(column.labels)} if column.labels else {}
    return _as_map(values, terrain.cell_size, name, column.unit, time=when, **labels)
