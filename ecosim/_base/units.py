"""Dimensions, and quantities such as "30 years", in metres, kilograms, seconds and joules."""

import math
import re
from collections.abc import Callable
from dataclasses import astuple, dataclass
from datetime import date
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np

from ecosim._base.errors import ScenarioError, brief, suggest

Quantity = float | str
"""A number in the usual unit, or one with its own, such as "250 m"."""
Instant = float | str | date | np.datetime64
"""A time since the start, or a date."""


@dataclass(frozen=True)
class Dimension:
    """The power of each base unit. Energy is one of its own, since no formula here turns mass into it."""

    energy: float = 0
    mass: float = 0
    length: float = 0
    time: float = 0

    def __mul__(self, other: "Dimension") -> "Dimension":
        return _rounded(*(a + b for a, b in zip(vars(self).values(), vars(other).values(), strict=True)))

    def __truediv__(self, other: "Dimension") -> "Dimension":
        return self * other**-1

    def __pow__(self, power: float) -> "Dimension":
        return _rounded(*(own * power for own in vars(self).values()))

    def units(self, names: tuple[str, ...] = ("J", "kg", "m", "second")) -> str:
        """As they follow a number in a formula, as in " * m / second"."""
        powers = sorted(zip(names, astuple(self), strict=True), key=lambda pair: pair[1] < 0)
        return "".join(
            f" {'*/'[power < 0]} {name}{f' ** {abs(power):g}' * (abs(power) != 1)}"
            for name, power in powers
            if power
        )

    def symbol(self) -> str:
        """For an axis, as in "m/s"; empty for a plain number."""
        text = self.units(("J", "kg", "m", "s")).replace(" ** ", "^").replace(" / ", "/").replace(" * ", " ")
        return f"1{text}" if text.startswith("/") else text.strip()

    def __str__(self) -> str:
        return _NAMES.get(self) or f"in {self.symbol()}"


def _rounded(*powers: float) -> Dimension:
    """So that three cube roots make a whole."""
    return Dimension(
        *(round(12 * power) / 12 if abs(12 * power - round(12 * power)) < 1e-9 else power for power in powers)
    )


PLAIN, LENGTH, TIME = Dimension(), Dimension(length=1), Dimension(time=1)
MASS, ENERGY, AREA, RATE = Dimension(mass=1), Dimension(energy=1), LENGTH**2, TIME**-1
_NAMES = {
    PLAIN: "a plain number",
    LENGTH: "a length",
    AREA: "an area",
    TIME: "a time",
    RATE: "a rate",
    LENGTH / TIME: "a speed",
    MASS: "a mass",
    ENERGY: "an energy",
}
DAY = 86400.0
YEAR = 365.25 * DAY
UNITS = {
    "second": (1.0, TIME),
    "minute": (60.0, TIME),
    "hour": (3600.0, TIME),
    "day": (DAY, TIME),
    "year": (YEAR, TIME),
    "m": (1.0, LENGTH),
    "km": (1e3, LENGTH),
    "ha": (1e4, AREA),
    "g": (1e-3, MASS),
    "kg": (1.0, MASS),
    "J": (1.0, ENERGY),
    "kJ": (1e3, ENERGY),
    "MJ": (1e6, ENERGY),
}
"""Those that a formula knows by name."""
_SPELLINGS = {
    "second": "s sec secs seconds",
    "minute": "min mins minutes",
    "hour": "h hr hrs hours",
    "day": "d days",
    "year": "y yr yrs years",
    "m": "metre metres meter meters",
    "km": "kilometre kilometres kilometer kilometers",
    "ha": "hectare hectares",
}
_IN_QUANTITIES = {
    **UNITS,
    **{other: UNITS[name] for name, others in _SPELLINGS.items() for other in others.split()},
    **dict.fromkeys(("week", "weeks"), (7 * DAY, TIME)),
    "ms": (1e-3, TIME),
    "cm": (1e-2, LENGTH),
    "mm": (1e-3, LENGTH),
    "mg": (1e-6, MASS),
}
_QUANTITY = re.compile(
    r"\s*([-+]?(?:\d+(?:_\d+)*\.?\d*|\.\d+)(?:[eE][-+]?\d+)?+)\s*((?:[^\W\d]|[*/]).*?)\s*", re.ASCII
)
_FACTOR = re.compile(r"\s*(/|per\s|\*|)\s*(?:\(([^()]+)\)|([A-Za-z]+)(?:\s*(?:\^|\*\*)\s*(-?\d)|([23²³]))?)")
_MEANT_AS_QUANTITY = re.compile(r"\s*[-+−]?[\d.,][\d.,_\s]*+(?:[eE][-+]?\d+)?+\s*+\S")  # more than a number
_LONGEST = 100


