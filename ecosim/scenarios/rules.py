"""The `[rules]` and `[food]` tables: the numbers that all species share."""

from typing import Any

from ecosim.scenarios.fields import Amount, Count, Positive, Section, Share, Span, key

DEFAULTS: Any = {}  # pydantic turns it into a section with every key at its default


class Rules(Section):
    """Numbers of the rules that hold for every species."""

    metabolic_cost: Amount = key(1.495, "extra share of hunger for the best vision, and again for top speed")
    pregnancy_factor: Amount = key(4 / 3, "multiplies a pregnant female's hunger and thirst rates")
    tie_margin: Amount = key(
        0.5, "a lot picks the cause of death if the other need is this close to 100", le=100
    )
    start_stamina: Amount = key(50.0, "of founders and newborns", le=100)
    sprint_factor: Amount = key(1.5, "multiplies the speed of a fleeing or chasing animal", le=1000)
    sprint_cost: Amount = key(5.0, "a sprint costs this × speed / endurance stamina a second")
    sprint_threshold: Amount = key(20.0, "a sprint can start only above this stamina", le=100)
    drink_rate: Amount = key(10.0, "thirst taken away by drinking", "1/s")
    eat_rate: Amount = key(4.0, "hunger taken away by berries and grass", "1/s")
    memory_spacing: Amount = key(20.0, "a shore this near a remembered one is not stored", "m")
    wander_spread: Amount = key(45.0, "the largest turn between two legs of a wander", "degrees", le=180)
    flee_lookahead: Amount = key(4.0, "an escape must be free for this far", "m")
    alarm_time: Amount = key(2.0, "it flees for this long after losing sight of a predator", "s")
    idle_time: Amount = key(3.0, "it stands for this long on becoming idle", "s")


class Bushes(Section):
    """Berry bushes."""

    count: Count = key(0, "placed at random at the start")
    start: Amount = key(0.0, "berries on a new bush")
    growth: Span[Count] = key((1, 3), "fewest and most berries gained in each interval")
    interval: Positive = key(10.0, "between two gains", "s")
    capacity: Amount = key(34.0, "the most berries that a bush holds")
    berry_value: Positive = key(4.0, "hunger taken away by one berry")
    pollinator_dependence: Share = key(0.0, "share of the regrowth that needs bees' pollination")


class Carrots(Section):
    """Carrots, which are eaten at once."""

    count: Count = key(0, "placed at random at the start")
    rate: Amount = key(0.0, "new carrots", "1/s", le=1e6)
    value: Positive = key(50.0, "hunger taken away by a fresh carrot")
    decay: Amount = key(0.1, "value lost", "1/s")


class Grass(Section):
    """Grass, on every grass cell."""

    walk: Span[Amount] = key((1.0, 4.0), "shortest and longest walk before grazing", "s")
    bout: Span[Positive] = key((30.0, 49.0), "least and most hunger taken away in one bout")
    capacity: Amount | None = key(
        None, "hunger that full-grown grass can take away; unset, unlimited", "1/m²"
    )
    regrowth: Amount = key(0.001, "of finite grass", "1/(m² s)")
    interval: Positive = key(10.0, "between two regrowths", "s")
    patch_size: Positive = key(8.0, "finite grass is kept in squares of whole cells, about this wide", "m")


class Carcasses(Section):
    """What every death leaves."""

    decay: Amount = key(0.1, "value lost", "1/s")


class Food(Section):
    """Food that keeps still."""

    bushes: Bushes = key(DEFAULTS, "")
    carrots: Carrots = key(DEFAULTS, "")
    grass: Grass = key(DEFAULTS, "")
    carcasses: Carcasses = key(DEFAULTS, "")
