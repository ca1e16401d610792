"""Tables of entities, live or stored."""

from ecosim.tables.table import Column, Table

__all__ = ["Column", "Table"]
