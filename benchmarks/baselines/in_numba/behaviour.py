"""Sensing and deciding: the state table. It sets velocities and moves nobody."""

import math

import numpy as np

from benchmarks.baselines.in_numba import layout as c
from benchmarks.baselines.in_numba.layout import World, inlined, kernel
from benchmarks.baselines.in_numba.space import (
    index,
    is_clear,
    nearest,
    nearest_shore,
    random,
    uniform,
    waypoint,
)

ESCAPES = np.exp(1j * np.radians([0, 45, -45, 90, -90, 135, -135, 180]))
NOTHING, FOOD, WATER = range(3)
LOOK_AHEAD = 6.0  # m past its vision: a wider look for a shore buys more steps without one


@kernel
def decide_all(w: World) -> None:
    for row in range(w.n.animals):
        i = index(row)
        x, y = np.float64(w.real[c.X, i]), np.float64(w.real[c.Y, i])
        if w.real[c.SHORE_CLEARANCE_LEFT, i] < 0:
            remember(w, i, x, y)
        if not flee(w, i, x, y):
            decide(w, i, x, y)


@inlined
def decide(w: World, i: int, x: float, y: float) -> None:
    """Lines 2 to 7 of the table."""
    state, was_sprinting = w.small[c.STATE, i], w.small[c.SPRINTING, i]
    w.small[c.SPRINTING, i] = 0
    if w.small[c.AIM, i] == c.FEEDING or (state == c.ATTACKING and w.n.now < w.whole[c.UNTIL, i]):
        stand(w, i)
        return
    need = pressing_need(w, i)
    if (need != NOTHING or c.GOING_TO_FOOD <= state <= c.CHASING_PREY) and pursue(
        w, i, x, y, need, was_sprinting
    ):
        return
    if need == WATER:
        enter(w, i, c.LOOKING_FOR_WATER)
        busy = False
    elif need == FOOD:
        busy = graze(w, i, x, y)
    elif w.n.now >= w.whole[c.MATURE_FROM, i] and not w.small[c.PREGNANT, i]:
        busy = court(w, i, x, y)
    else:
        busy = idle(w, i)
    if not busy:
        wander(w, i, x, y)


@inlined
def pressing_need(w: World, i: int) -> int:
    hunger, thirst = w.real[c.HUNGER, i], w.real[c.THIRST, i]
    hungry = hunger > w.real[c.HUNGER_THRESHOLD, i]
    if thirst > w.real[c.THIRST_THRESHOLD, i] and (not hungry or thirst > hunger):
        return WATER
    return FOOD if hungry else NOTHING


@inlined
def pursue(w: World, i: int, x: float, y: float, need: int, was_sprinting: int) -> bool:
    """Keep after the present sort of target (line 4), else go for one that meets the need (line 5)."""
    state = w.small[c.STATE, i]
    parched = w.real[c.THIRST, i] > max(w.real[c.THIRST_THRESHOLD, i], w.real[c.HUNGER, i])
    water, food = state == c.GOING_TO_WATER, state == c.GOING_TO_FOOD
    prey = state == c.CHASING_PREY and not parched
    for line in range(4 if water or food or prey else 5, 6):
        if line == 5:
            water, food, prey = need == WATER, need == FOOD, need == FOOD
        if water and go_to_water(w, i, x, y):
            return True
        if food and go_to_food(w, i, x, y):
            return True
        if prey and chase(w, i, x, y, was_sprinting):
            return True
    return False


@inlined
def enter(w: World, i: int, state: int) -> bool:
    """Set the state, and say whether it is new."""
    new = w.small[c.STATE, i] != state
    if new:
        w.small[c.STATE, i], w.small[c.AIM, i] = state, c.NO_AIM
    return new


@inlined
def shore_distance(w: World, x: float, y: float) -> float:
    """A lower bound."""
    return np.float64(w.land.ground[index(y * w.n.per_cell), index(x * w.n.per_cell), c.SHORE_DISTANCE])


@inlined
def closest_memory(w: World, i: int, x: float, y: float) -> tuple[int, float]:
    """The column of the nearest remembered shore, or -1, and its squared distance."""
    best, least = -1, np.inf
    for slot in range(c.MEMORY, len(w.real), 2):
        squared = (w.real[index(slot), i] - x) ** 2 + (w.real[index(slot + 1), i] - y) ** 2
        if math.isnan(squared):
            break
        if squared < least:
            best, least = slot, squared
    return best, least


@inlined
def remember(w: World, i: int, x: float, y: float) -> None:
    """Store the nearest shore in view if it is new, and work out how far it can go before one can be."""
    vision, spacing = np.float64(w.real[c.VISION, i]), w.n.memory_spacing
    spare = spacing - math.sqrt(closest_memory(w, i, x, y)[1])  # all within this lies near a memory
    clearance = max(shore_distance(w, x, y), spare) - vision
    if clearance <= 0:
        shore_x, shore_y = nearest_shore(w.n, w.land, x, y, vision + LOOK_AHEAD, False)
        distance = math.sqrt((shore_x - x) ** 2 + (shore_y - y) ** 2)
        clearance = LOOK_AHEAD if math.isnan(distance) else max(distance - vision, (spare - distance) / 2)
        if distance <= vision and closest_memory(w, i, shore_x, shore_y)[1] > spacing**2:
            store(w, i, shore_x, shore_y)
    w.real[c.SHORE_CLEARANCE_LEFT, i] = max(clearance, 0.0)


