"""Formulas: parsed, checked for their dimensions, and compiled to programs that C runs."""
