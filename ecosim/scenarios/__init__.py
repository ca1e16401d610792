"""Scenarios: every number of a simulation, checked and immutable."""

from ecosim.scenarios.loader import ScenarioSource, presets, scenario
from ecosim.scenarios.model import Scenario

__all__ = ["Scenario", "ScenarioSource", "presets", "scenario"]
