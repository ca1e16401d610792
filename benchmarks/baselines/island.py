"""The wildlife model's seven stages with the rules of `island`, to check the C core against.

It shares no code and no random numbers with ecosim. Units are days, km, kg and MJ. The animals of a species
stand in the order of their birth, so the first member of a group is its leader.
"""

from math import cos, exp, hypot, log, pi, sin, sqrt

import numpy as np
import pandas as pd
from numba import njit

MOOSE, WOLF = FEMALE, MALE = 0, 1
NOBODY, YEAR = -1, 365.25
WIDTH, HEIGHT = 68, 8  # in patches of 1 km²
CAPACITY, RESIDUE, GROWTH = 80_000.0, 0.05, 3 / YEAR
CANDIDATES, STEP_SCALE = 8, (0.25, 3.0)
STORE_DAYS, MATURITY, GESTATION = (60, 90), (2 * YEAR, 1.75 * YEAR), (235, 63)
SEASONS, SEASON_DAYS = (("09-21", "10-10"), ("02-10", "03-01")), 20
HUNTING_RADIUS, SEARCH, HANDLING = 3.0, 6.0, 2.0
MATING_RADIUS, JOINING_RADIUS, SPACING = 5.0, 5.0, 15.0
MAX_GROUPS = 200_000  # numbers are never reused
ANIMAL = np.dtype("f8, f8, f8, f8, f8, f8, i4, i4, i4, ?, ?, ?", align=True)
ANIMAL.names = "age mass need store reserve due sex group natal_group pregnant breeder dead".split()  # noqa: SIM905
GROUP = np.dtype("f8, f8, f8, f8, f8, f8, i4, i4, ?", align=True)
GROUP.names = ("x", "y", "heading", "home_x", "home_y", "handling", "size", "leader", "settled")
Row, Array, Rng = np.void, np.ndarray, np.random.Generator
compiled = njit(error_model="numpy")


@compiled
def condition(animal: Row) -> float:
    return min(animal.reserve / animal.store, 1.0)


@compiled
def room(animal: Row, dt: float) -> float:
    return max(animal.store - animal.reserve + animal.need * dt, 0.0)


@compiled
def fires(rng: Rng, rate: float, dt: float) -> bool:
    return rate > 0 and rng.standard_exponential() < rate * dt


@compiled
def apart(one: Row, other: Row) -> float:
    return sqrt((one.x - other.x) ** 2 + (one.y - other.y) ** 2)


@compiled
def set_age(species: int, animal: Row, age: float) -> None:
    grown, lacking, pace = ((400, 0.68, 0.9), (35, 0.75, 3.0))[species]
    animal.age, animal.mass = age, grown * (1 - lacking * exp(-pace * age / YEAR)) ** 3
    animal.need = (0.5, 0.7)[species] * sqrt(animal.mass * sqrt(animal.mass))
    animal.store = STORE_DAYS[species] * animal.need


@compiled
def count_members(animals: Array, groups: Array) -> Array:
    """Brings sizes and leaders up to date, and returns the leaders."""
    for animal in animals:
        groups[animal.group].size = 0
    leads = np.empty(len(animals), np.bool_)
    for row, animal in enumerate(animals):
        group = groups[animal.group]
        leads[row] = group.size == 0
        group.leader, group.size = row if leads[row] else group.leader, group.size + 1
    return np.flatnonzero(leads)


@compiled
def direction(rng: Rng, species: int, heading: float) -> tuple[float, float]:
    if species == WOLF:
        angle = heading + np.random.vonmises(0.0, 0.5)  # noqa: NPY002 (Numba's Generator lacks it)
        return cos(angle), sin(angle)
    east, north = rng.standard_normal(), rng.standard_normal()
    return east / sqrt(east**2 + north**2), north / sqrt(east**2 + north**2)


