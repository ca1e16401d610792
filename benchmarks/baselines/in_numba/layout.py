"""The data, and how the kernels are compiled.

A table is a matrix with one contiguous row for each column, as in `w.real[HUNGER, i]`. That is a struct of
arrays which costs Numba one argument instead of forty.
"""

from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from benchmarks.baselines.baseline import CAUSES, Genes

# Without Numba's runtime a kernel cannot allocate, and counts no references to the arrays that it is passed.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}
entry = njit(**_OPTIONS)
kernel = njit(**_OPTIONS, no_cpython_wrapper=True)
inlined = njit(**_OPTIONS, no_cpython_wrapper=True, forceinline=True)

GENES = len(Genes._fields)

# Columns of `real`. Food has the first two, then VALUE and DECAY.
X, Y, VX, VY, HEADING_X, HEADING_Y, GOAL_X, GOAL_Y, HUNGER, THIRST, STAMINA, METABOLISM, BOUT = range(13)
VALUE, DECAY = 2, 3
GENE = 13
HUNGER_RATE, HUNGER_THRESHOLD, THIRST_RATE, THIRST_THRESHOLD, VISION, SPEED, GESTATION, MATURITY = range(
    GENE, GENE + GENES
)
RECOVERY, EXERTION = GENE + GENES, GENE + GENES + 1  # stamina a second
# Metres that it can move before it must test the ground, and before a shore can be worth storing.
CLEARANCE_LEFT, SHORE_CLEARANCE_LEFT = EXERTION + 1, EXERTION + 2
SIRE_GENE = SHORE_CLEARANCE_LEFT + 1
MEMORY = SIRE_GENE + GENES  # x, y, x, y, ..., newest first; NaN where unused

# Columns of `small`, then of `whole`.
SPECIES, SEX, STATE, AIM, PREGNANT, SPRINTING = range(6)
MATURE_FROM, UNTIL, DUE, TARGET = range(4)

FEMALE = 0
NO_AIM, STROLL, WAYPOINT, SHORE, FEEDING = range(5)
STARVATION, DEHYDRATION, PREDATION, BIRTHS = range(len(CAUSES) + 1)  # columns of `tallies`
IDLE, LOOKING_FOR_MATE, LOOKING_FOR_FOOD, LOOKING_FOR_WATER, GOING_TO_FOOD = range(5)  # as in `State`
GOING_TO_WATER, CHASING_PREY, ATTACKING, EATING, DRINKING, FLEEING, DEAD = range(5, 12)

# A tag is one bit. A species has three for animals (not courting, courting female, courting male) and one
# for carcasses. Food that is used up has none.
TAGS_A_SPECIES = 3
BERRIES, CARROTS, FIRST_CARCASS = 1, 2, 4
MOST_SPECIES = 63 // TAGS_A_SPECIES

# Layers of `ground`, which lie side by side so that one cache line serves an animal's step.
CLEARANCE, SHORE_DISTANCE = 0, 1  # whole metres; a walkable cell's clearance is stored plus 1

_RULE_FLOATS = (
    "dt per_cell cell width height per_bin per_shore_bin metabolic_cost pregnancy_factor tie_margin "
    "start_stamina sprint_factor sprint_cost sprint_threshold drink_rate eat_rate memory_spacing "
    "wander_spread flee_lookahead walk_low walk_high bout_low bout_high berry_value bush_capacity bush_rate "
    "carrot_rate carrot_value carrot_decay carcass_decay"
)
_RULE_INTS = "alarm_steps idle_steps growth_low growth_high max_animals bins_east bins_north shore_bins_east"
_COUNTERS = "now animals bushes foods animal_steps searches"
NUMBERS = np.dtype(
    [(name, "f8") for name in _RULE_FLOATS.split()]
    + [(name, "i8") for name in f"{_RULE_INTS} {_COUNTERS}".split()]
    + [("random", "u8")],
    align=True,
)
KIND = np.dtype(
    [(name, "i8") for name in ("predators", "prey", "food", "grazes", "memory", "pause_steps")]
    + [(name, "f8") for name in ("endurance", "reach", "carcass_value", "agility", "mutation_rate")]
    + [("low", "f8", GENES), ("high", "f8", GENES)],
    align=True,
)


class Grid(NamedTuple):
    """A table's rows, chained by the square bin that they stand in."""

    bins: NDArray[np.int64]
    """For each bin, the union of its tags and its first row, or -1."""
    links: NDArray[np.int64]
    """For each row, its tag and the next row in its bin, or -1."""


class Land(NamedTuple):
    ground: NDArray[np.uint8]
    grass: NDArray[np.bool_]
    shores: NDArray[np.float32]
    """As in `Survey`, sorted by bin."""
    shore_starts: NDArray[np.int32]
    visits: NDArray[np.int32]
    """For the route search, in each cell: the last search that came by, its cost, and the cell before."""
    frontier: NDArray[np.int64]


class World(NamedTuple):
    n: Any
    """A record of NUMBERS."""
    kinds: NDArray[Any]
    tallies: NDArray[np.int64]
    real: NDArray[np.float32]
    small: NDArray[np.uint8]
    whole: NDArray[np.int32]
    food: NDArray[np.float32]
    """Bushes, whose rows never change, then carrots and carcasses."""
    animal_grid: Grid
    food_grid: Grid
    land: Land
    queue: NDArray[np.int32]
    spare: NDArray[np.float32]
