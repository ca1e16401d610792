"""The formulas of a wildlife scenario's species and forage, checked and grouped as C takes them.

A species' *habits* are its formulas, as opposed to its plain numbers.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import reduce
from typing import Protocol

from ecosim._base._native import lib
from ecosim._base.units import AREA, ENERGY, LENGTH, MASS, PLAIN, RATE, TIME, Dimension
from ecosim.expressions.formula import Formula, check
from ecosim.expressions.syntax import FormulaError
from ecosim.expressions.values import Scope, Value
from ecosim.scenarios.plan import Plan
from ecosim.scenarios.vocabulary import HasFormulas
from ecosim.scenarios.wildlife import scopes
from ecosim.scenarios.wildlife.species import Breeding, Forage, Hunt, Movement, WildSpecies

Outputs = tuple[Formula, ...]
"""Those of one program; empty for none."""

_POWER = ENERGY / TIME
_OF_AGE = ("age", "mass", "need", "store", "reserve", "condition", "mature", "weaned", "breeder")
_FIXED_IN_A_STEP = ("id", "species", "sex", "age", "mature", "mother", "father")


class HasWildlife(HasFormulas, Protocol):
    @property
    def species(self) -> Mapping[str, WildSpecies]: ...
    @property
    def forage(self) -> Mapping[str, Forage]: ...


@dataclass(frozen=True)
class Habits:
    """The formulas of an `es_habits`."""

    programs: dict[str, Outputs]
    """By the name of the field."""
    hunts: dict[str, dict[str, Outputs]]
    """The programs of each `es_hunt`, by prey and then by the name of the field."""
    body_is_fixed_in_a_step: bool
    selected_crossings: int


class WildPlan(Plan):
    """A plan with the formulas of species and forage."""

    def __init__(self, scenario: HasWildlife) -> None:
        super().__init__(scenario)
        self._species = scenario.species
        self.forage = {name: self._forage(f"forage.{name}", one) for name, one in scenario.forage.items()}
        """The programs of each `es_forage_formulas`."""
        self.habits = {name: self._habits(f"species.{name}", one) for name, one in scenario.species.items()}

    def _amount(self, scope: Scope, key: str, source: str | float | None, wanted: Dimension) -> Outputs:
        """A formula that cannot be negative, or none if its key is unset."""
        if source is None:
            return ()
        formula = check(self.graph, scope, key, source, wanted)
        self._require(formula, 0, float("inf"), "cannot be negative")
        return (formula,)

    def _require(self, formula: Formula, low: float, high: float, reason: str) -> None:
        if (value := self.graph.value_of(formula.node)) is not None and not low <= value <= high:
            raise FormulaError(formula.key, reason if value == value else "is NaN")

    def _zero(self, key: str) -> Outputs:
        return (Formula(key, self.graph.zero),)

    def _factors(self, node: int) -> tuple[int, int]:
        """A product's factor that differs between cells, and the one that is the same for all."""
        g = self.graph
        op, operands, _ = g.nodes[node]
        if not g.depends_on[node]:
            return g.one, node
        if op not in ("multiply", "divide"):
            return node, g.one
        (cells, world), (more_cells, more_world) = map(self._factors, operands)
        return g.node(op, cells, more_cells), g.node(op, world, more_world)

    def _forage(self, key: str, forage: Forage) -> dict[str, Outputs]:
        g, scope = self.graph, self._vocabulary.of_cell(self.graph.node("row"))
        of_cells, of_world = [], []
        for part, wanted in (("capacity", ENERGY / AREA), ("growth", RATE)):
            (formula,) = self._amount(scope, f"{key}.{part}", getattr(forage, part), wanted)
            cells, world = self._factors(formula.node)
            if cells != g.one:  # the sign goes with the cells, so that two negative factors are no fault
                negative, positive = g.node("less", world, g.zero), g.node("less", g.zero, world)
                sign = g.node("subtract", positive, negative)
                cells, world = g.node("multiply", cells, sign), g.node("abs", world)
            of_cells.append(replace(formula, node=cells))
            of_world.append(replace(formula, node=world))
        return {"of_cells": tuple(of_cells), "of_world": tuple(of_world)}

    def _habits(self, key: str, species: WildSpecies) -> Habits:
        own = self._fitted(self._vocabulary.of_table("animals"), key, species)
        self.crossings["crosses"] = 0  # each species pays only for its own
        grazes = species.energy.grazes if species.energy else {}
        programs = {
            **self._arrival(key, species, own),
            "body": (body := self._body(key, species, own)),
            **(self._movement(key, species, species.movement, own) if species.movement else {}),
            "grazing": self._grazing(f"{key}.energy.grazes", grazes, own),
            "mortality": self._mortality(f"{key}.mortality", species, own),
            **(self._breeding(f"{key}.breeding", species.breeding, own) if species.breeding else {}),
            **{
                part: self._amount(own, f"{key}.groups.{part}", getattr(species.groups, part), RATE)
                for part in ("leaving", "joining", "settling")
            },
        }
        hunts = {
            prey: self._hunt(f"{key}.hunts.{prey}", prey, hunt, own) for prey, hunt in species.hunts.items()
        }
        return Habits(programs, hunts, self._is_fixed_in_a_step(body), self.crossings["crosses"])

    @staticmethod
    def _fitted(scope: Scope, key: str, species: WildSpecies) -> Scope:
        return (
            scope if species.mass is not None else scopes.without(scope, ["mass"], f"{key}.mass is not set")
        )

    def _each(self, scope: Scope, key: str, sources: Mapping[str, str | float], wanted: Dimension) -> Outputs:
        return tuple(
            self._amount(scope, f"{key}.{name}", source, wanted)[0] for name, source in sources.items()
        )

    def _arrival(self, key: str, species: WildSpecies, own: Scope) -> dict[str, Outputs]:
        newcomer = scopes.without(own, _OF_AGE, "a founder has none until it has its age")
        cell = self._vocabulary.of_cell(self.graph.node("row"), with_forage=True)
        return {
            "age": self._amount(newcomer, f"{key}.age", species.age, TIME),
            "where": self._amount(cell, f"{key}.where", species.where, PLAIN),
            "immigration": self._amount(
                self._vocabulary.of_world(), f"{key}.immigration", species.immigration, RATE
            ),
        }

    def _body(self, key: str, species: WildSpecies, own: Scope) -> Outputs:
        """Each of the three reads those before it as they have just been computed."""
        energy = species.energy
        if species.mass is None and energy is None:
            return ()
        parts = {
            "mass": (f"{key}.mass", species.mass, MASS),
            "need": (f"{key}.energy.need", energy.need if energy else None, _POWER),
            "store": (f"{key}.energy.store", energy.store if energy else None, ENERGY),
        }
        outputs: Outputs = ()
        for place, (name, (own_key, source, wanted)) in enumerate(parts.items()):
            scope = scopes.without(
                own, list(parts)[place:], "mass, need and store are computed in that order"
            )
            outputs += self._amount(scope, own_key, source, wanted) or self._zero(own_key)
            if source is not None:
                own = scopes.with_values(
                    own, {name: self._vocabulary.labelled(name, Value(outputs[-1].node, wanted))}
                )
        return outputs

    def _is_fixed_in_a_step(self, body: Outputs) -> bool:
        """Whether mass, need and store read nothing that can change within a step, and draw no chance."""
        nodes = (self.graph.nodes[number] for number in self.graph.reach(formula.node for formula in body))
        return not any(
            op in ("random", "raster", "gradient", "other")
            or (op == "input" and detail not in self.parameter_inputs)
            or (op == "column" and detail not in _FIXED_IN_A_STEP)
            for op, _, detail in nodes
        )

    def _movement(
        self, owner: str, species: WildSpecies, movement: Movement, own: Scope
    ) -> dict[str, Outputs]:
        g, key = self.graph, f"{owner}.movement"
        shape, scale = (movement.length.shape, movement.length.scale) if movement.length else (1, 0)
        kernel = (
            check(g, own, f"{key}.length.shape", shape, PLAIN),
            *self._amount(own, f"{key}.length.scale", scale, LENGTH),
            check(g, own, f"{key}.concentration", movement.concentration or 0, PLAIN),
        )
        self._require(kernel[0], 1e-6, 1e9, "must be from 1e-6 to 1e9")
        if movement.selection is None:
            return {"kernel": kernel}
        scope = self._fitted(scopes.of_step(g, self._vocabulary), owner, species)
        return {
            "kernel": kernel,
            "selection": (check(g, scope, f"{key}.selection", movement.selection, PLAIN),),
        }

    def _grazing(self, key: str, grazes: Mapping[str, str | float], own: Scope) -> Outputs:
        patches = (Formula(f"{key}.{name}", self._vocabulary.patch_under(own.row, name)) for name in grazes)
        return *self._each(own, key, grazes, _POWER), *patches

    def _hunt(self, key: str, prey: str, hunt: Hunt, own: Scope) -> dict[str, Outputs]:
        of_prey = self._fitted(self._vocabulary.of_partner(), f"species.{prey}", self._species[prey])
        scope = replace(own, partner=of_prey)
        meal = self._amount(scope, f"{key}.meal", hunt.meal, ENERGY) or self._zero(f"{key}.meal")
        return {
            "search": self._amount(scope, f"{key}.search", hunt.search, AREA / TIME),
            "kill": self._amount(scope, f"{key}.handling", hunt.handling, TIME) + meal,
        }

    def _mortality(self, key: str, species: WildSpecies, own: Scope) -> Outputs:
        if not (rates := self._each(own, key, species.mortality, RATE)):
            return ()
        return *rates, Formula(
            key, reduce(lambda a, b: self.graph.node("add", a, b), (one.node for one in rates))
        )

    def _breeding(self, key: str, breeding: Breeding, own: Scope) -> dict[str, Outputs]:
        g, litter = self.graph, self._amount(own, f"{key}.litter", breeding.litter, PLAIN)
        self._require(litter[0], 0, lib.ES_MAX_LITTER, f"can be {lib.ES_MAX_LITTER:,} at most")
        if breeding.chance is None:
            return {"conception": self._amount(own, f"{key}.rate", breeding.rate, RATE), "litter": litter}
        chance = check(g, own, f"{key}.chance", breeding.chance, PLAIN)
        self._require(chance, 0, 1, "must be from 0 to 1")
        missed = g.node("max", g.node("subtract", g.one, chance.node), g.zero)
        rate = replace(chance, node=g.node("subtract", g.zero, g.node("log", missed)))
        return {"conception": (chance, rate), "litter": litter}
