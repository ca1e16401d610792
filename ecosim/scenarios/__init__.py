"""Scenarios: all the settings of a simulation, checked and immutable.

- `loader` reads a source, builds it on its `bases`, brings in the files that it names, and validates it.
- `model` is the schema as a whole, of the parts in `fields`. Keys that C declares come from `parameters`.
- `world`, `columns`, `formulas`, `genomes` and `interventions` are the tables of both models.
- `species`, `rules` and `bees` are those of the thesis model, and `wildlife` has those of the other.
- `plan` checks all formulas, with the names in `vocabulary`.
- `traps`, `step_limits` and `rounding` find where the thesis model's rules break down.
"""

from ecosim.scenarios.loader import ScenarioSource, presets, scenario
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.wildlife.model import WildlifeScenario

__all__ = ["Scenario", "ScenarioSource", "WildlifeScenario", "presets", "scenario"]
