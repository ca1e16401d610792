"""Plots of runs, sweeps and calibrations, with matplotlib."""

from ecosim.plots.calibration_plots import CalibrationPlots
from ecosim.plots.map_style import MapStyle
from ecosim.plots.run_plots import RunPlots, compare
from ecosim.plots.saving import save_figure
from ecosim.plots.sweep_plots import SweepPlots
from ecosim.plots.tracks import (
    plot_home_ranges,
    plot_map,
    plot_selection_ratios,
    plot_step_lengths,
    plot_tracks,
    plot_turns,
)

__all__ = [
    "CalibrationPlots",
    "MapStyle",
    "RunPlots",
    "SweepPlots",
    "compare",
    "plot_home_ranges",
    "plot_map",
    "plot_selection_ratios",
    "plot_step_lengths",
    "plot_tracks",
    "plot_turns",
    "save_figure",
]
