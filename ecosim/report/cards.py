"""Short HTML summaries, for notebooks and the top of a report."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2

from ecosim._base.errors import ScenarioError, StateError
from ecosim._base.units import readable
from ecosim.scenarios import clock

if TYPE_CHECKING:
    from ecosim.runs.run import Run
    from ecosim.scenarios import Scenario
    from ecosim.simulation import Simulation
    from ecosim.sweeps.results import Sweep


@cache
def _templates() -> jinja2.Environment:
    loader = jinja2.PackageLoader("ecosim.report")
    return jinja2.Environment(loader=loader, autoescape=True, undefined=jinja2.StrictUndefined)


def fill(template: str, **values: Any) -> str:
    """Values are escaped, so that users' text stays text."""
    return _templates().get_template(template).render(values)


def _card(
    heading: str,
    facts: Mapping[str, Any],
    scenario: "Scenario | None" = None,
    columns: Mapping[str, Mapping[Any, Any]] | None = None,
) -> str:
    """`columns` give a value for each species."""
    rows = [
        (name, color, [_cell(values[name]) for values in columns.values()])
        for name, color in scenario.palette().items()
    ] if scenario and columns else []  # fmt: skip
    shown = {name: value for name, value in facts.items() if value not in ("", None)}
    return fill("card.html", heading=heading, facts=shown, columns=list(columns or ()), rows=rows)


def _cell(value: Any) -> str:
    return value if isinstance(value, str) else f"{value:,}"


def _values(numbers: Mapping[str, float]) -> str:
    return ", ".join(f"{name} = {value:g}" for name, value in numbers.items())


def _size(scenario: "Scenario", size: tuple[float, float]) -> str:
    if clock.is_dated(scenario):
        return " × ".join(readable(side, "m") for side in size)
    return "{:g} × {:g} m".format(*size)


def _time(scenario: "Scenario") -> str:
    length, step = (clock.length_text(scenario, one) for one in (scenario.duration, scenario.dt))
    start = f" from {clock.moment_text(scenario, 0)}," if clock.is_dated(scenario) else ""
    return f"{length}{start} in steps of {step}"


def _food_and_genes(scenario: "Scenario") -> dict[str, str]:
    if clock.is_dated(scenario):
        return {"forage": ", ".join(scenario.labels()["forage"]), "genes": ", ".join(scenario.gene_names())}
    food = scenario.food
    grass = "unlimited" if food.grass.capacity is None else "finite"
    return {
        "food": f"{food.bushes.count:,} bushes, {food.carrots.count:,} carrots, {grass} grass",
        "genes": f"{scenario.founders}, mutation rate {scenario.mutation_rate:g}",
    }


def _world(scenario: "Scenario") -> str:
    world = scenario.world
    if world.imported:
        return f"from {world.elevation or world.ground}"
    size = f"{_size(scenario, world.size)}, " if world.size else ""
    if clock.is_dated(scenario) and not (world.water or world.relief or world.boulders):
        return f"{size}flat and open"
    return f"{size}generated from seed {world.seed}"


def scenario_card(scenario: "Scenario") -> str:
    species = scenario.species
    facts = {
        "about": scenario.description,
        "world": _world(scenario),
        "time": _time(scenario),
        **_food_and_genes(scenario),
        "parameters": _values(scenario.parameters),
        **{
            group: ", ".join(getattr(scenario, group))
            for group in ("layers", "drivers", "processes", "series")
        },
    }
    columns: dict[str, Mapping[str, Any]] = {
        "founders": {name: kind.founder_count() for name, kind in species.items()},
        "eats": {name: ", ".join(kind.eats) for name, kind in species.items()},
    }
    return _card("Scenario", facts, scenario, columns)


def simulation_card(sim: "Simulation") -> str:
    try:
        facts = {
            "time": f"{clock.moment_text(sim.scenario, sim.time)}, after {sim.steps:,} steps",
            "seed": sim.seed,
            "world": _size(sim.scenario, sim.terrain.size),
            "so far": ", ".join(f"{count:,} {name}" for name, count in sim.totals().items()),
            "drivers": _values(sim.drivers),
        }
        return _card("Simulation", facts, sim.scenario, {"alive": sim.counts()})
    except StateError as error:
        return _card("Simulation", {"state": error})


def _recorded(run: "Run") -> str:
    record = run.record
    intervals = {"counts": record.counts, "frames": record.frames, "genes": record.genes}
    intervals["layers"] = record.layers if run.layers else None
    intervals["genotypes"] = record.genotypes
    parts = [
        f"{name} every {clock.length_text(run.scenario, seconds)}"
        for name, seconds in intervals.items()
        if seconds
    ]
    parts += [f"events ({', '.join(record.events or ())})"] * bool(record.events)
    return "; ".join(parts + ["pedigree"] * record.pedigree)


def _balance(run: "Run") -> dict[str, Any]:
    """From the first count to the last, by species."""
    from ecosim.analysis.ledger import ledger_of

    times, (start, gains, died, end) = run.scenario.seconds(run.populations.index), ledger_of(run)
    first, last = (clock.moment_text(run.scenario, time) for time in (times[0], times[-1]))
    return {
        f"at {first}": start,
        **gains,
        **{f"died: {cause}": died[cause] for cause in died if died[cause].any()},
        f"at {last} ": end,
    }


def _length(run: "Run") -> str:
    """As far as it was recorded, which need not be its scenario's duration."""
    from ecosim.analysis.choices import time_span

    try:
        first, last = time_span(run)
    except ScenarioError:
        return ""
    return (
        f"{clock.length_text(run.scenario, last - first)}, from {clock.span_text(run.scenario, first, last)}"
    )


def run_card(run: "Run") -> str:
    facts = {"file": run.path or "none: in memory", "status": run.status, "seed": run.seed}
    facts |= {"model version": run.model_version, "recorded": _recorded(run)}
    try:
        facts["ran"] = _length(run)
        columns = _balance(run) if run.record.counts and len(run.populations) else None
        return _card("Run", facts, run.scenario, columns)
    except StateError as error:
        return _card("Run", facts | {"state": error})


def sweep_card(results: "Sweep") -> str:
    facts = {
        "folder": results.path,
        "design": f"{len(results.design):,} points × {results.replicates:,} replicates",
        "parameters": ", ".join(results.parameters),
        "runs": ", ".join(f"{count:,} {status}" for status, count in results.counts().items() if count),
        "each run": None if results.seconds is None else clock.length_text(results.scenario, results.seconds),
        "seed": results.seed,
        "model version": results.model_version,
    }
    return _card("Sweep", facts)
