"""Plots of tracks and of what is made of them, for simulated and real animals alike."""

import itertools
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D

from ecosim._base.errors import ScenarioError, brief, figure
from ecosim.analysis.geotiffs import grid_of, labels_of
from ecosim.analysis.landscape import World, terrain_in
from ecosim.analysis.steps import independent, require_columns
from ecosim.analysis.tracks import BEES
from ecosim.plots import axes, layers
from ecosim.plots.basemap import halo, map_axes, placed
from ecosim.plots.map_style import Look, as_map_style, colored
from ecosim.plots.species import BEE_HEX

if TYPE_CHECKING:
    import xarray as xr

Tracks = pd.DataFrame | Mapping[str, pd.DataFrame]
Colors = Mapping[str, str] | None
_MOST_NAMED, _MOST_NAMED_BY_STRIP = 12, 6  # entries of a legend: one a colour, or what fits beside a long map
_MOST_VECTOR_POINTS = 5000
_TURN_BINS = 18
# All are darker than faded land cover.
_LINE_COLORS = (
    *("#332288", "#d55e00", "#0077bb", "#aa4499", "#222222", "#cc3311"),
    *("#117733", "#882255", "#8a6a00", "#008c8c", "#ee3377", "#666666"),
)


def _draw_lines(
    paths: Mapping[Any, list[Any]],
    world: World | None,
    ax: Axes | None,
    heading: str,
    style: Look,
    palette: Sequence[str],
) -> Axes:
    """Lines on a map, in a colour for each key."""
    style = as_map_style(style)
    ax = axes.axes_or_new(ax, axes.MAP_SIZE) if world is None else map_axes(ax, world, style)
    colors = dict(zip(paths, itertools.cycle(palette)))
    every = [(line, colors[key]) for key, own in paths.items() for line in own]
    drawn = LineCollection([line for line, _ in every], colors=[color for _, color in every], linewidths=0.9)
    drawn.set_rasterized(is_dense := sum(len(line) for line, _ in every) > _MOST_VECTOR_POINTS)
    drawn.set(**({"linewidth": 0.5, "alpha": 0.7} if is_dense else {"path_effects": halo(1.8)}))
    ax.add_collection(drawn, autolim=world is None)
    if world is None:
        ax.set_aspect("equal", "datalim")
        ax.autoscale()
        axes.label(ax, "East (m)", "North (m)", grid=False)
    if (
        len(set(colors.values()))
        == len(paths)
        <= (_MOST_NAMED if ax.get_data_ratio() > 0.4 else _MOST_NAMED_BY_STRIP)
    ):
        axes.legend(
            ax, [Line2D([], [], color=one) for one in colors.values()], list(map(str, paths)), heading
        )
    return ax


def plot_tracks(
    tracks: pd.DataFrame,
    world: World | None = None,
    *,
    by: str = "id",
    style: Look = None,
    ax: Axes | None = None,
) -> Axes:
    """Each animal's path, with gaps between its bursts. Each value of the column `by` has a colour."""
    fixes = require_columns(tracks, by, "id", "burst", "time", "x", "y").sort_values(["id", "burst", "time"])
    points, marks = fixes[["x", "y"]].to_numpy(), fixes[["id", "burst"]].to_numpy()
    goes_on = np.append((marks[1:] == marks[:-1]).all(axis=1), False)
    codes, names = pd.factorize(fixes[by], sort=True, use_na_sentinel=False)
    starts = np.flatnonzero(np.append(True, ~goes_on[:-1] | (codes[1:] != codes[:-1]))[: len(points)])
    paths: dict[Any, list[Any]] = {name: [] for name in names}
    for start, end in itertools.pairwise([*starts, len(points)]):
        paths[names[codes[start]]].append(points[start : end + goes_on[end - 1]])  # with the step that leaves
    are_bees = "species" in fixes and set(fixes["species"].unique()) == {BEES}
    palette = [BEE_HEX] if are_bees and len(paths) > _MOST_NAMED else _LINE_COLORS
    return _draw_lines(paths, world, ax, by, style, palette)


def plot_home_ranges(
    ranges: pd.DataFrame, world: World | None = None, *, style: Look = None, ax: Axes | None = None
) -> Axes:
    """The outlines that `analysis.home_ranges` gives, with their areas."""
    if not isinstance(ranges, pd.DataFrame) or not {"area", "outline"} <= set(ranges):
        raise ScenarioError(f"ranges must be a table from analysis.home_ranges, not {brief(ranges)}")
    known = ranges.dropna(subset="area")
    colors = list(itertools.compress(itertools.cycle(_LINE_COLORS), ranges["area"].notna()))  # as its tracks
    size, unit = (1e6, "km²") if known["area"].max() >= 1e6 else (1e4, "ha")
    names = (f"{name}: {figure(float(f'{area / size:.3g}'))} {unit}" for name, area in known["area"].items())
    outlines = dict(zip(names, known["outline"], strict=True))
    return _draw_lines(outlines, world, ax, str(ranges.index.name), style, colors)


