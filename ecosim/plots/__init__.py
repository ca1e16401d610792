"""Plots of runs, sweeps and calibrations, with matplotlib."""

from ecosim.plots.calibration_plots import CalibrationPlots
from ecosim.plots.run_plots import RunPlots, compare
from ecosim.plots.sweep_plots import SweepPlots

__all__ = ["CalibrationPlots", "RunPlots", "SweepPlots", "compare"]
