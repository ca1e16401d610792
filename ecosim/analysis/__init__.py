"""Numbers derived from runs: who was alive when, lineages, selection, intervals and exports."""

from ecosim.analysis.collars import observe_tracks
from ecosim.analysis.exports import export
from ecosim.analysis.geotiffs import write_map
from ecosim.analysis.habitat_use import selection_ratios
from ecosim.analysis.intervals import Estimate, mean_of, share_of
from ecosim.analysis.lineages import alive_at, carriers, descendants, price
from ecosim.analysis.maps import death_map, forage_map, layer_map, use_map
from ecosim.analysis.ranges import home_ranges
from ecosim.analysis.step_selection import StepSelection, fit_step_selection
from ecosim.analysis.steps import with_steps
from ecosim.analysis.track_reader import read_tracks
from ecosim.analysis.track_writer import write_tracks
from ecosim.analysis.tracks import tracks_of
from ecosim.calibration.observation import observe_counts

__all__ = [
    "Estimate",
    "StepSelection",
    "alive_at",
    "carriers",
    "death_map",
    "descendants",
    "export",
    "fit_step_selection",
    "forage_map",
    "home_ranges",
    "layer_map",
    "mean_of",
    "observe_counts",
    "observe_tracks",
    "price",
    "read_tracks",
    "selection_ratios",
    "share_of",
    "tracks_of",
    "use_map",
    "with_steps",
    "write_map",
    "write_tracks",
]
