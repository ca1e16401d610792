"""Formulas: parsed, checked for their dimensions, and compiled to programs that C runs.

`syntax` parses a text. `checker` and `functions` turn its tree into the nodes of a `graph`, and `program`
lays some nodes out for C. The way in is `formula.check`.
"""
