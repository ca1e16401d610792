"""What the checker knows of a part of a formula, and where it finds names."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field

from ecosim._base.units import PLAIN, Dimension


@dataclass(frozen=True)
class Value:
    node: int
    dimension: Dimension | None = PLAIN
    """None for a literal 0, which has any."""
    labels: tuple[str, ...] | None = None
    """Of a coded value, which can only be compared."""
    in_32_bits: int | None = None
    """Of a column or a raster as it is stored: the node that says whether it has only that precision."""


@dataclass(frozen=True)
class Meaning:
    """One thing that a name stands for. Its nodes are made only if it is used."""

    kind: str
    """For messages, as "a parameter"."""
    value: Callable[[], Value]


Names = Mapping[str, list[Meaning]]


@dataclass(frozen=True)
class Scope:
    """What a formula can read."""

    names: Names
    others: Names | None = None
    """The names after `other.`; None where there is no place to search from."""
    row: Mapping[str, Meaning] = field(default_factory=dict)
    """The `id`, `x` and `y` of the row, whatever else has those names. With no id there is no chance."""
    absent: Mapping[str, str] = field(default_factory=dict)
    """Why some names that other formulas know are unknown here."""
    partner: "Scope | None" = None
    """What `other.` stands for outside of a neighbour function, as the prey does in a hunt."""
    crossings: Mapping[str, Callable[[str], Value]] = field(default_factory=dict)
    """For `crosses` and `crossed`, where they are known: the value for a layer's name."""
