"""Axis labels with their units."""

from ecosim.plots.axes import with_unit
from ecosim.scenarios.reference import unit_of_gene, unit_of_key

_MEASURE_UNITS = {"end_time": "s", "extinction_time": "s"}
_MEASURE_UNITS |= dict.fromkeys(("final_population", "births", "deaths"), "animals")


def gene_label(gene: str) -> str:
    return with_unit(gene, unit_of_gene(gene))


def parameter_label(key: str) -> str:
    return with_unit(key, unit_of_key(key))


def measure_label(column: str) -> str:
    """For a column of a sweep's table."""
    first, *_, last = column.split(".") * 2
    return with_unit(
        column, unit_of_gene(last) if first == "final_gene_mean" else _MEASURE_UNITS.get(first, "")
    )
