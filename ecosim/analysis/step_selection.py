"""Integrated step-selection analysis (Avgar et al. 2016), for the wildlife model's `movement`."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.machine import require_memory
from ecosim.analysis import landscape
from ecosim.analysis.choices import several
from ecosim.analysis.conditional_logit import conditional_logit
from ecosim.analysis.intervals import CONFIDENCE
from ecosim.analysis.steps import independent, require_columns, usual_interval

HOME_TERM = "(distance_home / km) ** 2"
_KERNEL_TERMS = ("log(step_length)", "step_length", "cos_turn")
_FEWEST_STEPS = 20


class Kernel(NamedTuple):
    """Gamma step lengths, with the scale in metres, and von Mises turns about straight ahead."""

    shape: float
    scale: float
    concentration: float


@dataclass(frozen=True, eq=False, repr=False)
class StepSelection:
    """A step-selection model, as `fit_step_selection` has fitted it.

    Attributes:
        estimates: A table with a row for the shape, the scale (m), the concentration and each term. Its
            columns are `estimate`, `se`, and the ends of the 95 % interval, `low` and `high`.
        tentative: What the random steps were drawn from: the observed steps' own kernel, before the
            corrections.
        interval: The seconds between fixes. The model holds at no other interval.
        steps: The number of steps that were fitted.
        left_out: The number of steps that were not, for each reason.
        swims: Whether steps could end in water.
    """

    estimates: pd.DataFrame
    tentative: Kernel
    interval: float
    steps: int
    left_out: dict[str, int]
    swims: bool

    @property
    def movement(self) -> dict[str, Any]:
        """The fitted model as a dict, to use as `species.NAME.movement` in a wildlife scenario."""
        shape, scale, concentration, *weights = (float(f"{one:.6g}") for one in self.estimates["estimate"])
        terms = zip(weights, self.estimates.index[len(Kernel._fields) :], strict=True)
        return {
            "interval": f"{self.interval:.10g} s",
            "length": {"shape": shape, "scale": f"{scale} m"},
            "concentration": concentration,
            "selection": " + ".join(f"{weight} * ({term})" for weight, term in terms) or 0,
            "swims": self.swims,
        }

    def __repr__(self) -> str:
        left_out = "".join(
            f"; left out {count:,} {reason}" for reason, count in self.left_out.items() if count
        )
        table = self.estimates.to_string(float_format="{:.4g}".format)
        return f"Step selection from {self.steps:,} steps of {self.interval:.10g} s{left_out}\n{table}"


def _tentative(lengths: NDArray[Any], turns: NDArray[Any]) -> Kernel:
    """By maximum likelihood. A negative concentration is a habit of turning back."""
    from scipy import optimize, special, stats

    mean_cosine = np.cos(turns).mean()
    if np.ptp(lengths) < 1e-4 * lengths.max() or abs(mean_cosine) > 1 - 1e-6:
        raise ScenarioError("the steps all have one length or one turn, so no kernel can be fitted")
    shape, _, scale = stats.gamma.fit(lengths, floc=0)
    concentration = optimize.brentq(lambda k: special.i1e(k) / special.i0e(k) - mean_cosine, -1e7, 1e7)
    return Kernel(float(shape), float(scale), float(concentration))


def _alternatives(steps: pd.DataFrame, kernel: Kernel, count: int, seed: int) -> list[NDArray[Any]]:
    """Length, turn, and x and y of the end: a row for each step, with the observed one first."""
    rng, size = np.random.default_rng(seed), (len(steps), count)
    lengths = rng.gamma(kernel.shape, kernel.scale, size).clip(np.finfo(float).tiny)
    turns = rng.vonmises(np.pi * (kernel.concentration < 0), abs(kernel.concentration), size)
    length, turn = np.c_[steps["step_length"], lengths], np.c_[steps["turn"], turns]
    x, y, heading = (steps[[name]].to_numpy(float) for name in ("x", "y", "heading"))
    heading = heading - turn[:, :1] + turn
    return [length, turn, x + length * np.cos(heading), y + length * np.sin(heading)]


def _with_homes(tracks: pd.DataFrame) -> pd.DataFrame:
    if "home_x" in tracks and "home_y" in tracks:
        return tracks
    centres = tracks.groupby("id", observed=True)[["x", "y"]].transform("mean")
    return tracks.assign(home_x=centres["x"], home_y=centres["y"])


def _from_home(steps: pd.DataFrame, x: NDArray[Any], y: NDArray[Any]) -> NDArray[Any]:
    """In km², and 0 while an animal has no home, as in the model."""
    east, north = x - steps[["home_x"]].to_numpy(float), y - steps[["home_y"]].to_numpy(float)
    return np.asarray(np.nan_to_num((east**2 + north**2) / 1e6))


def _corrected(kernel: Kernel, weights: NDArray[Any], errors: NDArray[Any], terms: list[str]) -> pd.DataFrame:
    """The first three weights correct the kernel, as amt's update_gamma and update_vonmises do."""
    from scipy.special import ndtri

    margins = ndtri((1 + CONFIDENCE) / 2) * errors
    values = weights[:, np.newaxis] + np.outer(margins, [0, -1, 1])
    values[0] += kernel.shape
    values[2] += kernel.concentration
    rates = 1 / kernel.scale - values[1]
    if values[0, 0] <= 0 or rates[0] <= 0:
        raise ScenarioError(
            f"the corrected step lengths are no gamma distribution (shape {values[0, 0]:.3g}, scale"
            f" {1 / rates[0]:.3g} m): the terms alone hold the steps back; try fewer, or a shorter interval"
        )
    values[1] = np.divide(1, rates, out=np.full(3, np.inf), where=rates > 0)
    table = pd.DataFrame(values, pd.Index([*Kernel._fields, *terms]), ["estimate", "low", "high"])
    table.insert(1, "se", np.r_[errors[0], errors[1] / rates[0] ** 2, errors[2:]])
    return table


