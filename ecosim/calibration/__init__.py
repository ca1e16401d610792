"""Fitting a scenario to observations. These names turn field counts into what `ecosim.calibrate` takes."""

from ecosim.calibration.census import Census
from ecosim.calibration.count_files import read_counts

__all__ = ["Census", "read_counts"]
