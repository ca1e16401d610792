"""ecosim's models written again in other ways, to time and to check the C core against.

`in_mesa.Model` is the slow, readable reference of the thesis model, and `in_numba.Model` a fast one. Both are
a `Baseline`. They have the rules of the paper, and refuse a scenario that turns on anything beyond it. For
the wildlife model, `island` has the rules of that preset, and `in_slim` a smaller model for SLiM.
"""
