"""Priors, as plain data, and the map from normal scores to their values.

A calibration works on scores: a value's score is the standard normal number with the same quantile. Every
prior is then the same bell curve, and no step or adjustment can leave a prior's bounds.
"""

import math
import warnings
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import scipy  # which loads `stats` on first use; every plot would otherwise wait a second for it
from numpy.typing import NDArray

from ecosim._base import arguments, units
from ecosim._base.errors import ScenarioError, brief, listed, shortened, suggest
from ecosim._base.limits import MOST_LEVELS, TOO_DEEP
from ecosim.scenarios import Scenario
from ecosim.scenarios.reference import key_unit

FARTHEST_SCORE = 6.0  # one draw in 10⁹ lies beyond
_DIGITS = 9  # of a value, so that the last bits of a library's functions do not reach the simulation


@dataclass(frozen=True)
class Prior:
    """A distribution of `scipy.stats`, by name."""

    name: str
    parameters: dict[str, float]
    unit: str = ""

    @property
    def distribution(self) -> Any:
        family = getattr(scipy.stats, self.name, None)
        if not isinstance(family, scipy.stats.rv_continuous | scipy.stats.rv_discrete):
            raise ScenarioError(f"scipy.stats has no distribution {brief(self.name)}")
        return family(**self.parameters)

    @property
    def is_whole(self) -> bool:
        return isinstance(getattr(scipy.stats, self.name), scipy.stats.rv_discrete)

    def values(self, scores: Any) -> NDArray[Any]:
        distribution = self.distribution
        found = distribution.ppf(scipy.special.ndtr(np.clip(scores, -FARTHEST_SCORE, FARTHEST_SCORE)))
        if self.is_whole:
            return np.asarray(found).astype(np.int64)
        rounded = [float(f"{value:.{_DIGITS}g}") for value in np.ravel(found)]
        return np.asarray(np.clip(np.reshape(rounded, np.shape(found)), *distribution.support()))

    def written(self, value: float) -> Any:
        """As a scenario takes it."""
        return f"{value} {self.unit.removeprefix('1')}" if self.unit else value

    def __str__(self) -> str:
        return f"{self.name}({', '.join(f'{name} = {value:g}' for name, value in self.parameters.items())})"

    def described(self) -> str:
        """With its bounds, since SciPy's `scale` is easily taken for the upper one."""
        low, high = self.distribution.support()
        if not math.isfinite(high - low):
            return str(self)
        plain = self.name in ("uniform", "loguniform", "randint")
        return f"{self.name if plain else self}, from {low:g} to {high:g}"

    def has_edge(self, side: int) -> bool:
        """Whether it is cut off on that side (-1 or 1), and does not just thin out."""
        distribution = self.distribution
        if not math.isfinite(bound := distribution.support()[side > 0]):
            return False
        near, far = (distribution.isf if side > 0 else distribution.ppf)([1e-4, 1e-3]) - bound
        return self.is_whole or bool(abs(near) <= 0.2 * abs(far))


def _normal(mean: float, sd: float, low: float = -math.inf, high: float = math.inf) -> Any:
    arguments.positive("sd", sd)
    if math.isinf(low) and math.isinf(high):
        return scipy.stats.norm(mean, sd)
    return scipy.stats.truncnorm((low - mean) / sd, (high - mean) / sd, mean, sd)


def _integers(low: float, high: float) -> Any:
    ends = (arguments.whole(name, end, low=-math.inf) for name, end in (("low", low), ("high", high + 1)))
    return scipy.stats.randint(*ends)


_PLAIN: dict[str, tuple[tuple[str, ...], Callable[..., Any]]] = {
    "uniform": (("low", "high"), lambda low, high: scipy.stats.uniform(low, high - low)),
    "loguniform": (("low", "high"), lambda low, high: scipy.stats.loguniform(low, high)),
    "integers": (("low", "high"), _integers),
    "normal": (("mean", "sd"), _normal),
    "lognormal": (("median", "sigma"), lambda median, sigma: scipy.stats.lognorm(sigma, scale=median)),
    "gamma": (("shape", "scale"), lambda shape, scale: scipy.stats.gamma(shape, scale=scale)),
    "beta": (("a", "b"), lambda a, b: scipy.stats.beta(a, b)),
}


def _from_table(table: Mapping[str, Any]) -> Any:
    kind = arguments.choice("distribution", table["distribution"], _PLAIN)
    needed, make = _PLAIN[kind]
    known = (*needed, *(("low", "high") if kind == "normal" else ()))
    numbers = {name: value for name, value in table.items() if name not in ("distribution", "unit")}
    for name, value in numbers.items():
        if name not in known:
            raise ScenarioError(f"a {kind} prior has no {brief(name)}; {suggest(name, known)}")
        if isinstance(value, str) and units.looks_like_quantity(value):
            raise ScenarioError(f"{name} must be a plain number, not {brief(value)}; give its unit as `unit`")
        arguments.number(name, value, low=-math.inf)
    if missing := [name for name in needed if name not in numbers]:
        raise ScenarioError(f"a {kind} prior needs {listed(missing)}")
    if numbers.get("low", -math.inf) >= numbers.get("high", math.inf):
        raise ScenarioError("low must be less than high")
    return make(**numbers)


