"""The `[layers]`, `[drivers]`, `[processes]` and `[series]` tables."""

import keyword
import unicodedata
from collections.abc import Callable, Mapping
from datetime import date
from itertools import pairwise
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BeforeValidator,
    PlainValidator,
    StrictBool,
    model_validator,
)

from ecosim._base import units
from ecosim._base._native import lib
from ecosim._base.errors import ScenarioError, brief
from ecosim._base.outputs import protect
from ecosim.expressions import dates
from ecosim.scenarios.columns import TableName
from ecosim.scenarios.fields import (
    AS_IS,
    FrozenDict,
    Named,
    Real,
    Section,
    Several,
    Whole,
    at_key,
    key,
    problem,
)
from ecosim.scenarios.world import (
    World,
    check_codes_differ,
    code_or_colour,
    codes_by_class,
    is_colour,
    raster_source,
)
from ecosim.tables.codes import check_cause

UNLISTED = "other"  # the label of a layer's codes that are in no class
CALENDAR_YEAR, SKIP = "calendar year", "skip"
FILE_KEYS = ("source", "time", "column", "time_unit", "missing")
"""Those from which a driver's `times` and `values` are read."""
_VECTOR_FILES = (".gpkg", ".shp", ".geojson", ".json")
_MOST_CLASSES = 255


def _kept_as_written(check: Callable[[Any], object]) -> Any:
    """So that a stored scenario shows what its author wrote. A TOML date becomes its text."""

    def validate(value: Any) -> Any:
        with at_key():
            check(value)
        return value.isoformat() if isinstance(value, date) else value

    return PlainValidator(validate)


def _check_formula(value: Any) -> None:
    if not isinstance(value, str | int | float) or value != value or value in (float("inf"), -float("inf")):
        raise ScenarioError(f"must be a finite number, or a formula in quotes, not {brief(value)}")


def _check_interval(value: Any) -> None:
    if not 0 < units.measured(value, units.TIME) < 1e15:
        raise ScenarioError(f"must be more than 0, and less than 30 million years, not {brief(value)}")


def _check_moment(value: Any) -> None:
    dates.simulated_time(value, dates.DEFAULT_START)


FormulaText = Annotated[str | float, _kept_as_written(_check_formula), AS_IS]
Interval = Annotated[str, _kept_as_written(_check_interval), AS_IS]
Moment = Annotated[str | float, _kept_as_written(_check_moment), AS_IS]
Date = Annotated[str, _kept_as_written(dates.seconds_since_1970), AS_IS]


def names(most: int, *, in_formulas: bool = True) -> AfterValidator:
    """Checks the names of a table of tables."""

    def check(entries: dict[str, Any]) -> dict[str, Any]:
        if len(entries) > most:
            raise problem("", f"there can be {most} at most, not {len(entries)}")
        for name in entries:
            if not name.strip() or not name.isprintable() or len(name.encode()) >= lib.ES_NAME_BYTES:
                raise problem(
                    "", f"a name must be printable, and under {lib.ES_NAME_BYTES} bytes, not {brief(name)}"
                )
            plain = name.isidentifier() and name == unicodedata.normalize("NFKC", name)
            if in_formulas and (not plain or keyword.iskeyword(name) or name == "other"):
                raise problem(
                    name, "a formula could not use this name; choose another of letters, digits and _"
                )
        return entries

    return AfterValidator(check)


def _require_one_of(section: Section, *keys: str) -> None:
    if len(given := [name for name in keys if getattr(section, name) is not None]) != 1:
        raise problem(
            given[-1] if given else "", f"give exactly one of {', '.join(keys[:-1])} and {keys[-1]}"
        )


def _refuse_without(section: Section, needed: str, *keys: str) -> None:
    for name in keys:
        if (
            (value := getattr(section, name)) is not None
            and value is not False
            and getattr(section, needed) is None
        ):
            raise problem(name, f"has no effect without `{needed}`")


def _layer_source(value: Any) -> Any:
    if not isinstance(value, dict):
        return raster_source(value)
    if "" in value or not value:
        raise problem("", "needs a day of the year, a date or a time for each source")
    return FrozenDict({str(time): raster_source(source) for time, source in value.items()})


def _class_member(value: Any) -> int | str:
    return value if isinstance(value, str) and not is_colour(value) else code_or_colour(value)


def _file_name(value: Any) -> str:
    if not isinstance(value, str | Path):
        raise problem("", f"must be a file name, not {brief(value)}")
    protect(value)
    return str(value)


def _check_time_unit(value: Any) -> None:
    if value != CALENDAR_YEAR and not (
        isinstance(value, str) and value.isalpha() and units.unit(value)[1] == units.TIME
    ):
        raise ScenarioError(f'must be "{CALENDAR_YEAR}" or a unit of time, such as "day", not {brief(value)}')


