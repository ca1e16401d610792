"""Which keys can change while a simulation is under way."""

from collections.abc import Iterable, Mapping
from typing import Any

from ecosim._base.errors import ScenarioError, brief, shortened, suggest
from ecosim.scenarios.bases import merge
from ecosim.scenarios.fields import declared_of
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.model import Scenario, validate
from ecosim.scenarios.overlays import nest
from ecosim.scenarios.reference import fields_along
from ecosim.scenarios.schedule import rehearsal

_NOT_IN_FORMULAS: dict[str, Any] = {"interventions": (), "processes": {}, "series": {}}
_FIXED: dict[str, Any] = _NOT_IN_FORMULAS | {"layers": {}, "drivers": {}}
_PARTS_ARE_FIXED = {
    "thesis": "species, plants, hives and genes cannot be added or removed after the start;"
    " declare one with count = 0, and spawn it",
    "wildlife": "species, forage, prey, causes of death, mass, energy and breeding cannot be added or removed"
    " after the start; declare it with a count or a rate of 0, and change that",
}


def _refuse_start_only(key: str) -> None:
    # These two are resolved on loading, so they are no fields.
    inherits = key == "base" or key.endswith(".like")
    innermost_first = reversed([declared_of(field, "start_only") for field in fields_along(key)])
    for advice in ("",) if inherits else innermost_first:
        if advice is not None:
            raise ScenarioError(f"{shortened(key)}: only matters at the start{advice and '; '}{advice}")


def _parts(scenario: Scenario) -> list[Any]:
    """What the tables and the run's columns are made for."""
    return [scenario.labels(), *(species.outline() for species in scenario.species.values())]


def changed_midway(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """The scenario with the changes, if a running simulation can take them."""
    if not isinstance(changes, Mapping):
        raise ScenarioError(
            f'changes must be a dict such as {{"parameters.risk": 0.1}}, not {brief(changes)}'
        )
    nested = nest(changes)
    for key in flatten(nested):
        _refuse_start_only(key)
    # These cannot change. Checking them again would be slow, and for the interventions quadratic.
    fixed = _FIXED if scenario.model == "thesis" else _NOT_IN_FORMULAS
    values = scenario.model_copy(update=fixed).to_dict()
    before = flatten(values)
    merged = merge(values, nested)
    if isinstance(parameters := merged.get("parameters", {}), dict):
        for name in parameters.keys() ^ scenario.parameters.keys():
            hint = "" if name in scenario.parameters else f"; {suggest(name, scenario.parameters)}"
            raise ScenarioError(
                f"parameters.{shortened(name)}: cannot be added or removed after the start{hint}"
            )
    changed = validate(merged)
    if _parts(changed) != _parts(scenario):
        raise ScenarioError(_PARTS_ARE_FIXED[scenario.model])
    after = flatten(changed.to_dict())
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            _refuse_start_only(key)
    # The world is the same object, with all that it carries.
    return changed.model_copy(update={name: getattr(scenario, name) for name in ("world", *_FIXED)})


def check_settings_to_come(scenario: Scenario, done: int = 0, changed: Iterable[str] | None = None) -> None:
    """Try out the `set` of the interventions that follow the first `done` turns.

    If they passed before the `changed` keys were set, the trial ends once each of those has been set anew.
    """
    differing = None if changed is None else set(changed)
    for index in rehearsal(scenario, done):
        if differing is not None and not differing:
            return
        if settings := scenario.interventions[index].settings():
            try:
                scenario = changed_midway(scenario, settings)
            except ScenarioError as error:
                raise ScenarioError(f"interventions[{index}].set: {error}") from None
            if differing:
                differing -= settings.keys()
