"""A live simulation, its hooks, and the driving of a run."""

from ecosim.simulation.simulation import Simulation

__all__ = ["Simulation"]
