"""Warnings about scenarios that are valid, but would quietly not do what they say."""

import warnings
from typing import Any

import numpy as np

from ecosim.errors import ScenarioWarning
from ecosim.scenarios.model import Scenario

_TOLERATED_ERROR = 0.02


def _warn(message: str) -> None:
    warnings.warn(message, ScenarioWarning, stacklevel=4)


def warn_of_idle_gene_changes(scenario: Scenario, changes: dict[str, Any]) -> None:
    """Warn of a change to a gene's `values` under single founders, or to its `single` under sets."""
    for name, own in (changes.get("species") or {}).items():
        for gene_name, gene in ((own or {}).get("genes") or {}).items():
            species = scenario.species[name]
            founders = species.founders or scenario.founders
            used, idle = ("values", "single") if founders == "sets" else ("single", "values")
            if (
                gene
                and idle in gene
                and used not in gene
                and getattr(species.all_genes()[gene_name], used) is not None
            ):
                _warn(
                    f"species.{name}.genes.{gene_name}.{idle} has no effect: "
                    f'founders = "{founders}" uses `{used}`'
                )


def warn_of_rounding(scenario: Scenario, extent: float) -> None:
    """Warn where one step's change is too small for the 32-bit floats that hold needs and places."""
    largest = {"hunger_rate": 100.0, "thirst_rate": 100.0, "speed": extent}
    for name, species in scenario.species.items():
        for gene_name, total in largest.items():
            values, _ = species.all_genes()[gene_name].pool(species.founders or scenario.founders)
            change = min((value for value in values if value > 0), default=np.inf) * scenario.dt
            error = float(np.spacing(np.float32(total))) / 2 / change
            if species.count and error > _TOLERATED_ERROR:
                _warn(
                    f"species.{name}.genes.{gene_name}: with dt = {scenario.dt:g}, rounding can alter"
                    f" its effect in a step by {min(error, 1):.0%}; use a longer dt"
                )
                return


def warn_of_drought(scenario: Scenario) -> None:
    """Warn, of a landscape with no water, if anything in it gets thirsty."""
    for species in scenario.species.values():
        if (
            species.count
            and max(species.genes.thirst_rate.pool(species.founders or scenario.founders)[0]) > 0
        ):
            _warn("the landscape has no water, so every animal will die of thirst; set world.water_level")
            return
