"""Numbers derived from runs: who was alive when, lineages, selection, intervals and exports."""

from ecosim.analysis.exports import export
from ecosim.analysis.intervals import Estimate, mean_of, share_of
from ecosim.analysis.lineages import alive_at, carriers, descendants, price
from ecosim.analysis.step_selection import StepSelection, fit_step_selection
from ecosim.analysis.steps import with_steps
from ecosim.analysis.tracks import tracks_of

__all__ = [
    "Estimate",
    "StepSelection",
    "alive_at",
    "carriers",
    "descendants",
    "export",
    "fit_step_selection",
    "mean_of",
    "price",
    "share_of",
    "tracks_of",
    "with_steps",
]
