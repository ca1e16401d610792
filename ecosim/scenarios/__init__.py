"""Scenarios: every number of a simulation, checked and immutable."""

from ecosim.scenarios.loader import ScenarioSource, presets, scenario
from ecosim.scenarios.model import Scenario
from ecosim.scenarios.wildlife.model import WildlifeScenario

__all__ = ["Scenario", "ScenarioSource", "WildlifeScenario", "presets", "scenario"]
