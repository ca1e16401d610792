"""What became of each species between a run's first count and its last."""

from typing import NamedTuple

import pandas as pd

from ecosim.runs import dataframes
from ecosim.runs.recording import recording_of
from ecosim.runs.run import Run


class Ledger(NamedTuple):
    """By species: start + gains - deaths = end."""

    start: "pd.Series[int]"
    gains: "dict[str, pd.Series[int]]"
    """Those born and, if any were spawned or immigrated, those added."""
    deaths: pd.DataFrame
    """A column for each cause, those of the user's naming among them."""
    end: "pd.Series[int]"


def _during(totals: pd.DataFrame) -> "pd.Series[int]":
    return totals.iloc[-1] - totals.iloc[0]


def ledger_of(run: Run) -> Ledger:
    """The run must have a count."""
    alive, gains = run.populations, {"born": _during(run.births)}
    if (
        added := _during(dataframes.counts(recording_of(run).store_with("counts"), "added", "species"))
    ).any():
        gains["added"] = added
    return Ledger(alive.iloc[0], gains, _during(run.deaths_by_cause).unstack(sort=False), alive.iloc[-1])
