"""`fit.toml`: the arguments of `ecosim.calibrate` as a file. Its paths are relative to it."""

from datetime import date
from pathlib import Path
from typing import Annotated, Any

import numpy as np
from pydantic import TypeAdapter

from ecosim._base import arguments
from ecosim._base.errors import ScenarioError
from ecosim._base.text_files import read_toml
from ecosim._base.validation import checked, must_be
from ecosim.calibration.census import USUAL_STATISTICS, Census
from ecosim.calibration.count_files import read_counts
from ecosim.calibration.outcomes import MOST_STATISTICS
from ecosim.calibration.priors import read_priors
from ecosim.expressions import dates
from ecosim.scenarios import Scenario
from ecosim.sweeps.sweep_file import Keys, Number, RunKeys, SweepFile, Table, inputs_of, run_arguments

_Text = Annotated[str | None, must_be("text in quotes")]
_Moment = Annotated[date | int | float | str | None, must_be('a date, or a time such as "10 years"')]
_BySpecies = Annotated[int | float | dict[str, int | float], must_be("a number, or a table by species")]
_SCHEDULE = ("first", "last", "every")
_OF_FILE = ("time", "time_unit", "day")


class _Census(Keys):
    species: Annotated[list[str] | dict[str, str], must_be("a list, or a table of the file's columns")]
    statistics: Annotated[list[str], must_be("a list of names")] = [*USUAL_STATISTICS]  # noqa: RUF012
    detection: _BySpecies = 1
    noise: _BySpecies = 0
    file: _Text = None
    time: _Text = None
    time_unit: _Text = None
    day: _Text = None
    first: _Moment = None
    last: _Moment = None
    every: _Moment = None


class _Keys(RunKeys):
    """What the file may hold. `ecosim.calibrate` checks the bounds."""

    priors: Annotated[dict[str, Any], must_be("a table")]
    observed: Table = None
    census: _Census | None = None
    method: _Text = None
    runs: Number = None
    rounds: Number = None
    keep: Number = None
    checks: Number = None
    adjust: Annotated[bool, must_be("true or false")] = True


_KEYS = TypeAdapter(_Keys)


def read_fit_file(path: Path) -> SweepFile:
    values = read_toml(path)
    try:
        census = checked(_KEYS, values).census
        has_counts = census is not None and census.file is not None
        if ("observed" in values) == has_counts:
            raise ScenarioError("give [observed], or a [census] with a file of counts, and not both")
        if census is not None and "measure" in values:
            raise ScenarioError("a [census] is a measure; give that or measure, not both")
        read_priors(values["priors"])
        slurm = values.pop("slurm", {})
        inputs = inputs_of(values, path, [census and census.file])
        found = run_arguments(values, path.absolute())
        if census is not None:
            scenario = getattr(found["scenario"], "scenario", found["scenario"])
            del found["census"]
            found["observed" if has_counts else "measure"] = _census(census, scenario, path.parent)
        return SweepFile(found, slurm, inputs)
    except ScenarioError as error:
        raise ScenarioError(f"{path}: {error}") from None


def _census(keys: _Census, scenario: Scenario, folder: Path) -> Census:
    errors: dict[str, Any] = {"detection": keys.detection, "noise": keys.noise}
    given = keys.model_fields_set
    try:
        if keys.file is not None and given.isdisjoint(_SCHEDULE):
            options = {name: getattr(keys, name) for name in given.intersection(_OF_FILE)}
            counts = read_counts(folder / Path(keys.file).expanduser(), keys.species, **options)
            return Census(counts, keys.statistics, **errors)
        if given.issuperset(_SCHEDULE) and given.isdisjoint({"file", *_OF_FILE}):
            return Census.at(_times(keys, scenario), list(keys.species), keys.statistics, **errors)
        raise ScenarioError("give either file (with time, time_unit or day), or first, last and every")
    except ScenarioError as error:
        raise ScenarioError(f"census: {error}") from None


def _times(keys: _Census, scenario: Scenario) -> Any:
    first, last = scenario.seconds([keys.first, keys.last])
    every = arguments.positive("every", keys.every, unit="s")
    # Years of 365.25 days reach a date in the calendar only to within a day.
    if not 0 <= (count := (last - first) / every + 0.01) <= 100 * MOST_STATISTICS:
        raise ScenarioError(f"from first to last there must be 1 to {100 * MOST_STATISTICS:,} counts")
    seconds = first + every * np.arange(int(count) + 1)
    seconds = np.minimum(seconds, last)
    return scenario.dates(seconds) if dates.is_date(keys.first) else seconds
