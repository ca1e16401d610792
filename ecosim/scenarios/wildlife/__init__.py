"""The keys and formulas of a scenario with `model = "wildlife"`."""
