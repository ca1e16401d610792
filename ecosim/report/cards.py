"""Short HTML summaries, for notebooks and the top of a report."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

import jinja2

from ecosim._base.errors import StateError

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


def _world(scenario: "Scenario") -> str:
    world = scenario.world
    if world.imported:
        return f"from {world.elevation or world.ground}"
    size = "{:g} × {:g} m, ".format(*world.size) if world.size else ""
    return f"{size}generated from seed {world.seed}"


def scenario_card(scenario: "Scenario") -> str:
    food, species = scenario.food, scenario.species
    grass = "unlimited" if food.grass.capacity is None else "finite"
    facts = {
        "about": scenario.description,
        "world": _world(scenario),
        "time": f"{scenario.duration:g} s in steps of {scenario.dt:g} s",
        "food": f"{food.bushes.count:,} bushes, {food.carrots.count:,} carrots, {grass} grass",
        "genes": f"{scenario.founders}, mutation rate {scenario.mutation_rate:g}",
        "parameters": _values(scenario.parameters),
        **{
            group: ", ".join(getattr(scenario, group))
            for group in ("layers", "drivers", "processes", "series")
        },
    }
    columns = {
        "founders": {name: kind.count for name, kind in species.items()},
        "eats": {name: ", ".join(kind.eats) for name, kind in species.items()},
    }
    return _card("Scenario", facts, scenario, columns)


def simulation_card(sim: "Simulation") -> str:
    try:
        facts = {
            "time": f"{sim.time:g} s, after {sim.steps:,} steps",
            "seed": sim.seed,
            "world": "{:g} × {:g} m".format(*sim.terrain.size),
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
    parts = [f"{name} every {seconds:g} s" for name, seconds in intervals.items() if seconds]
    parts += [f"events ({', '.join(record.events or ())})"] * bool(record.events)
    return "; ".join(parts + ["pedigree"] * record.pedigree)


def _balance(run: "Run") -> dict[str, Any]:
    """From the first count to the last, by species."""
    from ecosim.analysis.ledger import ledger_of

    times, (start, gains, died, end) = run.populations.index, ledger_of(run)
    return {
        f"at {times[0]:g} s": start,
        **gains,
        **{f"died: {cause}": died[cause] for cause in died if died[cause].any()},
        f"at {times[-1]:g} s ": end,
    }


def run_card(run: "Run") -> str:
    facts = {"file": run.path or "none: in memory", "status": run.status, "seed": run.seed}
    facts |= {"model version": run.model_version, "recorded": _recorded(run)}
    try:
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
        "each run": None if results.seconds is None else f"{results.seconds:g} s",
        "seed": results.seed,
        "model version": results.model_version,
    }
    return _card("Sweep", facts)
