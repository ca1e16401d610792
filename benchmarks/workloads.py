"""The worlds that the benchmarks time."""

import math

import ecosim

WARM_UP = 120.0  # s; before it, nobody is hungry or thirsty
MIX = {"rabbit": 500, "deer": 100, "wolf": 50, "bear": 20}  # Figure 4.16 of Heinl et al. (2021)
BUSHES, SIDE = 400, 750.0
CELL_SIZE = 4.0  # at every size, so that sizes compare; a million animals need cells this coarse


def figure_4_16(animals: int, *, crowding: float = 1) -> ecosim.Scenario:
    """That figure's mix, scaled to a number of founders, at `crowding` times its density."""
    scale = animals / sum(MIX.values())
    changes = {f"species.{name}.count": round(count * scale) for name, count in MIX.items()}
    changes |= {
        "food.bushes.count": round(BUSHES * scale),
        "food.carrots.count": 0,
        "max_animals": 20 * animals,
    }
    world = {"world.size": SIDE * math.sqrt(scale / crowding), "world.cell_size": CELL_SIZE}
    return ecosim.scenario("dynamic").replace(changes | world)


def island(*, animals: int = 1, area: int = 1) -> ecosim.Scenario:
    """With so many times its founders, browse and land."""
    base = ecosim.scenario("island")
    changes = {f"species.{name}.count": animals * one.count for name, one in base.species.items()}
    return base.replace(
        changes
        | {"world.size": [68_000, 8_000 * area]}
        | {"forage.browse.capacity": f"{800 * max(animals / area, 1)} * MJ / ha"}
    )


def warmed_up(scenario: ecosim.Scenario) -> ecosim.Simulation:
    """A thesis scenario on one thread, stepped past its warm-up."""
    sim = ecosim.Simulation(scenario, seed=1, threads=1)
    sim.step(round(WARM_UP / scenario.dt))
    return sim