@lru_cache(maxsize=1024)
def _exact_unit(text: str) -> tuple[Fraction, Dimension]:
    size, dimension, rest = Fraction(1), PLAIN, text.strip().removeprefix("1")
    while rest:
        if not (factor := _FACTOR.match(rest)):
            raise ScenarioError(f"cannot read the unit {brief(text)}")
        sign, group, name, power, raised = factor.groups()
        own_size, own_dimension = _exact_unit(group) if group else _named_unit(name)
        times = int(power or (raised or "1").translate(str.maketrans("²³", "23")))
        times *= 1 if sign in ("", "*") else -1
        size, dimension = size * own_size**times, dimension * own_dimension**times
        rest = rest[factor.end() :].rstrip()
    return size, dimension


def _named_unit(name: str) -> tuple[Fraction, Dimension]:
    if name in ("month", "months"):
        raise ScenarioError("a month has no fixed length; give days, weeks or years")
    if name not in _IN_QUANTITIES:
        raise ScenarioError(f"has the unknown unit {brief(name)}; {suggest(name, _IN_QUANTITIES)}")
    size, dimension = _IN_QUANTITIES[name]
    return Fraction(str(size)), dimension


def _nearest_float(exact: Fraction, text: str) -> float:
    try:
        return float(exact)
    except OverflowError:
        raise ScenarioError(f"is too large: {brief(text)}") from None


def unit(text: str) -> tuple[float, Dimension]:
    """The size and dimension of units such as "km", "MJ / ha" or "1/(m² s)"."""
    size, dimension = _exact_unit(text)
    return _nearest_float(size, text), dimension


def has_dimension(symbol: str) -> bool:
    """False for none, and for units such as degrees and steps, in which no quantity can be given."""
    try:
        return _exact_unit(symbol)[1] != PLAIN
    except ScenarioError:
        return False


def _parts(text: str) -> re.Match[str] | None:
    return _QUANTITY.fullmatch(" ".join(text.split())) if len(text) <= _LONGEST else None


def looks_like_quantity(text: str) -> bool:
    """Whether it is a number followed by what may be a unit."""
    return bool(_parts(text))


@lru_cache(maxsize=1 << 16)
def quantity(text: str, own_unit: str = "") -> tuple[float, Dimension]:
    """The value and dimension of a number with its unit, such as "250 m" or "0.1 / day".

    The value is in `own_unit`, or else the base units. It is rounded once, so "700 ms" is exactly 0.7 s.
    """
    if not (parts := _parts(text)):
        raise ScenarioError(f'must be a number with a unit, such as "30 years" or "250 m", not {brief(text)}')
    size, dimension = _exact_unit(parts[2])
    if math.isinf(
        rough := float(parts[1])
    ):  # as a fraction, an exponent of many digits would take all memory
        raise ScenarioError(f"is too large: {brief(text)}")
    exact = Fraction(parts[1] if rough else 0) * size / _exact_unit(own_unit)[0]
    return _nearest_float(exact, text), dimension


def _value(text: str, wanted: Dimension, own_unit: str = "") -> float:
    number, dimension = quantity(text, own_unit)
    if dimension != wanted:
        raise ScenarioError(f"must be {wanted}, but {brief(text)} is {dimension}")
    return number


def number_in(own_unit: str, value: Any) -> Any:
    """A quantity as the number that one would write in that unit. Anything else comes back as it is."""
    if not isinstance(value, str) or not _MEANT_AS_QUANTITY.match(value):
        return value
    number = _value(value, _exact_unit(own_unit)[1], own_unit)
    return int(number) if number.is_integer() and abs(number) < 1e15 else number


def each(convert: Callable[[Any], Any], value: Any, levels: int = 3) -> Any:
    """Convert a value, or those in a list or a list of lists."""
    if not isinstance(value, list | tuple):
        return convert(value)
    items = [each(convert, item, levels - 1) for item in value] if levels else list(value)
    return tuple(items) if isinstance(value, tuple) else items


def measured(value: object, wanted: Dimension) -> float:
    """The value of a quantity of that dimension. The only bare number that passes is 0."""
    if isinstance(value, str):
        return _value(value, wanted)
    if value != 0 or isinstance(value, bool):
        names = wanted.units(("J", "kg", "m", "day")).replace(" * ", " ")
        example = f"{value if isinstance(value, int | float) else 1}{names}".replace(" ** ", "^")
        raise ScenarioError(f'must be {wanted} with its unit, such as "{example}", not {brief(value)}')
    return 0.0


_READABLE = {"s": ("year", "day", "hour", "minute", "second"), "m": ("km", "m")}


def readable(value: float, own_unit: str) -> str:
    """A time in "s" or a length in "m" for a message, in the largest unit that it fills."""
    names = _READABLE[own_unit]
    name = next((name for name in names if abs(value) >= UNITS[name][0]), names[-1])
    number = f"{value / UNITS[name][0]:.4g}"
    return f"{number} {name}{'s' * (own_unit == 's' and number != '1')}"
