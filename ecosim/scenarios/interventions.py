"""The `[[interventions]]`: changes that a scenario makes at set times."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, StrictBool, model_validator

from ecosim._base.errors import ScenarioError
from ecosim.scenarios.fields import (
    Amount,
    Area,
    Count,
    FrozenDict,
    Number,
    Positive,
    Section,
    Several,
    Share,
    key,
    problem,
)
from ecosim.scenarios.quantities import as_stored

GroundKind = Literal["grass", "bare", "water", "blocked"]
UNSET = "none"  # TOML has no null


def flatten(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested dicts as one with dotted keys."""
    flat: dict[str, Any] = {}
    for name, value in values.items():
        flat |= flatten(value, f"{prefix}{name}.") if isinstance(value, Mapping) else {prefix + name: value}
    return flat


def _frozen(value: Any) -> Any:
    if isinstance(value, Mapping):
        return FrozenDict({name: _frozen(item) for name, item in flatten(value).items()})
    return (
        tuple(map(_frozen, value)) if isinstance(value, list | tuple) else UNSET if value is None else value
    )


class Spawn(Section):
    """New animals or food."""

    species: str = key(..., 'a species, plant or hive, "bushes" or "carrots"')
    count: Count = key(1, "how many")
    x: Several[Number] | None = key(None, "one number, or one each; unset, at random", "m")
    y: Several[Number] | None = key(None, "likewise", "m")
    area: Area | None = key(None, "at random within west, south, east and north edge", "m")

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x is not None and self.area):
            raise problem("x", "give x and y, or area, or none of them")
        for name in ("x", "y"):
            if (values := getattr(self, name)) is not None and len(values) not in (1, self.count):
                raise problem(name, f"must be one number or {self.count} numbers")
        return self


class Kill(Section):
    """Deaths, drawn at random."""

    species: Several[str] | None = key(
        None, 'species, plants, hives, "bees", "bushes" or "carrots"; unset, every animal'
    )
    count: Count | None = key(None, "this many of them, or all if there are fewer")
    share: Share | None = key(None, "or this share of them, rounded; with neither, all")
    area: Area | None = key(None, "only those within west, south, east and north edge", "m")
    cause: str = key("removed", "the cause of death that the run records")
    carcass: StrictBool = key(True, "whether each animal leaves one")

    @model_validator(mode="after")
    def _check_amount(self) -> Self:
        if self.count is not None and self.share is not None:
            raise problem("share", "give count or share, not both")
        return self


class Ground(Section):
    """A change to the cells whose centres meet every condition that is set."""

    to: GroundKind = key(..., "grass, bare, water or blocked")
    only: Several[GroundKind] | None = key(None, "cells that are now of these kinds")
    area: Area | None = key(None, "within west, south, east and north edge", "m")
    path: tuple[tuple[Number, Number], ...] | None = key(
        None, "along the line through these points [x, y]; one point makes a disc", "m", min_length=1
    )
    width: Positive = key(4.0, "of the path", "m")
    above: Number | None = key(None, "higher than this", "m")
    below: Number | None = key(None, "no higher than this", "m")


class Intervention(Section):
    """What happens at one time, in the order of its keys here."""

    at: Amount = key(..., "it follows the step that ends nearest to this time", "s")
    set: Annotated[dict[str, Any], AfterValidator(_frozen)] | None = key(
        None, 'new values of keys; "none" unsets one'
    )
    ground: Ground | None = key(None, "a change of the ground")
    kill: Kill | None = key(None, "deaths")
    spawn: Spawn | None = key(None, "arrivals")

    def settings(self) -> dict[str, Any]:
        """The changes of `set`, as `Simulation.set` takes them."""
        return {name: None if value == UNSET else value for name, value in (self.set or {}).items()}

    @model_validator(mode="after")
    def _check_does_something(self) -> Self:
        if not (self.set or self.ground or self.kill or self.spawn):
            raise problem("", "needs set, ground, kill or spawn")
        return self


def with_numbers(scenario: type[Section], interventions: Iterable[Intervention]) -> Iterator[Intervention]:
    """With the quantities of each `set` as the scenario's own keys would store them."""
    for index, one in enumerate(interventions):
        try:
            yield one.model_copy(update={"set": _frozen(as_stored(scenario, one.set))}) if one.set else one
        except ScenarioError as error:
            raise problem(f"[{index}].set", str(error)) from None