def _samples(tracks: Tracks, column: str) -> dict[str, Any]:
    """The values of each named table, or of each species of one. A group's step counts once."""
    if isinstance(tracks, Mapping):
        tables = {str(name): table for name, table in tracks.items()}
    elif "species" in require_columns(tracks):
        groups = tracks.groupby("species", observed=True, dropna=False)
        tables = {str(name): table for name, table in groups}
    else:
        tables = {"tracks": tracks}
    samples = {
        name: independent(require_columns(table, "time", "x", "y", column), column)[column].dropna()
        for name, table in tables.items()
    }
    if not any(map(len, samples.values())):
        raise ScenarioError(f"the tracks have no {column.replace('_', ' ')} to show")
    return {name: values.to_numpy() for name, values in samples.items() if len(values)}


def _histograms(ax: Axes, samples: dict[str, Any], edges: Any, colors: Colors, label: str) -> None:
    palette = axes.category_colors(samples) | dict(colors or {})
    drawn = [
        ax.stairs(np.histogram(values, edges)[0] / len(values), edges, color=palette[name], lw=1.5)
        for name, values in samples.items()
    ]
    axes.legend(ax, drawn, [f"{name}\n{len(values):,} steps" for name, values in samples.items()])
    axes.label(ax, label, "Share of steps")
    ax.margins(x=0)


def plot_step_lengths(tracks: Tracks, *, colors: Colors = None, ax: Axes | None = None) -> Axes:
    """A histogram of step lengths for each species, or for each table of {"real": a, "simulated": b}."""
    samples, ax = _samples(tracks, "step_length"), axes.axes_or_new(ax)
    longest = max(np.quantile(values, 0.99) for values in samples.values()) or 1
    _histograms(
        ax, samples, np.linspace(0, longest, 31), colors, "Step length (m), up to the 99th percentile"
    )
    return ax


def plot_turns(tracks: Tracks, *, colors: Colors = None, ax: Axes | None = None) -> Axes:
    """A histogram of turning angles for each species, or for each table of a dict of tracks."""
    samples = {name: np.degrees(turns) for name, turns in _samples(tracks, "turn").items()}
    ax = axes.axes_or_new(ax)
    _histograms(ax, samples, np.linspace(-180, 180, _TURN_BINS + 1), colors, "Turn (degrees to the left)")
    ax.set_xticks(range(-180, 181, 90))
    return ax


def plot_selection_ratios(ratios: pd.DataFrame, *, ax: Axes | None = None) -> Axes:
    """The ratios that `analysis.selection_ratios` gives, with their intervals. Above 1 is preference."""
    if not isinstance(ratios, pd.DataFrame) or not {"ratio", "low", "high"} <= set(ratios):
        raise ScenarioError(f"ratios must be a table from analysis.selection_ratios, not {brief(ratios)}")
    ax, rows = axes.axes_or_new(ax), np.arange(len(ratios))
    (color,) = axes.category_colors(["ratio"]).values()
    ax.axvline(1, color="0.6", linestyle="--", linewidth=1)
    ax.hlines(rows, ratios["low"], ratios["high"], color=color)
    ax.plot(ratios["ratio"], rows, "o", color=color, clip_on=False)
    names = [f"{name}\n{share:.1%} available" for name, share in ratios["available"].items()]
    ax.set_yticks(rows, names, parse_math=False)
    ax.set(xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    axes.label(ax, "Share used / share available, with its 95 % interval", str(ratios.index.name), grid=False)
    return ax


def plot_map(map: "xr.DataArray", world: World, *, style: Look = None, ax: Axes | None = None) -> Axes:
    """Any map of a world. In one of use or deaths, the landscape shows through the empty squares."""
    (values, extent), style = grid_of(map, terrain_in(world)), as_map_style(style)
    text = axes.with_unit(str(map.name or ""), map.attrs.get("units", ""))
    classes = layers.class_colors(world, str(map.name), labels_of(map), style)
    # A difference, a logarithm or a comparison keeps the name, but is no longer a tally.
    if map.name not in ("use", "deaths") or classes or (values < 0).any():
        return layers.map_of_values(ax, world, (values, extent), classes, text, style)
    used, look = colored(values, style, is_heat=True)
    ax = map_axes(ax, world, style, heat=(used, extent))
    image = ax.imshow(used, **look | placed(extent))
    if style.color_bar:
        axes.color_bar(ax, image, text)
    return ax