@compiled
def move(rng: Rng, species: int, animals: Array, groups: Array, browse: Array) -> None:
    appeal = np.exp(2 * browse / CAPACITY)
    for leader in count_members(animals, groups):
        group = groups[animals[leader].group]
        total, to_x, to_y = 0.0, group.x, group.y
        for _ in range(CANDIDATES):
            length = STEP_SCALE[species] * (rng.standard_exponential() + rng.standard_exponential())
            east, north = direction(rng, species, group.heading)
            x, y = group.x + length * east, group.y + length * north
            if 0 <= x < WIDTH and 0 <= y < HEIGHT:
                weight = appeal[int(x), int(y)] if species == MOOSE else 1.0
                if group.settled:
                    weight = exp(-((x - group.home_x) ** 2 + (y - group.home_y) ** 2) / (2 * 8**2))
                total += weight
                if rng.random() * total < weight:
                    to_x, to_y = x, y
        if species == WOLF:
            group.heading = np.arctan2(to_y - group.y, to_x - group.x) if total else rng.uniform(-pi, pi)
        group.x, group.y = to_x, to_y


@compiled
def graze(moose: Array, groups: Array, browse: Array, day_of_year: float, dt: float) -> None:
    appetite = 1.7 - 0.6 * cos(2 * pi * (day_of_year - 30) / YEAR)
    asks, asked = np.empty(len(moose)), np.zeros_like(browse)
    for row, animal in enumerate(moose):
        patch = int(groups[animal.group].x), int(groups[animal.group].y)
        intake = animal.need * appetite * browse[patch] / (browse[patch] + 30_000)
        asks[row] = min(intake * dt, room(animal, dt))
        asked[patch] += asks[row]
    given = np.minimum(asked, np.maximum(browse - RESIDUE * CAPACITY, 0))
    for row, animal in enumerate(moose):
        patch = int(groups[animal.group].x), int(groups[animal.group].y)
        animal.reserve += asks[row] * given[patch] / asked[patch] if asks[row] else 0
    browse -= given


@compiled
def share_meal(wolves: Array, pack: int, meal: float, dt: float) -> None:
    rooms = np.array([room(wolf, dt) * (wolf.group == pack) for wolf in wolves])
    wolves["reserve"][:] += rooms * min(1.0, meal / rooms.sum())


@compiled
def hunt(rng: Rng, wolves: Array, packs: Array, moose: Array, herds: Array, dt: float) -> int:
    kills = 0
    for leader in rng.permutation(count_members(wolves, packs)):
        pack, left = packs[wolves[leader].group], dt
        rate = SEARCH * (1 - condition(wolves[leader])) / (pi * HUNTING_RADIUS**2)
        while pack.handling < left:
            left, pack.handling = left - pack.handling, 0.0
            soonest, victim = left, NOBODY
            for row, prey in enumerate(moose):
                if rate > 0 and not prey.dead and apart(pack, herds[prey.group]) <= HUNTING_RADIUS:
                    wait = rng.standard_exponential() / (rate * (1 if prey.age > 9 * YEAR else 0.02))
                    if wait < soonest:
                        soonest, victim = wait, row
            left -= soonest
            if victim != NOBODY:
                moose[victim].dead, pack.handling, kills = True, HANDLING, kills + 1
                share_meal(wolves, wolves[leader].group, 5.5 * moose[victim].mass, dt)
        pack.handling -= left
    return kills


@compiled
def spend_and_die(rng: Rng, species: int, animals: Array, groups: Array, dt: float) -> Array:
    for animal in animals:
        animal.reserve -= animal.need * dt
        years, rate = animal.age / YEAR, 2 * (1 - condition(animal)) ** 4
        base, infant, growing_up, ageing = ((0.03, 0.6, 3, 0.35), (0.1, 1.2, 2, 0.55))[species]
        rate += base + infant * exp(-growing_up * years) + 0.002 * exp(ageing * years)
        rate += 0.2 * (species == WOLF and not groups[animal.group].settled)
        animal.dead |= animal.reserve <= 0 or fires(rng, rate / YEAR, dt)
    return animals[~animals["dead"]] if animals["dead"].any() else animals


