"""Plots of runs and sweeps, with matplotlib."""

from ecosim.plots.run_plots import RunPlots, compare
from ecosim.plots.sweep_plots import SweepPlots

__all__ = ["RunPlots", "SweepPlots", "compare"]
