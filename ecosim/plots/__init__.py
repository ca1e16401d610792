"""Plots of runs, with matplotlib."""

from ecosim.plots.run_plots import RunPlots

__all__ = ["RunPlots"]
