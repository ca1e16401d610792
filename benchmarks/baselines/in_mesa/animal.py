"""An animal: how it decides, moves, feeds, breeds and dies."""

import cmath
import math
from collections import deque
from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from mesa.experimental.continuous_space import ContinuousSpace

from benchmarks.baselines.baseline import FATAL_NEED, FULL_STAMINA, Genes, State
from benchmarks.baselines.in_mesa.things import Bush, Carcass, Food, Thing

if TYPE_CHECKING:
    from benchmarks.baselines.in_mesa.model import Ecosystem, Kind


def turn(degrees: float) -> complex:
    return cmath.rect(1, math.radians(degrees))


class Animal(Thing):
    """An animal of any species. Mesa calls `decide`, `move`, `attack`, `touch` and `live`, in turn."""

    def __init__(self, model: "Ecosystem", kind: "Kind", place: complex, genes: Genes) -> None:
        super().__init__(model, kind.space, place)
        self.kind, self.species, self.genes = kind, kind.species, genes
        self.rules, self.land, self.dt = model.rules, model.land, model.dt
        self.metabolism = kind.metabolism(genes)
        self.female = self.random.random() < 0.5
        self.alive, self.born = True, model.now + 1  # births come at the end of a step
        self.hunger, self.thirst, self.stamina = 0.0, 0.0, self.rules.start_stamina
        self.heading, self.velocity, self.sprinting = turn(self.random.uniform(0, 360)), 0j, False
        self.was_sprinting = False
        self.water_memory: deque[complex] = deque(maxlen=self.species.water_memory)

        self.state = State.IDLE
        self.until = model.after(self.rules.idle_time) + 1  # the step at which the state's timer runs out
        self.target: Any = None  # the animal, food or shore point that it wants to touch
        self.threat = 0j  # where it last saw a predator
        self.stroll: complex | None = None  # where this leg of a wander ends
        self.waypoint: complex | None = None  # on the way to remembered water
        self.feeding = False  # whether a drink or a meal is unfinished
        self.bout = 0.0  # grass left to take in this meal
        self.courting = False  # what others see: whether the last step left it looking for a mate
        self.sire: Genes | None = None  # set while pregnant
        self.due = 0

    # Senses

    def in_view(self, spaces: Iterable[ContinuousSpace]) -> list[Any]:
        """The others within its vision, nearest first."""
        seen = []
        for space in spaces:
            if space.active_agents:
                distances, things = space.calculate_distances(self.position)
                for i in (distances <= self.genes.vision).nonzero()[0].tolist():
                    seen.append((distances.item(i), things[i].unique_id, things[i]))
        return [thing for _, _, thing in sorted(seen) if thing is not self]

    def nearest(self, spaces: Iterable[ContinuousSpace], wanted: Callable[[Any], bool] = bool) -> Any:
        """The nearest wanted thing in view that it can walk straight to."""
        return next((t for t in self.in_view(spaces) if wanted(t) and self.can_walk_to(t.place)), None)

    def can_walk_to(self, place: complex) -> bool:
        return self.land.is_clear(self.place, place)

    def distance_to(self, place: complex) -> float:
        return abs(place - self.place)

    def notice_shore(self) -> None:
        shore = self.land.nearest_shore(self.place, self.genes.vision)
        if shore and all(abs(shore - known) > self.rules.memory_spacing for known in self.water_memory):
            self.water_memory.append(shore)

    def pressing_need(self) -> str | None:
        hungry, thirsty = self.hunger > self.genes.hunger_threshold, self.thirst > self.genes.thirst_threshold
        if thirsty and (not hungry or self.thirst > self.hunger):
            return "water"
        return "food" if hungry else None

    # Deciding. Each rule below says whether it applies, and if so sets the state and the velocity.

    def decide(self) -> None:
        """Take the first line of the state table that applies."""
        self.notice_shore()
        self.was_sprinting, self.sprinting = self.sprinting, False
        for line in (self.flee, self.pause, self.keep_feeding, self.carry_on, self.serve_need, self.court):
            if line():
                return
        self.idle()

    def enter(self, state: State, target: Any = None) -> None:
        if state != self.state:
            self.state, self.stroll, self.waypoint, self.feeding = state, None, None, False
        self.target = target

    def flee(self) -> bool:
        if predators := self.in_view(self.kind.predators):
            self.threat, self.until = predators[0].place, self.model.after(self.rules.alarm_time) + 1
        elif self.state != State.FLEEING or self.model.now >= self.until:
            return False
        self.enter(State.FLEEING)
        wanted = self.escape() * self.sprint()
        change, most = wanted - self.velocity, self.species.agility * self.dt
        swerving = wanted if abs(change) <= most else self.velocity + change * most / abs(change)
        self.velocity = swerving if self.can_walk_to(self.place + swerving * self.dt) else wanted
        return True

    def pause(self) -> bool:
        if self.state != State.ATTACKING or self.model.now >= self.until:
            return False
        self.velocity = 0j
        return True

    def keep_feeding(self) -> bool:
        if self.feeding:
            self.velocity = 0j
        return self.feeding

    def carry_on(self) -> bool:
        match self.state:
            case State.GOING_TO_WATER:
                return self.go_to_water()
            case State.GOING_TO_FOOD:
                return self.go_to_food()
            case State.CHASING_PREY if self.thirst <= max(self.genes.thirst_threshold, self.hunger):
                return self.chase()
        return False

    def serve_need(self) -> bool:
        match self.pressing_need():
            case "water":
                return self.go_to_water() or self.look_for_water()
            case "food":
                return self.go_to_food() or self.chase() or self.look_for_food()
        return False

    def go_to_water(self) -> bool:
        shores = self.land.shores_near(self.place, self.genes.vision)
        if shore := next(filter(self.can_walk_to, shores), None):
            self.enter(State.GOING_TO_WATER, shore)
            self.waypoint = None
            self.go_to(shore, self.genes.speed)
            return True
        return self.go_to_remembered_water()

    def go_to_remembered_water(self) -> bool:
        while self.water_memory:
            shore = min(self.water_memory, key=self.distance_to)
            waypoint = self.waypoint if shore == self.target else None
            if waypoint is None:
                waypoint = self.land.waypoint(self.place, shore)
            if waypoint is not None:
                self.enter(State.GOING_TO_WATER, shore)
                self.waypoint = None if self.go_to(waypoint, self.genes.speed) else waypoint
                return True
            self.water_memory.remove(shore)
        return False

    def look_for_water(self) -> bool:
        self.enter(State.LOOKING_FOR_WATER)
        self.wander()
        return True

    def go_to_food(self) -> bool:
        if food := self.nearest(self.kind.food, lambda food: food.value > 0):
            self.enter(State.GOING_TO_FOOD, food)
            self.go_to(food.place, self.genes.speed)
        return food is not None

    def chase(self) -> bool:
        if prey := self.nearest(self.kind.prey):
            self.enter(State.CHASING_PREY, prey)
            self.go_to(prey.place, self.sprint())
        return prey is not None

    def look_for_food(self) -> bool:
        grass = self.model.food.grass
        if self.state != State.LOOKING_FOR_FOOD:
            self.enter(State.LOOKING_FOR_FOOD)
            self.until = self.model.after(self.random.uniform(*grass.walk))
        if self.kind.grazes and self.model.now >= self.until and self.land.is_grass(self.place):
            self.enter(State.EATING)
            self.feeding, self.bout, self.velocity = True, self.random.uniform(*grass.bout), 0j
        else:
            self.wander()
        return True

    def court(self) -> bool:
        if self.sire or self.model.now - self.born < round(self.genes.maturity / self.dt):
            return False
        partner = self.nearest([self.space], lambda other: other.courting and other.female != self.female)
        self.enter(State.LOOKING_FOR_MATE, partner)
        if partner:
            self.stroll = None
            self.go_to((self.place + partner.place) / 2, self.genes.speed)
        else:
            self.wander()
        return True

    def idle(self) -> None:
        if self.state != State.IDLE:
            self.enter(State.IDLE)
            self.until = self.model.after(self.rules.idle_time)
        if self.model.now < self.until:
            self.velocity = 0j
        else:
            self.wander()

    # Steering

    def go_to(self, place: complex, speed: float) -> bool:
        """Head straight for a place, never past it, and say whether this step arrives."""
        way = place - self.place
        arrives = abs(way) <= speed * self.dt
        self.velocity = way / self.dt if arrives else way * speed / abs(way)
        return arrives

    def wander(self) -> None:
        if self.stroll is None:
            spread, side = self.rules.wander_spread, self.random.choice((90, -90))
            turns = (turn(about + self.random.uniform(-spread, spread)) for about in (0, side, -side, 180))
            ends = (self.place + self.heading * by * self.genes.vision for by in turns)
            self.stroll = next(filter(self.can_walk_to, ends), self.place)
        if self.go_to(self.stroll, self.genes.speed):
            self.stroll = None

    def escape(self) -> complex:
        """The first free direction away from the threat, or 0."""
        away = (self.place - self.threat) or self.heading
        away /= abs(away)
        side = 1 if (self.heading / away).imag >= 0 else -1
        ways = (away * turn(side * degrees) for degrees in (0, 45, -45, 90, -90, 135, -135, 180))
        return next(
            (way for way in ways if self.can_walk_to(self.place + way * self.rules.flee_lookahead)), 0j
        )

    def sprint(self) -> float:
        """Sprint if stamina allows, and return the speed."""
        self.sprinting = self.stamina > (0 if self.was_sprinting else self.rules.sprint_threshold)
        return self.genes.speed * (self.rules.sprint_factor if self.sprinting else 1)

    def move(self) -> None:
        if not self.velocity:
            return
        place = self.place + self.velocity * self.dt
        if self.land.is_walkable(self.land.cell(place)):
            self.put(place)
            self.heading = self.velocity / abs(self.velocity)
        else:  # by rounding at a corner, or a stride longer than it looked ahead
            self.velocity, self.stroll, self.waypoint = 0j, None, None

    # Contacts

    def touches(self, other: "Animal") -> bool:
        return other.alive and self.distance_to(other.place) <= max(self.species.reach, other.species.reach)

    def attack(self) -> None:
        if self.alive and self.state == State.CHASING_PREY and self.touches(self.target):
            self.hunger -= self.target.die("predation").take(self.hunger)
            self.enter(State.ATTACKING)
            self.until = self.model.after(self.species.pause) + 1

    def touch(self) -> None:
        match self.state:
            case State.GOING_TO_WATER if self.distance_to(self.target) <= self.species.reach:
                self.enter(State.DRINKING)
                self.drink()
            case State.GOING_TO_FOOD if self.distance_to(self.target.place) <= self.species.reach:
                self.enter(State.EATING, self.target)
                self.eat(self.target)
            case State.DRINKING:
                self.drink()
            case State.EATING if self.target:
                self.eat(self.target)
            case State.EATING:
                self.graze()
            case State.LOOKING_FOR_MATE if self.female and self.target and self.touches(self.target):
                self.conceive(self.target)

    def drink(self) -> None:
        self.thirst = max(0.0, self.thirst - self.rules.drink_rate * self.dt)
        self.feeding = self.thirst > 0

    def eat(self, food: Food) -> None:
        gradual = isinstance(food, Bush)
        self.hunger -= food.take(min(self.hunger, self.rules.eat_rate * self.dt) if gradual else self.hunger)
        self.feeding = gradual and self.hunger > 0 and food.value > 0

    def graze(self) -> None:
        bite = min(self.rules.eat_rate * self.dt, self.hunger, self.bout)
        self.hunger -= bite
        self.bout -= bite
        self.feeding = self.hunger > 0 and self.bout > 0

    def conceive(self, father: "Animal") -> None:
        self.sire, self.due = father.genes, self.model.after(self.genes.gestation)

    # The body

    def live(self) -> None:
        """Let needs rise, then die or give birth."""
        burden = self.rules.pregnancy_factor if self.sire else 1
        self.hunger += self.metabolism * burden * self.dt
        self.thirst += self.genes.thirst_rate * burden * self.dt
        if self.sprinting:
            self.stamina -= self.rules.sprint_cost * self.genes.speed / self.species.endurance * self.dt
        else:
            self.stamina += self.metabolism * self.species.endurance * self.dt
        self.stamina = min(max(self.stamina, 0.0), FULL_STAMINA)
        self.courting = self.state == State.LOOKING_FOR_MATE
        if max(self.hunger, self.thirst) >= FATAL_NEED:
            self.die(self.fatal_need())
        elif self.sire and self.model.now >= self.due:
            self.give_birth(self.sire)

    def fatal_need(self) -> str:
        if min(self.hunger, self.thirst) >= FATAL_NEED - self.rules.tie_margin:
            return self.random.choice(("starvation", "thirst"))
        return "starvation" if self.hunger > self.thirst else "thirst"

    def die(self, cause: str) -> Carcass:
        self.alive = False
        self.kind.deaths[cause] += 1
        self.remove()
        return Carcass(self.model, self.kind.carcasses, self.place, self.species.carcass_value)

    def give_birth(self, sire: Genes) -> None:
        child = Animal(self.model, self.kind, self.place, self.inherit(sire))
        nursing = self.rules.pregnancy_factor * self.genes.gestation
        child.hunger = max(0.0, FATAL_NEED - nursing * self.metabolism)
        child.thirst = max(0.0, FATAL_NEED - nursing * self.genes.thirst_rate)
        self.kind.births += 1
        self.sire = None

    def inherit(self, sire: Genes) -> Genes:
        return Genes._make(
            self.random.uniform(*span)
            if self.random.random() < self.kind.mutation_rate
            else self.random.choice((hers, his))
            for hers, his, span in zip(self.genes, sire, self.kind.gene_ranges, strict=True)
        )
