"""A simulation's whole state: in memory, and in a file."""
