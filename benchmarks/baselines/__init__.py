"""The animal model written twice more, to time and to check the C core against.

`in_mesa.Model` is the slow, readable reference, and `in_numba.Model` the fast one. Both are a `Baseline`.
They have the rules of the paper, and refuse a scenario that turns on anything beyond it.
"""
