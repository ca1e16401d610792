"""Changes that are too small for the 32-bit floats to which the thesis model or a rule adds them."""

import math
from collections.abc import Collection, Iterator
from typing import NamedTuple

from ecosim.expressions.formula import names_in
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.step_limits import plant_numbers, two_digits
from ecosim.scenarios.traps import Population, Trap

_TOLERATED_ERROR = 0.02
_FULL = 100.0  # of a need, and of stamina


class Change(NamedTuple):
    """What a key adds to a total at one time. A longer step helps only if that is `each_step`."""

    key: str
    size: float
    total: float
    remedy: str = "raise it"
    each_step: bool = True

    @property
    def error(self) -> float:
        """Half the gap between two floats near the total, as a share of the change."""
        return math.ldexp(1, math.frexp(self.total)[1] - 25) / self.size if self.size and self.total else 0


def _animal_changes(scenario: Scenario, one: Population, chases: bool, extent: float) -> Iterator[Change]:
    dt, rules, species = scenario.dt, scenario.rules, one.species
    least = {name: min(filter(None, values), default=0) for name, values in one.genes.items()}
    for need in ("hunger", "thirst"):
        remedy = f"raise it, or make it 0 and set {one.key(f'newborn_{need}')}"
        yield Change(one.key(f"{need}_rate"), least[f"{need}_rate"] * dt, _FULL, remedy)
    yield Change(one.key("speed"), least["speed"] * dt, extent, "raise it, or use a smaller world")
    if least["thirst_rate"]:
        yield Change("rules.drink_rate", rules.drink_rate * dt, _FULL)
    if chases:
        yield Change(one.key("endurance"), least["hunger_rate"] * species.endurance * dt, _FULL)
        cost = rules.sprint_cost * least["speed"] * dt / species.endurance
        yield Change(
            "rules.sprint_cost", cost, _FULL, f"raise it, make it 0, or lower {one.key('endurance')}"
        )
        yield Change(one.key("agility"), species.agility * dt, max(one.genes["speed"]) * rules.sprint_factor)


def _food_changes(scenario: Scenario, eaten: set[str], patch_area: float) -> Iterator[Change]:
    bushes, grass, bite = scenario.food.bushes, scenario.food.grass, scenario.rules.eat_rate * scenario.dt
    if eaten & {"berries", "grass"}:
        yield Change("rules.eat_rate", bite, _FULL)
    if "berries" in eaten:
        grown = bushes.growth[1] * scenario.duration / bushes.interval
        most, remedy = min(bushes.capacity, bushes.start + grown), "lower it and `start`"
        yield Change("food.bushes.capacity", bite / bushes.berry_value, most, remedy)
        yield Change("food.bushes.capacity", sum(bushes.growth) / 2, most, remedy, each_step=False)
    if "grass" in eaten and grass.capacity is not None:
        full, remedy = (
            grass.capacity * patch_area,
            "lower it or `patch_size`, or unset it for unlimited grass",
        )
        yield Change("food.grass.capacity", bite, full, remedy)
        gain = grass.regrowth * max(grass.interval, scenario.dt) * patch_area
        yield Change("food.grass.regrowth", gain, full, "raise it or `interval`", each_step=False)


def _bee_changes(scenario: Scenario, present: Collection[str], extent: float) -> Iterator[Change]:
    bees = scenario.bees
    yield Change("bees.speed", bees.speed * scenario.dt, extent, "raise it, or use a smaller world")
    tick, remedy = max(scenario.dt, 1) * bees.time_scale, "shorten it, or raise bees.time_scale"
    for section, plant in plant_numbers(scenario, present).items():
        # A share that is just under 1 stands for the total.
        yield Change(f"{section}.blossom_life", tick / plant["blossom_life"], 0.99, remedy, each_step=False)
        yield Change(
            f"{section}.blossoms", plant["probes"] / plant["blossoms"], 0.99, "lower it", each_step=False
        )
        for stock in ("nectar", "pollen") if plant["refill"] else ():
            full = plant[stock] * plant["blossoms"]
            yield Change(f"{section}.refill", full * tick / plant["refill"], full, remedy, each_step=False)


def changes(
    scenario: Scenario, living: list[Population], present: Collection[str], extent: float, cell_size: float
) -> Iterator[Change]:
    """Every sum that is kept in 32 bits. Ages, carrots, carcasses and the hives' stores are not."""
    for one in living:
        chases = any(one.hunts(other) or other.hunts(one) for other in living)
        yield from _animal_changes(scenario, one, chases, extent)
    eaten = {food for one in living for food in one.species.eats}
    patch = min(max(scenario.food.grass.patch_size, cell_size), extent)
    yield from _food_changes(scenario, eaten if "bushes" in present else eaten - {"berries"}, patch**2)
    if "bees" in present:
        yield from _bee_changes(scenario, present, extent)


def rounding_traps(scenario: Scenario, sums: Iterator[Change], longest_dt: float) -> Iterator[Trap]:
    """The worst comes first. A longer step is offered only if it stays within `longest_dt`."""
    for change in sorted((one for one in sums if one.error > _TOLERATED_ERROR), key=lambda one: -one.error):
        enough = two_digits(min(scenario.dt * change.error / _TOLERATED_ERROR, 1e30), up=True)
        helps = change.each_step and enough <= min(longest_dt, 1)
        yield Trap(
            "rounding",
            change.key,
            f"with dt = {scenario.dt:g}, 32-bit rounding can alter its effect by {min(change.error, 1):.0%};"
            f" {f'use a dt of {enough:g}' if helps else change.remedy}",
        )


def summing_traps(scenario: Scenario) -> Iterator[Trap]:
    """A rule that reads `dt` and the column that it sets adds a small amount each time."""
    for rule, process in scenario.processes.items():
        for name, source in (process.set or {}).items():
            column = scenario.columns.get(name)
            if (
                column
                and column.dtype == "float32"
                and not column.heritable
                and {name, "dt"} <= {*names_in(rule, source)}
            ):
                text = (
                    f"processes.{rule} sums changes in it, and 32-bit rounding can alter or drop small ones"
                )
                yield Trap("sums", f"columns.{name}.dtype", f'{text}; set it to "float64"')
