"""Builds a scenario's keys on those of its base, and drops what they make meaningless in the base."""

import functools
import tomllib
from typing import Any

from ecosim._base.errors import ScenarioError, shortened, warn
from ecosim._base.limits import WORLD_RASTERS
from ecosim.scenarios.formulas import FILE_KEYS
from ecosim.scenarios.overlays import overlay, table_in
from ecosim.scenarios.species import Species
from ecosim.scenarios.species_templates import PRESETS, completed_species
from ecosim.scenarios.wildlife.species import WildSpecies
from ecosim.scenarios.world import World

SCALE = frozenset(("size", "cell_size"))
_WILD_KEYS = WildSpecies.model_fields.keys() - Species.model_fields.keys()
_GENERATED_ONLY = ("size", "cell_size", "trees", "boulders")


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return the base with the changes laid over it, and every `like` resolved."""
    world, species = changes.get("world"), changes.get("species")
    if isinstance(world, dict):
        base = base | {"world": _world_to_build_on(table_in(base, "world"), world)}
    if isinstance(drivers := changes.get("drivers"), dict):
        below = table_in(base, "drivers")
        base = base | {
            "drivers": {name: _driver_to_build_on(below[name], drivers.get(name)) for name in below}
        }
    if base.get("interventions"):
        _refuse_parts_of_interventions(changes)
    merged = overlay(base, changes)
    is_wild = merged.get("model", "thesis") != "thesis"
    if not is_wild:
        _refuse_wildlife_keys(changes)
    if isinstance(species, dict):
        merged["species"] = completed_species(table_in(base, "species"), species, wild=is_wild)
    return merged


def _refuse_parts_of_interventions(changes: dict[str, Any]) -> None:
    """A list is replaced as a whole, so no dotted key reaches into it."""
    for name, value in changes.items():
        is_part = name == "interventions" and isinstance(value, dict) and "at" not in value
        if is_part or name.startswith("interventions["):
            raise ScenarioError(
                f"{shortened(name)}: a key within an intervention cannot be changed alone; give the whole"
                ' list, or let a count or a share name a parameter, as in count = "released", and change'
                " parameters.released"
            )


def _refuse_wildlife_keys(changes: dict[str, Any]) -> None:
    """Whoever forgets `model` would otherwise hear of a bound of dt, or of an unknown species."""
    species = changes["species"] if isinstance(changes.get("species"), dict) else {}
    keys = ["forage"] * ("forage" in changes) + [
        f"species.{shortened(name)}.{key}"
        for name, own in species.items()
        for key in (own if isinstance(own, dict) else ())
        if key in _WILD_KEYS
    ]
    if keys:
        raise ScenarioError(f'{keys[0]}: unknown key; it belongs to a scenario with model = "wildlife"')


def _driver_to_build_on(base: Any, changes: Any) -> Any:
    """What was read from a file goes when the file's keys change, and those go when it is given by hand."""
    if not isinstance(base, dict) or not isinstance(changes, dict):
        return base
    by_hand = any(changes.get(name) is not None for name in ("value", "times", "values"))
    dropped: tuple[str, ...] = ()
    if changes.get("source", base.get("source")) is None or (by_hand and "source" not in changes):
        dropped = FILE_KEYS
    if changes.keys() & set(FILE_KEYS) and not dropped:
        dropped = ("times", "values")
    elif base.get("source") is not None and changes.get("value") is not None:
        dropped = (*dropped, "times", "values")
    return {
        name: value for name, value in base.items() if name not in dropped or changes.get(name, 0) is None
    }


@functools.cache
def preset_scales() -> frozenset[tuple[str, Any]]:
    """Each `size` and `cell_size` that some preset has, as a scenario holds it."""
    worlds = (tomllib.loads(path.read_text("utf-8")).get("world", {}) for path in PRESETS.glob("[!_]*.toml"))
    scales = [World(**{name: world[name] for name in SCALE.intersection(world)}) for world in worlds]
    return frozenset((name, getattr(scale, name)) for scale in scales for name in SCALE)


def _imports(world: dict[str, Any], changes: dict[str, Any]) -> bool:
    """Whether the changes put a raster in the place of a generated world."""
    given = any(changes.get(name) is not None for name in WORLD_RASTERS)
    return given and not any(name in world for name in WORLD_RASTERS)


def warn_of_dropped_scale(world: Any, changes: dict[str, Any], chosen: frozenset[str]) -> None:
    """Warn where a raster does away with one of the `chosen` keys of a world, and no other is set."""
    if isinstance(world, dict) and _imports(world, changes) and SCALE.isdisjoint(changes):
        for name in sorted(chosen.intersection(world)):
            warn(f"world.{name} = {world[name]} is dropped with the generated world; set it with the raster")


def _world_to_build_on(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A raster does not take on the size and boulders of the generated world that it replaces."""
    dropped = (*(_GENERATED_ONLY if _imports(base, changes) else ()), *({"classes"} & set(changes)))
    return {
        name: value for name, value in base.items() if name not in dropped or changes.get(name, 0) is None
    }
