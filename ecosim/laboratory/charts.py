"""The live plots, as lines and ticks that the page draws. Their x and y run from 0 to 1."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim._base.units import DAY, YEAR
from ecosim.laboratory.measures import History
from ecosim.scenarios import Scenario, clock
from ecosim.viewer.readouts import BEE_HEX

LOGARITHMIC = ", log scale"
_POINTS = 300  # of a line, which is about as many pixels wide
_OTHER_COLORS = ("#aa4499", "#ee7733", "#777777", "#33bbee", "#999933", "#882255")  # from Tol's sets

Floats = NDArray[np.float64]


def titles(history: History) -> list[str]:
    """What can be plotted. The first is offered on a logarithmic scale too, where few and many both show."""
    plain = list(dict.fromkeys(title for title, _ in history.names))
    return [*plain[:1], *(title + LOGARITHMIC for title in plain[:1]), *plain[1:]]


def colors(history: History) -> dict[tuple[str, str], str]:
    """Of each line. A species has its own."""
    palette, found = {"bees": BEE_HEX} | history.scenario.palette(), {}
    for title, name in history.names:
        place = [line for plot, line in history.names if plot == title].index(name)
        found[title, name] = palette.get(name, _OTHER_COLORS[place % len(_OTHER_COLORS)])
    return found


def _round_ticks(low: float, high: float) -> Floats:
    """Up to six round numbers that span the range."""
    high = high if high > low else low + (abs(low) or 1)
    power = 10.0 ** math.floor(math.log10((high - low) / 4))
    step = next(power * one for one in (1, 2, 5, 10) if (high - low) / (power * one) <= 4)
    return step * np.arange(
        math.floor(low / step + 1e-9), math.ceil(high / step - 1e-9) + 1, dtype=np.float64
    )


def _number(value: float) -> str:
    size, letter = (1e6, "M") if abs(value) >= 1e6 else (1e3, "k") if abs(value) >= 1e4 else (1, "")
    return f"{value / size:.6g}{letter}"


def _time_axis(scenario: Scenario, last: float) -> tuple[float, list[list[Any]]]:
    """Its end in seconds, and its ticks."""
    last = max(last, 10 * scenario.dt)
    unit, seconds = ("s", 1.0)
    if clock.is_dated(scenario):
        unit, seconds = ("years", YEAR) if last >= 2 * YEAR else ("days", DAY)
    ticks = _round_ticks(0, last / seconds)
    labels = [*map(_number, ticks[:-1]), f"{_number(ticks[-1])} {unit}"]
    return ticks[-1] * seconds, [[tick / ticks[-1], label] for tick, label in zip(ticks, labels, strict=True)]


def _value_axis(title: str, values: Floats) -> tuple[Floats, list[str]]:
    """Its ticks and their labels. On a logarithmic scale, values and ticks are exponents."""
    known = values[np.isfinite(values)]
    low, high = (float(known.min()), float(known.max())) if len(known) else (0, 1)
    if title.endswith(LOGARITHMIC):
        ticks = np.arange(math.floor(low), max(math.ceil(high), math.floor(low) + 1) + 1, dtype=np.float64)
        return ticks, [_number(10**tick) for tick in ticks]
    low = low if title.startswith("mean ") else min(low, 0)
    ticks = _round_ticks(low, high if high - low > 1e-4 * abs(high) else low)
    return ticks, [_number(tick) for tick in ticks]


def _path(x: Floats, y: Floats) -> str:
    """In SVG's notation and in thousandths, with a gap where there is no value."""
    known = np.isfinite(y)
    starts = known & ~np.append(False, known[:-1])
    points = zip(
        starts[known].tolist(), (1000 * x[known]).tolist(), (1000 - 1000 * y[known]).tolist(), strict=True
    )
    return "".join(f"{'M' if start else 'L'}{right:.0f} {down:.0f}" for start, right, down in points)


def _lines(title: str, history: History) -> dict[tuple[str, str], tuple[Floats, Floats]]:
    times, values = history.arrays(_POINTS)
    if title.endswith(LOGARITHMIC):
        values = np.log10(np.where(values > 0, values, np.nan))
    plot = title.removesuffix(LOGARITHMIC)
    return {name: (times, values[:, index]) for index, name in enumerate(history.names) if name[0] == plot}


def chart(title: str, history: History, kept: History | None) -> dict[str, Any]:
    runs = [history, kept] if kept else [history]
    lines = [
        (name[1], palette[name], run is not history, *line)
        for run, palette in zip(runs, map(colors, runs), strict=True)
        for name, line in _lines(title, run).items()
    ]
    end, time_ticks = _time_axis(history.scenario, max((times[-1] for *_, times, _ in lines), default=0))
    ticks, labels = _value_axis(title, np.concatenate([[], *(values for *_, values in lines)]))
    low, span = ticks[0], ticks[-1] - ticks[0]
    return {
        "title": title,
        "end": end,
        "x": time_ticks,
        "y": [[(tick - low) / span, label] for tick, label in zip(ticks, labels, strict=True)],
        "lines": [
            {"name": name, "color": color, "kept": is_kept, "path": _path(times / end, (values - low) / span)}
            for name, color, is_kept, times, values in lines
        ],
    }