@compiled
def has_breeder(wolves: Array, pack: int, sex: int) -> bool:
    return np.any((wolves["group"] == pack) & (wolves["sex"] == sex) & wolves["breeder"])


@compiled
def conceives(rng: Rng, species: int, female: Row, animals: Array, groups: Array, dt: float) -> bool:
    group = groups[female.group]
    chance = condition(female) * (0.85 if species == MOOSE else 0.9 * group.settled * female.breeder)
    if not fires(rng, -log(1 - chance) / SEASON_DAYS, dt):
        return False
    if species == WOLF:
        return has_breeder(animals, female.group, MALE)
    distances = [apart(group, groups[a.group]) for a in animals if a.sex == MALE and a.age >= MATURITY[MOOSE]]
    return len(distances) > 0 and min(distances) <= MATING_RADIUS


@compiled
def bear(rng: Rng, species: int, mother: Row) -> Array:
    young = np.zeros(rng.poisson(5) if species == WOLF else 1 + (rng.random() < 0.15), ANIMAL)
    mother.pregnant, her_condition = False, condition(mother)
    for child in young:
        set_age(species, child, 0.0)
        child.sex, child.group, child.natal_group = rng.integers(0, 2), mother.group, mother.group
        child.reserve = min(her_condition * child.store, mother.reserve / 2)
        mother.reserve -= child.reserve
    return young


@compiled
def breed(
    rng: Rng, species: int, animals: Array, groups: Array, season: bool, now: float, dt: float
) -> Array:
    """A pregnancy outlasts the season, so nobody can conceive twice in one."""
    young = np.zeros(0, ANIMAL)
    for animal in animals:
        if animal.pregnant and animal.due <= now:
            young = np.concatenate((young, bear(rng, species, animal)))
        elif season and animal.sex == FEMALE and animal.age >= MATURITY[species] and not animal.pregnant:
            animal.pregnant = conceives(rng, species, animal, animals, groups, dt)
            animal.due = now + GESTATION[species]
    return np.concatenate((animals, young)) if len(young) else animals


@compiled
def leave(rng: Rng, species: int, animals: Array, groups: Array, formed: int, dt: float) -> int:
    """Only yearling moose and wolves that do not breed leave, so none takes young along."""
    count_members(animals, groups)
    for row, animal in enumerate(animals):
        old = groups[animal.group]
        rates = 50.0 * (animal.age < 2 * YEAR), 0.1 * old.size + 2 * (1 - condition(animal))
        may_leave = row != old.leader and not animal.breeder and animal.age > YEAR
        if may_leave and fires(rng, rates[species] / YEAR, dt):
            assert formed < MAX_GROUPS
            animal.group, new, formed = formed, groups[formed], formed + 1
            new.x, new.y, new.heading = old.x, old.y, old.heading
    return formed


@compiled
def fill_vacancies(wolves: Array, packs: Array, in_season: bool) -> None:
    count_members(wolves, packs)
    for wolf in wolves:
        if not wolf.breeder and wolf.age >= MATURITY[WOLF] and (in_season or packs[wolf.group].size == 1):
            wolf.breeder = not has_breeder(wolves, wolf.group, wolf.sex)


@compiled
def join(rng: Rng, wolves: Array, packs: Array, dt: float) -> None:
    for row in rng.permutation(count_members(wolves, packs)):
        wolf, own = wolves[row], packs[wolves[row].group]
        if own.size == 1 and not own.settled and wolf.age >= MATURITY[WOLF] and fires(rng, 50 / YEAR, dt):
            nearest, chosen = JOINING_RADIUS, NOBODY
            for pack in wolves["group"]:
                foreign = pack not in (wolf.group, wolf.natal_group)
                if foreign and not has_breeder(wolves, pack, wolf.sex) and apart(own, packs[pack]) <= nearest:
                    nearest, chosen = apart(own, packs[pack]), pack
            if chosen != NOBODY:
                wolf.group, wolf.breeder = chosen, True
                count_members(wolves, packs)


