"""Numbers derived from runs: who was alive when, lineages, selection, intervals and exports."""

from ecosim.analysis.ages import age_pyramid, age_structure
from ecosim.analysis.collars import observe_tracks
from ecosim.analysis.diversity import fst, heterozygosity, isolation_by_distance
from ecosim.analysis.drift import effective_size
from ecosim.analysis.exports import export
from ecosim.analysis.extinction import extinction_risk
from ecosim.analysis.geotiffs import write_map
from ecosim.analysis.groups import group_counts, group_sizes, territories
from ecosim.analysis.habitat_use import selection_ratios
from ecosim.analysis.intervals import Estimate, mean_of, share_of
from ecosim.analysis.kills import kill_rates, monthly_kill_rates
from ecosim.analysis.kinship import inbreeding
from ecosim.analysis.life_tables import Growth, growth, life_table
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
    "Growth",
    "StepSelection",
    "age_pyramid",
    "age_structure",
    "alive_at",
    "carriers",
    "death_map",
    "descendants",
    "effective_size",
    "export",
    "extinction_risk",
    "fit_step_selection",
    "forage_map",
    "fst",
    "group_counts",
    "group_sizes",
    "growth",
    "heterozygosity",
    "home_ranges",
    "inbreeding",
    "isolation_by_distance",
    "kill_rates",
    "layer_map",
    "life_table",
    "mean_of",
    "monthly_kill_rates",
    "observe_counts",
    "observe_tracks",
    "price",
    "read_tracks",
    "selection_ratios",
    "share_of",
    "territories",
    "tracks_of",
    "use_map",
    "with_steps",
    "write_map",
    "write_tracks",
]
