"""Laying changes over a scenario, as plain nested dicts."""

import functools
import tomllib
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ecosim._base.errors import ScenarioError, ScenarioWarning, suggest
from ecosim.scenarios.species import STILL_FOODS

PRESETS = Path(__file__).parent / "presets"
SCALE = frozenset(("size", "cell_size"))
_RASTERS = ("elevation", "ground")
_GENERATED_ONLY = ("size", "cell_size", "trees", "boulders")


def nest(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Turn dotted keys into nested dicts, and NumPy's numbers into Python's."""
    nested: dict[str, Any] = {}
    for dotted, value in values.items():
        *parents, name = str(dotted).split(".")
        entry = {name: value if name in _RASTERS else _plain(value)}
        for parent in reversed(parents):
            entry = {parent: entry}
        nested = overlay(nested, entry, unset=False)
    return nested


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return nest(value)
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any], *, unset: bool = True) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        if isinstance(value, dict):
            below = merged.get(name)
            merged[name] = overlay(below if isinstance(below, dict) else {}, value, unset=unset)
        elif value is None and unset and name in merged:
            del merged[name]
        else:
            merged[name] = value
    return merged


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return the base with the changes laid over it, and every `like` resolved."""
    world, species = changes.get("world"), changes.get("species")
    if isinstance(world, dict):
        base = base | {"world": _world_to_build_on(base.get("world", {}), world)}
    merged = overlay(base, changes)
    if isinstance(species, dict):
        merged["species"] = _Lineage(base.get("species", {}), species).resolve()
    return merged


def _imports(world: dict[str, Any], changes: dict[str, Any]) -> bool:
    """Whether the changes put a raster in the place of a generated world."""
    given = any(changes.get(name) is not None for name in _RASTERS)
    return given and not any(name in world for name in _RASTERS)


def warn_of_dropped_scale(world: Any, changes: dict[str, Any], chosen: frozenset[str]) -> None:
    """Warn where a raster does away with one of the `chosen` keys of a world, and no other is set."""
    if isinstance(world, dict) and _imports(world, changes) and SCALE.isdisjoint(changes):
        for name in sorted(chosen.intersection(world)):
            message = (
                f"world.{name} = {world[name]} is dropped with the generated world; set it with the raster"
            )
            warnings.warn(message, ScenarioWarning, stacklevel=2)


def _world_to_build_on(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """A raster does not take on the size and boulders of the generated world that it replaces."""
    dropped = (*(_GENERATED_ONLY if _imports(base, changes) else ()), *({"classes"} & set(changes)))
    return {
        name: value for name, value in base.items() if name not in dropped or changes.get(name, 0) is None
    }


@functools.cache
def _built_in_species() -> dict[str, Any]:
    return tomllib.loads((PRESETS / "_species.toml").read_text(encoding="utf-8"))


class _Lineage:
    """Works out each species from the one that it is like."""

    def __init__(self, base: dict[str, Any], changes: dict[str, Any]) -> None:
        self.base, self.changes = base, changes
        self.names = [name for name in base | changes if changes.get(name, {}) is not None]

    def resolve(self) -> dict[str, Any]:
        for name in set(self.changes) - set(self.names) - set(self.base):
            raise ScenarioError(f"species.{name}: there is none to remove; {suggest(name, self.base)}")
        return {name: self._species(name, ()) for name in self.names}

    def _species(self, name: str, heirs: tuple[str, ...]) -> Any:
        own = self.changes.get(name) or {}
        if not isinstance(own, dict):
            return own
        own = dict(own)
        like = own.pop("like", None)
        if like is None and name in self.base:
            return overlay(self._fit_diet(self.base[name]), own)
        if like is None and name not in _built_in_species():
            if "genes" in own and "eats" in own:
                return own
            known = suggest(name, self.base | _built_in_species())
            raise ScenarioError(f"species.{name}: unknown species (a new one needs `like`); {known}")
        return overlay(self._template(name, like or name, heirs), own)

    def _template(self, name: str, like: Any, heirs: tuple[str, ...]) -> dict[str, Any]:
        if like in heirs:
            raise ScenarioError(f"species.{name}.like: {' and '.join((*heirs, name))} are like each other")
        if like in self.names and like != name:
            template = self._species(like, (*heirs, name))
        elif isinstance(like, str) and like in _built_in_species():
            template = self._fit_diet(_built_in_species()[like])
        else:
            raise ScenarioError(f"species.{name}.like: unknown species {like!r}; {suggest(like, self.names)}")
        count = self.base.get(name, {}).get("count", 0)
        return (template if isinstance(template, dict) else {}) | {"count": count}

    def _fit_diet(self, species: dict[str, Any]) -> dict[str, Any]:
        """An inherited diet loses the built-in or removed species that this scenario lacks."""
        absent = set(self.base | _built_in_species()) - set(self.names)
        fitted = dict(species)
        for part in ("eats", "scavenges"):
            if isinstance(species.get(part), list | tuple):
                fitted[part] = [food for food in species[part] if food not in absent]
        if (
            absent
            and not fitted.get("scavenges")
            and all(food in STILL_FOODS for food in fitted.get("eats", ()))
        ):
            fitted["eats"] = [food for food in fitted.get("eats", ()) if food != "carcass"]
        return fitted