@compiled
def settle(rng: Rng, wolves: Array, packs: Array, dt: float) -> None:
    for row in rng.permutation(count_members(wolves, packs)):
        pack = packs[wolves[row].group]
        if pack.size > 1 and not pack.settled and fires(rng, 50 / YEAR, dt):
            homes = [hypot(p.home_x - pack.x, p.home_y - pack.y) for p in packs[wolves["group"]] if p.settled]
            pack.settled, pack.home_x, pack.home_y = not len(homes) or min(homes) > SPACING, pack.x, pack.y


@compiled
def found(rng: Rng, species: int, count: int, size: int, oldest: int) -> tuple[Array, Array, int]:
    animals, groups = np.zeros(count, ANIMAL), np.zeros(MAX_GROUPS, GROUP)
    for row, animal in enumerate(animals):
        set_age(species, animal, np.round(rng.uniform(1, oldest) * YEAR))
        animal.sex, animal.reserve = rng.integers(0, 2), animal.store
        animal.group, animal.natal_group = row // size, NOBODY
    for group in groups[:count]:
        group.x, group.y, group.heading = rng.uniform(0, WIDTH), rng.uniform(0, HEIGHT), rng.uniform(-pi, pi)
    return animals[np.argsort(-animals["age"])], groups, count


@njit(cache=True, error_model="numpy")
def _days(rng: Rng, day_of_year: Array, seasons: Array, wolf_count: int, steps_a_day: int) -> Array:
    np.random.seed(rng.integers(0, 2**32))  # noqa: NPY002
    moose, herds, herds_formed = found(rng, MOOSE, 1000, 1, 10)
    wolves, packs, packs_formed = found(rng, WOLF, wolf_count, 5, 5)
    browse, dt = np.full((WIDTH, HEIGHT), CAPACITY), 1 / steps_a_day
    table = np.zeros((len(day_of_year), 3), np.int64)
    for step in range(len(day_of_year) * steps_a_day):
        day, now = step // steps_a_day, step * dt
        if step % steps_a_day == 0:
            move(rng, MOOSE, moose, herds, browse)
            move(rng, WOLF, wolves, packs, browse)
        graze(moose, herds, browse, day_of_year[day] + now - day, dt)
        table[day, 2] += hunt(rng, wolves, packs, moose, herds, dt)
        moose = spend_and_die(rng, MOOSE, moose, herds, dt)
        wolves = spend_and_die(rng, WOLF, wolves, packs, dt)
        moose = breed(rng, MOOSE, moose, herds, seasons[MOOSE, day], now, dt)
        wolves = breed(rng, WOLF, wolves, packs, seasons[WOLF, day], now, dt)
        herds_formed = leave(rng, MOOSE, moose, herds, herds_formed, dt)
        packs_formed = leave(rng, WOLF, wolves, packs, packs_formed, dt)
        fill_vacancies(wolves, packs, seasons[WOLF, day])
        join(rng, wolves, packs, dt)
        settle(rng, wolves, packs, dt)
        browse = CAPACITY / (1 + (CAPACITY / browse - 1) * exp(-GROWTH * dt))
        for species, animals in enumerate((moose, wolves)):
            for animal in animals:
                set_age(species, animal, animal.age + dt)
            table[day, species] = len(animals)
    return table


def run(seed: int, *, years: float = 60, wolves: int = 20, steps_a_day: int = 1) -> pd.DataFrame:
    """The moose and the wolves alive at the end of each day, and the kills in it."""
    dates = pd.date_range("1960-01-01", periods=round(years * YEAR), name="date")
    days = dates.strftime("%m-%d")
    seasons = np.array([(first <= days) & (days <= last) for first, last in SEASONS])
    table = _days(np.random.default_rng(seed), dates.dayofyear.to_numpy() - 1.0, seasons, wolves, steps_a_day)
    return pd.DataFrame(table, dates, ["moose", "wolf", "kills"])
