"""The groups `layers/NAME/`: a layer's values at some times."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.scenarios import Scenario
from ecosim.storage.store import Sink
from ecosim.tables import Column

_TIME = Column(np.dtype(np.float64), unit="s", meaning="simulated time, at the end of a step")


def column(scenario: Scenario, name: str, shape: tuple[int, ...]) -> Column:
    layer = scenario.layers[name]
    unit = "" if layer.distance_to is None else "m"
    return Column(np.dtype(np.float64), shape, unit, "[time, y, x]; row 0 is the south edge", layer.labels())


def put(sink: Sink, scenario: Scenario, name: str, time: float, values: NDArray[Any]) -> None:
    """Store a layer that never changes."""
    sink.put(f"layers/{name}/time", _TIME, np.array([time]))
    sink.put(f"layers/{name}/value", column(scenario, name, values.shape), values[np.newaxis])
