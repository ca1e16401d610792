"""The animal model in Mesa 3: the readable reference. Start with `model.py`, then read `animal.py`.

A point or a vector is a complex number, x + yj, in metres: `abs` is its length, and a product turns it.
"""

from benchmarks.baselines.in_mesa.model import Model

__all__ = ["Model"]