def _check_gap(value: Any) -> None:
    if value != SKIP and (type(value) not in (int, float) or not abs(value) < 1e308):
        raise ScenarioError(f'must be a number or "{SKIP}", not {brief(value)}')


LayerSource = Annotated[str | dict[str, str], PlainValidator(_layer_source), AS_IS]
ClassMember = Annotated[int | str, PlainValidator(_class_member), AS_IS]
FileName = Annotated[str, PlainValidator(_file_name), AS_IS]
TimeUnit = Annotated[str, _kept_as_written(_check_time_unit), AS_IS]
Gap = Annotated[float | str, _kept_as_written(_check_gap), AS_IS]


class Layer(Section):
    """A value for each cell of the world."""

    source: LayerSource | None = key(
        None, "a raster, a vector file or an array, or a table of several by day of the year, date or time"
    )
    band: Whole | None = key(None, "the band to read, counted from 1, if the raster has several", ge=1)
    variable: str | None = key(None, "the variable to read from a NetCDF file")
    resampling: Literal["nearest", "linear", "mean", "max"] | None = key(
        None,
        'how a raster is put on the world\'s grid: "nearest", "linear", "mean" or "max"; unset, "nearest"',
    )
    layer: str | None = key(None, "the layer to read, if the GeoPackage has several")
    attribute: str | None = key(None, "the field of a vector file that gives each shape its value; unset, 1")
    classes: Annotated[Named[Several[ClassMember]], BeforeValidator(codes_by_class)] | None = key(
        None, f'names for the source\'s codes, colours or texts; the rest are "{UNLISTED}"'
    )
    missing: Real | None = key(None, "the value or code of cells for which the source has no data")
    value: FormulaText | None = key(
        None, "a formula that gives the layer; with deposits or `decay`, only its value at the start"
    )
    distance_to: FormulaText | None = key(
        None, "the layer is the distance to the nearest cell where this formula holds", "m"
    )
    decay: FormulaText | None = key(None, "the rate at which `value` and what is deposited fade", "1/s")

    def labels(self) -> tuple[str, ...] | None:
        """The names of its codes, if it has classes."""
        return None if self.classes is None else tuple(dict.fromkeys((*self.classes, UNLISTED)))

    def is_vector(self, source: str) -> bool:
        """Whether one of its sources holds shapes. With `band`, a GeoPackage is read as a raster."""
        name = source.lower()
        return name.endswith(_VECTOR_FILES) and not (self.band and name.endswith(".gpkg"))

    def sources(self) -> dict[str, Any]:
        """Each source, by the time from which it holds as that is written; a single one has the key ""."""
        return (
            {}
            if self.source is None
            else dict(self.source)
            if isinstance(self.source, dict)
            else {"": self.source}
        )

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        _require_one_of(self, "source", "value", "distance_to")
        for_rasters, for_vectors = ("band", "variable", "resampling"), ("layer", "attribute")
        _refuse_without(self, "source", "classes", "missing", *for_rasters, *for_vectors)
        _refuse_without(self, "value", "decay")
        kinds = set(map(self.is_vector, self.sources().values()))
        for name in (*for_rasters, *for_vectors):
            if getattr(self, name) is not None and (name in for_vectors) not in kinds:
                kind = "vector file" if name in for_vectors else "raster"
                raise problem(name, f"applies to a {kind}, which `source` is not")
        return self

    @model_validator(mode="after")
    def _check_classes(self) -> Self:
        if self.classes is None:
            return self
        if not 0 < len(self.classes) <= _MOST_CLASSES:
            raise problem("classes", f"there must be from 1 to {_MOST_CLASSES}, not {len(self.classes)}")
        if self.resampling not in (None, "nearest"):
            raise problem("resampling", "codes with `classes` always take the nearest cell's")
        check_codes_differ(self.classes)
        return self


def grid_giver(world: World, layers: Mapping[str, Layer]) -> tuple[str, str] | None:
    """The layer and time of the source that places a world with no raster: rasters come first."""
    sources = {(name, time): one for name, layer in layers.items() for time, one in layer.sources().items()}
    rasters = [place for place, source in sources.items() if not layers[place[0]].is_vector(source)]
    return None if world.imported else next(iter(rasters or (() if world.size else sources)), None)


