"""Numbers derived from runs: who was alive when, lineages, selection, intervals and exports."""

from ecosim.analysis.exports import export
from ecosim.analysis.intervals import Estimate, mean_of, share_of
from ecosim.analysis.lineages import alive_at, carriers, descendants, price

__all__ = [
    "Estimate",
    "alive_at",
    "carriers",
    "descendants",
    "export",
    "mean_of",
    "price",
    "share_of",
]
