"""The warnings that loading or changing a scenario can draw, such as of a key that has no effect."""

from collections.abc import Iterator
from typing import Any

from ecosim._base.errors import suggest, warn
from ecosim.scenarios.genomes import genomes_of
from ecosim.scenarios.idle_keys import overruled_keys, switched_off_keys
from ecosim.scenarios.intervention_checks import late_interventions
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.model import Scenario, plan_of
from ecosim.scenarios.wildlife.model import WildlifeScenario

# What files often hold for "no data" without declaring it.
NO_DATA_MARKS = (-(2**15), -9999, -999.9, -999, -99.99)
_MOST_OUTBRED_LOSS = 0.3


def _changed_keys(changes: dict[str, Any]) -> set[str]:
    """Each dotted key, and those of the tables that hold it."""
    paths = [key.split(".") for key in flatten(changes)]
    return {".".join(path[:length]) for path in paths for length in range(1, len(path) + 1)}


def _is_off_default(scenario: Scenario, key: str) -> bool:
    *tables, name = key.split(".")
    section: Any = scenario
    for table in tables:
        section = section[table] if isinstance(section, dict) else getattr(section, table)
    return section is not None and getattr(section, name) != type(section).model_fields[name].default


def _idle_changes(scenario: Scenario, changed: set[str]) -> Iterator[tuple[str, str]]:
    """A scenario that was written out has every key, so a default or a replaced key draws no warning."""
    for key, reason, replaced_by in (*overruled_keys(scenario), *switched_off_keys(scenario)):
        if not reason or key not in changed:
            continue
        if replaced_by not in changed if replaced_by else _is_off_default(scenario, key):
            yield key, reason


def _selections_without_choice(scenario: Scenario, changed: set[str]) -> Iterator[tuple[str, str]]:
    """They are not quite idle, and so stay in the methods table: minus infinity still forbids a step."""
    for name, species in scenario.species.items() if isinstance(scenario, WildlifeScenario) else ():
        key, movement = f"species.{name}.movement.selection", species.movement
        if key in changed and movement and movement.selection and movement.candidates == 1:
            yield key, "there is only one candidate, so it can at most forbid a step"


def _idle_parameters(scenario: Scenario, changes: dict[str, Any]) -> Iterator[tuple[str, str]]:
    if not (given := [name for name in changes.get("parameters") or () if name in scenario.parameters]):
        return
    plan = plan_of(scenario)
    read = {detail for op, _, detail in plan.graph.nodes if op == "input"}
    used = [
        name for index, name in enumerate(scenario.parameters, plan.parameter_inputs.start) if index in read
    ]
    used += [name for one in scenario.interventions for name in one.named_parameters().values()]
    for name in (name for name in given if name not in used):
        yield f"parameters.{name}", "no formula uses it" + (f"; {suggest(name, used)}" if used else "")


def warn_of_heavy_loads(scenario: Scenario) -> None:
    """Few loci need common alleles to hold a load, and those meet without any inbreeding."""
    for name, genome in genomes_of(scenario.species).items():
        if genome.load and (loss := genome.load.outbred_loss()) > _MOST_OUTBRED_LOSS:
            warn(
                f"species.{name}.genome.load: kills {loss:.0%} of the young of unrelated parents;"
                " give it more `loci`"
            )


def warn_of_idle_changes(scenario: Scenario, changes: dict[str, Any]) -> None:
    """Warn of each changed key that another one overrules."""
    late = late_interventions(scenario) if changes.keys() & {"interventions", "start"} else ()
    changed = _changed_keys(changes)
    idle = (*_idle_changes(scenario, changed), *_selections_without_choice(scenario, changed))
    for key, reason in (*idle, *_idle_parameters(scenario, changes), *late):
        warn(f"{key} has no effect: {reason}")
