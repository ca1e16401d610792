"""Hands the formulas and the founders of a wildlife scenario to C."""

import math
from collections.abc import Iterator
from typing import Any

from ecosim._base import _native
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError
from ecosim.engine.formulas import Compiler
from ecosim.engine.journal import Journal
from ecosim.expressions import dates
from ecosim.scenarios import WildlifeScenario
from ecosim.scenarios.wildlife.founders import Founder, in_groups
from ecosim.scenarios.wildlife.habits import Outputs, WildPlan
from ecosim.scenarios.wildlife.species import WildSpecies
from ecosim.terrain import Terrain, place_checks

_SEXES = {None: -1, "female": 0, "male": 1}


class NativeHabits:
    """Owns the programs of species and forage. Making one changes nothing but the journal's causes."""

    def __init__(self, scenario: WildlifeScenario, compiler: Compiler, journal: Journal) -> None:
        assert isinstance(compiler.plan, WildPlan)
        self._scenario, self._compiler, self.plan = scenario, compiler, compiler.plan
        self._forage = [self._programs(formulas) for formulas in self.plan.forage.values()]
        self._habits = [self._species(name, one, journal) for name, one in scenario.species.items()]

    def _programs(self, outputs: dict[str, Outputs]) -> dict[str, Any]:
        return {field: self._compiler.program(formulas) for field, formulas in outputs.items()}

    def _species(self, name: str, species: WildSpecies, journal: Journal) -> dict[str, Any]:
        habits, labels = self.plan.habits[name], self._scenario.labels()
        seasons = species.breeding.seasons or () if species.breeding else ()
        lists: dict[str, list[Any]] = {
            "forage": [
                labels["forage"].index(one) for one in (species.energy.grazes if species.energy else ())
            ],
            "hunt": [
                {
                    "prey": labels["species"].index(prey),
                    "radius": hunt.radius,
                    **self._programs(habits.hunts[prey]),
                }
                for prey, hunt in species.hunts.items()
            ],
            "cause": [journal.add_cause(cause) for cause in species.mortality],
            "season": [tuple(map(dates.month_day, season)) for season in seasons],
        }
        return {
            **self._programs(habits.programs),
            **{f"{kind}s": entries for kind, entries in lists.items()},
            **{f"{kind}_count": len(entries) for kind, entries in lists.items()},
            "has_mass": species.mass is not None,
            "has_energy": species.energy is not None,
            "body_is_fixed_in_a_step": habits.body_is_fixed_in_a_step,
            "moves": species.movement is not None,
            "selected_crossings": habits.selected_crossings,
            "noted_crossings": self.plan.crossings["crossed"],
        }

    def install(self, handle: Any) -> None:
        """The simulation then needs this object, until another is installed."""
        for kind, fields in enumerate(self._forage):
            _native.check(lib.es_sim_set_forage(handle, kind, _native.new("es_forage_formulas *", fields)))
        for species, fields in enumerate(self._habits):
            _native.check(lib.es_sim_set_habits(handle, species, _native.new("es_habits *", fields)))


def _founder_rows(groups: list[list[Founder]], terrain: Terrain) -> Iterator[tuple[Any, ...]]:
    places = [next((one.place for one in group if one.place), None) for group in groups]
    if given := [place for place in places if place]:
        place_checks.require_walkable(terrain, *zip(*given, strict=True))
    for group, place in zip(groups, places, strict=True):
        for index, one in enumerate(group):
            age = math.nan if one.age is None else one.age
            yield *(place or (math.nan, math.nan)), age, _SEXES[one.sex], index > 0


def set_founders(handle: Any, scenario: WildlifeScenario, terrain: Terrain) -> list[Any]:
    """Returns the arrays that must be kept until the simulation is populated."""
    arrays = []
    for code, (name, species) in enumerate(scenario.species.items()):
        if not species.table:
            continue
        try:
            rows = list(_founder_rows(in_groups(species.table, species.groups.start_size), terrain))
            arrays.append(_native.new("es_founder[]", rows))
            _native.check(lib.es_sim_set_founders(handle, code, len(rows), arrays[-1]))
        except ScenarioError as error:
            raise ScenarioError(f"species.{name}.table: {error}") from None
    return arrays
