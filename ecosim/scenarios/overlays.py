"""Laying changes over a scenario, as plain nested dicts."""

import functools
import tomllib
import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, ScenarioWarning, brief, shortened, suggest
from ecosim._base.limits import check_size, is_raster
from ecosim.scenarios.formulas import FILE_KEYS
from ecosim.scenarios.species import BODY_MODELS, STILL_FOODS, Species
from ecosim.scenarios.wildlife.species import WildSpecies
from ecosim.scenarios.world import World

PRESETS = Path(__file__).parent / "presets"
SCALE = frozenset(("size", "cell_size"))
_RASTERS = ("elevation", "ground")
_WILD_KEYS = WildSpecies.model_fields.keys() - Species.model_fields.keys()
_GENERATED_ONLY = ("size", "cell_size", "trees", "boulders")


class _Entire(dict[str, Any]):
    """A table that takes the place of the one below it, and is not merged with it."""


def nest(values: Mapping[Any, Any]) -> dict[str, Any]:
    """Turn dotted keys into nested dicts, and NumPy's numbers into Python's."""
    check_size(values)
    return _nest_into({}, values, ())


def _nest_into(nested: dict[str, Any], values: Mapping[Any, Any], path: tuple[str, ...]) -> dict[str, Any]:
    for dotted, value in values.items():
        parts = (brief(dotted) if isinstance(dotted, int | tuple) else str(dotted)).split(".")
        whole = (*path, *parts)
        if whole[0] == "layers" and whole[2:3] == ("source",) and len(whole) > 3:  # a time can have a dot
            parts[3 - len(path) :] = [".".join(whole[3:])]
        if whole[0] == "layers" and whole[2:] in (("source",), ("classes",)) and isinstance(value, Mapping):
            entries = {str(name): one if whole[2] == "source" else _plain(one) for name, one in value.items()}
            _table_at(nested, parts[:-1])[parts[-1]] = _Entire(entries)
        elif isinstance(value, Mapping):
            _nest_into(_table_at(nested, parts), value, (*path, *parts))
        else:
            _table_at(nested, parts[:-1])[parts[-1]] = (
                value if is_raster((*path, *parts), value) else _plain(value)
            )
    return nested


def _table_at(nested: dict[str, Any], parts: list[str]) -> dict[str, Any]:
    for part in parts:
        if not isinstance(nested.get(part), dict):
            nested[part] = {}
        nested = nested[part]
    return nested


def _plain(value: Any) -> Any:
    if isinstance(value, Mapping):
        return _nest_into({}, value, ())
    if isinstance(value, np.ndarray | np.generic):
        return value.tolist()
    return [_plain(item) for item in value] if isinstance(value, list | tuple | range) else value


def overlay(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(base)
    for name, value in changes.items():
        if isinstance(value, dict):
            below = None if isinstance(value, _Entire) else merged.get(name)
            merged[name] = overlay(below if isinstance(below, dict) else {}, value)
        elif value is None and name in merged:
            del merged[name]
        else:
            merged[name] = value
    return merged


def merge(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    """Return the base with the changes laid over it, and every `like` resolved."""
    world, species = changes.get("world"), changes.get("species")
    if isinstance(world, dict):
        base = base | {"world": _world_to_build_on(_table(base, "world"), world)}
    if isinstance(drivers := changes.get("drivers"), dict):
        below = _table(base, "drivers")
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
        merged["species"] = (_WildLineage if is_wild else _Lineage)(
            _table(base, "species"), species
        ).resolve()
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


def _table(values: dict[str, Any], name: str) -> dict[str, Any]:
    """One that is to be built on. A base is not checked by itself, so it may hold anything."""
    if not isinstance(table := {} if values.get(name) is None else values[name], dict):
        raise ScenarioError(f"base: {shortened(name)} must be a table of keys, not {brief(table)}")
    return table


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
        if len(self.names) > lib.ES_MAX_SPECIES:  # which also bounds a chain of `like`
            raise ScenarioError(f"species: there can be {lib.ES_MAX_SPECIES} at most, not {len(self.names)}")
        for name in set(self.changes) - set(self.names) - set(self.base):
            raise ScenarioError(
                f"species.{shortened(name)}: there is none to remove; {suggest(name, self.base)}"
            )
        return {name: self._species(name, ()) for name in self.names}

    def _species(self, name: str, heirs: tuple[str, ...]) -> Any:
        own = self.changes.get(name, {})
        if not isinstance(own, dict):
            return own
        own = dict(own)
        like = own.pop("like", None)
        if like is None and name in self.base:
            return overlay(self._fit_diet(_table(self.base, name)), own)
        if like is None and name not in _built_in_species():
            if "genes" in own and "eats" in own:
                return own
            known = suggest(name, self.base | _built_in_species())
            raise ScenarioError(
                f"species.{shortened(name)}: unknown species (a new one needs `like`); {known}"
            )
        return overlay(self._template(name, like or name, heirs), own)

    def _template(self, name: str, like: Any, heirs: tuple[str, ...]) -> dict[str, Any]:
        if like in heirs:
            raise ScenarioError(
                f"species.{shortened(name)}.like: {' and '.join((*heirs, name))} are like each other"
            )
        if like in self.names and like != name:
            template = self._species(like, (*heirs, name))
        elif isinstance(like, str) and like in _built_in_species():
            template = self._fit_diet(_built_in_species()[like])
        else:
            raise ScenarioError(
                f"species.{shortened(name)}.like: unknown species {brief(like)}; {suggest(like, self.names)}"
            )
        count = _table(self.base, name).get("count", 0)
        return (template if isinstance(template, dict) else {}) | {"count": count}

    def _fit_diet(self, species: dict[str, Any]) -> dict[str, Any]:
        """An inherited diet loses the built-in or removed species that this scenario lacks."""
        absent = [name for name in self.base | _built_in_species() if name not in self.names]
        fitted = dict(species)
        for part in ("eats", "scavenges"):
            if isinstance(species.get(part), list | tuple):
                fitted[part] = [food for food in species[part] if food not in absent]
        if (
            absent
            and isinstance(fitted.get("eats", []), list | tuple)
            and not fitted.get("scavenges")
            and all(food in STILL_FOODS for food in fitted.get("eats", ()))
        ):
            fitted["eats"] = [food for food in fitted.get("eats", ()) if food != "carcass"]
        return fitted


class _WildLineage(_Lineage):
    """No species is built in, and `like` can name only another of the scenario."""

    def _species(self, name: str, heirs: tuple[str, ...]) -> Any:
        own = self.changes.get(name, {})
        if isinstance(own, dict) and own.get("like") is None and name not in self.base:
            return overlay({"model": name} if name in BODY_MODELS else {}, _given(own))
        return super()._species(name, heirs)

    def _template(self, name: str, like: Any, heirs: tuple[str, ...]) -> dict[str, Any]:
        others = [other for other in self.names if other != name]
        if like not in others:
            reason = f"must be another species of this scenario, not {brief(like)}"
            raise ScenarioError(f"species.{shortened(name)}.like: {reason}; {suggest(like, others)}")
        return {key: value for key, value in super()._template(name, like, heirs).items() if key != "table"}

    def _fit_diet(self, species: dict[str, Any]) -> dict[str, Any]:
        """A species that is removed is no longer hunted."""
        if not isinstance(hunts := species.get("hunts"), dict):
            return species
        gone = [name for name in self.base if name not in self.names]
        return species | {"hunts": {prey: hunt for prey, hunt in hunts.items() if prey not in gone}}


def _given(values: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}