def _usable(tracks: pd.DataFrame) -> tuple[pd.DataFrame, dict[str, int]]:
    every = tracks[tracks["step_length"].notna()]
    own = independent(every, "step_length")
    moved = own[own["step_length"] > 0]
    steps = moved[moved["turn"].notna()]
    return steps, {
        "shared with another animal": len(every) - len(own),
        "of no length": len(own) - len(moved),
        "with no step before": len(moved) - len(steps),
    }


def _require_enough(count: int, left_out: dict[str, int]) -> None:
    if count < _FEWEST_STEPS:
        reasons = "".join(f"; {number:,} are {reason}" for reason, number in left_out.items() if number)
        raise ScenarioError(f"a fit needs {_FEWEST_STEPS} steps or more, and there are {count}{reasons}")


def _interval_of(steps: pd.DataFrame) -> float:
    interval = usual_interval(durations := steps["duration"].to_numpy())
    if np.abs(durations / interval - 1).max() > 0.5:
        raise ScenarioError(
            f"the steps last from {durations.min():.10g} to {durations.max():.10g} s; give them one"
            " interval with with_steps(tracks, interval=...)"
        )
    return interval


def fit_step_selection(
    tracks: pd.DataFrame,
    world: landscape.World,
    terms: str | Iterable[str] = (),
    *,
    home: bool = False,
    swims: bool = False,
    random_steps: int = 50,
    seed: int = 0,
) -> StepSelection:
    """Fit step lengths, turns and selection together, by conditional logistic regression on random steps.

    `terms` are formulas of the world's layers and terrain at a step's end, such as 'cover == "forest"'.
    `home` adds the squared distance from home_x and home_y, or else from the mean of each animal's fixes.
    No step can end outside the world, on blocked ground or, unless it `swims`, in water.
    """
    tracks = require_columns(tracks, "id", "time", "x", "y", "duration", "step_length", "heading", "turn")
    count, seed = arguments.whole("random_steps", random_steps, low=1), arguments.whole("seed", seed)
    formulas = several(terms)
    rasters, terrain = _term_rasters(world, formulas), landscape.terrain_in(world)
    steps, left_out = _usable(_with_homes(tracks) if home else tracks)
    _require_enough(len(steps), left_out)
    require_memory({"random_steps": 40.0 * len(steps) * count * (len(formulas) + 5)})
    kernel = _tentative(steps["step_length"].to_numpy(), steps["turn"].to_numpy())
    length, turn, x, y = _alternatives(steps, kernel, count, seed)
    cells = landscape.cells_under(terrain, x, y)
    possible = (cells >= 0) & landscape.open_ground(terrain, swims=swims).flat[cells]
    kept = possible[:, 0]
    left_out["ending outside the world or on closed ground"] = int((~kept).sum())
    _require_enough(int(kept.sum()), left_out)
    values = [np.log(length), length, np.cos(turn), *(raster.flat[cells] for raster in rasters)]
    values += [_from_home(steps, x, y)] if home else []
    names = [*formulas, *([HOME_TERM] if home else [])]
    weights, errors = conditional_logit(np.stack(values, -1)[kept], possible[kept], [*_KERNEL_TERMS, *names])
    estimates = _corrected(kernel, weights, errors, names)
    return StepSelection(estimates, kernel, _interval_of(steps), int(kept.sum()), left_out, swims)


def _term_rasters(world: landscape.World, formulas: list[str]) -> list[NDArray[Any]]:
    """In brackets, as `selection` will have them, so that a layer of classes or lengths is refused here."""
    for formula in formulas:
        if not isinstance(formula, str) or "#" in formula:
            raise ScenarioError(f"a term must be a formula with no comment, not {brief(formula)}")
        if "distance_home" in formula:
            raise ScenarioError(f"{brief(formula)}: a term cannot read distance_home; give home=True")
    return landscape.fixed_rasters(world, [f"({formula})" for formula in formulas])
