"""Completes each species from the one that it is `like`, or from the built-in one of its name."""

import functools
import tomllib
from pathlib import Path
from typing import Any

from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief, shortened, suggest
from ecosim.scenarios.overlays import overlay, table_in
from ecosim.scenarios.species import BODY_MODELS, STILL_FOODS

PRESETS = Path(__file__).parent / "presets"


def completed_species(base: dict[str, Any], changes: dict[str, Any], *, wild: bool) -> dict[str, Any]:
    """The `species` table that follows from that of a base and the changes to it."""
    return (_WildTemplates if wild else _Templates)(base, changes).resolve()


@functools.cache
def _built_in_species() -> dict[str, Any]:
    return tomllib.loads((PRESETS / "_species.toml").read_text(encoding="utf-8"))


class _Templates:
    """For the thesis model, whose four species are built in."""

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
            return overlay(self._fit_diet(table_in(self.base, name)), own)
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
        count = table_in(self.base, name).get("count", 0)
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


class _WildTemplates(_Templates):
    """For the wildlife model: no species is built in, and `like` can name only another of the scenario."""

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
