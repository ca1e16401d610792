"""The `[columns.NAME]` tables: columns of the user's own."""

from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
from pydantic import BeforeValidator, StrictBool, model_validator

from ecosim._base._native import lib
from ecosim.scenarios.fields import Amount, Number, Section, Several, Share, Span, key, problem
from ecosim.tables.declarations import TABLES, is_reserved

if TYPE_CHECKING:
    TableName = str
else:
    TableName = Literal[tuple(TABLES)]
_RESERVED = ("mother", "father", "died", "cause", "deaths", "time", "offsets")  # beside columns, in run files
_RESERVED_BY_DATES = ("date", "birth_date", "death_date", "arrived")
_INHERITANCE = ("values", "mutation", "mutation_rate", "mutation_sd")


def _flag_as_number(value: Any) -> Any:
    return int(value) if isinstance(value, bool) else value


class OwnColumn(Section):
    """A column that no built-in rule reads. It is saved and recorded like the rest."""

    dtype: Literal["bool", "uint8", "int32", "int64", "float32", "float64"] = key(
        "float32", "the type of its values, by NumPy's name for it", start_only=""
    )
    table: TableName = key("animals", "the table that has the column", start_only="")
    default: Annotated[Number, BeforeValidator(_flag_as_number)] = key(
        0.0, "the value with which every new row starts", start_only=""
    )
    range: Span[Number] | None = key(None, "the lowest and the highest value that it can take", start_only="")
    labels: Several[str] | None = key(
        None, "for a uint8 column, the names of the values 0, 1, 2, ...", max_length=255, start_only=""
    )
    unit: str = key("", "the unit that plots and files show for it", start_only="")
    meaning: str = key("", "the description that plots and files show for it", start_only="")

    heritable: StrictBool = key(
        False, "whether a child inherits it from either parent, like a gene; it needs float32", start_only=""
    )
    values: Several[Number] | None = key(
        None,
        "each founder draws a heritable column from these values; unset, it has `default`",
        min_length=1,
        max_length=64,
        start_only="",
    )
    mutation_rate: Share | None = key(
        None, "the chance that a child's value of a heritable column mutates; unset, 0"
    )
    mutation: Literal["gaussian", "uniform", "values"] | None = key(
        None,
        'a mutation is a "gaussian" step, or a new draw that is "uniform" over `range` or one of the'
        ' "values"; unset, "gaussian"',
    )
    mutation_sd: Amount | None = key(
        None, "the standard deviation of a Gaussian mutation, as a share of `range`; unset, 0.1"
    )

    def bounds(self) -> tuple[float, float]:
        """The lowest and highest value that it can take."""
        if self.labels or self.dtype == "bool":
            return 0, len(self.labels or "01") - 1
        limits = np.finfo(self.dtype) if self.dtype.startswith("float") else np.iinfo(self.dtype)
        return self.range or (float(limits.min), float(limits.max))

    @model_validator(mode="after")
    def _check_inheritance(self) -> Self:
        for name in _INHERITANCE:
            if not self.heritable and getattr(self, name) is not None:
                raise problem(name, "has no effect unless heritable = true")
        if self.heritable and (self.dtype, self.table) != ("float32", "animals"):
            raise problem(
                "heritable", 'needs a float32 column of the animals; for alleles, use mutation = "values"'
            )
        if self.mutation_rate and self.mutation != "values" and self.range is None:
            raise problem("range", "is required, since mutations keep within it")
        return self

    @model_validator(mode="after")
    def _check_values(self) -> Self:
        if self.labels is not None:
            plain = all(
                label.isprintable() and label.strip("* ") and "," not in label for label in self.labels
            )
            if (
                self.dtype != "uint8"
                or self.range
                or not plain
                or len(set(self.labels)) < max(2, len(self.labels))
            ):
                raise problem("labels", 'need dtype = "uint8", no range, and two or more names with no comma')
        low, high = self.bounds()
        for value in self.values or (self.default,):
            if not low <= value <= high or (value % 1 and not self.dtype.startswith("float")):
                where = "values" if self.values else "default"
                raise problem(where, f"{value:g} is no {self.dtype} from {low:g} to {high:g}")
        if self.range and not self.dtype.startswith("float"):
            limits = (0, 1) if self.dtype == "bool" else (np.iinfo(self.dtype).min, np.iinfo(self.dtype).max)
            if not limits[0] <= self.range[0] <= self.range[1] <= limits[1]:
                raise problem("range", f"must lie within that of {self.dtype}")
        return self


def check_column_name(model: str, where: str, table: str, name: str) -> None:
    """Within a validator, refuse at the key `where` a name that no new column can have."""
    fits = name.isidentifier() and len(name.encode()) < lib.ES_NAME_BYTES
    taken = name in _RESERVED or (table, name) == ("flowers", "distance")  # as in Run.visits
    taken |= model != "thesis" and name in _RESERVED_BY_DATES
    if not fits:
        raise problem(
            where,
            f"must be a short identifier: up to {lib.ES_NAME_BYTES - 1} letters, digits and _",
        )
    if taken or is_reserved(model, table, name):
        raise problem(where, "is a built-in column's name; choose another")
