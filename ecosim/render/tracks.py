"""The paths of a few animals or bees through the seconds round one instant, the later ones too.

All that eases is a mean over such a path, so a picture needs no picture before it.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ecosim.rays.bodies import Table
from ecosim.render.view import Floats

Places = NDArray[np.complex128]  # east + i north
Fixes = NDArray[np.void]

LONGEST_EASE = 1.5  # s to either side
LAP_SECONDS = 3  # a gait starts afresh this often, so that nobody's whole past has to be read
STANDING_PACE = 0.05  # m/s
_LAP_MARGIN = 0.5  # s

_UNKNOWN = {"x": np.nan, "y": np.nan, "z": 0, "heading_x": np.nan, "heading_y": np.nan, "died": np.inf}
_FIX = np.dtype([(name, "f8" if name == "died" else "f4") for name in _UNKNOWN] + [("state", "u1")])
_NO_FIX = np.array((*_UNKNOWN.values(), 0), _FIX)


def window(time: float) -> tuple[float, float]:
    """The span of which a picture at this time needs the tracks."""
    lap = time // LAP_SECONDS * LAP_SECONDS
    return min(time - LONGEST_EASE, lap - _LAP_MARGIN), max(
        time + LONGEST_EASE, lap + LAP_SECONDS + _LAP_MARGIN
    )


def places_of(table: Table, prefix: str = "") -> Places:
    """A table's x and y, or those of a pair of columns such as "heading_"."""
    return np.asarray(table[f"{prefix}x"] + 1j * table[f"{prefix}y"].astype(np.float64))


def smoothstep(share: Any) -> Floats:
    """From 0 to 1, with no kink at either."""
    share = np.clip(share, 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def bell(seconds: float, samples: int) -> tuple[Floats, Floats]:
    """Times within so many seconds to either side of 0, and their weights in a smooth mean."""
    shares = np.linspace(-1, 1, samples + 2)[1:-1]
    weights = 1 + np.cos(np.pi * shares)
    return seconds * shares, weights / weights.sum()


class Roll:
    """Where everyone in some tables of one frame is, for looking up by id."""

    def __init__(self, *tables: Table) -> None:
        ids = np.concatenate([table["id"] for table in tables])
        fixes, first = np.full(len(ids) + 1, _NO_FIX), 0
        for table in tables:
            for name in (*_UNKNOWN, "state"):
                if name in table:
                    fixes[name][first : first + len(table["id"])] = table[name]
            first += len(table["id"])
        self._order = np.append(np.argsort(ids), len(ids))
        self._ids, self._fixes = np.append(ids, np.iinfo(np.int64).max)[self._order], fixes

    def find(self, ids: NDArray[np.int64]) -> Fixes:
        """The place of one that is absent is NaN."""
        at = self._ids.searchsorted(ids)
        return np.asarray(self._fixes[np.where(self._ids[at] == ids, self._order[at], -1)])


def _filled(values: NDArray[Any], known: NDArray[np.bool_]) -> NDArray[Any]:
    """With the last known value of each column in its gaps, and the first known one before that."""
    frames = np.where(known, np.arange(len(values))[:, None], known.argmax(axis=0))
    return np.take_along_axis(values, np.maximum.accumulate(frames, axis=0), axis=0)


class Track:
    """Arrays have a column for each id, and a row for each frame or for the *leg* that begins there.

    The last leg has no end, and goes on at the pace of the one before. Outside its life, one stands still.
    """

    def __init__(self, times: Floats, fixes: Fixes) -> None:
        self.times, present = times, ~np.isnan(fixes["x"])
        self.died = fixes["died"].min(axis=0)
        self.alive = present & np.isinf(fixes["died"])
        self.places, self.heights = _filled(places_of(fixes), present), _filled(fixes["z"], present)
        self.states = _filled(fixes["state"], self.alive)
        # One that dies within a leg is at its carcass by then.
        ends = np.where(self.alive[:-1], np.minimum(times[1:, None], self.died), times[1:, None])
        self.seconds = np.maximum(ends - times[:-1, None], 1e-6)
        self.moves = np.diff(self.places, axis=0)
        paces = abs(self.moves) / self.seconds
        self.paces = np.vstack([paces, paces[-1:]])
        self._headings = places_of(fixes, "heading_")

    def at(self, values: NDArray[Any], times: Floats) -> NDArray[Any]:
        """Values of the frames at other times, in a row for each."""
        leg = np.clip(np.searchsorted(self.times, times, side="right") - 1, 0, len(self.times) - 2)
        share = np.clip((times - self.times[leg])[:, None] / self.seconds[leg], 0, 1)
        return np.asarray(values[leg] + share * (values[leg + 1] - values[leg]))

    def total(self, of_legs: Floats, times: Floats) -> Floats:
        """The sum up to each time of what every leg but the last adds evenly."""
        return self.at(np.vstack([np.zeros_like(of_legs[:1]), of_legs.cumsum(axis=0)]), times)

    def eased(self, values: NDArray[Any], time: float, seconds: float) -> NDArray[Any]:
        """A smooth mean of values of the frames. Beyond the last frame or the first, their trend goes on."""
        shifts, weights = bell(seconds, 41)
        inside = np.clip(time + shifts, self.times[0], self.times[-1])
        return np.asarray(
            weights @ (2 * self.at(values, inside) - self.at(values, 2 * inside - time - shifts))
        )

    def leg_weights(self, time: float, seconds: float) -> Floats:
        """How much each leg counts in a smooth mean over so many seconds to either side of a time."""
        edges = np.clip((self.times[1:] - time) / seconds, -1, 1)
        return np.diff((1 + edges + np.sin(np.pi * edges) / np.pi) / 2, prepend=0, append=1)

    def facing(self, time: float, seconds: float) -> Places:
        """The way that each goes or, while it stands, its heading, with turns eased; or NaN."""
        ways = self._headings.copy()
        np.copyto(ways[:-1], self.moves, where=self.paces[:-1] >= STANDING_PACE)
        angles = np.angle(np.where(self.alive, ways, _filled(self._headings, self.alive)))
        angles = np.unwrap(_filled(angles, ~np.isnan(angles)), axis=0)
        return np.asarray(np.exp(1j * (self.leg_weights(time, seconds) @ angles)))


@dataclass(frozen=True)
class Tracks:
    """The frames round an instant. `rolls` gives those of the animals or the bees, when they are needed."""

    times: Floats
    rolls: Callable[[str], Sequence[Roll]]

    def of(self, table: str, ids: NDArray[np.int64]) -> Track:
        """The track of some ids. The animals' includes the dead."""
        return Track(self.times, np.stack([roll.find(ids) for roll in self.rolls(table)]))
