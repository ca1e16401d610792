"""The `[bees]`, `[hives.NAME]` and `[plants.NAME]` tables of the thesis model."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Self

from pydantic import model_validator

from ecosim._base._native import lib
from ecosim._base.errors import suggest
from ecosim.scenarios.fields import (
    BY_SPAWN,
    Area,
    Count,
    Named,
    Number,
    Positive,
    Section,
    Several,
    check_places,
    key,
    problem,
)
from ecosim.scenarios.parameters import Numbers, with_parameters

_BY_SPAWNING = "use `spawn`"
BUSH = "bush"  # the plant species of berry bushes' blossoms

# Nectar, concentration and pollen are from BEE-STEWARD's table. The rest is ours, with a handling time that
# fills a bee from full blossoms in about BEEHAVE's 1200 s.
_NUMBERS = ("nectar", "concentration", "pollen", "blossoms", "probes", "handling", "refill")
PLANTS = {
    "white_clover": (0.38, 0.97, 0.14, 200, 10, 9, 21600),
    "oilseed_rape": (0.55, 1.5, 0.24, 200, 10, 13, 21600),
    "dandelion": (1.54, 1.07, 1.22, 40, 4, 37, 21600),
    "bramble": (6.82, 0.5, 0.48, 40, 2, 160, 21600),
    "feeder": (50, 1.5, 0, 1, 1, 90, 0),
}


@with_parameters("plants", first=("like",))
class Blossoms(Numbers):
    """What a plant offers a bee. A number that is unset is that of `like`."""

    like: Literal["white_clover", "oilseed_rape", "dandelion", "bramble", "feeder"] | None = key(
        None,
        "the plant whose numbers it takes: white_clover, oilseed_rape, dandelion, bramble or feeder",
        start_only="",
    )

    def numbers(self, name: str) -> dict[str, Any]:
        """Every number, for the plant of this name."""
        usual = dict(zip(_NUMBERS, PLANTS[self.like or name], strict=True))
        return usual | {field: value for field, value in self if value is not None}


class Placed(Section):
    """Where things stand: at `x` and `y`, or else at random."""

    x: Several[Number] | None = key(
        None,
        "the distance east, as one number for all or one for each; unset, places are random",
        "m",
        start_only=_BY_SPAWNING,
    )
    y: Several[Number] | None = key(
        None, "the distance north, which goes with `x`", "m", start_only=_BY_SPAWNING
    )
    area: Area | None = key(
        None, "random places lie within these west, south, east and north edges", "m", start_only=_BY_SPAWNING
    )
    on: Several[Literal["grass", "bare", "forest"]] = key(
        ("grass", "forest"),
        "random places lie on these kinds of ground: grass, bare or forest (cells with a tree)",
        min_length=1,
        start_only=_BY_SPAWNING,
    )
    count: Count = key(1, "how many there are at the start", start_only=BY_SPAWN)

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        check_places(self, self.count or None)
        return self


class Plant(Blossoms, Placed):
    """A species of flower, or a feeder."""

    patches: Count = key(
        0, "the plants stand in this many round patches; 0 scatters them", start_only=_BY_SPAWNING
    )
    patch_radius: Positive = key(15.0, "the radius of each patch", "m", start_only=_BY_SPAWNING)


@with_parameters("hives", first=("x", "y", "area", "on", "count"))
class Hive(Placed, Numbers):
    """Hives that start alike."""


@with_parameters("bees.hazards")
class Hazard(Numbers):
    """An added risk of death, such as a sprayed field."""


@with_parameters("bees")
class Bees(Numbers):
    """Numbers of the bee model. Those marked "ours" have no source."""

    bush: Blossoms = key({}, "")
    hazards: Named[Hazard] = key({}, "")

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if min(self.brood_days) < 1 or sum(self.brood_days) > lib.ES_MAX_BROOD_DAYS:
            raise problem(
                "brood_days", f"must each be at least 1, and {lib.ES_MAX_BROOD_DAYS} at most in all"
            )
        if len(self.hazards) > lib.ES_MAX_HAZARDS:
            raise problem("hazards", f"there can be {lib.ES_MAX_HAZARDS} at most")
        return self


def check_kinds(plants: Mapping[str, Plant], hives: Mapping[str, Hive], species: Iterable[str]) -> None:
    """Within a scenario's validator, refuse too many plants or hives, and names that are unknown or taken."""
    taken = {*species, "bushes", "carrots", "bees", BUSH}
    limits = {"plants": lib.ES_MAX_PLANTS - 1, "hives": lib.ES_MAX_HIVE_KINDS}
    for table, names in (("plants", plants), ("hives", hives)):
        if len(names) > (most := limits[table]):
            raise problem(table, f"there can be {most} kinds at most")
        for name in names:
            if name in taken or "." in name or not name.strip() or not name.isprintable():
                raise problem(f"{table}.{name}", "the name must be printable, have no dot, and be its own")
            taken.add(name)
    for name, plant in plants.items():
        if plant.like is None and name not in PLANTS:
            raise problem(
                f"plants.{name}", f"unknown plant (a new one needs `like`); {suggest(name, PLANTS)}"
            )