@inlined
def store(w: World, i: int, x: float, y: float) -> None:
    for slot in range(c.MEMORY + 2 * w.kinds[w.small[c.SPECIES, i]].memory - 2, c.MEMORY - 1, -2):
        newest = slot == c.MEMORY
        w.real[slot, i] = x if newest else w.real[slot - 2, i]
        w.real[slot + 1, i] = y if newest else w.real[slot - 1, i]


@inlined
def flee(w: World, i: int, x: float, y: float) -> bool:
    kind = w.kinds[w.small[c.SPECIES, i]]
    seen = nearest(w.n, w.land, w.animal_grid, w.real, x, y, w.real[c.VISION, i], kind.predators, False)
    if seen >= 0:
        w.real[c.GOAL_X, i], w.real[c.GOAL_Y, i] = w.real[c.X, seen], w.real[c.Y, seen]
        w.whole[c.UNTIL, i] = w.n.now + w.n.alarm_steps + 1
    elif w.small[c.STATE, i] != c.FLEEING or w.n.now >= w.whole[c.UNTIL, i]:
        return False
    enter(w, i, c.FLEEING)
    wanted = escape(w, i, x, y) * sprint(w, i, w.small[c.SPRINTING, i])
    velocity = complex(w.real[c.VX, i], w.real[c.VY, i])
    change, most = wanted - velocity, kind.agility * w.n.dt
    size = math.sqrt(change.real**2 + change.imag**2)
    if size > most:
        velocity += change * (most / size)
        if is_clear(w.n, w.land.ground, x, y, x + velocity.real * w.n.dt, y + velocity.imag * w.n.dt):
            wanted = velocity
    w.real[c.VX, i], w.real[c.VY, i] = wanted.real, wanted.imag
    return True


@inlined
def escape(w: World, i: int, x: float, y: float) -> complex:
    heading = complex(w.real[c.HEADING_X, i], w.real[c.HEADING_Y, i])
    away = complex(x - w.real[c.GOAL_X, i], y - w.real[c.GOAL_Y, i])
    away = away * (1 / math.sqrt(away.real**2 + away.imag**2)) if away != 0 else heading
    leftwards = (heading * away.conjugate()).imag >= 0
    for by in ESCAPES:
        way = away * (by if leftwards else by.conjugate())
        ahead = way * w.n.flee_lookahead
        if is_clear(w.n, w.land.ground, x, y, x + ahead.real, y + ahead.imag):
            return way
    return 0j


@inlined
def sprint(w: World, i: int, was_sprinting: int) -> float:
    sprinting = w.real[c.STAMINA, i] > (0.0 if was_sprinting else w.n.sprint_threshold)
    w.small[c.SPRINTING, i] = sprinting
    return w.real[c.SPEED, i] * (w.n.sprint_factor if sprinting else 1.0)


@inlined
def go_to_water(w: World, i: int, x: float, y: float) -> bool:
    """The nearest shore stays the nearest to one who walks straight at it. TARGET is 0 if the goal is one."""
    if w.small[c.AIM, i] != c.SHORE:
        vision, shore_x, shore_y = np.float64(w.real[c.VISION, i]), np.nan, np.nan
        if shore_distance(w, x, y) <= vision:
            shore_x, shore_y = nearest_shore(w.n, w.land, x, y, vision, True)
        if not math.isnan(shore_x):
            w.small[c.AIM, i], w.whole[c.TARGET, i] = c.SHORE, 0
            w.real[c.GOAL_X, i], w.real[c.GOAL_Y, i] = shore_x, shore_y
        elif w.small[c.AIM, i] != c.WAYPOINT and not plan_route(w, i, x, y):
            return False
    w.small[c.STATE, i] = c.GOING_TO_WATER
    if go_to(w, i, w.real[c.GOAL_X, i] - x, w.real[c.GOAL_Y, i] - y, w.real[c.SPEED, i]):
        w.small[c.AIM, i] = c.NO_AIM
    return True


@inlined
def plan_route(w: World, i: int, x: float, y: float) -> bool:
    """Aim at the next waypoint to the nearest remembered shore, if there is one."""
    while True:
        slot = closest_memory(w, i, x, y)[0]
        if slot < 0:
            return False
        shore_x, shore_y = np.float64(w.real[slot, i]), np.float64(w.real[slot + 1, i])
        goal_x, goal_y = waypoint(w.n, w.land, x, y, shore_x, shore_y)
        if not math.isnan(goal_x):
            w.real[c.GOAL_X, i], w.real[c.GOAL_Y, i], w.small[c.AIM, i] = goal_x, goal_y, c.WAYPOINT
            w.whole[c.TARGET, i] = 0 if goal_x == shore_x and goal_y == shore_y else -1
            return True
        forget(w, i, slot)


