"""Tracks as collars would have reported them."""

import numpy as np
import pandas as pd

from ecosim._base import arguments
from ecosim._base.units import Quantity
from ecosim.analysis.steps import in_order, measured, usual_interval
from ecosim.sweeps.plan import derived_seed


def observe_tracks(
    tracks: pd.DataFrame, *, seed: int, fix_rate: float = 1, position_error: Quantity = 0
) -> pd.DataFrame:
    """Add the errors of GPS collars to true tracks, such as `tracks_of(run)`.

    Each fix succeeds with the chance `fix_rate`, and is off by a normal error with the SD `position_error`
    (m) in each of x and y. Steps are measured anew, and a missed fix ends a burst. Within a `measure`, pass
    `seed=run.seed`.
    """
    chance = arguments.number("fix_rate", fix_rate, high=1)
    error = arguments.number("position_error", position_error, unit="m")
    random = np.random.default_rng(derived_seed(arguments.whole("seed", seed), "tracks"))
    true = in_order(tracks)
    east, north = error * random.standard_normal((2, len(true)))
    fixes = true.assign(x=true["x"] + east, y=true["y"] + north)
    fixes = fixes[random.random(len(true)) < chance].reset_index(drop=True)
    if "duration" not in true or not len(steps := true["duration"].dropna().to_numpy()):
        return fixes
    interval = usual_interval(steps)
    return measured(fixes, interval, float(np.abs(steps - interval).max()))
