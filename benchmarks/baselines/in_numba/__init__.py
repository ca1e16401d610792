"""The animal model in Numba, on one thread: columns, uniform grids, and no allocation in the step.

The rules have the names that they have in `in_mesa`, which is the easier read.
"""

from benchmarks.baselines.in_numba.model import Model

__all__ = ["Model"]