@inlined
def forget(w: World, i: int, slot: int) -> None:
    for later in range(slot, len(w.real)):
        w.real[later, i] = w.real[later + 2, i] if later + 2 < len(w.real) else np.nan
    w.real[c.SHORE_CLEARANCE_LEFT, i] = -1


@inlined
def go_to_food(w: World, i: int, x: float, y: float) -> bool:
    tags = w.kinds[w.small[c.SPECIES, i]].food
    food = nearest(w.n, w.land, w.food_grid, w.food, x, y, w.real[c.VISION, i], tags, True)
    if food >= 0:
        enter(w, i, c.GOING_TO_FOOD)
        w.whole[c.TARGET, i] = food
        go_to(w, i, w.food[c.X, food] - x, w.food[c.Y, food] - y, w.real[c.SPEED, i])
    return food >= 0


@inlined
def chase(w: World, i: int, x: float, y: float, was_sprinting: int) -> bool:
    tags = w.kinds[w.small[c.SPECIES, i]].prey
    prey = nearest(w.n, w.land, w.animal_grid, w.real, x, y, w.real[c.VISION, i], tags, True) if tags else -1
    if prey >= 0:
        enter(w, i, c.CHASING_PREY)
        w.whole[c.TARGET, i] = prey
        go_to(w, i, w.real[c.X, prey] - x, w.real[c.Y, prey] - y, sprint(w, i, was_sprinting))
    return prey >= 0


@inlined
def graze(w: World, i: int, x: float, y: float) -> bool:
    """Look for food, and say whether it stops to graze."""
    n = w.n
    if enter(w, i, c.LOOKING_FOR_FOOD):
        w.whole[c.UNTIL, i] = n.now + int(uniform(n, n.walk_low, n.walk_high) / n.dt + 0.5)
    if not w.kinds[w.small[c.SPECIES, i]].grazes or n.now < w.whole[c.UNTIL, i]:
        return False
    if not w.land.grass[index(y * n.per_cell), index(x * n.per_cell)]:
        return False
    w.small[c.STATE, i], w.small[c.AIM, i], w.whole[c.TARGET, i] = c.EATING, c.FEEDING, -1
    w.real[c.BOUT, i] = uniform(n, n.bout_low, n.bout_high)
    stand(w, i)
    return True


@inlined
def court(w: World, i: int, x: float, y: float) -> bool:
    """Look for a mate, and say whether there is one to walk to."""
    tag = 1 << (c.TAGS_A_SPECIES * np.int64(w.small[c.SPECIES, i]) + 2 - np.int64(w.small[c.SEX, i]))
    partner = nearest(w.n, w.land, w.animal_grid, w.real, x, y, w.real[c.VISION, i], tag, True)
    enter(w, i, c.LOOKING_FOR_MATE)
    w.whole[c.TARGET, i] = partner
    if partner >= 0:
        w.small[c.AIM, i] = c.NO_AIM
        go_to(w, i, (w.real[c.X, partner] - x) / 2, (w.real[c.Y, partner] - y) / 2, w.real[c.SPEED, i])
    return partner >= 0


@inlined
def idle(w: World, i: int) -> bool:
    """Say whether it is still standing."""
    if enter(w, i, c.IDLE):
        w.whole[c.UNTIL, i] = w.n.now + w.n.idle_steps
    standing = w.n.now < w.whole[c.UNTIL, i]
    if standing:
        stand(w, i)
    return standing


@inlined
def stand(w: World, i: int) -> None:
    w.real[c.VX, i] = w.real[c.VY, i] = 0.0


@inlined
def go_to(w: World, i: int, east: float, north: float, speed: float) -> bool:
    """Head along a vector, never past its end, and say whether this step arrives."""
    distance = math.sqrt(east * east + north * north)
    arrives = distance <= speed * w.n.dt
    scale = 1 / w.n.dt if arrives else speed / distance
    w.real[c.VX, i], w.real[c.VY, i] = east * scale, north * scale
    return arrives


@inlined
def wander(w: World, i: int, x: float, y: float) -> None:
    if w.small[c.AIM, i] != c.STROLL:
        w.real[c.GOAL_X, i], w.real[c.GOAL_Y, i] = stroll(w, i, x, y)
    arrives = go_to(w, i, w.real[c.GOAL_X, i] - x, w.real[c.GOAL_Y, i] - y, w.real[c.SPEED, i])
    w.small[c.AIM, i] = c.NO_AIM if arrives else c.STROLL


@inlined
def stroll(w: World, i: int, x: float, y: float) -> tuple[float, float]:
    """The end of a new leg of a wander."""
    ahead = complex(w.real[c.HEADING_X, i], w.real[c.HEADING_Y, i]) * w.real[c.VISION, i]
    side = math.pi / 2 if random(w.n) < 0.5 else -math.pi / 2
    for about in (0.0, side, -side, math.pi):
        angle = about + uniform(w.n, -w.n.wander_spread, w.n.wander_spread)
        leg = ahead * complex(math.cos(angle), math.sin(angle))
        if is_clear(w.n, w.land.ground, x, y, x + leg.real, y + leg.imag):
            return x + leg.real, y + leg.imag
    return x, y
