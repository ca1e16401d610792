"""The thesis's figures, as means over seeds with bands."""

from collections.abc import Callable, Mapping
from functools import partial

import xarray as xr
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from ecosim.plots import axes
from ecosim.plots.axes import gene_label
from ecosim.plots.bands import band
from ecosim.sweeps.results import Sweep
from ecosim.thesis.experiments import modes_of

Results = Mapping[str, Sweep]
_PANEL = (5.2, 3.1)


def _figure(rows: int, columns: int) -> tuple[Figure, list[list[Axes]]]:
    figure = Figure(figsize=(_PANEL[0] * columns, _PANEL[1] * rows), layout="constrained")
    return figure, figure.subplots(rows, columns, squeeze=False).tolist()


def _populations(preset: str, results: Results) -> Figure:
    figure, rows = _figure(2, 2)
    for mode, (left, right) in zip(modes_of(preset), rows, strict=True):
        results[preset].plot.populations(where={"founders": mode}, ax=left)
        results[preset].plot.deaths(where={"founders": mode}, ax=right)
    return figure


def _compare(ax: Axes, series: Mapping[str, xr.DataArray], label: str) -> None:
    colors = axes.category_colors(series)
    lines = [band(ax, values, colors[name]) for name, values in series.items()]
    axes.legend(ax, lines, list(series))
    axes.label(ax, axes.TIME, label)
    ax.margins(x=0)


def _food(results: Results) -> Figure:
    figure, ((ax,),) = _figure(1, 1)
    berries = results["4-11"].to_xarray("berries")["berries"]
    _compare(ax, {mode: berries.sel(founders=mode) for mode in modes_of("4-11")}, "Food (berries)")
    return figure


def _gene(ax: Axes, gene: str, presets: tuple[str, ...], results: Results) -> None:
    means = {name.rpartition("-")[2]: results[name].to_xarray("gene_mean")["gene_mean"] for name in presets}
    series = {name: mean.sel(founders="sets", species="rabbit", gene=gene) for name, mean in means.items()}
    _compare(ax, series, f"Rabbits' mean {gene_label(gene)}")


def _evolution(gene: str, presets: tuple[str, ...], results: Results) -> Figure:
    figure, (top, bottom) = _figure(2, 2)
    for preset, ax in zip(presets, top, strict=True):
        results[preset].plot.populations(ax=ax)
        axes.title(ax, preset.rpartition("-")[2])
    for name, ax in zip((gene, "marker"), bottom, strict=True):
        _gene(ax, name, presets, results)
    return figure


def _of_populations(preset: str) -> tuple[tuple[str, ...], Callable[[Results], Figure]]:
    return (preset,), partial(_populations, preset)


def _of_evolution(gene: str, *presets: str) -> tuple[tuple[str, ...], Callable[[Results], Figure]]:
    return presets, partial(_evolution, gene, presets)


FIGURES = {
    "4.10": _of_populations("4-10"),
    "4.11": _of_populations("4-11"),
    "4.12": (("4-11",), _food),
    "4.13": _of_populations("4-13"),
    "4.14": _of_populations("4-14"),
    "4.15": _of_populations("4-15"),
    "4.16": _of_populations("4-16"),
    "4.17": _of_evolution("speed", "4-17-abundant", "4-17-sparse"),
    "4.18": _of_evolution("vision", "4-17-abundant", "4-17-sparse"),
    "4.19": _of_evolution("gestation", "4-17-abundant", "4-17-sparse"),
    "4.20": _of_evolution("speed", "4-20-wolves", "4-20-alone"),
    "4.21": _of_evolution("speed", "4-21-wolves", "4-21-bears"),
}
"""For each figure, the presets that it shows and the function that draws it."""
