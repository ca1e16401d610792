"""The `[bees]`, `[hives.NAME]` and `[plants.NAME]` tables."""

from typing import Any, Literal, Self

from pydantic import StrictBool, model_validator

from ecosim._base._native import lib
from ecosim.scenarios.fields import (
    Amount,
    Count,
    Named,
    Number,
    Positive,
    Section,
    Several,
    Share,
    key,
    problem,
)
from ecosim.scenarios.interventions import Area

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


class Blossoms(Section):
    """What a plant offers a bee. A number that is unset is that of `like`."""

    like: Literal["white_clover", "oilseed_rape", "dandelion", "bramble", "feeder"] | None = key(
        None, "white_clover, oilseed_rape, dandelion, bramble or feeder; unset, its own name"
    )
    nectar: Amount | None = key(None, "in a full blossom", "µl")
    concentration: Amount | None = key(None, "of sucrose in the nectar", "mol/l")
    pollen: Amount | None = key(None, "in a full blossom", "mg")
    blossoms: Positive | None = key(None, "on a plant")
    probes: Positive | None = key(None, "blossoms that a bee empties in one visit")
    handling: Amount | None = key(None, "of one blossom", "s")
    refill: Amount | None = key(None, "from empty to full; 0 never runs out", "s")
    blossom_life: Positive = key(172800.0, "mean time until a blossom is renewed, unpollinated", "s")

    def numbers(self, name: str) -> dict[str, Any]:
        """Every number, for the plant of this name."""
        usual = dict(zip(_NUMBERS, PLANTS[self.like or name], strict=True))
        return usual | {field: value for field, value in self if value is not None}


class Placed(Section):
    """Where things stand: at `x` and `y`, or else at random."""

    x: Several[Number] | None = key(None, "one number, or one each; unset, at random", "m")
    y: Several[Number] | None = key(None, "likewise", "m")
    area: Area | None = key(None, "at random within west, south, east and north edge", "m")
    on: Several[Literal["grass", "bare", "forest"]] = key(
        ("grass", "forest"),
        "at random on these classes: grass, bare, forest (cells with a tree)",
        min_length=1,
    )
    count: Count = key(1, "at the start")

    @model_validator(mode="after")
    def _check_places(self) -> Self:
        if (self.x is None) != (self.y is None) or (self.x is not None and self.area):
            raise problem("x", "give x and y, or area, or none of them")
        for name in ("x", "y"):
            if (
                (values := getattr(self, name)) is not None
                and self.count
                and len(values) not in (1, self.count)
            ):
                raise problem(name, f"must be one number or count = {self.count} numbers")
        return self


class Plant(Blossoms, Placed):
    """A species of flower, or a feeder."""

    patches: Count = key(0, "the plants stand in this many round patches; 0 scatters them")
    patch_radius: Positive = key(15.0, "of each patch", "m")


class Hive(Placed):
    """Hives that start alike."""

    bees: Count = key(500, "adults in each at the start")
    honey: Amount = key(50.0, "in each at the start", "g")
    pollen: Amount = key(10.0, "in each at the start", "g")
    room: Count = key(20_000, "the queen lays while there are fewer adults and brood")


class Hazard(Section):
    """An added risk of death, such as a sprayed field."""

    area: Area = key(..., "west, south, east and north edge", "m")
    risk: Amount = key(..., "chance of death for a bee within it", "1/s")


class Bees(Section):
    """Numbers of the bee model. Those marked "ours" have no source."""

    time_scale: Positive = key(1.0, "speeds up everything but flight and its risks (ours)", le=1e4)
    speed: Positive = key(6.5, "of flight", "m/s")
    flight_cost: Amount = key(0.006, "energy of flight", "J/m")
    flower_power: Amount = key(0.2, "share of the power of flight that it uses on flowers")
    flight_height: Amount = key(2.0, "above the ground or the water (ours)", "m")
    nectar_load: Positive = key(50.0, "a full crop", "µl")
    pollen_load: Positive = key(15.0, "full baskets", "mg")
    sugar_energy: Amount = key(5.82, "of sucrose", "J/µmol")
    unload_nectar: Amount = key(116.0, "time to unload it", "s")
    unload_pollen: Amount = key(210.0, "time to unload it", "s")
    risk: Amount = key(1e-5, "chance of death outside the hive", "1/s")

    sight: Positive = key(10.0, "it notices plants this near; also a leg of its zigzag (ours)", "m")
    zigzag: Amount = key(60.0, "mean turn between two legs, to alternate sides (ours)", "degrees", le=140)
    search_time: Amount = key(600.0, "a scout turns home after this long (ours)", "s")
    patience: Amount = key(15.0, "it searches this long for the next plant (ours)", "s")
    most_visits: Count = key(60, "it turns home after this many plants (ours)", ge=1, le=1_000_000)
    constancy: Share = key(0.9, "chance that it keeps to one species on a trip (ours)")
    carry_over: Share = key(0.7, "share of its loose pollen that it keeps at each visit (ours)", le=0.8)

    rest: Amount = key(60.0, "mean pause in the hive (ours)", "s")
    scouting: Share = key(0.05, "chance that a bee with no patch scouts after a pause (ours)")
    giving_up: Amount = key(15.0, "the efficiency at which it gives up its patch after half its trips (ours)")
    dancing: StrictBool = key(True, "whether bees dance and recruit")
    circuits: Amount = key(1.16, "of a dance, for each unit of efficiency")
    most_circuits: Amount = key(117.0, "of a dance")
    circuit_time: Amount = key(2.0, "of one circuit (ours)", "s")
    followers: Amount = key(0.05, "mean number for each circuit")
    recruit_success: Share = key(0.5, "chance that a follower finds the patch")
    pollen_scouts: Share = key(0.5, "share of scouts that seek pollen when there is none in store (ours)")
    pollen_reserve: Amount = key(60.0, "an adult; with this much in store, nobody seeks pollen (ours)", "mg")
    pollen_worth: Amount = key(300.0, "what a full load of pollen counts as, in efficiency (ours)", "J")

    honey_energy: Positive = key(12780.0, "of honey", "J/g")
    upkeep: Amount = key(11.0, "honey that an adult eats", "mg/day")
    starving_time: Positive = key(86400.0, "mean survival of an unfed adult (ours)", "s")
    worker_honey: Positive = key(65.4, "to raise a worker", "mg")
    worker_pollen: Positive = key(142.0, "to raise a worker", "mg")
    brood_days: tuple[Count, Count, Count] = key((3, 6, 12), "as egg, larva and pupa", "days")
    laying: Amount = key(0.1, "eggs for each adult (ours)", "1/day")
    most_eggs: Amount = key(1600.0, "that a queen lays (ours)", "1/day", le=1e6)
    honey_reserve: Amount = key(3.0, "she lays only while the honey would last this long (ours)", "days")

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
