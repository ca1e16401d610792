"""Which keys can change while a simulation is under way."""

from collections.abc import Mapping
from fnmatch import fnmatchcase
from typing import Any

from ecosim._base.errors import ScenarioError
from ecosim.scenarios.interventions import flatten
from ecosim.scenarios.model import Scenario, validate
from ecosim.scenarios.overlays import merge, nest

_BY_EDIT = "use `edit` to change the living"
_START_ONLY = {
    "*.count": "use `spawn` or `kill`",
    "world.*": "use `set_ground`",
    "hives.*": "use `spawn`, `kill` or `edit`",
    **{f"plants.*.{name}": "use `spawn`" for name in ("x", "y", "area", "on", "patches", "patch_radius")},
    "bees.brood_days": "",
    "*founders": _BY_EDIT,
    "*.values": _BY_EDIT,
    "*.single": _BY_EDIT,
    "food.bushes.start": _BY_EDIT,
    **dict.fromkeys(("base", "dt", "interventions", "columns.*", "*.like", "*_memory", "*.patch_size"), ""),
}
_EXCEPTIONS = ("columns.*.mutation*", "*.inherits_memory")


def _refuse_start_only(key: str) -> None:
    for pattern, advice in _START_ONLY.items():
        if fnmatchcase(key, pattern) and not any(fnmatchcase(key, free) for free in _EXCEPTIONS):
            raise ScenarioError(f"{key}: only matters at the start{advice and '; '}{advice}")


def _cast(scenario: Scenario) -> list[Any]:
    """What the tables and the run's columns are made for."""
    return [scenario.labels(), *(list(species.all_genes()) for species in scenario.species.values())]


def changed_midway(scenario: Scenario, changes: Mapping[str, Any]) -> Scenario:
    """The scenario with the changes, if a running simulation can take them."""
    if not isinstance(changes, Mapping):
        raise ScenarioError(f'changes must be a dict such as {{"food.bushes.capacity": 10}}, not {changes!r}')
    nested = nest(changes)
    for key in flatten(nested):
        _refuse_start_only(key)
    changed = validate(merge(scenario.to_dict(), nested))
    if _cast(changed) != _cast(scenario):
        raise ScenarioError(
            "species, plants, hives and genes cannot be added or removed after the start;"
            " declare one with count = 0, and spawn it"
        )
    before, after = flatten(scenario.to_dict()), flatten(changed.to_dict())
    for key in sorted(before.keys() | after.keys()):
        if before.get(key) != after.get(key):
            _refuse_start_only(key)
    return changed.model_copy(update={"world": scenario.world})  # the same object, with all that it carries


def check_settings_to_come(scenario: Scenario, done: int = 0) -> None:
    """Try out the `set` of every intervention but the first `done`."""
    for _, index in scenario.schedule()[done:]:
        if settings := scenario.interventions[index].settings():
            try:
                scenario = changed_midway(scenario, settings)
            except ScenarioError as error:
                raise ScenarioError(f"interventions[{index}].set: {error}") from None
