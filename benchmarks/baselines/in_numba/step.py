"""One step, and all its stages but deciding."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from benchmarks.baselines.baseline import FATAL_NEED, FULL_STAMINA
from benchmarks.baselines.in_numba import layout as c
from benchmarks.baselines.in_numba.behaviour import decide_all
from benchmarks.baselines.in_numba.layout import World, entry, inlined, kernel
from benchmarks.baselines.in_numba.space import clear, index, insert, is_walkable, random, uniform

TIDY_EVERY = 128  # steps


@entry
def advance(w: World, steps: int) -> int:
    """Take steps, and return how many: fewer if the tables must grow or there are too many animals."""
    n = w.n
    for taken in range(steps):
        if is_cramped(w) or n.animals > n.max_animals:
            return taken
        if n.now % TIDY_EVERY == 0 or n.animal_steps == 0:
            sweep_food(w)
            bin_animals(w)
            sort_animals(w)
        n.animal_steps += n.animals
        bin_animals(w)
        decide_all(w)
        move_all(w)
        settle_contacts(w, queue_contacts(w))
        raise_needs(w)
        die_and_bear(w)
        n.now += 1
        renew_food(w)
    return steps


@inlined
def is_cramped(w: World) -> bool:
    """Whether a step in which all gave birth, or all died, might not fit."""
    food = w.n.foods + w.n.animals + w.n.carrot_rate * w.n.dt + 1
    return 2 * w.n.animals > w.real.shape[1] or food > w.food.shape[1]


@kernel
def bin_animals(w: World) -> None:
    clear(w.animal_grid)
    for i in range(w.n.animals):
        courting = (w.small[c.STATE, i] == c.LOOKING_FOR_MATE) * (1 + np.int64(w.small[c.SEX, i]))
        tag = 1 << (c.TAGS_A_SPECIES * np.int64(w.small[c.SPECIES, i]) + courting)
        insert(w.n, w.animal_grid, i, w.real[c.X, i], w.real[c.Y, i], tag)


@kernel
def sort_animals(w: World) -> None:
    """Put the rows in the order of their bins, so that neighbours are near in memory too."""
    count = 0
    for at in range(len(w.animal_grid.bins)):
        row = w.animal_grid.bins[at, 1]
        while row >= 0:
            w.queue[count], count, row = row, count + 1, w.animal_grid.links[row, 1]
    permute(w.real, w.queue, w.n.animals, w.spare)
    permute(w.small, w.queue, w.n.animals, w.spare.view(np.uint8))
    permute(w.whole, w.queue, w.n.animals, w.spare.view(np.int32))


@kernel
def permute(table: NDArray[Any], order: NDArray[Any], count: int, spare: NDArray[Any]) -> None:
    for column in range(len(table)):
        for i in range(count):
            spare[i] = table[column, index(order[i])]
        for i in range(count):
            table[column, i] = spare[i]


@kernel
def sweep_food(w: World) -> None:
    """Drop the carrots and carcasses that are gone, and chain the rest anew."""
    clear(w.food_grid)
    count = 0
    for row in range(w.n.foods):
        tag = w.food_grid.links[row, 0]
        if row < w.n.bushes or tag:
            for column in range(len(w.food)):
                w.food[column, count] = w.food[column, row]
            insert(w.n, w.food_grid, count, w.food[c.X, count], w.food[c.Y, count], tag or c.BERRIES)
            w.food_grid.links[count, 0] = tag  # the bin stays marked, for when an empty bush bears again
            count += 1
    w.n.foods = count


@kernel
def move_all(w: World) -> None:
    """In short loops, of which all but the test of the ground are vectorised."""
    dt, real, count, strides = np.float32(w.n.dt), w.real, w.n.animals, w.spare
    for i in range(count):
        strides[i] = np.sqrt(real[c.VX, i] * real[c.VX, i] + real[c.VY, i] * real[c.VY, i]) * dt
    for column in (c.CLEARANCE_LEFT, c.SHORE_CLEARANCE_LEFT):
        for i in range(count):
            real[column, i] -= strides[i]
    for i in range(count):
        if real[c.CLEARANCE_LEFT, i] < 0:
            test_ground(w, index(i), real[c.X, i] + real[c.VX, i] * dt, real[c.Y, i] + real[c.VY, i] * dt)
    for axis in range(2):
        for i in range(count):
            real[c.X + axis, i] += real[c.VX + axis, i] * dt
        for i in range(count):
            old, new = real[c.HEADING_X + axis, i], real[c.VX + axis, i] * dt / strides[i]
            real[c.HEADING_X + axis, i] = new if strides[i] > 0 else old


@inlined
def test_ground(w: World, i: int, x: float, y: float) -> None:
    """The line was clear, but rounding can clip a corner, and a stride can outrun the look ahead."""
    if is_walkable(w.n, w.land.ground, x, y):
        clearance = w.land.ground[index(y * w.n.per_cell), index(x * w.n.per_cell), c.CLEARANCE] - 1.0
        w.real[c.CLEARANCE_LEFT, i] = 0.9 * clearance  # the rest is for rounding
    else:
        w.real[c.VX, i], w.real[c.VY, i], w.spare[i], w.small[c.AIM, i] = 0.0, 0.0, 0.0, c.NO_AIM


@kernel
def queue_contacts(w: World) -> int:
    """Queue those that may touch something, and return their number."""
    queued = 0
    for i in range(w.n.animals):
        state = w.small[c.STATE, i]
        w.queue[index(queued)] = i
        meeting = (state == c.LOOKING_FOR_MATE) & (w.whole[c.TARGET, i] >= 0)
        queued += meeting | ((state >= c.GOING_TO_FOOD) & (state <= c.DRINKING))
    return queued


@kernel
def settle_contacts(w: World, queued: int) -> None:
    """Only those that may compete are shuffled, which settles each contest."""
    rivals = 0
    for at in range(queued):
        i = index(w.queue[at])
        if may_compete(w, i):
            other = int(random(w.n) * (rivals + 1))
            w.queue[at], w.queue[rivals] = w.queue[rivals], w.queue[at]
            w.queue[other], w.queue[rivals] = w.queue[rivals], w.queue[other]
            rivals += 1
    for at in range(rivals):
        attack(w, index(w.queue[at]))
    for at in range(queued):
        touch(w, index(w.queue[at]))


@inlined
def may_compete(w: World, i: int) -> bool:
    state, target = w.small[c.STATE, i], w.whole[c.TARGET, i]
    if state == c.GOING_TO_FOOD:
        return reaches(w, i, w.food[c.X, target], w.food[c.Y, target], 0.0)
    if state == c.EATING:
        return target >= 0
    return state == c.CHASING_PREY and touches(w, i, target)


@inlined
def reaches(w: World, i: int, x: float, y: float, other_reach: float) -> bool:
    reach = max(w.kinds[w.small[c.SPECIES, i]].reach, other_reach)
    return (w.real[c.X, i] - x) ** 2 + (w.real[c.Y, i] - y) ** 2 <= reach * reach


@inlined
def touches(w: World, i: int, other: int) -> bool:
    reach = w.kinds[w.small[c.SPECIES, other]].reach
    return w.small[c.STATE, other] != c.DEAD and reaches(w, i, w.real[c.X, other], w.real[c.Y, other], reach)


@inlined
def attack(w: World, i: int) -> None:
    prey = w.whole[c.TARGET, i]
    if w.small[c.STATE, i] == c.CHASING_PREY and w.small[c.STATE, prey] != c.DEAD:
        take(w, i, die(w, index(prey), c.PREDATION), np.inf)
        w.small[c.STATE, i] = c.ATTACKING
        w.whole[c.UNTIL, i] = w.n.now + w.kinds[w.small[c.SPECIES, i]].pause_steps + 1


@inlined
def touch(w: World, i: int) -> None:
    state, target = w.small[c.STATE, i], np.int64(w.whole[c.TARGET, i])
    if state == c.GOING_TO_WATER:
        if target >= 0 and reaches(w, i, w.real[c.GOAL_X, i], w.real[c.GOAL_Y, i], 0.0):
            drink(w, i)
    elif state == c.DRINKING:
        drink(w, i)
    elif state == c.EATING or (state == c.GOING_TO_FOOD and may_compete(w, i)):
        w.small[c.STATE, i] = c.EATING
        unfinished = eat(w, i, target) if target >= 0 else graze(w, i)
        w.small[c.AIM, i] = c.FEEDING if unfinished and w.real[c.HUNGER, i] > 0 else c.NO_AIM
    elif state == c.LOOKING_FOR_MATE and w.small[c.SEX, i] == c.FEMALE and touches(w, i, target):
        conceive(w, i, target)


@inlined
def drink(w: World, i: int) -> None:
    w.real[c.THIRST, i] = max(0.0, w.real[c.THIRST, i] - w.n.drink_rate * w.n.dt)
    w.small[c.STATE, i] = c.DRINKING
    w.small[c.AIM, i] = c.FEEDING if w.real[c.THIRST, i] > 0 else c.NO_AIM


@inlined
def take(w: World, i: int, food: int, most: float) -> None:
    bite = min(w.real[c.HUNGER, i], w.food[c.VALUE, food], most)
    w.real[c.HUNGER, i] -= bite
    w.food[c.VALUE, food] -= bite
    if w.food[c.VALUE, food] <= 0 or w.food_grid.links[food, 0] == c.CARROTS:
        w.food[c.VALUE, food], w.food_grid.links[food, 0] = 0.0, 0


@inlined
def eat(w: World, i: int, food: int) -> bool:
    """Say whether there is more to come."""
    bush = food < w.n.bushes
    take(w, i, food, w.n.eat_rate * w.n.dt if bush else np.inf)
    return bush and w.food[c.VALUE, food] > 0


@inlined
def graze(w: World, i: int) -> bool:
    bite = min(w.n.eat_rate * w.n.dt, w.real[c.HUNGER, i], w.real[c.BOUT, i])
    w.real[c.HUNGER, i] -= bite
    w.real[c.BOUT, i] -= bite
    return w.real[c.BOUT, i] > 0


@inlined
def conceive(w: World, i: int, father: int) -> None:
    w.small[c.PREGNANT, i] = 1
    w.whole[c.DUE, i] = w.n.now + int(w.real[c.GESTATION, i] / w.n.dt + 0.5)
    for gene in range(c.GENES):
        w.real[c.SIRE_GENE + gene, i] = w.real[c.GENE + gene, father]


@kernel
def raise_needs(w: World) -> None:
    """Free of branches, so that it is vectorised."""
    real, dt, pregnant_dt = w.real, np.float32(w.n.dt), np.float32(w.n.dt * w.n.pregnancy_factor)
    for i in range(w.n.animals):
        real[c.HUNGER, i] += real[c.METABOLISM, i] * (pregnant_dt if w.small[c.PREGNANT, i] else dt)
    for i in range(w.n.animals):
        real[c.THIRST, i] += real[c.THIRST_RATE, i] * (pregnant_dt if w.small[c.PREGNANT, i] else dt)
    for i in range(w.n.animals):
        spent, regained = real[c.EXERTION, i], real[c.RECOVERY, i]
        stamina = real[c.STAMINA, i] + (-spent if w.small[c.SPRINTING, i] else regained) * dt
        real[c.STAMINA, i] = min(max(stamina, np.float32(0)), np.float32(FULL_STAMINA))


@kernel
def die_and_bear(w: World) -> None:
    """Backwards, so that the last row, which fills a gap, has had its turn."""
    for row in range(w.n.animals - 1, -1, -1):
        i = index(row)
        hunger, thirst, dead = w.real[c.HUNGER, i], w.real[c.THIRST, i], w.small[c.STATE, i] == c.DEAD
        if dead | (hunger >= FATAL_NEED) | (thirst >= FATAL_NEED):
            if not dead:
                tie = min(hunger, thirst) >= FATAL_NEED - w.n.tie_margin
                die(w, i, c.STARVATION if (random(w.n) < 0.5 if tie else hunger > thirst) else c.DEHYDRATION)
            w.n.animals -= 1
            copy_row(w, index(w.n.animals), i)
        elif w.small[c.PREGNANT, i] & (w.n.now >= w.whole[c.DUE, i]):
            give_birth(w, i)


@inlined
def copy_row(w: World, source: int, to: int) -> None:
    for column in range(len(w.real)):
        w.real[column, to] = w.real[column, source]
    for column in range(len(w.small)):
        w.small[column, to] = w.small[column, source]
    for column in range(len(w.whole)):
        w.whole[column, to] = w.whole[column, source]


@inlined
def die(w: World, i: int, cause: int) -> int:
    """Returns the row of the carcass."""
    species = np.int64(w.small[c.SPECIES, i])
    w.small[c.STATE, i] = c.DEAD
    w.tallies[species, cause] += 1
    value, tag = w.kinds[species].carcass_value, c.FIRST_CARCASS << species
    return add_food(w, w.real[c.X, i], w.real[c.Y, i], value, w.n.carcass_decay, tag)


@inlined
def add_food(w: World, x: float, y: float, value: float, decay: float, tag: int) -> int:
    row = w.n.foods
    w.n.foods += 1
    w.food[c.X, row], w.food[c.Y, row], w.food[c.VALUE, row], w.food[c.DECAY, row] = x, y, value, decay
    insert(w.n, w.food_grid, row, x, y, tag)
    return row


@inlined
def give_birth(w: World, mother: int) -> None:
    n, real, child, kind = w.n, w.real, index(w.n.animals), w.kinds[w.small[c.SPECIES, mother]]
    n.animals += 1
    w.tallies[w.small[c.SPECIES, mother], c.BIRTHS] += 1
    w.small[c.PREGNANT, mother] = 0
    copy_row(w, mother, child)
    for gene in range(c.GENES):
        if random(n) < kind.mutation_rate:
            real[c.GENE + gene, child] = uniform(n, kind.low[gene], kind.high[gene])
        elif random(n) < 0.5:
            real[c.GENE + gene, child] = real[c.SIRE_GENE + gene, mother]
    for slot in range(c.MEMORY, len(real)):
        real[slot, child] = np.nan
    real[c.SHORE_CLEARANCE_LEFT, child] = -1
    express_genes(n, kind, real, child)
    nursing, angle = n.pregnancy_factor * real[c.GESTATION, mother], uniform(n, 0.0, 2 * math.pi)
    real[c.HUNGER, child] = max(0.0, FATAL_NEED - nursing * real[c.METABOLISM, mother])
    real[c.THIRST, child] = max(0.0, FATAL_NEED - nursing * real[c.THIRST_RATE, mother])
    real[c.HEADING_X, child], real[c.HEADING_Y, child] = math.cos(angle), math.sin(angle)
    real[c.STAMINA, child], real[c.VX, child], real[c.VY, child] = n.start_stamina, 0.0, 0.0
    w.small[c.STATE, child], w.small[c.AIM, child], w.small[c.SPRINTING, child] = (
        c.IDLE,
        c.NO_AIM,
        0,
    )
    w.small[c.SEX, child] = random(n) < 0.5
    w.whole[c.UNTIL, child] = n.now + 1 + n.idle_steps
    w.whole[c.MATURE_FROM, child] = n.now + 1 + int(real[c.MATURITY, child] / n.dt + 0.5)


@inlined
def express_genes(n: Any, kind: Any, real: NDArray[Any], i: int) -> None:
    cost = 0.0
    for column in (c.VISION, c.SPEED):
        low, high = kind.low[column - c.GENE], kind.high[column - c.GENE]
        cost += (real[column, i] - low) / (high - low) if high > low else 0.0
    real[c.METABOLISM, i] = real[c.HUNGER_RATE, i] * (1 + n.metabolic_cost * cost)
    real[c.RECOVERY, i] = real[c.METABOLISM, i] * kind.endurance
    real[c.EXERTION, i] = n.sprint_cost * real[c.SPEED, i] / kind.endurance


@entry
def express_all_genes(n: Any, kinds: NDArray[Any], species: NDArray[Any], real: NDArray[Any]) -> None:
    for i in range(n.animals):
        express_genes(n, kinds[species[i]], real, index(i))


@kernel
def renew_food(w: World) -> None:
    n, food, links = w.n, w.food, w.food_grid.links
    for row in range(n.bushes, n.foods):
        j = index(row)
        food[c.VALUE, j] -= food[c.DECAY, j] * n.dt
        if food[c.VALUE, j] <= 0:
            links[j, 0] = 0
    for _ in range(ticks(n, n.bush_rate)):
        for row in range(n.bushes):
            gain = int(uniform(n, n.growth_low, n.growth_high + 1)) * n.berry_value
            food[c.VALUE, row] = min(food[c.VALUE, row] + gain, n.bush_capacity)
            links[row, 0] = c.BERRIES if food[c.VALUE, row] > 0 else 0
    for _ in range(ticks(n, n.carrot_rate)):
        x = y = np.float32(-1)
        while not is_walkable(n, w.land.ground, x, y):
            x, y = np.float32(random(n) * n.width), np.float32(random(n) * n.height)
        add_food(w, x, y, n.carrot_value, n.carrot_decay, c.CARROTS)


@inlined
def ticks(n: Any, rate: float) -> int:
    """How often, in the step that has just ended, a clock ticked that does so `rate` times a second."""
    return int(n.now * n.dt * rate + 1e-9) - int((n.now - 1) * n.dt * rate + 1e-9)