class Driver(Section):
    """One number for the whole world, which changes with time."""

    value: FormulaText | None = key(
        None, "a formula that gives the driver, and can read the driver's own last value"
    )
    every: Interval | None = key(None, "the time between two computations of `value`; unset, one step", "s")
    start: Real | None = key(None, "the last value that formulas read at time 0; unset, 0")
    source: FileName | None = key(
        None, "a CSV file from which `times` and `values` are read when the scenario is loaded"
    )
    time: str | None = key(None, "the name of the file's column of times")
    column: str | None = key(None, "the name of the file's column of values")
    time_unit: TimeUnit | None = key(
        None, f'what plain numbers among the times mean: "{CALENDAR_YEAR}", or a unit such as "day"'
    )
    missing: Gap | None = key(
        None, f'the number that empty cells stand for, or "{SKIP}" to leave their rows out'
    )
    times: Several[Moment] | None = key(
        None, "the dates, or times since the start, at which each of `values` begins to hold", min_length=1
    )
    values: Several[Real] | None = key(None, "the driver's value at each of `times`")
    interpolate: StrictBool = key(
        False, "whether it goes from one value to the next in a straight line, instead of a jump"
    )

    def seconds(self, start: str | None) -> list[float]:
        """The `times`, since the scenario's start."""
        found = [dates.simulated_time(time, start) for time in self.times or ()]
        for index, (earlier, later) in enumerate(pairwise(found)):
            if later <= earlier:
                pair = " is followed by ".join(map(str, (self.times or ())[index : index + 2]))
                raise ScenarioError(f"must rise, but {pair}")
        return found

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        _refuse_without(self, "source", *FILE_KEYS)
        if self.source is not None:
            _require_one_of(self, "value", "source")
            for name in (name for name in ("time", "column") if not getattr(self, name)):
                raise problem(name, "is required with `source`: the name of one of the file's columns")
        elif self.value is None and self.times is None:
            raise problem("", "give exactly one of value, source and times")
        _require_one_of(self, "value", "times")
        _refuse_without(self, "value", "every", "start")
        _refuse_without(self, "times", "values", "interpolate")
        if len(self.times or ()) != len(self.values or ()):
            raise problem("values", f"has {len(self.values or ())} numbers for {len(self.times or ())} times")
        return self


class Choice(Section):
    """Some rows of a table."""

    table: TableName = key("animals", "the table whose rows it applies to")
    species: Several[str] | None = key(
        None, "it applies only to these species, plants or hives; unset, to all", min_length=1
    )
    when: FormulaText | None = key(None, "it applies only to the rows for which this formula holds")


class Process(Choice):
    """A rule of the user's own."""

    every: Interval | None = key(None, "the time between two runs of the rule; unset, one step", "s")
    rate: FormulaText | None = key(
        None, "the rule acts on a row with the chance 1 − exp(−rate × every); unset, always", "1/s"
    )
    set: Named[FormulaText] | None = key(
        None, "the formula that gives the new value of each of these columns"
    )
    deposit: Named[FormulaText] | None = key(
        None, "the amount that a row adds to each of these layers, in the cell where it stands"
    )
    steer: tuple[FormulaText, FormulaText] | None = key(
        None, "the east and north part of the direction in which an animal wanders until the rule next runs"
    )
    kill: str | None = key(None, "the rule kills, and the run records this as the cause of death")
    carcass: StrictBool = key(True, "whether an animal that the rule kills leaves a carcass")

    @model_validator(mode="after")
    def _check_actions(self) -> Self:
        if not (self.set or self.deposit or self.steer or self.kill is not None):
            raise problem("", "needs set, kill, steer or deposit")
        for name in ("set", "deposit"):
            if len(getattr(self, name) or ()) > lib.ES_MAX_TARGETS:
                raise problem(name, f"can have {lib.ES_MAX_TARGETS} entries at most")
        if self.kill is not None:
            with at_key("kill"):
                check_cause(self.kill)
        return self


class Series(Choice):
    """A number that is recorded with each count."""

    mean: FormulaText | None = key(
        None, "the series is the mean of this formula over the rows, or NaN if there are none"
    )
    sum: FormulaText | None = key(None, "the series is the sum of this formula over the rows")
    count: FormulaText | None = key(None, "the series is the number of rows for which this formula holds")

    def kind(self) -> str:
        """Which of "mean", "sum" and "count" it is."""
        return next(name for name in ("mean", "sum", "count") if getattr(self, name) is not None)

    @model_validator(mode="after")
    def _check_kind(self) -> Self:
        _require_one_of(self, "mean", "sum", "count")
        return self


Parameters = Annotated[Named[Real], names(256)]
Layers = Annotated[Named[Layer], names(lib.ES_MAX_RASTERS - lib.ES_TERRAIN_RASTERS)]
Drivers = Annotated[Named[Driver], names(128)]
Processes = Annotated[Named[Process], names(lib.ES_MAX_PROCESSES, in_formulas=False)]
AllSeries = Annotated[Named[Series], names(lib.ES_MAX_SERIES, in_formulas=False)]
