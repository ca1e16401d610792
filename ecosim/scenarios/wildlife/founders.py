"""A species' `table` of single founders."""

from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from ecosim._base import units
from ecosim.scenarios.fields import Number, Real, Section, Whole, at_key, key, problem, within


def _in_metres(value: Any) -> Any:
    """Places are plain numbers everywhere else, so here they need no unit either."""
    with at_key():
        return units.number_in("m", value)


Coordinate = Annotated[Number, BeforeValidator(_in_metres)]


class Founder(Section):
    """One animal. What it leaves out is drawn as for any founder."""

    x: Coordinate | None = key(None, "the distance east, in metres")
    y: Coordinate | None = key(None, "the distance north, in metres")
    age: Annotated[Real, within(0, 1e12)] | None = key(None, "its age at the start", "s")
    sex: Literal["female", "male"] | None = key(None, '"female" or "male"')
    group: Whole | str | None = key(None, "a name or number that it shares with the others of its group")

    @property
    def place(self) -> tuple[float, float] | None:
        return None if self.x is None or self.y is None else (self.x, self.y)

    @model_validator(mode="after")
    def _check_place(self) -> Self:
        if (self.x is None) != (self.y is None):
            raise problem("x" if self.x is None else "y", "give both x and y, or neither")
        return self


def _check_groups(founders: tuple[Founder, ...]) -> tuple[Founder, ...]:
    places: dict[int | str, tuple[float, float]] = {}
    for index, one in enumerate(founders):
        if one.group is not None and one.place and places.setdefault(one.group, one.place) != one.place:
            text = f"the group {one.group} is at both {places[one.group]} and {one.place}"
            raise problem(f"[{index}]", f"{text}, but all members of a group stand on one spot")
    return founders


FounderTable = Annotated[tuple[Founder, ...], AfterValidator(_check_groups)]


def rows_by_id(founders: tuple[Founder, ...]) -> list[int]:
    """The table's rows in the order in which they get their ids, which is group by group."""
    distinct = tuple(one.model_copy() for one in founders)
    rows = {id(one): row for row, one in enumerate(distinct)}
    return [rows[id(one)] for group in in_groups(distinct, 1) for one in group]


def in_groups(founders: tuple[Founder, ...], start_size: int) -> list[list[Founder]]:
    """Where the table names no groups, neighbouring rows of one place form groups of up to `start_size`."""
    if any(one.group is not None for one in founders):
        named: dict[object, list[Founder]] = {}
        for index, one in enumerate(founders):
            named.setdefault((index,) if one.group is None else one.group, []).append(one)
        return list(named.values())
    groups: list[list[Founder]] = []
    for one in founders:
        if not groups or len(groups[-1]) == start_size or groups[-1][0].place != one.place:
            groups.append([])
        groups[-1].append(one)
    return groups
