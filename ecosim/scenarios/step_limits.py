"""How long a step may be before the rules of the thesis model break down.

`scripts/step_lengths.py` measures the effects.
"""

import math
from collections.abc import Collection, Iterator
from typing import Any, NamedTuple

from ecosim.scenarios.bees import BUSH
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.traps import Population, Trap

_TIMERS = ("gestation", "pause", "attack_recovery", "chase_time", "chase_rest", "mating_cooldown")
_HOP = 0.4  # of a bee's sight: the way to the next plant
_TOLERATED_DELAY = 0.2  # of a hop and a visit; the visits then fall by about a tenth


class Limit(NamedTuple):
    """The longest step, in seconds, that suits a key, and what a longer one does."""

    dt: float
    kind: str
    key: str
    effect: str


def _hunting_limits(scenario: Scenario, hunter: Population, living: list[Population]) -> Iterator[Limit]:
    """A hunter runs to where its prey was, so prey that leaves its reach within a step is safe."""
    for prey in living:
        sprint = prey.usual("speed") * max(scenario.rules.sprint_factor, 1)
        if hunter.hunts(prey) and sprint > 0:
            reach = max(hunter.species.reach, prey.species.reach)
            effect = f"{prey.name} runs out of reach within a step, so kills are lost"
            yield Limit(2 * reach / sprint, "kills", hunter.key("reach"), effect)


def _walking_limits(one: Population) -> Iterator[Limit]:
    speed, vision = max(one.genes["speed"]), min(one.genes["vision"])
    if speed > 0 and vision > 0:
        effect = "a step ends with its leg, which is one vision long, so animals are slower than their speed"
        yield Limit(vision / speed / 2, "speed", one.key("vision"), effect)
        if one.species.sense_every > 1:
            effect = "between two looks an animal walks past all that it could have seen"
            yield Limit(2 * vision / speed / one.species.sense_every, "looks", one.key("sense_every"), effect)


def _timer_limits(scenario: Scenario, living: list[Population]) -> Iterator[Limit]:
    timers = {f"rules.{name}": getattr(scenario.rules, name) for name in ("alarm_time", "idle_time")}
    timers |= {one.key(name): min(one.values(name), default=0) for one in living for name in _TIMERS}
    for key, seconds in timers.items():
        if living and seconds > 0:
            yield Limit(2 * seconds, "timer", key, "this time is rounded to no steps at all")


def plant_numbers(scenario: Scenario, present: Collection[str]) -> dict[str, dict[str, Any]]:
    """By its section's key, the numbers of each plant that bees can visit."""
    plants = {f"plants.{name}": one.numbers(name) for name, one in scenario.plants.items() if name in present}
    return plants | ({"bees.bush": scenario.bees.bush.numbers("bramble")} if BUSH in present else {})


def _bee_limits(scenario: Scenario, present: Collection[str]) -> Iterator[Limit]:
    bees = scenario.bees
    leg = bees.sight / bees.speed
    effect = "each leg of a search takes a whole step, so bees are slower than their speed"
    yield Limit(2 * leg, "bee speed", "bees.sight", effect)
    for section, plant in plant_numbers(scenario, present).items():
        probes = min(plant["probes"], plant["blossoms"])
        if probes * plant["nectar"] >= bees.nectar_load:
            continue  # one visit fills a bee, so it does not hop
        # A hop loses half a step on average, and a visit is stretched to one step.
        visit = probes * plant["handling"] / bees.time_scale
        delay = _TOLERATED_DELAY * (visit + _HOP * leg)
        effect = "each hop and each visit takes whole steps, so bees visit fewer plants"
        yield Limit(min(2 * delay, (delay + visit) / 1.5), "visits", f"{section}.handling", effect)


def step_limits(scenario: Scenario, living: list[Population], present: Collection[str]) -> list[Limit]:
    limits = [
        *_timer_limits(scenario, living),
        *(_bee_limits(scenario, present) if "bees" in present else ()),
    ]
    for one in living:
        limits += [*_hunting_limits(scenario, one, living), *_walking_limits(one)]
    return sorted(limits)


def two_digits(value: float, *, up: bool = False) -> float:
    """Rounded to the safe side, for a remedy."""
    unit: float = 10 ** (math.floor(math.log10(value)) - 1)
    return (math.ceil if up else math.floor)(value / unit) * unit


def long_step_traps(scenario: Scenario, limits: list[Limit]) -> Iterator[Trap]:
    for limit in limits:
        if scenario.dt > limit.dt:
            remedy = f"use a dt of {two_digits(limits[0].dt):g} or less" if limits[0].dt else "raise `reach`"
            yield Trap(limit.kind, limit.key, f"with dt = {scenario.dt:g}, {limit.effect}; {remedy}")


def bee_clock_traps(scenario: Scenario, present: Collection[str]) -> Iterator[Trap]:
    """Flowers are tended about once a simulated second, whatever the step."""
    tick = max(scenario.dt, 1) * scenario.bees.time_scale
    for section, plant in plant_numbers(scenario, present).items() if "bees" in present else ():
        for name, least in (("refill", tick), ("blossom_life", 2 * tick)):
            if 0 < plant[name] < least:
                yield Trap(
                    name,
                    f"{section}.{name}",
                    f"flowers change only every {tick:g} s of the bees' time, which is too seldom for this;"
                    f" raise it to {least:g}, or lower bees.time_scale",
                )
