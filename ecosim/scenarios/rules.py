"""The `[rules]` and `[food]` tables of the thesis model: the numbers that all species share."""

from typing import Any

from ecosim.scenarios.fields import (
    Section,
    key,
)
from ecosim.scenarios.parameters import Numbers, with_parameters

DEFAULTS: Any = {}  # pydantic turns it into a section with every key at its default


@with_parameters("rules")
class Rules(Numbers):
    """Numbers of the rules that hold for every species."""


@with_parameters("food.bushes")
class Bushes(Numbers):
    """Berry bushes."""


@with_parameters("food.carrots")
class Carrots(Numbers):
    """Carrots, which are eaten at once."""


@with_parameters("food.grass")
class Grass(Numbers):
    """Grass, on every grass cell."""


@with_parameters("food.carcasses")
class Carcasses(Numbers):
    """What every death leaves."""


class Food(Section):
    """Food that keeps still."""

    bushes: Bushes = key(DEFAULTS, "")
    carrots: Carrots = key(DEFAULTS, "")
    grass: Grass = key(DEFAULTS, "")
    carcasses: Carcasses = key(DEFAULTS, "")
