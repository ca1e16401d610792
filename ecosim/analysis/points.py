"""Which points of a sweep `where=` asks for."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd

from ecosim._base.errors import ScenarioError, brief, listed
from ecosim.analysis.choices import known_name
from ecosim.sweeps.design import as_number, dotted, label, plain

Where = Mapping[str, Any] | None
_ROUNDING = 1e-12  # relative: what the sums of an `arange` gather


def _is_close(held: Any, wanted: Any, scale: float) -> bool:
    """`scale` is the size of the other values, next to which a 5.6e-17 is a 0."""
    if not isinstance(held, float) or isinstance(wanted, str):
        return bool(held == wanted)
    return math.isclose(held, wanted, rel_tol=_ROUNDING) or (wanted == 0 and abs(held) < 1e-14 * scale)


def _meant(held: list[Any], wanted: Any) -> set[Any]:
    """The values that are `wanted` but for rounding; or else the only one that a legend shows as it."""
    floats = [value for value in held if isinstance(value, float)]
    scale = min((abs(value) for value in sorted(floats, key=abs)[1:]), default=0)
    if close := {value for value in held if _is_close(value, wanted, scale)}:
        return close
    shown = {value for value in floats if float(f"{value:g}") == wanted}
    return shown if len(shown) == 1 else set()


def chosen_points(points: pd.DataFrame, where: Where) -> pd.DataFrame:
    """The rows of a design that have all the values."""
    if not isinstance(where, Mapping | None):
        raise ScenarioError(f'where must be a dict such as {{"food.bushes.count": 400}}, not {brief(where)}')
    for key, value in dotted(where or {}, whole=points.columns):
        known_name("parameter", key, [*points.columns, "point"])
        values = (points.index if key == "point" else points[key]).tolist()
        held = list(dict.fromkeys(values))
        if not (meant := _meant(held, label(as_number(key, *plain(key, [value]), allow_bare=True)))):
            choices = listed((f"{each:.13g}" if isinstance(each, float) else each for each in held), 20)
            raise ScenarioError(f"where: no point has {key} = {brief(value)}; there are {choices}")
        points = points[np.array([each in meant for each in values])]
    return points