def _is_named(family: Any) -> bool:
    """Only its name is stored, so SciPy must have that very family under it."""
    name = getattr(family, "name", None)
    return isinstance(name, str) and type(family) is type(getattr(scipy.stats, name, None))


def _from_frozen(frozen: Any, unit: Any) -> Prior:
    family: Any = getattr(frozen, "dist", None)
    if not _is_named(family):
        raise ScenarioError(
            "must be a named distribution of scipy.stats with its numbers, such as scipy.stats.loguniform(1,"
            f' 20), or a table such as {{distribution = "uniform", low = 1, high = 20}}, not {brief(frozen)}'
        )
    if not isinstance(unit, str):
        raise ScenarioError(f'its unit must be text such as "km", not {brief(unit)}')
    names = [*(family.shapes or "").replace(",", " ").split(), "loc", "scale"]
    given = dict(zip(names, frozen.args, strict=False)) | frozen.kwds
    if any(np.ndim(value) for value in given.values()):
        raise ScenarioError("must be one distribution, and not an array of them")
    prior = Prior(family.name, {name: float(given[name]) for name in names if name in given}, unit.strip())
    units.unit(prior.unit)
    low, high = prior.distribution.ppf(scipy.special.ndtr([-FARTHEST_SCORE, FARTHEST_SCORE]))
    if not -math.inf < low < high < math.inf:
        raise ScenarioError(f"{prior} has no range of values to draw from")
    return prior


def _prior(source: Any) -> Prior:
    if isinstance(source, Mapping):
        if "distribution" not in source:
            raise ScenarioError(f"needs a distribution; choose from {listed(_PLAIN)}")
        return _from_frozen(_from_table(source), source.get("unit", ""))
    if isinstance(source, tuple | list) and len(source) == 2 and hasattr(source[0], "dist"):
        return _from_frozen(*source)
    return _from_frozen(source, "")


def read_priors(source: Any) -> dict[str, Prior]:
    """By scenario key."""
    if not isinstance(source, Mapping) or not source:
        raise ScenarioError(f"priors must be a dict with a distribution for each key, not {brief(source)}")
    priors: dict[str, Prior] = {}
    for key, given in _by_key(source):
        if key in priors:
            raise ScenarioError(f"there are two priors of {shortened(key)}")
        try:
            priors[key] = _prior(given)
        except ScenarioError as error:
            raise ScenarioError(f"the prior of {shortened(key)}: {error}") from None
    return priors


def _by_key(table: Mapping[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    """TOML makes nested tables of a dotted key. A table with text or numbers in it is a prior."""
    if prefix.count(".") > MOST_LEVELS:
        raise ScenarioError(f"a key of the priors {TOO_DEEP}")
    for name, value in table.items():
        nested = isinstance(value, Mapping) and value
        if nested and not any(isinstance(part, str | int | float) for part in value.values()):
            yield from _by_key(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", value


def check_priors(priors: Mapping[str, Prior], scenario: Scenario) -> None:
    """A late round must not come upon a value that its key refuses."""
    medians = {key: prior.written(prior.values(0.0).item()) for key, prior in priors.items()}
    for key, prior in priors.items():
        if (unit := key_unit(key)) and unit.required and not prior.unit:
            raise ScenarioError(
                f'the prior of {key} needs a unit: write (distribution, "{unit.symbol}"), or in a table'
                f' unit = "{unit.symbol}"'
            )
    _check_values(scenario, medians, "the medians of the priors")
    for key, prior in priors.items():
        for value in map(prior.written, prior.values([-FARTHEST_SCORE, FARTHEST_SCORE]).tolist()):
            _check_values(scenario, medians | {key: value}, f"the prior of {key} reaches {value}")


def _check_values(scenario: Scenario, changes: dict[str, Any], origin: str) -> None:
    try:
        with warnings.catch_warnings(action="ignore"):
            scenario.replace(changes)
    except ScenarioError as error:
        advice = ""
        if "whole number" in str(error):
            advice = '; use scipy.stats.randint, or distribution = "integers"'
        raise ScenarioError(f"{origin}: {error}{advice}") from None


def points_of(priors: Mapping[str, Prior], scores: NDArray[np.float64]) -> list[dict[str, Any]]:
    """A sweep's design."""
    columns = [
        map(prior.written, prior.values(column).tolist())
        for prior, column in zip(priors.values(), scores.T, strict=True)
    ]
    return [dict(zip(priors, row, strict=True)) for row in zip(*columns, strict=True)]
